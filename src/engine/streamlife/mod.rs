//! The StreamLife engine, a variant of HashLife for patterns with long streams of spaceships. It
//! follows an idea of Adam P. Goucher's.
//!
//! # The problem
//!
//! HashLife stores the cells in a quadtree, and caches the future of each distinct *node* (a square
//! of the tree, 2^*level* cells wide). It is fast when the same nodes keep coming back. The
//! `hashlife` module explains it from the start.
//!
//! Self-constructing patterns store their instructions as long, irregular streams of gliders, and a
//! stream often runs next to one that goes the other way. Each stream alone has a limited number of
//! distinct nodes. Together they have a new one for every offset between them, so the cache rarely
//! helps, even though the streams never interact.
//!
//! # The algorithm
//!
//! StreamLife splits the live cells into two *layers*, each a quadtree of its own. Ships that
//! travel north, northwest, northeast or west go in the second layer, and all other cells go in the
//! first. So two opposite streams end up in different layers:
//!
//! ```text
//!     all live cells            first layer            second layer
//!
//!    > >   > > >   >          > >   > > >   >
//!                        =                       +
//!    <   < <   < < <                                  <   < <   < < <
//! ```
//!
//! The recursion is HashLife's, which computes a node's *center*: the square of half its width in
//! its middle, after a *jump* (an advance by some number of generations). But StreamLife advances a
//! *pair* of nodes that cover the same area, one from each layer. For each pair it does one of two
//! things:
//!
//! 1. **Advance the layers independently.** A node has a *heading* if all its cells provably move
//!    together, at the velocity of a glider or of a lightweight spaceship. If the two nodes have
//!    opposite headings, and their ships are too far apart sideways to touch, each node's future is
//!    just its present, translated. That result is cached for each node alone, so the offset
//!    between the streams no longer matters. `motion.rs` has the proof.
//! 2. **Advance the layers together.** Otherwise the pair is split into nine overlapping pairs, as
//!    in HashLife, and its result is cached for the pair. At the bottom of the recursion, the base
//!    case merges the layers, steps the cells, and splits them into layers again.
//!
//! The split into layers is a heuristic. A poor split costs speed, but never changes the cells.
//! Where nothing can be proved, StreamLife is two or three times slower than HashLife.
//!
//! # How this implementation works
//!
//! StreamLife is only a [`JumpMethod`] for the HashLife driver. It shares HashLife's store, its
//! threads and its garbage collector. Like HashLife, it works on batches: each function takes a
//! list of pairs of one level. A *list of pairs* has all the nodes of the first layer and then, in
//! the same order, all those of the second. So one call of a HashLife function splits or joins both
//! layers.
//!
//! Each node has two cache slots. A *memo* is a table entry with the same two slots, keyed by a
//! pair and a jump. A *tagged* node in a slot has [`AUX_NODE_TAG`] added to its id. StreamLife uses
//! the slots like this:
//!
//! | Entry | Result slot | Auxiliary slot |
//! |---|---|---|
//! | A node with a heading | Its translated center | The id of its [`Motion`] record |
//! | A node with no heading | The first layer of its center | The second layer, tagged |
//! | A memo | The first layer of the pair's center | The second layer, tagged |
//!
//! # Files
//!
//! | File | Its job |
//! |---|---|
//! | `mod.rs` | Runs the recursion on pairs |
//! | `heading.rs` | Lists the eight headings |
//! | `motion.rs` | Represents a node's motion, and proves that two nodes cannot touch |
//! | `detect.rs` | Computes the motion of each node |
//! | `translate.rs` | Advances a node that has a heading, by translating it |
//! | `base_case.rs` | Steps the merged layers, and splits the cells into layers again |
//! | `history.rs` | Computes which cells change during a jump, for History rules |
//! | `forecast.rs` | Predicts whether a running HashLife should switch to StreamLife |

mod base_case;
mod detect;
mod forecast;
mod heading;
mod history;
mod motion;
mod translate;

use std::hint::select_unpredictable;

use base_case::LayeredBaseCases;
pub(crate) use forecast::has_passing_streams;
use motion::Motion;

use super::hashlife::bit_leaf::BASE_LEVEL;
use super::hashlife::store::{AUX_NODE_TAG, AUX_SLOT, RESULT_SLOT, Root, Store};
use super::hashlife::{
    CacheLocation, IdList, Interruptible, Jump, JumpMethod, JumpWorker, NODE_TAG, Query, memo_key,
};
use crate::base::Work;
use crate::pattern::tree::{EMPTY, NodeId};
use crate::rule::Rule;

impl JumpMethod {
    /// Returns StreamLife. Under the *marked* rules, History and Super, whose extra states record
    /// where cells have lived, it also tracks the cells that change.
    pub(crate) fn streamlife(rule: &Rule) -> Self {
        Self(if rule.is_marked() { history::advance_root } else { advance_root })
    }
}

/// Returns the center of `root` after `jump`.
fn advance_root(worker: &mut JumpWorker<'_, '_>, root: Root, jump: Jump) -> Interruptible<Root> {
    let mut pairs = worker.list_of(&root.layers);
    advance(worker, root.level, &mut pairs, jump)?;
    Ok(Root::new(root.level - 1, &pairs))
}

/// Returns whether the motion of nodes can be used for this jump. It is proved only for a node's
/// longest jump, and only up to a maximum level.
fn uses_motion(level: u32, jump: Jump) -> bool {
    jump == Jump::longest_at(level) && level <= Motion::MAX_LEVEL
}

/// Splits a list of pairs into the nodes of the first layer and those of the second.
fn layers(pairs: &mut [NodeId]) -> [&mut [NodeId]; 2] {
    pairs.split_at_mut(pairs.len() / 2).into()
}

/// Replaces each pair of nodes by the pair of their centers after `jump`.
fn advance(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    pairs: &mut [NodeId],
    jump: Jump,
) -> Interruptible {
    // These are the indices of the pairs that are advanced in each of the two ways.
    let mut independent = worker.new_list(pairs.len() / 2);
    let mut together = worker.new_list(pairs.len() / 2);
    let uses_motion = uses_motion(level, jump);
    if uses_motion {
        worker.ensure_cached(&detect::query(level), pairs)?;
        take_cached_centers(worker.store(), level, pairs, &mut together);
        select_independent(worker.store(), level, pairs, &mut together, &mut independent);
    } else {
        independent.set_len(0);
        for (index, element) in (0..).zip(together.iter_mut()) {
            *element = index;
        }
    }
    if !independent.is_empty() {
        advance_independently(worker, level, pairs, &independent)?;
    }
    if !together.is_empty() {
        advance_together(worker, level, pairs, &together, jump, uses_motion)?;
    }
    worker.recycle(together);
    worker.recycle(independent);
    Ok(())
}

/// Handles the most common kind of pair, which has one empty layer and a cached result for the
/// other. It replaces each such pair by its centers, and puts the indices of all other pairs in
/// `remaining`.
fn take_cached_centers(store: &Store, level: u32, pairs: &mut [NodeId], remaining: &mut IdList) {
    let (entries, records) = (store.nodes(level), store.records.entries());
    let [firsts, seconds] = layers(pairs);
    let indices = &mut remaining[..];
    let mut count = 0;
    // This loop has no branch, because the kind of each pair is unpredictable.
    for (index, (first, second)) in firsts.iter_mut().zip(seconds).enumerate() {
        // If one layer is empty, the greater id is the node of the other layer.
        let slots = &entries[(*first).max(*second) as usize].cache;
        let (result, is_known) = slots[RESULT_SLOT].read();
        let aux = slots[AUX_SLOT].get();
        // An untagged value is the id of the node's motion record. A node with no heading uses the
        // empty node's record instead, which never belongs in the second layer.
        let record = select_unpredictable(aux < AUX_NODE_TAG, aux, EMPTY);
        // A node with a heading puts its result in the layer where that heading belongs. A node
        // with no heading has cached both layers of its center.
        let centers = select_unpredictable(
            Motion::belongs_in_second_layer(&records[record as usize]),
            [EMPTY, result],
            [result, aux.saturating_sub(AUX_NODE_TAG)],
        );
        let has_empty_layer = (*first).min(*second) == EMPTY;
        let is_taken = is_known & has_empty_layer;
        [*first, *second] = select_unpredictable(is_taken, centers, [*first, *second]);
        indices[count] = index as u32;
        count += usize::from(!is_taken);
    }
    remaining.set_len(count);
}

/// Moves from `together` to `independent` the index of each pair whose layers provably cannot
/// touch. It swaps the layers of such a pair if their headings belong the other way around.
fn select_independent(
    store: &Store,
    level: u32,
    pairs: &mut [NodeId],
    together: &mut IdList,
    independent: &mut IdList,
) {
    let motion_of = detect::motions(store, level);
    let [firsts, seconds] = layers(pairs);
    let indices = &mut together[..];
    let (mut together_count, mut independent_count) = (0, 0);
    for position in 0..indices.len() {
        let index = indices[position];
        let (first, second) = (&mut firsts[index as usize], &mut seconds[index as usize]);
        match motion_of(*first).zip(motion_of(*second)) {
            Some((a, b)) if Motion::cannot_touch(a, b) => {}
            Some((a, b)) if Motion::cannot_touch(b, a) => std::mem::swap(first, second),
            _ => {
                indices[together_count] = index;
                together_count += 1;
                continue;
            }
        }
        independent[independent_count] = index;
        independent_count += 1;
    }
    together.set_len(together_count);
    independent.set_len(independent_count);
}

/// Advances the pairs at `indices` by their longest jump, by translating each layer separately.
fn advance_independently(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    pairs: &mut [NodeId],
    indices: &[u32],
) -> Interruptible {
    // Unlike a list of pairs, this list has the two nodes of each pair next to each other.
    let mut nodes = worker.new_list(2 * indices.len());
    let [firsts, seconds] = layers(pairs);
    for (pair, &index) in nodes.as_chunks_mut().0.iter_mut().zip(indices) {
        *pair = [firsts[index as usize], seconds[index as usize]];
    }
    translate::advance(worker, level, &mut nodes)?;
    for (&[first, second], &index) in nodes.as_chunks().0.iter().zip(indices) {
        firsts[index as usize] = first;
        seconds[index as usize] = second;
    }
    worker.recycle(nodes);
    Ok(())
}

/// Advances the pairs at `indices` with both layers at once.
///
/// If `uses_motion` is true, a pair with one empty layer needs no memo. Its nonempty node, a *lone
/// node*, has no heading, or the pair would have been advanced independently. So no other query
/// uses the result slot of that node, and its two slots can cache both layers of its center.
fn advance_together(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    pairs: &mut [NodeId],
    indices: &[u32],
    jump: Jump,
    uses_motion: bool,
) -> Interruptible {
    let indices = indices.iter().map(|&index| index as usize);
    let [firsts, seconds] = layers(pairs);
    let ids = worker.intern_memos(level, indices.len(), |_, keys| {
        for (position, index) in indices.clone().enumerate() {
            let (first, second) = (firsts[index], seconds[index]);
            let is_lone_node = uses_motion & (first.min(second) == EMPTY);
            // `ids` gets a lone node's own id, marked with `NODE_TAG`, or else the id of the pair's
            // memo. To avoid a branch, every pair makes both calls: `put_id` stores an id, and
            // `put` has it overwritten by the id of a key. But `put` ignores the key of two empty
            // layers, so a lone node passes that key and keeps its id.
            let tagged_id = NODE_TAG | first | second;
            keys.put_id(position, select_unpredictable(is_lone_node, tagged_id, EMPTY));
            let key_layers = select_unpredictable(is_lone_node, [EMPTY; 2], [first, second]);
            keys.put(position, memo_key(key_layers, jump));
        }
    })?;
    let query = Query { level, jump, location: CacheLocation::MemoTable, compute: compute_centers };
    worker.ensure_cached(&query, &ids)?;
    let cache = query.cache(worker.store());
    for (index, &id) in indices.zip(&*ids) {
        let slots = &cache.entry(id).cache;
        firsts[index] = slots[RESULT_SLOT].get();
        seconds[index] = slots[AUX_SLOT].get() - AUX_NODE_TAG;
    }
    worker.recycle(ids);
    Ok(())
}

/// Computes and caches both layers of the center for a batch of memos and lone nodes, by
/// HashLife's recursion.
fn compute_centers(
    worker: &mut JumpWorker<'_, '_>,
    query: &Query,
    batch: &[NodeId],
) -> Interruptible {
    let Query { level, jump, .. } = *query;
    let mut pairs = worker.new_list(2 * batch.len());
    let cache = query.cache(worker.store());
    let [firsts, seconds] = layers(&mut pairs);
    for ((first, second), &id) in firsts.iter_mut().zip(seconds).zip(batch) {
        // An id with `NODE_TAG` is a lone node. Any other id is a memo, whose key starts with the
        // pair.
        let [memo_first, memo_second, ..] = cache.entry(id).quadrants();
        [*first, *second] = select_unpredictable(
            id & NODE_TAG != 0,
            [id & !NODE_TAG, EMPTY],
            [memo_first, memo_second],
        );
    }
    let centers = if level == BASE_LEVEL {
        base_cases(worker, &pairs, jump)?
    } else {
        worker.advance_in_halves(level, &pairs, jump, |worker, pairs, jump| {
            advance(worker, level - 1, pairs, jump)
        })?
    };
    query.cache_pairs(worker.store(), batch, centers.split_at(batch.len()).into());
    worker.recycle(centers);
    worker.recycle(pairs);
    Ok(())
}

/// Steps pairs at `BASE_LEVEL`, where a node's four quadrants are leaves. Returns their centers,
/// which are leaves too, as a list of pairs.
fn base_cases(
    worker: &mut JumpWorker<'_, '_>,
    pairs: &[NodeId],
    jump: Jump,
) -> Interruptible<IdList> {
    let (generations, odd) = jump.at_base(BASE_LEVEL);
    let inputs = worker.inputs;
    let leaves = worker.quadrants_of(BASE_LEVEL, pairs);
    let program = inputs.compiled_rule;
    let layers = leaves.as_chunks().0.split_at(pairs.len() / 2).into();
    let centers = worker.intern_leaves(pairs.len(), |store, centers| {
        inputs.isa.run(LayeredBaseCases { layers, store, program, generations, odd, centers });
    });
    worker.add_work(pairs.len() as Work / 2 * Work::from(generations) * program.work());
    worker.recycle(leaves);
    centers
}
