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
mod symmetry;
mod tally;
mod totals;
mod worker;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::Range;

pub use saving::CensusFile;
pub use search::Search;
use symmetry::BitOrder;
pub use symmetry::Symmetry;
pub use totals::CensusEntry;
use totals::{Longest, Ranges};

use crate::analysis::analyzer::require_unbounded;
use crate::analysis::settings::Settings;
use crate::base::{Count, Error, ErrorKind, Point, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// What some of a seed's soups settled into. A [`Search`] adds to it.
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

    fn pattern(&self, soup: u64, settings: &Settings) -> Result<Pattern> {
        settings.pattern(self.rule.clone(), self.centered_cells(soup), Count::ZERO)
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

    fn empty(recipe: Recipe) -> Self {
        let (done, entries, undecided, longest) = Default::default();
        Self { recipe, done, entries, undecided, longest }
    }

    /// The rule that the soups run under.
    pub fn rule(&self) -> Rule {
        self.recipe.rule.clone()
    }

    /// The kind of soup.
    pub fn symmetry(&self) -> Symmetry {
        self.recipe.symmetry
    }

    /// What the id of each soup starts with.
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
    /// If the system has no memory for it.
    pub fn soup(&self, number: u64) -> Result<Pattern> {
        let Recipe { rule, symmetry, order, .. } = &self.recipe;
        let cells = symmetry.cells(&self.recipe.id(number), *order);
        Settings::new().pattern(rule.clone(), cells, Count::ZERO)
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
