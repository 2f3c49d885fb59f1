//! The foundations that every other module builds on: errors, exact integers, limits, budgets,
//! geometry, hashing and text input.

mod budget;
mod by_name;
mod count;
mod error;
mod geometry;
mod hash;
mod limits;
mod platform;
pub(crate) mod text;
mod union_find;

#[cfg(feature = "states")]
pub(crate) use budget::POLL_INTERVAL_WORK;
pub(crate) use budget::{Allowance, Meter, Stopwatch, Work};
pub use budget::{Budget, CancelToken, Progress, StopReason};
pub(crate) use by_name::deserialize_variant;
pub(crate) use count::UnparsedInteger;
pub use count::{Coordinate, Count, IntoCount};
pub use error::{Error, ErrorKind, Remedy, Result};
pub(crate) use error::{find_named, out_of_memory};
pub use geometry::{Bounds, Orientation, Point, Rect};
pub(crate) use geometry::{
    INTERACTION_DISTANCE, MovingBox, OFFSETS_3X3, Velocity, Wedge, cluster_cells,
};
pub(crate) use hash::{HashMap, HashSet, bytes_per_entry, fold_multiply, hash_of, table_bytes};
pub use limits::{Limit, Limits};
pub(crate) use platform::{HAS_GROWABLE_MMAP, HAS_OS};
pub(crate) use union_find::{Label, UnionFind, group_by_number};

/// Returns the indexes of the set bits in `bits`, in ascending order.
pub(crate) fn set_bit_indexes(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let position = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(position)
    })
}
