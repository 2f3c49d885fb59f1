//! Builds a tree from the leaves up, storing each distinct square once.

use std::hash::Hash;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{BYTES_PER_NODE, EMPTY, LEAF_LEVEL, MIN_ROOT_LEVEL, NodeId, Quarters, Tree};
use crate::base::{Allowance, Limit, Result, hash_of, out_of_memory};

/// The distinct values of one level. The default value is the empty square, and has id 0.
struct Interner<T> {
    values: Vec<T>,
    ids: HashTable<NodeId>,
}

impl<T: Copy + Default + Eq + Hash> Interner<T> {
    fn new() -> Self {
        Self { values: vec![T::default()], ids: HashTable::new() }
    }

    #[inline]
    fn intern(&mut self, value: T, spending: &mut Spending) -> Result<NodeId> {
        if value == T::default() {
            return Ok(EMPTY);
        }
        // With room made first, one search finds the value or its place.
        self.reserve(1)?;
        let Self { values, ids } = self;
        let is_equal = |&id: &NodeId| values[id as usize] == value;
        match ids.entry(hash_of(&value), is_equal, |&id| hash_of(&values[id as usize])) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(place) => {
                spending.take_one()?;
                let id = NodeId::try_from(values.len()).map_err(out_of_memory)?;
                place.insert(id);
                values.push(value);
                Ok(id)
            }
        }
    }

    #[inline]
    fn reserve(&mut self, more: usize) -> Result<()> {
        let Self { values, ids } = self;
        values.try_reserve(more).map_err(out_of_memory)?;
        if more > ids.capacity() - ids.len() {
            // Filling a new table reads the values in order; growing would read them at random.
            let (mut larger, rehash) =
                (HashTable::new(), |&id: &NodeId| hash_of(&values[id as usize]));
            larger.try_reserve(ids.len() + more.max(ids.len()), rehash).map_err(out_of_memory)?;
            *ids = larger;
            (1..values.len() as NodeId)
                .for_each(|id| _ = ids.insert_unique(rehash(&id), id, rehash));
        }
        Ok(())
    }
}

/// The squares so far, and what they may come to.
struct Spending {
    allowance: Allowance,
    nodes: u64,
}

impl Spending {
    #[inline]
    fn take_one(&mut self) -> Result<()> {
        self.nodes += 1;
        self.allowance.grow_to(self.nodes, BYTES_PER_NODE)
    }
}

/// A tree under construction. Equal squares get equal ids, and the empty square gets [`EMPTY`].
pub(crate) struct TreeBuilder {
    leaves: Interner<u64>,
    levels: Vec<Interner<Quarters>>,
    spending: Spending,
}

impl TreeBuilder {
    /// Whatever is built counts against [`Limit::Nodes`] and [`Limit::Depth`].
    pub(crate) fn new(allowance: &Allowance) -> Self {
        Self {
            leaves: Interner::new(),
            levels: Vec::new(),
            spending: Spending { allowance: allowance.clone(), nodes: 0 },
        }
    }

    /// Makes room for `count` distinct leaves, which spares growing by steps.
    pub(super) fn reserve_leaves(&mut self, count: usize) -> Result<()> {
        self.leaves.reserve(count)
    }

    /// The id of the leaf in which bit `8 * row + column` is a cell.
    #[inline]
    pub(crate) fn leaf(&mut self, bits: u64) -> Result<NodeId> {
        self.leaves.intern(bits, &mut self.spending)
    }

    /// The id of a node above the leaves. Its quarters must be ids that this builder gave for the
    /// level below.
    #[inline]
    pub(crate) fn node(&mut self, level: u32, quarters: Quarters) -> Result<NodeId> {
        let index = (level - MIN_ROOT_LEVEL) as usize;
        if index >= self.levels.len() {
            self.spending.allowance.limits().check(Limit::Depth, level.into())?;
            self.levels.resize_with(index + 1, Interner::new);
        }
        self.levels[index].intern(quarters, &mut self.spending)
    }

    /// The leaves and nodes so far.
    pub(crate) fn len(&self) -> u64 {
        self.spending.nodes
    }

    pub(crate) fn bits(&self, leaf: NodeId) -> u64 {
        self.leaves.values[leaf as usize]
    }

    pub(crate) fn quarters(&self, level: u32, node: NodeId) -> Quarters {
        match node {
            EMPTY => [EMPTY; 4],
            _ => self.levels[(level - MIN_ROOT_LEVEL) as usize].values[node as usize],
        }
    }

    /// The tree whose root, centered on the origin, is `root`. Its level must be at least 4.
    pub(crate) fn finish(self, mut level: u32, root: NodeId) -> Result<Tree> {
        if root == EMPTY {
            return Ok(Tree::empty());
        }
        let mut root = self.quarters(level, root);
        while let Some(center) = self.center_if_alone(level, root) {
            (level, root) = (level - 1, center);
        }
        let leaves = self.leaves.values;
        let mut below: Vec<Vec<Quarters>> =
            self.levels.into_iter().map(|level| level.values).collect();
        drop(self.leaves.ids);
        below.truncate((level - MIN_ROOT_LEVEL) as usize);

        let mut levels = Vec::new();
        let mut nodes = vec![[EMPTY; 4], root];
        while let Some(children) = below.pop() {
            let used = renumber(&mut nodes, &children)?;
            levels.push(std::mem::replace(&mut nodes, used));
        }
        let leaves = renumber(&mut nodes, &leaves)?;
        levels.push(nodes);
        levels.reverse();
        Ok(Tree { leaves, levels })
    }

    /// The quarters of a node's central half, if the rest of the node is empty.
    fn center_if_alone(&self, level: u32, quarters: Quarters) -> Option<Quarters> {
        if level - 1 == LEAF_LEVEL {
            return None;
        }
        let mut center = [EMPTY; 4];
        for (index, quarter) in quarters.into_iter().enumerate() {
            let mut eighths = self.quarters(level - 1, quarter);
            center[index] = std::mem::take(&mut eighths[3 - index]);
            if eighths != [EMPTY; 4] {
                return None;
            }
        }
        Some(center)
    }
}

/// Returns the children that `parents` use, in order of first mention, and points `parents` at them.
fn renumber<T: Copy>(parents: &mut [Quarters], children: &[T]) -> Result<Vec<T>> {
    let (mut new_ids, mut used) = (Vec::new(), Vec::new());
    new_ids.try_reserve_exact(children.len()).map_err(out_of_memory)?;
    used.try_reserve_exact(children.len()).map_err(out_of_memory)?;
    new_ids.resize(children.len(), EMPTY);
    used.push(children[0]);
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
