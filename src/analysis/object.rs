//! Still lifes, oscillators and spaceships.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use num_integer::gcd;
use serde::{Deserialize, Deserializer, Serialize};

use super::names::name_of;

/// How an [`Object`] repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ObjectKind {
    /// It never changes.
    StillLife,
    /// It comes back in the same place.
    Oscillator,
    /// It comes back in another place.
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
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Object {
    pub(super) apgcode: String,
    pub(super) period: u64,
    pub(super) displacement: (i64, i64),
    pub(super) name: Option<&'static str>,
}

impl Object {
    /// Whether it is a still life, an oscillator or a spaceship.
    pub fn kind(&self) -> ObjectKind {
        ObjectKind::of(self.period, self.displacement)
    }

    /// The least number of generations after which it is the same again. Under a rule whose
    /// background flashes that is even, unless the rule treats live and dead cells alike.
    pub fn period(&self) -> u64 {
        self.period
    }

    /// How far right and down it moves in a period. A census counts all directions together, and
    /// gives the one with `dx >= dy >= 0`.
    pub fn displacement(&self) -> (i64, i64) {
        self.displacement
    }

    /// The speed, if it is a spaceship.
    pub fn speed(&self) -> Option<Speed> {
        (self.displacement != (0, 0)).then(|| Speed::new(self.displacement, self.period))
    }

    /// Catagolue's name for it, such as `xs4_33`: the same in any phase and position, and in any
    /// orientation that the rule treats alike.
    ///
    /// As on Catagolue, an object whose box is over about 40,000 cells or whose spelling is over
    /// 1,280 characters is oversized: its code is `ov_s` and the population, or `ov_p` or `ov_q`
    /// and the period. So is all that is on a finite grid, unless it would do the same on the plane.
    ///
    /// It is empty under Generations, Larger than Life and rule tables, for which no code is worked out.
    pub fn apgcode(&self) -> &str {
        &self.apgcode
    }

    /// The common name, for some dozens of well-known objects of Life.
    pub fn name(&self) -> Option<&str> {
        self.name
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "Object")]
        struct Stored {
            apgcode: String,
            period: std::num::NonZeroU64,
            displacement: (i64, i64),
            name: Option<String>,
        }
        let Stored { apgcode, period, displacement, name } = Stored::deserialize(deserializer)?;
        Ok(Self { name: name.and(name_of(&apgcode)), apgcode, period: period.get(), displacement })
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
        self.speed().map_or(Ok(()), |speed| write!(formatter, ", {speed}"))
    }
}

/// Each kind of object, whichever way it is heading, and how many there are: the commonest first, and then by apgcode.
pub(super) fn census_of<'a>(
    objects: impl Iterator<Item = (&'a Object, u64)>,
) -> Vec<(Object, u64)> {
    let mut kinds = BTreeMap::new();
    for (object @ Object { apgcode, displacement: (dx, dy), name, .. }, count) in objects {
        let displacement = (dx.abs().max(dy.abs()), dx.abs().min(dy.abs()));
        let first = || (Object { displacement, ..object.clone() }, 0);
        kinds.entry((apgcode, displacement, name)).or_insert_with(first).1 += count;
    }
    let mut kinds = Vec::from_iter(kinds.into_values());
    kinds.sort_by_key(|&(_, count)| Reverse(count));
    kinds
}

/// How fast a spaceship moves, in lowest terms and whichever way it faces.
///
/// It prints as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Speed {
    along: u64,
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

    /// The cells that it travels along each axis in [`generations`](Self::generations), the
    /// larger first: (2, 0) for `2c/5 orthogonal`, and (1, 1) for `c/4 diagonal`.
    pub fn cells(&self) -> (u64, u64) {
        (self.along, self.across)
    }

    /// The time that it takes to travel [`cells`](Self::cells): 5 for `2c/5 orthogonal`. It divides
    /// the period.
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
