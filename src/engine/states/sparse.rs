//! The reference engine for rules with many states or a long range: a hash map of cells to states.
//! It is written for clarity rather than speed, and the faster engines are tested against it.

use super::{check_cell_in_range, check_loadable};
use crate::base::{
    Bounds, Count, Error, HashMap, Meter, OFFSETS_3X3, Point, Rect, Result, Work, bytes_per_entry,
    out_of_memory,
};
use crate::engine::{Goal, Stepper};
use crate::pattern::CellTree;
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateTree};
use crate::rule::{Family, Grid, RangeRule, Rule, State};

/// The work of updating one entry of a map.
const WORK_PER_ENTRY: Work = 20;

/// The work of reading the 3x3 neighborhood of one cell.
const WORK_PER_NEIGHBORHOOD: Work = 100;

/// The fixed work of a generation.
const WORK_PER_GENERATION: Work = 100;

/// The *stored* cells, which are those that are not in state 0.
type StateMap = HashMap<Point, State>;

/// Returns the next generation under a rule of range 1, by applying the rule to each stored cell
/// and each of its neighbors.
fn successor(cells: &StateMap, rule: &Rule, meter: &mut Meter<'_>) -> Result<StateMap> {
    // The 3x3 cells around a cell. Each is `None` if it lies beyond a wall of the grid.
    let around = |cell: Point| OFFSETS_3X3.map(|(dx, dy)| neighbor_at(rule.grid(), cell, dx, dy));
    let state = |cell: Option<Point>| cell.and_then(|cell| cells.get(&cell).copied()).unwrap_or(0);
    let mut next = StateMap::default();
    for cell in cells.keys().flat_map(|&cell| around(cell)).flatten() {
        let mut work = WORK_PER_NEIGHBORHOOD;
        reserve_entry(&mut next, cells, meter)?;
        next.entry(cell).or_insert_with(|| rule.next_state(&around(cell).map(state), &mut work));
        meter.spend(work)?;
    }
    next.retain(|_, state| *state != 0);
    Ok(next)
}

/// Returns the next generation under a Larger than Life rule. Each stored cell adds its weight to
/// the sum of every cell that has it as a neighbor, and the sums then determine the next states.
///
/// `is_odd` says whether the current generation is odd. That matters under B0 (birth with no live
/// neighbors), where empty space may be alive in odd generations only. While it is alive, the
/// stored cells are the dead ones.
fn successor_in_range(
    cells: &StateMap,
    rule: &RangeRule,
    grid: &Grid,
    is_odd: bool,
    meter: &mut Meter<'_>,
) -> Result<StateMap> {
    let mut sums = HashMap::<Point, i32>::default();
    let mut add = |cell: Point, weight: i32| {
        meter.spend(WORK_PER_ENTRY)?;
        reserve_entry(&mut sums, cells, meter)?;
        *sums.entry(cell).or_default() += weight;
        Ok::<(), Error>(())
    };
    for (&cell, &state) in cells {
        // A stored cell needs a next state even if it has no neighbors.
        add(cell, 0)?;
        let state_weight = rule.state_weight(state);
        if state_weight == 0 {
            continue;
        }
        for (dx, dy) in rule.neighbors.offsets() {
            // `center` is the cell that has this cell as its neighbor at (`dx`, `dy`).
            let Some(center) = neighbor_at(grid, cell, (-dx).into(), (-dy).into()) else {
                continue;
            };
            // On a triangular grid, an upside-down cell has its weights flipped vertically.
            let dy = if rule.is_upside_down(center, grid) { -dy } else { dy };
            add(center, state_weight * rule.neighbors.weight(dx, dy))?;
        }
    }
    let state = |cell| cells.get(&cell).copied().unwrap_or(0);
    let next =
        sums.into_iter().map(|(cell, sum)| (cell, rule.next_state(state(cell), sum, is_odd)));
    Ok(next.filter(|&(_, state)| state != 0).collect())
}

/// Returns the cell at the offset (`dx`, `dy`) from `cell`, crossing any edges of the grid that are
/// joined, as on a torus. Returns `None` if the offset leads beyond a *wall*, which is an edge that
/// is not joined.
fn neighbor_at(grid: &Grid, cell: Point, dx: i64, dy: i64) -> Option<Point> {
    grid.resolve(Point::new(cell.x + dx, cell.y + dy))
}

/// The memory to allow for each cell: an entry in the map being filled, an entry in the map that is
/// built from it, and an 8x8 block of the tree that `to_tree` builds. In the worst case, each cell
/// has a block to itself.
const BYTES_PER_CELL: u64 = 2 * bytes_per_entry::<(Point, u32)>() + BYTES_PER_STATE_BLOCK;

/// Reserves space for one more entry in `map`. If the map is full, it will double, so this first
/// checks that the doubled map fits under the memory cap together with `other_map`. That is the
/// generation being read, or an empty map if there is none.
fn reserve_entry<T>(
    map: &mut HashMap<Point, T>,
    other_map: &StateMap,
    meter: &Meter<'_>,
) -> Result<()> {
    if map.len() == map.capacity() {
        meter.require_memory(
            other_map.allocation_size() as u64 + 2 * map.len() as u64 * BYTES_PER_CELL,
        )?;
    }
    map.try_reserve(1).map_err(out_of_memory)
}

/// The hash map engine.
pub(super) struct SparseEngine {
    cells: StateMap,
    rule: Rule,
}

impl SparseEngine {
    pub(super) fn load(tree: &StateTree, rule: &Rule, meter: &mut Meter<'_>) -> Result<Self> {
        check_loadable(tree, BYTES_PER_CELL, meter)?;
        let mut cells = StateMap::default();
        for (cell, state) in tree.cells_in(Rect::ALL) {
            meter.spend(WORK_PER_ENTRY)?;
            reserve_entry(&mut cells, &StateMap::default(), meter)?;
            cells.insert(cell, state);
        }
        Ok(Self { cells, rule: rule.clone() })
    }

    /// Returns the cells in odd states. Those are the live cells under History and Super rules,
    /// which `rule::marked` describes.
    fn odd_cells(&self) -> impl Iterator<Item = Point> {
        self.cells.iter().filter(|&(_, state)| state % 2 == 1).map(|(&cell, _)| cell)
    }
}

impl Stepper for SparseEngine {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        meter.spend(WORK_PER_GENERATION)?;
        let next = match self.rule.family() {
            Family::Range(rule) => {
                successor_in_range(&self.cells, rule, self.rule.grid(), goal.odd, meter)?
            }
            _ => successor(&self.cells, &self.rule, meter)?,
        };
        // If no cell changed, none ever will, so the whole goal is reached at once. The exception
        // is a rule that differs between even and odd generations, though an empty map stays empty
        // even then.
        let is_still = next == self.cells && (next.is_empty() || !self.rule.depends_on_parity());
        self.cells = next;
        Ok(if is_still { goal.generations.clone() } else { 1u8.into() })
    }

    fn state(&self, cell: Point) -> State {
        self.cells.get(&cell).copied().unwrap_or(0)
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if state == 0 {
            self.cells.remove(&cell);
            return Ok(());
        }
        check_cell_in_range(cell)?;
        reserve_entry(&mut self.cells, &StateMap::default(), meter)?;
        self.cells.insert(cell, state);
        Ok(())
    }

    fn population(&self) -> Count {
        self.cells.len().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        Rect::bounding_box_of(self.cells.keys().copied()).map(Bounds::from)
    }

    fn odd_state_population(&self) -> Count {
        self.odd_cells().count().into()
    }

    fn odd_state_bounds(&self) -> Option<Bounds> {
        Rect::bounding_box_of(self.odd_cells()).map(Bounds::from)
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        let cells = self.cells.iter().map(|(&cell, &state)| (cell, state));
        let cells = cells.filter(|&(cell, _)| within.is_none_or(|rect| rect.contains(cell)));
        StateTree::from_cells(cells, &meter.snapshot_allowance()).map(CellTree::from)
    }

    fn memory(&self) -> u64 {
        self.cells.allocation_size() as u64
    }
}
