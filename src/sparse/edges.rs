//! Handles the edges of a bounded grid, and the ends of the range of `i64`, for the sparse step.
//!
//! An edge is either a wall, beyond which no cell is alive, or a join with another edge, as on a
//! torus. A grid whose width or height is 0 is infinite along that axis, and has no edges there.

use super::CellSet;
use super::neighborhoods::WidePoint;
use crate::base::{Point, Rect, Result};
use crate::engine::beyond_i64;
use crate::rule::{Grid, Topology};

/// Returns an error if a cell of `live` is outside `grid`.
pub(super) fn require_on_grid(live: &CellSet, grid: Grid) -> Result<()> {
    let rect = grid.rect();
    if grid.is_bounded()
        && let Some(&outside) = live.iter().find(|cell| !rect.contains(*cell))
    {
        // This call always fails. It builds the usual error for a cell outside the grid.
        grid.require_inside(&Rect::from(outside).into())?;
    }
    Ok(())
}

/// Returns the live cells, followed by the ghost cells of those that lie on a joined edge.
///
/// A *ghost cell* is a copy of a live cell, placed just outside the grid on the other side of the
/// join. The step then finds the neighbors across a join as it finds any others.
pub(super) fn with_ghost_cells(live: &CellSet, grid: Grid) -> impl Iterator<Item = Point> {
    let rect = grid.rect();
    let is_on_edge = move |cell: &&Point| {
        [rect.left(), rect.right()].contains(&cell.x)
            || [rect.top(), rect.bottom()].contains(&cell.y)
    };
    let has_joins = grid.topology != Topology::Plane;
    // The default iterator is empty.
    let candidates = if has_joins { live.iter() } else { Default::default() };
    let ghosts =
        candidates.filter(is_on_edge).flat_map(move |&cell| Vec::from_iter(grid.images(cell)));
    live.iter().copied().chain(ghosts)
}

/// Drops the cells that are outside `grid`. A cell that is on the grid but beyond `i64` becomes an
/// error.
pub(super) fn cells_on_grid(
    cells: impl Iterator<Item = WidePoint>,
    grid: Grid,
) -> impl Iterator<Item = Result<Point>> {
    let rect = grid.rect();
    let is_within = |side_length: u32, first: i64, last: i64, position: i128| {
        side_length == 0 || (first.into()..=last.into()).contains(&position)
    };
    cells
        .filter(move |&(x, y)| {
            is_within(grid.width, rect.left(), rect.right(), x)
                && is_within(grid.height, rect.top(), rect.bottom(), y)
        })
        .map(|(x, y)| match (x.try_into(), y.try_into()) {
            (Ok(x), Ok(y)) => Ok(Point::new(x, y)),
            _ => Err(beyond_i64()),
        })
}
