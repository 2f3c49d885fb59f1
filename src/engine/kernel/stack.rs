//! Windows of 64x64 cells, one in each lane. No lane needs another's cells, and the rows that the edge
//! has spoiled are skipped.

use super::lanes::Lanes;
use super::program::Program;

/// The columns of a window that are sound after so many generations.
pub(crate) const fn sound_columns(age: usize) -> u64 {
    u64::MAX >> (2 * age) << age
}

/// Row `r` of window `w` is lane `w` of `rows[r]`.
pub(crate) struct Stack<L> {
    pub(crate) rows: [L; 64],
    /// How many are in use.
    windows: usize,
    /// The generations so far, and so the lines that are spoiled along each side.
    age: usize,
}

impl<L: Lanes> Stack<L> {
    /// The rows in each lane, when a window is spread over all of them.
    const DEPTH: usize = 64 / L::COUNT;

    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { rows: [L::splat(0); 64], windows: 0, age: 0 }
    }

    /// Call it when so many of the first windows have been filled again.
    pub(crate) fn renew(&mut self, windows: usize) {
        (self.windows, self.age) = (windows.min(L::COUNT), 0);
    }

    /// `odd` is the parity of the generation that the rows were filled at. Their age must stay under 32.
    #[inline(always)]
    pub(crate) fn advance(&mut self, program: &Program, generations: usize, odd: bool) {
        let (first, odd) = (self.age, odd != (self.age % 2 == 1));
        self.age += generations;
        // Unused lanes cost as much as the others. Spreading costs about one generation more.
        let spread_cost = self.windows * (Self::DEPTH + 2) * (generations + 1);
        if spread_cost < (64 - first - self.age) * generations {
            self.advance_spread(program, generations, odd);
        } else {
            program.advance(&mut self.rows[first..64 - first], generations, odd);
        }
    }

    /// Spreads each of a few windows over all the lanes, between copies of the rows that its lanes
    /// need from one another.
    #[inline(always)]
    fn advance_spread(&mut self, program: &Program, generations: usize, odd: bool) {
        let (depth, mut spread) = (Self::DEPTH, [L::splat(0); 64]);
        let spread = &mut spread[..self.windows * (depth + 2)];
        for (window, part) in spread.chunks_exact_mut(depth + 2).enumerate() {
            for (row, cells) in self.rows.iter().enumerate() {
                part[1 + row % depth].lanes_mut()[row / depth] = cells.lanes()[window];
            }
        }
        for age in 0..generations {
            for part in spread.chunks_exact_mut(depth + 2) {
                (part[0], part[depth + 1]) = (part[depth].previous_lanes(), part[1].next_lanes());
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
