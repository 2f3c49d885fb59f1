//! Counting cells and squares, without visiting any distinct square twice.

use super::leaf::{self, Leaf};
use crate::count::Count;
use crate::engine::store::{LEAF_LEVEL, Root, Store};
use crate::hash::HashMap;
use crate::tree::{self, EMPTY, NodeId};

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
