//! The result of [`growth`](crate::analysis::growth()): how a pattern grows, and what it emits.
//!
//! A *gun* stays in place and emits spaceships. A *puffer* moves and leaves objects behind it. A
//! *rake* moves and emits spaceships.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::analysis::object::{Object, Speed};
use crate::analysis::report::{Undecided, counted};
use crate::base::Count;

/// The result of [`growth`](crate::analysis::growth()). Its generations are counted from the
/// pattern as it was given.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::{Growth, growth};
///
/// assert!(matches!(growth(&Pattern::open("patterns/gosper-gun.rle")?)?, Growth::Linear { .. }));
/// assert_eq!(growth(&Pattern::open("patterns/glider.rle")?)?, Growth::Bounded);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[must_use]
pub enum Growth {
    /// The pattern is proved to end as guns, puffers or rakes, their output, and ash (objects that
    /// never interact again).
    #[non_exhaustive]
    Linear {
        /// The first generation from which the sources, their output and the ash account exactly
        /// for the population.
        since: Count,
        /// The sources of the growth. There is at least one, and no two have the same velocity.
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
                for source in sources {
                    write!(formatter, "\n  {source}")?;
                }
                Ok(())
            }
            Self::Bounded => formatter.write_str("bounded"),
            Self::Undecided(undecided) => write!(formatter, "undecided: {undecided}"),
        }
    }
}

/// A gun, a puffer or a rake, or several of them that have the same velocity.
///
/// It prints as `period 20, c/2 orthogonal, emitting 1 glider (xq4_153)`.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::{Growth, growth};
///
/// // The Gosper gun stays in place, and emits one glider every 30 generations.
/// let gun = Pattern::open("patterns/gosper-gun.rle")?;
/// let Growth::Linear { sources, .. } = growth(&gun)? else { panic!("it grows") };
/// assert_eq!((sources[0].period(), sources[0].speed()), (30, None));
/// let (object, count) = sources[0].emits().next().expect("it emits something");
/// assert_eq!((object.name(), count), (Some("glider"), 1));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GrowthSource {
    pub(super) period: u64,
    pub(super) displacement: (i64, i64),
    pub(super) emits: Vec<(Object, u64)>,
}

impl GrowthSource {
    /// Returns the least number of generations after which the source repeats in the same
    /// orientation.
    pub fn period(&self) -> u64 {
        self.period
    }

    /// Returns how far right and down the source moves in a period.
    pub fn displacement(&self) -> (i64, i64) {
        self.displacement
    }

    /// Returns the speed, or `None` if the source stays in place.
    pub fn speed(&self) -> Option<Speed> {
        (self.displacement != (0, 0)).then(|| Speed::new(self.displacement, self.period))
    }

    /// Returns each kind of object that the source emits in a period, with its count. The most
    /// common comes first.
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
