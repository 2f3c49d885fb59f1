//! Points, rectangles and the symmetries of the square. x grows right and y grows down.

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
