//! Asks the operating system how much memory this process may use. The answers give the default
//! memory cap, and let a run stop cleanly before an allocation fails.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// Any process is assumed to have this much memory, so small runs never query the system.
const ALWAYS_AVAILABLE_BYTES: u64 = 1 << 20;

/// The memory that is kept free for stacks, buffers and the rounding of large allocations.
const MARGIN_BYTES: u64 = 4 << 20;

/// The memory that a machine is assumed to have if the system does not report it.
const FALLBACK_MEMORY_BYTES: u64 = 4 << 30;

/// The largest amount that the system was found to have available since the last failed allocation.
/// Smaller requests need no new query.
static KNOWN_AVAILABLE_BYTES: AtomicU64 = AtomicU64::new(ALWAYS_AVAILABLE_BYTES);

/// Returns whether `bytes` fit under the default cap, which is half of the smallest of
/// [`memory_limits`].
pub(super) fn fits_default_cap(bytes: u64) -> bool {
    static CAP: OnceLock<u64> = OnceLock::new();
    let default_cap =
        || memory_limits().into_iter().flatten().min().unwrap_or(FALLBACK_MEMORY_BYTES) / 2;
    bytes <= ALWAYS_AVAILABLE_BYTES || bytes <= *CAP.get_or_init(default_cap)
}

/// Returns whether the system would allocate another `bytes`, with some headroom to spare.
///
/// A run passes the total that it will hold after it grows, and not just the increase. That is
/// deliberate: the run then stops while as much memory as it holds is still free, which leaves
/// enough to save its cells, whatever its cap is and whatever else is using memory.
pub(super) fn can_allocate(bytes: u64) -> bool {
    if bytes <= KNOWN_AVAILABLE_BYTES.load(Ordering::Relaxed) {
        return true;
    }
    // Ask for an eighth more, so that a growing run does not query the system every time.
    let with_headroom = bytes.saturating_add(bytes / 8);
    let granted =
        usize::try_from(with_headroom.saturating_add(MARGIN_BYTES)).is_ok_and(can_reserve);
    if granted {
        KNOWN_AVAILABLE_BYTES.fetch_max(with_headroom, Ordering::Relaxed);
    }
    granted
}

/// Records that an allocation failed, so that [`can_allocate`] queries the system again.
pub(crate) fn note_allocation_failure() {
    KNOWN_AVAILABLE_BYTES.store(ALWAYS_AVAILABLE_BYTES, Ordering::Relaxed);
}

/// Returns whether `bytes` of address space can be mapped. The map is released untouched, so this
/// uses no memory.
#[cfg(target_os = "linux")]
fn can_reserve(bytes: usize) -> bool {
    memmap2::MmapOptions::new().len(bytes).no_reserve_swap().map_anon().is_ok()
}

/// Returns whether `bytes` can be allocated. The allocation is released untouched.
#[cfg(not(target_os = "linux"))]
fn can_reserve(bytes: usize) -> bool {
    let mut block = Vec::<u8>::new();
    let granted = block.try_reserve_exact(bytes).is_ok();
    // Keep the optimizer from removing the unused allocation.
    std::hint::black_box(block);
    granted
}

/// Returns the limits, in bytes, that are set: the machine's memory, the control group's limit, and
/// the resource limits on address space, data and resident memory.
#[cfg(target_os = "linux")]
#[allow(
    unsafe_code,
    reason = "a crate with safe wrappers would add about 5% to the time of a minimal build"
)]
#[allow(clippy::useless_conversion, reason = "`rlim_t` has 32 bits on some targets")]
fn memory_limits() -> [Option<u64>; 5] {
    // SAFETY: `sysconf` takes no pointer, and returns -1 for a name that it does not know.
    let setting = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    let page_count_and_size = setting(libc::_SC_PHYS_PAGES).zip(setting(libc::_SC_PAGESIZE));
    let machine = page_count_and_size
        .and_then(|(count, size)| count.checked_mul(size))
        .filter(|&bytes| bytes > 0);
    let group = super::cgroup::memory_limit(&|path| std::fs::read_to_string(path).ok());
    let [address_space, data, resident] = [libc::RLIMIT_AS, libc::RLIMIT_DATA, libc::RLIMIT_RSS]
        .map(|resource| {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: `limit` is a whole `rlimit` that the call may write to, and nothing else
            // refers to it.
            let status = unsafe { libc::getrlimit(resource, &mut limit) };
            (status == 0 && limit.rlim_cur != libc::RLIM_INFINITY)
                .then(|| u64::from(limit.rlim_cur))
        });
    [machine, group, address_space, data, resident]
}

/// Returns the machine's memory in bytes, which is the only limit that is read on this platform.
#[cfg(not(target_os = "linux"))]
fn memory_limits() -> [Option<u64>; 1] {
    use sysinfo::{MemoryRefreshKind, RefreshKind, System};

    let memory_only = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    [Some(System::new_with_specifics(memory_only).total_memory()).filter(|&bytes| bytes > 0)]
}
