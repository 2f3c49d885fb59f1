//! The tree of a map's X.

use super::bitmap::Bitmap;
use super::map::{Map, Storage};
use super::mark::Mark;
use crate::base::{Allowance, HashMap, Limit, Limits, Result};
use crate::pattern::tree::{EMPTY, LEAF_LEVEL, NodeId, Tree, TreeBuilder};

/// The tree's rows are one off, so that the top row of `i64` takes a root this large.
const ROOT_LEVEL: u32 = 65;

pub(super) fn paint(map: &Map, limits: &Limits) -> Result<Tree> {
    let mut builder = TreeBuilder::new(&Allowance::unmetered(limits));
    let corner = [-1 << (ROOT_LEVEL - 1), 1 - (1 << (ROOT_LEVEL - 1))];
    if let Storage::Bitmap(bitmap) = &map.store {
        let root = copy_bitmap(bitmap, ROOT_LEVEL, corner, &mut builder)?;
        return builder.finish(ROOT_LEVEL, root);
    }
    let rects = map.rects_with(Mark::X, limits)?;
    let mut painter = Painter { builder, stripes: HashMap::default(), remembered: 0, limits };
    let mut quarters = [EMPTY; 4];
    for (quarter, corner) in quarters.iter_mut().zip(quarter_corners(corner, ROOT_LEVEL)) {
        let spans = rects.iter().map(|rect| rect.spans());
        *quarter = painter.paint(ROOT_LEVEL - 1, clip(spans, corner, ROOT_LEVEL - 1))?;
    }
    let root = painter.builder.node(ROOT_LEVEL, quarters)?;
    painter.builder.finish(ROOT_LEVEL, root)
}

/// The top-left cells of the quarters of the square of `level` at `corner`.
fn quarter_corners([x, y]: [i128; 2], level: u32) -> [[i128; 2]; 4] {
    [0, 1, 2, 3]
        .map(|index: i128| [x + ((index % 2) << (level - 1)), y + ((index / 2) << (level - 1))])
}

/// The square of `level` at `corner`.
fn copy_bitmap(
    bitmap: &Bitmap,
    level: u32,
    corner: [i128; 2],
    builder: &mut TreeBuilder,
) -> Result<NodeId> {
    let mut axes = bitmap.bounds().spans().into_iter().zip(corner);
    if axes.any(|([first, last], start)| start > last || start + (1 << level) <= first) {
        return Ok(EMPTY);
    }
    if level == LEAF_LEVEL {
        return builder.leaf(bitmap.x_block(corner));
    }
    let mut quarters = [EMPTY; 4];
    for (quarter, corner) in quarters.iter_mut().zip(quarter_corners(corner, level)) {
        *quarter = copy_bitmap(bitmap, level - 1, corner, builder)?;
    }
    builder.node(level, quarters)
}

/// The first and last columns of a rectangle, then its first and last rows.
type Spans<T> = [[T; 2]; 2];

/// The parts of `rects` within the square of `level` at `corner`, measured from that corner.
fn clip<T: Copy + Into<i128>>(
    rects: impl Iterator<Item = Spans<T>>,
    corner: [i128; 2],
    level: u32,
) -> Vec<Spans<u64>> {
    let span = |[first, last]: [T; 2], start: i128| {
        let first = (first.into() - start).max(0);
        let last = (last.into() - start).min((1 << level) - 1);
        (first <= last).then_some([first as u64, last as u64])
    };
    rects.filter_map(|[x, y]| Some([span(x, corner[0])?, span(y, corner[1])?])).collect()
}

/// Turns rectangles that do not overlap into a tree.
struct Painter<'a> {
    builder: TreeBuilder,
    /// The squares in which no rectangle has a corner. They repeat all along a long side.
    stripes: HashMap<(u32, Vec<Spans<u64>>), NodeId>,
    remembered: u64,
    limits: &'a Limits,
}

impl Painter<'_> {
    fn paint(&mut self, level: u32, rects: Vec<Spans<u64>>) -> Result<NodeId> {
        if rects.is_empty() {
            return Ok(EMPTY);
        }
        if level == LEAF_LEVEL {
            let rows = rects.iter().flat_map(|&[[left, right], [top, bottom]]| {
                (top..=bottom).map(move |y| ((2 << right) - (1 << left)) << (8 * y))
            });
            return self.builder.leaf(rows.sum());
        }
        // The lines of all the rectangles agree above this level, so only one square of it has any.
        let first = rects[0].map(|[first, _]| first);
        let spread = |spans: &Spans<u64>| {
            (0..4).fold(0, |bits, i| bits | spans[i / 2][i % 2] ^ first[i / 2])
        };
        let inner = (u64::BITS
            - rects.iter().fold(0, |bits, spans| bits | spread(spans)).leading_zeros())
        .max(LEAF_LEVEL);
        if inner < level {
            let corner = first.map(|line| i128::from(line >> inner << inner));
            let node = self.paint(inner, clip(rects.into_iter(), corner, inner))?;
            return (inner..level).try_fold(node, |node, level| {
                let [column, row] = first.map(|line| (line >> level & 1) as usize);
                let mut quarters = [EMPTY; 4];
                quarters[2 * row + column] = node;
                self.builder.node(level + 1, quarters)
            });
        }
        let whole = [0, u64::MAX >> (64 - level)];
        let repeats = rects.iter().all(|spans| spans.contains(&whole));
        let key = (level, rects);
        if let Some(&node) = repeats.then(|| self.stripes.get(&key)).flatten() {
            return Ok(node);
        }
        let mut quarters = [EMPTY; 4];
        for (quarter, corner) in quarters.iter_mut().zip(quarter_corners([0, 0], level)) {
            *quarter = self.paint(level - 1, clip(key.1.iter().copied(), corner, level - 1))?;
        }
        let node = self.builder.node(level, quarters)?;
        if repeats {
            // An entry's own upkeep weighs as much as two more rectangles.
            self.remembered += key.1.len() as u64 + 2;
            self.limits.check(Limit::Rects, self.remembered)?;
            self.stripes.insert(key, node);
        }
        Ok(node)
    }
}
