//! Implements the kernel's vector operations, [`Lanes`], for any CPU. A vector is a [`Band`] of
//! four plain 64-bit words.

use super::four;
use super::lanes::{Band, KernelJob, Lanes};
use super::look_up::{ByteTable, RuleBytes, step_by_look_up};

/// Defines [`Lanes`] methods that compute each lane separately, from its `word` and its index. It
/// uses `four!(i => value)`, which builds an array of the values for `i` from 0 to 3.
macro_rules! lanewise {
    ($($name:ident($parameter:ident: $type:ty) = |$word:ident, $i:pat_param| $value:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $parameter: $type) -> Self {
            Self(four!(i => { let ($word, $i) = (self.0[i], i); $value }))
        }
    )*};
}

impl Lanes for Band {
    /// Stepping one row by look-up costs about as much as this many simple operations, such as
    /// `and`.
    const LOOK_UP_COST: u32 = 600;

    #[inline(never)]
    fn call<J: KernelJob>(job: J) -> J::Output {
        job.run::<Self>()
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([word; 4])
    }

    #[inline(always)]
    fn from_bands(band: impl Fn(usize) -> Band) -> Self {
        band(0)
    }

    lanewise! {
        and(other: Self) = |word, i| word & other.0[i];
        or(other: Self) = |word, i| word | other.0[i];
        xor(other: Self) = |word, i| word ^ other.0[i];
        and_not(other: Self) = |word, i| word & !other.0[i];
        add(other: Self) = |word, i| word.wrapping_add(other.0[i]);
        // Each byte is replaced by its entry in `table`, or by 0 if it is 16 or more.
        shuffle(table: &[u8; 16]) = |word, _| {
            u64::from_ne_bytes(word.to_ne_bytes().map(|i| *table.get(usize::from(i)).unwrap_or(&0)))
        };
        shifted_east(cells: u32) = |word, _| word << cells;
        shifted_west(cells: u32) = |word, _| word >> cells;
    }

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        Self(four!(i => self.0[(i + 3) % 4]))
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        Self(four!(i => self.0[(i + 1) % 4]))
    }

    #[inline(always)]
    fn transpose(vectors: [Self; 4]) -> [Self; 4] {
        four!(i => Self(four!(j => vectors[j].0[i])))
    }

    #[inline(never)]
    fn look_up(rows: &mut [Self], rule: &RuleBytes) {
        step_by_look_up(rows, rule);
    }
}

impl ByteTable<Band> for RuleBytes {
    #[inline(always)]
    fn shift_in(&self, earlier_results: Band, index: Band, bit_index: Band) -> Band {
        const LOW_BITS: u64 = 0x0101_0101_0101_0101;
        // Replace each byte of `index` with that entry of the rule's table. Every index is already
        // below 64, so the `% 64` only spares the bounds check.
        let mut results = Band(four!(i => {
            u64::from_le_bytes(index.0[i].to_le_bytes().map(|index| self.0[usize::from(index % 64)]))
        }));
        // Move bit `bit_index` of each byte down to bit 0, by shifting 1, 2 and 4 places in the
        // bytes where `bit_index` has that bit set.
        for bit in 0..3 {
            // `chosen` is 0xff in those bytes, and the `xor_where` swaps in the shifted results
            // there.
            let chosen = Band(four!(i => (bit_index.0[i] >> bit & LOW_BITS) * 0xff));
            results = results.xor_where(chosen, results.xor(results.shifted_west(1 << bit)));
        }
        // Shift each byte of the earlier results down by one bit, and put the new result in its top
        // bit.
        earlier_results.shifted_west(1).or(results.and(Band::splat(LOW_BITS)).shifted_east(7))
    }
}
