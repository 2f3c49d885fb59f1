//! Advances patterns without the caller managing a [`Universe`]: one pattern, or any number of them
//! on all cores.
//!
//! A small pattern is first tried as a [`SmallRun`], which avoids the cost of loading an engine.
//! Many patterns are run in *rounds*: a number of them are taken from the input and run in
//! parallel, and their results are then returned in order.

use std::collections::VecDeque;
use std::iter::Fuse;
use std::time::{Duration, Instant};

use super::{Universe, UniverseBuilder};
use crate::base::{Budget, Count, ErrorKind, IntoCount, Meter, Result, StopReason};
use crate::engine::{Engine, SmallRun, Threads, for_each};
use crate::pattern::Pattern;

/// The most patterns in a round, for each thread.
const MAX_PATTERNS_PER_THREAD: usize = 1024;

/// A round takes no more patterns once their quadtrees have this many nodes in total.
const MAX_ROUND_NODES: u64 = 1 << 20;

/// The fewest patterns in a round after the first, for each thread. Several patterns per thread
/// keep the load balanced, even when each pattern is slow.
const MIN_PATTERNS_PER_THREAD: usize = 4;

/// The target duration of a round. In shorter rounds, the threads would often wait for the slowest
/// pattern. In longer ones, the results would come late and could fill the memory.
const ROUND_TIME: Duration = Duration::from_millis(100);

impl Pattern {
    /// Returns this pattern as it is `generations` later. To run under a budget or to edit between
    /// steps, use a [`Universe`]. To advance many patterns on all cores, use [`advance_all`].
    ///
    /// ```
    /// let glider: sparselife::Pattern = "bo$2bo$3o!".parse()?;
    /// assert!(glider.advanced(4)?.has_same_cells(&glider.translate(1, 1)?));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`Universe::advance`].
    pub fn advanced(&self, generations: impl IntoCount) -> Result<Self> {
        let generations = generations.into();
        match SmallRun::new(self, &generations)? {
            Some(run) if run.is_finished() => run.into_pattern(self, &generations),
            run => Universe::builder().advance_the_rest(self, run, &generations),
        }
    }
}

/// Advances each of `patterns` by `generations`, on all cores. This is
/// [`UniverseBuilder::advance_all`] with the default options.
///
/// ```
/// use sparselife::{Pattern, Rule, advance_all};
///
/// // The rows of up to ten cells that have vanished by generation 20.
/// let row = |length| Pattern::from_cells(Rule::LIFE, (0..length).map(|x| (x, 0)));
/// let rows = (1..=10).map(row).collect::<Result<Vec<_>, _>>()?;
/// let mut vanished = Vec::new();
/// for (length, result) in (1..).zip(advance_all(rows, 20)) {
///     if result?.is_empty() {
///         vanished.push(length);
///     }
/// }
/// assert_eq!(vanished, [1, 2, 6]);
/// # Ok::<(), sparselife::Error>(())
/// ```
pub fn advance_all(
    patterns: impl IntoIterator<Item = impl Into<Pattern>>,
    generations: impl IntoCount,
) -> impl Iterator<Item = Result<Pattern>> {
    Universe::builder().advance_all(patterns, generations)
}

impl UniverseBuilder {
    /// Advances each of `patterns` by `generations`, with these options. The results come in the
    /// order of the patterns, and each is what [`Pattern::advanced`] returns.
    ///
    /// Patterns are read lazily, at most about a thousand for each thread at a time, so there may
    /// be any number of them. Their rules and sizes may differ.
    ///
    /// A pattern that fails yields an error in its place, and the others continue. The threads
    /// share the memory cap, but a pattern fails for lack of memory only after it has been tried
    /// with the whole cap. A timeout covers the whole batch, starting at this call. When it
    /// expires, or the batch is canceled, that error is the last item.
    ///
    /// ```
    /// use sparselife::{Pattern, Universe};
    ///
    /// let patterns: [Pattern; 2] = ["bo$2bo$3o!".parse()?, "2o!".parse()?];
    /// let mut results = Universe::builder().threads(2).advance_all(patterns, 100);
    /// assert_eq!(results.next().unwrap()?.population(), 5); // The glider survives.
    /// assert!(results.next().unwrap()?.is_empty()); // The domino dies.
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn advance_all(
        self,
        patterns: impl IntoIterator<Item = impl Into<Pattern>>,
        generations: impl IntoCount,
    ) -> impl Iterator<Item = Result<Pattern>> {
        let generations: Count = generations.into();
        let make_job = |options: Self| {
            let generations = generations.clone();
            move |pattern: &Pattern| options.advance_one(pattern, &generations)
        };
        let batch = self.for_each_in_order(patterns.into_iter().map(Into::into), make_job);
        batch.map(move |(start, advanced)| match advanced {
            Ok(Advanced::Small(run)) => run.into_pattern(&start, &generations),
            Ok(Advanced::Pattern(pattern)) => Ok(pattern),
            Err(error) => Err(error),
        })
    }

    /// Runs a job on each of `patterns`, and yields each pattern with its result, in order.
    /// Threads, memory and errors are handled as [`advance_all`](Self::advance_all) describes.
    ///
    /// `make_job` takes a set of options, and returns a job that obeys their threads and budget. It
    /// is called twice: for the job that runs in parallel with others, and for the job that runs
    /// alone.
    pub(crate) fn for_each_in_order<Patterns, T, Job>(
        self,
        patterns: Patterns,
        make_job: impl Fn(Self) -> Job,
    ) -> BatchResults<Patterns, T, Job>
    where
        Patterns: Iterator<Item = Pattern>,
    {
        // `run` passes its closure the number of threads that could actually be started.
        let thread_count = self.threads.run(|count| count);
        let budget = self.budget.started().without_progress();
        let thread_budget = budget.clone().for_one_thread_of(thread_count);
        BatchResults {
            patterns: Some(patterns.fuse()),
            waiting: VecDeque::new(),
            round_size: thread_count,
            threads: self.threads.clone(),
            thread_count,
            parallel_job: make_job(self.clone().threads(1).budget(thread_budget)),
            exclusive_job: make_job(self.budget(budget)),
        }
    }

    /// Returns the budget that [`budget`](Self::budget) set.
    pub(crate) fn chosen_budget(&self) -> &Budget {
        &self.budget
    }

    /// Advances one pattern of a batch.
    fn advance_one(&self, pattern: &Pattern, generations: &Count) -> Result<Advanced> {
        // A small run never checks the timeout or the cancel token, so check them here. A new meter
        // does that on its first charge, even of no work.
        Meter::new(&self.budget).spend(0)?;
        if self.engine != Engine::Auto {
            return self.advance_the_rest(pattern, None, generations).map(Advanced::Pattern);
        }
        match SmallRun::new(pattern, generations)? {
            Some(run) if run.is_finished() => Ok(Advanced::Small(run)),
            run => self.advance_the_rest(pattern, run, generations).map(Advanced::Pattern),
        }
    }

    /// Advances `start` by `generations` in a universe. If an unfinished small `run` is given, the
    /// universe continues from where that stopped.
    fn advance_the_rest(
        &self,
        start: &Pattern,
        run: Option<SmallRun>,
        generations: &Count,
    ) -> Result<Pattern> {
        let reached = run.map(|run| run.into_pattern(start, generations)).transpose()?;
        let mut universe = self.build(reached.as_ref().unwrap_or(start))?;
        universe.advance_to(start.generation() + generations.clone())?;
        universe.snapshot(None, &Meter::new(&universe.budget))
    }
}

/// The result of advancing one pattern on a worker thread.
#[expect(clippy::large_enum_variant, reason = "the large one is there to save an allocation")]
enum Advanced {
    /// A finished small run. The caller's thread converts it to a pattern, so that no allocation
    /// passes between threads.
    Small(SmallRun),
    /// The result of a run in a universe.
    Pattern(Pattern),
}

/// The iterator that takes patterns in rounds, runs each round on all threads, and yields the
/// results in order.
pub(crate) struct BatchResults<Patterns, T, Job> {
    /// The remaining input. It is `None` after a timeout or a cancellation.
    patterns: Option<Fuse<Patterns>>,
    /// The patterns of this round that have not been yielded. One without a result ran out of
    /// memory or was alone in its round, and has yet to be run by `exclusive_job`.
    waiting: VecDeque<(Pattern, Option<Result<T>>)>,
    /// The number of patterns in the next round.
    round_size: usize,
    threads: Threads,
    thread_count: usize,
    /// Runs a pattern on one thread, with that thread's share of the memory.
    parallel_job: Job,
    /// Runs a pattern with all the threads and all the memory.
    exclusive_job: Job,
}

impl<Patterns, T, Job> BatchResults<Patterns, T, Job>
where
    Patterns: Iterator<Item = Pattern>,
    T: Send,
    Job: Fn(&Pattern) -> Result<T> + Sync,
{
    /// Takes the next round of patterns into `waiting`, runs them in parallel, and adjusts the size
    /// of the following round.
    fn run_round(&mut self) {
        let Some(patterns) = &mut self.patterns else { return };
        let mut nodes = 0;
        while self.waiting.len() < self.round_size
            && nodes < MAX_ROUND_NODES
            && let Some(pattern) = patterns.next()
        {
            nodes += pattern.occupied().node_count();
            self.waiting.push_back((pattern, None));
        }
        // A single pattern is left for `exclusive_job`.
        if self.waiting.len() < 2 {
            return;
        }

        let start = Instant::now();
        let round = self.waiting.make_contiguous();
        let job = &self.parallel_job;
        let lacks_memory = |result: &Result<T>| {
            result
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::Stopped(StopReason::Memory))
        };
        self.threads.run(|_| {
            for_each(round, &|(pattern, result)| {
                *result = Some(job(pattern)).filter(|result| !lacks_memory(result));
            });
        });
        let next_size =
            if start.elapsed() < ROUND_TIME { 2 * self.round_size } else { self.round_size / 2 };
        self.round_size = next_size.clamp(
            MIN_PATTERNS_PER_THREAD * self.thread_count,
            MAX_PATTERNS_PER_THREAD * self.thread_count,
        );
    }
}

impl<Patterns, T, Job> Iterator for BatchResults<Patterns, T, Job>
where
    Patterns: Iterator<Item = Pattern>,
    T: Send,
    Job: Fn(&Pattern) -> Result<T> + Sync,
{
    type Item = (Pattern, Result<T>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (pattern, result) = if self.thread_count == 1 {
            let pattern = self.patterns.as_mut()?.next()?;
            let result = (self.exclusive_job)(&pattern);
            (pattern, result)
        } else {
            if self.waiting.is_empty() {
                self.run_round();
            }
            let (pattern, result) = self.waiting.pop_front()?;
            let result = result.unwrap_or_else(|| (self.exclusive_job)(&pattern));
            (pattern, result)
        };
        if let Err(error) = &result
            && let ErrorKind::Stopped(StopReason::Time | StopReason::Cancelled) = error.kind()
        {
            self.patterns = None;
            self.waiting.clear();
        }
        Some((pattern, result))
    }
}
