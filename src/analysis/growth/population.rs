//! Computes the population of a linearly growing pattern at any time, from its [`Explanation`].
//!
//! Two results follow from that: the generation at which the growth became linear, and the `yl`
//! code by which Catagolue, the online census of soups, names each gun or puffer.
//!
//! An explanation describes the pattern from a time called the *epoch*, as ash and *emitters*. Each
//! emitter is a repeating *body* that adds one object to each of its *streams* in each period.

use std::rc::Rc;

use md5::{Digest, Md5};

use super::emitter::Emitter;
use super::proof::{Explanation, common_period};
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{EffortTracker, PlacedObject, populations_by_owner};
use crate::base::{HashMap, Meter, Result, Work};

/// The cost of looking up one object's population at one time.
const WORK_PER_OBJECT: Work = 10;

/// Sums the populations of some objects. Each entry is an object, and the number of objects that
/// share its orbit (its list of phases).
struct PopulationSum<'a>(Vec<(&'a PlacedObject, i64)>);

impl<'a> PopulationSum<'a> {
    fn of(objects: impl IntoIterator<Item = &'a PlacedObject>) -> Self {
        let mut by_orbit = HashMap::default();
        for object in objects {
            by_orbit.entry(Rc::as_ptr(&object.orbit)).or_insert((object, 0)).1 += 1;
        }
        Self(by_orbit.into_values().collect())
    }

    /// Returns the total population at `time` from the epoch.
    fn at(&self, time: Time) -> i64 {
        self.0.iter().map(|(object, count)| count * object.population_at(time) as i64).sum()
    }
}

/// Traces the explanation backward from the epoch, and returns the first time from which it
/// predicts the right population. `populations` are the actual populations at all times before the
/// epoch.
///
/// Tracing backward runs every object in reverse, and subtracts those not yet emitted.
pub(super) fn first_predicted_time(
    found: &Explanation,
    populations: &[u64],
    meter: &mut Meter,
) -> Result<u64> {
    let parts = found
        .bodies
        .iter()
        .flat_map(|emitter| emitter.streams.iter().flatten().chain([&emitter.body]));
    let present = PopulationSum::of(parts.chain(&found.ash));
    // For each emitter: one period's output, and for each phase the total population of the outputs
    // that are not yet emitted at the current time.
    let mut not_yet_emitted =
        Vec::from_iter(found.emitters().map(|emitter| {
            (PopulationSum::of(emitter.newest()), vec![0; emitter.period() as usize])
        }));
    for (index, &population) in populations.iter().enumerate().rev() {
        meter.spend(WORK_PER_OBJECT * present.0.len() as Work)?;
        let time = index as Time - found.epoch;
        let mut predicted = present.at(time);
        for (output, by_phase) in &mut not_yet_emitted {
            let phase = time.rem_euclid(by_phase.len() as Time) as usize;
            by_phase[phase] += output.at(time);
            predicted -= by_phase[phase];
        }
        if predicted != population as i64 {
            return Ok(index as u64 + 1);
        }
    }
    Ok(0)
}

/// The generations to run before measuring the parts of an emitter. The short-lived debris that
/// exists at the epoch dies in this time, so each remaining cell is credited to the part that made
/// it.
const WARM_UP_GENERATIONS: Time = 256;

/// Returns the `yl` codes for `emitter`.
///
/// If it consists of several independent sources that each grow steadily, there is a code for each.
/// Otherwise there is one code for the whole emitter, less its `bystanders`, the objects that lie
/// within its body but take no part in it.
pub(crate) fn catagolue_codes(
    emitter: &Emitter,
    bystanders: &[PlacedObject],
    epoch: Time,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Vec<String>> {
    let common = common_period(emitter.newest().chain([&emitter.body]));
    let span = common as usize;
    if emitter.streams.len() > 1 {
        // Run the body with a label on each cell, to get the populations of its independent parts.
        let times = epoch + WARM_UP_GENERATIONS..epoch + WARM_UP_GENERATIONS + 3 * common;
        let mut parts = populations_by_owner(
            emitter.body.cells_at(0).collect(),
            epoch,
            times,
            schedule,
            effort,
        )?;
        // Drop the parts that do not grow.
        parts.retain(|populations| populations[span] != populations[0]);
        let gains = |populations: &[i64]| {
            Vec::from_iter((0..2 * span).map(|time| populations[time + span] - populations[time]))
        };
        let grows_steadily = |gains: Vec<i64>| gains[0] > 0 && gains[..span] == gains[span..];
        if parts.len() > 1 && parts.iter().all(|part| grows_steadily(gains(part))) {
            return Ok(parts.iter().map(|part| yl_code(part, span)).collect());
        }
    }
    Ok(vec![yl_code(&populations(emitter, bystanders, span, &mut effort.meter)?, span)])
}

/// Returns the population of the emitter's body and its new output, less the `bystanders`, for
/// `3 * common` generations from the epoch. `common` is the common period of the body and its
/// streams.
fn populations(
    emitter: &Emitter,
    bystanders: &[PlacedObject],
    common: usize,
    meter: &mut Meter,
) -> Result<Vec<i64>> {
    let output = PopulationSum::of(emitter.newest());
    let bystanders = PopulationSum::of(bystanders);
    let period = emitter.period() as usize;
    meter.require_memory((3 * common * size_of::<i64>()) as u64)?;
    // For each phase, the total population of the outputs that have been emitted so far.
    let mut emitted = vec![0; period];
    let mut populations = Vec::new();
    for time in 0..3 * common {
        meter.spend(WORK_PER_OBJECT * emitter.streams.len() as Work)?;
        emitted[time % period] += output.at(time as Time);
        let body = emitter.body.population_at(time as Time) as i64 - bystanders.at(time as Time);
        populations.push(body + emitted[time % period]);
    }
    Ok(populations)
}

/// Returns the `yl` code for `3 * common` consecutive `populations`, whose gain over `common`
/// generations repeats with that period.
///
/// The code is `yl{p}_{q}_{a}_{hash}`:
///
/// - `p` is the least period such that the gain over `p` generations repeats every `p`.
/// - `q` is the least divisor of `p` with which that gain also repeats.
/// - `a`, `b` and `c` sum the gain over `q` generations, its square and its cube, over `p` starting
///   times. The hash is the MD5 of `b#c`.
fn yl_code(populations: &[i64], common: usize) -> String {
    let gain = |from: usize, span: usize| i128::from(populations[from + span] - populations[from]);
    let repeats = |span: usize, after: usize| {
        (0..common).all(|from| gain(from, span) == gain(from + after, span))
    };
    let divisors = |of: usize| (1..of).filter(move |&divisor| of.is_multiple_of(divisor));
    let p = divisors(common).find(|&p| repeats(p, p)).unwrap_or(common);
    let q = divisors(p).find(|&q| repeats(p, q)).unwrap_or(p);
    let [a, b, c] =
        [1, 2, 3].map(|power| (0..p).map(|from| gain(from, q).pow(power)).sum::<i128>());
    let digest = Md5::digest(format!("{b}#{c}"));
    format!("yl{p}_{q}_{a}_{:032x}", u128::from_be_bytes(digest.into()))
}
