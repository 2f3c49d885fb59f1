//! A guess at what repeats around a patch of restless cells, and at the streams that leave it.

use std::rc::Rc;

use super::parts::{Patch, Unclaimed};
use crate::analysis::cell_list::{RuleSchedule, Time, moved, step};
use crate::analysis::scene::{Effort, Orbit, Placed, owners_within};
use crate::base::{Point, Result, Velocity};

pub(crate) struct Emitter {
    /// A period of the patch and the objects near it. The next also leaves a copy of each stream's
    /// first object.
    pub(super) body: Placed,
    /// The objects of the body that keep pace with it.
    escorts: Vec<Placed>,
    /// In each, an object is the one before it, a period older.
    pub(super) streams: Vec<Vec<Placed>>,
}

impl Emitter {
    /// Runs a patch and the objects in its room alone, for at most `longest`, until they are all back.
    pub(super) fn find(
        Patch { cells: restless, room }: Patch,
        objects: &mut Unclaimed,
        epoch: Time,
        longest: Time,
        schedule: &RuleSchedule,
        effort: &mut Effort,
    ) -> Result<Option<Self>> {
        let mut near = objects.within(room);
        let mut cells = together(&restless, &near);
        for period in 1..=longest {
            effort.spend(cells.len())?;
            cells = step(schedule.table(epoch + period - 1), &cells, &mut effort.meter)?;
            if effort.is_spent() || cells.is_empty() {
                break;
            }
            let has = |cell: Point, (dx, dy)| {
                cells.binary_search(&Point::new(cell.x + dx, cell.y + dy)).is_ok()
            };
            // What keeps pace but has a period of its own can only be ash.
            let belongs = |object: &Placed, by| {
                period % object.orbit.period() == 0
                    || object.orbit.hull.velocity != Velocity::new(by, period)
            };
            let is_back = |&by: &(i64, i64)| {
                by.0.abs().max(by.1.abs()) <= period
                    && restless.iter().rev().all(|&cell| has(cell, by))
                    && near
                        .iter()
                        .filter(|it| belongs(it, by))
                        .flat_map(|it| it.cells_at(0))
                        .all(|cell| has(cell, by))
            };
            let is_whole_cycle = period % schedule.cycle == 0;
            if is_whole_cycle && let Some(by) = possible_moves(&restless, &cells).find(is_back) {
                near.retain(|object| belongs(object, by));
                let body = trace(together(&restless, &near), epoch, period, by, schedule, effort)?;
                return Ok(body.map(|body| Self::with_streams(body, near, objects)));
            }
        }
        Ok(None)
    }

    fn with_streams(body: Placed, mut near: Vec<Placed>, objects: &mut Unclaimed) -> Self {
        near.iter().for_each(|object| _ = objects.claim(object.cells_at(0)));
        let (period, (dx, dy)) = (body.orbit.period(), body.orbit.displacement);
        let mut older = |object: &Placed| {
            objects.claim(object.cells_at(period).map(|cell| Point::new(cell.x - dx, cell.y - dy)))
        };
        let streams = near
            .iter()
            .map(|object| Vec::from_iter(std::iter::successors(older(object), &mut older)));
        let streams = streams.filter(|stream| !stream.is_empty()).collect();
        near.retain(|object| object.orbit.hull.velocity == body.orbit.hull.velocity);
        Self { body, escorts: near, streams }
    }

    pub(super) fn period(&self) -> Time {
        self.body.orbit.period()
    }

    pub(super) fn velocity(&self) -> Velocity {
        self.body.orbit.hull.velocity
    }

    /// What one period emitted, which ended at the epoch.
    pub(super) fn newest(&self) -> impl Iterator<Item = &Placed> + Clone {
        self.streams.iter().map(|stream| &stream[0])
    }

    /// The cells of the body at `time` from the epoch, and of all that it has emitted since.
    pub(super) fn add_new_cells(&self, time: Time, cells: &mut Vec<Point>) {
        let (period, (dx, dy)) = (self.period(), self.body.orbit.displacement);
        cells.extend(self.body.cells_at(time));
        for laps in 1..=time / period {
            let copy = self.newest().flat_map(|object| object.cells_at(time - laps * period));
            cells.extend(copy.map(|cell| Point::new(cell.x + laps * dx, cell.y + laps * dy)));
        }
    }

    /// The objects of the body that play no part in it, such as ash around a gun.
    pub(crate) fn bystanders(
        &self,
        epoch: Time,
        schedule: &RuleSchedule,
        effort: &mut Effort,
    ) -> Result<Vec<Placed>> {
        let (cells, times) = (self.body.cells_at(0).collect(), epoch..epoch + self.period());
        let parts = owners_within(cells, epoch, times, schedule, effort)?;
        let is_apart =
            |object: &&Placed| parts.iter().any(|part| object.cells_at(0).eq(part.iter().copied()));
        Ok(self.escorts.iter().filter(is_apart).cloned().collect())
    }
}

/// The moves that take both the first and the last cell of `part` onto cells of `whole`. Both lists are in reading
/// order, so one pass finds them all, where a search for each cell would be far slower.
fn possible_moves(part: &[Point], whole: &[Point]) -> impl Iterator<Item = (i64, i64)> {
    let [first, last] = [part[0], part[part.len() - 1]];
    let mut later = whole;
    whole.iter().map(move |cell| (cell.x - first.x, cell.y - first.y)).filter(move |&(dx, dy)| {
        let end = Point::new(last.x + dx, last.y + dy);
        later = &later[later.iter().take_while(|&&cell| cell < end).count()..];
        later.first() == Some(&end)
    })
}

fn together(restless: &[Point], objects: &[Placed]) -> Vec<Point> {
    let mut cells = Vec::from_iter(objects.iter().flat_map(|object| object.cells_at(0)));
    cells.extend(restless);
    cells.sort_unstable();
    cells
}

/// The phases of `cells` in one period, unless they die.
fn trace(
    cells: Vec<Point>,
    epoch: Time,
    period: Time,
    displacement: (i64, i64),
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Option<Placed>> {
    let origin = cells[0];
    let (mut cells, mut phases) = (Vec::from_iter(moved(&cells, -origin.x, -origin.y)), Vec::new());
    for time in epoch..epoch + period {
        if cells.is_empty() {
            return Ok(None);
        }
        phases.push(effort.keep_phase(&cells)?);
        cells = step(schedule.table(time), &cells, &mut effort.meter)?;
    }
    Ok(Some(Placed { orbit: Rc::new(Orbit::new(phases, displacement)), origin, age: 0 }))
}
