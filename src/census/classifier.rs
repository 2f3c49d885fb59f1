//! Decides the outcome of each soup: it settles into ash, it grows linearly, or it is undecided.
//! The [parent module](super) explains soups, ash, boards and clusters.
//!
//! Proofs are costly, so most of this file is about when to try one:
//!
//! - Every 48 generations there is a *check*, which records the soup's population. When the
//!   population seems to repeat, the [`AshProver`] tries to prove that the soup has settled.
//! - If the prover keeps failing, the general but slow [`settle`] is run, at most once for a soup.
//! - At generation 2,016, and at each doubling of that, there is a *growth test*, which tries to
//!   prove that the soup is a set of guns or puffers with ash around them.
//! - A soup is undecided if it exceeds [`MAX_POPULATION`], reaches [`MAX_GENERATIONS`], or behaves
//!   like a replicator, which spreads fast while its population sometimes drops sharply.
//!
//! Every decision depends only on the soup's own cells and generation, so an outcome never depends
//! on other soups or on the thread.

use super::ash_prover::{AshProver, ProofResult};
use super::clusters::Clusters;
use super::soup_view::{SoupView, UniverseSoup};
use super::soups::{InitialCells, SoupSource};
use super::tally::{SoupOutcome, SoupTally};
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::growth::{Explanation, catagolue_codes, try_to_explain};
use crate::analysis::names::name_of;
use crate::analysis::scene::EffortTracker;
use crate::analysis::settings::AnalysisSettings;
use crate::analysis::settle::settle;
use crate::base::{Point, Result};
use crate::census::boards::SoupBoards;

/// The generations between two checks. The most common oscillator periods divide this number, and
/// it is a whole number of the rounds by which boards advance.
pub(super) const CHECK_INTERVAL: u64 = 2 * SoupBoards::ROUND_GENERATIONS;

/// A soup with more live cells than this is undecided. Raising this limit or [`MAX_GENERATIONS`]
/// can only decide more soups, so censuses made with different limits can still be merged.
pub(super) const MAX_POPULATION: u64 = 1 << 16;

/// The generation of the last growth test. A soup that has no outcome by then is undecided.
pub(super) const MAX_GENERATIONS: u64 = 32 * FIRST_GROWTH_TEST;

/// The generation limit for the general analyses, such as [`settle`], that a census runs.
pub(super) const MAX_ANALYSIS_GENERATIONS: u64 = 4 * MAX_GENERATIONS;

/// The generation of the first growth test. Each later test is at twice the generation of the one
/// before. It must be a multiple of [`CHECK_INTERVAL`], so that every test falls on a check.
const FIRST_GROWTH_TEST: u64 = 42 * CHECK_INTERVAL;

/// Hardly any soup is still chaotic at this generation, so from here on every growth test attempts
/// a proof, even if the soup shows no sign of growth.
const LATE_GROWTH_TEST: u64 = 8 * FIRST_GROWTH_TEST;

/// The limit on the effort of each stage of a growth proof, in cells stepped by one generation.
const MAX_STEPPED_CELLS: u64 = 1 << 22;

/// The longest cycle of the population that is detected, in checks.
const MAX_CYCLE_CHECKS: usize = 32;

/// A cycle of the population that is longer than one check is searched for once in this many
/// checks.
const CHECKS_PER_CYCLE_SEARCH: usize = 7;

/// A cycle that is longer than one check is accepted once it has repeated in full, and at least
/// this many checks in a row have matched it.
const MIN_CYCLE_MATCHES: usize = 4;

/// Chaos is assumed to take at least this many generations to spread by one cell.
const CHAOS_GENERATIONS_PER_CELL: u64 = 8;

/// If a soup is proved to be ash more than this many generations after its population began to
/// repeat, the proof is tried again at that earlier generation.
const MAX_DETECTION_DELAY: u64 = 5 * CHECK_INTERVAL;

/// A soup that behaves like a replicator at this many growth tests in a row is undecided.
const MAX_ERRATIC_GROWTH_TESTS: u32 = 2;

/// After this many inconclusive ash proofs in a row, the next one falls back to [`settle`].
const MAX_INCONCLUSIVE_PROOFS: u32 = 8;

/// When a worker has seen more kinds of object than this, it clears its tally and its caches.
const MAX_KINDS: usize = 1 << 13;

/// What the classifier remembers about one soup while that soup runs.
pub(super) struct SoupRecord {
    /// The soup's number.
    pub(super) soup: u64,
    /// The generations that the soup had run before `time` 0: see [`InitialCells::generations`].
    initial_generations: u64,
    /// How far the soup reached from its center at the start: see [`InitialCells::radius`].
    radius: u64,
    /// Where the soup's original center is. It changes when the soup is moved to fit its board.
    pub(super) center: Point,
    /// The generations that the soup has run from its initial cells.
    pub(super) time: u64,
    /// The population at each check so far.
    populations: Vec<u32>,
    /// No ash proof is tried before this time.
    next_proof_time: u64,
    /// The number of consecutive ash proofs that were inconclusive.
    inconclusive_proofs: u32,
    /// Whether [`settle`] has been run on this soup. Running it again would give the same result.
    has_tried_settle: bool,
    /// The number of consecutive growth tests at which the soup behaved like a replicator: it was
    /// spreading fast, but its population had also dropped sharply.
    erratic_growth_tests: u32,
}

impl SoupRecord {
    pub(super) fn new(soup: u64, initial: &InitialCells) -> Self {
        Self {
            soup,
            initial_generations: initial.generations,
            radius: initial.radius,
            center: Point::new(0, 0),
            time: 0,
            populations: Vec::with_capacity(64),
            next_proof_time: 0,
            inconclusive_proofs: 0,
            has_tried_settle: false,
            erratic_growth_tests: 0,
        }
    }

    /// Returns whether the population seems to repeat: it was the same at the last three checks, or
    /// it follows a longer cycle. Longer cycles are not searched for at every check.
    fn seems_settled(&self) -> bool {
        let checks = self.populations.len();
        // Whether each of the last `count` populations equals the one `cycle` checks before it.
        let repeats = |cycle: usize, count: usize| {
            checks >= cycle + count
                && (checks - count..checks)
                    .all(|index| self.populations[index] == self.populations[index - cycle])
        };
        let has_longer_cycle =
            || (2..=MAX_CYCLE_CHECKS).any(|cycle| repeats(cycle, cycle.max(MIN_CYCLE_MATCHES)));
        repeats(1, 2) || (checks.is_multiple_of(CHECKS_PER_CYCLE_SEARCH) && has_longer_cycle())
    }

    /// Returns the time of the earliest check from which the population has followed one cycle, or
    /// the current time if it follows none.
    fn steady_since(&self) -> u64 {
        let populations = &self.populations;
        // Returns the check from which the population has had this cycle, if the cycle has repeated
        // in full. Checks are numbered from 1.
        let first_check_of = |cycle: usize| {
            let pairs = populations.iter().rev().zip(populations.iter().rev().skip(cycle));
            let matches = pairs.take_while(|(later, earlier)| later == earlier).count();
            let steady_checks = matches + cycle;
            (matches >= cycle).then(|| populations.len() + 1 - steady_checks)
        };
        (1..=MAX_CYCLE_CHECKS)
            .filter_map(first_check_of)
            .min()
            .map_or(self.time, |check| check as u64 * CHECK_INTERVAL)
    }

    /// Returns whether, in the second half of the run so far, the population fell by more than a
    /// quarter from an earlier peak. A puffer's population would not.
    fn has_collapsed(&self) -> bool {
        let mut peak = 0;
        self.populations[self.populations.len() / 2..].iter().any(|&population| {
            peak = population.max(peak);
            population < peak - peak / 4
        })
    }
}

/// Finds the outcomes of the soups of one worker.
pub(super) struct SoupClassifier<'a> {
    soups: &'a SoupSource<'a>,
    settings: &'a AnalysisSettings,
    prover: AshProver,
    /// The clusters of the soup that is being examined. The buffer is reused for every soup.
    clusters: Clusters,
    /// The worker's results. It also assigns the ids by which outcomes refer to kinds of object.
    pub(super) tally: SoupTally,
    /// Counts the worker's work against the budget, and limits the cells that the current proof may
    /// step.
    pub(super) effort: EffortTracker<'a>,
}

impl<'a> SoupClassifier<'a> {
    pub(super) fn new(
        soups: &'a SoupSource<'a>,
        schedule: RuleSchedule,
        settings: &'a AnalysisSettings,
    ) -> Self {
        Self {
            soups,
            settings,
            prover: AshProver::new(schedule),
            clusters: Clusters::default(),
            tally: SoupTally::default(),
            effort: EffortTracker::new(&settings.budget),
        }
    }

    /// Clears the tally and the prover's caches if they hold more than [`MAX_KINDS`] kinds of
    /// object. The tally's results are lost, so they must already have been submitted to the
    /// census.
    pub(super) fn limit_kinds(&mut self) {
        if self.tally.entries.len() > MAX_KINDS {
            // The prover's caches hold ids from the tally, so the two must be cleared together.
            self.tally = SoupTally::default();
            self.prover = AshProver::new(self.prover.schedule);
        }
    }

    /// Returns the outcome of a soup, or `None` if the soup must run further. This must be called
    /// at each multiple of [`CHECK_INTERVAL`], and may also be called in between.
    pub(super) fn classify(
        &mut self,
        record: &mut SoupRecord,
        soup: &impl SoupView,
    ) -> Result<Option<SoupOutcome>> {
        let population = soup.population();
        if population > MAX_POPULATION {
            return Ok(Some(SoupOutcome::Undecided));
        }
        let time = record.time;
        let is_check = time.is_multiple_of(CHECK_INTERVAL);
        if is_check {
            record.populations.push(population as u32);
        }
        let is_growth_test =
            time.is_multiple_of(FIRST_GROWTH_TEST) && (time / FIRST_GROWTH_TEST).is_power_of_two();
        // Until the late growth tests, a soup whose population does not repeat is most likely still
        // chaotic, and an ash proof would be a costly failure. A soup is *asleep* if its cells,
        // apart from escaped ships, are already known to repeat.
        let is_late_growth_test = is_growth_test && time >= LATE_GROWTH_TEST;
        if time >= record.next_proof_time
            && (is_late_growth_test || soup.is_asleep() || (is_check && record.seems_settled()))
            && let Some(outcome) = self.prove_ash(record, soup)?
        {
            return Ok(Some(outcome));
        }
        if !is_growth_test {
            return Ok(None);
        }
        let outcome = self.test_growth(record, soup)?;
        Ok(outcome.or((time == MAX_GENERATIONS).then_some(SoupOutcome::Undecided)))
    }

    /// Tries to prove that the soup is ash, and returns its outcome on success. On failure,
    /// schedules the next attempt or falls back to [`settle`].
    fn prove_ash(
        &mut self,
        record: &mut SoupRecord,
        soup: &impl SoupView,
    ) -> Result<Option<SoupOutcome>> {
        let time = record.time;
        self.find_clusters(soup)?;
        match self.prover.prove_ash(&mut self.clusters, &mut self.tally, &mut self.effort)? {
            ProofResult::Ash(objects) => {
                let settled_time = if soup.is_asleep() { time } else { self.settled_by(record)? };
                let settled_by = record.initial_generations + settled_time;
                return Ok(Some(SoupOutcome::Settled { objects, settled_by }));
            }
            // Two objects may meet in `wait` generations. That is well before the generation limit,
            // so run the soup until they do.
            ProofResult::Encounter(wait) if wait < i128::from(MAX_GENERATIONS - time) / 2 => {
                record.next_proof_time = time + wait as u64;
                record.inconclusive_proofs = 0;
                return Ok(None);
            }
            ProofResult::Encounter(_) => {}
            ProofResult::Inconclusive if record.inconclusive_proofs < MAX_INCONCLUSIVE_PROOFS => {
                record.inconclusive_proofs += 1;
                return Ok(None);
            }
            ProofResult::Inconclusive => {}
        }
        // The encounter is too far off to wait for, or the prover has failed too often.
        record.next_proof_time = 2 * time;
        self.try_settle(record)
    }

    /// Returns a time by which a soup that was just proved to be ash had settled.
    ///
    /// Ash with a long period is detected late. If the current time were returned, such a soup
    /// would seem to be one of the longest-lived, whose lifespans are slow to measure. So the soup
    /// is run again to the time at which its population began to repeat, and the proof is tried
    /// there.
    fn settled_by(&mut self, record: &SoupRecord) -> Result<u64> {
        let since = record.steady_since();
        if record.time - since <= MAX_DETECTION_DELAY {
            return Ok(record.time);
        }
        let settings = self.settings;
        let mut universe = settings.universe(&self.soups.pattern(record.soup, settings)?)?;
        universe.advance(record.initial_generations + since)?;
        self.find_clusters(&UniverseSoup { universe, settings })?;
        let proof = self.prover.prove_ash(&mut self.clusters, &mut self.tally, &mut self.effort)?;
        Ok(if matches!(proof, ProofResult::Ash(_)) { since } else { record.time })
    }

    /// Runs [`settle`] on the soup from its start, and returns the outcome if the soup settles.
    /// Returns `None` at once if that was tried before.
    fn try_settle(&mut self, record: &mut SoupRecord) -> Result<Option<SoupOutcome>> {
        if std::mem::replace(&mut record.has_tried_settle, true) {
            return Ok(None);
        }
        let start = self.soups.pattern(record.soup, self.settings)?;
        let Some(ash) = settle(self.settings, &start)?.into_ash() else { return Ok(None) };
        let mut objects = Vec::new();
        for (object, count) in ash.census() {
            objects.extend(std::iter::repeat_n(self.tally.kind_of(object), count as usize));
        }
        Ok(Some(SoupOutcome::Settled { objects, settled_by: ash.lifespan().saturating_u64() }))
    }

    /// Runs a growth test, and returns the soup's outcome if the test decides it.
    fn test_growth(
        &mut self,
        record: &mut SoupRecord,
        soup: &impl SoupView,
    ) -> Result<Option<SoupOutcome>> {
        let time = record.time;
        // Anything active beyond the reach of ordinary chaos is a sign of growth.
        let chaos_radius = record.radius + time / CHAOS_GENERATIONS_PER_CELL;
        let is_spreading = self.has_distant_activity(soup, record.center, chaos_radius)?;
        if is_spreading && record.has_collapsed() {
            record.erratic_growth_tests += 1;
            let gives_up = record.erratic_growth_tests == MAX_ERRATIC_GROWTH_TESTS;
            return Ok(gives_up.then_some(SoupOutcome::Undecided));
        }
        record.erratic_growth_tests = 0;
        if !is_spreading && time < LATE_GROWTH_TEST {
            return Ok(None);
        }
        let cells = soup.cells(&mut self.effort.meter)?;
        let schedule = &self.prover.schedule;
        // An explanation divides the cells into ash and *bodies*. A body that sends out a stream of
        // objects, such as a gun or a puffer, is an *emitter*.
        match try_to_explain(cells, time as Time, MAX_STEPPED_CELLS, schedule, &mut self.effort)? {
            // Nothing emits, so the soup may be ash whose period is too long for the prover.
            Some(explanation) if explanation.emitters().next().is_none() => self.try_settle(record),
            // Every body must be an emitter. A body that emits nothing has yet to be split into
            // objects, which a later growth test will do.
            Some(explanation) if explanation.emitters().count() == explanation.bodies.len() => {
                self.growth_outcome(&explanation).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Returns whether a cluster that is not known to be periodic lies further than `distance` from
    /// `center`.
    fn has_distant_activity(
        &mut self,
        soup: &impl SoupView,
        center: Point,
        distance: u64,
    ) -> Result<bool> {
        self.find_clusters(soup)?;
        for index in 0..self.clusters.len() {
            let (Point { x, y }, shape) = self.clusters.get(index);
            let is_far = x.abs_diff(center.x).max(y.abs_diff(center.y)) > distance;
            if is_far && !self.prover.is_periodic(shape, &mut self.tally, &mut self.effort)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Replaces `self.clusters` with the clusters of `soup`.
    fn find_clusters(&mut self, soup: &impl SoupView) -> Result<()> {
        self.clusters.clear();
        soup.add_to(&mut self.clusters, &mut self.effort.meter)
    }

    /// Returns the outcome of a soup whose growth has been explained. Its objects are the ash, the
    /// bystanders (objects that lie within an emitter but play no part in it), and the guns and
    /// puffers themselves.
    fn growth_outcome(&mut self, explanation: &Explanation) -> Result<SoupOutcome> {
        let Self { prover, tally, effort, .. } = self;
        let mut objects = prover.kinds_of(&explanation.ash, tally, effort)?;
        for emitter in explanation.emitters() {
            let bystanders = emitter.bystanders(explanation.epoch, &prover.schedule, effort)?;
            objects.extend(prover.kinds_of(&bystanders, tally, effort)?);
            effort.renew_quota(MAX_STEPPED_CELLS);
            let codes =
                catagolue_codes(emitter, &bystanders, explanation.epoch, &prover.schedule, effort)?;
            objects.extend(codes.iter().map(|code| tally.kind_with_code(code, name_of(code))));
        }
        Ok(SoupOutcome::Grows(objects))
    }
}
