//! HashLife's leaves for rules with more than two states. A leaf is the smallest square of the
//! quadtree, and each kind of leaf implements HashLife's `Leaf` trait.
//!
//! [`PlaneLeaf`] is for the rules that the vectorized kernel can step, and [`ByteLeaf`] is for all
//! other rules of range 1.

mod bytes;
mod planes;

pub(super) use bytes::ByteLeaf;
pub(super) use planes::PlaneLeaf;
