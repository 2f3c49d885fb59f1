//! Timing a piece of work, on targets with a clock and without.

use std::time::Instant;

use super::{Meter, Work};
use crate::base::platform::HAS_SYSTEM;

pub(crate) enum Stopwatch {
    Clock(Instant),
    /// The meter's reading. Its unit is roughly a nanosecond.
    Meter(Work),
}

impl Stopwatch {
    /// Unit tests do without it too, so that what they see does not depend on the machine's load.
    pub(crate) const USES_CLOCK: bool = HAS_SYSTEM && !cfg!(test);

    pub(crate) fn start(meter: &Meter<'_>) -> Self {
        if Self::USES_CLOCK { Self::Clock(Instant::now()) } else { Self::Meter(meter.spent()) }
    }

    pub(crate) fn nanoseconds(&self, meter: &Meter<'_>) -> f64 {
        match self {
            Self::Clock(start) => start.elapsed().as_secs_f64() * 1e9,
            Self::Meter(start) => (meter.spent() - start) as f64,
        }
    }
}
