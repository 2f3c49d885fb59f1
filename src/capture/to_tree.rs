//! Converts a map to the quadtree of a Life pattern. A [`Map`] is a rectangle of cells that are
//! each marked X or O, and its X cells become the live cells.

use super::bitmap::Bitmap;
use super::map::{Map, MapStorage};
use super::mark::Mark;
use crate::base::{Allowance, HashMap, Limit, Limits, Result};
use crate::pattern::tree::{EMPTY, LEAF_LEVEL, NodeId, Tree, TreeBuilder};

/// The smallest level whose root covers all `i64` coordinates. Level 64 is not enough: as in
/// macrocell files, a root's south half starts at y = 1, so it would miss the row `i64::MIN`.
const ROOT_LEVEL: u32 = 65;

/// Returns a quadtree whose live cells are the X cells of `map`.
pub(super) fn build_tree(map: &Map, limits: &Limits) -> Result<Tree> {
    let mut builder = TreeBuilder::new(&Allowance::unmetered(limits));
    // The root's top-left cell.
    let corner = [-1 << (ROOT_LEVEL - 1), 1 - (1 << (ROOT_LEVEL - 1))];
    if let MapStorage::Bitmap(bitmap) = &map.storage {
        let root = copy_bitmap(bitmap, ROOT_LEVEL, corner, &mut builder)?;
        return builder.finish(ROOT_LEVEL, root);
    }
    let rects = map.rects_with(Mark::X, limits)?;
    let mut rect_builder =
        RectTreeBuilder { builder, stripes: HashMap::default(), cached_rects: 0, limits };
    // Each quadrant of the root is built separately, so that coordinates within it fit in a `u64`.
    let mut quadrants = [EMPTY; 4];
    for (quadrant, corner) in quadrants.iter_mut().zip(quadrant_corners(corner, ROOT_LEVEL)) {
        let spans = rects.iter().map(|rect| rect.spans());
        *quadrant = rect_builder.build_node(ROOT_LEVEL - 1, clip(spans, corner, ROOT_LEVEL - 1))?;
    }
    let root = rect_builder.builder.node(ROOT_LEVEL, quadrants)?;
    rect_builder.builder.finish(ROOT_LEVEL, root)
}

/// Returns the top-left cell of each quadrant of the square of `level` whose top-left cell is (`x`,
/// `y`).
fn quadrant_corners([x, y]: [i128; 2], level: u32) -> [[i128; 2]; 4] {
    let half_side = 1i128 << (level - 1);
    [[x, y], [x + half_side, y], [x, y + half_side], [x + half_side, y + half_side]]
}

/// Builds the node for the part of `bitmap` in the square of `level` whose top-left cell is
/// `corner`.
fn copy_bitmap(
    bitmap: &Bitmap,
    level: u32,
    corner: [i128; 2],
    builder: &mut TreeBuilder,
) -> Result<NodeId> {
    let mut axes = bitmap.bounds().spans().into_iter().zip(corner);
    let is_outside_box =
        axes.any(|([first, last], start)| start > last || start + (1 << level) <= first);
    if is_outside_box {
        return Ok(EMPTY);
    }
    if level == LEAF_LEVEL {
        return builder.leaf(bitmap.x_cells_as_leaf(corner));
    }
    let mut quadrants = [EMPTY; 4];
    for (quadrant, corner) in quadrants.iter_mut().zip(quadrant_corners(corner, level)) {
        *quadrant = copy_bitmap(bitmap, level - 1, corner, builder)?;
    }
    builder.node(level, quadrants)
}

/// A rectangle as `[[left, right], [top, bottom]]`, all inclusive.
type Spans<T> = [[T; 2]; 2];

/// Clips `rects` to the square of `level` at `corner`, and returns them relative to that corner.
fn clip<T: Copy + Into<i128>>(
    rects: impl Iterator<Item = Spans<T>>,
    corner: [i128; 2],
    level: u32,
) -> Vec<Spans<u64>> {
    let clip_span = |[first, last]: [T; 2], start: i128| {
        let first = (first.into() - start).max(0);
        let last = (last.into() - start).min((1 << level) - 1);
        (first <= last).then_some([first as u64, last as u64])
    };
    let [left, top] = corner;
    rects
        .filter_map(|[columns, rows]| Some([clip_span(columns, left)?, clip_span(rows, top)?]))
        .collect()
}

/// Builds a quadtree from rectangles that do not overlap.
struct RectTreeBuilder<'a> {
    builder: TreeBuilder,
    /// A cache of the *striped* nodes, in which every rectangle spans the node's full width or full
    /// height. The same such node occurs many times along the side of a long rectangle. The key is
    /// the level and the rectangles.
    stripes: HashMap<(u32, Vec<Spans<u64>>), NodeId>,
    /// The size of `stripes`, measured in rectangles. It counts against [`Limit::Rects`].
    cached_rects: u64,
    limits: &'a Limits,
}

impl RectTreeBuilder<'_> {
    /// Builds the node of `level` that holds `rects`, which are relative to the node's top-left
    /// cell.
    fn build_node(&mut self, level: u32, rects: Vec<Spans<u64>>) -> Result<NodeId> {
        if rects.is_empty() {
            return Ok(EMPTY);
        }
        if level == LEAF_LEVEL {
            // A leaf has 8 bits for each row. The rectangles do not overlap, so adding the masks of
            // their rows is the same as ORing them.
            let rows = rects.iter().flat_map(|&[[left, right], [top, bottom]]| {
                (top..=bottom).map(move |y| ((2 << right) - (1 << left)) << (8 * y))
            });
            return self.builder.leaf(rows.sum());
        }
        // Find the smallest aligned square that holds all the rectangles, from the highest bit in
        // which their coordinates differ. Build that square, then wrap it in empty quadrants.
        let anchor = rects[0].map(|[first, _]| first);
        // The bits in which any of a rectangle's four edges differs from `anchor` on the same axis.
        let differences = |spans: &Spans<u64>| {
            (0..4).fold(0, |bits, edge| bits | spans[edge / 2][edge % 2] ^ anchor[edge / 2])
        };
        let differing_bits = rects.iter().fold(0, |bits, spans| bits | differences(spans));
        let inner_level = (u64::BITS - differing_bits.leading_zeros()).max(LEAF_LEVEL);
        if inner_level < level {
            let corner =
                anchor.map(|coordinate| i128::from(coordinate >> inner_level << inner_level));
            let node =
                self.build_node(inner_level, clip(rects.into_iter(), corner, inner_level))?;
            return (inner_level..level).try_fold(node, |node, level| {
                let [column, row] = anchor.map(|coordinate| (coordinate >> level & 1) as usize);
                let mut quadrants = [EMPTY; 4];
                quadrants[2 * row + column] = node;
                self.builder.node(level + 1, quadrants)
            });
        }
        let whole_side = [0, u64::MAX >> (64 - level)];
        let is_striped = rects.iter().all(|spans| spans.contains(&whole_side));
        let key = (level, rects);
        if is_striped && let Some(&node) = self.stripes.get(&key) {
            return Ok(node);
        }
        let (_, rects) = &key;
        let mut quadrants = [EMPTY; 4];
        for (quadrant, corner) in quadrants.iter_mut().zip(quadrant_corners([0, 0], level)) {
            *quadrant =
                self.build_node(level - 1, clip(rects.iter().copied(), corner, level - 1))?;
        }
        let node = self.builder.node(level, quadrants)?;
        if is_striped {
            // The overhead of a cache entry counts as two more rectangles.
            self.cached_rects += rects.len() as u64 + 2;
            self.limits.check(Limit::Rects, self.cached_rects)?;
            self.stripes.insert(key, node);
        }
        Ok(node)
    }
}
