//! Finds every occurrence of one pattern (the *needle*) in another, and copies a pattern to many
//! positions.
//!
//! A set of positions is itself represented as the live cells of a pattern, so that a huge but
//! regular set takes little memory. The work on the trees is done by [`sweep`](mod@super::sweep),
//! which takes the small pattern as a *template*: a pair of trees,
//! `[live cells, mask of the cells that must match]`. Its top-left *corner* is the cell (0, 1),
//! where a root's south-east quadrant starts. Every pattern here must be on the unbounded plane.

use super::combine::combine_trees;
use super::states::StateTree;
use super::sweep::{SweepMode, Template, sweep};
use super::{Pattern, SetOperation};
use crate::base::{Allowance, Coordinate, Count, OFFSETS_3X3, Result};
use crate::pattern::tree::Tree;
use crate::rule::BOUNDARY;

impl Pattern {
    /// Finds every occurrence of `needle` in this pattern. Returns a Life pattern that has a live
    /// cell at (dx, dy) if moving the needle by (dx, dy) puts each of its cells on a cell in the
    /// same state.
    ///
    /// - `needle` must have its occupied bounds start at (0, 0). Under History and Super rules,
    ///   whose states above 1 are *markings*, a needle without markings matches live cells in any
    ///   state.
    /// - If `isolated` is true, the cells that touch the needle's live cells must be neither alive
    ///   nor boundary cells (state 6), except for the needle's own.
    /// - The live cells of `dead` mark further cells that must be neither alive nor boundary cells,
    ///   again except for the needle's own. `dead` moves with the needle, and is ignored if the
    ///   needle has no live cell.
    pub(crate) fn find_occurrences(
        &self,
        needle: &Self,
        isolated: bool,
        dead: &Self,
        allowance: &Allowance,
    ) -> Result<Self> {
        // A template must have no cells left of its corner or above it. So leave margins that are
        // wide enough for `dead`, and for the one-cell border of an isolated needle.
        let border = Coordinate::from(i64::from(isolated));
        let [left_margin, top_margin] = match dead.bounds() {
            Some(bounds) => [bounds.x, bounds.y].map(|start| border.clone().max(-start)),
            None => [border.clone(), border],
        };
        let into_template = |cells: &Self| {
            cells.moved(left_margin.clone(), &top_margin + &Coordinate::from(1), allowance)
        };
        let needle = into_template(needle)?;
        let find_matches = |cells: &Tree, template: Template<'_>| {
            sweep(cells, template, SweepMode::Match, allowance)
        };
        let union = |first: &Tree, second: &Tree| {
            combine_trees([first, second], SetOperation::Union, allowance)
        };

        // Each sweep tests one condition and returns the positions that meet it.
        let mut matches = Vec::new();
        if (isolated || !dead.is_empty()) && !needle.is_empty() {
            // The needle's live and boundary cells must be the only such cells within the mask.
            let is_live_or_boundary = |state| self.rule.is_alive(state) || state == BOUNDARY;
            let needle_cells = needle.pick_cells(is_live_or_boundary, allowance)?;
            let mut mask = union(&into_template(dead)?.live, &needle_cells)?;
            if isolated {
                let neighborhood =
                    Self::under_life(Tree::from_cells(OFFSETS_3X3.map(Into::into), allowance)?);
                let touched =
                    Self::under_life(needle.live.clone()).stamped(&neighborhood, allowance)?;
                mask = union(&touched.live, &mask)?;
            }
            matches.push(find_matches(
                &*self.pick_cells(is_live_or_boundary, allowance)?,
                [&needle_cells, &mask],
            )?);
        }
        let must_match_each_state = needle.has_states_above_one()
            || (self.has_states_above_one() && !self.rule.is_marked());
        if must_match_each_state {
            for state in needle.states_present() {
                let needle_cells =
                    needle.pick_cells(|cell_state| cell_state == state, allowance)?;
                let cells = self.pick_cells(|cell_state| cell_state == state, allowance)?;
                matches.push(find_matches(&cells, [&needle_cells; 2])?);
            }
        } else if matches.is_empty() || self.has_boundary() {
            // Require the needle's cells to be alive. The first sweep has already done so if it ran
            // and this pattern has no boundary cells.
            matches.push(find_matches(&self.live, [&needle.live; 2])?);
        }

        // Keep the positions that meet every condition. Each is the template's corner, so add the
        // margins to get the needle's position.
        let mut corners = matches.pop().unwrap_or_else(Tree::empty);
        for other in matches {
            corners = combine_trees([&corners, &other], SetOperation::Intersection, allowance)?;
        }
        let corners = Self::under_life(corners).with_generation(self.generation());
        corners.moved(left_margin, top_margin, allowance)
    }

    /// Returns the union of one copy of `stamp` for each live cell of this pattern, moved by that
    /// cell's x and y.
    ///
    /// The result has the stamp's rule and this pattern's generation. Where copies overlap, their
    /// states are combined as in a union, in order from the lowest state to the highest.
    pub(crate) fn stamped(&self, stamp: &Self, allowance: &Allowance) -> Result<Self> {
        let mut result = Self::empty(stamp.rule()).with_generation(self.generation());
        let Some(bounds) = stamp.occupied_bounds() else { return Ok(result) };
        // Move the stamp to a template's corner, (0, 1), and move the positions to compensate.
        let stamp =
            stamp.moved(-bounds.x.clone(), Coordinate::from(1) - bounds.y.clone(), allowance)?;
        let corners = self.moved(bounds.x, bounds.y, allowance)?;
        let stamp_cells =
            |cells: &Tree| sweep(&corners.live, [cells; 2], SweepMode::Stamp, allowance);
        if !stamp.has_states_above_one() {
            return result.with_tree(stamp_cells(&stamp.live)?);
        }
        for state in stamp.states_present() {
            let cells =
                stamp_cells(&*stamp.pick_cells(|cell_state| cell_state == state, allowance)?)?;
            let in_state = result.with_tree(StateTree::uniform(&cells, state)?)?;
            result = result.combined(&in_state, SetOperation::Union, allowance)?;
        }
        Ok(result)
    }

    /// Returns the union of `copies` copies of this pattern, each moved from the previous one by
    /// `step` (x, then y). The row of copies is doubled once for each bit of `copies`.
    pub(crate) fn repeated(
        &self,
        copies: &Count,
        step: [u64; 2],
        allowance: &Allowance,
    ) -> Result<Self> {
        // Adds `more` after the end of `row`, which has `row_copies` copies.
        let append = |row: &Self, row_copies: &Count, more: &Self| {
            let [dx, dy] = step.map(|distance| Coordinate::from(row_copies * &distance.into()));
            row.combined(&more.moved(dx, dy, allowance)?, SetOperation::Union, allowance)
        };
        let mut row = self.with_tree(Tree::empty())?;
        let mut row_copies = Count::ZERO;
        let Count(copies) = copies;
        for bit in (0..copies.bits()).rev() {
            row = append(&row, &row_copies, &row)?;
            row_copies = &row_copies + &row_copies;
            if copies.bit(bit) {
                row = append(&row, &row_copies, self)?;
                row_copies += 1;
            }
        }
        Ok(row)
    }
}
