//! Guesses the gun, puffer or rake that accounts for an active region of a pattern. All three emit
//! objects forever: a gun stays in place, a puffer moves and leaves debris, and a rake moves and
//! emits ships.
//!
//! An *active region* is a cluster of cells that are not still lifes, oscillators or ships (see
//! [`super::regions`]). The guess is an *emitter*, which has two parts:
//!
//! - Its *body* is the active region and the objects near it. The body reappears after each period,
//!   perhaps moved.
//! - Each of its *streams* is a line of identical objects, to which the body adds one in each
//!   period.
//!
//! The *epoch* is the time at which the guess is made. [`super::proof`] then checks the guess.

use std::rc::Rc;

use super::regions::{ActiveRegion, UnclaimedObjects};
use crate::analysis::cell_list::{RuleSchedule, Time, moved, step};
use crate::analysis::scene::{EffortTracker, Orbit, PlacedObject, independent_parts};
use crate::base::{Point, Result, Velocity};

/// A body that repeats, and the streams of objects that it gives off.
pub(crate) struct Emitter {
    /// The phases of the body over one period. After that period the body is back, and has emitted
    /// a new copy of each stream's first object.
    pub(super) body: PlacedObject,
    /// The objects within the body that have the same velocity as it.
    comoving_objects: Vec<PlacedObject>,
    /// The objects of each stream, newest first. They were emitted one period apart.
    pub(super) streams: Vec<Vec<PlacedObject>>,
}

impl Emitter {
    /// Runs an active region and the objects near it, without the rest of the pattern, until the
    /// body reappears. Removes the objects of the body and of its streams from `objects`.
    ///
    /// Returns `None` if the cells die, do not reappear within `max_period` generations, or use up
    /// the quota of cells to step.
    pub(super) fn find(
        ActiveRegion { cells: active, surroundings }: ActiveRegion,
        objects: &mut UnclaimedObjects,
        epoch: Time,
        max_period: Time,
        schedule: &RuleSchedule,
        effort: &mut EffortTracker,
    ) -> Result<Option<Self>> {
        let mut nearby = objects.within(surroundings);
        let mut cells = merged_cells(&active, &nearby);
        for period in 1..=max_period {
            effort.charge_cells(cells.len())?;
            cells = step(schedule.table(epoch + period - 1), &cells, &mut effort.meter)?;
            if effort.is_quota_spent() || cells.is_empty() {
                break;
            }
            let is_alive_when_moved = |cell: Point, (dx, dy)| {
                cells.binary_search(&Point::new(cell.x + dx, cell.y + dy)).is_ok()
            };
            // An object that moves with the body, but whose period does not divide the body's, must
            // be unrelated debris. Every other nearby object belongs to the body.
            let belongs_to_body = |object: &PlacedObject, offset| {
                period % object.orbit.period() == 0
                    || object.orbit.moving_box.velocity != Velocity::new(offset, period)
            };
            // Tests whether the body has reappeared, moved by `offset` at no more than light speed.
            // The `active` cells are tested in reverse, but any order would give the same result.
            let has_reappeared = |&offset: &(i64, i64)| {
                let (dx, dy) = offset;
                dx.abs().max(dy.abs()) <= period
                    && active.iter().rev().all(|&cell| is_alive_when_moved(cell, offset))
                    && nearby
                        .iter()
                        .filter(|object| belongs_to_body(object, offset))
                        .flat_map(|object| object.cells_at(0))
                        .all(|cell| is_alive_when_moved(cell, offset))
            };
            let is_allowed_period = period % schedule.period_multiple == 0;
            if is_allowed_period
                && let Some(offset) = possible_moves(&active, &cells).find(has_reappeared)
            {
                nearby.retain(|object| belongs_to_body(object, offset));
                let body = record_body(
                    merged_cells(&active, &nearby),
                    epoch,
                    period,
                    offset,
                    schedule,
                    effort,
                )?;
                return Ok(body.map(|body| Self::with_streams(body, nearby, objects)));
            }
        }
        Ok(None)
    }

    /// Completes an emitter by following a stream outward from each of the `nearby`
    /// objects. Removes those objects, and the objects of the streams, from `objects`.
    fn with_streams(
        body: PlacedObject,
        mut nearby: Vec<PlacedObject>,
        objects: &mut UnclaimedObjects,
    ) -> Self {
        for object in &nearby {
            objects.claim(object.cells_at(0));
        }
        let period = body.orbit.period();
        let (dx, dy) = body.orbit.displacement;
        // Takes the copy of `object` that was emitted one period earlier, if there is one. That
        // copy is one period further on, and came from the body's previous position.
        let mut claim_older = |object: &PlacedObject| {
            objects.claim(object.cells_at(period).map(|cell| Point::new(cell.x - dx, cell.y - dy)))
        };
        let streams = nearby.iter().map(|object| {
            Vec::from_iter(std::iter::successors(claim_older(object), &mut claim_older))
        });
        let streams = streams.filter(|stream| !stream.is_empty()).collect();
        nearby.retain(|object| object.orbit.moving_box.velocity == body.orbit.moving_box.velocity);
        Self { body, comoving_objects: nearby, streams }
    }

    pub(super) fn period(&self) -> Time {
        self.body.orbit.period()
    }

    pub(super) fn velocity(&self) -> Velocity {
        self.body.orbit.moving_box.velocity
    }

    /// Returns the first object of each stream, which together are one period's output.
    pub(super) fn newest(&self) -> impl Iterator<Item = &PlacedObject> + Clone {
        self.streams.iter().map(|stream| &stream[0])
    }

    /// Appends to `cells` the body at `time` from the epoch, and all that it has emitted since the
    /// epoch.
    pub(super) fn add_new_cells(&self, time: Time, cells: &mut Vec<Point>) {
        let period = self.period();
        let (dx, dy) = self.body.orbit.displacement;
        cells.extend(self.body.cells_at(time));
        // Each whole period has added a copy of the newest objects. It is younger than they are by
        // that many periods, and came from where the body was by then.
        for periods in 1..=time / period {
            let copy = self.newest().flat_map(|object| object.cells_at(time - periods * period));
            cells.extend(copy.map(|cell| Point::new(cell.x + periods * dx, cell.y + periods * dy)));
        }
    }

    /// Returns the objects within the body that never interact with the rest of it, such as debris
    /// around a gun.
    pub(crate) fn bystanders(
        &self,
        epoch: Time,
        schedule: &RuleSchedule,
        effort: &mut EffortTracker,
    ) -> Result<Vec<PlacedObject>> {
        let cells = self.body.cells_at(0).collect();
        let times = epoch..epoch + self.period();
        let parts = independent_parts(cells, epoch, times, schedule, effort)?;
        let is_apart = |object: &&PlacedObject| {
            parts.iter().any(|part| object.cells_at(0).eq(part.iter().copied()))
        };
        Ok(self.comoving_objects.iter().filter(is_apart).cloned().collect())
    }
}

/// Returns the offsets that move both the first and the last cell of `part` onto cells of `whole`.
///
/// Both lists are in reading order, so one pass finds them all. A search for each cell would be far
/// slower.
fn possible_moves(part: &[Point], whole: &[Point]) -> impl Iterator<Item = (i64, i64)> {
    let [first, last] = [part[0], part[part.len() - 1]];
    // The cells of `whole` that `last` could still land on. With each successive offset, `last`
    // lands later in reading order.
    let mut remaining = whole;
    let offsets = whole.iter().map(move |cell| (cell.x - first.x, cell.y - first.y));
    offsets.filter(move |&(dx, dy)| {
        let moved_last = Point::new(last.x + dx, last.y + dy);
        let passed = remaining.iter().take_while(|&&cell| cell < moved_last).count();
        remaining = &remaining[passed..];
        remaining.first() == Some(&moved_last)
    })
}

/// Returns the `active` cells and the cells of `objects` at the epoch, in reading order.
fn merged_cells(active: &[Point], objects: &[PlacedObject]) -> Vec<Point> {
    let mut cells = Vec::from_iter(objects.iter().flat_map(|object| object.cells_at(0)));
    cells.extend(active);
    cells.sort_unstable();
    cells
}

/// Records `period` phases of `cells`, starting at `epoch`, as a body that moves by `displacement`
/// in that time. Returns `None` if the cells die.
fn record_body(
    cells: Vec<Point>,
    epoch: Time,
    period: Time,
    displacement: (i64, i64),
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Option<PlacedObject>> {
    let origin = cells[0];
    let mut cells = Vec::from_iter(moved(&cells, -origin.x, -origin.y));
    let mut phases = Vec::new();
    for time in epoch..epoch + period {
        if cells.is_empty() {
            return Ok(None);
        }
        phases.push(effort.pack_phase(&cells)?);
        cells = step(schedule.table(time), &cells, &mut effort.meter)?;
    }
    Ok(Some(PlacedObject { orbit: Rc::new(Orbit::new(phases, displacement)), origin, age: 0 }))
}
