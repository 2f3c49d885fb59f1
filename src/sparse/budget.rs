//! Keeps one step of the sparse board, which is a hash set of live cells, within the user's limits
//! on time and memory.

use crate::base::{Meter, Point, Result, Work, table_bytes};
use crate::pattern::tree::BYTES_PER_LONE_CELL;

/// The estimated cost of one look-up in a hash table.
pub(super) const LOOK_UP_WORK: Work = 24;

/// Counts the work and the memory of one step. A method fails if the budget would be exceeded.
pub(super) struct StepBudget<'a, 'b> {
    pub(super) meter: &'a mut Meter<'b>,
    /// The size of all the board's tables and lists.
    bytes_in_use: u64,
}

impl<'a, 'b> StepBudget<'a, 'b> {
    pub(super) fn new(meter: &'a mut Meter<'b>, bytes_in_use: u64) -> Self {
        Self { meter, bytes_in_use }
    }

    /// Counts work that is about to be done.
    #[inline]
    pub(super) fn spend(&mut self, work: Work) -> Result<()> {
        self.meter.spend(work)
    }

    /// Counts `bytes` that are about to be allocated.
    pub(super) fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.bytes_in_use += bytes as u64;
        self.meter.require_memory(self.bytes_in_use)
    }

    /// Counts the memory for a table of `bytes` that is about to double in size.
    pub(super) fn reserve_to_double(&mut self, bytes: usize) -> Result<()> {
        // While the entries are copied, the old table and the new one both exist.
        self.meter.require_memory(self.bytes_in_use + 2 * bytes as u64)?;
        self.reserve(bytes)
    }
}

/// Returns the memory for a set of `population` cells and for a snapshot of it. The memory cap must
/// cover both, so that a run which has stopped can always be saved.
pub(super) fn bytes_with_snapshot(population: usize) -> u64 {
    table_bytes::<Point>(population) + population as u64 * BYTES_PER_LONE_CELL
}
