//! Proves that a pattern grows linearly, and reports the guns, puffers and rakes that cause it.
//!
//! The pattern is run on an engine, and a proof is attempted at doubling intervals. An attempt has
//! three stages:
//!
//! 1. [`regions`] divides the cells into known objects, and *active regions* that are not objects.
//! 2. [`emitter`] guesses, for each active region, an *emitter*: a body that repeats, and the
//!    streams of objects that it gives off.
//! 3. [`proof`] shows that the emitters and the remaining objects go on in that way forever. The
//!    result is an [`Explanation`], which describes every cell from a time called its *epoch*.

mod emitter;
mod population;
mod proof;
mod regions;
mod report;

use num_integer::lcm;
pub(crate) use population::catagolue_codes;
pub(crate) use proof::{Explanation, try_to_explain};
pub use report::{Growth, GrowthSource};

use super::cell_list::{RuleSchedule, Time};
use super::object::count_by_kind;
use super::report::Cutoff;
use super::scene::{EffortTracker, MAX_TIME};
use super::settings::{AnalysisSettings, undecided};
use super::sighting::sightings;
use crate::base::{Count, Result, out_of_memory};
use crate::pattern::Pattern;

/// The generations before the first attempt.
pub(super) const FIRST_ATTEMPT_GENERATIONS: u64 = 256;

/// The number of cells that each stage of an attempt may step, summed over generations.
/// [`try_to_explain`] allows some stages more.
const STAGE_QUOTA: u64 = 1 << 25;

/// Runs `pattern` until its growth is proved to be linear or bounded, or it reaches a limit.
pub(super) fn explain(settings: &AnalysisSettings, pattern: &Pattern) -> Result<Growth> {
    // "explained" completes the error message "… cannot be explained".
    let relocated = settings.moved_near_origin(pattern, "explained")?;
    let start = relocated.as_ref().map_or(pattern, |(moved, _)| moved);
    let schedule = RuleSchedule::new(start)?;
    let max_population = settings.max_population(start);
    let mut universe = settings.universe(start)?;
    let mut effort = EffortTracker::new(&settings.budget);
    let generation_limit = settings.generations.min(MAX_TIME as u64);
    let mut time = 0;
    let mut next_attempt = FIRST_ATTEMPT_GENERATIONS;
    loop {
        // Advance a little at a time, so that explosive growth cannot go far past `max_population`.
        let attempt_time = next_attempt.min(generation_limit);
        let stride = (next_attempt / 8).min(attempt_time - time);
        universe.advance(stride)?;
        time += stride;
        if universe.population() > max_population {
            return Ok(Growth::Undecided(undecided(Cutoff::Growth, start, &universe)));
        }
        if time < attempt_time {
            continue;
        }
        let cells = settings.list_cells(&settings.snapshot(&universe)?, &mut effort.meter)?;
        match try_to_explain(cells, time as Time, STAGE_QUOTA, &schedule, &mut effort)? {
            Some(explanation) if explanation.emitters().next().is_none() => {
                return Ok(Growth::Bounded);
            }
            Some(explanation) => {
                drop(universe);
                let (since, sources) = onset_and_sources(settings, start, &explanation)?;
                return Ok(Growth::Linear { since, sources });
            }
            None if time == generation_limit => {
                return Ok(Growth::Undecided(undecided(Cutoff::Generations, start, &universe)));
            }
            // The 2 is added because exact doubling could find a gun in the same phase at every
            // attempt.
            None => next_attempt = 2 * next_attempt + 2,
        }
    }
}

/// Makes one attempt to prove that `start` grows forever. `now` is the pattern `time` generations
/// after `start`. Each stage of the attempt may step `quota` cells, or a few times as many.
pub(super) fn prove_endless(
    settings: &AnalysisSettings,
    start: &Pattern,
    now: &Pattern,
    time: u64,
    quota: u64,
) -> Result<Option<Explanation>> {
    let schedule = &RuleSchedule::new(start)?;
    let effort = &mut EffortTracker::new(&settings.budget);
    let relocated = settings.moved_near_origin(now, "explained")?;
    let listable = relocated.as_ref().map_or(now, |(moved, _)| moved);
    let cells = settings.list_cells(listable, &mut effort.meter)?;
    let explanation = try_to_explain(cells, time as Time, quota, schedule, effort)?;
    Ok(explanation.filter(|explanation| explanation.emitters().next().is_some()))
}

/// Returns the first generation from which the population of `start` follows `explanation`, and the
/// sources of the growth.
pub(super) fn onset_and_sources(
    settings: &AnalysisSettings,
    start: &Pattern,
    explanation: &Explanation,
) -> Result<(Count, Vec<GrowthSource>)> {
    let effort = &mut EffortTracker::new(&settings.budget);
    let populations = populations(settings, start, explanation.epoch as u64)?;
    let since = population::first_predicted_time(explanation, &populations, &mut effort.meter)?;
    Ok((since.into(), sources(explanation, &RuleSchedule::new(start)?, effort)?))
}

/// Runs `start`, and returns its population at each time before `end`.
fn populations(settings: &AnalysisSettings, start: &Pattern, end: u64) -> Result<Vec<u64>> {
    settings.meter().require_memory(end.saturating_mul(size_of::<u64>() as u64))?;
    let mut universe = settings.universe(start)?;
    let mut populations = Vec::new();
    populations.try_reserve_exact(end.try_into().map_err(out_of_memory)?).map_err(out_of_memory)?;
    for _ in 0..end {
        populations.push(universe.population().saturating_u64());
        universe.advance(1u64)?;
    }
    Ok(populations)
}

/// Returns the sources to report. All emitters of one velocity count as one source, however far
/// apart they are.
fn sources(
    explanation: &Explanation,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Vec<GrowthSource>> {
    let mut emitters = Vec::from_iter(explanation.emitters());
    emitters.sort_by_key(|emitter| emitter.velocity());
    let mut sources = Vec::new();
    for same_velocity in emitters.chunk_by(|a, b| a.velocity() == b.velocity()) {
        let period = same_velocity.iter().map(|emitter| emitter.period()).fold(1, lcm);
        let mut emitted = Vec::new();
        for emitter in same_velocity {
            // The newest objects, one from each stream, are what the emitter gives off in a period.
            let output = Vec::from_iter(emitter.newest().cloned());
            // The objects were placed at the explanation's epoch, and are described as they are at
            // that same time.
            let output_sightings =
                sightings(&output, explanation.epoch, explanation.epoch, schedule, effort)?;
            let copies_per_period = (period / emitter.period()) as u64;
            emitted
                .extend(output_sightings.into_iter().map(|sighting| (sighting, copies_per_period)));
        }
        let velocity = same_velocity[0].velocity();
        sources.push(GrowthSource {
            period: period as u64,
            displacement: velocity.cells.map(|cells| period / velocity.time * cells).into(),
            emits: count_by_kind(
                emitted.iter().map(|(sighting, count)| (sighting.object(), *count)),
            ),
        });
    }
    Ok(sources)
}
