//! Importing a pattern into HashLife's store, and reading, writing and counting the cells of a
//! root.
//!
//! Cells are read and written in 8x8 blocks. A *piece* is the smallest square of the quadtree that
//! consists of whole blocks, which is usually a leaf. A [`Root`] has four trees that cover the same
//! area. Two are *layers* of cells that are stepped, of which only StreamLife uses the second. The
//! other two hold the changed and the marked cells, which `history` explains. Most functions here
//! follow all four at once.

use super::leaf::{BlockPosition, Leaf};
use super::store::{Root, Store};
use crate::base::{Count, HashMap, Meter, Rect, Result, Work, out_of_memory};
use crate::pattern::Pattern;
use crate::pattern::states::{NO_STATES, StateBlock};
use crate::pattern::tree::{self, Block, EMPTY, NodeId, Tree};

/// The cost of importing one node of a pattern.
const IMPORT_WORK: Work = 40;

impl<T: Leaf> Store<T> {
    /// Adds a pattern's cells to the store, and returns their root.
    pub(super) fn import_pattern(
        &mut self,
        pattern: &Pattern,
        meter: &mut Meter<'_>,
    ) -> Result<Root> {
        if pattern.occupied().root_level() > T::BASE_LEVEL {
            return T::import(self, pattern, meter);
        }
        // The pattern is smaller than the smallest root, so its blocks are written one by one.
        let states = pattern.state_tree()?;
        let empty = Root::new(T::BASE_LEVEL + 1, &[]);
        let mut blocks = states.blocks_in(Rect::ALL);
        blocks.try_fold(empty, |root, (target, block)| self.write(root, target, block))
    }

    /// Builds the first `N` trees of a root, with the same structure as the pattern's tree `shape`.
    /// `convert_piece` converts one piece-sized node of `shape`, given its id, to a piece for each
    /// tree.
    pub(crate) fn import<const N: usize>(
        &mut self,
        shape: &Tree,
        meter: &mut Meter<'_>,
        mut convert_piece: impl FnMut(&mut Self, usize) -> Result<[NodeId; N]>,
    ) -> Result<Root> {
        self.ensure_levels(shape.root_level())?;
        // For each node of `shape` on the current level, its id in each of the new trees.
        let mut ids: Vec<[NodeId; N]> = Vec::new();
        for level in T::PIECE_LEVEL..=shape.root_level() {
            let below = std::mem::take(&mut ids);
            ids.try_reserve_exact(shape.level_len(level)).map_err(out_of_memory)?;
            for id in 0..shape.level_len(level) {
                meter.spend(IMPORT_WORK)?;
                if level == T::PIECE_LEVEL {
                    ids.push(convert_piece(self, id)?);
                    continue;
                }
                let quadrants = shape.nodes(level)[id];
                let mut trees = [EMPTY; N];
                for (index, tree) in trees.iter_mut().enumerate() {
                    *tree =
                        self.intern_node(level, quadrants.map(|id| below[id as usize][index]))?;
                }
                ids.push(trees);
            }
        }
        Ok(Root::new(shape.root_level(), &ids[shape.root() as usize]))
    }

    /// Returns the states of the block at the coordinates of `target`.
    pub(super) fn read(&self, root: Root, target: Block) -> StateBlock {
        if root.level < min_root_level(target) {
            return NO_STATES;
        }
        let mut ids = root.trees();
        for level in (T::PIECE_LEVEL + 1..=root.level).rev() {
            ids = ids.map(|id| self.quadrants(level, id)[quadrant_containing(target, level, root)]);
            if ids == [EMPTY; 4] {
                return NO_STATES;
            }
        }
        T::states(self, ids, Self::position_in_piece(target))
    }

    /// Returns a copy of `root` with one block edited. `target` gives the block's position, and its
    /// `bits` select the cells that get their states from `states`. The root grows if the block is
    /// outside it.
    pub(super) fn write(
        &mut self,
        mut root: Root,
        target: Block,
        states: &StateBlock,
    ) -> Result<Root> {
        while root.level < min_root_level(target) {
            root = self.padded(root)?;
        }
        // Descend to the piece, edit it, and then rebuild the nodes along the path.
        let mut path = Vec::with_capacity(root.level as usize);
        let mut old = root.trees();
        for level in (T::PIECE_LEVEL + 1..=root.level).rev() {
            path.push((level, old));
            old = old.map(|id| self.quadrants(level, id)[quadrant_containing(target, level, root)]);
        }
        let mut new =
            T::with_block(self, old, Self::position_in_piece(target), target.bits, states)?;
        for (level, parents) in path.into_iter().rev() {
            for (index, parent) in parents.into_iter().enumerate() {
                new[index] = if new[index] == old[index] {
                    parent
                } else {
                    let mut quadrants = self.quadrants(level, parent);
                    quadrants[quadrant_containing(target, level, root)] = new[index];
                    self.intern_node(level, quadrants)?
                };
            }
            old = parents;
        }
        Ok(Root::new(root.level, &new))
    }

    /// Returns the position of a block within the piece that contains it.
    fn position_in_piece(target: Block) -> BlockPosition {
        let side_in_blocks = 1 << (T::PIECE_LEVEL - tree::LEAF_LEVEL);
        [target.x, target.y].map(|coordinate| (coordinate & (side_in_blocks - 1)) as usize)
    }
}

/// Returns the lowest level of a root that contains the block. A root is 2^level cells wide, so it
/// extends 2^(level - 4) blocks each way from the origin.
fn min_root_level(target: Block) -> u32 {
    // The XOR with the sign turns -1, -2, ... into 0, 1, ..., so both directions count alike.
    let magnitude_bits =
        |coordinate: i64| i64::BITS - (coordinate ^ (coordinate >> 63)).leading_zeros();
    4 + magnitude_bits(target.x).max(magnitude_bits(target.y))
}

/// Returns the index of the quadrant that contains the block, within the node of `level` that
/// contains it.
#[inline]
fn quadrant_containing(target: Block, level: u32, root: Root) -> usize {
    // A quadrant is 2^(level - 4) blocks wide, so that bit of a coordinate selects the half. The
    // shift is limited to 63, because every higher bit would equal the sign bit.
    let half = |coordinate: i64| ((coordinate >> (level - 4).min(63)) & 1) as usize;
    // The root is centered on the origin, so its west and north halves have the negative
    // coordinates. The selecting bit is set in those, so for the root both bits of the index are
    // flipped.
    let flip = if level == root.level { 0b11 } else { 0 };
    (2 * half(target.y) + half(target.x)) ^ flip
}

/// The highest level whose population always fits a `u64`.
const MAX_U64_LEVEL: u32 = 31;

/// A cache of the sums that have been computed for nodes, by level and id. It lets a count visit
/// each distinct node only once.
pub(super) type NodeTotals = HashMap<(u32, NodeId), u64>;

impl<T: Leaf> Store<T> {
    /// Returns the number of live cells. `totals` caches the populations of nodes up to
    /// [`MAX_U64_LEVEL`], and can be reused for the next count. `is_marked` says that the rule is
    /// History or Super, under which only the cells in odd states are alive.
    pub(super) fn population(&self, root: Root, is_marked: bool, totals: &mut NodeTotals) -> Count {
        let measure = |id| T::population(self, id, is_marked).into();
        let mut count = |id| self.total(root.level, id, T::PIECE_LEVEL, totals, &measure);
        let [first, second] = root.layers;
        count(first) + count(second)
    }

    /// Estimates the number of nonempty nodes of `level` in the root. A repeated node counts once
    /// for each place where it appears. The four trees can overlap, so the estimate is the largest
    /// of three counts: both layers together, the changed cells, and the marked cells.
    pub(super) fn count_occupied(&self, root: Root, level: u32) -> f64 {
        let floor = level.min(root.level);
        let mut totals = NodeTotals::default();
        let count = |id| self.total(root.level, id, floor, &mut totals, &|_| 1).to_f64_lossy();
        let [first, second, changed, marked] = root.trees().map(count);
        (first + second).max(changed).max(marked)
    }

    /// Splits node `id` of level `top` into its descendants of level `floor`, and returns the sum
    /// of `measure` over the nonempty ones.
    fn total(
        &self,
        top: u32,
        id: NodeId,
        floor: u32,
        totals: &mut NodeTotals,
        measure: &impl Fn(NodeId) -> u64,
    ) -> Count {
        if id == EMPTY {
            return Count::ZERO;
        }
        // Above `MAX_U64_LEVEL`, sums need big integers. List the distinct nodes of each such
        // level, with their quadrants as indices into the list of the level below.
        let mut ids = vec![id];
        let mut levels = Vec::new();
        for level in (MAX_U64_LEVEL + 1..=top).rev() {
            let nodes: Vec<_> = ids.iter().map(|&id| self.quadrants(level, id)).collect();
            ids.clear();
            ids.extend(nodes.as_flattened());
            ids.sort_unstable();
            ids.dedup();
            let index_of = |id| ids.partition_point(|&other| other < id) as NodeId;
            levels.push(nodes.into_iter().map(|quadrants| quadrants.map(index_of)).collect());
        }
        levels.reverse();
        let level = top.min(MAX_U64_LEVEL);
        let small_totals =
            ids.into_iter().map(|id| self.small_total(level, id, floor, totals, measure));
        tree::total(small_totals.collect(), &levels)
    }

    /// Computes [`total`](Self::total) recursively, for a node of at most [`MAX_U64_LEVEL`].
    fn small_total(
        &self,
        level: u32,
        id: NodeId,
        floor: u32,
        totals: &mut NodeTotals,
        measure: &impl Fn(NodeId) -> u64,
    ) -> u64 {
        if id == EMPTY {
            return 0;
        }
        if level == floor {
            return measure(id);
        }
        if let Some(&total) = totals.get(&(level, id)) {
            return total;
        }
        let quadrants = self.quadrants(level, id).into_iter();
        let total =
            quadrants.map(|id| self.small_total(level - 1, id, floor, totals, measure)).sum();
        totals.insert((level, id), total);
        total
    }
}
