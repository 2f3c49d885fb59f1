//! What is found of a pattern's growth.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::analysis::object::{Object, Speed};
use crate::analysis::report::{Undecided, counted};
use crate::base::Count;

/// What [`growth`](crate::analysis::growth) found. Generations count from the pattern as it was given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[must_use]
pub enum Growth {
    /// The pattern is proved to end as these sources, all that they emit, and ash.
    #[non_exhaustive]
    Linear {
        /// The first generation from which the population is just what those account for.
        since: Count,
        /// At least one, each with a velocity of its own.
        sources: Vec<GrowthSource>,
    },
    /// The population is proved to stay bounded: the pattern dies, repeats or settles.
    Bounded,
    /// No proof was found within the limits. The growth may be of another kind, or start later.
    Undecided(Undecided),
}

impl fmt::Display for Growth {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Linear { since, sources } => {
                write!(formatter, "linear after {}", counted(since, "generation"))?;
                sources.iter().try_for_each(|source| write!(formatter, "\n  {source}"))
            }
            Self::Bounded => formatter.write_str("bounded"),
            Self::Undecided(undecided) => write!(formatter, "undecided: {undecided}"),
        }
    }
}

/// A gun, a puffer or a rake, or several that keep pace with one another.
///
/// It prints as `period 20, c/2 orthogonal, emitting 1 glider (xq4_153)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GrowthSource {
    pub(super) period: u64,
    pub(super) displacement: (i64, i64),
    pub(super) emits: Vec<(Object, u64)>,
}

impl GrowthSource {
    /// The least number of generations after which it is the same again, not turned or mirrored.
    pub fn period(&self) -> u64 {
        self.period
    }

    /// How far right and down it moves in a period.
    pub fn displacement(&self) -> (i64, i64) {
        self.displacement
    }

    /// The speed, if it moves.
    pub fn speed(&self) -> Option<Speed> {
        (self.displacement != (0, 0)).then(|| Speed::new(self.displacement, self.period))
    }

    /// Each kind of object that it leaves in a period and how many, the commonest first.
    pub fn emits(&self) -> impl ExactSizeIterator<Item = (&Object, u64)> {
        self.emits.iter().map(|(object, count)| (object, *count))
    }
}

impl fmt::Display for GrowthSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let speed = self.speed().map_or("stationary".into(), |speed| speed.to_string());
        let emits = self.emits().map(|(object, count)| match object.name() {
            Some(name) => format!("{count} {name} ({})", object.apgcode()),
            None => format!("{count} {}", object.apgcode()),
        });
        let emits = Vec::from_iter(emits).join(", ");
        write!(formatter, "period {}, {speed}, emitting {emits}", self.period)
    }
}
