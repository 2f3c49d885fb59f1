//! Objects in their places, as a user sees them.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::apgcode::Isometry;
use super::cell_list::{RuleSchedule, Time};
use super::object::Object;
use super::scene::{Effort, Placed};
use crate::base::{Bounds, Coordinate, HashMap, Result};

/// One object where it lies.
///
/// It prints as `glider (xq4_153) at (3, -7), phase 2, moving (-1, 1) every 4`.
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
    /// What it is. The [displacement](Object::displacement) is the way that this one is heading.
    pub fn object(&self) -> &Object {
        &self.object
    }

    /// The smallest rectangle around its cells, in this phase.
    pub fn bounds(&self) -> Bounds {
        Bounds {
            x: self.x.clone(),
            y: self.y.clone(),
            width: self.width.into(),
            height: self.height.into(),
        }
    }

    /// The generations since it was in phase 0. As it faces, that is the phase with the fewest cells, and of
    /// those the one whose cells come first in reading order.
    pub fn phase(&self) -> u64 {
        self.phase
    }

    /// Moves it by the corner of `bounds`.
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

/// Objects that were placed at `epoch`, as they are at `time`, in the reading order of their corners.
pub(super) fn sightings(
    objects: &[Placed],
    (epoch, time): (Time, Time),
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Vec<Sighting>> {
    let mut order = Vec::from_iter(objects.iter().map(|it| (it.bounds_at(time - epoch), it)));
    effort.meter.sort_by_key(&mut order, &|(bounds, _)| {
        (bounds.top(), bounds.left(), bounds.bottom(), bounds.right())
    })?;
    let (isometries, mut kinds, mut sightings) =
        (Isometry::of(schedule), HashMap::default(), Vec::new());
    for (bounds, Placed { orbit, age, .. }) in order {
        if !kinds.contains_key(&Rc::as_ptr(orbit)) {
            let object = orbit.object(epoch, schedule, &isometries, effort)?;
            kinds.insert(Rc::as_ptr(orbit), (object, orbit.least_phase()));
        }
        let (object, least) = &kinds[&Rc::as_ptr(orbit)];
        effort.keep(size_of::<Sighting>() + object.apgcode.len())?;
        sightings.push(Sighting {
            object: object.clone(),
            x: bounds.left().into(),
            y: bounds.top().into(),
            width: bounds.width() as u64,
            height: bounds.height() as u64,
            phase: (age + time - epoch - least).rem_euclid(orbit.period()) as u64,
        });
    }
    Ok(sightings)
}
