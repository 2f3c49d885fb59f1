//! Runs library calls without holding Python's global interpreter lock (GIL), and stops them on a
//! timeout or a signal such as Ctrl-C.
//!
//! Python runs signal handlers only when its main thread checks for signals. A long job therefore
//! runs on a worker thread, while the calling thread checks for signals and cancels the job through
//! its `Budget`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use sparselife::{Budget, CancelToken, ErrorKind, StopReason};

use crate::error::Result;
use crate::universe_cache;

/// How often a running job checks for signals. This is also how long a job may run on the calling
/// thread before it moves to a worker thread.
const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// The stack size of a worker thread. It matches a typical main thread, so that a job that fits on
/// one thread also fits on the other.
const STACK_BYTES: usize = 8 << 20;

/// Runs `job` on this thread without the GIL. The job takes no budget, so it cannot be stopped.
pub(crate) fn run_without_gil<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> sparselife::Result<T> + Send,
) -> Result<T> {
    let outcome = py.detach(|| catch_panic(job))?;
    Ok(outcome?)
}

/// Runs `job` until it finishes, `timeout` seconds pass, or a signal handler raises an exception.
///
/// Most jobs take far less time than starting a thread, so `job` is first tried on this thread for
/// up to [`SIGNAL_CHECK_INTERVAL`]. If that time runs out, `job` is called again on a worker
/// thread, where it must either resume or start over.
pub(crate) fn run_interruptible<T: Send>(
    py: Python<'_>,
    budget: Budget,
    timeout: Option<f64>,
    mut job: impl FnMut(Budget) -> sparselife::Result<T> + Send,
) -> Result<T> {
    // A timeout that is too long to represent is treated as no timeout.
    let timeout = timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let budget = match deadline {
        Some(deadline) => budget.deadline(deadline),
        None => budget,
    };
    let first_try = || job(budget.clone().timeout(SIGNAL_CHECK_INTERVAL));
    match py.detach(|| catch_panic(first_try))? {
        Err(error) if is_timeout(&error) => run_on_worker(py, budget, job),
        outcome => Ok(outcome?),
    }
}

pub(crate) fn is_timeout(error: &sparselife::Error) -> bool {
    error.kind() == ErrorKind::Stopped(StopReason::Time)
}

/// Collects one result per pattern of a list, and can be stopped as [`run_interruptible`] can.
///
/// `job` receives the number of results collected so far, and returns the results for the remaining
/// patterns. An error's message gives the index of the pattern that failed.
pub(crate) fn run_batch<T: Send, Results: Iterator<Item = sparselife::Result<T>>>(
    py: Python<'_>,
    timeout: Option<f64>,
    job: impl Fn(usize, Budget) -> Results + Sync,
) -> Result<Vec<T>> {
    let mut results = Vec::new();
    let outcome = run_interruptible(py, Budget::new(), timeout, |budget| {
        for result in job(results.len(), budget) {
            results.push(result?);
        }
        Ok(())
    });
    outcome.map_err(|error| error.with_subject(format!("patterns[{}]", results.len())))?;
    Ok(results)
}

/// Runs `job` on a new thread while this thread checks for signals. If a signal handler raises an
/// exception, cancels the job and returns that exception.
pub(crate) fn run_on_worker<T: Send>(
    py: Python<'_>,
    budget: Budget,
    job: impl FnOnce(Budget) -> sparselife::Result<T> + Send,
) -> Result<T> {
    // The job's memory cap does not count the cached universes, so trim them before a long job.
    universe_cache::shrink_to_limit();
    let token = CancelToken::new();
    let budget = budget.cancel_on(token.clone());
    py.detach(|| {
        // The scope joins the worker, so a canceled job has stopped in a consistent state before
        // this function returns.
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || _ = sender.send(catch_panic(|| job(budget))))
                .map_err(PyErr::from)?;
            loop {
                match receiver.recv_timeout(SIGNAL_CHECK_INTERVAL) {
                    // The outer error is a panic, and the inner one is the job's own error.
                    Ok(outcome) => return Ok(outcome??),
                    Err(RecvTimeoutError::Disconnected) => return Err(panic_error().into()),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                // Attaching fails while the interpreter shuts down. Signals are then ignored.
                if let Some(Err(exception)) = Python::try_attach(|py| py.check_signals()) {
                    token.cancel();
                    return Err(exception.into());
                }
            }
        })
    })
}

/// Runs `job`, and converts a panic to a `RuntimeError`.
///
/// The library should never panic. Left to PyO3, a panic would become an exception that
/// `except Exception` does not catch.
fn catch_panic<T>(job: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(job)).map_err(|_| panic_error())
}

fn panic_error() -> PyErr {
    PyRuntimeError::new_err("a bug in sparselife ended this call; standard error has the details")
}
