//! Runs the `Session` on its own thread, so that a slow operation cannot freeze the user interface.
//! The `Player` uses this module to start, cancel and collect one operation at a time.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use sparselife::{Budget, CancelToken, Count};

use super::session::{Operation, OperationOutcome, Session};
use crate::failure::{Failure, Result};

/// A handle on the worker thread.
pub(super) struct SessionWorker {
    operations: Sender<(Operation, Budget)>,
    /// The budget that each operation's own budget is copied from.
    budget: Budget,
    timeout: Option<Duration>,
    outcomes: Receiver<OperationOutcome>,
    running: Option<RunningOperation>,
}

/// What the front end's thread knows about the operation that the worker is executing.
struct RunningOperation {
    cancel: CancelToken,
    /// Whether the operation is an edit, a save or an open.
    holds_user_work: bool,
    /// The generation in the engine's latest progress report.
    reached: Arc<Mutex<Option<Count>>>,
}

impl SessionWorker {
    /// Starts the worker thread. Each operation gets a copy of `budget`, and `timeout` measured
    /// from its own start.
    pub(super) fn spawn(
        mut session: Session,
        budget: Budget,
        timeout: Option<Duration>,
    ) -> Result<Self> {
        let (operations, inbox) = mpsc::channel::<(Operation, Budget)>();
        let (outbox, outcomes) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            for (operation, budget) in inbox {
                if outbox.send(session.execute(operation, &budget)).is_err() {
                    break;
                }
            }
        })?;
        Ok(Self { operations, budget, timeout, outcomes, running: None })
    }

    /// Returns whether an operation has started whose outcome has not been collected.
    pub(super) fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    /// Returns whether the worker is busy with an operation that has not been cancelled.
    pub(super) fn is_running(&self) -> bool {
        self.running.as_ref().is_some_and(|running| !running.cancel.is_cancelled())
    }

    /// Returns whether the worker is busy with an edit, a save or an open.
    pub(super) fn is_busy_with_user_work(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.holds_user_work)
    }

    /// Starts `operation`. The worker must not be busy.
    pub(super) fn start(&mut self, operation: Operation) {
        let running = RunningOperation {
            cancel: CancelToken::new(),
            holds_user_work: operation.holds_user_work(),
            reached: Arc::default(),
        };
        let reached = running.reached.clone();
        let mut budget =
            self.budget.clone().cancel_on(running.cancel.clone()).on_progress(move |progress| {
                *reached.lock().unwrap_or_else(PoisonError::into_inner) =
                    Some(progress.generation.clone());
            });
        // One operation may run the engine several times. `Budget::timeout` would start afresh for
        // each run, so use a deadline, which limits their total time.
        if let Some(deadline) = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout))
        {
            budget = budget.deadline(deadline);
        }
        self.running = Some(running);
        // If the thread has died, `take_outcome` reports that.
        let _ = self.operations.send((operation, budget));
    }

    /// Returns the generation that the running operation has reached, if that is known.
    pub(super) fn reached(&self) -> Option<Count> {
        self.running.as_ref()?.reached.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Cancels the running operation. An edit that only sets cells cannot be interrupted, and still
    /// completes.
    pub(super) fn cancel(&self) {
        if let Some(running) = &self.running {
            running.cancel.cancel();
        }
    }

    /// Cancels the running operation, unless it is an edit, a save or an open.
    pub(super) fn cancel_unless_user_work(&self) {
        if !self.is_busy_with_user_work() {
            self.cancel();
        }
    }

    /// Waits up to `max_wait` for the running operation to finish, and returns its outcome if it
    /// does. Returns an error if the worker thread has died.
    pub(super) fn take_outcome(&mut self, max_wait: Duration) -> Result<Option<OperationOutcome>> {
        match self.outcomes.recv_timeout(max_wait) {
            Ok(outcome) => {
                self.running = None;
                Ok(Some(outcome))
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                Err(Failure::failed("the simulation has crashed"))
            }
        }
    }
}
