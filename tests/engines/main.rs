//! The engines, held to published figures and to one another.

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
