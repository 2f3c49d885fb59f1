//! Finds the ships that are flying away from a soup (a small random pattern), removes them from its
//! board, and tracks them by arithmetic.
//!
//! Many soups emit gliders, which would soon reach the edge of the fixed-size board. A ship that is
//! alone moves predictably, so it does not need to be stepped. An escaped ship is *safe* for some
//! generations if no cell on the board can affect it in that time, even at the speed of light (one
//! cell per generation). A ship that is not safe for the next round (the 24 generations by which
//! boards advance) is put back on the board. So the result is always exact.
//!
//! Ships are searched for in the board's *outlying groups*: groups of cells that are separated from
//! the rest of the soup by a wide empty gap.

use super::classifier::CHECK_INTERVAL;
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{EffortTracker, OrbitCache, PlacedObject};
use crate::base::{INTERACTION_DISTANCE, MovingBox, Point, Rect, Result, cluster_cells};
use crate::census::boards::{Outline, SoupBoards};

/// The generations in two rounds.
const TWO_ROUNDS: u64 = CHECK_INTERVAL;

/// An outlying group is not searched for ships if both its width and its height exceed this.
const MAX_GROUP_THICKNESS: u128 = 48;

/// An outlying group or a cluster (see [`SHIP_CLUSTER_DISTANCE`]) with more cells than this is not
/// searched for ships.
const MAX_SHIP_CELLS: usize = 48;

/// A soup that reaches the edge of its board with more cells than this is most likely exploding. It
/// is neither searched for ships nor recentered.
const MAX_POPULATION_AT_EDGE: u64 = 4096;

/// Cells that are at most this far apart belong to one *cluster*, which is tested as a single ship.
/// If two ships that fly closer together were tracked separately, they could look as if they
/// collide.
const SHIP_CLUSTER_DISTANCE: u64 = 8;

/// Ships with a longer period than this stay on the board.
const MAX_SHIP_PERIOD: Time = 12;

/// The [`ShipFinder`] clears its cache when it holds more shapes than this.
const MAX_CACHED_SHAPES: usize = 1024;

/// Finds the spaceships among a list of cells. It caches the result for each shape that it tries.
pub(super) struct ShipFinder<'a> {
    cache: OrbitCache<'a>,
}

impl<'a> ShipFinder<'a> {
    pub(super) fn new(schedule: &'a RuleSchedule) -> Self {
        // Each shape is run from time 0.
        Self { cache: OrbitCache::new(0, MAX_SHIP_PERIOD, schedule) }
    }

    /// Splits `cells` into clusters, and returns the clusters that are spaceships when run alone.
    fn ships(
        &mut self,
        mut cells: Vec<Point>,
        effort: &mut EffortTracker,
    ) -> Result<Vec<PlacedObject>> {
        self.cache.clear_if_larger_than(MAX_CACHED_SHAPES);
        // Put no limit on the number of cells that may be stepped.
        effort.begin_attempt(u64::MAX);
        cells.sort_unstable();
        let Some(bounds) = Rect::bounding_box_of(cells.iter().copied()) else {
            return Ok(Vec::new());
        };
        // Cells in so small a box are certainly one cluster.
        let clusters = if bounds.width().max(bounds.height()) <= SHIP_CLUSTER_DISTANCE.into() {
            vec![cells]
        } else {
            cluster_cells(&cells, SHIP_CLUSTER_DISTANCE, &mut effort.meter)?.groups(cells)
        };
        let mut ships = Vec::new();
        for cluster in clusters.iter().filter(|cluster| cluster.len() <= MAX_SHIP_CELLS) {
            let object = self.cache.place(cluster, effort)?;
            ships.extend(object.filter(|object| object.orbit.displacement != (0, 0)));
        }
        Ok(ships)
    }
}

/// A ship that has been taken off its board.
struct OffBoardShip {
    /// The ship as it was at `escape_time`. Its methods count time from then.
    ship: PlacedObject,
    /// The soup's time when the ship was taken off the board.
    escape_time: Time,
    /// A box that moves with the ship and always contains it. This caches `ship.moving_box()`.
    moving_box: MovingBox,
    /// The ship's population, if its period divides a round, so that the population is the same
    /// after every round.
    fixed_population: Option<u64>,
}

impl OffBoardShip {
    fn new(ship: PlacedObject, escape_time: Time) -> Self {
        let period_divides_round = SoupBoards::ROUND_GENERATIONS as Time % ship.orbit.period() == 0;
        let fixed_population = period_divides_round.then(|| ship.population_at(0));
        Self { moving_box: ship.moving_box(), ship, escape_time, fixed_population }
    }

    fn cells_at(&self, time: Time) -> Vec<Point> {
        let mut cells = Vec::with_capacity(MAX_SHIP_CELLS);
        cells.extend(self.ship.cells_at(time - self.escape_time));
        cells
    }

    /// Returns a moving box that contains the ship from `time` on, and whose own time 0 is `time`.
    fn moving_box_at(&self, time: Time) -> MovingBox {
        let MovingBox { rect, velocity } = self.moving_box;
        let [x, y] = velocity.cells.map(|cells| cells * (time - self.escape_time) / velocity.time);
        // The division rounded the offset, so the box grows by one cell on each side.
        MovingBox { rect: rect.grown(1), velocity }.moved(Point::new(x, y))
    }

    /// Returns whether the ship stays safe from the cells that are within `bounds` at `time`, for
    /// the next `generations`, even if those cells spread at the speed of light.
    fn is_safe_from(&self, bounds: Rect, time: Time, generations: u64) -> bool {
        let MovingBox { rect, velocity } = self.moving_box;
        // No ship is faster than light, so the gap is smallest at the end of the interval.
        let travel_time = time + generations as Time - self.escape_time;
        // Whether a gap remains on one side of `bounds`. The ship moves away from that side by
        // `cells_away` cells in every `velocity.time` generations.
        let is_clear = |gap_at_escape: i64, cells_away: i64| {
            let gap_after_spread = gap_at_escape - (generations + INTERACTION_DISTANCE) as i64;
            // The sum is by how much the final gap exceeds the interaction distance, multiplied by
            // `velocity.time` to avoid a division.
            (cells_away >= 0) & (gap_after_spread * velocity.time + cells_away * travel_time > 0)
        };
        let [dx, dy] = velocity.cells;
        is_clear(rect.left() - bounds.right(), dx)
            | is_clear(bounds.left() - rect.right(), -dx)
            | is_clear(rect.top() - bounds.bottom(), dy)
            | is_clear(bounds.top() - rect.bottom(), -dy)
    }
}

/// The escaped ships of one soup. No two of them ever come close enough to interact.
#[derive(Default)]
pub(super) struct OffBoardShips {
    ships: Vec<OffBoardShip>,
    /// Up to this time, no cell on the board can affect one of the ships or reach the board's edge.
    safe_until: Time,
}

impl OffBoardShips {
    /// Returns whether the soup can run another round from `time` without an
    /// [`update`](Self::update).
    pub(super) fn is_safe_at(&self, time: Time) -> bool {
        time + SoupBoards::ROUND_GENERATIONS as Time <= self.safe_until
    }

    /// Returns the total population of the ships at `time`, which must be the end of a round.
    pub(super) fn population_at(&self, time: Time) -> u64 {
        let population = |escaped: &OffBoardShip| {
            escaped
                .fixed_population
                .unwrap_or_else(|| escaped.ship.population_at(time - escaped.escape_time))
        };
        self.ships.iter().map(population).sum()
    }

    /// Returns a list of cells for each ship, at `time`.
    pub(super) fn cells_at(&self, time: Time) -> impl Iterator<Item = Vec<Point>> {
        self.ships.iter().map(move |escaped| escaped.cells_at(time))
    }

    /// Removes the departing ships from the board, and puts back any that are not safe. Returns
    /// whether the soup fits on the board for another round. `outline` says where the board's live
    /// cells currently are.
    pub(super) fn update(
        &mut self,
        boards: &mut SoupBoards,
        board: usize,
        mut outline: Outline,
        time: Time,
        ship_finder: &mut ShipFinder,
        effort: &mut EffortTracker,
    ) -> Result<bool> {
        let is_thin = |group: &Rect| group.width().min(group.height()) <= MAX_GROUP_THICKNESS;
        for group in outline.outlying_groups().filter(is_thin) {
            if boards.has_changed_within(board, group)
                && let cells = boards.cells(board, group)
                && cells.len() <= MAX_SHIP_CELLS
                && let ships = ship_finder.ships(cells, effort)?
                && !ships.is_empty()
            {
                self.take_off_board(ships, boards, board, time);
                outline = boards.outline(board);
            }
        }
        let fits = self.put_back_unsafe_ships(boards, board, outline, time);
        if fits {
            return Ok(true);
        }
        // The soup is about to outgrow its board. Ships that follow each other closely leave no
        // gap, so they are in no outlying group. Searching all the cells for them is slow, but far
        // faster than moving the soup to a general-purpose `Universe`.
        let outline = boards.outline(board);
        if outline.population > MAX_POPULATION_AT_EDGE {
            return Ok(false);
        }
        let cells = outline.bounds().map_or(Vec::new(), |bounds| boards.cells(board, bounds));
        self.take_off_board(ship_finder.ships(cells, effort)?, boards, board, time);
        let outline = boards.outline(board);
        Ok(self.put_back_unsafe_ships(boards, board, outline, time))
    }

    /// Moves a soup that has reached one side of its board to the center, together with its escaped
    /// ships. Returns the offset by which it moved, or `None` if the soup is too large for that to
    /// help.
    pub(super) fn recenter(
        &mut self,
        boards: &mut SoupBoards,
        board: usize,
        time: Time,
    ) -> Option<Point> {
        let outline = boards.outline(board);
        let bounds = outline.bounds().filter(|_| outline.population <= MAX_POPULATION_AT_EDGE)?;
        let unsafe_ships = self
            .ships
            .iter()
            .filter(|escaped| !escaped.is_safe_from(bounds, time, SoupBoards::ROUND_GENERATIONS));
        // The box around the soup and the ships that will have to be put back.
        let needed =
            unsafe_ships.fold(bounds, |all, escaped| all.hull(escaped.moving_box_at(time).rect));
        let spare_cells =
            SoupBoards::safe_area().width().checked_sub(needed.width().max(needed.height()))?;
        // Moving is worthwhile only if the soup can then spread on both sides for a round, at one
        // cell per generation.
        if spare_cells < TWO_ROUNDS.into() {
            return None;
        }
        let offset = Point::new(
            -needed.left().midpoint(needed.right()),
            -needed.top().midpoint(needed.bottom()),
        );
        let mut cells = boards.cells(board, bounds);
        for cell in &mut cells {
            *cell = Point::new(cell.x + offset.x, cell.y + offset.y);
        }
        boards.clear(board);
        boards.add_cells(board, &cells);
        for escaped in &mut self.ships {
            escaped.ship.move_by(offset);
            escaped.moving_box = escaped.moving_box.moved(offset);
        }
        Some(offset)
    }

    /// Puts back on the board each ship that is not safe for the next round, and updates
    /// `safe_until`. Returns whether the soup, with those ships, fits on the board for another
    /// round.
    pub(super) fn put_back_unsafe_ships(
        &mut self,
        boards: &mut SoupBoards,
        board: usize,
        mut outline: Outline,
        time: Time,
    ) -> bool {
        self.safe_until = time;
        while let Some(bounds) = outline.bounds() {
            // If everything is safe for two rounds, the next update can be skipped. The safe area
            // is the square in which a board's cells must start a round, so it already allows for
            // one round of growth.
            if self.ships.iter().all(|escaped| escaped.is_safe_from(bounds, time, TWO_ROUNDS))
                && SoupBoards::safe_area()
                    .contains_rect(bounds.grown(TWO_ROUNDS - SoupBoards::ROUND_GENERATIONS))
            {
                self.safe_until = time + TWO_ROUNDS as Time;
                return true;
            }
            let is_unsafe = |escaped: &OffBoardShip| {
                !escaped.is_safe_from(bounds, time, SoupBoards::ROUND_GENERATIONS)
            };
            let Some(index) = self.ships.iter().position(is_unsafe) else {
                return SoupBoards::safe_area().contains_rect(bounds);
            };
            if !SoupBoards::safe_area().contains_rect(self.ships[index].moving_box_at(time).rect) {
                return false;
            }
            // A ship that is put back enlarges the soup, which may make other ships unsafe.
            boards.add_cells(board, &self.ships.swap_remove(index).cells_at(time));
            outline = boards.outline(board);
        }
        // The board is empty, so nothing can disturb the ships.
        true
    }

    /// Takes each of `ships` off the board, unless it would ever meet a ship that has already
    /// escaped.
    fn take_off_board(
        &mut self,
        ships: Vec<PlacedObject>,
        boards: &mut SoupBoards,
        board: usize,
        time: Time,
    ) {
        for ship in ships {
            let meets = |other: &OffBoardShip| {
                ship.moving_box().times_near(&other.moving_box_at(time), 0, i128::MAX).is_some()
            };
            if !self.ships.iter().any(meets) {
                let escaped = OffBoardShip::new(ship, time);
                boards.remove_cells(board, &escaped.cells_at(time));
                self.ships.push(escaped);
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
    fn a_recentered_soup_evolves_as_it_would_have_in_place() -> Result<()> {
        // A glider leaves to the southeast. A blinker lies by the west edge, with an R-pentomino
        // near it.
        let glider = [(61, 60), (62, 61), (60, 62), (61, 62), (62, 62)];
        let blinker = [(-220, 0), (-220, 1), (-220, 2)];
        let pentomino = [(-179, 0), (-178, 0), (-180, 1), (-179, 1), (-179, 2)];
        let cells = Vec::from_iter(
            [&glider[..], &blinker, &pentomino].concat().into_iter().map(Point::from),
        );
        let mut reference = SparseBoard::from_iter(cells.iter().copied());
        let budget = Budget::new();
        let schedule = RuleSchedule::new(&Pattern::default())?;
        let mut boards = SoupBoards::new(&reference.rule(), &Meter::new(&budget))?;
        // The index of the board is arbitrary.
        let board = 2;
        let time = 0;
        boards.add_cells(board, &cells);
        let mut escaped_ships = OffBoardShips::default();
        let outline = boards.outline(board);
        let effort = &mut EffortTracker::new(&budget);
        let ship_finder = &mut ShipFinder::new(&schedule);
        assert!(escaped_ships.update(&mut boards, board, outline, time, ship_finder, effort)?);
        assert_eq!(escaped_ships.population_at(time), 5);

        let offset = escaped_ships.recenter(&mut boards, board, time).expect("it is small");
        assert!(offset.x > 150);
        boards.advance(&mut effort.meter)?;
        reference.advance(SoupBoards::ROUND_GENERATIONS)?;
        let mut found = boards.cells(board, SoupBoards::safe_area());
        found.extend(escaped_ships.cells_at(SoupBoards::ROUND_GENERATIONS as Time).flatten());
        let moved_back = found.iter().map(|cell| Point::new(cell.x - offset.x, cell.y - offset.y));
        assert_eq!(BTreeSet::from_iter(moved_back), BTreeSet::from_iter(reference.iter()));
        Ok(())
    }
}
