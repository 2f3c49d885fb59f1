//! The front door to the analyses.

use super::report::{Ash, Identity, Outcome};
use super::settings::Settings;
use super::{
    Description, Growth, Inventory, components, describe, growth, identify, inventory, settle,
};
use crate::base::{Budget, Error, ErrorKind, Limits, Result};
use crate::pattern::{Pattern, SetOperation};
use crate::rule::Rule;

/// Describes, identifies, settles, explains and splits patterns, within limits. One can serve many threads at once.
///
/// Under History and Super it looks at the live cells, and a pattern in its answer has the markings too. It
/// refuses a boundary (state 6), which would change their future. Under the other rules of more than two states,
/// or of a longer range, it can [`describe`](Self::describe), [`identify`](Self::identify),
/// [confirm a period](Self::confirm_period), split into
/// [`components`](Self::components), and [`settle`](Self::settle) on a finite grid; it refuses the rest by name.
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
    pub(super) settings: Settings,
}

impl Analyzer {
    /// Gives up after a million generations, or once a pattern has gained a million cells.
    pub fn new() -> Self {
        Self { settings: Settings::new() }
    }

    /// Gives up on a pattern that has not repeated or settled after this many generations.
    ///
    /// [`settle`](Self::settle) leaps over long stretches in which ships only travel, and those do
    /// not count. [`describe`](Self::describe) has lower limits of its own until this is set.
    #[must_use]
    pub fn generations(self, generations: u64) -> Self {
        Self { settings: Settings { generations, are_generations_chosen: true, ..self.settings } }
    }

    /// Gives up on a pattern that is seen with this many more cells than it began with.
    #[must_use]
    pub fn growth(self, cells: u64) -> Self {
        Self { settings: Settings { growth: cells, ..self.settings } }
    }

    /// Bounds the patterns and lists of cells that are built along the way.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { settings: Settings { limits, ..self.settings } }
    }

    /// Sets the time and memory that each call may use. A timeout covers the whole call.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { settings: Settings { budget, ..self.settings } }
    }

    /// Runs large patterns on at most this many threads, as
    /// [`UniverseBuilder::threads`](crate::UniverseBuilder::threads) does.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self {
            settings: Settings { engines: self.settings.engines.threads(threads), ..self.settings },
        }
    }

    /// Says what `pattern` is: an object with its [`Statistics`](super::Statistics), a gun or a puffer, or
    /// something that settles. It tries the other analyses over longer and longer runs, so a small pattern is
    /// answered at once, and each answer is proved as theirs are.
    ///
    /// Its effort is bounded, by counting and not by the clock. It gives up after 100,000 generations, or sooner
    /// if the cells are widely scattered, or once the populations of the generations so far add up to about 2^28.
    /// Setting [`generations`](Self::generations) replaces those limits.
    ///
    /// # Errors
    /// As [`identify`](Self::identify).
    pub fn describe(&self, pattern: &Pattern) -> Result<Description> {
        refuse_strip(&pattern.rule(), "described")?;
        let settings = self.settings.started();
        let mut description = describe::describe(&settings, &pattern.live_part("described")?)?;
        if let Description::Settles(ash) = &mut description {
            add_markings(ash, pattern, &settings)?;
        }
        Ok(description)
    }

    /// Finds whether `pattern`, taken whole, repeats: at once, after a while, or not at all.
    ///
    /// A repeat is confirmed cell for cell. The pattern is run for a few times as long as it takes
    /// to repeat, or at most three times the generation limit, but is looked at in only about the
    /// square root of those generations.
    ///
    /// On a finite grid, the cells must come back in place. A small gun or puffer is soon proved never to
    /// repeat, and is [`Identity::Undecided`] with [`Cutoff::Endless`](super::Cutoff::Endless).
    ///
    /// # Errors
    /// If the grid is an endless strip, a limit is passed, or the budget runs out.
    pub fn identify(&self, pattern: &Pattern) -> Result<Identity> {
        refuse_strip(&pattern.rule(), "identified")?;
        identify::identify(&self.settings.started(), &pattern.live_part("identified")?)
    }

    /// Finds whether `pattern` is back after `period` generations and, if so, its least period, which divides
    /// that. It takes a few long jumps, so it suits engineered patterns whose period is known. The limits on
    /// generations and growth do not apply.
    ///
    /// A pattern that is not back is [`Identity::Undecided`], with [`Cutoff::Period`](super::Cutoff::Period).
    ///
    /// # Errors
    /// If `period` is 0, or as [`identify`](Self::identify).
    pub fn confirm_period(&self, pattern: &Pattern, period: u64) -> Result<Identity> {
        refuse_strip(&pattern.rule(), "identified")?;
        if period == 0 {
            return Err(Error::new(ErrorKind::Invalid, "a period must be at least 1"));
        }
        identify::confirm_period(
            &self.settings.started(),
            &pattern.live_part("identified")?,
            period,
        )
    }

    /// Each object of `pattern` as it stands, with its place, phase and heading, and the cells that are left
    /// over. An object repeats when it is alone, with a period up to 512, but may be about to hit another.
    ///
    /// # Errors
    /// If the grid is bounded, or as [`settle`](Self::settle).
    pub fn objects(&self, pattern: &Pattern) -> Result<Inventory> {
        let settings = self.settings.started();
        let mut inventory =
            inventory::take(&settings, &live_on_the_plane(pattern, "divided into objects")?)?;
        if pattern.rule().is_marked() {
            inventory.rest = pattern.combined(
                &inventory.rest,
                SetOperation::Intersection,
                &settings.allowance(),
            )?;
        }
        Ok(inventory)
    }

    /// Any markings stay where they are.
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
    /// another at any later time. The cost is about that of running the pattern for a little
    /// more than its lifespan, and a few passes over the cells that remain.
    ///
    /// On a finite grid it finds the transient, as the lifespan, and the [cycle](super::Ash::cycle).
    ///
    /// # Errors
    /// If the grid is an endless strip, the pattern is more than 2^60 cells across, a limit is passed, or
    /// the budget runs out.
    pub fn settle(&self, pattern: &Pattern) -> Result<Outcome> {
        refuse_strip(&pattern.rule(), "settled")?;
        let settings = self.settings.started();
        let live = match pattern.rule().is_finite() {
            true => pattern.live_part("settled")?,
            false => live_on_the_plane(pattern, "settled")?,
        };
        let mut outcome = settle::settle(&settings, &live)?;
        if let Outcome::Settled(ash) = &mut outcome {
            add_markings(ash, pattern, &settings)?;
        }
        Ok(outcome)
    }

    /// Runs `pattern` until it is proved to be guns, puffers or rakes, what they emit, and ash.
    ///
    /// [`Growth::Linear`] is a proof, as [`Outcome::Settled`] is. It is tried for at doubling
    /// intervals, and comes once the sources have run for some periods and are clear of the ash.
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
    /// The parts are of live cells, and keep their states, position, rule and generation. Costs the population times the reach.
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

/// Gives the `ash` of the live cells of `start` the markings that a History or Super run would leave.
fn add_markings(ash: &mut Ash, start: &Pattern, settings: &Settings) -> Result<()> {
    if start.rule().is_marked() {
        let mut universe = settings.universe(start)?;
        universe.advance_to(ash.pattern.generation())?;
        ash.pattern = settings.snapshot(&universe)?;
    }
    Ok(())
}

/// The live cells of `pattern`, for an analysis that is defined only under two-state rules on the open plane.
fn live_on_the_plane(pattern: &Pattern, done: &str) -> Result<Pattern> {
    require_unbounded(&pattern.rule(), done)?;
    let live = pattern.live_part(done)?;
    live.rule().require_two_states(&format!("a pattern that is to be {done}"))?;
    Ok(live)
}

fn refuse_strip(rule: &Rule, done: &str) -> Result<()> {
    if rule.is_finite() { Ok(()) } else { require_unbounded(rule, done) }
}

pub(crate) fn require_unbounded(rule: &Rule, done: &str) -> Result<()> {
    if !rule.grid().is_bounded() {
        return Ok(());
    }
    let cause = format!(
        "a pattern cannot be {done} on the bounded grid of {rule}, because objects are defined on \
         the open plane, where ships can escape; use the rule without its grid"
    );
    Err(Error::new(ErrorKind::Unsupported, cause))
}
