//! One attempt to see a pattern as a scene of objects.
//!
//! The cells are run with their owners and compared with a *baseline*, an earlier generation that
//! is renewed at doubling intervals. Once every owner has looked as it did then, the owners are
//! proposed as objects. That is only a guess: [`Orbits`] and [`Scene`] supply the proof.

use super::Scene;
use super::baseline::Baseline;
use super::effort::Effort;
use super::orbit::Orbits;
use super::owners::Ownership;
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::base::{Point, Result};

/// How long the first baseline stands. That is enough for nearly all that a soup leaves.
const FIRST_WATCH: Time = 4;

/// A scene that is the true state of the pattern from the time of the survey.
pub(crate) struct Survey {
    pub(crate) scene: Scene,
    /// The time up to which it is known to be so, or `None` if it is for ever.
    pub(crate) until: Option<Time>,
}

/// The owners as objects, if each repeats alone within `longest`.
fn scene_of(
    baseline: &Baseline,
    longest: Time,
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Option<Scene>> {
    let (mut orbits, mut objects) = (Orbits::new(baseline.time, longest, schedule), Vec::new());
    for (_, cells) in baseline.parts() {
        let Some(object) = orbits.place(&cells, effort)? else { return Ok(None) };
        objects.push(object);
    }
    Scene::new(baseline.time, objects, *schedule, effort).map(Some)
}

/// Looks for a scene that `cells`, the pattern at `start`, are part of.
///
/// Objects that clash may only be the parts of a larger one, such as a glider between reflectors.
/// So a clash within `patience` generations is run through, and the search goes on.
pub(crate) fn survey(
    cells: &[Point],
    start: Time,
    patience: Time,
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Option<Survey>> {
    let mut ownership = Ownership::new(cells.to_vec(), &mut effort.meter)?;
    let (mut baseline, mut watch) = (Baseline::new(start, &ownership), FIRST_WATCH);
    let (mut best, mut not_before) = (None, start);
    let mut time = start;
    while !effort.is_spent() {
        effort.spend(ownership.now.cells.len().max(ownership.owner_count))?;
        if ownership.step(schedule.table(time), &mut effort.meter)? {
            baseline.follow_merges(&mut ownership);
        }
        time += 1;
        let watched = time - baseline.time;
        if watched % schedule.cycle == 0 && baseline.all_are_back(&ownership) && time > not_before {
            not_before = baseline.time + watch;
            if let Some(scene) = scene_of(&baseline, watched, schedule, effort)? {
                // Otherwise the pattern settled as we watched, and owners span several objects.
                if baseline.time != start && scene.cells_at(start, &mut effort.meter)? != cells {
                    break;
                }
                let until = scene.holds_until(effort)?;
                best = Some(Survey { scene, until });
                match until {
                    Some(until) if until - start < patience => not_before = until.max(time),
                    _ => break,
                }
            }
        }
        if watched == watch {
            (baseline, watch) = (Baseline::new(time, &ownership), 2 * watch);
        }
    }
    Ok(best)
}
