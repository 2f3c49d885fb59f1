//! Builds a quadtree from the leaves up, storing each distinct node once.
//!
//! The caller adds leaves, then nodes made of the ids that it got back, and finally names the root.
//! The [parent module](super) describes the tree.

use std::hash::Hash;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{BYTES_PER_NODE, EMPTY, LEAF_LEVEL, MIN_ROOT_LEVEL, NodeId, Quadrants, Tree};
use crate::base::{Allowance, Limit, Result, hash_of, out_of_memory};

/// The distinct leaves or nodes of one level. `T::default()` is the empty node, and has id 0.
struct Interner<T> {
    /// The distinct values, indexed by id.
    values: Vec<T>,
    /// The ids of the non-empty values. Each is hashed by the value that it refers to.
    ids: HashTable<NodeId>,
}

impl<T: Copy + Default + Eq + Hash> Interner<T> {
    fn new() -> Self {
        Self { values: vec![T::default()], ids: HashTable::new() }
    }

    /// Returns the id of `value`. A new value is stored first, and counted in `counter`.
    #[inline]
    fn intern(&mut self, value: T, counter: &mut NodeCounter) -> Result<NodeId> {
        if value == T::default() {
            return Ok(EMPTY);
        }
        // Reserving first lets a single lookup find either the value or the slot for it.
        self.reserve(1)?;
        let Self { values, ids } = self;
        let is_equal = |&id: &NodeId| values[id as usize] == value;
        match ids.entry(hash_of(&value), is_equal, |&id| hash_of(&values[id as usize])) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(slot) => {
                counter.count_node()?;
                let id = NodeId::try_from(values.len()).map_err(out_of_memory)?;
                slot.insert(id);
                values.push(value);
                Ok(id)
            }
        }
    }

    /// Reserves space for `more` additional values.
    #[inline]
    fn reserve(&mut self, more: usize) -> Result<()> {
        let Self { values, ids } = self;
        values.try_reserve(more).map_err(out_of_memory)?;
        if more > ids.capacity() - ids.len() {
            // Filling a new table reads `values` in order. Letting the old table grow would read
            // them in random order, which is slower.
            let mut larger = HashTable::new();
            let rehash = |&id: &NodeId| hash_of(&values[id as usize]);
            larger.try_reserve(ids.len() + more.max(ids.len()), rehash).map_err(out_of_memory)?;
            *ids = larger;
            for id in 1..values.len() as NodeId {
                ids.insert_unique(rehash(&id), id, rehash);
            }
        }
        Ok(())
    }
}

/// Counts the leaves and nodes that a builder has stored, and checks them against its allowance.
struct NodeCounter {
    allowance: Allowance,
    nodes: u64,
}

impl NodeCounter {
    /// Counts one new leaf or node, and fails if the allowance does not permit it.
    #[inline]
    fn count_node(&mut self) -> Result<()> {
        self.nodes += 1;
        self.allowance.check_growth(self.nodes, BYTES_PER_NODE)
    }
}

/// A tree under construction. Equal nodes get equal ids, and an empty node gets [`EMPTY`].
pub(crate) struct TreeBuilder {
    leaves: Interner<u64>,
    /// The nodes of each level, from [`MIN_ROOT_LEVEL`] up.
    levels: Vec<Interner<Quadrants>>,
    counter: NodeCounter,
}

impl TreeBuilder {
    /// Creates an empty builder. Everything added to it counts against [`Limit::Nodes`] and
    /// [`Limit::Depth`], even if the finished tree does not use it.
    pub(crate) fn new(allowance: &Allowance) -> Self {
        Self {
            leaves: Interner::new(),
            levels: Vec::new(),
            counter: NodeCounter { allowance: allowance.clone(), nodes: 0 },
        }
    }

    /// Reserves space for `count` more distinct leaves, to avoid growing the tables repeatedly.
    pub(super) fn reserve_leaves(&mut self, count: usize) -> Result<()> {
        self.leaves.reserve(count)
    }

    /// Adds a leaf if it is new, and returns its id. Bit `8 * row + column` of `bits` is a cell.
    #[inline]
    pub(crate) fn leaf(&mut self, bits: u64) -> Result<NodeId> {
        self.leaves.intern(bits, &mut self.counter)
    }

    /// Adds a node above the leaves if it is new, and returns its id. `quadrants` must be ids that
    /// this builder returned for the level below.
    #[inline]
    pub(crate) fn node(&mut self, level: u32, quadrants: Quadrants) -> Result<NodeId> {
        let index = (level - MIN_ROOT_LEVEL) as usize;
        if index >= self.levels.len() {
            self.counter.allowance.limits().check(Limit::Depth, level.into())?;
            self.levels.resize_with(index + 1, Interner::new);
        }
        self.levels[index].intern(quadrants, &mut self.counter)
    }

    /// Returns the number of distinct non-empty leaves and nodes added so far.
    pub(crate) fn len(&self) -> u64 {
        self.counter.nodes
    }

    /// Returns the cells of a leaf that was added earlier.
    pub(crate) fn bits(&self, leaf: NodeId) -> u64 {
        self.leaves.values[leaf as usize]
    }

    /// Returns the quadrants of a node that was added earlier.
    pub(crate) fn quadrants(&self, level: u32, node: NodeId) -> Quadrants {
        match node {
            EMPTY => [EMPTY; 4],
            _ => self.levels[(level - MIN_ROOT_LEVEL) as usize].values[node as usize],
        }
    }

    /// Returns the tree that has the node `root` centered on the origin. `level` is the level of
    /// `root`, and must be at least [`MIN_ROOT_LEVEL`].
    ///
    /// The tree is made canonical: the root shrinks as far as it can, unreachable nodes are
    /// dropped, and the others are renumbered.
    pub(crate) fn finish(self, mut level: u32, root: NodeId) -> Result<Tree> {
        if root == EMPTY {
            return Ok(Tree::empty());
        }
        let mut root_quadrants = self.quadrants(level, root);
        while let Some(center) = self.center_if_rest_is_empty(level, root_quadrants) {
            level -= 1;
            root_quadrants = center;
        }
        let leaves = self.leaves.values;
        // The nodes of each level below the root's, from the lowest up.
        let mut below: Vec<Vec<Quadrants>> =
            self.levels.into_iter().map(|interner| interner.values).collect();
        // Free the leaves' hash table before renumbering allocates more.
        drop(self.leaves.ids);
        below.truncate((level - MIN_ROOT_LEVEL) as usize);

        // Renumber one level at a time, from the root down.
        let mut levels = Vec::new();
        let mut nodes = vec![[EMPTY; 4], root_quadrants];
        while let Some(children) = below.pop() {
            let used = renumber(&mut nodes, &children)?;
            levels.push(std::mem::replace(&mut nodes, used));
        }
        let leaves = renumber(&mut nodes, &leaves)?;
        levels.push(nodes);
        levels.reverse();
        Ok(Tree { leaves, levels })
    }

    /// Returns the quadrants of the node one level lower that lies at the center of the given node.
    /// Returns `None` if there are cells outside that center, or if the center would be a leaf.
    fn center_if_rest_is_empty(&self, level: u32, quadrants: Quadrants) -> Option<Quadrants> {
        if level - 1 == LEAF_LEVEL {
            return None;
        }
        let mut center = [EMPTY; 4];
        for (index, quadrant) in quadrants.into_iter().enumerate() {
            let mut grandchildren = self.quadrants(level - 1, quadrant);
            // The grandchild that touches the center is in the diagonally opposite position.
            center[index] = std::mem::take(&mut grandchildren[3 - index]);
            if grandchildren != [EMPTY; 4] {
                return None;
            }
        }
        Some(center)
    }
}

/// Returns the empty child, followed by the `children` that `parents` refer to, in order of first
/// reference. Rewrites the ids in `parents` to index the returned list.
fn renumber<T: Copy>(parents: &mut [Quadrants], children: &[T]) -> Result<Vec<T>> {
    let mut new_ids = Vec::new();
    let mut used = Vec::new();
    new_ids.try_reserve_exact(children.len()).map_err(out_of_memory)?;
    used.try_reserve_exact(children.len()).map_err(out_of_memory)?;
    new_ids.resize(children.len(), EMPTY);
    used.push(children[EMPTY as usize]);
    for id in parents.as_flattened_mut().iter_mut().filter(|id| **id != EMPTY) {
        let new_id = &mut new_ids[*id as usize];
        if *new_id == EMPTY {
            *new_id = used.len() as NodeId;
            used.push(children[*id as usize]);
        }
        *id = *new_id;
    }
    used.shrink_to_fit();
    Ok(used)
}
