//! A growable array for an engine's bulk storage.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

pub(super) use bytemuck::Zeroable;

use crate::base::{HAS_MAPS, Result, out_of_memory};

/// The size of a huge page.
const PAGE: usize = 2 << 20;

/// From this size on, one huge page costs less than the small ones that it replaces.
const MAP_FROM: usize = PAGE / 2;

/// The most that values of so many `bytes` take in a growing slab. A map takes only the pages that are
/// touched. The heap's copy has twice the room, and for a moment the old one is there too.
pub(super) const fn peak_bytes(bytes: u64) -> u64 {
    if HAS_MAPS { bytes } else { 3 * bytes }
}

/// Like a `Vec`, but a refused allocation is an error. On Linux a large one lives in huge pages,
/// which random look-ups need, grows without being copied, and goes back to the system when freed.
pub(crate) struct Slab<T: Zeroable> {
    /// The start of `home`'s memory, kept here so that indexing need not ask which kind it is.
    start: NonNull<T>,
    len: usize,
    capacity: usize,
    /// The values whose memory has been used and not given back, if that is more than `len`.
    touched: usize,
    home: Home<T>,
}

enum Home<T> {
    Heap(Vec<T>),
    #[cfg(target_os = "linux")]
    Mapped(memmap2::MmapMut),
}

// SAFETY: `start` points into memory that `home` alone owns, as a `Vec`'s pointer does.
unsafe impl<T: Zeroable + Send> Send for Slab<T> {}
// SAFETY: as above; `&Slab` gives only shared access to that memory.
unsafe impl<T: Zeroable + Sync> Sync for Slab<T> {}

impl<T: Zeroable> Slab<T> {
    pub(super) fn new() -> Self {
        Self {
            start: NonNull::dangling(),
            len: 0,
            capacity: 0,
            touched: 0,
            home: Home::Heap(Vec::new()),
        }
    }

    pub(crate) fn zeroed(len: usize) -> Result<Self> {
        let mut slab = Self::new();
        slab.lengthen(len)?;
        Ok(slab)
    }

    /// Makes it at least `len` long. The new values are zero, or ones that were truncated.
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

    #[inline]
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        if more <= self.capacity - self.len {
            return Ok(());
        }
        self.set_capacity(self.len.saturating_add(more).max(2 * self.capacity).max(8))
    }

    /// Drops the tail and gives its memory back.
    pub(super) fn truncate(&mut self, len: usize) {
        let touched = self.touched.max(self.len);
        self.len = self.len.min(len);
        // If the system will not take it back, it stays as spare room.
        self.touched = if self.set_capacity(self.len).is_ok() { 0 } else { touched };
    }

    /// The same, but the values that are added later will be zero. Those from `used` on must be zero now.
    pub(super) fn truncate_and_clear(&mut self, len: usize, used: usize) {
        self.truncate(len);
        // A map keeps whole pages, and may not have shrunk at all.
        let kept = std::mem::replace(&mut self.len, used.min(self.capacity));
        self[kept..].fill_with(T::zeroed);
        self.len = kept;
    }

    /// The bytes in use. Pages that were never touched cost nothing.
    pub(super) fn bytes(&self) -> u64 {
        self.resident_bytes(self.len)
    }

    /// What to count against the cap while it is being filled, and the first `len` values have been
    /// touched. A large one on the heap counts its next doubling from when it is three quarters full,
    /// so that a look at the budget comes first.
    pub(super) fn bytes_touching(&self, len: usize) -> u64 {
        let bytes = self.resident_bytes(len);
        let will_double = bytes >= MAP_FROM as u64 / 2 && len > self.capacity / 4 * 3;
        if will_double { peak_bytes(bytes) } else { bytes }
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn resident_bytes(&self, len: usize) -> u64 {
        match self.home {
            Home::Heap(_) => (self.capacity * size_of::<T>()) as u64,
            #[cfg(target_os = "linux")]
            Home::Mapped(_) => {
                (len.max(self.touched) * size_of::<T>()).next_multiple_of(PAGE) as u64
            }
        }
    }

    /// Makes room for at least `capacity` values, which is no less than `len`. New room is zeroed.
    #[cold]
    fn set_capacity(&mut self, capacity: usize) -> Result<()> {
        let bytes = capacity
            .checked_mul(size_of::<T>())
            .filter(|&bytes| bytes < isize::MAX as usize - PAGE);
        #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
        let bytes = bytes.ok_or_else(|| out_of_memory(()))?;
        match &mut self.home {
            #[cfg(target_os = "linux")]
            Home::Mapped(map) if bytes >= MAP_FROM => {
                let anywhere = memmap2::RemapOptions::new().may_move(true);
                // SAFETY: the map is anonymous, so all of its new length is valid, and `&mut self`
                // means that nothing points into it but `start`, which is renewed below.
                unsafe { map.remap(bytes.next_multiple_of(PAGE), anywhere) }
                    .map_err(out_of_memory)?;
                // If the map has shrunk, it may end in a part of a dropped value, which growing would bring back.
                let whole_values = map.len() - map.len() % size_of::<T>();
                if capacity < self.capacity {
                    map[whole_values..].fill(0);
                }
            }
            #[cfg(target_os = "linux")]
            Home::Heap(_) if HAS_MAPS && bytes >= MAP_FROM => {
                let mut map = memmap2::MmapMut::map_anon(bytes.next_multiple_of(PAGE))
                    .map_err(out_of_memory)?;
                // Only a hint: small pages work too.
                let _ = map.advise(memmap2::Advice::HugePage);
                // SAFETY: a new anonymous map holds only zeros.
                let values = unsafe { values_in(&mut map) };
                values[..self.len].swap_with_slice(self);
                self.home = Home::Mapped(map);
            }
            Home::Heap(values) if capacity >= values.len() => {
                values.try_reserve_exact(capacity - values.len()).map_err(out_of_memory)?;
                values.resize_with(capacity, T::zeroed);
            }
            // A `Vec` that shrinks by itself aborts if that is refused.
            _ => {
                let mut values = Vec::new();
                values.try_reserve_exact(capacity).map_err(out_of_memory)?;
                values.resize_with(capacity, T::zeroed);
                values[..self.len].swap_with_slice(self);
                self.home = Home::Heap(values);
            }
        }
        #[cfg_attr(not(target_os = "linux"), allow(clippy::infallible_destructuring_match))]
        let memory: &mut [T] = match &mut self.home {
            Home::Heap(values) => values,
            #[cfg(target_os = "linux")]
            // SAFETY: the slab made this map, which began as zeros and gains only zeros when it
            // grows, and has written nothing to it but whole values of `T`.
            Home::Mapped(map) => unsafe { values_in(map) },
        };
        self.capacity = memory.len();
        self.start = NonNull::from(memory).cast();
        Ok(())
    }
}

/// The values that fit in `map`.
///
/// # Safety
/// `map` must be anonymous, and each value's place in it must hold zeros or a valid `T`.
#[cfg(target_os = "linux")]
unsafe fn values_in<T: Zeroable>(map: &mut memmap2::MmapMut) -> &mut [T] {
    const { assert!(align_of::<T>() <= 4096 && !std::mem::needs_drop::<T>()) };
    // SAFETY: an anonymous map starts on a page, which is aligned for `T`. The caller vouches for its
    // contents, `T` allows zeros, and the slice borrows the map exclusively.
    unsafe { std::slice::from_raw_parts_mut(map.as_mut_ptr().cast(), map.len() / size_of::<T>()) }
}

impl<T: Zeroable> Deref for Slab<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `start` begins `capacity` initialized values that `home` owns, and `len` is no more.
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

/// Asks for `value`, which need not be valid, to be brought into the cache.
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
