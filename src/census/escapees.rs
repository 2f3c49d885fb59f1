//! Ships that have left a soup, and are followed by arithmetic for as long as nothing can reach them.

use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{Effort, Orbits, Placed};
use crate::base::{MovingBox, Point, REACH, Rect, Result, connect};
use crate::census::pens::{Outline, Pens};

/// A fringe that is deeper is not worth a look.
const DEEPEST_FRINGE: u128 = 48;

/// Nor is a fringe or a cluster that has more cells.
const MOST_CELLS: usize = 48;

/// A soup that reaches the rim with more cells is most likely exploding, and is not searched for ships.
const MOST_CELLS_AT_THE_RIM: u64 = 4096;

/// Cells that are at most this far apart are taken for one ship. Two ships that fly closer together could not be
/// told from two that meet.
const SHIP_REACH: u64 = 8;

/// Slower ships stay in the pen.
const LONGEST_PERIOD: Time = 12;

/// When so many shapes have been tried, they are forgotten.
const MOST_SHAPES: usize = 1024;

/// Finds the ships among some cells.
pub(super) struct Lookout<'a>(Orbits<'a>);

impl<'a> Lookout<'a> {
    pub(super) fn new(schedule: &'a RuleSchedule) -> Self {
        Self(Orbits::new(0, LONGEST_PERIOD, schedule))
    }

    fn ships(&mut self, mut cells: Vec<Point>, effort: &mut Effort) -> Result<Vec<Placed>> {
        self.0.forget_past(MOST_SHAPES);
        effort.begin(u64::MAX);
        cells.sort_unstable();
        let Some(bounds) = Rect::around(cells.iter().copied()) else { return Ok(Vec::new()) };
        let clusters = match bounds.width().max(bounds.height()) <= SHIP_REACH.into() {
            true => vec![cells],
            false => connect(&cells, SHIP_REACH, &mut effort.meter)?.groups(cells),
        };
        let mut ships = Vec::new();
        for cluster in clusters.iter().filter(|cluster| cluster.len() <= MOST_CELLS) {
            let object = self.0.place(cluster, effort)?;
            ships.extend(object.filter(|object| object.orbit.displacement != (0, 0)));
        }
        Ok(ships)
    }
}

struct Escapee {
    ship: Placed,
    epoch: Time,
    /// The ship's hull at the epoch and, if it is the same after every leg, its population. They are needed often.
    hull: MovingBox,
    steady_population: Option<u64>,
}

impl Escapee {
    fn new(ship: Placed, epoch: Time) -> Self {
        let is_steady = Pens::LEG as Time % ship.orbit.period() == 0;
        let steady_population = is_steady.then(|| ship.population_at(0));
        Self { hull: ship.hull(), ship, epoch, steady_population }
    }

    /// A box that holds it from `time` on.
    fn hull_at(&self, time: Time) -> MovingBox {
        let hull @ MovingBox { velocity, .. } = self.hull;
        let [x, y] = velocity.cells.map(|cells| cells * (time - self.epoch) / velocity.time);
        // The move was rounded.
        MovingBox { rect: hull.rect.grown(1), velocity }.moved(Point::new(x, y))
    }

    /// Whether no cell within `bounds` at `time`, even at the speed of light, can reach it in a leg.
    fn is_safe_from(&self, bounds: Rect, time: Time) -> bool {
        let MovingBox { rect, velocity } = self.hull;
        // No ship is faster than light, so it is at its nearest when the leg ends.
        let travel_time = time + Pens::LEG as Time - self.epoch;
        let is_clear = |gap_at_epoch: i64, cells_away: i64| {
            let lead = gap_at_epoch - (Pens::LEG + REACH) as i64;
            (cells_away >= 0) & (lead * velocity.time + cells_away * travel_time > 0)
        };
        let [dx, dy] = velocity.cells;
        is_clear(rect.left() - bounds.right(), dx)
            | is_clear(bounds.left() - rect.right(), -dx)
            | is_clear(rect.top() - bounds.bottom(), dy)
            | is_clear(bounds.top() - rect.bottom(), -dy)
    }
}

/// Those of one soup. No two of them ever come within reach.
#[derive(Default)]
pub(super) struct Escapees(Vec<Escapee>);

impl Escapees {
    pub(super) fn population_at(&self, time: Time) -> u64 {
        let population = |it: &Escapee| {
            it.steady_population.unwrap_or_else(|| it.ship.population_at(time - it.epoch))
        };
        self.0.iter().map(population).sum()
    }

    /// The cells of each.
    pub(super) fn cells_at(&self, time: Time) -> impl Iterator<Item = Vec<Point>> {
        self.0.iter().map(move |it| it.ship.cells_at(time - it.epoch).collect())
    }

    /// Takes out of a pen the ships that are leaving, and puts back any that are not safe. Returns
    /// whether the soup can go on there for another leg.
    pub(super) fn update(
        &mut self,
        (pens, pen): (&mut Pens, usize),
        mut outline: Outline,
        time: Time,
        lookout: &mut Lookout,
        effort: &mut Effort,
    ) -> Result<bool> {
        for fringe in outline.fringes().filter(|it| it.width().min(it.height()) <= DEEPEST_FRINGE) {
            if pens.has_changed_within(pen, fringe)
                && let cells = pens.cells(pen, fringe)
                && cells.len() <= MOST_CELLS
                && let ships = lookout.ships(cells, effort)?
                && !ships.is_empty()
            {
                self.take(ships, (pens, pen), time);
                outline = pens.outline(pen);
            }
        }
        if self.put_back_the_unsafe((pens, pen), outline, time) {
            return Ok(true);
        }
        // Ships that follow each other closely leave no gap, and so are in no fringe. To look at every cell is slow,
        // but far quicker than to go on without a pen.
        let outline = pens.outline(pen);
        if outline.population > MOST_CELLS_AT_THE_RIM {
            return Ok(false);
        }
        let cells = outline.bounds().map_or(Vec::new(), |all| pens.cells(pen, all));
        self.take(lookout.ships(cells, effort)?, (pens, pen), time);
        let outline = pens.outline(pen);
        Ok(self.put_back_the_unsafe((pens, pen), outline, time))
    }

    /// Returns whether the pen has room for those ships, and for another leg.
    fn put_back_the_unsafe(
        &mut self,
        (pens, pen): (&mut Pens, usize),
        mut outline: Outline,
        time: Time,
    ) -> bool {
        while let Some(bounds) = outline.bounds() {
            let Some(index) = self.0.iter().position(|it| !it.is_safe_from(bounds, time)) else {
                return Pens::room().contains_rect(bounds);
            };
            if !Pens::room().contains_rect(self.0[index].hull_at(time).rect) {
                return false;
            }
            let Escapee { ship, epoch, .. } = self.0.swap_remove(index);
            pens.set(pen, &Vec::from_iter(ship.cells_at(time - epoch)), true);
            outline = pens.outline(pen);
        }
        true
    }

    /// Takes out of a pen each of `ships` that can never meet one that is out already.
    fn take(&mut self, ships: Vec<Placed>, (pens, pen): (&mut Pens, usize), time: Time) {
        for ship in ships {
            let meets = |other: &Escapee| {
                ship.hull().times_near(&other.hull_at(time), 0, i128::MAX).is_some()
            };
            if !self.0.iter().any(meets) {
                pens.set(pen, &Vec::from_iter(ship.cells_at(0)), false);
                self.0.push(Escapee::new(ship, time));
            }
        }
    }
}
