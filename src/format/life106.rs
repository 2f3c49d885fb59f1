//! Life 1.06: the x and y of a live cell on each line.

use std::io::Write;

use super::draft::Draft;
use super::emit::write_text;
use super::frame::Frame;
use super::plaintext::{take_life_comment, write_settings};
use super::{Document, Format};
use crate::base::text::Source;
use crate::base::{Allowance, Limit, Point, Result};
use crate::format::io::grid::{is_name, second_board};
use crate::pattern::tree::BlockWriter;

pub(super) fn read(source: &mut Source<'_>, mut draft: Draft<'_>) -> Result<Document> {
    let mut cells = BlockWriter::new(&Allowance::unmetered(draft.limits));
    let (mut listed, limits) = (0, draft.limits);
    let mut push =
        |cell, listed| limits.check(Limit::Cells, listed).and_then(|()| cells.push_cell(cell));
    loop {
        while let Some((cell, length)) = plain_line(source.peek(1)?) {
            listed += 1;
            push(cell, listed)?;
            source.consume(length);
        }
        let Some(line) = source.next_line()? else { break };
        if is_name(line.text()) && listed > 0 {
            return Err(line.start.mark(second_board("this name follows cells")));
        }
        if line.text().starts_with('#') {
            take_life_comment(&line, &mut draft, Format::Life106)?;
            continue;
        }
        let [x, y] = line.pair(line.text())?;
        listed += 1;
        push(Point::new(line.small_coordinate(x)?, line.small_coordinate(y)?), listed)?;
    }
    draft.finish(cells.finish()?, Format::Life106)
}

/// The cell on a line as programs write it, and the line's length: a short cut past [`Source::line`].
#[inline]
fn plain_line(bytes: &[u8]) -> Option<(Point, usize)> {
    let (x, rest) = plain_number(bytes)?;
    let (y, rest) = plain_number(rest.strip_prefix(b" ")?)?;
    Some((Point::new(x, y), bytes.len() - rest.strip_prefix(b"\n")?.len()))
}

#[inline]
fn plain_number(bytes: &[u8]) -> Option<(i64, &[u8])> {
    /// So many digits cannot pass `i64`.
    const MOST_DIGITS: usize = 18;
    let (sign, bytes) = bytes.strip_prefix(b"-").map_or((1, bytes), |rest| (-1, rest));
    let digits = bytes.iter().take(MOST_DIGITS).take_while(|byte| byte.is_ascii_digit());
    let (size, length) = digits
        .fold((0, 0), |(size, length), digit| (10 * size + i64::from(digit - b'0'), length + 1));
    (length > 0).then(|| (sign * size, &bytes[length..]))
}

/// The frame must lie within `i64`.
pub(super) fn write(
    document: &Document,
    frame: Option<&Frame>,
    output: &mut dyn Write,
) -> Result<()> {
    writeln!(output, "#Life 1.06")?;
    write_text(document, ["#N ", "#O ", "#D "], output)?;
    write_settings(document, ["#R ", "#G "], output)?;
    let Some(frame) = frame else { return Ok(()) };
    let (left, top) = (i64::try_from(frame.origin().x)?, i64::try_from(frame.origin().y)?);
    frame.for_each_run(&mut |run| {
        let (x, y) = (left.wrapping_add_unsigned(run.column), top.wrapping_add_unsigned(run.row));
        (0..run.length)
            .try_for_each(|step| Ok(writeln!(output, "{} {y}", x.wrapping_add_unsigned(step))?))
    })
}
