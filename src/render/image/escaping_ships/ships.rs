//! Recognizes small spaceships, by running each cluster of cells in isolation.
//!
//! A *cluster* is a group of cells that are connected by steps of at most [`INTERACTION_DISTANCE`].
//! It is a ship if it recurs at a different position. Clusters are taken from a *window*: a bitmap
//! of one quadtree node, the *middle square*, and the eight squares around it.

use super::SquareSide;
use crate::analysis::cell_list::{RuleSchedule, step};
use crate::base::{HashMap, INTERACTION_DISTANCE, Meter, Point, Rect, Result};
use crate::engine::recurrence::{RecurrenceLimits, find_recurrence};
use crate::pattern::Pattern;

/// The highest level of square whose cells are examined one by one.
pub(super) const WINDOW_LEVEL: u32 = 5;

/// A window, with enough rows for squares of [`WINDOW_LEVEL`]. Bit `x` of row `y` is a cell.
pub(super) type CellWindow = [u128; 3 << WINDOW_LEVEL];

/// The largest width or height of a ship. If such a ship has a cell in the middle square, the
/// window holds the whole ship and every cell that could affect it.
const MAX_SHIP_SIDE: u128 = (1 << WINDOW_LEVEL) - INTERACTION_DISTANCE as u128;
const MAX_SHIP_CELLS: usize = 128;

/// The limits on running one cluster. They count steps of two generations, because a rule with B0
/// (birth with no live neighbors) is emulated by two rules that alternate.
const LIMITS: RecurrenceLimits =
    RecurrenceLimits { max_period: 32, period_multiple: 1, max_cells: 4 * MAX_SHIP_CELLS };

/// The work charged for examining one cell of the middle square.
const WORK_PER_CELL: u64 = 4;

/// The most clusters to cache. The cache is cleared when it is full.
const MAX_CACHED_CLUSTERS: usize = 1 << 10;

/// Determines which clusters are ships, and caches the answers.
pub(super) struct ShipDetector {
    schedule: RuleSchedule,
    /// The x and y distance that each cluster moves before it recurs. It is zero if the cluster is
    /// not a ship.
    cache: HashMap<Vec<Point>, [i64; 2]>,
}

impl ShipDetector {
    pub(super) fn new(pattern: &Pattern) -> Result<Self> {
        Ok(Self { schedule: RuleSchedule::new(pattern)?, cache: HashMap::default() })
    }

    /// Scans the window's middle square inward from `side`, and returns how many rows or columns
    /// come before the first live cell. It ignores the cells of ships that are moving out through
    /// that side, and returns `None` if there are no others. The squares are of `level`.
    pub(super) fn margin(
        &mut self,
        mut window: Box<CellWindow>,
        level: u32,
        side: SquareSide,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u32>> {
        let length = 1i64 << level;
        let outward = if side.is_last { 1 } else { -1 };
        meter.spend(WORK_PER_CELL << (2 * level))?;
        // In the window, the middle square spans `length..2 * length` along both axes.
        for margin in 0..length {
            let line = if side.is_last { 2 * length - 1 - margin } else { length + margin };
            for along in length..2 * length {
                // Axis 0 is x: the left and right sides are scanned column by column.
                let (x, y) = if side.axis == 0 { (line, along) } else { (along, line) };
                if !take_cell(&mut window, x, y) {
                    continue;
                }
                let moved = match take_cluster(&mut window, Point::new(x, y)) {
                    Some(cluster) => self.displacement(cluster, meter)?,
                    None => [0, 0],
                };
                if moved[side.axis].signum() != outward {
                    return Ok(Some(margin as u32));
                }
            }
        }
        Ok(None)
    }

    /// Returns the result of [`Self::run`], from the cache if possible.
    fn displacement(&mut self, cluster: Vec<Point>, meter: &mut Meter<'_>) -> Result<[i64; 2]> {
        if let Some(&moved) = self.cache.get(&cluster) {
            return Ok(moved);
        }
        let moved = self.run(&cluster, meter)?;
        if self.cache.len() == MAX_CACHED_CLUSTERS {
            self.cache.clear();
        }
        self.cache.insert(cluster, moved);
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
fn take_cell(window: &mut CellWindow, x: i64, y: i64) -> bool {
    let valid_range = 0..window.len() as i64;
    let is_alive =
        valid_range.contains(&x) && valid_range.contains(&y) && window[y as usize] >> x & 1 == 1;
    if is_alive {
        window[y as usize] ^= 1 << x;
    }
    is_alive
}

/// Removes from `window` the rest of the cluster that contains `first`, which has already been
/// removed. Returns the cluster's cells in reading order, translated to the origin. Returns `None`
/// as soon as the cluster is too large to be a ship.
fn take_cluster(window: &mut CellWindow, first: Point) -> Option<Vec<Point>> {
    let mut cells = vec![first];
    let mut bounds = Rect::from(first);
    let reach = INTERACTION_DISTANCE as i64;
    let mut visited = 0;
    while let Some(&Point { x, y }) = cells.get(visited) {
        let near = Rect::from_corners((x - reach, y - reach), (x + reach, y + reach));
        cells.extend(near.points().filter(|cell| take_cell(window, cell.x, cell.y)));
        bounds = bounds.hull(Point::new(x, y).into());
        visited += 1;
        if cells.len() > MAX_SHIP_CELLS || bounds.width().max(bounds.height()) > MAX_SHIP_SIDE {
            return None;
        }
    }
    cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
    let to_origin = |cell: &Point| Point::new(cell.x - bounds.left(), cell.y - bounds.top());
    Some(cells.iter().map(to_origin).collect())
}
