//! A small spaceship, whose future needs no stepping.

use super::tile::MARGIN;
use crate::engine::ones;
use crate::geometry::{Point, Rect};
use crate::kernel::{Isa, Job, Lanes, Program, Words, eight};

/// Cells this far apart share no neighbor.
const APART: i128 = 3;

/// The longest side of a ship. Centered in a window, it cannot reach the edge in one step.
const LONGEST_SIDE: u128 = 32;

/// A ship is followed until it is this near the end of `i64`.
const RIM: i128 = 256;

/// Cells that one step of the longest stride moves, and does not otherwise change.
pub(super) struct Ship {
    /// The step of the fleet's clock at which `cells` and `wake` are true.
    epoch: i128,
    cells: Vec<Point>,
    /// Around every cell of every generation of one step.
    wake: Rect,
    /// The columns and the rows moved in one step.
    velocity: [i128; 2],
}

/// The first and the last line of a rectangle, across and then down.
fn spans(rect: Rect) -> [[i128; 2]; 2] {
    [[rect.left(), rect.right()], [rect.top(), rect.bottom()]].map(|span| span.map(i128::from))
}

impl Ship {
    /// Runs `cells` alone for one step, from the clock's time `now`, to see whether they are a ship.
    pub(super) fn recognize(
        cells: &[Point],
        now: i128,
        program: &Program,
        isa: Isa,
        odd: bool,
    ) -> Option<Self> {
        let start = Rect::around(cells.iter().copied())?;
        if start.width().max(start.height()) > LONGEST_SIDE {
            return None;
        }
        let corner = Point::new(start.left(), start.top()).checked_add(-16, -16)?;
        corner.checked_add(63, 63)?;
        let mut rows = [0u64; 64];
        cells
            .iter()
            .for_each(|cell| rows[(cell.y - corner.y) as usize] |= 1 << (cell.x - corner.x));
        let [last, all] =
            isa.run(Trial { window: bytemuck::cast(rows), program, odd }).map(|window| {
                let rows = (corner.y..).zip(bytemuck::cast::<_, [u64; 64]>(window));
                rows.flat_map(|(y, row)| {
                    ones(row).map(move |x| Point::new(corner.x + i64::from(x), y))
                })
                .collect::<Vec<_>>()
            });
        let mut cells = cells.to_vec();
        cells.sort_unstable();
        let (dx, dy) = (last.first()?.x - cells[0].x, last.first()?.y - cells[0].y);
        let moved = (dx, dy) != (0, 0)
            && cells.iter().map(|cell| cell.checked_add(dx, dy)).eq(last.into_iter().map(Some));
        let ship =
            Self { epoch: now, cells, wake: Rect::around(all)?, velocity: [dx.into(), dy.into()] };
        (moved && ship.last_step() > now + RIM).then_some(ship)
    }

    pub(super) fn population(&self) -> u64 {
        self.cells.len() as u64
    }

    /// The cells at step `now`, which is no later than [`last_step`](Self::last_step).
    pub(super) fn cells(&self, now: i128) -> impl Iterator<Item = Point> {
        let [dx, dy] = self.velocity.map(|speed| speed * (now - self.epoch));
        self.cells.iter().map(move |cell| {
            Point::new((dx + i128::from(cell.x)) as i64, (dy + i128::from(cell.y)) as i64)
        })
    }

    fn wake(&self, now: i128) -> [[i128; 2]; 2] {
        [0, 1].map(|axis| {
            spans(self.wake)[axis].map(|line| line + self.velocity[axis] * (now - self.epoch))
        })
    }

    /// How far the ship's next step is beyond `others`, in a direction in which it is leaving them.
    pub(super) fn lead(&self, others: Rect, now: i128) -> i128 {
        let (wake, others) = (self.wake(now), spans(others));
        let along = |axis: usize| match self.velocity[axis] {
            0 => i128::MIN,
            1.. => wake[axis][0] - others[axis][1],
            _ => others[axis][0] - wake[axis][1],
        };
        along(0).max(along(1))
    }

    /// The least lead that cells moving at the speed of light cannot close within a step.
    pub(super) const SAFE_LEAD: i128 = MARGIN as i128 + APART;

    /// The last step at which it is well within `i64`.
    pub(super) fn last_step(&self) -> i128 {
        let (wake, world) = (spans(self.wake), spans(Rect::ALL));
        let along = |axis: usize| match self.velocity[axis] {
            0 => i128::MAX / 2,
            speed @ 1.. => (world[axis][1] - RIM - wake[axis][1]) / speed,
            speed => (world[axis][0] + RIM - wake[axis][0]) / speed,
        };
        self.epoch + along(0).min(along(1))
    }

    /// Whether the two could touch in any step from `now` on.
    pub(super) fn may_meet(&self, other: &Self, now: i128) -> bool {
        let (mine, theirs) = (self.wake(now), other.wake(now));
        let (mut first, mut last) = (0, i128::MAX);
        for axis in 0..2 {
            // They are near on this axis when `closing * steps` is in `least..=most`.
            let closing = self.velocity[axis] - other.velocity[axis];
            let (least, most) = (
                theirs[axis][0] - mine[axis][1] - APART + 1,
                theirs[axis][1] - mine[axis][0] + APART - 1,
            );
            let (least, most) = if closing < 0 { (-most, -least) } else { (least, most) };
            if most < 0 || (closing == 0 && least > 0) {
                return false;
            }
            if closing != 0 {
                (first, last) = (first.max(least / closing.abs()), last.min(most / closing.abs()));
            }
        }
        first <= last
    }
}

/// One step of a window, a generation at a time.
struct Trial<'a> {
    window: [Words; 8],
    program: &'a Program,
    odd: bool,
}

impl Job for Trial<'_> {
    /// The last generation, and all of them together.
    type Output = [[Words; 8]; 2];

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let mut rows = eight!(i => L::load(&self.window[i]));
        let mut all = rows;
        for generation in 0..MARGIN {
            rows = self.program.advance(rows, 1, self.odd ^ (generation % 2 == 1));
            all = eight!(i => all[i].or(rows[i]));
        }
        [eight!(i => rows[i].store()), eight!(i => all[i].store())]
    }
}
