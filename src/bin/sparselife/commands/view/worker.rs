//! Runs the session on a thread of its own, so that no order can hold up the screen.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use sparselife::{Budget, CancelToken};

use super::session::{Order, Outcome, Session};
use crate::failure::{Failure, Result};

pub(super) struct Worker {
    orders: Sender<(Order, CancelToken)>,
    outcomes: Receiver<Outcome>,
    under_way: Option<Job>,
}

struct Job {
    cancel: CancelToken,
    is_precious: bool,
}

impl Worker {
    /// Each order gets `budget`, and `timeout` from its own start.
    pub(super) fn spawn(
        mut session: Session,
        budget: Budget,
        timeout: Option<Duration>,
    ) -> Result<Self> {
        let (orders, inbox) = mpsc::channel();
        let (outbox, outcomes) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            inbox.into_iter().try_for_each(|(order, cancel)| {
                let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
                let mut budget = budget.clone();
                if let Some(deadline) = deadline {
                    budget = budget.deadline(deadline);
                }
                outbox.send(session.obey(order, &budget.cancel_on(cancel))).ok()
            })
        })?;
        Ok(Self { orders, outcomes, under_way: None })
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
        let cancel = CancelToken::new();
        self.under_way = Some(Job { cancel: cancel.clone(), is_precious: order.is_precious() });
        // If the thread has died, `finished` says so.
        let _ = self.orders.send((order, cancel));
    }

    /// Ends a move that is under way.
    pub(super) fn cut_short(&self) {
        if let Some(job) = &self.under_way
            && !job.is_precious
        {
            job.cancel.cancel();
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
