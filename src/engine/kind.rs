//! [`Engine`], the public enum by which a caller chooses an engine.

use std::fmt;
use std::str::FromStr;

use crate::base::{Error, Result, find_named};

/// An algorithm for advancing a pattern. All engines give the same cells, and differ in speed and
/// in the rules that they support.
///
/// | Engine | Supported rules |
/// |---|---|
/// | `Auto`, `Sparse`, `Tiles` | Every rule |
/// | `HashLife` | Two-state rules, and other rules of range 1 except on triangular cells |
/// | `StreamLife` | Two-state rules, and History and Super while no cell is above state 5 |
/// | `Dense` | Two-state rules on a finite grid |
///
/// An engine prints and parses as its name on the command line, such as `hashlife`.
///
/// ```
/// use sparselife::{Engine, Pattern, Universe};
///
/// assert_eq!("hashlife".parse::<Engine>()?, Engine::HashLife);
///
/// // A glider has five cells in every generation, whichever engine runs it.
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// for engine in [Engine::Tiles, Engine::HashLife] {
///     let mut universe = Universe::builder().engine(engine).build(&glider)?;
///     universe.advance(100)?;
///     assert_eq!(universe.population(), 5);
/// }
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Uses `Tiles`, `HashLife` or `StreamLife`, whichever it measures to be fastest, and switches
    /// as the pattern changes. It measures elapsed time, so two runs may use different engines to
    /// reach the same cells.
    #[default]
    Auto,
    /// The [`SparseBoard`](crate::SparseBoard): a hash set of cells with `i64` coordinates. With
    /// more than two states, it is a hash map from cells to states.
    Sparse,
    /// The [`DenseBoard`](crate::DenseBoard): one byte per cell, on finite grids only.
    Dense,
    /// Square tiles of bits, stepped with vector instructions. It is best for chaotic patterns, and
    /// needs coordinates within `i64`. For rules that are not two-state, tiles hold bit planes,
    /// running sums or bytes, whichever suits the rule.
    Tiles,
    /// A quadtree that caches the future of each node. It is best for patterns that repeat in space
    /// or time, and its coordinates are not limited to `i64`.
    HashLife,
    /// HashLife with the cells split into two layers, which are advanced separately wherever they
    /// provably cannot interact. It is best for long streams of spaceships, as in self-constructing
    /// patterns, and is slower than HashLife elsewhere.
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
