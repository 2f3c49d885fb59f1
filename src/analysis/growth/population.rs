//! Computes the population of a linearly growing pattern at any time, from its [`Explanation`].
//!
//! Two results follow from that: the generation at which the growth became linear, and the `yl`
//! code by which Catagolue, the online census of soups, names each gun or puffer.
//!
//! An explanation describes the pattern from a time called the *epoch*, as *ash* (settled debris)
//! and *emitters*. Each emitter is a repeating *body* that adds one object to each of its *streams*
//! in each period. The objects that it adds in one period are an *output*.

use std::rc::Rc;

use md5::{Digest, Md5};

use super::emitter::Emitter;
use super::proof::{Explanation, common_period};
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{EffortTracker, PlacedObject, populations_by_part};
use crate::base::{HashMap, Meter, Result, Work};

/// The cost of looking up one object's population at one time.
const WORK_PER_OBJECT: Work = 10;

/// The generations to run before measuring the parts of an emitter. The short-lived debris that
/// exists at the epoch dies in this time, so each remaining cell is credited to the part that made
/// it.
const WARM_UP_GENERATIONS: Time = 256;

/// Sums the populations of some objects.
struct PopulationSum<'a> {
    /// One object for each orbit (list of phases), and the number of objects that share that orbit.
    kinds: Vec<(&'a PlacedObject, i64)>,
}

impl<'a> PopulationSum<'a> {
    fn of(objects: impl IntoIterator<Item = &'a PlacedObject>) -> Self {
        let mut by_orbit = HashMap::default();
        for object in objects {
            let (_, count) = by_orbit.entry(Rc::as_ptr(&object.orbit)).or_insert((object, 0));
            *count += 1;
        }
        Self { kinds: by_orbit.into_values().collect() }
    }

    /// Returns the total population at `time` from the epoch.
    fn at(&self, time: Time) -> i64 {
        self.kinds.iter().map(|(object, count)| count * object.population_at(time) as i64).sum()
    }
}

/// Traces the explanation backward from the epoch, and returns the first time from which it
/// predicts the right population. `populations` are the actual populations at all times before the
/// epoch.
///
/// Tracing backward runs every object in reverse, and subtracts those not yet emitted.
pub(super) fn first_predicted_time(
    explanation: &Explanation,
    populations: &[u64],
    meter: &mut Meter,
) -> Result<u64> {
    let parts = explanation
        .bodies
        .iter()
        .flat_map(|emitter| emitter.streams.iter().flatten().chain([&emitter.body]));
    let present = PopulationSum::of(parts.chain(&explanation.ash));
    // For each emitter: one period's output, and for each phase the total population of the outputs
    // that are not yet emitted at the current time.
    let mut not_yet_emitted =
        Vec::from_iter(explanation.emitters().map(|emitter| {
            (PopulationSum::of(emitter.newest()), vec![0; emitter.period() as usize])
        }));
    for (index, &population) in populations.iter().enumerate().rev() {
        meter.spend(WORK_PER_OBJECT * present.kinds.len() as Work)?;
        let time = index as Time - explanation.epoch;
        let mut predicted = present.at(time);
        for (output, by_phase) in &mut not_yet_emitted {
            // At `time`, the outputs not yet emitted have the populations that the newest output
            // has at `time`, one period later, two periods later, and so on up to the epoch. The
            // loop has already added all but the first of those to the total for this phase.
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
    // The body and all of its streams repeat after this common period.
    let common_time = common_period(emitter.newest().chain([&emitter.body]));
    let common = common_time as usize;
    if emitter.streams.len() > 1 {
        // Run the body with a label on each cell, to get the populations of its independent parts.
        let warm = epoch + WARM_UP_GENERATIONS;
        let times = warm..warm + 3 * common_time;
        let mut parts = populations_by_part(
            emitter.body.cells_at(0).collect(),
            epoch,
            times,
            schedule,
            effort,
        )?;
        // Drop the parts that do not grow.
        parts.retain(|populations| populations[common] != populations[0]);
        // The gain over one common period, starting at each time in the first two common periods.
        let gains = |populations: &[i64]| {
            Vec::from_iter(
                (0..2 * common).map(|time| populations[time + common] - populations[time]),
            )
        };
        let grows_steadily = |gains: Vec<i64>| gains[0] > 0 && gains[..common] == gains[common..];
        if parts.len() > 1 && parts.iter().all(|part| grows_steadily(gains(part))) {
            return Ok(parts.iter().map(|part| yl_code(part, common)).collect());
        }
    }
    Ok(vec![yl_code(&populations(emitter, bystanders, common, &mut effort.meter)?, common)])
}

/// Returns the population of the emitter's body, its newest output and all later output, less the
/// `bystanders`, for `3 * common` generations from the epoch. `common` is the common period of the
/// body and its streams.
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
    // For each phase, the total population of the outputs that have been emitted so far. Each
    // output repeats the one before it a period later, so this is a running sum.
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
/// - `q` is the least divisor of `p` such that the gain over `p` generations repeats every `q`.
/// - `a` is the sum of the gains over `q` generations, from each of `p` starting times.
/// - `hash` is the MD5 of `b#c`, where `b` sums the squares of those gains and `c` sums their
///   cubes.
fn yl_code(populations: &[i64], common: usize) -> String {
    let gain = |from: usize, span: usize| i128::from(populations[from + span] - populations[from]);
    let gain_repeats = |span: usize, every: usize| {
        (0..common).all(|from| gain(from, span) == gain(from + every, span))
    };
    let proper_divisors =
        |number: usize| (1..number).filter(move |&divisor| number.is_multiple_of(divisor));
    let p = proper_divisors(common).find(|&p| gain_repeats(p, p)).unwrap_or(common);
    let q = proper_divisors(p).find(|&q| gain_repeats(p, q)).unwrap_or(p);
    let [a, b, c] =
        [1, 2, 3].map(|power| (0..p).map(|from| gain(from, q).pow(power)).sum::<i128>());
    let digest = Md5::digest(format!("{b}#{c}"));
    format!("yl{p}_{q}_{a}_{:032x}", u128::from_be_bytes(digest.into()))
}
