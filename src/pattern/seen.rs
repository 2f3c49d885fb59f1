//! Names for the parts of squares that a move's windows see.
//!
//! A window that overlaps its neighbors by one line sees little of them. Neighbors that differ only
//! elsewhere give the same window, and get the same name here.

use num_bigint::BigInt;

use super::memo::Memo;
use crate::base::{Allowance, Error, Limit, Result};
use crate::pattern::tree::{
    Descent, EMPTY, LEAF_LEVEL, NodeId, Opened, Quadtree, Quarters, TreeBuilder,
};

/// Where the windows' edges cut the source's squares: at the same place in all of a level.
pub(super) struct Cuts {
    /// Across and down. A level's offset is the remainder by its side.
    pub(super) offset: [BigInt; 2],
    /// Across and down, the highest level whose offset is zero.
    pub(super) aligned_up_to: [u64; 2],
}

impl Cuts {
    pub(super) fn is_aligned(&self, level: u32) -> [bool; 2] {
        self.aligned_up_to.map(|highest| highest >= level.into())
    }

    /// Of each offset, `count` bits from bit `first` up.
    pub(super) fn offset_bits(&self, first: u32, count: u32) -> [usize; 2] {
        self.offset.each_ref().map(|offset| {
            (0..count).map(|bit| usize::from(offset.bit((first + bit).into())) << bit).sum()
        })
    }
}

/// The lines of a square that are seen, along one axis.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lines {
    All,
    FromCut,
    BeforeCut,
}

impl Lines {
    /// Those in one `half` of the square, if there are any, given the half that is cut.
    fn in_half(self, half: usize, cut_half: usize) -> Option<Self> {
        match self {
            _ if half == cut_half => Some(self),
            Self::FromCut if half < cut_half => None,
            Self::BeforeCut if half > cut_half => None,
            _ => Some(Self::All),
        }
    }

    /// Of a leaf's eight lines, a bit each.
    fn mask(self, cut: usize) -> u8 {
        match self {
            Self::All => u8::MAX,
            Self::FromCut => u8::MAX << cut,
            Self::BeforeCut => !(u8::MAX << cut),
        }
    }
}

/// A square, and its columns and rows that are seen.
type Part = (NodeId, [Lines; 2]);

/// Two parts of one level and the same [`Lines`] get one name exactly when they have the same cells.
pub(super) struct SeenParts<'a, Q> {
    source: &'a Q,
    cuts: &'a Cuts,
    /// It only numbers what it is given. Its nodes make no tree.
    names: TreeBuilder,
    known: Memo<Part>,
}

impl<'a, Q: Quadtree<Node = NodeId>> SeenParts<'a, Q> {
    pub(super) fn new(source: &'a Q, cuts: &'a Cuts, allowance: &Allowance) -> Self {
        // No square has more than eight parts.
        let allowance = &allowance.without(Limit::Nodes).without(Limit::Depth);
        Self { source, cuts, names: TreeBuilder::new(allowance), known: Memo::new(allowance) }
    }

    /// The names of what a window sees of the four squares under it.
    pub(super) fn names(&mut self, level: u32, four: [Option<NodeId>; 4]) -> Result<Quarters> {
        let mut names = [EMPTY; 4];
        for (index, name) in names.iter_mut().enumerate() {
            let lines = [index % 2, index / 2].map(|half| [Lines::FromCut, Lines::BeforeCut][half]);
            *name = self.solve(level, four[index].map(|node| (node, lines)))?;
        }
        Ok(names)
    }
}

impl<Q: Quadtree<Node = NodeId>> Descent for SeenParts<'_, Q> {
    type Task = Option<Part>;
    type Value = NodeId;
    type Error = Error;

    fn open(&mut self, level: u32, part: Option<Part>) -> Result<Opened<Option<Part>, NodeId>> {
        let Some(part @ (node, [across, down])) = part else { return Ok(Opened::Known(EMPTY)) };
        if [across, down] == [Lines::All; 2] {
            return Ok(Opened::Known(node));
        }
        if level == LEAF_LEVEL {
            let [left, top] = self.cuts.offset_bits(0, LEAF_LEVEL);
            let row = |row: usize| across.mask(left) * (down.mask(top) >> row & 1);
            let seen = self.source.bits(node) & u64::from_le_bytes(std::array::from_fn(row));
            return self.names.leaf(seen).map(Opened::Known);
        }
        if let Some(name) = self.known.get(level, &part) {
            return Ok(Opened::Known(name));
        }
        let (quarters, [left, top]) =
            (self.source.quarters(level, node), self.cuts.offset_bits(level - 1, 1));
        Ok(Opened::Parts(std::array::from_fn(|index| {
            Some((
                quarters[index]?,
                [across.in_half(index % 2, left)?, down.in_half(index / 2, top)?],
            ))
        })))
    }

    fn close(&mut self, level: u32, part: Option<Part>, quarters: Quarters) -> Result<NodeId> {
        let name = self.names.node(level, quarters)?;
        part.map_or(Ok(name), |part| self.known.insert(level, part, name))
    }
}
