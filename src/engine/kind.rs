//! The engines by name.

use std::fmt;
use std::str::FromStr;

use crate::base::{Error, Result, find_named};

/// A way of computing generations. All give the same cells.
///
/// | Engine | Runs |
/// |---|---|
/// | `Auto`, `Sparse`, `Tiles` | Every rule |
/// | `HashLife` | Two-state rules, and others of range 1 that are not on triangles |
/// | `StreamLife` | Two-state rules, and History and Super while no cell is above state 5 |
/// | `Dense` | Two-state rules on a finite grid |
///
/// It prints and parses as its name on the command line, such as `hashlife`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Tiles, HashLife or StreamLife, whichever is measured to cost least, changing as the pattern does.
    /// It goes by the clock, so two runs may take different paths to the same cells.
    #[default]
    Auto,
    /// The [`SparseBoard`](crate::SparseBoard): a hash set of cells within `i64`. With more states, it is a
    /// hash map of cells to states.
    Sparse,
    /// The [`DenseBoard`](crate::DenseBoard): a byte to a cell, on finite grids only.
    Dense,
    /// Bit tiles stepped with vector instructions, within `i64`. Best for chaos. With more states, tiles
    /// are bit planes, running sums or bytes, as suits the rule.
    Tiles,
    /// A tree that remembers its squares' futures. Best for whatever repeats, and has no bounds.
    HashLife,
    /// HashLife in two layers, which move apart wherever they provably cannot touch. Best for long
    /// streams of ships, as in self-constructing patterns; elsewhere it is slower than HashLife.
    StreamLife,
}

impl Engine {
    /// Every engine.
    pub const ALL: &[Self] =
        &[Self::Auto, Self::Sparse, Self::Dense, Self::Tiles, Self::HashLife, Self::StreamLife];
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Auto => "auto",
            Self::Sparse => "sparse",
            Self::Dense => "dense",
            Self::Tiles => "tiles",
            Self::HashLife => "hashlife",
            Self::StreamLife => "streamlife",
        })
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("engine", Self::ALL, name)
    }
}
