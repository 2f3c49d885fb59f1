//! When `auto` changes engine. It sees only times, counts and hints, never a cell.
//!
//! Tiles take about the same time for each generation. A tree is slower until it has learned the pattern, and
//! then takes next to no time, and only running it shows whether it will. So the cells run on tiles, and the tree
//! is given *trials*. A trial ends when the tree has fallen behind what tiles would have done by more than its
//! *allowance*, which is a small share of the time that the rest of the run would take on tiles. After a failed
//! trial, the tiles run for as long as all trials have lost, and the next allowance must be larger than that. A
//! tree cannot jump while a cell is near an edge of the grid, so then no trial starts, and one under way soon
//! ends. A pattern that repeats itself in space starts on the tree.
//!
//! The tree is HashLife, which hands over to StreamLife if passing streams keep it from learning.

#[cfg(test)]
mod tests;

use std::fmt;

use super::Engine;
use crate::base::Work;

/// Nanoseconds.
type Time = f64;

/// The shortest trial in which a tree can learn anything: a fixed time, plus a time for each tile or node.
const TRIAL_TIME: Time = 6_000_000.0;
const TRIAL_TIME_PER_TILE: Time = 16_000.0;

/// What counts as a small share: of the rest of the run for an allowance, of the shortest trial for moving the
/// cells to another engine, and of a count or a time for a change that is worth another look.
const SHARE: f64 = 1.0 / 8.0;

/// A run may end much sooner than tiles foretell, as when they fall asleep. So an allowance is also at most the
/// time that the run has taken so far, or this many shortest trials.
const FIRST_ALLOWANCE: f64 = 8.0;

/// Tiles of bytes get quicker as they learn their rule. So a trial waits for this many samples after they have
/// compiled it, and they are expected to go on at this share of the time that they then took.
const SAMPLES_AFTER_COMPILING: u32 = 3;
const LATER_TIME_OF_BYTES: f64 = 0.5;

/// A tree skips the work that tiles see repeat. If that is worth this many shortest trials, there is a first trial
/// even in a run that is too short to allow one otherwise.
const REPEATED_WORK: f64 = 1.5;

/// A pattern whose blocks occur this many times each, on average, was built rather than grown.
const REPETITIVE: f64 = 2.0;

/// A pattern with more than this many nodes for each tile is lone objects, which tiles load sooner than a tree
/// walks them.
const SCATTERED: f64 = 2.0;

/// A pattern that starts with this many cells to a tile, on average, is a soup, of which a tree can learn
/// nothing. It is ash once less than this share of its tiles have cells that they have not had before.
const SOUP_CELLS_PER_TILE: f64 = 540.0;
const ASH_NOVELTY: f64 = 1.0 / 16.0;

/// StreamLife starts with nothing learned, so HashLife hands over only while the run so far is at most this share
/// of the rest, and not while each jump takes less than this share of the mean time per generation.
const EARLY: f64 = 1.0 / 4.0;
const LEARNING: f64 = 2.0 / 3.0;

/// The generations of a tree's shortest jump. It takes any fewer by visiting every node.
const SHORTEST_TREE_JUMP: f64 = 16.0;

/// Why an engine took over.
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
    Room,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Named => "it was asked for by name",
            Self::OnlyEngine => "HashLife cannot run this rule on this grid",
            Self::NearEdge => "cells are too near the grid's edge for HashLife to jump",
            Self::Irregular => "the run is short, or the pattern repeats itself little",
            Self::Repetitive => "the pattern repeats itself",
            Self::Streams => "most of HashLife's work was on streams of ships that pass each other",
            Self::Trial => "enough of the run is left for a trial of it",
            Self::FellBehind => "the tree was taking longer for each generation",
            Self::Room => "the other engine could not hold the cells",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Choice {
    pub(super) engine: Engine,
    pub(super) reason: Reason,
}

/// What can be told of a pattern before it has run.
pub(super) struct FirstLook {
    pub(super) cells: f64,
    /// The tiles that it would fill.
    pub(super) tiles: f64,
    /// The nodes of its tree that are as large as a tile, or larger. Each lone object has many.
    pub(super) nodes: f64,
    /// How many times each distinct block occurs, on average.
    pub(super) repetition: f64,
    /// A guess at what one generation of one tile takes, under its rule and on this CPU.
    pub(super) tile_time: Time,
    /// Whether its tiles hold a byte for each cell, and not bits that a vector kernel steps.
    pub(super) tiles_hold_bytes: bool,
    pub(super) is_near_edge: bool,
}

/// One slice of a run.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub(super) generations: f64,
    pub(super) time: Time,
    /// From a tree: the generations of a jump that the slice left unfinished.
    pub(super) jump: f64,
    /// From tiles: how many are awake, and the share of those with cells that they have not had before.
    pub(super) awake_tiles: f64,
    pub(super) novelty: f64,
    /// From tiles: whether they will soon compile their rule, and may then be much quicker.
    pub(super) will_compile: bool,
    /// The generations that the run is expected to go on for, in calls that are long enough for a tree to jump.
    pub(super) horizon: f64,
}

impl Sample {
    /// Whether the caller asks for so few generations at a time that a tree cannot jump, as in drawing frames.
    fn is_short_call(&self) -> bool {
        self.generations + self.jump + self.horizon < SHORTEST_TREE_JUMP
    }
}

/// What the policy may ask of the engine that is running. Each answer may cost a pass over the cells.
pub(super) trait Probe {
    fn count_tiles(&mut self) -> f64;
    /// Whether a cell is too near an edge of the grid for a tree to jump.
    fn is_near_edge(&mut self) -> bool;
    /// Whether enough of the recent work is on them to call for StreamLife.
    fn has_passing_streams(&mut self, is_on_first_jump: bool) -> bool;
}

/// Some generations, and the time that they took.
#[derive(Clone, Copy, Default)]
struct Stretch {
    generations: f64,
    time: Time,
}

impl Stretch {
    fn add(&mut self, sample: &Sample) {
        self.generations += sample.generations;
        self.time += sample.time;
    }

    fn time_per_generation(self) -> Time {
        self.time / self.generations
    }
}

/// What has been seen since the present engine took the cells.
#[derive(Clone, Copy, Default)]
struct Turn {
    so_far: Stretch,
    /// On tiles: the time before which the edges are not looked at again.
    next_look: Time,
    /// On tiles of bytes: what a generation took in the last sample.
    last_generation_time: Option<Time>,
    /// On tiles: the samples since the last one in which they were yet to compile their rule.
    steady_samples: u32,
    /// On a tree: how far it has fallen behind what tiles would have done.
    behind: Time,
    /// On a tree that is behind: how long cells have been near an edge without a break.
    time_at_edge: Time,
    /// On a tree: the jump under way, and whether the last was much quicker for its length than those before.
    jump: Stretch,
    is_learning: bool,
}

impl Turn {
    /// A few generations may have gone before it, to make the rest a multiple of the shortest jump.
    fn is_on_first_jump(&self) -> bool {
        self.so_far.generations < SHORTEST_TREE_JUMP
    }
}

#[derive(Clone, Default)]
pub(super) struct Policy {
    engine: Engine,
    /// The tiles that the cells filled when last counted, and the time that a generation takes on them.
    tiles: f64,
    generation_time: Time,
    /// As in the [`FirstLook`].
    nodes: f64,
    tiles_hold_bytes: bool,
    /// Whether the cells began as a soup, and are not yet ash.
    is_soup: bool,
    /// The whole run so far, and the time that its failed trials have lost.
    run: Stretch,
    lost: Time,
    turn: Turn,
}

impl Policy {
    /// Chooses the engine for cells that are in none, with `generations` to go.
    pub(super) fn start(&mut self, look: &FirstLook, generations: f64) -> Choice {
        self.tiles = look.tiles.max(1.0);
        self.generation_time = self.tiles * look.tile_time;
        self.nodes = look.nodes;
        self.tiles_hold_bytes = look.tiles_hold_bytes;
        // Tiles must be filled before they run, and a tree must visit each of its nodes.
        let on_tiles =
            SHARE * TRIAL_TIME_PER_TILE * self.tiles + self.generation_time * generations;
        let on_tree = SHARE * (TRIAL_TIME + TRIAL_TIME_PER_TILE * look.nodes);
        let is_scattered = look.nodes > SCATTERED * self.tiles;
        let (engine, reason) = if look.is_near_edge {
            (Engine::Tiles, Reason::NearEdge)
        } else if look.repetition >= REPETITIVE && !is_scattered && on_tiles > on_tree {
            (Engine::HashLife, Reason::Repetitive)
        } else {
            (Engine::Tiles, Reason::Irregular)
        };
        self.is_soup = engine == Engine::Tiles
            && !look.tiles_hold_bytes
            && look.cells > SOUP_CELLS_PER_TILE * self.tiles;
        Choice { engine, reason }
    }

    /// Notes that `engine` has taken the cells.
    pub(super) fn loaded(&mut self, engine: Engine) {
        self.engine = engine;
        self.turn = Turn::default();
    }

    /// The engine to turn to when the present one is out of memory or of coordinates.
    pub(super) fn cannot_go_on(&mut self) -> Choice {
        self.lost += self.run.time;
        let engine = if self.engine == Engine::Tiles { Engine::HashLife } else { Engine::Tiles };
        Choice { engine, reason: Reason::Room }
    }

    /// The work to do before the next sample: little enough that no decision comes much too late.
    pub(super) fn slice(&self) -> Work {
        (SHARE / 2.0 * self.run.time.max(self.shortest_trial())) as Work
    }

    /// Decides whether to change engine.
    pub(super) fn observe(&mut self, sample: &Sample, probe: &mut impl Probe) -> Option<Choice> {
        self.run.add(sample);
        self.turn.so_far.add(sample);
        if self.engine == Engine::Tiles {
            self.should_start_trial(sample, probe)
                .then_some(Choice { engine: Engine::HashLife, reason: Reason::Trial })
        } else if self.should_hand_over(sample, probe) {
            Some(Choice { engine: Engine::StreamLife, reason: Reason::Streams })
        } else if self.turn.is_on_first_jump() && sample.generations + sample.jump == 0.0 {
            // The tree has given up that jump for shorter ones, whose times cannot be compared with it.
            self.turn = Turn::default();
            None
        } else {
            self.judge_trial(sample, probe)
        }
    }

    fn should_start_trial(&mut self, sample: &Sample, probe: &mut impl Probe) -> bool {
        if sample.generations == 0.0 {
            return false;
        }
        self.tiles = probe.count_tiles().max(1.0);
        self.generation_time = sample.time / sample.generations;
        if self.tiles_hold_bytes {
            // One sample may include a cost that does not come again, such as compiling the table.
            let previous = self.turn.last_generation_time.replace(self.generation_time);
            self.generation_time =
                LATER_TIME_OF_BYTES * self.generation_time.min(previous.unwrap_or(f64::MAX));
        }
        self.is_soup &= sample.novelty * sample.awake_tiles > ASH_NOVELTY * self.tiles;
        let (time, shortest) = (self.turn.so_far.time, self.shortest_trial());
        self.turn.steady_samples =
            if sample.will_compile { 0 } else { self.turn.steady_samples.saturating_add(1) };
        let is_warming_up =
            self.tiles_hold_bytes && self.turn.steady_samples < SAMPLES_AFTER_COMPILING;
        if is_warming_up || time < self.turn.next_look.max(self.lost + SHARE * shortest) {
            return false;
        }
        let repeated = (1.0 - sample.novelty) * self.rest_on_tiles(sample);
        let is_promising =
            self.lost == 0.0 && !self.is_soup && repeated >= REPEATED_WORK * shortest;
        if !is_promising && self.allowance(sample) < self.lost + shortest {
            return false;
        }
        self.turn.next_look = time * (1.0 + SHARE);
        !probe.is_near_edge()
    }

    /// Whether HashLife, early in the run, has stopped getting quicker because of passing streams.
    fn should_hand_over(&mut self, sample: &Sample, probe: &mut impl Probe) -> bool {
        let turn = &mut self.turn;
        turn.jump.add(sample);
        if sample.generations > 0.0 {
            let last = std::mem::take(&mut turn.jump).time_per_generation();
            turn.is_learning = last < LEARNING * turn.so_far.time_per_generation();
        }
        let is_early = !sample.is_short_call() && self.run.generations < EARLY * sample.horizon;
        is_early
            && !turn.is_learning
            && self.engine == Engine::HashLife
            && probe.has_passing_streams(turn.is_on_first_jump())
    }

    /// Returns the move back to tiles, if the trial has failed.
    fn judge_trial(&mut self, sample: &Sample, probe: &mut impl Probe) -> Option<Choice> {
        let on_tiles = |generations: f64| self.generation_time * generations;
        self.turn.behind = (self.turn.behind + sample.time - on_tiles(sample.generations)).max(0.0);
        // One jump may be half of the run, so it counts for the tree before it has ended.
        let behind = self.turn.behind - on_tiles(sample.jump);
        let is_near_edge = behind > 0.0 && probe.is_near_edge();
        self.turn.time_at_edge =
            if is_near_edge { self.turn.time_at_edge + sample.time } else { 0.0 };
        // Coming back to the tree takes another trial, so it stays at an edge for as long as it took to get there.
        let Turn { so_far, time_at_edge, .. } = self.turn;
        let is_held_at_edge = time_at_edge > so_far.time - time_at_edge;
        // A tree learns little from short calls, so it then gets only the time that moving the cells takes.
        let least = self.shortest_trial() * if sample.is_short_call() { SHARE } else { 1.0 };
        if behind <= least || (behind <= self.allowance(sample) && !is_held_at_edge) {
            return None;
        }
        // If the pattern has grown, tiles of bits would be slower now too. Tiles of bytes step only what
        // changes, which for a turmite is the same however large its trail is.
        let tiles = probe.count_tiles().max(1.0);
        let growth = tiles / std::mem::replace(&mut self.tiles, tiles);
        if growth > 1.0 + SHARE && !self.tiles_hold_bytes {
            self.generation_time *= growth;
            self.turn.behind /= growth;
            return None;
        }
        if is_near_edge {
            return Some(self.end_trial_at_edge());
        }
        self.lost += std::mem::take(&mut self.turn.behind);
        Some(Choice { engine: Engine::Tiles, reason: Reason::FellBehind })
    }

    /// The cells may leave the edge again, so the time that the tree saved on its way there counts for it. Only a
    /// share of the tiles' time is trusted, since tiles that were never left might have fallen asleep.
    fn end_trial_at_edge(&mut self) -> Choice {
        let Stretch { generations, time } = std::mem::take(&mut self.turn).so_far;
        let on_tiles = SHARE * self.generation_time * generations;
        let saved = on_tiles - time - SHARE * self.shortest_trial();
        self.lost = (self.lost - saved).max(0.0);
        Choice { engine: Engine::Tiles, reason: Reason::NearEdge }
    }

    /// How far the tree may fall behind.
    fn allowance(&self, sample: &Sample) -> Time {
        let most = match self.is_soup {
            // A soup's time foretells nothing, since it will soon be ash.
            true => SHARE * SHARE * self.run.time,
            false => {
                (self.run.time - self.turn.behind).max(FIRST_ALLOWANCE * self.shortest_trial())
            }
        };
        most.min(SHARE * self.rest_on_tiles(sample))
    }

    fn shortest_trial(&self) -> Time {
        TRIAL_TIME + TRIAL_TIME_PER_TILE * self.tiles.max(self.nodes)
    }

    /// The time that the rest of the run would take on tiles.
    fn rest_on_tiles(&self, sample: &Sample) -> Time {
        self.generation_time * sample.horizon
    }
}
