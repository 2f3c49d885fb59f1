//! Compares two patterns across the joined edges of a grid, where one shape can lie in several
//! pieces.
//!
//! A *plain* torus joins its opposite edges without a shift. Moving a pattern around it cyclically
//! shifts the list of occupied columns, and likewise the list of occupied rows. So the only moves
//! worth trying are those that turn one pattern's lists into the other's, and each is then checked
//! cell by cell.
//!
//! Other joins reflect or shift the cells that cross them. For those, this module only determines
//! whether a match can be ruled out.
//!
//! A cell is *occupied* if it is not in state 0. A *line* is a column or a row.

use std::collections::BTreeMap;

use super::check_budget;
use crate::base::{Allowance, Limit, Orientation, Point, Rect, Result};
use crate::pattern::Pattern;
use crate::rule::{Grid, Topology};

/// The number of cells to visit between two checks of the budget.
const CELLS_PER_BUDGET_CHECK: usize = 1 << 12;

/// The memory for one occupied column or row, which is stored in a map and then in a list.
const BYTES_PER_LINE: u64 = 32;

/// The indices of the width and the height in a size.
const X_AXIS: usize = 0;
const Y_AXIS: usize = 1;

/// Compares the variants (phases and orientations) of one pattern with a target. The occupied
/// bounds of each variant, and of the target, must start at (0, 0).
pub(super) struct JoinMatcher<'a> {
    grid: Grid,
    target: &'a Pattern,
    may_hide_match: bool,
}

impl<'a> JoinMatcher<'a> {
    pub(super) fn new(grid: Grid, target: &'a Pattern) -> Self {
        Self { grid, target, may_hide_match: false }
    }

    /// Returns whether any variant so far might match across a join in a way that cannot be
    /// checked.
    pub(super) fn may_hide_match(&self) -> bool {
        self.may_hide_match
    }

    /// Returns a move around the torus that turns `variant` into the target, if it finds one. The
    /// caller has already found that the two differ without a move.
    ///
    /// `orientation` is the rotation or flip that produced `variant`.
    pub(super) fn shift_from(
        &mut self,
        variant: &Pattern,
        orientation: Orientation,
        allowance: &Allowance,
    ) -> Result<Option<[i64; 2]>> {
        let Grid { topology, width, height } = self.grid;
        if topology == Topology::Plane || variant.populations() != self.target.populations() {
            return Ok(None);
        }
        let Topology::Torus { top_shift, side_shift } = topology else {
            self.may_hide_match = true;
            return Ok(None);
        };
        let [variant_size, target_size] = [occupied_size(variant)?, occupied_size(self.target)?];
        // A shape that a join cuts touches both edges, so its size along that axis is the grid's
        // side. An equal shape spans at least 2 lines, hence the `+ 2`. A side of 0 is infinite,
        // and has no join.
        let may_be_cut = |axis: usize, side: u32| {
            side != 0 && variant_size[axis] + target_size[axis] >= u128::from(side) + 2
        };
        if orientation.swaps_axes() && width != height {
            // The variant was rotated without being reassembled first, so either join may have cut
            // it along either axis.
            self.may_hide_match |= [width, height]
                .into_iter()
                .any(|side| may_be_cut(X_AXIS, side) || may_be_cut(Y_AXIS, side));
        } else if may_be_cut(X_AXIS, width) || may_be_cut(Y_AXIS, height) {
            if top_shift == 0 && side_shift == 0 {
                return self.search(variant, allowance);
            }
            self.may_hide_match = true;
        }
        Ok(None)
    }

    /// Finds a move around a plain torus that turns `variant` into the target.
    fn search(&self, variant: &Pattern, allowance: &Allowance) -> Result<Option<[i64; 2]>> {
        allowance.limits().check(Limit::Cells, variant.occupied_population().saturating_u64())?;
        let [width, height] = [self.grid.width, self.grid.height].map(i64::from);
        let [variant_columns, variant_rows] = line_counts(variant, allowance)?;
        let [target_columns, target_rows] = line_counts(self.target, allowance)?;
        let x_shifts = cyclic_shifts(&variant_columns, &target_columns, width, allowance)?;
        let y_shifts = cyclic_shifts(&variant_rows, &target_rows, height, allowance)?;
        // A side of 0 is infinite, and does not wrap.
        let wrapped =
            |coordinate: i64, side: i64| coordinate.checked_rem(side).unwrap_or(coordinate);
        for (&dx, &dy) in x_shifts.iter().flat_map(|dx| y_shifts.iter().map(move |dy| (dx, dy))) {
            let mut is_same = true;
            for (count, (Point { x, y }, state)) in variant.states_in(Rect::ALL).enumerate() {
                if count % CELLS_PER_BUDGET_CHECK == 0 {
                    check_budget(allowance)?;
                }
                let moved = (wrapped(x + dx, width), wrapped(y + dy, height));
                is_same = self.target.state(moved) == state;
                if !is_same {
                    break;
                }
            }
            if is_same {
                return Ok(Some([dx, dy]));
            }
        }
        Ok(None)
    }
}

/// Returns the width and the height of the occupied bounds. Fails if the bounds extend beyond the
/// range of `i64`, as they can on a grid with an infinite side.
fn occupied_size(pattern: &Pattern) -> Result<[u128; 2]> {
    let rect = pattern.occupied_bounds().map(|bounds| bounds.to_rect()).transpose()?;
    Ok(rect.map_or([0, 0], |rect| [rect.width(), rect.height()]))
}

/// The number of cells in each occupied column, or in each occupied row.
type LineCounts = BTreeMap<i64, u64>;

/// Counts the cells of `pattern` in each column and in each row, and returns the columns first.
fn line_counts(pattern: &Pattern, allowance: &Allowance) -> Result<[LineCounts; 2]> {
    let [mut columns, mut rows] = [LineCounts::new(), LineCounts::new()];
    for (count, (Point { x, y }, _)) in pattern.states_in(Rect::ALL).enumerate() {
        if count % CELLS_PER_BUDGET_CHECK == 0 {
            allowance.poll((columns.len() + rows.len()) as u64 * BYTES_PER_LINE)?;
        }
        *columns.entry(x).or_default() += 1;
        *rows.entry(y).or_default() += 1;
    }
    Ok([columns, rows])
}

/// Returns each cyclic shift that turns the counts of `variant` into those of `target`, on an axis
/// that wraps after `side` lines. Both must start at line 0. A `side` of 0 is infinite, and allows
/// only a shift of 0.
fn cyclic_shifts(
    variant: &LineCounts,
    target: &LineCounts,
    side: i64,
    allowance: &Allowance,
) -> Result<Vec<i64>> {
    if side == 0 || variant.len() != target.len() {
        return Ok(if variant == target { vec![0] } else { Vec::new() });
    }
    // Describe each line by its count and its distance to the next line, which a shift does not
    // change. After the last line comes line 0 again, at `side`.
    let describe = |lines: &LineCounts| {
        let next_lines = lines.keys().skip(1).chain([&side]);
        Vec::from_iter(
            lines.iter().zip(next_lines).map(|((line, &cells), next)| (cells, next - line)),
        )
    };
    let (variant_lines, target_lines) = (describe(variant), describe(target));
    let mut shifts = Vec::new();
    // Try moving the variant's line 0 onto each line of the target.
    for (index, &line) in target.keys().enumerate() {
        check_budget(allowance)?;
        if target_lines[index..].iter().chain(&target_lines[..index]).eq(&variant_lines) {
            shifts.push(line);
        }
    }
    Ok(shifts)
}
