//! The memory cap, as one part of a job sees it.

use super::{StopReason, machine};
use crate::base::error::{Error, ErrorKind, Result, out_of_memory};

/// Parts this small are not held to a share: together they are lost in a process's own size.
const SMALL_PART: u64 = 4 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Cap {
    /// `None` for the machine's default.
    pub(super) most: Option<u64>,
    /// The bytes that the job holds outside this part.
    pub(super) held: u64,
    /// The bytes of the rule's table, which all the parts share.
    pub(super) table: u64,
    /// The other parts, each of which may take as much as this one.
    pub(super) other_parts: u64,
    /// The other threads, each of which has a job with as many parts.
    pub(super) other_threads: u64,
}

impl Cap {
    /// Fails unless this part may take `bytes`.
    pub(super) fn require(&self, bytes: u64) -> Result<()> {
        match self.whole(bytes) {
            _ if self.most.is_some_and(|most| self.table > most) => Err(Error::new(
                ErrorKind::Stopped(StopReason::Memory),
                format!(
                    "the rule's table takes {} bytes, which is more than the memory cap",
                    self.table
                ),
            )),
            whole if !self.allows(whole) => Err(StopReason::Memory.into()),
            whole if !machine::can_spare(whole) => Err(out_of_memory(())),
            _ => Ok(()),
        }
    }

    pub(super) fn has_room_for(&self, bytes: u64) -> bool {
        let whole = self.whole(bytes);
        self.allows(whole) && machine::can_spare(whole)
    }

    /// What the whole job may come to, if this part takes `bytes`.
    fn whole(&self, bytes: u64) -> u64 {
        let parts = (self.other_parts + 1) * (self.other_threads + 1);
        let others = bytes.saturating_sub(SMALL_PART).saturating_mul(parts - 1);
        bytes.saturating_add(others).saturating_add(self.held).saturating_add(self.table)
    }

    fn allows(&self, bytes: u64) -> bool {
        self.most.map_or_else(|| machine::fits_default_cap(bytes), |most| bytes <= most)
    }
}

#[cfg(test)]
mod tests {
    use crate::base::{Budget, Meter};

    #[test]
    fn a_threads_share_is_divided_again_among_the_parts_of_its_job() {
        let budget = Budget::new().memory(600 << 20).for_one_thread_of(4).shared_by(3);
        assert!(Meter::new(&budget).has_room_for(50 << 20));
        assert!(!Meter::new(&budget).has_room_for(60 << 20));
    }
}
