//! History rules on HashLife, as a two-state run plus a record of the cells that have changed.
//!
//! A History rule, such as LifeHistory, adds states that show where cells have been alive and which
//! cells the user has marked. As long as there are no boundary cells (state 6), the extra states do
//! not affect which cells live. So the live cells stay in the root's *layers*, the two trees that
//! HashLife and StreamLife advance as under the two-state rule. The root's *markings* are two more
//! trees: the cells that have ever *changed*, and the cells that are *marked*. Together they give
//! the state:
//!
//! | State | Alive | Changed | Marked |
//! |---|---|---|---|
//! | 0 | No | No | No |
//! | 1 | Yes | Either | No |
//! | 2 | No | Yes | No |
//! | 3 | Yes | Yes | Yes |
//! | 4 | No | Either | Yes |
//! | 5 | Yes | No | Yes |
//!
//! A *jump* advances a node by many generations and yields its *center*, the square of half the
//! side in its middle. The *changes* of a node are the cells of its center that change at any time
//! during a jump. Each jump adds the root's changes to the tree of changed cells. Changes are
//! computed by the same recursion as the center, as the union of the changes in the two halves of
//! the jump. HashLife caches them in the node's auxiliary slot, next to the result. The [parent
//! module](super) explains the slots, and the *memos* that cache the shorter jumps.

use super::bit_leaf::{self, BASE_LEVEL, BitLeaf};
use super::id_list::IdList;
use super::planner::Jump;
use super::query::{CacheLocation, Interruptible, Query};
use super::store::{AUX_NODE_TAG, AUX_SLOT, KeySink, RESULT_SLOT, Root, Store};
use super::union::unite_with_centers;
use super::worker::JumpWorker;
use crate::base::Work;
use crate::engine::kernel::{KernelJob, Lanes, Program};
use crate::pattern::tree::{EMPTY, NodeId, Quadrants};

/// Returns the center of `root` after `jump`, with its markings updated.
pub(super) fn advance_root(
    worker: &mut JumpWorker<'_, '_>,
    root: Root,
    jump: Jump,
) -> Interruptible<Root> {
    // HashLife uses only the first layer.
    let mut nodes = worker.list_of(&root.layers[..1]);
    let changes = advance(worker, root.level, &mut nodes, jump)?;
    with_markings(worker, root, Root::new(root.level - 1, &nodes), changes[0])
}

/// Adds markings to `center`, which holds the layers of `root` after a jump. They are the centers
/// of the markings of `root`, with the jump's `changes` added to the changed cells.
pub(crate) fn with_markings(
    worker: &mut JumpWorker<'_, '_>,
    root: Root,
    center: Root,
    changes: NodeId,
) -> Interruptible<Root> {
    let old_quadrants = root.markings.map(|id| worker.store().quadrants(root.level, id));
    // A jump adds nothing to the marked cells.
    let additions = [changes, EMPTY];
    let markings =
        unite_with_centers(worker, center.level, &additions, |index| old_quadrants[index])?;
    Ok(Root { markings: [markings[0], markings[1]], ..center })
}

/// Replaces each node by its center after `jump`, and returns the changes of each.
fn advance(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &mut IdList,
    jump: Jump,
) -> Interruptible<IdList> {
    let location = if jump == Jump::longest_at(level) {
        CacheLocation::NodeResult
    } else {
        CacheLocation::MemoTable
    };
    if location == CacheLocation::MemoTable {
        worker.replace_by_memos(level, nodes, jump)?;
    }
    let query = Query { level, jump, location, compute: compute_centers };
    worker.ensure_cached(&query, nodes)?;
    let mut changes = worker.new_list(nodes.len());
    let cache = query.cache(worker.store());
    for (node, changes) in nodes.iter_mut().zip(&mut *changes) {
        let slots = &cache.entry(*node).cache;
        *node = slots[RESULT_SLOT].get();
        // The subtraction saturates for the empty node, whose auxiliary slot holds 0 with no tag.
        *changes = slots[AUX_SLOT].get().saturating_sub(AUX_NODE_TAG);
    }
    Ok(changes)
}

/// Computes and caches the centers and the changes of a batch of nodes or memos.
fn compute_centers(
    worker: &mut JumpWorker<'_, '_>,
    query: &Query,
    batch: &[NodeId],
) -> Interruptible {
    let Query { level, jump, location, .. } = *query;
    let nodes = match location {
        CacheLocation::MemoTable => worker.nodes_of_memos(level, batch),
        _ => worker.list_of(batch),
    };
    let (centers, changes) = if level == BASE_LEVEL {
        let both = base_cases(worker, [&nodes, &[]], jump, BaseCaseOutput::ChangesThenCenters)?;
        let centers = worker.list_of(&both[batch.len()..]);
        // `both` starts with the changes. The centers after them do no harm, because `cache_pairs`
        // reads only `batch.len()` ids of each list.
        (centers, both)
    } else {
        advance_in_halves(worker, level, &nodes, jump, |worker, subnodes, jump| {
            advance(worker, level - 1, subnodes, jump)
        })?
    };
    query.cache_pairs(worker.store(), batch, [&centers, &changes]);
    for list in [nodes, centers, changes] {
        worker.recycle(list);
    }
    Ok(())
}

/// Returns the centers of `nodes` after `jump`, and their changes. `advance_subnodes` must replace
/// nodes of `level - 1` by their centers, and return their changes.
#[inline]
pub(crate) fn advance_in_halves(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &[NodeId],
    jump: Jump,
    advance_subnodes: impl Fn(&mut JumpWorker<'_, '_>, &mut IdList, Jump) -> Interruptible<IdList>,
) -> Interruptible<(IdList, IdList)> {
    // The changes in the first and the second half of the jump. A jump that the sub-nodes can
    // make in one go has only a second half.
    let (mut early, mut late) = (None, None);
    let centers = worker.advance_in_halves(level, nodes, jump, |worker, subnodes, jump| {
        // This runs once for each half. A second run moves the first run's changes to `early`.
        early = late.replace(advance_subnodes(worker, subnodes, jump)?);
        Ok(())
    })?;
    let mut quadrants = late.unwrap_or_default();
    if let Some(early) = early {
        // Each node has 3x3 squares of early changes, and 2x2 squares of late changes. Each late
        // square lies at the center of a 2x2 group of early ones.
        let early_around = |position: usize| {
            let node = position / 4;
            let (row, column) = (position / 2 % 2, position % 2);
            let corner = node * 9 + row * 3 + column;
            [early[corner], early[corner + 1], early[corner + 3], early[corner + 4]]
        };
        let united = unite_with_centers(worker, level - 2, &quadrants, early_around)?;
        worker.recycle(std::mem::replace(&mut quadrants, united));
        worker.recycle(early);
    }
    Ok((centers, worker.join_quadrants(level - 1, quadrants)?))
}

/// What the list from [`base_cases`] holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BaseCaseOutput {
    /// The changes of each node.
    Changes,
    /// The changes of each node, and then the center of each.
    ChangesThenCenters,
}

/// Steps nodes of four leaves, and returns the leaves that `output` selects. `layers[0]` has the
/// first layer of each node, and `layers[1]` is either empty or has the second layer of each. The
/// union of the layers is what is stepped.
pub(crate) fn base_cases(
    worker: &mut JumpWorker<'_, '_>,
    layers: [&[NodeId]; 2],
    jump: Jump,
    output: BaseCaseOutput,
) -> Interruptible<IdList> {
    let include_centers = output == BaseCaseOutput::ChangesThenCenters;
    // Only a rule with birth on zero neighbors (B0) depends on whether the jump starts at an odd
    // generation, and no History rule has B0.
    let (generations, _) = jump.at_base(BASE_LEVEL);
    let inputs = worker.inputs;
    let count = layers[0].len();
    let program = inputs.compiled_rule;
    let leaves = layers.map(|nodes| worker.quadrants_of(BASE_LEVEL, nodes));
    let ids =
        worker.intern_leaves(if include_centers { 2 * count } else { count }, |store, keys| {
            let [firsts, seconds] = leaves.each_ref().map(|leaves| leaves.as_chunks().0);
            inputs.isa.run(HistoryBaseCases {
                firsts,
                seconds,
                store,
                program,
                generations,
                include_centers,
                keys,
            });
        });
    worker.add_work(count as Work * Work::from(generations) * program.work());
    for list in leaves {
        worker.recycle(list);
    }
    ids
}

/// The kernel job for [`base_cases`]. `firsts` and `seconds` are the leaves of the two layers.
struct HistoryBaseCases<'a, 'k> {
    firsts: &'a [Quadrants],
    seconds: &'a [Quadrants],
    store: &'a Store,
    program: &'a Program,
    generations: u32,
    include_centers: bool,
    keys: &'a mut KeySink<'k, BitLeaf>,
}

impl KernelJob for HistoryBaseCases<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { firsts, seconds, store, program, generations, include_centers, keys } = self;
        let leaves = store.leaves.entries();
        let mut rows = [L::splat(0); 64];
        bit_leaf::prefetch_leaves(store, firsts);
        for (start, group) in (0..).step_by(L::COUNT).zip(firsts.chunks(L::COUNT)) {
            match seconds {
                [] => bit_leaf::fill_rows(&mut rows, leaves, [group]),
                _ => bit_leaf::fill_rows(&mut rows, leaves, [group, &seconds[start..]]),
            }
            let initial = rows;
            let mut changed = [L::splat(0); 64];
            for age in 0..generations as usize {
                // No History rule has birth on zero neighbors, so odd and even generations are
                // alike.
                let odd = false;
                // Each generation leaves one more row invalid at the top and at the bottom.
                program.advance(&mut rows[age..64 - age], 1, odd);
                // Only the rows of the center matter.
                for row in 16..48 {
                    changed[row] = changed[row].or(rows[row].xor(initial[row]));
                }
            }
            let words = bit_leaf::centers(&changed);
            for lane in 0..group.len() {
                keys.put(start + lane, bit_leaf::in_lane(&words, lane));
            }
            if include_centers {
                let words = bit_leaf::centers(&rows);
                for lane in 0..group.len() {
                    keys.put(firsts.len() + start + lane, bit_leaf::in_lane(&words, lane));
                }
            }
        }
    }
}
