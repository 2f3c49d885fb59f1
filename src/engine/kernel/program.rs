//! The choice of how to step a rule.

use super::counting::{Class, Functions, Life, Polynomial, Totalistic, Verdict, by_counting};
use super::exceptions::{Exceptions, with_exceptions};
use super::lanes::{Job, Lanes};
use super::look_up::RuleBytes;
use crate::base::Work;
use crate::rule::{FULL, RuleTable};

/// A rule, compiled for the kernel.
#[derive(Clone)]
pub(crate) struct Program {
    /// The step from an even generation, and from an odd one.
    steps: [Step; 2],
    alternates: bool,
}

#[derive(Clone)]
pub(super) struct Step {
    /// The nearest totalistic rule, unless that is Life, and where this one differs from it.
    pub(super) polynomial: Option<Polynomial>,
    pub(super) exceptions: Vec<Exceptions>,
    /// The operations that a row takes in that way.
    cost: u32,
    bytes: RuleBytes,
}

/// The operations that a row takes under Life, and under another totalistic rule.
const LIFE_COST: u32 = 18;
const TOTALISTIC_COST: u32 = 34;

/// What it adds to make a row ready for exceptions.
const PLANES_COST: u32 = 14;

/// What one generation of one window costs under Life, and under the dearest rule.
const LIFE_WORK: Work = 7;
const MOST_WORK: Work = 48;

impl Step {
    fn compile(table: &RuleTable) -> Self {
        // By total and center: the neighborhoods that die, and those that live.
        let mut votes = [[[0u8; 2]; 2]; 10];
        for cells in 0..=FULL {
            let Class { total, alive } = Class::of(cells);
            votes[total][usize::from(alive)][usize::from(table.next_state(cells))] += 1;
        }
        let (mut verdicts, mut exceptions, mut is_life) = ([0; 10], Vec::new(), true);
        for (alive, total) in [false, true].into_iter().flat_map(|it| (0..10).map(move |n| (it, n)))
        {
            let (class, [die, live]) = (Class { total, alive }, votes[total][usize::from(alive)]);
            let in_life = total == 3 || (total == 4 && alive);
            let verdict = if die == live { in_life } else { live > die };
            verdicts[total] |= u8::from(verdict) << u8::from(alive);
            is_life &= verdict == in_life;
            if die.min(live) > 0 {
                let differs =
                    |&cells: &_| Class::of(cells) == class && table.next_state(cells) != verdict;
                exceptions.push(Exceptions::new(class, (0..=FULL).filter(differs)));
            }
        }
        let cost = if is_life { LIFE_COST } else { TOTALISTIC_COST }
            + if exceptions.is_empty() { 0 } else { PLANES_COST }
            + exceptions.iter().map(Exceptions::cost).sum::<u32>();
        let polynomial = (!is_life).then(|| Polynomial::new(verdicts));
        Self { polynomial, exceptions, cost, bytes: RuleBytes::new(table) }
    }
}

impl Program {
    pub(crate) fn compile([even, odd]: [RuleTable; 2]) -> Self {
        let (first, alternates) = (Step::compile(&even), even != odd);
        Self {
            steps: [first.clone(), if alternates { Step::compile(&odd) } else { first }],
            alternates,
        }
    }

    /// Whether odd and even generations step differently, as under B0 without S8.
    pub(crate) fn alternates(&self) -> bool {
        self.alternates
    }

    /// The step from an odd generation or an even one.
    #[inline(always)]
    pub(super) fn step(&self, odd: bool) -> &Step {
        &self.steps[usize::from(odd)]
    }

    /// What one generation of one window costs.
    pub(crate) fn work(&self) -> Work {
        (LIFE_WORK * Work::from(self.steps[0].cost) / Work::from(LIFE_COST)).min(MOST_WORK)
    }

    /// Advances an even number of rows, at most 64, from an odd generation or an even one. Each
    /// generation spoils one more cell all round their edge, and at least two rows must be left.
    #[inline(always)]
    pub(crate) fn advance<L: Lanes>(&self, rows: &mut [L], generations: usize, odd: bool) {
        let at_once = if self.alternates { 1 } else { generations };
        let mut age = 0;
        while age < generations {
            let step = &self.steps[(age + usize::from(odd)) % 2];
            let rows = bytemuck::must_cast_slice_mut(sound_rows(rows, age));
            if step.exceptions.is_empty() {
                L::call(Generations::<false>(step, rows, at_once));
            } else if step.cost <= L::LOOK_UP_COST {
                L::call(Generations::<true>(step, rows, at_once));
            } else {
                L::call(LookUps(step, rows, at_once));
            }
            age += at_once;
        }
    }
}

/// So many generations of the words of some vectors, under a step that has exceptions or has none.
struct Generations<'a, const EXCEPTIONS: bool>(&'a Step, &'a mut [u64], usize);

impl<const EXCEPTIONS: bool> Job for Generations<'_, EXCEPTIONS> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        match self.0.polynomial {
            None if EXCEPTIONS => self.by::<L>(Life),
            None => {
                let Self(_, words, generations) = self;
                let rows = bytemuck::cast_slice_mut(words);
                for age in 0..generations {
                    L::generation_of_life(sound_rows(rows, age));
                }
            }
            Some(rule) if rule.needs_eights() => {
                self.by::<L>(Totalistic::<L, true>::new(rule, &Functions::new()))
            }
            Some(rule) => self.by::<L>(Totalistic::<L, false>::new(rule, &Functions::new())),
        }
    }
}

impl<const EXCEPTIONS: bool> Generations<'_, EXCEPTIONS> {
    #[inline(always)]
    fn by<L: Lanes>(self, verdict: impl Verdict<L> + Copy) {
        let Self(step, words, generations) = self;
        let rows: &mut [L] = bytemuck::cast_slice_mut(words);
        if EXCEPTIONS {
            return with_exceptions(rows, generations, verdict, &step.exceptions);
        }
        for age in 0..generations {
            by_counting(sound_rows(rows, age), verdict);
        }
    }
}

/// The same, by look-up.
struct LookUps<'a>(&'a Step, &'a mut [u64], usize);

impl Job for LookUps<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(step, words, generations) = self;
        for age in 0..generations {
            L::look_up(sound_rows(bytemuck::cast_slice_mut(words), age), &step.bytes);
        }
    }
}

#[inline(always)]
fn sound_rows<L>(rows: &mut [L], age: usize) -> &mut [L] {
    let end = rows.len() - age;
    &mut rows[age..end]
}
