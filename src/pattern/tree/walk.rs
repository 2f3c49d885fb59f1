//! Walks over any quadtree of 8x8 leaves: a pattern's, or an engine's.

use std::hash::Hash;

use super::{Block, Descent, EMPTY, LEAF_LEVEL, NodeId, Opened, Quarters, Tree, TreeBuilder};
use crate::base::{Allowance, Error, HashMap, HashSet, Point, Rect, Result, out_of_memory};

/// The four squares of this level that meet at the origin hold every cell within `i64`.
const I64_QUADRANT_LEVEL: u32 = 64;

/// Read access to a quadtree centered on the origin. An empty square is `None`.
pub(crate) trait Quadtree {
    type Node: Copy + Ord + Hash;

    /// The root and its level, which is at least 4.
    fn root(&self) -> Option<(u32, Self::Node)>;

    fn quarters(&self, level: u32, node: Self::Node) -> [Option<Self::Node>; 4];

    fn bits(&self, leaf: Self::Node) -> u64;
}

/// A node that is not empty, and where it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Square<Node> {
    pub(crate) level: u32,
    pub(crate) node: Node,
    /// The x of the top-left cell.
    pub(crate) left: i128,
    /// The y of the top-left cell.
    pub(crate) top: i128,
}

impl<Node: Copy> Square<Node> {
    /// The squares, one to a quadrant, that hold all of the tree's cells within `i64`.
    pub(crate) fn quadrants(tree: &impl Quadtree<Node = Node>) -> [Option<Self>; 4] {
        std::array::from_fn(|index| {
            let (root_level, root) = tree.root()?;
            let (mut level, mut node) = (root_level - 1, tree.quarters(root_level, root)[index]?);
            while level > I64_QUADRANT_LEVEL {
                (level, node) = (level - 1, tree.quarters(level, node)[3 - index]?);
            }
            let start = |half: usize| (half as i128 - 1) << level;
            Some(Self { level, node, left: start(index % 2), top: start(index / 2) + 1 })
        })
    }

    #[inline]
    pub(crate) fn quarters(&self, tree: &impl Quadtree<Node = Node>) -> [Option<Self>; 4] {
        let (level, nodes) = (self.level - 1, tree.quarters(self.level, self.node));
        std::array::from_fn(|index| {
            let (left, top) = (
                self.left + ((index as i128 % 2) << level),
                self.top + ((index as i128 / 2) << level),
            );
            Some(Self { level, node: nodes[index]?, left, top })
        })
    }

    #[inline]
    pub(crate) fn overlaps(&self, rect: Rect) -> bool {
        let side = 1i128 << self.level;
        let along = |start: i128, first: i64, last: i64| {
            start <= last.into() && start + side > first.into()
        };
        along(self.left, rect.left(), rect.right()) && along(self.top, rect.top(), rect.bottom())
    }

    #[inline]
    pub(crate) fn is_inside(&self, rect: Rect) -> bool {
        let side = 1i128 << self.level;
        let along = |start: i128, first: i64, last: i64| {
            start >= first.into() && start + side - 1 <= last.into()
        };
        along(self.left, rect.left(), rect.right()) && along(self.top, rect.top(), rect.bottom())
    }

    /// The sides of `rect` that cut this square, a bit each. A side cuts every square of a level at
    /// the same offset, so equal nodes with equal cuts have the same cells in `rect`.
    pub(super) fn cuts(&self, rect: Rect) -> u8 {
        let last = (1i128 << self.level) - 1;
        u8::from(self.left < rect.left().into())
            | u8::from(self.top < rect.top().into()) << 1
            | u8::from(self.left + last > rect.right().into()) << 2
            | u8::from(self.top + last > rect.bottom().into()) << 3
    }

    /// This square, which must be a leaf, less its cells outside `rect`.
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

pub(crate) fn contains(tree: &impl Quadtree, cell: Point) -> bool {
    leaf_at(tree, cell).is_some_and(|leaf| leaf.block_within(tree, cell.into()).bits != 0)
}

/// The leaf that `cell` lies in, unless that is empty.
fn leaf_at<Q: Quadtree>(tree: &Q, cell: Point) -> Option<Square<Q::Node>> {
    let mut squares = Square::quadrants(tree);
    while let Some(square) =
        squares.into_iter().flatten().find(|square| square.overlaps(cell.into()))
    {
        if square.level == LEAF_LEVEL {
            return Some(square);
        }
        squares = square.quarters(tree);
    }
    None
}

/// A quadtree whose leaves may have no cells, less every square that has none. [`bounds`](super::bounds)
/// needs that.
pub(crate) struct Pruned<'a, Q: Quadtree> {
    tree: &'a Q,
    /// The levels and nodes of the squares that have a cell.
    kept: HashSet<(u32, Q::Node)>,
}

impl<'a, Q: Quadtree> Pruned<'a, Q> {
    /// It costs a pass over the distinct nodes.
    pub(crate) fn new(tree: &'a Q) -> Self {
        let mut kept = HashSet::default();
        let Some((root_level, root)) = tree.root() else { return Self { tree, kept } };
        let mut levels = vec![vec![root]];
        for level in (LEAF_LEVEL + 1..=root_level).rev() {
            let nodes = levels.last().into_iter().flatten();
            let mut below =
                Vec::from_iter(nodes.flat_map(|&node| tree.quarters(level, node)).flatten());
            below.sort_unstable();
            below.dedup();
            levels.push(below);
        }
        for (level, nodes) in (LEAF_LEVEL..).zip(levels.into_iter().rev()) {
            for node in nodes {
                let has_cell = match level {
                    LEAF_LEVEL => tree.bits(node) != 0,
                    _ => tree
                        .quarters(level, node)
                        .into_iter()
                        .flatten()
                        .any(|part| kept.contains(&(level - 1, part))),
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

    fn quarters(&self, level: u32, node: Q::Node) -> [Option<Q::Node>; 4] {
        let quarters = self.tree.quarters(level, node);
        quarters.map(|part| part.filter(|&part| self.kept.contains(&(level - 1, part))))
    }

    fn bits(&self, leaf: Q::Node) -> u64 {
        self.tree.bits(leaf)
    }
}

/// Copies a whole tree, or only its cells within a rectangle.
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
    let level = root_level.min(I64_QUADRANT_LEVEL + 1);
    let root = copier.join_parts(level, Square::quadrants(source), rect)?;
    copier.builder.finish(level, root)
}

/// A level, a node and its [`Square::cuts`].
pub(super) type CopyKey<Node> = (u32, Node, u8);

struct Copier<'a, Q: Quadtree> {
    source: &'a Q,
    builder: TreeBuilder,
    copies: HashMap<CopyKey<Q::Node>, NodeId>,
}

impl<Q: Quadtree> Copier<'_, Q> {
    /// No side of the rectangle cuts the node.
    const UNCUT: u8 = 0;

    fn part(&mut self, square: Square<Q::Node>, rect: Rect) -> Result<NodeId> {
        if square.is_inside(rect) {
            return self.solve(square.level, Some(square.node));
        }
        if square.level == LEAF_LEVEL {
            return self.builder.leaf(square.block_within(self.source, rect).bits);
        }
        let key = (square.level, square.node, square.cuts(rect));
        if let Some(copy) = self.recall(key) {
            return Ok(copy);
        }
        let copy = self.join_parts(square.level, square.quarters(self.source), rect)?;
        self.remember(key, copy)
    }

    fn join_parts(
        &mut self,
        level: u32,
        squares: [Option<Square<Q::Node>>; 4],
        rect: Rect,
    ) -> Result<NodeId> {
        let mut quarters = [EMPTY; 4];
        for (copy, square) in quarters.iter_mut().zip(squares) {
            if let Some(square) = square.filter(|square| square.overlaps(rect)) {
                *copy = self.part(square, rect)?;
            }
        }
        self.builder.node(level, quarters)
    }

    /// A square of four leaves is as quick to copy again as to look up.
    fn is_worth_remembering((level, ..): CopyKey<Q::Node>) -> bool {
        level > LEAF_LEVEL + 1
    }

    #[inline]
    fn recall(&self, key: CopyKey<Q::Node>) -> Option<NodeId> {
        Self::is_worth_remembering(key).then(|| self.copies.get(&key).copied()).flatten()
    }

    #[inline]
    fn remember(&mut self, key: CopyKey<Q::Node>, copy: NodeId) -> Result<NodeId> {
        if Self::is_worth_remembering(key) {
            self.copies.try_reserve(1).map_err(out_of_memory)?;
            self.copies.insert(key, copy);
        }
        Ok(copy)
    }
}

/// Copies a whole square.
impl<Q: Quadtree> Descent for Copier<'_, Q> {
    type Task = Option<Q::Node>;
    type Value = NodeId;
    type Error = Error;

    #[inline]
    fn open(&mut self, level: u32, node: Self::Task) -> Result<Opened<Self::Task, NodeId>> {
        Ok(match node {
            None => Opened::Known(EMPTY),
            Some(leaf) if level == LEAF_LEVEL => {
                Opened::Known(self.builder.leaf(self.source.bits(leaf))?)
            }
            Some(node) => match self.recall((level, node, Self::UNCUT)) {
                Some(copy) => Opened::Known(copy),
                None => Opened::Parts(self.source.quarters(level, node)),
            },
        })
    }

    #[inline]
    fn close(&mut self, level: u32, node: Self::Task, quarters: Quarters) -> Result<NodeId> {
        let copy = self.builder.node(level, quarters)?;
        node.map_or(Ok(copy), |node| self.remember((level, node, Self::UNCUT), copy))
    }
}
