//! The HashLife driver's memory policy: when to collect garbage, and how much memory to reserve for
//! a snapshot.
//!
//! A *snapshot* is the copy of the cells that the engine returns as a `Pattern`. The engine keeps
//! enough memory free under the cap to make one at any time. The *store* holds HashLife's nodes and
//! their cached results. A *root* is up to four trees of those nodes that cover the same area,
//! which a snapshot merges into one. Two of the trees are *layers*, which hold the cells that are
//! stepped. The other two are *markings*, which hold the extra states of the *marked* rules,
//! History and Super.
//!
//! Garbage is collected when the store has grown large, when many requests to advance have each
//! added a little to it, and when it reaches the memory cap. These collections keep the cached
//! results that are in use or *young* (recently added), so the *jump* (an advance by many
//! generations at once) that is in progress can resume. If they free too little, all results are
//! dropped, and if that is not enough either, the jumps get shorter.

use super::HashLifeEngine;
use crate::base::{Error, ErrorKind, Meter, Result, StopReason};
use crate::engine::Stepper;
use crate::engine::hashlife::leaf::Leaf;
use crate::engine::hashlife::planner::JumpPlan;
use crate::engine::hashlife::store::{InternTable, Keep, NodeCounts, Root, TreeIds};
use crate::engine::hashlife::view::ViewNode;
use crate::pattern::states::BYTES_PER_STATE_BLOCK;
use crate::pattern::tree::{
    self, BYTES_PER_NODE, EMPTY, Quadrants, Tree, bytes_per_copy, bytes_per_square,
};
use crate::rule::Rule;

/// Edits leave old nodes behind. They are collected once the number of edits exceeds both this and
/// the number of nodes that the last collection kept.
const MIN_EDITS_TO_COLLECT: u64 = 1 << 16;

/// What is known about the store's contents, for estimating the size of a snapshot and deciding
/// whether a collection would help. Counting the reachable nodes takes a pass over them, so between
/// counts every new node is assumed to be reachable.
#[derive(Clone, Default)]
pub(super) struct Accounting {
    /// The snapshot bytes to subtract for the nodes that were unreachable at the last count.
    garbage_bytes: u64,
    /// The snapshot bytes to add for the places where several of the root's trees have cells.
    overlap_bytes: u64,
    /// Whether the store holds more than the root and the work of the jump in progress.
    has_garbage: bool,
    /// The number of cells set since the last jump or collection.
    pub(super) edits: u64,
    /// The number of nodes that the last collection kept.
    kept_nodes: u64,
}

/// The size of the store at its first routine collection. Collecting a smaller store is not worth
/// the results that would be lost.
pub(super) const FIRST_COLLECTION_BYTES: u64 = 512 << 20;

/// The smallest store that is collected on several threads.
const MIN_PARALLEL_COLLECTION_BYTES: u64 = 16 << 20;

/// The collections that the memory cap has forced during the jump in progress.
#[derive(Clone, Copy)]
pub(super) struct MemoryPressure {
    /// The number of such collections so far.
    collections: u32,
    /// What the next one keeps.
    keep: Keep,
}

impl MemoryPressure {
    pub(super) const NONE: Self = Self { collections: 0, keep: Keep::UsedAndYoung };

    /// After a jump that needed more collections than this, the length of the jumps is not doubled.
    const MAX_COLLECTIONS_TO_DOUBLE: u32 = 2;

    /// After this many collections, the jump may be losing work as fast as it does it, so it is
    /// abandoned.
    const MAX_COLLECTIONS: u32 = 16;
}

/// A caller that advances many times leaves behind results that may never be needed again. They are
/// collected once the store's size exceeds this multiple of the most that one call has added.
const MIN_CALLS_TO_COLLECT: u64 = 32;

/// The smallest store that is collected between calls.
const MIN_BYTES_TO_COLLECT: u64 = 32 << 20;

/// How much the caller's recent calls have added to the store. A *call* is the sequence of jumps
/// that reaches one goal.
#[derive(Clone, Default)]
pub(super) struct CallHistory {
    /// Whether the last jump reached its goal, and so ended a call.
    is_between_calls: bool,
    /// The store's size at the start of the current call.
    bytes_before: u64,
    /// The most bytes that one call has added since the last collection between calls.
    max_call_bytes: u64,
    /// The size that the store must exceed before the next collection between calls.
    next_collection_bytes: u64,
}

/// The memory that each node needs, under one rule, when a pattern is imported into the store and
/// when a snapshot is copied out of it.
#[derive(Clone, Copy)]
pub(super) struct ByteCosts {
    /// The level of a piece (see [`Leaf`]), which is the unit in which cells are imported.
    piece_level: u32,
    /// The store's bytes for each piece-sized node of a pattern.
    stored_piece: u64,
    /// The store's bytes for each larger node of a pattern.
    stored_node: u64,
    /// A snapshot's bytes for each leaf of the store.
    copied_leaf: u64,
    /// A snapshot's bytes for each node of the store.
    copied_node: u64,
    /// A snapshot's bytes for the states of each distinct 8x8 block.
    copied_block: u64,
}

impl ByteCosts {
    pub(super) fn new<T: Leaf>(rule: &Rule) -> Self {
        let piece_level = T::PIECE_LEVEL;
        let node_entry = InternTable::<Quadrants>::BYTES_PER_ENTRY;
        if rule.is_two_state() {
            // A two-state snapshot is copied from a view of two trees, the layers of live cells.
            let copied_node = bytes_per_copy::<ViewNode<2>>();
            return Self {
                piece_level,
                stored_piece: InternTable::<T>::BYTES_PER_ENTRY,
                stored_node: node_entry,
                copied_leaf: bytes_per_square(piece_level) + copied_node,
                copied_node,
                copied_block: 0,
            };
        }
        // Any other snapshot is copied from a view of all four trees.
        let copied_branch = bytes_per_copy::<ViewNode<4>>() + BYTES_PER_NODE;
        let blocks_per_piece = 1 << (2 * (piece_level - tree::LEAF_LEVEL));
        let copied_piece = blocks_per_piece * BYTES_PER_STATE_BLOCK + copied_branch;
        // Where leaves are smaller than pieces, any node may be a piece.
        let (copied_leaf, copied_node) =
            if T::LEVEL == piece_level { (copied_piece, copied_branch) } else { (0, copied_piece) };
        // A marked rule uses three of the root's four trees: one layer and both markings.
        let stored_node = if rule.is_marked() { 3 * node_entry } else { node_entry };
        Self {
            piece_level,
            stored_piece: T::BYTES_PER_PIECE,
            stored_node,
            copied_leaf,
            copied_node,
            copied_block: BYTES_PER_STATE_BLOCK,
        }
    }

    /// Returns the most bytes that a snapshot of this many leaves and nodes takes.
    fn snapshot_bytes(self, NodeCounts { leaves, nodes }: NodeCounts) -> u64 {
        leaves * self.copied_leaf + nodes * self.copied_node
    }

    /// Counts the nodes of a pattern's tree. Piece-sized nodes count as leaves, and smaller ones
    /// are left out, so a tree that is smaller than a piece has none.
    fn counts(self, tree: &Tree) -> NodeCounts {
        let levels = self.piece_level..=tree.root_level();
        let mut level_lens = levels.map(|level| tree.level_len(level) as u64);
        NodeCounts { leaves: level_lens.next().unwrap_or(0), nodes: level_lens.sum() }
    }

    /// Estimates the bytes needed to import `tree` and then to make a snapshot of it.
    pub(super) fn load_bytes(self, tree: &Tree) -> u64 {
        let NodeCounts { leaves: pieces, nodes } = self.counts(tree);
        let snapshot =
            tree.node_count() * BYTES_PER_NODE + tree.leaves().len() as u64 * self.copied_block;
        pieces * self.stored_piece + nodes * self.stored_node + snapshot
    }
}

impl<T: Leaf> HashLifeEngine<T> {
    /// Records that the jump in progress has ended, which makes its intermediate nodes garbage.
    pub(super) fn end_jump(&mut self) {
        self.accounting.has_garbage = true;
        self.pressure = MemoryPressure::NONE;
    }

    /// Makes `root`, the outcome of a jump, the current generation. Returns an error instead if it
    /// and a snapshot of it would exceed the memory cap.
    pub(super) fn accept(&mut self, root: Root, plan: &JumpPlan, meter: &Meter<'_>) -> Result<()> {
        let overlap_bytes = self.overlap_bytes(root, meter)?;
        let old_overlap_bytes =
            std::mem::replace(&mut self.accounting.overlap_bytes, overlap_bytes);
        let fits_now = self.snapshot_fits(root, meter);
        if !fits_now {
            // A collection may make it fit. After one, the store takes less than half of the
            // snapshot's upper bound, so one and a half times that bound is enough for the store
            // and the snapshot.
            if let Err(error) = meter.require_memory(self.max_snapshot_bytes() * 3 / 2) {
                self.accounting.overlap_bytes = old_overlap_bytes;
                return Err(error);
            }
        }
        self.root = root;
        let has_spare_memory =
            self.pressure.collections <= MemoryPressure::MAX_COLLECTIONS_TO_DOUBLE;
        self.planner.record_finished_jump(plan, root.level, has_spare_memory);
        self.end_jump();
        if !fits_now {
            self.collect(Keep::UsedAndYoung);
            if !self.snapshot_fits(self.root, meter) {
                self.collect(Keep::Nothing);
            }
        }
        Ok(())
    }

    /// Returns the extra snapshot bytes for the places where the root's trees overlap. A snapshot
    /// merges the trees, so it needs a node for each distinct combination of their nodes.
    fn overlap_bytes(&self, root: Root, meter: &Meter<'_>) -> Result<u64> {
        let is_overlap = |trees: &TreeIds| trees.iter().filter(|&&id| id != EMPTY).count() > 1;
        // The distinct overlapping combinations on the current level.
        let mut combinations = if is_overlap(&root.trees()) { vec![root.trees()] } else { vec![] };
        let mut nodes = 0;
        for level in (T::BASE_LEVEL..=root.level).rev() {
            if combinations.is_empty() {
                break;
            }
            nodes += combinations.len() as u64;
            meter.require_memory(self.costs.snapshot_bytes(NodeCounts { leaves: 0, nodes }))?;
            let quadrants =
                combinations.iter().flat_map(|&ids| self.store.quadrants_of_each(level, ids));
            combinations = quadrants.filter(is_overlap).collect();
            combinations.sort_unstable();
            combinations.dedup();
        }
        Ok(self.costs.snapshot_bytes(NodeCounts { leaves: combinations.len() as u64, nodes }))
    }

    /// Accounts for an edit, which may have added a new overlap of the root's trees on each level.
    pub(super) fn record_edit(&mut self) {
        if self.root.markings != [EMPTY; 2] {
            let path_to_cell = NodeCounts { leaves: 1, nodes: self.root.level.into() };
            self.accounting.overlap_bytes += self.costs.snapshot_bytes(path_to_cell);
        }
    }

    /// Accounts for a root that was just imported from `tree`. Each overlap of the root's trees is
    /// a node of `tree`, so the size of `tree` is an upper bound.
    pub(super) fn record_import(&mut self, tree: &Tree) {
        self.accounting.overlap_bytes = match self.root.markings {
            [EMPTY, EMPTY] => 0,
            _ => self.costs.snapshot_bytes(self.costs.counts(tree)),
        };
    }

    /// Frees memory after a jump has failed. Returns `Ok` if another attempt may succeed, and
    /// otherwise returns `error`.
    pub(super) fn recover(
        &mut self,
        error: Error,
        plan: &JumpPlan,
        meter: &Meter<'_>,
    ) -> Result<()> {
        let is_out_of_memory = error.kind() == ErrorKind::Stopped(StopReason::Memory);
        if is_out_of_memory && self.collect_within_jump() {
            self.paused_generations = plan.generations.to_f64_lossy();
            return Ok(());
        }
        // A retry helps if older garbage took the memory, or if there is a shorter jump to try.
        let can_retry = is_out_of_memory
            && (self.accounting.has_garbage || self.planner.shorten_after_out_of_memory(plan));
        if is_out_of_memory || !self.snapshot_fits(self.root, meter) {
            self.collect(Keep::Nothing);
            self.pressure = MemoryPressure::NONE;
        }
        if can_retry { Ok(()) } else { Err(error) }
    }

    /// Collects garbage while keeping the work of the jump in progress. Returns false, without
    /// collecting, if that is no longer worth trying. Whenever a collection frees less than a third
    /// of the store, the next one keeps less.
    fn collect_within_jump(&mut self) -> bool {
        let MemoryPressure { collections, keep } = self.pressure;
        if keep == Keep::Nothing || collections == MemoryPressure::MAX_COLLECTIONS {
            return false;
        }
        let bytes_before = self.store.used_bytes();
        self.collect(keep);
        let has_freed_a_third = self.store.used_bytes() <= bytes_before / 3 * 2;
        let next_keep = match keep {
            _ if has_freed_a_third => Keep::UsedAndYoung,
            Keep::UsedAndYoung => Keep::Used,
            _ => Keep::Nothing,
        };
        self.pressure = MemoryPressure { collections: collections + 1, keep: next_keep };
        true
    }

    /// Collects garbage if the store has grown large, and then raises the threshold by at least a
    /// quarter. So a pattern that needs many results at once eventually gets the memory for them,
    /// although recomputing the dropped results makes it a few times slower until then.
    pub(super) fn collect_if_due(&mut self, meter: &Meter<'_>) {
        self.collect_between_calls();
        let bytes = self.store.used_bytes();
        // Start tracking which cached results are used, once the store is half way to the threshold
        // or to the memory cap.
        self.tracks_usage |= 2 * bytes >= self.collect_at_bytes || !meter.has_memory_for(2 * bytes);
        if bytes >= self.collect_at_bytes {
            self.collect(Keep::UsedAndYoung);
            self.collect_at_bytes =
                (self.collect_at_bytes / 4 * 5).max(2 * self.store.used_bytes());
        }
    }

    /// Records whether the jump just made has reached the caller's goal, which ends a call.
    pub(super) fn record_goal_reached(&mut self, is_reached: bool) {
        self.calls.is_between_calls = is_reached;
    }

    /// Collects garbage at the start of a call, if many calls have added to the store. The
    /// threshold rises each time, for the same reason as in
    /// [`collect_if_due`](Self::collect_if_due).
    fn collect_between_calls(&mut self) {
        if !std::mem::take(&mut self.calls.is_between_calls) {
            return;
        }
        let bytes = self.store.used_bytes();
        let calls = &mut self.calls;
        let last_added = bytes.saturating_sub(calls.bytes_before);
        calls.max_call_bytes = calls.max_call_bytes.max(last_added);
        let threshold = (MIN_CALLS_TO_COLLECT * calls.max_call_bytes).max(MIN_BYTES_TO_COLLECT);
        if bytes > threshold.max(calls.next_collection_bytes) {
            // If the last call added much less than the largest one, the cached results are being
            // reused.
            let is_cache_helping = last_added < calls.max_call_bytes / 4;
            calls.next_collection_bytes = bytes + if is_cache_helping { bytes } else { bytes / 8 };
            calls.max_call_bytes = 0;
            self.collect(Keep::UsedAndYoung);
        }
        self.calls.bytes_before = self.store.used_bytes();
    }

    /// Prepares for setting one cell, and collects garbage if needed. Returns an error if the
    /// memory cap is too close.
    pub(super) fn free_memory_for_edit(&mut self, meter: &Meter<'_>) -> Result<()> {
        let is_due = self.accounting.edits > MIN_EDITS_TO_COLLECT.max(self.accounting.kept_nodes);
        if is_due || !self.snapshot_fits(self.root, meter) {
            self.collect(Keep::Nothing);
            self.accounting.overlap_bytes = self.overlap_bytes(self.root, meter)?;
            // Require an eighth to spare, so that the next edit need not collect again.
            meter.require_memory((self.memory() + self.max_snapshot_bytes()) / 8 * 9)?;
        }
        self.accounting.has_garbage = true;
        self.accounting.edits += 1;
        Ok(())
    }

    /// Prepares for replacing the cells by `tree`, and collects garbage if needed. Returns an error
    /// if the tree does not fit under the memory cap.
    pub(super) fn free_memory_for_tree(&mut self, tree: &Tree, meter: &Meter<'_>) -> Result<()> {
        let needed = |this: &Self| this.memory() + this.costs.load_bytes(tree);
        let old_snapshot = self.costs.snapshot_bytes(self.store.leaf_and_node_counts());
        if !meter.has_memory_for(needed(self) + old_snapshot) {
            self.collect(Keep::Nothing);
        }
        // The new tree may reuse nodes that were unreachable, so the last count no longer holds.
        self.accounting.garbage_bytes = 0;
        self.accounting.has_garbage = true;
        meter.require_memory(needed(self))
    }

    /// Returns whether the store and a snapshot of `root` both fit under the memory cap. If the
    /// quick estimate does not fit, it counts the reachable nodes and tries again.
    fn snapshot_fits(&mut self, root: Root, meter: &Meter<'_>) -> bool {
        let fits = |this: &Self| meter.has_memory_for(this.memory() + this.max_snapshot_bytes());
        if fits(self) {
            return true;
        }
        self.accounting.garbage_bytes =
            self.costs.snapshot_bytes(self.store.leaf_and_node_counts())
                - self.costs.snapshot_bytes(self.store.count_reachable(root));
        fits(self)
    }

    /// Returns an upper bound on the bytes of a snapshot.
    fn max_snapshot_bytes(&self) -> u64 {
        self.costs.snapshot_bytes(self.store.leaf_and_node_counts()) - self.accounting.garbage_bytes
            + self.accounting.overlap_bytes
    }

    /// Collects garbage. Unless `keep` is [`Keep::Nothing`], the work of the jump in progress is
    /// kept.
    pub(super) fn collect(&mut self, keep: Keep) {
        // A collection changes ids, so the cached populations and the workers' buffers must go.
        *self.populations() = Default::default();
        self.tracks_usage |= keep != Keep::Nothing;
        for scratch in std::mem::take(&mut self.scratch) {
            if keep != Keep::Nothing {
                scratch.mark_pending_as_used(&self.store);
            }
        }
        let store = &mut self.store;
        let root = self.root;
        self.root = match store.used_bytes() {
            ..MIN_PARALLEL_COLLECTION_BYTES => store.collect(root, keep, 1),
            _ => self.threads.run(|threads| store.collect(root, keep, threads)),
        };
        self.sampled_counts = self.store.node_counts_by_level().collect();
        self.accounting = Accounting {
            garbage_bytes: 0,
            has_garbage: self.accounting.has_garbage && keep != Keep::Nothing,
            edits: 0,
            kept_nodes: self.store.node_count(),
            ..self.accounting
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Budget, Count, Rect};
    use crate::engine::hashlife::bit_leaf::BASE_LEVEL;
    use crate::engine::{Engine, Goal, JumpMethod, Threads};
    use crate::{Pattern, Universe};

    /// Advances `start`, and calls `between` after each step of the engine. Returns the final cells
    /// and the total work.
    fn run(
        method: JumpMethod,
        start: &Pattern,
        generations: u64,
        mut between: impl FnMut(&mut HashLifeEngine),
    ) -> (Pattern, u64) {
        let budget = Budget::new();
        let mut meter = Meter::new(&budget);
        let mut engine =
            HashLifeEngine::load(method, start, &Threads::at_most(1), &mut meter).unwrap();
        engine.tracks_usage = true;
        let mut remaining = Count::from(generations);
        while !remaining.is_zero() {
            let goal = Goal { generations: &remaining, odd: false, work: 100_000 };
            let done = engine.step(&goal, &mut meter).unwrap();
            remaining.0 -= done.0;
            between(&mut engine);
            assert!(meter.spent() < 10_000_000_000, "the run makes no progress");
        }
        let cells = engine.to_tree(None, &meter).unwrap();
        (Pattern::from_tree(cells, start.rule(), generations.into()).unwrap(), meter.spent())
    }

    fn soup_and_its_future(generations: u64) -> [Pattern; 2] {
        let area = Rect::new(-100, -100, 200, 200).unwrap();
        let start = Pattern::soup(Rule::LIFE, area, 0.4, 3).unwrap();
        let mut reference = Universe::builder().engine(Engine::Sparse).build(&start).unwrap();
        reference.advance(generations).unwrap();
        [start, reference.to_pattern().unwrap()]
    }

    #[test]
    fn a_jump_resumes_after_a_collection_with_little_of_its_work_lost() {
        let [start, end] = soup_and_its_future(2048);
        for method in [JumpMethod::hashlife(&Rule::LIFE), JumpMethod::streamlife(&Rule::LIFE)] {
            let (_, undisturbed) = run(method, &start, 2048, |_| ());
            for keep in [Keep::UsedAndYoung, Keep::Used] {
                let mut within_jumps = 0;
                let (cells, work) = run(method, &start, 2048, |engine| {
                    // `paused_generations` is the length of the unfinished jump, or 0 if there is
                    // none.
                    within_jumps += u32::from(engine.paused_generations > 0.0);
                    engine.collect(keep);
                });
                assert_eq!(cells, end, "{keep:?}");
                assert!(within_jumps >= 3, "only {within_jumps} collections were within a jump");
                assert!(work < 3 * undisturbed, "{keep:?} took {work}, against {undisturbed}");
            }
        }
    }

    #[test]
    fn a_large_store_is_collected_without_a_cap() {
        let [start, end] = soup_and_its_future(4096);
        let peak_with = |collect_at_bytes: u64| {
            let mut peak = 0;
            let (cells, _) = run(JumpMethod::hashlife(&Rule::LIFE), &start, 4096, |engine| {
                if engine.collect_at_bytes == FIRST_COLLECTION_BYTES {
                    engine.collect_at_bytes = collect_at_bytes;
                }
                peak = peak.max(engine.store.used_bytes());
            });
            assert_eq!(cells, end);
            peak
        };
        let never_collected = peak_with(u64::MAX);
        assert!(peak_with(never_collected / 8) < never_collected / 4 * 3);
    }

    #[cfg(feature = "threads")]
    #[test]
    fn a_parallel_collection_keeps_the_same_nodes_as_a_serial_one() {
        // This is large enough for the tables to be split into several chunks.
        let area = Rect::new(-500, -500, 1000, 1000).unwrap();
        let start = Pattern::soup(Rule::LIFE, area, 0.4, 3).unwrap();
        let mut largest = 0;
        let (cells, _) = run(JumpMethod::streamlife(&Rule::LIFE), &start, 256, |engine| {
            let nodes = engine.store.level(BASE_LEVEL).nodes.len();
            if engine.paused_generations == 0.0 && nodes > largest {
                largest = nodes;
                let mut copy = engine.store.try_clone().unwrap();
                let alone = copy.collect(engine.root, Keep::UsedAndYoung, 1);
                engine.scratch.clear();
                engine.root = engine.store.collect(engine.root, Keep::UsedAndYoung, 2);
                assert_eq!(engine.root, alone);
                assert_eq!(engine.store.used_bytes(), copy.used_bytes());
            }
        });
        assert!(largest > 1 << 14, "the base level had only {largest} nodes");
        let mut reference = Universe::builder().engine(Engine::Tiles).build(&start).unwrap();
        reference.advance(256).unwrap();
        assert_eq!(cells, reference.to_pattern().unwrap());
    }
}
