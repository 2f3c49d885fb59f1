//! Tries to model a list of cells as a scene: a set of independent objects (see [`super`]).
//!
//! While the cells are stepped, each is labeled with an *owner*. The cells of one owner are a
//! *part*, which is independent of the others (see [`super::owners`]). Each generation is compared
//! with a *baseline*, an earlier generation that is replaced at doubling intervals. Once every part
//! has returned to the shape that it had in the baseline, the parts are proposed as objects. That
//! is only a guess: [`OrbitCache`] then confirms that each part repeats alone, and [`Scene`] checks
//! whether they interact.

use super::Scene;
use super::baseline::Baseline;
use super::effort::EffortTracker;
use super::orbit::OrbitCache;
use super::owners::OwnerTracker;
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::base::{Point, Result};

/// The generations for which the first baseline is kept. Nearly all ash (the debris that a random
/// pattern settles into) repeats within this time.
const FIRST_BASELINE_GENERATIONS: Time = 4;

/// A scene that is proved to match the pattern, from the time at which the search started.
pub(crate) struct ProvedScene {
    pub(crate) scene: Scene,
    /// The time up to which the scene is known to match, or `None` if it matches forever.
    pub(crate) until: Option<Time>,
}

/// Builds a scene from the parts of `baseline`. Returns `None` unless each part, run alone, repeats
/// within `max_period` generations.
fn scene_of(
    baseline: &Baseline,
    max_period: Time,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Option<Scene>> {
    let mut orbits = OrbitCache::new(baseline.time, max_period, schedule);
    let mut objects = Vec::new();
    for (_, cells) in baseline.parts() {
        let Some(object) = orbits.place(&cells, effort)? else { return Ok(None) };
        objects.push(object);
    }
    Scene::new(baseline.time, objects, *schedule, effort).map(Some)
}

/// Looks for a scene that matches `cells`, the pattern at time `start`, and returns the last one
/// found, if any. The search ends at the latest when `effort` has used up its quota of cells to
/// step.
///
/// Objects that interact may only be the parts of a larger object, such as a glider between
/// reflectors. So if they interact within `retry_within` generations of `start`, the search runs on
/// through the interaction and tries again.
pub(crate) fn find_scene(
    cells: &[Point],
    start: Time,
    retry_within: Time,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Option<ProvedScene>> {
    let mut tracker = OwnerTracker::new(cells.to_vec(), &mut effort.meter)?;
    let mut baseline = Baseline::new(start, &tracker);
    let mut baseline_lifetime = FIRST_BASELINE_GENERATIONS;
    let mut best = None;
    // No scene is proposed until the time is past this.
    let mut not_before = start;
    let mut time = start;
    while !effort.is_quota_spent() {
        // A generation costs work for each cell, and for each owner even if it has no cells left.
        effort.charge_cells(tracker.now.cells.len().max(tracker.owner_count))?;
        let any_merged = tracker.step(schedule.table(time), &mut effort.meter)?;
        if any_merged {
            baseline.follow_merges(&mut tracker);
        }
        time += 1;
        let baseline_age = time - baseline.time;
        // `have_all_repeated` also records the repeats, so it is called even before `not_before`.
        if baseline_age % schedule.period_multiple == 0
            && baseline.have_all_repeated(&tracker)
            && time > not_before
        {
            // If this proposal gives no scene, wait for the next baseline.
            not_before = baseline.time + baseline_lifetime;
            if let Some(scene) = scene_of(&baseline, baseline_age, schedule, effort)? {
                // If the scene does not trace back to `cells`, the pattern settled during this
                // search. One owner may then span several objects, so the scene is not used.
                if baseline.time != start && scene.cells_at(start, &mut effort.meter)? != cells {
                    break;
                }
                let until = scene.holds_until(effort)?;
                best = Some(ProvedScene { scene, until });
                match until {
                    Some(until) if until - start < retry_within => not_before = until.max(time),
                    _ => break,
                }
            }
        }
        if baseline_age == baseline_lifetime {
            baseline = Baseline::new(time, &tracker);
            baseline_lifetime *= 2;
        }
    }
    Ok(best)
}
