//! The soup census: runs many random patterns to their end, and counts the objects that they leave.
//!
//! # What a census is
//!
//! A *soup* is a small random pattern, usually 16x16. Under Life, a soup is chaotic for some
//! hundreds or thousands of generations, and then *settles* into *ash*: still lifes, oscillators
//! and spaceships that never interact again. The generation at which that happens is the soup's
//! *lifespan*. A *census* runs millions of soups and counts how often each kind of object occurs in
//! the ash, which is how rare objects are found. Each kind is named by its *apgcode*, a text that
//! encodes its cells: the 2x2 block is `xs4_33`.
//!
//! Soups are numbered. The cells of a soup come from a hash of a *seed* text and the soup's number,
//! as in apgsearch, the search program whose results the Catagolue database collects. So any soup
//! can be made again from its number, and censuses of different numbers can be merged.
//!
//! # How a search works
//!
//! ```text
//!            queue of soup numbers
//!                      |
//!   +------------------v------ one worker for each thread --------+
//!   |  +-------+ +-------+       +-------+                        |
//!   |  | soup  | | soup  |  ...  | soup  |   7 boards, advanced   |
//!   |  +-------+ +-------+       +-------+   together             |
//!   |                  |                                          |
//!   |   classifier: has the soup settled?  -- not yet: advance    |
//!   |                  | yes                                      |
//!   |   tally: this worker's object counts                        |
//!   +------------------|------------------------------------------+
//!                      v
//!                  collector  --->  Census
//! ```
//!
//! 1. A worker puts each soup on a *board*, a fixed square of about 500x500 cells. It advances all
//!    of its boards together, in *rounds* of 24 generations.
//! 2. A ship that flies away from a soup would soon reach the edge of the board. So the worker
//!    takes such an *escaped ship* off the board, and computes its position when needed. A soup
//!    that outgrows its board anyway moves to a [`Universe`](crate::Universe), which is slower.
//! 3. Every 48 generations, the classifier records the soup's population. Once the population
//!    repeats, it tries to prove that the soup is ash. It splits the cells into *clusters* that are
//!    too far apart to affect each other. If each cluster is periodic by itself, and no two
//!    clusters will ever meet, the soup has settled. The same few shapes occur in nearly every
//!    soup, so the result for each shape is cached, and a proof is mostly cache lookups. Hard cases
//!    go to [`settle`](crate::analysis::settle()), which is general but slow.
//! 4. A few soups never settle, because they make a gun or a puffer. At doubling intervals, the
//!    classifier tries to prove that a soup grows linearly. A soup that reaches a limit on
//!    generations or population with neither proof is *undecided*, and nothing in it is counted.
//! 5. Each worker counts objects in its own *tally*, and submits that to the collector from time to
//!    time. The collector adds the counts to the [`Census`], and measures the exact lifespans of
//!    the few soups that may be among the longest-lived.
//!
//! # Files
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs`, `totals.rs` | [`Census`] and its parts |
//! | `search.rs` | [`Search`]: the public entry point, which starts the workers |
//! | `symmetry.rs`, `soups.rs` | Make a soup's cells from the seed, or from a given pattern |
//! | `worker.rs` | The loop of one thread |
//! | `boards/` | Stores and advances the boards (step 1) |
//! | `escaped_ships.rs` | Takes ships off a board, and tracks them (step 2) |
//! | `classifier.rs` | Decides when to try each proof, and when to give up (steps 3 and 4) |
//! | `soup_view.rs` | Lets the classifier read a soup on a board or in a universe |
//! | `clusters.rs`, `ash_prover.rs` | Prove that a soup is ash, cluster by cluster (step 3) |
//! | `tally.rs`, `collector.rs` | Count objects and add them to the census (step 5) |
//! | `file.rs`, `saving.rs` | The JSON file format, and saving to a file that searches share |

mod ash_prover;
mod boards;
mod classifier;
mod clusters;
mod collector;
mod escaped_ships;
mod file;
mod saving;
mod search;
mod soup_view;
mod soups;
mod symmetry;
mod tally;
mod totals;
mod worker;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::Range;

use classifier::MAX_ANALYSIS_GENERATIONS;
pub use saving::CensusFile;
pub use search::Search;
use symmetry::BitOrder;
pub use symmetry::Symmetry;
pub use totals::CensusEntry;
use totals::{LongestLived, SoupRanges};

use crate::analysis::analyzer::require_unbounded;
use crate::analysis::settings::AnalysisSettings;
use crate::analysis::{Analyzer, Identity, ObjectKind, Speed};
use crate::base::{Count, Error, ErrorKind, Point, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// Counts of the objects that a set of soups settled into. A [`Search`] runs soups and adds them to
/// a census.
///
/// A soup is a small random pattern, made from the census's seed and the soup's number. A census
/// can also count [the caller's own patterns](Self::of_patterns).
///
/// The contents depend only on which soups were run. They do not depend on the number of threads,
/// on interruptions, or on the order of merges.
///
/// ```
/// use sparselife::Rule;
/// use sparselife::analysis::{Census, Search, Symmetry};
///
/// let mut census = Census::new(Rule::LIFE, Symmetry::default(), "k_abc")?;
/// let mut other = census.clone();
/// Search::new().run(&mut census, 0..60)?;
/// Search::new().run(&mut other, 60..100)?;
/// census.merge(&other)?;
/// assert_eq!(census.soups(), 100);
/// assert!(census.count("xs4_33") > census.count("xs4_252")); // Blocks and tubs.
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    spec: SoupSpec,
    /// The numbers of the soups that have been run, including the undecided ones.
    done: SoupRanges,
    /// The entry for each kind of object, by apgcode.
    entries: BTreeMap<String, CensusEntry>,
    /// The numbers of the soups with no proof that they settle, and no proof that they grow
    /// linearly.
    undecided: BTreeSet<u64>,
    longest: LongestLived,
}

/// The settings that determine the soup for each number. Two censuses can be merged only if these
/// are equal.
#[derive(Clone, Debug, PartialEq, Eq)]
struct SoupSpec {
    rule: Rule,
    symmetry: Symmetry,
    seed: String,
    /// The direction in which hash bits fill a row. The rule determines it, except in a census that
    /// release 1 of this crate made.
    order: BitOrder,
}

impl SoupSpec {
    /// Returns the text that is hashed to make a soup: the seed, followed by the soup's number.
    fn id(&self, soup: u64) -> String {
        format!("{}{soup}", self.seed)
    }

    /// Returns the live cells of a soup, centered on the origin.
    fn centered_cells(&self, soup: u64) -> Vec<Point> {
        self.symmetry.centered_cells(&self.id(soup), self.order)
    }

    /// Returns an error that names the first setting in which `other` differs, if any does.
    fn require_same(&self, other: &Self) -> Result<()> {
        let mismatch = |setting: &str, ours: &dyn Display, theirs: &dyn Display| {
            let cause = format!(
                "a census whose {setting} is {theirs} cannot be added to one whose {setting} is {ours}"
            );
            Err(Error::new(ErrorKind::Invalid, cause))
        };
        if self.rule != other.rule {
            mismatch("rule", &self.rule, &other.rule)
        } else if self.symmetry != other.symmetry {
            mismatch("symmetry", &self.symmetry, &other.symmetry)
        } else if self.seed != other.seed {
            mismatch("seed", &format!("{:?}", self.seed), &format!("{:?}", other.seed))
        } else if self.order != other.order {
            Err(self.mirrored_soups_error())
        } else {
            Ok(())
        }
    }

    /// Returns the error for mixing the mirrored soups of release 1 with Catagolue's soups.
    fn mirrored_soups_error(&self) -> Error {
        let cause = format!(
            "a census that sparselife 1 made under {} counts the mirror images of Catagolue's soups, \
             which end differently under that rule, so it cannot be mixed with the soups of this release",
            self.rule
        );
        Error::new(ErrorKind::Invalid, cause)
    }
}

impl Census {
    /// Creates an empty census. Its soup number 7, for example, is the [`Symmetry::soup`] whose id
    /// is the seed followed by `7`.
    ///
    /// # Errors
    /// If the rule has more than two states, or its grid is bounded.
    pub fn new(rule: Rule, symmetry: Symmetry, seed: impl Into<String>) -> Result<Self> {
        rule.require_two_states("a census")?;
        // "settled" completes the error message "a pattern cannot be ...".
        require_unbounded(&rule, "settled")?;
        let order = BitOrder::of(&rule);
        // A census file stores only the rule's text. The name of a rule table could be mistaken for
        // another rule's, so the table is converted to the usual notation.
        Ok(Self::empty(SoupSpec { rule: rule.in_notation(), symmetry, seed: seed.into(), order }))
    }

    /// Creates an empty census of the caller's own patterns, for [`Search::run_patterns`]. The
    /// other methods call these patterns soups too. A History or Super rule extends a two-state
    /// rule with states that mark cells. Only the live cells are counted, so the census has that
    /// two-state rule.
    ///
    /// `name` identifies the set of patterns, and takes the place of the seed: two censuses can be
    /// merged, or one saved over the other, only if their names are equal. So under one name, a
    /// number must always mean the same pattern.
    ///
    /// ```
    /// use sparselife::analysis::{Census, Search};
    /// use sparselife::{Pattern, Rule};
    ///
    /// let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
    /// let mut census = Census::of_patterns(Rule::LIFE, "methuselahs")?;
    /// Search::new().run_patterns(&mut census, [(0, r_pentomino)])?;
    /// assert_eq!(census.count("xs4_33"), 8); // Blocks.
    /// assert_eq!(census.count("xq4_153"), 6); // Gliders.
    /// assert_eq!(census.longest().next(), Some((0, 1103))); // It settles at generation 1103.
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`new`](Self::new).
    pub fn of_patterns(rule: Rule, name: impl Into<String>) -> Result<Self> {
        Self::new(rule.without_markings(), Symmetry::INPUT, name)
    }

    fn empty(spec: SoupSpec) -> Self {
        Self {
            spec,
            done: SoupRanges::default(),
            entries: BTreeMap::new(),
            undecided: BTreeSet::new(),
            longest: LongestLived::default(),
        }
    }

    /// Returns the rule that the soups run under.
    pub fn rule(&self) -> Rule {
        self.spec.rule.clone()
    }

    /// Returns whether the soups are made from a seed, rather than being [the caller's own
    /// patterns](Self::of_patterns).
    pub fn is_seeded(&self) -> bool {
        self.spec.symmetry != Symmetry::INPUT
    }

    /// Returns the shape and symmetry of the soups. A census that is not seeded returns a
    /// placeholder, which prints as `input` and cannot make soups.
    pub fn symmetry(&self) -> Symmetry {
        self.spec.symmetry
    }

    /// Returns the text that the id of each soup starts with or, for a census of patterns, its
    /// name.
    pub fn seed(&self) -> &str {
        &self.spec.seed
    }

    /// Returns whether this census counts the mirror images of Catagolue's soups, under a rule
    /// where mirror images end differently. Release 1 made such censuses. They can be read, saved
    /// and merged with each other, but no search can add to them.
    pub fn has_mirrored_soups(&self) -> bool {
        self.spec.order != BitOrder::of(&self.spec.rule)
    }

    /// Returns the soup with this number, whether or not it has been run.
    ///
    /// # Errors
    /// If the census is not seeded, or the system has no memory for the soup.
    pub fn soup(&self, number: u64) -> Result<Pattern> {
        let SoupSpec { rule, symmetry, order, .. } = &self.spec;
        symmetry.require_seeded()?;
        let cells = symmetry.cells(&self.spec.id(number), *order);
        AnalysisSettings::new().pattern(rule.clone(), cells, Count::ZERO)
    }

    /// Checks that [`Search::run_patterns`] can add `pattern` to this census.
    ///
    /// # Errors
    /// If the pattern has another rule or grid, or a boundary (state 6) of History or Super.
    pub fn check_pattern(&self, pattern: &Pattern) -> Result<()> {
        self.cells_to_count(pattern).map(drop)
    }

    /// Returns the live cells of `pattern` as a two-state pattern, or the error that
    /// [`check_pattern`](Self::check_pattern) describes.
    fn cells_to_count(&self, pattern: &Pattern) -> Result<Pattern> {
        // "counted" is the verb for the error message.
        let live = pattern.without_markings("counted")?;
        if live.rule().in_notation() != self.spec.rule {
            let cause = format!(
                "a pattern under {} cannot be added to a census under {}",
                pattern.rule(),
                self.spec.rule
            );
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        Ok(live)
    }

    /// Returns the number of soups that have been run, including the undecided ones.
    pub fn soups(&self) -> u64 {
        self.done.count()
    }

    /// Returns the numbers of the soups that have been run, in order. An interrupted search may
    /// leave small gaps near the end.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<u64>> {
        self.done.iter()
    }

    /// Returns the parts of the range `soups` that have not been run, in order.
    ///
    /// ```
    /// use sparselife::Rule;
    /// use sparselife::analysis::{Census, Search, Symmetry};
    ///
    /// let mut census = Census::new(Rule::LIFE, Symmetry::default(), "k_abc")?;
    /// Search::new().run(&mut census, 3..5)?;
    /// assert_eq!(Vec::from_iter(census.missing(0..10)), [0..3, 5..10]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn missing(&self, soups: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        self.done.gaps(soups)
    }

    /// Returns an entry for each kind of object, the most common first. Ties are in order of
    /// apgcode.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = &CensusEntry> {
        let mut entries = Vec::from_iter(self.entries.values());
        entries.sort_by_key(|entry| Reverse(entry.count));
        entries.into_iter()
    }

    /// Returns how many objects with this apgcode were found, in all the soups together.
    pub fn count(&self, apgcode: &str) -> u64 {
        self.entries.get(apgcode).map_or(0, CensusEntry::count)
    }

    /// Returns the speed of the spaceship that `entry` counts, or `None` if it is not a spaceship.
    ///
    /// The speed is found by decoding the apgcode and running the ship. So the result is also
    /// `None` for a ship whose code is [oversized](crate::analysis::Object::apgcode).
    pub fn speed(&self, entry: &CensusEntry) -> Option<Speed> {
        let period = entry.period().filter(|_| entry.kind() == Some(ObjectKind::Spaceship))?;
        let ship = entry.apgcode.parse::<Pattern>().ok()?.with_rule(self.rule()).ok()?;
        // The apgcode may claim any period, so the run is capped at the generation limit of a
        // search's analyses.
        let generations = period.min(MAX_ANALYSIS_GENERATIONS);
        let analyzer = Analyzer::new().threads(1).generations(generations);
        match analyzer.identify(&ship) {
            Ok(Identity::Periodic(object)) if object.period() == period => object.speed(),
            _ => None,
        }
    }

    /// Returns, in order, the numbers of the soups with no proof that they settle, and no proof
    /// that they grow linearly. No object in those soups is counted.
    pub fn undecided(&self) -> impl ExactSizeIterator<Item = u64> {
        self.undecided.iter().copied()
    }

    /// Returns the number and the [lifespan](crate::analysis::Ash::lifespan) of each of the few
    /// soups that took longest to settle, the longest first.
    pub fn longest(&self) -> impl ExactSizeIterator<Item = (u64, u64)> {
        self.longest.iter()
    }

    /// Adds the soups of `other`, and their objects, to this census.
    ///
    /// # Errors
    /// If the two censuses differ in rule, symmetry or seed, have a soup in common, or only one of
    /// them [has mirrored soups](Self::has_mirrored_soups). Nothing is then added.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.spec.require_same(&other.spec)?;
        self.add(other.done.iter(), other.entries.values())?;
        self.undecided.extend(&other.undecided);
        for (soup, lifespan) in other.longest() {
            self.longest.add(soup, lifespan);
        }
        Ok(())
    }

    /// Marks `soups` as run, and adds the counts in `entries`, whose apgcodes must be distinct.
    /// Changes nothing if a soup is already in the census or a count would overflow.
    fn add<'a>(
        &mut self,
        soups: impl Iterator<Item = Range<u64>>,
        entries: impl Iterator<Item = &'a CensusEntry> + Clone,
    ) -> Result<()> {
        let would_overflow =
            |entry: &CensusEntry| entry.count.checked_add(self.count(&entry.apgcode)).is_none();
        if entries.clone().any(would_overflow) {
            return Err(Error::new(
                ErrorKind::OutOfRange,
                "the count of an object would pass 2^64",
            ));
        }
        self.done = SoupRanges::new(self.done.iter().chain(soups)).map_err(|overlap| {
            let (first, last) = (overlap.start, overlap.end - 1);
            let cause =
                format!("the ranges overlap: soups {first} to {last} would be counted twice");
            Error::new(ErrorKind::Invalid, cause)
        })?;
        for CensusEntry { apgcode, name, count, samples } in entries {
            let own = self
                .entries
                .entry(apgcode.clone())
                .or_insert_with(|| CensusEntry::new(apgcode, None));
            own.name = own.name.take().or_else(|| name.clone());
            own.count += count;
            for &soup in samples {
                own.add_sample(soup);
            }
        }
        Ok(())
    }
}
