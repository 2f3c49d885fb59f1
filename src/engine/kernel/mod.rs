//! The bit-parallel step: rows of 64 cells, from a different window in each lane of a vector.
//!
//! The step is written once, over [`Lanes`]. Each instruction set is a thin file that implements
//! that trait, and [`Isa::run`] picks one at run time. A [`Program`] steps a rule in the cheapest of
//! three ways: by `counting`, by counting with `exceptions`, or by `look_up`. `column` steps scattered
//! bands of rows where they lie, with no windows.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod column;
mod counting;
mod exceptions;
mod isa;
mod lanes;
mod look_up;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod portable;
mod program;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128;
mod stack;
#[cfg(test)]
mod tests;
#[cfg(any(test, target_arch = "x86_64"))]
mod three_input;

pub(crate) use column::{Column, RowOutput, StepRows, rows_at};
pub(crate) use isa::Isa;
pub(crate) use lanes::{Band, Job, Lanes, MOST_LANES};
pub(crate) use program::Program;
pub(crate) use stack::{Stack, sound_columns};

/// Builds an array of four from an expression in the index.
///
/// `map` would do, but it is compiled without its caller's CPU features unless it happens to be
/// inlined.
macro_rules! four {
    ($index:ident => $value:expr) => {
        $crate::engine::kernel::four!(@each $index, $value, 0 1 2 3)
    };
    (@each $index:ident, $value:expr, $($number:literal)*) => {
        [$({ let $index: usize = $number; $value }),*]
    };
}
pub(crate) use four;

/// The same, of three.
macro_rules! three {
    ($index:ident => $value:expr) => {
        $crate::engine::kernel::four!(@each $index, $value, 0 1 2)
    };
}
pub(crate) use three;

/// Defines methods of [`Lanes`] for one register, each by a call that the file's own `simd!` vouches for.
#[cfg(target_arch = "x86_64")]
macro_rules! intrinsics {
    ($(fn $name:ident($($parameter:tt)*) = $call:expr;)*) => {$(
        #[inline(always)]
        fn $name($($parameter)*) -> Self {
            Self(simd!($call))
        }
    )*};
}
#[cfg(target_arch = "x86_64")]
use intrinsics;
