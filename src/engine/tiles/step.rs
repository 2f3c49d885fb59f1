//! Choosing a stride, and sharing each step among threads.

use num_traits::ToPrimitive;

use super::edge::longest_stride;
use super::share::Shares;
use super::tile::{ALL_BANDS, MARGIN, VOID};
use super::visit::{Findings, StepInputs, Visits};
use super::{Tiles, visit_work};
use crate::base::{Count, Meter, Rect, Result, Work};
use crate::engine::{Goal, beyond_i64, threads};

/// The least part of a step that repays handing it to a thread.
const SHARE_WORK: Work = 6_000;

/// The least run of steps that repays waking the threads.
const WAKE_WORK: Work = 300_000;

/// The cost of a step apart from its visits.
const STEP_WORK: Work = 150;

/// Up to this many generations, an exact fit matters more than a long stride.
const FEW_GENERATIONS: u32 = 64;

/// The visits between two looks at the clock, within one step.
const VISITS_PER_POLL: usize = 1 << 13;

impl Tiles {
    pub(super) fn advance(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        let stride = self.stride_for(goal.generations);
        if stride != self.stride {
            if stride > self.stride {
                // The margins widen, and may now reach tiles that do not exist.
                self.note_every_cell();
            }
            self.stride = stride;
            self.keep_two_phases();
            self.distrust_the_past();
        }
        let steps = Count(&goal.generations.0 / stride);
        let step_work = match self.sleepless_steps {
            0 => visit_work(&self.program, stride, &self.visiting),
            _ => self.atlas.len() as Work * visit_work(&self.program, stride, &[(VOID, ALL_BANDS)]),
        };
        let repays_threads = step_work >= 3 * SHARE_WORK
            && step_work.saturating_mul(steps.saturating_u64()) >= WAKE_WORK;
        let taken = if repays_threads {
            self.threads.clone().run(|threads| self.take_steps(&steps, goal, threads, meter))
        } else {
            self.take_steps(&steps, goal, 1, meter)
        };
        taken.map(|steps| Count(steps.0 * stride))
    }

    fn stride_for(&mut self, generations: &Count) -> u32 {
        let longest =
            if self.atlas.at_rim.is_empty() { longest_stride(&self.atlas.grid) } else { 1 };
        let Some(few @ ..=FEW_GENERATIONS) = generations.0.to_u32() else { return longest };
        let looping = self.recent_goals.contains(&few);
        self.recent_goals = [few, self.recent_goals[0]];
        // Changing the stride wakes every tile, so a loop of short calls gets one that divides them.
        (1..=longest.min(few)).rev().find(|stride| !looping || few % stride == 0).unwrap_or(1)
    }

    /// Takes up to `steps` steps, and returns how many. An error waits for the next call if any
    /// were taken.
    fn take_steps(
        &mut self,
        steps: &Count,
        goal: &Goal<'_>,
        threads: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Count> {
        let (most, until) = (steps.saturating_u64(), meter.spent().saturating_add(goal.work));
        let mut taken = 0;
        while taken < most {
            let odd = goal.odd ^ (taken % 2 == 1 && self.stride % 2 == 1);
            match self.take_step(odd, threads, meter) {
                Ok(true) => taken += 1,
                // The stride is now too long for how near the cells are to the end of `i64`.
                Ok(false) => break,
                Err(error) if taken == 0 => return Err(error),
                Err(_) => break,
            }
            if self.visiting.is_empty() && self.atlas.past.iter().all(|it| it.edited.is_empty()) {
                return Ok(self.sleep_through(&Count(&steps.0 - taken)) + taken);
            }
            if meter.spent() >= until {
                break;
            }
        }
        Ok(taken.into())
    }

    /// With every tile asleep, takes up to `steps` steps at once, and returns how many.
    fn sleep_through(&mut self, steps: &Count) -> Count {
        let passed = self.escaped.pass_steps(steps.0.to_u128().unwrap_or(u128::MAX), self.stride);
        let steps = passed.map_or_else(|| steps.clone(), Count::from);
        self.atlas.turn((&steps.0 % self.atlas.phases()).to_usize().unwrap_or(0));
        steps
    }

    /// Returns whether the step was taken.
    fn take_step(&mut self, odd: bool, threads: usize, meter: &mut Meter<'_>) -> Result<bool> {
        meter.spend(STEP_WORK + self.atlas.len() as Work / 32)?;
        if !self.atlas.grid.is_bounded() && self.escaped.search_is_due() {
            self.take_out_ships(odd, meter)?;
        }
        self.put_back_ships()?;
        if !self.unlinked.is_empty() {
            self.give_up_phases_for_room(meter);
            self.make_room(meter)?;
            self.link()?;
        }
        if self.stride > 1 && !self.atlas.at_rim.is_empty() {
            return Ok(false);
        }
        self.wake_around_edits(meter)?;
        // On failure the oldest cells are spoiled, but the present ones are whole.
        self.visit_awake_tiles(odd, threads, meter).inspect_err(|_| self.distrust_the_past())?;
        Ok(true)
    }

    fn visit_awake_tiles(
        &mut self,
        odd: bool,
        threads: usize,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        if self.sleepless_steps > 0 {
            self.atlas.ids().for_each(|id| self.wake(id));
        }
        while let Some(id) = self.atlas.past[0].edited.pop() {
            self.wake(id);
        }
        self.map_awake_edges(meter)?;
        self.awake.alarm().take(VOID);
        self.awake.drain_into(&mut self.visiting, self.atlas.past[0].uncounted_mut());

        let mut step_work = STEP_WORK;
        let mut start = 0;
        while start < self.visiting.len() {
            let visits = start..self.visiting.len().min(start + VISITS_PER_POLL * threads);
            let work = visit_work(&self.program, self.stride, &self.visiting[visits.clone()]);
            let shares = (work / SHARE_WORK).clamp(1, threads as Work);
            // Each thread after the first is worth about half of it.
            meter.spend(if shares == 1 { work } else { work * 2 / (shares + 1) })?;
            start = visits.end;
            self.visit(visits, shares as usize, odd);
            step_work += work;
        }
        if self.would_pass_i64() {
            return Err(beyond_i64());
        }
        self.atlas.turn(1);
        self.note_step(step_work);
        if self.stride == MARGIN {
            let ids = self.visiting.iter().map(|&(id, _)| id as usize);
            self.novelty.observe(ids.map(|id| (id, &self.atlas.now[id].rows()[..])));
        }
        match self.sleepless_steps {
            0 => self.watch_rhythm(meter),
            _ => self.sleepless_steps -= 1,
        }
        Ok(())
    }

    /// Visits a range of `visiting`, in `shares` parts at once.
    fn visit(&mut self, range: std::ops::Range<usize>, shares: usize, odd: bool) {
        let (isa, tiles, awake) = (self.isa, self.atlas.len(), &self.visiting[range]);
        let (inputs, mut all) =
            StepInputs::new(&mut self.atlas, awake, &self.program, self.stride, odd);
        let inputs = &inputs;
        self.findings.resize_with(self.findings.len().max(shares), Findings::default);
        // The first share adds straight to the tiles that are awake.
        std::mem::swap(&mut self.awake, &mut self.findings[0].woken);
        self.findings[..shares].iter_mut().for_each(|findings| findings.woken.cover(tiles));
        if let [findings] = &mut self.findings[..shares] {
            isa.run(Visits { inputs, take: &mut |tiles| all.take_first(tiles), findings });
        } else {
            let all = Shares::new(all, shares);
            let mut jobs = Vec::from_iter((0..shares).zip(&mut self.findings));
            threads::for_each(&mut jobs, &|(thread, findings)| {
                isa.run(Visits { inputs, take: &mut |tiles| all.take(*thread, tiles), findings })
            });
        }
        std::mem::swap(&mut self.awake, &mut self.findings[0].woken);
        for findings in &mut self.findings[1..shares] {
            self.awake.absorb(&mut findings.woken);
        }
        for findings in &mut self.findings[..shares] {
            self.unlinked.append(&mut findings.unlinked);
        }
    }

    /// Whether the phase that has just been written has a cell beyond `i64`.
    fn would_pass_i64(&self) -> bool {
        self.atlas.at_rim.iter().any(|&id| {
            let (columns, rows) = self.atlas.places[id as usize].window_within(Rect::ALL);
            let mut cells = (MARGIN..).zip(self.atlas.past[0][id as usize].rows());
            cells.any(|(row, &cells)| cells & !columns != 0 || (cells != 0 && rows >> row & 1 == 0))
        })
    }
}
