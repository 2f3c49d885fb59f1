//! Eight windows at once, one in each lane. No lane needs another's cells, and the rows that the
//! edge has spoiled are skipped, so each window costs a fraction of what it does alone.

use std::marker::PhantomData;

use super::eight;
use super::lanes::{Job, Lanes, Sum, Words};
use super::step::{CompiledStep, Program, choose_verdict};

/// Row `r` of window `w` is `rows[r].0[w]`.
pub(crate) struct Stack {
    pub(crate) rows: [Words; 64],
    /// How many are in use.
    windows: usize,
    /// The generations so far, and so the lines that are spoiled along each side.
    age: usize,
}

impl Stack {
    pub(crate) const WINDOWS: usize = 8;

    pub(crate) fn new() -> Self {
        Self { rows: [Words::default(); 64], windows: 0, age: 0 }
    }

    /// Call it when so many of the first windows have been filled again.
    pub(crate) fn renew(&mut self, windows: usize) {
        (self.windows, self.age) = (windows.min(Self::WINDOWS), 0);
    }

    /// `odd` is the parity of the generation that the rows were filled at. Their age must stay under 32.
    #[inline(always)]
    pub(crate) fn advance<L: Lanes>(&mut self, program: &Program, generations: usize, odd: bool) {
        let (first, odd) = (self.age, odd != (self.age % 2 == 1));
        self.age += generations;
        // Unused lanes cost as much as the others, so a few windows are quicker one by one.
        let few = if L::HOLDS_A_WINDOW { 5 } else { 2 };
        if self.windows * (generations + 1) <= few * generations {
            return L::call(OneByOne(self, program, generations as u32, odd));
        }
        for (age, step) in (first..self.age).zip(program.steps.iter().cycle().skip(odd.into())) {
            L::call(Generation(step, &mut self.rows[age..64 - age], self.windows));
        }
    }
}

/// Some generations of each window in turn, from an odd one or an even one.
struct OneByOne<'a>(&'a mut Stack, &'a Program, u32, bool);

impl Job for OneByOne<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(Stack { rows, windows, .. }, program, generations, odd) = self;
        for at in 0..*windows {
            let window = eight!(i => L::load(&Words(eight!(j => rows[8 * i + j].0[at]))));
            for (rows, vector) in
                rows.chunks_exact_mut(8).zip(program.advance(window, generations, odd))
            {
                rows.iter_mut().zip(vector.store().0).for_each(|(row, cells)| row.0[at] = cells);
            }
        }
    }
}

/// One generation of all but the first and last of an even number of rows, for so many windows.
struct Generation<'a>(&'a CompiledStep, &'a mut [Words], usize);

/// The next state of some cells, from the counts of their 3x3 squares.
trait Verdict {
    fn on<L: Lanes>(&self, sum: Sum<L>, center: L) -> L;
}

struct Life;

impl Verdict for Life {
    #[inline(always)]
    fn on<L: Lanes>(&self, sum: Sum<L>, center: L) -> L {
        L::life(sum, center)
    }
}

impl Verdict for [[u64; 2]; 10] {
    #[inline(always)]
    fn on<L: Lanes>(&self, sum: Sum<L>, center: L) -> L {
        choose_verdict(sum, center, self)
    }
}

impl Job for Generation<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        match self {
            Self(CompiledStep::Life, rows, windows) => by_counting::<L>(rows, windows, &Life),
            Self(CompiledStep::Totalistic(verdicts), rows, windows) => {
                by_counting::<L>(rows, windows, verdicts)
            }
            Self(CompiledStep::General(circuit), rows, _) => {
                let (last, mut above) = (rows.len() - 1, L::load(&rows[0]));
                for first in (1..last).step_by(8) {
                    let [a, b, c, d, e, f, g, h] = eight!(i => L::load(&rows[last.min(first + i)]));
                    let below = L::load(&rows[last.min(first + 8)]);
                    let next = L::look_up(&[above, a, b, c, d, e, f, g, h, below], circuit);
                    for (row, next) in rows[first..last].iter_mut().zip(next) {
                        *row = next.store();
                    }
                    above = h;
                }
            }
        }
    }
}

/// Goes down the rows two at a time, since two rows share half of their sums.
#[inline(always)]
fn by_counting<L: Lanes>(rows: &mut [Words], windows: usize, verdict: &impl Verdict) {
    for part in 0..windows.div_ceil(Part::<L>::LANES) {
        let part = Part::<L>(part % (Stack::WINDOWS / Part::<L>::LANES), PhantomData);
        let (mut above, mut upper) = (row_sum(part.load(&rows[0])), row_sum(part.load(&rows[1])));
        for first in (1..rows.len() - 2).step_by(2) {
            let [upper_row, lower_row, row_below] = &mut rows[first..first + 3] else { return };
            let (lower, below) = (row_sum(part.load(lower_row)), row_sum(part.load(row_below)));
            part.store(verdict.on(Sum::of(upper, lower, above), part.load(upper_row)), upper_row);
            part.store(verdict.on(Sum::of(upper, lower, below), part.load(lower_row)), lower_row);
            (above, upper) = (lower, below);
        }
    }
}

/// The lanes that are stepped together. Where registers are few that is half of them, and the compiler
/// drops the work on the other half.
struct Part<L>(usize, PhantomData<L>);

impl<L: Lanes> Part<L> {
    const LANES: usize = if L::HOLDS_A_WINDOW { 8 } else { 4 };

    #[inline(always)]
    fn load(&self, row: &Words) -> L {
        let mut words = Words::default();
        words.0[..Self::LANES].copy_from_slice(&row.0[self.0 * Self::LANES..][..Self::LANES]);
        L::load(&words)
    }

    #[inline(always)]
    fn store(&self, cells: L, row: &mut Words) {
        row.0[self.0 * Self::LANES..][..Self::LANES]
            .copy_from_slice(&cells.store().0[..Self::LANES]);
    }
}

/// For each cell, the ones and twos of the count of itself and its two sides.
#[inline(always)]
fn row_sum<L: Lanes>(row: L) -> [L; 2] {
    [L::xor3(row.east(1), row.west(1), row), L::majority(row.east(1), row.west(1), row)]
}
