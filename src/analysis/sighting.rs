//! [`Sighting`], the public description of one object at its position in a pattern.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::apgcode::Isometry;
use super::cell_list::{RuleSchedule, Time};
use super::object::Object;
use super::scene::{EffortTracker, PlacedObject};
use crate::base::{Bounds, Coordinate, HashMap, Result};

/// One object in a pattern, with its position and phase.
///
/// It prints as `glider (xq4_153) at (3, -7), phase 2, moving (-1, 1) every 4`.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::objects;
///
/// let inventory = objects(&"5b2o$5b2o!".parse::<Pattern>()?)?;
/// let block = &inventory.objects()[0];
/// assert_eq!(block.bounds().x, 5);
/// assert_eq!(block.to_string(), "block (xs4_33) at (5, 0)");
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    object: Object,
    x: Coordinate,
    y: Coordinate,
    width: u64,
    height: u64,
    phase: u64,
}

impl Sighting {
    /// Returns the object. Its [displacement](Object::displacement) is the direction in which this
    /// copy travels.
    pub fn object(&self) -> &Object {
        &self.object
    }

    /// Returns the bounding box of the object in its current phase.
    pub fn bounds(&self) -> Bounds {
        Bounds {
            x: self.x.clone(),
            y: self.y.clone(),
            width: self.width.into(),
            height: self.height.into(),
        }
    }

    /// Returns the number of generations since the object was in phase 0.
    ///
    /// Phase 0 is the phase with the fewest cells. A tie goes to the phase whose cells come first
    /// in reading order, in the object's current orientation.
    pub fn phase(&self) -> u64 {
        self.phase
    }

    /// Adds the top-left corner of `bounds` to the position. If a pattern was moved to the origin
    /// for an analysis, passing its original bounding box undoes that move.
    pub(super) fn move_by(&mut self, bounds: &Bounds) {
        (self.x, self.y) = (&self.x + &bounds.x, &self.y + &bounds.y);
    }
}

impl fmt::Display for Sighting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { object: Object { apgcode, period, displacement, name }, x, y, phase, .. } = self;
        match name {
            Some(name) => write!(formatter, "{name} ({apgcode}) at ({x}, {y})")?,
            None => write!(formatter, "{apgcode} at ({x}, {y})")?,
        }
        if *period > 1 {
            write!(formatter, ", phase {phase}")?;
        }
        if *displacement != (0, 0) {
            write!(formatter, ", moving {displacement:?} every {period}")?;
        }
        Ok(())
    }
}

/// Describes `objects`, which were placed at the time `epoch`, as they are at `time`. The result is
/// in the reading order of their top-left corners.
pub(super) fn sightings(
    objects: &[PlacedObject],
    epoch: Time,
    time: Time,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Vec<Sighting>> {
    let mut order =
        Vec::from_iter(objects.iter().map(|object| (object.bounds_at(time - epoch), object)));
    effort.meter.sort_by_key(&mut order, &|(bounds, _)| {
        (bounds.top(), bounds.left(), bounds.bottom(), bounds.right())
    })?;
    let isometries = Isometry::symmetries_of(schedule);
    // Objects of one shape share an orbit (their list of phases), so each orbit is described once.
    let mut by_orbit = HashMap::default();
    let mut sightings = Vec::new();
    for (bounds, PlacedObject { orbit, age, .. }) in order {
        if !by_orbit.contains_key(&Rc::as_ptr(orbit)) {
            let object = orbit.object(epoch, schedule, &isometries, effort)?;
            by_orbit.insert(Rc::as_ptr(orbit), (object, orbit.canonical_phase()));
        }
        let (object, phase_zero) = &by_orbit[&Rc::as_ptr(orbit)];
        // The object was in its orbit's first phase `age` generations before `epoch`.
        let time_in_orbit = age + time - epoch;
        effort.charge_memory(size_of::<Sighting>() + object.apgcode.len())?;
        sightings.push(Sighting {
            object: object.clone(),
            x: bounds.left().into(),
            y: bounds.top().into(),
            width: bounds.width() as u64,
            height: bounds.height() as u64,
            phase: (time_in_orbit - phase_zero).rem_euclid(orbit.period()) as u64,
        });
    }
    Ok(sightings)
}
