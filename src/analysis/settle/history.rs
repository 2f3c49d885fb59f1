//! What is kept of a run, and the search back through it for the lifespan.

use crate::analysis::cell_list::Time;
use crate::analysis::scene::{Effort, Scene};
use crate::analysis::settings::Settings;
use crate::base::{Count, Result, Work};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// How often the population is noted at first, and for how many looks. The first stride is a
/// multiple of the commonest periods, and the next two take in 5, 7, 14, 15 and 30.
const STRIDES: [(Time, usize); 3] = [(24, 64), (120, 48), (840, 16)];

/// After those, the stride doubles every so many looks.
const LOOKS_PER_DOUBLING: usize = 8;

/// A snapshot costs about as much as running for the time between this many early looks.
const LOOKS_PER_SNAPSHOT: usize = 8;

/// A pattern is growing if its population rose at each of this many looks.
const RISES: usize = 8;

/// After this long, so is one that gained a tenth in the last quarter of the run.
const LONG_RUN: Time = 1 << 14;

/// A stretch this short is searched generation by generation.
const SHORT_STRETCH: Time = 128;

/// The cost of looking for one cell in a universe.
const LOOK_UP_WORK: Work = 50;

pub(super) struct History<'a> {
    settings: &'a Settings,
    /// The pattern at some times, in order. The first is at time 0, until the lifespan is sought.
    snapshots: Vec<(Time, Pattern)>,
    /// The time and the population at each look since the last leap.
    looks: Vec<(Time, u64)>,
}

impl<'a> History<'a> {
    pub(super) fn new(settings: &'a Settings, start: &Pattern) -> Self {
        let looks = vec![(0, start.population().saturating_u64())];
        Self { settings, snapshots: vec![(0, start.clone())], looks }
    }

    /// Starts afresh from `pattern`.
    pub(super) fn resume(&mut self, time: Time, pattern: Pattern) {
        self.looks = vec![(time, pattern.population().saturating_u64())];
        self.keep(time, pattern);
    }

    pub(super) fn note(&mut self, time: Time, population: u64, universe: &Universe) -> Result<()> {
        self.looks.push((time, population));
        if self.looks.len().is_multiple_of(LOOKS_PER_SNAPSHOT) && !self.is_growing() {
            self.keep(time, self.settings.snapshot(universe)?);
        }
        Ok(())
    }

    /// The lifespan nearly always ends after one of the last two. Others can be run to again.
    fn keep(&mut self, time: Time, pattern: Pattern) {
        self.snapshots.push((time, pattern));
        if self.snapshots.len() > 3 {
            _ = self.snapshots.remove(1);
        }
    }

    /// How long to run before the next look.
    pub(super) fn stride(&self) -> Time {
        let mut looks = self.looks.len() - 1;
        let mut usual = 0;
        for (stride, count) in STRIDES {
            usual = stride;
            match looks.checked_sub(count) {
                Some(later) => looks = later,
                None => return self.lengthened(usual),
            }
        }
        self.lengthened(usual << (1 + looks / LOOKS_PER_DOUBLING).min(50))
    }

    /// What grows is not about to go flat, and long jumps of a power of two suit HashLife.
    fn lengthened(&self, stride: Time) -> Time {
        match self.looks[..] {
            [(first, _), .., (last, _)] if self.is_growing() => {
                stride.max((1 << (last - first).ilog2()) / 2)
            }
            _ => stride,
        }
    }

    /// Whether the population was the same at the last three looks, all at `since` or later.
    pub(super) fn is_flat(&self, since: Time) -> bool {
        matches!(self.looks[..], [.., (time, a), (_, b), (_, c)] if time >= since && a == b && b == c)
    }

    pub(super) fn is_growing(&self) -> bool {
        let recent = self.looks.last_chunk::<{ RISES + 1 }>();
        if recent.is_some_and(|recent| recent.is_sorted_by(|before, after| before.1 < after.1)) {
            return true;
        }
        let [(first, _), .., (last, now)] = self.looks[..] else { return false };
        let earlier = self.looks.iter().rfind(|(time, _)| last - time >= (last - first) / 4);
        last - first >= LONG_RUN && earlier.is_some_and(|&(_, then)| now - now / 10 > then)
    }

    /// The first time from which the pattern is `scene` for ever, as it is from the scene's epoch.
    pub(super) fn lifespan(&mut self, scene: &Scene, effort: &mut Effort) -> Result<Time> {
        let mut looks = self.looks.iter().rev();
        let last_unlike = looks.find(|&&(time, cells)| scene.population_at(time) != cells);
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
            if self.is_like(&universe, scene, probe)? {
                to = probe;
            } else {
                from = probe + 1;
                // The search never goes back, so no earlier snapshot is needed again.
                self.snapshots.retain(|&(time, _)| time > probe);
                self.snapshots.insert(0, (probe, self.settings.snapshot(&universe)?));
            }
        }
        let mut universe = self.replay(from)?;
        while from < to && !self.is_like(&universe, scene, from)? {
            universe.advance(1u64)?;
            from += 1;
        }
        Ok(from)
    }

    fn replay(&self, time: Time) -> Result<Universe> {
        let before = self.snapshots.partition_point(|&(then, _)| then <= time);
        let (then, pattern) = &self.snapshots[before - 1];
        let mut universe = self.settings.universe(pattern)?;
        universe.advance(Count::try_from(time - then)?)?;
        Ok(universe)
    }

    fn is_like(&self, universe: &Universe, scene: &Scene, time: Time) -> Result<bool> {
        if universe.population() != scene.population_at(time) {
            return Ok(false);
        }
        let meter = &mut self.settings.meter();
        let cells = scene.cells_at(time, meter)?;
        for (index, cell) in cells.iter().enumerate() {
            meter.spend(LOOK_UP_WORK)?;
            if cells.get(index + 1) == Some(cell) || !universe.contains(cell) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
