//! The parts of a [`Census`](super::Census): an entry for each distinct object, the list of the
//! soups that took longest to settle, and the set of the soups that have been run. A *soup* is a
//! starting pattern, usually random, and is identified by a number.

use std::cmp::Reverse;
use std::ops::Range;

use crate::analysis::ObjectKind;

/// The most soup numbers that one entry keeps as samples.
const MAX_SAMPLES: usize = 5;

/// One distinct object in a [`Census`](super::Census), with how often and where it was found.
///
/// ```
/// use sparselife::analysis::{Census, ObjectKind, Search};
/// use sparselife::{Pattern, Rule};
///
/// // A row of five cells becomes a traffic light, which is four blinkers.
/// let row: Pattern = "5o!".parse()?;
/// let mut census = Census::of_patterns(Rule::LIFE, "rows")?;
/// Search::new().run_patterns(&mut census, [(5, row)])?;
/// let blinker = census.entries().next().unwrap();
/// assert_eq!(blinker.apgcode(), "xp2_7");
/// assert_eq!(blinker.kind(), Some(ObjectKind::Oscillator));
/// assert_eq!(blinker.period(), Some(2));
/// assert_eq!(blinker.count(), 4);
/// assert_eq!(blinker.samples(), [5]);
/// # Ok::<(), sparselife::Error>(())
/// ```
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

    /// Returns the object's [apgcode](crate::analysis::Object::apgcode). The code of a gun or a
    /// puffer starts with `yl`.
    pub fn apgcode(&self) -> &str {
        &self.apgcode
    }

    /// Returns the object's common name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Returns whether the object is a still life, an oscillator or a spaceship, or `None` for a
    /// gun or a puffer.
    pub fn kind(&self) -> Option<ObjectKind> {
        let (kind, _) = self.kind_and_number()?;
        Some(kind)
    }

    /// Returns the object's [period](crate::analysis::Object::period), or `None` for a gun or a
    /// puffer.
    pub fn period(&self) -> Option<u64> {
        match self.kind_and_number()? {
            (ObjectKind::StillLife, _) => Some(1),
            (_, period) => period.parse().ok(),
        }
    }

    /// Parses the prefix of the apgcode, such as `xs4` or `xp2`, or `ov_p2` for an oversized
    /// object. The number is a still life's population, or any other object's period.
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

    /// Returns how many of these objects were found, in all the soups together.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Returns the numbers of the lowest-numbered few soups that contained this object, in order.
    pub fn samples(&self) -> &[u64] {
        &self.samples
    }

    /// Records that `soup` contained this object. Only the lowest numbers are kept, so the order in
    /// which soups finish makes no difference.
    pub(super) fn add_sample(&mut self, soup: u64) {
        let is_among_lowest = self.samples.get(MAX_SAMPLES - 1).is_none_or(|&last| soup < last);
        if is_among_lowest && let Err(index) = self.samples.binary_search(&soup) {
            self.samples.insert(index, soup);
            self.samples.truncate(MAX_SAMPLES);
        }
    }
}

/// The number of soups that [`LongestLived`] keeps.
const MAX_LONGEST_LIVED: usize = 10;

/// The soups that took longest to settle, as pairs of soup number and lifespan, sorted by [`rank`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct LongestLived(Vec<(u64, u64)>);

impl LongestLived {
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (u64, u64)> {
        self.0.iter().copied()
    }

    /// Returns whether a soup with this lifespan would get a place in the list.
    pub(super) fn would_include(&self, soup: u64, lifespan: u64) -> bool {
        self.0.get(MAX_LONGEST_LIVED - 1).is_none_or(|last| rank(&(soup, lifespan)) < rank(last))
    }

    /// Adds a soup unless it is already listed, and drops the last one if the list is then too
    /// long.
    pub(super) fn add(&mut self, soup: u64, lifespan: u64) {
        self.0.push((soup, lifespan));
        self.0.sort_unstable_by_key(rank);
        self.0.dedup();
        self.0.truncate(MAX_LONGEST_LIVED);
    }
}

/// Returns a sort key that puts longer-lived soups first, and breaks ties by the lower soup number.
pub(super) fn rank(&(soup, lifespan): &(u64, u64)) -> (Reverse<u64>, u64) {
    (Reverse(lifespan), soup)
}

/// A set of soup numbers, stored as sorted ranges. No range is empty, and no two touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SoupRanges(Vec<Range<u64>>);

impl SoupRanges {
    /// Sorts and joins `ranges`. If two of them overlap, returns the first overlap as the error.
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

    /// Returns how many numbers are in the set.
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

    /// Returns the parts of `wanted` that are not in the set, in order.
    pub(super) fn gaps(&self, wanted: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let first = self.0.partition_point(|range| range.end <= wanted.start);
        let overlapping = self.0[first..].iter().take_while(move |range| range.start < wanted.end);
        // A gap starts where one range ends, and ends where the next range starts.
        let starts = [0].into_iter().chain(overlapping.clone().map(|range| range.end));
        let ends = overlapping.map(|range| range.start).chain([u64::MAX]);
        let clip = move |(start, end): (u64, u64)| start.max(wanted.start)..end.min(wanted.end);
        starts.zip(ends).map(clip).filter(|gap| !gap.is_empty())
    }
}
