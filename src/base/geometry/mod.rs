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
pub(crate) use clusters::connect;
pub(crate) use motion::{MovingBox, REACH, Velocity};
pub use orientation::Orientation;
pub(crate) use point::AROUND;
pub use point::Point;
pub use rect::Rect;
pub(crate) use wedge::Wedge;
