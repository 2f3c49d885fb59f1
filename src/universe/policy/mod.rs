//! Decides which engine [`Engine::Auto`] uses, and when it switches. The policy sees only timings,
//! counts and hints, never a cell.
//!
//! # The problem
//!
//! The tile engine ("tiles") cuts the plane into small squares, and steps each one that is still
//! changing, so each generation costs about as much as the one before. HashLife caches results, and
//! advances in *jumps* of many generations. It is slower than tiles until its cache covers what the
//! pattern does, and from then on it takes almost no time. If the pattern is chaotic, the cache
//! never covers it, and the only way to find that out is to run HashLife.
//!
//! # Trials
//!
//! So the pattern normally runs on tiles, and HashLife is given *trials*:
//!
//! ```text
//!          the rest of the run is long enough
//!        ------------------------------------->          passing streams
//! tiles                                         HashLife ---------------> StreamLife
//!        <-------------------------------------
//!         the trial fails (on either engine)
//! ```
//!
//! - The universe runs in short *slices*, and reports each to [`Policy::observe`] as a [`Sample`].
//! - During a trial, the *lag* is how much longer HashLife has taken than tiles would have.
//! - The trial fails when the lag exceeds the *lag limit*, which is at most an eighth of the time
//!   that the rest of the run would take on tiles. A small lag is tolerated even if the limit is
//!   lower. A trial that never fails lasts to the end of the run.
//! - The lag of each failed trial is added to the *lost time*. The next trial waits until tiles
//!   have run for that long, and until the lag limit exceeds the lost time. So failed trials cost
//!   only a small part of a run.
//! - The *minimum trial* is the least time in which HashLife can cache anything useful. Several
//!   thresholds are multiples of it.
//!
//! # Special cases
//!
//! - A pattern that repeats itself in space starts on HashLife.
//! - HashLife cannot jump while a cell is near an edge of a bounded grid. No trial starts then, and
//!   a trial that is under way soon ends.
//! - Streams of ships that pass each other defeat HashLife's cache, so HashLife then hands over to
//!   StreamLife, a variant made for them. That trial continues under the same rules: what this file
//!   says of HashLife's trials holds for StreamLife too.
//! - Some multi-state rules run on *byte tiles*, which store a byte for each cell and step only the
//!   cells near a change. Their timings are less steady than those of the usual *bit tiles*.

#[cfg(test)]
mod tests;

use std::fmt;

use super::Engine;
use crate::base::Work;

type Nanoseconds = f64;

/// The fixed part of the minimum trial.
const MIN_TRIAL_TIME: Nanoseconds = 6_000_000.0;

/// What each tile adds to the minimum trial, or each quadtree node if there are more of those.
const MIN_TRIAL_TIME_PER_TILE: Nanoseconds = 16_000.0;

/// The fraction that the policy treats as small. Its main uses are:
///
/// - The lag limit is at most this fraction of the time that the rest of the run would take.
/// - Moving the cells to another engine is assumed to cost this fraction of a minimum trial.
/// - A count or a time must grow by this fraction before a decision based on it is reconsidered.
const SMALL_FRACTION: f64 = 1.0 / 8.0;

/// A run may end much sooner than its current speed predicts, for example if all the tiles become
/// stable. So the lag limit is also capped at the time that the run has taken so far or, if that is
/// larger, at this many minimum trials.
const EARLY_LIMIT_IN_MIN_TRIALS: f64 = 8.0;

/// Byte tiles get faster once they have compiled their rule, so a trial waits for this many samples
/// after that.
const SAMPLES_AFTER_COMPILING: u32 = 3;

/// Byte tiles keep getting faster, so their future time per generation is assumed to be this
/// fraction of the measured time.
const BYTE_TILE_TIME_FACTOR: f64 = 0.5;

/// HashLife skips work that repeats. If the repeated work ahead would take tiles this many minimum
/// trials, a first trial is started even in a run that is otherwise too short for one.
const REPEATED_WORK_IN_MIN_TRIALS: f64 = 1.5;

/// A pattern whose 8x8 blocks each occur at least this many times, on average, was most likely
/// constructed rather than random, and may start on HashLife.
const MIN_REPETITION: f64 = 2.0;

/// A pattern with more quadtree nodes than this for each tile consists of isolated objects. Loading
/// those into tiles is faster than walking their quadtree.
const MAX_NODES_PER_TILE: f64 = 2.0;

/// A pattern that starts with more live cells than this per tile, on average, is treated as a
/// random soup, on which HashLife's cache is useless.
const SOUP_CELLS_PER_TILE: f64 = 540.0;

/// A soup counts as settled into *ash* (objects that only repeat) once at most this fraction of its
/// tiles hold cells that the engine has not seen recently.
const ASH_NOVELTY: f64 = 1.0 / 16.0;

/// StreamLife starts with an empty cache, so HashLife hands over to it only while the generations
/// so far are less than this fraction of the generations ahead.
const MAX_HANDOVER_PROGRESS: f64 = 1.0 / 4.0;

/// HashLife is still speeding up, and does not hand over, if its last jump took less than this
/// fraction of its mean time per generation.
const SPEEDING_UP_RATIO: f64 = 2.0 / 3.0;

/// The length of HashLife's shortest jump. To advance by fewer generations, it must visit every
/// node.
const MIN_JUMP_GENERATIONS: f64 = 16.0;

/// Why an engine took over. The `Display` implementation below explains each variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Named,
    OnlyEngine,
    NearEdge,
    Irregular,
    Repetitive,
    Streams,
    Trial,
    FellBehind,
    Capacity,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Named => "it was asked for by name",
            Self::OnlyEngine => "HashLife cannot run this rule on this grid",
            Self::NearEdge => "cells are too near the grid's edge for HashLife to jump",
            Self::Irregular => "the run is short, or the pattern has little repetition",
            Self::Repetitive => "the pattern repeats itself",
            Self::Streams => "most of HashLife's work was on streams of ships that pass each other",
            Self::Trial => "enough of the run is left to try this engine",
            Self::FellBehind => "HashLife was taking more time per generation",
            Self::Capacity => "the other engine could not hold the cells",
        })
    }
}

/// An engine to switch to, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Choice {
    pub(super) engine: Engine,
    pub(super) reason: Reason,
}

/// What is known about a pattern before it has run, for choosing the first engine.
pub(super) struct PatternSummary {
    /// The number of cells that are not in state 0.
    pub(super) cells: f64,
    /// The number of tiles that the pattern would occupy.
    pub(super) tiles: f64,
    /// The number of distinct quadtree nodes that are at least as large as a tile. An isolated
    /// object has one such node on each of many levels.
    pub(super) nodes: f64,
    /// How many times each distinct 8x8 block occurs, on average.
    pub(super) repetition: f64,
    /// The estimated time for one generation of one tile, under this rule and on this CPU.
    pub(super) tile_time: Nanoseconds,
    /// Whether the rule runs on byte tiles rather than bit tiles.
    pub(super) tiles_hold_bytes: bool,
    /// Whether a cell is too near an edge of the grid for HashLife to jump.
    pub(super) is_near_edge: bool,
}

/// The measurements from one slice of a run.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    /// The generations that the slice completed. It is 0 if the slice ended within a jump.
    pub(super) generations: f64,
    pub(super) time: Nanoseconds,
    /// On HashLife: the length in generations of the jump that the slice left unfinished, if any.
    pub(super) unfinished_jump: f64,
    /// On tiles: the number of tiles that are being stepped.
    pub(super) awake_tiles: f64,
    /// On tiles: the fraction of the awake tiles whose cells the engine has not seen recently.
    pub(super) novelty: f64,
    /// On tiles: whether the engine will soon compile its rule, and may then be much faster.
    pub(super) will_compile: bool,
    /// The generations that are expected to follow: the rest of this call to `Universe::advance`,
    /// plus an estimate for later calls that are long enough for HashLife to jump.
    pub(super) generations_ahead: f64,
}

impl Sample {
    /// Returns whether the caller asks for so few generations at a time that HashLife cannot jump,
    /// as when it draws an animation.
    fn is_short_call(&self) -> bool {
        self.generations + self.unfinished_jump + self.generations_ahead < MIN_JUMP_GENERATIONS
    }
}

/// The questions that the policy can ask about the running engine. Each answer may cost a pass over
/// the cells, so they are not part of every [`Sample`].
pub(super) trait Probe {
    /// Returns about how many tiles the cells occupy.
    fn count_tiles(&mut self) -> f64;
    /// Returns whether a cell is too near an edge of the grid for HashLife to jump.
    fn is_near_edge(&mut self) -> bool;
    /// Returns whether so much of HashLife's recent work was on passing streams of ships that
    /// StreamLife should be faster. `is_on_first_jump` says whether HashLife has yet to finish a
    /// jump.
    fn has_passing_streams(&mut self, is_on_first_jump: bool) -> bool;
}

/// A number of generations, and the time that they took.
#[derive(Clone, Copy, Default)]
struct TimedSpan {
    generations: f64,
    time: Nanoseconds,
}

impl TimedSpan {
    fn add(&mut self, sample: &Sample) {
        self.generations += sample.generations;
        self.time += sample.time;
    }

    fn time_per_generation(self) -> Nanoseconds {
        self.time / self.generations
    }
}

/// The measurements of the current *stint*: the part of the run since the current engine took over.
#[derive(Clone, Copy, Default)]
struct StintStats {
    so_far: TimedSpan,
    /// On tiles: the time into the stint before which the grid's edges are not checked again.
    next_edge_check: Nanoseconds,
    /// On byte tiles: the time per generation in the previous sample.
    last_generation_time: Option<Nanoseconds>,
    /// On tiles: the number of consecutive samples in which the engine was not about to compile its
    /// rule.
    steady_samples: u32,
    /// On HashLife: how much longer it has taken than tiles would have. It never drops below 0, so
    /// time that was saved earlier does not excuse a later slowdown.
    lag: Nanoseconds,
    /// On HashLife: how long it has been lagging with cells near an edge, without a break.
    time_at_edge: Nanoseconds,
    /// On HashLife: the jump that is under way.
    current_jump: TimedSpan,
    /// On HashLife: whether the last jump was much faster per generation than the stint's mean.
    is_speeding_up: bool,
}

impl StintStats {
    /// Returns whether HashLife has yet to finish its first jump. A few single generations may come
    /// before that jump, to make the rest of the call a multiple of the shortest jump.
    fn is_on_first_jump(&self) -> bool {
        self.so_far.generations < MIN_JUMP_GENERATIONS
    }
}

/// The state from which a universe's engine is chosen. The module's documentation explains how.
#[derive(Clone, Default)]
pub(super) struct Policy {
    /// The engine that holds the cells.
    engine: Engine,
    /// The number of tiles that the cells occupied when they were last counted.
    tiles: f64,
    /// The measured or estimated time for one generation on tiles.
    generation_time_on_tiles: Nanoseconds,
    /// A copy of [`PatternSummary::nodes`].
    nodes: f64,
    /// A copy of [`PatternSummary::tiles_hold_bytes`].
    tiles_hold_bytes: bool,
    /// Whether the pattern began as a random soup, and has not become ash yet.
    is_soup: bool,
    /// The whole run so far, on all engines.
    run: TimedSpan,
    /// The time that failed trials have lost, compared with staying on tiles.
    lost_time: Nanoseconds,
    stint: StintStats,
}

impl Policy {
    /// Chooses the first engine for a pattern that is to be advanced by `generations`.
    pub(super) fn start(&mut self, pattern: &PatternSummary, generations: f64) -> Choice {
        self.tiles = pattern.tiles.max(1.0);
        self.generation_time_on_tiles = self.tiles * pattern.tile_time;
        self.nodes = pattern.nodes;
        self.tiles_hold_bytes = pattern.tiles_hold_bytes;
        // Estimate the time to load tiles and run on them, and the least time that HashLife needs,
        // which is to visit each node.
        let time_to_load_tiles = SMALL_FRACTION * MIN_TRIAL_TIME_PER_TILE * self.tiles;
        let on_tiles = time_to_load_tiles + self.generation_time_on_tiles * generations;
        let on_hashlife =
            SMALL_FRACTION * (MIN_TRIAL_TIME + MIN_TRIAL_TIME_PER_TILE * pattern.nodes);
        let is_scattered = pattern.nodes > MAX_NODES_PER_TILE * self.tiles;
        let (engine, reason) = if pattern.is_near_edge {
            (Engine::Tiles, Reason::NearEdge)
        } else if pattern.repetition >= MIN_REPETITION && !is_scattered && on_tiles > on_hashlife {
            (Engine::HashLife, Reason::Repetitive)
        } else {
            (Engine::Tiles, Reason::Irregular)
        };
        self.is_soup = engine == Engine::Tiles
            && !pattern.tiles_hold_bytes
            && pattern.cells > SOUP_CELLS_PER_TILE * self.tiles;
        Choice { engine, reason }
    }

    /// Records that `engine` has taken over the cells, which starts a new stint.
    pub(super) fn loaded(&mut self, engine: Engine) {
        self.engine = engine;
        self.stint = StintStats::default();
    }

    /// Returns the engine to try when the current one has run out of memory or of coordinates. The
    /// whole run so far is added to the lost time, which delays the next trial.
    pub(super) fn choose_after_failure(&mut self) -> Choice {
        self.lost_time += self.run.time;
        let engine = if self.engine == Engine::Tiles { Engine::HashLife } else { Engine::Tiles };
        Choice { engine, reason: Reason::Capacity }
    }

    /// Returns the work to do before the next sample, in units of about a nanosecond. It is a
    /// sixteenth of the run so far, or of a minimum trial if that is longer, so that no decision
    /// comes much too late.
    pub(super) fn slice_work(&self) -> Work {
        (SMALL_FRACTION / 2.0 * self.run.time.max(self.min_trial_time())) as Work
    }

    /// Records a sample, and returns the engine to switch to, if any.
    pub(super) fn observe(&mut self, sample: &Sample, probe: &mut impl Probe) -> Option<Choice> {
        self.run.add(sample);
        self.stint.so_far.add(sample);
        if self.engine == Engine::Tiles {
            self.should_start_trial(sample, probe)
                .then_some(Choice { engine: Engine::HashLife, reason: Reason::Trial })
        } else if self.should_switch_to_streamlife(sample, probe) {
            Some(Choice { engine: Engine::StreamLife, reason: Reason::Streams })
        } else if self.stint.is_on_first_jump()
            && sample.generations + sample.unfinished_jump == 0.0
        {
            // No jump was finished and none is under way, so HashLife has abandoned its first jump
            // for shorter ones. Their times cannot be compared with that jump's, so the trial
            // starts over.
            self.stint = StintStats::default();
            None
        } else {
            self.check_trial(sample, probe)
        }
    }

    /// Updates the estimates from a sample on tiles, and returns whether to start a HashLife trial.
    fn should_start_trial(&mut self, sample: &Sample, probe: &mut impl Probe) -> bool {
        if sample.generations == 0.0 {
            return false;
        }
        self.tiles = probe.count_tiles().max(1.0);
        self.generation_time_on_tiles = sample.time / sample.generations;
        if self.tiles_hold_bytes {
            // One sample may include a one-time cost, such as compiling the rule table, so use the
            // faster of the last two.
            let previous = self.stint.last_generation_time.replace(self.generation_time_on_tiles);
            self.generation_time_on_tiles = BYTE_TILE_TIME_FACTOR
                * self.generation_time_on_tiles.min(previous.unwrap_or(f64::MAX));
        }
        let novel_tiles = sample.novelty * sample.awake_tiles;
        self.is_soup &= novel_tiles > ASH_NOVELTY * self.tiles;
        let stint_time = self.stint.so_far.time;
        let min_trial = self.min_trial_time();
        self.stint.steady_samples =
            if sample.will_compile { 0 } else { self.stint.steady_samples.saturating_add(1) };
        let is_warming_up =
            self.tiles_hold_bytes && self.stint.steady_samples < SAMPLES_AFTER_COMPILING;
        let earliest_trial = self.lost_time + SMALL_FRACTION * min_trial;
        if is_warming_up || stint_time < self.stint.next_edge_check.max(earliest_trial) {
            return false;
        }
        let repeated_work = (1.0 - sample.novelty) * self.remaining_time_on_tiles(sample);
        let is_promising_first_trial = self.lost_time == 0.0
            && !self.is_soup
            && repeated_work >= REPEATED_WORK_IN_MIN_TRIALS * min_trial;
        if !is_promising_first_trial && self.lag_limit(sample) < self.lost_time + min_trial {
            return false;
        }
        self.stint.next_edge_check = stint_time * (1.0 + SMALL_FRACTION);
        !probe.is_near_edge()
    }

    /// Records the progress of the current jump. Returns whether HashLife, early in the run, has
    /// stopped speeding up because of passing streams.
    fn should_switch_to_streamlife(&mut self, sample: &Sample, probe: &mut impl Probe) -> bool {
        let stint = &mut self.stint;
        stint.current_jump.add(sample);
        let has_finished_jump = sample.generations > 0.0;
        if has_finished_jump {
            let in_last_jump = std::mem::take(&mut stint.current_jump).time_per_generation();
            stint.is_speeding_up =
                in_last_jump < SPEEDING_UP_RATIO * stint.so_far.time_per_generation();
        }
        let is_early = !sample.is_short_call()
            && self.run.generations < MAX_HANDOVER_PROGRESS * sample.generations_ahead;
        is_early
            && !stint.is_speeding_up
            && self.engine == Engine::HashLife
            && probe.has_passing_streams(stint.is_on_first_jump())
    }

    /// Updates the lag from a sample on HashLife or StreamLife. Returns the switch back to tiles if
    /// the trial has failed.
    fn check_trial(&mut self, sample: &Sample, probe: &mut impl Probe) -> Option<Choice> {
        let on_tiles = |generations: f64| self.generation_time_on_tiles * generations;
        self.stint.lag = (self.stint.lag + sample.time - on_tiles(sample.generations)).max(0.0);
        // One jump may be half of the run, so an unfinished jump is credited in advance.
        let lag = self.stint.lag - on_tiles(sample.unfinished_jump);
        let is_near_edge = lag > 0.0 && probe.is_near_edge();
        self.stint.time_at_edge =
            if is_near_edge { self.stint.time_at_edge + sample.time } else { 0.0 };
        // Returning to HashLife would take another trial, so HashLife may stay at an edge for as
        // long as it ran before reaching that edge.
        let StintStats { so_far, time_at_edge, .. } = self.stint;
        let is_held_at_edge = time_at_edge > so_far.time - time_at_edge;
        // A lag of one minimum trial is tolerated whatever the lag limit is. Short calls add little
        // to HashLife's cache, so for them only the cost of moving the cells is tolerated.
        let tolerated_lag =
            self.min_trial_time() * if sample.is_short_call() { SMALL_FRACTION } else { 1.0 };
        if lag <= tolerated_lag || (lag <= self.lag_limit(sample) && !is_held_at_edge) {
            return None;
        }
        // If the pattern has grown, bit tiles would be slower too, so the estimates are corrected
        // and the trial continues. Byte tiles need not be slower, because they step only what
        // changes. Langton's ant, for example, costs the same however large its trail is.
        let tiles = probe.count_tiles().max(1.0);
        let previous_tiles = std::mem::replace(&mut self.tiles, tiles);
        let growth = tiles / previous_tiles;
        if growth > 1.0 + SMALL_FRACTION && !self.tiles_hold_bytes {
            self.generation_time_on_tiles *= growth;
            self.stint.lag /= growth;
            return None;
        }
        if is_near_edge {
            return Some(self.end_trial_at_edge());
        }
        self.lost_time += std::mem::take(&mut self.stint.lag);
        Some(Choice { engine: Engine::Tiles, reason: Reason::FellBehind })
    }

    /// Ends a trial because cells are near an edge, and returns the switch to tiles.
    ///
    /// The cells may leave the edge again, so the time that HashLife saved in this stint is
    /// subtracted from the lost time, which lets the next trial start sooner. Only a small fraction
    /// of the estimated time on tiles is trusted, because the tiles might have become stable.
    fn end_trial_at_edge(&mut self) -> Choice {
        let TimedSpan { generations, time } = std::mem::take(&mut self.stint).so_far;
        let on_tiles = SMALL_FRACTION * self.generation_time_on_tiles * generations;
        let time_to_switch = SMALL_FRACTION * self.min_trial_time();
        let saved = on_tiles - time - time_to_switch;
        self.lost_time = (self.lost_time - saved).max(0.0);
        Choice { engine: Engine::Tiles, reason: Reason::NearEdge }
    }

    /// Returns the lag limit: the lag above which a trial fails, unless [`Self::check_trial`]
    /// tolerates it.
    fn lag_limit(&self, sample: &Sample) -> Nanoseconds {
        let cap = if self.is_soup {
            // A soup's current speed predicts nothing, because it will soon be ash. So a trial may
            // lose only 1/64 of the time so far.
            SMALL_FRACTION * SMALL_FRACTION * self.run.time
        } else {
            let time_without_lag = self.run.time - self.stint.lag;
            time_without_lag.max(EARLY_LIMIT_IN_MIN_TRIALS * self.min_trial_time())
        };
        cap.min(SMALL_FRACTION * self.remaining_time_on_tiles(sample))
    }

    /// Returns the length of the shortest trial in which HashLife can cache anything useful.
    fn min_trial_time(&self) -> Nanoseconds {
        MIN_TRIAL_TIME + MIN_TRIAL_TIME_PER_TILE * self.tiles.max(self.nodes)
    }

    /// Returns the time that the rest of the run would take on tiles.
    fn remaining_time_on_tiles(&self, sample: &Sample) -> Nanoseconds {
        self.generation_time_on_tiles * sample.generations_ahead
    }
}
