//! The HashLife engine, which advances a repetitive pattern by many generations at once.
//!
//! # The algorithm
//!
//! HashLife stores the cells in a quadtree. A *node* of *level* `n` is a square of 2^n cells a
//! side, and consists of four *quadrants*, which are nodes of level `n - 1`. The smallest squares
//! are *leaves*, which hold the cells themselves. Nodes are *interned* (hash-consed): a hash table
//! gives each distinct node one id, so a node is stored once however often it appears.
//!
//! A cell affects only its neighbors, so information travels at most one cell per generation. A
//! node's own cells therefore determine its *center*, the square of half the side in its middle,
//! for the next 2^(n - 2) generations. The center after that time is the node's *result*:
//!
//! ```text
//!   +---------------+
//!   |               |
//!   |   +-------+   |    2^(n - 2) generations    +-------+
//!   |   |center |   |    -------------------->    |result |
//!   |   +-------+   |                             +-------+
//!   |               |                            level n - 1
//!   +---------------+
//!        level n
//! ```
//!
//! The result is computed recursively, in two halves of 2^(n - 3) generations each. Think of the
//! node as 4x4 small squares. Each 2x2 group of them is a *sub-node* of level `n - 1`, and there
//! are nine such groups, which overlap:
//!
//! ```text
//!   the node     nine sub-nodes    their results    four nodes    their results
//!
//!                ab   bc   cd
//!   a b c d      ef   fg   gh                        12   23
//!   e f g h                            1 2 3         45   56           W X
//!   i j k l  ->  ef   fg   gh    ->    4 5 6    ->               ->    Y Z
//!   m n o p      ij   jk   kl          7 8 9         45   56
//!                                                    78   89
//!                ij   jk   kl
//!                mn   no   op
//! ```
//!
//! The results of the nine sub-nodes (1 to 9) are half way through the time. They are joined into
//! four overlapping nodes, whose results (W to Z) are the quadrants of the node's own result. The
//! recursion ends at the *base case*, a node of four leaves, whose cells are stepped directly.
//!
//! Each node caches its result, so whatever repeats, in space or in time, is computed only once. To
//! advance the whole pattern, the engine pads the *root* (the node that holds all the cells) with
//! empty space and computes the padded root's result. This is one *jump*. A jump can also be
//! shorter than the 2^(n - 2) generations of a result: the first half is then skipped, by taking
//! the centers of the nine sub-nodes as they are.
//!
//! # How this implementation differs
//!
//! - **Large leaves.** A two-state leaf is 32x32 cells, so a base case advances 64x64 cells by 16
//!   generations in the vectorized kernel. Other rules use other kinds of leaf.
//! - **Queries.** A [`Query`] is any cached function of a node: its result, its center after a
//!   shorter jump, its union with another node. A node has two cache slots. A value that has no
//!   slot goes in a *memo*, which is an entry of a memoization table, keyed by nodes and an
//!   operation.
//! - **Batches.** Each recursive call handles a list of nodes of one level, so that their CPU cache
//!   misses overlap.
//! - **Threads.** One [`JumpWorker`] runs on each thread, and all share one store of nodes. A
//!   worker claims a node before computing its value, and hands half of a long list to an idle
//!   worker.
//! - **Interruptions.** A jump can stop after any batch, to check the budget or to free memory. The
//!   values computed so far stay cached, so running the jump again resumes it.
//! - **Garbage collection.** When the store grows large, a mark-and-compact collector keeps the
//!   nodes of the root and the cached values that are likely to be needed again.
//! - **Four trees.** A [`Root`](store::Root) is four quadtrees that cover the same area. Two are
//!   *layers* of live cells. HashLife leaves the second layer empty. StreamLife, a variant that
//!   runs on this code with its own [`JumpMethod`], uses both. The other two are *markings*, which
//!   hold the extra states of History rules, such as "was once alive" (see `history.rs`).
//!
//! # Files
//!
//! The table starts with the storage and ends with the driver. To follow the algorithm, start with
//! `recursion.rs`.
//!
//! | File | Its job |
//! |---|---|
//! | `store/` | Interns the nodes, holds their cached values, and collects garbage |
//! | `leaf.rs` | Defines the trait for a kind of leaf, over which most other files are generic |
//! | `bit_leaf.rs` | Implements the two-state leaf and its base case |
//! | `view.rs` | Presents a root as a quadtree of 8x8 blocks, like the tree of a `Pattern` |
//! | `cells.rs` | Imports, reads, writes and counts the cells of a root |
//! | `bounded.rs` | Handles the edges of a bounded grid |
//! | `planner.rs` | Chooses the length of each jump |
//! | `id_list.rs` | Provides the reusable list that holds the ids of a batch |
//! | `query.rs` | Defines a query, and where its values are cached |
//! | `sharing.rs` | Passes tasks between workers, and lets the idle ones sleep |
//! | `worker.rs` | Evaluates queries in batches |
//! | `recursion.rs` | Computes a node's result from the results of its sub-nodes |
//! | `union.rs` | Computes the union of two nodes |
//! | `history.rs` | Computes which cells change during a jump, for History rules |
//! | `driver/` | Runs the jumps, and keeps the store under the memory cap |

pub(crate) mod bit_leaf;
mod bounded;
mod cells;
mod driver;
pub(super) mod history;
mod id_list;
mod leaf;
mod planner;
mod query;
mod recursion;
mod sharing;
pub(crate) mod store;
pub(super) mod union;
mod view;
mod worker;

pub(super) use driver::NodeSample;
pub(crate) use driver::{HashLifeEngine, JumpMethod};
pub(super) use id_list::IdList;
#[cfg(feature = "states")]
pub(super) use leaf::{BlockPosition, Leaf};
pub(super) use planner::Jump;
pub(super) use query::{CacheLocation, Interruptible, NODE_TAG, Query};
pub(super) use recursion::memo_key;
pub(crate) use view::{LiveCellView, StateView};
pub(super) use worker::JumpWorker;
