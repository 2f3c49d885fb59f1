//! The longest jump of a square that has a heading. Its future is a part of its present, so the cost
//! is the same however many ships it holds.
//!
//! In that jump, the cells move by a sixteenth of the side for each unit of the heading. In a large square
//! that is a whole number of smaller squares, which only have to be joined anew. In a small one it is less
//! than a leaf, and the cells of the leaves are shifted.

use super::heading::{HEADINGS, Heading};
use super::motion::Motion;
use super::survey;
use crate::engine::hashlife::bit_leaf::{self, BASE_LEVEL, LEAF_LEVEL};
use crate::engine::hashlife::store::Store;
use crate::engine::hashlife::{Attempt, Jump, List, Place, Question, Worker};
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// A sixteenth of the side is a square so many levels down.
const DEPTH: u32 = 4;

/// Replaces each square, whose motion is known and has a heading, by its middle after the longest jump.
pub(super) fn advance(worker: &mut Worker<'_, '_>, level: u32, squares: &mut List) -> Attempt {
    let jump = Jump::longest_at(level);
    worker.ask(&Question { level, jump, place: Place::Result, answer: find_middles }, squares)
}

fn find_middles(worker: &mut Worker<'_, '_>, question: &Question, batch: &[NodeId]) -> Attempt {
    let level = question.level;
    let middles = drifted(worker, level, batch, |store, index| {
        HEADINGS[heading_of(store, level, batch[index])]
    })?;
    worker.record_results(level, batch, middles);
    Ok(())
}

/// Returns the middle of each square after its cells have moved for the longest jump, by the `heading` that is
/// given for its index.
#[inline]
pub(super) fn drifted(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &[NodeId],
    heading: impl Fn(&Store, usize) -> Heading,
) -> Attempt<List> {
    let (mut parts, parts_level) = match level - BASE_LEVEL {
        0 => (shift_leaves::<2>(worker, level, squares, heading)?, LEAF_LEVEL),
        1 => (shift_leaves::<4>(worker, level, squares, heading)?, LEAF_LEVEL),
        2 => (shift_leaves::<8>(worker, level, squares, heading)?, LEAF_LEVEL),
        _ => (join_anew(worker, level, squares, heading)?, level - (DEPTH - 1)),
    };
    for joined_level in parts_level + 1..level {
        parts = worker.join_fours(joined_level, parts)?;
    }
    Ok(parts)
}

/// Returns the leaves of the middle of each square, which is `SIDE` leaves wide.
fn shift_leaves<const SIDE: usize>(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &[NodeId],
    heading: impl Fn(&Store, usize) -> Heading,
) -> Attempt<List> {
    let count = SIDE * SIDE / 4;
    worker.intern_leaves(count * squares.len(), |store, keys| {
        for (index, &id) in squares.iter().enumerate() {
            let start = count * index;
            let grid = parts_of::<SIDE>(store, level, id);
            // The corner of what drifts into the middle, in cells.
            let (left, top) = source_corner(heading(store, index));
            let (left, top) = (left << (level - DEPTH), top << (level - DEPTH));
            for index in 0..count {
                let (column, row) = place_of(index);
                let around = quarters_at(&grid, left / 32 + column, top / 32 + row);
                if around != [EMPTY; 4] {
                    keys.put(start + index, bit_leaf::cut_out(store, around, left % 32, top % 32));
                }
            }
        }
    })
}

/// Returns the 16 parts of the middle of each square.
fn join_anew(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &[NodeId],
    heading: impl Fn(&Store, usize) -> Heading,
) -> Attempt<List> {
    worker.intern_squares(level - (DEPTH - 1), 16 * squares.len(), |store, keys| {
        let nodes = store.nodes(level - (DEPTH - 1));
        for (index, &id) in squares.iter().enumerate() {
            let start = 16 * index;
            let eighths = parts_of::<8>(store, level, id);
            let (left, top) = source_corner(heading(store, index));
            // Only five by five of the eighths reach into the middle.
            let mut grid = [[EMPTY; 10]; 10];
            for (row, parts) in eighths[top / 2..][..5].iter().enumerate() {
                for (column, &part) in parts[left / 2..][..5].iter().enumerate() {
                    put_quarters(&mut grid, column, row, nodes[part as usize].quarters());
                }
            }
            for index in 0..16 {
                let (column, row) = place_of(index);
                keys.put(
                    start + index,
                    quarters_at(&grid, left % 2 + 2 * column, top % 2 + 2 * row),
                );
            }
        }
    })
}

/// The number of a heading of a square that is known to have one.
#[inline(always)]
pub(super) fn heading_of(store: &Store, level: u32, id: NodeId) -> usize {
    let heading = survey::motions(store, level)(id).and_then(Motion::heading_of);
    heading.expect("only a square with a heading is advanced apart")
}

/// The corner of what drifts into the middle, in sixteenths of the side.
#[inline(always)]
fn source_corner(heading: Heading) -> (usize, usize) {
    ((4 - heading.dx) as usize, (4 - heading.dy) as usize)
}

/// The column and the row of one of up to 16 parts, in the order that joining them in fours calls for.
#[inline(always)]
fn place_of(index: usize) -> (usize, usize) {
    (index & 1 | index >> 1 & 2, index >> 1 & 1 | index >> 2 & 2)
}

/// The squares that make up one of `level`, `SIDE` of them each way, by row and column.
#[inline(always)]
fn parts_of<const SIDE: usize>(store: &Store, level: u32, id: NodeId) -> [[NodeId; SIDE]; SIDE] {
    let mut grid = [[EMPTY; SIDE]; SIDE];
    grid[0][0] = id;
    for depth in 0..SIDE.ilog2() {
        let nodes = store.nodes(level - depth);
        // Going backwards, no square is written over before it is read.
        for row in (0..1 << depth).rev() {
            for column in (0..1 << depth).rev() {
                let quarters = nodes[grid[row][column] as usize].quarters();
                put_quarters(&mut grid, column, row, quarters);
            }
        }
    }
    grid
}

/// Writes into a grid the quarters of the square at `column` and `row` of a grid half as fine.
#[inline(always)]
fn put_quarters<const SIDE: usize>(
    grid: &mut [[NodeId; SIDE]; SIDE],
    column: usize,
    row: usize,
    quarters: Quarters,
) {
    grid[2 * row][2 * column..][..2].copy_from_slice(&quarters[..2]);
    grid[2 * row + 1][2 * column..][..2].copy_from_slice(&quarters[2..]);
}

/// The two by two squares of a grid whose first is at `column` and `row`.
#[inline(always)]
fn quarters_at<const SIDE: usize>(
    grid: &[[NodeId; SIDE]; SIDE],
    column: usize,
    row: usize,
) -> Quarters {
    let (upper, lower) = (&grid[row][column..][..2], &grid[row + 1][column..][..2]);
    [upper[0], upper[1], lower[0], lower[1]]
}
