//! Between a tree of states and two-state trees, whose moves, crops and set operations it reuses.

use super::{BlockNumbers, Picked, StateBlock, StateTree, block_of_planes, plane};
use crate::base::{Allowance, Error, HashMap, Result, out_of_memory};
use crate::pattern::SetOperation;
use crate::pattern::combine::{quarters, root_at, zip_trees};
use crate::pattern::tree::{
    self, Descent, EMPTY, LEAF_LEVEL, NodeId, Opened, Quarters, Tree, TreeBuilder,
};
use crate::rule::State;

impl StateTree {
    /// The two-state tree of the cells whose states `pass`, state 0 aside.
    pub(crate) fn picked(
        &self,
        pass: impl Fn(State) -> bool,
        allowance: &Allowance,
    ) -> Result<Tree> {
        let passes: [u8; 256] =
            std::array::from_fn(|state| (state > 0 && pass(state as State)).into());
        let pick = |block: &StateBlock| plane(&block.map(|state| passes[usize::from(state)]), 0);
        tree::copy(&Picked { tree: self, pick }, None, allowance)
    }

    /// The states after each of their bit planes has been moved or cut in the same way.
    pub(crate) fn rearranged(
        &self,
        rearrange: impl Fn(&Tree) -> Result<Tree>,
        allowance: &Allowance,
    ) -> Result<Self> {
        let planes = (0..State::BITS - self.highest_state().leading_zeros()).map(|bit| {
            let pick = |block: &StateBlock| plane(block, bit);
            rearrange(&tree::copy(&Picked { tree: self, pick }, None, allowance)?)
        });
        Self::of_planes(&planes.collect::<Result<Vec<_>>>()?, allowance)
    }

    /// Gives each cell the `state` for those that it has here and in `other`. Two zeros must give zero.
    pub(crate) fn zip(
        &self,
        other: &Self,
        state: impl Fn(State, State) -> State,
        allowance: &Allowance,
    ) -> Result<Self> {
        let mut numbers = BlockNumbers::new(allowance);
        let leaf = |first: usize, second: usize| {
            let (first, second) = (&self.blocks[first], &other.blocks[second]);
            numbers.number(&std::array::from_fn(|at| state(first[at], second[at]))).map(u64::from)
        };
        let tree = zip_trees([&self.shape, &other.shape], SetOperation::Union, leaf, allowance)?;
        numbers.finish(tree)
    }

    /// From the cells whose states have bit 0, those that have bit 1, and so on.
    fn of_planes(planes: &[Tree], allowance: &Allowance) -> Result<Self> {
        let Some(level) = planes.iter().map(Tree::root_level).max() else {
            return Ok(Self::empty());
        };
        let (builder, numbers) = (TreeBuilder::new(allowance), BlockNumbers::new(allowance));
        let mut joiner = Joiner { planes, builder, numbers, joined: HashMap::default() };
        let mut quarters = [EMPTY; 4];
        for (quarter, part) in
            quarters.iter_mut().zip(joiner.parts(|_, plane| root_at(plane, level)))
        {
            *quarter = joiner.solve(level - 1, part)?;
        }
        let root = joiner.builder.node(level, quarters)?;
        joiner.numbers.finish(joiner.builder.finish(level, root)?)
    }
}

/// The square that each plane has in one place.
type Stacked = [NodeId; State::BITS as usize];

/// Walks the bit planes together.
struct Joiner<'a> {
    planes: &'a [Tree],
    builder: TreeBuilder,
    numbers: BlockNumbers,
    joined: HashMap<(u32, Stacked), NodeId>,
}

impl Joiner<'_> {
    fn parts(&self, quarters: impl Fn(usize, &Tree) -> Quarters) -> [Stacked; 4] {
        let mut parts = [Stacked::default(); 4];
        for (bit, plane) in self.planes.iter().enumerate() {
            parts.iter_mut().zip(quarters(bit, plane)).for_each(|(part, id)| part[bit] = id);
        }
        parts
    }
}

impl Descent for Joiner<'_> {
    type Task = Stacked;
    type Value = NodeId;
    type Error = Error;

    fn open(&mut self, level: u32, ids: Stacked) -> Result<Opened<Stacked, NodeId>> {
        Ok(if ids == Stacked::default() {
            Opened::Known(EMPTY)
        } else if level == LEAF_LEVEL {
            let planes = self.planes.iter().zip(ids).map(|(plane, id)| plane.leaves()[id as usize]);
            Opened::Known(self.builder.leaf(self.numbers.number(&block_of_planes(planes))?.into())?)
        } else if let Some(&known) = self.joined.get(&(level, ids)) {
            Opened::Known(known)
        } else {
            Opened::Parts(self.parts(|bit, plane| quarters(plane, level, ids[bit])))
        })
    }

    fn close(&mut self, level: u32, ids: Stacked, quarters: Quarters) -> Result<NodeId> {
        let node = self.builder.node(level, quarters)?;
        self.joined.try_reserve(1).map_err(out_of_memory)?;
        self.joined.insert((level, ids), node);
        Ok(node)
    }
}
