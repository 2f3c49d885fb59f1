//! Defines [`Allowance`], the limits on size, time and memory that apply to building one quadtree.

use super::cap::MemoryCap;
use super::meter::StopConditions;
use crate::base::error::Result;
use crate::base::limits::{Limit, Limits};

/// The number of entries that a table (of nodes, blocks or cached results) may gain between two
/// checks of the budget.
const ENTRIES_PER_POLL: u64 = 1 << 11;

/// The limits that apply to building one tree. Every function that builds a tree takes one.
///
/// It always has size [`Limits`]. If it came from a [`Meter`](super::Meter), it also has that
/// meter's deadline, cancel token and memory cap.
#[derive(Clone)]
pub(crate) struct Allowance {
    pub(super) limits: Limits,
    pub(super) stop_conditions: StopConditions,
    /// `None` if memory is not checked.
    pub(super) cap: Option<MemoryCap>,
}

impl Allowance {
    /// Returns an allowance with size limits only, for work that has no budget, such as reading a
    /// file.
    pub(crate) fn unmetered(limits: &Limits) -> Self {
        Self { limits: limits.clone(), stop_conditions: StopConditions::default(), cap: None }
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Returns this allowance with `limit` removed.
    pub(crate) fn without(&self, limit: Limit) -> Self {
        Self { limits: self.limits.clone().with(limit, u64::MAX), ..self.clone() }
    }

    /// Checks that a table may grow to `entries` entries of `bytes_each` bytes. Call it for every
    /// entry that is added.
    ///
    /// The entries count against [`Limit::Nodes`]. The budget is checked once in every
    /// [`ENTRIES_PER_POLL`] entries.
    #[inline]
    pub(crate) fn check_growth(&self, entries: u64, bytes_each: u64) -> Result<()> {
        if entries.is_multiple_of(ENTRIES_PER_POLL) {
            self.poll(entries * bytes_each)?;
        }
        self.limits.check(Limit::Nodes, entries)
    }

    /// Checks the budget. Fails if time is up, the run is cancelled, or the memory cap does not
    /// allow a table of `bytes`.
    #[cold]
    pub(crate) fn poll(&self, bytes: u64) -> Result<()> {
        self.stop_conditions.check()?;
        // Require three times the size, because a job has a few such tables, and a table briefly
        // exists twice while it is reallocated.
        self.cap.map_or(Ok(()), |cap| cap.require(3 * bytes))
    }
}
