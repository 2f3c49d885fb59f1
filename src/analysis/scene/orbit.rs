//! One object's whole life: every phase, and the box that travels with it.

use std::rc::Rc;

use super::Placed;
use super::effort::Effort;
use super::phase::Phase;
use crate::analysis::apgcode::{Isometry, Speller};
use crate::analysis::cell_list::{RuleSchedule, Time, moved, step};
use crate::analysis::object::Object;
use crate::base::{HashMap, MovingBox, Point, Rect, Result, Velocity};
use crate::engine::recurrence::{RecurrenceLimits, find_recurrence};

/// No object is taken to gain this many cells, beyond eight times its own.
const MOST_GROWTH: usize = 4096;

/// An object that was seen to repeat, cell for cell, when it was alone.
pub(crate) struct Orbit {
    /// From the epoch on, for one period.
    pub(crate) phases: Vec<Phase>,
    pub(crate) displacement: (i64, i64),
    /// It always holds the object. Its time is counted from the epoch.
    pub(crate) hull: MovingBox,
}

impl Orbit {
    /// Runs `cells` alone from `epoch`, and gives `None` unless they are back within `longest`.
    pub(crate) fn trace(
        cells: &[Point],
        epoch: Time,
        longest: Time,
        schedule: &RuleSchedule,
        effort: &mut Effort,
    ) -> Result<Option<Self>> {
        let limits = RecurrenceLimits {
            longest_period: longest,
            period_multiple: schedule.cycle,
            most_cells: MOST_GROWTH + 8 * cells.len(),
        };
        let mut phases = Vec::new();
        let found = find_recurrence(cells, limits, |age, cells| -> Result<_> {
            effort.spend(cells.len())?;
            let next = step(schedule.table(epoch + age), cells, &mut effort.meter)?;
            if !next.is_empty() {
                phases.push(effort.keep_phase(cells)?);
            }
            Ok(next)
        })?;
        if let Some(recurrence) = found {
            return Ok(Some(Self::new(phases, recurrence.displacement)));
        }
        phases.iter().for_each(|phase| effort.give_back(phase.bytes()));
        Ok(None)
    }

    /// The phase after the last is the first, moved by `dx` and `dy`.
    pub(crate) fn new(phases: Vec<Phase>, (dx, dy): (i64, i64)) -> Self {
        let period = phases.len() as Time;
        let velocity = Velocity::new((dx, dy), period);
        let mut rect = phases[0].bounds;
        for (time, Phase { bounds, .. }) in (0..).zip(&phases) {
            // The box has moved by a fraction: take the whole numbers on both sides of it.
            let floor = |cells: i64| (cells * time).div_euclid(period);
            let top_left = (bounds.left() + floor(-dx), bounds.top() + floor(-dy));
            rect = rect.hull(Rect::from_corners(
                top_left,
                (bounds.right() - floor(dx), bounds.bottom() - floor(dy)),
            ));
        }
        Self { phases, displacement: (dx, dy), hull: MovingBox { rect, velocity } }
    }

    pub(crate) fn period(&self) -> Time {
        self.phases.len() as Time
    }

    /// What it is, and the way that it is heading.
    pub(crate) fn object(
        &self,
        epoch: Time,
        schedule: &RuleSchedule,
        isometries: &[Isometry],
        effort: &mut Effort,
    ) -> Result<Object> {
        let mut speller = Speller::new(schedule, isometries);
        for (time, phase) in (epoch..).zip(&self.phases) {
            effort.spend(4 * phase.population)?;
            speller.look_at(
                &Vec::from_iter(phase.cells(Point::default())),
                time,
                &mut effort.meter,
            )?;
        }
        let (population, period) = (self.phases[0].population.into(), self.period() as u64);
        Ok(speller.finish(&population, period, self.displacement))
    }

    /// The time from the epoch of the phase with the fewest cells, and of those the first in reading order.
    pub(crate) fn least_phase(&self) -> Time {
        let fewest = self.phases.iter().map(|phase| phase.population).min();
        let least = (0..).zip(&self.phases).filter(|(_, phase)| Some(phase.population) == fewest);
        let shape = |phase: &Phase| {
            Vec::from_iter(phase.cells(Point::new(-phase.bounds.left(), -phase.bounds.top())))
        };
        least.min_by_key(|(_, phase)| shape(phase)).map_or(0, |(time, _)| time)
    }

    /// The phase at `time` from the epoch, and how far whole periods have moved it.
    pub(crate) fn at(&self, time: Time) -> (&Phase, i64, i64) {
        let (laps, phase) = (time.div_euclid(self.period()), time.rem_euclid(self.period()));
        (&self.phases[phase as usize], laps * self.displacement.0, laps * self.displacement.1)
    }
}

/// The orbits of the shapes met at one epoch, so that each is traced once.
pub(crate) struct Orbits<'a> {
    epoch: Time,
    longest: Time,
    schedule: &'a RuleSchedule,
    known: HashMap<Vec<Point>, Option<Rc<Orbit>>>,
    shape: Vec<Point>,
}

impl<'a> Orbits<'a> {
    pub(crate) fn new(epoch: Time, longest: Time, schedule: &'a RuleSchedule) -> Self {
        Self { epoch, longest, schedule, known: HashMap::default(), shape: Vec::new() }
    }

    /// Forgets all the shapes, if there are more than so many.
    pub(crate) fn forget_past(&mut self, shapes: usize) {
        if self.known.len() > shapes {
            self.known.clear();
        }
    }

    /// Some cells as an object, if alone they are back within the longest period.
    pub(crate) fn place(&mut self, cells: &[Point], effort: &mut Effort) -> Result<Option<Placed>> {
        let (Self { epoch, longest, schedule, known, shape }, origin) = (self, cells[0]);
        effort.meter.spend(20 * cells.len() as u64)?;
        shape.clear();
        shape.extend(moved(cells, -origin.x, -origin.y));
        let orbit = match known.get(shape) {
            Some(orbit) => orbit.clone(),
            None => {
                let orbit = Orbit::trace(shape, *epoch, *longest, schedule, effort)?.map(Rc::new);
                known.entry(shape.clone()).or_insert(orbit).clone()
            }
        };
        Ok(orbit.map(|orbit| Placed { orbit, origin, age: 0 }))
    }
}
