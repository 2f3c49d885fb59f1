//! A table gives each distinct key an id. It is an arena of entries, and an open-addressed index
//! into the arena.
//!
//! Entries are made of atomic words, so threads share a table without `unsafe`, and any number of
//! them may look keys up at once without a lock. They take turns to add the few keys that are new,
//! and only growing needs the table to itself.

use std::hint::select_unpredictable;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use bytemuck::Zeroable;

use crate::base::{Result, fold_multiply, out_of_memory};
use crate::engine::slab::{Slab, peak_bytes, prefetch};
use crate::engine::threads::{Backoff, lock_soon};
use crate::pattern::tree::{NodeId, Quarters};

/// What an entry is looked up by. The default key is entry 0.
pub(crate) trait Key: Copy + Default {
    /// The key, and whatever is stored beside it.
    type Entry: Zeroable;

    fn hash(&self) -> u32;
    fn is_default(&self) -> bool;
    fn of(entry: &Self::Entry) -> Self;
    fn is_in(&self, entry: &Self::Entry) -> bool;
    /// Writes over an entry that no other thread can see.
    fn write(&self, entry: &Self::Entry);

    /// The same, with all that is stored beside the key.
    fn copy(from: &Self::Entry, to: &Self::Entry) {
        Self::of(from).write(to);
    }
}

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
        let mixed = fold_multiply(north ^ 0x9e37_79b9_7f4a_7c15, south ^ 0xc2b2_ae3d_27d4_eb4f);
        (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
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
        from.answers
            .iter()
            .zip(&to.answers)
            .for_each(|(from, to)| to.0.store(from.0.load(Relaxed), Relaxed));
    }
}

/// 1,024 bits: a leaf of two-state cells, or a value too large for an [`Answer`].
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

    #[inline]
    pub(crate) fn is_known(&self) -> bool {
        self.0.load(Acquire) >= Self::KNOWN
    }

    /// It must be known.
    #[inline]
    pub(crate) fn get(&self) -> NodeId {
        self.0.load(Acquire) - Self::KNOWN
    }

    #[inline]
    pub(crate) fn set(&self, id: NodeId) {
        self.0.store(id + Self::KNOWN, Release);
    }

    #[inline]
    pub(crate) fn forget(&self) {
        self.0.store(Self::UNKNOWN, Relaxed);
    }

    /// Returns whether it is now the caller's to work out. That is cheaper with no rivals.
    #[inline]
    pub(crate) fn claim(&self, has_rivals: bool) -> bool {
        let state = self.0.load(Relaxed);
        if has_rivals {
            return state == Self::UNKNOWN
                && self.0.compare_exchange(state, Self::CLAIMED, Relaxed, Relaxed).is_ok();
        }
        self.0.store(state.max(Self::CLAIMED), Relaxed);
        state == Self::UNKNOWN
    }
}

/// The entries that a thread puts in a new index at a time.
const INDEXED_TOGETHER: usize = 2048;

/// Keys to look up together, and the room to do it in.
#[derive(Default)]
pub(crate) struct Lookups<K> {
    keys: Vec<K>,
    ids: Vec<NodeId>,
    /// The keys that have not been found yet: their places in `keys`, and their hashes.
    open: Vec<(u32, u32)>,
}

impl<K> Lookups<K> {
    /// The list of keys, emptied.
    pub(crate) fn start(&mut self) -> &mut Vec<K> {
        self.keys.clear();
        &mut self.keys
    }

    /// Replaces `list` by the id of each key, once they have been interned.
    pub(crate) fn trade_ids(&mut self, list: &mut Vec<NodeId>) {
        std::mem::swap(&mut self.ids, list);
    }
}

/// The table must grow before it can take so many more entries.
pub(crate) struct Full(pub(crate) usize);

pub(crate) struct Table<K: Key> {
    /// By id, with room for those to come.
    entries: Slab<K::Entry>,
    /// A power of two of them, at most half in use. A hash's low bits choose the slot. There they
    /// are replaced by the id, and the rest spare a look at the arena for nearly every wrong key.
    /// A free slot is 0: the default key has that id, and is not in the index.
    slots: Slab<AtomicU32>,
    /// After growing: the first entry that no thread has set out to index, one past the last, and
    /// how many are not yet indexed.
    next_to_index: AtomicUsize,
    end_to_index: usize,
    unindexed: AtomicUsize,
    tail: Tail,
}

/// What adding a key writes, on a cache line apart from what looking one up reads.
#[repr(align(64))]
struct Tail {
    turn: Mutex<()>,
    len: AtomicUsize,
}

impl<K: Key> Table<K> {
    /// An entry, and its share of an index that is a quarter full and of the one that that replaced.
    pub(crate) const BYTES_PER_ENTRY: u64 =
        peak_bytes(size_of::<K::Entry>() as u64) + 6 * size_of::<u32>() as u64;

    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            entries: Slab::zeroed(1)?,
            slots: Slab::zeroed(4)?,
            next_to_index: AtomicUsize::new(0),
            end_to_index: 0,
            unindexed: AtomicUsize::new(0),
            tail: Tail { turn: Mutex::new(()), len: AtomicUsize::new(1) },
        })
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        let mut table = Self::new()?;
        table.grow(self.len())?;
        self.entries[..self.len()]
            .iter()
            .zip(table.entries.iter())
            .for_each(|(old, new)| K::copy(old, new));
        table.tail.len = self.len().into();
        table.start_index();
        Ok(table)
    }

    /// By id. Those past [`len`](Self::len) mean nothing.
    #[inline]
    pub(crate) fn entries(&self) -> &[K::Entry] {
        &self.entries
    }

    pub(crate) fn len(&self) -> usize {
        self.tail.len.load(Relaxed)
    }

    /// The low bits.
    #[inline]
    fn mask(&self) -> u32 {
        self.slots.len() as u32 - 1
    }

    /// The id of `key`, which is added if it is new.
    #[inline]
    pub(crate) fn intern(&mut self, key: &K) -> Result<NodeId> {
        if key.is_default() {
            return Ok(0);
        }
        if !self.has_room_for(1) {
            self.grow(1)?;
        }
        self.finish_index();
        Ok(self.find_or_add(key, key.hash()))
    }

    /// Finds the id of each key, and adds those that are new.
    pub(crate) fn intern_all(&self, lookups: &mut Lookups<K>) -> Result<(), Full> {
        self.finish_index();
        let missed = self.find_most(lookups);
        if missed == 0 {
            return Ok(());
        }
        let _turn = lock_soon(&self.tail.turn);
        if !self.has_room_for(missed) {
            return Err(Full(missed));
        }
        for &(index, hash) in &lookups.open[..missed] {
            lookups.ids[index as usize] = self.find_or_add(&lookups.keys[index as usize], hash);
        }
        Ok(())
    }

    /// Works in passes whose cache misses overlap: hash the keys, guess each one's id from the slots,
    /// and check the guesses. Returns how many are left open.
    fn find_most(&self, Lookups { keys, ids, open }: &mut Lookups<K>) -> usize {
        let (slots, entries, mask) = (&*self.slots, &*self.entries, self.mask());
        ids.clear();
        ids.resize(keys.len(), 0);
        open.resize(open.len().max(keys.len()), (0, 0));
        let (keys, ids, open) = (&keys[..], &mut ids[..], &mut open[..]);
        let (mut wanted, mut missed) = (0, 0);
        for (index, key) in (0..).zip(keys) {
            let hash = key.hash();
            prefetch(slots.as_ptr().wrapping_add((hash & mask) as usize));
            open[wanted] = (index, hash);
            wanted += usize::from(!key.is_default());
        }
        // Most keys are within a slot or two of home. For the rest, this guesses entry 0.
        for &(index, hash) in &open[..wanted] {
            let guess = |step: u32, otherwise: NodeId| {
                let slot = slots[(hash.wrapping_add(step) & mask) as usize].load(Acquire);
                let id = slot ^ (hash & !mask);
                select_unpredictable(id <= mask, id, otherwise)
            };
            let id = guess(0, guess(1, guess(2, 0)));
            let entry = entries.as_ptr().wrapping_add(id as usize);
            prefetch(entry);
            prefetch(entry.wrapping_add(1).cast::<u8>().wrapping_sub(1));
            ids[index as usize] = id;
        }
        for next in 0..wanted {
            let index = open[next].0 as usize;
            open[missed] = open[next];
            missed += usize::from(!keys[index].is_in(&entries[ids[index] as usize]));
        }
        missed
    }

    /// The id of a key that is not the default, or else the slot where it belongs.
    #[inline(always)]
    fn probe(&self, key: &K, hash: u32) -> Result<NodeId, usize> {
        let mask = self.mask();
        let mut index = hash & mask;
        while let slot @ 1.. = self.slots[index as usize].load(Acquire) {
            let id = slot ^ (hash & !mask);
            if id <= mask && key.is_in(&self.entries[id as usize]) {
                return Ok(id);
            }
            index = (index + 1) & mask;
        }
        Err(index as usize)
    }

    /// There must be room, and no other thread adding.
    #[inline(always)]
    fn find_or_add(&self, key: &K, hash: u32) -> NodeId {
        self.probe(key, hash).unwrap_or_else(|slot| {
            let id = self.len();
            key.write(&self.entries[id]);
            self.tail.len.store(id + 1, Relaxed);
            self.slots[slot].store(hash & !self.mask() | id as NodeId, Release);
            id as NodeId
        })
    }

    fn has_room_for(&self, more: usize) -> bool {
        self.len() + more <= self.entries.len()
    }

    /// Makes room for `more` entries. A new index is left for whoever next needs it to fill.
    #[cold]
    pub(crate) fn grow(&mut self, more: usize) -> Result<()> {
        let slots = (2 * (self.len() + more)).next_power_of_two();
        if slots > self.slots.len() {
            // This also keeps every id small enough for an answer.
            u32::try_from(slots).map_err(out_of_memory)?;
            self.slots = Slab::zeroed(slots)?;
            self.start_index();
        }
        self.entries.lengthen(self.slots.len() / 2)
    }

    fn start_index(&mut self) {
        self.end_to_index = self.len();
        (self.next_to_index, self.unindexed) = (1.into(), (self.len() - 1).into());
    }

    #[inline]
    fn finish_index(&self) {
        if self.unindexed.load(Acquire) != 0 {
            self.help_to_index();
        }
    }

    #[cold]
    fn help_to_index(&self) {
        let mut hashes = [0; 64];
        let next_share = || Some(self.next_to_index.fetch_add(INDEXED_TOGETHER, Relaxed));
        while let Some(start) = next_share().filter(|&start| start < self.end_to_index) {
            let end = self.end_to_index.min(start + INDEXED_TOGETHER);
            // A few at a time, so that their cache misses overlap.
            for first in (start..end).step_by(hashes.len()) {
                for (hash, entry) in hashes.iter_mut().zip(&self.entries[first..end]) {
                    *hash = K::of(entry).hash();
                    prefetch(self.slots.as_ptr().wrapping_add((*hash & self.mask()) as usize));
                }
                (first..end).zip(hashes).for_each(|(id, hash)| self.index(id as NodeId, hash));
            }
            self.unindexed.fetch_sub(end - start, Release);
        }
        let mut backoff = Backoff::default();
        while self.unindexed.load(Acquire) != 0 {
            backoff.wait();
        }
    }

    #[inline]
    fn index(&self, id: NodeId, hash: u32) {
        let mask = self.mask();
        let takes = |slot: &AtomicU32| {
            slot.load(Relaxed) == 0
                && slot.compare_exchange(0, hash & !mask | id, Relaxed, Relaxed).is_ok()
        };
        let mut index = hash & mask;
        while !takes(&self.slots[index as usize]) {
            index = (index + 1) & mask;
        }
    }

    /// Keeps the first `len` entries, which may have been rewritten, and indexes them afresh.
    /// It cannot fail, since where smaller allocations are refused it keeps the ones it has.
    pub(super) fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
        self.tail.len = len.into();
        self.slots.truncate((2 * len).next_power_of_two().max(4));
        self.slots.fill_with(AtomicU32::default);
        self.start_index();
    }

    /// The bytes in use, and those of the next index if `more` entries would call for it.
    pub(super) fn bytes(&self, more: usize) -> u64 {
        let will_grow = 2 * (self.len() + more) > self.slots.len();
        self.entries.bytes_touching(self.len()) + self.slots.bytes() * if will_grow { 3 } else { 1 }
    }
}
