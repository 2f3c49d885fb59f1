//! Measures how long a piece of work takes, even on a target that has no clock.

use std::time::Instant;

use super::{Meter, Work};
use crate::base::platform::HAS_OS;

/// The starting point of a time measurement.
pub(crate) enum Stopwatch {
    /// The time at the start.
    Clock(Instant),
    /// The work that the meter had counted at the start. One unit is roughly a nanosecond.
    Meter(Work),
}

impl Stopwatch {
    /// Whether stopwatches use the real clock rather than counted work. Unit tests use counted
    /// work, so that their results do not depend on the machine's load.
    pub(crate) const USES_CLOCK: bool = HAS_OS && !cfg!(test);

    pub(crate) fn start(meter: &Meter<'_>) -> Self {
        if Self::USES_CLOCK { Self::Clock(Instant::now()) } else { Self::Meter(meter.spent()) }
    }

    /// Returns the nanoseconds since the start. `meter` must be the one that was passed to
    /// [`Self::start`].
    pub(crate) fn nanoseconds(&self, meter: &Meter<'_>) -> f64 {
        match self {
            Self::Clock(start) => start.elapsed().as_secs_f64() * 1e9,
            Self::Meter(start) => (meter.spent() - start) as f64,
        }
    }
}
