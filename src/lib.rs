//! Exact, fast Life on huge and unbounded grids.

pub mod analysis;
mod budget;
pub mod capture;
mod count;
mod error;
mod format;
mod geometry;
mod hash;
mod limits;
mod pattern;
pub mod render;
mod rule;
mod tree;

pub use budget::{Budget, CancelToken, Progress, StopReason};
pub use count::{Coordinate, Count};
pub use error::{Error, ErrorKind, Result};
pub use format::*;
pub use geometry::{Bounds, Orientation, Point, Rect};
pub use limits::{Limit, Limits};
pub use pattern::*;
pub use rule::Rule;
