//! A progress bar on standard error, for runs long enough to need one.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use sparselife::analysis::Search;
use sparselife::{Budget, Count, Progress};

use crate::console;
use crate::report::grouped;

/// A run shorter than this never makes a bar.
const PATIENCE: Duration = Duration::from_millis(300);

const STEPS: u64 = 1000;

/// Clears the bar when it is dropped.
pub(crate) struct Bar(Arc<OnceLock<ProgressBar>>);

impl Bar {
    /// Has `budget` show its progress from generation `first`, towards `last` if that is known.
    pub(crate) fn attach(budget: Budget, first: Count, last: Option<Count>) -> (Budget, Self) {
        let since_first = move |generation: &Count| {
            generation.checked_sub(&first).unwrap_or_default().to_f64_lossy()
        };
        let length = last.as_ref().map(&since_first);
        let (show, bar) =
            Self::new(length.is_some(), move |Progress { generation, memory, .. }, _| {
                let share = length.map_or(0.0, |length| since_first(generation) / length);
                (share, format!("generation {}, {}", grouped(generation), HumanBytes(*memory)))
            });
        match show {
            Some(show) => (budget.on_progress(show), bar),
            None => (budget, bar),
        }
    }

    /// Has `search` show its progress from a census of `first` soups to one with so many `more`, if that is known.
    pub(crate) fn follow(search: Search, first: u64, more: Option<u64>) -> (Search, Self) {
        let (show, bar) = Self::new(more.is_some(), move |&soups: &u64, elapsed| {
            let added = (soups - first) as f64;
            let [soups, pace] =
                [soups, (added / elapsed.as_secs_f64()) as u64].map(|it| grouped(&it.into()));
            (
                more.map_or(0.0, |more| added / more as f64),
                format!("{soups} soups, {pace} a second"),
            )
        });
        match show {
            Some(show) => (search.on_progress(move |soups| show(&soups)), bar),
            None => (search, bar),
        }
    }

    /// A bar and, on a terminal, what updates it. `describe` gives the share that is done, and a message.
    fn new<News>(
        has_end: bool,
        describe: impl Fn(&News, Duration) -> (f64, String) + Send + Sync + 'static,
    ) -> (Option<impl Fn(&News) + Send + Sync + 'static>, Self) {
        let bar = Arc::new(OnceLock::new());
        let (shared, start) = (bar.clone(), Instant::now());
        let show = move |news: &News| {
            if start.elapsed() >= PATIENCE {
                let (share, message) = describe(news, start.elapsed());
                let bar = shared.get_or_init(|| draw(has_end, start));
                bar.set_position((share * STEPS as f64) as u64);
                bar.set_message(message);
            }
        };
        (console::stderr_is_a_screen().then_some(show), Self(bar))
    }

    /// Warns on a line of its own, above the bar.
    pub(crate) fn warn(&self, message: impl Display) {
        self.suspend(|| console::warn(message));
    }

    /// The same, for an error that does not end the command.
    pub(crate) fn error(&self, message: impl Display) {
        self.suspend(|| console::error(message));
    }

    fn suspend(&self, print: impl FnOnce()) {
        match self.0.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

fn draw(has_end: bool, start: Instant) -> ProgressBar {
    let template = match has_end {
        true => "{elapsed_precise} [{bar:24}] {percent:>3}% {wide_msg}",
        false => "{elapsed_precise} {spinner} {wide_msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    let bar = ProgressBar::new(STEPS).with_style(style.progress_chars("=> "));
    let bar = bar.with_elapsed(start.elapsed());
    // One step of HashLife can take minutes, and the clock should go on meanwhile.
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some(bar) = self.0.get() {
            bar.finish_and_clear();
        }
    }
}
