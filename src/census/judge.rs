//! When to try for a proof of a soup's fate, and when to give up.
//!
//! All of it goes by the soup's own cells and generations, so a fate never depends on other soups.

use super::clusters::Clusters;
use super::running::{Loose, Running};
use super::sieve::{Sieve, Sifting};
use super::soups::{Soups, Start};
use super::tally::{Fate, Tally};
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::growth::{Explanation, attempt, catagolue_codes};
use crate::analysis::names::name_of;
use crate::analysis::scene::Effort;
use crate::analysis::settings::Settings;
use crate::analysis::settle::settle;
use crate::base::{Point, Result};
use crate::census::pens::Pens;

/// The generations between looks, which the commonest periods divide. It is a whole number of legs.
pub(super) const LOOK: u64 = 2 * Pens::LEG;

/// A soup is given up with more cells than this, or at this generation. Raising a limit can only decide more
/// soups, so files from before and after still merge.
pub(super) const MOST_CELLS: u64 = 1 << 16;
pub(super) const LAST_REVIEW: u64 = 32 * FIRST_REVIEW;

/// When a soup is first asked whether it grows. Each next time is twice as late.
const FIRST_REVIEW: u64 = 2016;

/// From this review on, hardly a soup is still burning, and all are taken to grow.
const LATE_REVIEW: u64 = 8 * FIRST_REVIEW;

/// The most cells that each stage of an attempt to explain growth may step.
const ALLOWANCE: u64 = 1 << 22;

/// The longest cycle of the population that is noticed, in looks.
const LONGEST_CYCLE: usize = 32;

/// Ash that is noticed more than so many generations after its population became steady is run again to that time.
const LATE_NOTICE: u64 = 5 * LOOK;

/// After so many siftings in a row that were unclear, `settle` is asked.
const PATIENCE: u32 = 8;

/// When a thread has met more kinds of object, it forgets them.
const MOST_KINDS: usize = 1 << 13;

/// What has been seen of a soup.
pub(super) struct Case {
    pub(super) soup: u64,
    /// As its [`Start`] has them.
    first_generations: u64,
    radius: u64,
    /// Where the cell that it started around is now, since it may be moved to fit its pen.
    pub(super) middle: Point,
    /// The generations that it has run.
    pub(super) time: u64,
    /// At each multiple of [`LOOK`].
    populations: Vec<u32>,
    /// It is not sifted before this generation.
    quiet_until: u64,
    unclear_siftings: u32,
    has_baffled_settle: bool,
    /// The reviews in a row at which it was like a replicator.
    erratic_reviews: u32,
}

impl Case {
    pub(super) fn new(soup: u64, start: &Start) -> Self {
        Self {
            soup,
            first_generations: start.generations,
            radius: start.radius,
            middle: Point::new(0, 0),
            time: 0,
            populations: Vec::with_capacity(64),
            quiet_until: 0,
            unclear_siftings: 0,
            has_baffled_settle: false,
            erratic_reviews: 0,
        }
    }

    /// Whether the population seems to be flat or, as is asked less often, to go in a cycle.
    fn seems_settled(&self) -> bool {
        let looks = self.populations.len();
        let repeats = |cycle: usize, times: usize| {
            looks >= cycle + times
                && (looks - times..looks)
                    .all(|at| self.populations[at] == self.populations[at - cycle])
        };
        repeats(1, 2)
            || (looks.is_multiple_of(7)
                && (2..=LONGEST_CYCLE).any(|cycle| repeats(cycle, cycle.max(4))))
    }

    /// The earliest look from which the population has gone in one cycle, as a generation.
    fn steady_since(&self) -> u64 {
        let populations = &self.populations;
        let first_look = |cycle: usize| {
            let pairs = populations.iter().rev().zip(populations.iter().rev().skip(cycle));
            let repeats = pairs.take_while(|(later, earlier)| later == earlier).count();
            (repeats >= cycle).then(|| populations.len() + 1 - repeats - cycle)
        };
        (1..=LONGEST_CYCLE)
            .filter_map(first_look)
            .min()
            .map_or(self.time, |look| look as u64 * LOOK)
    }

    /// Whether it lost a quarter of its cells in the later half of its run, as no puffer would.
    fn has_collapsed(&self) -> bool {
        let mut most = 0;
        self.populations[self.populations.len() / 2..].iter().any(|&cells| {
            most = cells.max(most);
            cells < most - most / 4
        })
    }
}

pub(super) struct Judge<'a> {
    soups: &'a Soups<'a>,
    settings: &'a Settings,
    sieve: Sieve,
    clusters: Clusters,
    pub(super) tally: Tally,
    pub(super) effort: Effort<'a>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        soups: &'a Soups<'a>,
        schedule: RuleSchedule,
        settings: &'a Settings,
    ) -> Self {
        let (sieve, effort) = (Sieve::new(schedule), Effort::new(&settings.budget));
        Self {
            soups,
            settings,
            sieve,
            clusters: Clusters::default(),
            tally: Tally::default(),
            effort,
        }
    }

    /// Forgets the kinds of object if there are too many. The tally must have no soups.
    pub(super) fn limit_kinds(&mut self) {
        if self.tally.entries.len() > MOST_KINDS {
            // The sieve names kinds by their places in the tally.
            (self.tally, self.sieve) = (Tally::default(), Sieve::new(self.sieve.schedule));
        }
    }

    /// Gives the fate of a soup, if that is now known. It must be called at each multiple of [`LOOK`], and may be
    /// called between them.
    pub(super) fn look(&mut self, case: &mut Case, soup: &impl Running) -> Result<Option<Fate>> {
        let population = soup.population();
        if population > MOST_CELLS {
            return Ok(Some(Fate::Undecided));
        }
        let time = case.time;
        let is_look = time.is_multiple_of(LOOK);
        if is_look {
            case.populations.push(population as u32);
        }
        let is_review =
            time.is_multiple_of(FIRST_REVIEW) && (time / FIRST_REVIEW).is_power_of_two();
        // Early on, a soup with no cycle in its population is most likely burning, and dear to sift.
        let is_late_review = is_review && time >= LATE_REVIEW;
        if time >= case.quiet_until
            && (is_late_review || soup.is_asleep() || (is_look && case.seems_settled()))
            && let Some(fate) = self.sift(case, soup)?
        {
            return Ok(Some(fate));
        }
        if !is_review {
            return Ok(None);
        }
        let fate = self.review(case, soup)?;
        Ok(fate.or((time == LAST_REVIEW).then_some(Fate::Undecided)))
    }

    fn sift(&mut self, case: &mut Case, soup: &impl Running) -> Result<Option<Fate>> {
        let time = case.time;
        self.divide(soup)?;
        match self.sieve.sift(&mut self.clusters, &mut self.tally, &mut self.effort)? {
            Sifting::Ash(objects) => {
                let by = if soup.is_asleep() { time } else { self.earlier_proof(case)? };
                return Ok(Some(Fate::Settled(objects, case.first_generations + by)));
            }
            Sifting::Encounter(wait) if wait < i128::from(LAST_REVIEW - time) / 2 => {
                (case.quiet_until, case.unclear_siftings) = (time + wait as u64, 0);
                return Ok(None);
            }
            Sifting::Encounter(_) => {}
            Sifting::Unclear if case.unclear_siftings < PATIENCE => {
                case.unclear_siftings += 1;
                return Ok(None);
            }
            Sifting::Unclear => {}
        }
        case.quiet_until = 2 * time;
        self.ask_settle(case)
    }

    /// A generation by which a soup that is now ash had settled. Ash with a long period is noticed late. Without an
    /// earlier proof, it would pass for one of the longest-lived soups, and those are slow to measure.
    fn earlier_proof(&mut self, case: &Case) -> Result<u64> {
        let since = case.steady_since();
        if case.time - since <= LATE_NOTICE {
            return Ok(case.time);
        }
        let settings = self.settings;
        let mut universe = settings.universe(&self.soups.pattern(case.soup, settings)?)?;
        universe.advance(case.first_generations + since)?;
        self.divide(&Loose { universe, settings })?;
        let sifting = self.sieve.sift(&mut self.clusters, &mut self.tally, &mut self.effort)?;
        Ok(if matches!(sifting, Sifting::Ash(_)) { since } else { case.time })
    }

    fn ask_settle(&mut self, case: &mut Case) -> Result<Option<Fate>> {
        if std::mem::replace(&mut case.has_baffled_settle, true) {
            return Ok(None);
        }
        let start = self.soups.pattern(case.soup, self.settings)?;
        let Some(ash) = settle(self.settings, &start)?.into_ash() else { return Ok(None) };
        let kinds =
            ash.census().map(|(object, count)| vec![self.tally.kind_of(object); count as usize]);
        Ok(Some(Fate::Settled(kinds.flatten().collect(), ash.lifespan().saturating_u64())))
    }

    fn review(&mut self, case: &mut Case, soup: &impl Running) -> Result<Option<Fate>> {
        let time = case.time;
        let runs_away = self.runs_away(soup, case.middle, case.radius + time / 8)?;
        if runs_away && case.has_collapsed() {
            case.erratic_reviews += 1;
            return Ok((case.erratic_reviews == 2).then_some(Fate::Undecided));
        }
        case.erratic_reviews = 0;
        if !runs_away && time < LATE_REVIEW {
            return Ok(None);
        }
        let cells = soup.cells(&mut self.effort.meter)?;
        match attempt(cells, time as Time, ALLOWANCE, &self.sieve.schedule, &mut self.effort)? {
            Some(found) if found.emitters().next().is_none() => self.ask_settle(case),
            // A body that emits nothing has yet to be split into objects, which a later watch will do.
            Some(found) if found.emitters().count() == found.bodies.len() => {
                self.grows(&found).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Whether something that is no object is further from `middle` than `distance`, which is as far as a
    /// fire spreads.
    fn runs_away(&mut self, soup: &impl Running, middle: Point, distance: u64) -> Result<bool> {
        self.divide(soup)?;
        for index in 0..self.clusters.len() {
            let (Point { x, y }, shape) = self.clusters.get(index);
            let is_far = x.abs_diff(middle.x).max(y.abs_diff(middle.y)) > distance;
            if is_far && !self.sieve.repeats(shape, &mut self.tally, &mut self.effort)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn divide(&mut self, soup: &impl Running) -> Result<()> {
        self.clusters.clear();
        soup.add_to(&mut self.clusters, &mut self.effort.meter)
    }

    fn grows(&mut self, found: &Explanation) -> Result<Fate> {
        let Self { sieve, tally, effort, .. } = self;
        let mut objects = sieve.kinds_of(&found.ash, tally, effort)?;
        for emitter in found.emitters() {
            let bystanders = emitter.bystanders(found.epoch, &sieve.schedule, effort)?;
            objects.extend(sieve.kinds_of(&bystanders, tally, effort)?);
            effort.renew(ALLOWANCE);
            let codes =
                catagolue_codes(emitter, &bystanders, found.epoch, &sieve.schedule, effort)?;
            objects.extend(codes.iter().map(|code| tally.kind_with(code, name_of(code))));
        }
        Ok(Fate::Grows(objects))
    }
}
