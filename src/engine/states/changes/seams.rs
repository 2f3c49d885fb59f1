//! Where the cells at a grid's joined edges show again.

use super::place::{Key, Lines, key_of, place_in, rect_of};
use crate::base::{HashMap, Rect};
use crate::rule::{Grid, Topology};

/// The cells of a square that another shows over an edge.
pub(super) struct Seam {
    pub(super) target: Key,
    /// Each one's column and row here, and then there.
    pub(super) cells: Vec<[[u8; 2]; 2]>,
}

/// A square's lines that lie along a joined edge, and its seams.
pub(super) fn trace(key: Key, grid: &Grid) -> (Lines, Vec<Seam>) {
    let (rect, mut rim) = (grid.rect(), Lines::default());
    if grid.topology == Topology::Plane || rect.contains_rect(rect_of(key).grown(1)) {
        return (rim, Vec::new());
    }
    let mut seams = HashMap::<Key, Vec<_>>::default();
    for cell in rect_of(key).intersection(rect).iter().flat_map(Rect::points) {
        let is_at_side = [rect.left(), rect.right()].contains(&cell.x);
        let is_at_end = [rect.top(), rect.bottom()].contains(&cell.y);
        if !is_at_side && !is_at_end {
            continue;
        }
        let from @ [x, y] = place_in(key, cell);
        rim.columns |= u64::from(is_at_side) << x;
        rim.rows |= u64::from(is_at_end) << y;
        for image in grid.images(cell) {
            for seer in Rect::from(image).grown(1).points().filter(|&it| rect.contains(it)) {
                let target = key_of(seer);
                seams.entry(target).or_default().push([from, place_in(target, image)]);
            }
        }
    }
    let seams = seams.into_iter().map(|(target, mut cells)| {
        cells.sort_unstable();
        cells.dedup();
        cells.shrink_to_fit();
        Seam { target, cells }
    });
    (rim, seams.collect())
}
