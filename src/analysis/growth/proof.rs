//! Proves that a pattern's guns and puffers, their output and the ash go on unchanged forever.
//!
//! The guess to be proved consists of *ash* (objects that never interact again) and *emitters*. An
//! emitter is a repeating *body*, which adds one object to each of its *streams* in each period
//! (see [`super::emitter`]).
//!
//! Number each stream's objects from 0, newest first, and choose a *depth* k. Objects 0 to k, with
//! all that are yet to be emitted, are the stream's *front*. Objects k + 1 to 2k are its *buffer*.
//! Every older object counts as ash. Two parts *meet* if their cells could share a neighbor, and
//! otherwise are *clear* of each other. Only parts that meet can affect each other.
//!
//! The code checks four conditions:
//!
//! 1. The ash, and every part of every other emitter, stay clear of an emitter's body and fronts.
//! 2. Object k and the buffer stay clear of the body, and of fronts that have other velocities.
//! 3. The ash and the buffers form a [`Scene`] whose objects never interact.
//! 4. The body, fronts and buffers, run by themselves, evolve as predicted for one period of the
//!    body and for one common period of the streams.
//!
//! These cover every way in which two parts can meet:
//!
//! - If one part is ash, then by 1 the other is also in the scene, and 3 applies.
//! - If one part is the body, or the two have different velocities, then by 2 neither is older than
//!   object k. They met in exactly the same way in the period that 4 ran.
//! - Any other two parts have the same velocity. Object 2k + 1 is ash, so their numbers differ by
//!   at most k, and they too met in the same way in the run of 4.
//!
//! A [`Wedge`] is the area that is spanned by two moving boxes. Wedges are used to test whether two
//! parts stay clear of each other forever.

use num_integer::gcd;

use super::emitter::Emitter;
use super::regions::divide;
use crate::analysis::cell_list::{RuleSchedule, Time, step};
use crate::analysis::scene::{EffortTracker, PlacedObject, Scene};
use crate::base::{MovingBox, Point, Result, Wedge, Work};

/// The fewest generations for which parts are run, to see whether they are independent objects.
const MIN_OBSERVED_GENERATIONS: Time = 32;

/// The parts are observed for the length of the run so far divided by this, if that is more than
/// [`MIN_OBSERVED_GENERATIONS`] and the quota allows it.
const RUN_TO_OBSERVATION_RATIO: Time = 128;

/// The largest common period that the emitters and their streams may have.
const MAX_COMMON_PERIOD: Time = 1 << 24;

/// The cost of testing one pair of wedges.
const TEST_WORK: Work = 100;

/// A description of every cell of a pattern, from `epoch` on, as emitters and ash.
pub(crate) struct Explanation {
    /// The time at which the emitters and the ash were placed.
    pub(crate) epoch: Time,
    /// The emitters, including any with no streams. Those are ordinary objects whose periods were
    /// too long to be found when the cells were first divided.
    pub(crate) bodies: Vec<Emitter>,
    /// The objects that are in no body and no stream.
    pub(crate) ash: Vec<PlacedObject>,
}

impl Explanation {
    /// Returns the bodies that emit something.
    pub(crate) fn emitters(&self) -> impl Iterator<Item = &Emitter> {
        self.bodies.iter().filter(|body| !body.streams.is_empty())
    }
}

/// Guesses an explanation for `cells`, the pattern at the time `start`, and returns it if it can be
/// proved. Each stage may step `quota` cells, or a few times as many. A later `start` allows longer
/// periods and larger bodies.
pub(crate) fn try_to_explain(
    cells: Vec<Point>,
    start: Time,
    quota: u64,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Option<Explanation>> {
    // The extra 1 avoids a division by zero.
    let population = cells.len() as u64 + 1;
    let affordable_generations = (quota / population) as Time;
    // The longest period of an object, which is also how long the parts are observed.
    let max_period = (start / RUN_TO_OBSERVATION_RATIO)
        .min(affordable_generations)
        .max(MIN_OBSERVED_GENERATIONS);
    // The cells run for about half of `max_period` before they are divided. This delay lets the
    // sparks of a ship (cells that soon die) disappear. It is even, to keep the generation's
    // parity.
    let epoch = start + max_period / 4 * 2;
    // Objects within `margin` of a region of active cells may belong to the same body. The margin
    // grows with time, so it eventually covers the debris around any gun or puffer. It grows slower
    // than linearly, so a puffer still leaves its ash outside.
    let margin = 3 * (epoch as u64).isqrt() / 2;
    // On top of the basic quota, allow for stepping every cell through the delay and the
    // observation.
    effort.begin_attempt(quota + 3 * population * max_period as u64);
    let Some((mut objects, regions)) =
        divide(cells, start, epoch, max_period, margin, schedule, effort)?
    else {
        return Ok(None);
    };
    effort.begin_attempt(quota);
    let max_body_period = epoch / 4;
    let mut bodies = Vec::new();
    for region in regions {
        let Some(emitter) =
            Emitter::find(region, &mut objects, epoch, max_body_period, schedule, effort)?
        else {
            return Ok(None);
        };
        bodies.push(emitter);
    }
    let guess = Explanation { epoch, bodies, ash: objects.rest() };
    effort.renew_quota(4 * quota);
    Ok(is_proved(&guess, schedule, effort)?.then_some(guess))
}

/// Returns whether `guess` is shown to meet the four conditions at the top of this file.
fn is_proved(
    guess: &Explanation,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<bool> {
    let outputs = guess.bodies.iter().flat_map(Emitter::newest);
    let bodies = guess.emitters().map(|emitter| &emitter.body);
    if common_period(outputs.chain(bodies)) > MAX_COMMON_PERIOD {
        return Ok(false);
    }
    // Condition 2.
    let mut fronts = Vec::new();
    for emitter in &guess.bodies {
        let Some(found) = StreamFronts::shallowest(emitter, effort)? else { return Ok(false) };
        fronts.push(found);
    }
    for (index, own) in fronts.iter().enumerate() {
        // Condition 1.
        let others = fronts.iter().enumerate().filter(|&(other, _)| other != index);
        let other_emitters = others.flat_map(|(_, other)| {
            other.wedges.iter().copied().chain(other.older_objects().map(wedge))
        });
        let past_buffers =
            own.emitter.streams.iter().flat_map(|stream| &stream[2 * own.depth + 1..]);
        for outsider in guess.ash.iter().chain(past_buffers).map(wedge).chain(other_emitters) {
            effort.meter.spend(own.wedges.len() as Work * TEST_WORK)?;
            if !own.are_clear_of(&outsider) {
                return Ok(false);
            }
        }
        // Condition 4.
        if !own.evolve_as_predicted(guess.epoch, schedule, effort)? {
            return Ok(false);
        }
    }
    // Condition 3. `holds_until` returns `None` if the objects never interact.
    let objects = guess
        .ash
        .iter()
        .chain(fronts.iter().flat_map(StreamFronts::older_objects))
        .cloned()
        .collect();
    Ok(Scene::new(guess.epoch, objects, *schedule, effort)?.holds_until(effort)?.is_none())
}

/// The fronts of an emitter's streams, at a depth that meets condition 2.
struct StreamFronts<'a> {
    emitter: &'a Emitter,
    /// The number k of the oldest object in each front.
    depth: usize,
    /// The body's wedge, followed by the wedge of each stream's front. A front's wedge stretches
    /// from its oldest object to the place where new ones appear.
    wedges: Vec<Wedge>,
}

impl<'a> StreamFronts<'a> {
    /// Tries increasing depths, and returns the fronts for the first that meets condition 2.
    /// Returns `None` if the streams are too short for any.
    fn shallowest(emitter: &'a Emitter, effort: &mut EffortTracker) -> Result<Option<Self>> {
        // A body with no streams passes at the first depth.
        let shortest = emitter.streams.iter().map(Vec::len).min().unwrap_or(usize::MAX);
        // Each depth is about one and a half times the last.
        let depths = std::iter::successors(Some(1), |depth| Some(depth + 1 + depth / 2));
        for depth in depths.take_while(|depth| 2 * depth + 1 < shortest) {
            effort.meter.spend((emitter.streams.len() as Work).pow(2) * TEST_WORK)?;
            let front = |stream: &Vec<PlacedObject>| {
                // New objects appear where the newest one is now, and that place moves with the
                // body.
                let birthplace =
                    MovingBox { velocity: emitter.velocity(), ..stream[0].moving_box() };
                Wedge([stream[depth].moving_box(), birthplace])
            };
            let wedges =
                [wedge(&emitter.body)].into_iter().chain(emitter.streams.iter().map(front));
            let fronts = Self { emitter, depth, wedges: wedges.collect() };
            if emitter.streams.iter().all(|stream| fronts.are_clear_of_stream(stream)) {
                return Ok(Some(fronts));
            }
        }
        Ok(None)
    }

    /// Returns whether `stream` meets condition 2, and its object 2k + 1 stays clear of the body
    /// and all fronts. The buffer needs no test of its own, because it is object k at later times.
    fn are_clear_of_stream(&self, stream: &[PlacedObject]) -> bool {
        let object_k = wedge(&stream[self.depth]);
        let body = &self.wedges[0];
        let fronts = &self.wedges[1..];
        // The first box of a front's wedge is an object of its stream.
        let velocity = |Wedge([object, _]): &Wedge| object.velocity;
        let mut other_fronts = fronts.iter().filter(|front| velocity(front) != velocity(&object_k));
        body.stays_clear_of(&object_k)
            && other_fronts.all(|front| front.stays_clear_of(&object_k))
            && self.are_clear_of(&wedge(&stream[2 * self.depth + 1]))
    }

    /// Returns whether the body and all the fronts stay clear of `other` forever.
    fn are_clear_of(&self, other: &Wedge) -> bool {
        self.wedges.iter().all(|own| own.stays_clear_of(other))
    }

    /// Returns the objects of the streams that are older than the fronts.
    fn older_objects(&self) -> impl Iterator<Item = &PlacedObject> {
        self.emitter.streams.iter().flat_map(|stream| &stream[self.depth + 1..])
    }

    /// Checks condition 4 by stepping the cells. Returns false if the quota of cells runs out.
    fn evolve_as_predicted(
        &self,
        epoch: Time,
        schedule: &RuleSchedule,
        effort: &mut EffortTracker,
    ) -> Result<bool> {
        let emitter = self.emitter;
        // The predicted cells of the body, fronts and buffers, `time` generations after `epoch`.
        let cells_at = |time: Time| {
            let objects = emitter.streams.iter().flat_map(|stream| &stream[..=2 * self.depth]);
            let mut cells = Vec::from_iter(objects.flat_map(|object| object.cells_at(time)));
            emitter.add_new_cells(time, &mut cells);
            cells.sort_unstable();
            cells
        };
        let mut cells = cells_at(0);
        for time in 0..emitter.period().max(common_period(emitter.newest())) {
            effort.charge_cells(cells.len())?;
            cells = step(schedule.table(epoch + time), &cells, &mut effort.meter)?;
            if effort.is_quota_spent() || cells != cells_at(time + 1) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Returns the area that `object` stays within, as a wedge.
fn wedge(object: &PlacedObject) -> Wedge {
    object.moving_box().into()
}

/// Returns the least common multiple of the periods of `objects`, saturating at `Time::MAX`.
pub(super) fn common_period<'a>(objects: impl Iterator<Item = &'a PlacedObject>) -> Time {
    objects.map(|object| object.orbit.period()).fold(1, |a, b| (a / gcd(a, b)).saturating_mul(b))
}
