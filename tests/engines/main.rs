//! Integration tests of the engines, mostly under two-state rules.
//!
//! Expected values come from published figures, from arithmetic, or from another engine. The usual
//! reference is `SparseBoard`, a plain set of live cells that is stepped one generation at a time.
//! The tests of rules with more states are in `tests/multistate/`.

#![cfg(all(feature = "analysis", feature = "states"))]

mod agreement;
mod batches;
mod boards;
mod budgets;
mod cross_check;
mod cycles;
mod edge_of_i64;
mod edits;
mod far;
#[cfg(target_os = "linux")]
mod fork;
mod published;
#[path = "../../src/testing/seeded.rs"]
mod seeded;
mod ships;
#[path = "../../src/testing/strategies.rs"]
mod strategies;
mod streamlife;
#[path = "../../src/testing/streams.rs"]
mod streams;
mod support;
