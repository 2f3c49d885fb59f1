//! One entry in a universe's history: which engine ran, from when, and why.

use std::fmt;

use super::policy::Reason;
use crate::base::Count;
use crate::engine::Engine;

/// A part of a run that was spent on one engine, as listed by
/// [`Universe::history`](crate::Universe::history). It prints as a sentence that also says why the
/// engine was chosen.
///
/// ```
/// use sparselife::{Engine, Pattern, Universe};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let universe = Universe::builder().engine(Engine::Tiles).build(glider)?;
/// let stint = &universe.history()[0];
/// assert_eq!(stint.engine, Engine::Tiles);
/// assert_eq!(stint.to_string(), "tiles from generation 0: it was asked for by name");
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stint {
    /// The engine, which is never [`Engine::Auto`].
    pub engine: Engine,
    /// The generation at which the engine took over.
    pub generation: Count,
    pub(super) reason: Reason,
}

impl fmt::Display for Stint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} from generation {}: {}", self.engine, self.generation, self.reason)
    }
}
