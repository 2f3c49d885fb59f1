//! Copies and compares rectangles of cells for the Larger than Life engine, a *strip* at a time. A
//! strip is 32 consecutive cells of a row, with a byte per cell, which is the size of a vector.
//!
//! A strip is always read whole and then masked, so every buffer needs [`STRIP`] bytes of padding
//! at its end. The loops over a strip have a fixed length, so the compiler turns them into single
//! vector instructions.

use crate::base::{Rect, Result, out_of_memory};
use crate::engine::kernel::Band;
use crate::rule::State;

/// The number of cells in a strip.
pub(super) const STRIP: usize = 32;

/// A reusable byte buffer that is aligned for fast vector loads. It is stored as `Band`s only for
/// their alignment.
#[derive(Default)]
pub(super) struct AlignedBuffer(Vec<Band>);

impl AlignedBuffer {
    /// Returns the bytes that a buffer allocates when it has to grow to `length`. The extra quarter
    /// lets it grow further without reallocating.
    pub(super) fn allocation_for(length: usize) -> u64 {
        length as u64 + length as u64 / 4
    }

    pub(super) fn bytes(&self) -> &[u8] {
        bytemuck::must_cast_slice(&self.0)
    }

    /// Returns the first `length` bytes, after growing the buffer if necessary. Their contents are
    /// arbitrary.
    pub(super) fn at_least(&mut self, length: usize) -> Result<&mut [u8]> {
        if self.bytes().len() < length {
            let bands = Self::allocation_for(length).div_ceil(size_of::<Band>() as u64) as usize;
            // Free the old allocation first, to lower the peak memory.
            self.0 = Vec::new();
            self.0.try_reserve_exact(bands).map_err(out_of_memory)?;
            self.0.resize(bands, Band::default());
        }
        Ok(&mut bytemuck::must_cast_slice_mut(&mut self.0)[..length])
    }
}

/// Returns the `N` items that start at index `at`.
#[inline(always)]
pub(super) fn array_at<T, const N: usize>(items: &[T], at: usize) -> &[T; N] {
    &items[at..at + N].as_chunks().0[0]
}

/// Returns the `N` items that start at index `at`, for writing.
#[inline(always)]
pub(super) fn array_at_mut<T, const N: usize>(items: &mut [T], at: usize) -> &mut [T; N] {
    &mut items[at..at + N].as_chunks_mut().0[0]
}

/// A view of a rectangle of cells. `cells` starts at the top-left cell, and each row starts `pitch`
/// after the previous one.
#[derive(Clone, Copy)]
pub(super) struct RowView<'a> {
    pub(super) cells: &'a [State],
    pub(super) pitch: usize,
}

impl RowView<'_> {
    /// Returns the strip that starts at column `x` of row `y`.
    #[inline(always)]
    fn strip(&self, x: usize, y: usize) -> &[State; STRIP] {
        array_at(self.cells, y * self.pitch + x)
    }
}

/// Returns a mask that is `0xff` for the first `width` cells of a strip, and 0 for the rest.
#[inline(always)]
fn mask(width: usize) -> [u8; STRIP] {
    const EDGE: [[u8; STRIP]; 2] = [[0xff; STRIP], [0; STRIP]];
    *array_at(EDGE.as_flattened(), STRIP.saturating_sub(width))
}

/// Copies a rectangle with the width and height of `rect` to the start of `to`, whose rows start
/// `pitch` apart.
#[inline(always)]
pub(super) fn copy(rect: Rect, from: RowView<'_>, to: &mut [State], pitch: usize) {
    let (width, height) = (rect.width() as usize, rect.height() as usize);
    for x in (0..width).step_by(STRIP) {
        let mask = mask(width - x);
        for y in 0..height {
            let new = *from.strip(x, y);
            let old = array_at_mut::<_, STRIP>(to, y * pitch + x);
            for at in 0..STRIP {
                // Takes the new state where the mask is set, and keeps the old one elsewhere.
                old[at] ^= (old[at] ^ new[at]) & mask[at];
            }
        }
    }
}

/// Compares two views of `rect`, which must be at most 64 cells high. Returns the bounding box and
/// the number of the cells that differ, or `None` if none do.
#[inline(always)]
pub(super) fn compare(rect: Rect, a: RowView<'_>, b: RowView<'_>) -> Option<(Rect, u32)> {
    let (width, height) = (rect.width() as usize, rect.height() as usize);
    // A bit for each row that differs, with the last row in the lowest bit.
    let mut rows = 0u64;
    let mut first_column = usize::MAX;
    let mut last_column = 0;
    let mut total = 0;
    for x in (0..width).step_by(STRIP) {
        let mask = mask(width - x);
        // The number of differences in each column of the strip. Subtracting `0xff` adds 1.
        let mut counts = [0u8; STRIP];
        let mut rows_of_strip = 0;
        for y in 0..height {
            let (a, b) = (a.strip(x, y), b.strip(x, y));
            let mut any = 0;
            for at in 0..STRIP {
                let differs = if a[at] == b[at] { 0 } else { mask[at] };
                counts[at] = counts[at].wrapping_sub(differs);
                any |= differs;
            }
            rows_of_strip = rows_of_strip << 1 | u64::from(any != 0);
        }
        if rows_of_strip != 0 {
            // Find the strip's first and last columns that differ, from the zero bits at each end
            // of `counts`. It is read as two halves of 128 bits, with 8 bits for each column.
            let [left, right] =
                bytemuck::must_cast::<_, [[u8; 16]; 2]>(counts).map(u128::from_le_bytes);
            let zeros_before =
                if left == 0 { 128 + right.trailing_zeros() } else { left.trailing_zeros() };
            let zeros_after =
                if right == 0 { 128 + left.leading_zeros() } else { right.leading_zeros() };
            first_column = first_column.min(x + zeros_before as usize / 8);
            last_column = x + STRIP - 1 - zeros_after as usize / 8;
            rows |= rows_of_strip;
            total += counts.iter().map(|&count| u32::from(count)).sum::<u32>();
        }
    }
    let corner =
        |x: usize, rows_below: u32| (rect.left() + x as i64, rect.bottom() - i64::from(rows_below));
    // The `?` returns if no row differs.
    let top_left = corner(first_column, rows.checked_ilog2()?);
    let bottom_right = corner(last_column, rows.trailing_zeros());
    Some((Rect::from_corners(top_left, bottom_right), total))
}
