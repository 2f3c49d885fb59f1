//! Writes a pattern as rows of 0 and 1, either as CSV or as a JSON array of arrays. The `board`
//! module reads both.

use std::io::Write;

use super::cell_box::CellBox;
use crate::base::Result;
use crate::format::io::grid::{self, GridStyle};

/// Writes every cell of `cell_box`. If there is no box, as for an empty pattern, writes one dead
/// cell.
pub(super) fn write(
    cell_box: Option<&CellBox>,
    style: GridStyle,
    output: &mut dyn Write,
) -> Result<()> {
    let (width, height) = cell_box.map_or((1, 1), |cell_box| (cell_box.width(), cell_box.height()));
    // Two columns of bare numbers could be mistaken for coordinates, so quote them.
    let [dead, live] =
        if style == GridStyle::Csv && width == 2 { ["\"0\"", "\"1\""] } else { ["0", "1"] };
    grid::write(output, style, width, |writer| {
        if let Some(cell_box) = cell_box {
            cell_box.for_each_run(&mut |run| {
                let cells_before_run = u128::from(run.row) * width + u128::from(run.column);
                writer.repeat(dead, cells_before_run - writer.written())?;
                writer.repeat(live, run.length.into())
            })?;
        }
        writer.repeat(dead, width * height - writer.written())
    })
}
