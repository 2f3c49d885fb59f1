//! The run loop of a [`Universe`]. This is the only place that loads engines and moves cells
//! between them.
//!
//! The loop runs the engine in *slices* of bounded work. After each slice it reports progress and,
//! under [`Engine::Auto`], gives the timing to the policy (`super::policy`), which may ask for a
//! switch. A switch takes a snapshot of the cells and loads that into the new engine. If the tile
//! engine ("tiles") runs out of memory or of coordinates, the loop tries HashLife, and the other
//! way around. The switch is then said to be for `Reason::Capacity`. StreamLife is a variant of
//! HashLife.

use super::policy::{Choice, PatternSummary, Probe, Reason, Sample};
use super::{CellStorage, Engine, Stint, Universe, to_finite_f64};
use crate::base::{
    Bounds, Count, Error, ErrorKind, IntoCount, Limit, Meter, Rect, Result, StopReason, Stopwatch,
    Work,
};
use crate::dense::DenseBoard;
use crate::engine::{
    Goal, HashLifeEngine, JumpMethod, Stepper, Tiles, has_passing_streams, states,
};
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Family, Grid, Rule};
use crate::sparse::SparseBoard;

/// The most work in one slice, and so between two progress reports.
const MAX_SLICE_WORK: Work = 10_000_000;

/// HashLife makes no useful jump of fewer generations than this. So it is of no use in a shorter
/// call, or while a live cell is fewer than this many cells from an edge of the grid.
const MIN_USEFUL_JUMP: u64 = 64;

/// An estimate of the time for one generation of a tile that stores a byte for each cell. Only the
/// cells near a change are stepped, so the real time can be far less or far more.
const BYTE_TILE_NANOSECONDS: f64 = 500.0;

/// On a switch to tiles, the HashLife engine is kept only if the memory cap allows this many times
/// what both engines take together.
const SAVED_HASHLIFE_HEADROOM: u64 = 4;

/// When the universe's history, its list of the engines that it has used, has this many entries,
/// the older half is dropped.
const MAX_HISTORY_LEN: usize = 2048;

/// The length of run to pass to [`Universe::load`] when the cells are loaded for something other
/// than a run.
pub(super) const NO_RUN: f64 = 0.0;

impl Universe {
    /// Advances by `generations`, which is a `u64` or a [`Count`] of any size.
    ///
    /// A chaotic pattern costs time in proportion to its active area, for each generation. A
    /// regular pattern, such as a gun, costs time roughly in proportion to the number of digits in
    /// `generations`, wherever [HashLife](Engine) can run. On a bounded grid or under a long-range
    /// rule, [`Engine::Auto`] skips whole cycles once it has proved one, within one call or over
    /// several.
    ///
    /// Calling this in a loop rebuilds nothing, but one long call is two or three times as fast as
    /// single steps.
    ///
    /// # Errors
    /// [`ErrorKind::Stopped`] if the budget runs out, and [`ErrorKind::OutOfRange`] if a cell would
    /// pass the range of `i64` and the caller chose an engine that cannot follow it there. The
    /// universe then holds the last complete generation, and can be advanced again.
    pub fn advance(&mut self, generations: impl IntoCount) -> Result<()> {
        let generations = generations.into();
        let budget = self.budget.clone();
        let later_generations = self.expect_later_calls(&generations);
        self.run_skipping_cycles(generations, later_generations, &mut Meter::new(&budget))
            .map_err(|error| error.at_generation(self.generation()))
    }

    /// Advances to the absolute `generation`.
    ///
    /// ```
    /// use sparselife::{Pattern, Universe};
    ///
    /// let mut universe = Universe::new(Pattern::open("patterns/r-pentomino.rle")?);
    /// universe.advance(1000)?;
    /// universe.advance_to(1103)?; // 103 more generations.
    /// assert_eq!(universe.population(), 116);
    /// assert!(universe.advance_to(1000).is_err());
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`advance`](Self::advance), and if that generation is already past.
    pub fn advance_to(&mut self, generation: impl IntoCount) -> Result<()> {
        self.advance(self.generation.generations_until(&generation.into())?)
    }

    /// Records a call that advances by `generations`, and returns an estimate of the generations
    /// that later calls will ask for. The estimate is 0 if this call is too short for HashLife to
    /// jump.
    ///
    /// A caller that advances repeatedly is assumed to continue for as many generations as it has
    /// run so far. But it is assumed to make no more calls than it has made so far: one long call
    /// in the past does not predict a million short ones.
    fn expect_later_calls(&mut self, generations: &Count) -> f64 {
        self.calls += 1;
        if generations.saturating_u64() < MIN_USEFUL_JUMP {
            return 0.0;
        }
        let Some(first_stint) = self.history.first() else { return 0.0 };
        let Some(so_far) = self.generation.checked_sub(&first_stint.generation) else { return 0.0 };
        let earlier_calls = (self.calls - 1) as f64;
        to_finite_f64(&so_far).min(earlier_calls * to_finite_f64(generations))
    }

    /// Advances by `remaining` generations, switching engines as the policy asks.
    /// `later_generations` estimates how many more generations will be requested afterward.
    pub(super) fn run(
        &mut self,
        mut remaining: Count,
        later_generations: f64,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        // The generation at which an engine last failed. The other engine gets one try there.
        let mut failed_at = None;
        let can_switch = self.has_hashlife();
        while !remaining.is_zero() {
            let saved_hashlife_bytes = self.saved_hashlife_bytes();
            meter.set_idle_memory(saved_hashlife_bytes);
            if let Some(choice) = self.pending_switch.take() {
                self.switch(choice, meter)?;
            }
            let CellStorage::Engine(engine) = &mut self.cells else {
                self.load(to_finite_f64(&remaining), meter)?;
                continue;
            };
            let policy = self.policy.as_mut().filter(|_| can_switch);
            let work = policy
                .as_ref()
                .map_or(MAX_SLICE_WORK, |policy| policy.slice_work().min(MAX_SLICE_WORK));
            let goal = Goal { generations: &remaining, odd: self.generation.is_odd(), work };
            let stopwatch = Stopwatch::start(meter);
            let outcome = engine.step(&goal, meter);
            let mut probe = EngineProbe { engine: &mut **engine, rule: &self.rule };
            self.pending_switch = match outcome {
                Ok(done) => {
                    let engine = &*probe.engine;
                    self.generation += &done;
                    remaining.0 -= &done.0;
                    let sample = Sample {
                        generations: to_finite_f64(&done),
                        time: stopwatch.nanoseconds(meter),
                        unfinished_jump: engine.jump_under_way(),
                        awake_tiles: engine.awake_tiles(),
                        novelty: engine.novelty(),
                        will_compile: engine.will_compile(),
                        generations_ahead: to_finite_f64(&remaining) + later_generations,
                    };
                    meter.report_progress(|| {
                        (self.generation.clone(), engine.memory() + saved_hashlife_bytes)
                    });
                    let choice = policy.and_then(|policy| policy.observe(&sample, &mut probe));
                    // Never switch back to an engine at the generation where it failed.
                    choice.filter(|_| failed_at.as_ref() != Some(&self.generation))
                }
                // If memory ran out and a HashLife engine is saved, free it and retry with no
                // switch.
                Err(error) if is_out_of_memory(&error) && self.saved_hashlife.take().is_some() => {
                    None
                }
                Err(error) => {
                    let previous_failure = failed_at.replace(self.generation.clone());
                    let is_first_failure_here = previous_failure.as_ref() != Some(&self.generation);
                    match policy {
                        Some(policy) if is_first_failure_here && is_engine_specific(&error) => {
                            Some(policy.choose_after_failure())
                        }
                        _ => return Err(error),
                    }
                }
            };
        }
        Ok(())
    }

    /// Moves the cells to the chosen engine. If that is tiles and the cells cannot fit there, they
    /// stay where they are, or go to HashLife if StreamLife has just failed to hold them.
    fn switch(&mut self, mut choice: Choice, meter: &mut Meter<'_>) -> Result<()> {
        if choice.engine == Engine::Tiles && !self.might_fit_in_tiles(meter) {
            let has_streamlife_failed =
                self.engine == Engine::StreamLife && choice.reason == Reason::Capacity;
            if !has_streamlife_failed {
                return Ok(());
            }
            // StreamLife splits the cells between two quadtrees. HashLife's single tree may fit
            // where those did not.
            choice.engine = Engine::HashLife;
        }
        // StreamLife continues from HashLife's quadtree, so the cells need no copying.
        if let (Engine::StreamLife, CellStorage::Engine(engine)) = (choice.engine, &mut self.cells)
        {
            if let Some(hashlife) = engine.as_hashlife() {
                hashlife.switch_method(JumpMethod::streamlife(&self.rule));
            }
            self.begin_stint(choice.engine, choice.reason);
            return Ok(());
        }
        // HashLife is worth saving in case the policy tries it again, unless it has just failed to
        // hold the cells.
        let may_save = self.engine == Engine::HashLife && choice.reason != Reason::Capacity;
        // Unless it is saved, the old engine is dropped before the new one is loaded, to stay
        // within the memory cap.
        let cells = CellStorage::Pattern(self.snapshot(None, meter)?);
        if let CellStorage::Engine(old) = std::mem::replace(&mut self.cells, cells)
            && may_save
            && meter.has_memory_for(
                self.bytes_on_tiles(&*old)
                    .saturating_add(old.memory())
                    .saturating_mul(SAVED_HASHLIFE_HEADROOM),
            )
        {
            meter.set_idle_memory(old.memory());
            self.saved_hashlife = Some(old);
        }
        self.load_chosen(choice, meter)
    }

    /// Returns about how many bytes the cells of `engine` would take on tiles.
    fn bytes_on_tiles(&self, engine: &dyn Stepper) -> u64 {
        let tiles = engine.tiles() as u64;
        if self.rule.is_two_state() {
            Tiles::memory_for(tiles)
        } else {
            states::bytes_for_tiles(tiles)
        }
    }

    /// Returns `false` if the cells would exceed the memory cap, the cell limit or the coordinate
    /// range of the tile engine.
    fn might_fit_in_tiles(&self, meter: &Meter<'_>) -> bool {
        let CellStorage::Engine(engine) = &self.cells else { return true };
        let reachable = if self.rule.is_two_state() { Rect::ALL } else { states::loadable_rect() };
        meter.has_memory_for(self.bytes_on_tiles(&**engine))
            && engine.population() <= self.limits.get(Limit::Cells)
            && engine.bounds().is_none_or(|bounds| bounds.is_within(reachable))
    }

    /// Returns whether HashLife can run the rule. If it cannot, [`Engine::Auto`] has no choice to
    /// make.
    pub(super) fn has_hashlife(&self) -> bool {
        self.rule.is_two_state() || states::has_hashlife(&self.rule)
    }

    /// Returns the engine that a universe under [`Engine::Auto`] reports while no engine holds its
    /// cells.
    pub(super) fn unloaded_engine(&self) -> Engine {
        if self.has_hashlife() { Engine::HashLife } else { states::WITHOUT_HASHLIFE }
    }

    /// Loads cells that are in no engine into the engine that the caller named, or else into the
    /// one that suits a run of `generations`.
    pub(super) fn load(&mut self, generations: f64, meter: &mut Meter<'_>) -> Result<()> {
        if self.policy.is_some() && !self.has_hashlife() {
            return self.load_into(states::WITHOUT_HASHLIFE, Reason::OnlyEngine, meter);
        }
        // The callers load only cells that are in no engine, so the `else` means that there is no
        // policy.
        let (CellStorage::Pattern(pattern), Some(policy)) = (&self.cells, &mut self.policy) else {
            return self.load_into(self.engine, Reason::Named, meter);
        };
        let choice = policy.start(&summarize(pattern), generations);
        self.load_chosen(choice, meter)
    }

    /// Loads the chosen engine. If that cannot hold the cells, falls back from tiles to HashLife,
    /// or from any other engine to tiles. If neither can, returns the chosen engine's error.
    fn load_chosen(&mut self, choice: Choice, meter: &mut Meter<'_>) -> Result<()> {
        match self.load_into(choice.engine, choice.reason, meter) {
            Err(error) if is_engine_specific(&error) => {
                let other =
                    if choice.engine == Engine::Tiles { Engine::HashLife } else { Engine::Tiles };
                let loaded = self.load_into(other, Reason::Capacity, meter);
                loaded.map_err(|second| if is_engine_specific(&second) { error } else { second })
            }
            loaded => loaded,
        }
    }

    /// Loads the cells into `engine`, reusing the saved HashLife engine if possible. Does nothing
    /// if the cells are already in an engine.
    pub(super) fn load_into(
        &mut self,
        engine: Engine,
        reason: Reason,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let CellStorage::Pattern(pattern) = &self.cells else { return Ok(()) };
        if let Some(mut hashlife) = self.saved_hashlife.take_if(|_| engine == Engine::HashLife) {
            meter.set_idle_memory(0);
            match hashlife.replace_cells(pattern, meter) {
                Ok(()) => {
                    self.cells = CellStorage::Engine(hashlife);
                    self.begin_stint(engine, reason);
                    return Ok(());
                }
                Err(stop)
                    if matches!(
                        stop.kind(),
                        ErrorKind::Stopped(StopReason::Time | StopReason::Cancelled)
                    ) =>
                {
                    self.saved_hashlife = Some(hashlife);
                    return Err(stop);
                }
                // After any other error, the saved engine is dropped. A new one may have enough
                // memory for the cells, or a type of leaf that can hold them.
                Err(_) => {}
            }
        }
        let stepper: Box<dyn Stepper> = match engine {
            _ if !self.rule.is_two_state() => {
                states::load(engine, pattern, &self.limits, &self.threads, meter)?
            }
            Engine::Sparse => Box::new(SparseBoard::load(pattern, &self.limits, meter)?),
            Engine::Dense => Box::new(DenseBoard::load(pattern, &self.limits, meter)?),
            Engine::Tiles => Box::new(Tiles::load(pattern, &self.limits, &self.threads, meter)?),
            Engine::HashLife | Engine::Auto => Box::new(HashLifeEngine::load(
                JumpMethod::hashlife(&self.rule),
                pattern,
                &self.threads,
                meter,
            )?),
            Engine::StreamLife => Box::new(HashLifeEngine::load(
                JumpMethod::streamlife(&self.rule),
                pattern,
                &self.threads,
                meter,
            )?),
        };
        self.cells = CellStorage::Engine(stepper);
        self.begin_stint(engine, reason);
        Ok(())
    }

    /// Records that `engine` has taken over, in the policy and in the history.
    fn begin_stint(&mut self, engine: Engine, reason: Reason) {
        self.engine = engine;
        if let Some(policy) = &mut self.policy {
            policy.loaded(engine);
        }
        if self.history.len() >= MAX_HISTORY_LEN {
            self.history.drain(..MAX_HISTORY_LEN / 2);
        }
        self.history.push(Stint { engine, generation: self.generation(), reason });
    }
}

/// Answers the policy's questions about the running engine.
pub(super) struct EngineProbe<'a> {
    pub(super) engine: &'a mut dyn Stepper,
    pub(super) rule: &'a Rule,
}

impl Probe for EngineProbe<'_> {
    fn count_tiles(&mut self) -> f64 {
        self.engine.tiles()
    }

    fn is_near_edge(&mut self) -> bool {
        let engine = &*self.engine;
        is_near_edge(self.rule.grid(), || {
            // Under the History and Super rule families, the live cells are those in odd states.
            // The even states are dead cells, which may carry a marking.
            if self.rule.is_marked() { engine.odd_state_bounds() } else { engine.bounds() }
        })
    }

    fn has_passing_streams(&mut self, is_on_first_jump: bool) -> bool {
        self.engine
            .as_hashlife()
            .is_some_and(|hashlife| has_passing_streams(hashlife, is_on_first_jump))
    }
}

/// Returns whether live cells with these `bounds` are too near an edge of the grid for HashLife to
/// jump. On the unbounded plane, `bounds` is not called.
fn is_near_edge(grid: &Grid, bounds: impl FnOnce() -> Option<Bounds>) -> bool {
    grid.is_bounded() && bounds().is_some_and(|cells| grid.clearance(&cells) < MIN_USEFUL_JUMP)
}

/// Returns whether `error` comes from a limit of one engine, so that another engine might succeed.
fn is_engine_specific(error: &Error) -> bool {
    is_out_of_memory(error) || matches!(error.kind(), ErrorKind::OutOfRange | ErrorKind::Limit(_))
}

fn is_out_of_memory(error: &Error) -> bool {
    error.kind() == ErrorKind::Stopped(StopReason::Memory)
}

/// Measures a pattern, so that the policy can choose its first engine.
fn summarize(pattern: &Pattern) -> PatternSummary {
    let tree: &Tree = pattern.occupied();
    let rule = pattern.rule();
    let tile_level = Tiles::SIDE.next_power_of_two().ilog2().min(tree.root_level());
    // For each node, count its cells, its nonempty 8x8 blocks, and its nonempty tile-sized squares.
    let [cells, blocks, tiles] = tree.fold(
        |bits| [bits.count_ones().into(), f64::from(bits != 0), 0.0],
        |level, quadrants| {
            let [cells, blocks, tiles] = std::array::from_fn(|index| {
                quadrants.iter().map(|counts| counts[index]).sum::<f64>()
            });
            // A node of a tile's size counts as one tile if it has any cells.
            [cells, blocks, if level == tile_level { cells.min(1.0) } else { tiles }]
        },
    );
    let bit_tile_time = match rule.family() {
        Family::TwoState(rule) => Some(Tiles::nanoseconds_per_tile(rule)),
        _ => states::time_per_tile_of_planes(&rule),
    };
    PatternSummary {
        cells,
        tiles,
        repetition: blocks / tree.leaves().len() as f64,
        nodes: (tile_level..=tree.root_level()).map(|level| tree.nodes(level).len() as f64).sum(),
        tile_time: bit_tile_time.unwrap_or(BYTE_TILE_NANOSECONDS),
        tiles_hold_bytes: bit_tile_time.is_none(),
        is_near_edge: is_near_edge(rule.grid(), || pattern.bounds()),
    }
}
