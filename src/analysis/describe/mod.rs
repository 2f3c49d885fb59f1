//! Classifies a pattern, by trying the other analyses over longer and longer runs.
//!
//! Each round starts by extending a *trial run* to about four times as many generations as before.
//! The trial run counts the cells that it steps, and stops early if that count reaches a limit.
//! Two analyses are then tried, for as many generations as the trial run reached: `identify` looks
//! for a period of the whole pattern, and `settle` for *ash*, which is objects that never interact
//! again. Last, one attempt is made to prove that the pattern grows forever.
//!
//! So all the rounds together cost only a few times as much as the last. No clock is involved, so
//! the point at which they give up depends only on the pattern.

mod report;
mod rule_range;
mod statistics;
mod symmetry;

use num_integer::gcd;
pub use report::Description;
pub use statistics::Statistics;

use super::growth::{FIRST_ATTEMPT_GENERATIONS, onset_and_sources, prove_endless};
use super::identify::{confirm_period, identify};
use super::object::Object;
use super::report::{Ash, Cutoff, Identity, Outcome, Undecided};
use super::scene::MAX_TIME;
use super::settings::{AnalysisSettings, MAX_EXTENT, width_plus_height};
use super::settle::settle;
use crate::base::{Result, Velocity};
use crate::pattern::Pattern;

/// The generation limit, unless the user sets one.
const DEFAULT_MAX_GENERATIONS: u64 = 100_000;

/// The limit on the sum of the populations of all generations, unless the user sets a generation
/// limit.
const DEFAULT_MAX_CELLS_STEPPED: u64 = 1 << 28;

/// The default limit on the quadtree nodes in all the snapshots that one `identify` takes.
const DEFAULT_MAX_NODES_COPIED: u64 = 1 << 18;

/// The lowest level of the nodes that count toward [`DEFAULT_MAX_NODES_COPIED`].
const MIN_COUNTED_LEVEL: u32 = 6;

/// Stepping a cell costs about this many times as much under a rule that is not two-state.
const OTHER_RULE_COST_FACTOR: u64 = 8;

/// The generations of the first round.
const FIRST_ROUND_GENERATIONS: u64 = 64;

/// The limits on cells stepped and nodes copied never end a run before this many generations,
/// because `identify` always looks this far. It is also the trial run's usual minimum stride.
const MIN_GENERATIONS: u64 = 8;

/// The number of cells that one proof or measurement may always step, summed over generations.
/// These step a list of cells, which is slower than an engine.
const MIN_PROOF_QUOTA: u64 = 1 << 23;

/// The cells that one proof or measurement may step for each generation of the limit, if that comes
/// to more than [`MIN_PROOF_QUOTA`].
const PROOF_QUOTA_PER_GENERATION: u64 = 64;

/// A proof steps the whole pattern for at least about this many generations.
const MIN_PROOF_GENERATIONS: u64 = 64;

/// The analyses may let the pattern gain as many cells as the trial run's peak population, plus
/// this many.
const PEAK_MARGIN_CELLS: u64 = 4096;

/// The trial run, which goes ahead of the analyses and sets their limits.
struct TrialRun<'a> {
    settings: &'a AnalysisSettings,
    start: &'a Pattern,
    /// The pattern after `time` generations.
    now: Pattern,
    time: u64,
    /// The generation limit.
    generation_limit: u64,
    /// How many more cells the run may step.
    cells_left: u64,
    /// The highest population seen so far.
    peak_population: u64,
}

/// Classifies `start`. It must have no markings, which are the extra states of History and Super
/// rules.
pub(super) fn describe(settings: &AnalysisSettings, start: &Pattern) -> Result<Description> {
    let (generation_limit, cells_left) = match settings.are_generations_chosen {
        true => (settings.generations.min(MAX_TIME as u64), u64::MAX),
        false => (default_generation_limit(start), DEFAULT_MAX_CELLS_STEPPED),
    };
    let peak_population = start.population().saturating_u64();
    let mut run = TrialRun {
        settings,
        start,
        now: start.clone(),
        time: 0,
        generation_limit,
        cells_left,
        peak_population,
    };
    let mut goal = FIRST_ROUND_GENERATIONS;
    loop {
        let size_before = width_plus_height(&run.now);
        let cutoff = run.advance_to(goal)?;
        let has_spread = width_plus_height(&run.now) > size_before;
        if let Some(description) = run.decide(has_spread)? {
            return Ok(description);
        }
        if let Some(cutoff) = cutoff {
            let generations = run.time.into();
            let population = run.now.population();
            return Ok(Description::Undecided(Undecided { cutoff, generations, population }));
        }
        // The proof of growth may fail in one phase of a gun and succeed in another. The 2 is added
        // because an exact factor of four could reach the same phase in every round.
        goal = 4 * goal + 2;
    }
}

/// Returns the default generation limit for `start`, which is lower if its cells are widely
/// scattered.
///
/// `identify` takes about as many snapshots as the square root of the limit. For many ships that
/// are far apart, those snapshots cost much more than the run does.
fn default_generation_limit(start: &Pattern) -> u64 {
    // Count the nonempty nodes at `MIN_COUNTED_LEVEL` and above.
    let count_in_node = |level, quadrants: [&u64; 4]| {
        let below = quadrants.into_iter().fold(0, |sum, count| count.saturating_add(sum));
        // A node counts as 1 unless it is empty.
        let own = below.min(1);
        if level <= MIN_COUNTED_LEVEL { own } else { below.saturating_add(own) }
    };
    let count_in_leaf = |cell_bits: u64| cell_bits.min(1);
    let nodes = start.tree().fold(count_in_leaf, count_in_node);
    let max_snapshots = DEFAULT_MAX_NODES_COPIED / nodes.max(1);
    max_snapshots.pow(2).clamp(MIN_GENERATIONS, DEFAULT_MAX_GENERATIONS)
}

impl TrialRun<'_> {
    /// Advances to the time `goal`, or until a limit is reached. Returns that limit, if any.
    fn advance_to(&mut self, goal: u64) -> Result<Option<Cutoff>> {
        let rule = self.start.rule();
        let max_population = self.settings.max_population(self.start);
        let cost_factor = if rule.is_two_state() { 1 } else { OTHER_RULE_COST_FACTOR };
        // Even a lone cell has a whole neighborhood, which under Larger than Life may be a million
        // cells.
        let neighborhood_cells = (2 * rule.reach() + 1).pow(2);
        let mut universe = self.settings.universe(&self.now)?;
        let cutoff = loop {
            let population = universe.population();
            if population > max_population {
                break Some(Cutoff::Growth);
            }
            let population = population.saturating_u64();
            self.peak_population = self.peak_population.max(population);
            if self.time == self.generation_limit
                || (self.cells_left == 0 && self.time >= MIN_GENERATIONS)
            {
                break Some(Cutoff::Generations);
            }
            if self.time == goal {
                break None;
            }
            // Advance a little at a time, to notice explosive growth before it is far past the
            // limit.
            let remaining = goal.min(self.generation_limit) - self.time;
            let stride = (self.time / 8).max(MIN_GENERATIONS).min(remaining);
            universe.advance(stride)?;
            self.time += stride;
            if !self.settings.are_generations_chosen {
                let cells = population
                    .saturating_add(neighborhood_cells)
                    .saturating_mul(cost_factor * stride);
                self.cells_left = self.cells_left.saturating_sub(cells);
            }
        };
        self.now = self.settings.snapshot(&universe)?;
        Ok(cutoff)
    }

    /// Tries each analysis on the generations so far, and returns the first description that is
    /// proved. Growth is tried only if the bounding box `has_spread` in this round.
    fn decide(&self, has_spread: bool) -> Result<Option<Description>> {
        // `identify` runs past its generation limit, which is very costly for explosive growth, so
        // cap `growth`, the cells that the pattern may gain, near the peak population so far. The
        // margin allows for higher populations in the generations that the trial run did not
        // sample.
        let growth =
            self.settings.growth.min(self.peak_population.saturating_add(PEAK_MARGIN_CELLS));
        let round = AnalysisSettings { generations: self.time, growth, ..self.settings.clone() };
        let identity = identify(&round, self.start)?;
        let is_endless =
            matches!(identity, Identity::Undecided(Undecided { cutoff: Cutoff::Endless, .. }));
        if let Some(description) = self.describe_identity(identity)? {
            return Ok(Some(description));
        }
        if !self.can_be_divided() {
            return Ok(None);
        }
        if !is_endless && let Outcome::Settled(ash) = settle(&round, self.start)? {
            return self.describe_ash(ash).map(Some);
        }
        if !has_spread || self.time < FIRST_ATTEMPT_GENERATIONS {
            return Ok(None);
        }
        let quota = self.proof_quota();
        let Some(explanation) =
            prove_endless(self.settings, self.start, &self.now, self.time, quota)?
        else {
            return Ok(None);
        };
        let (since, sources) = onset_and_sources(self.settings, self.start, &explanation)?;
        Ok(Some(Description::Grows { since, sources }))
    }

    /// Returns how many cells one proof or measurement may step, summed over generations.
    fn proof_quota(&self) -> u64 {
        self.generation_limit.saturating_mul(PROOF_QUOTA_PER_GENERATION).max(MIN_PROOF_QUOTA)
    }

    /// Returns whether the pattern can be divided into objects. That needs a two-state rule on the
    /// plane, and cells that are few enough and close enough together to be listed.
    fn can_be_divided(&self) -> bool {
        let rule = self.start.rule();
        rule.is_two_state()
            && !rule.is_finite()
            && self.now.population() <= self.proof_quota() / MIN_PROOF_GENERATIONS
            && width_plus_height(self.start).max(width_plus_height(&self.now)) <= MAX_EXTENT as u64
    }

    /// Converts the result of `identify` into a description, or returns `None` if it is undecided.
    fn describe_identity(&self, identity: Identity) -> Result<Option<Description>> {
        Ok(Some(match identity {
            Identity::Periodic(object) => self.periodic(object)?,
            Identity::Becomes { generations, object } => {
                // Give `settle` a high limit, because it looks for long periods only in a long run.
                // A pattern that repeats is cheap to run.
                let settle_limit = self.generation_limit.max(DEFAULT_MAX_GENERATIONS);
                let longer =
                    AnalysisSettings { generations: settle_limit, ..self.settings.clone() };
                let ash = if self.can_be_divided() {
                    settle(&longer, self.start)?.into_ash()
                } else {
                    None
                };
                match ash {
                    Some(ash) => Description::Settles(ash),
                    None => Description::Becomes { generations, object },
                }
            }
            Identity::Dies { generations } => Description::Settles(Ash {
                pattern: Pattern::empty(self.start.rule())
                    .with_generation(&self.start.generation() + &generations),
                lifespan: generations,
                census: Vec::new(),
                objects: Vec::new(),
                cycle: None,
            }),
            Identity::Undecided(_) => return Ok(None),
        }))
    }

    /// Describes a pattern that settles into `ash`.
    ///
    /// If it consists from the start of objects with one velocity, it is described as one periodic
    /// object. `identify` may have missed that, because the common period can be far longer than
    /// the period of any part.
    fn describe_ash(&self, ash: Ash) -> Result<Description> {
        let affordable_period = self.proof_quota() / self.peak_population.max(1);
        let max_period = affordable_period.max(self.generation_limit);
        if let Some(period) = common_period(&ash).filter(|&period| period <= max_period)
            && let Identity::Periodic(object) = confirm_period(self.settings, self.start, period)?
        {
            return self.periodic(object);
        }
        Ok(Description::Settles(ash))
    }

    /// Describes the pattern as a phase of `object`, with statistics if they are affordable.
    fn periodic(&self, object: Object) -> Result<Description> {
        let statistics =
            Statistics::measure(self.settings, self.start, &object, self.proof_quota())?;
        Ok(Description::Periodic { object, statistics })
    }
}

/// Returns the least common multiple of the periods of the ash's objects. Returns `None` unless the
/// pattern was ash from the start, all objects have one velocity, and the result fits in `u64`.
fn common_period(ash: &Ash) -> Option<u64> {
    let objects = || ash.objects().iter().map(|sighting| sighting.object());
    let velocity = |object: &Object| Velocity::new(object.displacement, object.period as i64);
    let first = velocity(objects().next()?);
    if !ash.lifespan.is_zero() || objects().any(|object| velocity(object) != first) {
        return None;
    }
    objects().try_fold(1, |all, object| (all / gcd(all, object.period)).checked_mul(object.period))
}
