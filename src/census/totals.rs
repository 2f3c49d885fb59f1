//! The parts of a census: an entry for each kind of object, the soups that took longest to settle, and
//! the numbers of the soups that are done.

use std::cmp::Reverse;
use std::ops::Range;

use crate::analysis::ObjectKind;

/// How many soups are noted for each kind.
const SAMPLES: usize = 5;

/// One kind of object in a [`Census`](super::Census).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CensusEntry {
    pub(super) apgcode: String,
    pub(super) name: Option<String>,
    pub(super) count: u64,
    pub(super) samples: Vec<u64>,
}

impl CensusEntry {
    pub(super) fn new(apgcode: &str, name: Option<&str>) -> Self {
        Self { apgcode: apgcode.into(), name: name.map(Into::into), count: 0, samples: Vec::new() }
    }

    /// As [`Object::apgcode`](crate::analysis::Object::apgcode). That of a gun or a puffer starts
    /// with `yl`.
    pub fn apgcode(&self) -> &str {
        &self.apgcode
    }

    /// The common name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether it is a still life, an oscillator or a spaceship. It is `None` for a gun or a puffer.
    pub fn kind(&self) -> Option<ObjectKind> {
        Some(self.kind_and_number()?.0)
    }

    /// As [`Object::period`](crate::analysis::Object::period). It is `None` for a gun or a puffer.
    pub fn period(&self) -> Option<u64> {
        match self.kind_and_number()? {
            (ObjectKind::StillLife, _) => Some(1),
            (_, period) => period.parse().ok(),
        }
    }

    /// What the apgcode starts with. The number is a still life's population, or another object's period.
    fn kind_and_number(&self) -> Option<(ObjectKind, &str)> {
        let code = self.apgcode.strip_prefix('x').or(self.apgcode.strip_prefix("ov_"))?;
        let (letter, number) = code.split('_').next()?.split_at_checked(1)?;
        match letter {
            "s" => Some((ObjectKind::StillLife, number)),
            "p" => Some((ObjectKind::Oscillator, number)),
            "q" => Some((ObjectKind::Spaceship, number)),
            _ => None,
        }
    }

    /// How many there were, in all the soups.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The numbers of the first few soups that had one, in order.
    pub fn samples(&self) -> &[u64] {
        &self.samples
    }

    /// Keeps the lowest, so that the order in which soups come makes no difference.
    pub(super) fn add_sample(&mut self, soup: u64) {
        if self.samples.get(SAMPLES - 1).is_none_or(|&last| soup < last)
            && let Err(place) = self.samples.binary_search(&soup)
        {
            self.samples.insert(place, soup);
            self.samples.truncate(SAMPLES);
        }
    }
}

/// How many are noted.
const PLACES: usize = 10;

/// The soups that took longest to settle, with their lifespans, in order of [`rank`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Longest(Vec<(u64, u64)>);

impl Longest {
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (u64, u64)> {
        self.0.iter().copied()
    }

    pub(super) fn would_take(&self, soup: u64, lifespan: u64) -> bool {
        self.0.get(PLACES - 1).is_none_or(|last| rank(&(soup, lifespan)) < rank(last))
    }

    pub(super) fn add(&mut self, soup: u64, lifespan: u64) {
        self.0.push((soup, lifespan));
        self.0.sort_unstable_by_key(rank);
        self.0.dedup();
        self.0.truncate(PLACES);
    }
}

/// Puts the longer-lived soup first, and then the one with the lower number.
pub(super) fn rank(&(soup, lifespan): &(u64, u64)) -> (Reverse<u64>, u64) {
    (Reverse(lifespan), soup)
}

/// A set of soup numbers, as ranges in order. No range is empty, and no two touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Ranges(Vec<Range<u64>>);

impl Ranges {
    /// Fails with the first numbers that come twice.
    pub(super) fn new(ranges: impl Iterator<Item = Range<u64>>) -> Result<Self, Range<u64>> {
        let mut ranges = Vec::from_iter(ranges.filter(|range| !range.is_empty()));
        ranges.sort_unstable_by_key(|range| range.start);
        let mut joined: Vec<Range<u64>> = Vec::new();
        for range in ranges {
            match joined.last_mut() {
                Some(last) if last.end > range.start => {
                    return Err(range.start..last.end.min(range.end));
                }
                Some(last) if last.end == range.start => last.end = range.end,
                _ => joined.push(range),
            }
        }
        Ok(Self(joined))
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Range<u64>> {
        self.0.iter().cloned()
    }

    pub(super) fn count(&self) -> u64 {
        self.iter().map(|range| range.end - range.start).sum()
    }

    pub(super) fn contains(&self, number: u64) -> bool {
        let index = self.0.partition_point(|range| range.end <= number);
        self.0.get(index).is_some_and(|range| range.start <= number)
    }

    pub(super) fn difference(&self, other: &Self) -> Self {
        Self(self.iter().flat_map(|range| other.gaps(range)).collect())
    }

    pub(super) fn intersection(&self, other: &Self) -> Self {
        self.difference(&self.difference(other))
    }

    /// The parts of `wanted` that are not in the set.
    pub(super) fn gaps(&self, wanted: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let first = self.0.partition_point(|range| range.end <= wanted.start);
        let near = self.0[first..].iter().take_while(move |range| range.start < wanted.end);
        let starts = [0].into_iter().chain(near.clone().map(|range| range.end));
        let ends = near.map(|range| range.start).chain([u64::MAX]);
        let within = move |(start, end): (u64, u64)| start.max(wanted.start)..end.min(wanted.end);
        starts.zip(ends).map(within).filter(|gap| !gap.is_empty())
    }
}
