//! Running: the one place that loads engines and moves cells between them.

use super::policy::{Choice, FirstLook, Probe, Reason, Sample};
use super::{Engine, Holder, Stint, Universe, roughly};
use crate::base::{
    Bounds, Count, Error, ErrorKind, IntoCount, Limit, Meter, Rect, Result, StopReason, Stopwatch,
    Work,
};
use crate::dense::DenseBoard;
use crate::engine::{Goal, Jumper, Method, Stepper, Tiles, has_passing_streams, states};
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;
use crate::rule::{Family, Grid, Rule};
use crate::sparse::SparseBoard;

/// The most work that is asked for between two reports of progress.
const SLICE: Work = 10_000_000;

/// A tree has no room to jump in a call shorter than this, or with a cell nearer than this to an edge.
const SHORTEST_JUMP: u64 = 64;

/// A guess at the nanoseconds that one generation of a tile of bytes takes. Only its cells that see a change
/// are stepped, so the real time can be far less or far more.
const TIME_PER_TILE_OF_BYTES: f64 = 500.0;

/// A tree that is left for tiles is kept only if the cap has room for this many times what both take.
const ROOM_TO_REST: u64 = 4;

/// The history is halved when it is this long.
const LONGEST_HISTORY: usize = 2048;

impl Universe {
    /// Advances by `generations`: a `u64`, or a [`Count`] of any size.
    ///
    /// Chaos costs its active area for each generation. What repeats, such as a gun, costs about
    /// the number of digits in `generations`, wherever [HashLife](Engine) can run. On a bounded
    /// grid or at a long range, [`Engine::Auto`] skips whole cycles once it has proved one, in this call or over
    /// several. Calling this in a loop rebuilds nothing, though one long call is two or three times as fast as
    /// single steps.
    ///
    /// # Errors
    /// [`ErrorKind::Stopped`] if the budget runs out, and [`ErrorKind::OutOfRange`] if a named
    /// engine would lose a cell past `i64`. The universe then holds the last whole generation, and
    /// can be advanced again.
    pub fn advance(&mut self, generations: impl IntoCount) -> Result<()> {
        let generations = generations.into();
        let budget = self.budget.clone();
        let later = self.expect_later_calls(&generations);
        self.run_past_cycles(generations, later, &mut Meter::new(&budget))
            .map_err(|error| error.at_generation(self.generation()))
    }

    /// Advances until the generation is `generation`.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance), and if that generation is already past.
    pub fn advance_to(&mut self, generation: impl IntoCount) -> Result<()> {
        self.advance(self.generation.until(&generation.into())?)
    }

    /// Counts a call for `generations`, and guesses how many the calls after it will ask for in jumps.
    ///
    /// A caller who advances again and again is taken to go on for as long again, but with no more calls: one
    /// long jump in the past does not promise a million short ones.
    fn expect_later_calls(&mut self, generations: &Count) -> f64 {
        self.calls += 1;
        let in_jumps = generations.saturating_u64() >= SHORTEST_JUMP;
        let first = self.history.first().filter(|_| in_jumps);
        let age = first.and_then(|first| self.generation.checked_sub(&first.generation));
        age.map_or(0.0, |age| roughly(&age).min((self.calls - 1) as f64 * roughly(generations)))
    }

    /// Advances by `remaining` generations, after which about `later` more are expected.
    pub(super) fn run(
        &mut self,
        mut remaining: Count,
        later: f64,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        // The generation at which an engine last could not go on. The other gets one try there.
        let mut stuck_at = None;
        let has_choice = self.has_hashlife();
        while !remaining.is_zero() {
            let resting_bytes = self.resting_bytes();
            meter.set_aside(resting_bytes);
            if let Some(choice) = self.next_move.take() {
                self.switch(choice, meter)?;
            }
            let Holder::Engine(engine) = &mut self.cells else {
                self.load(roughly(&remaining), meter)?;
                continue;
            };
            let policy = self.policy.as_mut().filter(|_| has_choice);
            let work = policy.as_ref().map_or(SLICE, |policy| policy.slice().min(SLICE));
            let goal = Goal { generations: &remaining, odd: self.generation.is_odd(), work };
            let stopwatch = Stopwatch::start(meter);
            let outcome = engine.step(&goal, meter);
            let mut running = Running { engine: &mut **engine, rule: &self.rule };
            self.next_move = match outcome {
                Ok(done) => {
                    let engine = &*running.engine;
                    self.generation += &done;
                    remaining.0 -= &done.0;
                    let sample = Sample {
                        generations: roughly(&done),
                        time: stopwatch.nanoseconds(meter),
                        jump: engine.jump_under_way(),
                        awake_tiles: engine.awake_tiles(),
                        novelty: engine.novelty(),
                        will_compile: engine.will_compile(),
                        horizon: roughly(&remaining) + later,
                    };
                    meter.report(|| (self.generation.clone(), engine.memory() + resting_bytes));
                    let choice = policy.and_then(|it| it.observe(&sample, &mut running));
                    // There is no going back to an engine at the generation where it failed.
                    choice.filter(|_| stuck_at.as_ref() != Some(&self.generation))
                }
                Err(error) if is_out_of_room(&error) && self.resting_tree.take().is_some() => None,
                Err(error) => {
                    let first_try = stuck_at.replace(self.generation.clone()).as_ref()
                        != Some(&self.generation);
                    match policy {
                        Some(policy) if first_try && is_about_the_engine(&error) => {
                            Some(policy.cannot_go_on())
                        }
                        _ => return Err(error),
                    }
                }
            };
        }
        Ok(())
    }

    fn switch(&mut self, mut choice: Choice, meter: &mut Meter<'_>) -> Result<()> {
        if choice.engine == Engine::Tiles && !self.might_fit_in_tiles(meter) {
            if (self.engine, choice.reason) != (Engine::StreamLife, Reason::Room) {
                return Ok(());
            }
            // One layer may fit where two did not.
            choice.engine = Engine::HashLife;
        }
        if let (Engine::StreamLife, Holder::Engine(engine)) = (choice.engine, &mut self.cells) {
            if let Some(tree) = engine.jumper() {
                tree.go_on_by(Method::streamlife(&self.rule));
            }
            self.note_stint(choice.engine, choice.reason);
            return Ok(());
        }
        let may_rest = self.engine == Engine::HashLife && choice.reason != Reason::Room;
        // Unless it rests, the old engine goes before the new one comes, so that the cap holds.
        let cells = Holder::Pattern(self.snapshot(None, meter)?);
        if let Holder::Engine(old) = std::mem::replace(&mut self.cells, cells)
            && may_rest
            && meter.has_room_for(
                self.room_for_tiles(&*old)
                    .saturating_add(old.memory())
                    .saturating_mul(ROOM_TO_REST),
            )
        {
            meter.set_aside(old.memory());
            self.resting_tree = Some(old);
        }
        self.load_chosen(choice, meter)
    }

    /// About the bytes that an engine's cells would take on tiles.
    fn room_for_tiles(&self, engine: &dyn Stepper) -> u64 {
        let tiles = engine.tiles() as u64;
        if self.rule.is_two_state() {
            Tiles::room_for(tiles)
        } else {
            states::room_for_tiles(tiles)
        }
    }

    fn might_fit_in_tiles(&self, meter: &Meter<'_>) -> bool {
        let Holder::Engine(engine) = &self.cells else { return true };
        let extent = if self.rule.is_two_state() { Rect::ALL } else { states::listable() };
        meter.has_room_for(self.room_for_tiles(&**engine))
            && engine.population() <= self.limits.get(Limit::Cells)
            && engine.bounds().is_none_or(|bounds| bounds.is_within(extent))
    }

    /// Whether HashLife can run the rule. If not, `auto` has no choice to make.
    pub(super) fn has_hashlife(&self) -> bool {
        self.rule.is_two_state() || states::has_hashlife(&self.rule)
    }

    /// The engine that an automatic universe names while no engine holds its cells.
    pub(super) fn idle_engine(&self) -> Engine {
        if self.has_hashlife() { Engine::HashLife } else { states::WITHOUT_HASHLIFE }
    }

    /// Puts idle cells into the engine that was named, or that suits a run of `generations`.
    pub(super) fn load(&mut self, generations: f64, meter: &mut Meter<'_>) -> Result<()> {
        if self.policy.is_some() && !self.has_hashlife() {
            return self.load_into(states::WITHOUT_HASHLIFE, Reason::OnlyEngine, meter);
        }
        let (Holder::Pattern(pattern), Some(policy)) = (&self.cells, &mut self.policy) else {
            return self.load_into(self.engine, Reason::Named, meter);
        };
        let choice = policy.start(&first_look(pattern), generations);
        self.load_chosen(choice, meter)
    }

    /// Loads the chosen engine or, if that cannot hold the cells, the other.
    fn load_chosen(&mut self, choice: Choice, meter: &mut Meter<'_>) -> Result<()> {
        match self.load_into(choice.engine, choice.reason, meter) {
            Err(error) if is_about_the_engine(&error) => {
                let other =
                    if choice.engine == Engine::Tiles { Engine::HashLife } else { Engine::Tiles };
                let loaded = self.load_into(other, Reason::Room, meter);
                loaded.map_err(|second| if is_about_the_engine(&second) { error } else { second })
            }
            loaded => loaded,
        }
    }

    pub(super) fn load_into(
        &mut self,
        engine: Engine,
        reason: Reason,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let Holder::Pattern(pattern) = &self.cells else { return Ok(()) };
        if let Some(mut tree) = self.resting_tree.take_if(|_| engine == Engine::HashLife) {
            meter.set_aside(0);
            match tree.replace_cells(pattern, meter) {
                Ok(()) => {
                    self.cells = Holder::Engine(tree);
                    self.note_stint(engine, reason);
                    return Ok(());
                }
                Err(stop)
                    if matches!(
                        stop.kind(),
                        ErrorKind::Stopped(StopReason::Time | StopReason::Cancelled)
                    ) =>
                {
                    self.resting_tree = Some(tree);
                    return Err(stop);
                }
                // A new tree may have room for the cells, or leaves that can hold them.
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
            Engine::HashLife | Engine::Auto => {
                Box::new(Jumper::load(Method::hashlife(&self.rule), pattern, &self.threads, meter)?)
            }
            Engine::StreamLife => Box::new(Jumper::load(
                Method::streamlife(&self.rule),
                pattern,
                &self.threads,
                meter,
            )?),
        };
        self.cells = Holder::Engine(stepper);
        self.note_stint(engine, reason);
        Ok(())
    }

    fn note_stint(&mut self, engine: Engine, reason: Reason) {
        self.engine = engine;
        if let Some(policy) = &mut self.policy {
            policy.loaded(engine);
        }
        if self.history.len() >= LONGEST_HISTORY {
            self.history.drain(..LONGEST_HISTORY / 2);
        }
        self.history.push(Stint { engine, generation: self.generation(), reason });
    }
}

/// An engine and its rule, as the policy sees them.
pub(super) struct Running<'a> {
    pub(super) engine: &'a mut dyn Stepper,
    pub(super) rule: &'a Rule,
}

impl Probe for Running<'_> {
    fn count_tiles(&mut self) -> f64 {
        self.engine.tiles()
    }

    fn is_near_edge(&mut self) -> bool {
        let engine = &*self.engine;
        is_near_edge(self.rule.grid(), || {
            if self.rule.is_marked() { engine.odd_bounds() } else { engine.bounds() }
        })
    }

    fn has_passing_streams(&mut self, is_on_first_jump: bool) -> bool {
        self.engine.jumper().is_some_and(|tree| has_passing_streams(tree, is_on_first_jump))
    }
}

/// Whether live cells with these bounds leave a tree no room to jump. On the plane, the bounds are not asked for.
fn is_near_edge(grid: &Grid, bounds: impl FnOnce() -> Option<Bounds>) -> bool {
    grid.is_bounded() && bounds().is_some_and(|cells| grid.clearance(&cells) < SHORTEST_JUMP)
}

/// Whether another engine might do what this one could not.
fn is_about_the_engine(error: &Error) -> bool {
    is_out_of_room(error) || matches!(error.kind(), ErrorKind::OutOfRange | ErrorKind::Limit(_))
}

fn is_out_of_room(error: &Error) -> bool {
    error.kind() == ErrorKind::Stopped(StopReason::Memory)
}

fn first_look(pattern: &Pattern) -> FirstLook {
    let (tree, rule): (&Tree, _) = (pattern.occupied(), pattern.rule());
    // For each square: its cells, its blocks that have any, and its squares of a tile's size that do.
    let tile_level = Tiles::SIDE.next_power_of_two().ilog2().min(tree.root_level());
    let [cells, blocks, tiles] = tree.fold(
        |bits| [bits.count_ones().into(), f64::from(bits != 0), 0.0],
        |level, quarters| {
            let sum = |index: usize| quarters.iter().map(|counts| counts[index]).sum::<f64>();
            [sum(0), sum(1), if level == tile_level { sum(0).min(1.0) } else { sum(2) }]
        },
    );
    let time_per_tile_of_bits = match rule.family() {
        Family::TwoState(rule) => Some(Tiles::time_per_tile(rule)),
        _ => states::time_per_tile_of_planes(&rule),
    };
    FirstLook {
        cells,
        tiles,
        repetition: blocks / tree.leaves().len() as f64,
        nodes: (tile_level..=tree.root_level()).map(|level| tree.nodes(level).len() as f64).sum(),
        tile_time: time_per_tile_of_bits.unwrap_or(TIME_PER_TILE_OF_BYTES),
        tiles_hold_bytes: time_per_tile_of_bits.is_none(),
        is_near_edge: is_near_edge(rule.grid(), || pattern.bounds()),
    }
}
