//! What a run may spend, and how it is stopped.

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
use cap::Cap;
pub(crate) use machine::note_refusal;
#[cfg(feature = "states")]
pub(crate) use meter::POLL_INTERVAL;
pub(crate) use meter::{Meter, Work};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub(crate) use stopwatch::Stopwatch;

use crate::base::by_name::deserialize_variant;
use crate::base::count::Count;
use crate::base::platform::HAS_SYSTEM;

/// Why a run ended before its last generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// The next step would not fit in memory.
    Memory,
    /// The deadline passed, or the timeout did.
    Time,
    /// The [`CancelToken`] was used.
    Cancelled,
}

/// What serde stores for each reason, in order.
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

/// Stops a run from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every run that holds this token, now and from now on.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl From<Arc<AtomicBool>> for CancelToken {
    /// A token that is cancelled while `flag` is true, as a signal handler may set it.
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}

/// How far a run has come, as told to [`Budget::on_progress`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The last whole generation.
    pub generation: Count,
    /// The bytes that count against the memory cap.
    pub memory: u64,
}

type ProgressCallback = Arc<dyn Fn(&Progress) + Send + Sync>;

/// The memory and time that a run may use, who may cancel it, and who hears of its progress.
///
/// A run that exhausts its budget fails with [`ErrorKind::Stopped`](crate::ErrorKind::Stopped)
/// and leaves a whole generation, from which it can go on. The clock is read only when there is a
/// deadline or a timeout.
///
/// A service that runs patterns from strangers, and stores what comes of them:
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
    cap: Cap,
    deadline: Option<Instant>,
    timeout: Option<Duration>,
    cancel: Option<CancelToken>,
    progress: Option<ProgressCallback>,
}

impl Budget {
    /// No deadline, and half of the least of the machine's memory, the limits of the process's
    /// control group and of those above it, and its resource limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Caps a universe's own allocations and its rule's table, with room kept for one snapshot of it.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { cap: Cap { most: Some(bytes), ..self.cap }, ..self }
    }

    /// Stops any run that is going at `deadline`, or that starts after it.
    #[must_use]
    pub fn deadline(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// Gives each call this long, counted from its own start.
    ///
    /// `wasm32-unknown-unknown` has no clock, so there a run with a timeout fails with
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported). Ask the host for the time in
    /// [`on_progress`](Self::on_progress) instead, and cancel a token when it is up.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Stops when `token` is cancelled.
    #[must_use]
    pub fn cancel_on(self, token: CancelToken) -> Self {
        Self { cancel: Some(token), ..self }
    }

    /// Calls `callback` as a long run goes, about a hundred times a second, on the thread that called.
    #[must_use]
    pub fn on_progress(self, callback: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(callback)), ..self }
    }

    /// This budget with its timeout started now, for a job that makes many calls.
    pub(crate) fn started(&self) -> Self {
        // One that cannot be started stays, for a meter to refuse.
        let timeout = self.timeout.filter(|_| self.lacks_clock());
        Self { deadline: self.deadline_from_now(), timeout, ..self.clone() }
    }

    /// This budget's memory cap alone, for work that must not be left half done.
    pub(crate) fn memory_only(&self) -> Self {
        Self { cap: self.cap, ..Self::default() }
    }

    /// This budget, for a job whose progress is not counted in generations.
    pub(crate) fn unreported(self) -> Self {
        Self { progress: None, ..self }
    }

    /// This budget for one of so many `parts` of a job, which share its memory.
    pub(crate) fn shared_by(self, parts: u64) -> Self {
        Self { cap: Cap { other_parts: parts - 1, ..self.cap }, ..self }
    }

    /// This budget for one of so many `threads` that each run a job of their own.
    pub(crate) fn for_one_thread_of(self, threads: usize) -> Self {
        Self { cap: Cap { other_threads: threads as u64 - 1, ..self.cap }, ..self }
    }

    /// This budget, for a job that holds `bytes` beside what it is used for.
    #[cfg(feature = "images")]
    pub(crate) fn beside(self, bytes: u64) -> Self {
        Self { cap: Cap { held: bytes, ..self.cap }, ..self }
    }

    /// This budget, for a run under a rule whose table takes `bytes`.
    pub(crate) fn beside_table(self, bytes: u64) -> Self {
        Self { cap: Cap { table: bytes, ..self.cap }, ..self }
    }

    /// Counts `bytes` that the caller holds against the memory cap, in place of any counted so far.
    ///
    /// # Errors
    /// If they alone pass it.
    pub(crate) fn hold(&mut self, bytes: u64) -> crate::Result<()> {
        self.cap.held = bytes;
        self.cap.require(0)
    }

    /// Whether it sets a time that this platform cannot tell.
    fn lacks_clock(&self) -> bool {
        !HAS_SYSTEM && (self.deadline.is_some() || self.timeout.is_some())
    }

    fn deadline_from_now(&self) -> Option<Instant> {
        if self.lacks_clock() {
            return None;
        }
        let timed_out = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.deadline.into_iter().chain(timed_out).min()
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Budget")
            .field("memory", &self.cap.most)
            .field("deadline", &self.deadline)
            .field("timeout", &self.timeout)
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}
