//! One thread of a search: it keeps its pens full until no soup is left.

use std::ops::Range;
use std::sync::Mutex;

use super::escapees::{Escapees, Lookout};
use super::judge::{Case, Judge, LOOK};
use super::running::{Loose, Penned, Running};
use super::soups::{Soups, Start};
use super::tally::{Fate, Tally};
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::settings::Settings;
use crate::base::{Count, Point, Result, Work};
use crate::census::pens::Pens;
use crate::engine::lock_soon;
use crate::pattern::Pattern;

/// How many soups a thread takes at a time.
const HANDFUL: u64 = 8;

/// The most work and soups from one handing in to the next.
const WORK_PER_TALLY: Work = 30_000_000;
const SOUPS_PER_TALLY: usize = 1024;

/// The cost of making a soup and clearing it away.
const SOUP_WORK: Work = 3_000;

/// About what one cell costs from one look to the next, outside the pens.
const LOOSE_WORK: Work = 20;

/// The soups that no thread has taken, last first.
pub(super) struct Queue(Mutex<Vec<Range<u64>>>);

impl Queue {
    pub(super) fn new(soups: impl Iterator<Item = Range<u64>>) -> Self {
        let mut soups = Vec::from_iter(soups);
        soups.reverse();
        Self(Mutex::new(soups))
    }

    fn take(&self) -> Option<Range<u64>> {
        let mut waiting = lock_soon(&self.0);
        let Range { start, end } = waiting.pop()?;
        let middle = end.min(start.saturating_add(HANDFUL));
        waiting.extend((middle < end).then_some(middle..end));
        Some(start..middle)
    }

    /// Has the other threads finish the soups that they hold, and take no more.
    fn close(&self) {
        lock_soon(&self.0).clear();
    }
}

/// Does soups from `queue`, and hands in every one that it finishes, even if it then fails.
pub(super) fn work(
    soups: &Soups,
    queue: &Queue,
    settings: &Settings,
    hand_in: &impl Fn(&mut Tally) -> Result<()>,
) -> Result<()> {
    let rule = &soups.recipe.rule;
    let schedule =
        RuleSchedule::new(&Pattern::empty(rule.clone())).inspect_err(|_| queue.close())?;
    let mut worker = Worker {
        soups,
        settings,
        pens: Pens::new(rule, &settings.meter()).inspect_err(|_| queue.close())?,
        inmates: [const { None }; Pens::COUNT],
        lookout: Lookout::new(&schedule),
        judge: Judge::new(soups, schedule, settings),
    };
    let mut numbers = std::iter::from_fn(|| queue.take()).flatten().fuse();
    loop {
        let outcome = worker.work_a_while(&mut numbers);
        if hand_in(&mut worker.judge.tally).and(outcome).inspect_err(|_| queue.close())? {
            return Ok(());
        }
        worker.judge.limit_kinds();
    }
}

struct Worker<'a> {
    soups: &'a Soups<'a>,
    settings: &'a Settings,
    pens: Pens,
    /// By pen.
    inmates: [Option<(Case, Escapees)>; Pens::COUNT],
    lookout: Lookout<'a>,
    judge: Judge<'a>,
}

impl Worker<'_> {
    /// Returns whether all the soups are done.
    fn work_a_while(&mut self, numbers: &mut impl Iterator<Item = u64>) -> Result<bool> {
        let until = self.judge.effort.meter.spent() + WORK_PER_TALLY;
        while self.judge.effort.meter.spent() < until && self.judge.tally.soups() < SOUPS_PER_TALLY
        {
            if let Some(pen) = self.inmates.iter().position(Option::is_none)
                && let Some(soup) = numbers.next()
            {
                self.start(soup, pen)?;
                continue;
            }
            if self.inmates.iter().all(Option::is_none) {
                return Ok(true);
            }
            self.pens.advance(&mut self.judge.effort.meter)?;
            for pen in 0..Pens::COUNT {
                if let Some((soup, fate)) = self.look_in(pen)? {
                    self.judge.tally.add(soup, fate);
                    self.pens.clear(pen);
                    self.inmates[pen] = None;
                }
            }
        }
        Ok(false)
    }

    /// Puts a soup into an empty pen or, if it does not fit there, finds its fate at once.
    fn start(&mut self, soup: u64, pen: usize) -> Result<()> {
        self.judge.effort.meter.spend(SOUP_WORK)?;
        if let Some(rows) = self.soups.square_rows(soup) {
            self.pens.set_middle(pen, rows);
            self.inmates[pen] = Some((Case::new(soup, &Start::default()), Escapees::default()));
            return Ok(());
        }
        let Some(start) = self.soups.start(soup, self.settings)? else {
            self.judge.tally.add(soup, Fate::Undecided);
            return Ok(());
        };
        let case = Case::new(soup, &start);
        if start.radius < Pens::ROOM as u64 {
            self.pens.set(pen, &start.cells, true);
            self.inmates[pen] = Some((case, Escapees::default()));
        } else {
            let fate = self.run_loose(case, start.cells)?;
            self.judge.tally.add(soup, fate);
        }
        Ok(())
    }

    /// The soup in a pen and its fate, if that is now known.
    fn look_in(&mut self, pen: usize) -> Result<Option<(u64, Fate)>> {
        let Self { pens, lookout, judge, .. } = self;
        let Some((case, escapees)) = &mut self.inmates[pen] else { return Ok(None) };
        case.time += Pens::LEG;
        let time = case.time as Time;
        if !case.time.is_multiple_of(LOOK) && escapees.is_safe_at(time) && !pens.is_asleep(pen) {
            return Ok(None);
        }
        let outline = pens.outline(pen);
        if let Some(fate) =
            judge.look(case, &Penned { pens, pen, outline: &outline, escapees, time })?
        {
            return Ok(Some((case.soup, fate)));
        }
        if escapees.update((pens, pen), outline, time, lookout, &mut judge.effort)? {
            return Ok(None);
        }
        if let Some(offset) = escapees.recenter((pens, pen), time) {
            case.middle = Point::new(case.middle.x + offset.x, case.middle.y + offset.y);
            let outline = pens.outline(pen);
            if escapees.put_back_the_unsafe((pens, pen), outline, time) {
                return Ok(None);
            }
        }
        let outline = &pens.outline(pen);
        let cells = Penned { pens, pen, outline, escapees, time }.cells(&mut judge.effort.meter)?;
        let Some((case, _)) = self.inmates[pen].take() else { return Ok(None) };
        Ok(Some((case.soup, self.run_loose(case, cells)?)))
    }

    /// Finds the fate of a soup whose `cells` do not fit in a pen.
    fn run_loose(&mut self, mut case: Case, cells: Vec<Point>) -> Result<Fate> {
        let Self { soups, settings, judge, .. } = self;
        let pattern = settings.pattern(soups.recipe.rule.clone(), cells, Count::ZERO)?;
        let mut loose = Loose { universe: settings.universe(&pattern)?, settings };
        loop {
            let generations = LOOK - case.time % LOOK;
            loose.universe.advance(generations)?;
            case.time += generations;
            judge.effort.meter.count(LOOSE_WORK * loose.population());
            if let Some(fate) = judge.look(&mut case, &loose)? {
                return Ok(fate);
            }
        }
    }
}
