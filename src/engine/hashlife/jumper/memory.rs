//! When the store is collected, and the room that is kept for a snapshot.
//!
//! The store is collected when it has grown large, when many calls have each left a little, and when the memory
//! cap is reached. Those collections keep the results that are in use, and the jump under way goes on after
//! them. Only if that frees too little are all results dropped, and then the jumps are made shorter.

use super::Jumper;
use crate::base::{Error, ErrorKind, Meter, Result, StopReason};
use crate::engine::Stepper;
use crate::engine::hashlife::leaf::Leaf;
use crate::engine::hashlife::pace::Plan;
use crate::engine::hashlife::store::{Keep, Root, Table, Trees};
use crate::engine::hashlife::view::Part;
use crate::pattern::states::BYTES_PER_STATE_BLOCK;
use crate::pattern::tree::{
    self, BYTES_PER_NODE, EMPTY, Quarters, Tree, bytes_per_copy, bytes_per_square,
};
use crate::rule::Rule;

/// Edits leave old squares behind. Past this many, they are collected if they outnumber the rest.
const EDITS_WORTH_COLLECTING: u64 = 1 << 16;

/// What is known of the store's contents. Counting the live squares costs a pass over them, so
/// between counts every new square is taken to be live.
#[derive(Clone, Default)]
pub(super) struct Reserve {
    /// For the squares that were garbage at the last count, what need not be kept.
    garbage: u64,
    /// For the squares of the root that have cells of several of its trees, what must be kept besides.
    overlaps: u64,
    /// Whether it holds more than the root and the work of the jump under way.
    is_littered: bool,
    /// Cells set since the last jump or collection, and the nodes that that collection kept.
    pub(super) edits: u64,
    kept: u64,
}

/// The store is first collected at this size. Collecting a smaller one is not worth the results that
/// would be lost.
pub(super) const FIRST_COLLECTION: u64 = 512 << 20;

/// A smaller store is collected on one thread.
const LEAST_SHARED_COLLECTION: u64 = 16 << 20;

/// How the jump under way has fared against the memory cap.
#[derive(Clone, Copy)]
pub(super) struct Shortage {
    /// The number of collections that the cap has forced.
    collections: u32,
    /// What the next of them may keep.
    keep: Keep,
}

impl Shortage {
    pub(super) const NONE: Self = Self { collections: 0, keep: Keep::UsedAndYoung };

    /// After a jump with more collections than this, the length of the jumps stops doubling.
    const FEW: u32 = 2;

    /// After so many, a jump may be losing its work as fast as it does it, and is given up for a shorter one.
    const MOST: u32 = 16;
}

/// A caller who advances again and again leaves results that may never be wanted again. They are
/// dropped once they are so many calls' worth, and at least so many bytes.
const CALLS_WORTH_COLLECTING: u64 = 32;
const BYTES_WORTH_COLLECTING: u64 = 32 << 20;

/// What is known of the calls so far.
#[derive(Clone, Default)]
pub(super) struct Calls {
    /// Whether the last jump ended one.
    is_between: bool,
    /// The store's size when the present one began.
    bytes_before: u64,
    /// The most that one has added to the store, since stale results were last dropped.
    largest: u64,
    /// The size that the store must pass before they are dropped again.
    next_drop: u64,
}

/// The bytes that cells take on their way into the store and out of it, under one rule.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    piece_level: u32,
    /// In the store, for each of a pattern's squares that is as large as a piece, and each that is larger.
    stored_piece: u64,
    stored_node: u64,
    /// In a snapshot, for each of the store's leaves and nodes.
    copied_leaf: u64,
    copied_node: u64,
    /// In a snapshot, for the states of each distinct block.
    copied_block: u64,
}

impl Sizes {
    pub(super) fn new<T: Leaf>(rule: &Rule) -> Self {
        let (piece_level, node) = (T::PIECE_LEVEL, Table::<Quarters>::BYTES_PER_ENTRY);
        if rule.is_two_state() {
            return Self {
                piece_level,
                stored_piece: Table::<T>::BYTES_PER_ENTRY,
                stored_node: node,
                copied_leaf: bytes_per_square(piece_level) + bytes_per_copy::<Part<2>>(),
                copied_node: bytes_per_copy::<Part<2>>(),
                copied_block: 0,
            };
        }
        let copy = bytes_per_copy::<Part<4>>() + BYTES_PER_NODE;
        let piece = (BYTES_PER_STATE_BLOCK << (2 * (piece_level - tree::LEAF_LEVEL))) + copy;
        // Where leaves are smaller than pieces, any node may be a piece.
        let (copied_leaf, copied_node) =
            if T::LEVEL == piece_level { (piece, copy) } else { (0, piece) };
        let stored_node = if rule.is_marked() { 3 * node } else { node };
        Self {
            piece_level,
            stored_piece: T::BYTES_PER_PIECE,
            stored_node,
            copied_leaf,
            copied_node,
            copied_block: BYTES_PER_STATE_BLOCK,
        }
    }

    /// The most that a snapshot of so many leaves and nodes takes.
    fn of_snapshot(self, (leaves, nodes): (u64, u64)) -> u64 {
        leaves * self.copied_leaf + nodes * self.copied_node
    }

    /// The numbers of a pattern's squares that are as large as a piece, and that are larger.
    fn counts(self, tree: &Tree) -> (u64, u64) {
        let levels = self.piece_level..=tree.root_level();
        let mut counts = levels.map(|level| tree.len_of(level) as u64);
        (counts.next().unwrap_or(0), counts.sum())
    }

    /// About the bytes that taking in `tree` needs, and then a snapshot of the same cells.
    pub(super) fn to_load(self, tree: &Tree) -> u64 {
        let (pieces, nodes) = self.counts(tree);
        let snapshot =
            tree.node_count() * BYTES_PER_NODE + tree.leaves().len() as u64 * self.copied_block;
        pieces * self.stored_piece + nodes * self.stored_node + snapshot
    }
}

impl<T: Leaf> Jumper<T> {
    /// Notes that the jump under way is over, and has left garbage.
    pub(super) fn end_jump(&mut self) {
        self.reserve.is_littered = true;
        self.shortage = Shortage::NONE;
    }

    /// Makes `root`, the result of a jump, the present generation if it and a snapshot of it fit.
    pub(super) fn accept(&mut self, root: Root, plan: &Plan, meter: &Meter<'_>) -> Result<()> {
        let overlaps = self.room_for_overlaps(root, meter)?;
        let overlaps_before = std::mem::replace(&mut self.reserve.overlaps, overlaps);
        let fits_now = self.has_room_for_snapshot(root, meter);
        if !fits_now {
            // Once collected, the squares take less than half of what their snapshot might.
            let fits_later = meter.need_room_for(self.snapshot_bound() * 3 / 2);
            fits_later.inspect_err(|_| self.reserve.overlaps = overlaps_before)?;
        }
        self.root = root;
        self.pace.finished(plan, root.level, self.shortage.collections <= Shortage::FEW);
        self.end_jump();
        if !fits_now {
            self.collect(Keep::UsedAndYoung);
            if !self.has_room_for_snapshot(self.root, meter) {
                self.collect(Keep::Nothing);
            }
        }
        Ok(())
    }

    /// A snapshot merges the root's trees, and so has a square for each distinct way in which they overlap.
    fn room_for_overlaps(&self, root: Root, meter: &Meter<'_>) -> Result<u64> {
        let overlaps = |trees: &Trees| trees.iter().filter(|&&id| id != EMPTY).count() > 1;
        let (mut squares, mut nodes) = (Vec::from_iter(Some(root.trees()).filter(overlaps)), 0);
        for level in (T::BASE_LEVEL..=root.level).rev() {
            if squares.is_empty() {
                break;
            }
            nodes += squares.len() as u64;
            meter.need_room_for(self.sizes.of_snapshot((0, nodes)))?;
            let quarters = squares.iter().flat_map(|&it| self.store.quarters_of_each(level, it));
            squares = quarters.filter(overlaps).collect();
            squares.sort_unstable();
            squares.dedup();
        }
        Ok(self.sizes.of_snapshot((squares.len() as u64, nodes)))
    }

    /// Notes that an edit may have made the root's trees overlap in a new way on each level.
    pub(super) fn note_edit(&mut self) {
        if self.root.marks != [EMPTY; 2] {
            self.reserve.overlaps += self.sizes.of_snapshot((1, self.root.level.into()));
        }
    }

    /// Notes that the root has been made from `tree`, whose squares are all the ways in which its trees overlap.
    pub(super) fn note_import(&mut self, tree: &Tree) {
        self.reserve.overlaps = match self.root.marks {
            [EMPTY, EMPTY] => 0,
            _ => self.sizes.of_snapshot(self.sizes.counts(tree)),
        };
    }

    /// Makes room after a jump has failed, and gives `error` back unless another try may do better.
    pub(super) fn recover(&mut self, error: Error, plan: &Plan, meter: &Meter<'_>) -> Result<()> {
        let was_memory = error.kind() == ErrorKind::Stopped(StopReason::Memory);
        if was_memory && self.collect_within_jump() {
            self.under_way = plan.generations.to_f64_lossy();
            return Ok(());
        }
        // Unless garbage was to blame, only a shorter jump can help.
        let can_retry = was_memory && (self.reserve.is_littered || self.pace.overflowed(plan));
        if was_memory || !self.has_room_for_snapshot(self.root, meter) {
            self.collect(Keep::Nothing);
            self.shortage = Shortage::NONE;
        }
        if can_retry { Ok(()) } else { Err(error) }
    }

    /// Collects without losing the work of the jump under way, and returns whether that is still worth trying.
    /// Each time that it frees too little, the next collection keeps less.
    fn collect_within_jump(&mut self) -> bool {
        let Shortage { collections, keep } = self.shortage;
        if keep == Keep::Nothing || collections == Shortage::MOST {
            return false;
        }
        let before = self.store.used_bytes();
        self.collect(keep);
        let keep = match keep {
            _ if self.store.used_bytes() <= before / 3 * 2 => Keep::UsedAndYoung,
            Keep::UsedAndYoung => Keep::Used,
            _ => Keep::Nothing,
        };
        self.shortage = Shortage { collections: collections + 1, keep };
        true
    }

    /// Collects if the store has grown large. The next time waits for a store that is a quarter larger, so
    /// a pattern that needs many results at once gets room for them in the end, at a few times the cost.
    pub(super) fn collect_if_due(&mut self, meter: &Meter<'_>) {
        self.drop_stale_results();
        let bytes = self.store.used_bytes();
        self.marks_use |= 2 * bytes >= self.collect_at || !meter.has_room_for(2 * bytes);
        if bytes >= self.collect_at {
            self.collect(Keep::UsedAndYoung);
            self.collect_at = (self.collect_at / 4 * 5).max(2 * self.store.used_bytes());
        }
    }

    /// Notes whether the jump just made has reached the caller's goal.
    pub(super) fn note_goal(&mut self, is_reached: bool) {
        self.calls.is_between = is_reached;
    }

    /// Collects between two calls, if many have passed. Each time waits for a larger store, so a
    /// pattern that is slow to learn is learned in the end, at a few times the cost.
    fn drop_stale_results(&mut self) {
        if !std::mem::take(&mut self.calls.is_between) {
            return;
        }
        let (bytes, calls) = (self.store.used_bytes(), &mut self.calls);
        let last = bytes.saturating_sub(calls.bytes_before);
        calls.largest = calls.largest.max(last);
        let worth = (CALLS_WORTH_COLLECTING * calls.largest).max(BYTES_WORTH_COLLECTING);
        if bytes > worth.max(calls.next_drop) {
            let was_learning = last < calls.largest / 4;
            calls.next_drop = bytes + if was_learning { bytes } else { bytes / 8 };
            calls.largest = 0;
            self.collect(Keep::UsedAndYoung);
        }
        self.calls.bytes_before = self.store.used_bytes();
    }

    pub(super) fn make_room_for_edit(&mut self, meter: &Meter<'_>) -> Result<()> {
        let is_due = self.reserve.edits > EDITS_WORTH_COLLECTING.max(self.reserve.kept);
        if is_due || !self.has_room_for_snapshot(self.root, meter) {
            self.collect(Keep::Nothing);
            // With an eighth to spare, so that the next edit need not collect again.
            meter.need_room_for((self.memory() + self.snapshot_bound()) / 8 * 9)?;
        }
        (self.reserve.is_littered, self.reserve.edits) = (true, self.reserve.edits + 1);
        Ok(())
    }

    /// For a tree that is to replace the cells. Squares that were garbage may be part of it.
    pub(super) fn make_room_for_tree(&mut self, tree: &Tree, meter: &Meter<'_>) -> Result<()> {
        let needed = |this: &Self| this.memory() + this.sizes.to_load(tree);
        if !meter.has_room_for(needed(self) + self.sizes.of_snapshot(self.store.square_counts())) {
            self.collect(Keep::Nothing);
        }
        (self.reserve.garbage, self.reserve.is_littered) = (0, true);
        meter.need_room_for(needed(self))
    }

    fn has_room_for_snapshot(&mut self, root: Root, meter: &Meter<'_>) -> bool {
        let fits = |this: &Self| meter.has_room_for(this.memory() + this.snapshot_bound());
        fits(self) || {
            self.reserve.garbage = self.sizes.of_snapshot(self.store.square_counts())
                - self.sizes.of_snapshot(self.store.count_squares_of(root));
            fits(self)
        }
    }

    fn snapshot_bound(&self) -> u64 {
        self.sizes.of_snapshot(self.store.square_counts()) - self.reserve.garbage
            + self.reserve.overlaps
    }

    /// Unless it is to keep nothing, it keeps the work of the jump under way.
    pub(super) fn collect(&mut self, keep: Keep) {
        *self.populations() = Default::default();
        self.marks_use |= keep != Keep::Nothing;
        for scratch in std::mem::take(&mut self.scratch) {
            if keep != Keep::Nothing {
                scratch.mark_needed_answers(&self.store);
            }
        }
        let (store, root) = (&mut self.store, self.root);
        self.root = match store.used_bytes() {
            ..LEAST_SHARED_COLLECTION => store.collect(root, keep, 1),
            _ => self.threads.run(|threads| store.collect(root, keep, threads)),
        };
        self.looked_at = self.store.squares_by_level().collect();
        self.reserve = Reserve {
            garbage: 0,
            is_littered: self.reserve.is_littered && keep != Keep::Nothing,
            edits: 0,
            kept: self.store.square_counts().1,
            ..self.reserve
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Budget, Count, Rect};
    use crate::engine::hashlife::bit_leaf::BASE_LEVEL;
    use crate::engine::{Engine, Goal, Method, Threads};
    use crate::{Pattern, Universe};

    /// Advances `start`, and calls `between` whenever the jumper pauses. Returns the cells and the work.
    fn run(
        method: Method,
        start: &Pattern,
        generations: u64,
        mut between: impl FnMut(&mut Jumper),
    ) -> (Pattern, u64) {
        let budget = Budget::new();
        let mut meter = Meter::new(&budget);
        let mut jumper = Jumper::load(method, start, &Threads::at_most(1), &mut meter).unwrap();
        jumper.marks_use = true;
        let mut remaining = Count::from(generations);
        while !remaining.is_zero() {
            let goal = Goal { generations: &remaining, odd: false, work: 100_000 };
            let done = jumper.step(&goal, &mut meter).unwrap();
            remaining.0 -= done.0;
            between(&mut jumper);
            assert!(meter.spent() < 10_000_000_000, "the run makes no progress");
        }
        let cells = jumper.to_tree(None, &meter).unwrap();
        (Pattern::from_tree(cells, start.rule(), generations.into()).unwrap(), meter.spent())
    }

    fn soup_and_its_future(generations: u64) -> [Pattern; 2] {
        let square = Rect::new(-100, -100, 200, 200).unwrap();
        let start = Pattern::soup(Rule::LIFE, square, 0.4, 3).unwrap();
        let mut reference = Universe::builder().engine(Engine::Sparse).build(&start).unwrap();
        reference.advance(generations).unwrap();
        [start, reference.to_pattern().unwrap()]
    }

    #[test]
    fn a_jump_goes_on_after_a_collection_with_little_of_its_work_lost() {
        let [start, end] = soup_and_its_future(2048);
        for method in [Method::hashlife(&Rule::LIFE), Method::streamlife(&Rule::LIFE)] {
            let (_, undisturbed) = run(method, &start, 2048, |_| ());
            for keep in [Keep::UsedAndYoung, Keep::Used] {
                let mut within_jumps = 0;
                let (cells, work) = run(method, &start, 2048, |jumper| {
                    within_jumps += u32::from(jumper.under_way > 0.0);
                    jumper.collect(keep);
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
        let peak_with = |collect_at: u64| {
            let mut peak = 0;
            let (cells, _) = run(Method::hashlife(&Rule::LIFE), &start, 4096, |jumper| {
                if jumper.collect_at == FIRST_COLLECTION {
                    jumper.collect_at = collect_at;
                }
                peak = peak.max(jumper.store.used_bytes());
            });
            assert_eq!(cells, end);
            peak
        };
        let never_collected = peak_with(u64::MAX);
        assert!(peak_with(never_collected / 8) < never_collected / 4 * 3);
    }

    #[cfg(feature = "threads")]
    #[test]
    fn a_collection_that_is_shared_among_threads_keeps_the_same() {
        // Large enough for the tables to be cut into several shares.
        let square = Rect::new(-500, -500, 1000, 1000).unwrap();
        let start = Pattern::soup(Rule::LIFE, square, 0.4, 3).unwrap();
        let mut largest = 0;
        let (cells, _) = run(Method::streamlife(&Rule::LIFE), &start, 256, |jumper| {
            let nodes = jumper.store.level(BASE_LEVEL).squares.len();
            if jumper.under_way == 0.0 && nodes > largest {
                largest = nodes;
                let mut copy = jumper.store.try_clone().unwrap();
                let alone = copy.collect(jumper.root, Keep::UsedAndYoung, 1);
                jumper.scratch.clear();
                jumper.root = jumper.store.collect(jumper.root, Keep::UsedAndYoung, 2);
                assert_eq!(jumper.root, alone);
                assert_eq!(jumper.store.used_bytes(), copy.used_bytes());
            }
        });
        assert!(largest > 1 << 14, "the base level had only {largest} squares");
        let mut reference = Universe::builder().engine(Engine::Tiles).build(&start).unwrap();
        reference.advance(256).unwrap();
        assert_eq!(cells, reference.to_pattern().unwrap());
    }
}
