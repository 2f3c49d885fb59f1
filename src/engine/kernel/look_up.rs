//! Steps any two-state rule by looking up each cell's neighborhood in a table. For one cell, that
//! is:
//!
//! ```text
//! results = rule[8 * middle + upper]    // one of 64 bytes
//! alive   = (results >> lower) & 1
//! ```
//!
//! `upper`, `middle` and `lower` are the neighborhood's rows, each a number of three bits.
//!
//! A vector instruction looks up every byte of a vector at once. The cells are packed eight to a
//! byte, so a generation takes eight *rounds*, each of which handles one cell in every byte.

use super::lanes::Lanes;
use crate::rule::{Neighborhood, TwoStateTable};

/// A rule as a table of 64 bytes. Bit `lower` of byte `8 * middle + upper` is the next state of the
/// neighborhood with those three rows. Each row is three bits, with the west cell in bit 0.
#[derive(Clone)]
pub(crate) struct RuleBytes(pub(super) [u8; 64]);

impl RuleBytes {
    pub(super) fn new(table: &TwoStateTable) -> Self {
        // A `Neighborhood` has the west cell in the high bit of each row, so reverse the low three
        // bits.
        let mirrored =
            |row: usize| (row as Neighborhood & 0b111).reverse_bits() >> (Neighborhood::BITS - 3);
        Self(std::array::from_fn(|index| {
            let upper_and_middle = mirrored(index) << 6 | mirrored(index / 8) << 3;
            (0..8)
                .map(|lower| {
                    u8::from(table.next_state(upper_and_middle | mirrored(lower))) << lower
                })
                .sum()
        }))
    }

    /// Returns the table as four tables of 16 bytes, for a shuffle instruction that uses the low
    /// four bits of an index and gives zero for an index of 128 or more.
    ///
    /// To read byte `index`, look up `index + 0x70 - 0x10 * i` in each quarter `i`, and xor the
    /// four results. The lookup gives zero in the quarters before the one that holds the byte. Each
    /// quarter is stored xored with the next, so the later quarters cancel out.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn quarters(&self) -> [u128; 4] {
        let [a, b, c, d]: [u128; 4] = bytemuck::cast(self.0);
        [a ^ b, b ^ c, c ^ d, d]
    }
}

/// A table in which byte `i` is `1 << i`.
#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", target_feature = "simd128")))]
pub(super) const SINGLE_BITS: u64 = 0x8040_2010_0804_0201;

/// A [`RuleBytes`] table, in the form that one instruction set looks up.
pub(super) trait ByteTable<L> {
    /// Does one round for one row. Shifts each byte of `earlier_results`, which come from the
    /// earlier rounds, right by one bit, and sets its top bit to bit `bit_index` of the rule's byte
    /// `index`. The low bit of each byte of `earlier_results` must be 0.
    fn shift_in(&self, earlier_results: L, index: L, bit_index: L) -> L;
}

/// Advances all but the first and last of at most 64 rows by one generation.
#[inline(always)]
pub(super) fn step_by_look_up<L: Lanes>(rows: &mut [L], table: &impl ByteTable<L>) {
    let last = rows.len() - 1;
    // The new rows, which leave out the first and the last.
    let mut next = [L::splat(0); 62];
    let next = &mut next[..last - 1];
    look_up_round::<L, true>(rows, 0, table, next);
    for bit in 1..8 {
        look_up_round::<L, false>(rows, bit, table, next);
    }
    rows[1..last].copy_from_slice(next);
}

/// Computes the cell at `bit` of every byte, and shifts it into the top of the same byte of `next`.
/// `FIRST` is whether `bit` is 0.
#[inline(always)]
fn look_up_round<L: Lanes, const FIRST: bool>(
    rows: &[L],
    bit: u32,
    table: &impl ByteTable<L>,
    next: &mut [L],
) {
    let mut upper = cell_triples::<L, FIRST>(rows[0], bit);
    let mut middle = cell_triples::<L, FIRST>(rows[1], bit);
    for (next, &row_below) in next.iter_mut().zip(&rows[2..]) {
        let lower = cell_triples::<L, FIRST>(row_below, bit);
        // Each byte of the index is `8 * middle + upper`, since a shift east by 3 multiplies by 8.
        let index = upper.or(middle.shifted_east(3));
        *next = table.shift_in(*next, index, lower);
        upper = middle;
        middle = lower;
    }
}

/// Returns three cells in the low bits of each byte: the west neighbor of that byte's cell at
/// `bit`, the cell itself, and its east neighbor.
#[inline(always)]
fn cell_triples<L: Lanes, const FIRST: bool>(row: L, bit: u32) -> L {
    let shifted = if FIRST { row.shifted_east(1) } else { row.shifted_west(bit - 1) };
    shifted.and(L::splat(0x0707_0707_0707_0707))
}
