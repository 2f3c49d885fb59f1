//! Listing a pattern's cells.

use std::fmt;
use std::iter::FusedIterator;
use std::sync::Arc;

use crate::base::{Point, Rect};
use crate::pattern::tree::{Block, Blocks, Tree};

/// An iterator over live cells, in no stated order. It borrows nothing.
#[derive(Clone)]
pub struct Cells {
    blocks: Blocks<Arc<Tree>>,
    current: Block,
}

impl Cells {
    pub(crate) fn new(tree: Arc<Tree>, rect: Rect) -> Self {
        Self { blocks: Blocks::new(tree, rect), current: Block::default() }
    }
}

impl Iterator for Cells {
    type Item = Point;

    #[inline]
    fn next(&mut self) -> Option<Point> {
        if self.current.bits == 0 {
            self.current = self.blocks.next()?;
        }
        self.current.pop()
    }
}

impl FusedIterator for Cells {}

impl fmt::Debug for Cells {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Cells").finish_non_exhaustive()
    }
}
