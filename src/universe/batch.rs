//! Advancing patterns as values: one at a time, or any number of them on all cores.

use std::collections::VecDeque;
use std::iter::Fuse;
use std::time::{Duration, Instant};

use super::{Universe, UniverseBuilder};
use crate::base::{Budget, Count, ErrorKind, IntoCount, Meter, Result, StopReason};
use crate::engine::{Engine, SmallRun, Threads, for_each};
use crate::pattern::Pattern;

/// The most patterns that are taken at a time, for each thread.
const PATTERNS_PER_THREAD: usize = 1024;

/// No more patterns are taken once those that are waiting have so many nodes in their trees.
const MOST_NODES: u64 = 1 << 20;

/// About how long the patterns that are taken together should run. In a shorter time, the threads would often
/// wait for the slowest pattern. In a longer one, the results would come late and could fill the memory.
const ROUND_TIME: Duration = Duration::from_millis(100);

impl Pattern {
    /// This pattern so many generations later. A [`Universe`] can do more, and do it under a budget. For
    /// many patterns, [`advance_all`] uses all cores.
    ///
    /// ```
    /// let glider: sparselife::Pattern = "bo$2bo$3o!".parse()?;
    /// assert!(glider.advanced(4)?.has_same_cells(&glider.translate(1, 1)?));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Universe::advance`].
    pub fn advanced(&self, generations: impl IntoCount) -> Result<Self> {
        let generations = generations.into();
        match SmallRun::new(self, &generations)? {
            Some(run) if run.is_finished() => run.into_pattern(self, &generations),
            run => Universe::builder().advance_the_rest(self, run, &generations),
        }
    }
}

/// Advances each of `patterns` on all cores: [`UniverseBuilder::advance_all`] with the default options.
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
    /// Advances each of `patterns` by `generations`, with these options. The results come in the order of the
    /// patterns, and each is what [`Pattern::advanced`] gives.
    ///
    /// The patterns are taken as the results are asked for, at most a thousand or so for each thread at a time,
    /// so there may be any number of them. Their rules and sizes may differ.
    ///
    /// A pattern that fails gives an error in its place, and the others go on. The threads share the memory cap,
    /// but a pattern fails for lack of memory only after it has had the whole cap. A timeout covers the whole
    /// batch, from this call on. When it runs out, or the batch is cancelled, that error is the last item.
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
            Ok(Advanced::Whole(pattern)) => Ok(pattern),
            Err(error) => Err(error),
        })
    }

    /// Gives each of `patterns` with the result of a job for it, as [`advance_all`](Self::advance_all) describes.
    /// `make_job` makes the job that keeps to the threads and the budget of some options.
    pub(crate) fn for_each_in_order<Patterns, T, Job>(
        self,
        patterns: Patterns,
        make_job: impl Fn(Self) -> Job,
    ) -> Batch<Patterns, T, Job>
    where
        Patterns: Iterator<Item = Pattern>,
    {
        let thread_count = self.threads.run(|count| count);
        let budget = self.budget.started().unreported();
        let share = budget.clone().for_one_thread_of(thread_count);
        Batch {
            patterns: Some(patterns.fuse()),
            waiting: VecDeque::new(),
            round_size: thread_count,
            threads: self.threads.clone(),
            thread_count,
            shared_job: make_job(self.clone().threads(1).budget(share)),
            sole_job: make_job(self.budget(budget)),
        }
    }

    /// The budget that [`budget`](Self::budget) set.
    pub(crate) fn chosen_budget(&self) -> &Budget {
        &self.budget
    }

    fn advance_one(&self, pattern: &Pattern, generations: &Count) -> Result<Advanced> {
        // A small pattern is too quick to look at the clock or the cancel token by itself.
        Meter::new(&self.budget).spend(0)?;
        if self.engine != Engine::Auto {
            return self.advance_the_rest(pattern, None, generations).map(Advanced::Whole);
        }
        match SmallRun::new(pattern, generations)? {
            Some(run) if run.is_finished() => Ok(Advanced::Small(run)),
            run => self.advance_the_rest(pattern, run, generations).map(Advanced::Whole),
        }
    }

    /// Advances `start` by `generations` in a universe, which goes on from the small `run` if there was one.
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

/// What a thread makes of one pattern.
#[expect(clippy::large_enum_variant, reason = "the large one is there to save an allocation")]
enum Advanced {
    /// The caller's thread makes this into a pattern.
    Small(SmallRun),
    Whole(Pattern),
}

/// Takes patterns in rounds, does each round on all threads, and gives the results in order.
pub(crate) struct Batch<Patterns, T, Job> {
    /// `None` after a stop.
    patterns: Option<Fuse<Patterns>>,
    /// The rest of this round. A pattern that has no result is still to be run by `sole_job`.
    waiting: VecDeque<(Pattern, Option<Result<T>>)>,
    /// The number of patterns in the next round.
    round_size: usize,
    threads: Threads,
    thread_count: usize,
    /// Runs a pattern on one thread, with that thread's share of the memory.
    shared_job: Job,
    /// Runs a pattern with all the threads and all the memory.
    sole_job: Job,
}

impl<Patterns, T, Job> Batch<Patterns, T, Job>
where
    Patterns: Iterator<Item = Pattern>,
    T: Send,
    Job: Fn(&Pattern) -> Result<T> + Sync,
{
    fn run_a_round(&mut self) {
        let Some(patterns) = &mut self.patterns else { return };
        let mut nodes = 0;
        while self.waiting.len() < self.round_size
            && nodes < MOST_NODES
            && let Some(pattern) = patterns.next()
        {
            nodes += pattern.occupied().node_count();
            self.waiting.push_back((pattern, None));
        }
        if self.waiting.len() < 2 {
            return;
        }

        let start = Instant::now();
        let round = self.waiting.make_contiguous();
        let job = &self.shared_job;
        let lacks_memory = |result: &Result<T>| {
            result.as_ref().is_err_and(|it| it.kind() == ErrorKind::Stopped(StopReason::Memory))
        };
        self.threads.run(|_| {
            for_each(round, &|(pattern, result)| {
                *result = Some(job(pattern)).filter(|result| !lacks_memory(result));
            });
        });
        let size =
            if start.elapsed() < ROUND_TIME { 2 * self.round_size } else { self.round_size / 2 };
        // A few patterns for each thread even out their times, however slow they are.
        self.round_size =
            size.clamp(4 * self.thread_count, PATTERNS_PER_THREAD * self.thread_count);
    }
}

impl<Patterns, T, Job> Iterator for Batch<Patterns, T, Job>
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
            let result = (self.sole_job)(&pattern);
            (pattern, result)
        } else {
            if self.waiting.is_empty() {
                self.run_a_round();
            }
            let (pattern, result) = self.waiting.pop_front()?;
            let result = result.unwrap_or_else(|| (self.sole_job)(&pattern));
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
