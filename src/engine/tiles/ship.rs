//! Recognizes a small spaceship, and computes its cells at any later time without stepping it.
//!
//! A *cycle* is eight generations, and only ships whose period divides a cycle are recognized. A
//! ship's phases are stored for one cycle. Every later generation is one of those phases, moved.
//! [`escaped`](super::escaped) uses this to track the ships that it removes from the tiles.
//!
//! A *cluster* is a group of nearby live cells, which may be a ship. A *pass* advances the tiles by
//! up to [`MARGIN`] (four) generations.

use std::convert::Infallible;

use super::tile::MARGIN;
use crate::base::{INTERACTION_DISTANCE, MovingBox, Point, Rect, Velocity, set_bit_indexes};
use crate::engine::kernel::{Isa, KernelJob, Lanes, Program};
use crate::engine::recurrence::{Recurrence, RecurrenceLimits, find_recurrence};

/// The largest width or height of a ship, in cells.
const MAX_SIDE: u128 = 32;

/// The empty columns to the left of a cluster in its [`ShipWindow`], and the empty rows above it.
/// The other sides have at least as many, so the cluster cannot reach the edge within a cycle.
const WINDOW_PADDING: i64 = 16;

/// A ship is tracked until it comes within this many cells of the limits of `i64`.
const I64_CLEARANCE: i128 = 256;

/// The generations in a cycle.
const CYCLE: i128 = 8;

/// A spaceship whose period divides a cycle. All times are in generations, on the clock of
/// [`EscapedShips`](super::escaped::EscapedShips).
pub(super) struct SmallShip {
    /// The time at which the first cycle began.
    start_time: i128,
    /// The live cells in each generation of the first cycle.
    phases: Vec<Vec<Point>>,
    /// The bounding box of the first two cycles. It contains the ship throughout any pass that
    /// starts in the first cycle.
    first_swept_box: Rect,
    /// How far the ship moves right and down in one cycle, in cells.
    velocity: [i128; 2],
}

impl SmallShip {
    /// Runs `cells` in isolation, and returns them as a ship if they move with a period that
    /// divides a cycle. Also returns `None` if they are too large or too near the limits of `i64`.
    ///
    /// `cells` must be in reading order. `now` is the current time, and `odd` is whether the
    /// current generation is odd.
    pub(super) fn recognize(
        cells: &[Point],
        now: i128,
        program: &Program,
        isa: Isa,
        odd: bool,
    ) -> Option<Self> {
        let mut window = ShipWindow::around(cells)?;
        let limits = RecurrenceLimits {
            max_period: CYCLE as i64,
            // If odd and even generations step differently, only an even period is a true repeat.
            period_multiple: if program.alternates() { 2 } else { 1 },
            max_cells: usize::MAX,
        };
        let mut phases = Vec::new();
        // The closure cannot fail, so the result is always `Ok`.
        let Ok(found) = find_recurrence(cells, limits, |age, cells| {
            phases.push(cells.to_vec());
            isa.run(StepShipWindow { rows: &mut window.rows, program, odd: odd ^ (age % 2 == 1) });
            Ok::<_, Infallible>(window.cells())
        });
        let Recurrence { period, displacement: (right, down) } = found?;
        if (right, down) == (0, 0) || CYCLE as i64 % period != 0 {
            return None;
        }
        // A cycle may span several periods. Each remaining phase is an earlier one, moved.
        for earlier in 0..(CYCLE as i64 - period) as usize {
            let moved =
                phases[earlier].iter().map(|cell| Point::new(cell.x + right, cell.y + down));
            phases.push(moved.collect());
        }
        let periods = CYCLE as i64 / period;
        let (dx, dy) = (periods * right, periods * down);
        let two_cycles =
            phases.iter().flatten().flat_map(|&cell| [Some(cell), cell.checked_add(dx, dy)]);
        let ship = Self {
            start_time: now,
            first_swept_box: Rect::bounding_box_of(two_cycles.flatten())?,
            phases,
            velocity: [dx.into(), dy.into()],
        };
        // Reject a ship that is so near the limits of `i64` that it would soon have to be put back
        // in the tiles. Here `I64_CLEARANCE` doubles as a number of cycles, to define "soon".
        (ship.last_time() > now + CYCLE * I64_CLEARANCE).then_some(ship)
    }

    /// Returns the offset by which the completed cycles have moved the ship at `now`, and the cells
    /// of its current phase without that offset.
    fn offset_and_phase(&self, now: i128) -> ([i128; 2], &[Point]) {
        let age = (now - self.start_time) as u128;
        let cycles = age / CYCLE as u128;
        let phase = age % CYCLE as u128;
        (self.velocity.map(|speed| speed * cycles as i128), &self.phases[phase as usize])
    }

    /// Returns the live cells at `now`, which must be at most one pass after
    /// [`last_time`](Self::last_time).
    pub(super) fn cells(&self, now: i128) -> impl ExactSizeIterator<Item = Point> {
        let ([dx, dy], cells) = self.offset_and_phase(now);
        cells.iter().map(move |cell| {
            Point::new((dx + i128::from(cell.x)) as i64, (dy + i128::from(cell.y)) as i64)
        })
    }

    /// Returns `[[left, right], [top, bottom]]` of a box that contains the ship for a cycle from
    /// `now`.
    #[inline]
    fn swept_box(&self, now: i128) -> [[i128; 2]; 2] {
        let ([dx, dy], _) = self.offset_and_phase(now);
        let [[left, right], [top, bottom]] = self.first_swept_box.spans();
        [[left + dx, right + dx], [top + dy, bottom + dy]]
    }

    /// Returns the ship's *lead*: how many cells it stays ahead of the box `others` during the next
    /// pass, along an axis on which it moves. Takes the larger value if it moves along both. The
    /// lead is zero or negative if the ship is not past the box.
    pub(super) fn lead(&self, others: Rect, now: i128) -> i128 {
        let swept = self.swept_box(now);
        let others = others.spans();
        let lead_along = |axis: usize| {
            let [ship_min, ship_max] = swept[axis];
            let [others_min, others_max] = others[axis];
            match self.velocity[axis] {
                0 => i128::MIN,
                1.. => ship_min - others_max,
                _ => others_min - ship_max,
            }
        };
        lead_along(0).max(lead_along(1))
    }

    /// The smallest lead at which no other cell can affect the ship within one pass. Other cells
    /// spread by at most `MARGIN` in a pass, and must then still be farther away than
    /// `INTERACTION_DISTANCE`.
    pub(super) const SAFE_LEAD: i128 = MARGIN as i128 + INTERACTION_DISTANCE as i128 + 1;

    /// Returns the last time at which the ship is still safely within the range of `i64`.
    pub(super) fn last_time(&self) -> i128 {
        let swept = self.first_swept_box.spans();
        let world = Rect::ALL.spans();
        let cycles_along = |axis: usize| {
            let [ship_min, ship_max] = swept[axis];
            let [world_min, world_max] = world[axis];
            match self.velocity[axis] {
                // An axis on which the ship does not move sets no limit.
                0 => u64::MAX.into(),
                speed @ 1.. => (world_max - I64_CLEARANCE - ship_max) / speed,
                speed => (world_min + I64_CLEARANCE - ship_min) / speed,
            }
        };
        self.start_time + CYCLE * cycles_along(0).min(cycles_along(1))
    }

    /// Returns whether the two ships could touch at `now` or later.
    pub(super) fn may_meet(&self, other: &Self, now: i128) -> bool {
        // Time 0 of the moving boxes is `now`.
        self.moving_box(now).times_near(&other.moving_box(now), 0, i128::MAX).is_some()
    }

    /// Returns a moving box that contains the ship for a cycle from `now`. Its unit of time is one
    /// cycle.
    fn moving_box(&self, now: i128) -> MovingBox {
        let [[left, right], [top, bottom]] =
            self.swept_box(now).map(|span| span.map(|line| line as i64));
        let velocity = Velocity { cells: self.velocity.map(|speed| speed as i64), time: 1 };
        MovingBox { rect: Rect::from_corners((left, top), (right, bottom)), velocity }
    }
}

/// A square of 64x64 cells, in which the kernel steps a cluster alone.
struct ShipWindow {
    /// The top-left cell.
    corner: Point,
    /// Bit `x` of row `y` is a cell.
    rows: [u64; 64],
}

impl ShipWindow {
    /// Returns a window that holds `cells`, or `None` if they are too large for a ship or too near
    /// the limits of `i64`.
    fn around(cells: &[Point]) -> Option<Self> {
        let bounds = Rect::bounding_box_of(cells.iter().copied())?;
        if bounds.width().max(bounds.height()) > MAX_SIDE {
            return None;
        }
        let corner = Point::new(bounds.left(), bounds.top())
            .checked_add(-WINDOW_PADDING, -WINDOW_PADDING)?;
        // The opposite corner must be within the range of `i64` too.
        corner.checked_add(63, 63)?;
        let mut rows = [0; 64];
        for cell in cells {
            rows[(cell.y - corner.y) as usize] |= 1 << (cell.x - corner.x);
        }
        Some(Self { corner, rows })
    }

    /// Returns the live cells in reading order.
    fn cells(&self) -> Vec<Point> {
        let population: u32 =
            self.rows.iter().filter(|&&row| row != 0).map(|row| row.count_ones()).sum();
        let mut cells = Vec::with_capacity(population as usize);
        for (&row, y) in self.rows.iter().zip(0..) {
            for x in set_bit_indexes(row) {
                cells.push(Point::new(self.corner.x + i64::from(x), self.corner.y + y));
            }
        }
        cells
    }
}

/// The kernel job that advances the rows of a [`ShipWindow`] by one generation.
struct StepShipWindow<'a> {
    rows: &'a mut [u64; 64],
    program: &'a Program,
    odd: bool,
}

impl KernelJob for StepShipWindow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        // There is only one window, so every lane gets a copy of it.
        let mut vectors = [L::splat(0); 64];
        for (vector, &row) in vectors.iter_mut().zip(&*self.rows) {
            *vector = L::splat(row);
        }
        self.program.advance(&mut vectors, 1, self.odd);
        for (row, vector) in self.rows.iter_mut().zip(&vectors) {
            *row = vector.lanes()[0];
        }
    }
}
