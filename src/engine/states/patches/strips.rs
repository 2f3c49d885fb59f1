//! Copies and measures rectangles of cells, in strips that are one vector wide.
//!
//! A strip is read whole and then masked, so every buffer has [`STRIP`] spare bytes at its end. The loops over a
//! strip have a fixed length, which the compiler turns into single instructions.

use crate::base::{Rect, Result, out_of_memory};
use crate::engine::kernel::Band;
use crate::rule::State;

/// The cells across a strip.
pub(super) const STRIP: usize = 32;

/// Bytes to work in, which start where a vector can be read most quickly.
#[derive(Default)]
pub(super) struct Buffer(Vec<Band>);

impl Buffer {
    /// The bytes that a buffer allocates when it has to grow to `length`.
    pub(super) fn room_for(length: usize) -> u64 {
        length as u64 + length as u64 / 4
    }

    pub(super) fn bytes(&self) -> &[u8] {
        bytemuck::must_cast_slice(&self.0)
    }

    /// Returns the first `length` bytes, which may hold anything.
    pub(super) fn at_least(&mut self, length: usize) -> Result<&mut [u8]> {
        if self.bytes().len() < length {
            let bands = Self::room_for(length).div_ceil(size_of::<Band>() as u64) as usize;
            // Freeing the old bytes first keeps the peak down.
            self.0 = Vec::new();
            self.0.try_reserve_exact(bands).map_err(out_of_memory)?;
            self.0.resize(bands, Band::default());
        }
        Ok(&mut bytemuck::must_cast_slice_mut(&mut self.0)[..length])
    }
}

/// The `N` items of `items` from `at`.
#[inline(always)]
pub(super) fn array_at<T, const N: usize>(items: &[T], at: usize) -> &[T; N] {
    &items[at..at + N].as_chunks().0[0]
}

#[inline(always)]
pub(super) fn array_at_mut<T, const N: usize>(items: &mut [T], at: usize) -> &mut [T; N] {
    &mut items[at..at + N].as_chunks_mut().0[0]
}

/// Cells in rows that start `pitch` apart, from the top-left of some rectangle.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) cells: &'a [State],
    pub(super) pitch: usize,
}

impl Rows<'_> {
    #[inline(always)]
    fn strip(&self, x: usize, y: usize) -> &[State; STRIP] {
        array_at(self.cells, y * self.pitch + x)
    }
}

/// All ones for each of the first `width` cells of a strip.
#[inline(always)]
fn mask(width: usize) -> [u8; STRIP] {
    const EDGE: [[u8; STRIP]; 2] = [[0xff; STRIP], [0; STRIP]];
    *array_at(EDGE.as_flattened(), STRIP.saturating_sub(width))
}

/// Copies a rectangle of the size of `rect` into rows that start `pitch` apart.
#[inline(always)]
pub(super) fn copy(rect: Rect, from: Rows<'_>, to: &mut [State], pitch: usize) {
    let (width, height) = (rect.width() as usize, rect.height() as usize);
    for x in (0..width).step_by(STRIP) {
        let mask = mask(width - x);
        for y in 0..height {
            let new = *from.strip(x, y);
            let old = array_at_mut::<_, STRIP>(to, y * pitch + x);
            for at in 0..STRIP {
                old[at] ^= (old[at] ^ new[at]) & mask[at];
            }
        }
    }
}

/// The box around the cells of `rect` in which two sets of rows differ, and how many they are. `rect` is at most
/// 64 cells high.
#[inline(always)]
pub(super) fn differences(rect: Rect, a: Rows<'_>, b: Rows<'_>) -> Option<(Rect, u32)> {
    let (width, height) = (rect.width() as usize, rect.height() as usize);
    // A bit for each row that differs, with the last row in the lowest bit.
    let mut rows = 0u64;
    let mut columns = [usize::MAX, 0];
    let mut total = 0;
    for x in (0..width).step_by(STRIP) {
        let mask = mask(width - x);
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
            let [left, right] =
                bytemuck::must_cast::<_, [[u8; 16]; 2]>(counts).map(u128::from_le_bytes);
            let before =
                if left == 0 { 128 + right.trailing_zeros() } else { left.trailing_zeros() };
            let after = if right == 0 { 128 + left.leading_zeros() } else { right.leading_zeros() };
            columns[0] = columns[0].min(x + before as usize / 8);
            columns[1] = x + STRIP - 1 - after as usize / 8;
            rows |= rows_of_strip;
            total += counts.iter().map(|&count| u32::from(count)).sum::<u32>();
        }
    }
    let corner =
        |x: usize, rows_below: u32| (rect.left() + x as i64, rect.bottom() - i64::from(rows_below));
    let top = rows.checked_ilog2()?;
    Some((
        Rect::from_corners(corner(columns[0], top), corner(columns[1], rows.trailing_zeros())),
        total,
    ))
}
