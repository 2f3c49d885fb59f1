//! Between a block of states and its bit planes.

use super::StateBlock;

/// The cells of a block whose states have `bit`.
#[inline]
pub(crate) fn plane(block: &StateBlock, bit: u32) -> u64 {
    gather(block, |row| row >> bit)
}

/// The cells of a block that are not in state 0.
#[inline]
pub(crate) fn occupied(block: &StateBlock) -> u64 {
    const LOW_SEVEN: u64 = 0x7f * LOW_BITS;
    gather(block, |row| (((row & LOW_SEVEN) + LOW_SEVEN) | row) >> 7)
}

const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// The low bit of each byte that `bits` makes of each row.
#[inline]
fn gather(block: &StateBlock, bits: impl Fn(u64) -> u64) -> u64 {
    let rows = block.as_chunks().0;
    u64::from_le_bytes(std::array::from_fn(|row| {
        ((bits(u64::from_le_bytes(rows[row])) & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56)
            as u8
    }))
}

/// The block that has these bit planes, from the lowest.
#[inline]
pub(crate) fn block_of_planes(planes: impl Iterator<Item = u64>) -> StateBlock {
    let mut rows = [0u64; 8];
    for (bit, plane) in planes.enumerate() {
        for (row, cells) in rows.iter_mut().zip(plane.to_le_bytes()) {
            let own_bits = (u64::from(cells) * LOW_BITS) & 0x8040_2010_0804_0201;
            *row |= ((own_bits + 0x7f * LOW_BITS) >> 7 & LOW_BITS) << bit;
        }
    }
    bytemuck::must_cast(rows.map(u64::to_le_bytes))
}
