//! Converts between a quadtree and the fields that hold its nodes in the serde form.
//!
//! ```json
//! "leaves": ["0000000000070402"], "levels": [[[0, 0, 0, 1]]]
//! ```
//!
//! `leaves` lists the distinct 8x8 leaves; a pattern whose rule is not a two-state rule has
//! `blocks` instead. `levels` has a list of nodes for each level, from the 16x16 nodes up to the
//! root, which is alone in the last list. A node is four numbers: the positions of its NW, NE, SW
//! and SE quadrants in the previous list, or in `leaves` or `blocks` for a 16x16 node. Numbers
//! start at 1, and 0 is an empty quadrant.

use std::fmt::{self, Write as _};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::base::text::malformed;
use crate::base::{Allowance, Limits, Result, text};
use crate::format::io::SmallNumber;
use crate::pattern::states::{BlockNumbers, NO_STATES, StateBlock, StateTree};
use crate::pattern::tree::{EMPTY, LEAF_LEVEL, MIN_ROOT_LEVEL, Tree, TreeBuilder};

/// A leaf of 8x8 cells, with bit `8 * row + column` for each. Text formats store it as 16
/// hexadecimal digits, because their readers may round large numbers.
pub(super) struct StoredLeaf(pub(super) u64);

impl Serialize for StoredLeaf {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&format_args!("{:016x}", self.0))
        } else {
            serializer.serialize_u64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for StoredLeaf {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return u64::deserialize(deserializer).map(Self);
        }
        deserializer.deserialize_any(LeafVisitor).map(Self)
    }
}

/// Accepts a leaf as hexadecimal digits or as a `u64`. Both are needed, because within `flatten` or
/// a tagged enum, serde reports even a binary format as human-readable.
struct LeafVisitor;

impl de::Visitor<'_> for LeafVisitor {
    type Value = u64;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a leaf of 16 hexadecimal digits")
    }

    fn visit_u64<E>(self, bits: u64) -> Result<u64, E> {
        Ok(bits)
    }

    fn visit_str<E: de::Error>(self, digits: &str) -> Result<u64, E> {
        // `from_str_radix` would also accept fewer digits, or a leading `+`.
        let has_16_digits = digits.len() == 16 && !digits.starts_with('+');
        u64::from_str_radix(digits, 16).ok().filter(|_| has_16_digits).ok_or_else(|| {
            E::custom(format!("a leaf is 16 hexadecimal digits, not {}", text::quoted(digits)))
        })
    }
}

/// A leaf of 8x8 states in reading order, stored as a string with two hexadecimal digits for each.
pub(super) struct StoredBlock(StateBlock);

impl Serialize for StoredBlock {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut digits = String::with_capacity(2 * self.0.len());
        for state in &self.0 {
            write!(digits, "{state:02x}").map_err(ser::Error::custom)?;
        }
        serializer.serialize_str(&digits)
    }
}

impl<'de> Deserialize<'de> for StoredBlock {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digits = String::deserialize(deserializer)?;
        let mut block = NO_STATES;
        if digits.len() != 2 * block.len() || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            let found = text::quoted(&digits);
            return Err(de::Error::custom(format!(
                "a block is 128 hexadecimal digits, not {found}"
            )));
        }
        for (at, state) in (0..).step_by(2).zip(&mut block) {
            *state = u8::from_str_radix(&digits[at..at + 2], 16).map_err(de::Error::custom)?;
        }
        Ok(Self(block))
    }
}

/// Serializes a tree's `blocks` field. Index 0 of each of a tree's lists is the empty node, which
/// is not stored.
pub(super) struct BlocksField<'a>(pub(super) &'a StateTree);

impl Serialize for BlocksField<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.blocks()[1..].iter().copied().map(StoredBlock))
    }
}

/// The numbers of a node's quadrants.
pub(super) type StoredNode = [SmallNumber; 4];

/// Serializes a tree's `leaves` field.
pub(super) struct LeavesField<'a>(pub(super) &'a Tree);

impl Serialize for LeavesField<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.leaves()[1..].iter().copied().map(StoredLeaf))
    }
}

/// Serializes a tree's `levels` field.
pub(super) struct LevelsField<'a>(pub(super) &'a Tree);

impl Serialize for LevelsField<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // An empty tree has no levels, so its range is empty.
        let last = if self.0.is_empty() { LEAF_LEVEL } else { self.0.root_level() };
        serializer.collect_seq((MIN_ROOT_LEVEL..last + 1).map(|level| &self.0.nodes(level)[1..]))
    }
}

/// Builds a two-state tree from its stored `leaves` and `levels`.
pub(super) fn build_tree(
    leaves: impl ExactSizeIterator<Item = u64>,
    levels: Vec<Vec<StoredNode>>,
    limits: &Limits,
) -> Result<Tree> {
    match levels.last() {
        None if leaves.len() == 0 => return Ok(Tree::empty()),
        Some(last) if last.len() == 1 => {}
        _ => return Err(malformed("the last of a pattern's levels must hold one node, its root")),
    }
    let mut builder = TreeBuilder::new(&Allowance::unmetered(limits));
    // For each stored node of the previous level, its id in the new tree.
    let mut ids = leaves.map(|leaf| builder.leaf(leaf)).collect::<Result<Vec<_>>>()?;
    let mut level = LEAF_LEVEL;
    for nodes in levels {
        level += 1;
        let build_node = |node: StoredNode| {
            let mut quadrants = node.map(|SmallNumber(number)| number);
            // Replace each stored number with that node's id in the new tree.
            for quadrant in quadrants.iter_mut().filter(|number| **number != EMPTY) {
                *quadrant = *ids.get(*quadrant as usize - 1).ok_or_else(|| {
                    malformed(format!(
                        "a node of level {level} refers to node {quadrant}, which is not defined"
                    ))
                })?;
            }
            builder.node(level, quadrants)
        };
        ids = nodes.into_iter().map(build_node).collect::<Result<_>>()?;
    }
    // The last level has only the root.
    builder.finish(level, ids[0])
}

/// Builds a multi-state tree from its stored `blocks` and `levels`.
pub(super) fn build_state_tree(
    blocks: Vec<StoredBlock>,
    levels: Vec<Vec<StoredNode>>,
    limits: &Limits,
) -> Result<StateTree> {
    // Build a two-state tree whose leaves hold block numbers in place of cells. `finish` then
    // replaces each number with its block.
    let mut numbers = BlockNumbers::new(&Allowance::unmetered(limits));
    let leaves = blocks.into_iter().map(|StoredBlock(block)| numbers.number(&block).map(u64::from));
    let leaves = leaves.collect::<Result<Vec<_>>>()?;
    numbers.finish(build_tree(leaves.into_iter(), levels, limits)?)
}
