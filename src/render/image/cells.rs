//! Draws a pattern's cells into a picture, and adds grid lines if the view is zoomed in.

use super::coloring;
use super::picture::Picture;
use super::theme::{BACKGROUND, ColorIndex, MAJOR_LINE, MINOR_LINE};
use crate::base::{Coordinate, Meter, Result};
use crate::pattern::Pattern;
use crate::render::Viewport;

/// The lowest zoom at which cells are large enough to have a grid line around each one. A cell is
/// 2^zoom pixels wide.
pub(super) const MIN_GRID_LINE_ZOOM: i16 = 3;

/// The distance between major grid lines, in cells.
pub(super) const MAJOR_LINE_SPACING: u64 = 8;

/// Draws the cells and grid lines into the top rows of `picture`, which must be exactly as wide as
/// the viewport and at least as high. With `is_shaded`, a pixel that covers several cells is shaded
/// by their density.
pub(super) fn draw(
    pattern: &Pattern,
    viewport: &Viewport,
    is_shaded: bool,
    picture: &mut Picture,
    meter: &mut Meter<'_>,
) -> Result<()> {
    let pixels = &mut picture.indexes[..viewport.width() as usize * viewport.height() as usize];
    meter.spend(pixels.len() as u64)?;
    coloring::draw(pattern, viewport, is_shaded, pixels, meter)?;
    if viewport.zoom() <= 0 {
        return Ok(());
    }
    let (x, y) = viewport.cell_at(0, 0);
    let column_lines = grid_lines(&x, viewport.width(), viewport.zoom());
    let row_lines = grid_lines(&y, viewport.height(), viewport.zoom());
    for (row, row_line) in picture.rows_mut().zip(row_lines) {
        meter.spend(row.len() as u64)?;
        for (pixel, &column_line) in row.iter_mut().zip(&column_lines) {
            // Where two lines cross, the bolder one wins. It has the higher palette index.
            let line = column_line.max(row_line);
            // While cells are small, a line is drawn only on the background, so that it hides no
            // cell.
            if line != BACKGROUND && (*pixel == BACKGROUND || viewport.zoom() >= MIN_GRID_LINE_ZOOM)
            {
                *pixel = line;
            }
        }
    }
    Ok(())
}

/// Returns a color for each of `pixel_count` pixels along one axis: the color of the grid line at
/// that pixel, or [`BACKGROUND`] if there is none. `first` is the coordinate of the cell at pixel
/// 0.
///
/// Every eighth line is a major one, which is bolder. Below [`MIN_GRID_LINE_ZOOM`], only the major
/// lines are drawn, in the minor color. Major lines are fixed to the plane, so a ship can be seen
/// to move even when the view follows it.
fn grid_lines(first: &Coordinate, pixel_count: u32, zoom: i16) -> Vec<ColorIndex> {
    // `first` modulo 8, from its three lowest bits.
    let cells_past_major: u64 = (0..3).map(|bit| u64::from(first.0.bit(bit)) << bit).sum();
    let line = |pixel: u64| {
        // The clamp keeps the shifts in range. At a zoom of 32, one cell already fills any picture.
        let zoom = zoom.clamp(0, 32);
        let starts_a_cell = pixel.is_multiple_of(1 << zoom);
        let is_major = (cells_past_major + (pixel >> zoom)).is_multiple_of(MAJOR_LINE_SPACING);
        match (starts_a_cell, is_major) {
            (true, true) if zoom >= MIN_GRID_LINE_ZOOM => MAJOR_LINE,
            (true, false) if zoom >= MIN_GRID_LINE_ZOOM => MINOR_LINE,
            (true, true) if zoom > 0 => MINOR_LINE,
            _ => BACKGROUND,
        }
    };
    (0..pixel_count.into()).map(line).collect()
}
