//! A fast way to build the quadtree of a few blocks (8x8 leaves with positions). It avoids hash
//! tables, which would cost more than the rest of the work.
//!
//! Each block gets a *Morton code*: the bits of its y and x, interleaved. Sorting by that code puts
//! the blocks in depth-first order, so the four quadrants of any node are adjacent, and dropping
//! the lowest two bits of a code gives the parent's code. Each distinct node is numbered when it
//! first appears, which yields the same ids as [`TreeBuilder::finish`](super::TreeBuilder::finish).

use super::{Block, EMPTY, NodeId, Tree};

/// The most blocks that [`small_tree`] accepts. With more, a linear search for equal nodes is
/// slower than hashing.
pub(super) const MAX_SMALL_TREE_BLOCKS: usize = 32;

/// The most levels that a small tree has above its leaves. A Morton code then fits in 32 bits.
const MAX_DEPTH: u32 = 16;

/// Builds the tree of `blocks`, which may overlap but must each have a live cell. Returns `None` if
/// there are no blocks, too many, or any too far from the origin.
#[inline]
pub(super) fn small_tree(blocks: &[Block]) -> Option<Tree> {
    if blocks.is_empty() || blocks.len() > MAX_SMALL_TREE_BLOCKS {
        return None;
    }
    // The depth is the number of bits that the largest coordinate needs, including its sign.
    // `magnitude` inverts a negative number, so that its leading ones become zeros.
    let magnitude = |coordinate: i64| coordinate ^ coordinate >> 63;
    let used_bits =
        blocks.iter().fold(0, |all, block| all | magnitude(block.x) | magnitude(block.y));
    let depth = i64::BITS + 1 - used_bits.leading_zeros();
    if depth > MAX_DEPTH {
        return None;
    }

    // Each word describes one square. Its high half is the Morton code. Its low half starts as an
    // index into `blocks`, and becomes a node id after the first merge.
    let mut squares = [0u64; MAX_SMALL_TREE_BLOCKS];
    let mut squares = &mut squares[..blocks.len()];
    // Coordinates are measured from the root's top-left corner, so that none is negative.
    let morton_bits = |coordinate: i64| spread_bits((coordinate + (1 << (depth - 1))) as u64);
    for (index, (square, block)) in (0..).zip(squares.iter_mut().zip(blocks)) {
        *square = (morton_bits(block.y) << 1 | morton_bits(block.x)) << 32 | index;
    }
    squares.sort_unstable();

    // Blocks with equal codes merge into a leaf. Then, once for each level, nodes whose codes
    // differ only in the lowest two bits merge into their parent.
    let leaves = merge_groups(&mut squares, 0, |bits: &mut u64, _, index| {
        *bits |= blocks[index as usize].bits
    });
    let build_level = |_| {
        merge_groups(&mut squares, 2, |quadrants: &mut [NodeId; 4], code, id| {
            quadrants[code % 4] = id
        })
    };
    Some(Tree { leaves, levels: (0..depth).map(build_level).collect() })
}

/// Builds one level of the tree, and returns its distinct values, indexed by id.
///
/// Each group of `squares` whose Morton codes differ only in the lowest `dropped_bits` bits is
/// replaced by one square. `add` folds a member of the group into the new square's value, given the
/// member's code and the low half of its word.
#[inline]
fn merge_groups<T: Copy + Default + Eq>(
    squares: &mut &mut [u64],
    dropped_bits: u32,
    add: impl Fn(&mut T, usize, NodeId),
) -> Vec<T> {
    // The default value is all zeros, which is the empty leaf or node. It always gets id 0.
    const { assert!(EMPTY == 0) };
    let mut values = Vec::with_capacity(squares.len() + 1);
    values.push(T::default());
    let mut merged_count = 0;
    let mut value = T::default();
    for index in 0..squares.len() {
        let code = squares[index] >> 32;
        add(&mut value, code as usize, squares[index] as NodeId);
        let merged_code = code >> dropped_bits;
        let is_last_of_group =
            squares.get(index + 1).is_none_or(|next| next >> 32 >> dropped_bits != merged_code);
        if is_last_of_group {
            let id = values.iter().position(|known| *known == value).unwrap_or_else(|| {
                values.push(value);
                values.len() - 1
            });
            squares[merged_count] = merged_code << 32 | id as u64;
            merged_count += 1;
            value = T::default();
        }
    }
    *squares = &mut std::mem::take(squares)[..merged_count];
    values
}

/// Moves bit `i` to bit `2 * i`, for a number of at most 16 bits.
#[inline]
fn spread_bits(bits: u64) -> u64 {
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

        /// The ranges are small, so that many nodes are equal and many blocks overlap.
        #[test]
        fn small_tree_equals_the_tree_built_by_hashing(
            blocks in prop::collection::vec(
                (-4..4i64, -4..4i64, 1..4u64),
                1..=MAX_SMALL_TREE_BLOCKS,
            ),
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
