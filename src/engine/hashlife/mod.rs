//! HashLife: a quadtree in which each distinct square is stored once, and remembers what its middle
//! becomes. Whatever repeats, in space or in time, is computed once.
//!
//! A square of level `n` is 2^n cells a side. No signal is faster than one cell in a generation, so
//! the square alone decides what its middle half will be after 2^(n - 2) generations. That *result* is
//! found from the results of squares of the level below, down to squares of four leaves, whose cells are
//! stepped. A *jump* advances the whole pattern by finding the result of its root.
//!
//! Each file builds on those above it in this table.
//!
//! | File | Its job |
//! |---|---|
//! | `store/` | Holds the distinct squares and their results, and collects garbage |
//! | `leaf.rs` | Says what a kind of leaf must do. All the rest is generic over that |
//! | `bit_leaf.rs` | Lays out the 32x32 cells of a two-state leaf, and passes leaves through the kernel |
//! | `view.rs` | Shows a root as a quadtree of blocks, like a pattern's |
//! | `cells.rs` | Reads, writes and counts the cells of a root |
//! | `bounded.rs` | Handles the edges of a bounded grid |
//! | `pace.rs` | Chooses the length of each jump |
//! | `list.rs` | Holds the ids of a batch |
//! | `question.rs` | Says what is asked about a batch, and where the answers are kept |
//! | `sharing.rs` | Passes work between threads, and lets the idle ones sleep |
//! | `worker.rs` | Answers for squares in batches |
//! | `recursion.rs` | Finds a square's result from the results of its parts |
//! | `union.rs` | Unites the cells of two squares |
//! | `trail.rs` | Finds the cells that change in a jump, which are all that History adds to two states |
//! | `jumper/` | Makes the jumps, and keeps the store under the memory cap |
//!
//! StreamLife runs on all of this too, with a [`Method`] of its own. That is why a root has two layers
//! of cells. HashLife leaves the second layer empty.

pub(crate) mod bit_leaf;
mod bounded;
mod cells;
mod jumper;
mod leaf;
mod list;
mod pace;
mod question;
mod recursion;
mod sharing;
pub(crate) mod store;
pub(super) mod trail;
pub(super) mod union;
mod view;
mod worker;

pub(super) use jumper::Recent;
pub(crate) use jumper::{Jumper, Method};
#[cfg(feature = "states")]
pub(super) use leaf::{Leaf, Spot};
pub(super) use list::List;
pub(super) use pace::Jump;
pub(super) use question::{Attempt, Place, Question, SQUARE};
pub(super) use recursion::memo_key;
pub(crate) use view::{StateView, View};
pub(super) use worker::Worker;
