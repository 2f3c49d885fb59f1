//! Advances several independent windows of 64x64 cells together, one in each lane of a vector.
//!
//! Each generation makes one more row or column of cells invalid along every side of a window,
//! because those cells lack neighbors. Rows that have become invalid are skipped.

use super::lanes::Lanes;
use super::program::Program;

/// Returns a bit mask of a window's columns that are still valid after `age` generations.
pub(crate) const fn valid_columns(age: usize) -> u64 {
    u64::MAX >> (2 * age) << age
}

/// A window of 64x64 cells in each lane. Row `r` of window `w` is lane `w` of `rows[r]`.
pub(crate) struct WindowStack<L> {
    pub(crate) rows: [L; 64],
    /// The number of windows in use, which occupy the first lanes.
    windows: usize,
    /// The generations since the windows were filled, which is also the number of invalid lines
    /// along each side.
    age: usize,
}

impl<L: Lanes> WindowStack<L> {
    /// The number of rows in each lane, when one window is spread over all lanes.
    const DEPTH: usize = 64 / L::COUNT;

    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { rows: [L::splat(0); 64], windows: 0, age: 0 }
    }

    /// Records that the first `windows` lanes have been filled with new cells, and resets their
    /// age.
    pub(crate) fn mark_refilled(&mut self, windows: usize) {
        self.windows = windows.min(L::COUNT);
        self.age = 0;
    }

    /// Advances the windows by `generations`. `odd` is whether they were filled at an odd
    /// generation, which matters for rules that step differently in odd and even generations. The
    /// windows' age must stay under 32.
    #[inline(always)]
    pub(crate) fn advance(&mut self, program: &Program, generations: usize, odd: bool) {
        let start_age = self.age;
        let is_odd_now = odd != (start_age % 2 == 1);
        self.age += generations;
        // An unused lane costs as much as a used one, so with few windows it is cheaper to spread
        // each over all lanes. Both sides of the comparison below count the vectors that are
        // stepped. A spread window has two extra vectors for copied rows, and the spreading itself
        // costs about one generation.
        let spread_cost = self.windows * (Self::DEPTH + 2) * (generations + 1);
        let mean_valid_rows = 64 - start_age - self.age;
        if spread_cost < mean_valid_rows * generations {
            self.advance_spread(program, generations, is_odd_now);
        } else {
            program.advance(&mut self.rows[start_age..64 - start_age], generations, is_odd_now);
        }
    }

    /// Advances a few windows by spreading each over all lanes, with [`DEPTH`](Self::DEPTH)
    /// consecutive rows in each lane. Before each generation, every lane gets a copy of the row
    /// above its own rows and of the row below them. Those copies are the first and last vectors of
    /// the window's `part`.
    ///
    /// Here `odd` is whether the windows are at an odd generation now, not when they were filled.
    #[inline(always)]
    fn advance_spread(&mut self, program: &Program, generations: usize, odd: bool) {
        let depth = Self::DEPTH;
        let mut spread = [L::splat(0); 64];
        let spread = &mut spread[..self.windows * (depth + 2)];
        for (window, part) in spread.chunks_exact_mut(depth + 2).enumerate() {
            for (row, cells) in self.rows.iter().enumerate() {
                part[1 + row % depth].lanes_mut()[row / depth] = cells.lanes()[window];
            }
        }
        for age in 0..generations {
            for part in spread.chunks_exact_mut(depth + 2) {
                part[0] = part[depth].previous_lanes();
                part[depth + 1] = part[1].next_lanes();
            }
            program.advance(spread, 1, odd != (age % 2 == 1));
        }
        for (window, part) in spread.chunks_exact(depth + 2).enumerate() {
            for (row, cells) in self.rows.iter_mut().enumerate() {
                cells.lanes_mut()[window] = part[1 + row % depth].lanes()[row / depth];
            }
        }
    }
}
