//! Any rule at all, by looking up each cell. For one cell that is:
//!
//! ```text
//! verdicts = rule[upper row of three, middle row of three]    // one of 64 bytes
//! alive    = verdicts >> lower row of three & 1
//! ```
//!
//! A CPU looks up every byte of a vector at once, so a round serves one of the eight cells in each.

use super::lanes::Lanes;
use crate::rule::{Neighborhood, RuleTable};

/// Byte `8 * middle + upper` holds, at bit `lower`, the verdict on three rows of three cells whose
/// bit 0 is the west one.
#[derive(Clone)]
pub(crate) struct RuleBytes(pub(super) [u8; 64]);

impl RuleBytes {
    pub(super) fn new(table: &RuleTable) -> Self {
        let mirrored = |row: usize| (row as Neighborhood & 7).reverse_bits() >> 13;
        Self(std::array::from_fn(|index| {
            let upper_rows = mirrored(index) << 6 | mirrored(index / 8) << 3;
            (0..8)
                .map(|lower| u8::from(table.next_state(upper_rows | mirrored(lower))) << lower)
                .sum()
        }))
    }

    /// For a shuffle, whose table has 16 bytes and which gives zero for an index of 128 or more. Look
    /// up `index + 0x70 - 0x10 * i` in quarter `i` of these, and the xor of the four is the byte.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn quarters(&self) -> [u128; 4] {
        let [a, b, c, d]: [u128; 4] = bytemuck::cast(self.0);
        [a ^ b, b ^ c, c ^ d, d]
    }
}

/// Byte `i` is `1 << i`.
#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", target_feature = "simd128")))]
pub(super) const SINGLE_BITS: u64 = 0x8040_2010_0804_0201;

/// A rule's bytes, as one kind of CPU looks them up.
pub(super) trait ByteTable<L> {
    /// In each byte, halves `earlier`, which is even, and sets the top bit to bit `lower` of the
    /// rule's byte `index`.
    fn shift_in(&self, earlier: L, index: L, lower: L) -> L;
}

/// One generation of all but the first and last of at most 64 rows.
#[inline(always)]
pub(super) fn in_rounds<L: Lanes>(rows: &mut [L], table: &impl ByteTable<L>) {
    let (last, mut next) = (rows.len() - 1, [L::splat(0); 62]);
    let next = &mut next[..last - 1];
    round::<L, true>(rows, 0, table, next);
    for bit in 1..8 {
        round::<L, false>(rows, bit, table, next);
    }
    rows[1..last].copy_from_slice(next);
}

#[inline(always)]
fn round<L: Lanes, const FIRST: bool>(
    rows: &[L],
    bit: u32,
    table: &impl ByteTable<L>,
    next: &mut [L],
) {
    let (mut upper, mut middle) =
        (threes::<L, FIRST>(rows[0], bit), threes::<L, FIRST>(rows[1], bit));
    for (next, &row_below) in next.iter_mut().zip(&rows[2..]) {
        let lower = threes::<L, FIRST>(row_below, bit);
        *next = table.shift_in(*next, upper.or(middle.east(3)), lower);
        (upper, middle) = (middle, lower);
    }
}

/// In each byte, the cell at `bit` between its two sides.
#[inline(always)]
fn threes<L: Lanes, const FIRST: bool>(row: L, bit: u32) -> L {
    if FIRST { row.east(1) } else { row.west(bit - 1) }.and(L::splat(0x0707_0707_0707_0707))
}
