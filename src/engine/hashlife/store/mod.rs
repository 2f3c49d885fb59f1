//! The store: every distinct square once, with the answers that are known about it.
//!
//! It has a table of leaves, and tables of nodes for each level above them. It is generic over the
//! leaf and knows nothing of cells or rules, so the multi-state HashLife uses it too.

mod collect;
mod entry;
mod table;

pub(crate) use collect::{Keep, first_young_id};
pub(crate) use entry::{Answer, NOTE, Node, RESULT, Record, RecordEntry, SECOND_LAYER};
pub(crate) use table::{Full, IdBlock, Key, Keys, Lookups, Table};

use crate::base::Result;
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// A leaf of two-state cells is 32 cells a side.
pub(crate) const LEAF_LEVEL: u32 = 5;

/// The level of a node whose quarters are such leaves.
pub(crate) const BASE_LEVEL: u32 = LEAF_LEVEL + 1;

/// Two squares of one level, which lie one on the other and share no cell.
pub(crate) type Layers = [NodeId; 2];

/// A square centered on the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    /// More than the store's base level.
    pub(crate) level: u32,
    pub(crate) layers: Layers,
}

pub(crate) struct Level {
    pub(crate) squares: Table<Quarters>,
    /// Answers that a square has no room for. A key is layers and two words that say what was asked.
    pub(crate) memos: Table<Quarters>,
}

/// `BASE` is the level of a node whose quarters are leaves.
pub(crate) struct Store<Leaf: Key, const BASE: u32 = BASE_LEVEL> {
    pub(crate) leaves: Table<Leaf>,
    /// From `BASE` up.
    levels: Vec<Level>,
    pub(crate) records: Table<Record>,
}

impl<Leaf: Key, const BASE: u32> Store<Leaf, BASE> {
    pub(crate) fn new() -> Result<Self> {
        let mut store = Self { leaves: Table::new()?, levels: Vec::new(), records: Table::new()? };
        store.reach(BASE + 1)?;
        Ok(store)
    }

    pub(crate) fn try_clone(&self) -> Result<Self> {
        let level = |it: &Level| {
            Ok(Level { squares: it.squares.try_clone()?, memos: it.memos.try_clone()? })
        };
        let levels = self.levels.iter().map(level).collect::<Result<_>>()?;
        Ok(Self { leaves: self.leaves.try_clone()?, levels, records: self.records.try_clone()? })
    }

    /// Makes sure of tables up to `level`.
    pub(crate) fn reach(&mut self, level: u32) -> Result<()> {
        while BASE + self.levels.len() as u32 <= level {
            let level = Level { squares: Table::new()?, memos: Table::new()? };
            // Whatever is asked about nothing, the answer is nothing.
            let [square, memo] = [&level.squares, &level.memos].map(|it| &it.entries()[0].answers);
            square[RESULT].set(EMPTY);
            square[NOTE].set(EMPTY);
            memo[RESULT].set(EMPTY);
            memo[NOTE].set(SECOND_LAYER + EMPTY);
            self.levels.push(level);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn level(&self, level: u32) -> &Level {
        &self.levels[(level - BASE) as usize]
    }

    #[inline]
    pub(crate) fn level_mut(&mut self, level: u32) -> &mut Level {
        &mut self.levels[(level - BASE) as usize]
    }

    #[inline]
    pub(crate) fn nodes(&self, level: u32) -> &[Node] {
        self.level(level).squares.entries()
    }

    #[inline]
    pub(crate) fn quarters(&self, level: u32, id: NodeId) -> Quarters {
        self.nodes(level)[id as usize].quarters()
    }

    #[inline]
    pub(crate) fn layered_quarters(&self, level: u32, [first, second]: Layers) -> [Layers; 4] {
        let (first, second) = (self.quarters(level, first), self.quarters(level, second));
        std::array::from_fn(|index| [first[index], second[index]])
    }

    #[inline]
    pub(crate) fn leaf(&self, id: NodeId) -> &Leaf::Entry {
        &self.leaves.entries()[id as usize]
    }

    #[inline]
    pub(crate) fn join(&mut self, level: u32, quarters: Quarters) -> Result<NodeId> {
        self.level_mut(level).squares.intern(&quarters)
    }

    /// The same cells in a square of twice the side.
    pub(crate) fn padded(&mut self, Root { level, mut layers }: Root) -> Result<Root> {
        self.reach(level + 1)?;
        for layer in &mut layers {
            let mut quarters = self.quarters(level, *layer);
            for (index, quarter) in quarters.iter_mut().enumerate() {
                let mut inner_corner = [EMPTY; 4];
                inner_corner[3 - index] = *quarter;
                *quarter = self.join(level, inner_corner)?;
            }
            *layer = self.join(level + 1, quarters)?;
        }
        Ok(Root { level: level + 1, layers })
    }

    /// The same cells in the smallest root that holds them.
    pub(crate) fn trimmed(&mut self, mut root: Root) -> Result<Root> {
        while root.level > BASE + 1 {
            let [Some(first), Some(second)] =
                root.layers.map(|id| self.lone_middle(root.level, id))
            else {
                break;
            };
            let level = root.level - 1;
            root = Root { level, layers: [self.join(level, first)?, self.join(level, second)?] };
        }
        Ok(root)
    }

    /// The quarters of a square's middle, if the rest of it is empty.
    fn lone_middle(&self, level: u32, id: NodeId) -> Option<Quarters> {
        let mut sixteenths = self.nodes(level)[id as usize].sixteenths(self.nodes(level - 1));
        let middle = std::array::from_fn(|index| std::mem::take(&mut sixteenths[index][3 - index]));
        (sixteenths == [[EMPTY; 4]; 4]).then_some(middle)
    }

    /// The numbers of leaves and of nodes, gaps included.
    pub(crate) fn square_counts(&self) -> (u64, u64) {
        (self.leaves.len() as u64, self.squares_by_level().sum::<usize>() as u64)
    }

    /// From `BASE` up.
    pub(crate) fn squares_by_level(&self) -> impl ExactSizeIterator<Item = usize> {
        self.levels.iter().map(|level| level.squares.len())
    }

    /// About the bytes that the entries fill. Unlike what is allocated, it does not grow in leaps.
    pub(crate) fn used_bytes(&self) -> u64 {
        let (leaves, nodes) = self.square_counts();
        let memos: u64 = self.levels.iter().map(|level| level.memos.len() as u64).sum();
        leaves * Table::<Leaf>::BYTES_PER_ENTRY
            + self.records.len() as u64 * Table::<Record>::BYTES_PER_ENTRY
            + (nodes + memos) * Table::<Quarters>::BYTES_PER_ENTRY
    }

    /// The bytes in use, and those that adding `more` entries to each table might allocate.
    pub(crate) fn bytes(&self, more: usize) -> u64 {
        let levels = self.levels.iter().map(|it| it.squares.bytes(more) + it.memos.bytes(more));
        self.leaves.bytes(more) + self.records.bytes(more) + levels.sum::<u64>()
    }
}
