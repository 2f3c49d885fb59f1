//! Captures surrounded regions directly in the caller's rows, with a breadth-first flood fill. Each
//! cell is X (a wall) or O (open ground), and capturing turns the O cells that are walled in into
//! X.
//!
//! This code shares no logic with [`Map`](super::Map), so the tests use it as a reference for maps.

use std::collections::VecDeque;

use super::mark::{Connectivity, Mark};
use crate::base::Result;
use crate::format::io::grid::ragged_row_error;

/// The offsets of a cell's neighbors: first the four that share a side, then the four diagonal
/// ones.
const NEIGHBOR_OFFSETS: [(isize, isize); 8] =
    [(0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];

/// Turns into X every O that has no path of O cells to the edge of the grid, and returns the number
/// of cells that changed. A path moves up, down, left or right.
///
/// Cells are bytes or chars, and each keeps its upper or lower case. An empty grid is left as it
/// is. The time is proportional to the number of cells, and the only extra memory is the flood
/// fill's queue.
///
/// ```
/// use sparselife::capture::capture_in_place;
///
/// let mut grid = [*b"XXXX", *b"XOOX", *b"XXOX", *b"XOXX"];
/// assert_eq!(capture_in_place(&mut grid)?, 3);
/// assert_eq!(grid, [*b"XXXX", *b"XXXX", *b"XXXX", *b"XOXX"]);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// If the rows differ in length, or a cell is neither X nor O. The grid is then untouched, and the
/// error's line is the row, counted from 1.
pub fn capture_in_place<Cell>(rows: &mut [impl AsMut<[Cell]>]) -> Result<u64>
where
    Cell: Copy + From<u8> + Into<char>,
{
    capture_in_place_with(rows, Connectivity::Four)
}

/// Like [`capture_in_place`], but `connectivity` decides whether a path may also move diagonally.
///
/// # Errors
/// If the rows differ in length, or a cell is neither X nor O. The grid is then untouched.
pub fn capture_in_place_with<Cell>(
    rows: &mut [impl AsMut<[Cell]>],
    connectivity: Connectivity,
) -> Result<u64>
where
    Cell: Copy + From<u8> + Into<char>,
{
    let width = rows.first_mut().map_or(0, |row| row.as_mut().len());
    for (index, row) in rows.iter_mut().map(AsMut::as_mut).enumerate() {
        let line = index as u64 + 1;
        for (column, &cell) in (1..).zip(row.iter()) {
            Mark::try_from(cell.into()).map_err(|error| error.at(line, column))?;
        }
        if row.len() != width {
            let column = row.len().min(width) as u64 + 1;
            return Err(ragged_row_error(line, row.len() as u64, width as u64).at(line, column));
        }
    }
    if width == 0 {
        return Ok(0);
    }
    mark_safe(rows, width, connectivity);
    let mut captured = 0;
    for cell in rows.iter_mut().flat_map(|row| row.as_mut()) {
        let letter: char = (*cell).into();
        captured += u64::from(matches!(letter, 'O' | 'o'));
        *cell = Cell::from(match letter {
            'S' => b'O',
            's' => b'o',
            'O' | 'X' => b'X',
            _ => b'x',
        });
    }
    Ok(captured)
}

/// Flood-fills from the edge of the grid. Each `O` that the fill reaches is replaced by the
/// temporary letter `S` (for safe), and each `o` by `s`.
fn mark_safe<Cell>(rows: &mut [impl AsMut<[Cell]>], width: usize, connectivity: Connectivity)
where
    Cell: Copy + From<u8> + Into<char>,
{
    let height = rows.len();
    // Marks the cell as safe and returns its position, if it is an O inside the grid.
    let mut mark_if_open = |x: usize, y: usize| {
        let cell = rows.get_mut(y)?.as_mut().get_mut(x)?;
        *cell = Cell::from(match (*cell).into() {
            'O' => b'S',
            'o' => b's',
            _ => return None,
        });
        Some((x, y))
    };
    let offsets = match connectivity {
        Connectivity::Four => &NEIGHBOR_OFFSETS[..4],
        Connectivity::Eight => &NEIGHBOR_OFFSETS[..],
    };
    let top_and_bottom = (0..width).flat_map(|x| [(x, 0), (x, height - 1)]);
    let edge = top_and_bottom.chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
    let mut queue: VecDeque<_> = edge.filter_map(|(x, y)| mark_if_open(x, y)).collect();
    while let Some((x, y)) = queue.pop_front() {
        let neighbors = offsets.iter().filter_map(|&(dx, dy)| {
            mark_if_open(x.checked_add_signed(dx)?, y.checked_add_signed(dy)?)
        });
        queue.extend(neighbors);
    }
}
