//! The node table: `leaves` or `blocks`, and `levels` of nodes that number their quarters in the level below.
//!
//! Numbers start at 1, and 0 is an empty square. The last level holds the root alone.

use std::fmt::{self, Write as _};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::base::text::malformed;
use crate::base::{Allowance, Limits, Result, text};
use crate::format::io::SmallNumber;
use crate::pattern::states::{BlockNumbers, NO_STATES, StateBlock, StateTree};
use crate::pattern::tree::{EMPTY, LEAF_LEVEL, MIN_ROOT_LEVEL, Tree, TreeBuilder};

/// 8x8 cells, of which bit `8 * row + column` is one. Text formats, whose readers may round large
/// numbers, get 16 hexadecimal digits.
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
        deserializer.deserialize_any(EitherForm).map(Self)
    }
}

/// Takes the binary form too: within `flatten` or a tagged enum, serde calls every format text.
struct EitherForm;

impl de::Visitor<'_> for EitherForm {
    type Value = u64;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a leaf of 16 hexadecimal digits")
    }

    fn visit_u64<E>(self, bits: u64) -> Result<u64, E> {
        Ok(bits)
    }

    fn visit_str<E: de::Error>(self, digits: &str) -> Result<u64, E> {
        let is_whole = digits.len() == 16 && !digits.starts_with('+');
        u64::from_str_radix(digits, 16).ok().filter(|_| is_whole).ok_or_else(|| {
            E::custom(format!("a leaf is 16 hexadecimal digits, not {}", text::quoted(digits)))
        })
    }
}

/// A block's states, as two hexadecimal digits each.
pub(super) struct StoredBlock(StateBlock);

impl Serialize for StoredBlock {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut digits = String::with_capacity(2 * self.0.len());
        self.0
            .iter()
            .try_for_each(|state| write!(digits, "{state:02x}"))
            .map_err(ser::Error::custom)?;
        serializer.serialize_str(&digits)
    }
}

impl<'de> Deserialize<'de> for StoredBlock {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (digits, mut block) = (String::deserialize(deserializer)?, NO_STATES);
        if digits.len() != 2 * block.len() || !digits.bytes().all(|it| it.is_ascii_hexdigit()) {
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

pub(super) struct Blocks<'a>(pub(super) &'a StateTree);

impl Serialize for Blocks<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.blocks()[1..].iter().copied().map(StoredBlock))
    }
}

/// The numbers of a node's quarters.
pub(super) type StoredNode = [SmallNumber; 4];

pub(super) struct Leaves<'a>(pub(super) &'a Tree);

impl Serialize for Leaves<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.leaves()[1..].iter().copied().map(StoredLeaf))
    }
}

pub(super) struct Levels<'a>(pub(super) &'a Tree);

impl Serialize for Levels<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let last = if self.0.is_empty() { LEAF_LEVEL } else { self.0.root_level() };
        serializer.collect_seq((MIN_ROOT_LEVEL..last + 1).map(|level| &self.0.nodes(level)[1..]))
    }
}

pub(super) fn join_levels(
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
    let mut ids = leaves.map(|leaf| builder.leaf(leaf)).collect::<Result<Vec<_>>>()?;
    let mut level = LEAF_LEVEL;
    for nodes in levels {
        level += 1;
        let join = |node: StoredNode| {
            let mut quarters = node.map(|number| number.0);
            for quarter in quarters.iter_mut().filter(|number| **number != EMPTY) {
                *quarter = *ids.get(*quarter as usize - 1).ok_or_else(|| {
                    malformed(format!(
                        "a node of level {level} refers to node {quarter}, which is not defined"
                    ))
                })?;
            }
            builder.node(level, quarters)
        };
        ids = nodes.into_iter().map(join).collect::<Result<_>>()?;
    }
    builder.finish(level, ids[0])
}

pub(super) fn join_blocks(
    blocks: Vec<StoredBlock>,
    levels: Vec<Vec<StoredNode>>,
    limits: &Limits,
) -> Result<StateTree> {
    let mut numbers = BlockNumbers::new(&Allowance::unmetered(limits));
    let leaves = blocks.into_iter().map(|block| numbers.number(&block.0).map(u64::from));
    let leaves = leaves.collect::<Result<Vec<_>>>()?;
    numbers.finish(join_levels(leaves.into_iter(), levels, limits)?)
}
