//! The [`InternTable`], a concurrent hash table that gives each distinct key an id (hash-consing).
//!
//! A table has two parts: an array of entries, in which an entry's position is its id, and an
//! open-addressed hash *index* that maps a key to its id.
//!
//! Both consist of atomic words, so threads share a table without `unsafe`. They look up and add
//! keys without a lock, and only growing the table needs exclusive access. Each thread reserves a
//! block of ids for itself. To add a key, it writes the key to the entry of its next id, and then
//! puts that id in the first free slot of the index with a compare-and-swap. If another thread
//! added the same key first, it uses that thread's id instead.
//!
//! An id that was reserved but never used is a *gap*. Its entry holds the default key.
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

/// Every id is less than this. That leaves the top two bits of a `u32` free for flags. It also
/// leaves two spare values, with which a node's cache says that a result is unknown or is being
/// computed.
pub(super) const MAX_IDS: usize = (1 << 30) - 2;

/// The number of slots in a bucket of the index. A search starts at the beginning of a bucket, so
/// that its first slots are in one CPU cache line.
const BUCKET_SLOTS: usize = 4;

/// The length of an [`IdBlock`] is the table's capacity divided by this, but at most
/// [`MAX_ID_BLOCK_LEN`].
const ID_BLOCKS_PER_TABLE: usize = 256;
const MAX_ID_BLOCK_LEN: usize = 256;

/// The number of entries that a thread takes at a time when it helps to rebuild the index.
const INDEX_CHUNK_LEN: usize = 2048;

/// The key of an [`InternTable`]. The default key always has id 0.
pub(crate) trait Key: Copy + Default {
    /// The stored form of the key, with any data that is kept next to it.
    type Entry: Zeroable + Send + Sync;

    fn hash(&self) -> u32;
    fn is_default(&self) -> bool;
    /// Reads the key that is stored in `entry`.
    fn from_entry(entry: &Self::Entry) -> Self;
    /// Returns whether `entry` holds this key.
    fn matches(&self, entry: &Self::Entry) -> bool;
    /// Stores this key in `entry`, and resets the data next to it. No other thread may be using the
    /// entry.
    fn write(&self, entry: &Self::Entry);

    /// Copies a whole entry, including the data next to the key. No other thread may be using `to`.
    fn copy(from: &Self::Entry, to: &Self::Entry) {
        Self::from_entry(from).write(to);
    }
}

/// The ids that one thread has reserved for its new keys in one table.
pub(crate) type IdBlock = Range<NodeId>;

/// A key whose id is being looked up.
#[derive(Clone, Copy, Default)]
struct PendingKey<K> {
    key: K,
    /// The key's hash after the first pass of the lookup, and its most likely id after the second.
    guess: u32,
    /// The position of the key's id in the output list.
    position: u32,
}

/// A reusable buffer for a batch of keys that are looked up together.
#[derive(Default)]
pub(crate) struct LookupBuffer<K> {
    pending: Vec<PendingKey<K>>,
    /// The number of keys in the batch, which are at the start of `pending`.
    count: usize,
    /// The indices in `pending` of the keys whose guessed id was wrong.
    missed: Vec<u32>,
}

impl<K: Key> LookupBuffer<K> {
    /// Starts a batch whose ids will go in `ids`. The closure `put_keys` supplies a key or an id
    /// for each position. A position that it skips gets id 0.
    #[inline(always)]
    pub(crate) fn gather_keys(
        &mut self,
        ids: &mut [NodeId],
        put_keys: impl FnOnce(&mut KeySink<'_, K>),
    ) {
        if self.pending.len() < ids.len() {
            self.pending.resize(ids.len(), PendingKey::default());
            self.missed.resize(ids.len(), 0);
        }
        ids.fill(0);
        let mut keys = KeySink { pending: &mut self.pending[..ids.len()], ids, count: 0 };
        put_keys(&mut keys);
        self.count = keys.count;
    }
}

/// Receives the keys of a batch, each with the position that its id will have in the output list.
pub(crate) struct KeySink<'a, K> {
    ids: &'a mut [NodeId],
    pending: &'a mut [PendingKey<K>],
    count: usize,
}

impl<K: Key> KeySink<'_, K> {
    /// Requests that the id of `key` be stored at `position`. For the default key, that position is
    /// left unchanged.
    #[inline(always)]
    pub(crate) fn put(&mut self, position: usize, key: K) {
        // This does not branch: about half of all keys are empty nodes, in no predictable order.
        let pending = &mut self.pending[self.count];
        pending.key = key;
        pending.position = position as u32;
        self.count += usize::from(!key.is_default());
    }

    /// Stores an id that is already known at `position`.
    #[inline(always)]
    pub(crate) fn put_id(&mut self, position: usize, id: NodeId) {
        self.ids[position] = id;
    }
}

/// The error that a table is full. It holds the number of entries that the table must grow by.
pub(crate) struct TableFull(pub(crate) usize);

/// A set of distinct keys, each with an id.
pub(crate) struct InternTable<K: Key> {
    /// The entries by id, followed by spare capacity.
    entries: Slab<K::Entry>,
    /// The hash index. Its length is a power of two, and at most half of the slots are in use.
    ///
    /// The low bits of a hash choose the bucket. A slot holds an id in its low bits, and above them
    /// a *tag*, which is the high bits of the hash. The tag rejects nearly every wrong key without
    /// reading its entry. A free slot is 0, which is unambiguous because the default key, whose id
    /// is 0, is not in the index.
    slots: Slab<AtomicU32>,
    /// While the index is being rebuilt, the first entry that no thread has started to index.
    next_to_index: AtomicUsize,
    /// One past the last entry that the rebuild must index.
    end_to_index: usize,
    /// The number of entries that the rebuild has not indexed yet.
    unindexed: AtomicUsize,
    /// The number of ids that have been reserved or used.
    len: PaddedCounter,
}

/// A counter that is written often. It has its own CPU cache line, apart from the fields that every
/// lookup reads.
#[repr(align(64))]
struct PaddedCounter {
    value: AtomicUsize,
}

impl<K: Key> InternTable<K> {
    /// The peak bytes per entry: the entry itself, four slots of an index that has just doubled,
    /// and two slots of the index that it replaced.
    pub(crate) const BYTES_PER_ENTRY: u64 =
        peak_bytes(size_of::<K::Entry>() as u64) + 6 * size_of::<u32>() as u64;

    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            entries: Slab::zeroed(1)?,
            slots: Slab::zeroed(BUCKET_SLOTS)?,
            next_to_index: AtomicUsize::new(0),
            end_to_index: 0,
            unindexed: AtomicUsize::new(0),
            len: PaddedCounter { value: AtomicUsize::new(1) },
        })
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        let mut table = Self::new()?;
        table.grow(self.len())?;
        for (old, new) in self.entries[..self.len()].iter().zip(table.entries.iter()) {
            K::copy(old, new);
        }
        table.len.value.store(self.len(), Relaxed);
        table.start_index();
        Ok(table)
    }

    /// Returns the entries, indexed by id. Those past [`len`](Self::len) hold the default key.
    #[inline]
    pub(crate) fn entries(&self) -> &[K::Entry] {
        &self.entries
    }

    /// Returns the number of ids, including gaps.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len.value.load(Relaxed)
    }

    /// Returns the id of `key`, and adds the key if it is new.
    #[inline]
    pub(crate) fn intern(&mut self, key: &K) -> Result<NodeId> {
        if key.is_default() {
            return Ok(0);
        }
        if self.len() == self.entries.len() {
            self.grow(1)?;
        }
        let is_shared = false;
        self.finish_index(is_shared);
        let next_id = self.len() as NodeId;
        let id = self.index().find_or_add(&self.entries, key, next_id, is_shared);
        let is_new = id == next_id;
        self.len.value.store(next_id as usize + usize::from(is_new), Relaxed);
        Ok(id)
    }

    /// Stores the id of each key in `lookups` at its position in `ids`, and adds the keys that are
    /// new. `is_shared` must be true if another thread may be using the table. After a
    /// [`TableFull`] error, grow the table and call this again.
    ///
    /// It makes three passes over the keys, so that their CPU cache misses overlap. The first
    /// hashes them, the second guesses their ids from the index, and the third checks the guesses.
    pub(crate) fn intern_gathered(
        &self,
        lookups: &mut LookupBuffer<K>,
        ids: &mut [NodeId],
        block: &mut IdBlock,
        is_shared: bool,
    ) -> Result<(), TableFull> {
        self.finish_index(is_shared);
        let index = self.index();
        let entries = &*self.entries;
        let pending = &mut lookups.pending[..lookups.count];
        for lookup in &mut *pending {
            lookup.guess = lookup.key.hash();
            prefetch(index.bucket(lookup.guess));
        }
        for lookup in &mut *pending {
            lookup.guess = index.guess(lookup.guess);
            // An entry may span two CPU cache lines, so prefetch its first and its last byte.
            let entry = entries.as_ptr().wrapping_add(lookup.guess as usize);
            prefetch(entry);
            prefetch(entry.wrapping_add(1).cast::<u8>().wrapping_sub(1));
        }
        let missed = &mut lookups.missed[..pending.len()];
        let mut count = 0;
        for (pending_index, lookup) in (0..).zip(&*pending) {
            ids[lookup.position as usize] = lookup.guess;
            // To avoid a branch, every key is written to `missed`, but only a miss is counted.
            missed[count] = pending_index;
            count += usize::from(!lookup.key.matches(&entries[lookup.guess as usize]));
        }
        self.add_missed(pending, &missed[..count], ids, block, is_shared)
    }

    /// Does a full search for each key whose guessed id was wrong, and adds the key if it is new.
    #[inline(never)]
    fn add_missed(
        &self,
        pending: &[PendingKey<K>],
        missed: &[u32],
        ids: &mut [NodeId],
        block: &mut IdBlock,
        is_shared: bool,
    ) -> Result<(), TableFull> {
        let index = self.index();
        let entries = &*self.entries;
        for &pending_index in missed {
            if block.start == block.end {
                *block = self.take_block().ok_or(TableFull(missed.len()))?;
            }
            let PendingKey { key, position, .. } = &pending[pending_index as usize];
            let id = index.find_or_add(entries, key, block.start, is_shared);
            let is_new = id == block.start;
            block.start += u32::from(is_new);
            ids[*position as usize] = id;
        }
        Ok(())
    }

    /// Reserves a block of ids, or returns `None` if the table is full.
    #[cold]
    fn take_block(&self) -> Option<IdBlock> {
        let capacity = self.entries.len();
        let block_len = (capacity / ID_BLOCKS_PER_TABLE).clamp(1, MAX_ID_BLOCK_LEN);
        let end_from = |start: usize| capacity.min(start + block_len);
        let take = |start| (start < capacity).then(|| end_from(start));
        let start = self.len.value.fetch_update(Relaxed, Relaxed, take).ok()?;
        Some(start as NodeId..end_from(start) as NodeId)
    }

    #[inline(always)]
    fn index(&self) -> HashIndex<'_> {
        // This way of slicing lets the compiler prove that no bucket is out of bounds.
        let last = (self.slots.len() / BUCKET_SLOTS - 1) as u32;
        let buckets = &self.slots.as_chunks().0[..=last as usize];
        HashIndex { buckets, id_mask: self.slots.len() as u32 - 1 }
    }

    /// Grows the table to hold `more` additional entries. If that needs a larger index, the threads
    /// that next use the table fill it.
    #[cold]
    pub(crate) fn grow(&mut self, more: usize) -> Result<()> {
        if self.len() + more > MAX_IDS {
            return Err(out_of_memory(()));
        }
        let slots = (2 * (self.len() + more)).next_power_of_two();
        if slots > self.slots.len() {
            self.slots = Slab::zeroed(slots)?;
            self.start_index();
        }
        self.entries.lengthen(MAX_IDS.min(self.slots.len() / 2))
    }

    /// Starts a rebuild of the index, whose slots must all be free.
    fn start_index(&mut self) {
        self.end_to_index = self.len();
        // Id 0 is not in the index.
        self.next_to_index.store(1, Relaxed);
        self.unindexed.store(self.len() - 1, Relaxed);
    }

    /// Completes the rebuild of the index, if one is in progress.
    #[inline]
    fn finish_index(&self, is_shared: bool) {
        if self.unindexed.load(Acquire) != 0 {
            self.help_to_index(is_shared);
        }
    }

    /// Indexes chunks of entries until none is left, and then waits for the other threads to finish
    /// theirs.
    #[cold]
    fn help_to_index(&self, is_shared: bool) {
        let index = self.index();
        // The hash and the id of each entry that is about to be inserted.
        let mut pending = [(0, 0); 64];
        loop {
            let start = self.next_to_index.fetch_add(INDEX_CHUNK_LEN, Relaxed);
            if start >= self.end_to_index {
                break;
            }
            let end = self.end_to_index.min(start + INDEX_CHUNK_LEN);
            // Hash and prefetch several entries before inserting them, so that their CPU cache
            // misses overlap.
            for first in (start..end).step_by(pending.len()) {
                let mut count = 0;
                for id in first..end.min(first + pending.len()) {
                    let key = K::from_entry(&self.entries[id]);
                    let hash = key.hash();
                    pending[count] = (hash, id as NodeId);
                    prefetch(index.bucket(hash));
                    // Gaps are left out.
                    count += usize::from(!key.is_default());
                }
                for &(hash, id) in &pending[..count] {
                    // The keys are distinct, so there is no need to compare them.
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

    /// Keeps only the first `len` entries, whose keys may have changed, and starts to rebuild the
    /// index. The caller must drop every [`IdBlock`] of this table. This cannot fail: if a smaller
    /// allocation fails, the table keeps the one that it has.
    pub(super) fn truncate(&mut self, len: usize) {
        self.entries.truncate_and_clear(len, self.len());
        self.len.value.store(len, Relaxed);
        self.slots.truncate((2 * len).next_power_of_two().max(BUCKET_SLOTS));
        self.slots.fill_with(AtomicU32::default);
        self.start_index();
    }

    /// Returns the bytes allocated, plus those of a larger index if adding `more` entries would
    /// need one.
    pub(super) fn bytes_after_adding(&self, more: usize) -> u64 {
        let will_grow = 2 * (self.len() + more) > self.slots.len();
        // While the index grows, the old one and a new one of twice the size both exist.
        let index_bytes = self.slots.bytes() * if will_grow { 3 } else { 1 };
        self.entries.bytes_touching(self.len()) + index_bytes
    }
}

/// A borrowed view of a table's hash index, which is small enough to stay in registers.
#[derive(Clone, Copy)]
struct HashIndex<'a> {
    buckets: &'a [[AtomicU32; BUCKET_SLOTS]],
    /// The bits of a slot that hold the id. The others hold the tag.
    id_mask: u32,
}

impl HashIndex<'_> {
    #[inline(always)]
    fn bucket(&self, hash: u32) -> &[AtomicU32; BUCKET_SLOTS] {
        &self.buckets[hash as usize & (self.buckets.len() - 1)]
    }

    /// Returns the most likely id of a key with this hash, or 0 if no slot of its bucket matches
    /// the hash.
    #[inline(always)]
    fn guess(&self, hash: u32) -> NodeId {
        // The XOR clears the high bits only in a slot whose tag matches. That leaves its id, which
        // is smaller than any other value.
        let [a, b, c, d] = self.bucket(hash);
        let untagged = |slot: &AtomicU32| slot.load(Acquire) ^ (hash & !self.id_mask);
        let smallest = untagged(a).min(untagged(b)).min(untagged(c).min(untagged(d)));
        select_unpredictable(smallest <= self.id_mask, smallest, 0)
    }

    /// Returns the id of `key`, which must not be the default key. If the key is not in the table,
    /// it is added with the id `new_id`.
    #[inline(always)]
    fn find_or_add<K: Key>(
        &self,
        entries: &[K::Entry],
        key: &K,
        new_id: NodeId,
        is_shared: bool,
    ) -> NodeId {
        let entry = &entries[new_id as usize];
        // The entry must be written before its id appears in the index.
        key.write(entry);
        let is_key = |id: NodeId| key.matches(&entries[id as usize]);
        let Some(found) = self.insert(key.hash(), new_id, is_shared, Some(is_key)) else {
            return new_id;
        };
        // The key already has an id, so `new_id` stays unused.
        K::default().write(entry);
        found
    }

    /// Searches the index for an id that satisfies `is_key`, and returns it. If the search reaches
    /// a free slot first, it stores `new_id` there and returns `None`. Pass no `is_key` if the key
    /// is known to be absent.
    #[inline(always)]
    fn insert(
        &self,
        hash: u32,
        new_id: NodeId,
        is_shared: bool,
        is_key: Option<impl Fn(NodeId) -> bool>,
    ) -> Option<NodeId> {
        let tag = hash & !self.id_mask;
        let bucket = self.bucket(hash);
        // A bucket fills from the front, so counting the used slots among the first three finds
        // where to start without a branch.
        let [a, b, c] = [0, 1, 2].map(|slot| bucket[slot].load(Relaxed));
        let first_two_used = (a != 0) & (b != 0);
        let smallest_untagged = (a ^ tag).min(b ^ tag).min(c ^ tag);
        let used = usize::from(a != 0)
            + usize::from(first_two_used)
            + usize::from(first_two_used & (c != 0));
        // Skip the used slots, unless one of them has this tag and so may hold the key.
        let skipped = if is_key.is_some() && smallest_untagged <= self.id_mask { 0 } else { used };
        let mut slots = &bucket[skipped..];
        let mut bucket_number = hash;
        loop {
            for slot in slots {
                let mut held = slot.load(Acquire);
                if held == 0 {
                    if !is_shared {
                        slot.store(tag | new_id, Release);
                        return None;
                    }
                    // If the swap succeeds, `?` returns `None`. If it fails, examine what the other
                    // thread stored.
                    held = slot.compare_exchange(0, tag | new_id, Release, Acquire).err()?;
                }
                // If the tags match, this is the id in the slot.
                let id = held ^ tag;
                if id <= self.id_mask && is_key.as_ref().is_some_and(|is_key| is_key(id)) {
                    return Some(id);
                }
            }
            bucket_number = bucket_number.wrapping_add(1);
            slots = self.bucket(bucket_number);
        }
    }
}
