//! The front end's handle on a session: it queues operations for the worker thread, paces play, and
//! holds the latest snapshot. The parent module defines *play*, *seek* and *step*.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use sparselife::{Count, Point};

use super::edit::PatternEdit;
use super::session::{Completion, FrameCallback, Operation, Snapshot};
use super::worker::SessionWorker;
use crate::failure::Result;

/// An operation that has run this long is *slow*: the user has had time to notice it, so a key
/// press may be meant to stop it.
const SLOW_OPERATION_TIME: Duration = Duration::from_millis(500);

/// The longest that a key press waits for earlier operations to finish.
const MAX_KEY_DELAY: Duration = Duration::from_millis(25);

/// The highest [`Player::speed`], at which a step is 2^`MAX_SPEED` generations. The limit keeps the
/// numbers manageable when the step length doubles indefinitely.
const MAX_SPEED: i32 = 1000;

/// Where to send an operation's result. With `None`, an error or the message of a save becomes the
/// player's [`notice`](Player::notice) instead.
type ResultSender = Option<Sender<Result<Completion, String>>>;

/// Schedules operations on the worker thread. The front end must call [`tick`](Self::tick)
/// regularly to collect results and to start further operations.
pub(crate) struct Player {
    worker: SessionWorker,
    /// The latest snapshot, which the front end displays.
    pub(crate) snapshot: Snapshot,
    /// A message that the front end should show to the user.
    pub(crate) notice: Option<String>,
    pub(crate) playing: bool,
    /// Each step advances 2^`speed` generations. At a negative speed, each step advances one
    /// generation and the steps are 2^-`speed` times further apart.
    pub(crate) speed: i32,
    /// The speed at which doubling was switched on, or `None` if it is off. With doubling on, each
    /// step of play is twice as long as the one before.
    pub(crate) doubling_from: Option<i32>,
    /// Draws frames directly from the engine. If this is set, play may skip snapshots that are slow
    /// to take.
    pub(crate) frame_callback: Option<FrameCallback>,
    /// Whether the engine is at a later generation than `snapshot`, because a snapshot was skipped.
    is_ahead: bool,
    /// The speed when the latest operation started.
    last_speed: i32,
    /// The time between the steps of play at speed 0 and above.
    base_interval: Duration,
    /// When the next step of play is due.
    next_step: Instant,
    /// When the latest operation started.
    last_start: Instant,
    /// Where to send the result of the running operation.
    result_sender: ResultSender,
    /// The generation that the running operation is going to, if that is known.
    goal: Option<Count>,
    /// When an operation was last queued while the worker was idle.
    busy_since: Instant,
    /// The operations that have not started yet, oldest first.
    queue: VecDeque<(Operation, ResultSender)>,
    /// An operation that would discard edits. No operation starts until the user has confirmed or
    /// declined this one; see [`resolve_confirmation`](Self::resolve_confirmation).
    pub(crate) unconfirmed: Option<Operation>,
}

impl Player {
    pub(super) fn new(worker: SessionWorker, snapshot: Snapshot, base_interval: Duration) -> Self {
        Self {
            worker,
            snapshot,
            notice: None,
            playing: false,
            speed: -1,
            doubling_from: None,
            frame_callback: None,
            is_ahead: false,
            last_speed: 0,
            base_interval,
            next_step: Instant::now(),
            last_start: Instant::now(),
            result_sender: None,
            goal: None,
            busy_since: Instant::now(),
            queue: VecDeque::new(),
            unconfirmed: None,
        }
    }

    /// Waits up to `max_wait` for the running operation to finish, and then starts the next one if
    /// it is due. Returns whether an operation finished, in which case the display needs updating.
    pub(crate) fn tick(&mut self, max_wait: Duration) -> Result<bool> {
        let outcome = self.worker.take_outcome(max_wait)?;
        let has_finished = outcome.is_some();
        if let Some(outcome) = outcome {
            self.is_ahead = outcome.snapshot.is_none();
            if let Some(snapshot) = outcome.snapshot {
                self.snapshot = snapshot;
            }
            if outcome.result.is_err() {
                self.stop();
            }
            match (self.result_sender.take(), outcome.result) {
                (Some(result_sender), result) => _ = result_sender.send(result),
                (None, Ok(Completion::Saved(notice)) | Err(notice)) => self.notice = Some(notice),
                (None, Ok(_)) => {}
            }
        }
        self.start_next();
        Ok(has_finished)
    }

    /// Waits briefly for the queued operations to finish, so that the next key press acts on their
    /// result.
    pub(crate) fn wait_briefly(&mut self) -> Result {
        while !self.playing && self.worker.is_busy() && self.busy_since.elapsed() < MAX_KEY_DELAY {
            self.tick(MAX_KEY_DELAY.saturating_sub(self.busy_since.elapsed()))?;
        }
        Ok(())
    }

    /// Returns whether the pattern is playing, an operation is running, or a snapshot is still to
    /// be taken.
    pub(crate) fn is_active(&self) -> bool {
        self.playing || self.worker.is_busy() || self.is_ahead
    }

    /// Returns whether the engine is at a later generation than the latest snapshot.
    pub(crate) fn is_ahead(&self) -> bool {
        self.is_ahead
    }

    /// Returns whether quitting now would lose an edit or interrupt a save.
    pub(crate) fn has_unsaved_work(&self) -> bool {
        self.snapshot.is_unsaved
            || self.worker.is_busy_with_user_work()
            || self.queue.iter().any(|(operation, _)| operation.holds_user_work())
    }

    /// Returns the time between the steps of play at the current speed.
    pub(crate) fn step_interval(&self) -> Duration {
        let slowdown = 1 << self.speed.min(0).unsigned_abs();
        self.base_interval * slowdown
    }

    /// Returns the number of generations in a step at the current speed.
    pub(crate) fn step_length(&self) -> Count {
        Count::power_of_two(self.speed.max(0).unsigned_abs())
    }

    /// If the worker is idle, starts the oldest queued operation or, during play, a step that is
    /// due.
    fn start_next(&mut self) {
        if self.worker.is_busy() || self.unconfirmed.is_some() {
            return;
        }
        // Take the skipped snapshot first, unless the next operation is another step of play at the
        // same speed. A step at a different speed may be slow, and the user needs a current
        // snapshot to pan and zoom in meanwhile.
        if self.is_ahead
            && (!self.playing || self.speed != self.last_speed || !self.queue.is_empty())
        {
            return self.start(Operation::CatchUp, None);
        }
        match self.queue.pop_front() {
            // Only an operation that has no caller waiting for its result needs confirmation.
            Some((operation, None)) if self.would_drop_edits(&operation) => {
                self.unconfirmed = Some(operation)
            }
            Some((operation, result_sender)) => self.start(operation, result_sender),
            None if self.playing && Instant::now() >= self.next_step => {
                // Measure from when this step was due, so that a late start does not lower the
                // rate. After a long delay, still leave half an interval.
                self.next_step = (self.next_step + self.step_interval())
                    .max(Instant::now() + self.step_interval() / 2);
                // With doubling on, every step has a new length, so none may skip its snapshot.
                let frame_callback =
                    self.frame_callback.clone().filter(|_| self.doubling_from.is_none());
                let operation = match frame_callback {
                    Some(frame_callback) => Operation::Play(self.step_length(), frame_callback),
                    None => Operation::Advance(self.step_length()),
                };
                self.start(operation, None);
                if self.doubling_from.is_some() {
                    self.change_speed(1);
                }
            }
            None => {}
        }
    }

    fn start(&mut self, operation: Operation, result_sender: ResultSender) {
        self.last_start = Instant::now();
        self.last_speed = self.speed;
        self.result_sender = result_sender;
        // The goal is computed from the snapshot, so it is unknown if that is out of date.
        self.goal = self.goal_of(&operation).filter(|_| !self.is_ahead);
        self.worker.start(operation);
    }

    /// Returns the generation that `operation` would go to, or `None` if it is not a seek.
    pub(crate) fn goal_of(&self, operation: &Operation) -> Option<Count> {
        operation.goal(&self.snapshot.pattern.generation(), &self.snapshot.first_generation())
    }

    /// Returns whether `operation` would go back past an edit, and so needs the user's
    /// confirmation.
    fn would_drop_edits(&self, operation: &Operation) -> bool {
        self.snapshot.last_edit_generation.as_ref().is_some_and(|last_edit_generation| {
            matches!(operation, Operation::Revert)
                || self.goal_of(operation).is_some_and(|goal| goal < *last_edit_generation)
        })
    }

    /// Starts the operation that awaits confirmation if `may_drop_edits` is true. Otherwise
    /// discards that operation and stops play.
    pub(crate) fn resolve_confirmation(&mut self, may_drop_edits: bool) {
        match self.unconfirmed.take() {
            Some(operation) if may_drop_edits => self.start(operation, None),
            _ => self.stop(),
        }
        self.start_next();
    }

    /// Returns whether an operation has been running for at least [`SLOW_OPERATION_TIME`] and has
    /// not been cancelled.
    pub(crate) fn is_in_slow_operation(&self) -> bool {
        self.worker.is_running() && self.last_start.elapsed() >= SLOW_OPERATION_TIME
    }

    /// Returns the generation that the running operation has reached and the generation that it is
    /// going to, where those are known.
    pub(crate) fn progress(&self) -> (Option<Count>, Option<&Count>) {
        (self.worker.reached(), self.goal.as_ref())
    }

    /// Stops play and discards the queued operations, except edits, saves and opens. The running
    /// operation continues.
    fn stop(&mut self) {
        self.playing = false;
        self.queue.retain(|(operation, _)| operation.holds_user_work());
    }

    /// Stops play or a slow operation. Returns whether there was anything to stop.
    pub(crate) fn pause(&mut self) -> bool {
        let was_running = self.playing || self.is_in_slow_operation();
        if was_running {
            self.stop();
            self.worker.cancel_unless_user_work();
        }
        was_running
    }

    /// Returns whether an operation from [`enqueue_with_result`](Self::enqueue_with_result) is
    /// still in the queue.
    pub(crate) fn has_caller_waiting(&self) -> bool {
        self.queue.iter().any(|(_, result_sender)| result_sender.is_some())
    }

    /// Cancels a slow forward seek if an operation other than a further step forward is queued
    /// behind it. That operation might otherwise wait indefinitely.
    pub(crate) fn interrupt_blocking_step(&self) {
        let is_forward =
            self.goal.as_ref().is_some_and(|goal| *goal > self.snapshot.pattern.generation());
        let is_blocking =
            self.queue.iter().any(|(operation, _)| !matches!(operation, Operation::Advance(_)));
        if is_forward && is_blocking && self.is_in_slow_operation() {
            self.worker.cancel_unless_user_work();
        }
    }

    /// Stops play and cancels the running operation, whatever its kind. An edit that only sets
    /// cells cannot be interrupted, and still completes.
    pub(crate) fn cancel(&mut self) {
        self.stop();
        self.worker.cancel();
    }

    pub(crate) fn play_or_pause(&mut self) {
        self.playing = !self.pause();
    }

    /// Stops play and adds `operation` to the queue.
    pub(crate) fn enqueue(&mut self, operation: Operation) {
        self.push_operation(operation, None);
    }

    /// Stops play, adds `operation` to the queue, and returns a channel that receives its result.
    /// The channel closes without a result if the operation is discarded from the queue.
    pub(crate) fn enqueue_with_result(
        &mut self,
        operation: Operation,
    ) -> Receiver<Result<Completion, String>> {
        let (result_sender, receiver) = mpsc::channel();
        self.push_operation(operation, Some(result_sender));
        receiver
    }

    fn push_operation(&mut self, operation: Operation, result_sender: ResultSender) {
        self.playing = false;
        if !self.worker.is_busy() {
            self.busy_since = Instant::now();
        }
        self.queue.push_back((operation, result_sender));
        self.start_next();
    }

    /// Pauses, and queues an edit that sets `cells` to `state`. If the last queued operation is
    /// also a drawing, the two are merged.
    pub(crate) fn draw(&mut self, cells: impl IntoIterator<Item = Point>, state: u8) {
        self.pause();
        let cells = cells.into_iter().map(|cell| (cell, state));
        match self.queue.back_mut() {
            Some((Operation::Edit(PatternEdit::Draw(earlier)), _)) => earlier.extend(cells),
            _ => self.enqueue(Operation::Edit(PatternEdit::Draw(cells.collect()))),
        }
    }

    /// Adds `doublings` to [`speed`](Self::speed), so that play is 2^`doublings` times as fast.
    /// Slowing down also cancels the current step of play, or any slow operation except an edit, a
    /// save or an open.
    pub(crate) fn change_speed(&mut self, doublings: i32) {
        // At the slowest speed, steps are about a second apart. That speed is negative, because
        // `base_interval` is shorter than a second.
        let slowest = self.base_interval.as_secs_f64().log2().round() as i32;
        self.speed = self.speed.saturating_add(doublings).clamp(slowest, MAX_SPEED);
        self.next_step = self.next_step.min(Instant::now() + self.step_interval());
        if doublings < 0 && (self.playing || self.is_in_slow_operation()) {
            self.worker.cancel_unless_user_work();
        }
    }
}
