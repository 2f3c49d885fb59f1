//! Reads the cells of a multi-state tile engine in place, one 8x8 *block* at a time. Snapshots and
//! the renderer use this, so they need not know how each engine lays out its tiles.

use crate::base::{HashMap, Meter, Point, Rect, Result};
use crate::pattern::CellTree;
use crate::pattern::states::{StateBlock, StateWriter};

/// A callback that receives a block's position and its states. The position is counted in blocks,
/// as in [`Block`](crate::pattern::tree::Block).
pub(crate) type BlockVisitor<'a> = dyn FnMut(Point, &StateBlock) -> Result<()> + 'a;

/// An engine that stores states in tiles, each of which is made of whole blocks.
pub(crate) trait StateTiles {
    /// Calls `visit` once for each block that has a nonzero cell within `rect`, and stops at the
    /// first error. It may also visit empty blocks, and other blocks of the same tiles.
    fn for_each_block_near(&self, rect: Rect, visit: &mut BlockVisitor<'_>) -> Result<()>;

    /// Builds the snapshot that [`Stepper::to_tree`](crate::engine::Stepper::to_tree) returns. It
    /// may include cells just outside `within`.
    fn tree_near(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        let mut writer = StateWriter::new(&meter.snapshot_allowance());
        let rect = within.unwrap_or(Rect::ALL);
        self.for_each_block_near(rect, &mut |at, block| writer.push(at.x, at.y, block))?;
        writer.finish().map(CellTree::from)
    }
}

/// Returns the tiles that overlap `rect`. It either looks up each key that `rect` covers or scans
/// the whole map, whichever takes fewer steps.
///
/// A key is a tile's column and row. Tiles are `side` cells wide. Tile (0, 0) starts at the cell
/// (0, 1), because block (0, 0) starts there to match the macrocell format.
pub(super) fn tiles_near<T>(
    tiles: &HashMap<[i64; 2], T>,
    side: usize,
    rect: Rect,
) -> impl Iterator<Item = ([i64; 2], &T)> {
    let key =
        |x: i64, y: i64| (x.div_euclid(side as i64), y.saturating_sub(1).div_euclid(side as i64));
    let keys = Rect::from_corners(key(rect.left(), rect.top()), key(rect.right(), rect.bottom()));
    let is_small = keys.width() * keys.height() < tiles.len() as u128;
    let looked_up =
        is_small.then(|| keys.points().filter_map(|Point { x, y }| tiles.get_key_value(&[x, y])));
    let scanned =
        (!is_small).then(|| tiles.iter().filter(move |&(&[x, y], _)| keys.contains((x, y))));
    // Exactly one of the two iterators exists. Chaining them gives both cases the same type.
    let found = looked_up.into_iter().flatten().chain(scanned.into_iter().flatten());
    found.map(|(&key, tile)| (key, tile))
}
