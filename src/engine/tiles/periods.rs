//! Chooses the length of the tile engine's ring of buffers.
//!
//! A tile can *sleep* (be skipped) only if its period, counted in passes, divides the length of the
//! ring. From time to time this file starts a *watch*: it copies a few awake tiles, and counts the
//! passes until each has the same cells again. If most of them repeat, it lengthens the ring to a
//! common multiple of their periods. This affects only speed, never the cells.
//!
//! A *pass* advances the whole pattern by a few generations (the *stride*), and a *visit* advances
//! one tile in a pass. In a *full pass*, nothing sleeps. The [parent module](super) explains these,
//! the ring and bands.

use num_integer::lcm;

use super::Tiles;
use super::buffer::CellBuffer;
use super::tile::{TileCells, TileId};
use crate::base::Meter;

/// The shortest ring, which is also the one that the engine starts with.
const MIN_RING_LENGTH: usize = 2;

/// The longest ring, which is also the most passes in a watch. At a stride of four generations, it
/// covers every period that divides 240.
const MAX_RING_LENGTH: usize = 60;

/// The most memory that the buffers after the first two may take.
const MAX_EXTRA_BUFFER_BYTES: u64 = 64 << 20;

/// The most tiles in one watch.
const MAX_WATCHED_TILES: usize = 16;

/// The visits that must be made from the end of one watch to the start of the next, so that
/// watching costs little.
const VISITS_PER_WATCH: u64 = 8192;

/// The cost of adding one tile to one buffer and filling it, in visits.
const VISITS_PER_FILLED_TILE: u64 = 3;

/// Measures the periods of a sample of the awake tiles.
#[derive(Default)]
pub(super) struct PeriodDetector {
    /// The watched tiles that have not repeated yet, each with its cells at the start of the watch.
    watched: Vec<(TileId, TileCells)>,
    /// The periods, in passes, of the watched tiles that have repeated.
    periods: Vec<usize>,
    /// The passes since the current watch began.
    passes: usize,
    /// The visits since the last watch ended.
    visits: u64,
    /// The visits made while consecutive watches favored a longer ring. The ring is lengthened once
    /// these outweigh the cost of doing so.
    needless_visits: u64,
    /// The number of tiles that were awake when the ring was last lengthened.
    awake_before: usize,
}

impl PeriodDetector {
    /// Returns a longer ring length, if one would put to sleep most of the watched tiles that
    /// cannot sleep with `length` buffers.
    fn better_ring_length(&self, length: usize) -> Option<usize> {
        let mut periods: Vec<usize> =
            self.periods.iter().copied().filter(|&period| !length.is_multiple_of(period)).collect();
        // The watched tiles that cannot sleep now, including those that never repeated.
        let still_awake = periods.len() + self.watched.len();
        // Take the most common periods first, and skip any that would make the ring too long.
        periods.sort_unstable_by_key(|period| {
            let frequency = self.periods.iter().filter(|&other| other == period).count();
            (std::cmp::Reverse(frequency), *period)
        });
        let better = periods.iter().fold(length, |length, &period| {
            let longer = lcm(length, period);
            if longer <= MAX_RING_LENGTH { longer } else { length }
        });
        let sleepers = periods.iter().filter(|&&period| better.is_multiple_of(period)).count();
        (2 * sleepers > still_awake).then_some(better)
    }
}

impl Tiles {
    /// Starts, continues or ends a watch. Call it after each pass in which tiles were allowed to
    /// sleep.
    pub(super) fn watch_periods(&mut self, meter: &Meter<'_>) {
        let detector = &mut self.period_detector;
        let current = &self.tile_map.current;
        detector.visits += self.visiting.len() as u64;
        if detector.watched.is_empty() {
            if detector.visits >= VISITS_PER_WATCH {
                let spacing = self.visiting.len().div_ceil(MAX_WATCHED_TILES).max(1);
                let chosen = self.visiting.iter().step_by(spacing);
                detector.watched.extend(chosen.map(|&(id, _)| (id, current[id as usize])));
                detector.passes = 0;
                detector.periods = Vec::new();
            }
            return;
        }
        detector.passes += 1;
        let repeated =
            detector.watched.extract_if(.., |(id, cells)| current[*id as usize] == *cells);
        detector.periods.extend(repeated.map(|_| detector.passes));
        if detector.watched.is_empty() || detector.passes == MAX_RING_LENGTH {
            self.end_watch(meter);
        }
    }

    /// Ends a watch, and lengthens or shortens the ring if the periods that were found call for it.
    fn end_watch(&mut self, meter: &Meter<'_>) {
        let detector = &mut self.period_detector;
        let better_length = detector.better_ring_length(self.tile_map.ring_length());
        let visits = std::mem::take(&mut detector.visits);
        detector.watched.clear();
        let Some(better_length) = better_length else {
            detector.needless_visits = 0;
            // With a longer ring, a band stays awake for longer after each change. So give up the
            // long ring if more tiles are awake than before it was lengthened.
            if self.visiting.len() > detector.awake_before {
                self.shorten_ring();
            }
            return;
        };
        detector.needless_visits += visits;
        let cost_in_visits =
            VISITS_PER_FILLED_TILE * better_length as u64 * self.tile_map.len() as u64;
        if detector.needless_visits >= cost_in_visits
            && self.has_memory_for_ring(better_length, meter)
        {
            self.period_detector =
                PeriodDetector { awake_before: self.visiting.len(), ..PeriodDetector::default() };
            self.lengthen_ring(better_length);
        }
    }

    /// Shortens the ring to two buffers if its present length takes too much memory.
    pub(super) fn shorten_ring_if_memory_is_short(&mut self, meter: &Meter<'_>) {
        if !self.has_memory_for_ring(self.tile_map.ring_length(), meter) {
            self.shorten_ring();
        }
    }

    /// Returns whether memory allows a ring of `ring_length` buffers. A longer ring than the
    /// shortest may use only half of the meter's memory cap. This leaves room for new tiles, whose
    /// memory checks count only two buffers.
    fn has_memory_for_ring(&self, ring_length: usize, meter: &Meter<'_>) -> bool {
        let extra_buffers = ring_length as u64 - MIN_RING_LENGTH as u64;
        let extra_bytes = extra_buffers * self.tile_map.len() as u64 * CellBuffer::TILE_BYTES;
        extra_bytes == 0
            || (extra_bytes <= MAX_EXTRA_BUFFER_BYTES
                && meter.has_memory_for(2 * (self.memory_with_new_tiles(0) + extra_bytes)))
    }

    /// Adds buffers until the ring has `ring_length` of them, which must be an even number.
    pub(super) fn lengthen_ring(&mut self, ring_length: usize) {
        let more = (self.tile_map.ring_length()..ring_length)
            .map(|_| CellBuffer::empty(self.tile_map.len()));
        // If the allocation fails, the ring stays as it is and the tiles just stay awake.
        if let Ok(more) = more.collect::<Result<Vec<_>, _>>() {
            self.tile_map.past.extend(more);
            self.force_full_passes();
        }
    }

    /// Shortens the ring to two buffers, by dropping the oldest ones.
    pub(super) fn shorten_ring(&mut self) {
        if self.tile_map.ring_length() > MIN_RING_LENGTH {
            self.tile_map.past.drain(..self.tile_map.ring_length() - MIN_RING_LENGTH);
            self.force_full_passes();
        }
    }
}
