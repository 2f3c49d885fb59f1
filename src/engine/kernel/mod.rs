//! The *kernel*: the vectorized step for two-state rules, which the fast engines share.
//!
//! A *row* is 64 cells in a `u64`, with the westmost cell in bit 0. Bitwise operations on three
//! consecutive rows give the next generation of all cells in the middle row at once. A *window* is
//! a sequence of up to 64 rows. A CPU vector has four or eight 64-bit *lanes*, and each lane holds
//! a row of a different window, so several windows are advanced together.
//!
//! The cells along a window's edge lack some neighbors, so they come out wrong. Each generation
//! makes one more line of cells *invalid* on every side, and the caller must leave a margin for
//! that.
//!
//! The step is written once, against the [`Lanes`] trait. A caller compiles its rule into a
//! [`Program`], wraps its own loop in a [`KernelJob`], and passes the job to [`Isa::run`], which
//! runs it with the instruction set that was chosen for this CPU.
//!
//! | File | Contents |
//! |---|---|
//! | `lanes.rs` | The vector operations that the kernel needs |
//! | `avx512.rs`, `avx2.rs`, `neon.rs`, `simd128.rs`, `portable.rs` | Those operations for each instruction set |
//! | `isa.rs` | Choosing the instruction set at run time |
//! | `program.rs` | Compiling a rule, and choosing the cheapest of the methods in the next three files |
//! | `counting.rs` | Stepping rules that depend only on the number of live neighbors |
//! | `exceptions.rs` | Stepping rules that differ from such a rule in only a few neighborhoods |
//! | `look_up.rs` | Stepping any rule by table lookup |
//! | `three_input.rs` | A shorter circuit for Life, which AVX-512 uses |
//! | `stack.rs` | Advancing whole windows of 64x64 cells |
//! | `column.rs` | Stepping scattered rows directly from memory, without windows |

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
pub(crate) use lanes::{Band, KernelJob, Lanes, MAX_LANES};
pub(crate) use program::Program;
pub(crate) use stack::{WindowStack, valid_columns};

/// Builds an array of four values by evaluating an expression for each index: `four!(i => 2 * i)`
/// is `[0, 2, 4, 6]`.
///
/// The kernel avoids `array::map`, which is compiled without its caller's CPU features unless it
/// happens to be inlined.
macro_rules! four {
    ($index:ident => $value:expr) => {
        $crate::engine::kernel::four!(@each $index, $value, 0 1 2 3)
    };
    (@each $index:ident, $value:expr, $($number:literal)*) => {
        [$({ let $index: usize = $number; $value }),*]
    };
}
pub(crate) use four;

/// Builds an array of three values, as [`four!`] builds one of four.
macro_rules! three {
    ($index:ident => $value:expr) => {
        $crate::engine::kernel::four!(@each $index, $value, 0 1 2)
    };
}
pub(crate) use three;

/// Defines [`Lanes`] methods for a vector that is one register. Each body is wrapped in the calling
/// file's `simd!` macro, which gives the reason why the intrinsics are safe.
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
