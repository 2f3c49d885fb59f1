//! The [`Quadtree`] trait, which gives read access to a pattern's tree or an engine's, and the
//! traversals built on it: looking up a cell, hiding empty nodes, and copying.
//!
//! The [parent module](super) explains nodes, levels and leaves. It also explains why y is offset
//! by 1: the root's southern quadrants start at y = 1. A [`Block`] is a leaf's cells with their
//! position.

use std::hash::Hash;

use super::{
    Block, EMPTY, Expansion, LEAF_LEVEL, NodeId, Quadrants, Tree, TreeBuilder, TreeRecursion,
};
use crate::base::{Allowance, Error, HashMap, HashSet, Point, Rect, Result, out_of_memory};

/// The four nodes of this level that meet at the origin contain every cell with `i64` coordinates.
const I64_QUADRANT_LEVEL: u32 = 64;

/// Read access to a quadtree of 8x8 leaves that is centered on the origin. An empty node is `None`.
pub(crate) trait Quadtree {
    /// A handle that identifies a node within its level.
    type Node: Copy + Ord + Hash;

    /// Returns the root's level, which is at least 4, and the root. Returns `None` for an empty
    /// tree.
    fn root(&self) -> Option<(u32, Self::Node)>;

    /// Returns the quadrants of a `node` of `level`: north-west, north-east, south-west,
    /// south-east.
    fn quadrants(&self, level: u32, node: Self::Node) -> [Option<Self::Node>; 4];

    /// Returns the cells of a leaf. Bit `8 * row + column` is a cell.
    fn bits(&self, leaf: Self::Node) -> u64;
}

/// A non-empty node together with its level and position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedNode<Node> {
    pub(crate) level: u32,
    pub(crate) node: Node,
    /// The x of the top-left cell.
    pub(crate) left: i128,
    /// The y of the top-left cell.
    pub(crate) top: i128,
}

impl<Node: Copy> PlacedNode<Node> {
    /// Returns the four quadrants of the root. In a very deep tree, each is replaced by its
    /// descendant at the origin that still covers the range of `i64`, so that positions fit in
    /// `i128`.
    pub(crate) fn root_quadrants(tree: &impl Quadtree<Node = Node>) -> [Option<Self>; 4] {
        std::array::from_fn(|index| {
            let (root_level, root) = tree.root()?;
            let mut level = root_level - 1;
            let mut node = tree.quadrants(root_level, root)[index]?;
            while level > I64_QUADRANT_LEVEL {
                // The quadrant that touches the origin is in the diagonally opposite position.
                node = tree.quadrants(level, node)[3 - index]?;
                level -= 1;
            }
            // Along each axis, half 0 ends at the root's center, and half 1 starts there.
            let start = |half: usize| (half as i128 - 1) << level;
            Some(Self { level, node, left: start(index % 2), top: start(index / 2) + 1 })
        })
    }

    /// Returns this node's four quadrants with their positions.
    #[inline]
    pub(crate) fn quadrants(&self, tree: &impl Quadtree<Node = Node>) -> [Option<Self>; 4] {
        let level = self.level - 1;
        let nodes = tree.quadrants(self.level, self.node);
        std::array::from_fn(|index| {
            let left = self.left + ((index as i128 % 2) << level);
            let top = self.top + ((index as i128 / 2) << level);
            Some(Self { level, node: nodes[index]?, left, top })
        })
    }

    /// Returns whether any part of this node's square lies within `rect`.
    #[inline]
    pub(crate) fn overlaps(&self, rect: Rect) -> bool {
        let side = 1i128 << self.level;
        let along = |start: i128, first: i64, last: i64| {
            start <= last.into() && start + side > first.into()
        };
        along(self.left, rect.left(), rect.right()) && along(self.top, rect.top(), rect.bottom())
    }

    /// Returns whether all of this node's square lies within `rect`.
    #[inline]
    pub(crate) fn is_inside(&self, rect: Rect) -> bool {
        let side = 1i128 << self.level;
        let along = |start: i128, first: i64, last: i64| {
            start >= first.into() && start + side - 1 <= last.into()
        };
        along(self.left, rect.left(), rect.right()) && along(self.top, rect.top(), rect.bottom())
    }

    /// Returns a bit for each edge of `rect` that passes through this node, which must overlap
    /// `rect`.
    ///
    /// An edge crosses all nodes of one level at the same offset. So two equal nodes with the same
    /// crossing edges have the same cells within `rect`, and can share a cache entry.
    pub(super) fn crossing_edges(&self, rect: Rect) -> u8 {
        let last_offset = (1i128 << self.level) - 1;
        u8::from(self.left < rect.left().into())
            | u8::from(self.top < rect.top().into()) << 1
            | u8::from(self.left + last_offset > rect.right().into()) << 2
            | u8::from(self.top + last_offset > rect.bottom().into()) << 3
    }

    /// Returns this node, which must be a leaf, as a block with its cells outside `rect` cleared.
    #[inline]
    pub(crate) fn block_within(&self, tree: &impl Quadtree<Node = Node>, rect: Rect) -> Block {
        Block {
            x: (self.left >> 3) as i64,
            y: ((self.top - 1) >> 3) as i64,
            bits: tree.bits(self.node),
        }
        .clipped(rect)
    }
}

/// Returns whether `cell` is alive in `tree`.
pub(crate) fn contains(tree: &impl Quadtree, cell: Point) -> bool {
    leaf_at(tree, cell).is_some_and(|leaf| leaf.block_within(tree, cell.into()).bits != 0)
}

/// Returns the leaf that covers `cell`, or `None` if that leaf is empty.
fn leaf_at<Q: Quadtree>(tree: &Q, cell: Point) -> Option<PlacedNode<Q::Node>> {
    let mut squares = PlacedNode::root_quadrants(tree);
    while let Some(square) =
        squares.into_iter().flatten().find(|square| square.overlaps(cell.into()))
    {
        if square.level == LEAF_LEVEL {
            return Some(square);
        }
        squares = square.quadrants(tree);
    }
    None
}

/// A view of a quadtree that reports every node without live cells as `None`.
///
/// Some trees, such as those filtered by state, have nodes that exist but hold no live cell.
/// [`bounds`](super::bounds) would give a wrong answer for them without this view.
pub(crate) struct Pruned<'a, Q: Quadtree> {
    tree: &'a Q,
    /// The level and handle of each node that has a live cell.
    kept: HashSet<(u32, Q::Node)>,
}

impl<'a, Q: Quadtree> Pruned<'a, Q> {
    /// Finds the nodes that have live cells, in time proportional to the distinct nodes.
    pub(crate) fn new(tree: &'a Q) -> Self {
        let mut kept = HashSet::default();
        let Some((root_level, root)) = tree.root() else { return Self { tree, kept } };
        // List the distinct nodes of each level, from the root down.
        let mut levels = vec![vec![root]];
        for level in (LEAF_LEVEL + 1..=root_level).rev() {
            let nodes = levels[levels.len() - 1].iter();
            let mut below =
                Vec::from_iter(nodes.flat_map(|&node| tree.quadrants(level, node)).flatten());
            below.sort_unstable();
            below.dedup();
            levels.push(below);
        }
        // From the leaves up, keep each node that has a live cell or a kept quadrant.
        for (level, nodes) in (LEAF_LEVEL..).zip(levels.into_iter().rev()) {
            for node in nodes {
                let has_cell = match level {
                    LEAF_LEVEL => tree.bits(node) != 0,
                    _ => tree
                        .quadrants(level, node)
                        .into_iter()
                        .flatten()
                        .any(|child| kept.contains(&(level - 1, child))),
                };
                if has_cell {
                    kept.insert((level, node));
                }
            }
        }
        Self { tree, kept }
    }
}

impl<Q: Quadtree> Quadtree for Pruned<'_, Q> {
    type Node = Q::Node;

    fn root(&self) -> Option<(u32, Q::Node)> {
        self.tree.root().filter(|root| self.kept.contains(root))
    }

    fn quadrants(&self, level: u32, node: Q::Node) -> [Option<Q::Node>; 4] {
        let quadrants = self.tree.quadrants(level, node);
        quadrants.map(|child| child.filter(|&child| self.kept.contains(&(level - 1, child))))
    }

    fn bits(&self, leaf: Q::Node) -> u64 {
        self.tree.bits(leaf)
    }
}

/// Copies `source` into a canonical [`Tree`]. If `within` is given, copies only the cells in that
/// rectangle.
pub(crate) fn copy<Q: Quadtree>(
    source: &Q,
    within: Option<Rect>,
    allowance: &Allowance,
) -> Result<Tree> {
    let Some((root_level, root)) = source.root() else { return Ok(Tree::empty()) };
    let mut copier =
        Copier { source, builder: TreeBuilder::new(allowance), copies: HashMap::default() };
    let Some(rect) = within else {
        let root = copier.solve(root_level, Some(root))?;
        return copier.builder.finish(root_level, root);
    };
    // `root_quadrants` descends to the part of a very deep tree that `i64` can reach.
    let level = root_level.min(I64_QUADRANT_LEVEL + 1);
    let root = copier.copy_clipped_quadrants(level, PlacedNode::root_quadrants(source), rect)?;
    copier.builder.finish(level, root)
}

/// The cache key for a copied node: its level, its handle and its [`PlacedNode::crossing_edges`].
pub(super) type CopyKey<Node> = (u32, Node, u8);

/// The state of one call to [`copy`].
struct Copier<'a, Q: Quadtree> {
    source: &'a Q,
    builder: TreeBuilder,
    /// The id in `builder` of each node that has been copied.
    copies: HashMap<CopyKey<Q::Node>, NodeId>,
}

impl<Q: Quadtree> Copier<'_, Q> {
    /// The [`PlacedNode::crossing_edges`] of a node that is copied whole.
    const NO_CROSSING_EDGES: u8 = 0;

    /// Copies the cells of `square` that lie within `rect`, and returns the new node.
    fn copy_clipped(&mut self, square: PlacedNode<Q::Node>, rect: Rect) -> Result<NodeId> {
        if square.is_inside(rect) {
            // `solve` copies the whole node, through the `TreeRecursion` implementation below.
            return self.solve(square.level, Some(square.node));
        }
        if square.level == LEAF_LEVEL {
            return self.builder.leaf(square.block_within(self.source, rect).bits);
        }
        let key = (square.level, square.node, square.crossing_edges(rect));
        if let Some(copy) = self.cached(key) {
            return Ok(copy);
        }
        let copy =
            self.copy_clipped_quadrants(square.level, square.quadrants(self.source), rect)?;
        self.cache(key, copy)
    }

    /// Builds a node of `level` whose quadrants are `squares`, each clipped to `rect`.
    fn copy_clipped_quadrants(
        &mut self,
        level: u32,
        squares: [Option<PlacedNode<Q::Node>>; 4],
        rect: Rect,
    ) -> Result<NodeId> {
        let mut quadrants = [EMPTY; 4];
        for (copy, square) in quadrants.iter_mut().zip(squares) {
            if let Some(square) = square.filter(|square| square.overlaps(rect)) {
                *copy = self.copy_clipped(square, rect)?;
            }
        }
        self.builder.node(level, quadrants)
    }

    /// Returns whether a node is large enough to cache. A node of four leaves is as fast to copy
    /// again as to look up.
    fn is_worth_caching((level, ..): CopyKey<Q::Node>) -> bool {
        level > LEAF_LEVEL + 1
    }

    #[inline]
    fn cached(&self, key: CopyKey<Q::Node>) -> Option<NodeId> {
        if Self::is_worth_caching(key) { self.copies.get(&key).copied() } else { None }
    }

    /// Caches `copy` under `key` if that is worthwhile, and returns `copy`.
    #[inline]
    fn cache(&mut self, key: CopyKey<Q::Node>, copy: NodeId) -> Result<NodeId> {
        if Self::is_worth_caching(key) {
            self.copies.try_reserve(1).map_err(out_of_memory)?;
            self.copies.insert(key, copy);
        }
        Ok(copy)
    }
}

/// Copies a whole node, without clipping.
impl<Q: Quadtree> TreeRecursion for Copier<'_, Q> {
    type Task = Option<Q::Node>;
    type Value = NodeId;
    type Error = Error;

    #[inline]
    fn expand(&mut self, level: u32, node: Self::Task) -> Result<Expansion<Self::Task, NodeId>> {
        Ok(match node {
            None => Expansion::Known(EMPTY),
            Some(leaf) if level == LEAF_LEVEL => {
                Expansion::Known(self.builder.leaf(self.source.bits(leaf))?)
            }
            Some(node) => match self.cached((level, node, Self::NO_CROSSING_EDGES)) {
                Some(copy) => Expansion::Known(copy),
                None => Expansion::Subtasks(self.source.quadrants(level, node)),
            },
        })
    }

    #[inline]
    fn combine(&mut self, level: u32, node: Self::Task, quadrants: Quadrants) -> Result<NodeId> {
        let copy = self.builder.node(level, quadrants)?;
        // `node` is never `None` here, because `expand` does not divide an empty node.
        node.map_or(Ok(copy), |node| self.cache((level, node, Self::NO_CROSSING_EDGES), copy))
    }
}
