//! The population of an explained pattern as a function of time, and two things that follow from it:
//! the generation at which the growth became linear, and Catagolue's `yl` code for each source.

use std::rc::Rc;

use md5::{Digest, Md5};

use super::emitter::Emitter;
use super::proof::{Explanation, common_period};
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{Effort, Placed, populations_by_owner};
use crate::base::{HashMap, Meter, Result, Work};

/// The total population of some objects, at any time from their epoch.
struct Total<'a>(Vec<(&'a Placed, i64)>);

impl<'a> Total<'a> {
    fn of(objects: impl IntoIterator<Item = &'a Placed>) -> Self {
        let mut alike = HashMap::default();
        for object in objects {
            alike.entry(Rc::as_ptr(&object.orbit)).or_insert((object, 0)).1 += 1;
        }
        Self(alike.into_values().collect())
    }

    fn at(&self, time: Time) -> i64 {
        self.0.iter().map(|(object, count)| count * object.population_at(time) as i64).sum()
    }
}

/// The first time from which the pattern's `populations` up to the epoch are those of the explanation
/// traced backward, with each emitter taking back what it made.
pub(super) fn first_lawful_time(
    found: &Explanation,
    populations: &[u64],
    meter: &mut Meter,
) -> Result<u64> {
    let parts = found.bodies.iter().flat_map(|it| it.streams.iter().flatten().chain([&it.body]));
    let present = Total::of(parts.chain(&found.ash));
    // For each phase of each emitter, the cells of the copies that were yet to be made.
    let mut unmade = Vec::from_iter(
        found.emitters().map(|it| (Total::of(it.newest()), vec![0; it.period() as usize])),
    );
    for (index, &population) in populations.iter().enumerate().rev() {
        meter.spend(10 * present.0.len() as Work)?;
        let time = index as Time - found.epoch;
        let mut lawful = present.at(time);
        for (copy, by_phase) in &mut unmade {
            let phase = time.rem_euclid(by_phase.len() as Time) as usize;
            by_phase[phase] += copy.at(time);
            lawful -= by_phase[phase];
        }
        if lawful != population as i64 {
            return Ok(index as u64 + 1);
        }
    }
    Ok(0)
}

/// Long enough for a source's old smoke to clear, so that each cell has its true owner.
const WARM_UP: Time = 256;

/// A code for each of an emitter's sources, if it is several that leave each other alone; or else one for
/// all of it but its `bystanders`.
pub(crate) fn catagolue_codes(
    emitter: &Emitter,
    bystanders: &[Placed],
    epoch: Time,
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Vec<String>> {
    let common = common_period(emitter.newest().chain([&emitter.body]));
    let span = common as usize;
    if emitter.streams.len() > 1 {
        let times = epoch + WARM_UP..epoch + WARM_UP + 3 * common;
        let mut parts = populations_by_owner(
            emitter.body.cells_at(0).collect(),
            epoch,
            times,
            schedule,
            effort,
        )?;
        parts.retain(|populations| populations[span] != populations[0]);
        let gains =
            |it: &[i64]| Vec::from_iter((0..2 * span).map(|time| it[time + span] - it[time]));
        let grows_steadily = |gains: Vec<i64>| gains[0] > 0 && gains[..span] == gains[span..];
        if parts.len() > 1 && parts.iter().all(|part| grows_steadily(gains(part))) {
            return Ok(parts.iter().map(|part| code_of(part, span)).collect());
        }
    }
    Ok(vec![code_of(&populations(emitter, bystanders, span, &mut effort.meter)?, span)])
}

/// For three times `common`.
fn populations(
    emitter: &Emitter,
    bystanders: &[Placed],
    common: usize,
    meter: &mut Meter,
) -> Result<Vec<i64>> {
    let (copy, bystanders) = (Total::of(emitter.newest()), Total::of(bystanders));
    let period = emitter.period() as usize;
    meter.need_room_for((3 * common * size_of::<i64>()) as u64)?;
    let (mut made, mut populations) = (vec![0; period], Vec::new());
    for time in 0..3 * common {
        meter.spend(10 * emitter.streams.len() as Work)?;
        made[time % period] += copy.at(time as Time);
        let body = emitter.body.population_at(time as Time) as i64 - bystanders.at(time as Time);
        populations.push(body + made[time % period]);
    }
    Ok(populations)
}

/// `populations` are for three times `common`, after which their gain over that time repeats.
fn code_of(populations: &[i64], common: usize) -> String {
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
