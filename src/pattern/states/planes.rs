//! Converts between a [`StateTree`] and two-state trees, so that multistate patterns can reuse the
//! two-state moves, crops and set operations.
//!
//! *Bit plane* n of a state tree is the two-state tree of the cells whose state has bit n set. To
//! move a state tree, it is split into its bit planes, each plane is moved, and the planes are
//! merged again.
//!
//! A state tree stores its states in *blocks* of 8x8 cells. While the tree is being built, its
//! leaves hold *block numbers* in place of cells, as the [parent module](super) explains.

use super::{BlockNumbers, PickedCells, StateBlock, StateTree, block_of_planes, plane};
use crate::base::{Allowance, Error, HashMap, Result, out_of_memory};
use crate::pattern::SetOperation;
use crate::pattern::combine::{padded_root, quadrants_in_padded_tree, zip_trees};
use crate::pattern::tree::{
    self, EMPTY, Expansion, LEAF_LEVEL, NodeId, Quadrants, Tree, TreeBuilder, TreeRecursion,
};
use crate::rule::State;

impl StateTree {
    /// Returns the two-state tree of the cells whose state is nonzero and satisfies `is_selected`.
    pub(crate) fn pick_cells(
        &self,
        is_selected: impl Fn(State) -> bool,
        allowance: &Allowance,
    ) -> Result<Tree> {
        // Map each state to 1 if it is selected and to 0 if not. Bit plane 0 is then the selection.
        let selected: [u8; 256] =
            std::array::from_fn(|state| (state > 0 && is_selected(state as State)).into());
        let pick = |block: &StateBlock| plane(&block.map(|state| selected[usize::from(state)]), 0);
        tree::copy(&PickedCells { tree: self, pick }, None, allowance)
    }

    /// Applies `transform`, such as a move or a crop, to each bit plane, and merges the results.
    pub(crate) fn map_planes(
        &self,
        transform: impl Fn(&Tree) -> Result<Tree>,
        allowance: &Allowance,
    ) -> Result<Self> {
        let plane_count = State::BITS - self.highest_state().leading_zeros();
        let planes = (0..plane_count).map(|bit| {
            let pick = |block: &StateBlock| plane(block, bit);
            transform(&tree::copy(&PickedCells { tree: self, pick }, None, allowance)?)
        });
        Self::from_planes(&planes.collect::<Result<Vec<_>>>()?, allowance)
    }

    /// Combines two trees cell by cell. `state` maps a cell's state here and its state in `other`
    /// to its new state, and must map (0, 0) to 0.
    pub(crate) fn zip(
        &self,
        other: &Self,
        state: impl Fn(State, State) -> State,
        allowance: &Allowance,
    ) -> Result<Self> {
        let mut numbers = BlockNumbers::new(allowance);
        // Takes the id of a leaf in each tree, and returns the block number of their combination.
        let leaf = |first: usize, second: usize| {
            let (first, second) = (&self.blocks[first], &other.blocks[second]);
            let block = std::array::from_fn(|cell| state(first[cell], second[cell]));
            numbers.number(&block).map(u64::from)
        };
        // `Union` makes the traversal visit every position where either tree has cells.
        let tree = zip_trees([&self.shape, &other.shape], SetOperation::Union, leaf, allowance)?;
        numbers.finish(tree)
    }

    /// Builds a state tree from its bit planes, given from the lowest bit up.
    fn from_planes(planes: &[Tree], allowance: &Allowance) -> Result<Self> {
        let Some(level) = planes.iter().map(Tree::root_level).max() else {
            return Ok(Self::empty());
        };
        let builder = TreeBuilder::new(allowance);
        let numbers = BlockNumbers::new(allowance);
        let mut merger = PlaneMerger { planes, builder, numbers, merged: HashMap::default() };
        let mut quadrants = [EMPTY; 4];
        // The planes' roots may differ in level, so each is padded with empty space up to `level`.
        let root_quadrants = merger.nodes_by_quadrant(|_, plane| padded_root(plane, level));
        for (quadrant, ids) in quadrants.iter_mut().zip(root_quadrants) {
            *quadrant = merger.solve(level - 1, ids)?;
        }
        let root = merger.builder.node(level, quadrants)?;
        merger.numbers.finish(merger.builder.finish(level, root)?)
    }
}

/// The node that each bit plane has at one position.
type PlaneNodes = [NodeId; State::BITS as usize];

/// Traverses the bit planes together, and builds a tree whose leaves are [block numbers](super).
struct PlaneMerger<'a> {
    planes: &'a [Tree],
    builder: TreeBuilder,
    numbers: BlockNumbers,
    /// The node that was built for each level and set of plane nodes.
    merged: HashMap<(u32, PlaneNodes), NodeId>,
}

impl PlaneMerger<'_> {
    /// Returns the planes' nodes for each of four quadrants. `quadrants` receives a plane's index
    /// and tree, and returns the quadrants of that plane's current node.
    fn nodes_by_quadrant(&self, quadrants: impl Fn(usize, &Tree) -> Quadrants) -> [PlaneNodes; 4] {
        let mut by_quadrant = [PlaneNodes::default(); 4];
        for (bit, plane) in self.planes.iter().enumerate() {
            for (ids, id) in by_quadrant.iter_mut().zip(quadrants(bit, plane)) {
                ids[bit] = id;
            }
        }
        by_quadrant
    }
}

impl TreeRecursion for PlaneMerger<'_> {
    type Task = PlaneNodes;
    type Value = NodeId;
    type Error = Error;

    fn expand(&mut self, level: u32, ids: PlaneNodes) -> Result<Expansion<PlaneNodes, NodeId>> {
        Ok(if ids == PlaneNodes::default() {
            Expansion::Known(EMPTY)
        } else if level == LEAF_LEVEL {
            let planes = self.planes.iter().zip(ids).map(|(plane, id)| plane.leaves()[id as usize]);
            let number = self.numbers.number(&block_of_planes(planes))?;
            Expansion::Known(self.builder.leaf(number.into())?)
        } else if let Some(&known) = self.merged.get(&(level, ids)) {
            Expansion::Known(known)
        } else {
            Expansion::Subtasks(
                self.nodes_by_quadrant(|bit, plane| {
                    quadrants_in_padded_tree(plane, level, ids[bit])
                }),
            )
        })
    }

    fn combine(&mut self, level: u32, ids: PlaneNodes, quadrants: Quadrants) -> Result<NodeId> {
        let node = self.builder.node(level, quadrants)?;
        self.merged.try_reserve(1).map_err(out_of_memory)?;
        self.merged.insert((level, ids), node);
        Ok(node)
    }
}
