//! When `auto` changes engine. It sees only times, counts and hints, never a cell.
//!
//! Tiles cost the same from one generation to the next, so they set the price: the rest of the run at
//! their rate is the *stake*. A tree costs more until it has learned the pattern and then next to
//! nothing, and only running it shows which. So it is lent time. It keeps the cells until it has fallen
//! behind the tiles' price by more than the loan, and the tiles then run for at least as long as was lost.
//! A loan is a small share of the stake, and no more than the run has taken so far, or a first grant.
//!
//! The tree is HashLife, which hands over to StreamLife if passing streams keep it from learning.
//!
//! Under rule tables and Super, tiles hold bytes and look up one cell at a time, as the tree does. The tree is
//! then never far slower than they are, even on a soup, so it is lent more.

#[cfg(test)]
mod tests;

use std::fmt;

use super::Engine;
use crate::base::Work;

/// Nanoseconds.
type Time = f64;

/// The least that a fair try at the tree takes: any try, and each tile. Moving the cells is a share of it.
const TRY_TIME: Time = 6_000_000.0;
const TRY_TIME_PER_TILE: Time = 16_000.0;

/// The first grant, in tries.
const GRANT: f64 = 8.0;

/// A loan is at most this share of the stake. While a soup burns, it is that share again of the time.
const SHARE: f64 = 1.0 / 8.0;

/// Where tiles hold bytes, the first grant and the share of the stake are this many times as large.
const BYTES_FACTOR: f64 = 4.0;

/// Early in a run, a tree that is within this factor of the tiles' price is learning at no loss.
const LEARNING_PRICE: f64 = 2.0;

/// A price that grows in step with the generations is twice its mean so far.
const RISING: f64 = 1.4;

/// A pattern whose blocks occur this many times each, on average, was built rather than grown.
const REPETITIVE: f64 = 2.0;

/// A pattern with this many cells to a tile, on average, is a soup for as long as its tiles keep changing.
const SOUP_CELLS_PER_TILE: f64 = 540.0;

/// On a grid narrower than this, cells soon reach an edge, where a tree cannot jump at all.
pub(super) const CONFINING_SIDE: f64 = 1e6;

/// Why an engine took over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Named,
    OnlyEngine,
    Confined,
    Irregular,
    Repetitive,
    Streams,
    Try,
    FellBehind,
    Room,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Named => "it was asked for by name",
            Self::OnlyEngine => "HashLife cannot run this rule on this grid",
            Self::Confined => "the grid's edges would keep HashLife from jumping",
            Self::Irregular => "the run is short, or the pattern repeats itself little",
            Self::Repetitive => "the pattern repeats itself",
            Self::Streams => "most of HashLife's work was on streams of ships that pass each other",
            Self::Try => "enough of the run is left to repay trying it",
            Self::FellBehind => "the tree was costing more for each generation",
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
    /// Its distinct squares of about a tile's size.
    pub(super) squares: f64,
    /// How many times each distinct block occurs, on average.
    pub(super) repetition: f64,
    /// A guess at what one generation of one tile takes, under its rule and on this CPU.
    pub(super) tile_time: Time,
    /// The narrower side of its grid, which bounds a tree's jumps.
    pub(super) side: f64,
    /// Whether its tiles hold a byte for each cell, and not bits that a vector kernel steps.
    pub(super) tiles_hold_bytes: bool,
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
    /// The generations that the run is expected to go on for, in jumps that a tree could make.
    pub(super) horizon: f64,
}

/// What the policy may ask of the engine that is running. Each answer may cost a pass over the cells.
pub(super) trait Probe {
    fn count_cells(&mut self) -> f64;
    fn count_tiles(&mut self) -> f64;
    /// Whether enough of the recent work is on them to call for StreamLife.
    fn has_passing_streams(&mut self, is_on_first_jump: bool) -> bool;
}

#[derive(Clone, Copy, Default)]
struct Stretch {
    generations: f64,
    time: Time,
}

impl Stretch {
    fn rate(self) -> Time {
        self.time / self.generations
    }
}

#[derive(Clone, Default)]
pub(super) struct Policy {
    engine: Engine,
    confined: bool,
    tiles_hold_bytes: bool,
    /// The tiles that the cells filled when last counted, and what a generation took for each.
    tiles: f64,
    tile_time: Time,
    /// The most that a tile is taken to cost unmeasured. A few tiles cost more each than many do.
    dearest_tile: Time,
    /// Whether the cells are a soup that has not died down, of which a tree can learn nothing.
    is_burning: bool,
    began_burning: bool,
    /// The run so far, the present engine's part of it, and the jump under way.
    run: Stretch,
    stint: Stretch,
    jump: Stretch,
    /// Whether the tree's last jump was much cheaper for its length than those before.
    is_learning: bool,
    /// How far the tree is behind the tiles' price, and what the tries that failed have cost.
    debt: Time,
    lost: Time,
    /// The calls to advance so far.
    calls: f64,
}

impl Policy {
    /// Chooses the engine for cells that are in none, with `generations` to go.
    pub(super) fn start(&mut self, look: &FirstLook, generations: f64) -> Choice {
        (self.tiles, self.tile_time) = (look.tiles.max(1.0), look.tile_time);
        self.dearest_tile = 2.0 * look.tile_time;
        self.tiles_hold_bytes = look.tiles_hold_bytes;
        self.is_burning = !look.tiles_hold_bytes && look.cells > SOUP_CELLS_PER_TILE * self.tiles;
        self.began_burning = self.is_burning;
        self.confined = look.side < CONFINING_SIDE;
        let on_tiles = SHARE * TRY_TIME_PER_TILE * self.tiles + self.price() * generations;
        let (engine, reason) = if look.side.is_finite() {
            (Engine::Tiles, Reason::Confined)
        } else if look.repetition >= REPETITIVE
            && on_tiles > (SHARE * TRY_TIME + TRY_TIME_PER_TILE * look.squares) / 2.0
        {
            self.is_burning = false;
            (Engine::HashLife, Reason::Repetitive)
        } else {
            (Engine::Tiles, Reason::Irregular)
        };
        Choice { engine, reason }
    }

    /// Notes a call to advance, and returns how many came before it.
    pub(super) fn count_call(&mut self) -> f64 {
        self.calls += 1.0;
        self.calls - 1.0
    }

    /// Notes that `engine` has taken the cells.
    pub(super) fn loaded(&mut self, engine: Engine) {
        self.engine = engine;
        (self.stint, self.jump, self.is_learning, self.debt) = Default::default();
    }

    /// The engine to turn to when the present one is out of memory or of coordinates.
    pub(super) fn cannot_go_on(&mut self) -> Choice {
        self.lost += self.run.time;
        let engine = if self.engine == Engine::Tiles { Engine::HashLife } else { Engine::Tiles };
        Choice { engine, reason: Reason::Room }
    }

    /// The work to do before the next sample.
    pub(super) fn slice(&self) -> Work {
        (SHARE / 2.0 * self.run.time.max(try_time(self.tiles))) as Work
    }

    /// Decides whether to change engine.
    pub(super) fn observe(&mut self, sample: &Sample, probe: &mut impl Probe) -> Option<Choice> {
        for stretch in [&mut self.run, &mut self.stint, &mut self.jump] {
            stretch.generations += sample.generations;
            stretch.time += sample.time;
        }
        if self.engine == Engine::Tiles {
            self.observe_tiles(sample, probe)
        } else {
            self.observe_tree(sample, probe)
        }
    }

    fn observe_tiles(&mut self, sample: &Sample, probe: &mut impl Probe) -> Option<Choice> {
        if sample.generations == 0.0 || self.confined {
            return None;
        }
        self.tiles = probe.count_tiles().max(1.0);
        self.tile_time = sample.time / sample.generations / self.tiles;
        let is_dense =
            !self.tiles_hold_bytes && probe.count_cells() > SOUP_CELLS_PER_TILE * self.tiles;
        // A soup thins long before it is ash, and an agar's rim never stops changing.
        let least_novel_tiles = self.tiles * if is_dense { 1.0 / 4.0 } else { 1.0 / 16.0 };
        let novel_tiles = sample.novelty * sample.awake_tiles;
        self.is_burning = (is_dense || self.is_burning) && novel_tiles > least_novel_tiles;
        let wait = self.lost + SHARE * try_time(self.tiles);
        let earns_one_try =
            self.lost == 0.0 && (self.is_spreading(sample) || self.is_repeating(sample));
        let repays = earns_one_try || self.loan(sample) >= self.lost + try_time(self.tiles);
        (self.stint.time >= wait && repays)
            .then_some(Choice { engine: Engine::HashLife, reason: Reason::Try })
    }

    /// Whether the price has kept rising with no soup to explain it, and enough would be left if it went on so.
    /// That is the mark of guns, puffers and replicators, which a tree soon learns, and it earns one try.
    fn is_spreading(&self, sample: &Sample) -> bool {
        let rest = self.stake(sample) * (1.0 + sample.horizon / self.stint.generations / 2.0);
        !self.began_burning
            && self.stint.time >= 2.0 * TRY_TIME
            && self.price() > RISING * self.stint.rate()
            && rest >= 2.0 * try_time(self.tiles)
    }

    /// Whether the part of the stake that tiles would spend on repeating themselves is well over the cost of a
    /// try. A tree skips that part, so it earns one try in a run that is too short for a loan.
    fn is_repeating(&self, sample: &Sample) -> bool {
        let repeated = (1.0 - sample.novelty) * self.stake(sample);
        !self.is_burning && repeated >= 1.5 * try_time(self.tiles)
    }

    fn observe_tree(&mut self, sample: &Sample, probe: &mut impl Probe) -> Option<Choice> {
        let is_early = self.run.generations < sample.horizon / 4.0;
        if sample.generations > 0.0 {
            self.is_learning =
                std::mem::take(&mut self.jump).rate() < self.stint.rate() * 2.0 / 3.0;
        }
        if is_early
            && !self.is_learning
            && self.engine == Engine::HashLife
            && probe.has_passing_streams(self.is_on_first_jump())
        {
            return Some(Choice { engine: Engine::StreamLife, reason: Reason::Streams });
        }
        if sample.generations + sample.jump == 0.0 && self.is_on_first_jump() {
            // It was given up for shorter ones, which will gain from what it learned.
            self.lost += self.debt;
            self.loaded(self.engine);
        }
        let price = self.price() * if is_early { LEARNING_PRICE } else { 1.0 };
        self.debt = (self.debt + sample.time - price * sample.generations).max(0.0);
        if self.debt - price * sample.jump <= self.loan(sample).max(try_time(self.tiles)) {
            return None;
        }
        // Before giving up, see whether the pattern has grown: tiles of bits would then cost more too. Tiles of
        // bytes cost only what changes, which for a turmite is the same however large its trail is.
        let before = std::mem::replace(&mut self.tiles, probe.count_tiles().max(1.0));
        if self.tiles_hold_bytes {
            self.tile_time *= before / self.tiles;
        } else if self.tiles > before * (1.0 + SHARE) {
            self.tile_time = self.tile_time.min(self.dearest_tile);
            self.debt *= before / self.tiles;
            return None;
        }
        self.lost += std::mem::take(&mut self.debt);
        Some(Choice { engine: Engine::Tiles, reason: Reason::FellBehind })
    }

    /// A few generations may have gone before it, to make the rest a multiple of sixteen.
    fn is_on_first_jump(&self) -> bool {
        self.stint.generations < 16.0
    }

    /// How far the tree may fall behind.
    fn loan(&self, sample: &Sample) -> Time {
        let factor = if self.tiles_hold_bytes { BYTES_FACTOR } else { 1.0 };
        let earned = match self.is_burning {
            true => SHARE * SHARE * self.run.time,
            false => (self.run.time - self.debt).max(factor * GRANT * try_time(self.tiles)),
        };
        earned.min(factor * SHARE * self.stake(sample))
    }

    /// What the rest of the run would take on tiles.
    fn stake(&self, sample: &Sample) -> Time {
        self.price() * sample.horizon
    }

    /// What a generation takes on tiles.
    fn price(&self) -> Time {
        self.tiles * self.tile_time
    }
}

fn try_time(tiles: f64) -> Time {
    TRY_TIME + TRY_TIME_PER_TILE * tiles
}
