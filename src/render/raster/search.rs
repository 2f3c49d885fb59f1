//! A top-down search for the parts of a pixel-sized square that contain live cells.
//!
//! Pixel edges divide such a square into four *parts*, one for each pixel that it overlaps (see the
//! parent module). The search descends only into quadrants that an edge crosses and that could add
//! a part not yet found.

use std::convert::Infallible;

use super::pixel_edge::{EdgeSide, PartMask, PixelEdge, leaf_masks, leaf_parts, quadrant_sides};
use crate::base::HashMap;
use crate::pattern::tree::{Expansion, LEAF_LEVEL, Quadtree, STACK_LEVELS, TreeRecursion};

/// Results are cached only from this level up. A smaller square is as quick to search again as to
/// look up.
const MIN_CACHED_LEVEL: u32 = LEAF_LEVEL + 4;

/// A node and where it lies relative to the vertical and the horizontal pixel edge, or `None` for
/// an empty square.
type PositionedNode<Node> = Option<(Node, [EdgeSide; 2])>;

/// Searches the squares of one tree, and caches the results.
pub(super) struct PartSearch<'a, Q: Quadtree> {
    tree: &'a Q,
    edges: &'a [PixelEdge; 2],
    /// The results so far, keyed by level, node and position relative to the edges.
    cache: HashMap<(u32, Q::Node, [EdgeSide; 2]), PartMask>,
    steps: u64,
}

impl<'a, Q: Quadtree> PartSearch<'a, Q> {
    pub(super) fn new(tree: &'a Q, edges: &'a [PixelEdge; 2]) -> Self {
        Self { tree, edges, cache: HashMap::default(), steps: 0 }
    }

    /// Returns the number of edge-crossing squares examined so far, as a measure of cost.
    pub(super) fn steps(&self) -> u64 {
        self.steps
    }

    /// Returns the parts that contain live cells, for a square that is no larger than a pixel.
    #[inline]
    pub(super) fn parts_of(&mut self, level: u32, node: Q::Node) -> PartMask {
        // `solve` comes from `TreeRecursion`. It calls `expand` and `combine`, which are below.
        let Ok(parts) = self.solve(level, Some((node, self.edges.each_ref().map(PixelEdge::side))));
        parts
    }

    /// Returns the occupied parts of a nonempty node that lies at `sides`. This function is
    /// recursive, so it must not be used to descend a very tall tree. [`TreeRecursion`] does that.
    fn parts(&mut self, level: u32, node: Q::Node, sides: [EdgeSide; 2]) -> PartMask {
        let possible = EdgeSide::parts(sides);
        // A single bit means that the square lies within one part. The square is not empty, so that
        // part has cells.
        if possible.is_power_of_two() {
            return possible;
        }
        self.steps += 1;
        if level == LEAF_LEVEL {
            return leaf_parts(self.tree.bits(node), leaf_masks(self.edges, sides));
        }
        let key = (level >= MIN_CACHED_LEVEL).then_some((level, node, sides));
        if let Some(&parts) = key.and_then(|key| self.cache.get(&key)) {
            return parts;
        }
        let quadrants = self.positioned_quadrants(level, node, sides);
        // Start with the quadrants that no edge crosses. Their parts are known at once, and may
        // make searching the others unnecessary.
        let possible_parts = quadrants.iter().flatten().map(|&(_, sides)| EdgeSide::parts(sides));
        let mut parts =
            possible_parts.filter(|parts| parts.is_power_of_two()).fold(0, |all, one| all | one);
        for (quadrant, sides) in quadrants.into_iter().flatten() {
            let may_add_a_part = EdgeSide::parts(sides) & !parts != 0;
            if may_add_a_part {
                parts |= self.parts(level - 1, quadrant, sides);
            }
        }
        if let Some(key) = key {
            self.cache.insert(key, parts);
        }
        parts
    }

    /// Returns a node's quadrants, each with its position relative to the edges.
    #[inline]
    fn positioned_quadrants(
        &self,
        level: u32,
        node: Q::Node,
        sides: [EdgeSide; 2],
    ) -> [PositionedNode<Q::Node>; 4] {
        let quadrants = self.tree.quadrants(level, node);
        let sides = quadrant_sides(self.edges, level, sides);
        std::array::from_fn(|index| quadrants[index].map(|quadrant| (quadrant, sides[index])))
    }
}

/// Descends without recursion through the top levels of a tall tree, where [`PartSearch::parts`]
/// would overflow the stack.
impl<Q: Quadtree> TreeRecursion for PartSearch<'_, Q> {
    type Task = PositionedNode<Q::Node>;
    type Value = PartMask;
    type Error = Infallible;

    #[inline]
    fn expand(
        &mut self,
        level: u32,
        square: Self::Task,
    ) -> Result<Expansion<Self::Task, PartMask>, Infallible> {
        let Some((node, sides)) = square else { return Ok(Expansion::Known(0)) };
        let is_safe_to_recurse = level <= STACK_LEVELS
            || EdgeSide::parts(sides).is_power_of_two()
            || self.cache.contains_key(&(level, node, sides));
        Ok(match is_safe_to_recurse {
            true => Expansion::Known(self.parts(level, node, sides)),
            false => Expansion::Subtasks(self.positioned_quadrants(level, node, sides)),
        })
    }

    fn combine(
        &mut self,
        level: u32,
        square: Self::Task,
        parts: [PartMask; 4],
    ) -> Result<PartMask, Infallible> {
        let parts = parts.into_iter().fold(0, |all, one| all | one);
        if let Some((node, sides)) = square {
            self.cache.insert((level, node, sides), parts);
        }
        Ok(parts)
    }
}
