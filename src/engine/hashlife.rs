//! HashLife: a quadtree in which each distinct square is stored once, and remembers what its
//! middle becomes. Whatever repeats, in space or in time, is computed once.
//!
//! It is the recursion of [`jumps`](super::jumps) with nothing added: all its cells are in one layer.

use super::jumps::Method;
use crate::tree::EMPTY;

pub(crate) const HASHLIFE: Method = Method(|worker, root, jump| {
    let mut squares = vec![root.layers[0]];
    worker.advance(root.level, &mut squares, jump)?;
    Ok([squares[0], EMPTY])
});
