//! A progress bar on standard error, for runs long enough to need one.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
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
    /// Off a terminal it shows nothing.
    pub(crate) fn attach(budget: Budget, first: Count, last: Option<Count>) -> (Budget, Self) {
        let bar = Arc::new(OnceLock::new());
        if !console::stderr_is_a_screen() {
            return (budget, Self(bar));
        }
        let (shared, start) = (bar.clone(), Instant::now());
        let since_first = move |generation: &Count| {
            generation.checked_sub(&first).unwrap_or_default().to_f64_lossy()
        };
        let length = last.as_ref().map(&since_first);
        let budget = budget.on_progress(move |Progress { generation, memory, .. }| {
            if start.elapsed() < PATIENCE {
                return;
            }
            let bar = shared.get_or_init(|| draw(length.is_some(), start));
            let share = length.map_or(0.0, |length| since_first(generation) / length);
            bar.set_position((share * STEPS as f64) as u64);
            bar.set_message(format!("generation {}, {}", grouped(generation), HumanBytes(*memory)));
        });
        (budget, Self(bar))
    }

    /// Warns on a line of its own, above the bar.
    pub(crate) fn warn(&self, message: impl Display) {
        match self.0.get() {
            Some(bar) => bar.suspend(|| console::warn(message)),
            None => console::warn(message),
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
