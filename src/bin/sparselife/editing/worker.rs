//! Runs the session on a thread of its own, so that no order can hold up the screen.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use sparselife::{Budget, CancelToken, Count};

use super::session::{Order, Outcome, Session};
use crate::failure::{Failure, Result};

pub(super) struct Worker {
    orders: Sender<(Order, Budget)>,
    budget: Budget,
    timeout: Option<Duration>,
    outcomes: Receiver<Outcome>,
    under_way: Option<Job>,
}

struct Job {
    cancel: CancelToken,
    is_precious: bool,
    /// The generation that the engine last said it had reached.
    reached: Arc<Mutex<Option<Count>>>,
}

impl Worker {
    /// Each order gets `budget`, and `timeout` from its own start.
    pub(super) fn spawn(
        mut session: Session,
        budget: Budget,
        timeout: Option<Duration>,
    ) -> Result<Self> {
        let (orders, inbox) = mpsc::channel::<(Order, Budget)>();
        let (outbox, outcomes) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            inbox
                .into_iter()
                .try_for_each(|(order, budget)| outbox.send(session.obey(order, &budget)).ok())
        })?;
        Ok(Self { orders, budget, timeout, outcomes, under_way: None })
    }

    pub(super) fn is_busy(&self) -> bool {
        self.under_way.is_some()
    }

    /// Whether an order is under way that has not been cut short.
    pub(super) fn is_running(&self) -> bool {
        self.under_way.as_ref().is_some_and(|job| !job.cancel.is_cancelled())
    }

    /// Whether an edit or a save is under way.
    pub(super) fn has_precious_order(&self) -> bool {
        self.under_way.as_ref().is_some_and(|job| job.is_precious)
    }

    /// Starts an order. None may be under way.
    pub(super) fn start(&mut self, order: Order) {
        let job = Job {
            cancel: CancelToken::new(),
            is_precious: order.is_precious(),
            reached: Arc::default(),
        };
        let reached = job.reached.clone();
        let mut budget =
            self.budget.clone().cancel_on(job.cancel.clone()).on_progress(move |progress| {
                *reached.lock().unwrap_or_else(PoisonError::into_inner) =
                    Some(progress.generation.clone());
            });
        // One order may advance several times, and all of them together must keep to the timeout.
        if let Some(deadline) = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout))
        {
            budget = budget.deadline(deadline);
        }
        self.under_way = Some(job);
        // If the thread has died, `finished` says so.
        let _ = self.orders.send((order, budget));
    }

    /// The generation that the order under way has reached, if that is known.
    pub(super) fn reached(&self) -> Option<Count> {
        self.under_way.as_ref()?.reached.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Ends the order that is under way, if it runs the pattern. An edit that only sets cells is finished.
    pub(super) fn cancel(&self) {
        if let Some(job) = &self.under_way {
            job.cancel.cancel();
        }
    }

    /// Ends a move that is under way.
    pub(super) fn cut_short(&self) {
        if !self.has_precious_order() {
            self.cancel();
        }
    }

    /// What came of the order under way, if it ends within `patience`.
    pub(super) fn finished(&mut self, patience: Duration) -> Result<Option<Outcome>> {
        match self.outcomes.recv_timeout(patience) {
            Ok(outcome) => {
                self.under_way = None;
                Ok(Some(outcome))
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                Err(Failure::failed("the simulation has crashed"))
            }
        }
    }
}
