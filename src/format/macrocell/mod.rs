//! Macrocell: a tree with a node on each line, which is read and written without expanding it.

mod read;
mod states;
mod timeline;
mod write;

pub(super) use read::read;
pub(super) use states::SmallNodes;
pub(super) use write::write;

/// Our first line counts the nodes, since nothing else would show every cut-off copy.
const SIGNATURE: (&str, &str) = ("[M2] (sparselife, ", " nodes)");
