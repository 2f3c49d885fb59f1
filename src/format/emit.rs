//! What the writers share.

use std::io::Write;

use super::Document;
use crate::error::Result;

/// Writes the name, the author and the comments, each line after its own one of `prefixes`.
pub(super) fn write_text(
    document: &Document,
    [name, author, comment]: [&str; 3],
    output: &mut dyn Write,
) -> Result<()> {
    let labels = document.name().map(|text| (name, text)).into_iter();
    let labels = labels.chain(document.author().map(|text| (author, text)));
    for (prefix, text) in labels.chain(document.comments().iter().map(|text| (comment, &**text))) {
        writeln!(output, "{}{text}", if text.is_empty() { prefix.trim_end() } else { prefix })?;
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
