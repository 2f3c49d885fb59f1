//! Groups cells into clusters: sets of cells that are linked by chains of nearby cells.

use super::Point;
use crate::base::budget::{Meter, Work};
use crate::base::error::Result;
use crate::base::union_find::{Label, UnionFind};

/// The work for each cell of two rows that are being linked to each other.
const LINK_WORK_PER_CELL: Work = 4;

/// Groups `cells` into clusters. Two cells are linked if they are at most `reach` apart in both x
/// and y.
///
/// `cells` must be sorted by row and then by column. In the result, each cell is identified by its
/// index in `cells`.
pub(crate) fn cluster_cells(cells: &[Point], reach: u64, meter: &mut Meter) -> Result<UnionFind> {
    let mut sets = UnionFind::singletons(cells.len())?;
    let near = |a: i64, b: i64| a.abs_diff(b) <= reach;
    // For each row that has been processed, the range of its indexes in `cells`.
    let mut rows: Vec<std::ops::Range<usize>> = Vec::new();
    for row in cells.chunk_by(|a, b| a.y == b.y) {
        let start = rows.last().map_or(0, |above| above.end);
        let current = start..start + row.len();
        meter.spend(row.len() as Work)?;
        // Link each cell to the previous one in its row.
        for index in
            current.clone().skip(1).filter(|&index| near(cells[index - 1].x, cells[index].x))
        {
            sets.union(index as Label - 1, index as Label);
        }
        // Link each cell to the rows above it that are within reach.
        for above in rows.iter().rev().take_while(|above| near(cells[above.start].y, row[0].y)) {
            meter.spend(LINK_WORK_PER_CELL * (above.len() + row.len()) as Work)?;
            // Only the nearest cell on each side matters, because any others within reach are
            // already linked to those. `right` is the first cell of `above` at or right of `x`.
            let mut right = above.start;
            for index in current.clone() {
                let x = cells[index].x;
                right += cells[right..above.end].iter().take_while(|cell| cell.x < x).count();
                // The indexes `right - 1` and `right`, leaving out either that is not in `above`.
                let nearest = right.saturating_sub(1).max(above.start)..above.end.min(right + 1);
                for other in nearest.filter(|&other| near(cells[other].x, x)) {
                    sets.union(other as Label, index as Label);
                }
            }
        }
        rows.push(current);
    }
    Ok(sets)
}
