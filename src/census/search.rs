//! The front door to a search, and the sharing of it among threads.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::Census;
use super::judge::{LAST_REVIEW, MOST_CELLS};
use super::ledger::Ledger;
use super::soups::Soups;
use super::tally::Tally;
use super::worker::{Queue, work};
use crate::analysis::settings::Settings;
use crate::base::{Budget, Error, ErrorKind, Meter, Result, StopReason, Stopwatch, Work};
use crate::engine::{Engine, Threads, for_each};
use crate::pattern::Pattern;

/// So many soups are done first, to see whether the rule explodes.
const TRIAL: u64 = 32;

/// The caller's patterns are taken until there are so many, their trees have so many nodes, or it has taken so many
/// nanoseconds. The threads start afresh for each lot, so a smaller one would be slower. With a larger one, a stop
/// would find more of them taken and not counted.
const PATTERNS_AT_A_TIME: usize = 1 << 16;
const NODES_AT_A_TIME: u64 = 1 << 20;
const TAKING_TIME: f64 = 250e6;

/// A guess at what it costs the caller to make or read a pattern.
const TAKING_WORK: Work = 10_000;

/// There is at most one thread for so much of the memory cap.
const BYTES_PER_THREAD: u64 = 16 << 20;

/// Beside its pens, which are small, a thread may hold the three parts of a `settle`.
const PARTS_PER_THREAD: u64 = 3;

/// Settles soups on all cores, and adds them to a [`Census`].
///
/// A soup that settles is counted as [`settle`](crate::analysis::settle) would count it. One that is
/// proved to [grow](crate::analysis::growth) linearly is counted as its sources and the ash around
/// them. Any other is [undecided](Census::undecided), after a bounded effort.
#[derive(Clone, Default)]
pub struct Search {
    budget: Budget,
    threads: Threads,
    progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

impl Search {
    /// With the default budget, and a thread for each core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the time and memory that each run may use. The budget's own callback is never called.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget: budget.unreported(), ..self }
    }

    /// Uses at most this many threads, as [`UniverseBuilder::threads`](crate::UniverseBuilder::threads)
    /// does. The census never depends on it.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Threads::at_most(threads), ..self }
    }

    /// Tells `callback` how many soups the census has come to, many times a second and from any of
    /// the threads.
    #[must_use]
    pub fn on_progress(self, callback: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(callback)), ..self }
    }

    /// Adds to `census` those of `soups` that it lacks.
    ///
    /// # Errors
    /// If the budget runs out. The census then has the soups that were finished, and the same call
    /// goes on from there. Also, with [`ErrorKind::Unsupported`], if the rule's soups explode: that
    /// is, if most of the first 32 are undecided and there are more to come. Also if the census
    /// [has mirrored soups](Census::has_mirrored_soups), or is not [seeded](Census::is_seeded).
    pub fn run(&self, census: &mut Census, soups: Range<u64>) -> Result<()> {
        census.symmetry().require_seeded()?;
        if census.has_mirrored_soups() {
            return Err(census.recipe.mirrored_soups());
        }
        let budget = self.budget.started();
        let trial = soups.start..soups.start.saturating_add(TRIAL);
        if trial.end < soups.end {
            self.add(census, std::slice::from_ref(&trial), &[], &budget)?;
            refuse_explosions(census, trial)?;
        }
        self.add(census, &[soups], &[], &budget)
    }

    /// Adds to a [census of patterns](Census::of_patterns) those of `patterns` whose numbers it lacks. They may be
    /// of any size and any number. Numbers that follow each other take the least memory.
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
    /// If the census is seeded, or a pattern fails [`Census::check_pattern`]. Also if the budget runs out. The
    /// census then has the patterns that were finished, and a call with all the same patterns goes on from there.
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
        let mut patterns = patterns.into_iter().map(|(number, it)| (number, it.into())).fuse();
        loop {
            let mut given = Vec::new();
            let outcome = take_some(&mut patterns, census, &budget, &mut given);
            if given.is_empty() {
                return outcome;
            }
            // The sort is stable, so the first of the patterns with one number is the one that is counted.
            given.sort_by_key(|&(number, _)| number);
            given.dedup_by_key(|&mut (number, _)| number);
            let numbers = given.chunk_by(|before, after| before.0 + 1 == after.0);
            let numbers = Vec::from_iter(numbers.map(|run| run[0].0..run[0].0 + run.len() as u64));
            self.add(census, &numbers, &given, &budget)?;
            outcome?;
        }
    }

    /// Adds the soups with these `numbers`, which are `given` unless the census is seeded.
    fn add(
        &self,
        census: &mut Census,
        numbers: &[Range<u64>],
        given: &[(u64, Pattern)],
        budget: &Budget,
    ) -> Result<()> {
        let soups = Soups { recipe: &census.recipe.clone(), given };
        self.threads.run(|threads| {
            let fit = |&threads: &usize| {
                Meter::new(budget).has_room_for(threads as u64 * BYTES_PER_THREAD)
            };
            let mut threads = (1..=threads).rfind(fit).unwrap_or(1);
            loop {
                match self.share(census, numbers, &soups, budget, threads) {
                    // With fewer, each has more of the cap.
                    Err(error)
                        if error.kind() == ErrorKind::Stopped(StopReason::Memory)
                            && threads > 1 =>
                    {
                        threads /= 2
                    }
                    // The generation that one soup had reached would only mislead.
                    outcome => return outcome.map_err(Error::at_no_generation),
                }
            }
        })
    }

    fn share(
        &self,
        census: &mut Census,
        numbers: &[Range<u64>],
        soups: &Soups,
        budget: &Budget,
        threads: usize,
    ) -> Result<()> {
        let queue = Queue::new(numbers.iter().flat_map(|range| census.missing(range.clone())));
        let settings =
            settings(budget.clone().for_one_thread_of(threads).shared_by(PARTS_PER_THREAD));
        let ledger = Mutex::new(Ledger::new(census, soups, &settings));
        let ledger = || ledger.lock().unwrap_or_else(PoisonError::into_inner);
        // Under the lock, so that the numbers never go down.
        let report = |ledger: &Ledger| {
            if let Some(callback) = &self.progress {
                callback(ledger.soups());
            }
        };
        let hand_in = |tally: &mut Tally| {
            let mut ledger = ledger();
            ledger.add(tally).map(|()| report(&ledger))
        };
        let mut outcomes = Vec::from_iter((0..threads).map(|_| Ok(())));
        for_each(&mut outcomes, &|outcome| *outcome = work(soups, &queue, &settings, &hand_in));
        let mut ledger = ledger();
        let closed = ledger.close();
        report(&ledger);
        closed.and(outcomes.into_iter().collect())
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Search").field("budget", &self.budget).finish_non_exhaustive()
    }
}

/// Moves to `given` the next few of `patterns` that `census` lacks. It stops at one that cannot be counted.
fn take_some(
    patterns: &mut impl Iterator<Item = (u64, Pattern)>,
    census: &Census,
    budget: &Budget,
    given: &mut Vec<(u64, Pattern)>,
) -> Result<()> {
    let mut meter = Meter::new(budget);
    let stopwatch = Stopwatch::start(&meter);
    let mut nodes = 0;
    while given.len() < PATTERNS_AT_A_TIME
        && (given.is_empty() || stopwatch.nanoseconds(&meter) < TAKING_TIME)
        && nodes < NODES_AT_A_TIME
        && let Some((number, pattern)) = patterns.next()
    {
        meter.spend(TAKING_WORK)?;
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

/// Wide enough for `settle` to follow any soup that a thread has seen to settle.
fn settings(budget: Budget) -> Settings {
    let usual = Settings::new();
    let engines = usual.engines.clone().engine(Engine::Tiles).threads(1);
    Settings { generations: 4 * LAST_REVIEW, growth: 2 * MOST_CELLS, budget, engines, ..usual }
}

fn refuse_explosions(census: &Census, trial: Range<u64>) -> Result<()> {
    let undecided = census.undecided.range(trial).count() as u64;
    if undecided <= TRIAL / 2 {
        return Ok(());
    }
    let cause = format!(
        "soups explode under {}: {undecided} of the first {TRIAL} neither settled nor grew linearly, so the search was stopped",
        census.rule()
    );
    Err(Error::new(ErrorKind::Unsupported, cause))
}
