//! Geometry on the grid of cells: points, rectangles, rotations and flips, clusters, and moving
//! boxes.
//!
//! x grows to the right and y grows downward. *Reading order* is by row from the top, and then by
//! column from the left.

mod bounds;
mod clusters;
mod motion;
mod orientation;
mod point;
mod rect;
mod wedge;

pub use bounds::Bounds;
pub(crate) use clusters::cluster_cells;
pub(crate) use motion::{INTERACTION_DISTANCE, MovingBox, Velocity};
pub use orientation::Orientation;
pub(crate) use point::OFFSETS_3X3;
pub use point::Point;
pub use rect::Rect;
pub(crate) use wedge::Wedge;
