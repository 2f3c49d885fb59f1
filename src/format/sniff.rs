//! Tells the formats apart where no line names them.

use super::{Format, apgcode, rle};
use crate::base::Result;
use crate::base::text::{self, malformed};
use crate::format::io::grid::is_object;

/// Files that are handed to us by mistake, by how they start.
const STRANGERS: [(&[u8], &str); 11] = [
    (b"<", "a web page (HTML) or XML; download the raw file instead"),
    (b"PK\x03\x04", "a zip archive within another archive; unpack it first"),
    (b"BZh", "a bzip2 archive; unpack it first"),
    (b"\xfd7zXZ", "an xz archive; unpack it first"),
    (b"\x1f\x8b", "gzip within gzip; unpack it first"),
    (b"\x89PNG", "a PNG image"),
    (b"P1\n", "a PBM image"),
    (b"P4\n", "a PBM image"),
    (b"%PDF", "a PDF document"),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"@RULE", "a rule file; open a pattern that names it as its rule"),
];

/// The format of `bytes`, which follow any blanks and `#` comments. Every board that people type is plaintext here.
pub(super) fn format_of(bytes: &[u8]) -> Result<Format> {
    if let Some((_, what)) = STRANGERS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(malformed(format!("no pattern found: this is not a pattern file, but {what}")));
    }
    let line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    Ok(match line {
        [b'[', b'M' | b'm', b'2', b']', ..] => Format::Macrocell,
        [b'{', ..] if is_object(&text::from_bytes(bytes)) => Format::Json,
        // A lone `x` is a header that was cut off.
        _ if rle::is_header(line) || bytes.trim_ascii() == b"x" => Format::Rle,
        _ if apgcode::is_code(line) => Format::Apgcode,
        _ if is_runs(line, bytes) => Format::Rle,
        _ => Format::Plaintext,
    })
}

/// Whether `bytes`, whose first line is `line`, are RLE with no header. `.o.` could also start a picture,
/// so there must be a `$`, or a `!` that does not start a picture's comment.
fn is_runs(line: &[u8], bytes: &[u8]) -> bool {
    let is_in_runs =
        |byte: &u8| matches!(byte, b'0'..=b'9' | b'b' | b'.' | b'$' | b'A'..=b'X' | b'o'..=b'y');
    let body = line.split(|&byte| byte == b'!').next().unwrap_or_default();
    // With a `$` in the line, a stray character further on is better named by the reader of RLE.
    let checked = if body.contains(&b'$') { 4 } else { body.len() };
    let mut start = body.iter().filter(|byte| byte.is_ascii_graphic()).take(checked);
    if !body.first().is_some_and(is_in_runs) || body.contains(&b'=') || !start.all(is_in_runs) {
        return false;
    }
    // A line with a dead run or a count is no row of a picture, and without `b` or `o` it may be a title.
    let is_plainly_runs = line.iter().all(|it| is_in_runs(it) || *it == b' ')
        && line.iter().any(|it| b"bo".contains(it))
        && line.iter().any(|it| *it == b'b' || it.is_ascii_digit());
    let lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start);
    let mut lines = lines.filter(|line| !line.starts_with(b"#") && !line.starts_with(b"//"));
    let end = lines.find(|line| line.iter().any(|byte| b"$!".contains(byte)));
    // The first `$` of a long first row may be out of sight.
    let is_one_long_row = line.len() == bytes.len() && bytes.len() > 1000 && is_plainly_runs;
    is_one_long_row || end.is_some_and(|end| is_plainly_runs || !end.starts_with(b"!"))
}
