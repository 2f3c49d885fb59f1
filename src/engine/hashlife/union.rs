//! The union of two nodes with two-state leaves, which has the cells that are in either node.
//!
//! History rules, such as `LifeHistory`, mark the cells that were alive earlier. They use unions to
//! accumulate the cells that have changed. Above the leaves, [`unite`] caches each nontrivial union
//! in a memo (an entry of the level's memoization table), so repetitive trees are quick to unite.
//! The [parent module](super) explains nodes and levels.

use super::bit_leaf::{self, BIT_LEAF_LEVEL, BitLeaf};
use super::id_list::IdList;
use super::planner::Jump;
use super::query::{CacheLocation, Interruptible, Query};
use super::store::{Key, MemoKind, Store};
use super::worker::JumpWorker;
use crate::pattern::tree::{EMPTY, NodeId, Quadrants};

/// Returns the union of each of `nodes` with the center of a larger node, which has twice its side.
/// Given an index into `nodes`, `larger_node` returns the quadrants of that larger node.
#[inline]
pub(crate) fn unite_with_centers(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &[NodeId],
    larger_node: impl Fn(usize) -> Quadrants,
) -> Interruptible<IdList> {
    if level == BIT_LEAF_LEVEL {
        return worker.intern_leaves(nodes.len(), |store, keys| {
            for (position, &leaf) in nodes.iter().enumerate() {
                match larger_node(position) {
                    [EMPTY, EMPTY, EMPTY, EMPTY] => keys.put_id(position, leaf),
                    quadrants => {
                        // The top-left cell of the 32x32 center of a 64x64 node.
                        let (left, top) = (16, 16);
                        let center = bit_leaf::cut_out(store, quadrants, left, top);
                        keys.put(position, union_with_leaf(center, store, leaf));
                    }
                }
            }
        });
    }
    // Unite quadrant by quadrant. `firsts` gets the quadrants of each center, and `seconds` those
    // of each node.
    let mut firsts = worker.new_list(4 * nodes.len());
    let mut seconds = worker.new_list(4 * nodes.len());
    let entries = worker.store().nodes(level);
    let split = |id: NodeId| entries[id as usize].quadrants();
    let quadrants = firsts.as_chunks_mut().0.iter_mut().zip(seconds.as_chunks_mut().0);
    for (position, (first, second)) in quadrants.enumerate() {
        let [nw, ne, sw, se] = larger_node(position);
        // The center consists of the innermost quadrant of each quadrant.
        *first = [split(nw)[3], split(ne)[2], split(sw)[1], split(se)[0]];
        *second = split(nodes[position]);
    }
    unite(worker, level - 1, &mut firsts, &seconds)?;
    worker.recycle(seconds);
    worker.join_quadrants(level, firsts)
}

/// Returns the union of `leaf` and the stored leaf with the id `other`.
#[inline]
fn union_with_leaf(leaf: BitLeaf, store: &Store, other: NodeId) -> BitLeaf {
    std::array::from_fn(|index| leaf[index] | store.leaf(other).word(index))
}

/// Replaces each of `firsts` by its union with the node at the same position in `seconds`.
pub(crate) fn unite(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    firsts: &mut [NodeId],
    seconds: &[NodeId],
) -> Interruptible {
    // If the nodes are equal or one is `EMPTY` (id 0), the union is the one with the greater id.
    // Such trivial pairs are skipped below, so their element of `unions` stays `EMPTY`.
    let is_nontrivial =
        |first: NodeId, second: NodeId| first != second && first.min(second) != EMPTY;
    let pairs = firsts.iter().zip(seconds).enumerate();
    let nontrivial = pairs.filter(|&(_, (&first, &second))| is_nontrivial(first, second));
    let unions = if level == BIT_LEAF_LEVEL {
        worker.intern_leaves(firsts.len(), |store, keys| {
            for (position, (&first, &second)) in nontrivial {
                let first_cells = BitLeaf::from_entry(store.leaf(first));
                keys.put(position, union_with_leaf(first_cells, store, second));
            }
        })?
    } else {
        let mut unions = worker.intern_memos(level, firsts.len(), |_, keys| {
            for (position, (&first, &second)) in nontrivial {
                // The ids are sorted, so that both orders share one memo. The key's last word is
                // for an argument, which a union does not have.
                let key = [first.min(second), first.max(second), MemoKind::Union as u32, 0];
                keys.put(position, key);
            }
        })?;
        // Every query has a jump, which says how far to advance in time. A union ignores it.
        let jump = Jump::longest_at(level);
        let query =
            Query { level, jump, location: CacheLocation::MemoTable, compute: compute_unions };
        // So far `unions` holds the ids of memos. This replaces each by the id of its union.
        worker.evaluate(&query, &mut unions)?;
        unions
    };
    for ((first, &second), &union) in firsts.iter_mut().zip(seconds).zip(&*unions) {
        *first = if union == EMPTY { second.max(*first) } else { union };
    }
    worker.recycle(unions);
    Ok(())
}

/// Computes and caches the unions that a batch of memos stand for, quadrant by quadrant.
fn compute_unions(
    worker: &mut JumpWorker<'_, '_>,
    query: &Query,
    batch: &[NodeId],
) -> Interruptible {
    let level = query.level;
    // `pairs` has the first node of every memo, followed by the second node of every memo.
    let pairs = worker.pairs_of_memos(level, batch);
    let mut quadrants = worker.quadrants_of(level, &pairs);
    let (firsts, seconds) = quadrants.split_at_mut(4 * batch.len());
    unite(worker, level - 1, firsts, seconds)?;
    // Keep only `firsts`, which now holds the united quadrants.
    quadrants.set_len(4 * batch.len());
    worker.recycle(pairs);
    let unions = worker.join_quadrants(level, quadrants)?;
    worker.cache_in_memos(level, batch, unions);
    Ok(())
}
