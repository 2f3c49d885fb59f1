//! Finds the period of a whole pattern.
//!
//! A round notes m generations in a row, then looks only at every m-th. Within m such strides one
//! of them matches a noted generation, if the pattern is in a cycle no longer than m². Each round
//! starts later and reaches further than the last. Between rounds, a small pattern may be proved never
//! to repeat, because it comes apart or grows for ever.

mod cycle;
mod factors;

use cycle::Cycle;
pub(super) use cycle::confirm_period;
pub(super) use factors::prime_factors;

use super::cell_list::{RuleSchedule, Time};
use super::growth::{FIRST_ATTEMPT, prove_endless};
use super::report::{Cutoff, Identity, Undecided};
use super::scene::{Effort, Survey, survey};
use super::settings::{Settings, near_the_origin, span, undecided};
use crate::base::{Count, HashMap, HashSet, Result, bytes_per_entry, hash_of, out_of_memory};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// The longest period that the first round can find.
const FIRST_REACH: u64 = 64;

/// Rounds stop growing here, so that their lengths add up within `u64`.
const LONGEST_REACH: u64 = 1 << 60;

/// A pattern with no more cells is surveyed after each round, for this many generations.
const FEW_CELLS: u64 = 1 << 14;
const SURVEY_WATCH: u64 = 16;

/// An attempt to prove that a pattern grows for ever may step this many cells, or this share of those that
/// the run has stepped. A list is that much slower than an engine.
const LEAST_GROWTH_ALLOWANCE: u64 = 1 << 16;
const GROWTH_SHARE: u64 = 64;

struct Hunt<'a> {
    settings: &'a Settings,
    start: &'a Pattern,
    most_cells: Count,
}

/// How a round ended.
enum Round {
    /// This pattern comes back after so many generations.
    Repeats(Pattern, u64),
    Grew,
    Nothing,
}

pub(super) fn identify(settings: &Settings, start: &Pattern) -> Result<Identity> {
    let most_cells = settings.most_cells(start);
    let hunt = Hunt { settings, start, most_cells };
    let limit = settings.generations.min(LONGEST_REACH);
    let mut universe = settings.universe(start)?;
    let mut reach = FIRST_REACH;
    // What to report if the limit is reached, noted on the way past it.
    let mut at_limit = None;
    loop {
        if reach > FIRST_REACH && at_limit.is_none() {
            hunt.advance(&mut universe, reach.next_power_of_two() / 8, &mut at_limit)?;
        }
        let is_last = at_limit.is_some();
        if is_last {
            reach = limit;
        }
        match hunt.round(&mut universe, reach.min(limit), &mut at_limit)? {
            Round::Repeats(phase, multiple) => {
                return match hunt.describe(&phase, multiple)? {
                    Some(identity) => Ok(identity),
                    None => hunt.give_up(at_limit),
                };
            }
            Round::Grew => {
                return Ok(Identity::Undecided(undecided(Cutoff::Growth, start, &universe)));
            }
            Round::Nothing if is_last => return hunt.give_up(at_limit),
            Round::Nothing => reach = reach.min(limit) * 4,
        }
        if let Some(undecided) = hunt.never_repeats(&universe, limit)? {
            return Ok(Identity::Undecided(undecided));
        }
    }
}

impl Hunt<'_> {
    fn elapsed(&self, generation: Count) -> u64 {
        generation.checked_sub(&self.start.generation()).unwrap_or_default().saturating_u64()
    }

    /// What it would be at the `limit`, if it is proved to be objects that part for ever; or what it is now,
    /// if it is proved to grow for ever.
    fn never_repeats(&self, universe: &Universe, limit: u64) -> Result<Option<Undecided>> {
        let (now, population) =
            (self.elapsed(universe.generation()), universe.population().saturating_u64());
        let rule = self.start.rule();
        if population > FEW_CELLS || now > limit || rule.is_finite() || !rule.is_two_state() {
            return Ok(None);
        }
        let pattern = self.settings.snapshot(universe)?;
        if !pattern.bounds().is_some_and(|bounds| bounds.is_within(near_the_origin())) {
            return Ok(None);
        }
        let effort = &mut Effort::new(&self.settings.budget);
        effort.begin(SURVEY_WATCH * (population + 64));
        let cells = self.settings.list(&pattern, &mut effort.meter)?;
        let found = survey(&cells, now as Time, 0, &RuleSchedule::new(self.start)?, effort)?;
        if let Some(Survey { scene, until: None }) = found {
            return Ok(scene.comes_apart().then(|| Undecided {
                cutoff: Cutoff::Generations,
                generations: limit.into(),
                population: scene.population_at(limit as Time).into(),
            }));
        }
        // An oscillator with a long period should not pay for the attempts. Nearly any stream is quicker than c/32.
        if now < FIRST_ATTEMPT || span(&pattern) < span(self.start).saturating_add(now / 32) {
            return Ok(None);
        }
        let allowance = (now.saturating_mul(population) / GROWTH_SHARE).max(LEAST_GROWTH_ALLOWANCE);
        let proof = prove_endless(self.settings, self.start, (&pattern, now), allowance)?;
        Ok(proof.map(|_| undecided(Cutoff::Endless, self.start, universe)))
    }

    fn give_up(&self, at_limit: Option<Undecided>) -> Result<Identity> {
        let replay = || -> Result<Undecided> {
            let mut universe = self.settings.universe(self.start)?;
            universe.advance(self.settings.generations)?;
            Ok(undecided(Cutoff::Generations, self.start, &universe))
        };
        at_limit.map_or_else(replay, Ok).map(Identity::Undecided)
    }

    /// Advances, and fills in `at_limit` on the way past the generation limit.
    fn advance(
        &self,
        universe: &mut Universe,
        by: u64,
        at_limit: &mut Option<Undecided>,
    ) -> Result<()> {
        let limit = self.settings.generations.min(LONGEST_REACH);
        let to_limit = limit.saturating_sub(self.elapsed(universe.generation()));
        if at_limit.is_some() || to_limit > by {
            return universe.advance(by);
        }
        universe.advance(to_limit)?;
        *at_limit = Some(undecided(Cutoff::Generations, self.start, universe));
        universe.advance(by - to_limit)
    }

    /// Looks for a period of up to `reach`. A round that passes the generation limit ends there,
    /// since the last round, which starts past the limit, misses nothing.
    fn round(
        &self,
        universe: &mut Universe,
        reach: u64,
        at_limit: &mut Option<Undecided>,
    ) -> Result<Round> {
        let is_last = at_limit.is_some();
        let stride = reach.isqrt().next_power_of_two().max(8);
        let first = self.settings.snapshot(universe)?;
        let mut outlines = HashSet::default();
        for _ in 0..stride {
            self.need_room_for::<u64>(outlines.len())?;
            outlines.try_reserve(1).map_err(out_of_memory)?;
            outlines.insert(self.outline(universe));
            self.advance(universe, 1, at_limit)?;
        }
        // Made only if an outline matches, which that of a growing pattern never does.
        let mut prints = None;
        for strides in 1..=reach.div_ceil(stride) {
            if universe.population() > self.most_cells {
                return Ok(Round::Grew);
            }
            if outlines.contains(&self.outline(universe)) {
                let prints = match &mut prints {
                    Some(prints) => prints,
                    None => prints.insert(self.prints(&first, stride)?),
                };
                let now = self.settings.snapshot(universe)?;
                for &noted in prints.get(&self.print(&now)?).into_iter().flatten().rev() {
                    if self.settings.are_alike(&self.settings.after(&first, noted)?, &now)? {
                        return Ok(Round::Repeats(now, strides * stride - noted));
                    }
                }
            }
            if at_limit.is_some() && !is_last {
                break;
            }
            self.advance(universe, stride, at_limit)?;
        }
        Ok(Round::Nothing)
    }

    /// Fails unless the cap has room for a table of `len` entries to double.
    fn need_room_for<Entry>(&self, len: usize) -> Result<()> {
        self.settings.meter().need_room_for(2 * len as u64 * bytes_per_entry::<Entry>())
    }

    /// A hash of what is cheap to know about the cells, wherever they are.
    fn outline(&self, universe: &Universe) -> u64 {
        hash_of(&(universe.population(), universe.bounds().map(|box_| (box_.width, box_.height))))
    }

    fn print(&self, pattern: &Pattern) -> Result<u64> {
        self.settings.shape(pattern).map(|shape| hash_of(&shape))
    }

    /// For each print in the `count` generations from `first`, when it is seen.
    fn prints(&self, first: &Pattern, count: u64) -> Result<HashMap<u64, Vec<u64>>> {
        let mut universe = self.settings.universe(first)?;
        let mut prints: HashMap<u64, Vec<u64>> = HashMap::default();
        for time in 0..count {
            self.need_room_for::<(u64, Vec<u64>, [u64; 4])>(time as usize)?;
            prints.try_reserve(1).map_err(out_of_memory)?;
            prints.entry(self.print(&self.settings.snapshot(&universe)?)?).or_default().push(time);
            universe.advance(1u64)?;
        }
        Ok(prints)
    }

    /// The whole answer, given a `phase` that comes back after `multiple` generations, or `None`
    /// if the first repeat comes after the limit.
    fn describe(&self, phase: &Pattern, multiple: u64) -> Result<Option<Identity>> {
        let cycle = self.settings.cycle_within(phase, multiple)?;
        let Some(cycle @ Cycle { period, .. }) = cycle else { return Ok(None) };
        let generations = self.onset(period, self.elapsed(phase.generation()))?;
        let needed = if phase.is_empty() { generations } else { generations + period };
        Ok(Some(match generations {
            _ if needed > self.settings.generations => return Ok(None),
            _ if phase.is_empty() => Identity::Dies { generations: generations.into() },
            0 => Identity::Periodic(self.settings.object(phase, &cycle)?),
            _ => Identity::Becomes {
                generations: generations.into(),
                object: self.settings.object(phase, &cycle)?,
            },
        }))
    }

    /// The first time at which the pattern is in its cycle, as it is by `inside`.
    fn onset(&self, period: u64, mut inside: u64) -> Result<u64> {
        let mut pair = [self.start.clone(), self.settings.after(self.start, period)?];
        if self.settings.are_alike(&pair[0], &pair[1])? {
            return Ok(0);
        }
        let mut outside = 0;
        while inside - outside > 1 {
            let half = (inside - outside) / 2;
            let later =
                [self.settings.after(&pair[0], half)?, self.settings.after(&pair[1], half)?];
            if self.settings.are_alike(&later[0], &later[1])? {
                inside = outside + half;
            } else {
                (outside, pair) = (outside + half, later);
            }
        }
        Ok(inside)
    }
}
