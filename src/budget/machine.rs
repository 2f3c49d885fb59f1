//! The default memory cap.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// Any machine has this much, so small runs never ask the system.
const ALWAYS_AVAILABLE: u64 = 32 << 20;

/// The cap where the system does not say what it has.
const FALLBACK_CAP: u64 = 2 << 30;

/// Whether `bytes` are at most half the memory of the machine or its container.
pub(super) fn has_room_for(bytes: u64) -> bool {
    static CAP: OnceLock<u64> = OnceLock::new();
    bytes <= ALWAYS_AVAILABLE || bytes <= *CAP.get_or_init(half_of_memory)
}

fn half_of_memory() -> u64 {
    let memory_only = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(memory_only);
    if system.total_memory() == 0 {
        return FALLBACK_CAP;
    }
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    system.total_memory().min(container) / 2
}
