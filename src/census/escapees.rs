//! Ships that have left a soup, and are followed by arithmetic for as long as nothing can reach them.

use super::judge::LOOK;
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

    fn cells_at(&self, time: Time) -> Vec<Point> {
        let mut cells = Vec::with_capacity(MOST_CELLS);
        cells.extend(self.ship.cells_at(time - self.epoch));
        cells
    }

    /// A box that holds it from `time` on.
    fn hull_at(&self, time: Time) -> MovingBox {
        let hull @ MovingBox { velocity, .. } = self.hull;
        let [x, y] = velocity.cells.map(|cells| cells * (time - self.epoch) / velocity.time);
        // The move was rounded.
        MovingBox { rect: hull.rect.grown(1), velocity }.moved(Point::new(x, y))
    }

    /// Whether no cell within `bounds` at `time`, even at the speed of light, can reach it in so many `generations`.
    fn is_safe_from(&self, bounds: Rect, time: Time, generations: u64) -> bool {
        let MovingBox { rect, velocity } = self.hull;
        // No ship is faster than light, so it is at its nearest at the end of that time.
        let travel_time = time + generations as Time - self.epoch;
        let is_clear = |gap_at_epoch: i64, cells_away: i64| {
            let lead = gap_at_epoch - (generations + REACH) as i64;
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
pub(super) struct Escapees {
    ships: Vec<Escapee>,
    /// Up to this time, no cell in the pen can reach one of the ships or the rim.
    safe_until: Time,
}

impl Escapees {
    /// Whether the soup can go on for another leg from `time`, with no [`update`](Self::update).
    pub(super) fn is_safe_at(&self, time: Time) -> bool {
        time + Pens::LEG as Time <= self.safe_until
    }

    pub(super) fn population_at(&self, time: Time) -> u64 {
        let population = |it: &Escapee| {
            it.steady_population.unwrap_or_else(|| it.ship.population_at(time - it.epoch))
        };
        self.ships.iter().map(population).sum()
    }

    /// The cells of each.
    pub(super) fn cells_at(&self, time: Time) -> impl Iterator<Item = Vec<Point>> {
        self.ships.iter().map(move |it| it.cells_at(time))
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

    /// Moves a soup that has reached one side of its pen to the middle, with its ships. Returns how far it moved,
    /// or `None` if it is too large for that to help.
    pub(super) fn recenter(
        &mut self,
        (pens, pen): (&mut Pens, usize),
        time: Time,
    ) -> Option<Point> {
        let outline = pens.outline(pen);
        let bounds = outline.bounds().filter(|_| outline.population <= MOST_CELLS_AT_THE_RIM)?;
        let unsafe_ships = self.ships.iter().filter(|it| !it.is_safe_from(bounds, time, Pens::LEG));
        let needed = unsafe_ships.fold(bounds, |all, it| all.hull(it.hull_at(time).rect));
        let spare = Pens::room().width().checked_sub(needed.width().max(needed.height()))?;
        if spare < LOOK.into() {
            return None;
        }
        let offset = Point::new(
            -needed.left().midpoint(needed.right()),
            -needed.top().midpoint(needed.bottom()),
        );
        let mut cells = pens.cells(pen, bounds);
        for cell in &mut cells {
            *cell = Point::new(cell.x + offset.x, cell.y + offset.y);
        }
        pens.clear(pen);
        pens.set(pen, &cells, true);
        for escapee in &mut self.ships {
            escapee.ship.move_by(offset);
            escapee.hull = escapee.hull.moved(offset);
        }
        Some(offset)
    }

    /// Returns whether the pen has room for those ships, and for another leg.
    pub(super) fn put_back_the_unsafe(
        &mut self,
        (pens, pen): (&mut Pens, usize),
        mut outline: Outline,
        time: Time,
    ) -> bool {
        self.safe_until = time;
        while let Some(bounds) = outline.bounds() {
            if self.ships.iter().all(|it| it.is_safe_from(bounds, time, LOOK))
                && Pens::room().contains_rect(bounds.grown(LOOK - Pens::LEG))
            {
                self.safe_until = time + LOOK as Time;
                return true;
            }
            let is_unsafe = |it: &Escapee| !it.is_safe_from(bounds, time, Pens::LEG);
            let Some(index) = self.ships.iter().position(is_unsafe) else {
                return Pens::room().contains_rect(bounds);
            };
            if !Pens::room().contains_rect(self.ships[index].hull_at(time).rect) {
                return false;
            }
            pens.set(pen, &self.ships.swap_remove(index).cells_at(time), true);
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
            if !self.ships.iter().any(meets) {
                let escapee = Escapee::new(ship, time);
                pens.set(pen, &escapee.cells_at(time), false);
                self.ships.push(escapee);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::Meter;
    use crate::{Budget, Pattern, SparseBoard};

    #[test]
    fn a_soup_that_is_moved_to_the_middle_goes_on_as_it_would_have() -> Result<()> {
        // A glider leaves to the southeast. A blinker lies by the west rim, and an R-pentomino is near that.
        let glider = [(61, 60), (62, 61), (60, 62), (61, 62), (62, 62)];
        let blinker = [(-220, 0), (-220, 1), (-220, 2)];
        let pentomino = [(-179, 0), (-178, 0), (-180, 1), (-179, 1), (-179, 2)];
        let cells = Vec::from_iter(
            [&glider[..], &blinker, &pentomino].concat().into_iter().map(Point::from),
        );
        let mut board = SparseBoard::from_iter(cells.iter().copied());
        let budget = Budget::new();
        let schedule = RuleSchedule::new(&Pattern::default())?;
        let mut pens = Pens::new(&board.rule(), &Meter::new(&budget))?;
        pens.set(2, &cells, true);
        let mut escapees = Escapees::default();
        let outline = pens.outline(2);
        let effort = &mut Effort::new(&budget);
        assert!(escapees.update(
            (&mut pens, 2),
            outline,
            0,
            &mut Lookout::new(&schedule),
            effort
        )?);
        assert_eq!(escapees.population_at(0), 5);

        let offset = escapees.recenter((&mut pens, 2), 0).expect("it is small");
        assert!(offset.x > 150);
        pens.advance(&mut effort.meter)?;
        board.advance(Pens::LEG)?;
        let mut found = pens.cells(2, Pens::room());
        found.extend(escapees.cells_at(Pens::LEG as Time).flatten());
        let moved_back = found.iter().map(|cell| Point::new(cell.x - offset.x, cell.y - offset.y));
        assert_eq!(BTreeSet::from_iter(moved_back), BTreeSet::from_iter(board.iter()));
        Ok(())
    }
}
