//! Settling any number of patterns on all cores.

use super::settings::Settings;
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
    /// Gives what [`settle`](Self::settle) gives for each of `patterns`, in their order.
    ///
    /// It takes the patterns, shares the threads and the budget, and reports errors just as
    /// [`UniverseBuilder::advance_all`](crate::UniverseBuilder::advance_all) does. If only the totals of the objects
    /// are wanted, a [`Search`](super::Search) is several times as fast.
    pub fn settle_all<Patterns>(
        &self,
        patterns: Patterns,
    ) -> impl Iterator<Item = Result<Outcome>> + use<Patterns>
    where
        Patterns: IntoIterator<Item: Into<Pattern>>,
    {
        let settings = self.settings.clone();
        let options = settings.engines.clone().budget(settings.budget.clone());
        let batch = options.for_each_in_order(patterns.into_iter().map(Into::into), |engines| {
            let budget = engines.chosen_budget().clone();
            let analyzer = Self { settings: Settings { budget, engines, ..settings.clone() } };
            move |pattern: &Pattern| analyzer.settle(pattern)
        });
        batch.map(|(_, outcome)| outcome)
    }
}
