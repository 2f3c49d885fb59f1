//! [`Description`], the result of [`describe`](crate::analysis::describe()), and its one-line text
//! form.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Statistics;
use crate::analysis::growth::GrowthSource;
use crate::analysis::object::Object;
use crate::analysis::report::{Ash, Undecided, counted};
use crate::base::Count;

/// The result of [`describe`](crate::analysis::describe()). Its generations are counted with the
/// given pattern as generation 0.
///
/// It prints as one line.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::describe;
///
/// assert_eq!(describe(&Pattern::open("patterns/pulsar.rle")?)?.kind(), "oscillator");
///
/// let diehard = describe(&Pattern::open("patterns/diehard.rle")?)?;
/// assert_eq!(diehard.kind(), "settles");
/// assert_eq!(diehard.to_string(), "dies after 130 generations");
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[must_use]
pub enum Description {
    /// The pattern, taken whole, is a phase of a still life, an oscillator or a spaceship.
    #[non_exhaustive]
    Periodic {
        /// The object that the pattern is a phase of.
        object: Object,
        /// The object's statistics, or `None` if the total population of its phases is too large to
        /// measure. By default the limit is about 2^23 cells.
        statistics: Option<Statistics>,
    },
    /// The pattern ends as *sources* (guns, puffers or rakes), their output, and *ash* (debris that
    /// has settled).
    #[non_exhaustive]
    Grows {
        /// The first generation from which the sources, their output and the ash account exactly
        /// for the population.
        since: Count,
        /// The sources of the growth. There is at least one, and no two have the same velocity.
        sources: Vec<GrowthSource>,
    },
    /// The pattern settles into this ash. The ash is empty if the pattern dies out or had no cells.
    Settles(Ash),
    /// The pattern becomes periodic, and is reported as one object without a census of its parts.
    /// This happens on a finite grid, under a rule that is not two-state, and when the object is
    /// too large, or its period too long, to split it into parts.
    #[non_exhaustive]
    Becomes {
        /// The generations until the pattern is a phase of the object.
        generations: Count,
        /// The object that the pattern becomes.
        object: Object,
    },
    /// None of the other cases was proved within the limits.
    Undecided(Undecided),
}

impl Description {
    /// Returns the answer in a word or two: `still life`, `oscillator`, `spaceship`, `gun`,
    /// `puffer`, `settles` or `undecided`.
    ///
    /// A growing pattern is a `puffer` if any of its sources moves, so a rake counts as one.
    /// [`Becomes`](Self::Becomes) gives `settles`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Periodic { object, .. } => object.kind().name(),
            Self::Grows { sources, .. }
                if sources.iter().all(|source| source.speed().is_none()) =>
            {
                "gun"
            }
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
                if let Some(statistics) = statistics {
                    write!(formatter, "; {statistics}")?;
                }
                Ok(())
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
