//! Tells small ships from other cells, by running each cluster alone.

use super::Side;
use crate::analysis::cell_list::{RuleSchedule, step};
use crate::base::{HashMap, Meter, Point, REACH, Rect, Result};
use crate::engine::recurrence::{RecurrenceLimits, find_recurrence};
use crate::pattern::Pattern;

/// The level of the squares whose cells are looked at one by one.
pub(super) const WINDOW_LEVEL: u32 = 5;

/// Three by three squares of up to that level. Bit `x` of row `y` is a cell.
pub(super) type Window = [u128; 3 << WINDOW_LEVEL];

/// The largest ship is this wide, so that a window shows all that is in reach of it.
const WIDEST: u128 = (1 << WINDOW_LEVEL) - REACH as u128;
const MOST_CELLS: usize = 128;

/// A step here is two generations, since a rule with B0 is two rules that take turns.
const LIMITS: RecurrenceLimits =
    RecurrenceLimits { longest_period: 32, period_multiple: 1, most_cells: 4 * MOST_CELLS };

/// The most clusters that are remembered.
const MOST_KNOWN: usize = 1 << 10;

pub(super) struct Ships {
    schedule: RuleSchedule,
    /// How far each cluster moves, across and down, before it recurs. Zero if it is no ship.
    known: HashMap<Vec<Point>, [i64; 2]>,
}

impl Ships {
    pub(super) fn new(pattern: &Pattern) -> Result<Self> {
        Ok(Self { schedule: RuleSchedule::new(pattern)?, known: HashMap::default() })
    }

    /// The lines between `side` of the window's middle square, which is of `level`, and its first
    /// cell that is not part of a ship bound that way.
    pub(super) fn gap(
        &mut self,
        mut window: Box<Window>,
        level: u32,
        side: Side,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u32>> {
        let (length, outward) = (1i64 << level, if side.is_last { 1 } else { -1 });
        meter.spend(4 << (2 * level))?;
        for gap in 0..length {
            let line = if side.is_last { 2 * length - 1 - gap } else { length + gap };
            for along in length..2 * length {
                let (x, y) = if side.axis == 0 { (line, along) } else { (along, line) };
                if !take(&mut window, x, y) {
                    continue;
                }
                let moved = match take_cluster(&mut window, Point::new(x, y)) {
                    Some(cluster) => self.displacement(cluster, meter)?,
                    None => [0, 0],
                };
                if moved[side.axis].signum() != outward {
                    return Ok(Some(gap as u32));
                }
            }
        }
        Ok(None)
    }

    fn displacement(&mut self, cluster: Vec<Point>, meter: &mut Meter<'_>) -> Result<[i64; 2]> {
        if let Some(&moved) = self.known.get(&cluster) {
            return Ok(moved);
        }
        let moved = self.run(&cluster, meter)?;
        if self.known.len() == MOST_KNOWN {
            self.known.clear();
        }
        self.known.insert(cluster, moved);
        Ok(moved)
    }

    /// Returns how far a cluster moves before it recurs, or zero if it does not recur.
    fn run(&self, cluster: &[Point], meter: &mut Meter<'_>) -> Result<[i64; 2]> {
        let found = find_recurrence(cluster, LIMITS, |_, cells| {
            let halfway = step(self.schedule.table(0), cells, meter)?;
            step(self.schedule.table(1), &halfway, meter)
        })?;
        Ok(found.map_or([0, 0], |recurrence| recurrence.displacement.into()))
    }
}

/// Clears a cell, and returns whether it was alive.
fn take(window: &mut Window, x: i64, y: i64) -> bool {
    let places = 0..window.len() as i64;
    let is_alive = places.contains(&x) && places.contains(&y) && window[y as usize] >> x & 1 == 1;
    if is_alive {
        window[y as usize] ^= 1 << x;
    }
    is_alive
}

/// Clears the cells that are joined to `first`. Returns them in order and moved to the origin,
/// unless they are too large for a ship.
fn take_cluster(window: &mut Window, first: Point) -> Option<Vec<Point>> {
    let (mut cells, mut bounds, reach) = (vec![first], Rect::from(first), REACH as i64);
    let mut done = 0;
    while let Some(&Point { x, y }) = cells.get(done) {
        let near = Rect::from_corners((x - reach, y - reach), (x + reach, y + reach));
        cells.extend(near.points().filter(|cell| take(window, cell.x, cell.y)));
        (bounds, done) = (bounds.hull(Point::new(x, y).into()), done + 1);
        if cells.len() > MOST_CELLS || bounds.width().max(bounds.height()) > WIDEST {
            return None;
        }
    }
    cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
    let moved = |cell: &Point| Point::new(cell.x - bounds.left(), cell.y - bounds.top());
    Some(cells.iter().map(moved).collect())
}
