//! Builds the tree of a few blocks without hash tables, which would cost more than the rest of the work.
//!
//! The blocks are sorted into the order in which a walk from the root meets them. The four quarters of a node
//! are then side by side at every level. Numbering each distinct square as it is first met gives the very
//! numbers that [`TreeBuilder::finish`](super::TreeBuilder::finish) would.

use super::{Block, EMPTY, NodeId, Tree};

/// With more blocks than this, searching a list for equal squares is slower than hashing.
pub(super) const FEW_BLOCKS: usize = 32;

/// The most levels above the leaves. A block's place then fits in 32 bits.
const MOST_LEVELS: u32 = 16;

/// The tree of `blocks`, which may overlap but must not be empty squares. Returns `None` if they are too many or
/// too far from the origin.
#[inline]
pub(super) fn small_tree(blocks: &[Block]) -> Option<Tree> {
    if blocks.is_empty() || blocks.len() > FEW_BLOCKS {
        return None;
    }
    let magnitude = |line: i64| line ^ line >> 63;
    let reach = blocks.iter().fold(0, |all, block| all | magnitude(block.x) | magnitude(block.y));
    let depth = i64::BITS + 1 - reach.leading_zeros();
    if depth > MOST_LEVELS {
        return None;
    }

    // Each square is its place in the high half of a word, and a number in the low half. At first that is the
    // index of its block, and later its id.
    let mut squares = [0u64; FEW_BLOCKS];
    let mut squares = &mut squares[..blocks.len()];
    let from_corner = |line: i64| spread((line + (1 << (depth - 1))) as u64);
    for (index, (square, block)) in (0..).zip(squares.iter_mut().zip(blocks)) {
        *square = (from_corner(block.y) << 1 | from_corner(block.x)) << 32 | index;
    }
    squares.sort_unstable();

    let leaves =
        join(&mut squares, 0, |bits: &mut u64, _, index| *bits |= blocks[index as usize].bits);
    let level =
        |_| join(&mut squares, 2, |quarters: &mut [NodeId; 4], place, id| quarters[place % 4] = id);
    Some(Tree { leaves, levels: (0..depth).map(level).collect() })
}

/// Replaces each run of squares whose places differ only in their lowest `bits` by one square, and returns the
/// distinct values of the new squares. `add` adds a square's place and number to a value.
#[inline]
fn join<T: Copy + Default + Eq>(
    squares: &mut &mut [u64],
    bits: u32,
    add: impl Fn(&mut T, usize, NodeId),
) -> Vec<T> {
    const { assert!(EMPTY == 0) };
    let mut values = Vec::with_capacity(squares.len() + 1);
    values.push(T::default());
    let mut joined = 0;
    let mut value = T::default();
    for index in 0..squares.len() {
        let place = squares[index] >> 32;
        add(&mut value, place as usize, squares[index] as NodeId);
        if squares.get(index + 1).is_none_or(|next| next >> 32 >> bits != place >> bits) {
            let id = values.iter().position(|known| *known == value).unwrap_or_else(|| {
                values.push(value);
                values.len() - 1
            });
            squares[joined] = place >> bits << 32 | id as u64;
            joined += 1;
            value = T::default();
        }
    }
    *squares = &mut std::mem::take(squares)[..joined];
    values
}

/// Moves each of the low 16 bits to twice its position.
#[inline]
fn spread(bits: u64) -> u64 {
    let bits = (bits | bits << 8) & 0x00ff_00ff;
    let bits = (bits | bits << 4) & 0x0f0f_0f0f;
    let bits = (bits | bits << 2) & 0x3333_3333;
    (bits | bits << 1) & 0x5555_5555
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::{Allowance, Limits};
    use crate::pattern::tree::BlockWriter;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(256))]

        /// There are few values and places, so that many squares are equal and many blocks overlap.
        #[test]
        fn the_tree_is_the_one_that_hashing_gives(
            blocks in prop::collection::vec((-4..4i64, -4..4i64, 1..4u64), 1..=FEW_BLOCKS),
            scale in 0..14u32,
        ) {
            let blocks = blocks.into_iter().map(|(x, y, bits)| Block { x: x << scale, y, bits });
            let blocks = Vec::from_iter(blocks);
            let mut writer = BlockWriter::new(&Allowance::unmetered(&Limits::none()));
            for &block in &blocks {
                writer.push(block)?;
            }
            prop_assert!(small_tree(&blocks) == Some(writer.finish_by_hashing()?));
        }
    }
}
