//! What one thread has found since it last handed in.

use super::{Census, CensusEntry};
use crate::analysis::object::Object;
use crate::base::{HashMap, Result};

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

/// A soup that settled.
pub(super) struct Settled {
    pub(super) soup: u64,
    /// The most that its lifespan can be.
    pub(super) by: u64,
    pub(super) objects: Vec<Kind>,
}

#[derive(Default)]
pub(super) struct Tally {
    kinds: HashMap<String, Kind>,
    pub(super) entries: Vec<CensusEntry>,
    /// The soups that `entries` count, and the undecided ones.
    done: Vec<u64>,
    undecided: Vec<u64>,
    /// Soups that are not counted yet, since their lifespans may have to be measured first.
    pub(super) settled: Vec<Settled>,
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

    pub(super) fn soups(&self) -> usize {
        self.done.len() + self.settled.len()
    }

    pub(super) fn add(&mut self, soup: u64, fate: Fate) {
        match fate {
            Fate::Settled(objects, by) => self.settled.push(Settled { soup, by, objects }),
            Fate::Grows(objects) => self.count(soup, &objects),
            Fate::Undecided => {
                self.done.push(soup);
                self.undecided.push(soup);
            }
        }
    }

    /// Adds settled soups whose kinds are those of `other`.
    pub(super) fn take_over(&mut self, soups: Vec<Settled>, other: &Self) {
        let mut own_kinds = vec![None; other.entries.len()];
        for mut settled in soups {
            for kind in &mut settled.objects {
                let entry = &other.entries[kind.0];
                *kind = *own_kinds[kind.0]
                    .get_or_insert_with(|| self.kind_with(entry.apgcode(), entry.name()));
            }
            self.settled.push(settled);
        }
    }

    pub(super) fn count(&mut self, soup: u64, objects: &[Kind]) {
        self.done.push(soup);
        for &Kind(index) in objects {
            self.entries[index].count += 1;
            self.entries[index].add_sample(soup);
        }
    }

    /// Adds the soups that are counted to `census`, and forgets them. The kinds stay valid.
    pub(super) fn move_to(&mut self, census: &mut Census) -> Result<()> {
        let found = self.entries.iter().filter(|entry| entry.count > 0);
        census.add(self.done.iter().map(|&soup| soup..soup + 1), found)?;
        census.undecided.extend(self.undecided.drain(..));
        self.done.clear();
        for entry in &mut self.entries {
            entry.count = 0;
            entry.samples.clear();
        }
        Ok(())
    }
}
