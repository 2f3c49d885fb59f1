//! Checks HashLife's `store/table.rs`: when two threads add keys to one table, each key must get
//! exactly one id, whose entry both threads can read.

#[allow(dead_code, reason = "the tests call only a part of it")]
mod table {
    include!(concat!(env!("OUT_DIR"), "/table.rs"));
}

use std::sync::Arc;

use loom::sync::atomic::AtomicU32;
use loom::sync::atomic::Ordering::Relaxed;
use table::{IdBlock, InternTable, Key, LookupBuffer};

impl Key for u32 {
    type Entry = AtomicU32;

    /// All keys collide, in their high bits too, so every search has to compare entries.
    fn hash(&self) -> u32 {
        0xabcd_0000
    }

    fn is_default(&self) -> bool {
        *self == 0
    }

    fn from_entry(entry: &AtomicU32) -> Self {
        entry.load(Relaxed)
    }

    fn matches(&self, entry: &AtomicU32) -> bool {
        *self == entry.load(Relaxed)
    }

    fn write(&self, entry: &AtomicU32) {
        entry.store(*self, Relaxed);
    }
}

/// Interns `keys` as one batch, checks their entries, and returns their ids.
fn intern(table: &InternTable<u32>, keys: &[u32]) -> Vec<u32> {
    let mut lookups = LookupBuffer::default();
    let mut ids = vec![0; keys.len()];
    lookups.gather_keys(&mut ids, |sink| {
        for (position, &key) in keys.iter().enumerate() {
            sink.put(position, key);
        }
    });
    let is_shared = true;
    assert!(
        table.intern_gathered(&mut lookups, &mut ids, &mut IdBlock::default(), is_shared).is_ok()
    );
    for (key, &id) in keys.iter().zip(&ids) {
        assert!(key.matches(&table.entries()[id as usize]));
    }
    ids
}

/// Adds the keys `earlier` and grows the table. Then two threads race to rebuild its index and to
/// add the keys `first` and `second`.
fn race(earlier: &'static [u32], [first, second]: [&'static [u32]; 2]) {
    crate::check(move || {
        let mut table = InternTable::new().unwrap();
        for key in earlier {
            table.intern(key).unwrap();
        }
        // This leaves enough spare capacity that the threads never need to grow the table.
        table.grow(7).unwrap();
        let table = Arc::new(table);
        let shared = table.clone();
        let other = loom::thread::spawn(move || intern(&shared, second));
        let ids = [intern(&table, first), other.join().unwrap()];
        // A second lookup must find the ids that the threads got.
        assert_eq!(ids, [intern(&table, first), intern(&table, second)]);

        // No key may be left in an unused entry, where the next rebuild of the index would find it
        // a second time.
        let keys = table.entries().iter().map(u32::from_entry);
        let mut stored = Vec::from_iter(keys.filter(|&key| key != 0));
        let mut distinct = [earlier, first, second].concat();
        stored.sort_unstable();
        distinct.sort_unstable();
        distinct.dedup();
        assert_eq!(stored, distinct);
    });
}

#[test]
fn the_same_keys_in_opposite_orders_get_the_same_ids() {
    race(&[], [&[1, 2], &[2, 1]]);
}

#[test]
fn different_keys_that_hash_to_the_same_slot_are_both_kept() {
    race(&[], [&[1], &[2]]);
}

#[test]
fn old_keys_are_found_while_a_full_bucket_is_reindexed() {
    race(&[1, 2, 3, 4], [&[4, 5], &[5]]);
}
