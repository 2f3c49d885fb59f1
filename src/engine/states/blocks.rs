//! Reading a tiled engine's states where they are, a block at a time.

use crate::base::{HashMap, Meter, Point, Rect, Result};
use crate::pattern::CellTree;
use crate::pattern::states::{StateBlock, StateWriter};

/// Takes a block's column and row, counted as those of a [`Block`](crate::pattern::tree::Block) are, and its
/// states.
pub(crate) type BlockVisitor<'a> = dyn FnMut(Point, &StateBlock) -> Result<()> + 'a;

/// An engine that keeps states in tiles of whole blocks.
pub(crate) trait StateTiles {
    /// Calls `visit` once for each block that has a cell within `rect`, until it fails. It may be called for
    /// empty blocks too, and for the other blocks of the same tiles.
    fn for_each_block_near(&self, rect: Rect, visit: &mut BlockVisitor<'_>) -> Result<()>;

    /// The snapshot that [`Stepper::to_tree`](crate::engine::Stepper::to_tree) returns.
    fn tree_near(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        let mut writer = StateWriter::new(&meter.snapshot_allowance());
        let rect = within.unwrap_or(Rect::ALL);
        self.for_each_block_near(rect, &mut |at, block| writer.push(at.x, at.y, block))?;
        writer.finish().map(CellTree::from)
    }
}

/// Returns the tiles that overlap `rect`, found by place or by a pass over the map, whichever is shorter.
///
/// A key is a tile's column and row. Tiles are `side` cells wide, and tile (0, 0) starts at the cell (0, 1).
pub(super) fn tiles_near<T>(
    tiles: &HashMap<[i64; 2], T>,
    side: usize,
    rect: Rect,
) -> impl Iterator<Item = ([i64; 2], &T)> {
    let key =
        |x: i64, y: i64| (x.div_euclid(side as i64), y.saturating_sub(1).div_euclid(side as i64));
    let keys = Rect::from_corners(key(rect.left(), rect.top()), key(rect.right(), rect.bottom()));
    let is_small = keys.width() * keys.height() < tiles.len() as u128;
    let by_place =
        is_small.then(|| keys.points().filter_map(|Point { x, y }| tiles.get_key_value(&[x, y])));
    let by_pass =
        (!is_small).then(|| tiles.iter().filter(move |&(&[x, y], _)| keys.contains((x, y))));
    let found = by_place.into_iter().flatten().chain(by_pass.into_iter().flatten());
    found.map(|(&key, tile)| (key, tile))
}
