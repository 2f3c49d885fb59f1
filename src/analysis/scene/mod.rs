//! Objects in their places, and the proof that they leave each other alone.
//!
//! A scene says where every cell would be, at any time, if no object felt another. It *clashes* at
//! a time when one step of the rule does not lead to what it says for the next. Only objects whose
//! hulls are within reach can clash. Those of one velocity stay so for ever, but repeat together,
//! so one common period tells all. Those of different velocities are within reach for one finite
//! stretch, which is computed, and then checked generation by generation.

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

/// Two convoys, and the first and last times at which they are within reach.
struct Encounter {
    times: (Time, Time),
    convoys: [usize; 2],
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
        let encounters = self.encounters(self.epoch, until, effort)?;
        let stops = |convoys: &[usize], time| {
            Ok(time >= HORIZON || effort.is_spent() || self.clash(convoys, time, effort)?)
        };
        Ok(first_time(encounters, stops)?.or(until))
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
        let mut encounters = self.encounters(from, Some(self.epoch), effort)?;
        for Encounter { times, .. } in &mut encounters {
            *times = (-times.1, -times.0);
        }
        let last = first_time(encounters, |convoys, time| self.clash(convoys, -time, effort))?;
        Ok(last.map(|time| -time))
    }

    /// The encounters from `from` until just before `until`. Times past the horizon count as it.
    fn encounters(
        &self,
        from: Time,
        until: Option<Time>,
        effort: &mut Effort,
    ) -> Result<Vec<Encounter>> {
        let epoch = i128::from(self.epoch);
        let from = i128::from(from) - epoch;
        let to = until.map_or(i128::MAX, |until| i128::from(until) - 1 - epoch);
        let absolute = |time: i128| (time + epoch).min(HORIZON.into()) as Time;
        let mut hulls: Vec<Numbered> = self.convoys.iter().map(|it| it.hull).enumerate().collect();
        let (mut encounters, mut later) = (Vec::new(), &self.convoys[..]);
        for group in hulls.chunk_by_mut(|a, b| a.1.velocity == b.1.velocity) {
            later = &later[group.len()..];
            let tree = BoxTree::new(group, &mut effort.meter)?;
            for (index, convoy) in (self.convoys.len() - later.len()..).zip(later) {
                let before = encounters.len();
                tree.for_each_near(
                    &convoy.hull,
                    (from, to),
                    &mut effort.meter,
                    &mut |other, times| {
                        let times = (absolute(times.0), absolute(times.1));
                        encounters.push(Encounter { times, convoys: [index, other] });
                    },
                )?;
                (before..encounters.len()).try_for_each(|_| effort.keep(0))?;
            }
        }
        Ok(encounters)
    }
}

/// The first time at which `test` is true of the convoys that are then in an encounter.
fn first_time(
    mut waiting: Vec<Encounter>,
    mut test: impl FnMut(&[usize], Time) -> Result<bool>,
) -> Result<Option<Time>> {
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
