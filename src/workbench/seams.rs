//! Comparing patterns across the joined edges of a grid.
//!
//! On a plain torus, a move rotates the list of occupied columns, and likewise that of the rows. So the only moves
//! worth trying are those that give the target's lists, and each is then checked cell by cell. The other joins bend
//! or shift what crosses them, and there it is only decided whether a match can be ruled out.

use std::collections::BTreeMap;

use crate::base::{Allowance, Limit, Orientation, Point, Rect, Result};
use crate::pattern::Pattern;
use crate::rule::{Grid, Topology};

const CELLS_PER_POLL: usize = 1 << 12;

/// What one occupied column or row costs, in a map and then in a list.
const BYTES_PER_LINE: u64 = 32;

/// Compares the forms of one pattern with a target. The occupied bounds of each start at (0, 0).
pub(super) struct Seams<'a> {
    grid: Grid,
    target: &'a Pattern,
    may_hide_match: bool,
}

impl<'a> Seams<'a> {
    pub(super) fn new(grid: Grid, target: &'a Pattern) -> Self {
        Self { grid, target, may_hide_match: false }
    }

    /// Whether any form so far could not be decided.
    pub(super) fn may_hide_match(&self) -> bool {
        self.may_hide_match
    }

    /// A move round the torus that takes `form`, which differs from the target as it lies, to the target.
    /// `orientation` is how the form was turned.
    pub(super) fn shift_from(
        &mut self,
        form: &Pattern,
        orientation: Orientation,
        allowance: &Allowance,
    ) -> Result<Option<[i64; 2]>> {
        let Grid { topology, width, height } = self.grid;
        if topology == Topology::Plane || form.populations() != self.target.populations() {
            return Ok(None);
        }
        let Topology::Torus { top_shift, side_shift } = topology else {
            self.may_hide_match = true;
            return Ok(None);
        };
        let [ours, theirs] = [extent(form)?, extent(self.target)?];
        // A join that cuts through one of the two leaves it at least this wide for the other's width.
        let may_be_cut =
            |axis: usize, side: u32| side != 0 && ours[axis] + theirs[axis] >= u128::from(side) + 2;
        if orientation.swaps_axes() && width != height {
            // The form was turned as it lay, so it may have been cut by either join.
            self.may_hide_match |=
                [width, height].into_iter().any(|side| may_be_cut(0, side) || may_be_cut(1, side));
        } else if may_be_cut(0, width) || may_be_cut(1, height) {
            if top_shift == 0 && side_shift == 0 {
                return self.search(form, allowance);
            }
            self.may_hide_match = true;
        }
        Ok(None)
    }

    fn search(&self, form: &Pattern, allowance: &Allowance) -> Result<Option<[i64; 2]>> {
        allowance.limits().check(Limit::Cells, form.occupied_population().saturating_u64())?;
        let sides = [self.grid.width, self.grid.height].map(i64::from);
        let (ours, theirs) = (lines(form, allowance)?, lines(self.target, allowance)?);
        let across = rotations(&ours[0], &theirs[0], sides[0], allowance)?;
        let down = rotations(&ours[1], &theirs[1], sides[1], allowance)?;
        let wrapped = |place: i64, side: i64| place.checked_rem(side).unwrap_or(place);
        for (&dx, &dy) in across.iter().flat_map(|dx| down.iter().map(move |dy| (dx, dy))) {
            let mut is_same = true;
            for (count, (Point { x, y }, state)) in form.states_in(Rect::ALL).enumerate() {
                if count % CELLS_PER_POLL == 0 {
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

/// The width and the height of the occupied bounds. It fails if they pass `i64`, as they can on a strip.
fn extent(pattern: &Pattern) -> Result<[u128; 2]> {
    let rect = pattern.occupied_bounds().map(|bounds| bounds.to_rect()).transpose()?;
    Ok(rect.map_or([0, 0], |rect| [rect.width(), rect.height()]))
}

/// The number of cells in each occupied column, or in each occupied row.
type Lines = BTreeMap<i64, u64>;

fn lines(pattern: &Pattern, allowance: &Allowance) -> Result<[Lines; 2]> {
    let [mut columns, mut rows] = [Lines::new(), Lines::new()];
    for (count, (Point { x, y }, _)) in pattern.states_in(Rect::ALL).enumerate() {
        if count % CELLS_PER_POLL == 0 {
            allowance.poll((columns.len() + rows.len()) as u64 * BYTES_PER_LINE)?;
        }
        *columns.entry(x).or_default() += 1;
        *rows.entry(y).or_default() += 1;
    }
    Ok([columns, rows])
}

/// Each move round a ring of `side` lines that takes `ours`, which start at 0, to `theirs`. An infinite side, of 0,
/// allows no move, since both start at 0.
fn rotations(ours: &Lines, theirs: &Lines, side: i64, allowance: &Allowance) -> Result<Vec<i64>> {
    if side == 0 || ours.len() != theirs.len() {
        return Ok(Vec::from_iter((ours == theirs).then_some(0)));
    }
    // Each line's cells and the distance to the next line do not depend on where the ring is cut.
    let steps = |lines: &Lines| {
        let next = lines.keys().skip(1).chain([&side]);
        Vec::from_iter(lines.iter().zip(next).map(|((place, &cells), next)| (cells, next - place)))
    };
    let (our_steps, their_steps, mut moves) = (steps(ours), steps(theirs), Vec::new());
    for (index, &place) in theirs.keys().enumerate() {
        allowance.poll(0)?;
        if their_steps[index..].iter().chain(&their_steps[..index]).eq(&our_steps) {
            moves.push(place);
        }
    }
    Ok(moves)
}
