//! Detects a pattern's format from its first bytes, when no `#` line names the format.
//!
//! Most of the code distinguishes the *runs* of an RLE file that has no header, such as
//! `bo$2bo$3o!`, from a *picture*, which draws each cell as one character.

use super::{Format, apgcode, rle};
use crate::base::Result;
use crate::base::text::{self, malformed};
use crate::format::io::grid::is_object;

/// The first bytes of files that users open by mistake, each with a description for the error
/// message.
const OTHER_FILE_TYPES: [(&[u8], &str); 11] = [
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

/// If a line has a `$`, only this many characters at its start must be valid for it to count as
/// RLE.
const CHECKED_RUN_CHARS: usize = 4;

/// The length above which a lone line of runs counts as RLE, even with no `$` or `!`.
const LONG_ROW_BYTES: usize = 1000;

/// Returns the format of `bytes`, which start after any blanks and `#` comments.
///
/// Pictures, grids, arrays and lists of coordinates are all reported as plaintext, as is
/// unrecognized text. The `board` module distinguishes them.
pub(super) fn format_of(bytes: &[u8]) -> Result<Format> {
    if let Some((_, what)) = OTHER_FILE_TYPES.iter().find(|(magic, _)| bytes.starts_with(magic)) {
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

/// Returns whether `bytes`, whose first line is `line`, are RLE with no header. A line such as
/// `.o.` could also start a picture, so there must usually be a `$`, or a `!` that does not start a
/// picture's comment.
fn is_runs(line: &[u8], bytes: &[u8]) -> bool {
    // Besides `b` and `o`, multi-state RLE writes states as `.` and `A` to `X`, which may have a
    // prefix from `p` to `y`.
    let is_run_byte =
        |byte: &u8| matches!(byte, b'0'..=b'9' | b'b' | b'.' | b'$' | b'A'..=b'X' | b'o'..=b'y');
    let body = line.split(|&byte| byte == b'!').next().unwrap_or_default();
    // If the line has a `$`, check only its start. The RLE reader gives a better error for a stray
    // character further on.
    let bytes_to_check = if body.contains(&b'$') { CHECKED_RUN_CHARS } else { body.len() };
    let mut checked = body.iter().filter(|byte| byte.is_ascii_graphic()).take(bytes_to_check);
    if !body.first().is_some_and(is_run_byte) || body.contains(&b'=') || !checked.all(is_run_byte) {
        return false;
    }
    // A line with a `b` or a digit cannot be a row of a picture. To count as runs it must also have
    // a `b` or an `o`, or it could be a title.
    let is_clearly_runs = line.iter().all(|byte| is_run_byte(byte) || *byte == b' ')
        && line.iter().any(|byte| b"bo".contains(byte))
        && line.iter().any(|byte| *byte == b'b' || byte.is_ascii_digit());
    let lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start);
    let mut lines = lines.filter(|line| !line.starts_with(b"#") && !line.starts_with(b"//"));
    // The first line that has a `$`, which ends an RLE row, or a `!`, which ends the pattern.
    let first_row_end = lines.find(|line| line.iter().any(|byte| b"$!".contains(byte)));
    // `bytes` is only the start of the file, so a very long first row may not reach its `$` here.
    let is_one_long_row =
        line.len() == bytes.len() && bytes.len() > LONG_ROW_BYTES && is_clearly_runs;
    is_one_long_row || first_row_end.is_some_and(|line| is_clearly_runs || !line.starts_with(b"!"))
}
