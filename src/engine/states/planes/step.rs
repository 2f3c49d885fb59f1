//! A visit to some tiles, one in each lane.

use super::seams::Seams;
use super::{Key, MARGIN, Plane, SIDE, Tiles, rect_of};
use crate::base::AROUND;
use crate::engine::kernel::{Job, Lanes, three};
use crate::engine::states::plane_kernel::{MOST_PLANES, PlaneKernel, Window};
use crate::rule::{Grid, Topology};

const COLUMNS: u64 = (1 << SIDE) - 1;

/// What a visit made of a tile.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    /// The tiles whose windows have changed, a bit each in the order of [`AROUND`].
    pub(super) seen_by: u16,
    pub(super) was_empty: bool,
    pub(super) is_empty: bool,
}

pub(super) struct Visit<'a> {
    pub(super) tiles: &'a Tiles,
    pub(super) seams: &'a Seams,
    pub(super) kernel: &'a PlaneKernel,
    /// The number of planes that a tile holds.
    pub(super) planes: usize,
    pub(super) grid: &'a Grid,
    pub(super) generations: usize,
    pub(super) keys: &'a [Key],
    pub(super) fresh: &'a mut [Plane],
    pub(super) outcomes: &'a mut [Outcome],
}

const NOTHING: &[Plane] = &[[0; SIDE]; MOST_PLANES];

impl Job for &mut Visit<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (kernel, mut windows) = (self.kernel, [[L::splat(0); 64]; MOST_PLANES]);
        // The kernel of History reads three planes, even if the last stays empty.
        let windows = &mut windows[..self.planes.max(3).min(kernel.planes())];
        for first in (0..self.keys.len()).step_by(L::COUNT) {
            let indexes = first..self.keys.len().min(first + L::COUNT);
            let keys = &self.keys[indexes.clone()];
            for (lane, &key) in keys.iter().enumerate() {
                self.gather(key, lane, &mut windows[..self.planes]);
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
                self.outcomes[index] = self.scatter(index, index - first, &windows[..self.planes]);
            }
        }
    }
}

impl<'a> Visit<'a> {
    #[inline(always)]
    fn tile(&self, key: Key) -> &'a [Plane] {
        self.tiles.get(&key).map_or(NOTHING, Vec::as_slice)
    }

    fn is_any_at_a_wall(&self, keys: &[Key]) -> bool {
        let is_at_edge =
            |&key: &Key| !self.grid.rect().contains_rect(rect_of(key).grown(MARGIN as u64));
        self.grid.is_bounded()
            && self.grid.topology == Topology::Plane
            && keys.iter().any(is_at_edge)
    }

    /// Removes the cells that were born outside the grid, before they can act on those inside.
    #[inline(always)]
    fn clear_beyond_walls<L: Lanes>(&self, keys: &[Key], windows: &mut [Window<L>]) {
        let (mut columns, mut rows) = (L::splat(0), L::splat(0));
        for (lane, &key) in keys.iter().enumerate() {
            let window = rect_of(key).grown(MARGIN as u64);
            let masks = self.grid.rect().line_masks((window.left().into(), window.top().into()));
            columns.lanes_mut()[lane] = masks.0;
            rows.lanes_mut()[lane] = masks.1;
        }
        for row in 0..64 {
            // Subtracting 1 from the row's bit gives a mask that is all ones where the row is outside the grid.
            let is_outside = rows.west(row as u32).and(L::splat(1)).add(L::splat(u64::MAX));
            for window in &mut *windows {
                window[row] = window[row].and(columns).and_not(is_outside);
            }
        }
    }

    #[inline(always)]
    fn gather<L: Lanes>(&self, key @ [x, y]: Key, lane: usize, windows: &mut [Window<L>]) {
        let mut near = [NOTHING; 9];
        for (tile, (dx, dy)) in near.iter_mut().zip(AROUND) {
            *tile = self.tile([x + dx, y + dy]);
        }
        for (bit, window) in windows.iter_mut().enumerate() {
            let mut rows = [0; 64];
            let mut join = |band: usize, from: usize, to: usize, length: usize| {
                let [west, own, east] =
                    three!(column => &near[3 * band + column][bit][from..from + length]);
                for (index, row) in rows[to..to + length].iter_mut().enumerate() {
                    *row = west[index] >> (SIDE - MARGIN)
                        | own[index] << MARGIN
                        | east[index] << (SIDE + MARGIN);
                }
            };
            join(0, SIDE - MARGIN, 0, MARGIN);
            join(1, 0, MARGIN, SIDE);
            join(2, 0, MARGIN + SIDE, MARGIN);
            for (lanes, row) in window.iter_mut().zip(rows) {
                lanes.lanes_mut()[lane] = row;
            }
        }
        for seam in self.seams.of(key) {
            for (window, source) in windows.iter_mut().zip(self.tile(seam.source)) {
                for &[x, y, column, row] in &seam.cells {
                    window[usize::from(y)].lanes_mut()[lane] |=
                        (source[usize::from(row)] >> column & 1) << x;
                }
            }
        }
    }

    #[inline(always)]
    fn scatter<L: Lanes>(&mut self, index: usize, lane: usize, windows: &[Window<L>]) -> Outcome {
        let (old, rect) = (self.tile(self.keys[index]), rect_of(self.keys[index]));
        let (columns, rows) = self.grid.rect().line_masks((rect.left().into(), rect.top().into()));
        let (mut changes, mut had, mut has) = ([0; SIDE], 0, 0);
        for ((window, fresh), old) in
            windows.iter().zip(&mut self.fresh[index * windows.len()..]).zip(old)
        {
            for row in 0..SIDE {
                fresh[row] = window[MARGIN + row].lanes()[lane];
            }
            for row in 0..SIDE {
                fresh[row] =
                    fresh[row] >> MARGIN & COLUMNS & columns & (rows >> row & 1).wrapping_neg();
                changes[row] |= fresh[row] ^ old[row];
                (had, has) = (had | old[row], has | fresh[row]);
            }
        }
        let bands = [&changes[..MARGIN], &changes[..], &changes[SIDE - MARGIN..]];
        let mut seen_by = 0;
        for (band, rows) in bands.into_iter().enumerate() {
            let cells = rows.iter().fold(0, |cells, row| cells | row);
            let sides = [cells << (64 - MARGIN), cells, cells >> (SIDE - MARGIN)];
            seen_by |= sides.iter().rev().fold(0, |bits, &side| bits << 1 | u16::from(side != 0))
                << (3 * band);
        }
        Outcome { seen_by, was_empty: had == 0, is_empty: has == 0 }
    }
}
