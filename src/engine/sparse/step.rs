//! One generation of the sparse board.

use super::SparseBoard;
use crate::budget::{Meter, Work};
use crate::engine::beyond_i64;
use crate::error::{Result, out_of_memory};
use crate::geometry::{Point, Rect};
use crate::hash::{HashMap, HashSet};
use crate::rule::{Neighborhood, Table, bit_at};

/// A cell and its eight neighbors.
const AROUND: [(i64, i64); 9] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// The cost of one look-up in a table.
pub(super) const CELL_WORK: Work = 8;

/// Room for a snapshot of one cell that shares its first several tree levels with no other.
const SNAPSHOT_BYTES: u64 = 120;

/// The tables that a step works in, kept from one generation to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// What each cell near a live one sees. The bits count the neighbors and also place them,
    /// so one pass serves every rule.
    tally: HashMap<Point, Neighborhood>,
    /// The same for the cells just past the range of `i64`.
    tally_beyond: HashMap<(i128, i128), Neighborhood>,
    next: HashSet<Point>,
    /// The rule's tables, which take a while to derive.
    steps: Option<[Table; 2]>,
}

impl SparseBoard {
    pub(super) fn step_within(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        let steps = self.scratch.steps.get_or_insert_with(|| self.rule.steps());
        let rule = steps[usize::from(self.generation.is_odd())];
        let stepped = self.tally_neighbors(meter).and_then(|()| self.judge(&rule, meter));
        if stepped.is_err() {
            // The caller may need the room to save what it has.
            self.scratch = Scratch::default();
        }
        stepped
    }

    /// The one pass: every live cell tells the cells around it where it is.
    fn tally_neighbors(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        let grid = *self.rule.grid();
        let rect = grid.rect();
        let inland = |cell: Point| {
            rect.left() < cell.x
                && cell.x < rect.right()
                && rect.top() < cell.y
                && cell.y < rect.bottom()
        };
        self.scratch.clear(self.live.len());
        let held = self.live.allocation_size() + self.scratch.next.allocation_size();
        for &cell in &self.live {
            meter.spend(AROUND.len() as Work * CELL_WORK)?;
            self.scratch.make_room(held, meter)?;
            if inland(cell) {
                for (dx, dy) in AROUND {
                    *self.scratch.tally.entry(Point::new(cell.x - dx, cell.y - dy)).or_default() |=
                        bit_at(dx, dy);
                }
            } else {
                grid.require_inside(&Rect::from(cell).into())?;
                for seen_at in grid.images(cell).chain([cell]) {
                    self.scratch.tally_at_edge(seen_at, rect, (grid.width == 0, grid.height == 0));
                }
            }
        }
        Ok(())
    }

    /// The tally decides the next generation.
    fn judge(&mut self, rule: &Table, meter: &mut Meter<'_>) -> Result<()> {
        let Scratch { tally, tally_beyond, next, .. } = &mut self.scratch;
        if tally_beyond.values().any(|&seen| rule.next_state(seen)) {
            return Err(beyond_i64());
        }
        let survivors =
            tally.iter().filter(|(_, seen)| rule.next_state(**seen)).map(|(&cell, _)| cell);
        let population = survivors.clone().count();
        meter.spend(CELL_WORK)?;
        meter.need_room_for(room_to_save(population))?;
        if population > next.capacity() {
            *next = HashSet::default();
            let held = self.live.allocation_size() + tally.allocation_size();
            meter.need_room_for(held as u64 + table_bytes(population))?;
            next.try_reserve(population).map_err(out_of_memory)?;
        }
        for cell in survivors {
            meter.spend(CELL_WORK)?;
            next.insert(cell);
        }
        std::mem::swap(&mut self.live, next);
        self.generation += &1u32.into();
        Ok(())
    }
}

impl Scratch {
    /// Empties the tables, and shrinks any that a larger generation left, since passing over a
    /// table costs its capacity.
    fn clear(&mut self, population: usize) {
        self.tally.clear();
        self.tally_beyond.clear();
        self.next.clear();
        self.tally.shrink_to(32 * population + 64);
        self.next.shrink_to(4 * population + 64);
    }

    /// Grows the tally before it would grow itself, which could neither fail nor heed the cap.
    #[inline]
    fn make_room(&mut self, held: usize, meter: &Meter<'_>) -> Result<()> {
        const ONE_CELL_AND_ITS_IMAGES: usize = 4 * AROUND.len();
        if self.tally.capacity() - self.tally.len() < ONE_CELL_AND_ITS_IMAGES {
            meter.need_room_for((held + 3 * self.tally.allocation_size()) as u64)?;
            self.tally.try_reserve(ONE_CELL_AND_ITS_IMAGES).map_err(out_of_memory)?;
        }
        Ok(())
    }

    /// Tallies a cell whose neighbors may be off the grid or, where that is infinite, past `i64`.
    fn tally_at_edge(&mut self, cell: Point, grid: Rect, (infinite_x, infinite_y): (bool, bool)) {
        for (dx, dy) in AROUND {
            let (x, y) = (i128::from(cell.x) - i128::from(dx), i128::from(cell.y) - i128::from(dy));
            let across = infinite_x || (grid.left().into()..=grid.right().into()).contains(&x);
            let down = infinite_y || (grid.top().into()..=grid.bottom().into()).contains(&y);
            if across && down {
                *match cell.checked_add(-dx, -dy) {
                    Some(neighbor) => self.tally.entry(neighbor).or_default(),
                    None => self.tally_beyond.entry((x, y)).or_default(),
                } |= bit_at(dx, dy);
            }
        }
    }

    pub(super) fn memory(&self) -> usize {
        self.tally.allocation_size()
            + self.tally_beyond.allocation_size()
            + self.next.allocation_size()
    }
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The size of a set of `cells`: its table is at most 7/8 full, and has a control byte a slot.
fn table_bytes(cells: usize) -> u64 {
    (cells as u64 * 8 / 7).next_power_of_two() * (size_of::<Point>() as u64 + 1)
}

/// The size of a set of `cells` and of a snapshot of it.
pub(super) fn room_to_save(cells: usize) -> u64 {
    table_bytes(cells) + cells as u64 * SNAPSHOT_BYTES
}
