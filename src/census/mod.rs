//! Soups by the million, and totals that merge.
//!
//! A `search` gives each thread a `worker`, which runs many soups side by side. A `judge` looks at
//! each now and then, and nearly always has its answer from the `sieve`, which knows most of the
//! shapes already. What they find goes by way of a `tally` and the `ledger` into a [`Census`].

mod clusters;
mod escapees;
mod file;
mod judge;
mod ledger;
mod pens;
mod running;
mod saving;
mod search;
mod sieve;
mod soups;
mod symmetry;
mod tally;
mod totals;
mod worker;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::Range;

use judge::LAST_REVIEW;
pub use saving::CensusFile;
pub use search::Search;
use symmetry::BitOrder;
pub use symmetry::Symmetry;
pub use totals::CensusEntry;
use totals::{Longest, Ranges};

use crate::analysis::analyzer::require_unbounded;
use crate::analysis::settings::Settings;
use crate::analysis::{Analyzer, Identity, ObjectKind, Speed};
use crate::base::{Count, Error, ErrorKind, Point, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// What some of a seed's soups settled into, or [the caller's own patterns](Self::of_patterns). A [`Search`] adds
/// to it.
///
/// It depends only on which soups were done: not on the threads, on stops, or on how it was merged.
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
    recipe: Recipe,
    done: Ranges,
    entries: BTreeMap<String, CensusEntry>,
    undecided: BTreeSet<u64>,
    longest: Longest,
}

/// What makes the soups.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Recipe {
    rule: Rule,
    symmetry: Symmetry,
    seed: String,
    /// It follows from the rule, except in a census that release 1 made.
    order: BitOrder,
}

impl Recipe {
    fn id(&self, soup: u64) -> String {
        format!("{}{soup}", self.seed)
    }

    /// A soup's cells, with their middle at the origin.
    fn centered_cells(&self, soup: u64) -> Vec<Point> {
        self.symmetry.centered_cells(&self.id(soup), self.order)
    }

    fn require_same(&self, other: &Self) -> Result<()> {
        let refuse = |setting: &str, ours: &dyn Display, theirs: &dyn Display| {
            let cause = format!(
                "a census whose {setting} is {theirs} cannot be added to one whose {setting} is {ours}"
            );
            Err(Error::new(ErrorKind::Invalid, cause))
        };
        if self.rule != other.rule {
            refuse("rule", &self.rule, &other.rule)
        } else if self.symmetry != other.symmetry {
            refuse("symmetry", &self.symmetry, &other.symmetry)
        } else if self.seed != other.seed {
            refuse("seed", &format!("{:?}", self.seed), &format!("{:?}", other.seed))
        } else if self.order != other.order {
            Err(self.mirrored_soups())
        } else {
            Ok(())
        }
    }

    /// The error for mixing the soups of release 1 with Catagolue's.
    fn mirrored_soups(&self) -> Error {
        let cause = format!(
            "a census that sparselife 1 made under {} counts the mirror images of Catagolue's soups, \
             which end differently under that rule, so it cannot be mixed with the soups of this release",
            self.rule
        );
        Error::new(ErrorKind::Invalid, cause)
    }
}

impl Census {
    /// A census of no soups yet. Soup 7 will be [`Symmetry::soup`] of the seed followed by `7`.
    ///
    /// # Errors
    /// If the rule's grid is bounded.
    pub fn new(rule: Rule, symmetry: Symmetry, seed: impl Into<String>) -> Result<Self> {
        rule.require_two_states("a census")?;
        require_unbounded(&rule, "settled")?;
        let order = BitOrder::of(&rule);
        // A census file has no room for a table, whose name alone could be taken for another rule's.
        Ok(Self::empty(Recipe { rule: rule.spelled_out(), symmetry, seed: seed.into(), order }))
    }

    /// A census of no patterns yet, for [`Search::run_patterns`]. Its patterns are called soups too. Under History
    /// and Super it counts the live cells, and so has the two-state rule.
    ///
    /// `name` says which patterns these are, and takes the place of the seed: censuses merge, and one may be saved
    /// over another, only if their names are equal. So under one name, a number must always mean the same pattern.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn of_patterns(rule: Rule, name: impl Into<String>) -> Result<Self> {
        Self::new(rule.without_markings(), Symmetry::INPUT, name)
    }

    fn empty(recipe: Recipe) -> Self {
        let (done, entries, undecided, longest) = Default::default();
        Self { recipe, done, entries, undecided, longest }
    }

    /// The rule that the soups run under.
    pub fn rule(&self) -> Rule {
        self.recipe.rule.clone()
    }

    /// Whether its soups are made from a seed, and are not [the caller's own patterns](Self::of_patterns).
    pub fn is_seeded(&self) -> bool {
        self.recipe.symmetry != Symmetry::INPUT
    }

    /// The kind of soup. If the census is not seeded, it prints as `input` and makes no soups.
    pub fn symmetry(&self) -> Symmetry {
        self.recipe.symmetry
    }

    /// What the id of each soup starts with, or the name of a census of patterns.
    pub fn seed(&self) -> &str {
        &self.recipe.seed
    }

    /// Whether it counts the mirror images of Catagolue's soups, under a rule where they end differently.
    /// Release 1 made such censuses. One can be read, saved and merged with its like, but not searched further.
    pub fn has_mirrored_soups(&self) -> bool {
        self.recipe.order != BitOrder::of(&self.recipe.rule)
    }

    /// The soup with this number, whether or not it is done.
    ///
    /// # Errors
    /// If the census is not seeded, or the system has no memory for the soup.
    pub fn soup(&self, number: u64) -> Result<Pattern> {
        let Recipe { rule, symmetry, order, .. } = &self.recipe;
        symmetry.require_seeded()?;
        let cells = symmetry.cells(&self.recipe.id(number), *order);
        Settings::new().pattern(rule.clone(), cells, Count::ZERO)
    }

    /// Checks that [`Search::run_patterns`] can add `pattern` to this census.
    ///
    /// # Errors
    /// If the pattern has another rule or grid, or a boundary (state 6) of History or Super.
    pub fn check_pattern(&self, pattern: &Pattern) -> Result<()> {
        self.cells_to_count(pattern).map(drop)
    }

    fn cells_to_count(&self, pattern: &Pattern) -> Result<Pattern> {
        let live = pattern.live_part("counted")?;
        if live.rule().spelled_out() != self.recipe.rule {
            let cause = format!(
                "a pattern under {} cannot be added to a census under {}",
                pattern.rule(),
                self.recipe.rule
            );
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        Ok(live)
    }

    /// How many soups are done, with the undecided ones.
    pub fn soups(&self) -> u64 {
        self.done.count()
    }

    /// The numbers of the soups that are done, in order. A stop may leave small gaps near the end.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<u64>> {
        self.done.iter()
    }

    /// The parts of `soups` that are not done, in order.
    pub fn missing(&self, soups: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        self.done.gaps(soups)
    }

    /// Each kind of object, the commonest first and then by apgcode.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = &CensusEntry> {
        let mut entries = Vec::from_iter(self.entries.values());
        entries.sort_by_key(|entry| Reverse(entry.count));
        entries.into_iter()
    }

    /// How many objects had this apgcode.
    pub fn count(&self, apgcode: &str) -> u64 {
        self.entries.get(apgcode).map_or(0, CensusEntry::count)
    }

    /// The speed of the ships that `entry` counts. It is found by running one, so it is `None` for a ship whose
    /// code is [oversized](crate::analysis::Object::apgcode), as for all that is no ship.
    pub fn speed(&self, entry: &CensusEntry) -> Option<Speed> {
        let period = entry.period().filter(|_| entry.kind() == Some(ObjectKind::Spaceship))?;
        let ship = entry.apgcode.parse::<Pattern>().ok()?.with_rule(self.rule()).ok()?;
        match Analyzer::new().threads(1).generations(period.min(4 * LAST_REVIEW)).identify(&ship) {
            Ok(Identity::Periodic(object)) if object.period() == period => object.speed(),
            _ => None,
        }
    }

    /// The numbers of the soups that were proved neither to settle nor to grow linearly, in order.
    /// Nothing in them is counted.
    pub fn undecided(&self) -> impl ExactSizeIterator<Item = u64> {
        self.undecided.iter().copied()
    }

    /// The number and the [lifespan](crate::analysis::Ash::lifespan) of each of the few soups that took longest
    /// to settle, the longest first.
    pub fn longest(&self) -> impl ExactSizeIterator<Item = (u64, u64)> {
        self.longest.iter()
    }

    /// Adds the soups of `other`.
    ///
    /// # Errors
    /// If the two differ in rule, symmetry or seed, have a soup in common, or only one
    /// [has mirrored soups](Self::has_mirrored_soups). Nothing is then added.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.recipe.require_same(&other.recipe)?;
        self.add(other.done.iter(), other.entries.values())?;
        self.undecided.extend(&other.undecided);
        other.longest().for_each(|(soup, lifespan)| self.longest.add(soup, lifespan));
        Ok(())
    }

    /// Adds some soups, and the objects in them, or else nothing. No two `entries` have one code.
    fn add<'a>(
        &mut self,
        soups: impl Iterator<Item = Range<u64>>,
        entries: impl Iterator<Item = &'a CensusEntry> + Clone,
    ) -> Result<()> {
        if entries.clone().any(|it| it.count.checked_add(self.count(&it.apgcode)).is_none()) {
            return Err(Error::new(
                ErrorKind::OutOfRange,
                "the count of an object would pass 2^64",
            ));
        }
        self.done = Ranges::new(self.done.iter().chain(soups)).map_err(|twice| {
            let (first, last) = (twice.start, twice.end - 1);
            let cause =
                format!("the ranges overlap: soups {first} to {last} would be counted twice");
            Error::new(ErrorKind::Invalid, cause)
        })?;
        for CensusEntry { apgcode, name, count, samples } in entries {
            let own = self.entries.entry(apgcode.clone());
            let own = own.or_insert_with(|| CensusEntry::new(apgcode, None));
            own.name = own.name.take().or_else(|| name.clone());
            own.count += count;
            samples.iter().for_each(|&soup| own.add_sample(soup));
        }
        Ok(())
    }
}
