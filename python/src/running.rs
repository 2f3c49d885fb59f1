//! Running Rust without the GIL, and stopping it for a signal.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use sparselife::{Budget, CancelToken, ErrorKind, StopReason};

use crate::failure::Result;
use crate::kept;

/// How long a signal may have to wait before it is noticed.
const PATIENCE: Duration = Duration::from_millis(20);

/// What a main thread usually has, so that a job fits on either.
const STACK_BYTES: usize = 8 << 20;

/// Runs a job that takes no budget, and so cannot be cut short.
pub(crate) fn released<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> sparselife::Result<T> + Send,
) -> Result<T> {
    Ok(py.detach(|| guarded(job))??)
}

/// Runs a job until it ends, `timeout` seconds pass or a signal handler raises.
///
/// Most jobs are far shorter than the start of a thread, so each is first tried on this one. If it
/// turns out to be long it is called again, and must then go on or start over.
pub(crate) fn interruptible<T: Send>(
    py: Python<'_>,
    budget: Budget,
    timeout: Option<f64>,
    mut job: impl FnMut(Budget) -> sparselife::Result<T> + Send,
) -> Result<T> {
    // A time too long to represent never comes.
    let timeout = timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let budget = deadline.into_iter().fold(budget, Budget::deadline);
    match py.detach(|| guarded(|| job(budget.clone().timeout(PATIENCE))))? {
        Err(error) if is_timeout(&error) => watched(py, budget, job),
        outcome => Ok(outcome?),
    }
}

pub(crate) fn is_timeout(error: &sparselife::Error) -> bool {
    error.kind() == ErrorKind::Stopped(StopReason::Time)
}

/// Collects the results for a list of patterns, as `interruptible` runs a job. `job` is told how
/// many are done, and gives the results for the rest. An error says which pattern failed.
pub(crate) fn batch<T: Send, Results: Iterator<Item = sparselife::Result<T>>>(
    py: Python<'_>,
    timeout: Option<f64>,
    job: impl Fn(usize, Budget) -> Results + Sync,
) -> Result<Vec<T>> {
    let mut results = Vec::new();
    let outcome = interruptible(py, Budget::new(), timeout, |budget| {
        job(results.len(), budget).try_for_each(|result| result.map(|it| results.push(it)))
    });
    outcome.map_err(|failure| failure.about(format!("patterns[{}]", results.len())))?;
    Ok(results)
}

/// Runs a job on another thread, since only this one can run Python's signal handlers.
pub(crate) fn watched<T: Send>(
    py: Python<'_>,
    budget: Budget,
    job: impl FnOnce(Budget) -> sparselife::Result<T> + Send,
) -> Result<T> {
    kept::make_room();
    let token = CancelToken::new();
    let budget = budget.cancel_on(token.clone());
    py.detach(|| {
        // The scope waits for the job, so a cancelled one has left things whole when we return.
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || _ = sender.send(guarded(|| job(budget))))
                .map_err(PyErr::from)?;
            loop {
                match receiver.recv_timeout(PATIENCE) {
                    Ok(outcome) => return Ok(outcome??),
                    Err(RecvTimeoutError::Disconnected) => return Err(bug().into()),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                // There is no attaching once the interpreter is on its way out.
                let signals = Python::try_attach(|py| py.check_signals());
                signals.unwrap_or(Ok(())).inspect_err(|_| token.cancel())?;
            }
        })
    })
}

/// The crate promises not to panic. If it did, PyO3's exception would pass `except Exception`.
fn guarded<T>(job: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(job)).map_err(|_| bug())
}

fn bug() -> PyErr {
    PyRuntimeError::new_err("a bug in sparselife ended this call; standard error has the details")
}
