//! The orders that wait for the worker, and how fast the run goes.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use sparselife::{Count, Point};

use super::edit::Edit;
use super::session::{Done, Order, Snapshot, Watcher};
use super::worker::Worker;
use crate::failure::Result;

/// A step that has lasted this long has been seen to, so a key can be meant to end it.
const NOTICEABLE: Duration = Duration::from_millis(500);

/// The longest that a key waits for the orders before it.
const MOMENT: Duration = Duration::from_millis(25);

/// The longest step is 2 to this power, so that steps which double for ever keep their numbers short.
const FASTEST: i32 = 1000;

/// Where to send what comes of an order, in place of showing it as a notice.
type Report = Option<Sender<Result<Done, String>>>;

pub(crate) struct Player {
    worker: Worker,
    pub(crate) shown: Snapshot,
    /// What the user has yet to be told.
    pub(crate) notice: Option<String>,
    pub(crate) playing: bool,
    /// A step is 2^`speed` generations. Below zero it is one, and the frames come more slowly.
    pub(crate) speed: i32,
    /// While each step of play is to be twice as long as the one before, the speed that this began at.
    pub(crate) doubling_from: Option<i32>,
    /// If it is set, play may run ahead of `shown`, and the screen then shows what the watcher drew.
    pub(crate) watcher: Option<Watcher>,
    is_ahead: bool,
    /// The speed when the last order was started.
    last_speed: i32,
    /// The least time between two steps.
    frame: Duration,
    /// When the next step of play is due.
    next_step: Instant,
    last_start: Instant,
    /// The report and the goal of the order under way.
    report: Report,
    goal: Option<Count>,
    /// When an order last found the worker idle.
    unsettled: Instant,
    /// Orders that wait for the one under way.
    waiting: VecDeque<(Order, Report)>,
    /// An order that would drop edits. Nothing starts until the user has said whether it may.
    pub(crate) held: Option<Order>,
}

impl Player {
    pub(super) fn new(worker: Worker, shown: Snapshot, frame: Duration) -> Self {
        Self {
            worker,
            shown,
            notice: None,
            playing: false,
            speed: -1,
            doubling_from: None,
            watcher: None,
            is_ahead: false,
            last_speed: 0,
            frame,
            next_step: Instant::now(),
            last_start: Instant::now(),
            report: None,
            goal: None,
            unsettled: Instant::now(),
            waiting: VecDeque::new(),
            held: None,
        }
    }

    /// Takes in an order that finishes within `patience`, and starts one that is due. Returns
    /// whether there is news to show.
    pub(crate) fn tick(&mut self, patience: Duration) -> Result<bool> {
        let outcome = self.worker.finished(patience)?;
        let has_news = outcome.is_some();
        if let Some(outcome) = outcome {
            self.is_ahead = outcome.snapshot.is_none();
            if let Some(snapshot) = outcome.snapshot {
                self.shown = snapshot;
            }
            if outcome.done.is_err() {
                self.stop();
            }
            match (self.report.take(), outcome.done) {
                (Some(report), done) => _ = report.send(done),
                (None, Ok(Done::Saved(notice)) | Err(notice)) => self.notice = Some(notice),
                (None, Ok(_)) => {}
            }
        }
        self.start_next();
        Ok(has_news)
    }

    /// Gives the orders that were typed a moment to finish, so that the next key finds them done.
    pub(crate) fn settle(&mut self) -> Result {
        while !self.playing && self.worker.is_busy() && self.unsettled.elapsed() < MOMENT {
            self.tick(MOMENT.saturating_sub(self.unsettled.elapsed()))?;
        }
        Ok(())
    }

    pub(crate) fn is_active(&self) -> bool {
        self.playing || self.worker.is_busy() || self.is_ahead
    }

    pub(crate) fn is_ahead(&self) -> bool {
        self.is_ahead
    }

    /// Whether quitting now would lose an edit, or cut a save short.
    pub(crate) fn has_unsaved_work(&self) -> bool {
        self.shown.is_unsaved
            || self.worker.has_precious_order()
            || self.waiting.iter().any(|(order, _)| order.is_precious())
    }

    pub(crate) fn frame_time(&self) -> Duration {
        self.frame * (1 << self.speed.min(0).unsigned_abs())
    }

    pub(crate) fn step_length(&self) -> Count {
        Count::power_of_two(self.speed.max(0).unsigned_abs())
    }

    /// Starts the order that has waited longest or, in play, a step that is due.
    fn start_next(&mut self) {
        if self.worker.is_busy() || self.held.is_some() {
            return;
        }
        // Steps of another length may be slow, and then there must be a snapshot to look around in.
        if self.is_ahead
            && (!self.playing || self.speed != self.last_speed || !self.waiting.is_empty())
        {
            return self.start(Order::CatchUp, None);
        }
        match self.waiting.pop_front() {
            Some((order, None)) if self.would_drop_edits(&order) => self.held = Some(order),
            Some((order, report)) => self.start(order, report),
            None if self.playing && Instant::now() >= self.next_step => {
                // Counting from when the step was due keeps a late start from slowing the pace.
                self.next_step = (self.next_step + self.frame_time())
                    .max(Instant::now() + self.frame_time() / 2);
                let order = match self.watcher.clone().filter(|_| self.doubling_from.is_none()) {
                    Some(watcher) => Order::Play(self.step_length(), watcher),
                    None => Order::Advance(self.step_length()),
                };
                self.start(order, None);
                if self.doubling_from.is_some() {
                    self.change_speed(1);
                }
            }
            None => {}
        }
    }

    fn start(&mut self, order: Order, report: Report) {
        self.last_start = Instant::now();
        self.last_speed = self.speed;
        self.report = report;
        self.goal = self.goal_of(&order).filter(|_| !self.is_ahead);
        self.worker.start(order);
    }

    /// The generation that `order` would go to, if it is a move.
    pub(crate) fn goal_of(&self, order: &Order) -> Option<Count> {
        order.goal(&self.shown.pattern.generation(), &self.shown.first())
    }

    fn would_drop_edits(&self, order: &Order) -> bool {
        self.shown.last_edit.as_ref().is_some_and(|last_edit| {
            matches!(order, Order::Revert)
                || self.goal_of(order).is_some_and(|goal| goal < *last_edit)
        })
    }

    /// Starts or gives up the order that is held.
    pub(crate) fn release(&mut self, may_drop_edits: bool) {
        match self.held.take() {
            Some(order) if may_drop_edits => self.start(order, None),
            _ => self.stop(),
        }
        self.start_next();
    }

    pub(crate) fn is_in_a_long_step(&self) -> bool {
        self.worker.is_running() && self.last_start.elapsed() >= NOTICEABLE
    }

    /// The generation that the order under way has reached and the one that it is going to, if they are known.
    pub(crate) fn progress(&self) -> (Option<Count>, Option<&Count>) {
        (self.worker.reached(), self.goal.as_ref())
    }

    /// Starts no more moves.
    fn stop(&mut self) {
        self.playing = false;
        self.waiting.retain(|(order, _)| order.is_precious());
    }

    /// Ends play, or a step that is taking long. Returns whether there was either.
    pub(crate) fn pause(&mut self) -> bool {
        let pauses = self.playing || self.is_in_a_long_step();
        if pauses {
            self.stop();
            self.worker.cut_short();
        }
        pauses
    }

    /// Whether a caller of [`order_with_report`](Self::order_with_report) is waiting for an order that has not started.
    pub(crate) fn has_caller_waiting(&self) -> bool {
        self.waiting.iter().any(|(_, report)| report.is_some())
    }

    /// Ends a long step forward if an order of another kind waits for it, since that might wait for ever.
    pub(crate) fn interrupt_blocking_step(&self) {
        let is_forward =
            self.goal.as_ref().is_some_and(|goal| *goal > self.shown.pattern.generation());
        let is_in_the_way =
            self.waiting.iter().any(|(order, _)| !matches!(order, Order::Advance(_)));
        if is_forward && is_in_the_way && self.is_in_a_long_step() {
            self.worker.cut_short();
        }
    }

    /// Ends play, and the order that is under way if it runs the pattern. An edit that only sets cells is finished.
    pub(crate) fn cancel(&mut self) {
        self.stop();
        self.worker.cancel();
    }

    pub(crate) fn play_or_pause(&mut self) {
        self.playing = !self.pause();
    }

    /// Ends play, and has `order` carried out in its turn.
    pub(crate) fn order(&mut self, order: Order) {
        self.queue(order, None);
    }

    /// As [`order`](Self::order), but what comes of it is sent to the caller. Nothing is sent if a pause drops it.
    pub(crate) fn order_with_report(&mut self, order: Order) -> Receiver<Result<Done, String>> {
        let (report, receiver) = mpsc::channel();
        self.queue(order, Some(report));
        receiver
    }

    fn queue(&mut self, order: Order, report: Report) {
        self.playing = false;
        if !self.worker.is_busy() {
            self.unsettled = Instant::now();
        }
        self.waiting.push_back((order, report));
        self.start_next();
    }

    pub(crate) fn draw(&mut self, cells: impl IntoIterator<Item = Point>, state: u8) {
        self.pause();
        let cells = cells.into_iter().map(|cell| (cell, state));
        match self.waiting.back_mut() {
            Some((Order::Edit(Edit::Draw(earlier)), _)) => earlier.extend(cells),
            _ => self.order(Order::Edit(Edit::Draw(cells.collect()))),
        }
    }

    pub(crate) fn change_speed(&mut self, doublings: i32) {
        // The slowest speed is about one step a second.
        let slowest = self.frame.as_secs_f64().log2().round() as i32;
        self.speed = self.speed.saturating_add(doublings).clamp(slowest, FASTEST);
        self.next_step = self.next_step.min(Instant::now() + self.frame_time());
        if doublings < 0 && (self.playing || self.is_in_a_long_step()) {
            self.worker.cut_short();
        }
    }
}
