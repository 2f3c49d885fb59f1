//! Model checks of the two protocols by which HashLife's threads share a store: adding keys to a
//! table, and sleeping and waking.
//!
//! The files under test are the library's own, which `build.rs` copies. Loom runs each test in
//! every interleaving that the memory model allows, with up to three preemptions.
#![cfg(test)]

mod sleeping;
#[allow(dead_code, reason = "the copied files have more than the tests call")]
mod stand_ins;
mod tables;

use stand_ins::{base, engine, pattern, sync};

/// Runs `test` in every interleaving with up to three preemptions.
fn check(test: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(test);
}
