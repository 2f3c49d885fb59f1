//! Plaintext's comments, which the two Life formats share, and its writer. `board` reads its cells.

use std::io::Write;

use super::draft::{Draft, agree};
use super::emit::write_text;
use super::frame::Frame;
use super::requests::named_rule;
use super::tags::{is_number, is_pair};
use super::{Document, Format};
use crate::base::Result;
use crate::base::text::{Line, after};
use crate::format::io::grid::second_board;
use crate::rule::Rule;

/// Takes a line that starts with `!`, `#` or `//`, or a title.
pub(super) fn take_comment(line: &Line<'_>, draft: &mut Draft<'_>, format: Format) -> Result<()> {
    let comment = match line.text() {
        text if text.starts_with('#') => return take_life_comment(line, draft, format),
        text => text
            .strip_prefix('!')
            .or(text.strip_prefix("//"))
            .unwrap_or(text.trim_end_matches([',', ';'])),
    };
    draft.charge(line)?;
    if draft.continues_text(line, "!+") {
        return Ok(());
    }
    let value_of = |label| after(comment, label).map(str::trim).filter(|it| !it.is_empty());
    if let Some(rule) = value_of("Rule:").filter(|_| line.text().starts_with('!')) {
        draft.set_rule(named_rule(comment).unwrap_or(rule), line.place_of(rule))?;
    } else if let Some(generation) = value_of("Generation:").filter(|it| is_number(it)) {
        draft.set_generation(line, generation)?;
    } else if let Some(pair) = value_of("Position:").filter(|it| is_pair(it)) {
        let position = draft.origin(line, pair)?;
        agree("position", draft.position.as_ref(), &position).map_err(|it| line.start.mark(it))?;
        draft.position = Some(position);
    } else if let Some(name) = after(comment, "Name:") {
        draft.name(name);
    } else if let Some(author) = after(comment, "Author:") {
        draft.author(author);
    } else {
        draft.comment(comment.strip_prefix(' ').unwrap_or(comment));
    }
    Ok(())
}

/// Takes a `#` line as both Life formats mean it: `#R` is the rule, and a bare `#N` is Life.
pub(super) fn take_life_comment(
    line: &Line<'_>,
    draft: &mut Draft<'_>,
    format: Format,
) -> Result<()> {
    draft.charge(line)?;
    match line.setting() {
        Some(("N" | "n", "")) if format != Format::Plaintext => {
            draft.set_rule("B3/S23", line.start)
        }
        Some(("R" | "r", rule)) => draft.set_rule(rule, line.place_of(rule)),
        Some(("P" | "p", pair)) if !pair.is_empty() => Err(line.error(
            pair,
            "`#P` is ambiguous among coordinates: either it moves the cells, or they are absolute",
        )),
        Some(("G" | "g", generation)) if is_number(generation) => {
            draft.set_generation(line, generation)
        }
        _ if after(line.text(), "#Life 1.0").is_some() => {
            Err(line.start.mark(second_board("this line names a format again")))
        }
        _ => draft.note(line),
    }
}

/// Writes the rule and the generation after their `labels`, unless a reader would assume them.
pub(super) fn write_settings(
    document: &Document,
    labels: [&str; 2],
    output: &mut dyn Write,
) -> Result<()> {
    let pattern = document.pattern();
    if pattern.rule() != Rule::LIFE || document.comments().iter().any(|it| named_rule(it).is_some())
    {
        writeln!(output, "{}{}", labels[0], pattern.rule())?;
    }
    if !pattern.generation().is_zero() {
        writeln!(output, "{}{}", labels[1], pattern.generation())?;
    }
    Ok(())
}

/// Writes plaintext, with every row at the full width.
pub(super) fn write(
    document: &Document,
    frame: Option<&Frame>,
    output: &mut dyn Write,
) -> Result<()> {
    write_text(document, ["!Name: ", "!Author: ", "! "], output)?;
    write_settings(document, ["!Rule: ", "!Generation: "], output)?;
    let Some(frame) = frame else { return Ok(output.write_all(b".\n")?) };
    let origin = frame.origin();
    if origin.x != 0 || origin.y != 0 || document.pattern().rule().bounds().is_some() {
        writeln!(output, "!Position: {},{}", origin.x, origin.y)?;
    }
    let mut pen = Pen { output, width: frame.width(), column: 0, row: 0 };
    frame.for_each_run(&mut |run| {
        pen.go_to(run.row.into())?;
        pen.draw(b'.', u128::from(run.column) - pen.column)?;
        pen.draw(b'O', run.length.into())
    })?;
    pen.go_to(frame.height())
}

struct Pen<'a> {
    output: &'a mut dyn Write,
    width: u128,
    column: u128,
    row: u128,
}

impl Pen<'_> {
    fn draw(&mut self, cell: u8, count: u128) -> Result<()> {
        let (cells, end) = ([cell; 64], self.column + count);
        while self.column < end {
            let length = (end - self.column).min(64);
            self.output.write_all(&cells[..length as usize])?;
            self.column += length;
        }
        Ok(())
    }

    fn go_to(&mut self, row: u128) -> Result<()> {
        while self.row < row {
            self.draw(b'.', self.width - self.column)?;
            self.output.write_all(b"\n")?;
            (self.column, self.row) = (0, self.row + 1);
        }
        Ok(())
    }
}
