//! Runs a set of cells by itself until it repeats, and stores the result as an *orbit*.
//!
//! An orbit is every phase of a still life, an oscillator or a spaceship over one period. It gives
//! the object's cells at any time without more stepping. Times are counted from the *epoch*, the
//! time at which the object is in the orbit's first phase.

use std::rc::Rc;

use super::PlacedObject;
use super::effort::EffortTracker;
use super::phase::PackedPhase;
use crate::analysis::apgcode::{ApgcodeEncoder, ENCODING_COST_FACTOR, Isometry};
use crate::analysis::cell_list::{RuleSchedule, Time, moved, step};
use crate::analysis::object::Object;
use crate::base::{HashMap, MovingBox, Point, Rect, Result, Velocity, Work};
use crate::engine::recurrence::{RecurrenceLimits, find_recurrence};

/// Tracing gives up if a phase has more cells than eight times the first phase's, plus this many.
const MAX_EXTRA_CELLS: usize = 4096;

/// The cost, for each cell, of looking a shape up in the cache.
const LOOK_UP_WORK_PER_CELL: Work = 20;

/// The phases of an object that was seen to repeat, cell for cell, when it was run alone.
pub(crate) struct Orbit {
    /// One phase for each generation of a period, starting at the epoch.
    pub(crate) phases: Vec<PackedPhase>,
    /// How far right and down the object moves in a period.
    pub(crate) displacement: (i64, i64),
    /// A box that travels with the object and contains every phase. Its time 0 is the epoch.
    pub(crate) moving_box: MovingBox,
}

impl Orbit {
    /// Runs `cells` alone from the time `epoch` until they repeat. Returns `None` if they die, grow
    /// too large, or do not repeat within `max_period` generations.
    pub(crate) fn trace(
        cells: &[Point],
        epoch: Time,
        max_period: Time,
        schedule: &RuleSchedule,
        effort: &mut EffortTracker,
    ) -> Result<Option<Self>> {
        let limits = RecurrenceLimits {
            max_period,
            period_multiple: schedule.period_multiple,
            max_cells: MAX_EXTRA_CELLS + 8 * cells.len(),
        };
        let mut phases = Vec::new();
        let found = find_recurrence(cells, limits, |age, cells| -> Result<_> {
            effort.charge_cells(cells.len())?;
            let next = step(schedule.table(epoch + age), cells, &mut effort.meter)?;
            // If the cells die, there is no orbit, so this phase is not needed.
            if !next.is_empty() {
                phases.push(effort.pack_phase(cells)?);
            }
            Ok(next)
        })?;
        if let Some(recurrence) = found {
            return Ok(Some(Self::new(phases, recurrence.displacement)));
        }
        for phase in &phases {
            effort.release_memory(phase.bytes());
        }
        Ok(None)
    }

    /// Creates an orbit from one period of `phases`. The phase that follows the last must be the
    /// first, moved by `dx` and `dy`.
    pub(crate) fn new(phases: Vec<PackedPhase>, (dx, dy): (i64, i64)) -> Self {
        let period = phases.len() as Time;
        let velocity = Velocity::new((dx, dy), period);
        let mut rect = phases[0].bounds;
        for (time, PackedPhase { bounds, .. }) in (0..).zip(&phases) {
            // Move each phase back by the distance that the box has traveled. That may be a
            // fraction of a cell, so round outward on both sides.
            let traveled_floor = |per_period: i64| (per_period * time).div_euclid(period);
            let traveled_ceil = |per_period: i64| -traveled_floor(-per_period);
            let top_left = (bounds.left() - traveled_ceil(dx), bounds.top() - traveled_ceil(dy));
            let bottom_right =
                (bounds.right() - traveled_floor(dx), bounds.bottom() - traveled_floor(dy));
            rect = rect.hull(Rect::from_corners(top_left, bottom_right));
        }
        Self { phases, displacement: (dx, dy), moving_box: MovingBox { rect, velocity } }
    }

    pub(crate) fn period(&self) -> Time {
        self.phases.len() as Time
    }

    /// Returns the public description of the object: its apgcode, name, period and displacement.
    ///
    /// `isometries` are the rotations and reflections under which the rule is symmetric.
    pub(crate) fn object(
        &self,
        epoch: Time,
        schedule: &RuleSchedule,
        isometries: &[Isometry],
        effort: &mut EffortTracker,
    ) -> Result<Object> {
        let mut encoder = ApgcodeEncoder::new(schedule, isometries);
        for (time, phase) in (epoch..).zip(&self.phases) {
            effort.charge_cells(ENCODING_COST_FACTOR * phase.population)?;
            encoder.add_phase(
                &Vec::from_iter(phase.cells(Point::default())),
                time,
                &mut effort.meter,
            )?;
        }
        let population = self.phases[0].population.into();
        let period = self.period() as u64;
        Ok(encoder.finish(&population, period, self.displacement))
    }

    /// Returns the index of the phase that is shown to the user as phase 0: the one with the fewest
    /// cells. A tie goes to the phase whose cells come first in reading order.
    pub(crate) fn canonical_phase(&self) -> Time {
        let fewest = self.phases.iter().map(|phase| phase.population).min();
        let candidates =
            (0..).zip(&self.phases).filter(|(_, phase)| Some(phase.population) == fewest);
        let shape = |phase: &PackedPhase| {
            Vec::from_iter(phase.cells(Point::new(-phase.bounds.left(), -phase.bounds.top())))
        };
        // An orbit has at least one phase, so the fallback of 0 is never used.
        candidates.min_by_key(|(_, phase)| shape(phase)).map_or(0, |(time, _)| time)
    }

    /// Returns the phase at `time` from the epoch, and the x and y offsets to add to its cells. The
    /// offsets are how far the object has moved in the whole periods up to that time.
    pub(crate) fn at(&self, time: Time) -> (&PackedPhase, i64, i64) {
        let periods = time.div_euclid(self.period());
        let phase = time.rem_euclid(self.period());
        let (dx, dy) = self.displacement;
        (&self.phases[phase as usize], periods * dx, periods * dy)
    }
}

/// A cache of the orbits of the shapes that are found at one epoch, so that each is traced once.
pub(crate) struct OrbitCache<'a> {
    epoch: Time,
    /// The longest period to look for.
    max_period: Time,
    schedule: &'a RuleSchedule,
    /// The orbit of each shape, or `None` if it did not repeat. A shape has its first cell at the
    /// origin.
    known: HashMap<Vec<Point>, Option<Rc<Orbit>>>,
    /// A reused buffer for the shape that is being looked up.
    shape: Vec<Point>,
}

impl<'a> OrbitCache<'a> {
    pub(crate) fn new(epoch: Time, max_period: Time, schedule: &'a RuleSchedule) -> Self {
        Self { epoch, max_period, schedule, known: HashMap::default(), shape: Vec::new() }
    }

    /// Empties the cache if it holds more than `max_shapes` shapes.
    pub(crate) fn clear_if_larger_than(&mut self, max_shapes: usize) {
        if self.known.len() > max_shapes {
            self.known.clear();
        }
    }

    /// Returns `cells` as an object at their position, or `None` if they do not repeat within the
    /// longest period when run alone. `cells` must be in reading order, and not empty.
    pub(crate) fn place(
        &mut self,
        cells: &[Point],
        effort: &mut EffortTracker,
    ) -> Result<Option<PlacedObject>> {
        let Self { epoch, max_period, schedule, known, shape } = self;
        let origin = cells[0];
        effort.meter.spend(LOOK_UP_WORK_PER_CELL * cells.len() as u64)?;
        shape.clear();
        shape.extend(moved(cells, -origin.x, -origin.y));
        let orbit = match known.get(shape) {
            Some(orbit) => orbit.clone(),
            None => {
                let orbit =
                    Orbit::trace(shape, *epoch, *max_period, schedule, effort)?.map(Rc::new);
                known.entry(shape.clone()).or_insert(orbit).clone()
            }
        };
        Ok(orbit.map(|orbit| PlacedObject { orbit, origin, age: 0 }))
    }
}
