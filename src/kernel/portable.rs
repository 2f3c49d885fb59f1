//! Lanes as plain 64-bit words, for any CPU.

use super::eight;
use super::lanes::{Job, Lanes, Words};

/// Defines methods that treat each lane alone.
macro_rules! lanewise {
    ($($name:ident($($parameter:ident: $type:ty)?) = |$word:ident, $i:pat_param| $value:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($parameter: $type)?) -> Self {
            Self(eight!(i => { let ($word, $i) = (self.0[i], i); $value }))
        }
    )*};
}

impl Lanes for Words {
    #[inline(never)]
    fn call<J: Job>(job: J) -> J::Output {
        job.run::<Self>()
    }

    #[inline(always)]
    fn load(words: &Words) -> Self {
        *words
    }

    #[inline(always)]
    fn store(self) -> Words {
        self
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([word; 8])
    }

    lanewise! {
        and(other: Self) = |word, i| word & other.0[i];
        or(other: Self) = |word, i| word | other.0[i];
        xor(other: Self) = |word, i| word ^ other.0[i];
        and_not(other: Self) = |word, i| word & !other.0[i];
        add(other: Self) = |word, i| word.wrapping_add(other.0[i]);
        east(cells: u32) = |word, _| word << cells;
        west(cells: u32) = |word, _| word >> cells;
        count_ones() = |word, _| word.count_ones().into();
    }

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        Self(eight!(i => self.0[(i + 7) % 8]))
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        Self(eight!(i => self.0[(i + 1) % 8]))
    }

    #[inline(always)]
    fn transpose(vectors: [Self; 8]) -> [Self; 8] {
        eight!(i => Self(eight!(j => vectors[j].0[i])))
    }

    #[inline(always)]
    fn intersects(self, other: Self) -> bool {
        self.and(other).0.into_iter().fold(0, |any, word| any | word) != 0
    }
}
