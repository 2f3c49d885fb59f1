//! A global allocator that tracks the peak memory of each thread. It never grows a block in place,
//! so every reallocation holds the old and the new block at once, which is the worst case.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// The bytes that this thread holds, and their peak.
    static BYTES: Cell<(i64, i64)> = const { Cell::new((0, 0)) };
}

/// Records that this thread allocated `change` bytes, or freed them if it is negative.
fn record_change(change: i64) {
    let (held, peak) = BYTES.get();
    BYTES.set((held + change, peak.max(held + change)));
}

/// Runs `job`, and returns the peak number of bytes that it held on this thread.
pub(crate) fn peak_bytes_of(job: impl FnOnce()) -> u64 {
    BYTES.set((0, 0));
    job();
    BYTES.get().1 as u64
}

/// Wraps the system allocator, and records the size of each block.
struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: every call is passed on to the system's allocator, and counting allocates nothing.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record_change(layout.size() as i64);
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record_change(-(layout.size() as i64));
        // SAFETY: `block` came from `System`, by way of `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
