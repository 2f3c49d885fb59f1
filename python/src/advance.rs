//! Advancing patterns as values, singly or in batches.

use std::time::Duration;

use pyo3::prelude::*;
use sparselife::{Budget, Count, Universe, UniverseBuilder};

use crate::failure::Result;
use crate::kept::Claim;
use crate::pattern::Pattern;
use crate::running::{batch, interruptible, is_timeout};
use crate::values::Int;

/// A two-state pattern with no more cells is likely to fit where the crate needs no universe.
const SMALL_POPULATION: u64 = 256;

/// In a longer run even a small pattern gains by what its universe has learned.
const SHORT_RUN: u64 = 1024;

/// A small pattern that takes longer has grown, and starts over in a universe on all cores.
const TIME_FOR_SMALL: Duration = Duration::from_millis(2);

#[pyfunction]
pub(crate) fn advanced(
    py: Python<'_>,
    pattern: &Pattern,
    generations: Int,
    timeout: Option<f64>,
) -> Result<Pattern> {
    let (start, generations) = (&pattern.value, generations.count()?);
    // After a stop the universe is at some other generation, so it is dropped and not put back.
    let mut universe = pattern.claim.as_ref().and_then(Claim::take);
    let mut may_try_briefly = universe.is_none() || generations <= SHORT_RUN;
    let value = interruptible(py, Budget::new(), timeout, |budget| {
        if std::mem::take(&mut may_try_briefly)
            && is_small(start)
            && let Some(outcome) = advance_briefly(start, &generations, budget.clone())
        {
            universe = None;
            return outcome;
        }
        let universe = universe.get_or_insert_with(|| Universe::new(start));
        universe.set_budget(budget);
        universe.advance_to(start.generation() + generations.clone())?;
        universe.to_pattern()
    })?;
    let claim = universe.map(|universe| Claim::new(universe, pattern.claim.is_some()));
    Ok(Pattern { value, caption: pattern.caption.clone(), claim })
}

fn is_small(pattern: &sparselife::Pattern) -> bool {
    let rule = pattern.rule();
    rule.states() == 2 && rule.bounds().is_none() && pattern.population() <= SMALL_POPULATION
}

/// Returns `None` if the time runs out. It is a batch of one, since `Pattern::advanced` cannot be stopped.
fn advance_briefly(
    pattern: &sparselife::Pattern,
    generations: &Count,
    budget: Budget,
) -> Option<sparselife::Result<sparselife::Pattern>> {
    let options = Universe::builder().threads(1).budget(budget.timeout(TIME_FOR_SMALL));
    let outcome = options.advance_all([pattern], generations).next();
    outcome.filter(|outcome| !outcome.as_ref().is_err_and(is_timeout))
}

#[pyfunction]
pub(crate) fn advance_all(
    py: Python<'_>,
    patterns: Vec<Py<Pattern>>,
    generations: Int,
    threads: Option<usize>,
    timeout: Option<f64>,
) -> Result<Vec<Pattern>> {
    let generations = generations.count()?;
    let options = threads.into_iter().fold(Universe::builder(), UniverseBuilder::threads);
    let results = batch(py, timeout, |done, budget| {
        let rest = patterns[done..].iter().map(|pattern| &pattern.get().value);
        options.clone().budget(budget).advance_all(rest, &generations)
    })?;
    Ok(patterns.iter().zip(results).map(|(start, value)| start.get().caption.on(value)).collect())
}
