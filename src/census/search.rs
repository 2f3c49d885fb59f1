//! [`Search`], the public entry point for running soups and adding them to a census.
//!
//! This file checks the request, chooses the number of threads, and starts a worker on each. The
//! parent module defines soups, seeds and ash, and explains the whole algorithm.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::Census;
use super::classifier::{MAX_ANALYSIS_GENERATIONS, MAX_POPULATION};
use super::collector::TallyCollector;
use super::soups::SoupSource;
use super::tally::SoupTally;
use super::worker::{SoupQueue, run_worker};
use crate::analysis::settings::AnalysisSettings;
use crate::base::{Budget, Error, ErrorKind, Meter, Result, StopReason, Stopwatch, Work};
use crate::engine::{Engine, Threads, for_each};
use crate::pattern::Pattern;

/// [`Search::run`] runs this many soups first, to detect a rule under which soups explode.
const TRIAL_SOUPS: u64 = 32;

/// The patterns that are passed to [`Search::run_patterns`] are read and run in chunks. A chunk
/// ends at the first of these three limits: on its patterns, on the nodes of their quadtrees, and
/// on the time spent reading it.
///
/// The workers start afresh for each chunk, so smaller chunks would be slower. With larger chunks,
/// an interruption would leave more patterns read but not counted.
const MAX_CHUNK_PATTERNS: usize = 1 << 16;
const MAX_CHUNK_NODES: u64 = 1 << 20;
const MAX_CHUNK_NANOSECONDS: f64 = 250e6;

/// An estimate of what it costs the caller to make or read one pattern.
const READ_PATTERN_WORK: Work = 10_000;

/// The share of the memory cap that a thread needs. A search with a smaller cap uses fewer threads.
const MIN_BYTES_PER_THREAD: u64 = 16 << 20;

/// Each thread's share of the memory cap is split into this many parts, because a call to `settle`
/// may hold two universes and its own tables at once. The thread's `SoupBoards`, on which it first
/// runs the soups, are small in comparison.
const PARTS_PER_THREAD: u64 = 3;

/// Runs soups on all cores, and adds the objects that they leave to a [`Census`].
///
/// A soup that settles is counted as [`settle`](crate::analysis::settle()) would count it. A soup
/// that is proved to [grow](crate::analysis::growth()) linearly is counted as its guns and puffers
/// and the ash around them. Any other soup is [undecided](Census::undecided), after a bounded
/// effort.
///
/// ```
/// use sparselife::Rule;
/// use sparselife::analysis::{Census, Search, Symmetry};
///
/// let mut census = Census::new(Rule::LIFE, Symmetry::default(), "k_abc")?;
/// let search = Search::new().threads(2);
/// search.run(&mut census, 0..20)?;
/// search.run(&mut census, 0..30)?; // Runs only the ten soups that are missing.
/// assert_eq!(census.soups(), 30);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Search {
    budget: Budget,
    threads: Threads,
    progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

impl Search {
    /// Creates a search with the default budget and one thread for each core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the time and memory that each run may use. The budget's progress callback is never
    /// called: use [`on_progress`](Self::on_progress) instead.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget: budget.without_progress(), ..self }
    }

    /// Uses at most this many threads, as
    /// [`UniverseBuilder::threads`](crate::UniverseBuilder::threads) does. The resulting census
    /// never depends on the number of threads.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Threads::at_most(threads), ..self }
    }

    /// Sets a `callback` that receives the number of soups in the census so far. It is called many
    /// times a second, from any of the threads.
    #[must_use]
    pub fn on_progress(self, callback: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(callback)), ..self }
    }

    /// Runs each soup in the range `soups` that `census` lacks, and adds it to `census`.
    ///
    /// # Errors
    /// - If the budget runs out. The census then has the soups that were finished, and repeating
    ///   the call continues from there.
    /// - With [`ErrorKind::Unsupported`], if soups explode under the rule: the range has more than
    ///   32 soups, and most of the first 32 are undecided.
    /// - If the census [has mirrored soups](Census::has_mirrored_soups), or is not
    ///   [seeded](Census::is_seeded).
    pub fn run(&self, census: &mut Census, soups: Range<u64>) -> Result<()> {
        census.symmetry().require_seeded()?;
        if census.has_mirrored_soups() {
            return Err(census.spec.mirrored_soups_error());
        }
        let budget = self.budget.started();
        let trial = soups.start..soups.start.saturating_add(TRIAL_SOUPS);
        if trial.end < soups.end {
            self.add(census, std::slice::from_ref(&trial), &[], &budget)?;
            reject_explosive_rule(census, trial)?;
        }
        self.add(census, &[soups], &[], &budget)
    }

    /// Runs each of the numbered `patterns` whose number `census` lacks, and adds it to that
    /// [census of patterns](Census::of_patterns). There is no limit on the size or the number of
    /// patterns. Consecutive numbers take the least memory.
    ///
    /// ```
    /// use sparselife::analysis::{Census, Search};
    /// use sparselife::{Pattern, Rule};
    ///
    /// let row = |length| Pattern::from_cells(Rule::LIFE, (0..length).map(|x| (x, 0)));
    /// let rows = (1..=10).map(row).collect::<Result<Vec<_>, _>>()?;
    /// let mut census = Census::of_patterns(Rule::LIFE, "rows")?;
    /// Search::new().run_patterns(&mut census, (1..).zip(rows))?;
    /// let pentadecathlon = census.entries().find(|entry| entry.period() == Some(15));
    /// assert_eq!(pentadecathlon.unwrap().samples(), [10]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the census is seeded, a pattern fails [`Census::check_pattern`], or the budget runs out.
    /// The census then has the patterns that were finished, and a call with the same patterns
    /// continues from there.
    pub fn run_patterns(
        &self,
        census: &mut Census,
        patterns: impl IntoIterator<Item = (u64, impl Into<Pattern>)>,
    ) -> Result<()> {
        if census.is_seeded() {
            let cause = "patterns cannot be added to a census of seeded soups";
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        let budget = self.budget.started();
        let mut patterns =
            patterns.into_iter().map(|(number, pattern)| (number, pattern.into())).fuse();
        loop {
            let mut given = Vec::new();
            // If reading fails partway, the patterns read so far are counted before the error is
            // returned.
            let read_result = take_chunk(&mut patterns, census, &budget, &mut given);
            if given.is_empty() {
                return read_result;
            }
            // The sort is stable, so if several patterns have the same number, the first is
            // counted.
            given.sort_by_key(|&(number, _)| number);
            given.dedup_by_key(|&mut (number, _)| number);
            let runs = given.chunk_by(|&(before, _), &(after, _)| before + 1 == after);
            let numbers = Vec::from_iter(runs.map(|run| {
                let (first, _) = run[0];
                first..first + run.len() as u64
            }));
            self.add(census, &numbers, &given, &budget)?;
            read_result?;
        }
    }

    /// Runs the soups with these `numbers`, and adds them to `census`. `given` holds their
    /// patterns, and is empty for a seeded census. If memory runs out, tries again with half as
    /// many threads.
    fn add(
        &self,
        census: &mut Census,
        numbers: &[Range<u64>],
        given: &[(u64, Pattern)],
        budget: &Budget,
    ) -> Result<()> {
        let soups = SoupSource { spec: &census.spec.clone(), given };
        self.threads.run(|max_threads| {
            let fits_in_memory = |&threads: &usize| {
                Meter::new(budget).has_memory_for(threads as u64 * MIN_BYTES_PER_THREAD)
            };
            let mut threads = (1..=max_threads).rfind(fits_in_memory).unwrap_or(1);
            loop {
                match self.run_workers(census, numbers, &soups, budget, threads) {
                    // With fewer threads, each gets more of the memory cap.
                    Err(error)
                        if error.kind() == ErrorKind::Stopped(StopReason::Memory)
                            && threads > 1 =>
                    {
                        threads /= 2
                    }
                    // The generation that one soup had reached would be misleading in the error.
                    result => return result.map_err(Error::without_generation),
                }
            }
        })
    }

    /// Runs one worker on each of `threads` threads, until every soup in `numbers` is in the census
    /// or an error occurs.
    fn run_workers(
        &self,
        census: &mut Census,
        numbers: &[Range<u64>],
        soups: &SoupSource,
        budget: &Budget,
        threads: usize,
    ) -> Result<()> {
        let queue = SoupQueue::new(numbers.iter().flat_map(|range| census.missing(range.clone())));
        let settings =
            worker_settings(budget.clone().for_one_thread_of(threads).shared_by(PARTS_PER_THREAD));
        let collector = Mutex::new(TallyCollector::new(census, soups, &settings));
        let lock_collector = || collector.lock().unwrap_or_else(PoisonError::into_inner);
        // Progress is reported under the lock, so that the reported numbers never decrease.
        let report = |collector: &TallyCollector| {
            if let Some(callback) = &self.progress {
                callback(collector.soups());
            }
        };
        let submit = |tally: &mut SoupTally| {
            let mut collector = lock_collector();
            collector.add(tally).map(|()| report(&collector))
        };
        let mut results = Vec::from_iter((0..threads).map(|_| Ok(())));
        // `for_each` runs its calls in parallel, so this starts one worker for each result.
        for_each(&mut results, &|result| *result = run_worker(soups, &queue, &settings, &submit));
        let mut collector = lock_collector();
        let closed = collector.close();
        report(&collector);
        closed.and(results.into_iter().collect())
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Search").field("budget", &self.budget).finish_non_exhaustive()
    }
}

/// Moves the next chunk of `patterns` to `given`, skipping those that `census` already has. On an
/// error, such as a pattern that cannot be counted, `given` keeps the patterns that came before it.
fn take_chunk(
    patterns: &mut impl Iterator<Item = (u64, Pattern)>,
    census: &Census,
    budget: &Budget,
    given: &mut Vec<(u64, Pattern)>,
) -> Result<()> {
    let mut meter = Meter::new(budget);
    let stopwatch = Stopwatch::start(&meter);
    let mut nodes = 0;
    while given.len() < MAX_CHUNK_PATTERNS
        && (given.is_empty() || stopwatch.nanoseconds(&meter) < MAX_CHUNK_NANOSECONDS)
        && nodes < MAX_CHUNK_NODES
        && let Some((number, pattern)) = patterns.next()
    {
        meter.spend(READ_PATTERN_WORK)?;
        // A census stores numbers as ranges, whose end is one past the last number.
        if number == u64::MAX {
            let cause = "the number of a pattern must be less than 2^64 - 1";
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        if !census.done.contains(number) {
            let live = census.cells_to_count(&pattern)?;
            nodes += live.tree().node_count();
            given.push((number, live));
        }
    }
    Ok(())
}

/// Returns the analysis settings for a worker. Their limits are high enough that `settle` can
/// finish on any soup that a worker has already proved to settle. The collector relies on that when
/// it calls `settle` to measure a soup's exact lifespan.
fn worker_settings(budget: Budget) -> AnalysisSettings {
    let defaults = AnalysisSettings::new();
    let engines = defaults.engines.clone().engine(Engine::Tiles).threads(1);
    AnalysisSettings {
        generations: MAX_ANALYSIS_GENERATIONS,
        // This is the most cells that a pattern may gain during an analysis.
        growth: 2 * MAX_POPULATION,
        budget,
        engines,
        ..defaults
    }
}

/// Returns an error if more than half of the `trial` soups are undecided.
fn reject_explosive_rule(census: &Census, trial: Range<u64>) -> Result<()> {
    let undecided = census.undecided.range(trial).count() as u64;
    if undecided <= TRIAL_SOUPS / 2 {
        return Ok(());
    }
    let cause = format!(
        "soups explode under {}: {undecided} of the first {TRIAL_SOUPS} neither settled nor grew linearly, so the search was stopped",
        census.rule()
    );
    Err(Error::new(ErrorKind::Unsupported, cause))
}
