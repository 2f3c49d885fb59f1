//! A small spaceship, whose future needs no stepping.

use std::convert::Infallible;

use super::tile::MARGIN;
use crate::base::{MovingBox, Point, REACH, Rect, Velocity, ones};
use crate::engine::kernel::{Isa, Job, Lanes, Program};
use crate::engine::recurrence::{Recurrence, RecurrenceLimits, find_recurrence};

/// The longest side of a ship. Centered in a window, it cannot reach the edge in one lap.
const LONGEST_SIDE: u128 = 32;

/// A ship is followed until it is this near the end of `i64`.
const RIM: i128 = 256;

/// The generations after which a ship is as it was, but moved.
const LAP: i128 = 8;

/// Cells that a lap moves, and does not otherwise change. Times are on the clock of
/// [`EscapedShips`](super::escaped::EscapedShips).
pub(super) struct Ship {
    /// When its first lap began.
    epoch: i128,
    /// The cells of each generation of that lap.
    phases: Vec<Vec<Point>>,
    /// Around every cell of that lap and the next, and so of any step that starts in the first.
    swept: Rect,
    /// The columns and the rows moved in a lap.
    velocity: [i128; 2],
}

impl Ship {
    /// Runs `cells`, which are in reading order, alone from `now`. Returns them as a ship if they move
    /// with a period that divides a lap.
    pub(super) fn recognize(
        cells: &[Point],
        now: i128,
        program: &Program,
        isa: Isa,
        odd: bool,
    ) -> Option<Self> {
        let mut window = Window::around(cells)?;
        let limits = RecurrenceLimits {
            longest_period: LAP as i64,
            period_multiple: if program.alternates() { 2 } else { 1 },
            most_cells: usize::MAX,
        };
        let mut phases = Vec::new();
        let Ok(found) = find_recurrence(cells, limits, |age, cells| {
            phases.push(cells.to_vec());
            isa.run(Generation { rows: &mut window.rows, program, odd: odd ^ (age % 2 == 1) });
            Ok::<_, Infallible>(window.cells())
        });
        let Recurrence { period, displacement: (right, down) } = found?;
        if (right, down) == (0, 0) || LAP as i64 % period != 0 {
            return None;
        }
        // A lap may be several periods. Each later phase is an earlier one, moved.
        for earlier in 0..(LAP as i64 - period) as usize {
            let moved =
                phases[earlier].iter().map(|cell| Point::new(cell.x + right, cell.y + down));
            phases.push(moved.collect());
        }
        let periods = LAP as i64 / period;
        let (dx, dy) = (periods * right, periods * down);
        let two_laps =
            phases.iter().flatten().flat_map(|&cell| [Some(cell), cell.checked_add(dx, dy)]);
        let ship = Self {
            epoch: now,
            swept: Rect::around(two_laps.flatten())?,
            phases,
            velocity: [dx.into(), dy.into()],
        };
        (ship.last_time() > now + LAP * RIM).then_some(ship)
    }

    /// How far the laps completed have moved it, and the cells of its present phase before that move.
    fn at(&self, now: i128) -> ([i128; 2], &[Point]) {
        let age = (now - self.epoch) as u128;
        let (laps, phase) = (age / LAP as u128, age % LAP as u128);
        (self.velocity.map(|speed| speed * laps as i128), &self.phases[phase as usize])
    }

    /// The cells at `now`, which is no later than a step after [`last_time`](Self::last_time).
    pub(super) fn cells(&self, now: i128) -> impl ExactSizeIterator<Item = Point> {
        let ([dx, dy], cells) = self.at(now);
        cells.iter().map(move |cell| {
            Point::new((dx + i128::from(cell.x)) as i64, (dy + i128::from(cell.y)) as i64)
        })
    }

    #[inline]
    fn swept(&self, now: i128) -> [[i128; 2]; 2] {
        let (([dx, dy], _), [[left, right], [top, bottom]]) = (self.at(now), self.swept.spans());
        [[left + dx, right + dx], [top + dy, bottom + dy]]
    }

    /// How far the ship's next step is beyond `others`, in a direction in which it is leaving them.
    pub(super) fn lead(&self, others: Rect, now: i128) -> i128 {
        let (swept, others) = (self.swept(now), others.spans());
        let along = |axis: usize| match self.velocity[axis] {
            0 => i128::MIN,
            1.. => swept[axis][0] - others[axis][1],
            _ => others[axis][0] - swept[axis][1],
        };
        along(0).max(along(1))
    }

    /// The least lead that cells moving at the speed of light cannot close within a step.
    pub(super) const SAFE_LEAD: i128 = MARGIN as i128 + REACH as i128 + 1;

    /// The last time at which it is well within `i64`.
    pub(super) fn last_time(&self) -> i128 {
        let (swept, world) = (self.swept.spans(), Rect::ALL.spans());
        let along = |axis: usize| match self.velocity[axis] {
            0 => u64::MAX.into(),
            speed @ 1.. => (world[axis][1] - RIM - swept[axis][1]) / speed,
            speed => (world[axis][0] + RIM - swept[axis][0]) / speed,
        };
        self.epoch + LAP * along(0).min(along(1))
    }

    /// Whether the two could touch from `now` on.
    pub(super) fn may_meet(&self, other: &Self, now: i128) -> bool {
        self.moving_box(now).times_near(&other.moving_box(now), 0, i128::MAX).is_some()
    }

    /// A box that holds the ship for a lap from `now`, and whose unit of time is a lap.
    fn moving_box(&self, now: i128) -> MovingBox {
        let [[left, right], [top, bottom]] =
            self.swept(now).map(|span| span.map(|line| line as i64));
        let velocity = Velocity { cells: self.velocity.map(|speed| speed as i64), time: 1 };
        MovingBox { rect: Rect::from_corners((left, top), (right, bottom)), velocity }
    }
}

/// A square of 64x64 cells, in which the kernel steps a cluster alone.
struct Window {
    /// The top-left cell.
    corner: Point,
    /// Bit `x` of row `y` is a cell.
    rows: [u64; 64],
}

impl Window {
    /// Returns `None` if `cells` are too large for a ship, or too near the end of `i64`.
    fn around(cells: &[Point]) -> Option<Self> {
        let bounds = Rect::around(cells.iter().copied())?;
        if bounds.width().max(bounds.height()) > LONGEST_SIDE {
            return None;
        }
        let corner = Point::new(bounds.left(), bounds.top()).checked_add(-16, -16)?;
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
            for x in ones(row) {
                cells.push(Point::new(self.corner.x + i64::from(x), self.corner.y + y));
            }
        }
        cells
    }
}

/// Advances the rows of a window by one generation.
struct Generation<'a> {
    rows: &'a mut [u64; 64],
    program: &'a Program,
    odd: bool,
}

impl Job for Generation<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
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
