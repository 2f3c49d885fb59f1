//! Cells into the store, and out of it.

use super::{BASE, Leaf, Squares};
use crate::base::{Count, HashMap, Meter, Result};
use crate::engine::hashlife::store::{Key, Root};
use crate::pattern::states::{StateBlock, StateTree};
use crate::pattern::tree::{EMPTY, NodeId, Quadtree, Quarters, total};

/// The states of a square of the base level.
#[inline]
pub(super) fn block(store: &Squares, id: NodeId) -> StateBlock {
    let leaves = store.quarters(BASE, id).map(|leaf| Leaf::of(store.leaf(leaf)));
    let halves: [u32; 16] = std::array::from_fn(|at| leaves[at / 8 * 2 + at % 2][at / 2 % 4]);
    bytemuck::must_cast(halves)
}

pub(super) fn import(store: &mut Squares, tree: &StateTree, meter: &mut Meter<'_>) -> Result<Root> {
    let (shape, level) = (tree.shape(), tree.shape().root_level());
    store.reach(level)?;
    let blocks = tree.blocks().iter().map(|&block| {
        meter.spend(150)?;
        let (halves, mut leaves): ([u32; 16], _) = (bytemuck::must_cast(block), [EMPTY; 4]);
        for (at, leaf) in leaves.iter_mut().enumerate() {
            *leaf = store
                .leaves
                .intern(&std::array::from_fn(|row| halves[at / 2 * 8 + 2 * row + at % 2]))?;
        }
        store.join(BASE, leaves)
    });
    let mut ids = blocks.collect::<Result<Vec<_>>>()?;
    for level in BASE + 1..=level {
        let nodes = shape.nodes(level).iter().map(|quarters| {
            meter.spend(30)?;
            store.join(level, quarters.map(|id| ids[id as usize]))
        });
        ids = nodes.collect::<Result<_>>()?;
    }
    Ok(Root { level, layers: [ids[shape.root() as usize], EMPTY] })
}

/// The sum of the `value` of each square of level `floor`, once for each place where it lies.
pub(super) fn sum(store: &Squares, root: Root, floor: u32, value: impl Fn(NodeId) -> u64) -> Count {
    // Level by level from the top, each square is numbered by when it was first met.
    let (mut squares, mut levels) = (vec![root.layers[0]], Vec::<Vec<Quarters>>::new());
    for level in (floor + 1..=root.level).rev() {
        let (mut below, mut numbers) = (Vec::new(), HashMap::default());
        let mut number = |id| {
            *numbers.entry(id).or_insert_with(|| {
                below.push(id);
                below.len() as NodeId - 1
            })
        };
        levels.push(squares.iter().map(|&id| store.quarters(level, id).map(&mut number)).collect());
        squares = below;
    }
    levels.reverse();
    total(squares.into_iter().map(value).collect(), &levels)
}

/// The tree of a root, with `bits` for each block.
pub(super) struct Cells<'a, F> {
    pub(super) store: &'a Squares,
    pub(super) root: Root,
    pub(super) bits: F,
}

impl<F: Fn(NodeId) -> u64> Quadtree for Cells<'_, F> {
    type Node = NodeId;

    fn root(&self) -> Option<(u32, NodeId)> {
        let Root { level, layers: [root, _] } = self.root;
        (root != EMPTY).then_some((level, root))
    }

    fn quarters(&self, level: u32, node: NodeId) -> [Option<NodeId>; 4] {
        self.store.quarters(level, node).map(|id| (id != EMPTY).then_some(id))
    }

    fn bits(&self, leaf: NodeId) -> u64 {
        (self.bits)(leaf)
    }
}
