//! One generation of the sparse board.

use super::CellSet;
use super::edges::Edges;
use super::room::Room;
use super::tally::Tally;
use crate::base::{AROUND, Result};
use crate::rule::{RuleTable, bit_at};

/// Returns the cells that are alive one generation after `live`.
pub(super) fn successor(
    live: &CellSet,
    rule: &RuleTable,
    edges: Edges,
    tally: &mut Tally,
    room: &mut Room,
) -> Result<CellSet> {
    // One pass: each live cell tells the nine around it, itself included, where it is.
    for cell in room.sort_by_place(edges.with_ghosts(live))? {
        let mut neighborhoods = tally.around(cell, room)?;
        for (dx, dy) in AROUND {
            *neighborhoods.at(dx, dy) |= bit_at(-dx, -dy);
        }
    }
    // The verdict: a cell lives if the rule says so of the neighborhood that it was told of.
    let alive = tally.cells_where(|neighborhood| rule.next_state(neighborhood));
    room.collect(edges.keep_inside(alive))
}
