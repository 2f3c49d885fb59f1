//! Lists a quadtree's live cells as horizontal runs, row by row, for formats such as RLE.
//!
//! A *strip* is a full-width row of nodes of one *level*, which means that each is 2^level cells
//! wide. The walk splits each strip into its upper and lower half, recursively, until the strip is
//! one *leaf* (8x8 cells) high. It then reads that strip's eight rows of cells.
//!
//! The non-empty nodes of a strip are kept in a list if there are few of them. A strip with too
//! many has no list, which bounds the memory. Its nodes are found on demand by descending from the
//! nearest enclosing strip that has one.

use std::ops::ControlFlow;

use super::{EMPTY, LEAF_LEVEL, NodeId, PlacedNode, Tree};
use crate::base::{Error, Rect, Result};

/// A strip with this many non-empty nodes, or more, gets no list of its own.
const MAX_LISTED_NODES: usize = 1 << 12;

/// A horizontal run of live cells. Its row and column are relative to a rectangle's top-left cell.
#[derive(Clone, Copy, Default)]
pub(crate) struct CellRun {
    pub(crate) row: u64,
    pub(crate) column: u64,
    pub(crate) length: u64,
}

/// Calls `visit` on each maximal run, from top to bottom and from left to right. `rect` must
/// contain every live cell, and positions are relative to its top-left cell.
pub(crate) fn for_each_run(
    tree: &Tree,
    rect: Rect,
    visit: &mut impl FnMut(CellRun) -> Result<()>,
) -> Result<()> {
    let mut walker = RunWalker { tree, rect, visit };
    // The root's upper two quadrants are the first strip, and its lower two are the second.
    for half in PlacedNode::root_quadrants(tree).chunks(2) {
        let nodes = half.iter().flatten();
        if let Some(&PlacedNode { level, top, .. }) = nodes.clone().next() {
            let nodes =
                nodes.map(|placed| ((placed.left >> LEAF_LEVEL) as i64, placed.node)).collect();
            walker.walk_strip(&Strip { level, top, nodes }, level, top)?;
        }
    }
    Ok(())
}

/// The list of a strip's non-empty nodes.
struct Strip {
    level: u32,
    /// The y of the strip's first row of cells.
    top: i128,
    /// Each node's left edge, counted in leaves, and its id. They are sorted from left to right.
    nodes: Vec<(i64, NodeId)>,
}

impl Strip {
    /// Calls `visit`, from left to right, on the non-empty nodes of `level` whose first row is
    /// `top`. Those nodes must lie within this strip.
    fn for_each<B>(
        &self,
        tree: &Tree,
        level: u32,
        top: i128,
        visit: &mut impl FnMut(i64, NodeId) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let row_offset = (top - self.top) as u64;
        self.nodes.iter().try_for_each(|&(left, node)| match self.level == level {
            true => visit(left, node),
            false => visit_descendants(tree, (self.level, left, node), level, row_offset, visit),
        })
    }
}

/// Calls `visit` on the non-empty descendants of `node` that are of `target_level` and start
/// `row_offset` rows below the top of the enclosing [`Strip`]. `left` is the node's left edge,
/// counted in leaves.
fn visit_descendants<B>(
    tree: &Tree,
    (level, left, node): (u32, i64, NodeId),
    target_level: u32,
    row_offset: u64,
    visit: &mut impl FnMut(i64, NodeId) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let child_level = level - 1;
    // The target rows lie in either the node's upper half (0) or its lower half (1).
    let half = (row_offset >> child_level & 1) as usize;
    // A node's quadrants are `[NW, NE, SW, SE]`. The `zip` below takes only the first two of this
    // slice.
    let west_and_east = &tree.nodes(level)[node as usize][2 * half..];
    let left_edges = [left, left + (1 << (child_level - LEAF_LEVEL))];
    for (left, &node) in left_edges.into_iter().zip(west_and_east) {
        match node {
            EMPTY => {}
            _ if child_level == target_level => visit(left, node)?,
            _ => {
                visit_descendants(tree, (child_level, left, node), target_level, row_offset, visit)?
            }
        }
    }
    ControlFlow::Continue(())
}

/// The state that stays the same throughout [`for_each_run`].
struct RunWalker<'a, F> {
    tree: &'a Tree,
    rect: Rect,
    visit: &'a mut F,
}

impl<F: FnMut(CellRun) -> Result<()>> RunWalker<'_, F> {
    /// Visits the runs of the strip of `level` whose first row is `top`. That strip must have live
    /// cells and lie within `listed`.
    fn walk_strip(&mut self, listed: &Strip, level: u32, top: i128) -> Result<()> {
        if level == LEAF_LEVEL {
            return (0..8).try_for_each(|row| self.walk_row(listed, top, row));
        }
        let mut half = Strip { level: level - 1, top, nodes: Vec::new() };
        for top in [top, top + (1 << half.level)] {
            half.top = top;
            half.nodes.clear();
            let listing = listed.for_each(self.tree, half.level, top, &mut |left, node| {
                half.nodes.push((left, node));
                if half.nodes.len() < MAX_LISTED_NODES {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            if !half.nodes.is_empty() {
                // If the half had too many nodes to list, keep using the enclosing strip's list.
                let enclosing = if listing.is_break() { listed } else { &half };
                self.walk_strip(enclosing, half.level, top)?;
            }
        }
        Ok(())
    }

    /// Visits the runs in one `row` (0 to 7) of the strip of leaves that starts at `top`. The rows
    /// of eight adjacent leaves are gathered into a word, so that 64 cells are handled at a time.
    fn walk_row(&mut self, listed: &Strip, top: i128, row: u8) -> Result<()> {
        let y = top + i128::from(row) - i128::from(self.rect.top());
        let tree = self.tree;
        let mut run = CellRun { row: y as u64, ..CellRun::default() };
        let mut word_index = 0;
        let mut word = 0;
        let walked = listed.for_each::<Error>(tree, LEAF_LEVEL, top, &mut |left, leaf| {
            // `left` counts leaves. Its low three bits give a byte within a word, and the others
            // give the word.
            if left >> 3 != word_index {
                if let Err(error) = self.add_word(word_index, word, &mut run) {
                    return ControlFlow::Break(error);
                }
                word_index = left >> 3;
                word = 0;
            }
            let cells = tree.leaves()[leaf as usize] >> (8 * row) & 0xff;
            word |= cells << (8 * (left & 7));
            ControlFlow::Continue(())
        });
        if let ControlFlow::Break(error) = walked {
            return Err(error);
        }
        self.add_word(word_index, word, &mut run)?;
        if run.length > 0 { (self.visit)(run) } else { Ok(()) }
    }

    /// Processes the 64 cells `bits`, which start at x = `64 * index`. Cells that continue `run`
    /// extend it. After a gap, `run` is visited and a new one starts.
    #[inline]
    fn add_word(&mut self, index: i64, mut bits: u64, run: &mut CellRun) -> Result<()> {
        let start = i128::from(index) * 64 - i128::from(self.rect.left());
        while bits != 0 {
            let first = bits.trailing_zeros();
            let length = u64::from((bits >> first).trailing_ones());
            // The carry of this addition clears the lowest run of ones.
            bits &= bits.wrapping_add(1 << first);
            let column = (start + i128::from(first)) as u64;
            let continues_run = column - run.column == run.length;
            if continues_run {
                run.length += length;
                continue;
            }
            if run.length > 0 {
                (self.visit)(*run)?;
            }
            *run = CellRun { column, length, ..*run };
        }
        Ok(())
    }
}
