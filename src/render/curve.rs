//! Population against time.

use std::fmt;
use std::io::Write;
use std::path::Path;

use num_bigint::BigUint;

use crate::base::{Count, Error, IntoCount, Limit, Limits, Result, out_of_memory};
use crate::format::io::{buffered, write_file};
use crate::universe::Universe;

/// What a sample counts against [`Limit::Pixels`]: a pixel takes a byte, and a sample about so many.
const PIXELS_PER_SAMPLE: u64 = 256;

/// How samples are spread over a run, and how a plot shows time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimeScale {
    /// At equal distances.
    #[default]
    Linear,
    /// At equal ratios, as many between 10 and 100 generations as between 10^8 and 10^9.
    Logarithmic,
}

/// The exact population at some generations of a run.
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
    generations: Count,
    samples: u32,
    pub(super) scale: TimeScale,
    all_states: bool,
    limits: Limits,
    points: Vec<(Count, Count)>,
}

impl PopulationCurve {
    /// A curve over so many generations, with nothing recorded yet.
    pub fn new(generations: impl IntoCount) -> Self {
        let (scale, limits) = (TimeScale::Linear, Limits::new());
        Self {
            generations: generations.into(),
            samples: 1000,
            scale,
            all_states: false,
            limits,
            points: Vec::new(),
        }
    }

    /// Takes this many samples after the first, or one of every generation if they are fewer. The
    /// last generation is always sampled. The default is 1000.
    #[must_use]
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Spreads the samples in this way. The default is linear.
    #[must_use]
    pub fn scale(self, scale: TimeScale) -> Self {
        Self { scale, ..self }
    }

    /// Records under these limits. A sample counts as 256 of [`Limit::Pixels`], so by default there
    /// can be about a million.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Whether to count every cell that is not in state 0, as Golly does, in place of the live cells. The two
    /// differ only under History and Super.
    #[must_use]
    pub fn all_states(self, all_states: bool) -> Self {
        Self { all_states, ..self }
    }

    /// Advances `universe` to the end of the curve, which starts at the generation where it is
    /// first recorded.
    ///
    /// Each sample is one call to the universe, so a budget for the whole needs a deadline rather
    /// than a timeout. The samples count against the universe's memory cap.
    ///
    /// # Errors
    /// Before any is taken, if the samples would pass the [limits](Self::limits). Otherwise as
    /// [`Universe::advance`]: the samples so far are kept, and recording again resumes.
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
        let recorded = self.sample(universe);
        universe.count_against_cap(0).and(recorded)
    }

    fn population_of(&self, universe: &Universe) -> Count {
        if self.all_states { universe.occupied_population() } else { universe.population() }
    }

    fn sample(&mut self, universe: &mut Universe) -> Result<()> {
        let bytes =
            |(generation, population): &(Count, Count)| generation.bytes() + population.bytes();
        let mut held: u64 = self.points.iter().map(bytes).sum();
        while let Some(generation) = self.next_generation() {
            universe.count_against_cap(held)?;
            self.points.try_reserve(1).map_err(out_of_memory)?;
            universe.advance_to(&generation)?;
            let point = (generation, self.population_of(universe));
            held += bytes(&point);
            self.points.push(point);
        }
        Ok(())
    }

    fn next_generation(&self) -> Option<Count> {
        let (start, total) = (&self.points.first()?.0.0, &self.generations.0);
        let elapsed = &self.points.last()?.0.0 - start;
        if elapsed >= *total {
            return None;
        }
        let taken = self.points.len() as u64 - 1;
        let left = u64::from(self.samples).saturating_sub(taken).max(1);
        let next = match self.scale {
            _ if left == 1 => total.clone(),
            TimeScale::Linear => total * (taken + 1) / self.samples,
            TimeScale::Logarithmic if taken == 0 => BigUint::from(1u8),
            TimeScale::Logarithmic => {
                let (from, to) = (log10(&elapsed), log10(total));
                power_of_ten(from + (to - from) / left as f64)
            }
        };
        Some(Count(start + next.clamp(elapsed + 1u8, total.clone())))
    }

    /// Each generation that has been sampled, with its population, from the earliest.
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

/// The logarithm of a number of any size.
pub(super) fn log10(number: &BigUint) -> f64 {
    let dropped = number.bits().saturating_sub(64);
    Count(number >> dropped).to_f64_lossy().log10() + dropped as f64 * std::f64::consts::LOG10_2
}

/// 10^`exponent`, rounded to a whole number with at most five digits before its zeros.
fn power_of_ten(exponent: f64) -> BigUint {
    let zeros = (exponent.floor() - 4.0).max(0.0);
    BigUint::from(10u8).pow(zeros as u32) * 10f64.powf(exponent - zeros).round() as u64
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
