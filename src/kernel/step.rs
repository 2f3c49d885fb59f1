//! One generation of a window, and the choice of how to compute it for a rule.

use super::circuit::Circuit;
use super::eight;
use super::lanes::{Job, Lanes, Sum, Words};
use crate::budget::Work;
use crate::rule::{CENTER, FULL, RuleTable};

/// A rule, compiled for the kernel.
pub(crate) struct Program {
    /// The step from an even generation, and from an odd one.
    pub(super) steps: [CompiledStep; 2],
    alternates: bool,
}

#[derive(Clone)]
pub(super) enum CompiledStep {
    Life,
    /// All ones or all zeros, by the live cells of the 3x3 square and then by its center.
    Totalistic([[u64; 2]; 10]),
    General(Circuit),
}

/// What one generation of one window costs under Life, another totalistic rule, and any other.
const LIFE_WORK: Work = 7;
const TOTALISTIC_WORK: Work = 18;
const GENERAL_WORK: Work = 32;

impl CompiledStep {
    fn compile(table: &RuleTable) -> Self {
        Self::by_counting(table).unwrap_or_else(|| Self::General(Circuit::compile(table)))
    }

    /// The step, if the count of a cell's neighbors is all that `table` asks of them.
    fn by_counting(table: &RuleTable) -> Option<Self> {
        if *table == RuleTable::LIFE {
            return Some(Self::Life);
        }
        let class = |cells: u16| (cells.count_ones() as usize, usize::from(cells & CENTER != 0));
        let mut verdicts = [[0; 2]; 10];
        for (total, center) in (0..=FULL).filter(|&cells| table.next_state(cells)).map(class) {
            verdicts[total][center] = u64::MAX;
        }
        let totalistic = RuleTable::from_fn(|cells| verdicts[class(cells).0][class(cells).1] != 0);
        (totalistic == *table).then_some(Self::Totalistic(verdicts))
    }

    fn work(&self) -> Work {
        match self {
            Self::Life => LIFE_WORK,
            Self::Totalistic(_) => TOTALISTIC_WORK,
            Self::General(_) => GENERAL_WORK,
        }
    }
}

impl Program {
    pub(crate) fn compile([even, odd]: [RuleTable; 2]) -> Self {
        let (first, alternates) = (CompiledStep::compile(&even), even != odd);
        Self {
            steps: [first.clone(), if alternates { CompiledStep::compile(&odd) } else { first }],
            alternates,
        }
    }

    /// Whether odd and even generations step differently, as under B0 without S8.
    pub(crate) fn alternates(&self) -> bool {
        self.alternates
    }

    /// What one generation of one window costs.
    pub(crate) fn work(&self) -> Work {
        self.steps[0].work()
    }

    /// The same, for a rule that has not been compiled.
    pub(crate) fn work_of(table: &RuleTable) -> Work {
        CompiledStep::by_counting(table).map_or(GENERAL_WORK, |step| step.work())
    }

    /// Advances 64 rows, eight to a vector, starting from an odd generation or an even one.
    /// Each generation spoils one more cell all round the window's edge.
    #[inline(always)]
    pub(crate) fn advance<L: Lanes>(&self, window: [L; 8], generations: u32, odd: bool) -> [L; 8] {
        // With row r in vector r mod 8, the rows above and below are simply the adjacent vectors.
        let mut rows = L::transpose(window);
        if L::HOLDS_A_WINDOW && matches!(self.steps, [CompiledStep::Life, CompiledStep::Life]) {
            for _ in 0..generations {
                rows = life(rows);
            }
        } else {
            let mut words = eight!(i => rows[i].store());
            for generation in 0..generations {
                L::call(Generation(
                    &self.steps[(generation as usize + usize::from(odd)) % 2],
                    &mut words,
                ));
            }
            rows = eight!(i => L::load(&words[i]));
        }
        L::transpose(rows)
    }
}

/// One generation of a window in memory, with its rows interleaved.
struct Generation<'a>(&'a CompiledStep, &'a mut [Words; 8]);

impl Job for Generation<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(step, words) = self;
        let rows = eight!(i => L::load(&words[i]));
        let next = match step {
            CompiledStep::Life => life(rows),
            CompiledStep::Totalistic(verdicts) => totalistic(rows, verdicts),
            CompiledStep::General(circuit) => L::look_up(&with_neighbors(rows), circuit),
        };
        *words = eight!(i => next[i].store());
    }
}

/// The eight vectors, between the one above the first and the one below the last.
#[inline(always)]
fn with_neighbors<L: Lanes>([a, b, c, d, e, f, g, h]: [L; 8]) -> [L; 10] {
    [h.previous_lanes(), a, b, c, d, e, f, g, h, a.next_lanes()]
}

/// For each cell, the ones and twos of the count of itself and its two sides.
struct RowSums<L> {
    ones: [L; 10],
    twos: [L; 10],
}

impl<L: Lanes> RowSums<L> {
    #[inline(always)]
    fn of(rows: &[L; 8]) -> Self {
        Self {
            ones: with_neighbors(eight!(i => L::xor3(rows[i].east(1), rows[i].west(1), rows[i]))),
            twos: with_neighbors(
                eight!(i => L::majority(rows[i].east(1), rows[i].west(1), rows[i])),
            ),
        }
    }

    /// Adds the sums of the rows above and below to those of `row`.
    #[inline(always)]
    fn square(&self, row: usize) -> Sum<L> {
        let Self { ones, twos } = self;
        // Consecutive rows share a pair, and with it one operation where there is no `xor3`.
        let (a, b, c) =
            if row.is_multiple_of(2) { (row + 1, row + 2, row) } else { (row, row + 1, row + 2) };
        Sum::of([ones[a], twos[a]], [ones[b], twos[b]], [ones[c], twos[c]])
    }
}

#[inline(always)]
fn life<L: Lanes>(rows: [L; 8]) -> [L; 8] {
    let sums = RowSums::of(&rows);
    eight!(i => L::life(sums.square(i), rows[i]))
}

#[inline(always)]
fn totalistic<L: Lanes>(rows: [L; 8], verdicts: &[[u64; 2]; 10]) -> [L; 8] {
    let sums = RowSums::of(&rows);
    eight!(i => choose_verdict(sums.square(i), rows[i], verdicts))
}

/// For each cell, `verdicts[total][center]`. Bit planes cannot index, so the choice is made in
/// rounds: the center picks one of each total's two verdicts, the ones bit picks between each even
/// total and the next, and the remaining bits pick among those.
#[inline(always)]
pub(super) fn choose_verdict<L: Lanes>(sum: Sum<L>, center: L, verdicts: &[[u64; 2]; 10]) -> L {
    let by_total =
        eight!(i => center.select(L::splat(verdicts[i + 1][1]), L::splat(verdicts[i + 1][0])));
    // Nothing comes of a total of 0, and a total of 9 includes the center.
    let by_half = [
        sum.ones.and(by_total[0]),
        sum.ones.select(by_total[2], by_total[1]),
        sum.ones.select(by_total[4], by_total[3]),
        sum.ones.select(by_total[6], by_total[5]),
        sum.ones.select(L::splat(verdicts[9][1]), by_total[7]),
    ];
    let even_half = sum
        .carry
        .select(sum.fours.select(by_half[4], by_half[2]), sum.fours.select(by_half[2], by_half[0]));
    sum.carry.xor(sum.twos).select(sum.fours.select(by_half[3], by_half[1]), even_half)
}
