//! Exact, fast Conway's Life on huge and unbounded grids, and region capture on sparse maps.
//!
//! **An answer is exact or it is an error.** Nothing wraps, clamps, truncates or guesses, and no
//! input makes the library panic, print or exit.
//!
//! ```
//! use sparselife::{Pattern, Universe};
//!
//! let mut universe = Universe::new(Pattern::open("patterns/gosper-gun.rle")?);
//! universe.advance(1_000_000_000)?;
//! assert_eq!(universe.population(), 166_666_713);
//! # Ok::<(), sparselife::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Step a hash set of live cells | [`SparseBoard`] |
//! | Step your own rows in place, or check an engine | [`step_in_place`], [`DenseBoard`], [`CrossCheck`] |
//! | Capture the surrounded regions of an X/O map | [`capture`] |
//! | Run any pattern on the fastest engine | [`Universe`] |
//! | Run small patterns by the million | [`Pattern::advanced`], [`advance_all`] |
//! | Open, save, move and combine patterns | [`Pattern`], and [`Document`] for names and comments |
//! | Build from many parts, find and replace, compare | [`workbench`] |
//! | Name an object, find a lifespan, explain a gun, search soups | [`analysis`] |
//! | Run rules with more states or a longer range: Generations, rule tables, History, Larger than Life | The same types: see [`Rule`] |
//! | Draw pictures and frames | [`render`] |
//! | Accept untrusted input | [`Limits`] for its size, and [`Budget`] for the time and memory of a run |
//!
//! In coordinates, x grows to the right and y grows downward. A function whose name ends in `_with`
//! takes options, such as [`Limits`]. The function without that ending uses their defaults.
//!
//! # Features
//!
//! With `default-features = false`, the library has the sparse and dense boards, capture,
//! [`Pattern`] and [`Universe`] under every rule, serde, and RLE and macrocell as UTF-8 text.
//! Whatever needs a missing feature is absent, or fails with an error that names the feature.
//!
//! | Feature | Default | Adds | Crates | Build time |
//! |---|---|---|--:|--:|
//! | None | | | 23 | 50 s |
//! | `threads` | Yes | Large steps on several cores | 29 | 55 s |
//! | `states` | Yes | The tile and HashLife engines for the rules that are not two-state, which otherwise run on the slow sparse engine | 23 | 60 s |
//! | `files` | Yes | The other formats, JSON, gzip, zip, other encodings, map files, and saving to a path | 47 | 65 s |
//! | `analysis` | Yes | [`analysis`], [`workbench`] and [`render`], with `files` | 57 | 100 s |
//! | `images` | No | PNG pictures and masks, plots and animated GIFs, with `analysis` | 71 | |
//! | `cli` | No | The `sparselife` program, with all the others | 191 | |
//!
//! Each row is a build with that feature alone, on Linux. The default features together are 63
//! crates and about 100 s. A time is the CPU time of one cold `cargo build --release` on an AMD Zen
//! 5, and varies by a tenth.
//!
//! The vector instructions are chosen at run time. Setting the environment variable
//! `SPARSELIFE_KERNEL` to `avx2`, `neon` or `portable` forces narrower ones. In WebAssembly they
//! are chosen when building, with `-C target-feature=+simd128`.

// Some shared code is used only by optional features. A build without those features still
// type-checks it, and must not warn that it is unused.
#![cfg_attr(
    not(all(feature = "analysis", feature = "states")),
    allow(dead_code, unused_imports, unused_variables)
)]

// The proptest strategies in `testing/` are shared with the integration tests, so they import the
// crate by its name.
#[cfg(test)]
extern crate self as sparselife;

// A module that runs under a budget must not call the methods that `.clippy.toml` lists, since no
// budget can stop them.
#[cfg(feature = "analysis")]
#[cfg_attr(not(test), deny(clippy::disallowed_methods))]
pub mod analysis;
mod base;
pub mod capture;
#[cfg(feature = "analysis")]
#[cfg_attr(not(test), deny(clippy::disallowed_methods))]
mod census;
mod dense;
#[cfg_attr(not(test), deny(clippy::disallowed_methods))]
mod engine;
mod format;
mod pattern;
#[cfg(feature = "analysis")]
#[cfg_attr(not(test), deny(clippy::disallowed_methods))]
pub mod render;
mod rule;
pub mod sparse;
#[cfg(test)]
mod testing;
#[cfg_attr(not(test), deny(clippy::disallowed_methods))]
mod universe;
#[cfg(feature = "analysis")]
#[cfg_attr(not(test), deny(clippy::disallowed_methods))]
pub mod workbench;

pub use base::{
    Bounds, Budget, CancelToken, Coordinate, Count, Error, ErrorKind, IntoCount, Limit, Limits,
    Orientation, Point, Progress, Rect, Remedy, Result, StopReason,
};
pub use dense::{CheckReport, CrossCheck, DenseBoard, Mismatch, step_in_place, step_in_place_with};
pub use engine::Engine;
#[cfg(feature = "files")]
pub use format::check_writable;
pub use format::io::{Warning, WarningKind};
pub use format::{Collection, Document, Entry, Format, Reader, Reading, built_in, migrate};
pub use pattern::{Cells, Pattern, SetOperation, ShapeKey};
pub use rule::Rule;
pub use sparse::SparseBoard;
pub use universe::{Stint, Universe, UniverseBuilder, advance_all};

// These items make doc tests of the Rust examples in the README and the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/multistate.md")]
struct MoreStates;

#[cfg(doctest)]
#[doc = include_str!("../docs/batches.md")]
struct Batches;

#[cfg(all(doctest, feature = "images"))]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;
