//! Two threads add keys to one table. Each key must get one id, whose entry both threads can read.

#[allow(dead_code, reason = "the tests call only a part of it")]
mod table {
    include!(concat!(env!("OUT_DIR"), "/table.rs"));
}

use std::sync::Arc;

use loom::sync::atomic::AtomicU32;
use loom::sync::atomic::Ordering::Relaxed;
use table::{IdBlock, Key, Lookups, Table};

impl Key for u32 {
    type Entry = AtomicU32;

    /// All keys collide, in their high bits too, so every search has to compare entries.
    fn hash(&self) -> u32 {
        0xabcd_0000
    }

    fn is_default(&self) -> bool {
        *self == 0
    }

    fn of(entry: &AtomicU32) -> Self {
        entry.load(Relaxed)
    }

    fn is_in(&self, entry: &AtomicU32) -> bool {
        *self == entry.load(Relaxed)
    }

    fn write(&self, entry: &AtomicU32) {
        entry.store(*self, Relaxed);
    }
}

fn intern(table: &Table<u32>, keys: &[u32]) -> Vec<u32> {
    let (mut lookups, mut ids) = (Lookups::default(), vec![0; keys.len()]);
    lookups.list_keys(&mut ids, |listed| (0..keys.len()).for_each(|at| listed.put(at, keys[at])));
    assert!(table.intern_listed(&mut lookups, &mut ids, &mut IdBlock::default(), true).is_ok());
    for (key, &id) in keys.iter().zip(&ids) {
        assert!(key.is_in(&table.entries()[id as usize]));
    }
    ids
}

/// Adds `earlier`, grows the table, and then has two threads race to index it and to add their lists.
fn race(earlier: &'static [u32], [first, second]: [&'static [u32]; 2]) {
    crate::check(move || {
        let mut table = Table::new().unwrap();
        for key in earlier {
            table.intern(key).unwrap();
        }
        table.grow(7).unwrap();
        let table = Arc::new(table);
        let shared = table.clone();
        let other = loom::thread::spawn(move || intern(&shared, second));
        let ids = [intern(&table, first), other.join().unwrap()];
        assert_eq!(ids, [intern(&table, first), intern(&table, second)]);

        // No key may be left in a gap, where the next index would find it a second time.
        let mut stored = Vec::from_iter(table.entries().iter().map(u32::of).filter(|&it| it != 0));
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
fn different_keys_that_want_the_same_slot_are_both_kept() {
    race(&[], [&[1], &[2]]);
}

#[test]
fn old_keys_are_found_while_a_full_bucket_is_indexed_anew() {
    race(&[1, 2, 3, 4], [&[4, 5], &[5]]);
}
