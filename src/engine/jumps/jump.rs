//! Making one jump.

use std::sync::Mutex;

use super::Jumper;
use super::bounded::clearance;
use super::crew::Crew;
use super::pace::{Plan, walk_work};
use super::question::{Attempt, Halt};
use super::scratch::Scratch;
use super::worker::{Brief, NODE_WORK, Worker};
use crate::budget::{Meter, Work};
use crate::count::Count;
use crate::engine::store::Root;
use crate::engine::{Goal, Stepper, threads};
use crate::error::Result;
use crate::geometry::Bounds;
use crate::tree::EMPTY;

/// What a jump has to cost before it is worth waking other threads for. A walk has nothing to share.
fn solo_work(root: Root) -> Work {
    walk_work(root.level).max(1_000_000)
}

/// A thread's lists are not counted, and take a megabyte or two. A cap must be many times that for each.
const CAP_PER_THREAD: u64 = 16 << 20;

impl Jumper {
    pub(super) fn advance(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        if self.root.layers == [EMPTY; 2] {
            return Ok(goal.generations.clone());
        }
        self.drop_stale_results();
        let (most, at_edge) = match self.grid.is_bounded().then(|| self.bounds()).flatten() {
            Some(cells) => match clearance(&self.grid, &cells) {
                gap if gap.is_zero() => (1u32.into(), Some(cells)),
                gap => (gap.min(goal.generations.clone()), None),
            },
            None => (goal.generations.clone(), None),
        };
        let plan =
            self.pace.plan(goal.generations, &most, self.program.alternates().then_some(goal.odd));
        let (work_before, bytes_before) = (meter.spent(), self.store.bytes(0));
        let pause_at = work_before.saturating_add(self.pace.until_pause(goal.work));
        let outcome = self.jump(&plan, at_edge, pause_at, meter);
        self.pace.spent(meter.spent() - work_before);
        self.note_growth_from(bytes_before);
        self.under_way = 0.0;
        match outcome.and_then(|root| Ok(self.keep(root, &plan, meter)?)) {
            Ok(()) => {
                self.note_goal(plan.generations == *goal.generations);
                self.is_heavy = meter.spent() - work_before >= solo_work(self.root);
                Ok(plan.generations)
            }
            Err(Halt::Failed(error)) => self.recover(error, &plan, meter).map(|()| Count::ZERO),
            Err(_) => {
                if self.pace.has_leap_failed() {
                    self.pace.give_up_leap();
                    self.note_litter();
                } else {
                    self.under_way = plan.generations.to_f64_lossy();
                }
                Ok(Count::ZERO)
            }
        }
    }

    /// The root after a jump. `at_edge` is the bounds of the cells, if they touch the grid's edge.
    fn jump(
        &mut self,
        plan: &Plan,
        at_edge: Option<Bounds>,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> Attempt<Root> {
        meter.spend(4 * NODE_WORK)?;
        let mut root = match &at_edge {
            Some(cells) => self.with_ghosts(cells, meter)?,
            None => self.root,
        };
        // The result is the middle half, and light must not leave it: so the cells start in the
        // middle quarter of a square twice as large as the jump needs.
        let level = (root.level + 2).max(plan.level() + 1);
        while root.level < level {
            root = self.store.padded(root)?;
        }
        root = self.find_middle(root, plan, pause_at, meter)?;
        if at_edge.is_some() {
            root = self.without_ghosts(root, meter)?;
        }
        Ok(self.store.trimmed(root)?)
    }

    /// On one thread, until the jump proves heavy.
    fn find_middle(
        &mut self,
        root: Root,
        plan: &Plan,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> Attempt<Root> {
        if !self.is_heavy {
            let heavy_at = meter.spent().saturating_add(solo_work(root));
            match self.run_crew(1, root, plan, pause_at.min(heavy_at), meter) {
                Err(Halt::Paused) if meter.spent() >= heavy_at => self.is_heavy = true,
                outcome => return outcome,
            }
        }
        self.threads.clone().run(|threads| self.run_crew(threads, root, plan, pause_at, meter))
    }

    fn run_crew(
        &mut self,
        mut threads: usize,
        root: Root,
        plan: &Plan,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> Attempt<Root> {
        while threads > 2 && !meter.has_room_for(threads as u64 * CAP_PER_THREAD) {
            threads /= 2;
        }
        self.scratch.resize_with(self.scratch.len().max(threads), Scratch::default);
        let (crew, ledger) = (Crew::new(&mut self.store, threads), (Mutex::new(meter), pause_at));
        let brief = Brief { program: &self.program, isa: self.isa, plan, ledger: &ledger };
        let (method, middle) = (self.method.0, Mutex::new(None));
        let mut seats: Vec<_> = self.scratch[..threads].iter_mut().enumerate().collect();
        // The first seat is taken first, so the others cannot keep it from a thread.
        threads::for_each(&mut seats, &|(seat, scratch)| {
            let mut worker = Worker::new(brief, &crew, *seat, scratch);
            let outcome = match seat {
                0 => worker.lead(root.level, |worker| method(worker, root, plan.jump)).map(
                    |layers| {
                        *threads::lock_soon(&middle) = Some(Root { level: root.level - 1, layers });
                    },
                ),
                _ => worker.help(),
            };
            crew.end(outcome.err());
            threads::lock_soon(&ledger.0).count(worker.unreported);
        });
        let middle = *threads::lock_soon(&middle);
        middle.ok_or_else(|| crew.first_halt().unwrap_or(Halt::Paused))
    }
}
