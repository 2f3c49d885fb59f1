//! How much memory this process may use.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// Any process has this much, so small runs never ask the system.
const ALWAYS_AVAILABLE: u64 = 1 << 20;

/// Kept free for stacks, buffers and the rounding of large allocations.
const MARGIN: u64 = 4 << 20;

/// What a machine is taken to have if it does not say.
const FALLBACK_MEMORY: u64 = 4 << 30;

/// The most that the system has been seen to have to spare, since it last refused anything.
static SEEN_SPARE: AtomicU64 = AtomicU64::new(ALWAYS_AVAILABLE);

/// Whether `bytes` are at most half of the least of the machine's memory and the process's limits.
pub(super) fn fits_default_cap(bytes: u64) -> bool {
    static CAP: OnceLock<u64> = OnceLock::new();
    let half = || limits().into_iter().flatten().min().unwrap_or(FALLBACK_MEMORY) / 2;
    bytes <= ALWAYS_AVAILABLE || bytes <= *CAP.get_or_init(half)
}

/// Whether the system would give `bytes` more. A run that asks this of all that it holds and all that
/// it needs stops while it can still be saved, whatever its cap and whoever else uses memory.
pub(super) fn can_spare(bytes: u64) -> bool {
    bytes <= SEEN_SPARE.load(Ordering::Relaxed) || {
        let ahead = bytes.saturating_add(bytes / 8);
        let granted = usize::try_from(ahead.saturating_add(MARGIN)).is_ok_and(can_reserve);
        SEEN_SPARE.fetch_max(if granted { ahead } else { 0 }, Ordering::Relaxed);
        granted
    }
}

/// Notes that the system has refused an allocation.
pub(crate) fn note_refusal() {
    SEEN_SPARE.store(ALWAYS_AVAILABLE, Ordering::Relaxed);
}

/// Asks for address space and gives it back untouched, which costs no memory.
#[cfg(target_os = "linux")]
fn can_reserve(bytes: usize) -> bool {
    memmap2::MmapOptions::new().len(bytes).no_reserve_swap().map_anon().is_ok()
}

#[cfg(not(target_os = "linux"))]
fn can_reserve(bytes: usize) -> bool {
    let mut block = Vec::<u8>::new();
    let granted = block.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(block);
    granted
}

#[cfg(target_os = "linux")]
#[allow(
    unsafe_code,
    reason = "a safe wrapper for these calls would add a twentieth to a build with no features"
)]
#[allow(clippy::useless_conversion, reason = "`rlim_t` has 32 bits on some targets")]
fn limits() -> [Option<u64>; 5] {
    // SAFETY: `sysconf` takes no pointer, and returns -1 for a name that it does not know.
    let setting = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    let pages = setting(libc::_SC_PHYS_PAGES).zip(setting(libc::_SC_PAGESIZE));
    let machine =
        pages.and_then(|(count, size)| count.checked_mul(size)).filter(|&bytes| bytes > 0);
    let group = super::cgroup::memory_limit(&|path| std::fs::read_to_string(path).ok());
    let [space, data, resident] =
        [libc::RLIMIT_AS, libc::RLIMIT_DATA, libc::RLIMIT_RSS].map(|resource| {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: `limit` is a whole `rlimit` that the call may write to, and nothing else refers to it.
            let status = unsafe { libc::getrlimit(resource, &mut limit) };
            (status == 0 && limit.rlim_cur != libc::RLIM_INFINITY)
                .then(|| u64::from(limit.rlim_cur))
        });
    [machine, group, space, data, resident]
}

#[cfg(not(target_os = "linux"))]
fn limits() -> [Option<u64>; 1] {
    use sysinfo::{MemoryRefreshKind, RefreshKind, System};

    let memory_only = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    [Some(System::new_with_specifics(memory_only).total_memory()).filter(|&bytes| bytes > 0)]
}
