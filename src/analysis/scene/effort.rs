//! How hard one attempt at a proof may try.

use super::phase::Phase;
use crate::analysis::cell_list::WORK_PER_CELL;
use crate::base::{Budget, Meter, Point, Result};

/// What an entry costs beyond its contents: spare room, and its place in a list.
const ENTRY_BYTES: usize = 128;

/// The caller's budget, which ends the analysis, and an allowance, which ends only the attempt.
pub(crate) struct Effort<'a> {
    pub(crate) meter: Meter<'a>,
    /// In cells stepped.
    allowance: u64,
    kept_bytes: u64,
}

impl<'a> Effort<'a> {
    pub(crate) fn new(budget: &'a Budget) -> Self {
        Self { meter: Meter::new(budget), allowance: 0, kept_bytes: 0 }
    }

    pub(crate) fn begin(&mut self, allowance: u64) {
        (self.allowance, self.kept_bytes) = (allowance, 0);
    }

    /// Gives a new allowance, to work that still holds the lists that were kept.
    pub(crate) fn renew(&mut self, allowance: u64) {
        self.allowance = allowance;
    }

    /// Counts `cells` that are about to be stepped.
    pub(crate) fn spend(&mut self, cells: usize) -> Result<()> {
        self.allowance = self.allowance.saturating_sub(cells as u64 + 1);
        self.meter.spend((cells as u64 + 1) * WORK_PER_CELL)
    }

    /// Counts an entry of so many bytes that is about to be stored.
    pub(crate) fn keep(&mut self, bytes: usize) -> Result<()> {
        self.kept_bytes += (bytes + ENTRY_BYTES) as u64;
        self.meter.need_room_for(self.kept_bytes)
    }

    /// Fails unless the cap has room for `bytes` that are held for a moment, beside what is kept.
    pub(super) fn need_room_for(&self, bytes: usize) -> Result<()> {
        self.meter.need_room_for(self.kept_bytes + bytes as u64)
    }

    /// Undoes a [`keep`](Self::keep).
    pub(super) fn give_back(&mut self, bytes: usize) {
        self.kept_bytes -= (bytes + ENTRY_BYTES) as u64;
    }

    pub(crate) fn keep_phase(&mut self, cells: &[Point]) -> Result<Phase> {
        let phase = Phase::new(cells);
        self.keep(phase.bytes()).map(|()| phase)
    }

    /// What is left of it.
    pub(crate) fn allowance(&self) -> u64 {
        self.allowance
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.allowance == 0
    }
}
