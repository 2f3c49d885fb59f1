//! What all tabs and threads share, and how it is told to a page.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sparselife::render::Theme;
use sparselife::{Bounds, Budget, CancelToken, Count, Limit, Limits, Reader};
use tokio::sync::watch;

use super::curve::Curve;
use super::files::Source;
use super::highlights::{Highlights, Wanted};
use super::live::{Glimpse, Live};
use super::message::area_of;
use crate::editing::Player;
use crate::failure::Result;
use crate::report::Counting;

/// How long the main thread sleeps while a step is due or under way, and while all is still.
const BUSY_WAIT: Duration = Duration::from_millis(1);
const IDLE_WAIT: Duration = Duration::from_millis(50);

/// How often the tabs are told how far a long step has come.
const PROGRESS_TIME: Duration = Duration::from_millis(100);

/// After a signal, the edits that have arrived get this long to be made, so that they are rescued too.
const GRACE: Duration = Duration::from_secs(3);

pub(super) struct Editor {
    state: Mutex<State>,
    /// Wakes the threads that wait for the state to change.
    wake: Condvar,
    /// Wakes the async tasks that serve the tabs, when the state changes.
    changes: watch::Sender<()>,
    /// How many requests have arrived and have yet to be carried out.
    pub(super) pending: AtomicUsize,
    /// It finds rule files beside the input and in the folders that the user named.
    pub(super) reader: Reader,
    pub(super) limits: Limits,
    /// For one question or one search.
    pub(super) budget: Budget,
    pub(super) live: Arc<Live>,
}

pub(super) struct State {
    pub(super) player: Player,
    /// The generation that shows, while play is ahead of the player's snapshot.
    pub(super) glimpse: Option<Arc<Glimpse>>,
    pub(super) source: Source,
    pub(super) highlights: Highlights,
    /// It stops the questions that are being answered.
    pub(super) cancel_questions: CancelToken,
    curve: Curve,
    notice: Notice,
}

/// The last thing that all tabs were told.
#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Notice {
    text: String,
    is_error: bool,
    /// It tells this notice from those before.
    number: u64,
}

impl Editor {
    pub(super) fn new(
        mut player: Player,
        source: Source,
        counting: Counting,
        reader: Reader,
        limits: Limits,
        budget: Budget,
    ) -> Self {
        let live = Arc::new(Live::default());
        let watched = live.clone();
        player.watcher = Some(Arc::new(move |universe| watched.watch(universe, counting)));
        let mut state = State {
            player,
            glimpse: None,
            source,
            highlights: Highlights::default(),
            cancel_questions: CancelToken::new(),
            curve: Default::default(),
            notice: Default::default(),
        };
        state.start_pattern();
        Self {
            state: Mutex::new(state),
            wake: Condvar::new(),
            changes: watch::Sender::new(()),
            pending: AtomicUsize::new(0),
            reader,
            limits,
            budget,
            live,
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the state, and tells all who wait for that.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.lock());
        self.announce();
        result
    }

    fn announce(&self) {
        self.wake.notify_all();
        self.changes.send_replace(());
    }

    pub(super) fn subscribe(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Waits until `find` finds something in the state.
    pub(super) fn wait_for<T>(&self, mut find: impl FnMut(&mut State) -> Option<T>) -> T {
        let mut state = self.lock();
        loop {
            if let Some(found) = find(&mut state) {
                return found;
            }
            state = self.wake.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Ends play, and whatever else is taking time.
    pub(super) fn cancel(&self) {
        self.change(|state| {
            state.player.cancel();
            std::mem::take(&mut state.cancel_questions).cancel();
        });
    }

    /// Keeps the player going until `ended` is cancelled and the last edits are made.
    pub(super) fn run_until(&self, ended: &CancelToken) -> Result {
        let mut last_announced = Instant::now();
        let mut ended_at = None;
        let mut state = self.lock();
        loop {
            let is_progress_due =
                state.player.is_in_a_long_step() && last_announced.elapsed() >= PROGRESS_TIME;
            if state.tick(&self.live)? || is_progress_due {
                last_announced = Instant::now();
                self.announce();
            }
            if ended.is_cancelled() {
                let has_waited_enough =
                    ended_at.get_or_insert_with(Instant::now).elapsed() >= GRACE;
                state.player.pause();
                let is_done = !state.player.is_active() && self.pending.load(Ordering::SeqCst) == 0;
                if is_done || has_waited_enough {
                    return Ok(());
                }
            }
            let wait = if state.player.is_active() { BUSY_WAIT } else { IDLE_WAIT };
            state = self.wake.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

impl State {
    /// Takes in an order that has finished, and starts one that is due. Returns whether there is news.
    fn tick(&mut self, live: &Live) -> Result<bool> {
        let has_finished = self.player.tick(Duration::ZERO)?;
        if has_finished {
            self.glimpse = live.latest().filter(|_| self.player.is_ahead());
            self.record_population();
            self.highlights.drop_if_for_another_rule(&self.player.shown);
        }
        self.player.interrupt_blocking_step();
        // A move that needs the user's consent blocks the queue. If a later edit is already waiting, drop the move.
        if self.player.held.is_some() && self.player.has_caller_waiting() {
            self.player.release(false);
        }
        let Some(error) = self.player.notice.take() else { return Ok(has_finished) };
        self.tell(error, true);
        Ok(true)
    }

    /// Sets the notice, the highlights and the population curve for a pattern that has just been opened.
    pub(super) fn start_pattern(&mut self) {
        self.tell(self.source.warnings.join("\n"), false);
        self.highlights.want(Wanted::at_first(&self.player.shown.loaded));
        self.curve = Curve::default();
        self.record_population();
    }

    fn tell(&mut self, text: String, is_error: bool) {
        self.notice = Notice { text, is_error, number: self.notice.number + 1 };
    }

    fn record_population(&mut self) {
        let (generation, population, _) = self.figures();
        self.curve.record(&generation, &population);
    }

    /// The generation that shows, its population and its bounds.
    fn figures(&self) -> (Count, Count, Option<Bounds>) {
        let shown = &self.player.shown;
        match self.glimpse.as_deref() {
            Some(it) => (it.generation.clone(), it.population.clone(), it.bounds.clone()),
            None => (shown.pattern.generation(), shown.population.clone(), shown.bounds.clone()),
        }
    }

    /// What may change with any order. It is `Status` in `page/state.js`.
    pub(super) fn status(&self) -> Value {
        let Self { player, .. } = self;
        let shown = &player.shown;
        let (generation, population, bounds) = self.figures();
        let progress = player.is_in_a_long_step().then(|| {
            let (reached, goal) = player.progress();
            json!({"reached": reached.map(|it| it.to_string()), "goal": goal.map(|it| it.to_string())})
        });
        json!({
            "revision": shown.revision,
            "first": shown.first().to_string(),
            "generation": generation.to_string(),
            "population": population.to_string(),
            "bounds": area_of(bounds),
            "hasLiveBackground": shown.pattern.rule().has_live_background(&generation),
            "isPlaying": player.playing,
            "isBusy": player.is_active(),
            "speed": player.speed,
            "isDoubling": player.doubling_from.is_some(),
            "heldGoal": player.held.as_ref().and_then(|it| player.goal_of(it)).map(|it| it.to_string()),
            "progress": progress,
            "isUnsaved": shown.is_unsaved,
            "canUndo": shown.last_edit.is_some(),
            "canRedo": shown.can_redo,
            "name": self.source.name,
            "savedGeneration": self.source.file.as_ref().map(|file| file.generation.to_string()),
            "notice": self.notice,
            "curve": self.curve.0,
            "highlights": self.highlights.status(shown),
        })
    }

    /// What changes only with the pattern that is open, or with its rule. It is `About` in `page/state.js`.
    pub(super) fn about(&self, limits: &Limits) -> Value {
        let shown = &self.player.shown;
        let document = &shown.loaded.document;
        let rule = shown.pattern.rule();
        json!({
            "number": shown.opened_before,
            "name": document.name(),
            "author": document.author(),
            "comments": document.comments(),
            "isMap": shown.loaded.is_map,
            "box": area_of(document.declared_box()),
            "rule": rule.to_string(),
            "grid": area_of(rule.bounds()),
            "colors": {"dark": Theme::Dark.colors_of(&rule), "light": Theme::Light.colors_of(&rule)},
            "mostBytes": limits.get(Limit::Bytes),
            "mostLevels": limits.get(Limit::Depth).min(i16::MAX as u64),
        })
    }
}
