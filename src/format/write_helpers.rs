//! Helpers that the writers of text formats share, for comments and decimal numbers.

use std::io::Write;

use super::Document;
use crate::base::Result;

/// The most bytes of a name, an author or a comment that are written on one line.
///
/// Golly, the best-known Life program, reads the end of a very long line (10,000 bytes, for
/// example) as cells. So text that exceeds this much shorter length is split into pieces, one to a
/// line. Each piece but the last ends in [`CONTINUATION_MARK`], and each but the first is written
/// as a comment with `+` after its prefix, such as `#C+`.
pub(super) const MAX_TEXT_PIECE_BYTES: usize = 4000;

/// The fewest bytes in a piece that is continued. A split may move back by up to 3 bytes so that it
/// falls between UTF-8 characters.
pub(super) const MIN_TEXT_PIECE_BYTES: usize = MAX_TEXT_PIECE_BYTES - 3;

/// Ends a line whose text continues on the next line.
pub(super) const CONTINUATION_MARK: char = '\\';

/// Writes the name, the author and the comments. The array gives the prefix for each of those kinds
/// of line, such as `["#N ", "#O ", "#C "]`.
pub(super) fn write_text(
    document: &Document,
    [name_prefix, author_prefix, comment_prefix]: [&str; 3],
    output: &mut dyn Write,
) -> Result<()> {
    let continuation = format!("{}+", comment_prefix.trim_end());
    let name_line = document.name().map(|text| (name_prefix, text));
    let author_line = document.author().map(|text| (author_prefix, text));
    let comment_lines = document.comments().iter().map(|text| (comment_prefix, &**text));
    for (prefix, text) in name_line.into_iter().chain(author_line).chain(comment_lines) {
        let mut prefix = if text.is_empty() { prefix.trim_end() } else { prefix };
        let mut rest = text;
        while rest.len() > MAX_TEXT_PIECE_BYTES {
            // A cut is always found, since the range has four positions and a character has at most
            // four bytes.
            let cut = (MIN_TEXT_PIECE_BYTES..=MAX_TEXT_PIECE_BYTES)
                .rfind(|&cut| rest.is_char_boundary(cut));
            let (piece, after_piece) = rest.split_at(cut.unwrap_or(0));
            writeln!(output, "{prefix}{piece}{CONTINUATION_MARK}")?;
            rest = after_piece;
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
            // The digits were pushed from the lowest to the highest.
            line[start..].reverse();
            return;
        }
    }
}
