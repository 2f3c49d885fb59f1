//! Exact, fast Life on huge and unbounded grids.

pub mod analysis;
mod budget;
pub mod capture;
mod count;
mod engine;
mod error;
mod format;
mod geometry;
mod hash;
mod kernel;
mod limits;
mod pattern;
pub mod render;
mod rule;
#[cfg(test)]
mod testing;
mod tree;
mod universe;

/// The iterators of a [`SparseBoard`].
pub mod sparse {
    pub use crate::engine::{IntoIter, Iter};
}

pub use budget::{Budget, CancelToken, Progress, StopReason};
pub use count::{Coordinate, Count};
pub use engine::{DenseBoard, SparseBoard, step_in_place, step_in_place_with};
pub use error::{Error, ErrorKind, Result};
pub use format::*;
pub use geometry::{Bounds, Orientation, Point, Rect};
pub use limits::{Limit, Limits};
pub use pattern::*;
pub use rule::Rule;
pub use universe::{CheckReport, CrossCheck, Engine, Mismatch, Stint, Universe, UniverseBuilder};
