//! Which cells are near one another.

use super::Point;
use crate::base::budget::Meter;
use crate::base::error::Result;
use crate::base::union_find::{Label, UnionFind};

/// Joins the cells, which are in reading order, that are at most `reach` apart.
pub(crate) fn connect(cells: &[Point], reach: u64, meter: &mut Meter) -> Result<UnionFind> {
    let mut sets = UnionFind::apart(cells.len())?;
    let near = |a: i64, b: i64| a.abs_diff(b) <= reach;
    let mut rows: Vec<std::ops::Range<usize>> = Vec::new();
    for row in cells.chunk_by(|a, b| a.y == b.y) {
        let start = rows.last().map_or(0, |above| above.end);
        let here = start..start + row.len();
        meter.spend(row.len() as u64)?;
        for index in here.clone().skip(1).filter(|&index| near(cells[index - 1].x, cells[index].x))
        {
            sets.join(index as Label - 1, index as Label);
        }
        for above in rows.iter().rev().take_while(|above| near(cells[above.start].y, row[0].y)) {
            meter.spend(4 * (above.len() + row.len()) as u64)?;
            // Only the nearest on each side matter: any others in reach are joined to those.
            let mut right = above.start;
            for index in here.clone() {
                let x = cells[index].x;
                right += cells[right..above.end].iter().take_while(|cell| cell.x < x).count();
                let nearest = right.saturating_sub(1).max(above.start)..above.end.min(right + 1);
                for other in nearest.filter(|&other| near(cells[other].x, x)) {
                    sets.join(other as Label, index as Label);
                }
            }
        }
        rows.push(here);
    }
    Ok(sets)
}
