//! What a pattern is found to be.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Statistics;
use crate::analysis::growth::GrowthSource;
use crate::analysis::object::Object;
use crate::analysis::report::{Ash, Undecided, counted};
use crate::base::Count;

/// What [`describe`](crate::analysis::describe) found. Generations count from the pattern as it was given.
///
/// It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[must_use]
pub enum Description {
    /// The pattern, taken whole, is a phase of a still life, an oscillator or a spaceship.
    #[non_exhaustive]
    Periodic {
        /// What it is.
        object: Object,
        /// `None` if its phases together have too many cells to go through: by default, about 2^23.
        statistics: Option<Statistics>,
    },
    /// The pattern ends as guns, puffers or rakes, all that they emit, and ash.
    #[non_exhaustive]
    Grows {
        /// The first generation from which the population is just what those account for.
        since: Count,
        /// At least one, each with a velocity of its own.
        sources: Vec<GrowthSource>,
    },
    /// The pattern settles into this ash. There is none left if the pattern dies out or had no cells.
    Settles(Ash),
    /// The pattern settles into one object, which is not divided into a census. That is so on a finite grid,
    /// under a rule that is not two-state, and for an object that is too large or too slow to divide.
    #[non_exhaustive]
    Becomes {
        /// How long it takes to become a phase of the object.
        generations: Count,
        /// What it becomes.
        object: Object,
    },
    /// None of those was proved within the limits.
    Undecided(Undecided),
}

impl Description {
    /// The answer in a word or two: `still life`, `oscillator`, `spaceship`, `gun`, `puffer`, `settles` or
    /// `undecided`. What grows is a `puffer` if any source moves, so a rake is one. What
    /// [becomes](Self::Becomes) an object `settles`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Periodic { object, .. } => object.kind().name(),
            Self::Grows { sources, .. } if sources.iter().all(|it| it.speed().is_none()) => "gun",
            Self::Grows { .. } => "puffer",
            Self::Settles(_) | Self::Becomes { .. } => "settles",
            Self::Undecided(_) => "undecided",
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Periodic { object, statistics } => {
                write!(formatter, "{object}")?;
                statistics.iter().try_for_each(|statistics| write!(formatter, "; {statistics}"))
            }
            Self::Grows { since, sources } => {
                let sources = Vec::from_iter(sources.iter().map(ToString::to_string)).join("; ");
                write!(formatter, "{} from generation {since}: {sources}", self.kind())
            }
            Self::Settles(ash) if ash.objects().is_empty() => match ash.lifespan().is_zero() {
                true => formatter.write_str("empty"),
                false => write!(formatter, "dies after {}", counted(ash.lifespan(), "generation")),
            },
            Self::Settles(ash) => {
                let kinds = ash.census().map(|(object, count)| {
                    format!("{count} {}", object.name().unwrap_or(object.apgcode()))
                });
                let time = counted(ash.lifespan(), "generation");
                write!(formatter, "settles after {time}: {}", Vec::from_iter(kinds).join(", "))
            }
            Self::Becomes { generations, object } => {
                write!(formatter, "settles after {}: {object}", counted(generations, "generation"))
            }
            Self::Undecided(undecided) => write!(formatter, "undecided: {undecided}"),
        }
    }
}
