//! A bit set of bands, across all the strips of all the boards. The parent module defines these
//! terms: a strip is a tall slice of a board, and a band is four rows of a strip.

use std::ops::Range;

use super::{BandMask, TOTAL_STRIPS};

/// The first of the 64 bands in the middle of a strip.
pub(super) const FIRST_MIDDLE_BAND: u32 = BandMask::BITS / 4;

/// The indexes of the two halves of a [`BandSet`].
pub(super) const MIDDLE_HALF: usize = 0;
const OUTER_HALF: usize = 1;

/// The length of the arrays that are indexed by strip. It is a power of two, so
/// `strip % STRIP_SLOTS` is cheaper than a bounds check.
const STRIP_SLOTS: usize = 64;
const _: () = assert!(TOTAL_STRIPS <= STRIP_SLOTS);

/// A set of bands, with 128 bits for each strip.
///
/// Nearly all activity is in the middle 64 bands of a strip. So those share one word (the *middle
/// half*), and the other bands share another (the *outer half*), which is usually zero.
pub(super) struct BandSet {
    /// Indexed by half and then by strip. The middle half has bands 32 to 95. A word of the outer
    /// half has bands 96 to 127 in its low 32 bits, and bands 0 to 31 in its high 32 bits.
    words: [[u64; STRIP_SLOTS]; 2],
}

impl BandSet {
    pub(super) const EMPTY: Self = Self { words: [[0; STRIP_SLOTS]; 2] };

    /// Returns the word for one half of a strip: [`MIDDLE_HALF`] or [`OUTER_HALF`].
    #[inline(always)]
    pub(super) fn word(&mut self, half: usize, strip: usize) -> &mut u64 {
        &mut self.words[half][strip % STRIP_SLOTS]
    }

    /// Returns the index within its strip of the band that `bit` of a word of this `half` stands
    /// for.
    #[inline(always)]
    pub(super) fn band_at(half: usize, bit: u32) -> u32 {
        (FIRST_MIDDLE_BAND + u64::BITS * half as u32 + bit) % BandMask::BITS
    }

    /// Returns, for each half, a mask of the strips that have any band of that half in the set.
    #[inline(always)]
    pub(super) fn strips(&self) -> [u64; 2] {
        let mut strips = [0; 2];
        for (strips, words) in strips.iter_mut().zip(&self.words) {
            for (strip, &word) in words.iter().enumerate() {
                *strips |= u64::from(word != 0) << strip;
            }
        }
        strips
    }

    /// Returns the bands of `strip` that are in the set.
    #[inline(always)]
    pub(super) fn of(&self, strip: usize) -> BandMask {
        let [middle, outer] =
            self.words.each_ref().map(|words| BandMask::from(words[strip % STRIP_SLOTS]));
        (middle | outer << u64::BITS).rotate_left(FIRST_MIDDLE_BAND)
    }

    /// Returns whether any band of these strips is in the set.
    #[inline]
    pub(super) fn has_any_in(&self, strips: Range<usize>) -> bool {
        let [middle, outer] = self.words.each_ref().map(|words| &words[strips.clone()]);
        middle.iter().zip(outer).fold(0, |all, (middle, outer)| all | middle | outer) != 0
    }

    #[inline(always)]
    pub(super) fn add(&mut self, strip: usize, bands: BandMask) {
        let bands = bands.rotate_right(FIRST_MIDDLE_BAND);
        *self.word(MIDDLE_HALF, strip) |= bands as u64;
        *self.word(OUTER_HALF, strip) |= (bands >> u64::BITS) as u64;
    }

    #[inline(always)]
    pub(super) fn add_all(&mut self, other: &Self) {
        for (word, more) in self.words.as_flattened_mut().iter_mut().zip(other.words.as_flattened())
        {
            *word |= more;
        }
    }

    /// Removes the bands of a strip, and returns them.
    #[inline(always)]
    pub(super) fn take(&mut self, strip: usize) -> BandMask {
        let bands = self.of(strip);
        *self.word(MIDDLE_HALF, strip) = 0;
        *self.word(OUTER_HALF, strip) = 0;
        bands
    }
}
