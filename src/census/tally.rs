//! What one thread has found since it last handed in.

use super::CensusEntry;
use crate::analysis::object::Object;
use crate::base::HashMap;

/// A kind of object, by its place in a [`Tally`].
#[derive(Clone, Copy)]
pub(super) struct Kind(usize);

/// How a soup ended.
pub(super) enum Fate {
    /// As these objects, by this generation if not before.
    Settled(Vec<Kind>, u64),
    /// As these objects, of which some grow.
    Grows(Vec<Kind>),
    Undecided,
}

#[derive(Default)]
pub(super) struct Tally {
    kinds: HashMap<String, Kind>,
    pub(super) entries: Vec<CensusEntry>,
    pub(super) done: Vec<u64>,
    pub(super) undecided: Vec<u64>,
    /// Soups that settled, and the most that their lifespans can be.
    pub(super) settled: Vec<(u64, u64)>,
}

impl Tally {
    pub(super) fn kind_of(&mut self, object: &Object) -> Kind {
        self.kind_with(object.apgcode(), object.name())
    }

    pub(super) fn kind_with(&mut self, apgcode: &str, name: Option<&str>) -> Kind {
        *self.kinds.entry_ref(apgcode).or_insert_with(|| {
            self.entries.push(CensusEntry::new(apgcode, name));
            Kind(self.entries.len() - 1)
        })
    }

    pub(super) fn add(&mut self, soup: u64, fate: Fate) {
        self.done.push(soup);
        let objects = match fate {
            Fate::Settled(objects, by) => {
                self.settled.push((soup, by));
                objects
            }
            Fate::Grows(objects) => objects,
            Fate::Undecided => return self.undecided.push(soup),
        };
        for Kind(index) in objects {
            self.entries[index].count += 1;
            self.entries[index].add_sample(soup);
        }
    }

    /// Forgets the soups. The kinds stay good.
    pub(super) fn clear(&mut self) {
        self.done.clear();
        self.undecided.clear();
        self.settled.clear();
        for entry in &mut self.entries {
            entry.count = 0;
            entry.samples.clear();
        }
    }
}
