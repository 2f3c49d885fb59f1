//! Checks allocations against the memory cap.
//!
//! One cap may be shared by several threads, and each thread's job may have several *parts* that
//! hold memory at the same time. The parts do not report their sizes to each other. Instead, each
//! part assumes that the others are about as large as itself.

use super::{StopReason, machine};
use crate::base::error::{Error, ErrorKind, Result, out_of_memory};

/// The bytes that are left out of the estimate for each of the other parts. This much is negligible
/// beside the size of the process itself.
const UNCOUNTED_PART_BYTES: u64 = 4 << 20;

/// The memory cap, and what else counts against it, as seen by one part of a job.
#[derive(Clone, Copy, Default)]
pub(super) struct MemoryCap {
    /// The cap in bytes, or `None` for the machine's default.
    pub(super) max_bytes: Option<u64>,
    /// The bytes that the job holds in addition to its parts, such as recorded results or an idle
    /// engine.
    pub(super) held_bytes: u64,
    /// The bytes of the rule's lookup table, of which all the parts share one copy.
    pub(super) table_bytes: u64,
    /// The number of other parts in this job, each of which may use as much memory as this one.
    pub(super) other_parts: u64,
    /// The number of other threads, each of which runs a job with the same number of parts.
    pub(super) other_threads: u64,
}

impl MemoryCap {
    /// Returns an error unless this part may use `bytes` in total.
    pub(super) fn require(&self, bytes: u64) -> Result<()> {
        let total = self.estimated_total(bytes);
        // A table that exceeds the cap by itself would also fail the next test, but gets a more
        // specific message here.
        if self.max_bytes.is_some_and(|max| self.table_bytes > max) {
            let cause = format!(
                "the rule's table takes {} bytes, which is more than the memory cap",
                self.table_bytes
            );
            Err(Error::new(ErrorKind::Stopped(StopReason::Memory), cause))
        } else if !self.is_under_cap(total) {
            Err(StopReason::Memory.into())
        } else if !machine::can_allocate(total) {
            Err(out_of_memory(()))
        } else {
            Ok(())
        }
    }

    /// Returns whether this part may use `bytes` in total.
    pub(super) fn permits(&self, bytes: u64) -> bool {
        let total = self.estimated_total(bytes);
        self.is_under_cap(total) && machine::can_allocate(total)
    }

    /// Estimates the bytes that all threads and parts use together, if this part uses `bytes`.
    fn estimated_total(&self, bytes: u64) -> u64 {
        let parts = (self.other_parts + 1) * (self.other_threads + 1);
        let others = bytes.saturating_sub(UNCOUNTED_PART_BYTES).saturating_mul(parts - 1);
        bytes
            .saturating_add(others)
            .saturating_add(self.held_bytes)
            .saturating_add(self.table_bytes)
    }

    fn is_under_cap(&self, bytes: u64) -> bool {
        self.max_bytes.map_or_else(|| machine::fits_default_cap(bytes), |max| bytes <= max)
    }
}

#[cfg(test)]
mod tests {
    use crate::base::{Budget, Meter};

    #[test]
    fn a_threads_share_is_divided_again_among_the_parts_of_its_job() {
        // Four threads with three parts each make twelve parts, so each gets about 50 MiB.
        let budget = Budget::new().memory(600 << 20).for_one_thread_of(4).shared_by(3);
        assert!(Meter::new(&budget).has_memory_for(50 << 20));
        assert!(!Meter::new(&budget).has_memory_for(60 << 20));
    }
}
