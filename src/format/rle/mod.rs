//! RLE: a header, then runs of dead and live cells, row by row.

mod body;
mod header;
mod short_runs;
mod tail;
mod write;

pub(super) use body::Body;
pub(super) use header::rule_of_header;
pub(crate) use header::{Header, is_header};
use memchr::memchr2;
pub(super) use write::write;

use super::draft::Draft;
use super::rows::RowCollector;
use super::{Document, Format};
use crate::base::text::{Source, malformed};
use crate::base::{Result, text};
use crate::format::io::WarningKind;

/// Reads on from the end of the first comments, which `header` and `draft` have taken.
pub(super) fn read(
    source: &mut Source<'_>,
    mut header: Header,
    mut draft: Draft<'_>,
) -> Result<Document> {
    if is_header(source.peek(64)?) {
        header.take_size_line(&source.line()?, &mut draft)?;
        header.take_comments(source, &mut draft)?;
    }
    let mut body = Body::new(RowCollector::new(&header.origin(&draft), draft.limits));
    let mut last_byte = None;
    let is_closed = loop {
        let bytes = source.peek(1)?;
        let length = bytes.len();
        let (used, result) = match draft.reader.skips_cells {
            true => (memchr2(b'!', b'#', bytes).unwrap_or(length), Ok(())),
            false => body.feed(bytes, draft.last_state),
        };
        last_byte = bytes[..used].trim_ascii_end().last().copied().or(last_byte);
        source.consume(used);
        result?;
        if used == length && length > 0 {
            continue;
        }
        match source.peek_char()? {
            None => break false,
            Some(('!', _)) => break true,
            Some(('#', _)) if source.is_at_line_start() => {
                header.take_comment(&source.line()?, &mut draft)?;
            }
            Some((blank, length)) if text::is_blank(blank) => {
                body.take_blank()?;
                source.consume(length);
            }
            Some(_) => return Err(source.unexpected("the RLE cells")),
        }
    };
    let collector = body.finish()?;
    if is_closed {
        source.consume(1);
        tail::take(source, &mut draft)?;
        header.warn_of_wrong_size(&collector, &mut draft);
    } else {
        // Every program that writes `#CXRLE` writes the `!` too, so a line end does not show that the row is whole.
        let ends_line = source.is_at_line_start() && draft.position.is_none();
        require_whole(&header, &collector, ends_line, last_byte)?;
        draft.warn(WarningKind::MissingEnd, "no `!` ends the cells; the file may be cut off");
    }
    // Comments among the cells may have moved it.
    let origin = header.origin(&draft);
    draft.document.declared_box = header.declared_box(&origin);
    draft.finish(collector.finish_at(&origin)?, Format::Rle)
}

/// A body with no `!` is trusted only if it fills its header's box, or has rows and no header.
/// If the file stops in the middle of a line, the last row must fill the box too; and with
/// no box to go by, it must not stop where no writer would, in dead cells or in its first row.
fn require_whole(
    header: &Header,
    collector: &RowCollector<'_>,
    ends_line: bool,
    last_byte: Option<u8>,
) -> Result<()> {
    let rows = collector.height();
    let columns =
        if ends_line || collector.column() == 0 { collector.width() } else { collector.column() };
    let is_boxed = header.size.as_ref().is_some_and(|(x, y)| *x >= collector.width() && *y >= rows);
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
        _ if stops_short && !is_boxed => Err(malformed(format!(
            "the cells stop within row {rows} with no `!`, and no header gives their size: either \
             the file is cut off (truncated), or it is whole and needs a `!`"
        ))),
        _ => Ok(()),
    }
}
