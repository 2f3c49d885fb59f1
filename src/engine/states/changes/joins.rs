//! Lists the cells that the `changes` engine must copy across the joined edges of a bounded grid.
//! That engine stores cells in *squares* of 32x32 (see [`super::coordinates`]).
//!
//! On a torus, for example, the cells of the last column are neighbors of those in the first. So a
//! square stores, just beyond the grid's edge, an *image* of each cell from the other side. The
//! engine updates the images whenever the originals change.

use super::coordinates::{LineMasks, SquareKey, key_of, position_in, rect_of};
use crate::base::{HashMap, Rect};
use crate::rule::{Grid, Topology};

/// The cells that one square copies across a join into one target square.
pub(super) struct JoinCopies {
    /// The square that stores the images. It may be the source square itself.
    pub(super) target: SquareKey,
    /// For each cell, its column and row in the source square, and then its image's in the target.
    pub(super) cells: Vec<[[u8; 2]; 2]>,
}

/// Returns the columns and rows of the square at `key` that lie along a joined edge of the grid,
/// and the copies that the square must make. Both are empty if it touches no join.
pub(super) fn find_copies(key: SquareKey, grid: &Grid) -> (LineMasks, Vec<JoinCopies>) {
    let rect = grid.rect();
    let mut join_lines = LineMasks::default();
    if grid.topology == Topology::Plane || rect.contains_rect(rect_of(key).grown(1)) {
        return (join_lines, Vec::new());
    }
    let mut joins = HashMap::<SquareKey, Vec<_>>::default();
    let Some(own_cells) = rect_of(key).intersection(rect) else { return (join_lines, Vec::new()) };
    for cell in own_cells.points() {
        let is_at_left_or_right = [rect.left(), rect.right()].contains(&cell.x);
        let is_at_top_or_bottom = [rect.top(), rect.bottom()].contains(&cell.y);
        if !is_at_left_or_right && !is_at_top_or_bottom {
            continue;
        }
        let from @ [x, y] = position_in(key, cell);
        join_lines.columns |= u64::from(is_at_left_or_right) << x;
        join_lines.rows |= u64::from(is_at_top_or_bottom) << y;
        for image in grid.images(cell) {
            // Each square that owns a neighbor of the image needs a copy.
            for neighbor in Rect::from(image).grown(1).points().filter(|&near| rect.contains(near))
            {
                let target = key_of(neighbor);
                joins.entry(target).or_default().push([from, position_in(target, image)]);
            }
        }
    }
    let joins = joins.into_iter().map(|(target, mut cells)| {
        cells.sort_unstable();
        cells.dedup();
        cells.shrink_to_fit();
        JoinCopies { target, cells }
    });
    (join_lines, joins.collect())
}
