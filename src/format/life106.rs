//! Reads and writes Life 1.06, which has the x and y of one live cell on each line.
//!
//! ```text
//! #Life 1.06
//! #D A blinker.
//! -1 0
//! 0 0
//! 1 0
//! ```
//!
//! A list of cells that lacks the `#Life 1.06` line is read by the `coordinates` module.

use std::io::Write;

use super::builder::DocumentBuilder;
use super::cell_box::CellBox;
use super::plaintext::{read_life_comment, write_settings};
use super::write_helpers::write_text;
use super::{Document, Format};
use crate::base::text::Source;
use crate::base::{Allowance, Limit, Point, Result};
use crate::format::io::grid::{is_name, second_board_error};
use crate::pattern::tree::BlockWriter;

/// Reads the lines that follow `#Life 1.06`.
pub(super) fn read(source: &mut Source<'_>, mut builder: DocumentBuilder<'_>) -> Result<Document> {
    let mut cells = BlockWriter::new(&Allowance::unmetered(builder.limits));
    let mut cell_count = 0;
    let limits = builder.limits;
    let mut push = |cell, cell_count| {
        limits.check(Limit::Cells, cell_count).and_then(|()| cells.push_cell(cell))
    };
    loop {
        // `peek(1)` returns all the buffered bytes, after reading more if there are none.
        while let Some((cell, length)) = parse_simple_line(source.peek(1)?) {
            cell_count += 1;
            push(cell, cell_count)?;
            source.consume(length);
        }
        // The next line is a comment, has other spacing, or is not wholly buffered.
        let Some(line) = source.next_line()? else { break };
        // A `#N` or `Name:` line after some cells seems to start a second pattern.
        if is_name(line.text()) && cell_count > 0 {
            return Err(line
                .start
                .attach_to(second_board_error("this name comes after some cells")));
        }
        if line.text().starts_with('#') {
            read_life_comment(&line, &mut builder, Format::Life106)?;
            continue;
        }
        let [x, y] = line.pair(line.text())?;
        cell_count += 1;
        push(Point::new(line.parse_i64(x)?, line.parse_i64(y)?), cell_count)?;
    }
    builder.finish(cells.finish()?, Format::Life106)
}

/// Parses a line that is exactly `x y` and a newline, and returns the cell and the line's length in
/// bytes. This is a fast path that avoids [`Source::next_line`] for nearly every line.
#[inline]
fn parse_simple_line(bytes: &[u8]) -> Option<(Point, usize)> {
    let (x, rest) = parse_simple_number(bytes)?;
    let (y, rest) = parse_simple_number(rest.strip_prefix(b" ")?)?;
    let after_line = rest.strip_prefix(b"\n")?;
    Some((Point::new(x, y), bytes.len() - after_line.len()))
}

/// Parses the integer at the start of `bytes`, and returns it with the bytes after it.
#[inline]
fn parse_simple_number(bytes: &[u8]) -> Option<(i64, &[u8])> {
    /// A number with this many digits always fits in `i64`.
    const MAX_DIGITS: usize = 18;
    let (sign, bytes) = bytes.strip_prefix(b"-").map_or((1, bytes), |rest| (-1, rest));
    let digits = bytes.iter().take(MAX_DIGITS).take_while(|byte| byte.is_ascii_digit());
    let (magnitude, length) = digits.fold((0, 0), |(magnitude, length), digit| {
        (10 * magnitude + i64::from(digit - b'0'), length + 1)
    });
    (length > 0).then(|| (sign * magnitude, &bytes[length..]))
}

/// Writes `document` as Life 1.06. `cell_box` is the box around its cells, or `None` if it has
/// none. The box must lie within `i64`.
pub(super) fn write(
    document: &Document,
    cell_box: Option<&CellBox>,
    output: &mut dyn Write,
) -> Result<()> {
    writeln!(output, "#Life 1.06")?;
    write_text(document, ["#N ", "#O ", "#D "], output)?;
    write_settings(document, ["#R ", "#G "], output)?;
    let Some(cell_box) = cell_box else { return Ok(()) };
    let (left, top) = (i64::try_from(cell_box.origin().x)?, i64::try_from(cell_box.origin().y)?);
    cell_box.for_each_run(&mut |run| {
        let (x, y) = (left.wrapping_add_unsigned(run.column), top.wrapping_add_unsigned(run.row));
        (0..run.length)
            .try_for_each(|offset| Ok(writeln!(output, "{} {y}", x.wrapping_add_unsigned(offset))?))
    })
}
