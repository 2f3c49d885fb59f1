//! The two kinds of entry in the store's tables: nodes, and records of 1,024 bits.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::Zeroable;

use super::table::Key;
use crate::base::fold_multiply;
use crate::pattern::tree::{NodeId, Quarters};

/// A node's first answer: its middle after a jump, which for a square is the longest that it can make.
/// Where the middle is in two layers, this is the first.
pub(crate) const RESULT: usize = 0;

/// Its second answer. It is the id of a record, which means what the engine likes, or else it is
/// [`SECOND_LAYER`] plus the second layer of the result, and is set before the first.
pub(crate) const NOTE: usize = 1;

/// A bit that no id has.
pub(crate) const SECOND_LAYER: NodeId = 1 << 30;

/// Four ids, and two things that may be known about them.
#[derive(Zeroable)]
pub(crate) struct Node {
    halves: [AtomicU64; 2],
    pub(crate) answers: [Answer; 2],
}

impl Node {
    #[inline]
    pub(crate) fn quarters(&self) -> Quarters {
        Quarters::of(self)
    }

    /// The quarters of each quarter, given the nodes of the level `below`.
    #[inline(always)]
    pub(crate) fn sixteenths(&self, below: &[Node]) -> [Quarters; 4] {
        let [a, b, c, d] = self.quarters();
        let quarters = |id: NodeId| below[id as usize].quarters();
        [quarters(a), quarters(b), quarters(c), quarters(d)]
    }

    /// The squares of half the side that straddle its quarters: north, west, middle, east and south.
    #[inline(always)]
    pub(crate) fn between_quarters(&self, below: &[Node]) -> [Quarters; 5] {
        let [a, b, c, d] = self.sixteenths(below);
        [
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ]
    }
}

impl Key for Quarters {
    type Entry = Node;

    #[inline]
    fn hash(&self) -> u32 {
        let [north, south]: [u64; 2] = bytemuck::must_cast(*self);
        fold_multiply(north ^ 0x9e37_79b9_7f4a_7c15, south ^ 0xc2b2_ae3d_27d4_eb4f) as u32
    }

    #[inline]
    fn is_default(&self) -> bool {
        bytemuck::must_cast::<_, u128>(*self) == 0
    }

    #[inline]
    fn of(node: &Node) -> Self {
        bytemuck::must_cast([node.halves[0].load(Relaxed), node.halves[1].load(Relaxed)])
    }

    #[inline]
    fn is_in(&self, node: &Node) -> bool {
        let [north, south]: [u64; 2] = bytemuck::must_cast(*self);
        (north ^ node.halves[0].load(Relaxed)) | (south ^ node.halves[1].load(Relaxed)) == 0
    }

    #[inline]
    fn write(&self, node: &Node) {
        let halves: [u64; 2] = bytemuck::must_cast(*self);
        node.halves.iter().zip(halves).for_each(|(word, half)| word.store(half, Relaxed));
        node.answers.iter().for_each(Answer::forget);
    }

    fn copy(from: &Node, to: &Node) {
        Self::of(from).write(to);
        for (from, to) in from.answers.iter().zip(&to.answers) {
            to.0.store(from.0.load(Relaxed), Relaxed);
        }
    }
}

/// 1,024 bits: 32x32 cells of one bit each, or a value too large for an [`Answer`].
pub(crate) type Record = [u64; 16];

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
        // A different odd number for each word, so that moving a row changes the hash.
        const SALTS: Record = {
            let (mut salts, mut index) = ([0x9e37_79b9_7f4a_7c15_u64; 16], 1);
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
    fn of(entry: &RecordEntry) -> Self {
        std::array::from_fn(|index| entry.word(index))
    }

    #[inline]
    fn is_in(&self, entry: &RecordEntry) -> bool {
        (0..self.len()).fold(0, |all, index| all | (self[index] ^ entry.word(index))) == 0
    }

    #[inline]
    fn write(&self, entry: &RecordEntry) {
        entry.0.iter().zip(self).for_each(|(word, &value)| word.store(value, Relaxed));
    }
}

/// An id that is unknown, or claimed by the thread that is working it out, or known.
///
/// It is stored plus [`Self::KNOWN`]. Whoever reads an id also sees the entry that it names.
#[derive(Zeroable)]
pub(crate) struct Answer(AtomicU32);

impl Answer {
    const UNKNOWN: u32 = 0;
    const CLAIMED: u32 = 1;
    const KNOWN: u32 = 2;

    /// A bit that tells the collector that a known answer is worth keeping.
    const USED: u32 = 1 << 31;

    #[inline]
    pub(crate) fn is_known(&self) -> bool {
        self.0.load(Acquire) >= Self::KNOWN
    }

    /// It must be known.
    #[inline]
    pub(crate) fn get(&self) -> NodeId {
        (self.0.load(Acquire) & !Self::USED) - Self::KNOWN
    }

    /// Returns the answer, or anything if it is not known, and whether it is known.
    #[inline(always)]
    pub(crate) fn read(&self) -> (NodeId, bool) {
        let word = self.0.load(Acquire);
        ((word & !Self::USED).wrapping_sub(Self::KNOWN), word >= Self::KNOWN)
    }

    /// Marks the answer as used, if it is known and `counts`.
    #[inline(always)]
    pub(crate) fn mark_used(&self, counts: bool) {
        // Writing only once leaves the cache line shared between threads. A word that is marked already is
        // negative, so one comparison, which is seldom true, asks all three things.
        let unmarked = std::hint::select_unpredictable(counts, Self::CLAIMED as i32, i32::MAX);
        if self.0.load(Relaxed) as i32 > unmarked {
            self.0.fetch_or(Self::USED, Relaxed);
        }
    }

    pub(super) fn known(&self) -> Option<NodeId> {
        self.is_known().then(|| self.get())
    }

    /// Whether it has been marked as used since the last collection.
    pub(super) fn is_used(&self) -> bool {
        self.0.load(Relaxed) >= Self::USED
    }

    #[inline]
    pub(crate) fn set(&self, id: NodeId) {
        self.0.store(id + Self::KNOWN, Release);
    }

    #[inline]
    pub(crate) fn forget(&self) {
        self.0.store(Self::UNKNOWN, Relaxed);
    }

    /// Returns whether it is now the caller's to work out. `is_shared` must be true if another
    /// thread may be claiming it.
    #[inline]
    pub(crate) fn claim(&self, is_shared: bool) -> bool {
        let state = self.0.load(Relaxed);
        if is_shared {
            return state == Self::UNKNOWN
                && self.0.compare_exchange(state, Self::CLAIMED, Relaxed, Relaxed).is_ok();
        }
        self.0.store(state.max(Self::CLAIMED), Relaxed);
        state == Self::UNKNOWN
    }
}
