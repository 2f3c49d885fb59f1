//! Runs a pattern until it is proved to have settled.
//!
//! An engine does the running. When the population goes flat, and now and then besides, a survey
//! tries to see the cells as a scene of objects. If they never clash, the pattern has settled. If
//! they will, the run leaps to that moment and goes on.

mod history;
mod slow;

use history::History;
use slow::SlowSurveys;

use super::cell_list::{RuleSchedule, Time};
use super::identify::identify;
use super::object::census_of;
use super::report::{Ash, Cutoff, Identity, Outcome};
use super::scene::{Effort, HORIZON, Scene, Survey, survey};
use super::settings::{Settings, undecided};
use super::sighting::sightings;
use crate::base::{Count, Result};
use crate::pattern::Pattern;

/// When the first survey is made whatever the population does. Each next is four times later.
const FIRST_LONG_SURVEY: u64 = 4096;

/// The most cells that a survey steps in search of long periods.
const LONGEST_SURVEY: u64 = 1 << 24;

/// How many generations a survey may watch a flat population for, at most.
const LONGEST_WATCH: u64 = 128;

/// The shortest stretch that is worth a leap.
const SHORTEST_LEAP: Time = 1024;

pub(crate) fn settle(settings: &Settings, pattern: &Pattern) -> Result<Outcome> {
    if pattern.rule().is_finite() {
        return on_a_finite_grid(settings, pattern);
    }
    let Some((near, bounds)) = settings.bring_near(pattern, "settled")? else {
        return run(settings, pattern);
    };
    let mut outcome = run(settings, &near)?;
    if let Outcome::Settled(Ash { pattern, objects, .. }) = &mut outcome {
        objects.iter_mut().for_each(|object| object.move_by(&bounds));
        *pattern = pattern.moved(bounds.x, bounds.y, &settings.allowance())?;
    }
    Ok(outcome)
}

/// There every pattern ends in a cycle.
fn on_a_finite_grid(settings: &Settings, start: &Pattern) -> Result<Outcome> {
    let (lifespan, cycle) = match identify(settings, start)? {
        Identity::Periodic(object) => (Count::ZERO, object.period()),
        Identity::Becomes { generations, object } => (generations, object.period()),
        Identity::Dies { generations } => {
            (generations, if start.rule().alternates() { 2 } else { 1 })
        }
        Identity::Undecided(undecided) => return Ok(Outcome::Undecided(undecided)),
    };
    let mut universe = settings.universe(start)?;
    universe.advance(&lifespan)?;
    let (pattern, census, objects) = (settings.snapshot(&universe)?, Vec::new(), Vec::new());
    Ok(Outcome::Settled(Ash { lifespan, pattern, census, objects, cycle: Some(cycle) }))
}

fn run(settings: &Settings, start: &Pattern) -> Result<Outcome> {
    let (schedule, most_cells) = (RuleSchedule::new(start)?, settings.most_cells(start));
    let (mut history, mut effort) = (History::new(settings, start), Effort::new(&settings.budget));
    let mut universe = settings.universe(start)?;
    // `time` counts the generations that were leapt, and `ran` does not.
    let (mut time, mut ran, mut next_long_survey) = (0, 0, FIRST_LONG_SURVEY);
    let (mut quiet_since, mut failures) = (0, 0);
    let mut slow = SlowSurveys::new(start, settings)?;
    loop {
        let stride = (history.stride().min(HORIZON - time) as u64).min(settings.generations - ran);
        universe.advance(stride)?;
        (time, ran) = (time + stride as Time, ran + stride);
        let population = universe.population();
        if population > most_cells {
            return Ok(Outcome::Undecided(undecided(Cutoff::Growth, start, &universe)));
        }
        let population = population.saturating_u64();
        history.note(time, population, &universe)?;

        let is_last = ran == settings.generations || time == HORIZON;
        let (mut allowance, is_long_survey) = (0, is_last || ran >= next_long_survey);
        if history.is_flat(quiet_since) {
            let watch = (2 * stride).min(LONGEST_WATCH);
            allowance = watch.saturating_mul(population.saturating_add(16));
        }
        if is_long_survey {
            next_long_survey = ran.saturating_mul(4);
            let least = LONGEST_WATCH * (population.min(1 << 12) + 16);
            let earned = if history.is_growing() { 0 } else { ran.saturating_mul(ran) / 1024 };
            allowance = allowance.max(earned.clamp(least, LONGEST_SURVEY));
        }
        if allowance / 8 > population {
            effort.begin(allowance);
            let cells = settings.list(&settings.snapshot(&universe)?, &mut effort.meter)?;
            let patience = (allowance / (population + 1) / 2) as Time;
            match survey(&cells, time, patience, &schedule, &mut effort)? {
                Some(Survey { scene, until: None }) => {
                    return ash_of(&scene, &mut history, start, settings, &mut effort);
                }
                Some(Survey { scene, until: Some(until) }) => {
                    // A slow puffer is a scene between puffs, so leaps must lengthen.
                    let is_long = until - time >= SHORTEST_LEAP.max(ran as Time / 8);
                    if is_long && !is_last {
                        let pattern = pattern_at(&scene, until, start, settings)?;
                        (time, universe) = (until, settings.universe(&pattern)?);
                        history.resume(time, pattern);
                    }
                    quiet_since = until;
                }
                None => {
                    failures += 1;
                    quiet_since = time + (stride as Time).saturating_mul(failures).min(time / 4);
                }
            }
        }
        if is_long_survey
            && !history.is_growing()
            && let Some(scene) = slow.survey(&universe, (time, ran), settings, &mut effort)?
        {
            return ash_of(&scene, &mut history, start, settings, &mut effort);
        }
        if is_last {
            return Ok(Outcome::Undecided(undecided(Cutoff::Generations, start, &universe)));
        }
    }
}

fn ash_of(
    scene: &Scene,
    history: &mut History,
    start: &Pattern,
    settings: &Settings,
    effort: &mut Effort,
) -> Result<Outcome> {
    let (lifespan, schedule) = (history.lifespan(scene, effort)?, &RuleSchedule::new(start)?);
    let objects = sightings(&scene.objects, (scene.epoch, lifespan), schedule, effort)?;
    Ok(Outcome::Settled(Ash {
        lifespan: Count::try_from(lifespan)?,
        pattern: pattern_at(scene, lifespan, start, settings)?,
        census: census_of(objects.iter().map(|sighting| (sighting.object(), 1))),
        objects,
        cycle: None,
    }))
}

fn pattern_at(scene: &Scene, time: Time, start: &Pattern, settings: &Settings) -> Result<Pattern> {
    let generation = start.generation() + Count::try_from(time)?;
    settings.pattern(start.rule(), scene.cells_at(time, &mut settings.meter())?, generation)
}
