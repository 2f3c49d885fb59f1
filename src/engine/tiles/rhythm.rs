//! Keeping more phases, so that tiles sleep on longer periods.
//!
//! Now and then a few of the tiles that are awake are watched until their cells come back. If most do,
//! the ring of phases is lengthened to a multiple of their periods. Only the speed depends on this.

use num_integer::lcm;

use super::Tiles;
use super::phase::Phase;
use super::tile::{Tile, TileId};
use crate::base::Meter;

/// The most phases, which with the longest stride cover every period that divides 120 or 240.
const MOST_PHASES: usize = 60;

/// The most that the phases beyond the first two may take.
const MOST_BYTES: u64 = 64 << 20;

const WATCHED_TILES: usize = 16;

/// The visits from one watch to the next, so that watching costs little.
const VISITS_PER_WATCH: u64 = 8192;

/// What it costs to add one tile to one phase and fill it, in visits.
const FILLING_COST: u64 = 3;

#[derive(Default)]
pub(super) struct Rhythm {
    /// Tiles whose cells have yet to come back, with those cells; and the periods of the others.
    watched: Vec<(TileId, Tile)>,
    periods: Vec<usize>,
    /// The steps of the present watch.
    steps: usize,
    /// The visits since the last watch, and those that a longer ring would have spared.
    visits: u64,
    needless_visits: u64,
    /// How many tiles were awake when the ring was last lengthened.
    awake_before: usize,
}

impl Rhythm {
    /// The number of phases with which most of the watched tiles would sleep, if that is more than now.
    fn better_than(&self, phases: usize) -> Option<usize> {
        let mut periods: Vec<usize> =
            self.periods.iter().copied().filter(|&it| !phases.is_multiple_of(it)).collect();
        let restless = periods.len() + self.watched.len();
        // The commonest first.
        periods.sort_unstable_by_key(|period| {
            (
                std::cmp::Reverse(self.periods.iter().filter(|&other| other == period).count()),
                *period,
            )
        });
        let better = periods.iter().fold(phases, |phases, &period| {
            Some(lcm(phases, period)).filter(|&more| more <= MOST_PHASES).unwrap_or(phases)
        });
        let sleepers = periods.iter().filter(|&&period| better.is_multiple_of(period)).count();
        (2 * sleepers > restless).then_some(better)
    }
}

impl Tiles {
    /// Call it after each step in which tiles could sleep.
    pub(super) fn watch_rhythm(&mut self, meter: &Meter<'_>) {
        let (rhythm, now) = (&mut self.rhythm, &self.atlas.now);
        rhythm.visits += self.visiting.len() as u64;
        if rhythm.watched.is_empty() {
            if rhythm.visits >= VISITS_PER_WATCH {
                let spacing = self.visiting.len().div_ceil(WATCHED_TILES).max(1);
                let chosen = self.visiting.iter().step_by(spacing);
                rhythm.watched.extend(chosen.map(|&(id, _)| (id, now[id as usize])));
                (rhythm.steps, rhythm.periods) = (0, Vec::new());
            }
            return;
        }
        rhythm.steps += 1;
        let back = rhythm.watched.extract_if(.., |(id, cells)| now[*id as usize] == *cells);
        rhythm.periods.extend(back.map(|_| rhythm.steps));
        if rhythm.watched.is_empty() || rhythm.steps == MOST_PHASES {
            self.end_watch(meter);
        }
    }

    fn end_watch(&mut self, meter: &Meter<'_>) {
        let (phases, rhythm) = (self.atlas.phases(), &mut self.rhythm);
        let (better, visits) = (rhythm.better_than(phases), std::mem::take(&mut rhythm.visits));
        rhythm.watched.clear();
        let Some(better) = better else {
            rhythm.needless_visits = 0;
            // Each phase makes what does not repeat stay awake for longer.
            if self.visiting.len() > rhythm.awake_before {
                self.keep_two_phases();
            }
            return;
        };
        rhythm.needless_visits += visits;
        let cost = FILLING_COST * better as u64 * self.atlas.len() as u64;
        if rhythm.needless_visits >= cost && self.has_room_for_phases(better, meter) {
            self.rhythm = Rhythm { awake_before: self.visiting.len(), ..Rhythm::default() };
            self.lengthen_ring(better);
        }
    }

    pub(super) fn give_up_phases_for_room(&mut self, meter: &Meter<'_>) {
        if !self.has_room_for_phases(self.atlas.phases(), meter) {
            self.keep_two_phases();
        }
    }

    /// With as much again to spare, since tiles are counted at two phases as they are added.
    fn has_room_for_phases(&self, phases: usize, meter: &Meter<'_>) -> bool {
        let extra = (phases as u64 - 2) * self.atlas.len() as u64 * Phase::TILE_BYTES;
        extra == 0 || (extra <= MOST_BYTES && meter.has_room_for(2 * (self.room_with(0) + extra)))
    }

    pub(super) fn lengthen_ring(&mut self, phases: usize) {
        let more = (self.atlas.phases()..phases).map(|_| Phase::empty(self.atlas.len()));
        // If the system refuses the memory, the tiles just stay awake.
        if let Ok(more) = more.collect::<Result<Vec<_>, _>>() {
            self.atlas.past.extend(more);
            self.distrust_the_past();
        }
    }

    pub(super) fn keep_two_phases(&mut self) {
        if self.atlas.phases() > 2 {
            self.atlas.past.drain(..self.atlas.phases() - 2);
            self.distrust_the_past();
        }
    }
}
