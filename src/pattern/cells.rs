//! The public iterator over a pattern's live cells. It takes 8x8 blocks from the quadtree and
//! yields their cells one at a time.

use std::fmt;
use std::iter::FusedIterator;
use std::sync::Arc;

use crate::base::{Point, Rect};
use crate::pattern::tree::{Block, ClippedBlocks, Tree};

/// An iterator over live cells, in an unspecified order. It does not borrow the pattern or universe
/// that it came from.
///
/// ```
/// use sparselife::{Pattern, Point};
///
/// let domino: Pattern = "2o!".parse()?;
/// let mut cells: Vec<Point> = domino.cells()?.collect();
/// cells.sort();
/// assert_eq!(cells, [Point::new(0, 0), Point::new(1, 0)]);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone)]
pub struct Cells {
    blocks: ClippedBlocks<Arc<Tree>>,
    /// The cells of the current block that have not been yielded yet.
    current: Block,
}

impl Cells {
    pub(crate) fn new(tree: Arc<Tree>, rect: Rect) -> Self {
        Self { blocks: ClippedBlocks::new(tree, rect), current: Block::default() }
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
