//! Finds the period of a whole pattern, by a baby-step giant-step search.
//!
//! A *round* records m generations in a row, and then examines only every m-th generation. The
//! number m is its *stride*. If the pattern is in a cycle of at most m² generations, one of the
//! next m that it examines matches a recorded one. Each round starts later than the last, and can
//! find periods four times as long.
//!
//! Between rounds, a small pattern may be proved never to repeat, because it is made of objects
//! that drift apart or because it grows forever. Each attempt at a proof has a *quota*: the number
//! of cells that it may step, summed over generations.

mod cycle;
mod factors;

pub(super) use cycle::confirm_period;
pub(super) use factors::prime_factors;

use super::cell_list::{RuleSchedule, Time};
use super::growth::{FIRST_ATTEMPT_GENERATIONS, prove_endless};
use super::report::{Cutoff, Identity, Undecided};
use super::scene::{EffortTracker, ProvedScene, find_scene};
use super::settings::{AnalysisSettings, listable_area, undecided, width_plus_height};
use crate::base::{Count, HashMap, HashSet, Result, bytes_per_entry, hash_of, out_of_memory};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// The longest period that the first round can find.
const FIRST_ROUND_MAX_PERIOD: u64 = 64;

/// The shortest stride of a round.
const MIN_STRIDE: u64 = 8;

/// The cap on the generation limit. It keeps the total length of the rounds within `u64`.
const MAX_GENERATIONS: u64 = 1 << 60;

/// The largest population for which a proof that the pattern never repeats is tried.
const MAX_PROOF_POPULATION: u64 = 1 << 14;

/// About how many generations may be stepped to divide the pattern into objects, after a round.
const SCENE_SEARCH_GENERATIONS: u64 = 16;

/// The number of cells added to the population when computing the quota for dividing the pattern
/// into objects, so that a tiny pattern still gets a useful quota.
const QUOTA_PADDING_CELLS: u64 = 64;

/// A proof of endless growth is tried only if the bounding box has spread by a cell in this many
/// generations, on average. Nearly every stream of objects is faster than that.
const MAX_GENERATIONS_PER_CELL_OF_SPREAD: u64 = 32;

/// The number of cells that an attempt to prove endless growth may always step.
const MIN_GROWTH_QUOTA: u64 = 1 << 16;

/// About how many times slower a proof, which steps a plain list of cells, is than the engine that
/// runs the rounds. The quota for proving endless growth is an estimate of the number of cells that
/// the engine has stepped so far, divided by this.
const LIST_SLOWDOWN: u64 = 64;

/// The inputs of one search for a period.
struct PeriodSearch<'a> {
    settings: &'a AnalysisSettings,
    start: &'a Pattern,
    /// The population above which the search gives up.
    max_population: Count,
}

/// How a round ended.
enum RoundOutcome {
    /// `phase` repeats after `multiple` generations, which is a multiple of its period.
    Repeats {
        phase: Pattern,
        multiple: u64,
    },
    /// The population passed the growth limit.
    GrewTooLarge,
    NoRepeat,
}

/// Determines whether `start` is periodic, becomes periodic or dies, within the limits of
/// `settings`.
pub(super) fn identify(settings: &AnalysisSettings, start: &Pattern) -> Result<Identity> {
    let max_population = settings.max_population(start);
    let search = PeriodSearch { settings, start, max_population };
    let limit = settings.generations.min(MAX_GENERATIONS);
    let mut universe = settings.universe(start)?;
    let mut max_period = FIRST_ROUND_MAX_PERIOD;
    // The report to give if no repeat is found. It is `Some` once the run has reached the
    // generation limit.
    let mut at_limit = None;
    loop {
        // Run ahead between rounds, by about an eighth of the next round's longest period. That
        // gives the pattern more time to enter its cycle.
        if max_period > FIRST_ROUND_MAX_PERIOD && at_limit.is_none() {
            search.advance(&mut universe, max_period.next_power_of_two() / 8, &mut at_limit)?;
        }
        let is_last = at_limit.is_some();
        if is_last {
            max_period = limit;
        }
        match search.run_round(&mut universe, max_period.min(limit), &mut at_limit)? {
            RoundOutcome::Repeats { phase, multiple } => {
                return match search.identity_from(&phase, multiple)? {
                    Some(identity) => Ok(identity),
                    None => search.give_up(at_limit),
                };
            }
            RoundOutcome::GrewTooLarge => {
                return Ok(Identity::Undecided(undecided(Cutoff::Growth, start, &universe)));
            }
            RoundOutcome::NoRepeat if is_last => return search.give_up(at_limit),
            RoundOutcome::NoRepeat => max_period = max_period.min(limit) * 4,
        }
        if let Some(undecided) = search.prove_never_repeats(&universe, limit)? {
            return Ok(Identity::Undecided(undecided));
        }
    }
}

impl PeriodSearch<'_> {
    /// Returns the number of generations from the start to `generation`, which is never earlier.
    fn elapsed(&self, generation: Count) -> u64 {
        generation.checked_sub(&self.start.generation()).unwrap_or_default().saturating_u64()
    }

    /// Tries to prove that the pattern never repeats, and returns the report if that succeeds.
    ///
    /// For independent objects that drift apart, the report is what running to the generation
    /// `limit` would give. For endless growth, it describes the current generation.
    fn prove_never_repeats(&self, universe: &Universe, limit: u64) -> Result<Option<Undecided>> {
        let now = self.elapsed(universe.generation());
        let population = universe.population().saturating_u64();
        let rule = self.start.rule();
        if population > MAX_PROOF_POPULATION
            || now > limit
            || rule.is_finite()
            || !rule.is_two_state()
        {
            return Ok(None);
        }
        let pattern = self.settings.snapshot(universe)?;
        // A proof steps a list of cells, whose coordinates must not be too far from the origin.
        if !pattern.bounds().is_some_and(|bounds| bounds.is_within(listable_area())) {
            return Ok(None);
        }
        let effort = &mut EffortTracker::new(&self.settings.budget);
        effort.begin_attempt(SCENE_SEARCH_GENERATIONS * (population + QUOTA_PADDING_CELLS));
        let cells = self.settings.list_cells(&pattern, &mut effort.meter)?;
        let schedule = &RuleSchedule::new(self.start)?;
        // Give up on dividing the pattern as soon as its objects are found to interact.
        let retry_within = 0;
        let found = find_scene(&cells, now as Time, retry_within, schedule, effort)?;
        // `until: None` means that the objects never interact, so the pattern does not grow. It
        // repeats as a whole unless they have different velocities.
        if let Some(ProvedScene { scene, until: None }) = found {
            return Ok(scene.has_several_velocities().then(|| Undecided {
                cutoff: Cutoff::Generations,
                generations: limit.into(),
                population: scene.population_at(limit as Time).into(),
            }));
        }
        // Try to prove growth only if the pattern has spread, so that an oscillator with a long
        // period does not pay for the attempts.
        let min_spread = now / MAX_GENERATIONS_PER_CELL_OF_SPREAD;
        if now < FIRST_ATTEMPT_GENERATIONS
            || width_plus_height(&pattern)
                < width_plus_height(self.start).saturating_add(min_spread)
        {
            return Ok(None);
        }
        let quota = (now.saturating_mul(population) / LIST_SLOWDOWN).max(MIN_GROWTH_QUOTA);
        let proof = prove_endless(self.settings, self.start, &pattern, now, quota)?;
        Ok(proof.map(|_| undecided(Cutoff::Endless, self.start, universe)))
    }

    /// Reports that no repeat was found within the generation limit. If `at_limit` has not been
    /// filled in, runs the pattern to the limit to get its population there.
    fn give_up(&self, at_limit: Option<Undecided>) -> Result<Identity> {
        let report = match at_limit {
            Some(report) => report,
            None => {
                let mut universe = self.settings.universe(self.start)?;
                universe.advance(self.settings.generations)?;
                undecided(Cutoff::Generations, self.start, &universe)
            }
        };
        Ok(Identity::Undecided(report))
    }

    /// Advances `universe` by `generations`, and fills in `at_limit` if that reaches
    /// the generation limit.
    fn advance(
        &self,
        universe: &mut Universe,
        generations: u64,
        at_limit: &mut Option<Undecided>,
    ) -> Result<()> {
        let limit = self.settings.generations.min(MAX_GENERATIONS);
        let to_limit = limit.saturating_sub(self.elapsed(universe.generation()));
        if at_limit.is_some() || to_limit > generations {
            return universe.advance(generations);
        }
        universe.advance(to_limit)?;
        *at_limit = Some(undecided(Cutoff::Generations, self.start, universe));
        universe.advance(generations - to_limit)
    }

    /// Runs one round, which looks for a period of up to `max_period`.
    ///
    /// A round that starts before the generation limit stops early when it gets there. The last
    /// round starts at or past the limit, and finds any cycle that the stopped round could have
    /// found.
    fn run_round(
        &self,
        universe: &mut Universe,
        max_period: u64,
        at_limit: &mut Option<Undecided>,
    ) -> Result<RoundOutcome> {
        let is_last = at_limit.is_some();
        let stride = max_period.isqrt().next_power_of_two().max(MIN_STRIDE);
        let first = self.settings.snapshot(universe)?;
        let mut quick_hashes = HashSet::default();
        for _ in 0..stride {
            self.check_table_memory::<u64>(quick_hashes.len())?;
            quick_hashes.try_reserve(1).map_err(out_of_memory)?;
            quick_hashes.insert(self.quick_hash(universe));
            self.advance(universe, 1, at_limit)?;
        }
        // Full hashes are costly, so they are computed only once a quick hash matches. That never
        // happens for a growing pattern.
        let mut full_hashes = None;
        for strides_done in 1..=max_period.div_ceil(stride) {
            if universe.population() > self.max_population {
                return Ok(RoundOutcome::GrewTooLarge);
            }
            if quick_hashes.contains(&self.quick_hash(universe)) {
                let full_hashes = match &mut full_hashes {
                    Some(full_hashes) => full_hashes,
                    None => full_hashes.insert(self.full_hashes(&first, stride)?),
                };
                let now = self.settings.snapshot(universe)?;
                let candidates =
                    full_hashes.get(&self.full_hash(&now)?).map_or(&[][..], Vec::as_slice);
                for &recorded_time in candidates.iter().rev() {
                    // Hashes can collide, so confirm the match cell for cell.
                    let recorded = self.settings.advanced(&first, recorded_time)?;
                    if self.settings.have_same_shape(&recorded, &now)? {
                        let multiple = strides_done * stride - recorded_time;
                        return Ok(RoundOutcome::Repeats { phase: now, multiple });
                    }
                }
            }
            if at_limit.is_some() && !is_last {
                break;
            }
            self.advance(universe, stride, at_limit)?;
        }
        Ok(RoundOutcome::NoRepeat)
    }

    /// Fails if a hash table of `len` entries could not double in size within the memory cap.
    fn check_table_memory<Entry>(&self, len: usize) -> Result<()> {
        self.settings.meter().require_memory(2 * len as u64 * bytes_per_entry::<Entry>())
    }

    /// Hashes the population and the size of the bounding box, which are cheap to get and do not
    /// depend on position.
    fn quick_hash(&self, universe: &Universe) -> u64 {
        hash_of(&(
            universe.population(),
            universe.bounds().map(|bounds| (bounds.width, bounds.height)),
        ))
    }

    /// Hashes all the cells, so that a repeat of `pattern` has the same hash.
    fn full_hash(&self, pattern: &Pattern) -> Result<u64> {
        self.settings.shape(pattern).map(|shape| hash_of(&shape))
    }

    /// Runs `count` generations from `first`. Returns a map from each full hash to the times,
    /// counted from `first`, at which it occurs.
    fn full_hashes(&self, first: &Pattern, count: u64) -> Result<HashMap<u64, Vec<u64>>> {
        let mut universe = self.settings.universe(first)?;
        let mut full_hashes: HashMap<u64, Vec<u64>> = HashMap::default();
        for time in 0..count {
            // The array stands for the smallest heap allocation of each entry's list.
            self.check_table_memory::<(u64, Vec<u64>, [u64; 4])>(time as usize)?;
            full_hashes.try_reserve(1).map_err(out_of_memory)?;
            let hash = self.full_hash(&self.settings.snapshot(&universe)?)?;
            full_hashes.entry(hash).or_default().push(time);
            universe.advance(1u64)?;
        }
        Ok(full_hashes)
    }

    /// Builds the answer from a `phase` that repeats after `multiple` generations. Returns `None`
    /// if the pattern's first repeat comes after the generation limit.
    fn identity_from(&self, phase: &Pattern, multiple: u64) -> Result<Option<Identity>> {
        // The round has already confirmed that `phase` repeats, so a least period is always found.
        let Some(least) = self.settings.least_period(phase, multiple)? else { return Ok(None) };
        let generations = self.cycle_start(least.period, self.elapsed(phase.generation()))?;
        // A death is known at once, but a cycle only when it has come around.
        let known_at = if phase.is_empty() { generations } else { generations + least.period };
        if known_at > self.settings.generations {
            return Ok(None);
        }
        Ok(Some(match generations {
            _ if phase.is_empty() => Identity::Dies { generations: generations.into() },
            0 => Identity::Periodic(self.settings.object(phase, &least)?),
            _ => Identity::Becomes {
                generations: generations.into(),
                object: self.settings.object(phase, &least)?,
            },
        }))
    }

    /// Returns the first time at which the pattern is in its cycle of `period`, by bisection.
    /// `inside` is a time at which it is known to be in the cycle.
    fn cycle_start(&self, period: u64, mut inside: u64) -> Result<u64> {
        // The pattern at the time `outside`, when it is not yet in the cycle, and one period later.
        let mut pair = [self.start.clone(), self.settings.advanced(self.start, period)?];
        if self.settings.have_same_shape(&pair[0], &pair[1])? {
            return Ok(0);
        }
        let mut outside = 0;
        while inside - outside > 1 {
            let half = (inside - outside) / 2;
            let later =
                [self.settings.advanced(&pair[0], half)?, self.settings.advanced(&pair[1], half)?];
            if self.settings.have_same_shape(&later[0], &later[1])? {
                inside = outside + half;
            } else {
                outside += half;
                pair = later;
            }
        }
        Ok(inside)
    }
}
