//! The front door to a search, and the sharing of it among threads.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::Census;
use super::judge::{LAST_REVIEW, MOST_CELLS};
use super::ledger::Ledger;
use super::tally::Tally;
use super::worker::{Queue, work};
use crate::analysis::settings::Settings;
use crate::base::{Budget, Error, ErrorKind, Meter, Result, StopReason};
use crate::engine::{Engine, Threads, for_each};

/// So many soups are done first, to see whether the rule explodes.
const TRIAL: u64 = 32;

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
    /// [has mirrored soups](Census::has_mirrored_soups).
    pub fn run(&self, census: &mut Census, soups: Range<u64>) -> Result<()> {
        if census.has_mirrored_soups() {
            return Err(census.recipe.mirrored_soups());
        }
        let budget = self.budget.started();
        let trial = soups.start..soups.start.saturating_add(TRIAL);
        if trial.end < soups.end {
            self.add(census, trial.clone(), &budget)?;
            refuse_explosions(census, trial)?;
        }
        self.add(census, soups, &budget)
    }

    fn add(&self, census: &mut Census, soups: Range<u64>, budget: &Budget) -> Result<()> {
        self.threads.run(|threads| {
            let fit = |&threads: &usize| {
                Meter::new(budget).has_room_for(threads as u64 * BYTES_PER_THREAD)
            };
            let mut threads = (1..=threads).rfind(fit).unwrap_or(1);
            loop {
                match self.share(census, soups.clone(), budget, threads) {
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
        soups: Range<u64>,
        budget: &Budget,
        threads: usize,
    ) -> Result<()> {
        let (recipe, queue) = (census.recipe.clone(), Queue::new(census.missing(soups)));
        let settings = settings(budget.clone().shared_by(threads as u64 * PARTS_PER_THREAD));
        let ledger = Mutex::new(Ledger::new(census, &settings));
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
        for_each(&mut outcomes, &|outcome| *outcome = work(&recipe, &queue, &settings, &hand_in));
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
