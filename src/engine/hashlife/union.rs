//! Unions of squares with leaves of bits. Each is remembered in a memo, so trees that repeat are quick to unite.

use super::bit_leaf::{self, BitLeaf, LEAF_LEVEL};
use super::list::List;
use super::pace::Jump;
use super::question::{Attempt, Place, Question};
use super::store::{Key, Store, UNION};
use super::worker::Worker;
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// Returns the union of each square with the middle of four others of the same level, which `around` gives for
/// its position.
#[inline]
pub(crate) fn unite_with_middles(
    worker: &mut Worker<'_, '_>,
    level: u32,
    squares: &[NodeId],
    around: impl Fn(usize) -> Quarters,
) -> Attempt<List> {
    if level == LEAF_LEVEL {
        return worker.intern_leaves(squares.len(), |store, keys| {
            for (position, &leaf) in squares.iter().enumerate() {
                match around(position) {
                    [EMPTY, EMPTY, EMPTY, EMPTY] => keys.put_id(position, leaf),
                    four => {
                        let middle = bit_leaf::cut_out(store, four, 16, 16);
                        keys.put(position, with_cells_of(middle, store, leaf));
                    }
                }
            }
        });
    }
    let (mut firsts, mut seconds) =
        (worker.list(4 * squares.len()), worker.list(4 * squares.len()));
    let nodes = worker.store().nodes(level);
    let of = |id: NodeId| nodes[id as usize].quarters();
    let quarters = firsts.as_chunks_mut().0.iter_mut().zip(seconds.as_chunks_mut().0);
    for (position, (first, second)) in quarters.enumerate() {
        let [nw, ne, sw, se] = around(position);
        *first = [of(nw)[3], of(ne)[2], of(sw)[1], of(se)[0]];
        *second = of(squares[position]);
    }
    unite(worker, level - 1, &mut firsts, &seconds)?;
    worker.recycle(seconds);
    worker.join_fours(level, firsts)
}

#[inline]
fn with_cells_of(leaf: BitLeaf, store: &Store, other: NodeId) -> BitLeaf {
    std::array::from_fn(|index| leaf[index] | store.leaf(other).word(index))
}

/// Replaces each of `firsts` by its union with one of `seconds`.
pub(crate) fn unite(
    worker: &mut Worker<'_, '_>,
    level: u32,
    firsts: &mut [NodeId],
    seconds: &[NodeId],
) -> Attempt {
    // The other unions are the square with the greater id.
    let is_new = |first: NodeId, second: NodeId| first != second && first.min(second) != EMPTY;
    let pairs = firsts.iter().zip(seconds).enumerate();
    let new = pairs.filter(|&(_, (&first, &second))| is_new(first, second));
    let unions = if level == LEAF_LEVEL {
        worker.intern_leaves(firsts.len(), |store, keys| {
            for (position, (&first, &second)) in new {
                keys.put(position, with_cells_of(BitLeaf::of(store.leaf(first)), store, second));
            }
        })?
    } else {
        let mut unions = worker.intern_memos(level, firsts.len(), |_, keys| {
            for (position, (&first, &second)) in new {
                keys.put(position, [first.min(second), first.max(second), UNION, 0]);
            }
        })?;
        let jump = Jump::longest_at(level);
        worker
            .ask(&Question { level, jump, place: Place::Memo, answer: find_unions }, &mut unions)?;
        unions
    };
    for ((first, &second), &union) in firsts.iter_mut().zip(seconds).zip(&*unions) {
        *first = if union == EMPTY { second.max(*first) } else { union };
    }
    worker.recycle(unions);
    Ok(())
}

fn find_unions(worker: &mut Worker<'_, '_>, question: &Question, batch: &[NodeId]) -> Attempt {
    let level = question.level;
    let pairs = worker.layers_of_memos(level, batch, 2);
    let mut quarters = worker.quarters_of(level, &pairs);
    let (firsts, seconds) = quarters.split_at_mut(4 * batch.len());
    unite(worker, level - 1, firsts, seconds)?;
    quarters.set_len(4 * batch.len());
    worker.recycle(pairs);
    let unions = worker.join_fours(level, quarters)?;
    worker.record_memos(level, batch, unions);
    Ok(())
}
