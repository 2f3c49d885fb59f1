//! Capture on the caller's own rows. It shares no logic with maps, which are tested against it.

use std::collections::VecDeque;

use super::mark::{Connectivity, Mark};
use crate::base::Result;
use crate::format::io::grid::ragged;

/// The sides of a cell, then its corners.
const STEPS: [(isize, isize); 8] =
    [(0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];

/// Turns to X every O that cannot reach the edge through its four neighbors, and returns how many.
///
/// Cells are bytes or chars, and each keeps its case. An empty grid is left as it is. The cost is
/// one visit to each cell; the only extra memory is the queue at the front of the flood.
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

/// As [`capture_in_place`], with a choice of neighbors.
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
            return Err(ragged(line, row.len() as u64, width as u64).at(line, column));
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

/// Floods from the edge, turning each O that it reaches to S, for safe.
fn mark_safe<Cell>(rows: &mut [impl AsMut<[Cell]>], width: usize, connectivity: Connectivity)
where
    Cell: Copy + From<u8> + Into<char>,
{
    let height = rows.len();
    let mut save = |x: usize, y: usize| {
        let cell = rows.get_mut(y)?.as_mut().get_mut(x)?;
        *cell = Cell::from(match (*cell).into() {
            'O' => b'S',
            'o' => b's',
            _ => return None,
        });
        Some((x, y))
    };
    let steps = match connectivity {
        Connectivity::Four => &STEPS[..4],
        Connectivity::Eight => &STEPS[..],
    };
    let top_and_bottom = (0..width).flat_map(|x| [(x, 0), (x, height - 1)]);
    let edge = top_and_bottom.chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
    let mut queue: VecDeque<_> = edge.filter_map(|(x, y)| save(x, y)).collect();
    while let Some((x, y)) = queue.pop_front() {
        let neighbors = steps
            .iter()
            .filter_map(|&(dx, dy)| save(x.checked_add_signed(dx)?, y.checked_add_signed(dy)?));
        queue.extend(neighbors);
    }
}
