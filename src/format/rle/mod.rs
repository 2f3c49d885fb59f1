//! Reads and writes RLE (run-length encoding), the usual format of Life patterns.
//!
//! ```text
//! #CXRLE Pos=-1,-1 Gen=0
//! #N Glider
//! x = 3, y = 3, rule = B3/S23
//! bo$2bo$3o!
//! Any text after the end.
//! ```
//!
//! The `x =` line is the *header*, and is optional. The *body* lists the cells row by row, as
//! *runs*: an optional count, and then `b` for dead cells, `o` for live cells or `$` for the end of
//! a row. In a multistate pattern, `.` stands for dead cells. `!` ends the body, and the *trailer*
//! after it may hold comments and rule tables.

mod body;
mod header;
mod short_runs;
mod trailer;
mod write;

pub(super) use body::BodyDecoder;
use header::HEADER_START_BYTES;
pub(super) use header::rule_of_header;
pub(crate) use header::{RleHeader, is_header};
use memchr::memchr2;
pub(super) use write::write;

use super::builder::DocumentBuilder;
use super::rows::RowCollector;
use super::{Document, Format};
use crate::base::text::{Source, malformed};
use crate::base::{Result, text};
use crate::format::io::WarningKind;

/// Reads an RLE pattern from just after its leading comments, which are already stored in `header`
/// and `builder`.
pub(super) fn read(
    source: &mut Source<'_>,
    mut header: RleHeader,
    mut builder: DocumentBuilder<'_>,
) -> Result<Document> {
    if is_header(source.peek(HEADER_START_BYTES)?) {
        header.read_size_line(&source.line()?, &mut builder)?;
        header.read_comments(source, &mut builder)?;
    }
    let mut body = BodyDecoder::new(RowCollector::new(&header.origin(&builder), builder.limits));
    // The last byte of the body that is not whitespace.
    let mut last_byte = None;
    let has_end_mark = loop {
        let bytes = source.peek(1)?;
        let buffered = bytes.len();
        // If the cells are not wanted, skip to the end mark or the next comment without decoding.
        let (used, result) = match builder.reader.skips_cells {
            true => (memchr2(b'!', b'#', bytes).unwrap_or(buffered), Ok(())),
            false => body.feed(bytes, builder.max_state),
        };
        last_byte = bytes[..used].trim_ascii_end().last().copied().or(last_byte);
        source.consume(used);
        result?;
        if used == buffered && buffered > 0 {
            continue;
        }
        // The file has ended, or the decoder stopped at something that is not part of a run.
        match source.peek_char()? {
            None => break false,
            Some(('!', _)) => break true,
            Some(('#', _)) if source.is_at_line_start() => {
                header.read_comment(&source.line()?, &mut builder)?;
            }
            Some((blank, length)) if text::is_blank(blank) => {
                body.add_blank()?;
                source.consume(length);
            }
            Some(_) => return Err(source.unexpected("the RLE cells")),
        }
    };
    let collector = body.finish()?;
    if has_end_mark {
        source.consume("!".len());
        trailer::read(source, &mut builder)?;
        header.warn_of_wrong_size(&collector, &mut builder);
    } else {
        // A line end normally suggests that the last row is complete. It does not in a file with
        // a `#CXRLE` position, because every program that writes that line also writes the `!`.
        let has_cxrle_position = builder.position.is_some();
        let ends_line = source.is_at_line_start() && !has_cxrle_position;
        check_not_truncated(&header, &collector, ends_line, last_byte)?;
        builder.warn(WarningKind::MissingEnd, "no `!` ends the cells; the file may be cut off");
    }
    // A comment among the cells may have changed the position.
    let origin = header.origin(&builder);
    builder.document.declared_box = header.declared_box(&origin);
    builder.finish(collector.finish_at(&origin)?, Format::Rle)
}

/// Fails if a body that lacks its `!` seems to be cut off.
///
/// - Such a body must fill the box in its header, or have a `$` if there is no header.
/// - If the file stops in the middle of a line (`ends_line` is false), the last row must also be as
///   wide as the box.
/// - If it stops in the middle of a line, and either there is no header or the cells overflow its
///   box, the size cannot show whether the body is whole. It then counts as cut off if it stops
///   after dead cells or in its first row.
///
/// `last_byte` is the body's last byte that is not whitespace.
fn check_not_truncated(
    header: &RleHeader,
    collector: &RowCollector<'_>,
    ends_line: bool,
    last_byte: Option<u8>,
) -> Result<()> {
    let rows = collector.height();
    let columns =
        if ends_line || collector.column() == 0 { collector.width() } else { collector.column() };
    let fits_header = header
        .size
        .as_ref()
        .is_some_and(|(width, height)| *width >= collector.width() && *height >= rows);
    let stops_short =
        !ends_line && (matches!(last_byte, Some(b'b' | b'.')) || collector.row() == 0);
    match &header.size {
        Some(_) if rows == 0 => Err(malformed("the file ends after its header: it is cut off")),
        Some((width, height)) if *width > columns || *height > rows => Err(malformed(format!(
            "the cells end with no `!` in row {rows}, short of the header's {width} by {height}: \
             either the file is cut off (truncated), or it is whole and needs a `!`"
        ))),
        None if collector.row() == 0 => {
            Err(malformed("no pattern found: RLE needs a header, a `$` or a closing `!`"))
        }
        _ if stops_short && !fits_header => Err(malformed(format!(
            "the cells stop within row {rows} with no `!`, and no header gives their size: either \
             the file is cut off (truncated), or it is whole and needs a `!`"
        ))),
        _ => Ok(()),
    }
}
