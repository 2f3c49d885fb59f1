//! The results that one worker of a census search has gathered since it last submitted them.
//!
//! Counting in a private tally means that workers seldom need the lock on the shared census. Each
//! soup is identified by its number in the search, a `u64`. The [parent module](super) explains
//! soups, ash, lifespans and apgcodes.

use super::{Census, CensusEntry};
use crate::analysis::object::Object;
use crate::base::{HashMap, Result};

/// Identifies a kind of object (one apgcode) by its index in the entries of one [`SoupTally`].
#[derive(Clone, Copy)]
pub(super) struct KindId(usize);

/// How a soup ended.
pub(super) enum SoupOutcome {
    /// The soup settled into `objects`, at generation `settled_by` or earlier.
    Settled { objects: Vec<KindId>, settled_by: u64 },
    /// The soup grows linearly. These are its guns and puffers, and the ash around them.
    Grows(Vec<KindId>),
    /// No proof was found that the soup settles, or that it grows linearly.
    Undecided,
}

/// A soup that settled, and whose objects have not been counted yet.
pub(super) struct SettledSoup {
    pub(super) soup: u64,
    /// An upper bound on the generation at which the soup settled.
    pub(super) settled_by: u64,
    pub(super) objects: Vec<KindId>,
}

/// Object counts and finished soups that have yet to be added to a [`Census`].
#[derive(Default)]
pub(super) struct SoupTally {
    /// The id of each apgcode seen so far.
    kinds: HashMap<String, KindId>,
    /// The count and the sample soups of each kind, indexed by [`KindId`].
    pub(super) entries: Vec<CensusEntry>,
    /// The soups that need no more work: those that are counted in `entries`, and the undecided
    /// ones.
    done: Vec<u64>,
    /// The soups whose outcome is [`SoupOutcome::Undecided`].
    undecided: Vec<u64>,
    /// The soups that are not counted yet, because their lifespans may have to be measured first.
    pub(super) settled: Vec<SettledSoup>,
}

impl SoupTally {
    /// Returns the id of an object's kind, which is registered if it is new.
    pub(super) fn kind_of(&mut self, object: &Object) -> KindId {
        self.kind_with_code(object.apgcode(), object.name())
    }

    /// Returns the id of the kind with this apgcode, which is registered under `name` if it is new.
    pub(super) fn kind_with_code(&mut self, apgcode: &str, name: Option<&str>) -> KindId {
        *self.kinds.entry_ref(apgcode).or_insert_with(|| {
            self.entries.push(CensusEntry::new(apgcode, name));
            KindId(self.entries.len() - 1)
        })
    }

    /// Returns the number of finished soups in the tally, whether or not they are counted yet.
    pub(super) fn soups(&self) -> usize {
        self.done.len() + self.settled.len()
    }

    /// Records the outcome of a soup. A settled soup is only added to `settled`, and
    /// `super::collector` decides when to [count](Self::count) it.
    pub(super) fn add(&mut self, soup: u64, outcome: SoupOutcome) {
        match outcome {
            SoupOutcome::Settled { objects, settled_by } => {
                self.settled.push(SettledSoup { soup, settled_by, objects })
            }
            SoupOutcome::Grows(objects) => self.count(soup, &objects),
            SoupOutcome::Undecided => {
                self.done.push(soup);
                self.undecided.push(soup);
            }
        }
    }

    /// Adds settled soups that come from the tally `other`, and translates their kind ids to this
    /// tally's.
    pub(super) fn import_settled(&mut self, soups: Vec<SettledSoup>, other: &Self) {
        // For each kind of `other`, its id in this tally, once that has been looked up.
        let mut own_kinds = vec![None; other.entries.len()];
        for mut settled in soups {
            for kind in &mut settled.objects {
                let KindId(other_index) = *kind;
                let entry = &other.entries[other_index];
                *kind = *own_kinds[other_index]
                    .get_or_insert_with(|| self.kind_with_code(entry.apgcode(), entry.name()));
            }
            self.settled.push(settled);
        }
    }

    /// Marks a soup as done, and adds its `objects` to the counts.
    pub(super) fn count(&mut self, soup: u64, objects: &[KindId]) {
        self.done.push(soup);
        for &KindId(index) in objects {
            self.entries[index].count += 1;
            self.entries[index].add_sample(soup);
        }
    }

    /// Moves the counted and the undecided soups to `census`, and resets the counts. Kind ids stay
    /// valid.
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
