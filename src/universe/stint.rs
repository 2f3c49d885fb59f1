//! The record of which engine ran, and why.

use std::fmt;

use super::policy::Reason;
use crate::base::Count;
use crate::engine::Engine;

/// A stretch of a run on one engine. It prints as a sentence that also says why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stint {
    /// The engine: never [`Engine::Auto`].
    pub engine: Engine,
    /// The generation at which it took over.
    pub generation: Count,
    pub(super) reason: Reason,
}

impl fmt::Display for Stint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} from generation {}: {}", self.engine, self.generation, self.reason)
    }
}
