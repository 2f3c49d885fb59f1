//! An axis of a plot: places numbers of any size along it, and chooses and labels its ticks.

use num_bigint::BigUint;

use crate::base::Count;
use crate::render::curve::log10;

/// The range and scale of one axis.
pub(super) enum Axis {
    /// From zero to `end`.
    Linear { end: BigUint },
    /// From 10^`first` to 10^`last`.
    Logarithmic { first: f64, last: f64 },
}

fn ten_to(exponent: u32) -> BigUint {
    BigUint::from(10u8).pow(exponent)
}

/// Returns the smallest step in the series 1, 2, 5, 10, 20, 50 and so on for which `intervals`
/// steps cover `span`.
fn round_step(span: &BigUint, intervals: u32) -> BigUint {
    // Start from a power of ten that has three digits fewer than `span`, and so is not too large.
    let mut unit = ten_to(span.to_string().len().saturating_sub(4) as u32);
    loop {
        if let Some(factor) =
            [1u32, 2, 5].into_iter().find(|factor| &unit * factor * intervals >= *span)
        {
            return unit * factor;
        }
        unit *= 10u8;
    }
}

impl Axis {
    /// Creates a linear axis from zero to a round number that is at least `max`, with at most
    /// `intervals` intervals.
    pub(super) fn rounded_up(max: &BigUint, intervals: u32) -> Self {
        let step = round_step(max, intervals);
        let steps_to_cover = (max + &step - 1u8) / &step;
        Self::Linear { end: steps_to_cover.max(1u8.into()) * step }
    }

    /// Returns the position of `value` along the axis, from 0 to 1. On a logarithmic axis, zero is
    /// placed at the start.
    pub(super) fn position(&self, value: &BigUint) -> f64 {
        const PRECISION: u64 = 1 << 32;
        match self {
            Self::Linear { end } => {
                // Divide as integers, since either number alone may overflow `f64`.
                Count(value * PRECISION / end).to_f64_lossy() / PRECISION as f64
            }
            Self::Logarithmic { first, last } => ((log10(value) - first) / (last - first)).max(0.0),
        }
    }

    /// Returns the position and label of each tick. The ticks are round numbers that divide the
    /// axis into at most `intervals` intervals.
    pub(super) fn ticks(&self, intervals: u32) -> Vec<(f64, String)> {
        let values: Vec<BigUint> = match self {
            Self::Linear { end } => {
                let step = round_step(end, intervals);
                (0..=intervals).map(|index| &step * index).filter(|value| value <= end).collect()
            }
            Self::Logarithmic { first, last } => {
                // A logarithm may fall a rounding error short of a whole number.
                let (first, last) = (*first as u32, (last + 1e-9) as u32);
                let step = (last - first).div_ceil(intervals).max(1);
                (first..=last).step_by(step as usize).map(ten_to).collect()
            }
        };
        let is_scientific = values.last().is_some_and(|last| *last > ten_to(6));
        let text = |value| if is_scientific { scientific(value) } else { label(value) };
        values.iter().map(|value| (self.position(value), text(value))).collect()
    }
}

/// Formats a number in full with commas, or in scientific notation if it has more than 18 digits.
pub(super) fn label(value: &BigUint) -> String {
    let digits = value.to_string();
    if digits.len() > 18 {
        return scientific(value);
    }
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// Formats a number like `2.5e9`, or like `~2.5001e9` if nonzero digits are dropped. A number below
/// 1000 is written in full.
fn scientific(value: &BigUint) -> String {
    let digits = value.to_string();
    if digits.len() <= 3 {
        return digits;
    }
    let (first, rest) = (&digits[..1], digits[1..].trim_end_matches('0'));
    let about = if rest.len() > 4 { "~" } else { "" };
    let point = if rest.is_empty() { "" } else { "." };
    // On a string, `.4` keeps at most the first four characters.
    format!("{about}{first}{point}{rest:.4}e{}", digits.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::{Axis, ten_to};

    fn labels(axis: Axis, intervals: u32) -> Vec<String> {
        axis.ticks(intervals).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_numbers_at_any_size() {
        let small = Axis::rounded_up(&1103u32.into(), 4);
        assert_eq!(labels(small, 4), ["0", "500", "1,000", "1,500"]);
        let vast = Axis::Linear { end: ten_to(400) * 16u8 };
        assert_eq!(labels(vast, 4), ["0", "5e400", "1e401", "1.5e401"]);
        let decades = Axis::Logarithmic { first: 0.0, last: 9.0 };
        assert_eq!(labels(decades, 3), ["1", "1e3", "1e6", "1e9"]);
    }
}
