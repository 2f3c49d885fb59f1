//! Runs many patterns in parallel until each has *settled* into still lifes, oscillators and
//! spaceships. The results come in the order of the patterns.

use super::settings::AnalysisSettings;
use super::{Analyzer, Outcome};
use crate::base::Result;
use crate::pattern::Pattern;

/// Settles each of `patterns` on all cores: [`Analyzer::settle_all`] with the default limits.
///
/// ```
/// use sparselife::analysis::{Outcome, settle_all};
/// use sparselife::Pattern;
///
/// let methuselahs = [Pattern::open("patterns/r-pentomino.rle")?, Pattern::open("patterns/acorn.rle")?];
/// let mut lifespans = Vec::new();
/// for outcome in settle_all(methuselahs) {
///     if let Outcome::Settled(ash) = outcome? {
///         lifespans.push(ash.lifespan());
///     }
/// }
/// assert_eq!(lifespans, [1103, 5206]);
/// # Ok::<(), sparselife::Error>(())
/// ```
pub fn settle_all(
    patterns: impl IntoIterator<Item = impl Into<Pattern>>,
) -> impl Iterator<Item = Result<Outcome>> {
    Analyzer::new().settle_all(patterns)
}

impl Analyzer {
    /// Calls [`settle`](Self::settle) on each of `patterns` in parallel, and returns the results in
    /// the same order.
    ///
    /// It reads the patterns, shares the threads and the budget, and reports errors in the same way
    /// as [`UniverseBuilder::advance_all`](crate::UniverseBuilder::advance_all). If you need only
    /// the total count of each object, a [`Search`](super::Search) is several times as fast.
    ///
    /// See [`settle_all`](super::settle_all()) for an example.
    pub fn settle_all<Patterns>(
        &self,
        patterns: Patterns,
    ) -> impl Iterator<Item = Result<Outcome>> + use<Patterns>
    where
        Patterns: IntoIterator<Item: Into<Pattern>>,
    {
        let settings = self.settings.clone();
        let options = settings.engines.clone().budget(settings.budget.clone());
        // The outer closure builds the function that settles one pattern. Its `engines` are the
        // options to run with, which say how many threads and how much of the budget it may use.
        let batch = options.for_each_in_order(patterns.into_iter().map(Into::into), |engines| {
            let budget = engines.chosen_budget().clone();
            let analyzer =
                Self { settings: AnalysisSettings { budget, engines, ..settings.clone() } };
            move |pattern: &Pattern| analyzer.settle(pattern)
        });
        batch.map(|(_pattern, outcome)| outcome)
    }
}
