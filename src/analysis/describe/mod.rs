//! Says what a pattern is, by trying the other analyses over longer and longer runs.
//!
//! Each round first runs the pattern on, to about four times as many generations as the last. That run counts
//! the cells that it steps, and ends early if they pass the limit. `identify` and `settle` are then given the
//! generations that it reached, and one attempt is made to prove that the pattern grows for ever. So the rounds
//! together cost a few times as much as the last, and where they end depends only on the pattern.

mod report;
mod rule_range;
mod statistics;
mod symmetry;

use num_integer::gcd;
pub use report::Description;
pub use statistics::Statistics;

use super::growth::{FIRST_ATTEMPT, onset_and_sources, prove_endless};
use super::identify::{confirm_period, identify};
use super::object::Object;
use super::report::{Ash, Cutoff, Identity, Outcome, Undecided};
use super::scene::HORIZON;
use super::settings::{EXTENT, Settings, span};
use super::settle::settle;
use crate::base::{Result, Velocity};
use crate::pattern::Pattern;

/// The limits unless the caller sets the generations: the generations, and the sum of their populations.
const USUAL_GENERATIONS: u64 = 100_000;
const USUAL_CELLS_STEPPED: u64 = 1 << 28;

/// The squares that the snapshots of one `identify` may hold in all, counting those of this level and above.
const USUAL_SQUARES_COPIED: u64 = 1 << 18;
const SQUARE_LEVEL: u32 = 6;

/// A cell costs about this many times as much under a rule that is not two-state.
const COST_OF_OTHER_RULES: u64 = 8;

/// The generations of the first round.
const FIRST_ROUND: u64 = 64;

/// Any pattern is run for this long, however large it is, since `identify` looks that far at the least.
const FEWEST_GENERATIONS: u64 = 8;

/// The cells that one proof or one measurement may step as a list: at least this many, and this many for each
/// generation of the limit.
const LEAST_CELLS_LISTED: u64 = 1 << 23;
const CELLS_LISTED_PER_GENERATION: u64 = 64;

/// A proof steps every cell for about this many generations at the least.
const SHORTEST_PROOF: u64 = 64;

/// The run that goes ahead of the analyses, and sets their limits.
struct Run<'a> {
    settings: &'a Settings,
    start: &'a Pattern,
    /// The pattern after `time` generations.
    now: Pattern,
    time: u64,
    last_time: u64,
    /// The cells that may yet be stepped.
    cells_left: u64,
    /// The highest population that was seen.
    peak: u64,
}

pub(super) fn describe(settings: &Settings, start: &Pattern) -> Result<Description> {
    let (last_time, cells_left) = match settings.are_generations_chosen {
        true => (settings.generations.min(HORIZON as u64), u64::MAX),
        false => (usual_generations(start), USUAL_CELLS_STEPPED),
    };
    let peak = start.population().saturating_u64();
    let mut run = Run { settings, start, now: start.clone(), time: 0, last_time, cells_left, peak };
    let mut goal = FIRST_ROUND;
    loop {
        let span_before = span(&run.now);
        let cutoff = run.advance_to(goal)?;
        if let Some(description) = run.decide(span(&run.now) > span_before)? {
            return Ok(description);
        }
        if let Some(cutoff) = cutoff {
            let (generations, population) = (run.time.into(), run.now.population());
            return Ok(Description::Undecided(Undecided { cutoff, generations, population }));
        }
        // Not quite four times, lest every round find a gun in the same phase.
        goal = 4 * goal + 2;
    }
}

/// The generation limit for `start`, unless the caller sets one. `identify` takes about as many snapshots as the
/// square root of the limit. If the cells are many ships far apart, those cost much more than the run does.
fn usual_generations(start: &Pattern) -> u64 {
    let count = |level, quarters: [&u64; 4]| {
        let below = quarters.into_iter().fold(0, |sum, count| count.saturating_add(sum));
        let own = below.min(1);
        if level <= SQUARE_LEVEL { own } else { below.saturating_add(own) }
    };
    let squares = start.tree().fold(|cells| cells.min(1), count);
    (USUAL_SQUARES_COPIED / squares.max(1)).pow(2).clamp(FEWEST_GENERATIONS, USUAL_GENERATIONS)
}

impl Run<'_> {
    /// Runs on to `goal`. Returns the limit that it reached there or on the way, if any.
    fn advance_to(&mut self, goal: u64) -> Result<Option<Cutoff>> {
        let (rule, most_cells) = (self.start.rule(), self.settings.most_cells(self.start));
        let cost = if rule.is_two_state() { 1 } else { COST_OF_OTHER_RULES };
        // Even a lone cell has a whole neighborhood, which under Larger than Life may be a million cells.
        let neighborhood = (2 * rule.reach() + 1).pow(2);
        let mut universe = self.settings.universe(&self.now)?;
        let cutoff = loop {
            let population = universe.population();
            if population > most_cells {
                break Some(Cutoff::Growth);
            }
            let population = population.saturating_u64();
            self.peak = self.peak.max(population);
            if self.time == self.last_time
                || (self.cells_left == 0 && self.time >= FEWEST_GENERATIONS)
            {
                break Some(Cutoff::Generations);
            }
            if self.time == goal {
                break None;
            }
            // In short legs, so that an explosion is seen before it is far past the limit.
            let leg =
                (self.time / 8).max(FEWEST_GENERATIONS).min(goal.min(self.last_time) - self.time);
            universe.advance(leg)?;
            self.time += leg;
            if !self.settings.are_generations_chosen {
                let cells = population.saturating_add(neighborhood).saturating_mul(cost * leg);
                self.cells_left = self.cells_left.saturating_sub(cells);
            }
        };
        self.now = self.settings.snapshot(&universe)?;
        Ok(cutoff)
    }

    /// What the generations so far prove, if anything. Only a pattern that `has_spread` in the last round is
    /// tried as a gun or a puffer.
    fn decide(&self, has_spread: bool) -> Result<Option<Description>> {
        // `identify` runs past its generation limit, which would cost an explosion many times as much. The run has
        // seen only some generations, so the populations of the others are given room.
        let growth = self.settings.growth.min(self.peak.saturating_add(4096));
        let round = Settings { generations: self.time, growth, ..self.settings.clone() };
        let identity = identify(&round, self.start)?;
        let is_endless =
            matches!(&identity, Identity::Undecided(it) if it.cutoff == Cutoff::Endless);
        if let Some(description) = self.describe_identity(identity)? {
            return Ok(Some(description));
        }
        if !self.can_be_divided() {
            return Ok(None);
        }
        if !is_endless && let Outcome::Settled(ash) = settle(&round, self.start)? {
            return self.describe_ash(ash).map(Some);
        }
        if !has_spread || self.time < FIRST_ATTEMPT {
            return Ok(None);
        }
        let now = (&self.now, self.time);
        let Some(found) = prove_endless(self.settings, self.start, now, self.cells_to_list())?
        else {
            return Ok(None);
        };
        let (since, sources) = onset_and_sources(self.settings, self.start, &found)?;
        Ok(Some(Description::Grows { since, sources }))
    }

    fn cells_to_list(&self) -> u64 {
        self.last_time.saturating_mul(CELLS_LISTED_PER_GENERATION).max(LEAST_CELLS_LISTED)
    }

    /// Whether objects are defined under the rule, and the cells are few and near enough to be divided into them.
    fn can_be_divided(&self) -> bool {
        let rule = self.start.rule();
        rule.is_two_state()
            && !rule.is_finite()
            && self.now.population() <= self.cells_to_list() / SHORTEST_PROOF
            && span(self.start).max(span(&self.now)) <= EXTENT as u64
    }

    fn describe_identity(&self, identity: Identity) -> Result<Option<Description>> {
        Ok(Some(match identity {
            Identity::Periodic(object) => self.periodic(object)?,
            Identity::Becomes { generations, object } => {
                // `settle` looks for long periods only in a long run, and what repeats is cheap to run.
                let time = self.last_time.max(USUAL_GENERATIONS);
                let longer = Settings { generations: time, ..self.settings.clone() };
                let outcome = self.can_be_divided().then(|| settle(&longer, self.start));
                match outcome.transpose()?.and_then(Outcome::into_ash) {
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

    /// Objects that keep pace from the start are one object, whose period may be far longer than any of theirs.
    fn describe_ash(&self, ash: Ash) -> Result<Description> {
        let longest = self.cells_to_list() / self.peak.max(1);
        if let Some(period) =
            common_period(&ash).filter(|&period| period <= longest.max(self.last_time))
            && let Identity::Periodic(object) = confirm_period(self.settings, self.start, period)?
        {
            return self.periodic(object);
        }
        Ok(Description::Settles(ash))
    }

    fn periodic(&self, object: Object) -> Result<Description> {
        let statistics =
            Statistics::measure(self.settings, self.start, &object, self.cells_to_list())?;
        Ok(Description::Periodic { object, statistics })
    }
}

/// The period of all the objects together, if they are there from the start and have one velocity.
fn common_period(ash: &Ash) -> Option<u64> {
    let objects = || ash.objects().iter().map(|sighting| sighting.object());
    let velocity = |object: &Object| Velocity::new(object.displacement, object.period as i64);
    let first = velocity(objects().next()?);
    if !ash.lifespan.is_zero() || objects().any(|object| velocity(object) != first) {
        return None;
    }
    objects().try_fold(1, |all, object| (all / gcd(all, object.period)).checked_mul(object.period))
}
