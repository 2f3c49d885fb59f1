//! Timing a piece of work, on targets with a clock and without.

use std::time::Instant;

use super::{Meter, Work};

pub(crate) enum Stopwatch {
    Clock(Instant),
    /// The meter's reading. Its unit is roughly a nanosecond.
    Meter(Work),
}

impl Stopwatch {
    pub(crate) fn start(meter: &Meter<'_>) -> Self {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            Self::Meter(meter.spent())
        } else {
            Self::Clock(Instant::now())
        }
    }

    pub(crate) fn nanoseconds(&self, meter: &Meter<'_>) -> f64 {
        match self {
            Self::Clock(start) => start.elapsed().as_secs_f64() * 1e9,
            Self::Meter(start) => (meter.spent() - start) as f64,
        }
    }
}
