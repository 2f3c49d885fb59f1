//! Compares two patterns across the joined edges of a grid, where one shape can lie in several
//! pieces.
//!
//! On a plain torus, a move cyclically shifts the list of occupied columns, and likewise the list
//! of occupied rows. So the only moves worth trying are those that give the target's lists, and
//! each is then checked cell by cell.
//!
//! Other joins reflect or shift the cells that cross them. For those, this module only determines
//! whether a match can be ruled out.

use std::collections::BTreeMap;

use crate::base::{Allowance, Limit, Orientation, Point, Rect, Result};
use crate::pattern::Pattern;
use crate::rule::{Grid, Topology};

/// The number of cells to visit between two checks of the budget.
const CELLS_PER_BUDGET_CHECK: usize = 1 << 12;

/// The memory for one occupied column or row, which is stored in a map and then in a list.
const BYTES_PER_LINE: u64 = 32;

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
        let [ours, theirs] = [extent(variant)?, extent(self.target)?];
        // If a join cuts through one of two equal shapes, their sizes along that axis add up to at
        // least the grid's side plus 2. A side of 0 is infinite, and has no join.
        let may_be_cut =
            |axis: usize, side: u32| side != 0 && ours[axis] + theirs[axis] >= u128::from(side) + 2;
        if orientation.swaps_axes() && width != height {
            // The variant was rotated without being reassembled first, so either join may have cut
            // it along either axis.
            self.may_hide_match |=
                [width, height].into_iter().any(|side| may_be_cut(0, side) || may_be_cut(1, side));
        } else if may_be_cut(0, width) || may_be_cut(1, height) {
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
        let sides = [self.grid.width, self.grid.height].map(i64::from);
        let (ours, theirs) = (lines(variant, allowance)?, lines(self.target, allowance)?);
        let across = cyclic_shifts(&ours[0], &theirs[0], sides[0], allowance)?;
        let down = cyclic_shifts(&ours[1], &theirs[1], sides[1], allowance)?;
        let wrapped = |place: i64, side: i64| place.checked_rem(side).unwrap_or(place);
        for (&dx, &dy) in across.iter().flat_map(|dx| down.iter().map(move |dy| (dx, dy))) {
            let mut is_same = true;
            for (count, (Point { x, y }, state)) in variant.states_in(Rect::ALL).enumerate() {
                if count % CELLS_PER_BUDGET_CHECK == 0 {
                    allowance.poll(0)?;
                }
                is_same = self.target.state((wrapped(x + dx, sides[0]), wrapped(y + dy, sides[1])))
                    == state;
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

/// Returns the width and the height of the occupied bounds. Fails if they pass `i64`, as they can
/// on an endless strip.
fn extent(pattern: &Pattern) -> Result<[u128; 2]> {
    let rect = pattern.occupied_bounds().map(|bounds| bounds.to_rect()).transpose()?;
    Ok(rect.map_or([0, 0], |rect| [rect.width(), rect.height()]))
}

/// The number of cells in each occupied column, or in each occupied row.
type LineCounts = BTreeMap<i64, u64>;

/// Counts the cells of `pattern` in each column and in each row, and returns the columns first.
fn lines(pattern: &Pattern, allowance: &Allowance) -> Result<[LineCounts; 2]> {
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

/// Returns each cyclic shift that turns the counts `ours` into `theirs`, on an axis that wraps
/// after `side` lines. Both must start at line 0. A `side` of 0 is infinite, and allows only a
/// shift of 0.
fn cyclic_shifts(
    ours: &LineCounts,
    theirs: &LineCounts,
    side: i64,
    allowance: &Allowance,
) -> Result<Vec<i64>> {
    if side == 0 || ours.len() != theirs.len() {
        return Ok(Vec::from_iter((ours == theirs).then_some(0)));
    }
    // Describe each line by its count and its distance to the next line, which a shift does not
    // change.
    let steps = |lines: &LineCounts| {
        let next = lines.keys().skip(1).chain([&side]);
        Vec::from_iter(lines.iter().zip(next).map(|((place, &cells), next)| (cells, next - place)))
    };
    let (our_steps, their_steps) = (steps(ours), steps(theirs));
    let mut moves = Vec::new();
    for (index, &place) in theirs.keys().enumerate() {
        allowance.poll(0)?;
        if their_steps[index..].iter().chain(&their_steps[..index]).eq(&our_steps) {
            moves.push(place);
        }
    }
    Ok(moves)
}
