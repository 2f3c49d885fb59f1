//! Reads the tile engine's cells in place, for drawing and for finding the bounding box.
//!
//! Each tile's population is up to date between calls to the engine, so empty tiles are skipped
//! without loading their cells.

use super::Tiles;
use super::tile::{MARGIN, TileId, TilePosition};
use crate::base::{Point, Rect};

impl Tiles {
    /// Calls `visit` for each tile that has a live cell and overlaps `rect`. Its arguments are the
    /// coordinates of bit 0 of the tile's first row, the tile's rows, and its population. The low
    /// [`MARGIN`] bits of a row lie left of the tile, and are clear.
    pub(crate) fn for_each_tile_near(
        &self,
        rect: Rect,
        mut visit: impl FnMut((i128, i128), &[u64], u32),
    ) {
        self.for_each_occupied(rect, |position, id| {
            // A tile's window is the tile and a margin on every side. The stored rows span the
            // window's width, but start below its top margin.
            let (left, top) = position.window_corner();
            let current = &self.tile_map.current;
            visit(
                (left, top + i128::from(MARGIN)),
                current[id as usize].rows(),
                current.population_of(id),
            );
        });
    }

    /// Returns the live cells of the *escaped ships*: spaceships that are flying away from the rest
    /// of the pattern, and that `escaped.rs` has taken out of the tiles.
    pub(crate) fn escaped_cells(&self) -> impl Iterator<Item = Point> {
        self.escaped.cells()
    }

    /// Calls `visit` for each tile that has a live cell and overlaps `rect`. Either looks up each
    /// position in `rect` or scans all tiles, whichever means fewer tests.
    pub(super) fn for_each_occupied(
        &self,
        rect: Rect,
        mut visit: impl FnMut(TilePosition, TileId),
    ) {
        let corners = [(rect.left(), rect.top()), (rect.right(), rect.bottom())];
        let [first, last] = corners.map(|corner| TilePosition::containing(corner.into()));
        let positions = Rect::from_corners(first, last);
        if positions.width() * positions.height() < self.tile_map.len() as u128 {
            for position in positions.points().map(|Point { x, y }| TilePosition { x, y }) {
                // If there is no tile here, `find` returns the id of an empty placeholder.
                let id = self.tile_map.find(position);
                if self.tile_map.current.has_cells(id) {
                    visit(position, id);
                }
            }
        } else {
            for (id, &position) in (0..).zip(self.tile_map.positions.iter()) {
                if self.tile_map.current.has_cells(id) && positions.contains(position) {
                    visit(position, id);
                }
            }
        }
    }

    /// Returns the bounding box of the live cells in the tiles, without the escaped ships. Reads
    /// the cells of only the outermost tiles.
    pub(super) fn bounds_of_tiles(&self) -> Option<Rect> {
        let occupied = || {
            let ids = self.tile_map.ids().filter(|&id| self.tile_map.current.has_cells(id));
            ids.map(|id| (self.tile_map.positions[id as usize], id))
        };
        let positions =
            Rect::bounding_box_of(occupied().map(|(position, _)| Point::from(position)))?;
        let outermost = occupied().filter(|(TilePosition { x, y }, _)| {
            [positions.left(), positions.right()].contains(x)
                || [positions.top(), positions.bottom()].contains(y)
        });
        Rect::bounding_box_of(outermost.filter_map(|(_, id)| self.tile_map.bounds_of(id)))
    }
}
