//! The bit-parallel step: a 64x64 window of cells advanced in eight vectors.
//!
//! The step is written once, over [`Lanes`]. Each instruction set is a thin file that implements
//! that trait, and [`Isa::run`] picks one at run time.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod circuit;
mod isa;
mod lanes;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod portable;
mod stack;
mod step;

pub(crate) use isa::Isa;
pub(crate) use lanes::{Job, Lanes, Words};
pub(crate) use stack::Stack;
pub(crate) use step::Program;

/// Builds an array of eight from an expression in the index.
///
/// A closure would do, but it is compiled without its caller's CPU features unless it happens to
/// be inlined.
macro_rules! eight {
    ($index:ident => $value:expr) => {
        eight!(@each $index, $value, 0 1 2 3 4 5 6 7)
    };
    (@each $index:ident, $value:expr, $($number:literal)*) => {
        [$({ let $index: usize = $number; $value }),*]
    };
}
pub(crate) use eight;
