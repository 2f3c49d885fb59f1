//! One generation of the sparse board.
//!
//! A cell's *neighborhood* is the 3x3 square with that cell in the middle, and the rule says for
//! each neighborhood whether its middle cell is alive in the next generation. Under Life, that is
//! so if the cell has three live neighbors, or has two and is alive itself.
//!
//! Only a cell with a live cell in its neighborhood can be alive next. So the step does not scan
//! an area. It visits each live cell once and records it in the nine neighborhoods that contain
//! it, and then applies the rule to the neighborhoods that it has recorded. For a blinker:
//!
//! ```text
//!     live cells     live neighbors     next generation
//!     . . . . .        1 2 3 2 1           . . O . .
//!     . O O O .        1 1 2 1 1           . . O . .
//!     . . . . .        1 2 3 2 1           . . O . .
//! ```
//!
//! A neighborhood is recorded as nine bits and not as a count, so the same pass also runs the rules
//! that depend on where the live neighbors are. Under a rule with B0, which gives birth in empty
//! space, the board holds the cells that differ from empty space, so the same reasoning applies.

use super::CellSet;
use super::budget::StepBudget;
use super::edges::{cells_on_grid, with_ghost_cells};
use super::lists::{collect_into_set, sort_by_position};
use super::neighborhoods::NeighborhoodMap;
use crate::base::{OFFSETS_3X3, Result};
use crate::rule::{Grid, TwoStateTable, bit_at};

/// Returns the cells that are alive one generation after `live`.
///
/// `neighborhoods` and `empty_set` must be empty. They are passed in so that their memory is
/// reused.
///
/// On a bounded grid, [`with_ghost_cells`] adds copies of the cells that are seen across a joined
/// edge, and [`cells_on_grid`] drops the cells outside the grid. On the unbounded plane, neither
/// changes anything.
///
/// # Errors
/// If the time or the memory in `budget` runs out, or a cell would be born beyond `i64`.
pub(super) fn successor(
    live: &CellSet,
    rule: &TwoStateTable,
    grid: Grid,
    neighborhoods: &mut NeighborhoodMap,
    empty_set: CellSet,
    budget: &mut StepBudget,
) -> Result<CellSet> {
    // Record each live cell in its own neighborhood and in those of its eight neighbors.
    let live_cells = with_ghost_cells(live, grid);
    for cell in sort_by_position(live_cells, budget)? {
        let mut nearby = neighborhoods.around(cell, budget)?;
        for (dx, dy) in OFFSETS_3X3 {
            // Seen from the neighbor at (dx, dy), the live cell is at (-dx, -dy).
            *nearby.neighborhood_at(dx, dy) |= bit_at(-dx, -dy);
        }
    }

    // The rule decides from each cell's neighborhood whether the cell is alive next.
    let alive_next = neighborhoods.cells_where(|neighborhood| rule.next_state(neighborhood));
    collect_into_set(cells_on_grid(alive_next, grid), empty_set, budget)
}
