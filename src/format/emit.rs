//! What the writers share.

use std::io::Write;

use super::Document;
use crate::base::Result;

/// Golly takes the end of a line of 10,000 bytes for cells. So text is cut after this many, and ends
/// in a mark. It goes on in a comment whose tag is followed by `+`.
pub(super) const LONGEST_TEXT: usize = 4000;
pub(super) const CONTINUED: char = '\\';

/// Writes the name, the author and the comments, each line after its own one of `prefixes`.
pub(super) fn write_text(
    document: &Document,
    [name, author, comment]: [&str; 3],
    output: &mut dyn Write,
) -> Result<()> {
    let continuation = format!("{}+", comment.trim_end());
    let labels = document.name().map(|text| (name, text)).into_iter();
    let labels = labels.chain(document.author().map(|text| (author, text)));
    for (prefix, text) in labels.chain(document.comments().iter().map(|text| (comment, &**text))) {
        let mut prefix = if text.is_empty() { prefix.trim_end() } else { prefix };
        let mut rest = text;
        while rest.len() > LONGEST_TEXT {
            let cut = (LONGEST_TEXT - 3..=LONGEST_TEXT).rfind(|&cut| rest.is_char_boundary(cut));
            let piece;
            (piece, rest) = rest.split_at(cut.unwrap_or(0));
            writeln!(output, "{prefix}{piece}{CONTINUED}")?;
            prefix = &continuation;
        }
        writeln!(output, "{prefix}{rest}")?;
    }
    Ok(())
}

/// Appends a number in decimal, several times faster than `write!`.
#[inline]
pub(super) fn push_decimal(line: &mut Vec<u8>, mut number: u64) {
    let start = line.len();
    loop {
        line.push(b'0' + (number % 10) as u8);
        number /= 10;
        if number == 0 {
            return line[start..].reverse();
        }
    }
}
