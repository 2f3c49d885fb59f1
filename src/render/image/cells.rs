//! Cells on ruled paper.

use super::inks;
use super::picture::Picture;
use super::theme::{BOLD_LINE, FINE_LINE, GROUND, Ink};
use crate::base::{Coordinate, Meter, Result};
use crate::pattern::Pattern;
use crate::render::Viewport;

/// From this zoom there is room for a line between cells.
pub(super) const RULED_ZOOM: i16 = 3;

/// The ruling repeats after so many cells.
pub(super) const RULING_PERIOD: u64 = 8;

/// Draws over the top of `picture`, which is as wide as the viewport and at least as high.
pub(super) fn draw(
    pattern: &Pattern,
    viewport: &Viewport,
    is_shaded: bool,
    picture: &mut Picture,
    meter: &mut Meter<'_>,
) -> Result<()> {
    let inks = &mut picture.inks[..viewport.width() as usize * viewport.height() as usize];
    meter.spend(inks.len() as u64)?;
    inks::draw(pattern, viewport, is_shaded, inks, meter)?;
    if viewport.zoom() <= 0 {
        return Ok(());
    }
    let (x, y) = viewport.cell_at(0, 0);
    let columns = ruling(&x, viewport.width(), viewport.zoom());
    for (row, across) in picture.rows_mut().zip(ruling(&y, viewport.height(), viewport.zoom())) {
        meter.spend(row.len() as u64)?;
        for (ink, line) in row.iter_mut().zip(columns.iter().map(|&down| down.max(across))) {
            if line != GROUND && (*ink == GROUND || viewport.zoom() >= RULED_ZOOM) {
                *ink = line;
            }
        }
    }
    Ok(())
}

/// The line, if any, at each pixel along one axis. Every eighth cell's is bolder, and is fixed to
/// the plane, so that a ship that is followed can be seen to move.
fn ruling(first: &Coordinate, pixels: u32, zoom: i16) -> Vec<Ink> {
    let phase: u64 = (0..3).map(|bit| u64::from(first.0.bit(bit)) << bit).sum();
    let line = |pixel: u64| {
        let zoom = zoom.clamp(0, 32);
        let is_eighth = (phase + (pixel >> zoom)).is_multiple_of(RULING_PERIOD);
        match (pixel.is_multiple_of(1 << zoom), is_eighth) {
            (true, true) if zoom >= RULED_ZOOM => BOLD_LINE,
            (true, false) if zoom >= RULED_ZOOM => FINE_LINE,
            (true, true) if zoom > 0 => FINE_LINE,
            _ => GROUND,
        }
    };
    (0..pixels.into()).map(line).collect()
}
