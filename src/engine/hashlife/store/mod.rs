//! HashLife's store, which holds every distinct node once, together with its cached values.
//!
//! The store is a set of [`InternTable`]s, each of which gives every distinct key an id:
//!
//! - One table of *leaves*, which hold the cells.
//! - For each level above the leaves, a table of *nodes*. A node's key is its four quadrants, and
//!   it has two *slots* for cached values.
//! - For each such level, a table of *memos*. A memo caches a value that has no slot in a node,
//!   such as the node's center after a *jump* (an advance by some number of generations) that is
//!   not the node's longest. Its key is two nodes and an operation ([`MemoKind`]).
//! - One table of *records*, which are values of 1,024 bits that leaves or nodes refer to.
//!
//! An id is meaningful only together with its table, and id 0 is always the empty entry. The store
//! is generic over the leaf type, and knows nothing of cells or rules.

mod collect;
mod entry;
mod table;

pub(crate) use collect::{Keep, first_young_id};
pub(crate) use entry::{
    AUX_NODE_TAG, AUX_SLOT, CacheSlot, NodeEntry, RESULT_SLOT, Record, RecordEntry,
};
pub(crate) use table::{IdBlock, InternTable, Key, KeySink, LookupBuffer, TableFull};

use crate::base::Result;
use crate::pattern::tree::{EMPTY, NodeId, Quadrants};

/// What the store needs to know about a kind of leaf.
pub(crate) trait LeafKey: Key + Send + Sync + 'static {
    /// The level of a leaf, which is 2^`LEVEL` cells a side.
    const LEVEL: u32;

    /// The *base level*, which is the level of a node whose quadrants are leaves.
    const BASE_LEVEL: u32 = Self::LEVEL + 1;

    /// Returns the ids of the records that this leaf refers to, for the garbage collector to mark
    /// and update.
    fn records(&mut self) -> &mut [NodeId] {
        &mut []
    }
}

/// Two nodes that cover the same area and have no live cell in common. Together they hold the live
/// cells of that area.
pub(crate) type Layers = [NodeId; 2];

/// The node that each of a [`Root`]'s four trees has at one position: the two layers, and then the
/// two markings.
pub(crate) type TreeIds = [NodeId; 4];

/// The operation whose value a memo caches.
///
/// A memo's key is `[first node, second node, kind, argument]`. For the four kinds of jump, which
/// `Jump` in `planner.rs` defines, the two nodes are [`Layers`], the value is their center after
/// the jump, and the argument identifies the jump's length. The second layer is empty except in
/// StreamLife, a variant of HashLife that keeps opposing streams of spaceships in separate layers.
#[repr(u32)]
pub(crate) enum MemoKind {
    ShortJumpFromEven,
    ShortJumpFromOdd,
    LongJump,
    MixedJump,
    /// The cells that change during a jump. The kind in the key is this number plus the kind of the
    /// jump, so the kinds 4 to 7 are all taken.
    Changes,
    /// The union of the two nodes. Unlike every other value, it has the same level as they do.
    Union = 8,
    /// The center of the union of the first node and a shifted copy of it. The argument identifies
    /// a velocity, and the copy is shifted as far as that velocity takes it during the longest
    /// jump. Only StreamLife uses this kind.
    Sweep,
}

/// A whole universe: four quadtrees of the same level, centered on the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    /// The level of the trees, which is above the store's base level.
    pub(crate) level: u32,
    /// The cells that are stepped. Only StreamLife uses the second layer.
    pub(crate) layers: Layers,
    /// Two trees that are not stepped: the cells that have changed, and the cells that the user has
    /// marked. Only History and Super rules use them (see `history.rs`).
    pub(crate) markings: [NodeId; 2],
}

impl Root {
    /// Creates a root from up to four trees, in the order of [`TreeIds`]. The missing ones are
    /// empty.
    pub(crate) fn new(level: u32, trees: &[NodeId]) -> Self {
        let id = |index: usize| trees.get(index).copied().unwrap_or(EMPTY);
        Self { level, layers: [id(0), id(1)], markings: [id(2), id(3)] }
    }

    pub(crate) fn trees(self) -> TreeIds {
        bytemuck::must_cast([self.layers, self.markings])
    }
}

/// A number of leaves, and a number of nodes above them.
#[derive(Clone, Copy)]
pub(crate) struct NodeCounts {
    pub(crate) leaves: u64,
    pub(crate) nodes: u64,
}

/// The tables of one level of the quadtree.
pub(crate) struct LevelTables {
    pub(crate) nodes: InternTable<Quadrants>,
    /// The cached values that have no slot in a node. [`MemoKind`] describes their keys, which are
    /// four words and so reuse the type `Quadrants`.
    pub(crate) memos: InternTable<Quadrants>,
}

/// All the tables, for leaves of type `T`. The default is the leaf for two-state rules, whose 32x32
/// bits have the same type as a record.
pub(crate) struct Store<T: LeafKey = Record> {
    pub(crate) leaves: InternTable<T>,
    /// The tables of each level, from the base level up.
    levels: Vec<LevelTables>,
    pub(crate) records: InternTable<Record>,
}

impl<T: LeafKey> Store<T> {
    pub(crate) fn new() -> Result<Self> {
        let mut store =
            Self { leaves: InternTable::new()?, levels: Vec::new(), records: InternTable::new()? };
        store.ensure_levels(T::BASE_LEVEL + 1)?;
        Ok(store)
    }

    pub(crate) fn try_clone(&self) -> Result<Self> {
        let clone_level = |level: &LevelTables| {
            Ok(LevelTables { nodes: level.nodes.try_clone()?, memos: level.memos.try_clone()? })
        };
        let levels = self.levels.iter().map(clone_level).collect::<Result<_>>()?;
        Ok(Self { leaves: self.leaves.try_clone()?, levels, records: self.records.try_clone()? })
    }

    /// Creates any missing tables up to `level`.
    pub(crate) fn ensure_levels(&mut self, level: u32) -> Result<()> {
        while T::BASE_LEVEL + self.levels.len() as u32 <= level {
            let tables = LevelTables { nodes: InternTable::new()?, memos: InternTable::new()? };
            // Every query on the empty node or the empty memo has the empty value.
            let [node, memo] =
                [&tables.nodes, &tables.memos].map(|table| &table.entries()[EMPTY as usize].cache);
            node[RESULT_SLOT].set(EMPTY);
            node[AUX_SLOT].set(EMPTY);
            memo[RESULT_SLOT].set(EMPTY);
            // A memo's auxiliary slot holds the second layer of its value. The tag marks the id as
            // a node's rather than a record's.
            memo[AUX_SLOT].set(AUX_NODE_TAG + EMPTY);
            self.levels.push(tables);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn level(&self, level: u32) -> &LevelTables {
        &self.levels[(level - T::BASE_LEVEL) as usize]
    }

    #[inline]
    pub(crate) fn level_mut(&mut self, level: u32) -> &mut LevelTables {
        &mut self.levels[(level - T::BASE_LEVEL) as usize]
    }

    /// Returns the nodes of `level`, indexed by id.
    #[inline]
    pub(crate) fn nodes(&self, level: u32) -> &[NodeEntry] {
        self.level(level).nodes.entries()
    }

    #[inline]
    pub(crate) fn quadrants(&self, level: u32, id: NodeId) -> Quadrants {
        self.nodes(level)[id as usize].quadrants()
    }

    /// Splits `N` nodes that cover the same area. Element `q` of the returned array has quadrant
    /// `q` of each node.
    #[inline]
    pub(crate) fn quadrants_of_each<const N: usize>(
        &self,
        level: u32,
        ids: [NodeId; N],
    ) -> [[NodeId; N]; 4] {
        let quadrants = ids.map(|id| self.quadrants(level, id));
        std::array::from_fn(|index| quadrants.map(|four| four[index]))
    }

    #[inline]
    pub(crate) fn leaf(&self, id: NodeId) -> &T::Entry {
        &self.leaves.entries()[id as usize]
    }

    /// Returns the id of the node of `level` with these quadrants, and adds the node if it is new.
    #[inline]
    pub(crate) fn intern_node(&mut self, level: u32, quadrants: Quadrants) -> Result<NodeId> {
        self.level_mut(level).nodes.intern(&quadrants)
    }

    /// Returns a root with the same cells and twice the side.
    pub(crate) fn padded(&mut self, root: Root) -> Result<Root> {
        let level = root.level;
        let mut trees = root.trees();
        self.ensure_levels(level + 1)?;
        for tree in trees.iter_mut().filter(|tree| **tree != EMPTY) {
            let mut quadrants = self.quadrants(level, *tree);
            for (index, quadrant) in quadrants.iter_mut().enumerate() {
                // Each quadrant moves into a larger node, at the corner that touches the origin.
                // That is corner `3 - index`, which is diagonally opposite to corner `index`.
                let mut larger = [EMPTY; 4];
                larger[3 - index] = *quadrant;
                *quadrant = self.intern_node(level, larger)?;
            }
            *tree = self.intern_node(level + 1, quadrants)?;
        }
        Ok(Root::new(level + 1, &trees))
    }

    /// Returns the smallest root with the same cells.
    pub(crate) fn trimmed(&mut self, mut root: Root) -> Result<Root> {
        while root.level > T::BASE_LEVEL + 1 {
            let mut trees = root.trees();
            let centers = trees.map(|id| self.center_if_border_is_empty(root.level, id));
            if centers.contains(&None) {
                break;
            }
            for (tree, quadrants) in trees.iter_mut().zip(centers.into_iter().flatten()) {
                *tree = self.intern_node(root.level - 1, quadrants)?;
            }
            root = Root::new(root.level - 1, &trees);
        }
        Ok(root)
    }

    /// Returns the quadrants of a node's center, or `None` if the node has cells outside its
    /// center.
    fn center_if_border_is_empty(&self, level: u32, id: NodeId) -> Option<Quadrants> {
        let mut grandchildren = self.nodes(level)[id as usize].grandchildren(self.nodes(level - 1));
        // Take out the innermost quadrant of each quadrant, which is the diagonally opposite one.
        // What remains is the border.
        let center =
            std::array::from_fn(|index| std::mem::take(&mut grandchildren[index][3 - index]));
        (grandchildren == [[EMPTY; 4]; 4]).then_some(center)
    }

    /// Clears the cache slots of all nodes but the empty ones. Memos are not affected.
    pub(crate) fn clear_node_caches(&mut self) {
        for LevelTables { nodes, .. } in &self.levels {
            for node in &nodes.entries()[1..nodes.len()] {
                for slot in &node.cache {
                    slot.clear();
                }
            }
        }
    }

    /// Returns the number of leaves and the number of nodes, including ids that are reserved but
    /// unused.
    pub(crate) fn leaf_and_node_counts(&self) -> NodeCounts {
        NodeCounts { leaves: self.leaves.len() as u64, nodes: self.node_count() }
    }

    /// Returns the number of nodes on all levels, including ids that are reserved but unused.
    pub(crate) fn node_count(&self) -> u64 {
        self.node_counts_by_level().sum::<usize>() as u64
    }

    /// Returns the number of nodes on each level, from the base level up.
    pub(crate) fn node_counts_by_level(&self) -> impl ExactSizeIterator<Item = usize> {
        self.levels.iter().map(|level| level.nodes.len())
    }

    /// Estimates the bytes that the entries fill. Unlike the allocated size, this grows smoothly.
    pub(crate) fn used_bytes(&self) -> u64 {
        let NodeCounts { leaves, nodes } = self.leaf_and_node_counts();
        let memos: u64 = self.levels.iter().map(|level| level.memos.len() as u64).sum();
        leaves * InternTable::<T>::BYTES_PER_ENTRY
            + self.records.len() as u64 * InternTable::<Record>::BYTES_PER_ENTRY
            + (nodes + memos) * InternTable::<Quadrants>::BYTES_PER_ENTRY
    }

    /// Returns the bytes allocated.
    pub(crate) fn bytes(&self) -> u64 {
        self.bytes_after_adding(0)
    }

    /// Returns the bytes allocated, plus those that adding `more` entries to each table might
    /// allocate.
    pub(crate) fn bytes_after_adding(&self, more: usize) -> u64 {
        let levels = self.levels.iter().map(|level| {
            level.nodes.bytes_after_adding(more) + level.memos.bytes_after_adding(more)
        });
        self.leaves.bytes_after_adding(more)
            + self.records.bytes_after_adding(more)
            + levels.sum::<u64>()
    }
}
