//! Reading, writing and counting the cells of a root. Counting visits each distinct square once.

use super::leaf::{self, Leaf};
use super::store::{BASE_LEVEL, Key, LEAF_LEVEL, Layers, Root, Store};
use crate::base::{Count, HashMap, Meter, Rect, Result, Work, out_of_memory};
use crate::pattern::tree::{self, Block, Blocks, EMPTY, NodeId, Quadtree, Tree};

/// The cost of taking in one square of a pattern.
const IMPORT_WORK: Work = 40;

/// The cells of both of a root's layers, as one tree.
pub(crate) struct View<'a> {
    pub(super) store: &'a Store<Leaf>,
    pub(super) root: Root,
}

/// A square of that tree, or one of the smaller squares within a leaf.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Part {
    layers: Layers,
    /// The top-left block, within a leaf.
    column: u8,
    row: u8,
}

impl Part {
    fn whole(layers: Layers) -> Option<Self> {
        // The same cells are one part, whichever layer has them.
        let layers = if layers[0] == EMPTY { [layers[1], EMPTY] } else { layers };
        (layers != [EMPTY; 2]).then_some(Self { layers, column: 0, row: 0 })
    }
}

impl Quadtree for View<'_> {
    type Node = Part;

    fn root(&self) -> Option<(u32, Part)> {
        Some((self.root.level, Part::whole(self.root.layers)?))
    }

    #[inline]
    fn quarters(&self, level: u32, part: Part) -> [Option<Part>; 4] {
        if level > LEAF_LEVEL {
            return self.store.layered_quarters(level, part.layers).map(Part::whole);
        }
        let blocks = 1 << (level - 1 - tree::LEAF_LEVEL);
        [(0, 0), (blocks, 0), (0, blocks), (blocks, blocks)].map(|(right, down)| {
            let quarter = Part { column: part.column + right, row: part.row + down, ..part };
            let within = |index| Part {
                column: quarter.column + index % blocks,
                row: quarter.row + index / blocks,
                ..part
            };
            (0..blocks * blocks).any(|index| self.bits(within(index)) != 0).then_some(quarter)
        })
    }

    #[inline]
    fn bits(&self, part: Part) -> u64 {
        let bits = |id| leaf::block(self.store.leaf(id), part.column.into(), part.row.into());
        match part.layers {
            [first, EMPTY] => bits(first),
            [first, second] => bits(first) | bits(second),
        }
    }
}

impl Store<Leaf> {
    pub(super) fn import(&mut self, tree: &Tree, meter: &mut Meter<'_>) -> Result<Root> {
        if tree.root_level() <= BASE_LEVEL {
            let empty = Root { level: BASE_LEVEL + 1, layers: [EMPTY; 2] };
            return Blocks::new(tree, Rect::ALL)
                .try_fold(empty, |root, block| self.toggle(root, 0, block));
        }
        self.reach(tree.root_level())?;
        let mut ids: Vec<NodeId> = Vec::new();
        for level in LEAF_LEVEL..=tree.root_level() {
            let below = std::mem::take(&mut ids);
            ids.try_reserve_exact(tree.nodes(level).len()).map_err(out_of_memory)?;
            for quarters in tree.nodes(level) {
                meter.spend(IMPORT_WORK)?;
                ids.push(if level == LEAF_LEVEL {
                    self.leaves.intern(&leaf_of(tree, *quarters))?
                } else {
                    self.join(level, quarters.map(|quarter| below[quarter as usize]))?
                });
            }
        }
        Ok(Root { level: tree.root_level(), layers: [ids[tree.root() as usize], EMPTY] })
    }

    /// Flips the cells of `block` in one layer.
    pub(super) fn toggle(&mut self, mut root: Root, layer: usize, block: Block) -> Result<Root> {
        // The root reaches 2^(level - 4) blocks each way from the origin.
        let reach = |coordinate: i64| i64::BITS - (coordinate ^ coordinate >> 63).leading_zeros();
        while root.level - 4 < reach(block.x).max(reach(block.y)) {
            root = self.padded(root)?;
        }
        let mut quarters = self.quarters(root.level, root.layers[layer]);
        let quadrant = &mut quarters[2 * usize::from(block.y >= 0) + usize::from(block.x >= 0)];
        *quadrant = self.toggle_within(root.level - 1, *quadrant, block)?;
        root.layers[layer] = self.join(root.level, quarters)?;
        Ok(root)
    }

    fn toggle_within(&mut self, top: u32, mut id: NodeId, block: Block) -> Result<NodeId> {
        let mut path = Vec::with_capacity(top as usize);
        for level in (BASE_LEVEL..=top).rev() {
            // Above its top bit, a coordinate's sign goes on for ever.
            let half = |coordinate: i64| (coordinate >> (level - 4).min(63) & 1) as usize;
            let (quarters, index) = (self.quarters(level, id), 2 * half(block.y) + half(block.x));
            id = quarters[index];
            path.push((level, quarters, index));
        }
        let mut leaf = Leaf::of(self.leaf(id));
        leaf::toggle_block(&mut leaf, (block.x & 3) as usize, (block.y & 3) as usize, block.bits);
        path.into_iter().try_rfold(
            self.leaves.intern(&leaf)?,
            |id, (level, mut quarters, index)| {
                quarters[index] = id;
                self.join(level, quarters)
            },
        )
    }
}

/// The leaf that holds the same cells as a pattern's node of that size.
fn leaf_of(tree: &Tree, quarters: tree::Quarters) -> Leaf {
    let mut leaf = Leaf::default();
    for (outer, quarter) in quarters.into_iter().enumerate() {
        for (inner, &block) in tree.nodes(LEAF_LEVEL - 1)[quarter as usize].iter().enumerate() {
            leaf::toggle_block(
                &mut leaf,
                outer % 2 * 2 + inner % 2,
                outer / 2 * 2 + inner / 2,
                tree.bits(block),
            );
        }
    }
    leaf
}

/// The highest level whose population always fits a `u64`.
const SMALL_LEVEL: u32 = 31;

/// By level and id, what has been counted.
pub(super) type Totals = HashMap<(u32, NodeId), u64>;

impl Store<Leaf> {
    /// `known` holds the populations of small squares, which one count leaves for the next.
    pub(super) fn population(&self, root: Root, known: &mut Totals) -> Count {
        self.total(root, LEAF_LEVEL, known, &|id| leaf::population(self.leaf(id)).into())
    }

    /// How many places hold a square of `level` that is not empty, in each layer.
    pub(super) fn occupied_squares(&self, root: Root, level: u32) -> f64 {
        self.total(root, level, &mut Totals::default(), &|_| 1).to_f64_lossy()
    }

    /// The sum of `measure` over the squares of level `floor` that `root` is made of.
    fn total(
        &self,
        root: Root,
        floor: u32,
        known: &mut Totals,
        measure: &impl Fn(NodeId) -> u64,
    ) -> Count {
        let mut total_of = |id| self.layer_total(root.level, id, floor, known, measure);
        total_of(root.layers[0]) + total_of(root.layers[1])
    }

    fn layer_total(
        &self,
        top: u32,
        id: NodeId,
        floor: u32,
        known: &mut Totals,
        measure: &impl Fn(NodeId) -> u64,
    ) -> Count {
        if id == EMPTY {
            return Count::ZERO;
        }
        // Lists each level's distinct squares, down to those whose sums are small.
        let (mut ids, mut levels) = (vec![id], Vec::new());
        for level in (SMALL_LEVEL + 1..=top).rev() {
            let nodes: Vec<_> = ids.iter().map(|&id| self.quarters(level, id)).collect();
            ids.clear();
            ids.extend(nodes.as_flattened());
            ids.sort_unstable();
            ids.dedup();
            let rank = |id| ids.partition_point(|&other| other < id) as NodeId;
            levels.push(nodes.into_iter().map(|quarters| quarters.map(rank)).collect());
        }
        levels.reverse();
        let level = top.min(SMALL_LEVEL);
        let small = ids.into_iter().map(|id| self.small_total(level, id, floor, known, measure));
        tree::total(small.collect(), &levels)
    }

    fn small_total(
        &self,
        level: u32,
        id: NodeId,
        floor: u32,
        known: &mut Totals,
        measure: &impl Fn(NodeId) -> u64,
    ) -> u64 {
        if id == EMPTY {
            return 0;
        }
        if level == floor {
            return measure(id);
        }
        if let Some(&total) = known.get(&(level, id)) {
            return total;
        }
        let quarters = self.quarters(level, id).into_iter();
        let total = quarters.map(|id| self.small_total(level - 1, id, floor, known, measure)).sum();
        known.insert((level, id), total);
        total
    }
}
