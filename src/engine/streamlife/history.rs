//! History rules on StreamLife. The `streamlife` module explains its two layers of cells, and the
//! pairs of nodes (one from each layer) that it advances. A list of pairs holds all the first
//! layer's nodes, and then all the second's.
//!
//! This file computes the *changes* of a pair: the cells of its center (the middle square, half as
//! wide) that change at any time during a jump (an advance by some number of generations).
//! `hashlife/history.rs` explains how they give the *markings*, which are the extra History states.
//!
//! StreamLife already uses both cache slots of a node, so changes are cached in memos (entries of
//! the level's memoization table). A pair's changes are computed before its center is advanced.
//! Layers that cannot touch are handled one at a time.
//!
//! A node is called *moving* here if it has a *heading*, which means that all its cells move with
//! one velocity. Its changes are found without advancing any center, because the changes in the
//! second half of its jump are those of the first half, translated.

use super::heading::HEADINGS;
use super::{advance, detect, layers, select_independent, translate, uses_motion};
use crate::engine::hashlife::bit_leaf::BASE_LEVEL;
use crate::engine::hashlife::history::BaseCaseOutput;
use crate::engine::hashlife::store::{Layers, MemoKind, Root};
use crate::engine::hashlife::union::{unite, unite_with_centers};
use crate::engine::hashlife::{
    CacheLocation, IdList, Interruptible, Jump, JumpWorker, Query, history, memo_key,
};
use crate::pattern::tree::{EMPTY, NodeId, Quadrants};

/// Returns the center of `root` after `jump`, with its markings updated.
pub(super) fn advance_root(
    worker: &mut JumpWorker<'_, '_>,
    root: Root,
    jump: Jump,
) -> Interruptible<Root> {
    let mut pairs = worker.list_of(&root.layers);
    let changes = advance_with_changes(worker, root.level, &mut pairs, jump)?;
    history::with_markings(worker, root, Root::new(root.level - 1, &pairs), changes[0])
}

/// Replaces each pair of nodes by the pair of their centers after `jump`, and returns the changes
/// of each pair.
fn advance_with_changes(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    pairs: &mut IdList,
    jump: Jump,
) -> Interruptible<IdList> {
    let mut remaining = worker.list_of(pairs);
    let moving = match uses_motion(level, jump) {
        true => Some(take_moving(worker, level, &mut remaining)?),
        false => None,
    };
    // The pairs that are left take the general recursion. The two nodes of a key are sorted, since
    // swapping the layers does not affect the changes.
    let [firsts, seconds] = layers(&mut remaining);
    let mut changes = worker.intern_memos(level, firsts.len(), |_, keys| {
        for (position, (&first, &second)) in firsts.iter().zip(&*seconds).enumerate() {
            keys.put(position, changes_key([first.max(second), first.min(second)], jump));
        }
    })?;
    worker.recycle(remaining);
    let query = Query { level, jump, location: CacheLocation::MemoTable, compute: compute_changes };
    worker.evaluate(&query, &mut changes)?;
    if let Some(mut moving) = moving {
        // `uses_motion` was true, so `jump` is the longest jump at this level.
        replace_moving_by_changes(worker, level, &mut moving)?;
        for layer in layers(&mut moving) {
            unite(worker, level - 1, &mut changes, layer)?;
        }
        worker.recycle(moving);
    }
    advance(worker, level, pairs, jump)?;
    Ok(changes)
}

/// Returns the key of the memo that caches the changes of `layers` during `jump`. If both layers
/// are empty, the key is all zeros, and its memo always holds the empty node.
#[inline]
fn changes_key(layers: Layers, jump: Jump) -> Quadrants {
    let mut key = memo_key(layers, jump);
    // The third word of a key is its kind. The kind for a jump's changes is the kind for the jump
    // itself plus `MemoKind::Changes`.
    key[2] += MemoKind::Changes as u32 * u32::from(layers != [EMPTY; 2]);
    key
}

/// Takes out of `pairs` each node that has a heading and that the other layer cannot touch. Returns
/// a list of pairs with those nodes at the same positions, and empty nodes elsewhere.
fn take_moving(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    pairs: &mut IdList,
) -> Interruptible<IdList> {
    worker.ensure_cached(&detect::query(level), pairs)?;
    let count = pairs.len() / 2;
    let mut moving = worker.new_list(2 * count);
    let mut together = worker.new_list(count);
    let mut independent = worker.new_list(count);
    moving.fill(EMPTY);
    let mut take_pair = |pairs: &mut IdList, index: usize| {
        for position in [index, count + index] {
            moving[position] = std::mem::take(&mut pairs[position]);
        }
    };
    let mut together_count = 0;
    for index in 0..count {
        let (first, second) = (pairs[index], pairs[count + index]);
        // `EMPTY` is 0, so if one layer is empty, the greater id is the node of the other.
        if first.min(second) != EMPTY {
            together[together_count] = index as u32;
            together_count += 1;
        } else if detect::motions(worker.store(), level)(first.max(second)).is_some() {
            take_pair(pairs, index);
        }
    }
    together.set_len(together_count);
    // `together` lists the pairs that have cells in both layers. Find those whose layers cannot
    // touch, which can be proved only if both nodes have headings.
    select_independent(worker.store(), level, pairs, &mut together, &mut independent);
    for &index in &*independent {
        take_pair(pairs, index as usize);
    }
    worker.recycle(together);
    worker.recycle(independent);
    Ok(moving)
}

/// Computes and caches the changes that a batch of memos stand for, by the general recursion.
fn compute_changes(
    worker: &mut JumpWorker<'_, '_>,
    query: &Query,
    batch: &[NodeId],
) -> Interruptible {
    let Query { level, jump, .. } = *query;
    let pairs = worker.pairs_of_memos(level, batch);
    let changes = if level == BASE_LEVEL {
        history::base_cases(
            worker,
            pairs.split_at(batch.len()).into(),
            jump,
            BaseCaseOutput::Changes,
        )?
    } else {
        let (centers, changes) =
            history::advance_in_halves(worker, level, &pairs, jump, |worker, subnodes, jump| {
                advance_with_changes(worker, level - 1, subnodes, jump)
            })?;
        worker.recycle(centers);
        changes
    };
    worker.recycle(pairs);
    worker.cache_in_memos(level, batch, changes);
    Ok(())
}

/// Replaces each node, which must have a heading, by its changes during its longest jump. It uses
/// the same memos as [`compute_changes`], which would compute the same values more slowly.
fn replace_moving_by_changes(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &mut IdList,
) -> Interruptible {
    let jump = Jump::longest_at(level);
    let memos = worker.intern_memos(level, nodes.len(), |_, keys| {
        for (position, &id) in nodes.iter().enumerate() {
            keys.put(position, changes_key([id, EMPTY], jump));
        }
    })?;
    worker.recycle(std::mem::replace(nodes, memos));
    let query = Query {
        level,
        jump,
        location: CacheLocation::MemoTable,
        compute: compute_changes_of_moving,
    };
    worker.evaluate(&query, nodes)
}

/// Computes and caches the changes for a batch of memos whose nodes have headings.
fn compute_changes_of_moving(
    worker: &mut JumpWorker<'_, '_>,
    query: &Query,
    batch: &[NodeId],
) -> Interruptible {
    let Query { level, jump, .. } = *query;
    let nodes = worker.nodes_of_memos(level, batch);
    let changes = match level {
        // The empty slice stands for the second layer, which these nodes do not have.
        BASE_LEVEL => history::base_cases(worker, [&nodes, &[]], jump, BaseCaseOutput::Changes)?,
        _ => sweep_first_half(worker, level, &nodes)?,
    };
    worker.recycle(nodes);
    worker.cache_in_memos(level, batch, changes);
    Ok(())
}

/// Returns the changes of nodes that have a heading. They are the changes of the nine sub-nodes in
/// the first half of the jump, united with a translated copy for the second half.
fn sweep_first_half(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &[NodeId],
) -> Interruptible<IdList> {
    let mut nines = worker.split_into_nine(level, nodes)?;
    // The sub-nodes have headings too, but a garbage collection may have dropped their *motions*,
    // the cached records that say so.
    worker.ensure_cached(&detect::query(level - 1), &nines)?;
    replace_moving_by_changes(worker, level - 1, &mut nines)?;
    let fours = worker.join_nine_into_four(level - 1, nines)?;
    let mut swept = worker.intern_memos(level - 1, fours.len(), |store, keys| {
        for (position, &id) in fours.iter().enumerate().filter(|&(_, &id)| id != EMPTY) {
            // Each of `nodes` has four consecutive entries in `fours`.
            let heading = translate::heading_of(store, level, nodes[position / 4]);
            keys.put(position, [id, EMPTY, MemoKind::Sweep as u32, heading as u32]);
        }
    })?;
    worker.recycle(fours);
    let jump = Jump::longest_at(level - 1);
    let query = Query {
        level: level - 1,
        jump,
        location: CacheLocation::MemoTable,
        compute: compute_sweeps,
    };
    worker.evaluate(&query, &mut swept)?;
    worker.join_quadrants(level - 1, swept)
}

/// Computes and caches a batch of [`MemoKind::Sweep`] memos. A memo's node holds changes from the
/// first half of a jump. The memo's value is the center of that node, united with the center after
/// the node's cells have moved along the memo's heading for the second half. Each half is the
/// longest jump at `query.level`.
fn compute_sweeps(
    worker: &mut JumpWorker<'_, '_>,
    query: &Query,
    batch: &[NodeId],
) -> Interruptible {
    let level = query.level;
    let nodes = worker.nodes_of_memos(level, batch);
    let moved = translate::translated_centers(worker, level, &nodes, |store, index| {
        let [_, _, _, heading] =
            store.level(level).memos.entries()[batch[index] as usize].quadrants();
        HEADINGS[heading as usize]
    })?;
    let quadrants = worker.quadrants_of(level, &nodes);
    let swept =
        unite_with_centers(worker, level - 1, &moved, |index| quadrants.as_chunks().0[index])?;
    for list in [nodes, moved, quadrants] {
        worker.recycle(list);
    }
    worker.cache_in_memos(level, batch, swept);
    Ok(())
}
