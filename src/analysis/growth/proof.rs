//! Why the emitters, their streams and the ash go on as they are for ever.
//!
//! Number each stream's objects from the newest, and choose a depth k. Objects 0 to k, with all that
//! are yet to come, are the stream's *front*. Objects k + 1 to 2k are its *buffer*. Every other object
//! is ash. A cell's fate depends only on the parts within reach of it, and it is shown that:
//!
//! 1. The ash, and all of another emitter, stay clear of an emitter's body and fronts.
//! 2. Object k and the buffer stay clear of the body, and of fronts with other velocities.
//! 3. The ash and the buffers are a scene that never clashes.
//! 4. The body, fronts and buffers, run alone, do as they should for a period of the body and for a
//!    common period of the streams.
//!
//! By 1, whatever meets ash is in that scene. Parts that meet near the body, or across velocities, are
//! by 2 no older than object k, so they met in just that way in the period that was run. Any others
//! share a velocity and, as object 2k + 1 is ash, are at most k apart: they too met so in that run.

use num_integer::gcd;

use super::emitter::Emitter;
use super::parts::divide;
use crate::analysis::cell_list::{RuleSchedule, Time, step};
use crate::analysis::scene::{Effort, Placed, Scene};
use crate::base::{MovingBox, Point, Result, Wedge, Work};

/// Objects are watched for at least this long.
const SHORTEST_WATCH: Time = 32;

/// The most that the periods of the emitters and their streams may have as a common multiple.
const LONGEST_PERIOD: Time = 1 << 24;

/// The cost of testing one pair of wedges.
const TEST_WORK: Work = 100;

/// All the cells of a pattern, from `epoch` on.
pub(crate) struct Explanation {
    pub(crate) epoch: Time,
    /// With any that emit nothing, which are objects too slow to be seen as such.
    pub(crate) bodies: Vec<Emitter>,
    /// The objects that are in no body and no stream.
    pub(crate) ash: Vec<Placed>,
}

impl Explanation {
    pub(crate) fn emitters(&self) -> impl Iterator<Item = &Emitter> {
        self.bodies.iter().filter(|body| !body.streams.is_empty())
    }
}

/// Tries to explain the `cells` that a pattern has at `start`. Each stage steps at most about
/// `allowance` cells, and a later attempt looks further.
pub(crate) fn attempt(
    cells: Vec<Point>,
    start: Time,
    allowance: u64,
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Option<Explanation>> {
    let population = cells.len() as u64 + 1;
    let watch = (start / 128).min((allowance / population) as Time).max(SHORTEST_WATCH);
    // Long enough for the sparks of a ship to die, and even.
    let epoch = start + watch / 4 * 2;
    // It outgrows any source's smoke, and yet any source that moves leaves its ash behind.
    let room = 3 * (epoch as u64).isqrt() / 2;
    effort.begin(allowance + 3 * population * watch as u64);
    let Some((mut objects, patches)) =
        divide(cells, (start, epoch), (watch, room), schedule, effort)?
    else {
        return Ok(None);
    };
    effort.begin(allowance);
    let mut bodies = Vec::new();
    for patch in patches {
        let Some(body) = Emitter::find(patch, &mut objects, epoch, epoch / 4, schedule, effort)?
        else {
            return Ok(None);
        };
        bodies.push(body);
    }
    let guess = Explanation { epoch, bodies, ash: objects.rest() };
    effort.renew(4 * allowance);
    Ok(holds(&guess, schedule, effort)?.then_some(guess))
}

fn holds(guess: &Explanation, schedule: &RuleSchedule, effort: &mut Effort) -> Result<bool> {
    let streams = guess.bodies.iter().flat_map(Emitter::newest);
    if common_period(streams.chain(guess.emitters().map(|it| &it.body))) > LONGEST_PERIOD {
        return Ok(false);
    }
    let mut fronts = Vec::new();
    for emitter in &guess.bodies {
        let Some(found) = Fronts::shallowest(emitter, effort)? else { return Ok(false) };
        fronts.push(found);
    }
    for (index, own) in fronts.iter().enumerate() {
        let others = fronts.iter().enumerate().filter(|&(other, _)| other != index);
        let strangers = others
            .flat_map(|(_, other)| other.wedges.iter().copied().chain(other.behind().map(wedge)));
        let old = own.emitter.streams.iter().flat_map(|stream| &stream[2 * own.depth + 1..]);
        for stranger in guess.ash.iter().chain(old).map(wedge).chain(strangers) {
            effort.meter.spend(own.wedges.len() as Work * TEST_WORK)?;
            if !own.are_clear_of(&stranger) {
                return Ok(false);
            }
        }
        if !own.run_as_they_should(guess.epoch, schedule, effort)? {
            return Ok(false);
        }
    }
    let objects = guess.ash.iter().chain(fronts.iter().flat_map(Fronts::behind)).cloned().collect();
    Ok(Scene::new(guess.epoch, objects, *schedule, effort)?.holds_until(effort)?.is_none())
}

/// An emitter, with a depth that meets the second condition.
struct Fronts<'a> {
    emitter: &'a Emitter,
    depth: usize,
    /// Around the body, and then around each stream's front.
    wedges: Vec<Wedge>,
}

impl<'a> Fronts<'a> {
    fn shallowest(emitter: &'a Emitter, effort: &mut Effort) -> Result<Option<Self>> {
        let shortest = emitter.streams.iter().map(Vec::len).min().unwrap_or(usize::MAX);
        let depths = std::iter::successors(Some(1), |depth| Some(depth + 1 + depth / 2));
        for depth in depths.take_while(|depth| 2 * depth + 1 < shortest) {
            effort.meter.spend((emitter.streams.len() as Work).pow(2) * TEST_WORK)?;
            let front = |stream: &Vec<Placed>| {
                let birthplace = MovingBox { velocity: emitter.velocity(), ..stream[0].hull() };
                Wedge([stream[depth].hull(), birthplace])
            };
            let wedges =
                [wedge(&emitter.body)].into_iter().chain(emitter.streams.iter().map(front));
            let fronts = Self { emitter, depth, wedges: wedges.collect() };
            if emitter.streams.iter().all(|stream| fronts.leave_alone(stream)) {
                return Ok(Some(fronts));
            }
        }
        Ok(None)
    }

    /// Whether a stream's object k is clear of what moves otherwise, and its first of ash of everything.
    /// The buffer then is too, being object k at later times.
    fn leave_alone(&self, stream: &[Placed]) -> bool {
        let last = wedge(&stream[self.depth]);
        let (body, fronts) = (&self.wedges[0], &self.wedges[1..]);
        let mut others = fronts.iter().filter(|front| front.0[0].velocity != last.0[0].velocity);
        body.stays_clear_of(&last)
            && others.all(|front| front.stays_clear_of(&last))
            && self.are_clear_of(&wedge(&stream[2 * self.depth + 1]))
    }

    fn are_clear_of(&self, other: &Wedge) -> bool {
        self.wedges.iter().all(|own| own.stays_clear_of(other))
    }

    /// The objects of the streams that are in no front.
    fn behind(&self) -> impl Iterator<Item = &Placed> {
        self.emitter.streams.iter().flat_map(|stream| &stream[self.depth + 1..])
    }

    fn run_as_they_should(
        &self,
        epoch: Time,
        schedule: &RuleSchedule,
        effort: &mut Effort,
    ) -> Result<bool> {
        let emitter = self.emitter;
        let cells_at = |time: Time| {
            let objects = emitter.streams.iter().flat_map(|stream| &stream[..=2 * self.depth]);
            let mut cells = Vec::from_iter(objects.flat_map(|object| object.cells_at(time)));
            emitter.add_new_cells(time, &mut cells);
            cells.sort_unstable();
            cells
        };
        let mut cells = cells_at(0);
        for time in 0..emitter.period().max(common_period(emitter.newest())) {
            effort.spend(cells.len())?;
            cells = step(schedule.table(epoch + time), &cells, &mut effort.meter)?;
            if effort.is_spent() || cells != cells_at(time + 1) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn wedge(object: &Placed) -> Wedge {
    object.hull().into()
}

/// It saturates.
pub(super) fn common_period<'a>(objects: impl Iterator<Item = &'a Placed>) -> Time {
    objects.map(|object| object.orbit.period()).fold(1, |a, b| (a / gcd(a, b)).saturating_mul(b))
}
