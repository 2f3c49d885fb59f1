//! The results of [`identify`](super::identify()) and [`settle`](super::settle()), and the report
//! that any analysis gives when it reaches a limit.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::object::{Object, ObjectKind};
use super::sighting::Sighting;
use crate::base::Count;
use crate::pattern::Pattern;

/// The result of [`identify`](super::identify()). Generations count from the pattern as it was
/// given.
///
/// ```
/// use sparselife::analysis::{Identity, identify};
///
/// // Three cells of a block become the whole block in one generation.
/// let Identity::Becomes { generations, object, .. } = identify(&"2o$o!".parse()?)? else {
///     panic!("it becomes an object")
/// };
/// assert_eq!(generations, 1);
/// assert_eq!(object.name(), Some("block"));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[must_use]
pub enum Identity {
    /// The pattern is a phase of this object.
    Periodic(Object),
    /// The pattern itself never comes back, but it turns into an object.
    #[non_exhaustive]
    Becomes {
        /// The generations until the pattern is a phase of the object.
        generations: Count,
        /// The object that the pattern becomes.
        object: Object,
    },
    /// The pattern dies out, or had no cells.
    #[non_exhaustive]
    Dies {
        /// The generations until no cell is alive.
        generations: Count,
    },
    /// No repeat was found within the limits. The pattern may yet repeat, unless the cutoff is
    /// [`Cutoff::Endless`].
    Undecided(Undecided),
}

impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Periodic(object) => object.fmt(formatter),
            Self::Becomes { generations, object } => {
                let time = counted(generations, "generation");
                // An object with no apgcode (the text that encodes its cells) prints as its kind,
                // which needs an article.
                let article = match object.kind() {
                    _ if !object.apgcode().is_empty() => "",
                    ObjectKind::Oscillator => "an ",
                    _ => "a ",
                };
                write!(formatter, "not periodic, but after {time} it becomes {article}{object}")
            }
            Self::Dies { generations } if generations.is_zero() => formatter.write_str("empty"),
            Self::Dies { generations } => {
                write!(formatter, "dies after {}", counted(generations, "generation"))
            }
            Self::Undecided(Undecided { cutoff: Cutoff::Endless, .. }) => {
                formatter.write_str("it never repeats, because it grows for ever")
            }
            Self::Undecided(Undecided { cutoff, generations, population }) => {
                let time = counted(generations, "generation");
                let cells = counted(population, "cell");
                let limit = cutoff.name();
                write!(
                    formatter,
                    "no repeat found within {time}: reached the {limit} limit, with {cells}"
                )
            }
        }
    }
}

/// The result of [`settle`](super::settle()).
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::{Analyzer, Outcome};
///
/// // The R-pentomino takes 1,103 generations to settle.
/// let r_pentomino = Pattern::open("patterns/r-pentomino.rle")?;
/// assert!(matches!(Analyzer::new().settle(&r_pentomino)?, Outcome::Settled(_)));
/// assert!(matches!(Analyzer::new().generations(100).settle(&r_pentomino)?, Outcome::Undecided(_)));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[must_use]
pub enum Outcome {
    /// The pattern is proved to settle into this ash.
    Settled(Ash),
    /// No proof was found within the limits. The pattern may yet settle.
    Undecided(Undecided),
}

impl Outcome {
    /// Returns the ash, or `None` if the pattern was not proved to settle.
    pub fn into_ash(self) -> Option<Ash> {
        match self {
            Self::Settled(ash) => Some(ash),
            Self::Undecided(_) => None,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Settled(ash) => ash.fmt(formatter),
            Self::Undecided(undecided) => write!(formatter, "undecided: {undecided}"),
        }
    }
}

/// The objects that are left when a pattern has settled. It prints as a summary line, and then a
/// line for each kind of object.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::settle;
///
/// let ash = settle(&Pattern::open("patterns/r-pentomino.rle")?)?.into_ash().expect("it settles");
/// assert_eq!(ash.lifespan(), 1103);
/// assert_eq!(ash.objects().len(), 25);
/// assert_eq!(ash.count("xq4_153"), 6); // Gliders.
///
/// let (most_common, count) = ash.census().next().expect("there is ash");
/// assert_eq!((most_common.name(), count), (Some("block"), 8));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ash {
    pub(super) lifespan: Count,
    pub(super) pattern: Pattern,
    pub(super) census: Vec<(Object, u64)>,
    pub(super) objects: Vec<Sighting>,
    pub(super) cycle: Option<u64>,
}

impl Ash {
    /// Returns the number of generations after which only the objects of the census remain.
    pub fn lifespan(&self) -> Count {
        self.lifespan.clone()
    }

    /// Returns the population at the end of the lifespan, ships included.
    pub fn population(&self) -> Count {
        self.pattern.population()
    }

    /// Returns the pattern at the end of the lifespan.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Returns each kind of object with its count. The most common comes first, and ties are in
    /// order of apgcode.
    ///
    /// Objects that lie close together but do not affect one another, as in a bi-block or a traffic
    /// light, are counted separately.
    pub fn census(&self) -> impl ExactSizeIterator<Item = (&Object, u64)> {
        self.census.iter().map(|(object, count)| (object, *count))
    }

    /// Returns each object at the end of the lifespan, with its position, phase and direction, in
    /// the reading order of their top-left corners.
    pub fn objects(&self) -> &[Sighting] {
        &self.objects
    }

    /// Returns the period of the whole pattern on a finite grid, or `None` on the plane. Ash on a
    /// finite grid is not divided into objects, so its census is empty.
    pub fn cycle(&self) -> Option<u64> {
        self.cycle
    }

    /// Returns the number of objects that have this [apgcode](Object::apgcode).
    pub fn count(&self, apgcode: &str) -> u64 {
        let matching = self.census().filter(|(object, _)| object.apgcode() == apgcode);
        matching.map(|(_, count)| count).sum()
    }
}

impl fmt::Display for Ash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = counted(&self.lifespan, "generation");
        write!(formatter, "settled after {time}, with {}", counted(self.population(), "cell"))?;
        if let Some(cycle) = self.cycle {
            write!(formatter, ", into a cycle of {cycle}")?;
        }
        let width =
            self.census.first().map_or(0, |(_, highest_count)| highest_count.to_string().len());
        for (object, count) in self.census() {
            write!(formatter, "\n  {count:>width$}  {object}")?;
        }
        Ok(())
    }
}

/// The reason why an [`Analyzer`](super::Analyzer) gave up.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::{Cutoff, Identity, identify};
///
/// let gun = Pattern::open("patterns/gosper-gun.rle")?;
/// let Identity::Undecided(undecided) = identify(&gun)? else { panic!("it never repeats") };
/// assert_eq!(undecided.cutoff, Cutoff::Endless);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cutoff {
    /// The run reached the limit of [`Analyzer::generations`](super::Analyzer::generations).
    Generations,
    /// The population passed the limit of [`Analyzer::growth`](super::Analyzer::growth).
    Growth,
    /// The pattern did not repeat after the period that was given to
    /// [`Analyzer::confirm_period`](super::Analyzer::confirm_period).
    Period,
    /// No limit would be high enough. [`identify`](super::identify()) has proved that the pattern
    /// grows forever, as a gun or a puffer does. [`describe`](super::describe()) reports how it
    /// grows.
    Endless,
}

impl Cutoff {
    /// Returns the word for the limit in a message such as "reached the growth limit".
    fn name(self) -> &'static str {
        match self {
            Self::Generations => "generation",
            Self::Growth | Self::Endless => "growth",
            Self::Period => "period",
        }
    }
}

/// The point at which an analysis gave up.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::{Analyzer, Cutoff, Outcome};
///
/// let acorn = Pattern::open("patterns/acorn.rle")?; // It settles after 5,206 generations.
/// let Outcome::Undecided(undecided) = Analyzer::new().generations(500).settle(&acorn)? else {
///     panic!("it is still active")
/// };
/// assert_eq!(undecided.cutoff, Cutoff::Generations);
/// assert_eq!(undecided.generations, 500);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Undecided {
    /// The limit that was reached.
    pub cutoff: Cutoff,
    /// How many generations had passed.
    pub generations: Count,
    /// The population at that generation.
    pub population: Count,
}

impl fmt::Display for Undecided {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = self.cutoff.name();
        let time = counted(&self.generations, "generation");
        let cells = counted(&self.population, "cell");
        match self.cutoff {
            Cutoff::Endless => write!(formatter, "proved after {time} to grow for ever"),
            _ => write!(formatter, "reached the {limit} limit after {time}, with {cells}"),
        }
    }
}

/// Formats a number with a noun that agrees with it, as in "1 cell" and "2 cells".
pub(super) fn counted(number: impl fmt::Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}
