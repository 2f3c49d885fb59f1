//! The public description of an *object*: a still life, an oscillator or a spaceship.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use num_integer::gcd;
use serde::{Deserialize, Deserializer, Serialize};

use super::names::name_of;

/// The way in which an [`Object`] repeats.
///
/// ```
/// use sparselife::analysis::{Identity, ObjectKind, identify};
///
/// let Identity::Periodic(blinker) = identify(&"3o!".parse()?)? else { panic!("it repeats") };
/// assert_eq!(blinker.kind(), ObjectKind::Oscillator);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ObjectKind {
    /// The object never changes.
    StillLife,
    /// The object changes, and repeats in the same place.
    Oscillator,
    /// The object repeats in a different place.
    Spaceship,
}

impl ObjectKind {
    pub(super) fn of(period: u64, displacement: (i64, i64)) -> Self {
        match (period, displacement) {
            (1, (0, 0)) => Self::StillLife,
            (_, (0, 0)) => Self::Oscillator,
            _ => Self::Spaceship,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
        }
    }
}

impl fmt::Display for ObjectKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A pattern that repeats. It prints as `glider (xq4_153): spaceship, period 4, c/4 diagonal`.
///
/// ```
/// use sparselife::analysis::{Identity, identify};
///
/// let Identity::Periodic(glider) = identify(&"bo$2bo$3o!".parse()?)? else { panic!("it repeats") };
/// assert_eq!(glider.name(), Some("glider"));
/// assert_eq!(glider.apgcode(), "xq4_153");
/// assert_eq!(glider.period(), 4);
/// assert_eq!(glider.displacement(), (1, 1));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Object {
    pub(super) apgcode: String,
    pub(super) period: u64,
    pub(super) displacement: (i64, i64),
    pub(super) name: Option<&'static str>,
}

impl Object {
    /// Returns whether the object is a still life, an oscillator or a spaceship.
    pub fn kind(&self) -> ObjectKind {
        ObjectKind::of(self.period, self.displacement)
    }

    /// Returns the least number of generations after which the object repeats.
    ///
    /// If the background is alive in every other generation, as under B0 without S8, the period is
    /// even, unless the rule treats live and dead cells alike.
    pub fn period(&self) -> u64 {
        self.period
    }

    /// Returns how far right and down the object moves in a period. In a census, such as
    /// [`Ash::census`](super::Ash::census), spaceships that differ only in direction share one
    /// entry, whose displacement has `dx >= dy >= 0`.
    pub fn displacement(&self) -> (i64, i64) {
        self.displacement
    }

    /// Returns the speed of a spaceship, or `None` for any other object.
    pub fn speed(&self) -> Option<Speed> {
        (self.displacement != (0, 0)).then(|| Speed::new(self.displacement, self.period))
    }

    /// Returns the object's name on Catagolue, the online census of soups, such as `xs4_33`. The
    /// code is the same in every phase and position, and in every orientation under which the rule
    /// is symmetric.
    ///
    /// As on Catagolue, an object is *oversized* if its bounding box is over about 40,000 cells or
    /// its encoding is over 1,280 characters. Its code is then `ov_s` followed by the population
    /// for a still life, or `ov_p` (oscillator) or `ov_q` (spaceship) followed by the period. An
    /// object on a finite grid also gets such a code, unless it would evolve in the same way on the
    /// plane.
    ///
    /// The code is empty for the multistate "Generations" rules, for Larger than Life and for rule
    /// tables.
    pub fn apgcode(&self) -> &str {
        &self.apgcode
    }

    /// Returns the common name, if this is one of several dozen well-known objects of Life.
    pub fn name(&self) -> Option<&str> {
        self.name
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// The serialized form, in which `name` is an owned string.
        #[derive(Deserialize)]
        #[serde(rename = "Object")]
        struct SerializedObject {
            apgcode: String,
            period: std::num::NonZeroU64,
            displacement: (i64, i64),
            name: Option<String>,
        }
        let SerializedObject { apgcode, period, displacement, name } =
            SerializedObject::deserialize(deserializer)?;
        // Look the name up again, to get a `&'static str`. An object that was saved without a name,
        // such as one under another rule, still gets none.
        let name = name.and(name_of(&apgcode));
        Ok(Self { apgcode, period: period.get(), displacement, name })
    }
}

impl fmt::Display for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            Some(name) => write!(formatter, "{name} ({}): {}", self.apgcode, self.kind())?,
            None if self.apgcode.is_empty() => write!(formatter, "{}", self.kind())?,
            None => write!(formatter, "{}: {}", self.apgcode, self.kind())?,
        }
        if self.kind() != ObjectKind::StillLife {
            write!(formatter, ", period {}", self.period)?;
        }
        if let Some(speed) = self.speed() {
            write!(formatter, ", {speed}")?;
        }
        Ok(())
    }
}

/// Totals the counts of the `objects` that are the same apart from their direction of travel. (A
/// "kind" here is one such object, not an [`ObjectKind`].) Returns the most common first, with ties
/// in order of apgcode.
pub(super) fn count_by_kind<'a>(
    objects: impl Iterator<Item = (&'a Object, u64)>,
) -> Vec<(Object, u64)> {
    let mut kinds = BTreeMap::new();
    for (object, count) in objects {
        let Object { apgcode, displacement: (dx, dy), name, .. } = object;
        // Report every direction as the one with `dx >= dy >= 0`.
        let displacement = (dx.abs().max(dy.abs()), dx.abs().min(dy.abs()));
        let new_kind = || (Object { displacement, ..object.clone() }, 0);
        let (_, total) = kinds.entry((apgcode, displacement, name)).or_insert_with(new_kind);
        *total += count;
    }
    let mut kinds = Vec::from_iter(kinds.into_values());
    kinds.sort_by_key(|&(_, count)| Reverse(count));
    kinds
}

/// The speed of a spaceship, in lowest terms and regardless of which way it faces.
///
/// It prints as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6`, where `c` is one cell per
/// generation.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::analysis::{Identity, identify};
///
/// // The lightweight spaceship moves 2 cells in 4 generations.
/// let lwss = Pattern::open("patterns/lwss.rle")?;
/// let Identity::Periodic(ship) = identify(&lwss)? else { panic!("it repeats") };
/// let speed = ship.speed().expect("it moves");
/// assert_eq!((speed.cells(), speed.generations()), ((1, 0), 2));
/// assert_eq!(speed.to_string(), "c/2 orthogonal");
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Speed {
    /// The distance along the axis on which the ship moves farther.
    along: u64,
    /// The distance along the other axis.
    across: u64,
    generations: u64,
}

impl Speed {
    pub(super) fn new((dx, dy): (i64, i64), period: u64) -> Self {
        let (dx, dy) = (dx.unsigned_abs(), dy.unsigned_abs());
        let common = gcd(gcd(dx, dy), period);
        Self {
            along: dx.max(dy) / common,
            across: dx.min(dy) / common,
            generations: period / common,
        }
    }

    /// Returns the distance that the ship travels along each axis in
    /// [`generations`](Self::generations), the larger first: (2, 0) for `2c/5 orthogonal`, and
    /// (1, 1) for `c/4 diagonal`.
    pub fn cells(&self) -> (u64, u64) {
        (self.along, self.across)
    }

    /// Returns the time that the ship takes to travel [`cells`](Self::cells): 5 for
    /// `2c/5 orthogonal`. It divides the period.
    pub fn generations(&self) -> u64 {
        self.generations
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { along, across, generations } = *self;
        let cells = if along == 1 { String::new() } else { along.to_string() };
        let time = if generations == 1 { String::new() } else { format!("/{generations}") };
        formatter.pad(&match across {
            0 => format!("{cells}c{time} orthogonal"),
            _ if across == along => format!("{cells}c{time} diagonal"),
            _ => format!("({along},{across})c{time}"),
        })
    }
}
