//! Records the population of the generations that have been displayed, for the page's graph.

use sparselife::Count;

const MAX_SAMPLES: usize = 240;

/// Samples of `[generation, population]`, in order of generation. `f64` is precise enough, because
/// the samples are only plotted.
#[derive(Default)]
pub(super) struct PopulationHistory(pub(super) Vec<[f64; 2]>);

impl PopulationHistory {
    /// Adds a sample, and removes any existing samples of the same or later generations.
    pub(super) fn record(&mut self, generation: &Count, population: &Count) {
        let sample = [generation, population].map(Count::to_f64_lossy);
        let samples = &mut self.0;
        samples.truncate(samples.partition_point(|earlier| earlier[0] < sample[0]));
        if sample.iter().all(|number| number.is_finite()) {
            samples.push(sample);
        }
        if samples.len() > MAX_SAMPLES {
            // Removing the sample whose neighbors are closest together keeps the rest evenly
            // spread.
            let gap = |index: usize| samples[index + 1][0] - samples[index - 1][0];
            let closest = (1..MAX_SAMPLES).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            samples.remove(closest.unwrap_or(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_is_thinned_evenly_and_going_back_drops_what_came_later() {
        let mut population_history = PopulationHistory::default();
        for generation in 0..=10_000u64 {
            population_history.record(&generation.into(), &(2 * generation).into());
        }
        assert_eq!(
            (population_history.0.len(), population_history.0[0]),
            (MAX_SAMPLES, [0.0, 0.0])
        );
        let even_gap = 10_000.0 / MAX_SAMPLES as f64;
        assert!(
            population_history.0.windows(2).all(|pair| pair[1][0] - pair[0][0] < 3.0 * even_gap)
        );
        population_history.record(&1u8.into(), &7u8.into());
        assert_eq!(population_history.0, [[0.0, 0.0], [1.0, 7.0]]);
    }
}
