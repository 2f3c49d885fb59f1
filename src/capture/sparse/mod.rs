//! Storage and algorithms for a sparse [`Map`](super::Map) of walls and open cells. Such a map
//! starts as all walls or all open, and lists the cells of the other kind as rectangles that may
//! overlap.
//!
//! `rect_set` stores and edits the rectangles. `sweep` scans them from the top down, to measure
//! their area or to find the connected regions of open cells. `cover` tracks which columns are
//! covered during that scan.

mod cover;
mod rect_set;
mod sweep;

pub(super) use rect_set::RectSet;
pub(super) use sweep::{Coverage, find_pieces, union_area};
