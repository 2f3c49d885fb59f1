//! What is kept of a run, and the search back through it for the lifespan.

use super::effort::Effort;
use super::scene::Scene;
use crate::analysis::Analyzer;
use crate::analysis::step::Time;
use crate::count::Count;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::universe::Universe;

/// Populations are first noted this often: a multiple of all the commonest periods.
const FIRST_STRIDE: Time = 24;

/// The stride grows when there are this many populations.
const MOST_SAMPLES: usize = 64;

/// A stretch this short is searched generation by generation.
const SHORT_STRETCH: Time = 128;

pub(super) struct History<'a> {
    options: &'a Analyzer,
    /// The pattern at some times, in order. The first is at time 0.
    snapshots: Vec<(Time, Pattern)>,
    /// Recent times and their populations, a stride apart.
    samples: Vec<(Time, u64)>,
    pub(super) stride: Time,
}

impl<'a> History<'a> {
    pub(super) fn new(options: &'a Analyzer, start: &Pattern) -> Self {
        let mut history =
            Self { options, snapshots: vec![], samples: vec![], stride: FIRST_STRIDE };
        history.resume(0, start.clone());
        history
    }

    /// Starts afresh from `pattern`.
    pub(super) fn resume(&mut self, time: Time, pattern: Pattern) {
        self.samples = vec![(time, pattern.population().saturating_u64())];
        self.stride = FIRST_STRIDE;
        // The lifespan nearly always ends after the latest; an earlier one can be run to again.
        self.snapshots.truncate(1);
        self.snapshots.push((time, pattern));
    }

    pub(super) fn note(&mut self, time: Time, population: u64, universe: &Universe) -> Result<()> {
        self.samples.push((time, population));
        if self.samples.len() == MOST_SAMPLES {
            // The first factors take in the periods 5, 14, 15 and 30.
            let factor = [5, 7].into_iter().find(|factor| self.stride % factor != 0).unwrap_or(2);
            self.stride *= factor;
            let stride = self.stride;
            self.samples.retain(|(then, _)| (time - then) % stride == 0);
            self.snapshots.push((time, universe.pattern()?));
        }
        Ok(())
    }

    /// Whether the population was the same at the last three looks, all at `since` or later.
    pub(super) fn is_flat(&self, since: Time) -> bool {
        matches!(self.samples[..], [.., (time, a), (_, b), (_, c)] if time >= since && a == b && b == c)
    }

    /// Whether each recent population is larger than all the early ones.
    pub(super) fn is_growing(&self) -> bool {
        let populations = || self.samples.iter().map(|&(_, population)| population);
        let third = self.samples.len() / 3;
        third > 1 && populations().take(third).max() < populations().rev().take(third).min()
    }

    /// The first time from which the pattern is `scene` for ever, as it is from the scene's epoch.
    pub(super) fn lifespan(&mut self, scene: &Scene, effort: &mut Effort) -> Result<Time> {
        let mut samples = self.samples.iter().rev();
        let last_unlike = samples.find(|&&(time, cells)| scene.population_at(time) != cells);
        let mut earliest = last_unlike.map_or(0, |(time, _)| time + 1);
        loop {
            let time = self.becomes(scene, earliest)?;
            // The pattern may have matched, then been disturbed, and then recovered.
            match scene.last_clash(time, effort)? {
                Some(clash) => earliest = clash + 1,
                None => return Ok(time),
            }
        }
    }

    /// A time at which the pattern is `scene`: `from`, or one just after a time when it is not.
    fn becomes(&mut self, scene: &Scene, mut from: Time) -> Result<Time> {
        let mut to = scene.epoch;
        while to - from > SHORT_STRETCH {
            let mut kept = self.snapshots.iter().rev().map(|&(time, _)| time);
            let probe = kept.find(|time| (from..to).contains(time)).unwrap_or(from.midpoint(to));
            let universe = self.replay(probe)?;
            if is_like(&universe, scene, probe) {
                to = probe;
            } else {
                from = probe + 1;
                let place = self.snapshots.partition_point(|&(time, _)| time <= probe);
                self.snapshots.insert(place, (probe, universe.pattern()?));
            }
        }
        let mut universe = self.replay(from)?;
        while from < to && !is_like(&universe, scene, from) {
            universe.advance(1u64)?;
            from += 1;
        }
        Ok(from)
    }

    fn replay(&self, time: Time) -> Result<Universe> {
        let before = self.snapshots.partition_point(|&(then, _)| then <= time);
        let (then, pattern) = &self.snapshots[before - 1];
        let mut universe = self.options.universe(pattern)?;
        universe.advance(time - then)?;
        Ok(universe)
    }
}

fn is_like(universe: &Universe, scene: &Scene, time: Time) -> bool {
    universe.population() == Count::from(scene.population_at(time)) && {
        let cells = scene.cells_at(time);
        cells.windows(2).all(|pair| pair[0] != pair[1])
            && cells.iter().all(|cell| universe.contains(cell))
    }
}
