//! The two kinds of entry in the tables of HashLife's store: a [`NodeEntry`], which is four ids and
//! two cache slots, and a [`RecordEntry`], which is 1,024 bits.
//!
//! Entries consist of atomic words, so that threads can share them without locks. Nodes and memos
//! both use a [`NodeEntry`]. The `store` module defines those terms, and the *layers* of a root.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::Zeroable;

use super::table::Key;
use crate::base::fold_multiply;
use crate::pattern::tree::{NodeId, Quadrants};

/// The index of the cache slot that holds the result. A node's result is its center after the
/// longest jump that it can make. A memo's result is the value of the operation in its key. If the
/// result has two layers, this slot holds the first.
pub(crate) const RESULT_SLOT: usize = 0;

/// The index of the auxiliary cache slot. It holds one of two things:
///
/// - The id of a [`Record`]. StreamLife stores a node's motion this way.
/// - [`AUX_NODE_TAG`] plus the id of a second node that belongs to the result. Under StreamLife,
///   that node is the second layer of the center. Under HashLife with a History rule, it holds the
///   cells that change during the jump. This value is stored before the result slot is set.
pub(crate) const AUX_SLOT: usize = 1;

/// The bit that marks the value of an auxiliary slot as a node rather than a record. No real id has
/// this bit.
pub(crate) const AUX_NODE_TAG: NodeId = 1 << 30;

/// A node or a memo in its table: a key of four words, and two cached values. The key of a node is
/// the ids of its quadrants.
#[derive(Zeroable)]
pub(crate) struct NodeEntry {
    /// The key, as two words of two ids each.
    halves: [AtomicU64; 2],
    /// The cache slots, at [`RESULT_SLOT`] and [`AUX_SLOT`].
    pub(crate) cache: [CacheSlot; 2],
}

impl NodeEntry {
    /// Returns the key: the quadrants of a node, in the order NW, NE, SW, SE, or the four words of
    /// a memo.
    #[inline]
    pub(crate) fn quadrants(&self) -> Quadrants {
        Quadrants::from_entry(self)
    }

    /// Returns the quadrants of each quadrant. `below` is the entries of the level below.
    #[inline(always)]
    pub(crate) fn grandchildren(&self, below: &[NodeEntry]) -> [Quadrants; 4] {
        let [nw, ne, sw, se] = self.quadrants();
        let quadrants = |id: NodeId| below[id as usize].quadrants();
        [quadrants(nw), quadrants(ne), quadrants(sw), quadrants(se)]
    }

    /// Returns the keys of the five sub-nodes of half the side that straddle the quadrants: north,
    /// west, center, east and south.
    ///
    /// ```text
    /// . b c .
    /// e f g h     The 4x4 grandchildren, as the code names them
    /// i j k l
    /// . n o .
    /// ```
    #[inline(always)]
    pub(crate) fn straddling_subnodes(&self, below: &[NodeEntry]) -> [Quadrants; 5] {
        let [[_, b, e, f], [c, _, g, h], [i, j, _, n], [k, l, o, _]] = self.grandchildren(below);
        [[b, c, f, g], [e, f, i, j], [f, g, j, k], [g, h, k, l], [j, k, n, o]]
    }
}

impl Key for Quadrants {
    type Entry = NodeEntry;

    #[inline]
    fn hash(&self) -> u32 {
        let [north, south]: [u64; 2] = bytemuck::must_cast(*self);
        // The constants are salts, which keep a half that is zero from making the product zero.
        fold_multiply(north ^ 0x9e37_79b9_7f4a_7c15, south ^ 0xc2b2_ae3d_27d4_eb4f) as u32
    }

    #[inline]
    fn is_default(&self) -> bool {
        bytemuck::must_cast::<_, u128>(*self) == 0
    }

    #[inline]
    fn from_entry(node: &NodeEntry) -> Self {
        bytemuck::must_cast([node.halves[0].load(Relaxed), node.halves[1].load(Relaxed)])
    }

    #[inline]
    fn matches(&self, node: &NodeEntry) -> bool {
        let [north, south]: [u64; 2] = bytemuck::must_cast(*self);
        (north ^ node.halves[0].load(Relaxed)) | (south ^ node.halves[1].load(Relaxed)) == 0
    }

    #[inline]
    fn write(&self, node: &NodeEntry) {
        let halves: [u64; 2] = bytemuck::must_cast(*self);
        for (word, half) in node.halves.iter().zip(halves) {
            word.store(half, Relaxed);
        }
        for slot in &node.cache {
            slot.clear();
        }
    }

    fn copy(from: &NodeEntry, to: &NodeEntry) {
        Self::from_entry(from).write(to);
        for (from, to) in from.cache.iter().zip(&to.cache) {
            to.0.store(from.0.load(Relaxed), Relaxed);
        }
    }
}

/// A value of 1,024 bits. It is either 32x32 cells of one bit each, or a cached value that is too
/// large for a [`CacheSlot`].
pub(crate) type Record = [u64; 16];

/// A [`Record`] in its table.
#[derive(Zeroable)]
#[repr(align(64))]
pub(crate) struct RecordEntry([AtomicU64; 16]);

impl RecordEntry {
    #[inline(always)]
    pub(crate) fn word(&self, index: usize) -> u64 {
        self.0[index].load(Relaxed)
    }
}

impl Key for Record {
    type Entry = RecordEntry;

    #[inline]
    fn hash(&self) -> u32 {
        // Each word gets a different odd salt, so that moving a row changes the hash.
        const SALTS: Record = {
            let mut salts = [0x9e37_79b9_7f4a_7c15_u64; 16];
            let mut index = 1;
            while index < salts.len() {
                salts[index] = salts[index - 1].wrapping_mul(salts[0]);
                index += 1;
            }
            salts
        };
        let word = |index: usize| self[index] ^ SALTS[index];
        let sum = (0..8)
            .map(|pair| fold_multiply(word(2 * pair), word(2 * pair + 1)))
            .fold(0, u64::wrapping_add);
        fold_multiply(sum, SALTS[0]) as u32
    }

    #[inline]
    fn is_default(&self) -> bool {
        self.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline]
    fn from_entry(entry: &RecordEntry) -> Self {
        std::array::from_fn(|index| entry.word(index))
    }

    #[inline]
    fn matches(&self, entry: &RecordEntry) -> bool {
        (0..self.len()).fold(0, |all, index| all | (self[index] ^ entry.word(index))) == 0
    }

    #[inline]
    fn write(&self, entry: &RecordEntry) {
        for (word, &value) in entry.0.iter().zip(self) {
            word.store(value, Relaxed);
        }
    }
}

/// An atomic slot for one cached id. The id is either unknown, claimed by the thread that is
/// computing it, or known.
///
/// A known id is stored with [`Self::KNOWN`] added. Setting it is a release and reading it is an
/// acquire, so a thread that reads an id also sees the entry with that id.
#[derive(Zeroable)]
pub(crate) struct CacheSlot(AtomicU32);

impl CacheSlot {
    const UNKNOWN: u32 = 0;
    const CLAIMED: u32 = 1;
    const KNOWN: u32 = 2;

    /// The bit that marks a known value as used, so that the garbage collector keeps it.
    const USED: u32 = 1 << 31;

    #[inline]
    pub(crate) fn is_known(&self) -> bool {
        self.0.load(Acquire) >= Self::KNOWN
    }

    /// Returns the value, which must be known.
    #[inline]
    pub(crate) fn get(&self) -> NodeId {
        (self.0.load(Acquire) & !Self::USED) - Self::KNOWN
    }

    /// Returns the value and whether it is known, without a branch. An unknown value is arbitrary.
    #[inline(always)]
    pub(crate) fn read(&self) -> (NodeId, bool) {
        let word = self.0.load(Acquire);
        ((word & !Self::USED).wrapping_sub(Self::KNOWN), word >= Self::KNOWN)
    }

    /// Marks the value as used, if it is known and `should_mark` is true.
    #[inline(always)]
    pub(crate) fn mark_used_if(&self, should_mark: bool) {
        // Writing only the first time lets threads keep sharing the CPU cache line. As an `i32`, a
        // marked word is negative. So one comparison, which is seldom true, tests that
        // `should_mark` is true, that the value is known, and that it is not marked yet.
        let threshold =
            std::hint::select_unpredictable(should_mark, Self::CLAIMED as i32, i32::MAX);
        if self.0.load(Relaxed) as i32 > threshold {
            self.0.fetch_or(Self::USED, Relaxed);
        }
    }

    /// Returns the value if it is known.
    pub(super) fn known(&self) -> Option<NodeId> {
        self.is_known().then(|| self.get())
    }

    /// Returns whether the value has been marked as used since the last collection.
    pub(super) fn is_used(&self) -> bool {
        self.0.load(Relaxed) >= Self::USED
    }

    #[inline]
    pub(crate) fn set(&self, id: NodeId) {
        self.0.store(id + Self::KNOWN, Release);
    }

    /// Makes the value unknown, and releases any claim on it.
    #[inline]
    pub(crate) fn clear(&self) {
        self.0.store(Self::UNKNOWN, Relaxed);
    }

    /// Claims the slot if it is unknown and unclaimed. Returns true if the caller must now compute
    /// the value. `is_shared` must be true if another thread may be claiming it too.
    #[inline]
    pub(crate) fn claim(&self, is_shared: bool) -> bool {
        let state = self.0.load(Relaxed);
        if is_shared {
            return state == Self::UNKNOWN
                && self.0.compare_exchange(state, Self::CLAIMED, Relaxed, Relaxed).is_ok();
        }
        // Without a branch, this changes `UNKNOWN` to `CLAIMED` and leaves every other state as it
        // is.
        self.0.store(state.max(Self::CLAIMED), Relaxed);
        state == Self::UNKNOWN
    }
}
