//! A progress bar on standard error, for runs long enough to need one.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use sparselife::analysis::Search;
use sparselife::{Budget, Count, Progress};

use crate::console;
use crate::report::with_commas;

/// The bar appears only after this long, so a short run never shows one.
const DELAY_BEFORE_SHOWING: Duration = Duration::from_millis(300);

/// The value of a full bar's position, which counts thousandths of the work.
const FULL_POSITION: u64 = 1000;

/// How often the bar is redrawn when there is no update.
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

/// A progress bar that is drawn once a run has lasted long enough, and cleared when dropped.
pub(crate) struct ProgressDisplay(Arc<OnceLock<ProgressBar>>);

impl ProgressDisplay {
    /// Creates a display for a run from generation `first` to `last`, which is `None` if the end is
    /// not known. Also returns `budget` with a callback that updates the display.
    pub(crate) fn for_generations(
        budget: Budget,
        first: Count,
        last: Option<Count>,
    ) -> (Budget, Self) {
        let since_first = move |generation: &Count| {
            generation.checked_sub(&first).unwrap_or_default().to_f64_lossy()
        };
        let total_generations = last.as_ref().map(&since_first);
        let describe = move |Progress { generation, memory, .. }: &Progress, _elapsed| {
            let fraction = total_generations.map_or(0.0, |total| since_first(generation) / total);
            let message =
                format!("generation {}, {}", with_commas(generation), HumanBytes(*memory));
            (fraction, message)
        };
        let (show, bar) = Self::new(total_generations.is_some(), describe);
        match show {
            Some(show) => (budget.on_progress(show), bar),
            None => (budget, bar),
        }
    }

    /// Creates a display for a search of soups (random patterns). Also returns `search` with a
    /// callback that updates the display.
    ///
    /// The search's census already holds `initial_soups` soups. `soups_to_add` is the number that
    /// the search will add, if that is known.
    pub(crate) fn for_soups(
        search: Search,
        initial_soups: u64,
        soups_to_add: Option<u64>,
    ) -> (Search, Self) {
        let (show, bar) = Self::new(soups_to_add.is_some(), move |&soups: &u64, elapsed| {
            let added = (soups - initial_soups) as f64;
            let fraction = soups_to_add.map_or(0.0, |total| added / total as f64);
            let per_second = (added / elapsed.as_secs_f64()) as u64;
            let [soups, per_second] = [soups, per_second].map(|count| with_commas(&count.into()));
            (fraction, format!("{soups} soups, {per_second} a second"))
        });
        match show {
            Some(show) => (search.on_progress(move |soups| show(&soups)), bar),
            None => (search, bar),
        }
    }

    /// Returns the callback that updates a new display, and the display. There is no callback
    /// unless standard error is a terminal.
    ///
    /// `describe` turns an update and the elapsed time into the fraction of the work that is done
    /// and a message. The fraction is shown only if `has_end`, which means that the total work is
    /// known.
    fn new<Update>(
        has_end: bool,
        describe: impl Fn(&Update, Duration) -> (f64, String) + Send + Sync + 'static,
    ) -> (Option<impl Fn(&Update) + Send + Sync + 'static>, Self) {
        let bar = Arc::new(OnceLock::new());
        let shared_bar = bar.clone();
        let start = Instant::now();
        let show = move |update: &Update| {
            if start.elapsed() >= DELAY_BEFORE_SHOWING {
                let (fraction, message) = describe(update, start.elapsed());
                let bar = shared_bar.get_or_init(|| start_drawing(has_end, start));
                bar.set_position((fraction * FULL_POSITION as f64) as u64);
                bar.set_message(message);
            }
        };
        (console::stderr_can_redraw().then_some(show), Self(bar))
    }

    /// Prints a warning on its own line, above the bar.
    pub(crate) fn warn(&self, message: impl Display) {
        self.suspend(|| console::warn(message));
    }

    /// Prints a non-fatal error on its own line, above the bar.
    pub(crate) fn error(&self, message: impl Display) {
        self.suspend(|| console::error(message));
    }

    /// Hides the bar, if it is showing, while `print` runs.
    fn suspend(&self, print: impl FnOnce()) {
        match self.0.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

/// Starts to draw a bar, or a spinner if the work has no known end. Its clock counts from `start`.
fn start_drawing(has_end: bool, start: Instant) -> ProgressBar {
    let template = match has_end {
        true => "{elapsed_precise} [{bar:24}] {percent:>3}% {wide_msg}",
        false => "{elapsed_precise} {spinner} {wide_msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    let bar = ProgressBar::new(FULL_POSITION).with_style(style.progress_chars("=> "));
    let bar = bar.with_elapsed(start.elapsed());
    // One HashLife jump can take minutes with no update, and the clock must keep running.
    bar.enable_steady_tick(REDRAW_INTERVAL);
    bar
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        if let Some(bar) = self.0.get() {
            bar.finish_and_clear();
        }
    }
}
