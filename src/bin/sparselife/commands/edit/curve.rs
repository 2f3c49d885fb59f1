//! The population of the generations that have been shown.

use sparselife::Count;

const MOST_SAMPLES: usize = 240;

/// Generations and their populations, in order. They are rounded, since they are only plotted.
#[derive(Default)]
pub(super) struct Curve(pub(super) Vec<[f64; 2]>);

impl Curve {
    /// Adds a sample, in place of any for that generation or later ones.
    pub(super) fn record(&mut self, generation: &Count, population: &Count) {
        let sample = [generation, population].map(Count::to_f64_lossy);
        let samples = &mut self.0;
        samples.truncate(samples.partition_point(|earlier| earlier[0] < sample[0]));
        if sample.iter().all(|number| number.is_finite()) {
            samples.push(sample);
        }
        if samples.len() > MOST_SAMPLES {
            // Dropping the one whose neighbors are closest keeps the rest evenly spread.
            let gap = |index: usize| samples[index + 1][0] - samples[index - 1][0];
            let closest = (1..MOST_SAMPLES).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            samples.remove(closest.unwrap_or(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_is_thinned_evenly_and_going_back_drops_what_came_later() {
        let mut curve = Curve::default();
        for generation in 0..=10_000u64 {
            curve.record(&generation.into(), &(2 * generation).into());
        }
        assert_eq!((curve.0.len(), curve.0[0]), (MOST_SAMPLES, [0.0, 0.0]));
        let even_gap = 10_000.0 / MOST_SAMPLES as f64;
        assert!(curve.0.windows(2).all(|pair| pair[1][0] - pair[0][0] < 3.0 * even_gap));
        curve.record(&1u8.into(), &7u8.into());
        assert_eq!(curve.0, [[0.0, 0.0], [1.0, 7.0]]);
    }
}
