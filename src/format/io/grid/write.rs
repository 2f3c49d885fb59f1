//! Writes a grid of cells as a nested array or as CSV, for other programs and spreadsheets to read.

use std::io::Write;

use crate::base::Result;

/// The syntax in which a grid is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GridStyle {
    /// A list of lists with one row on each line, which is valid JSON and Python.
    Array,
    Csv,
}

/// Takes cells in reading order, and writes them as rows of `width` cells.
pub(crate) struct GridWriter<'a> {
    output: &'a mut dyn Write,
    style: GridStyle,
    width: u128,
    written: u128,
}

/// Writes a grid whose cells `fill` passes to the [`GridWriter`]. The cells must make up one or
/// more complete rows.
pub(crate) fn write(
    output: &mut dyn Write,
    style: GridStyle,
    width: u128,
    fill: impl FnOnce(&mut GridWriter<'_>) -> Result<()>,
) -> Result<()> {
    let mut writer = GridWriter { output, style, width, written: 0 };
    fill(&mut writer)?;
    let end = if style == GridStyle::Array { "]]\n" } else { "\n" };
    Ok(writer.output.write_all(end.as_bytes())?)
}

impl GridWriter<'_> {
    /// Returns the number of cells written so far.
    pub(crate) fn written(&self) -> u128 {
        self.written
    }

    /// Writes `count` cells that each have the text `cell`, starting new rows as needed.
    pub(crate) fn repeat(&mut self, cell: &str, count: u128) -> Result<()> {
        let mut column = self.written % self.width;
        for _ in 0..count {
            let before = match (self.written, column, self.style) {
                (0, _, GridStyle::Array) => "[[",
                (0, _, GridStyle::Csv) => "",
                (_, 0, GridStyle::Array) => "],\n [",
                (_, 0, GridStyle::Csv) => "\n",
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
