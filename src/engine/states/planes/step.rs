//! Visits tiles for the `planes` engine, several at once, with one tile in each vector lane.
//!
//! A *visit* copies a tile of 56x56 cells, and a margin from its neighbors, into a *window* of
//! 64x64. It advances the window by up to four generations, and reads the tile back. States are
//! stored as bit planes, so each tile has one window for each bit of the state.

use super::joins::JoinCache;
use super::{MARGIN, Plane, SIDE, TileKey, TileMap, rect_of};
use crate::base::OFFSETS_3X3;
use crate::engine::kernel::{KernelJob, Lanes, three};
use crate::engine::states::plane_kernel::{MAX_PLANES, PlaneKernel, PlaneWindow};
use crate::rule::{Grid, Topology};

/// A mask of the bits of a row that a tile uses.
const COLUMN_MASK: u64 = (1 << SIDE) - 1;

/// A summary of how a visit changed a tile.
#[derive(Clone, Copy, Default)]
pub(super) struct TileOutcome {
    /// The tiles whose windows include a changed cell: a bit for this tile and for each neighbor,
    /// in the order of [`OFFSETS_3X3`]. It is 0 if the tile did not change.
    pub(super) affected_tiles: u16,
    pub(super) was_empty: bool,
    pub(super) is_empty: bool,
}

/// One thread's task: to visit the tiles at `keys`. It leaves the stored tiles unchanged.
pub(super) struct VisitJob<'a> {
    pub(super) tiles: &'a TileMap,
    pub(super) joins: &'a JoinCache,
    pub(super) kernel: &'a PlaneKernel,
    /// The number of planes that each tile stores.
    pub(super) plane_count: usize,
    pub(super) grid: &'a Grid,
    pub(super) generations: usize,
    pub(super) keys: &'a [TileKey],
    /// Receives the new planes of each tile of `keys` in turn.
    pub(super) next_planes: &'a mut [Plane],
    /// Receives a summary for each tile of `keys`.
    pub(super) outcomes: &'a mut [TileOutcome],
}

/// The planes of a tile that is not stored.
const EMPTY_TILE: &[Plane] = &[[0; SIDE]; MAX_PLANES];

impl KernelJob for &mut VisitJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let kernel = self.kernel;
        let mut windows = [[L::splat(0); 64]; MAX_PLANES];
        // Use a window for each stored plane. The kernel for History and Super rules (see
        // `rule::marked`) reads three windows even if fewer planes are stored. The `min` is for a
        // rule of the Generations family whose states fit in fewer than three planes, which gets
        // only that many.
        let windows = &mut windows[..self.plane_count.max(3).min(kernel.planes())];
        for first in (0..self.keys.len()).step_by(L::COUNT) {
            let indexes = first..self.keys.len().min(first + L::COUNT);
            let keys = &self.keys[indexes.clone()];
            for (lane, &key) in keys.iter().enumerate() {
                self.fill_window(key, lane, &mut windows[..self.plane_count]);
            }
            if self.is_any_at_a_wall(keys) {
                for _ in 0..self.generations {
                    kernel.advance(windows, 1);
                    self.clear_beyond_walls(keys, windows);
                }
            } else {
                kernel.advance(windows, self.generations);
            }
            for index in indexes {
                let lane = index - first;
                self.outcomes[index] = self.read_back(index, lane, &windows[..self.plane_count]);
            }
        }
    }
}

impl<'a> VisitJob<'a> {
    /// Returns the planes of the tile at `key`, which are all 0 if it is not stored.
    #[inline(always)]
    fn tile(&self, key: TileKey) -> &'a [Plane] {
        self.tiles.get(&key).map_or(EMPTY_TILE, Vec::as_slice)
    }

    /// Returns whether the window of any of these tiles reaches beyond a wall, which is a grid edge
    /// that is not joined.
    fn is_any_at_a_wall(&self, keys: &[TileKey]) -> bool {
        let is_at_edge =
            |&key: &TileKey| !self.grid.rect().contains_rect(rect_of(key).grown(MARGIN as u64));
        self.grid.is_bounded()
            && self.grid.topology == Topology::Plane
            && keys.iter().any(is_at_edge)
    }

    /// Clears the cells that were born outside the grid, before they can affect the cells inside.
    #[inline(always)]
    fn clear_beyond_walls<L: Lanes>(&self, keys: &[TileKey], windows: &mut [PlaneWindow<L>]) {
        // For each lane, masks of the window's columns and rows that are on the grid.
        let (mut columns, mut rows) = (L::splat(0), L::splat(0));
        for (lane, &key) in keys.iter().enumerate() {
            let window = rect_of(key).grown(MARGIN as u64);
            let (column_mask, row_mask) =
                self.grid.rect().line_masks((window.left().into(), window.top().into()));
            columns.lanes_mut()[lane] = column_mask;
            rows.lanes_mut()[lane] = row_mask;
        }
        for row in 0..64 {
            // Move the bit for this row of the window down to bit 0.
            let is_inside = rows.shifted_west(row as u32).and(L::splat(1));
            // Adding all ones subtracts 1, which turns 1 into 0, and 0 into all ones.
            let is_outside = is_inside.add(L::splat(u64::MAX));
            for window in &mut *windows {
                window[row] = window[row].and(columns).and_not(is_outside);
            }
        }
    }

    /// Fills `lane` of each plane's window with the tile at `key` and its margin.
    #[inline(always)]
    fn fill_window<L: Lanes>(
        &self,
        key @ [x, y]: TileKey,
        lane: usize,
        windows: &mut [PlaneWindow<L>],
    ) {
        let mut near = [EMPTY_TILE; 9];
        for (tile, (dx, dy)) in near.iter_mut().zip(OFFSETS_3X3) {
            *tile = self.tile([x + dx, y + dy]);
        }
        for (bit, window) in windows.iter_mut().enumerate() {
            let mut rows = [0; 64];
            // Copies `length` rows, starting at row `from`, from three tiles side by side to the
            // window's rows starting at `to`. `tile_row` is 0 for the tiles above and 2 for those
            // below.
            let mut copy_rows = |tile_row: usize, from: usize, to: usize, length: usize| {
                let [west, own, east] =
                    // `three!` builds an array from the values for `column` 0, 1 and 2.
                    three!(column => &near[3 * tile_row + column][bit][from..from + length]);
                for (index, row) in rows[to..to + length].iter_mut().enumerate() {
                    // The last columns of the west tile, the middle tile's row, and the first
                    // columns of the east tile.
                    *row = west[index] >> (SIDE - MARGIN)
                        | own[index] << MARGIN
                        | east[index] << (SIDE + MARGIN);
                }
            };
            copy_rows(0, SIDE - MARGIN, 0, MARGIN);
            copy_rows(1, 0, MARGIN, SIDE);
            copy_rows(2, 0, MARGIN + SIDE, MARGIN);
            for (lanes, row) in window.iter_mut().zip(rows) {
                lanes.lanes_mut()[lane] = row;
            }
        }
        // Add the cells that lie across a joined edge of the grid, as on a torus.
        for join in self.joins.of(key) {
            for (window, source) in windows.iter_mut().zip(self.tile(join.source)) {
                // (`x`, `y`) is in the window, and (`column`, `row`) is in the source tile.
                for &[x, y, column, row] in &join.cells {
                    let cell = source[usize::from(row)] >> column & 1;
                    window[usize::from(y)].lanes_mut()[lane] |= cell << x;
                }
            }
        }
    }

    /// Reads the tile at `keys[index]` from `lane` of the windows into `next_planes`, and compares
    /// it with the stored tile. Cells beyond the grid's edge are cleared.
    #[inline(always)]
    fn read_back<L: Lanes>(
        &mut self,
        index: usize,
        lane: usize,
        windows: &[PlaneWindow<L>],
    ) -> TileOutcome {
        let old_planes = self.tile(self.keys[index]);
        let rect = rect_of(self.keys[index]);
        let (columns, rows) = self.grid.rect().line_masks((rect.left().into(), rect.top().into()));
        let mut changes = [0; SIDE];
        let mut old_cells = 0;
        let mut new_cells = 0;
        for ((window, new), old) in
            windows.iter().zip(&mut self.next_planes[index * windows.len()..]).zip(old_planes)
        {
            for row in 0..SIDE {
                new[row] = window[MARGIN + row].lanes()[lane];
            }
            for row in 0..SIDE {
                // The last mask is all ones if the row is on the grid, and otherwise 0.
                new[row] =
                    new[row] >> MARGIN & COLUMN_MASK & columns & (rows >> row & 1).wrapping_neg();
                changes[row] |= new[row] ^ old[row];
                old_cells |= old[row];
                new_cells |= new[row];
            }
        }
        // A neighbor is affected by the changes within `MARGIN` cells of it. These are the rows
        // that affect the three tiles above, the three in this tile's row, and the three below.
        let row_ranges = [&changes[..MARGIN], &changes[..], &changes[SIDE - MARGIN..]];
        let mut affected_tiles = 0;
        for (tile_row, rows) in row_ranges.into_iter().enumerate() {
            let cells = rows.iter().fold(0, |cells, row| cells | row);
            // The changed columns that affect the tiles to the west, in the middle and to the east.
            let sides = [cells << (64 - MARGIN), cells, cells >> (SIDE - MARGIN)];
            // Pack those into three bits, with the west tile in the lowest.
            let three_tiles =
                sides.iter().rev().fold(0, |bits, &side| bits << 1 | u16::from(side != 0));
            affected_tiles |= three_tiles << (3 * tile_row);
        }
        TileOutcome { affected_tiles, was_empty: old_cells == 0, is_empty: new_cells == 0 }
    }
}
