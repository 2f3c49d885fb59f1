//! Limits the work and the memory of one *attempt* to prove how a pattern behaves (see [`super`]).
//!
//! Two limits apply. The user's *budget* covers the whole analysis and includes a memory cap.
//! Running out of it is an error. The *quota* is the number of cells that one attempt may step,
//! summed over generations. Running out of it only ends that attempt, and the analysis may try
//! again later.

use super::phase::PackedPhase;
use crate::analysis::cell_list::WORK_PER_CELL;
use crate::base::{Budget, Meter, Point, Result};

/// The overhead of one stored entry: spare capacity, and its slot in a list.
const ENTRY_OVERHEAD_BYTES: usize = 128;

/// Tracks an attempt at a proof against both its quota and the user's budget.
pub(crate) struct EffortTracker<'a> {
    /// Tracks the user's budget.
    pub(crate) meter: Meter<'a>,
    /// How many more cells this attempt may step.
    quota: u64,
    /// The bytes that this attempt has stored so far.
    stored_bytes: u64,
}

impl<'a> EffortTracker<'a> {
    /// Creates a tracker with a quota of 0. Call [`begin_attempt`](Self::begin_attempt) before each
    /// attempt.
    pub(crate) fn new(budget: &'a Budget) -> Self {
        Self { meter: Meter::new(budget), quota: 0, stored_bytes: 0 }
    }

    /// Starts an attempt that may step `quota` cells, and has stored nothing yet.
    pub(crate) fn begin_attempt(&mut self, quota: u64) {
        self.quota = quota;
        self.stored_bytes = 0;
    }

    /// Replaces the quota for the next stage of an attempt. The memory stored so far still counts.
    pub(crate) fn renew_quota(&mut self, quota: u64) {
        self.quota = quota;
    }

    /// Charges one step of `cells` cells to the quota and to the meter, with one cell extra so that
    /// an empty step is not free. Only the meter can make this fail, so callers check
    /// [`is_quota_spent`](Self::is_quota_spent) themselves.
    pub(crate) fn charge_cells(&mut self, cells: usize) -> Result<()> {
        self.quota = self.quota.saturating_sub(cells as u64 + 1);
        self.meter.spend((cells as u64 + 1) * WORK_PER_CELL)
    }

    /// Counts an entry of `bytes` that is about to be stored. Fails if it would pass the memory
    /// cap.
    pub(crate) fn charge_memory(&mut self, bytes: usize) -> Result<()> {
        self.stored_bytes += (bytes + ENTRY_OVERHEAD_BYTES) as u64;
        self.meter.require_memory(self.stored_bytes)
    }

    /// Fails if a temporary allocation of `bytes`, on top of what is stored, would pass the memory
    /// cap.
    pub(super) fn check_memory(&self, bytes: usize) -> Result<()> {
        self.meter.require_memory(self.stored_bytes + bytes as u64)
    }

    /// Undoes a [`charge_memory`](Self::charge_memory) of the same size.
    pub(super) fn release_memory(&mut self, bytes: usize) {
        self.stored_bytes -= (bytes + ENTRY_OVERHEAD_BYTES) as u64;
    }

    /// Packs `cells` for storage, and charges the memory that they take.
    pub(crate) fn pack_phase(&mut self, cells: &[Point]) -> Result<PackedPhase> {
        let phase = PackedPhase::new(cells);
        self.charge_memory(phase.bytes())?;
        Ok(phase)
    }

    /// Returns how many more cells this attempt may step.
    pub(crate) fn remaining_quota(&self) -> u64 {
        self.quota
    }

    pub(crate) fn is_quota_spent(&self) -> bool {
        self.quota == 0
    }
}
