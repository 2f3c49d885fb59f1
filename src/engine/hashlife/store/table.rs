//! A table gives each distinct key an id. It is an arena of entries, and an open-addressed index
//! into the arena.
//!
//! Entries are made of atomic words, so threads share a table without `unsafe`. They look keys up and
//! add them without a lock, and only growing needs the table to itself. To add a key, a thread writes
//! the entry of an id from its own block, and then puts that id in the first free slot by a
//! compare-and-swap. If another thread got there first with the same key, it takes that thread's id.
//!
//! Ids that were handed out in a block and never used are *gaps*. Their entries hold the default key.
//!
//! `tests/loom/` checks this protocol against a model of the atomics.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use crate::base::{Result, out_of_memory};
use crate::engine::slab::{Slab, Zeroable, peak_bytes, prefetch};
use crate::engine::threads::Backoff;
use crate::pattern::tree::NodeId;

/// Every id is less than this, which leaves the two top bits of a word, and two values, for other uses.
pub(super) const MOST_IDS: usize = (1 << 30) - 2;

/// The search for a key starts at a multiple of this many slots, so that they are in one cache line.
const BUCKET: usize = 4;

/// A block of ids is this share of the table's room, up to so many.
const BLOCKS_PER_TABLE: usize = 256;
const LARGEST_BLOCK: usize = 256;

/// The entries that a thread puts in a new index at a time.
const INDEXED_TOGETHER: usize = 2048;

/// What an entry is looked up by. The default key is entry 0.
pub(crate) trait Key: Copy + Default {
    /// The key, and whatever is stored beside it.
    type Entry: Zeroable + Send + Sync;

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

/// The ids that one thread may give to new keys of one table.
pub(crate) type IdBlock = Range<NodeId>;

/// A key whose id is not known yet.
#[derive(Clone, Copy, Default)]
struct Wanted<K> {
    key: K,
    /// Its hash at first, and then the id that the hash points to.
    guess: u32,
    /// Where its id goes in the list of ids.
    position: u32,
}

/// Room for the keys that are looked up together.
#[derive(Default)]
pub(crate) struct Lookups<K> {
    wanted: Vec<Wanted<K>>,
    count: usize,
    /// The places in `wanted` of the keys whose ids were guessed wrong.
    missed: Vec<u32>,
}

impl<K: Key> Lookups<K> {
    /// Lets `list` give a key or an id for each place in `ids`. The places that it leaves out get id 0.
    #[inline(always)]
    pub(crate) fn list_keys(&mut self, ids: &mut [NodeId], list: impl FnOnce(&mut Keys<'_, K>)) {
        if self.wanted.len() < ids.len() {
            self.wanted.resize(ids.len(), Wanted::default());
            self.missed.resize(ids.len(), 0);
        }
        ids.fill(0);
        let mut keys = Keys { wanted: &mut self.wanted[..ids.len()], ids, count: 0 };
        list(&mut keys);
        self.count = keys.count;
    }
}

/// Takes the keys for a list of ids.
pub(crate) struct Keys<'a, K> {
    ids: &'a mut [NodeId],
    wanted: &'a mut [Wanted<K>],
    count: usize,
}

impl<K: Key> Keys<'_, K> {
    /// Asks for the id of `key` to be put at `position`. For the default key, that place is left as it is.
    #[inline(always)]
    pub(crate) fn put(&mut self, position: usize, key: K) {
        // About half of all keys are empty squares, and no branch predictor could tell which.
        let wanted = &mut self.wanted[self.count];
        wanted.key = key;
        wanted.position = position as u32;
        self.count += usize::from(!key.is_default());
    }

    /// Puts an id that is already known.
    #[inline(always)]
    pub(crate) fn put_id(&mut self, position: usize, id: NodeId) {
        self.ids[position] = id;
    }
}

/// The table must grow before it can take so many more entries.
pub(crate) struct Full(pub(crate) usize);

pub(crate) struct Table<K: Key> {
    /// By id, with room for those to come.
    entries: Slab<K::Entry>,
    /// A power of two of them, at most half in use. A hash's low bits choose the bucket. There they
    /// are replaced by the id, and the rest spare a look at the arena for nearly every wrong key.
    /// A free slot is 0: the default key has that id, and is not in the index.
    slots: Slab<AtomicU32>,
    /// After growing: the first entry that no thread has set out to index, one past the last, and
    /// how many are not yet indexed.
    next_to_index: AtomicUsize,
    end_to_index: usize,
    unindexed: AtomicUsize,
    /// The number of ids that have been handed out.
    len: OwnLine,
}

/// A word that is written often, on a cache line apart from what every look-up reads.
#[repr(align(64))]
struct OwnLine(AtomicUsize);

impl<K: Key> Table<K> {
    /// An entry, and its share of an index that is a quarter full and of the one that that replaced.
    pub(crate) const BYTES_PER_ENTRY: u64 =
        peak_bytes(size_of::<K::Entry>() as u64) + 6 * size_of::<u32>() as u64;

    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            entries: Slab::zeroed(1)?,
            slots: Slab::zeroed(BUCKET)?,
            next_to_index: AtomicUsize::new(0),
            end_to_index: 0,
            unindexed: AtomicUsize::new(0),
            len: OwnLine(AtomicUsize::new(1)),
        })
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        let mut table = Self::new()?;
        table.grow(self.len())?;
        for (old, new) in self.entries[..self.len()].iter().zip(table.entries.iter()) {
            K::copy(old, new);
        }
        table.len.0.store(self.len(), Relaxed);
        table.start_index();
        Ok(table)
    }

    /// By id. Those past [`len`](Self::len) hold the default key.
    #[inline]
    pub(crate) fn entries(&self) -> &[K::Entry] {
        &self.entries
    }

    /// The number of ids, gaps included.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len.0.load(Relaxed)
    }

    /// The id of `key`, which is added if it is new.
    #[inline]
    pub(crate) fn intern(&mut self, key: &K) -> Result<NodeId> {
        if key.is_default() {
            return Ok(0);
        }
        if self.len() == self.entries.len() {
            self.grow(1)?;
        }
        self.finish_index(false);
        let new = self.len() as NodeId;
        let id = self.index().find_or_add(&self.entries, key, new, false);
        self.len.0.store(new as usize + usize::from(id == new), Relaxed);
        Ok(id)
    }

    /// Puts the id of each listed key in `ids`, and adds the keys that are new. `is_shared` must be true
    /// if another thread may be using the table. After [`Full`], it can be called again.
    ///
    /// It works in passes, so that the cache misses of the keys overlap.
    pub(crate) fn intern_listed(
        &self,
        lookups: &mut Lookups<K>,
        ids: &mut [NodeId],
        block: &mut IdBlock,
        is_shared: bool,
    ) -> Result<(), Full> {
        self.finish_index(is_shared);
        let (index, entries) = (self.index(), &*self.entries);
        let wanted = &mut lookups.wanted[..lookups.count];
        for wanted in &mut *wanted {
            wanted.guess = wanted.key.hash();
            prefetch(index.bucket(wanted.guess));
        }
        for wanted in &mut *wanted {
            wanted.guess = index.guess(wanted.guess);
            let entry = entries.as_ptr().wrapping_add(wanted.guess as usize);
            prefetch(entry);
            prefetch(entry.wrapping_add(1).cast::<u8>().wrapping_sub(1));
        }
        let (missed, mut count) = (&mut lookups.missed[..wanted.len()], 0);
        for (place, wanted) in (0..).zip(&*wanted) {
            ids[wanted.position as usize] = wanted.guess;
            missed[count] = place;
            count += usize::from(!wanted.key.is_in(&entries[wanted.guess as usize]));
        }
        self.add_missed(wanted, &missed[..count], ids, block, is_shared)
    }

    /// Adds the keys at the places `missed`, unless a longer search finds them.
    #[inline(never)]
    fn add_missed(
        &self,
        wanted: &[Wanted<K>],
        missed: &[u32],
        ids: &mut [NodeId],
        block: &mut IdBlock,
        is_shared: bool,
    ) -> Result<(), Full> {
        let (index, entries) = (self.index(), &*self.entries);
        for &place in missed {
            if block.start == block.end {
                *block = self.take_block().ok_or(Full(missed.len()))?;
            }
            let Wanted { key, position, .. } = &wanted[place as usize];
            let id = index.find_or_add(entries, key, block.start, is_shared);
            block.start += u32::from(id == block.start);
            ids[*position as usize] = id;
        }
        Ok(())
    }

    #[cold]
    fn take_block(&self) -> Option<IdBlock> {
        let room = self.entries.len();
        let size = (room / BLOCKS_PER_TABLE).clamp(1, LARGEST_BLOCK);
        let end_from = |start: usize| room.min(start + size);
        let take = |start| (start < room).then(|| end_from(start));
        let start = self.len.0.fetch_update(Relaxed, Relaxed, take).ok()?;
        Some(start as NodeId..end_from(start) as NodeId)
    }

    #[inline(always)]
    fn index(&self) -> Index<'_> {
        // Slicing so shows the compiler that no bucket is out of bounds.
        let last = (self.slots.len() / BUCKET - 1) as u32;
        let buckets = &self.slots.as_chunks().0[..=last as usize];
        Index { buckets, mask: self.slots.len() as u32 - 1 }
    }

    /// Makes room for `more` entries. A new index is left for whoever next needs it to fill.
    #[cold]
    pub(crate) fn grow(&mut self, more: usize) -> Result<()> {
        if self.len() + more > MOST_IDS {
            return Err(out_of_memory(()));
        }
        let slots = (2 * (self.len() + more)).next_power_of_two();
        if slots > self.slots.len() {
            self.slots = Slab::zeroed(slots)?;
            self.start_index();
        }
        self.entries.lengthen(MOST_IDS.min(self.slots.len() / 2))
    }

    fn start_index(&mut self) {
        self.end_to_index = self.len();
        self.next_to_index.store(1, Relaxed);
        self.unindexed.store(self.len() - 1, Relaxed);
    }

    #[inline]
    fn finish_index(&self, is_shared: bool) {
        if self.unindexed.load(Acquire) != 0 {
            self.help_to_index(is_shared);
        }
    }

    #[cold]
    fn help_to_index(&self, is_shared: bool) {
        let (index, mut pending) = (self.index(), [(0, 0); 64]);
        let next_share = || Some(self.next_to_index.fetch_add(INDEXED_TOGETHER, Relaxed));
        while let Some(start) = next_share().filter(|&start| start < self.end_to_index) {
            let end = self.end_to_index.min(start + INDEXED_TOGETHER);
            // A few at a time, so that their cache misses overlap.
            for first in (start..end).step_by(pending.len()) {
                let mut count = 0;
                for id in first..end.min(first + pending.len()) {
                    let key = K::of(&self.entries[id]);
                    pending[count] = (key.hash(), id as NodeId);
                    prefetch(index.bucket(pending[count].0));
                    count += usize::from(!key.is_default());
                }
                for &(hash, id) in &pending[..count] {
                    index.insert(hash, id, is_shared, None::<fn(_) -> _>);
                }
            }
            self.unindexed.fetch_sub(end - start, Release);
        }
        let mut backoff = Backoff::default();
        while self.unindexed.load(Acquire) != 0 {
            backoff.wait();
        }
    }

    /// Keeps the first `len` entries, which may have been rewritten, and indexes them afresh. Every block
    /// of ids must be dropped. It cannot fail, since where smaller allocations are refused it keeps the
    /// ones it has.
    pub(super) fn truncate(&mut self, len: usize) {
        self.entries.truncate_and_clear(len, self.len());
        self.len.0.store(len, Relaxed);
        self.slots.truncate((2 * len).next_power_of_two().max(BUCKET));
        self.slots.fill_with(AtomicU32::default);
        self.start_index();
    }

    /// The bytes in use, and those of the next index if `more` entries would call for it.
    pub(super) fn bytes(&self, more: usize) -> u64 {
        let will_grow = 2 * (self.len() + more) > self.slots.len();
        self.entries.bytes_touching(self.len()) + self.slots.bytes() * if will_grow { 3 } else { 1 }
    }
}

/// A table's slots, in a form that stays in registers.
#[derive(Clone, Copy)]
struct Index<'a> {
    buckets: &'a [[AtomicU32; BUCKET]],
    /// The bits of a slot that hold the id.
    mask: u32,
}

impl Index<'_> {
    #[inline(always)]
    fn bucket(&self, hash: u32) -> &[AtomicU32; BUCKET] {
        &self.buckets[hash as usize & (self.buckets.len() - 1)]
    }

    /// The id that a key with this hash most likely has, or 0 if its bucket has none that could be it.
    #[inline(always)]
    fn guess(&self, hash: u32) -> NodeId {
        // Only a slot with the same high bits as the hash is left with a small number.
        let [a, b, c, d] = self.bucket(hash);
        let id = |slot: &AtomicU32| slot.load(Acquire) ^ (hash & !self.mask);
        let least = id(a).min(id(b)).min(id(c).min(id(d)));
        select_unpredictable(least <= self.mask, least, 0)
    }

    /// Returns the id of a key that is not the default. If the key is new, that is `new`.
    #[inline(always)]
    fn find_or_add<K: Key>(
        &self,
        entries: &[K::Entry],
        key: &K,
        new: NodeId,
        is_shared: bool,
    ) -> NodeId {
        let entry = &entries[new as usize];
        key.write(entry);
        let is_key = |id: NodeId| key.is_in(&entries[id as usize]);
        let Some(found) = self.insert(key.hash(), new, is_shared, Some(is_key)) else { return new };
        K::default().write(entry);
        found
    }

    /// Puts `new` in the first free slot, unless an id before that passes `is_key`. Returns that id.
    #[inline(always)]
    fn insert(
        &self,
        hash: u32,
        new: NodeId,
        is_shared: bool,
        is_key: Option<impl Fn(NodeId) -> bool>,
    ) -> Option<NodeId> {
        let (tag, bucket) = (hash & !self.mask, self.bucket(hash));
        // A bucket fills from the front, so counting finds its first free slot without a branch.
        let [a, b, c] = [0, 1, 2].map(|place| bucket[place].load(Relaxed));
        let (ab, least) = ((a != 0) & (b != 0), (a ^ tag).min(b ^ tag).min(c ^ tag));
        let used = usize::from(a != 0) + usize::from(ab) + usize::from(ab & (c != 0));
        let passed = if is_key.is_some() && least <= self.mask { 0 } else { used };
        let (mut slots, mut next) = (&bucket[passed..], hash);
        loop {
            for slot in slots {
                let mut held = slot.load(Acquire);
                if held == 0 {
                    if !is_shared {
                        slot.store(tag | new, Release);
                        return None;
                    }
                    held = slot.compare_exchange(0, tag | new, Release, Acquire).err()?;
                }
                if held ^ tag <= self.mask && is_key.as_ref().is_some_and(|it| it(held ^ tag)) {
                    return Some(held ^ tag);
                }
            }
            next = next.wrapping_add(1);
            slots = self.bucket(next);
        }
    }
}
