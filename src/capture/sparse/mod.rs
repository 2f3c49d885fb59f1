//! Cells held as rectangles, which may overlap.

mod cover;
mod rect_set;
mod sweep;

pub(super) use rect_set::RectSet;
pub(super) use sweep::{Side, find_pieces, union_area};
