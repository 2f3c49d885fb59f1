//! The longest jump of a square that has a heading. Its future is a part of its present, so the cost
//! is the same however many ships it holds.

use super::motion::Motion;
use super::survey;
use crate::engine::hashlife::store::LEAF_LEVEL;
use crate::engine::hashlife::{Attempt, Jump, Place, Question, Worker};
use crate::pattern::tree::NodeId;

/// In that jump, a heading's unit is a sixteenth of the side: a square so many levels down.
const DEPTH: u32 = 4;

/// Replaces each square, whose motion is known and has a heading, by its middle after the longest jump.
pub(super) fn advance(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &mut Vec<NodeId>,
) -> Attempt {
    let jump = Jump::longest_at(level);
    if level < LEAF_LEVEL + DEPTH {
        return worker.advance(level, squares, jump);
    }
    worker.ask(Question { level, jump, place: Place::Result, answer: find_middles }, squares)
}

/// The number of the square at `(x, y)` of a grid that was made by quartering again and again.
fn index_of(x: usize, y: usize) -> usize {
    const SPREAD: [usize; 8] = [0, 1, 4, 5, 16, 17, 20, 21];
    SPREAD[x] + 2 * SPREAD[y]
}

fn find_middles(worker: &mut Worker<'_, '_>, question: Question, batch: &[NodeId]) -> Attempt {
    let (level, mut squares, mut parts) = (question.level, worker.list(), worker.list());
    let store = worker.store();
    squares.extend_from_slice(batch);
    for depth in 0..DEPTH - 1 {
        let nodes = store.nodes(level - depth);
        parts.clear();
        squares.iter().for_each(|&id| parts.extend(nodes[id as usize].quarters()));
        std::mem::swap(&mut squares, &mut parts);
    }
    // Each square is now a grid of 8 by 8. Of their 16 by 16 quarters, 8 by 8 drift into the middle.
    let nodes = store.nodes(level - (DEPTH - 1));
    parts.resize(squares.len(), 0);
    for ((&id, grid), middle) in batch.iter().zip(squares.chunks(64)).zip(parts.chunks_mut(64)) {
        let heading = survey::motions(store, level)(id)
            .and_then(Motion::heading_of)
            .expect("only a square with a heading is advanced apart");
        let (left, top) = ((4 - heading.dx) as usize, (4 - heading.dy) as usize);
        for row in 0..8 {
            for column in 0..8 {
                let (x, y) = (left + column, top + row);
                let quarters = nodes[grid[index_of(x / 2, y / 2)] as usize].quarters();
                middle[index_of(column, row)] = quarters[index_of(x % 2, y % 2)];
            }
        }
    }
    (1..DEPTH).rev().try_for_each(|depth| worker.join_fours(level - depth, &mut parts))?;
    worker.record(question, batch, &parts);
    [squares, parts].into_iter().for_each(|list| worker.recycle(list));
    Ok(())
}
