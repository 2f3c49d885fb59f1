//! The store: every distinct square once, with the answers that are known about it.
//!
//! It has a table of leaves, and tables of nodes for each level above them. It is generic over the
//! leaf, and knows nothing of cells or rules.

mod collect;
mod entry;
mod table;

pub(crate) use collect::{Keep, first_young_id};
pub(crate) use entry::{Answer, NOTE, Node, RESULT, Record, RecordEntry, SECOND_LAYER};
pub(crate) use table::{Full, IdBlock, Key, Keys, Lookups, Table};

use crate::base::Result;
use crate::pattern::tree::{EMPTY, NodeId, Quarters};

/// A leaf, as the store sees it.
pub(crate) trait StoredLeaf: Key + Send + Sync + 'static {
    const LEVEL: u32;

    /// The level of a node whose quarters are leaves.
    const BASE_LEVEL: u32 = Self::LEVEL + 1;

    /// The ids of the records that it is made of.
    fn records(&mut self) -> &mut [NodeId] {
        &mut []
    }
}

/// Two squares of one level, which lie one on the other and share no cell.
pub(crate) type Layers = [NodeId; 2];

/// The squares that a root has in one place: its two layers, and then its two marks.
pub(crate) type Trees = [NodeId; 4];

/// The third word in the key of a memo whose answer is the union of its two squares. Unlike any other answer,
/// that is of the same level as they are.
pub(crate) const UNION: u32 = 8;

/// A square centered on the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    /// More than the store's base level.
    pub(crate) level: u32,
    pub(crate) layers: Layers,
    /// Two squares that lie over the layers and are not stepped. Only History uses them.
    pub(crate) marks: [NodeId; 2],
}

impl Root {
    /// Any of the four trees that are not given are empty.
    pub(crate) fn new(level: u32, trees: &[NodeId]) -> Self {
        let id = |index: usize| trees.get(index).copied().unwrap_or(EMPTY);
        Self { level, layers: [id(0), id(1)], marks: [id(2), id(3)] }
    }

    pub(crate) fn trees(self) -> Trees {
        bytemuck::must_cast([self.layers, self.marks])
    }
}

pub(crate) struct Level {
    pub(crate) squares: Table<Quarters>,
    /// Answers that a square has no room for. A key is layers and two words that say what was asked.
    pub(crate) memos: Table<Quarters>,
}

pub(crate) struct Store<T: StoredLeaf = Record> {
    pub(crate) leaves: Table<T>,
    /// From the base level up.
    levels: Vec<Level>,
    pub(crate) records: Table<Record>,
}

impl<T: StoredLeaf> Store<T> {
    pub(crate) fn new() -> Result<Self> {
        let mut store = Self { leaves: Table::new()?, levels: Vec::new(), records: Table::new()? };
        store.reach(T::BASE_LEVEL + 1)?;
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
        while T::BASE_LEVEL + self.levels.len() as u32 <= level {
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
        &self.levels[(level - T::BASE_LEVEL) as usize]
    }

    #[inline]
    pub(crate) fn level_mut(&mut self, level: u32) -> &mut Level {
        &mut self.levels[(level - T::BASE_LEVEL) as usize]
    }

    #[inline]
    pub(crate) fn nodes(&self, level: u32) -> &[Node] {
        self.level(level).squares.entries()
    }

    #[inline]
    pub(crate) fn quarters(&self, level: u32, id: NodeId) -> Quarters {
        self.nodes(level)[id as usize].quarters()
    }

    /// The quarters of some squares that lie one on another.
    #[inline]
    pub(crate) fn quarters_of_each<const N: usize>(
        &self,
        level: u32,
        ids: [NodeId; N],
    ) -> [[NodeId; N]; 4] {
        let quarters = ids.map(|id| self.quarters(level, id));
        std::array::from_fn(|index| quarters.map(|four| four[index]))
    }

    #[inline]
    pub(crate) fn leaf(&self, id: NodeId) -> &T::Entry {
        &self.leaves.entries()[id as usize]
    }

    #[inline]
    pub(crate) fn join(&mut self, level: u32, quarters: Quarters) -> Result<NodeId> {
        self.level_mut(level).squares.intern(&quarters)
    }

    /// The same cells in a square of twice the side.
    pub(crate) fn padded(&mut self, root: Root) -> Result<Root> {
        let (level, mut trees) = (root.level, root.trees());
        self.reach(level + 1)?;
        for tree in trees.iter_mut().filter(|tree| **tree != EMPTY) {
            let mut quarters = self.quarters(level, *tree);
            for (index, quarter) in quarters.iter_mut().enumerate() {
                let mut inner_corner = [EMPTY; 4];
                inner_corner[3 - index] = *quarter;
                *quarter = self.join(level, inner_corner)?;
            }
            *tree = self.join(level + 1, quarters)?;
        }
        Ok(Root::new(level + 1, &trees))
    }

    /// The same cells in the smallest root that holds them.
    pub(crate) fn trimmed(&mut self, mut root: Root) -> Result<Root> {
        while root.level > T::BASE_LEVEL + 1 {
            let mut trees = root.trees();
            let middles = trees.map(|id| self.lone_middle(root.level, id));
            if middles.contains(&None) {
                break;
            }
            for (tree, quarters) in trees.iter_mut().zip(middles.into_iter().flatten()) {
                *tree = self.join(root.level - 1, quarters)?;
            }
            root = Root::new(root.level - 1, &trees);
        }
        Ok(root)
    }

    /// The quarters of a square's middle, if the rest of it is empty.
    fn lone_middle(&self, level: u32, id: NodeId) -> Option<Quarters> {
        let mut sixteenths = self.nodes(level)[id as usize].sixteenths(self.nodes(level - 1));
        let middle = std::array::from_fn(|index| std::mem::take(&mut sixteenths[index][3 - index]));
        (sixteenths == [[EMPTY; 4]; 4]).then_some(middle)
    }

    /// Forgets what is known about every square but the empty ones.
    pub(crate) fn forget_answers(&mut self) {
        for Level { squares, .. } in &self.levels {
            let nodes = &squares.entries()[1..squares.len()];
            nodes.iter().flat_map(|node| &node.answers).for_each(Answer::forget);
        }
    }

    /// The numbers of leaves and of nodes, gaps included.
    pub(crate) fn square_counts(&self) -> (u64, u64) {
        (self.leaves.len() as u64, self.squares_by_level().sum::<usize>() as u64)
    }

    /// From the base level up.
    pub(crate) fn squares_by_level(&self) -> impl ExactSizeIterator<Item = usize> {
        self.levels.iter().map(|level| level.squares.len())
    }

    /// About the bytes that the entries fill. Unlike what is allocated, it does not grow in leaps.
    pub(crate) fn used_bytes(&self) -> u64 {
        let (leaves, nodes) = self.square_counts();
        let memos: u64 = self.levels.iter().map(|level| level.memos.len() as u64).sum();
        leaves * Table::<T>::BYTES_PER_ENTRY
            + self.records.len() as u64 * Table::<Record>::BYTES_PER_ENTRY
            + (nodes + memos) * Table::<Quarters>::BYTES_PER_ENTRY
    }

    /// The bytes in use, and those that adding `more` entries to each table might allocate.
    pub(crate) fn bytes(&self, more: usize) -> u64 {
        let levels = self.levels.iter().map(|it| it.squares.bytes(more) + it.memos.bytes(more));
        self.leaves.bytes(more) + self.records.bytes(more) + levels.sum::<u64>()
    }
}
