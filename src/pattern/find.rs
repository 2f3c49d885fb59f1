//! Finding the places where one pattern lies in another, and putting a copy of a pattern at each of many
//! places. The places are the cells of a pattern, so that any number of them stay compressed.
//!
//! All the patterns here are on the open plane.

use super::combine::combine_trees;
use super::states::StateTree;
use super::sweep::{Purpose, sweep};
use super::{Pattern, SetOperation};
use crate::base::{AROUND, Allowance, Coordinate, Count, Result};
use crate::pattern::tree::Tree;
use crate::rule::BOUNDARY;

impl Pattern {
    /// Every move that puts each cell of `needle` on one in the same state, as a pattern under Life. The
    /// needle's occupied bounds start at (0, 0).
    ///
    /// Under History and Super, a needle with no markings fits any live cells. If it must be `isolated`, no
    /// other cell that touches a live one of its own may be alive or a boundary. Nor may any other that lies
    /// under a live cell of `dead`, which moves with the needle, and needs the needle to have a live cell.
    pub(crate) fn places_of(
        &self,
        needle: &Self,
        isolated: bool,
        dead: &Self,
        allowance: &Allowance,
    ) -> Result<Self> {
        // No cell of a template may lie left of its corner or above it.
        let border = Coordinate::from(i64::from(isolated));
        let [left, top] = match dead.bounds() {
            Some(bounds) => [bounds.x, bounds.y].map(|start| border.clone().max(-start)),
            None => [border.clone(), border],
        };
        let into_template =
            |cells: &Self| cells.moved(left.clone(), &top + &Coordinate::from(1), allowance);
        let needle = into_template(needle)?;
        let fit = |cells: &Tree, template| sweep(cells, template, Purpose::Fit, allowance);
        let union = |first: &Tree, second: &Tree| {
            combine_trees([first, second], SetOperation::Union, allowance)
        };

        let mut fits = Vec::new();
        if (isolated || !dead.is_empty()) && !needle.is_empty() {
            let is_in_the_way = |state| self.rule.is_alive(state) || state == BOUNDARY;
            let own = needle.picked(is_in_the_way, allowance)?;
            let mut all = union(&into_template(dead)?.live, &own)?;
            if isolated {
                let around = Self::under_life(Tree::from_cells(AROUND.map(Into::into), allowance)?);
                let touched = Self::under_life(needle.live.clone()).stamped(&around, allowance)?;
                all = union(&touched.live, &all)?;
            }
            fits.push(fit(&*self.picked(is_in_the_way, allowance)?, [&own, &all])?);
        }
        if needle.has_states() || (self.has_states() && !self.rule.is_marked()) {
            for state in needle.states_present() {
                let own = needle.picked(|it| it == state, allowance)?;
                let cells = self.picked(|it| it == state, allowance)?;
                fits.push(sweep(&cells, [&own; 2], Purpose::Fit, allowance)?);
            }
        } else if fits.is_empty() || self.has_boundary() {
            // Otherwise the first sweep has already required these cells to be alive.
            fits.push(sweep(&self.live, [&needle.live; 2], Purpose::Fit, allowance)?);
        }

        let mut corners = fits.pop().unwrap_or_else(Tree::empty);
        for other in fits {
            corners = combine_trees([&corners, &other], SetOperation::Intersection, allowance)?;
        }
        let corners = Self::under_life(corners).with_generation(self.generation());
        corners.moved(left, top, allowance)
    }

    /// A copy of `stamp` for each of these live cells, moved by that cell's x and y. The result has the
    /// stamp's rule and this generation. Where copies overlap, they join as a union of their states does,
    /// taken from the lowest state to the highest.
    pub(crate) fn stamped(&self, stamp: &Self, allowance: &Allowance) -> Result<Self> {
        let mut whole = Self::empty(stamp.rule()).with_generation(self.generation());
        let Some(bounds) = stamp.occupied_bounds() else { return Ok(whole) };
        let stamp =
            stamp.moved(-bounds.x.clone(), Coordinate::from(1) - bounds.y.clone(), allowance)?;
        let corners = self.moved(bounds.x, bounds.y, allowance)?;
        let print = |cells: &Tree| sweep(&corners.live, [cells; 2], Purpose::Print, allowance);
        if !stamp.has_states() {
            return whole.with_tree(print(&stamp.live)?);
        }
        for state in stamp.states_present() {
            let cells = print(&*stamp.picked(|it| it == state, allowance)?)?;
            let layer = whole.with_tree(StateTree::uniform(&cells, state)?)?;
            whole = whole.combined(&layer, SetOperation::Union, allowance)?;
        }
        Ok(whole)
    }

    /// So many copies, each moved from the one before by `step`. They are made by doubling.
    pub(crate) fn repeated(
        &self,
        copies: &Count,
        step: [u64; 2],
        allowance: &Allowance,
    ) -> Result<Self> {
        let after = |row: &Self, length: &Count, more: &Self| {
            let [dx, dy] = step.map(|cells| Coordinate::from(length * &cells.into()));
            row.combined(&more.moved(dx, dy, allowance)?, SetOperation::Union, allowance)
        };
        let mut row = self.with_tree(Tree::empty())?;
        let mut length = Count::ZERO;
        for bit in (0..copies.0.bits()).rev() {
            row = after(&row, &length, &row)?;
            length = &length + &length;
            if copies.0.bit(bit) {
                row = after(&row, &length, self)?;
                length += 1;
            }
        }
        Ok(row)
    }
}
