//! What an analysis found.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::object::{Object, ObjectKind};
use super::sighting::Sighting;
use crate::base::Count;
use crate::pattern::Pattern;

/// What [`identify`](super::identify) found. Generations count from the pattern as it was given.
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
        /// How long it takes to become a phase of the object.
        generations: Count,
        /// What it becomes.
        object: Object,
    },
    /// The pattern dies out, or had no cells.
    #[non_exhaustive]
    Dies {
        /// How long it takes for the last cell to go.
        generations: Count,
    },
    /// No repeat was found within the limits. The pattern may yet repeat.
    Undecided(Undecided),
}

impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Periodic(object) => object.fmt(formatter),
            Self::Becomes { generations, object } => {
                let time = counted(generations, "generation");
                // An object with no apgcode prints as its kind, which needs an article.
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
                let (time, cells) =
                    (counted(generations, "generation"), counted(population, "cell"));
                let limit = cutoff.name();
                write!(
                    formatter,
                    "no repeat found within {time}: reached the {limit} limit, with {cells}"
                )
            }
        }
    }
}

/// What [`settle`](super::settle) found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[must_use]
pub enum Outcome {
    /// The pattern is proved to settle into this.
    Settled(Ash),
    /// No proof was found within the limits. The pattern may yet settle.
    Undecided(Undecided),
}

impl Outcome {
    /// The ash, if the pattern settled.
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

/// What is left when a pattern has settled. It prints as a line, then a line for each object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ash {
    pub(super) lifespan: Count,
    pub(super) pattern: Pattern,
    pub(super) census: Vec<(Object, u64)>,
    pub(super) objects: Vec<Sighting>,
    pub(super) cycle: Option<u64>,
}

impl Ash {
    /// The number of generations after which there is nothing but the objects of the census.
    pub fn lifespan(&self) -> Count {
        self.lifespan.clone()
    }

    /// The population at the end of the lifespan, ships included.
    pub fn population(&self) -> Count {
        self.pattern.population()
    }

    /// The pattern at the end of the lifespan.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Each kind of object and how many there are, the commonest first and then by apgcode.
    ///
    /// Objects that lie close but would do the same apart, as in a bi-block or a traffic light,
    /// count one by one.
    pub fn census(&self) -> impl ExactSizeIterator<Item = (&Object, u64)> {
        self.census.iter().map(|(object, count)| (object, *count))
    }

    /// Each object at the end of the lifespan, with its place, phase and heading, in the reading order of their
    /// top-left corners.
    pub fn objects(&self) -> &[Sighting] {
        &self.objects
    }

    /// On a finite grid, the period of the whole. The ash is then not divided: it has no census and no objects.
    pub fn cycle(&self) -> Option<u64> {
        self.cycle
    }

    /// How many objects have this apgcode.
    pub fn count(&self, apgcode: &str) -> u64 {
        self.census().filter(|(object, _)| object.apgcode() == apgcode).map(|(_, n)| n).sum()
    }
}

impl fmt::Display for Ash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = counted(&self.lifespan, "generation");
        write!(formatter, "settled after {time}, with {}", counted(self.population(), "cell"))?;
        self.cycle.iter().try_for_each(|cycle| write!(formatter, ", into a cycle of {cycle}"))?;
        let width = self.census.first().map_or(0, |(_, most)| most.to_string().len());
        self.census().try_for_each(|(object, n)| write!(formatter, "\n  {n:>width$}  {object}"))
    }
}

/// The limit of an [`Analyzer`](super::Analyzer) at which it gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cutoff {
    /// [`Analyzer::generations`](super::Analyzer::generations).
    Generations,
    /// [`Analyzer::growth`](super::Analyzer::growth).
    Growth,
    /// The period that [`Analyzer::confirm_period`](super::Analyzer::confirm_period) was given.
    Period,
    /// No limit would be high enough. [`identify`](super::identify) has proved that the pattern grows for ever,
    /// as a gun or a puffer does, and [`describe`](super::describe) says how.
    Endless,
}

impl Cutoff {
    fn name(self) -> &'static str {
        match self {
            Self::Generations => "generation",
            Self::Growth | Self::Endless => "growth",
            Self::Period => "period",
        }
    }
}

/// Where an analysis gave up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Undecided {
    /// The limit that was reached.
    pub cutoff: Cutoff,
    /// How many generations had passed.
    pub generations: Count,
    /// The population then.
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

pub(super) fn counted(number: impl fmt::Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}
