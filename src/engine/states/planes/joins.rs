//! Finds the cells that a tile of the `planes` engine needs from across the joined edges of a
//! bounded grid. A *join* is where two edges are glued together, as on a torus.
//!
//! A tile is advanced in a *window*, which adds a margin of neighboring cells around it. Where the
//! window reaches beyond a joined edge, it must be filled with cells from the other side of the
//! grid. This module lists those cells for each tile, and caches the lists.

use super::{MARGIN, SIDE, TileKey, rect_of};
use crate::base::{HashMap, Point, Rect};
use crate::rule::{Grid, Topology};

/// Returns how many cells deep a window can be filled beyond an edge of `grid`. That is also the
/// most generations by which a window can be advanced before it is filled again.
///
/// On a Klein bottle, a cross-surface or a sphere it is 1, because only the nearest cells are
/// defined beyond the corners.
pub(super) fn margin_depth(grid: &Grid) -> u64 {
    if matches!(grid.topology, Topology::Plane | Topology::Torus { .. }) {
        MARGIN as u64
    } else {
        1
    }
}

/// The cells that a window takes from one tile across a join. The relation is symmetric: the source
/// tile's window also takes cells from this window's tile.
pub(super) struct JoinSource {
    /// The tile that holds the cells.
    pub(super) source: TileKey,
    /// For each cell, its column and row in the window, and then its column and row in the source
    /// tile.
    pub(super) cells: Vec<[u8; 4]>,
}

/// Caches the sources of each recently awake tile that is at a joined edge.
#[derive(Default)]
pub(super) struct JoinCache(HashMap<TileKey, Vec<JoinSource>>);

impl JoinCache {
    /// Returns the cached sources of the tile at `key`, which are none if it is not at a join. The
    /// tile must have been passed to [`Self::prepare`].
    #[inline]
    pub(super) fn of(&self, key: TileKey) -> &[JoinSource] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Returns the sources of the tile at `key`, after computing and caching them if necessary.
    pub(super) fn find(&mut self, key: TileKey, grid: &Grid) -> &[JoinSource] {
        if grid.topology == Topology::Plane
            || grid.rect().contains_rect(rect_of(key).grown(margin_depth(grid)))
        {
            return &[];
        }
        self.0.entry(key).or_insert_with(|| find_sources(key, grid))
    }

    /// Makes sure that the sources of all `awake` tiles (those about to be advanced) are cached. If
    /// the cache has far more entries than there are awake tiles, it is emptied first.
    pub(super) fn prepare(&mut self, awake: &[TileKey], grid: &Grid) {
        if self.0.len() > 4 * awake.len() + 64 {
            self.0.clear();
        }
        for &key in awake {
            self.find(key, grid);
        }
    }

    /// Estimates the bytes allocated.
    pub(super) fn bytes(&self) -> u64 {
        // A window's margin is four strips of about `MARGIN` by `SIDE` cells.
        let bytes_per_tile = 4 * MARGIN * SIDE * size_of::<[u8; 4]>();
        (self.0.allocation_size() + self.0.len() * bytes_per_tile) as u64
    }
}

/// Lists the cells that the window of the tile at `key` takes from across joins, grouped by source
/// tile.
fn find_sources(key: TileKey, grid: &Grid) -> Vec<JoinSource> {
    let window = rect_of(key).grown(MARGIN as u64);
    let mut sources = Vec::<JoinSource>::new();
    let position_in =
        |rect: Rect, cell: Point| [(cell.x - rect.left()) as u8, (cell.y - rect.top()) as u8];
    let Some(on_grid) = rect_of(key).intersection(grid.rect()) else { return sources };
    let needed = on_grid.grown(margin_depth(grid));
    for outside in needed.points().filter(|&cell| !grid.rect().contains(cell)) {
        let Some(cell) = grid.resolve(outside) else { continue };
        // The top row of tile [0, 0] is y = 1 rather than y = 0 (see `rect_of`).
        let source = [cell.x, cell.y - 1].map(|at| at.div_euclid(SIDE as i64));
        let [x, y] = position_in(window, outside);
        let [column, row] = position_in(rect_of(source), cell);
        match sources.iter_mut().find(|join| join.source == source) {
            Some(join) => join.cells.push([x, y, column, row]),
            None => sources.push(JoinSource { source, cells: vec![[x, y, column, row]] }),
        }
    }
    sources
}
