//! A set of the bands of all the strips.

use std::ops::Range;

use super::{ALL_STRIPS, Bands};

/// The first of the 64 bands in the middle of a strip.
pub(super) const FIRST_MIDDLE_BAND: u32 = Bands::BITS / 4;

/// A place for each bit of a `u64`, so that an index is quicker to reduce than to check.
const PLACES: usize = 64;
const _: () = assert!(ALL_STRIPS <= PLACES);

/// Nearly all that happens is in the middle half of a strip, so those bands have a word of their own.
pub(super) struct BandSet {
    /// For each strip, the middle bands; and then for each strip, the bands below those and the bands above them.
    words: [[u64; PLACES]; 2],
}

impl BandSet {
    pub(super) const EMPTY: Self = Self { words: [[0; PLACES]; 2] };

    #[inline(always)]
    pub(super) fn word(&mut self, half: usize, strip: usize) -> &mut u64 {
        &mut self.words[half][strip % PLACES]
    }

    /// The band that a `bit` of a word stands for.
    #[inline(always)]
    pub(super) fn band_at(half: usize, bit: u32) -> u32 {
        (FIRST_MIDDLE_BAND + u64::BITS * half as u32 + bit) % Bands::BITS
    }

    /// For each half, a bit for each strip that has a band there.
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

    #[inline(always)]
    pub(super) fn of(&self, strip: usize) -> Bands {
        let [middle, outer] = self.words.each_ref().map(|words| Bands::from(words[strip % PLACES]));
        (middle | outer << u64::BITS).rotate_left(FIRST_MIDDLE_BAND)
    }

    #[inline]
    pub(super) fn has_any_in(&self, strips: Range<usize>) -> bool {
        let [middle, outer] = self.words.each_ref().map(|words| &words[strips.clone()]);
        middle.iter().zip(outer).fold(0, |all, (middle, outer)| all | middle | outer) != 0
    }

    #[inline(always)]
    pub(super) fn add(&mut self, strip: usize, bands: Bands) {
        let bands = bands.rotate_right(FIRST_MIDDLE_BAND);
        *self.word(0, strip) |= bands as u64;
        *self.word(1, strip) |= (bands >> u64::BITS) as u64;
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
    pub(super) fn take(&mut self, strip: usize) -> Bands {
        let bands = self.of(strip);
        *self.word(0, strip) = 0;
        *self.word(1, strip) = 0;
        bands
    }
}
