//! Compiles a two-state rule for the [kernel](super), and advances rows of 64 cells by the cheapest
//! method for that rule.
//!
//! The rule is split into the nearest *totalistic* rule, which depends only on a cell's state and
//! its number of live neighbors, and the *exceptions*, which are the neighborhoods where the two
//! differ. There are three methods:
//!
//! - With no exceptions, count the neighbors ([`counting`](super::counting)).
//! - With a few, count and then correct the results ([`exceptions`](super::exceptions)).
//! - With many, look up each cell in a table ([`look_up`](super::look_up)).

use super::counting::{
    CenterFunctions, CountingRule, Life, NeighborhoodClass, Polynomial, PolynomialRule,
    step_by_counting,
};
use super::exceptions::{Exceptions, advance_with_exceptions};
use super::lanes::{KernelJob, Lanes};
use super::look_up::RuleBytes;
use crate::base::Work;
use crate::rule::{ALL_ALIVE, TwoStateTable};

/// A rule, compiled for the kernel.
#[derive(Clone)]
pub(crate) struct Program {
    /// The step from an even generation, and from an odd one.
    steps: [CompiledStep; 2],
    /// Whether the two steps differ.
    alternates: bool,
}

/// The compiled rule for one parity of generation.
#[derive(Clone)]
pub(super) struct CompiledStep {
    /// The nearest totalistic rule, or `None` if that is Life.
    pub(super) polynomial: Option<Polynomial>,
    /// The neighborhoods in which the rule differs from that totalistic rule.
    pub(super) exceptions: Vec<Exceptions>,
    /// The operations that one row takes by counting and then applying the exceptions.
    cost: u32,
    /// The whole rule as a lookup table.
    bytes: RuleBytes,
}

/// The operations that one row takes under Life.
const LIFE_COST: u32 = 18;

/// The operations that one row takes under any other totalistic rule.
const TOTALISTIC_COST: u32 = 34;

/// The extra operations that one row takes if the rule has exceptions. They save a `Record` of the
/// row, which the later passes search for the exceptions.
const RECORD_COST: u32 = 14;

/// The work of one generation of one *window* (a square of 64x64 cells) under Life.
const LIFE_WORK: Work = 7;

/// The work of one generation of one window under the most expensive rule.
const MAX_WORK: Work = 48;

impl CompiledStep {
    fn compile(table: &TwoStateTable) -> Self {
        // A *class* is the neighborhoods with the same total of live cells (0 to 9, including the
        // center) and the same center state. Each neighborhood votes for its center's next state,
        // and the counts are in `votes[total][state][next state]`.
        let mut votes = [[[0u8; 2]; 2]; 10];
        for cells in 0..=ALL_ALIVE {
            let NeighborhoodClass { total, alive } = NeighborhoodClass::of(cells);
            votes[total][usize::from(alive)][usize::from(table.next_state(cells))] += 1;
        }
        let mut next_states = [0; 10];
        let mut exceptions = Vec::new();
        let mut is_life = true;
        // The totalistic rule follows the majority of each class, or Life if there is a tie.
        for alive in [false, true] {
            for total in 0..10 {
                let class = NeighborhoodClass { total, alive };
                let [die, live] = votes[total][usize::from(alive)];
                let in_life = total == 3 || (total == 4 && alive);
                let majority = if die == live { in_life } else { live > die };
                // Bit 0 is the next state of a dead center, and bit 1 that of a live center.
                next_states[total] |= u8::from(majority) << u8::from(alive);
                is_life &= majority == in_life;
                // A class whose votes are split has exceptions.
                if die.min(live) > 0 {
                    let differs = |&cells: &_| {
                        NeighborhoodClass::of(cells) == class && table.next_state(cells) != majority
                    };
                    exceptions.push(Exceptions::new(class, (0..=ALL_ALIVE).filter(differs)));
                }
            }
        }
        let cost = if is_life { LIFE_COST } else { TOTALISTIC_COST }
            + if exceptions.is_empty() { 0 } else { RECORD_COST }
            + exceptions.iter().map(Exceptions::cost).sum::<u32>();
        let polynomial = (!is_life).then(|| Polynomial::new(next_states));
        Self { polynomial, exceptions, cost, bytes: RuleBytes::new(table) }
    }
}

impl Program {
    /// Compiles a rule from its tables for steps from even and from odd generations.
    pub(crate) fn compile([even, odd]: [TwoStateTable; 2]) -> Self {
        let first = CompiledStep::compile(&even);
        let alternates = even != odd;
        Self {
            steps: [first.clone(), if alternates { CompiledStep::compile(&odd) } else { first }],
            alternates,
        }
    }

    /// Returns whether odd and even generations step differently, as under B0 without S8.
    pub(crate) fn alternates(&self) -> bool {
        self.alternates
    }

    /// Returns the step from an odd generation if `odd`, or else from an even one.
    #[inline(always)]
    pub(super) fn step(&self, odd: bool) -> &CompiledStep {
        &self.steps[usize::from(odd)]
    }

    /// Returns the estimated work of one generation of one window of 64x64 cells.
    pub(crate) fn work(&self) -> Work {
        (LIFE_WORK * Work::from(self.steps[0].cost) / Work::from(LIFE_COST)).min(MAX_WORK)
    }

    /// Advances `rows` by `generations`, in place. `odd` is whether they start at an odd
    /// generation.
    ///
    /// There must be an even number of rows, at most 64. Cells at the edge lack neighbors, so each
    /// generation makes one more line of cells invalid on every side. At least two valid rows must
    /// remain.
    #[inline(always)]
    pub(crate) fn advance<L: Lanes>(&self, rows: &mut [L], generations: usize, odd: bool) {
        let generations_per_job = if self.alternates { 1 } else { generations };
        let mut age = 0;
        while age < generations {
            let step = &self.steps[(age + usize::from(odd)) % 2];
            let words = bytemuck::must_cast_slice_mut(valid_rows(rows, age));
            if step.exceptions.is_empty() {
                L::call(CountingJob::<false> { step, words, generations: generations_per_job });
            } else if step.cost <= L::LOOK_UP_COST {
                L::call(CountingJob::<true> { step, words, generations: generations_per_job });
            } else {
                L::call(LookUpJob { step, words, generations: generations_per_job });
            }
            age += generations_per_job;
        }
    }
}

/// The kernel job that advances rows by counting neighbors. `EXCEPTIONS` is whether `step` has any.
struct CountingJob<'a, const EXCEPTIONS: bool> {
    step: &'a CompiledStep,
    /// The rows' vectors, as plain words because a job's type cannot name the vector type.
    words: &'a mut [u64],
    generations: usize,
}

impl<const EXCEPTIONS: bool> KernelJob for CountingJob<'_, EXCEPTIONS> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        // A step has no polynomial if its nearest totalistic rule is Life.
        match self.step.polynomial {
            None if EXCEPTIONS => self.advance_with::<L>(Life),
            None => {
                let Self { words, generations, .. } = self;
                let rows = bytemuck::cast_slice_mut(words);
                for age in 0..generations {
                    L::generation_of_life(valid_rows(rows, age));
                }
            }
            Some(polynomial) if polynomial.needs_eights() => self.advance_with::<L>(
                PolynomialRule::<L, true>::new(polynomial, &CenterFunctions::new()),
            ),
            Some(polynomial) => self.advance_with::<L>(PolynomialRule::<L, false>::new(
                polynomial,
                &CenterFunctions::new(),
            )),
        }
    }
}

impl<const EXCEPTIONS: bool> CountingJob<'_, EXCEPTIONS> {
    /// Advances the rows under the totalistic `rule`, and applies the exceptions if there are any.
    #[inline(always)]
    fn advance_with<L: Lanes>(self, rule: impl CountingRule<L> + Copy) {
        let Self { step, words, generations } = self;
        let rows: &mut [L] = bytemuck::cast_slice_mut(words);
        if EXCEPTIONS {
            return advance_with_exceptions(rows, generations, rule, &step.exceptions);
        }
        for age in 0..generations {
            step_by_counting(valid_rows(rows, age), rule);
        }
    }
}

/// The kernel job that advances rows by table lookup.
struct LookUpJob<'a> {
    step: &'a CompiledStep,
    /// The rows' vectors, as plain words.
    words: &'a mut [u64],
    generations: usize,
}

impl KernelJob for LookUpJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { step, words, generations } = self;
        for age in 0..generations {
            L::look_up(valid_rows(bytemuck::cast_slice_mut(words), age), &step.bytes);
        }
    }
}

/// Returns the rows that are still valid after `age` generations.
#[inline(always)]
fn valid_rows<L>(rows: &mut [L], age: usize) -> &mut [L] {
    let end = rows.len() - age;
    &mut rows[age..end]
}
