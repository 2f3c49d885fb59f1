//! Samples a run's population over time, and writes the samples as CSV.

use std::fmt;
use std::io::Write;
use std::path::Path;

use num_bigint::BigUint;

use crate::base::{Count, Error, IntoCount, Limit, Limits, Result, out_of_memory};
use crate::format::io::{buffered, write_file};
use crate::universe::Universe;

/// The number of pixels that one sample counts as, against [`Limit::Pixels`]. A pixel takes one
/// byte, and a sample takes about this many.
const PIXELS_PER_SAMPLE: u64 = 256;

/// How samples are spread over a run, and how a plot shows time.
///
/// ```
/// use sparselife::render::{PopulationCurve, TimeScale};
/// use sparselife::{Pattern, Universe};
///
/// let mut curve = PopulationCurve::new(1000).samples(4).scale(TimeScale::Logarithmic);
/// curve.record(&mut Universe::new("2o$2o!".parse::<Pattern>()?))?;
/// let generations: Vec<_> = curve.points().iter().map(|(time, _)| time.to_string()).collect();
/// assert_eq!(generations, ["0", "1", "10", "100", "1000"]);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimeScale {
    /// Samples are equally far apart.
    #[default]
    Linear,
    /// Samples are at equal ratios: there are as many between generations 10 and 100 as between
    /// 10^8 and 10^9.
    Logarithmic,
}

/// The exact population at selected generations of a run.
///
/// ```
/// use sparselife::render::PopulationCurve;
/// use sparselife::{Pattern, Universe};
///
/// let mut universe = Universe::new("2o$o$3bo$2b2o!".parse::<Pattern>()?); // A beacon.
/// let mut curve = PopulationCurve::new(2);
/// curve.record(&mut universe)?;
///
/// let mut csv = Vec::new();
/// curve.write_csv(&mut csv)?;
/// assert_eq!(csv, b"generation,population\n0,6\n1,8\n2,6\n");
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct PopulationCurve {
    /// The length of the run.
    generations: Count,
    /// The most samples to take after the first.
    samples: u32,
    pub(super) scale: TimeScale,
    all_states: bool,
    limits: Limits,
    /// The generation and population of each sample so far.
    points: Vec<(Count, Count)>,
}

impl PopulationCurve {
    /// Creates an empty curve that will cover `generations` generations.
    pub fn new(generations: impl IntoCount) -> Self {
        Self {
            generations: generations.into(),
            samples: 1000,
            scale: TimeScale::Linear,
            all_states: false,
            limits: Limits::new(),
            points: Vec::new(),
        }
    }

    /// Sets the number of samples to take after the first. If the run has fewer generations than
    /// that, every generation is sampled. The last generation is always sampled. The default is
    /// 1000.
    #[must_use]
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Sets how the samples are spread over the run. The default is linear.
    #[must_use]
    pub fn scale(self, scale: TimeScale) -> Self {
        Self { scale, ..self }
    }

    /// Sets the limits for recording. A sample counts as 256 pixels against [`Limit::Pixels`], so
    /// by default there can be about a million samples.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets whether to count every cell that is not in state 0, as Golly does, instead of only the
    /// live cells. The two counts differ only under History and Super.
    #[must_use]
    pub fn all_states(self, all_states: bool) -> Self {
        Self { all_states, ..self }
    }

    /// Advances `universe` to the end of the curve, taking samples on the way. The curve starts at
    /// the universe's generation at the time of the first call.
    ///
    /// Each sample is a separate call to the universe, so to limit the total time, give its budget
    /// a deadline rather than a timeout. The samples count against the universe's memory cap.
    ///
    /// # Errors
    /// If the samples would exceed the [limits](Self::limits), in which case none is taken.
    /// Otherwise the same as for [`Universe::advance`]: the samples so far are kept, and calling
    /// this again resumes.
    pub fn record(&mut self, universe: &mut Universe) -> Result<()> {
        let samples = self.generations.saturating_u64().min(self.samples.into());
        self.limits.check(Limit::Pixels, samples * PIXELS_PER_SAMPLE).map_err(|error| {
            let cause =
                format!("{samples} samples count as {PIXELS_PER_SAMPLE} pixels each: {error}");
            Error::new(error.kind(), cause)
        })?;
        if self.points.is_empty() {
            self.points.push((universe.generation(), self.population_of(universe)));
        }
        let result = self.take_samples(universe);
        // Stop counting the samples against the memory cap, even after an error.
        universe.count_against_cap(0).and(result)
    }

    fn population_of(&self, universe: &Universe) -> Count {
        if self.all_states { universe.occupied_population() } else { universe.population() }
    }

    /// Takes all the remaining samples.
    fn take_samples(&mut self, universe: &mut Universe) -> Result<()> {
        let bytes = |(generation, population): &(Count, Count)| {
            generation.memory_usage() + population.memory_usage()
        };
        let mut held_bytes: u64 = self.points.iter().map(bytes).sum();
        while let Some(generation) = self.next_generation() {
            universe.count_against_cap(held_bytes)?;
            self.points.try_reserve(1).map_err(out_of_memory)?;
            universe.advance_to(&generation)?;
            let point = (generation, self.population_of(universe));
            held_bytes += bytes(&point);
            self.points.push(point);
        }
        Ok(())
    }

    /// Returns the generation of the next sample, or `None` if the curve is complete.
    fn next_generation(&self) -> Option<Count> {
        let (Count(start), _) = self.points.first()?;
        let (Count(latest), _) = self.points.last()?;
        let Count(total) = &self.generations;
        let elapsed = latest - start;
        if elapsed >= *total {
            return None;
        }
        // The first point does not count as one of the `samples`.
        let taken = self.points.len() as u64 - 1;
        let remaining = u64::from(self.samples).saturating_sub(taken).max(1);
        let next = match self.scale {
            _ if remaining == 1 => total.clone(),
            TimeScale::Linear => total * (taken + 1) / self.samples,
            // The ratios start from an elapsed time of 1, since 0 has no logarithm.
            TimeScale::Logarithmic if taken == 0 => BigUint::from(1u8),
            TimeScale::Logarithmic => {
                let (from, to) = (log10(&elapsed), log10(total));
                power_of_ten(from + (to - from) / remaining as f64)
            }
        };
        // Advance by at least one generation, and not past the end.
        Some(Count(start + next.clamp(elapsed + 1u8, total.clone())))
    }

    /// Returns the `(generation, population)` of each sample so far, earliest first.
    pub fn points(&self) -> &[(Count, Count)] {
        &self.points
    }

    /// Writes the points as CSV, under the heading `generation,population`.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write_csv(&self, output: impl Write) -> Result<()> {
        buffered(output, |output| {
            writeln!(output, "generation,population")?;
            for (generation, population) in &self.points {
                writeln!(output, "{generation},{population}")?;
            }
            Ok(())
        })
    }

    /// Saves the points as CSV. The file is replaced whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save_csv(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), |output| self.write_csv(output))
    }
}

/// Returns the base-10 logarithm of a number of any size.
pub(super) fn log10(number: &BigUint) -> f64 {
    // Convert only the top 64 bits, since the whole number may overflow `f64`.
    let dropped_bits = number.bits().saturating_sub(64);
    let top_bits = Count(number >> dropped_bits).to_f64_lossy();
    top_bits.log10() + dropped_bits as f64 * std::f64::consts::LOG10_2
}

/// Returns 10^`exponent`, rounded to a whole number with at most five significant digits.
fn power_of_ten(exponent: f64) -> BigUint {
    let zeros = (exponent.floor() - 4.0).max(0.0);
    let significand = 10f64.powf(exponent - zeros).round() as u64;
    BigUint::from(10u8).pow(zeros as u32) * significand
}

impl fmt::Debug for PopulationCurve {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("PopulationCurve")
            .field("generations", &self.generations)
            .field("samples", &self.samples)
            .field("scale", &self.scale)
            .field("recorded", &self.points.len())
            .finish()
    }
}
