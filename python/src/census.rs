//! Exposes censuses, the soup searches that add to them, and the file that a search saves to.
//!
//! A soup is a numbered random pattern, and a census counts the objects that soups settle into.
//! Each kind of object is identified by its apgcode, a short string such as `xs4_33` for the block.
//! `_search.py` splits a search into shards, which are ranges of soups that can run separately.

use std::ops::Range;
use std::path::PathBuf;

use pyo3::prelude::*;
use sparselife::analysis::{self, Search};
use sparselife::{Budget, ErrorKind};

use crate::error::{BindingError, Result, plain_error};
use crate::gil::{run_on_worker, run_without_gil};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// A half-open range of soup numbers: `(start, end)`.
type Span = (u64, u64);

/// A census. It needs no lock beyond PyO3's borrow check, because only the call that is building a
/// census ever changes it.
#[pyclass(eq, module = "sparselife._native")]
#[derive(PartialEq)]
pub(crate) struct Census(analysis::Census);

#[pymethods]
impl Census {
    #[new]
    fn new(seed: &str, rule: &str, symmetry: &str) -> Result<Self> {
        Ok(Self(analysis::Census::new(rule.parse()?, symmetry.parse()?, seed)?))
    }

    /// Creates an empty census for the user's own patterns instead of random soups.
    #[staticmethod]
    fn of_patterns(rule: &Rule, name: &str) -> Result<Self> {
        Ok(Self(analysis::Census::of_patterns(rule.0.clone(), name)?))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Self> {
        run_without_gil(py, || analysis::Census::open(path).map(Self))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        run_without_gil(py, || self.0.save(path))
    }

    /// Restores a census from the state of a pickle.
    #[staticmethod]
    fn load(stored: &[u8]) -> Result<Self> {
        serde_json::from_slice(stored).map(Self).map_err(|error| plain_error(error.to_string()))
    }

    /// Returns the state for a pickle, which is JSON.
    fn store(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(&self.0).map_err(|error| plain_error(error.to_string()))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn merge(&mut self, other: &Self) -> Result<()> {
        Ok(self.0.merge(&other.0)?)
    }

    /// Runs the soups in `soups` that the census lacks. Returns an error if the first few soups
    /// show that the rule is explosive, which means that its soups keep growing instead of
    /// settling.
    fn search(&mut self, py: Python<'_>, soups: Span, threads: Option<usize>) -> Result<()> {
        let (start, end) = soups;
        run_on_worker(py, Budget::new(), |budget| {
            new_search(threads, budget).run(&mut self.0, start..end)
        })
    }

    /// Runs the soups in `soups` that the census lacks, without ever rejecting the rule as
    /// explosive.
    ///
    /// The caller checks the rule once for the whole search. If each shard checked it too, the
    /// outcome would depend on where the shards happen to start.
    fn search_shard(&mut self, py: Python<'_>, soups: Span, threads: Option<usize>) -> Result<()> {
        run_on_worker(py, Budget::new(), |budget| {
            let search = new_search(threads, budget);
            let (mut start, end) = soups;
            loop {
                let Err(error) = search.run(&mut self.0, start..end) else { return Ok(()) };
                // When the library rejects a rule, the soups that it tried stay in the census, so
                // the search can continue after them.
                let first_missing =
                    self.0.missing(start..end).next().map_or(end, |rest| rest.start);
                let is_rule_rejected = error.kind() == ErrorKind::Unsupported;
                if !is_rule_rejected || first_missing == start {
                    return Err(error);
                }
                start = first_missing;
            }
        })
    }

    /// Settles `patterns` and adds them to the census, numbered consecutively from `first`.
    fn add_patterns(
        &mut self,
        py: Python<'_>,
        first: u64,
        patterns: Vec<Py<Pattern>>,
        threads: Option<usize>,
    ) -> Result<()> {
        let numbered = (first..=u64::MAX).zip(patterns.iter().map(|pattern| &pattern.get().value));
        // The search makes the same check, but its error does not say which pattern failed.
        for (number, pattern) in numbered.clone() {
            let checked = self.0.check_pattern(pattern);
            checked.map_err(|error| {
                BindingError::from(error).with_subject(format!("pattern {number}"))
            })?;
        }
        run_on_worker(py, Budget::new(), |budget| {
            new_search(threads, budget).run_patterns(&mut self.0, numbered)
        })
    }

    fn seed(&self) -> &str {
        self.0.seed()
    }

    fn rule(&self) -> String {
        self.0.rule().to_string()
    }

    fn symmetry(&self) -> String {
        self.0.symmetry().to_string()
    }

    fn soups(&self) -> u64 {
        self.0.soups()
    }

    fn ranges(&self) -> Vec<Span> {
        self.0.ranges().map(span).collect()
    }

    /// Returns the ranges within `soups` that the census lacks.
    fn missing(&self, soups: Span) -> Vec<Span> {
        let (start, end) = soups;
        self.0.missing(start..end).map(span).collect()
    }

    fn counts(&self) -> Vec<(&str, u64)> {
        self.0.entries().map(|entry| (entry.apgcode(), entry.count())).collect()
    }

    /// Returns each object's apgcode, with the numbers of a few soups that contained the object.
    fn samples(&self) -> Vec<(&str, &[u64])> {
        self.0.entries().map(|entry| (entry.apgcode(), entry.samples())).collect()
    }

    /// Returns the numbers of the soups that were not proved to settle or to grow linearly.
    fn undecided(&self) -> Vec<u64> {
        self.0.undecided().collect()
    }

    /// Returns the `(number, lifespan)` of the soups that took longest to settle.
    fn longest(&self) -> Vec<(u64, u64)> {
        self.0.longest().collect()
    }

    fn soup(&self, number: u64) -> Result<Pattern> {
        Ok(self.0.soup(number)?.into())
    }
}

fn new_search(threads: Option<usize>, budget: Budget) -> Search {
    let search = Search::new().budget(budget);
    match threads {
        Some(threads) => search.threads(threads),
        None => search,
    }
}

fn span(range: Range<u64>) -> Span {
    (range.start, range.end)
}

/// The file that a running search saves its progress to.
#[pyclass(module = "sparselife._native")]
pub(crate) struct CensusFile(analysis::CensusFile);

#[pymethods]
impl CensusFile {
    /// Merges the file at `path` into `census`. The file may be missing or empty.
    #[new]
    fn new(py: Python<'_>, path: PathBuf, census: &mut Census) -> Result<Self> {
        run_without_gil(py, || analysis::CensusFile::resume(path, &mut census.0).map(Self))
    }

    /// Adds to the file the soups of `census` that it lacks.
    fn save(&mut self, py: Python<'_>, census: &Census) -> Result<()> {
        run_without_gil(py, || self.0.save(&census.0))
    }
}
