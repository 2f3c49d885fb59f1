//! [`Analyzer`], the public entry point to the analyses.
//!
//! Each method checks that it supports the pattern's rule, and passes the live cells to the module
//! that does the work. *Markings* are the extra states with which History and Super rules (the
//! *marked* rules) annotate cells. They are removed before an analysis, and put back in the
//! patterns that it returns.
//!
//! The helpers take an `action`, a word such as `"settled"` that names the analysis in an error
//! message: "a pattern cannot be settled".

use super::report::{Ash, Identity, Outcome};
use super::settings::AnalysisSettings;
use super::{
    Description, Growth, Inventory, components, describe, growth, identify, inventory, settle,
};
use crate::base::{Budget, Error, ErrorKind, Limits, Result};
use crate::pattern::{Pattern, SetOperation};
use crate::rule::Rule;

/// Describes, identifies, settles, explains and splits patterns, within limits that you set. Many
/// threads can share one analyzer.
///
/// Two-state rules support every analysis. So do History and Super rules, which add *markings*:
/// extra states that annotate cells. An analysis examines only the live cells, but the patterns
/// that it returns have their markings. A boundary cell (state 6) is an error, because it would
/// change how the live cells evolve.
///
/// Other rules with more than two states, or with a longer range, support only
/// [`describe`](Self::describe), [`identify`](Self::identify),
/// [`confirm_period`](Self::confirm_period), [`components`](Self::components) and, on a finite
/// grid, [`settle`](Self::settle). The other methods return an error that names the rule.
///
/// ```
/// use sparselife::analysis::{Analyzer, Outcome};
/// use sparselife::{Pattern, Rule};
///
/// let r_pentomino = Pattern::from_cells(Rule::LIFE, [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)])?;
/// let outcome = Analyzer::new().generations(1000).settle(&r_pentomino)?;
/// assert!(matches!(outcome, Outcome::Undecided(_)));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Analyzer {
    pub(super) settings: AnalysisSettings,
}

impl Analyzer {
    /// Creates an analyzer that gives up after a million generations, or once a pattern has gained
    /// a million cells.
    pub fn new() -> Self {
        Self { settings: AnalysisSettings::new() }
    }

    /// Sets the generation limit. An analysis gives up on a pattern that has not repeated or
    /// settled by then.
    ///
    /// [`settle`](Self::settle) skips long stretches in which ships only travel, and those do not
    /// count. [`describe`](Self::describe) has lower limits of its own unless this is set.
    #[must_use]
    pub fn generations(self, generations: u64) -> Self {
        Self {
            settings: AnalysisSettings {
                generations,
                are_generations_chosen: true,
                ..self.settings
            },
        }
    }

    /// Sets the growth limit. An analysis gives up when it finds that the population has risen by
    /// more than `cells`.
    #[must_use]
    pub fn growth(self, cells: u64) -> Self {
        Self { settings: AnalysisSettings { growth: cells, ..self.settings } }
    }

    /// Sets the size limits for the patterns and lists of cells that an analysis builds.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { settings: AnalysisSettings { limits, ..self.settings } }
    }

    /// Sets the time and memory that each call may use. A timeout covers the whole call.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { settings: AnalysisSettings { budget, ..self.settings } }
    }

    /// Runs large patterns on at most this many threads, as
    /// [`UniverseBuilder::threads`](crate::UniverseBuilder::threads) does.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self {
            settings: AnalysisSettings {
                engines: self.settings.engines.threads(threads),
                ..self.settings
            },
        }
    }

    /// Classifies `pattern` as an object with its [`Statistics`](super::Statistics), a gun or a
    /// puffer, or a pattern that settles. It tries the other analyses over longer and longer runs,
    /// so a small pattern is answered at once. Every answer is proved, as it is in those analyses.
    ///
    /// The default limits count work and not time, so the result is the same on any machine. It
    /// gives up after 100,000 generations (fewer if the cells are widely scattered), or once the
    /// populations of all generations so far add up to about 2^28. Setting
    /// [`generations`](Self::generations) replaces those limits.
    ///
    /// See [`describe`](super::describe()) for an example.
    ///
    /// # Errors
    /// As [`identify`](Self::identify).
    pub fn describe(&self, pattern: &Pattern) -> Result<Description> {
        reject_strip(&pattern.rule(), "described")?;
        let settings = self.settings.started();
        let mut description =
            describe::describe(&settings, &pattern.without_markings("described")?)?;
        if let Description::Settles(ash) = &mut description {
            add_markings(ash, pattern, &settings)?;
        }
        Ok(description)
    }

    /// Finds whether `pattern` as a whole is periodic, becomes periodic later, or dies.
    ///
    /// A repeat is confirmed cell for cell. If the pattern repeats, the run is a few times longer
    /// than the time to its first repeat. The run is never longer than three times the generation
    /// limit. Of a run of n generations, only about √n are examined.
    ///
    /// On a finite grid, the cells must come back in the same place. On the plane, a small gun or
    /// puffer is soon proved never to repeat, and gives [`Identity::Undecided`] with
    /// [`Cutoff::Endless`](super::Cutoff::Endless).
    ///
    /// See [`identify`](super::identify()) for an example.
    ///
    /// # Errors
    /// If the grid is an endless strip, a [size limit](Self::limits) is exceeded, or the budget
    /// runs out. Reaching the generation or growth limit is not an error: it gives
    /// [`Identity::Undecided`].
    pub fn identify(&self, pattern: &Pattern) -> Result<Identity> {
        reject_strip(&pattern.rule(), "identified")?;
        identify::identify(&self.settings.started(), &pattern.without_markings("identified")?)
    }

    /// Checks whether `pattern` repeats after `period` generations. If so, finds its least period,
    /// which divides `period`. This advances the pattern only a few times, by many generations at
    /// once, so it suits engineered patterns whose period is known. The limits on generations and
    /// growth do not apply.
    ///
    /// A pattern that does not repeat after `period` gives [`Identity::Undecided`], with
    /// [`Cutoff::Period`](super::Cutoff::Period).
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::analysis::{Analyzer, Identity};
    ///
    /// let pulsar = Pattern::open("patterns/pulsar.rle")?;
    /// let identity = Analyzer::new().confirm_period(&pulsar, 300)?;
    /// assert!(matches!(identity, Identity::Periodic(object) if object.period() == 3));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `period` is 0, or as [`identify`](Self::identify).
    pub fn confirm_period(&self, pattern: &Pattern, period: u64) -> Result<Identity> {
        reject_strip(&pattern.rule(), "identified")?;
        if period == 0 {
            return Err(Error::new(ErrorKind::Invalid, "a period must be at least 1"));
        }
        identify::confirm_period(
            &self.settings.started(),
            &pattern.without_markings("identified")?,
            period,
        )
    }

    /// Lists each object in the current generation of `pattern`, with its position, phase and
    /// direction, and the cells that are left over.
    ///
    /// An object is a part that repeats when it is run alone, with a period up to 512. It may be
    /// about to hit another. See [`Inventory`] for an example.
    ///
    /// # Errors
    /// If the grid is bounded, or as [`settle`](Self::settle).
    pub fn objects(&self, pattern: &Pattern) -> Result<Inventory> {
        let settings = self.settings.started();
        let mut inventory = inventory::list_objects(
            &settings,
            &live_on_the_plane(pattern, "divided into objects")?,
        )?;
        if pattern.rule().is_marked() {
            // The intersection gives the leftover cells the states that they have in `pattern`.
            inventory.rest = pattern.combined(
                &inventory.rest,
                SetOperation::Intersection,
                &settings.allowance(),
            )?;
        }
        Ok(inventory)
    }

    /// Returns `pattern` as it was `generations` ago, by tracing its objects backward. Markings
    /// stay where they are. Fails unless the pattern is made of objects that did not interact in
    /// that time.
    pub(crate) fn rewind(&self, pattern: &Pattern, generations: u64) -> Result<Pattern> {
        let settings = self.settings.started();
        let live = live_on_the_plane(pattern, "rewound")?;
        let earlier = inventory::rewind(&settings, &live, generations)?;
        if !pattern.rule().is_marked() {
            return Ok(earlier);
        }
        let markings = pattern.combined(&live, SetOperation::Difference, &settings.allowance())?;
        earlier.combined(&markings, SetOperation::Union, &settings.allowance())
    }

    /// Runs `pattern` until only still lifes, oscillators and ships that never meet remain.
    ///
    /// [`Outcome::Settled`] is a proof: every object repeats when it is alone, and none disturbs
    /// another at any later time. The cost is about that of running the pattern for a little more
    /// than its lifespan, plus a few passes over the cells that remain.
    ///
    /// On a finite grid, the lifespan is the time until the whole grid enters a
    /// [cycle](super::Ash::cycle).
    ///
    /// See [`Ash`] for an example.
    ///
    /// # Errors
    /// If the grid is an endless strip, the pattern is more than 2^60 cells across, a [size
    /// limit](Self::limits) is exceeded, or the budget runs out. Reaching the generation or growth
    /// limit is not an error: it gives [`Outcome::Undecided`].
    pub fn settle(&self, pattern: &Pattern) -> Result<Outcome> {
        reject_strip(&pattern.rule(), "settled")?;
        let settings = self.settings.started();
        let live = match pattern.rule().is_finite() {
            true => pattern.without_markings("settled")?,
            false => live_on_the_plane(pattern, "settled")?,
        };
        let mut outcome = settle::settle(&settings, &live)?;
        if let Outcome::Settled(ash) = &mut outcome {
            add_markings(ash, pattern, &settings)?;
        }
        Ok(outcome)
    }

    /// Runs `pattern` until it is proved to consist of sources (guns, puffers or rakes), their
    /// output, and ash (debris that has settled).
    ///
    /// [`Growth::Linear`] is a proof that the pattern goes on in that way forever. The proof is
    /// attempted at doubling intervals. It succeeds once the sources have run for several periods
    /// and are clear of the ash.
    ///
    /// See [`GrowthSource`](super::GrowthSource) for an example.
    ///
    /// # Errors
    /// If the grid is bounded, or as [`settle`](Self::settle).
    pub fn explain_growth(&self, pattern: &Pattern) -> Result<Growth> {
        growth::explain(&self.settings.started(), &live_on_the_plane(pattern, "explained")?)
    }

    /// Splits `pattern` into parts, in the reading order of their first cells. Two cells are in
    /// one part if they are at most `reach` apart in both x and y, so 1 joins cells that touch and
    /// 2 those that share a neighbor. Cells also touch across the joined edges of a grid.
    ///
    /// The parts hold only live cells, and keep their states, position, rule and generation. The
    /// cost is proportional to the population times the reach.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::analysis::Analyzer;
    ///
    /// let bi_block: Pattern = "2ob2o$2ob2o!".parse()?; // Two blocks, one dead column apart.
    /// assert_eq!(Analyzer::new().components(&bi_block, 1)?.len(), 2);
    /// assert_eq!(Analyzer::new().components(&bi_block, 2)?.len(), 1);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell is beyond `i64`, there are more than [`Limit::Cells`](crate::Limit::Cells), the
    /// budget runs out, or the reach is more than 1 on a grid with joined edges.
    pub fn components(&self, pattern: &Pattern, reach: u64) -> Result<Vec<Pattern>> {
        components::components(&self.settings.started(), pattern, reach)
    }
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::new()
    }
}

/// Under a History or Super rule, replaces the pattern of `ash` with one that has markings, by
/// running `start` to the same generation.
fn add_markings(ash: &mut Ash, start: &Pattern, settings: &AnalysisSettings) -> Result<()> {
    if start.rule().is_marked() {
        let mut universe = settings.universe(start)?;
        universe.advance_to(ash.pattern.generation())?;
        ash.pattern = settings.snapshot(&universe)?;
    }
    Ok(())
}

/// Returns the live cells of `pattern`. Fails unless they follow a two-state rule on the unbounded
/// plane.
fn live_on_the_plane(pattern: &Pattern, action: &str) -> Result<Pattern> {
    require_unbounded(&pattern.rule(), action)?;
    let live = pattern.without_markings(action)?;
    live.rule().require_two_states(&format!("a pattern that is to be {action}"))?;
    Ok(live)
}

/// Fails if the grid is an endless strip, which is bounded in one direction only.
fn reject_strip(rule: &Rule, action: &str) -> Result<()> {
    // A strip is the only grid that is bounded and not finite.
    if rule.is_finite() { Ok(()) } else { require_unbounded(rule, action) }
}

/// Fails if `rule` has a bounded grid. `action` names the analysis in the error message, as in
/// "cannot be settled".
pub(crate) fn require_unbounded(rule: &Rule, action: &str) -> Result<()> {
    if !rule.grid().is_bounded() {
        return Ok(());
    }
    let cause = format!(
        "a pattern cannot be {action} on the bounded grid of {rule}, because objects are defined on \
         the open plane, where ships can escape; use the rule without its grid"
    );
    Err(Error::new(ErrorKind::Unsupported, cause))
}
