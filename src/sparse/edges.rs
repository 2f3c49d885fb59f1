//! Where the world ends: at a bounded grid's walls and joins, or with the range of `i64`.

use super::CellSet;
use super::tally::WidePoint;
use crate::base::{Point, Rect, Result};
use crate::engine::beyond_i64;
use crate::rule::{Grid, Topology};

#[derive(Clone, Copy)]
pub(super) struct Edges {
    grid: Grid,
    rect: Rect,
}

impl Edges {
    /// # Errors
    /// If one of `live` is outside the grid.
    pub(super) fn around(live: &CellSet, grid: Grid) -> Result<Self> {
        let rect = grid.rect();
        if grid.is_bounded()
            && let Some(&stray) = live.iter().find(|cell| !rect.contains(*cell))
        {
            grid.require_inside(&Rect::from(stray).into())?;
        }
        Ok(Self { grid, rect })
    }

    /// The live cells, and a ghost just outside the grid wherever one is seen across a join.
    pub(super) fn with_ghosts(self, live: &CellSet) -> impl Iterator<Item = Point> {
        let Self { grid, rect } = self;
        let is_on_edge = move |cell: &&Point| {
            [rect.left(), rect.right()].contains(&cell.x)
                || [rect.top(), rect.bottom()].contains(&cell.y)
        };
        let joined = (grid.topology != Topology::Plane).then_some(live).into_iter().flatten();
        let ghosts =
            joined.filter(is_on_edge).flat_map(move |&cell| Vec::from_iter(grid.images(cell)));
        live.iter().copied().chain(ghosts)
    }

    /// Those of `cells` that are on the grid. One that is, but is past `i64`, is an error.
    pub(super) fn keep_inside(
        self,
        cells: impl Iterator<Item = WidePoint>,
    ) -> impl Iterator<Item = Result<Point>> {
        let Self { grid, rect } = self;
        let along = |side: u32, first: i64, last: i64, position: i128| {
            side == 0 || (first.into()..=last.into()).contains(&position)
        };
        cells
            .filter(move |&(x, y)| {
                along(grid.width, rect.left(), rect.right(), x)
                    && along(grid.height, rect.top(), rect.bottom(), y)
            })
            .map(|(x, y)| match (x.try_into(), y.try_into()) {
                (Ok(x), Ok(y)) => Ok(Point::new(x, y)),
                _ => Err(beyond_i64()),
            })
    }
}
