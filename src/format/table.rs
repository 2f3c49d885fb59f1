//! Writes a board of 0 and 1, as an array or as CSV.

use std::io::Write;

use super::frame::Frame;
use crate::base::Result;
use crate::format::io::grid::{self, Style};

pub(super) fn write(frame: Option<&Frame>, style: Style, output: &mut dyn Write) -> Result<()> {
    let (width, height) = frame.map_or((1, 1), |frame| (frame.width(), frame.height()));
    // Two bare columns could be taken for coordinates.
    let [dead, live] =
        if style == Style::Csv && width == 2 { ["\"0\"", "\"1\""] } else { ["0", "1"] };
    grid::write(output, style, width, |writer| {
        frame.iter().try_for_each(|frame| {
            frame.for_each_run(&mut |run| {
                let start = u128::from(run.row) * width + u128::from(run.column);
                writer.repeat(dead, start - writer.written())?;
                writer.repeat(live, run.length.into())
            })
        })?;
        writer.repeat(dead, width * height - writer.written())
    })
}
