//! The state that all browser tabs and threads of `sparselife edit` share, the main thread's loop
//! that polls the player, and the JSON that describes the state to the page. [`crate::editing`]
//! explains the player, its operations and its snapshots, and defines *play* and *seek*. The
//! [parent module](super) lists the threads, and explains requests, queries and highlights.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sparselife::render::Theme;
use sparselife::{Bounds, Budget, CancelToken, Count, Limit, Limits, Reader};
use tokio::sync::watch;

use super::files::PatternOrigin;
use super::highlights::{HighlightKind, Highlights};
use super::live::{LiveGeneration, LiveRenderer};
use super::message::area_json;
use super::population_history::PopulationHistory;
use crate::editing::Player;
use crate::failure::Result;
use crate::report::Counting;

/// How long the main thread sleeps between polls while the player is active.
const ACTIVE_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// How long the main thread sleeps between polls while the player is idle.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How often the tabs are sent the progress of a slow operation.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// How long the program waits, after a termination signal, to apply the edits that have already
/// arrived, so that they are saved too.
const SHUTDOWN_GRACE_PERIOD: Duration = Duration::from_secs(3);

/// The shared state behind its lock, the means to wait for changes to it, and the fixed settings.
pub(super) struct Editor {
    state: Mutex<EditorState>,
    /// Wakes the threads that wait for the state to change.
    wake: Condvar,
    /// Wakes the async tasks that serve the tabs, when the state changes.
    changes: watch::Sender<()>,
    /// The number of requests that have arrived and have not been handled yet.
    pub(super) pending_requests: AtomicUsize,
    /// Reads uploads and pasted text. It finds rule files beside the input and in the folders that
    /// the user named.
    pub(super) reader: Reader,
    pub(super) limits: Limits,
    /// The budget for one query or one search for highlights.
    pub(super) budget: Budget,
    /// Draws frames (images of the cells) directly from the engine when play skips snapshots
    /// because they are slow to take. Here *live* means "from the running engine".
    pub(super) live: Arc<LiveRenderer>,
}

/// The mutable part of the [`Editor`].
pub(super) struct EditorState {
    pub(super) player: Player,
    /// The generation to display while play has run ahead of the player's snapshot.
    pub(super) live_generation: Option<Arc<LiveGeneration>>,
    pub(super) origin: PatternOrigin,
    pub(super) highlights: Highlights,
    /// Cancels all queries that are running.
    pub(super) cancel_queries: CancelToken,
    population_history: PopulationHistory,
    notice: Notice,
}

/// The latest message for the user, which all tabs show.
#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Notice {
    text: String,
    is_error: bool,
    /// Increases with each notice, so that the page can detect a new one.
    number: u64,
}

enum NoticeKind {
    Information,
    Error,
}

impl Editor {
    pub(super) fn new(
        mut player: Player,
        origin: PatternOrigin,
        counting: Counting,
        reader: Reader,
        limits: Limits,
        budget: Budget,
    ) -> Self {
        let live = Arc::new(LiveRenderer::default());
        let renderer = live.clone();
        player.frame_callback =
            Some(Arc::new(move |universe| renderer.draw_frames(universe, counting)));
        let mut state = EditorState {
            player,
            live_generation: None,
            origin,
            highlights: Highlights::default(),
            cancel_queries: CancelToken::new(),
            population_history: Default::default(),
            notice: Default::default(),
        };
        state.reset_for_new_pattern();
        Self {
            state: Mutex::new(state),
            wake: Condvar::new(),
            changes: watch::Sender::new(()),
            pending_requests: AtomicUsize::new(0),
            reader,
            limits,
            budget,
            live,
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, EditorState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `change` on the locked state, and then wakes all threads and tabs that wait for
    /// changes.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut EditorState) -> T) -> T {
        let result = change(&mut self.lock());
        self.notify_change();
        result
    }

    fn notify_change(&self) {
        self.wake.notify_all();
        self.changes.send_replace(());
    }

    /// Returns a channel that signals each change of the state.
    pub(super) fn subscribe(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Calls `find` now and after each change of the state, until it returns a value.
    pub(super) fn wait_for<T>(&self, mut find: impl FnMut(&mut EditorState) -> Option<T>) -> T {
        let mut state = self.lock();
        loop {
            if let Some(found) = find(&mut state) {
                return found;
            }
            state = self.wake.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Stops play, and cancels the running operation and all queries.
    pub(super) fn cancel(&self) {
        self.change(|state| {
            state.player.cancel();
            // Later queries need a token that is not cancelled, so a new one replaces this.
            std::mem::take(&mut state.cancel_queries).cancel();
        });
    }

    /// Polls the player until `termination` is cancelled and the remaining edits have been applied,
    /// or [`SHUTDOWN_GRACE_PERIOD`] has passed since the cancellation.
    pub(super) fn run_until(&self, termination: &CancelToken) -> Result {
        let mut last_announced = Instant::now();
        let mut terminated_at = None;
        let mut state = self.lock();
        loop {
            let is_progress_due = state.player.is_in_slow_operation()
                && last_announced.elapsed() >= PROGRESS_INTERVAL;
            if state.tick(&self.live)? || is_progress_due {
                last_announced = Instant::now();
                self.notify_change();
            }
            if termination.is_cancelled() {
                let has_waited_enough = terminated_at.get_or_insert_with(Instant::now).elapsed()
                    >= SHUTDOWN_GRACE_PERIOD;
                state.player.pause();
                let is_done =
                    !state.player.is_active() && self.pending_requests.load(Ordering::SeqCst) == 0;
                if is_done || has_waited_enough {
                    return Ok(());
                }
            }
            let wait =
                if state.player.is_active() { ACTIVE_POLL_INTERVAL } else { IDLE_POLL_INTERVAL };
            (state, _) =
                self.wake.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

impl EditorState {
    /// Collects a finished operation and starts the next one if it is due. Returns whether the tabs
    /// need an update.
    fn tick(&mut self, live: &LiveRenderer) -> Result<bool> {
        let has_finished = self.player.tick(Duration::ZERO)?;
        if has_finished {
            self.live_generation = live.latest().filter(|_| self.player.is_ahead());
            self.record_population();
            self.highlights.drop_if_for_another_rule(&self.player.snapshot);
        }
        self.player.interrupt_blocking_step();
        // A seek that would discard edits blocks the player's queue until the user confirms it. If
        // the request thread is waiting for a later operation, it cannot handle the user's answer,
        // so decline the seek.
        if self.player.unconfirmed.is_some() && self.player.has_caller_waiting() {
            self.player.resolve_confirmation(false);
        }
        // The player's notice reports either a save or an error. Here a save is reported in the
        // reply to its request instead, so any notice is an error.
        let Some(error) = self.player.notice.take() else { return Ok(has_finished) };
        self.set_notice(error, NoticeKind::Error);
        Ok(true)
    }

    /// Resets the notice, the highlights and the population history for a newly opened pattern.
    pub(super) fn reset_for_new_pattern(&mut self) {
        self.set_notice(self.origin.warnings.join("\n"), NoticeKind::Information);
        self.highlights.set_kind(HighlightKind::default_for(&self.player.snapshot.loaded));
        self.population_history = PopulationHistory::default();
        self.record_population();
    }

    fn set_notice(&mut self, text: String, kind: NoticeKind) {
        let is_error = matches!(kind, NoticeKind::Error);
        self.notice = Notice { text, is_error, number: self.notice.number + 1 };
    }

    fn record_population(&mut self) {
        let (generation, population, _) = self.displayed_stats();
        self.population_history.record(&generation, &population);
    }

    /// Returns the generation that is displayed, with its population and its bounding box.
    fn displayed_stats(&self) -> (Count, Count, Option<Bounds>) {
        let snapshot = &self.player.snapshot;
        match self.live_generation.as_deref() {
            Some(live) => (live.generation.clone(), live.population.clone(), live.bounds.clone()),
            None => (
                snapshot.pattern.generation(),
                snapshot.population.clone(),
                snapshot.bounds.clone(),
            ),
        }
    }

    /// Returns the values that any operation may change. `Status` in `page/state.js` documents
    /// them.
    pub(super) fn status(&self) -> Value {
        let player = &self.player;
        let snapshot = &player.snapshot;
        let (generation, population, bounds) = self.displayed_stats();
        let progress = player.is_in_slow_operation().then(|| {
            let (reached, goal) = player.progress();
            json!({
                "reached": reached.as_ref().map(Count::to_string),
                "goal": goal.map(Count::to_string),
            })
        });
        let unconfirmed_goal =
            player.unconfirmed.as_ref().and_then(|operation| player.goal_of(operation));
        json!({
            "revision": snapshot.revision,
            "first": snapshot.first_generation().to_string(),
            "generation": generation.to_string(),
            "population": population.to_string(),
            "bounds": area_json(bounds),
            "hasLiveBackground": snapshot.pattern.rule().has_live_background(&generation),
            "isPlaying": player.playing,
            "isBusy": player.is_active(),
            "speed": player.speed,
            "isDoubling": player.doubling_from.is_some(),
            "heldGoal": unconfirmed_goal.as_ref().map(Count::to_string),
            "progress": progress,
            "isUnsaved": snapshot.is_unsaved,
            "canUndo": snapshot.last_edit_generation.is_some(),
            "canRedo": snapshot.can_redo,
            "name": self.origin.name,
            "savedGeneration": self.origin.file.as_ref().map(|file| file.generation.to_string()),
            "notice": self.notice,
            "curve": self.population_history.samples,
            "highlights": self.highlights.status(snapshot),
        })
    }

    /// Returns the values that change only when a pattern is opened or its rule changes. `About` in
    /// `page/state.js` documents them.
    pub(super) fn about(&self, limits: &Limits) -> Value {
        let snapshot = &self.player.snapshot;
        let document = &snapshot.loaded.document;
        let rule = snapshot.pattern.rule();
        json!({
            "number": snapshot.pattern_id,
            "name": document.name(),
            "author": document.author(),
            "comments": document.comments(),
            "isMap": snapshot.loaded.is_map,
            "box": area_json(document.declared_box()),
            "rule": rule.to_string(),
            "grid": area_json(rule.bounds()),
            "colors": {"dark": Theme::Dark.colors_of(&rule), "light": Theme::Light.colors_of(&rule)},
            "mostBytes": limits.get(Limit::Bytes),
            // A viewport's zoom is an `i16`.
            "mostLevels": limits.get(Limit::Depth).min(i16::MAX as u64),
        })
    }
}
