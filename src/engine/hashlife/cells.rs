//! Putting cells into a root, and reading and counting them. Counting visits each distinct square once.

use super::leaf::{Leaf, Spot};
use super::store::{Root, Store, Trees};
use crate::base::{Count, HashMap, Meter, Rect, Result, Work, out_of_memory};
use crate::pattern::Pattern;
use crate::pattern::states::{NO_STATES, StateBlock};
use crate::pattern::tree::{self, Block, EMPTY, NodeId, Tree};

/// The cost of taking in one square of a pattern.
const IMPORT_WORK: Work = 40;

impl<T: Leaf> Store<T> {
    pub(super) fn import_pattern(
        &mut self,
        pattern: &Pattern,
        meter: &mut Meter<'_>,
    ) -> Result<Root> {
        if pattern.occupied().root_level() > T::BASE_LEVEL {
            return T::import(self, pattern, meter);
        }
        let (states, empty) = (pattern.state_tree()?, Root::new(T::BASE_LEVEL + 1, &[]));
        let mut blocks = states.blocks_in(Rect::ALL);
        blocks.try_fold(empty, |root, (place, block)| self.write(root, place, block))
    }

    /// Builds the first `N` trees of a root in the shape of a pattern's tree. `piece` makes the pieces for one of the
    /// pattern's squares of that size, given its id.
    pub(crate) fn import<const N: usize>(
        &mut self,
        shape: &Tree,
        meter: &mut Meter<'_>,
        mut piece: impl FnMut(&mut Self, usize) -> Result<[NodeId; N]>,
    ) -> Result<Root> {
        self.reach(shape.root_level())?;
        let mut ids: Vec<[NodeId; N]> = Vec::new();
        for level in T::PIECE_LEVEL..=shape.root_level() {
            let below = std::mem::take(&mut ids);
            ids.try_reserve_exact(shape.len_of(level)).map_err(out_of_memory)?;
            for id in 0..shape.len_of(level) {
                meter.spend(IMPORT_WORK)?;
                if level == T::PIECE_LEVEL {
                    ids.push(piece(self, id)?);
                    continue;
                }
                let (quarters, mut trees) = (shape.nodes(level)[id], [EMPTY; N]);
                for (index, tree) in trees.iter_mut().enumerate() {
                    *tree = self.join(level, quarters.map(|id| below[id as usize][index]))?;
                }
                ids.push(trees);
            }
        }
        Ok(Root::new(shape.root_level(), &ids[shape.root() as usize]))
    }

    /// The states of the block that lies at `place`.
    pub(super) fn read(&self, root: Root, place: Block) -> StateBlock {
        if root.level < least_root_level(place) {
            return NO_STATES;
        }
        let descend = |trees: Trees, level| {
            trees.map(|id| self.quarters(level, id)[quarter_with(place, level, root)])
        };
        let piece = (T::PIECE_LEVEL + 1..=root.level).rev().fold(root.trees(), descend);
        T::states(self, piece, Self::spot_of(place))
    }

    /// Gives the cells of `place` the `states` that are given for them.
    pub(super) fn write(
        &mut self,
        mut root: Root,
        place: Block,
        states: &StateBlock,
    ) -> Result<Root> {
        while root.level < least_root_level(place) {
            root = self.padded(root)?;
        }
        let (mut path, mut old) = (Vec::with_capacity(root.level as usize), root.trees());
        for level in (T::PIECE_LEVEL + 1..=root.level).rev() {
            path.push((level, old));
            old = old.map(|id| self.quarters(level, id)[quarter_with(place, level, root)]);
        }
        let mut new = T::with_block(self, old, Self::spot_of(place), place.bits, states)?;
        for (level, parents) in path.into_iter().rev() {
            for (index, parent) in parents.into_iter().enumerate() {
                new[index] = if new[index] == old[index] {
                    parent
                } else {
                    let mut quarters = self.quarters(level, parent);
                    quarters[quarter_with(place, level, root)] = new[index];
                    self.join(level, quarters)?
                };
            }
            old = parents;
        }
        Ok(Root::new(root.level, &new))
    }

    fn spot_of(place: Block) -> Spot {
        let blocks = 1 << (T::PIECE_LEVEL - tree::LEAF_LEVEL);
        [place.x, place.y].map(|coordinate| (coordinate & (blocks - 1)) as usize)
    }
}

/// A root reaches 2^(level - 4) blocks each way from the origin.
fn least_root_level(place: Block) -> u32 {
    let reach = |coordinate: i64| i64::BITS - (coordinate ^ coordinate >> 63).leading_zeros();
    4 + reach(place.x).max(reach(place.y))
}

/// Which quarter has `place`, of the square of `level` that has it.
#[inline]
fn quarter_with(place: Block, level: u32, root: Root) -> usize {
    // Above its top bit, a coordinate's sign goes on for ever.
    let half = |coordinate: i64| (coordinate >> (level - 4).min(63) & 1) as usize;
    // The root is centered, so there the negative half comes first.
    (2 * half(place.y) + half(place.x)) ^ if level == root.level { 3 } else { 0 }
}

/// The highest level whose population always fits a `u64`.
const SMALL_LEVEL: u32 = 31;

/// By level and id, what has been counted.
pub(super) type Totals = HashMap<(u32, NodeId), u64>;

impl<T: Leaf> Store<T> {
    /// The number of live cells. `known` holds those of small squares, which one count leaves for the next.
    pub(super) fn population(&self, root: Root, is_marked: bool, known: &mut Totals) -> Count {
        let measure = |id| T::population(self, id, is_marked).into();
        let mut count = |id| self.total(root.level, id, T::PIECE_LEVEL, known, &measure);
        count(root.layers[0]) + count(root.layers[1])
    }

    /// About how many places hold a square of `level` that is not empty.
    pub(super) fn occupied_squares(&self, root: Root, level: u32) -> f64 {
        let (floor, mut known) = (level.min(root.level), Totals::default());
        let count = |id| self.total(root.level, id, floor, &mut known, &|_| 1).to_f64_lossy();
        let [first, second, trail, marked] = root.trees().map(count);
        (first + second).max(trail).max(marked)
    }

    /// The sum of `measure` over the squares of level `floor` that a square of level `top` is made of.
    fn total(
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
