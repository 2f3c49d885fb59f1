//! Objects in their places, and the proof that they leave each other alone.
//!
//! A scene says where every cell would be, at any time, if no object felt another. It *clashes* at
//! a time when one step of the rule does not lead to what it says for the next. Only objects whose
//! hulls are within reach can clash. Those of one velocity stay so for ever, but repeat together,
//! so one common period tells all. Those of different velocities are within reach for one finite
//! stretch, which is computed, and then checked generation by generation. Two streams of ships have as
//! many such encounters as the product of their lengths, so they are listed for one window of time after another.

mod baseline;
mod box_tree;
mod effort;
mod orbit;
mod owners;
mod phase;
mod slow;
mod survey;

use std::rc::Rc;

use box_tree::{BoxTree, Numbered};
pub(crate) use effort::Effort;
use num_integer::gcd;
pub(crate) use orbit::{Orbit, Orbits};
pub(super) use owners::{owners_within, populations_by_owner};
pub(super) use slow::slow_survey;
pub(crate) use survey::{Survey, survey};

use super::cell_list::{RuleSchedule, Time, step};
use crate::base::{Label, Meter, MovingBox, Point, Rect, Result, UnionFind};

/// The last time that is looked at. It keeps every position well within `i64`.
pub(super) const HORIZON: Time = 1 << 60;

/// A window of time may have so many encounters, and one more for each convoy.
const ENCOUNTERS_PER_WINDOW: usize = 4096;

/// An object whose first cell is at `origin` at the epoch.
#[derive(Clone)]
pub(crate) struct Placed {
    pub(crate) orbit: Rc<Orbit>,
    pub(super) origin: Point,
    /// For one that stays in place, how long before the epoch its orbit starts. It is whole cycles of the rule.
    pub(super) age: Time,
}

impl Placed {
    pub(crate) fn hull(&self) -> MovingBox {
        self.orbit.hull.moved(self.origin)
    }

    pub(crate) fn move_by(&mut self, offset: Point) {
        self.origin = Point::new(self.origin.x + offset.x, self.origin.y + offset.y);
    }

    /// Its cells at `time` from the epoch, in reading order.
    pub(crate) fn cells_at(&self, time: Time) -> impl Iterator<Item = Point> {
        let (phase, dx, dy) = self.orbit.at(self.age + time);
        phase.cells(Point::new(self.origin.x + dx, self.origin.y + dy))
    }

    pub(super) fn bounds_at(&self, time: Time) -> Rect {
        let (phase, dx, dy) = self.orbit.at(self.age + time);
        MovingBox { rect: phase.bounds, ..self.orbit.hull }
            .moved(Point::new(self.origin.x + dx, self.origin.y + dy))
            .rect
    }

    pub(crate) fn population_at(&self, time: Time) -> u64 {
        self.orbit.at(self.age + time).0.population as u64
    }
}

/// Objects of one velocity, out of reach of all others of that velocity.
struct Convoy {
    objects: Vec<usize>,
    hull: MovingBox,
}

/// Two convoys, and the first and last times at which they are within reach, as distances from the epoch.
struct Encounter {
    times: (i128, i128),
    convoys: [usize; 2],
}

/// The way that a search goes from the epoch.
#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// Turns a stretch of times from the epoch into distances from it, or distances into times.
    fn convert(self, (first, last): (i128, i128)) -> (i128, i128) {
        match self {
            Self::Forward => (first, last),
            Self::Backward => (-last, -first),
        }
    }
}

pub(crate) struct Scene {
    pub(super) epoch: Time,
    pub(crate) objects: Vec<Placed>,
    /// Sorted by velocity.
    convoys: Vec<Convoy>,
    schedule: RuleSchedule,
}

impl Scene {
    pub(super) fn new(
        epoch: Time,
        mut objects: Vec<Placed>,
        schedule: RuleSchedule,
        effort: &mut Effort,
    ) -> Result<Self> {
        effort.meter.sort_by_key(&mut objects, &|object| object.orbit.hull.velocity)?;
        let mut hulls: Vec<Numbered> = objects.iter().map(Placed::hull).enumerate().collect();
        let mut sets = UnionFind::apart(hulls.len())?;
        for group in hulls.chunk_by_mut(|a, b| a.1.velocity == b.1.velocity) {
            let tree = BoxTree::new(group, &mut effort.meter)?;
            for (index, hull) in tree.boxes() {
                let join = &mut |other, _| _ = sets.join(*index as Label, other as Label);
                tree.for_each_near(hull, (0, 0), &mut effort.meter, join)?;
            }
        }
        let convoy = |members: Vec<usize>| {
            let hulls = members.iter().map(|&member| objects[member].hull());
            Some(Convoy { hull: hulls.reduce(|all, one| all.hull(&one))?, objects: members })
        };
        let convoys = sets.groups(0..).into_iter().filter_map(convoy).collect();
        Ok(Self { epoch, objects, convoys, schedule })
    }

    pub(super) fn population_at(&self, time: Time) -> u64 {
        self.objects.iter().map(|object| object.population_at(time - self.epoch)).sum()
    }

    /// Whether its objects are of several velocities.
    pub(super) fn comes_apart(&self) -> bool {
        self.convoys.windows(2).any(|pair| pair[0].hull.velocity != pair[1].hull.velocity)
    }

    /// Every cell at `time`, in reading order. One that two objects hold comes twice.
    pub(super) fn cells_at(&self, time: Time, meter: &mut Meter) -> Result<Vec<Point>> {
        self.cells_of(0..self.objects.len(), time, meter)
    }

    fn cells_of(
        &self,
        objects: impl Iterator<Item = usize>,
        time: Time,
        meter: &mut Meter,
    ) -> Result<Vec<Point>> {
        let mut cells = Vec::with_capacity(64);
        objects.for_each(|object| cells.extend(self.objects[object].cells_at(time - self.epoch)));
        meter.sort_by_key(&mut cells, &|&cell| cell).map(|()| cells)
    }

    /// Whether these convoys, with nothing else, clash at `time`.
    fn clash(&self, convoys: &[usize], time: Time, effort: &mut Effort) -> Result<bool> {
        let objects = || convoys.iter().flat_map(|&convoy| &self.convoys[convoy].objects).copied();
        let cells = self.cells_of(objects(), time, &mut effort.meter)?;
        effort.spend(cells.len())?;
        let meter = &mut effort.meter;
        Ok(cells.windows(2).any(|pair| pair[0] == pair[1])
            || step(self.schedule.table(time), &cells, meter)?
                != self.cells_of(objects(), time + 1, meter)?)
    }

    /// `None` if the scene never clashes from its epoch on. Otherwise a time up to which it holds:
    /// that of the first clash, or that at which the effort or the range of times ran out.
    pub(super) fn holds_until(&self, effort: &mut Effort) -> Result<Option<Time>> {
        let mut until = None;
        for convoy in 0..self.convoys.len() {
            until = self.convoy_holds_until(convoy, until, effort)?.or(until);
        }
        let last = until.map_or(i128::MAX, |until| i128::from(until - self.epoch) - 1);
        let time_at =
            |distance: i128| distance.saturating_add(self.epoch.into()).min(HORIZON.into()) as Time;
        let stops = |convoys: &[usize], distance, effort: &mut Effort| {
            let time = time_at(distance);
            Ok(time >= HORIZON || effort.is_spent() || self.clash(convoys, time, effort)?)
        };
        Ok(self.nearest(Direction::Forward, (0, last), effort, stops)?.map(time_at).or(until))
    }

    /// The same, for one convoy alone, and only if that is `before` some time.
    fn convoy_holds_until(
        &self,
        convoy: usize,
        before: Option<Time>,
        effort: &mut Effort,
    ) -> Result<Option<Time>> {
        let objects @ [_, _, ..] = &self.convoys[convoy].objects[..] else { return Ok(None) };
        let periods = objects.iter().map(|&object| self.objects[object].orbit.period() as u64);
        let period = periods.fold(1, |a, b| (a / gcd(a, b)).saturating_mul(b));
        for (time, _) in (self.epoch..before.unwrap_or(Time::MAX)).zip(0..period) {
            if effort.is_spent() || self.clash(&[convoy], time, effort)? {
                return Ok(Some(time));
            }
        }
        Ok(None)
    }

    /// The last clash from `from` up to the epoch, in a scene that has none later.
    pub(super) fn last_clash(&self, from: Time, effort: &mut Effort) -> Result<Option<Time>> {
        let time_at = |distance: i128| self.epoch - distance as Time;
        let clashes = |convoys: &[usize], distance, effort: &mut Effort| {
            self.clash(convoys, time_at(distance), effort)
        };
        let distances = (1, i128::from(self.epoch - from));
        Ok(self.nearest(Direction::Backward, distances, effort, clashes)?.map(time_at))
    }

    /// The least distance from the epoch, from `first` to `last`, at which `test` is true of the convoys
    /// that are then in an encounter.
    fn nearest(
        &self,
        direction: Direction,
        (mut first, last): (i128, i128),
        effort: &mut Effort,
        test: impl Fn(&[usize], i128, &mut Effort) -> Result<bool>,
    ) -> Result<Option<i128>> {
        let mut hulls: Vec<Numbered> = self.convoys.iter().map(|it| it.hull).enumerate().collect();
        let groups = hulls.chunk_by_mut(|a, b| a.1.velocity == b.1.velocity);
        let trees = groups.map(|group| BoxTree::new(group, &mut effort.meter));
        let trees = trees.collect::<Result<Vec<_>>>()?;
        // The distance from the start of a window to its end. Most scenes need only one window.
        let mut span = i128::MAX;
        while first <= last {
            let end = first.saturating_add(span).min(last);
            let most = match end == first {
                true => usize::MAX,
                false => ENCOUNTERS_PER_WINDOW + self.convoys.len(),
            };
            let encounters = self.encounters(&trees, direction, (first, end), most, effort)?;
            if encounters.len() > most {
                let latest = encounters.iter().map(|it| it.times.0).fold(first, i128::max);
                span = (latest - first) / 2;
                continue;
            }
            let found = first_time(encounters, |convoys, at| test(convoys, at, effort))?;
            if found.is_some() || end == last {
                return Ok(found);
            }
            (first, span) = (end + 1, span.saturating_mul(2).max(1));
        }
        Ok(None)
    }

    /// The encounters within a `window` of distances from the epoch. The list is cut off soon after it has
    /// more than `most`. There is one of `trees` for each velocity, in the order of the convoys.
    fn encounters(
        &self,
        trees: &[BoxTree],
        direction: Direction,
        window: (i128, i128),
        most: usize,
        effort: &mut Effort,
    ) -> Result<Vec<Encounter>> {
        let (mut encounters, mut done) = (Vec::new(), 0);
        for tree in trees {
            done += tree.boxes().len();
            for (index, convoy) in self.convoys.iter().enumerate().skip(done) {
                let note = &mut |other, times| {
                    let times = direction.convert(times);
                    encounters.push(Encounter { times, convoys: [index, other] });
                };
                tree.for_each_near(
                    &convoy.hull,
                    direction.convert(window),
                    &mut effort.meter,
                    note,
                )?;
                // The list is there twice as it grows, and again as it is gone through.
                effort.need_room_for(3 * size_of_val(&encounters[..]))?;
                if encounters.len() > most {
                    return Ok(encounters);
                }
            }
        }
        Ok(encounters)
    }
}

/// The first time at which `test` is true of the convoys that are then in an encounter.
fn first_time(
    mut waiting: Vec<Encounter>,
    mut test: impl FnMut(&[usize], i128) -> Result<bool>,
) -> Result<Option<i128>> {
    waiting.sort_unstable_by_key(|encounter| std::cmp::Reverse(encounter.times));
    let mut going: Vec<Encounter> = Vec::new();
    let mut time = 0;
    loop {
        going.retain(|encounter| encounter.times.1 > time);
        time = match waiting.last() {
            _ if !going.is_empty() => time + 1,
            Some(next) => next.times.0,
            None => return Ok(None),
        };
        going.extend(std::iter::from_fn(|| waiting.pop_if(|next| next.times.0 <= time)));
        let mut convoys: Vec<usize> =
            going.iter().flat_map(|encounter| encounter.convoys).collect();
        convoys.sort_unstable();
        convoys.dedup();
        if test(&convoys, time)? {
            return Ok(Some(time));
        }
    }
}
