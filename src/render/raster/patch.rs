//! A *patch* is a block of 9 by 9 pixels, stored as the bits of one integer. It holds the drawing
//! of a quadtree square up to 8 pixels wide, so that the drawing can be cached and copied to the
//! screen at once.
//!
//! A square of *level* `n` is 2^`n` cells wide. A *leaf* is a square of 8 by 8 cells, stored in a
//! `u64` with one byte for each row.

use super::pixel_edge::PartMask;

/// A patch holds a square that is up to this many levels larger than a pixel.
pub(super) const PATCH_LEVELS: u32 = 3;

/// The width of a patch in pixels. A square that is not aligned with the pixel grid overlaps one
/// extra pixel.
const STRIDE: u32 = (1 << PATCH_LEVELS) + 1;

/// The pixels that one row of a leaf lights, indexed by `[scale - 1][inset][row]`. A pixel is
/// 2^`scale` cells wide, the leaf starts `inset` cells into its first pixel, and `row` holds the
/// eight cells.
static ROW_PIXELS: [[[u8; 256]; 4]; 2] = {
    let mut table = [[[0; 256]; 4]; 2];
    let mut index = 0;
    while index < 2 * 4 * 256 * 8 {
        // One `while` loop stands for four nested loops, with their counters packed in `index`.
        let scale_index = index >> 13;
        let inset = index >> 11 & 3;
        let row = index >> 3 & 255;
        let cell = index & 7;
        let is_alive = row as u8 >> cell & 1;
        let pixel = (inset + cell) >> (scale_index + 1);
        table[scale_index][inset][row] |= is_alive << pixel;
        index += 1;
    }
    table
};

/// A block of pixels. Bit `STRIDE * row + column` is set if that pixel is lit.
#[derive(Clone, Copy, Default)]
pub(super) struct PixelPatch(u128);

impl PixelPatch {
    pub(super) const SIDE: usize = STRIDE as usize;

    /// Returns the patch of a pixel-sized square. Such a square can overlap two by two pixels, and
    /// `parts` says which of them are lit.
    #[inline]
    pub(super) fn of_parts(parts: PartMask) -> Self {
        let (top_row, bottom_row) = (u32::from(parts & 0b11), u32::from(parts >> 2));
        Self((top_row | bottom_row << STRIDE).into())
    }

    /// Returns the patch of a leaf, where a pixel is 2^`scale` cells wide and `scale` is 1 or 2.
    /// The leaf starts `across` cells right of its first pixel's top-left corner, and `down` cells
    /// below that corner.
    #[inline]
    pub(super) fn of_leaf(bits: u64, scale: u32, [across, down]: [u32; 2]) -> Self {
        let pixels = &ROW_PIXELS[scale as usize - 1][across as usize];
        let rows = (0..8).map(|row| {
            let cells = (bits >> (8 * row)) as u8;
            let pixel_row = (down + row) >> scale;
            u64::from(pixels[usize::from(cells)]) << (STRIDE * pixel_row)
        });
        Self(rows.fold(0, |all, row| all | row).into())
    }

    /// Combines the patches of four quadrants, each of which is `side` pixels wide.
    #[inline]
    pub(super) fn join([nw, ne, sw, se]: [Self; 4], side: u32) -> Self {
        Self(nw.0 | ne.0 << side | (sw.0 | se.0 << side) << (STRIDE * side))
    }

    #[inline]
    pub(super) fn lit_count(self) -> u32 {
        self.0.count_ones()
    }

    /// Returns the pixels of one row, with the leftmost in bit 0.
    #[inline]
    pub(super) fn row(self, row: usize) -> u32 {
        (self.0 >> (Self::SIDE * row)) as u32 % (1 << STRIDE)
    }

    /// Calls `light` with the column and row of each lit pixel.
    #[inline]
    pub(super) fn for_each(self, mut light: impl FnMut(usize, usize)) {
        // Go through the low and then the high 64 bits.
        for (first, mut bits) in [(0, self.0 as u64), (64, (self.0 >> 64) as u64)] {
            while bits != 0 {
                let bit = (first + bits.trailing_zeros()) as u8;
                light((bit % STRIDE as u8).into(), (bit / STRIDE as u8).into());
                bits &= bits - 1;
            }
        }
    }
}
