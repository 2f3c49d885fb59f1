//! Reading the cells where they are. Between steps every tile's cells are counted, so the empty tiles
//! are passed over without being fetched.

use super::Tiles;
use super::tile::{MARGIN, TileId, TilePlace};
use crate::base::{Point, Rect};

impl Tiles {
    /// Calls `visit` for each tile that has a cell and overlaps `rect`, with the place of its first row's bit 0,
    /// its rows and its population.
    pub(crate) fn for_each_tile_near(
        &self,
        rect: Rect,
        mut visit: impl FnMut((i128, i128), &[u64], u32),
    ) {
        self.for_each_occupied(rect, |place, id| {
            let (left, top) = place.window_corner();
            let now = &self.atlas.now;
            visit((left, top + i128::from(MARGIN)), now[id as usize].rows(), now.population_of(id));
        });
    }

    /// The cells of the ships that are in no tile.
    pub(crate) fn escaped_cells(&self) -> impl Iterator<Item = Point> {
        self.escaped.cells()
    }

    /// Visits the tiles that have a cell and overlap `rect`. They are found by place or from the list,
    /// whichever is shorter.
    pub(super) fn for_each_occupied(&self, rect: Rect, mut visit: impl FnMut(TilePlace, TileId)) {
        let corners = [(rect.left(), rect.top()), (rect.right(), rect.bottom())];
        let [first, last] = corners.map(|corner| TilePlace::of_cell(corner.into()).0);
        let places = Rect::from_corners(first, last);
        if places.width() * places.height() < self.atlas.len() as u128 {
            for place in places.points().map(|Point { x, y }| TilePlace { x, y }) {
                let id = self.atlas.find(place);
                if self.atlas.now.has_cells(id) {
                    visit(place, id);
                }
            }
        } else {
            for (id, &place) in (0..).zip(self.atlas.places.iter()) {
                if self.atlas.now.has_cells(id) && places.contains(place) {
                    visit(place, id);
                }
            }
        }
    }

    /// The smallest rectangle around the cells that are in tiles. Only the outermost tiles are fetched.
    pub(super) fn bounds_of_tiles(&self) -> Option<Rect> {
        let occupied = || {
            let ids = self.atlas.ids().filter(|&id| self.atlas.now.has_cells(id));
            ids.map(|id| (self.atlas.places[id as usize], id))
        };
        let places = Rect::around(occupied().map(|(place, _)| Point::from(place)))?;
        let outermost = occupied().filter(|(TilePlace { x, y }, _)| {
            [places.left(), places.right()].contains(x)
                || [places.top(), places.bottom()].contains(y)
        });
        Rect::around(outermost.filter_map(|(_, id)| self.atlas.bounds_of(id)))
    }
}
