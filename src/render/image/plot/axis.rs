//! Where numbers of any size fall on an axis, and which of them to label.

use num_bigint::BigUint;

use crate::base::Count;
use crate::render::curve::log10;

pub(super) enum Axis {
    /// From zero to `end`.
    Linear { end: BigUint },
    /// From 10^`first` to 10^`last`.
    Logarithmic { first: f64, last: f64 },
}

fn ten_to(exponent: u32) -> BigUint {
    BigUint::from(10u8).pow(exponent)
}

/// The least of 1, 2, 5, 10, 20, 50 and so on that parts `span` into at most `parts`.
fn round_step(span: &BigUint, parts: u32) -> BigUint {
    let mut unit = ten_to(span.to_string().len().saturating_sub(4) as u32);
    loop {
        if let Some(factor) =
            [1u32, 2, 5].into_iter().find(|factor| &unit * factor * parts >= *span)
        {
            return unit * factor;
        }
        unit *= 10u8;
    }
}

impl Axis {
    /// From zero to the first of at most `ticks` round numbers that reaches `most`.
    pub(super) fn rounded_up(most: &BigUint, ticks: u32) -> Self {
        let step = round_step(most, ticks);
        Self::Linear { end: ((most + &step - 1u8) / &step).max(1u8.into()) * step }
    }

    /// How far along `value` is, from 0 to 1. Zero is at the start of a logarithmic axis.
    pub(super) fn place(&self, value: &BigUint) -> f64 {
        const PRECISION: u64 = 1 << 32;
        match self {
            Self::Linear { end } => {
                Count(value * PRECISION / end).to_f64_lossy() / PRECISION as f64
            }
            Self::Logarithmic { first, last } => ((log10(value) - first) / (last - first)).max(0.0),
        }
    }

    /// Round numbers that part the axis into at most `parts`: the place and the label of each.
    pub(super) fn ticks(&self, parts: u32) -> Vec<(f64, String)> {
        let values: Vec<BigUint> = match self {
            Self::Linear { end } => {
                let step = round_step(end, parts);
                (0..=parts).map(|index| &step * index).filter(|value| value <= end).collect()
            }
            Self::Logarithmic { first, last } => {
                // A logarithm may fall a rounding error short of a whole number.
                let (first, last) = (*first as u32, (last + 1e-9) as u32);
                let step = (last - first).div_ceil(parts).max(1);
                (first..=last).step_by(step as usize).map(ten_to).collect()
            }
        };
        let is_long = values.last().is_some_and(|last| *last > ten_to(6));
        let text = |value| if is_long { scientific(value) } else { label(value) };
        values.iter().map(|value| (self.place(value), text(value))).collect()
    }
}

/// A number in full, with commas, or in brief if it is very long.
pub(super) fn label(value: &BigUint) -> String {
    let digits = value.to_string();
    if digits.len() > 18 {
        return scientific(value);
    }
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// Such as `2.5e9`, or `~2.5001e9` if digits are left out.
fn scientific(value: &BigUint) -> String {
    let digits = value.to_string();
    if digits.len() <= 3 {
        return digits;
    }
    let (first, rest) = (&digits[..1], digits[1..].trim_end_matches('0'));
    let about = if rest.len() > 4 { "~" } else { "" };
    let point = if rest.is_empty() { "" } else { "." };
    format!("{about}{first}{point}{rest:.4}e{}", digits.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::{Axis, ten_to};

    fn labels(axis: Axis, parts: u32) -> Vec<String> {
        axis.ticks(parts).into_iter().map(|(_, label)| label).collect()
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
