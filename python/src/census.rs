//! Censuses, and the search that adds to one.

use std::ops::Range;
use std::path::PathBuf;

use pyo3::prelude::*;
use sparselife::analysis::{self, Search};
use sparselife::{Budget, ErrorKind};

use crate::failure::{Failure, Result, refusal};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::running::{released, watched};

/// The first soup, and the one after the last.
type Span = (u64, u64);

/// PyO3's own borrow check guards it: only the call that is building one ever changes it.
#[pyclass(eq, module = "sparselife._native")]
#[derive(PartialEq)]
pub(crate) struct Census(analysis::Census);

#[pymethods]
impl Census {
    #[new]
    fn new(seed: &str, rule: &str, symmetry: &str) -> Result<Self> {
        Ok(Self(analysis::Census::new(rule.parse()?, symmetry.parse()?, seed)?))
    }

    #[staticmethod]
    fn of_patterns(rule: &Rule, name: &str) -> Result<Self> {
        Ok(Self(analysis::Census::of_patterns(rule.0.clone(), name)?))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Self> {
        released(py, || analysis::Census::open(path).map(Self))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        released(py, || self.0.save(path))
    }

    #[staticmethod]
    fn load(stored: &[u8]) -> Result<Self> {
        serde_json::from_slice(stored).map(Self).map_err(|error| refusal(error.to_string()))
    }

    fn store(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(&self.0).map_err(|error| refusal(error.to_string()))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn merge(&mut self, other: &Self) -> Result<()> {
        Ok(self.0.merge(&other.0)?)
    }

    /// Adds those of the soups that are missing, unless the first few show that the rule explodes.
    fn search(&mut self, py: Python<'_>, soups: Span, threads: Option<usize>) -> Result<()> {
        watched(py, Budget::new(), |budget| {
            search(threads, budget).run(&mut self.0, soups.0..soups.1)
        })
    }

    /// The same, but it never refuses the rule. That is judged once for the whole range, or else
    /// the outcome would depend on where the shards happen to start.
    fn search_shard(&mut self, py: Python<'_>, soups: Span, threads: Option<usize>) -> Result<()> {
        watched(py, Budget::new(), |budget| {
            let (search, (mut start, end)) = (search(threads, budget), soups);
            loop {
                let Err(error) = search.run(&mut self.0, start..end) else { return Ok(()) };
                // A refusal keeps the soups that it was judged on.
                let next = self.0.missing(start..end).next().map_or(end, |rest| rest.start);
                if error.kind() != ErrorKind::Unsupported || next == start {
                    return Err(error);
                }
                start = next;
            }
        })
    }

    /// Adds `patterns`, whose numbers count up from `first`.
    fn add_patterns(
        &mut self,
        py: Python<'_>,
        first: u64,
        patterns: Vec<Py<Pattern>>,
        threads: Option<usize>,
    ) -> Result<()> {
        let numbered = (first..=u64::MAX).zip(patterns.iter().map(|pattern| &pattern.get().value));
        // The search would refuse the same patterns, but without saying which.
        for (number, pattern) in numbered.clone() {
            let checked = self.0.check_pattern(pattern);
            checked.map_err(|error| Failure::from(error).about(format!("pattern {number}")))?;
        }
        watched(py, Budget::new(), |budget| {
            search(threads, budget).run_patterns(&mut self.0, numbered)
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

    fn missing(&self, soups: Span) -> Vec<Span> {
        self.0.missing(soups.0..soups.1).map(span).collect()
    }

    fn counts(&self) -> Vec<(&str, u64)> {
        self.0.entries().map(|entry| (entry.apgcode(), entry.count())).collect()
    }

    fn samples(&self) -> Vec<(&str, &[u64])> {
        self.0.entries().map(|entry| (entry.apgcode(), entry.samples())).collect()
    }

    fn undecided(&self) -> Vec<u64> {
        self.0.undecided().collect()
    }

    fn longest(&self) -> Vec<(u64, u64)> {
        self.0.longest().collect()
    }

    fn soup(&self, number: u64) -> Result<Pattern> {
        Ok(self.0.soup(number)?.into())
    }
}

fn search(threads: Option<usize>, budget: Budget) -> Search {
    threads.into_iter().fold(Search::new().budget(budget), Search::threads)
}

fn span(range: Range<u64>) -> Span {
    (range.start, range.end)
}

#[pyclass(module = "sparselife._native")]
pub(crate) struct CensusFile(analysis::CensusFile);

#[pymethods]
impl CensusFile {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, census: &mut Census) -> Result<Self> {
        released(py, || analysis::CensusFile::resume(path, &mut census.0).map(Self))
    }

    fn save(&mut self, py: Python<'_>, census: &Census) -> Result<()> {
        released(py, || self.0.save(&census.0))
    }
}
