//! What the building of one tree may spend.

use super::cap::Cap;
use super::meter::Watch;
use crate::base::error::Result;
use crate::base::limits::{Limit, Limits};

/// The entries that a table gains between two looks at the budget.
const ENTRIES_PER_POLL: u64 = 1 << 11;

/// Limits on size and, if a [`Meter`](super::Meter) gave it, a running budget. Nothing builds a tree
/// without one.
#[derive(Clone)]
pub(crate) struct Allowance {
    pub(super) limits: Limits,
    pub(super) watch: Watch,
    pub(super) cap: Option<Cap>,
}

impl Allowance {
    /// For work that is under no budget, such as reading a file.
    pub(crate) fn unmetered(limits: &Limits) -> Self {
        Self { limits: limits.clone(), watch: Watch::default(), cap: None }
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// This allowance without one of its limits.
    pub(crate) fn without(&self, limit: Limit) -> Self {
        Self { limits: self.limits.clone().with(limit, u64::MAX), ..self.clone() }
    }

    /// Call it for each entry that a table gains. Entries count against [`Limit::Nodes`].
    #[inline]
    pub(crate) fn grow_to(&self, entries: u64, bytes_each: u64) -> Result<()> {
        if entries.is_multiple_of(ENTRIES_PER_POLL) {
            self.poll(entries * bytes_each)?;
        }
        self.limits.check(Limit::Nodes, entries)
    }

    /// Fails if the run must stop, or a table of `bytes` is too large.
    #[cold]
    pub(crate) fn poll(&self, bytes: u64) -> Result<()> {
        self.watch.check()?;
        // A job has a few tables, and each is there twice as it grows.
        self.cap.map_or(Ok(()), |cap| cap.require(3 * bytes))
    }
}
