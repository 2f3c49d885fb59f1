//! Writes *lit* pixels (those that cover a live cell) into the caller's buffer, magnifying them if
//! the view is zoomed in. It can also write a [`PixelPatch`], a small square of pixels, at once.

use std::hint::select_unpredictable;

use super::patch::PixelPatch;

/// With at least this many lit pixels, writing every pixel of a patch is faster than finding the
/// lit ones.
const MIN_DENSE_PATCH_PIXELS: u32 = 16;

/// The caller's pixel buffer, row by row, which has already been filled with the value for an unlit
/// pixel.
pub(in crate::render) struct Screen<'a, P> {
    pub(in crate::render) pixels: &'a mut [P],
    /// The number of pixels in a row of the buffer.
    pub(in crate::render) width: usize,
    /// The value to write for a lit pixel.
    pub(in crate::render) live: P,
    /// The width in pixels of the square that [`Self::light`] fills. It is 1 unless the view is
    /// zoomed in.
    pub(in crate::render) magnification: usize,
}

impl<P: Copy> Screen<'_, P> {
    /// Lights one pixel, or its whole square if the view is zoomed in. `x` and `y` are coordinates
    /// before magnification.
    #[inline]
    pub(super) fn light(&mut self, x: usize, y: usize) {
        let Self { width, live, magnification, .. } = *self;
        if magnification == 1 {
            self.pixels[y * width + x] = live;
            return;
        }
        for row in self.pixels[y * magnification * width..].chunks_mut(width).take(magnification) {
            for pixel in row[x * magnification..].iter_mut().take(magnification) {
                *pixel = live;
            }
        }
    }

    /// Draws a patch with its top-left pixel at (`x`, `y`). All its lit pixels must be visible, and
    /// the view must be zoomed out.
    #[inline]
    pub(super) fn paint(&mut self, x: usize, y: usize, patch: PixelPatch) {
        let Self { width, live, .. } = *self;
        let pixels = &mut self.pixels[y * width + x..];
        // The distance in the buffer from the patch's first pixel to just past its last.
        let span = (PixelPatch::SIDE as u64 - 1) * width as u64 + PixelPatch::SIDE as u64;
        // The loop further down touches every pixel of the patch, writing the old value back where
        // the patch is unlit, so it needs the whole patch to fit in the buffer.
        if patch.lit_count() < MIN_DENSE_PATCH_PIXELS || (pixels.len() as u64) < span {
            return patch.for_each(|column, row| pixels[row * width + column] = live);
        }
        for row in 0..PixelPatch::SIDE {
            let bits = patch.row(row);
            for (column, pixel) in pixels[row * width..][..PixelPatch::SIDE].iter_mut().enumerate()
            {
                *pixel = select_unpredictable(bits & 1 << column != 0, live, *pixel);
            }
        }
    }
}
