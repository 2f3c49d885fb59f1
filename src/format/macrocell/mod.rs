//! Reads and writes macrocell, Golly's format for quadtrees. The tree is never expanded to cells.
//!
//! ```text
//! [M2] (sparselife, 2 nodes)
//! #R B3/S23
//! .*$..*$***$
//! 4 0 0 0 1
//! ```
//!
//! Each line after the `#` lines is one node. Nodes are numbered from 1 in the order of their
//! lines, and the last is the root. An inner node gives its level (its side is 2^level), and then
//! the numbers of its NW, NE, SW and SE quadrants, with 0 for an empty one.
//!
//! In the *two-state layout*, shown above, the smallest nodes are 8x8 leaves, drawn in `.` and `*`
//! with `$` after each row. In the *multi-state layout*, the nodes go down to level 1, whose four
//! numbers are the states of its cells.

mod read;
mod states;
mod timeline;
mod write;

pub(super) use read::read;
pub(super) use states::SmallNodes;
pub(super) use write::write;

/// The first line of a file that this library writes is this prefix, the number of nodes, and
/// [`FIRST_LINE_SUFFIX`]. Without the number, some truncated files would look complete.
const FIRST_LINE_PREFIX: &str = "[M2] (sparselife, ";
const FIRST_LINE_SUFFIX: &str = " nodes)";
