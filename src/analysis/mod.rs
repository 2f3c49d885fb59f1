//! Determines what a pattern is, and what becomes of it.
//!
//! An *object* is a still life, an oscillator or a spaceship. *Ash* is the set of objects that is
//! left when a pattern has settled. An *apgcode* is an object's standard name, such as `xq4_153`
//! for the glider.
//!
//! - [`describe()`] classifies any pattern, by choosing among the analyses below. Start here.
//! - [`identify()`] finds the period of a whole pattern, and names it as one object.
//! - [`settle()`] runs a pattern until only ash remains, and counts the objects.
//! - [`objects`] lists the objects in the current generation, with their positions.
//! - [`growth()`] explains a gun or a puffer: its period, its speed and what it emits.
//! - [`components()`] splits a pattern into its connected parts.
//!
//! An [`Analyzer`] runs the same analyses under limits that you choose. A [`Search`] settles
//! millions of *soups* (small random patterns), and totals their ash in a [`Census`].
//!
//! ```
//! use sparselife::analysis::{Outcome, settle};
//! use sparselife::{Pattern, Rule};
//!
//! let r_pentomino = Pattern::from_cells(Rule::LIFE, [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)])?;
//! let Outcome::Settled(ash) = settle(&r_pentomino)? else { panic!("it settles") };
//! assert_eq!(ash.lifespan(), 1103);
//! assert_eq!(ash.population(), 116);
//! assert_eq!(ash.count("xq4_153"), 6); // Gliders.
//! # Ok::<(), sparselife::Error>(())
//! ```

pub(crate) mod analyzer;
pub(crate) mod apgcode;
mod batch;
pub(crate) mod cell_list;
mod components;
mod describe;
pub(crate) mod growth;
mod identify;
mod inventory;
pub(crate) mod names;
pub(crate) mod object;
mod report;
pub(crate) mod scene;
pub(crate) mod settings;
pub(crate) mod settle;
mod sighting;

pub use analyzer::Analyzer;
pub use batch::settle_all;
pub use describe::{Description, Statistics};
pub use growth::{Growth, GrowthSource};
pub use inventory::Inventory;
pub use object::{Object, ObjectKind, Speed};
pub use report::{Ash, Cutoff, Identity, Outcome, Undecided};
pub use sighting::Sighting;

use crate::base::Result;
pub use crate::census::{Census, CensusEntry, CensusFile, Search, Symmetry};
use crate::pattern::Pattern;

/// Classifies `pattern`. This is [`Analyzer::describe`] with the default limits.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::{Description, describe};
///
/// assert_eq!(describe(&Pattern::open("patterns/gosper-gun.rle")?)?.kind(), "gun");
///
/// let glider = describe(&"bo$2bo$3o!".parse()?)?;
/// let Description::Periodic { statistics: Some(facts), .. } = glider else { panic!("it repeats") };
/// // Its shape returns, reflected, after 2 generations. On average, 4 cells change per generation.
/// assert_eq!((facts.mod_period(), facts.heat()), (Some(2), Some(4.0)));
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As [`Analyzer::describe`].
pub fn describe(pattern: &Pattern) -> Result<Description> {
    Analyzer::new().describe(pattern)
}

/// Finds whether `pattern` repeats. This is [`Analyzer::identify`] with the default limits.
///
/// ```
/// use sparselife::analysis::{Identity, identify};
/// use sparselife::{Pattern, Rule};
///
/// let glider = Pattern::from_cells(Rule::LIFE, [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
/// let Identity::Periodic(object) = identify(&glider)? else { panic!("it repeats") };
/// assert_eq!((object.apgcode(), object.displacement()), ("xq4_153", (1, 1)));
/// assert_eq!(object.to_string(), "glider (xq4_153): spaceship, period 4, c/4 diagonal");
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As [`Analyzer::identify`].
pub fn identify(pattern: &Pattern) -> Result<Identity> {
    Analyzer::new().identify(pattern)
}

/// Runs `pattern` until only ash remains. This is [`Analyzer::settle`] with the default limits.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::settle;
///
/// let ash = settle(&Pattern::open("patterns/diehard.rle")?)?.into_ash().expect("it settles");
/// assert_eq!(ash.lifespan(), 130);
/// assert!(ash.pattern().is_empty());
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As [`Analyzer::settle`].
pub fn settle(pattern: &Pattern) -> Result<Outcome> {
    Analyzer::new().settle(pattern)
}

/// Explains how `pattern` grows. This is [`Analyzer::explain_growth`] with the default limits.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::{Growth, growth};
///
/// let gun = Pattern::open("patterns/gosper-gun.rle")?;
/// let Growth::Linear { sources, .. } = growth(&gun)? else { panic!("it grows") };
/// assert_eq!(sources[0].to_string(), "period 30, stationary, emitting 1 glider (xq4_153)");
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As [`Analyzer::explain_growth`].
pub fn growth(pattern: &Pattern) -> Result<Growth> {
    Analyzer::new().explain_growth(pattern)
}

/// Lists the objects in `pattern`. This is [`Analyzer::objects`] with the default limits.
///
/// ```
/// let pattern: sparselife::Pattern = "2o7bo$2o8bo$8b3o!".parse()?;
/// let inventory = sparselife::analysis::objects(&pattern)?;
/// let glider = &inventory.objects()[1];
/// assert_eq!((glider.object().displacement(), glider.bounds().x), ((1, 1), 8.into()));
/// assert!(inventory.rest().is_empty());
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As [`Analyzer::objects`].
pub fn objects(pattern: &Pattern) -> Result<Inventory> {
    Analyzer::new().objects(pattern)
}

/// Splits `pattern` into parts whose cells touch at an edge or a corner. This is
/// [`Analyzer::components`] with a reach of 1 and the default limits.
///
/// ```
/// let two_blocks: sparselife::Pattern = "2ob2o$2ob2o!".parse()?;
/// assert_eq!(sparselife::analysis::components(&two_blocks)?.len(), 2);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As [`Analyzer::components`].
pub fn components(pattern: &Pattern) -> Result<Vec<Pattern>> {
    Analyzer::new().components(pattern, 1)
}
