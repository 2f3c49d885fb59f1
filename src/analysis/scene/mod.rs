//! Models a pattern as independent objects, and proves that they never disturb one another.
//!
//! The other analyses build on these terms:
//!
//! - An *object* is a still life, an oscillator or a spaceship. Its *orbit* is the list of its
//!   phases over one period.
//! - A *scene* is a set of objects, placed at a reference time that is called the *epoch*. It
//!   predicts every cell at any time, on the assumption that each object evolves as if it were
//!   alone.
//! - The objects of a scene *interact* at a time if one step of the rule, applied to the predicted
//!   cells, does not give the prediction for the next time.
//! - An object's *moving box* is a rectangle that travels at the object's velocity and contains
//!   every phase. Two boxes are *within reach* if cells in them could share a neighbor.
//! - The *quota* is the number of cells that one attempt at a proof may step, summed over
//!   generations. [`EffortTracker`] tracks it.
//!
//! Only objects whose boxes are within reach can interact, so the proof has two cases:
//!
//! 1. Objects of the same velocity that are within reach stay so forever. They form a *group*,
//!    which repeats as a whole, so it is enough to check one common period.
//! 2. Groups of different velocities are within reach for one finite interval at most, which is
//!    called an *encounter*. The interval is computed, and then checked generation by generation.
//!    Two streams of ships have as many encounters as the product of their lengths, so encounters
//!    are listed for one window of time after another, to bound the memory.
//!
//! [`find_scene`] and [`find_long_period_scene`] find a scene for a list of cells.

mod baseline;
mod box_tree;
mod effort;
mod find;
mod long_period;
mod orbit;
mod owners;
mod phase;

use std::rc::Rc;

use box_tree::{AT_TIME_ZERO, BoxTree, IndexedBox, have_same_velocity};
pub(crate) use effort::EffortTracker;
pub(crate) use find::{ProvedScene, find_scene};
pub(super) use long_period::find_long_period_scene;
use num_integer::gcd;
pub(crate) use orbit::{Orbit, OrbitCache};
pub(super) use owners::{independent_parts, populations_by_part};

use super::cell_list::{RuleSchedule, Time, step};
use crate::base::{Label, Meter, MovingBox, Point, Rect, Result, UnionFind};

/// The latest time that an analysis considers. The limit keeps every position well within `i64`.
pub(super) const MAX_TIME: Time = 1 << 60;

/// One window of time may hold at most this many encounters, plus the number of groups.
const MAX_ENCOUNTERS_PER_WINDOW: usize = 4096;

/// An object at a known position. Its methods take times that are counted from the epoch.
#[derive(Clone)]
pub(crate) struct PlacedObject {
    /// The object's phases, which all objects of the same shape share.
    pub(crate) orbit: Rc<Orbit>,
    /// The position of the first cell, in reading order, of the orbit's first phase.
    pub(super) origin: Point,
    /// How many generations before the epoch the object was in the orbit's first phase. This is 0
    /// for a ship, and is always a multiple of [`RuleSchedule::period_multiple`].
    pub(super) age: Time,
}

impl PlacedObject {
    /// Returns the moving box that contains the object at all times.
    pub(crate) fn moving_box(&self) -> MovingBox {
        self.orbit.moving_box.moved(self.origin)
    }

    pub(crate) fn move_by(&mut self, offset: Point) {
        self.origin = Point::new(self.origin.x + offset.x, self.origin.y + offset.y);
    }

    /// Returns the object's cells at `time`, in reading order.
    pub(crate) fn cells_at(&self, time: Time) -> impl Iterator<Item = Point> {
        let (phase, dx, dy) = self.orbit.at(self.age + time);
        phase.cells(Point::new(self.origin.x + dx, self.origin.y + dy))
    }

    /// Returns the object's bounding box at `time`.
    pub(super) fn bounds_at(&self, time: Time) -> Rect {
        let (phase, dx, dy) = self.orbit.at(self.age + time);
        let offset = Point::new(self.origin.x + dx, self.origin.y + dy);
        // A `MovingBox` is used only for its `moved` method. Its velocity plays no part.
        MovingBox { rect: phase.bounds, ..self.orbit.moving_box }.moved(offset).rect
    }

    pub(crate) fn population_at(&self, time: Time) -> u64 {
        let (phase, _, _) = self.orbit.at(self.age + time);
        phase.population as u64
    }
}

/// Objects of one velocity that are within reach of one another, directly or through a chain, and
/// out of reach of all other objects of that velocity.
struct ObjectGroup {
    /// Indices into [`Scene::objects`].
    objects: Vec<usize>,
    /// The moving box around all of the objects.
    moving_box: MovingBox,
}

/// An interval of time in which two groups of different velocities are within reach.
struct Encounter {
    /// The interval's generation that is nearest to the epoch, as a distance from the epoch.
    first: i128,
    /// The interval's generation that is farthest from the epoch, likewise.
    last: i128,
    /// Indices into [`Scene::groups`].
    groups: [usize; 2],
}

/// The direction in time in which a search moves away from the epoch.
#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// Converts an interval of signed times from the epoch into distances from it in this
    /// direction. The same call converts back.
    fn convert(self, (first, last): (i128, i128)) -> (i128, i128) {
        match self {
            Self::Forward => (first, last),
            Self::Backward => (-last, -first),
        }
    }
}

/// A set of objects, which predicts a pattern for as long as they do not interact.
///
/// Its methods take absolute times, unlike those of [`PlacedObject`].
pub(crate) struct Scene {
    /// The time at which the objects were placed.
    pub(super) epoch: Time,
    pub(crate) objects: Vec<PlacedObject>,
    /// The objects in groups, sorted by velocity.
    groups: Vec<ObjectGroup>,
    schedule: RuleSchedule,
}

impl Scene {
    /// Creates the scene of `objects`, which were placed at `epoch`, and sorts them into groups.
    pub(super) fn new(
        epoch: Time,
        mut objects: Vec<PlacedObject>,
        schedule: RuleSchedule,
        effort: &mut EffortTracker,
    ) -> Result<Self> {
        effort.meter.sort_by_key(&mut objects, &|object| object.orbit.moving_box.velocity)?;
        let mut boxes: Vec<IndexedBox> =
            objects.iter().map(PlacedObject::moving_box).enumerate().collect();
        let mut sets = UnionFind::singletons(boxes.len())?;
        for same_velocity in boxes.chunk_by_mut(have_same_velocity) {
            let tree = BoxTree::new(same_velocity, &mut effort.meter)?;
            for (index, moving_box) in tree.boxes() {
                let link = &mut |other, _times| {
                    sets.union(*index as Label, other as Label);
                };
                tree.for_each_near(moving_box, AT_TIME_ZERO, &mut effort.meter, link)?;
            }
        }
        // No set is empty, so this never returns `None`.
        let to_group = |members: Vec<usize>| {
            let boxes = members.iter().map(|&member| objects[member].moving_box());
            Some(ObjectGroup {
                moving_box: boxes.reduce(|all, one| all.hull(&one))?,
                objects: members,
            })
        };
        let object_indices = 0..;
        let groups = sets.groups(object_indices).into_iter().filter_map(to_group).collect();
        Ok(Self { epoch, objects, groups, schedule })
    }

    pub(super) fn population_at(&self, time: Time) -> u64 {
        self.objects.iter().map(|object| object.population_at(time - self.epoch)).sum()
    }

    /// Returns whether the objects have more than one velocity, so that they drift apart.
    pub(super) fn has_several_velocities(&self) -> bool {
        self.groups
            .windows(2)
            .any(|pair| pair[0].moving_box.velocity != pair[1].moving_box.velocity)
    }

    /// Returns every predicted cell at `time`, in reading order. A cell in which two objects
    /// overlap is listed twice.
    pub(super) fn cells_at(&self, time: Time, meter: &mut Meter) -> Result<Vec<Point>> {
        self.cells_of(0..self.objects.len(), time, meter)
    }

    /// Returns the cells at `time` of the objects with the given indices, in reading order.
    fn cells_of(
        &self,
        objects: impl Iterator<Item = usize>,
        time: Time,
        meter: &mut Meter,
    ) -> Result<Vec<Point>> {
        let mut cells = Vec::with_capacity(64);
        for object in objects {
            cells.extend(self.objects[object].cells_at(time - self.epoch));
        }
        meter.sort_by_key(&mut cells, &|&cell| cell)?;
        Ok(cells)
    }

    /// Returns whether the objects of `groups` overlap or interact at `time`, ignoring all others.
    fn interact_at(
        &self,
        groups: &[usize],
        time: Time,
        effort: &mut EffortTracker,
    ) -> Result<bool> {
        let objects = || groups.iter().flat_map(|&group| &self.groups[group].objects).copied();
        let cells = self.cells_of(objects(), time, &mut effort.meter)?;
        effort.charge_cells(cells.len())?;
        let meter = &mut effort.meter;
        let overlap = cells.windows(2).any(|pair| pair[0] == pair[1]);
        Ok(overlap
            || step(self.schedule.table(time), &cells, meter)?
                != self.cells_of(objects(), time + 1, meter)?)
    }

    /// Checks the scene from its epoch on, and returns `None` if the objects never interact.
    ///
    /// Otherwise returns a time up to which the prediction is known to be right: the time of the
    /// first interaction, or the time at which the check used up its quota or reached [`MAX_TIME`].
    pub(super) fn holds_until(&self, effort: &mut EffortTracker) -> Result<Option<Time>> {
        // First check each group by itself. Each check stops at the earliest time found so far.
        let mut until = None;
        for group in 0..self.groups.len() {
            until = self.group_holds_until(group, until, effort)?.or(until);
        }
        // Then check the encounters between groups, up to the time that was just found.
        let last = until.map_or(i128::MAX, |until| i128::from(until - self.epoch) - 1);
        let time_at = |distance: i128| {
            distance.saturating_add(self.epoch.into()).min(MAX_TIME.into()) as Time
        };
        let must_stop = |groups: &[usize], distance, effort: &mut EffortTracker| {
            let time = time_at(distance);
            Ok(time >= MAX_TIME
                || effort.is_quota_spent()
                || self.interact_at(groups, time, effort)?)
        };
        let distance = self.search_encounters(Direction::Forward, (0, last), effort, must_stop)?;
        Ok(distance.map(time_at).or(until))
    }

    /// Checks one group by itself over one common period of its objects, but only at times earlier
    /// than `before`. Returns the time of the first interaction, or the time at which the quota ran
    /// out, or `None` if neither happened.
    fn group_holds_until(
        &self,
        group: usize,
        before: Option<Time>,
        effort: &mut EffortTracker,
    ) -> Result<Option<Time>> {
        let objects = &self.groups[group].objects;
        if objects.len() < 2 {
            return Ok(None);
        }
        let periods = objects.iter().map(|&object| self.objects[object].orbit.period() as u64);
        let common_period = periods.fold(1, |a, b| (a / gcd(a, b)).saturating_mul(b));
        // The `zip` stops the loop at `before` or after one common period, whichever comes first.
        for (time, _) in (self.epoch..before.unwrap_or(Time::MAX)).zip(0..common_period) {
            if effort.is_quota_spent() || self.interact_at(&[group], time, effort)? {
                return Ok(Some(time));
            }
        }
        Ok(None)
    }

    /// Returns the time of the last interaction that is before the epoch and no earlier than
    /// `from`, if there is one. The scene must have no interaction from the epoch on.
    pub(super) fn last_interaction(
        &self,
        from: Time,
        effort: &mut EffortTracker,
    ) -> Result<Option<Time>> {
        let time_at = |distance: i128| self.epoch - distance as Time;
        let interacts = |groups: &[usize], distance, effort: &mut EffortTracker| {
            self.interact_at(groups, time_at(distance), effort)
        };
        let distances = (1, i128::from(self.epoch - from));
        Ok(self.search_encounters(Direction::Backward, distances, effort, interacts)?.map(time_at))
    }

    /// Searches the distances from the epoch, from `first` to `last`, and returns the smallest at
    /// which `test` is true. `test` gets the groups that are in an encounter at that distance, and
    /// is not called if there are none.
    fn search_encounters(
        &self,
        direction: Direction,
        (mut first, last): (i128, i128),
        effort: &mut EffortTracker,
        test: impl Fn(&[usize], i128, &mut EffortTracker) -> Result<bool>,
    ) -> Result<Option<i128>> {
        let mut boxes: Vec<IndexedBox> =
            self.groups.iter().map(|group| group.moving_box).enumerate().collect();
        let by_velocity = boxes.chunk_by_mut(have_same_velocity);
        let trees = by_velocity.map(|boxes| BoxTree::new(boxes, &mut effort.meter));
        let trees = trees.collect::<Result<Vec<_>>>()?;
        // The distance from the start of a window to its end. Most scenes need only one window.
        let mut span = i128::MAX;
        while first <= last {
            let end = first.saturating_add(span).min(last);
            // A window of one generation cannot be shortened, so it has no limit.
            let max_encounters = match end == first {
                true => usize::MAX,
                false => MAX_ENCOUNTERS_PER_WINDOW + self.groups.len(),
            };
            let encounters =
                self.encounters(&trees, direction, (first, end), max_encounters, effort)?;
            if encounters.len() > max_encounters {
                // The window holds too many encounters, so try again with one that ends halfway to
                // the latest start among them.
                let latest_start =
                    encounters.iter().map(|encounter| encounter.first).fold(first, i128::max);
                span = (latest_start - first) / 2;
                continue;
            }
            let found =
                sweep_encounters(encounters, |groups, distance| test(groups, distance, effort))?;
            if found.is_some() || end == last {
                return Ok(found);
            }
            first = end + 1;
            span = span.saturating_mul(2).max(1);
        }
        Ok(None)
    }

    /// Lists the encounters within a `window` of distances from the epoch. Stops early, with an
    /// incomplete list, once there are more than `max_encounters`.
    ///
    /// `trees` holds one tree for each velocity, in the order of the groups.
    fn encounters(
        &self,
        trees: &[BoxTree],
        direction: Direction,
        window: (i128, i128),
        max_encounters: usize,
        effort: &mut EffortTracker,
    ) -> Result<Vec<Encounter>> {
        let mut encounters = Vec::new();
        // Each tree is tested only against the groups of later trees, so a pair is found once.
        let mut groups_done = 0;
        for tree in trees {
            groups_done += tree.boxes().len();
            for (index, group) in self.groups.iter().enumerate().skip(groups_done) {
                let record = &mut |other, times| {
                    let (first, last) = direction.convert(times);
                    encounters.push(Encounter { first, last, groups: [index, other] });
                };
                tree.for_each_near(
                    &group.moving_box,
                    direction.convert(window),
                    &mut effort.meter,
                    record,
                )?;
                // Allow for two copies of the list while it grows, and a third while it is
                // searched.
                effort.check_memory(3 * size_of_val(&encounters[..]))?;
                if encounters.len() > max_encounters {
                    return Ok(encounters);
                }
            }
        }
        Ok(encounters)
    }
}

/// Sweeps through the `waiting` encounters in order of distance from the epoch. Returns the first
/// distance at which `test` is true of the groups that are in an encounter there.
fn sweep_encounters(
    mut waiting: Vec<Encounter>,
    mut test: impl FnMut(&[usize], i128) -> Result<bool>,
) -> Result<Option<i128>> {
    // The next encounter to start goes at the end, where it can be popped.
    waiting.sort_unstable_by_key(|encounter| std::cmp::Reverse((encounter.first, encounter.last)));
    let mut ongoing: Vec<Encounter> = Vec::new();
    let mut distance = 0;
    loop {
        ongoing.retain(|encounter| encounter.last > distance);
        // Go on by one generation during an encounter, and otherwise skip to the next encounter.
        distance = match waiting.last() {
            _ if !ongoing.is_empty() => distance + 1,
            Some(next) => next.first,
            None => return Ok(None),
        };
        while let Some(starting) = waiting.pop_if(|next| next.first <= distance) {
            ongoing.push(starting);
        }
        let mut groups: Vec<usize> =
            ongoing.iter().flat_map(|encounter| encounter.groups).collect();
        groups.sort_unstable();
        groups.dedup();
        if test(&groups, distance)? {
            return Ok(Some(distance));
        }
    }
}
