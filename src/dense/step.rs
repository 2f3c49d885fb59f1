//! Advances a finite grid by one generation in place, with no second buffer.
//!
//! The first pass marks each cell that changes as `DYING` or `BORN`. These values keep the old
//! state readable for the neighbors that come later. The second pass turns the marks back into 0
//! and 1. No code is shared with `SparseBoard`, the other simple engine, so that each can check the
//! other.

use std::ops::Range;

use crate::base::{Error, ErrorKind, Point, Result};
use crate::rule::{Grid, Neighborhood, Rule, Topology, TwoStateTable};

// The values of a cell. `DYING` and `BORN` occur only between the two passes.
pub(super) const DEAD: u8 = 0;
pub(super) const ALIVE: u8 = 1;
const DYING: u8 = 2;
const BORN: u8 = 3;

/// Advances your own rows of 0 and 1 by one generation of Life, with O(1) extra memory.
///
/// The cells beyond the rows are always dead. A cell may have any integer type except `i8`. It
/// cannot be a `bool`, because it must briefly hold both its old state and its new one.
///
/// ```
/// let mut rows = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
/// sparselife::step_in_place(&mut rows)?;
/// assert_eq!(rows, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// If the rows differ in length, or hold anything but 0 and 1. The rows are then unchanged.
pub fn step_in_place<Cell, Row>(rows: &mut [Row]) -> Result<()>
where
    Cell: Copy + PartialEq + From<u8>,
    Row: AsRef<[Cell]> + AsMut<[Cell]>,
{
    step_in_place_with(rows, Rule::LIFE)
}

/// Advances your own rows of 0 and 1 by one generation of any two-state rule, as [`step_in_place`]
/// does for Life. If the rule has a grid, the rows must cover exactly that grid.
///
/// A 1 in the rows always means a live cell, and the cells beyond a wall (an edge that is not
/// joined to another) are always dead. This holds even under a B0 rule, in which a dead cell with
/// no live neighbor is born. A [`DenseBoard`](crate::DenseBoard) made from the same rows evolves in
/// the same way.
///
/// ```
/// use sparselife::{Rule, step_in_place_with};
///
/// let mut rows = [[0u8; 5], [0; 5], [1, 1, 0, 0, 1], [0; 5], [0; 5]];
/// step_in_place_with(&mut rows, Rule::LIFE.on_torus(5, 5)?)?;
/// assert_eq!(rows.map(|row| row[0]), [0, 1, 1, 1, 0]);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// If the rows differ in length, hold anything but 0 and 1, or do not match the size of the rule's
/// grid. Also if the rule is not a two-state rule. The rows are then unchanged.
pub fn step_in_place_with<Cell, Row>(rows: &mut [Row], rule: Rule) -> Result<()>
where
    Cell: Copy + PartialEq + From<u8>,
    Row: AsRef<[Cell]> + AsMut<[Cell]>,
{
    let two_states = rule.require_two_states("stepping in place")?;
    if let Some(grid) = grid_of(rows, rule.grid())? {
        for y in 0..rows.len() {
            mark_cells(rows, y, 0..grid.width as usize, &grid, DEAD, two_states.table());
        }
        let keep_new = true;
        resolve_marks(rows, keep_new);
    }
    Ok(())
}

/// Validates the rows and returns their grid, or `None` if they have no cells. The grid is
/// `declared` if that is bounded, and otherwise a rectangle with walls.
pub(super) fn grid_of<Cell, Row>(rows: &[Row], declared: &Grid) -> Result<Option<Grid>>
where
    Cell: Copy + PartialEq + From<u8>,
    Row: AsRef<[Cell]>,
{
    let invalid = |cause: String| Err(Error::new(ErrorKind::Invalid, cause));
    let (width, height) = (rows.first().map_or(0, |row| row.as_ref().len()), rows.len());
    for (y, row) in rows.iter().map(AsRef::as_ref).enumerate() {
        if row.len() != width {
            return invalid(format!("rows[{y}] has {} cells, but rows[0] has {width}", row.len()));
        }
        if let Some(x) = row.iter().position(|&cell| cell != DEAD.into() && cell != ALIVE.into()) {
            return invalid(format!("rows[{y}][{x}] is neither 0 nor 1"));
        }
    }
    let size = u32::try_from(width).ok().zip(u32::try_from(height).ok());
    match size {
        Some((0, _)) if !declared.is_bounded() => Ok(None),
        Some((width, height)) if !declared.is_bounded() => {
            Grid::new(Topology::Plane, width, height).map(Some)
        }
        Some(size) if declared.is_finite() && size == (declared.width, declared.height) => {
            Ok(Some(*declared))
        }
        _ => invalid(format!(
            "the rows are {width} by {height}, which is not the size of the rule's grid"
        )),
    }
}

/// Runs the first pass on `columns` of row `y`: marks each cell that changes as `DYING` or `BORN`.
/// `wall` is the state of the cells beyond an edge that is not joined.
pub(super) fn mark_cells<Cell, Row>(
    rows: &mut [Row],
    y: usize,
    columns: Range<usize>,
    grid: &Grid,
    wall: u8,
    rule: &TwoStateTable,
) where
    Cell: Copy + PartialEq + From<u8>,
    Row: AsRef<[Cell]> + AsMut<[Cell]>,
{
    let (left, top) = (grid.rect().left(), grid.rect().top());
    // Returns 1 if the cell at column `x` and row `y` of `rows` was alive before this step, or
    // else 0. The cell may be just outside the rows.
    let was_alive = |rows: &[Row], x: i64, y: i64| {
        let at = |x: i64, y: i64| {
            rows.get(usize::try_from(y).ok()?)?.as_ref().get(usize::try_from(x).ok()?).copied()
        };
        let across_a_join = || {
            grid.resolve(Point::new(left + x, top + y))
                .and_then(|cell| at(cell.x - left, cell.y - top))
        };
        let cell = at(x, y).or_else(across_a_join).unwrap_or(wall.into());
        Neighborhood::from(cell == ALIVE.into() || cell == DYING.into())
    };
    // Slides the 3x3 neighborhood one cell east, so that its east column is column `x`. Each of its
    // rows is three bits, with the east cell in the lowest.
    let slide = |rows: &[Row], neighborhood: Neighborhood, x: i64| {
        let [above, middle, below] = [-1, 0, 1].map(|dy| was_alive(rows, x, y as i64 + dy));
        neighborhood << 1 & 0b110_110_110 | above << 6 | middle << 3 | below
    };
    // Slide in the first cell's west column and its own. The loop adds each cell's east column.
    let mut neighborhood =
        slide(rows, slide(rows, 0, columns.start as i64 - 1), columns.start as i64);
    for x in columns {
        neighborhood = slide(rows, neighborhood, x as i64 + 1);
        let cell = &mut rows[y].as_mut()[x];
        match (*cell == ALIVE.into(), rule.next_state(neighborhood)) {
            (true, false) => *cell = DYING.into(),
            (false, true) => *cell = BORN.into(),
            _ => {}
        }
    }
}

/// Runs the second pass: sets each cell to its new state if `keep_new` is set. Otherwise it
/// restores the old states, which abandons the step.
pub(super) fn resolve_marks<Cell: Copy + PartialEq + From<u8>>(
    rows: &mut [impl AsMut<[Cell]>],
    keep_new: bool,
) {
    let also_alive = Cell::from(if keep_new { BORN } else { DYING });
    for row in rows {
        for cell in row.as_mut() {
            *cell = u8::from((*cell == ALIVE.into()) | (*cell == also_alive)).into();
        }
    }
}
