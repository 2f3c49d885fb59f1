//! Computes the [`Motion`] of each node for StreamLife: the *headings* (ship velocities) with which
//! all of its cells move, and the *tracks* (lines along the direction of travel) that they occupy.
//! `motion.rs` defines these terms exactly.
//!
//! A node of four leaves is stepped for [`PERIOD`] generations, and compared with moved copies of
//! its starting cells. A larger node's motion is combined from those of its nine overlapping
//! *sub-nodes* of half the side. The motion is cached in the node's auxiliary slot.

use super::heading::{AXES, HEADINGS, Heading, INTERACTION_RANGE, PERIOD, track};
use super::motion::Motion;
use crate::base::{Work, set_bit_indexes};
use crate::engine::hashlife::bit_leaf::{self, BASE_LEVEL};
use crate::engine::hashlife::store::{AUX_NODE_TAG, AUX_SLOT, KeySink, Record, RecordEntry, Store};
use crate::engine::hashlife::{CacheLocation, IdList, Interruptible, Jump, JumpWorker, Query};
use crate::engine::kernel::{
    KernelJob, Lanes, MAX_LANES, Program, WindowStack, four, valid_columns,
};
use crate::pattern::tree::{NodeId, Quadrants};

/// The cached motion of a node that has no heading, which is true of most nodes wherever the
/// pattern changes chaotically. Any greater value in the slot means the same, because the slot of
/// such a node is later reused for the second layer of its result (the parent module explains
/// layers).
const NO_HEADING: NodeId = AUX_NODE_TAG;

/// Returns the query for the motion of nodes of `level`. Its value is the id of the motion's
/// record, or at least [`NO_HEADING`] if there is none.
pub(super) fn query(level: u32) -> Query {
    Query {
        level,
        jump: Jump::longest_at(level),
        location: CacheLocation::NodeAux,
        compute: compute_motions,
    }
}

/// Returns a function that gives the motion record of a node, or `None` if the node has no heading.
/// The node's motion must be cached already.
#[inline]
pub(super) fn motions<'a>(
    store: &'a Store,
    level: u32,
) -> impl Fn(NodeId) -> Option<&'a RecordEntry> {
    let (entries, records) = (store.nodes(level), store.records.entries());
    // `NO_HEADING` is beyond the end of the records, so `get` returns `None` for it.
    move |id| records.get(entries[id as usize].cache[AUX_SLOT].get() as usize)
}

/// Computes and caches the motions of a batch of nodes.
fn compute_motions(
    worker: &mut JumpWorker<'_, '_>,
    query: &Query,
    batch: &[NodeId],
) -> Interruptible {
    let level = query.level;
    let inputs = worker.inputs;
    // The nodes that may have a heading. `motion_ids` gets the motion of each.
    let mut candidates = worker.new_list(batch.len());
    let mut motion_ids = None;
    if level == BASE_LEVEL {
        let leaves = worker.quadrants_of(BASE_LEVEL, batch);
        let program = inputs.compiled_rule;
        motion_ids = Some(worker.intern_records(batch.len(), |store, motions| {
            inputs.isa.run(DetectMotions { nodes: leaves.as_chunks().0, store, program, motions });
        })?);
        worker.add_work((batch.len() * PERIOD) as Work * program.work());
        worker.recycle(leaves);
        candidates.copy_from_slice(batch);
    } else {
        list_candidates(worker, level, batch, &mut candidates)?;
        if !candidates.is_empty() {
            motion_ids = Some(motions_from_subnodes(worker, level, &candidates)?);
        }
    }
    let entries = worker.store().nodes(level);
    // The candidates are in the same order as the batch. Every other node has no heading.
    let mut computed = candidates.iter().zip(motion_ids.as_deref().unwrap_or_default()).peekable();
    for id in batch {
        let candidate = computed.next_if(|(candidate, _)| *candidate == id);
        let motion_id = candidate.map_or(NO_HEADING, |(_, &motion_id)| motion_id);
        entries[*id as usize].cache[AUX_SLOT].set(motion_id);
    }
    if let Some(motion_ids) = motion_ids {
        worker.recycle(motion_ids);
    }
    worker.recycle(candidates);
    Ok(())
}

/// Fills `candidates` with those of `nodes` whose four quadrants all have a heading. The others
/// cannot have one, so there is no need to create their other five sub-nodes.
fn list_candidates(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &[NodeId],
    candidates: &mut IdList,
) -> Interruptible {
    candidates.copy_from_slice(nodes);
    let are_all_known = drop_ruled_out(worker.store(), level, candidates);
    if are_all_known {
        return Ok(());
    }
    let quadrants = worker.quadrants_of(level, candidates);
    worker.ensure_cached(&query(level - 1), &quadrants)?;
    worker.recycle(quadrants);
    drop_ruled_out(worker.store(), level, candidates);
    Ok(())
}

/// Removes from `list` each node with a quadrant that is known to have no heading. Returns whether
/// the motions of all quadrants of the remaining nodes are cached.
fn drop_ruled_out(store: &Store, level: u32, list: &mut IdList) -> bool {
    let (entries, below) = (store.nodes(level), store.nodes(level - 1));
    let nodes = &mut list[..];
    let mut count = 0;
    let mut are_all_known = true;
    for index in 0..nodes.len() {
        let mut is_ruled_out = false;
        let mut are_quadrants_known = true;
        for quadrant in entries[nodes[index] as usize].quadrants() {
            let (motion_id, is_known) = below[quadrant as usize].cache[AUX_SLOT].read();
            is_ruled_out |= is_known & (motion_id >= NO_HEADING);
            are_quadrants_known &= is_known;
        }
        // Always copy the node, but count it only if it stays. This avoids a branch.
        nodes[count] = nodes[index];
        count += usize::from(!is_ruled_out);
        are_all_known &= is_ruled_out | are_quadrants_known;
    }
    list.set_len(count);
    are_all_known
}

/// Returns the motion id of each node, or [`NO_HEADING`], from the motions of its nine sub-nodes.
///
/// The *rim* of a node is its outermost four lines of cells, which a motion ignores. The sub-nodes
/// without their rims cover the node without its rim. So the node has the headings that all of them
/// have, and the tracks that any of them has.
fn motions_from_subnodes(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &[NodeId],
) -> Interruptible<IdList> {
    // The list starts as the nine sub-nodes of each node, and `evaluate` replaces those by their
    // motions.
    let mut motion_ids = worker.split_into_nine(level, nodes)?;
    worker.evaluate(&query(level - 1), &mut motion_ids)?;
    let subnode_spacing = 1 << (level - 2);
    let motions = worker.intern_records(nodes.len(), |store, motions| {
        let mut motion = Motion::default();
        let records = store.records.entries();
        for (position, nine) in motion_ids.as_chunks::<9>().0.iter().enumerate() {
            let missing_of = |&id: &NodeId| {
                records.get(id as usize).map_or(u8::MAX, Motion::missing_headings_of)
            };
            motion.start(nine.iter().map(missing_of).fold(0, |all, missing| all | missing));
            if !motion.has_heading() {
                motions.put_id(position, NO_HEADING);
                continue;
            }
            motion.add_subnodes(nine, records, subnode_spacing);
            motions.put(position, motion.finish());
        }
    });
    worker.recycle(motion_ids);
    motions
}

/// The kernel job that computes the motions of nodes of four leaves. Each node is one *window* of
/// 64x64 cells, in one lane of the kernel's vectors.
struct DetectMotions<'a, 'k> {
    nodes: &'a [Quadrants],
    store: &'a Store,
    program: &'a Program,
    motions: &'a mut KeySink<'k, Record>,
}

impl KernelJob for DetectMotions<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let mut stack = WindowStack::<L>::new();
        let mut motion = Motion::default();
        bit_leaf::prefetch_leaves(self.store, self.nodes);
        for (start, group) in (0..).step_by(L::COUNT).zip(self.nodes.chunks(L::COUNT)) {
            bit_leaf::fill(&mut stack, self.store, [group]);
            let initial = stack.rows;
            // The cells that are alive in any generation of the period. Each generation invalidates
            // one more line along each edge of the window, so those lines are left out.
            let mut ever_alive = [L::splat(0); 64];
            for age in 0..PERIOD {
                for (ever, now) in ever_alive[age..64 - age].iter_mut().zip(&stack.rows[age..]) {
                    *ever = ever.or(now.and(L::splat(valid_columns(age))));
                }
                // Some rules step odd and even generations differently. Under those, a long jump
                // starts from an even generation, and only long jumps use motions.
                let odd = false;
                stack.advance(self.program, 1, odd);
            }
            // Bit `y` of `has_cells` is set if row `y` has a cell. Each row's bit enters at the top
            // and is shifted down. For any word but 0, either the word or its negative has the top
            // bit set.
            let mut has_cells = L::splat(0);
            for &row in &ever_alive {
                let negative = row.xor(L::splat(!0)).add(L::splat(1));
                has_cells = has_cells.shifted_west(1).or(row.or(negative).and(L::splat(1 << 63)));
            }
            // For each lane, a bit for each heading that its window does not have.
            let mut missing_headings = [0; MAX_LANES];
            // The macro unrolls the loop, so that each heading's shifts are constants.
            let mismatches_by_heading = [
                four!(index => mismatches(HEADINGS[index], &initial, &stack.rows)),
                four!(index => mismatches(HEADINGS[4 + index], &initial, &stack.rows)),
            ];
            for (index, mismatches) in mismatches_by_heading.as_flattened().iter().enumerate() {
                for (missing, columns) in missing_headings.iter_mut().zip(mismatches.lanes()) {
                    *missing |= u8::from(columns & valid_columns(PERIOD) != 0) << index;
                }
            }
            for (window, &missing) in missing_headings[..group.len()].iter().enumerate() {
                motion.start(missing);
                if !motion.has_heading() {
                    self.motions.put_id(start + window, NO_HEADING);
                    continue;
                }
                for axis in 0..AXES {
                    if motion.travels_along(axis) {
                        let row = |y: usize| ever_alive[y].lanes()[window];
                        add_tracks(&mut motion, axis, has_cells.lanes()[window], row);
                    }
                }
                self.motions.put(start + window, motion.finish());
            }
        }
    }
}

/// Returns a bit for each column in which the cells `after` one period differ from the cells
/// `before` it, moved by `heading`.
#[inline(always)]
fn mismatches<L: Lanes>(heading: Heading, before: &[L; 64], after: &[L; 64]) -> L {
    let mut mismatches = L::splat(0);
    for row in PERIOD..64 - PERIOD {
        mismatches =
            mismatches.or(heading.move_along(before[heading.source_of(row)]).xor(after[row]));
    }
    mismatches
}

/// Adds to `motion` the tracks along `axis` that a window's cells occupy. `row` returns the cells
/// of a row, and `has_cells` has a bit for each row that is not empty.
fn add_tracks(motion: &mut Motion, axis: usize, has_cells: u64, row: impl Fn(usize) -> u64) {
    // Along a row, the track number goes up by one per cell, unless the whole row is one track. The
    // arguments of `track` are the axis, x, y and the window's side.
    let row_is_track = track(axis, 1, 0, 64) == track(axis, 0, 0, 64);
    // A bit for each occupied track.
    let mut tracks = set_bit_indexes(has_cells).fold(0, |all, y| {
        let row_tracks = u128::from(if row_is_track { 1 } else { row(y as usize) });
        all | (row_tracks << track(axis, 0, y, 64))
    });
    // Take off one run of set bits at a time.
    while tracks != 0 {
        let first = tracks.trailing_zeros();
        let last = first + (tracks >> first).trailing_ones() - 1;
        // The range is extended so that two ranges overlap whenever their cells can interact.
        motion.add_range(axis, first, last + INTERACTION_RANGE[axis]);
        tracks &= u128::MAX << last << 1;
    }
}
