//! Writing a grid for a program or a spreadsheet.

use std::io::Write;

use crate::base::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// A row to a line, which JSON and Python both read.
    Array,
    Csv,
}

/// Writes the cells that it is given, in reading order, as rows of one width.
pub(crate) struct Writer<'a> {
    output: &'a mut dyn Write,
    style: Style,
    width: u128,
    written: u128,
}

/// Writes a grid whose cells `fill` gives. They must be whole rows, and at least one.
pub(crate) fn write(
    output: &mut dyn Write,
    style: Style,
    width: u128,
    fill: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<()> {
    let mut writer = Writer { output, style, width, written: 0 };
    fill(&mut writer)?;
    let end = if style == Style::Array { "]]\n" } else { "\n" };
    Ok(writer.output.write_all(end.as_bytes())?)
}

impl Writer<'_> {
    /// The cells so far.
    pub(crate) fn written(&self) -> u128 {
        self.written
    }

    pub(crate) fn repeat(&mut self, cell: &str, count: u128) -> Result<()> {
        let mut column = self.written % self.width;
        for _ in 0..count {
            let before = match (self.written, column, self.style) {
                (0, _, Style::Array) => "[[",
                (0, _, Style::Csv) => "",
                (_, 0, Style::Array) => "],\n [",
                (_, 0, Style::Csv) => "\n",
                _ => ",",
            };
            self.output.write_all(before.as_bytes())?;
            self.output.write_all(cell.as_bytes())?;
            self.written += 1;
            column = if column + 1 == self.width { 0 } else { column + 1 };
        }
        Ok(())
    }
}
