//! Explains a pattern as sources that emit objects for ever, among ash.
//!
//! At doubling intervals, `parts` tells the objects from the cells that are restless, `emitter`
//! guesses at what repeats around those, and `proof` shows that the guess holds for all time.

mod emitter;
mod parts;
mod population;
mod proof;
mod report;

use num_integer::lcm;
pub(crate) use population::catagolue_codes;
pub(crate) use proof::{Explanation, attempt};
pub use report::{Growth, GrowthSource};

use super::cell_list::{RuleSchedule, Time};
use super::object::census_of;
use super::report::Cutoff;
use super::scene::{Effort, HORIZON};
use super::settings::{Settings, undecided};
use super::sighting::sightings;
use crate::base::{Count, Result, out_of_memory};
use crate::pattern::Pattern;

/// When the first attempt is made.
pub(super) const FIRST_ATTEMPT: u64 = 256;

/// The most cells that each stage of an attempt may step.
const ALLOWANCE: u64 = 1 << 25;

pub(super) fn explain(settings: &Settings, pattern: &Pattern) -> Result<Growth> {
    let near = settings.bring_near(pattern, "explained")?;
    let start = near.as_ref().map_or(pattern, |(near, _)| near);
    let (schedule, most_cells) = (RuleSchedule::new(start)?, settings.most_cells(start));
    let (mut universe, mut effort) = (settings.universe(start)?, Effort::new(&settings.budget));
    let (mut time, mut due, last) = (0, FIRST_ATTEMPT, settings.generations.min(HORIZON as u64));
    loop {
        // In short legs, so that an explosion is seen before it is far past the limit.
        let leg = (due / 8).min(due.min(last) - time);
        universe.advance(leg)?;
        time += leg;
        if universe.population() > most_cells {
            return Ok(Growth::Undecided(undecided(Cutoff::Growth, start, &universe)));
        }
        if time < due.min(last) {
            continue;
        }
        let cells = settings.list(&settings.snapshot(&universe)?, &mut effort.meter)?;
        match attempt(cells, time as Time, ALLOWANCE, &schedule, &mut effort)? {
            Some(found) if found.emitters().next().is_none() => return Ok(Growth::Bounded),
            Some(found) => {
                drop(universe);
                let (since, sources) = onset_and_sources(settings, start, &found)?;
                return Ok(Growth::Linear { since, sources });
            }
            None if time == last => {
                return Ok(Growth::Undecided(undecided(Cutoff::Generations, start, &universe)));
            }
            // Not quite double, lest every attempt find a gun in the same phase.
            None => due = 2 * due + 2,
        }
    }
}

/// Makes one attempt to prove that `start` grows for ever, from what it is `now`, `time` generations later.
/// Each stage of the attempt steps at most about `allowance` cells.
pub(super) fn prove_endless(
    settings: &Settings,
    start: &Pattern,
    (now, time): (&Pattern, u64),
    allowance: u64,
) -> Result<Option<Explanation>> {
    let (schedule, effort) = (&RuleSchedule::new(start)?, &mut Effort::new(&settings.budget));
    let near = settings.bring_near(now, "explained")?;
    let cells = settings.list(near.as_ref().map_or(now, |(near, _)| near), &mut effort.meter)?;
    let found = attempt(cells, time as Time, allowance, schedule, effort)?;
    Ok(found.filter(|found| found.emitters().next().is_some()))
}

/// The first generation from which `start` grows as was `found`, and the sources of that growth.
pub(super) fn onset_and_sources(
    settings: &Settings,
    start: &Pattern,
    found: &Explanation,
) -> Result<(Count, Vec<GrowthSource>)> {
    let effort = &mut Effort::new(&settings.budget);
    let populations = populations(settings, start, found.epoch as u64)?;
    let since = population::first_lawful_time(found, &populations, &mut effort.meter)?;
    Ok((since.into(), sources(found, &RuleSchedule::new(start)?, effort)?))
}

/// The population at each time before `end`.
fn populations(settings: &Settings, start: &Pattern, end: u64) -> Result<Vec<u64>> {
    settings.meter().need_room_for(end.saturating_mul(size_of::<u64>() as u64))?;
    let (mut universe, mut populations) = (settings.universe(start)?, Vec::new());
    populations.try_reserve_exact(end.try_into().map_err(out_of_memory)?).map_err(out_of_memory)?;
    for _ in 0..end {
        populations.push(universe.population().saturating_u64());
        universe.advance(1u64)?;
    }
    Ok(populations)
}

/// Emitters of one velocity make one source, however far apart they are.
fn sources(
    found: &Explanation,
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Vec<GrowthSource>> {
    let mut emitters = Vec::from_iter(found.emitters());
    emitters.sort_by_key(|emitter| emitter.velocity());
    let mut sources = Vec::new();
    for together in emitters.chunk_by(|a, b| a.velocity() == b.velocity()) {
        let period = together.iter().map(|emitter| emitter.period()).fold(1, lcm);
        let mut emitted = Vec::new();
        for emitter in together {
            let newest = Vec::from_iter(emitter.newest().cloned());
            let newest = sightings(&newest, (found.epoch, found.epoch), schedule, effort)?;
            emitted.extend(newest.into_iter().map(|it| (it, (period / emitter.period()) as u64)));
        }
        let velocity = together[0].velocity();
        sources.push(GrowthSource {
            period: period as u64,
            displacement: velocity.cells.map(|cells| period / velocity.time * cells).into(),
            emits: census_of(emitted.iter().map(|(it, count)| (it.object(), *count))),
        });
    }
    Ok(sources)
}
