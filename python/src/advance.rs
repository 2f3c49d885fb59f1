//! Implements `Pattern.advanced` and `advance_all`, which return new patterns and leave their
//! inputs unchanged.
//!
//! A small pattern is first tried on the library's fast path, which needs no `Universe`. Any other
//! pattern is advanced in a universe, which is then stored in [`crate::universe_cache`] so that the
//! next call can continue with it.

use std::time::Duration;

use pyo3::prelude::*;
use sparselife::{Budget, Count, Universe};

use crate::convert::Int;
use crate::error::Result;
use crate::gil::{is_timeout, run_batch, run_interruptible};
use crate::pattern::Pattern;
use crate::universe_cache::CacheHandle;

/// The largest population for which the fast path is tried. A two-state pattern of this size is
/// likely to fit the small board that the fast path uses.
const MAX_FAST_PATH_POPULATION: u64 = 256;

/// The longest run for which the fast path is preferred to a cached universe. In a longer run, even
/// a small pattern benefits from the results that its universe has memoized.
const MAX_SHORT_RUN_GENERATIONS: u64 = 1024;

/// The time limit of the fast path. A small pattern that takes longer has grown, so it starts over
/// in a universe that uses all cores.
const FAST_PATH_TIMEOUT: Duration = Duration::from_millis(2);

/// Returns `pattern` advanced by `generations`. `timeout` is in seconds.
#[pyfunction]
pub(crate) fn advanced(
    py: Python<'_>,
    pattern: &Pattern,
    generations: Int,
    timeout: Option<f64>,
) -> Result<Pattern> {
    let start = &pattern.value;
    let generations = generations.count()?;
    // Take the universe out of the cache. If the run stops early, there is no resulting pattern for
    // the universe to belong to, so it is not put back.
    let mut universe = pattern.cache_handle.as_ref().and_then(CacheHandle::take);
    // `run_interruptible` calls the closure a second time, on another thread, if the first call is
    // slow. Only the first call tries the fast path, because `mem::take` resets this flag.
    let mut may_try_fast_path = universe.is_none() || generations <= MAX_SHORT_RUN_GENERATIONS;
    let value = run_interruptible(py, Budget::new(), timeout, |budget| {
        if std::mem::take(&mut may_try_fast_path)
            && is_small(start)
            && let Some(outcome) = advance_on_fast_path(start, &generations, budget.clone())
        {
            // Any cached universe was not advanced, so it does not match the result.
            universe = None;
            return outcome;
        }
        let universe = universe.get_or_insert_with(|| Universe::new(start));
        universe.set_budget(budget);
        universe.advance_to(start.generation() + generations.clone())?;
        universe.to_pattern()
    })?;
    // A pattern that has a handle is itself a result of `advanced`, so the caller is probably
    // looping. The cache then accepts even a large universe.
    let is_in_a_loop = pattern.cache_handle.is_some();
    let cache_handle = universe.map(|universe| CacheHandle::new(universe, is_in_a_loop));
    Ok(Pattern { value, metadata: pattern.metadata.clone(), cache_handle })
}

/// Returns whether the fast path is worth trying for `pattern`.
fn is_small(pattern: &sparselife::Pattern) -> bool {
    let rule = pattern.rule();
    rule.states() == 2
        && rule.bounds().is_none()
        && pattern.population() <= MAX_FAST_PATH_POPULATION
}

/// Advances `pattern` on the fast path, or returns `None` if the time runs out.
///
/// The pattern is run as a batch of one, because the library's `Pattern::advanced` takes no budget
/// and so cannot be stopped.
fn advance_on_fast_path(
    pattern: &sparselife::Pattern,
    generations: &Count,
    budget: Budget,
) -> Option<sparselife::Result<sparselife::Pattern>> {
    let options = Universe::builder().threads(1).budget(budget.timeout(FAST_PATH_TIMEOUT));
    let outcome = options.advance_all([pattern], generations).next();
    outcome.filter(|outcome| !outcome.as_ref().is_err_and(is_timeout))
}

/// Returns each of `patterns` advanced by `generations`, in the same order.
#[pyfunction]
pub(crate) fn advance_all(
    py: Python<'_>,
    patterns: Vec<Py<Pattern>>,
    generations: Int,
    threads: Option<usize>,
    timeout: Option<f64>,
) -> Result<Vec<Pattern>> {
    let generations = generations.count()?;
    let mut options = Universe::builder();
    if let Some(threads) = threads {
        options = options.threads(threads);
    }
    let results = run_batch(py, timeout, |done_count, budget| {
        let rest = patterns[done_count..].iter().map(|pattern| &pattern.get().value);
        options.clone().budget(budget).advance_all(rest, &generations)
    })?;
    Ok(patterns
        .iter()
        .zip(results)
        .map(|(start, value)| start.get().metadata.attach_to(value))
        .collect())
}
