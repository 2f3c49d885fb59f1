//! Budgets: limits on the time and memory of a run, and the means to cancel it.
//!
//! - The user configures a [`Budget`].
//! - Each call that runs under it creates a [`Meter`]. The code charges its [`Work`] to the meter,
//!   which checks the clock and the cancel token from time to time. The code also asks the meter
//!   before it allocates much memory.
//! - Code that builds a quadtree takes an [`Allowance`] instead, which combines those checks with
//!   the size [`Limits`](crate::Limits).

mod allowance;
mod cap;
#[cfg(target_os = "linux")]
mod cgroup;
mod machine;
mod meter;
mod stopwatch;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub(crate) use allowance::Allowance;
use cap::MemoryCap;
pub(crate) use machine::note_allocation_failure;
#[cfg(feature = "states")]
pub(crate) use meter::POLL_INTERVAL_WORK;
pub(crate) use meter::{Meter, Work};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub(crate) use stopwatch::Stopwatch;

use crate::base::by_name::deserialize_variant;
use crate::base::count::Count;
use crate::base::platform::HAS_OS;

/// Why a run stopped before its last generation. [`ErrorKind::Stopped`](crate::ErrorKind::Stopped)
/// holds one.
///
/// ```
/// use std::time::Instant;
/// use sparselife::{Budget, ErrorKind, Pattern, StopReason, Universe};
///
/// let mut universe = Universe::new("b2o$2o$bo!".parse::<Pattern>()?);
/// universe.set_budget(Budget::new().deadline(Instant::now()));
/// let error = universe.advance(1000).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Stopped(StopReason::Time));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// The next step would not fit in memory.
    Memory,
    /// The deadline passed, or the timeout expired.
    Time,
    /// The [`CancelToken`] was cancelled.
    Cancelled,
}

/// The serialized name of each [`StopReason`], in declaration order.
const REASON_NAMES: &[&str] = &["memory", "time", "cancelled"];

impl Serialize for StopReason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit_variant("StopReason", *self as u32, REASON_NAMES[*self as usize])
    }
}

impl<'de> Deserialize<'de> for StopReason {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let index = deserialize_variant(deserializer, "StopReason", REASON_NAMES)?;
        Ok([Self::Memory, Self::Time, Self::Cancelled][index])
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Memory => "going on would pass the memory cap",
            Self::Time => "the time ran out",
            Self::Cancelled => "the run was cancelled",
        })
    }
}

/// A flag that stops a run, and that another thread can set. Clones share the same flag.
///
/// ```
/// use sparselife::{Budget, CancelToken, Count, ErrorKind, Pattern, StopReason, Universe};
///
/// let token = CancelToken::new();
/// let mut universe = Universe::new("b2o$2o$bo!".parse::<Pattern>()?);
/// universe.set_budget(Budget::new().cancel_on(token.clone()));
///
/// token.cancel();
/// let error = universe.advance(1000).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Stopped(StopReason::Cancelled));
/// assert_eq!(error.generation(), Some(&Count::ZERO));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// Returns a token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every current and future run that uses this token.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Returns whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl From<Arc<AtomicBool>> for CancelToken {
    /// Returns a token that is cancelled while `flag` is true. A signal handler can set such a
    /// flag.
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}

/// How far a run has come. The callback of [`Budget::on_progress`] receives it.
///
/// ```
/// use sparselife::{Budget, CancelToken, Pattern, Progress, Universe};
///
/// // Cancel an explosive pattern at the first report from generation 100 or later.
/// let token = CancelToken::new();
/// let budget = Budget::new().cancel_on(token.clone()).on_progress(move |progress: &Progress| {
///     if progress.generation >= 100 {
///         token.cancel();
///     }
/// });
/// let pattern: Pattern = "x = 3, y = 3, rule = B2/S23\nb2o$2o$bo!".parse()?;
/// let mut universe = Universe::builder().budget(budget).build(pattern)?;
/// assert!(universe.advance(1_000_000).is_err());
/// assert!(universe.generation() >= 100);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The last generation that was completed.
    pub generation: Count,
    /// The bytes that count against the memory cap.
    pub memory: u64,
}

type ProgressCallback = Arc<dyn Fn(&Progress) + Send + Sync>;

/// The memory and time that a run may use, with an optional cancel token and progress callback.
///
/// A run that exhausts its budget fails with [`ErrorKind::Stopped`](crate::ErrorKind::Stopped). The
/// universe is left at a complete generation, and can be advanced again from there. The budget
/// reads the clock only if it has a deadline or a timeout.
///
/// This example is a service that runs untrusted patterns and stores the results:
///
/// ```
/// use std::time::Duration;
/// use sparselife::{Budget, ErrorKind, Limit, Limits, Pattern, StopReason, Universe};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Job {
///     result: Pattern,
///     stopped: Option<StopReason>,
/// }
///
/// fn serve(text: &str, generations: u64) -> sparselife::Result<Job> {
///     let limits = Limits::new().with(Limit::Bytes, 1 << 16).with(Limit::Cells, 1 << 20);
///     let pattern = Pattern::parse_with(text, &limits)?;
///     let budget = Budget::new().memory(4 << 20).timeout(Duration::from_secs(5));
///     let mut universe = Universe::builder().limits(limits).budget(budget).build(pattern)?;
///     let stopped = match universe.advance(generations) {
///         Ok(()) => None,
///         Err(error) => match error.kind() {
///             ErrorKind::Stopped(reason) => Some(reason),
///             _ => return Err(error),
///         },
///     };
///     Ok(Job { result: universe.to_pattern()?, stopped })
/// }
///
/// let explosion = serve("x = 3, y = 3, rule = B2/S23\nb2o$2o$bo!", 1_000_000_000)?;
/// let stored: Job = serde_json::from_str(&serde_json::to_string(&explosion)?)?;
/// assert!(stored.stopped.is_some() && stored.result == explosion.result);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Budget {
    cap: MemoryCap,
    deadline: Option<Instant>,
    timeout: Option<Duration>,
    cancel: Option<CancelToken>,
    progress: Option<ProgressCallback>,
}

impl Budget {
    /// Returns a budget with no time limit and the default memory cap.
    ///
    /// The default cap is half of the memory that the process may use. That is the smallest of the
    /// machine's memory, the limits of the process's control group and its ancestors, and the
    /// process's resource limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the memory cap. It covers a universe's own allocations and its rule's table. A run also
    /// keeps enough memory free under the cap to copy the cells out as a pattern once.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { cap: MemoryCap { max_bytes: Some(bytes), ..self.cap }, ..self }
    }

    /// Stops any run that is in progress at `deadline`, or that starts after it.
    #[must_use]
    pub fn deadline(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// Limits each call to `timeout`, measured from the start of that call.
    ///
    /// `wasm32-unknown-unknown` has no clock, so a run with a timeout fails there with
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported). On that target, ask the host for
    /// the time in [`on_progress`](Self::on_progress), and cancel a token when the time is up.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Stops the run when `token` is cancelled. [`CancelToken`] has an example.
    #[must_use]
    pub fn cancel_on(self, token: CancelToken) -> Self {
        Self { cancel: Some(token), ..self }
    }

    /// Calls `callback` as often as every few milliseconds during a long run, on the thread that
    /// started the run. [`Progress`] has an example.
    #[must_use]
    pub fn on_progress(self, callback: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(callback)), ..self }
    }

    /// Returns this budget with its timeout converted to a deadline that counts from now. A job
    /// that makes many calls uses this so that they all share one timeout.
    pub(crate) fn started(&self) -> Self {
        // Without a clock the timeout cannot be converted. Keep it, so that the meter reports the
        // error.
        let timeout = self.timeout.filter(|_| self.lacks_clock());
        Self { deadline: self.deadline_from_now(), timeout, ..self.clone() }
    }

    /// Returns a budget with only this one's memory cap, for work that must not be interrupted.
    pub(crate) fn memory_only(&self) -> Self {
        Self { cap: self.cap, ..Self::default() }
    }

    /// Returns this budget without its progress callback, for a job whose progress is not measured
    /// in generations.
    pub(crate) fn without_progress(self) -> Self {
        Self { progress: None, ..self }
    }

    /// Returns the budget for one part of a job that has `parts` parts, which share the job's
    /// memory equally. A part is something that holds memory while the others do, such as one of
    /// the two universes of an analysis.
    pub(crate) fn shared_by(self, parts: u64) -> Self {
        Self { cap: MemoryCap { other_parts: parts - 1, ..self.cap }, ..self }
    }

    /// Returns the budget for one of `threads` threads, which each run their own job and share the
    /// memory cap equally. [`shared_by`](Self::shared_by) can divide a thread's share further.
    pub(crate) fn for_one_thread_of(self, threads: usize) -> Self {
        Self { cap: MemoryCap { other_threads: threads as u64 - 1, ..self.cap }, ..self }
    }

    /// Returns this budget with `bytes` that the caller holds counted against the memory cap. This
    /// replaces any earlier amount.
    #[cfg(feature = "images")]
    pub(crate) fn with_held_memory(self, bytes: u64) -> Self {
        Self { cap: MemoryCap { held_bytes: bytes, ..self.cap }, ..self }
    }

    /// Returns this budget with a rule table of `bytes` counted against the memory cap.
    pub(crate) fn with_table_memory(self, bytes: u64) -> Self {
        Self { cap: MemoryCap { table_bytes: bytes, ..self.cap }, ..self }
    }

    /// Counts `bytes` that the caller holds against the memory cap. This replaces any earlier
    /// amount.
    ///
    /// # Errors
    /// If those bytes already exceed the cap.
    pub(crate) fn set_held_memory(&mut self, bytes: u64) -> crate::Result<()> {
        self.cap.held_bytes = bytes;
        // Require no bytes beyond those that are held.
        self.cap.require(0)
    }

    /// Returns whether this budget has a time limit on a platform that has no clock.
    fn lacks_clock(&self) -> bool {
        !HAS_OS && (self.deadline.is_some() || self.timeout.is_some())
    }

    /// Returns when a call that starts now must stop: the earlier of the deadline and the end of
    /// the timeout.
    fn deadline_from_now(&self) -> Option<Instant> {
        if self.lacks_clock() {
            return None;
        }
        let timeout_end = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        [self.deadline, timeout_end].into_iter().flatten().min()
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Budget")
            .field("memory", &self.cap.max_bytes)
            .field("deadline", &self.deadline)
            .field("timeout", &self.timeout)
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}
