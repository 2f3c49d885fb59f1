//! Records the population of the generations that have been displayed, for the graph on the
//! editor's web page.

use sparselife::Count;

const MAX_SAMPLES: usize = 240;

/// A bounded number of population samples, spread over the generations displayed so far.
#[derive(Default)]
pub(super) struct PopulationHistory {
    /// Pairs of `[generation, population]`, in order of generation. `f64` is precise enough,
    /// because the samples are only plotted.
    pub(super) samples: Vec<[f64; 2]>,
}

fn generation_of([generation, _]: [f64; 2]) -> f64 {
    generation
}

impl PopulationHistory {
    /// Removes any samples of the same or later generations, and then adds this sample, unless
    /// either of its numbers is too large for an `f64`.
    pub(super) fn record(&mut self, generation: &Count, population: &Count) {
        let sample = [generation, population].map(Count::to_f64_lossy);
        let samples = &mut self.samples;
        let earlier_count =
            samples.partition_point(|&old| generation_of(old) < generation_of(sample));
        samples.truncate(earlier_count);
        if sample.iter().all(|number| number.is_finite()) {
            samples.push(sample);
        }
        if samples.len() > MAX_SAMPLES {
            // Removing the sample whose neighbors are closest together keeps the rest evenly
            // spread. The first and the last sample are never removed.
            let gap = |index: usize| {
                generation_of(samples[index + 1]) - generation_of(samples[index - 1])
            };
            let most_crowded = (1..MAX_SAMPLES).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            // The range is never empty, so the fallback is never used.
            samples.remove(most_crowded.unwrap_or(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_is_thinned_evenly_and_going_back_drops_what_came_later() {
        let mut history = PopulationHistory::default();
        for generation in 0..=10_000u64 {
            history.record(&generation.into(), &(2 * generation).into());
        }
        assert_eq!((history.samples.len(), history.samples[0]), (MAX_SAMPLES, [0.0, 0.0]));
        let even_gap = 10_000.0 / MAX_SAMPLES as f64;
        let mut gaps =
            history.samples.windows(2).map(|pair| generation_of(pair[1]) - generation_of(pair[0]));
        assert!(gaps.all(|gap| gap < 3.0 * even_gap));
        history.record(&1u8.into(), &7u8.into());
        assert_eq!(history.samples, [[0.0, 0.0], [1.0, 7.0]]);
    }
}
