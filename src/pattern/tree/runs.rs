//! A tree's cells as runs in reading order.
//!
//! The plane is cut into strips, each strip into an upper and a lower half, and so on down to rows.
//! A strip's squares are listed if they are few. Those of a longer one are found again, whenever they
//! are needed, from the last list that was short enough.

use std::ops::ControlFlow;

use super::{EMPTY, LEAF_LEVEL, NodeId, Square, Tree};
use crate::base::{Error, Rect, Result};

/// The most squares that are listed for one strip.
const LONGEST_LIST: usize = 1 << 12;

/// Live cells side by side, counted from a rectangle's top-left cell.
#[derive(Clone, Copy, Default)]
pub(crate) struct Run {
    pub(crate) row: u64,
    pub(crate) column: u64,
    pub(crate) length: u64,
}

/// Visits each longest run. `rect` must hold every cell.
pub(crate) fn for_each_run(
    tree: &Tree,
    rect: Rect,
    visit: &mut impl FnMut(Run) -> Result<()>,
) -> Result<()> {
    let mut walk = Walk { tree, rect, visit };
    for half in Square::quadrants(tree).chunks(2) {
        let squares = half.iter().flatten();
        if let Some(&Square { level, top, .. }) = squares.clone().next() {
            let squares = squares.map(|it| ((it.left >> 3) as i64, it.node)).collect();
            walk.strip(&Strip { level, top, squares }, level, top)?;
        }
    }
    Ok(())
}

/// Squares that lie side by side, each with its left edge counted in leaves.
struct Strip {
    level: u32,
    top: i128,
    squares: Vec<(i64, NodeId)>,
}

impl Strip {
    /// Visits, from the left, the squares of the narrower strip of `level` at `top`.
    fn for_each<B>(
        &self,
        tree: &Tree,
        level: u32,
        top: i128,
        visit: &mut impl FnMut(i64, NodeId) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let depth = (top - self.top) as u64;
        self.squares.iter().try_for_each(|&(left, node)| match self.level == level {
            true => visit(left, node),
            false => visit_within(tree, (self.level, left, node), level, depth, visit),
        })
    }
}

/// Visits those parts of a square that are of level `floor`, and start `depth` rows down its strip.
fn visit_within<B>(
    tree: &Tree,
    (level, left, node): (u32, i64, NodeId),
    floor: u32,
    depth: u64,
    visit: &mut impl FnMut(i64, NodeId) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let (half, below) = ((depth >> (level - 1) & 1) as usize, level - 1);
    let pair = &tree.nodes(level)[node as usize][2 * half..];
    for (left, &node) in [left, left + (1 << (below - LEAF_LEVEL))].into_iter().zip(pair) {
        match node {
            EMPTY => {}
            _ if below == floor => visit(left, node)?,
            _ => visit_within(tree, (below, left, node), floor, depth, visit)?,
        }
    }
    ControlFlow::Continue(())
}

struct Walk<'a, F> {
    tree: &'a Tree,
    rect: Rect,
    visit: &'a mut F,
}

impl<F: FnMut(Run) -> Result<()>> Walk<'_, F> {
    /// Walks the strip of `level` at `top`, which has cells and lies within `listed`.
    fn strip(&mut self, listed: &Strip, level: u32, top: i128) -> Result<()> {
        if level == LEAF_LEVEL {
            return (0..8).try_for_each(|row| self.row(listed, top, row));
        }
        let mut half = Strip { level: level - 1, top, squares: Vec::new() };
        for top in [top, top + (1 << half.level)] {
            half.top = top;
            half.squares.clear();
            let listing = listed.for_each(self.tree, half.level, top, &mut |left, node| {
                half.squares.push((left, node));
                if half.squares.len() < LONGEST_LIST {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            if !half.squares.is_empty() {
                self.strip(if listing.is_break() { listed } else { &half }, half.level, top)?;
            }
        }
        Ok(())
    }

    /// Walks one row of the leaves at `top`, 64 cells at a time.
    fn row(&mut self, listed: &Strip, top: i128, row: u8) -> Result<()> {
        let y = top + i128::from(row) - i128::from(self.rect.top());
        let (tree, mut run) = (self.tree, Run { row: y as u64, ..Run::default() });
        let (mut index, mut word) = (0, 0);
        let walked = listed.for_each::<Error>(tree, LEAF_LEVEL, top, &mut |left, leaf| {
            if left >> 3 != index {
                if let Err(error) = self.word(index, word, &mut run) {
                    return ControlFlow::Break(error);
                }
                (index, word) = (left >> 3, 0);
            }
            word |= (tree.leaves()[leaf as usize] >> (8 * row) & 0xff) << (8 * (left & 7));
            ControlFlow::Continue(())
        });
        walked.break_value().map_or(Ok(()), Err)?;
        self.word(index, word, &mut run)?;
        if run.length > 0 { (self.visit)(run) } else { Ok(()) }
    }

    /// Lengthens `run` by the cells of a word, and visits each run that ends before one of them.
    #[inline]
    fn word(&mut self, index: i64, mut bits: u64, run: &mut Run) -> Result<()> {
        let start = i128::from(index) * 64 - i128::from(self.rect.left());
        while bits != 0 {
            let first = bits.trailing_zeros();
            let length = u64::from((bits >> first).trailing_ones());
            bits &= bits.wrapping_add(1 << first);
            let column = (start + i128::from(first)) as u64;
            if column - run.column == run.length {
                run.length += length;
                continue;
            }
            if run.length > 0 {
                (self.visit)(*run)?;
            }
            *run = Run { column, length, ..*run };
        }
        Ok(())
    }
}
