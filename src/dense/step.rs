//! One generation of a bounded grid, in place. Nothing here is shared with the sparse board.

use std::ops::Range;

use crate::base::{Error, ErrorKind, Point, Result};
use crate::rule::{Grid, Neighborhood, Rule, RuleTable, Topology};

// Between the two passes a cell holds its old state and its new one.
pub(super) const DEAD: u8 = 0;
pub(super) const ALIVE: u8 = 1;
const DYING: u8 = 2;
const BORN: u8 = 3;

/// Advances your own rows of 0 and 1 by one generation of Life, with O(1) extra memory.
/// Everything beyond the rows is dead, and stays so. The cells may be any integers but `i8`; a
/// `bool` has no room for the old state beside the new.
///
/// ```
/// let mut rows = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
/// sparselife::step_in_place(&mut rows)?;
/// assert_eq!(rows, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// If the rows differ in length, or hold anything but 0 and 1. They are then unchanged.
pub fn step_in_place<Cell, Row>(rows: &mut [Row]) -> Result<()>
where
    Cell: Copy + PartialEq + From<u8>,
    Row: AsRef<[Cell]> + AsMut<[Cell]>,
{
    step_in_place_with(rows, Rule::LIFE)
}

/// Like [`step_in_place`], under any rule. If the rule has a grid, the rows are that grid.
///
/// The rows are real states under every rule, and beyond a wall is dead. So under B0, a dead cell
/// with no live neighbor is born. A [`DenseBoard`](crate::DenseBoard) made from the same rows steps alike.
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
/// As for [`step_in_place`]; also if the rule's grid is not the size of the rows.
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
        decode(rows, true);
    }
    Ok(())
}

/// Checks the rows, and returns the grid that they are, or `None` if they have no cells.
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

/// The first pass, for part of a row: marks the cells that change, in a way that keeps their old state.
/// `wall` is the state of whatever lies beyond an edge that is not joined.
pub(super) fn mark_cells<Cell, Row>(
    rows: &mut [Row],
    y: usize,
    columns: Range<usize>,
    grid: &Grid,
    wall: u8,
    rule: &RuleTable,
) where
    Cell: Copy + PartialEq + From<u8>,
    Row: AsRef<[Cell]> + AsMut<[Cell]>,
{
    let (left, top) = (grid.rect().left(), grid.rect().top());
    let was_alive = |rows: &[Row], x: i64, y: i64| {
        let at = |x: i64, y: i64| {
            rows.get(usize::try_from(y).ok()?)?.as_ref().get(usize::try_from(x).ok()?).copied()
        };
        let over_an_edge = || {
            grid.resolve(Point::new(left + x, top + y))
                .and_then(|cell| at(cell.x - left, cell.y - top))
        };
        let cell = at(x, y).or_else(over_an_edge).unwrap_or(wall.into());
        Neighborhood::from(cell == ALIVE.into() || cell == DYING.into())
    };
    // Slides the 3x3 square one cell east, so that its east column is column `x`.
    let slide = |rows: &[Row], square: Neighborhood, x: i64| {
        let [above, level, below] = [-1, 0, 1].map(|dy| was_alive(rows, x, y as i64 + dy));
        square << 1 & 0b110_110_110 | above << 6 | level << 3 | below
    };
    let mut square = slide(rows, slide(rows, 0, columns.start as i64 - 1), columns.start as i64);
    for x in columns {
        square = slide(rows, square, x as i64 + 1);
        let cell = &mut rows[y].as_mut()[x];
        match (*cell == ALIVE.into(), rule.next_state(square)) {
            (true, false) => *cell = DYING.into(),
            (false, true) => *cell = BORN.into(),
            _ => {}
        }
    }
}

/// The second pass: leaves each cell's new state or, to abandon the step, its old one.
pub(super) fn decode<Cell: Copy + PartialEq + From<u8>>(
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
