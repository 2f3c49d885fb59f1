//! Runs a pattern until it is proved to have settled into *ash*: objects that never disturb each
//! other again.
//!
//! An engine does the running, and the population is sampled along the way. When the population
//! stops changing, and also at rare fixed times, a *search* tries to model the cells as a *scene*:
//! a set of independent objects (see [`super::scene`]). If those objects never interact, the
//! pattern has settled. If they first interact much later, the run skips ahead to that time and
//! goes on.
//!
//! Each search has a *quota*, the number of cells that it may step, summed over generations.

mod history;
mod long_period;

use history::RunHistory;
use long_period::LongPeriodSearch;

use super::cell_list::{RuleSchedule, Time};
use super::identify::identify;
use super::object::count_by_kind;
use super::report::{Ash, Cutoff, Identity, Outcome};
use super::scene::{EffortTracker, MAX_TIME, ProvedScene, Scene, find_scene};
use super::settings::{AnalysisSettings, undecided};
use super::sighting::sightings;
use crate::base::{Count, Result};
use crate::pattern::Pattern;

/// The generations before the first scheduled search, which is made whatever the population does.
/// Each later one comes after four times as many.
const FIRST_SCHEDULED_SEARCH_GENERATIONS: u64 = 4096;

/// The largest quota of a scheduled search.
const MAX_SCHEDULED_QUOTA: u64 = 1 << 24;

/// The most generations that a search may step when a constant population prompts it. A scheduled
/// search of a small pattern may step at least this many.
const SEARCH_GENERATIONS: u64 = 128;

/// The largest population that counts as small for [`SEARCH_GENERATIONS`].
const MAX_SMALL_POPULATION: u64 = 1 << 12;

/// Cells that are added to the population when a quota is computed, so that a tiny pattern still
/// gets a useful quota.
const QUOTA_PADDING_CELLS: u64 = 16;

/// The fewest generations that are worth skipping.
const MIN_SKIP_GENERATIONS: Time = 1024;

/// Runs `pattern` until it settles or reaches a limit. On an unbounded grid, its rule must be
/// two-state.
pub(crate) fn settle(settings: &AnalysisSettings, pattern: &Pattern) -> Result<Outcome> {
    if pattern.rule().is_finite() {
        return settle_on_finite_grid(settings, pattern);
    }
    // A pattern far from the origin is moved there and settled, and then its ash is moved back.
    // `bounds` is its original bounding box. The word "settled" goes into an error message.
    let Some((moved, bounds)) = settings.moved_near_origin(pattern, "settled")? else {
        return settle_on_plane(settings, pattern);
    };
    let mut outcome = settle_on_plane(settings, &moved)?;
    if let Outcome::Settled(Ash { pattern, objects, .. }) = &mut outcome {
        for object in objects {
            object.move_by(&bounds);
        }
        *pattern = pattern.moved(bounds.x, bounds.y, &settings.allowance())?;
    }
    Ok(outcome)
}

/// Settles a pattern on a finite grid, where every pattern ends in a cycle of the whole grid.
fn settle_on_finite_grid(settings: &AnalysisSettings, start: &Pattern) -> Result<Outcome> {
    let (lifespan, cycle) = match identify(settings, start)? {
        Identity::Periodic(object) => (Count::ZERO, object.period()),
        Identity::Becomes { generations, object } => (generations, object.period()),
        Identity::Dies { generations } => {
            // An empty grid repeats at once, unless the rule alternates between two steps.
            (generations, if start.rule().depends_on_parity() { 2 } else { 1 })
        }
        Identity::Undecided(undecided) => return Ok(Outcome::Undecided(undecided)),
    };
    let mut universe = settings.universe(start)?;
    universe.advance(&lifespan)?;
    let pattern = settings.snapshot(&universe)?;
    Ok(Outcome::Settled(Ash {
        lifespan,
        pattern,
        census: Vec::new(),
        objects: Vec::new(),
        cycle: Some(cycle),
    }))
}

/// Settles a pattern that is on the unbounded plane, and near enough to the origin for its cells to
/// be listed with 64-bit coordinates.
fn settle_on_plane(settings: &AnalysisSettings, start: &Pattern) -> Result<Outcome> {
    let rule_schedule = RuleSchedule::new(start)?;
    let max_population = settings.max_population(start);
    let mut history = RunHistory::new(settings, start);
    let mut effort = EffortTracker::new(&settings.budget);
    let mut universe = settings.universe(start)?;
    // `time` includes the generations that were skipped, and `generations_run` does not.
    let mut time = 0;
    let mut generations_run = 0;
    let mut next_scheduled_search = FIRST_SCHEDULED_SEARCH_GENERATIONS;
    // Samples before this time cannot prompt a search. It moves further ahead after each failure.
    let mut ignore_until = 0;
    let mut failures = 0;
    let mut long_period_search = LongPeriodSearch::new(start, settings)?;
    loop {
        // Run to the next sample, but not past `MAX_TIME` or the user's limit on generations.
        let stride = (history.stride().min(MAX_TIME - time) as u64)
            .min(settings.generations - generations_run);
        universe.advance(stride)?;
        time += stride as Time;
        generations_run += stride;
        let population = universe.population();
        if population > max_population {
            return Ok(Outcome::Undecided(undecided(Cutoff::Growth, start, &universe)));
        }
        let population = population.saturating_u64();
        history.record_sample(time, population, &universe)?;

        let is_last = generations_run == settings.generations || time == MAX_TIME;
        let is_scheduled = is_last || generations_run >= next_scheduled_search;
        // The quota stays 0 unless there is a reason to search.
        let mut quota = 0;
        if history.is_population_constant(ignore_until) {
            let generations = (2 * stride).min(SEARCH_GENERATIONS);
            quota = generations.saturating_mul(population.saturating_add(QUOTA_PADDING_CELLS));
        }
        if is_scheduled {
            next_scheduled_search = generations_run.saturating_mul(4);
            let min_quota =
                SEARCH_GENERATIONS * (population.min(MAX_SMALL_POPULATION) + QUOTA_PADDING_CELLS);
            // The longer a pattern has run without growing, the more a long period is worth
            // seeking, so this quota grows with the square of `generations_run`.
            let long_run_quota = if history.is_growing() {
                0
            } else {
                generations_run.saturating_mul(generations_run) / 1024
            };
            quota = quota.max(long_run_quota.clamp(min_quota, MAX_SCHEDULED_QUOTA));
        }
        // A search is worth making only if it can step the whole pattern more than eight times.
        if quota / 8 > population {
            effort.begin_attempt(quota);
            let cells = settings.list_cells(&settings.snapshot(&universe)?, &mut effort.meter)?;
            // If objects interact within half of the generations that the quota allows, the search
            // runs on through the interaction and tries again.
            // Adding 1 avoids a division by zero when the pattern is empty.
            let retry_within = (quota / (population + 1) / 2) as Time;
            // `until` is the time at which the objects first interact, or `None` if they never do.
            match find_scene(&cells, time, retry_within, &rule_schedule, &mut effort)? {
                Some(ProvedScene { scene, until: None }) => {
                    return ash_of(&scene, &mut history, start, settings, &mut effort);
                }
                Some(ProvedScene { scene, until: Some(until) }) => {
                    // A slow puffer (a moving pattern that leaves objects behind) looks like a
                    // scene between two emissions. Skipping from each emission to the next would
                    // add little to `generations_run`, and so put off the user's limit on it. The
                    // shortest allowed skip therefore grows as the run goes on.
                    let is_worth_skipping =
                        until - time >= MIN_SKIP_GENERATIONS.max(generations_run as Time / 8);
                    if is_worth_skipping && !is_last {
                        let pattern = pattern_at(&scene, until, start, settings)?;
                        universe = settings.universe(&pattern)?;
                        time = until;
                        history.resume(time, pattern);
                    }
                    ignore_until = until;
                }
                None => {
                    failures += 1;
                    // Wait one more stride after each failure, but at most a quarter of the time so
                    // far.
                    ignore_until = time + (stride as Time).saturating_mul(failures).min(time / 4);
                }
            }
        }
        if is_scheduled
            && !history.is_growing()
            && let Some(scene) = long_period_search.search_if_worthwhile(
                &universe,
                time,
                generations_run,
                settings,
                &mut effort,
            )?
        {
            return ash_of(&scene, &mut history, start, settings, &mut effort);
        }
        if is_last {
            return Ok(Outcome::Undecided(undecided(Cutoff::Generations, start, &universe)));
        }
    }
}

/// Builds the report for a pattern that is proved to end as `scene`.
fn ash_of(
    scene: &Scene,
    history: &mut RunHistory,
    start: &Pattern,
    settings: &AnalysisSettings,
    effort: &mut EffortTracker,
) -> Result<Outcome> {
    let lifespan = history.lifespan(scene, effort)?;
    let rule_schedule = &RuleSchedule::new(start)?;
    let objects = sightings(&scene.objects, scene.epoch, lifespan, rule_schedule, effort)?;
    Ok(Outcome::Settled(Ash {
        lifespan: Count::try_from(lifespan)?,
        pattern: pattern_at(scene, lifespan, start, settings)?,
        census: count_by_kind(objects.iter().map(|sighting| (sighting.object(), 1))),
        objects,
        cycle: None,
    }))
}

/// Returns the pattern that `scene` predicts for `time` generations after `start`.
fn pattern_at(
    scene: &Scene,
    time: Time,
    start: &Pattern,
    settings: &AnalysisSettings,
) -> Result<Pattern> {
    let generation = start.generation() + Count::try_from(time)?;
    settings.pattern(start.rule(), scene.cells_at(time, &mut settings.meter())?, generation)
}
