//! The tile engine's main loop.
//!
//! A *pass* advances the whole pattern by a *stride* of up to four generations. It visits each
//! awake tile, and writes the result to the oldest buffer of the ring, which is `past[0]`. This
//! file chooses the stride, prepares each pass and divides it among threads. A *call* is one call
//! of [`Tiles::advance`], which runs many passes. The [parent module](super) explains the
//! algorithm, and defines bands, the ring and escaped ships.
//!
//! A *full* pass visits every band, even those that would sleep. Full passes are forced when the
//! older buffers cannot be trusted, as after a change of stride.

use num_traits::ToPrimitive;

use super::chunk::TileQueues;
use super::edge::max_stride;
use super::tile::{MARGIN, NO_TILE};
use super::visit::{PassInputs, VisitOutput, VisitTiles};
use super::{ONE_AWAKE_TILE, Tiles, visit_work};
use crate::base::{Count, Meter, Rect, Result, Work};
use crate::engine::{Goal, beyond_i64, threads};

/// The least work in one pass that is worth handing to a thread.
const MIN_WORK_PER_THREAD: Work = 6_000;

/// The least work in one pass for which a call uses threads at all.
const MIN_PARALLEL_PASS_WORK: Work = 3 * MIN_WORK_PER_THREAD;

/// The least work in a whole call that is worth waking the threads for.
const MIN_PARALLEL_CALL_WORK: Work = 300_000;

/// The fixed work of a pass, to which the work of its visits is added.
const PASS_WORK: Work = 150;

/// A pass also takes one unit of work for this many tiles, whether they are awake or not.
const TILES_PER_UNIT_OF_WORK: Work = 32;

/// A call for at most this many generations is short. If short calls repeat, they get a stride that
/// divides their length.
const MAX_SHORT_CALL_GENERATIONS: u32 = 64;

/// The most visits that each thread makes between two checks of the budget, within one pass.
const VISITS_PER_BUDGET_CHECK: usize = 1 << 13;

impl Tiles {
    /// Advances toward `goal` by whole passes, and returns the generations completed. Any remainder
    /// of less than a stride is left for the next call.
    pub(super) fn advance(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        let stride = self.stride_for(goal.generations);
        if stride != self.stride {
            if stride > self.stride {
                // A longer stride lets cells reach further, perhaps into tiles that do not exist
                // yet. Treating the cells as edits creates the tiles near them.
                self.record_all_cells_as_edits();
            }
            self.stride = stride;
            self.shorten_ring();
            self.force_full_passes();
        }
        let passes = Count(&goal.generations.0 / stride);
        // Estimate the work of one pass: as much as the last one, or every tile if a full pass is
        // due.
        let pass_work = match self.full_passes_left {
            0 => visit_work(&self.program, stride, &self.visiting),
            _ => self.tile_map.len() as Work * visit_work(&self.program, stride, ONE_AWAKE_TILE),
        };
        let is_worth_threads = pass_work >= MIN_PARALLEL_PASS_WORK
            && pass_work.saturating_mul(passes.saturating_u64()) >= MIN_PARALLEL_CALL_WORK;
        let completed = if is_worth_threads {
            self.threads
                .clone()
                .run(|thread_count| self.run_passes(&passes, goal, thread_count, meter))
        } else {
            self.run_passes(&passes, goal, 1, meter)
        };
        completed.map(|passes| Count(passes.0 * stride))
    }

    /// Chooses the stride for a call that asks for `generations`, and records the call if it is
    /// short.
    fn stride_for(&mut self, generations: &Count) -> u32 {
        let longest = if self.tile_map.near_i64_limit.is_empty() {
            max_stride(&self.tile_map.grid)
        } else {
            1
        };
        let Some(length @ ..=MAX_SHORT_CALL_GENERATIONS) = generations.0.to_u32() else {
            return longest;
        };
        let is_repeated = self.recent_short_calls.contains(&length);
        self.recent_short_calls = [length, self.recent_short_calls[0]];
        // Leftover generations would need a shorter stride, and changing the stride wakes every
        // tile. So a repeated short call gets a stride that divides its length. A stride of 1
        // always qualifies, so the search cannot fail.
        (1..=longest.min(length))
            .rev()
            .find(|stride| !is_repeated || length % stride == 0)
            .unwrap_or(1)
    }

    /// Runs up to `passes` passes on up to `max_threads` threads, and returns how many passes it
    /// ran. Stops early once it has done `goal.work`.
    ///
    /// An error is returned only if no pass was completed. Otherwise the completed passes are
    /// returned, and the error is left for the next call to run into.
    fn run_passes(
        &mut self,
        passes: &Count,
        goal: &Goal<'_>,
        max_threads: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Count> {
        let max_passes = passes.saturating_u64();
        let work_limit = meter.spent().saturating_add(goal.work);
        let mut completed = 0;
        while completed < max_passes {
            // A pass flips the parity of the generation only if the stride is odd.
            let odd = goal.odd ^ (completed % 2 == 1 && self.stride % 2 == 1);
            match self.run_pass(odd, max_threads, meter) {
                Ok(true) => completed += 1,
                // Cells have come near the limits of `i64`, so the next call must use a stride of
                // 1.
                Ok(false) => break,
                Err(error) if completed == 0 => return Err(error),
                Err(_) => break,
            }
            // If this pass visited no tile, and no edit is waiting to wake one, none will wake
            // again.
            if self.visiting.is_empty()
                && self.tile_map.past.iter().all(|buffer| buffer.edited.is_empty())
            {
                return Ok(self.skip_sleeping_passes(&Count(&passes.0 - completed)) + completed);
            }
            if meter.spent() >= work_limit {
                break;
            }
        }
        Ok(completed.into())
    }

    /// Skips up to `passes` passes at once, and returns how many. Every tile must be asleep, so
    /// that only the ring rotates and the escaped ships move.
    fn skip_sleeping_passes(&mut self, passes: &Count) -> Count {
        // Escaped ships, if there are any, limit the passes that can be skipped.
        let limited =
            self.escaped.skip_passes(passes.0.to_u128().unwrap_or(u128::MAX), self.stride);
        let passes = limited.map_or_else(|| passes.clone(), Count::from);
        // The remainder is less than the ring's length, so it always fits in a `usize`.
        let rotations = (&passes.0 % self.tile_map.ring_length()).to_usize().unwrap_or(0);
        self.tile_map.rotate_ring(rotations);
        passes
    }

    /// Runs one pass, from an odd generation if `odd`. Returns false, without advancing, if tiles
    /// are so near the limits of `i64` that the stride must be 1.
    fn run_pass(&mut self, odd: bool, max_threads: usize, meter: &mut Meter<'_>) -> Result<bool> {
        meter.spend(PASS_WORK + self.tile_map.len() as Work / TILES_PER_UNIT_OF_WORK)?;
        if !self.tile_map.grid.is_bounded() && self.escaped.search_is_due() {
            self.take_out_ships(odd, meter)?;
        }
        self.put_back_ships()?;
        if !self.neighbor_requests.is_empty() {
            self.shorten_ring_if_memory_is_short(meter);
            self.check_memory_for_neighbors(meter)?;
            self.wake_requested_neighbors()?;
        }
        if self.stride > 1 && !self.tile_map.near_i64_limit.is_empty() {
            return Ok(false);
        }
        self.wake_around_edits(meter)?;
        // A failure leaves the oldest buffer partly overwritten, but the current one intact.
        self.visit_awake_tiles(odd, max_threads, meter)
            .inspect_err(|_| self.force_full_passes())?;
        Ok(true)
    }

    /// Advances the awake bands into the oldest buffer, and makes that buffer the current one.
    fn visit_awake_tiles(
        &mut self,
        odd: bool,
        max_threads: usize,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        if self.full_passes_left > 0 {
            for id in self.tile_map.ids() {
                self.wake(id);
            }
        }
        // A tile that was edited in the oldest buffer must not sleep, or the edited cells would
        // become the result of this pass.
        while let Some(id) = self.tile_map.past[0].edited.pop() {
            self.wake(id);
        }
        self.build_awake_edges(meter)?;
        // The placeholder for missing tiles must never be visited.
        self.awake.waker().take(NO_TILE);
        // List the awake tiles, and mark their populations in the oldest buffer as out of date.
        self.awake.drain_into(&mut self.visiting, self.tile_map.past[0].uncounted_mut());

        let mut pass_work = PASS_WORK;
        let mut start = 0;
        while start < self.visiting.len() {
            let visits =
                start..self.visiting.len().min(start + VISITS_PER_BUDGET_CHECK * max_threads);
            let work = visit_work(&self.program, self.stride, &self.visiting[visits.clone()]);
            let thread_count = (work / MIN_WORK_PER_THREAD).clamp(1, max_threads as Work);
            // The meter estimates elapsed time, and each extra thread adds about half the speed of
            // the first.
            meter.spend(if thread_count == 1 { work } else { work * 2 / (thread_count + 1) })?;
            start = visits.end;
            self.visit(visits, thread_count as usize, odd);
            pass_work += work;
        }
        if self.has_cell_beyond_i64() {
            return Err(beyond_i64());
        }
        self.tile_map.rotate_ring(1);
        self.record_pass(pass_work);
        // Update the estimate of novelty: the fraction of visited tiles whose contents were not
        // seen recently. Only passes with the longest stride, which equals `MARGIN`, count.
        if self.stride == MARGIN {
            let ids = self.visiting.iter().map(|&(id, _)| id as usize);
            self.novelty.observe(ids.map(|id| (id, &self.tile_map.current[id].rows()[..])));
        }
        // Periods are watched, to choose the ring's length, only after a pass that was not full.
        match self.full_passes_left {
            0 => self.watch_periods(meter),
            _ => self.full_passes_left -= 1,
        }
        Ok(())
    }

    /// Visits the tiles in `self.visiting[range]`, divided among `thread_count` threads. Collects
    /// the bands to wake and the tiles to create for the next pass.
    fn visit(&mut self, range: std::ops::Range<usize>, thread_count: usize, odd: bool) {
        let isa = self.isa;
        let tile_count = self.tile_map.len();
        let awake = &self.visiting[range];
        let (inputs, mut all_tiles) =
            PassInputs::new(&mut self.tile_map, awake, &self.program, self.stride, odd);
        let inputs = &inputs;
        self.outputs.resize_with(self.outputs.len().max(thread_count), VisitOutput::default);
        // Lend the main awake set to the first thread, so that its output needs no merging.
        std::mem::swap(&mut self.awake, &mut self.outputs[0].woken);
        for output in &mut self.outputs[..thread_count] {
            output.woken.resize_for(tile_count);
        }
        if let [output] = &mut self.outputs[..thread_count] {
            isa.run(VisitTiles {
                inputs,
                next_chunk: &mut |count| all_tiles.take_first(count),
                output,
            });
        } else {
            let queues = TileQueues::new(all_tiles, thread_count);
            let mut jobs = Vec::from_iter((0..thread_count).zip(&mut self.outputs));
            threads::for_each(&mut jobs, &|(thread, output)| {
                isa.run(VisitTiles {
                    inputs,
                    next_chunk: &mut |count| queues.take(*thread, count),
                    output,
                })
            });
        }
        std::mem::swap(&mut self.awake, &mut self.outputs[0].woken);
        for output in &mut self.outputs[1..thread_count] {
            self.awake.absorb(&mut output.woken);
        }
        for output in &mut self.outputs[..thread_count] {
            self.neighbor_requests.append(&mut output.neighbor_requests);
        }
    }

    /// Returns whether the buffer that this pass has just written has a live cell outside the range
    /// of `i64`.
    fn has_cell_beyond_i64(&self) -> bool {
        self.tile_map.near_i64_limit.iter().any(|&id| {
            let (columns_inside, rows_inside) =
                self.tile_map.positions[id as usize].window_within(Rect::ALL);
            // Both masks refer to the window, which is the tile with its margin. The bits of a row
            // already match the window's columns, but the tile's first row is row `MARGIN`.
            let mut rows = (MARGIN..).zip(self.tile_map.past[0][id as usize].rows());
            rows.any(|(window_row, &cells)| {
                let is_row_outside = rows_inside >> window_row & 1 == 0;
                cells & !columns_inside != 0 || (cells != 0 && is_row_outside)
            })
        })
    }
}
