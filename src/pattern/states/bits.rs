//! Converts between an 8x8 block of states and its bit planes.
//!
//! *Bit plane* n is a `u64` with one bit for each cell, set if that cell's state has bit n set. A
//! row of eight states is handled as one `u64`, with a byte for each cell.

use super::StateBlock;

/// Returns the bit plane of `block` for `bit`.
#[inline]
pub(crate) fn plane(block: &StateBlock, bit: u32) -> u64 {
    gather(block, |row| row >> bit)
}

/// Returns a bit for each cell of `block`, set if the cell is not in state 0.
#[inline]
pub(crate) fn occupied(block: &StateBlock) -> u64 {
    const LOW_SEVEN: u64 = 0x7f * LOW_BITS;
    // Adding 0x7f carries into a byte's high bit if any of its low seven bits is set.
    gather(block, |row| (((row & LOW_SEVEN) + LOW_SEVEN) | row) >> 7)
}

/// The lowest bit of each byte.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// Applies `map_row` to each row, and packs the lowest bit of each resulting byte into a bit plane.
#[inline]
fn gather(block: &StateBlock, map_row: impl Fn(u64) -> u64) -> u64 {
    // Multiplying by this moves the lowest bit of byte n to bit 56 + n.
    const PACK: u64 = 0x0102_0408_1020_4080;
    let (rows, _) = block.as_chunks();
    u64::from_le_bytes(std::array::from_fn(|row| {
        let low_bits = map_row(u64::from_le_bytes(rows[row])) & LOW_BITS;
        (low_bits.wrapping_mul(PACK) >> 56) as u8
    }))
}

/// Builds a block of states from its bit planes, given from the lowest bit up.
#[inline]
pub(crate) fn block_of_planes(planes: impl Iterator<Item = u64>) -> StateBlock {
    let mut rows = [0u64; 8];
    for (bit, plane) in planes.enumerate() {
        for (row, cells) in rows.iter_mut().zip(plane.to_le_bytes()) {
            // Copy `cells` to all eight bytes, and keep only bit n in byte n.
            let own_bits = (u64::from(cells) * LOW_BITS) & 0x8040_2010_0804_0201;
            // Turn each nonzero byte into 1, and shift that to this plane's bit.
            *row |= ((own_bits + 0x7f * LOW_BITS) >> 7 & LOW_BITS) << bit;
        }
    }
    bytemuck::must_cast(rows.map(u64::to_le_bytes))
}
