//! Writes plaintext, and reads the comments of plaintext, Life 1.05 and Life 1.06. The `board`
//! module reads the cells of plaintext.
//!
//! ```text
//! !Name: Glider
//! !Rule: B36/S23
//! ! Any other comment.
//! .O.
//! ..O
//! OOO
//! ```

use std::io::Write;

use super::builder::{DocumentBuilder, check_consistent};
use super::cell_box::CellBox;
use super::directives::named_rule;
use super::tags::{is_number, is_pair};
use super::write_helpers::write_text;
use super::{Document, Format};
use crate::base::Result;
use crate::base::text::{Line, strip_prefix_ignoring_case};
use crate::format::io::grid::second_board_error;
use crate::rule::Rule;

/// Reads a comment that starts with `!`, `#` or `//`, or a title above the rows, into `builder`.
/// Labels such as `Name:` and `Rule:` set their fields.
pub(super) fn read_comment(
    line: &Line<'_>,
    builder: &mut DocumentBuilder<'_>,
    format: Format,
) -> Result<()> {
    let comment = match line.text() {
        text if text.starts_with('#') => return read_life_comment(line, builder, format),
        // A title from a spreadsheet may end in the separators of empty cells.
        text => text
            .strip_prefix('!')
            .or(text.strip_prefix("//"))
            .unwrap_or(text.trim_end_matches([',', ';'])),
    };
    builder.charge_text(line)?;
    // A long name, author or comment is continued on lines that start with `!+`.
    if builder.try_continue_text(line, "!+") {
        return Ok(());
    }
    let value_of = |label| {
        strip_prefix_ignoring_case(comment, label).map(str::trim).filter(|value| !value.is_empty())
    };
    // `Rule:` sets the rule only after `!`. On any other line it stays a comment, whose rule is
    // used only if the file states none.
    if let Some(rule) = value_of("Rule:").filter(|_| line.text().starts_with('!')) {
        builder.set_rule(named_rule(comment).unwrap_or(rule), line.position_of(rule))?;
    } else if let Some(generation) = value_of("Generation:").filter(|value| is_number(value)) {
        builder.set_generation(line, generation)?;
    } else if let Some(pair) = value_of("Position:").filter(|value| is_pair(value)) {
        let position = builder.parse_origin(line, pair)?;
        check_consistent("position", builder.position.as_ref(), &position)
            .map_err(|error| line.start.attach_to(error))?;
        builder.position = Some(position);
    } else if let Some(name) = strip_prefix_ignoring_case(comment, "Name:") {
        builder.add_name(name);
    } else if let Some(author) = strip_prefix_ignoring_case(comment, "Author:") {
        builder.add_author(author);
    } else {
        builder.add_comment(comment.strip_prefix(' ').unwrap_or(comment));
    }
    Ok(())
}

/// Reads a `#` line with the meaning that it has in Life 1.05 and 1.06: `#R` gives the rule, and
/// `#G` the generation. Outside plaintext, a bare `#N` selects the rule Life.
pub(super) fn read_life_comment(
    line: &Line<'_>,
    builder: &mut DocumentBuilder<'_>,
    format: Format,
) -> Result<()> {
    builder.charge_text(line)?;
    match line.setting() {
        Some(("N" | "n", "")) if format != Format::Plaintext => {
            builder.set_rule("B3/S23", line.start)
        }
        Some(("R" | "r", rule)) => builder.set_rule(rule, line.position_of(rule)),
        // In plaintext and Life 1.05, the `board` module handles `#P` before this function is
        // called. So a `#P` that gets here is in another format, such as a list of coordinates.
        Some(("P" | "p", pair)) if !pair.is_empty() => Err(line.error(
            pair,
            "`#P` is ambiguous among coordinates: either it moves the cells, or they are absolute",
        )),
        Some(("G" | "g", generation)) if is_number(generation) => {
            builder.set_generation(line, generation)
        }
        _ if strip_prefix_ignoring_case(line.text(), "#Life 1.0").is_some() => {
            Err(line.start.attach_to(second_board_error("this line names a format again")))
        }
        _ => builder.add_hash_line(line),
    }
}

/// Writes the rule and the generation after their labels, unless they are the defaults. The default
/// rule, Life, is still written if a comment names a rule, since a reader would otherwise use the
/// comment's rule.
pub(super) fn write_settings(
    document: &Document,
    [rule_label, generation_label]: [&str; 2],
    output: &mut dyn Write,
) -> Result<()> {
    let pattern = document.pattern();
    if pattern.rule() != Rule::LIFE
        || document.comments().iter().any(|comment| named_rule(comment).is_some())
    {
        writeln!(output, "{rule_label}{}", pattern.rule())?;
    }
    if !pattern.generation().is_zero() {
        writeln!(output, "{generation_label}{}", pattern.generation())?;
    }
    Ok(())
}

/// Writes plaintext, with every row at the full width.
pub(super) fn write(
    document: &Document,
    cell_box: Option<&CellBox>,
    output: &mut dyn Write,
) -> Result<()> {
    write_text(document, ["!Name: ", "!Author: ", "! "], output)?;
    write_settings(document, ["!Rule: ", "!Generation: "], output)?;
    // An empty pattern is written as one dead cell.
    let Some(cell_box) = cell_box else { return Ok(output.write_all(b".\n")?) };
    let origin = cell_box.origin();
    // On a bounded grid, a reader would center a pattern that has no position.
    if origin.x != 0 || origin.y != 0 || document.pattern().rule().bounds().is_some() {
        writeln!(output, "!Position: {},{}", origin.x, origin.y)?;
    }
    let mut rows = PlaintextRows { output, width: cell_box.width(), column: 0, row: 0 };
    cell_box.for_each_run(&mut |run| {
        rows.advance_to_row(run.row.into())?;
        rows.repeat(b'.', u128::from(run.column) - rows.column)?;
        rows.repeat(b'O', run.length.into())
    })?;
    rows.advance_to_row(cell_box.height())
}

/// Writes rows of `.` and `O`, and tracks the column and row of the next cell.
struct PlaintextRows<'a> {
    output: &'a mut dyn Write,
    width: u128,
    column: u128,
    row: u128,
}

impl PlaintextRows<'_> {
    /// Writes the character `cell`, `count` times.
    fn repeat(&mut self, cell: u8, count: u128) -> Result<()> {
        const CHUNK_CELLS: usize = 64;
        let cells = [cell; CHUNK_CELLS];
        let end = self.column + count;
        while self.column < end {
            let length = (end - self.column).min(CHUNK_CELLS as u128);
            self.output.write_all(&cells[..length as usize])?;
            self.column += length;
        }
        Ok(())
    }

    /// Fills the rest of each row with dead cells, until the start of `row` is reached.
    fn advance_to_row(&mut self, row: u128) -> Result<()> {
        while self.row < row {
            self.repeat(b'.', self.width - self.column)?;
            self.output.write_all(b"\n")?;
            self.column = 0;
            self.row += 1;
        }
        Ok(())
    }
}
