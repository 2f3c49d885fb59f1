//! Records the populations and a few snapshots of a run, for [`settle`](super::settle).
//!
//! A *sample* is the population at one time, and the *stride* is the number of generations between
//! two samples. During the run, the samples show whether the population is constant or growing.
//! Once the pattern is proved to have become a *scene* (a set of independent objects), the samples
//! and snapshots are searched for the first time at which that was so, which is the lifespan.

use crate::analysis::cell_list::Time;
use crate::analysis::scene::{EffortTracker, Scene};
use crate::analysis::settings::AnalysisSettings;
use crate::base::{Count, Result, Work};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// The first strides, each with the number of samples for which it is used.
///
/// A settled pattern has the same population at each sample if the stride is a multiple of its
/// period. The first stride is a multiple of the most common periods, and the next two also cover
/// the periods 5, 7, 14, 15 and 30.
const STRIDES: [(Time, usize); 3] = [(24, 64), (120, 48), (840, 16)];

/// The most times that the stride doubles after [`STRIDES`] are used up. The cap keeps it within
/// `Time`.
const MAX_DOUBLINGS: usize = 50;

/// After [`STRIDES`] are used up, the stride doubles each time that this many samples are taken.
const SAMPLES_PER_DOUBLING: usize = 8;

/// The samples between two snapshots. A snapshot costs about as much as running for this many of
/// the early strides.
const SAMPLES_PER_SNAPSHOT: usize = 8;

/// A pattern counts as growing if its population rose at each of this many samples in a row.
const MIN_RISING_SAMPLES: usize = 8;

/// After this many generations, a pattern also counts as growing if it gained a tenth of its
/// population in the last quarter of the run.
const LONG_RUN_GENERATIONS: Time = 1 << 14;

/// The search for the lifespan stops bisecting at an interval of this many generations, and steps
/// through it.
const MAX_LINEAR_SEARCH_GENERATIONS: Time = 128;

/// The cost of looking for one cell in a universe.
const LOOK_UP_WORK: Work = 50;

/// The samples and snapshots of one run.
pub(super) struct RunHistory<'a> {
    settings: &'a AnalysisSettings,
    /// The pattern at a few times, in order. The first is at time 0, until the search for the
    /// lifespan replaces it.
    snapshots: Vec<(Time, Pattern)>,
    /// The time and the population of each sample, since the run began or last skipped ahead.
    samples: Vec<(Time, u64)>,
}

impl<'a> RunHistory<'a> {
    pub(super) fn new(settings: &'a AnalysisSettings, start: &Pattern) -> Self {
        let samples = vec![(0, start.population().saturating_u64())];
        Self { settings, snapshots: vec![(0, start.clone())], samples }
    }

    /// Restarts the samples after the run has skipped ahead to `pattern` at `time`.
    pub(super) fn resume(&mut self, time: Time, pattern: Pattern) {
        self.samples = vec![(time, pattern.population().saturating_u64())];
        self.store_snapshot(time, pattern);
    }

    /// Records a sample, and sometimes a snapshot of `universe` too.
    pub(super) fn record_sample(
        &mut self,
        time: Time,
        population: u64,
        universe: &Universe,
    ) -> Result<()> {
        self.samples.push((time, population));
        if self.samples.len().is_multiple_of(SAMPLES_PER_SNAPSHOT) && !self.is_growing() {
            self.store_snapshot(time, self.settings.snapshot(universe)?);
        }
        Ok(())
    }

    /// Stores a snapshot, and drops all but the first and the last two. The lifespan nearly always
    /// ends after one of the last two, and any earlier time can be reached again from the first.
    fn store_snapshot(&mut self, time: Time, pattern: Pattern) {
        self.snapshots.push((time, pattern));
        if self.snapshots.len() > 3 {
            _ = self.snapshots.remove(1);
        }
    }

    /// Returns how many generations to run before the next sample.
    pub(super) fn stride(&self) -> Time {
        // The strides run so far, which are one fewer than the samples. The loop subtracts those
        // that each entry of `STRIDES` accounts for.
        let mut samples_left = self.samples.len() - 1;
        let mut last_stride = 0;
        for (stride, count) in STRIDES {
            if samples_left < count {
                return self.lengthened(stride);
            }
            samples_left -= count;
            last_stride = stride;
        }
        let doublings = (1 + samples_left / SAMPLES_PER_DOUBLING).min(MAX_DOUBLINGS);
        self.lengthened(last_stride << doublings)
    }

    /// Lengthens `stride` if the pattern is growing. Such a pattern is not about to settle, and
    /// long jumps of a power of two suit HashLife.
    fn lengthened(&self, stride: Time) -> Time {
        match self.samples[..] {
            [(first_time, _), .., (last_time, _)] if self.is_growing() => {
                // This is between a quarter and a half of the time that the samples cover.
                let power_of_two = (1 << (last_time - first_time).ilog2()) / 2;
                stride.max(power_of_two)
            }
            _ => stride,
        }
    }

    /// Returns whether the last three samples have the same population, and none is before `since`.
    pub(super) fn is_population_constant(&self, since: Time) -> bool {
        matches!(self.samples[..], [.., (time, a), (_, b), (_, c)] if time >= since && a == b && b == c)
    }

    /// Returns whether the samples suggest lasting growth. This is a heuristic.
    pub(super) fn is_growing(&self) -> bool {
        let recent = self.samples.last_chunk::<{ MIN_RISING_SAMPLES + 1 }>();
        if recent
            .is_some_and(|recent| recent.is_sorted_by(|(_, before), (_, after)| before < after))
        {
            return true;
        }
        let [(first_time, _), .., (last_time, latest_population)] = self.samples[..] else {
            return false;
        };
        let duration = last_time - first_time;
        let before_last_quarter =
            self.samples.iter().rfind(|(time, _)| last_time - time >= duration / 4);
        duration >= LONG_RUN_GENERATIONS
            && before_last_quarter.is_some_and(|&(_, population)| {
                latest_population - latest_population / 10 > population
            })
    }

    /// Returns the first time from which the pattern matches `scene` forever. It must be known to
    /// match from the scene's epoch (its reference time) on.
    pub(super) fn lifespan(&mut self, scene: &Scene, effort: &mut EffortTracker) -> Result<Time> {
        let mut samples = self.samples.iter().rev();
        let last_mismatch =
            samples.find(|&&(time, population)| scene.population_at(time) != population);
        let mut earliest = last_mismatch.map_or(0, |(time, _)| time + 1);
        loop {
            let time = self.find_match_start(scene, earliest)?;
            // The pattern may have matched, then been disturbed, and then recovered.
            match scene.last_interaction(time, effort)? {
                Some(interaction_time) => earliest = interaction_time + 1,
                None => return Ok(time),
            }
        }
    }

    /// Bisects the times from `from` to the scene's epoch, for one at which the pattern starts to
    /// match `scene`. The result is either `from`, or a time just after a mismatch.
    fn find_match_start(&mut self, scene: &Scene, mut from: Time) -> Result<Time> {
        let mut to = scene.epoch;
        while to - from > MAX_LINEAR_SEARCH_GENERATIONS {
            // Prefer to probe at a snapshot, which needs no running.
            let mut snapshot_times = self.snapshots.iter().rev().map(|&(time, _)| time);
            let probe =
                snapshot_times.find(|time| (from..to).contains(time)).unwrap_or(from.midpoint(to));
            let universe = self.replay(probe)?;
            if self.matches_scene(&universe, scene, probe)? {
                to = probe;
            } else {
                from = probe + 1;
                // The search never goes back, so no earlier snapshot is needed again.
                self.snapshots.retain(|&(time, _)| time > probe);
                self.snapshots.insert(0, (probe, self.settings.snapshot(&universe)?));
            }
        }
        let mut universe = self.replay(from)?;
        while from < to && !self.matches_scene(&universe, scene, from)? {
            universe.advance(1u64)?;
            from += 1;
        }
        Ok(from)
    }

    /// Returns a universe at `time`, by running on from the latest snapshot that is not after it.
    fn replay(&self, time: Time) -> Result<Universe> {
        let first_later =
            self.snapshots.partition_point(|&(snapshot_time, _)| snapshot_time <= time);
        let (snapshot_time, pattern) = &self.snapshots[first_later - 1];
        let mut universe = self.settings.universe(pattern)?;
        universe.advance(Count::try_from(time - snapshot_time)?)?;
        Ok(universe)
    }

    /// Returns whether `universe` has exactly the cells that `scene` predicts for `time`.
    fn matches_scene(&self, universe: &Universe, scene: &Scene, time: Time) -> Result<bool> {
        if universe.population() != scene.population_at(time) {
            return Ok(false);
        }
        let meter = &mut self.settings.meter();
        let cells = scene.cells_at(time, meter)?;
        for (index, cell) in cells.iter().enumerate() {
            meter.spend(LOOK_UP_WORK)?;
            // A cell that is listed twice means that two of the scene's objects overlap.
            if cells.get(index + 1) == Some(cell) || !universe.contains(cell) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
