//! The leaves that HashLife has for more than two states.

mod bytes;
mod planes;

pub(super) use bytes::ByteLeaf;
pub(super) use planes::PlaneLeaf;
