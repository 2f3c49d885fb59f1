//! The [`Slab`], a growable array for the engines' bulk storage, and a [`prefetch`] hint.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

pub(super) use bytemuck::Zeroable;

use crate::base::{HAS_GROWABLE_MMAP, Result, out_of_memory};

/// The size of a huge page.
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// The smallest slab that is stored in a memory map. From this size on, one huge page costs less
/// than the small pages that it replaces.
const MIN_MAP_BYTES: usize = HUGE_PAGE_BYTES / 2;

/// The smallest capacity that [`Slab::reserve`] allocates.
const MIN_CAPACITY: usize = 8;

/// Returns the most memory that `bytes` of values can take in a growing slab.
///
/// A memory map uses only the pages that are touched. On the heap, growing allocates twice the
/// size, and the old copy exists for a moment too.
pub(super) const fn peak_bytes(bytes: u64) -> u64 {
    if HAS_GROWABLE_MMAP { bytes } else { 3 * bytes }
}

/// An array like `Vec`, except that a failed allocation is an error instead of an abort.
///
/// On Linux, a large slab is a memory map with huge pages, which make random access faster. It then
/// grows without being copied, and its memory returns to the system when it is freed.
pub(crate) struct Slab<T: Zeroable> {
    /// The start of the memory of `backing`. It is kept here so that indexing need not check the
    /// kind of backing.
    start: NonNull<T>,
    len: usize,
    capacity: usize,
    /// The number of values that still occupy memory after a truncation failed to release it. It
    /// matters only while it exceeds `len`.
    touched: usize,
    backing: Backing<T>,
}

/// The allocation that owns a slab's values.
enum Backing<T> {
    Heap(Vec<T>),
    #[cfg(target_os = "linux")]
    Mapped(memmap2::MmapMut),
}

// SAFETY: `start` points into memory that `backing` alone owns, as a `Vec`'s pointer does.
unsafe impl<T: Zeroable + Send> Send for Slab<T> {}
// SAFETY: `backing` alone owns the memory, and `&Slab` gives only shared access to it.
unsafe impl<T: Zeroable + Sync> Sync for Slab<T> {}

impl<T: Zeroable> Slab<T> {
    pub(super) fn new() -> Self {
        Self {
            start: NonNull::dangling(),
            len: 0,
            capacity: 0,
            touched: 0,
            backing: Backing::Heap(Vec::new()),
        }
    }

    pub(crate) fn zeroed(len: usize) -> Result<Self> {
        let mut slab = Self::new();
        slab.lengthen(len)?;
        Ok(slab)
    }

    /// Extends the slab to at least `len` values. Each new value is either zero or left over from
    /// before a truncation.
    pub(super) fn lengthen(&mut self, len: usize) -> Result<()> {
        if len > self.capacity {
            self.set_capacity(len)?;
        }
        self.len = self.len.max(len);
        Ok(())
    }

    #[inline]
    pub(super) fn push(&mut self, value: T) -> Result<()> {
        self.reserve(1)?;
        let index = self.len;
        self.len += 1;
        self[index] = value;
        Ok(())
    }

    /// Ensures capacity for `more` values beyond the current length.
    #[inline]
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        if more <= self.capacity - self.len {
            return Ok(());
        }
        self.set_capacity(self.len.saturating_add(more).max(2 * self.capacity).max(MIN_CAPACITY))
    }

    /// Shortens the slab to at most `len` values, and releases the memory of the rest.
    pub(super) fn truncate(&mut self, len: usize) {
        let touched = self.touched.max(self.len);
        self.len = self.len.min(len);
        // If the allocation cannot shrink, it stays as spare capacity.
        self.touched = if self.set_capacity(self.len).is_ok() { 0 } else { touched };
    }

    /// Truncates the slab, and ensures that the values which later extend it are zero. The values
    /// from index `used` on must be zero already.
    pub(super) fn truncate_and_clear(&mut self, len: usize, used: usize) {
        self.truncate(len);
        // A map keeps whole pages and may not have shrunk at all, so zero the values that remain in
        // it. The slab is lengthened for a moment to reach them.
        let kept_len = self.len;
        self.len = used.min(self.capacity);
        self[kept_len..].fill_with(T::zeroed);
        self.len = kept_len;
    }

    /// Returns the bytes in use. Pages of a map that were never touched are not counted.
    pub(super) fn bytes(&self) -> u64 {
        self.resident_bytes(self.len)
    }

    /// Returns the bytes to count against the memory cap for a slab that is being filled, of which
    /// the first `len` values have been touched.
    ///
    /// On a system without growable memory maps, this includes the next doubling of a large slab
    /// once that slab is three quarters full. The budget is then checked before that allocation
    /// happens.
    pub(super) fn bytes_touching(&self, len: usize) -> u64 {
        let bytes = self.resident_bytes(len);
        // A slab counts as large here if doubling would take it to `MIN_MAP_BYTES`.
        let will_double = bytes >= MIN_MAP_BYTES as u64 / 2 && len > self.capacity / 4 * 3;
        if will_double { peak_bytes(bytes) } else { bytes }
    }

    /// Returns the bytes of memory that the slab occupies if its first `len` values have been
    /// touched.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn resident_bytes(&self, len: usize) -> u64 {
        match self.backing {
            Backing::Heap(_) => (self.capacity * size_of::<T>()) as u64,
            #[cfg(target_os = "linux")]
            Backing::Mapped(_) => {
                (len.max(self.touched) * size_of::<T>()).next_multiple_of(HUGE_PAGE_BYTES) as u64
            }
        }
    }

    /// Grows or shrinks the allocation to hold at least `capacity` values, which must be at least
    /// `len`. New capacity is zeroed.
    #[cold]
    fn set_capacity(&mut self, capacity: usize) -> Result<()> {
        // Leave room to round the size up to a whole huge page.
        let bytes = capacity
            .checked_mul(size_of::<T>())
            .filter(|&bytes| bytes < isize::MAX as usize - HUGE_PAGE_BYTES);
        #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
        let bytes = bytes.ok_or_else(|| out_of_memory(()))?;
        match &mut self.backing {
            #[cfg(target_os = "linux")]
            Backing::Mapped(map) if bytes >= MIN_MAP_BYTES => {
                let anywhere = memmap2::RemapOptions::new().may_move(true);
                // SAFETY: the map is anonymous, so all of its new length is valid, and `&mut self`
                // means that nothing points into it but `start`, which is renewed below.
                unsafe { map.remap(bytes.next_multiple_of(HUGE_PAGE_BYTES), anywhere) }
                    .map_err(out_of_memory)?;
                // A map that has shrunk may end in the middle of a value that was cut off. Zero
                // that part, or growing would bring it back.
                let end_of_last_value = map.len() - map.len() % size_of::<T>();
                if capacity < self.capacity {
                    map[end_of_last_value..].fill(0);
                }
            }
            #[cfg(target_os = "linux")]
            Backing::Heap(_) if HAS_GROWABLE_MMAP && bytes >= MIN_MAP_BYTES => {
                let mut map = memmap2::MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE_BYTES))
                    .map_err(out_of_memory)?;
                // This is only a hint, so a failure is ignored: small pages work too.
                let _ = map.advise(memmap2::Advice::HugePage);
                // SAFETY: a new anonymous map holds only zeros.
                let values = unsafe { values_in(&mut map) };
                values[..self.len].swap_with_slice(self);
                self.backing = Backing::Mapped(map);
            }
            Backing::Heap(values) if capacity >= values.len() => {
                values.try_reserve_exact(capacity - values.len()).map_err(out_of_memory)?;
                values.resize_with(capacity, T::zeroed);
            }
            // To shrink, move the values to a new `Vec`, because `Vec::shrink_to` aborts if the
            // allocation fails.
            _ => {
                let mut values = Vec::new();
                values.try_reserve_exact(capacity).map_err(out_of_memory)?;
                values.resize_with(capacity, T::zeroed);
                values[..self.len].swap_with_slice(self);
                self.backing = Backing::Heap(values);
            }
        }
        #[cfg_attr(not(target_os = "linux"), allow(clippy::infallible_destructuring_match))]
        let memory: &mut [T] = match &mut self.backing {
            Backing::Heap(values) => values,
            #[cfg(target_os = "linux")]
            // SAFETY: the slab made this map, which began as zeros and gains only zeros when it
            // grows, and has written nothing to it but whole values of `T`.
            Backing::Mapped(map) => unsafe { values_in(map) },
        };
        self.capacity = memory.len();
        self.start = NonNull::from(memory).cast();
        Ok(())
    }
}

/// Returns `map` as a slice of as many values as fit in it.
///
/// # Safety
/// `map` must be anonymous, and each value's place in it must hold zeros or a valid `T`.
#[cfg(target_os = "linux")]
unsafe fn values_in<T: Zeroable>(map: &mut memmap2::MmapMut) -> &mut [T] {
    // A map starts on a page, which is at least 4,096 bytes, and never drops its values.
    const { assert!(align_of::<T>() <= 4096 && !std::mem::needs_drop::<T>()) };
    // SAFETY: an anonymous map starts on a page, which is aligned for `T`. The caller vouches for
    // its contents, `T` allows zeros, and the slice borrows the map exclusively.
    unsafe { std::slice::from_raw_parts_mut(map.as_mut_ptr().cast(), map.len() / size_of::<T>()) }
}

impl<T: Zeroable> Deref for Slab<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `start` points to `capacity` initialized values that `backing` owns, and `len` is
        // at most `capacity`.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T: Zeroable> DerefMut for Slab<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `&mut self` makes the access exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

/// Hints that the CPU should load `value` into its cache. The pointer need not be valid. This does
/// nothing except on x86-64.
#[inline(always)]
pub(super) fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch changes nothing that a program can see.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(value.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

#[cfg(test)]
mod tests {
    use super::Slab;

    #[test]
    fn values_survive_growing_large_and_shrinking_again() {
        let mut slab = Slab::new();
        (0..400_000u32).try_for_each(|index| slab.push([index; 5])).unwrap();
        for len in [400_000, 150_000, 7] {
            slab.truncate(len);
            assert!(slab.iter().map(|value| value[4]).eq(0..len as u32));
        }
        // Seven values of 20 bytes remain, and are back on the heap.
        assert_eq!(slab.bytes(), 7 * 20);
    }

    #[test]
    fn cleared_values_come_back_as_zeros_even_where_a_page_ends_within_one() {
        let mut slab = Slab::<[u64; 3]>::zeroed(200_000).unwrap();
        slab.fill([1; 3]);
        slab.truncate_and_clear(50_000, 200_000);
        slab.lengthen(200_000).unwrap();
        assert_eq!(slab.iter().rposition(|value| *value != [0; 3]), Some(49_999));
    }

    #[test]
    fn an_impossible_allocation_is_an_error() {
        assert!(Slab::<u64>::zeroed(usize::MAX / 32).is_err());
        assert!(Slab::<u64>::zeroed(usize::MAX).is_err());
    }
}
