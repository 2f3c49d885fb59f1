//! Parses and prints range rules, in which a cell counts its neighbors within a distance called the
//! *range*. They are known as Larger than Life and as HROT (higher-range outer-totalistic), and
//! have three notations.
//!
//! | Notation | Example |
//! |---|---|
//! | Larger than Life | `R5,C0,M1,S34..58,B34..45,NM` |
//! | Kellie Evans's | `5,34,45,34,58` |
//! | HROT | `R3,C2,S0,7-12,27,B8,12,20-27,N2` |
//!
//! In the first and the last, each *field* starts with a letter:
//!
//! | Field | Meaning |
//! |---|---|
//! | `R` | The range |
//! | `C` | The number of states, where 0 and 1 mean 2 |
//! | `M` | 1 if the *middle* (the cell itself) is included in the count, and otherwise 0 |
//! | `S`, `B` | The counts for survival and for birth: one interval, or in HROT a list |
//! | `N` | The neighborhood: one of [`NAMED_SHAPES`], or `@` or `W` and hexadecimal digits |
//!
//! Evans's five numbers are the range, the interval of births and the interval of survivals, with
//! `M1` and `NM` implied. That notation is read, but never printed.

use std::fmt;
use std::ops::RangeInclusive;

use super::neighbors::{ExplicitWeights, RangeNeighborhood, Shape};
use super::{Counts, RangeRule};
use crate::rule::RuleError;

const MAX_RANGE: i32 = 500;
const MAX_GAUSSIAN_RANGE: i32 = 50;

/// The limit on a rule's printed length. It leaves space for any grid suffix within the limit on a
/// whole rule string, so a rule that is saved can always be read again.
const MAX_TEXT_BYTES: usize = 16_000;

/// The character that follows `N` for each predefined shape.
pub(super) const NAMED_SHAPES: [(char, Shape); 15] = [
    ('M', Shape::Square),
    ('N', Shape::Diamond),
    ('C', Shape::Circle),
    ('2', Shape::Euclidean),
    ('B', Shape::Checkerboard),
    ('D', Shape::AlignedCheckerboard),
    ('+', Shape::Cross),
    ('X', Shape::Saltire),
    ('*', Shape::Star),
    ('#', Shape::Hash),
    ('H', Shape::Hexagon),
    ('A', Shape::Asterisk),
    ('3', Shape::Tripod),
    ('L', Shape::Triangular),
    ('G', Shape::Gaussian),
];

/// The unsupported families whose notation extends HROT, each with the letter of the field that
/// identifies it.
const OTHER_FAMILIES: [(char, &str); 6] = [
    ('I', "rule of Integer HROT"),
    ('D', "Deficient HROT rule"),
    ('F', "BSFKL rule"),
    ('G', "rule of Extended or Regenerating Generations"),
    ('P', "multi-state cyclic rule"),
    ('W', "one-dimensional rule with a range"),
];

/// Returns whether `text` looks like a range rule: an optional `R`, a digit, and a comma later on.
pub(in crate::rule) fn is_notation(text: &str) -> bool {
    let rest = text.strip_prefix(['r', 'R']).unwrap_or(text);
    rest.starts_with(|character: char| character.is_ascii_digit()) && rest.contains(',')
}

impl RangeRule {
    /// Parses a rule in any of the three notations. `text` must not include a grid suffix, such as
    /// the `:T64,64` that selects a torus.
    pub(in crate::rule) fn parse(text: &str) -> Result<Self, RuleError> {
        let text = text.to_ascii_uppercase().replace(' ', "");
        let text = match Vec::from_iter(text.split(','))[..] {
            // Rewrite Evans's notation with fields.
            [range, min_b, max_b, min_s, max_s] if !range.starts_with('R') => {
                format!("R{range},M1,S{min_s}-{max_s},B{min_b}-{max_b}")
            }
            _ => text,
        };
        let [Some(range), states, middle, Some(survivals), Some(births), shape] = fields(&text)?
        else {
            return Err(RuleError::malformed("it should have an R, an S and a B"));
        };
        // `C0` and `C1` both mean two states.
        let states = number(states.unwrap_or("0"), 0..=256, "the number of states")?.max(2) as u16;
        let neighbors = read_neighbors(range, shape.unwrap_or("M"), states)?;
        let mut rule = Self {
            totals: neighbors.totals(),
            neighbors,
            states,
            births: Counts::from_iter([]),
            survivals: Counts::from_iter([]),
            counts_middle: number(middle.unwrap_or("0"), 0..=1, "M")? == 1,
            // Only HROT notation has no `M`.
            has_lists: middle.is_none(),
        };
        rule.births = rule.read_counts(births)?;
        rule.survivals = rule.read_counts(survivals)?;
        rule.choose_notation();
        if rule.to_string().len() > MAX_TEXT_BYTES {
            return Err(RuleError::malformed(format!("it is longer than {MAX_TEXT_BYTES} bytes")));
        }
        Ok(rule)
    }

    /// Returns the greatest count that the simulator Golly accepts in a rule with this
    /// neighborhood. It is the total of the positive cell weights times the greatest state weight,
    /// plus 1 for `M1`. The total includes the middle only in Gaussian and weighted shapes.
    fn max_count(&self) -> i32 {
        let middle = if self.neighbors.weighs_middle() { self.neighbors.weight(0, 0) } else { 0 };
        let heaviest = (0..self.states).map(|state| self.declared_weight(state as u8)).max();
        let [_, positive_total] = self.totals;
        (positive_total + middle.max(0)) * heaviest.unwrap_or(1) + i32::from(self.counts_middle)
    }

    /// Parses a list of counts such as `2,4-6` or `4..6`. The list may be empty.
    fn read_counts(&self, list: &str) -> Result<Counts, RuleError> {
        let greatest = self.max_count();
        // People often end an interval at the size of the whole square, whatever the neighborhood.
        let allowed = (2 * self.neighbors.range + 1).pow(2).max(greatest);
        let interval = |text: &str| {
            let (min, max) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
            let min = number(min, 0..=allowed, "a count")?;
            // A start just one above the greatest count is tolerated. `drop_impossible_counts`
            // removes that interval later.
            if min > greatest + 1 {
                let cause = format!("its neighborhood gives no count above {greatest}");
                return Err(RuleError::malformed(cause));
            }
            Ok([min, number(max, min..=allowed, "the end of a range of counts")?])
        };
        list.split_terminator(',').map(interval).collect()
    }

    /// Normalizes the rule so that Golly can read it as printed, and chooses between HROT and
    /// Larger than Life notation.
    fn choose_notation(&mut self) {
        // A weighted neighborhood gives the middle its own weight, and `M` then means nothing.
        self.counts_middle &= !matches!(self.neighbors.shape, Shape::Weighted(_));
        self.drop_impossible_counts();
        // Larger than Life notation has exactly one interval of births and one of survivals.
        let needs_lists =
            self.births.intervals().len() != 1 || self.survivals.intervals().len() != 1;
        // Convert `M1` to `M0` by lowering the survivals, in two cases:
        // - The rule needs HROT notation, which has no `M`.
        // - The rule has two states and B0 (birth at a count of 0), which is so exactly when its
        //   background is alive in odd generations. Golly 5 runs such a rule correctly only with
        //   `M0`, because it ignores `M1` when it adapts the counts to a live background.
        let is_odd = true;
        if self.counts_middle && (needs_lists || self.has_live_background(is_odd)) {
            self.counts_middle = false;
            self.survivals = self.survivals.map(|count| count - 1);
            // The counts have changed, so start again.
            return self.choose_notation();
        }
        // Golly 3 reads these three shapes but not lists, so avoid HROT for them where possible.
        let is_golly3_shape =
            matches!(self.neighbors.shape, Shape::Square | Shape::Diamond | Shape::Circle);
        self.has_lists = needs_lists || (self.has_lists && !is_golly3_shape);
    }

    /// Removes the counts that no cell can have, because Golly rejects them.
    fn drop_impossible_counts(&mut self) {
        let greatest = self.max_count();
        self.births = self.births.within([0, greatest]);
        let min_survival = i32::from(self.counts_middle);
        self.survivals = self.survivals.within([min_survival, greatest]);
    }
}

/// Splits `text` into the values of the fields `R`, `C`, `M`, `S`, `B` and `N`, in that order.
///
/// A field ends at the next comma that is followed by a letter. `NW` instead runs to the end of the
/// text, because its hexadecimal state weights may start with a letter.
fn fields(text: &str) -> Result<[Option<&str>; 6], RuleError> {
    let before_neighbors = text.split(",N").next().unwrap_or_default();
    let has_field = |key: char| before_neighbors.split(',').any(|field| field.starts_with(key));
    if let Some((_, family)) = OTHER_FAMILIES.iter().find(|&&(key, _)| has_field(key)) {
        return Err(RuleError::unsupported_family(family));
    }
    let mut fields = [None; 6];
    let mut rest = text;
    while !rest.is_empty() {
        let starts_field = |&at: &usize| rest[at + 1..].starts_with(char::is_alphabetic);
        let end = rest.match_indices(',').map(|(at, _)| at).find(starts_field);
        let end = end.filter(|_| !rest.starts_with("NW")).unwrap_or(rest.len());
        let field = &rest[..end];
        match "RCMSBN".chars().position(|key| field.starts_with(key)) {
            Some(index) if fields[index].is_none() => fields[index] = Some(&field[1..]),
            _ => {
                let cause = format!("the field {field:.20?} is unknown or repeated");
                return Err(RuleError::malformed(cause));
            }
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Ok(fields)
}

/// Parses a neighborhood from the values of the `R` field (`range`) and the `N` field (`text`).
fn read_neighbors(range: &str, text: &str, states: u16) -> Result<RangeNeighborhood, RuleError> {
    let max_range = match text {
        "G" => MAX_GAUSSIAN_RANGE,
        // A triangular neighborhood reaches twice as far as its range.
        "L" => MAX_RANGE / 2,
        _ => MAX_RANGE,
    };
    let range = number(range, 1..=max_range, "the range")?;
    let side = 2 * range as usize + 1;
    let named = NAMED_SHAPES.into_iter().find(|(letter, _)| text.chars().eq([*letter]));
    let shape = match (named, text.split_at_checked(1)) {
        (Some((_, shape)), _) => shape,
        (_, Some(("@", ""))) => {
            return Err(RuleError::unsupported_family(
                "range rule whose weights are in its file's comments",
            ));
        }
        (_, Some(("@", rest))) => {
            Shape::Custom(read_explicit(rest, side, |digits| read_bits(digits, side))?)
        }
        (_, Some(("W", rest))) => {
            Shape::Weighted(read_explicit(rest, side, |digits| read_weights(digits, side, states))?)
        }
        (_, Some(_)) if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
            let family = format!("range rule on the neighborhood N{text:.20}");
            return Err(RuleError::unsupported_family(&family));
        }
        _ => return Err(RuleError::malformed(format!("{text:.20?} is not a neighborhood"))),
    };
    Ok(RangeNeighborhood { range, shape })
}

/// The weight of each cell of the neighborhood, and the weight of each state.
type Weights = (Vec<i8>, Vec<u8>);

/// Parses a neighborhood that is listed cell by cell, on a square of `side` cells a side.
///
/// The text may end in `H` for a hexagonal grid or `L` for a triangular one. `read` parses the
/// rest.
fn read_explicit(
    text: &str,
    side: usize,
    read: impl FnOnce(&str) -> Result<Weights, RuleError>,
) -> Result<ExplicitWeights, RuleError> {
    // A hexagonal grid changes only how other programs draw the cells.
    let digits = text.strip_suffix(['H', 'L']).unwrap_or(text);
    let suffix = &text[digits.len()..];
    let (weights, state_weights) = read(digits)?;
    let rows = || weights.chunks(side);
    // On a triangular grid, every second cell uses the neighborhood upside down. That matters only
    // if the two forms differ.
    let alternates_orientation = suffix == "L" && !rows().eq(rows().rev());
    Ok(ExplicitWeights {
        text: digits.to_ascii_lowercase() + suffix,
        weights,
        state_weights,
        alternates_orientation,
    })
}

/// Parses the hexadecimal digits after `N@`: one bit for each cell but the middle, in reading order
/// from the highest bit.
fn read_bits(text: &str, side: usize) -> Result<Weights, RuleError> {
    let digits = hex_digits(text)?;
    // Four cells to a digit. The division drops the middle cell.
    let needed = side * side / 4;
    if digits.len() != needed {
        let cause = format!("at its range, N@ takes {needed} digits, not {}", digits.len());
        return Err(RuleError::malformed(cause));
    }
    let bits = digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| (digit >> bit & 1) as i8));
    let mut weights = Vec::from_iter(bits);
    let middle = side * side / 2;
    // The middle has weight 1 in every unweighted shape. The `M` field says whether it counts.
    weights.insert(middle, 1);
    Ok((weights, Vec::new()))
}

/// Parses the hexadecimal digits after `NW`: one or two for each cell, and optionally a comma and
/// one for each state.
fn read_weights(text: &str, side: usize, states: u16) -> Result<Weights, RuleError> {
    let (of_cells, of_states) = text.split_once(',').unwrap_or((text, ""));
    let (digits, state_weights) = (hex_digits(of_cells)?, hex_digits(of_states)?);
    if text.contains(',') && state_weights.len() != usize::from(states) {
        let cause = format!("it has {states} states, but {} state weights", state_weights.len());
        return Err(RuleError::malformed(cause));
    }
    // The highest bit is the sign, and the rest are the magnitude.
    let signed = |bits: u8, sign: u8| (bits & !sign) as i8 * if bits & sign == 0 { 1 } else { -1 };
    let cells = side * side;
    let weights = match digits.len() {
        length if length == cells => digits.iter().map(|&digit| signed(digit, 0x8)).collect(),
        length if length == 2 * cells => {
            digits.chunks(2).map(|pair| signed(pair[0] << 4 | pair[1], 0x80)).collect()
        }
        length => {
            return Err(RuleError::malformed(format!(
                "at its range, NW takes {cells} or {} digits, not {length}",
                2 * cells
            )));
        }
    };
    Ok((weights, state_weights))
}

/// Returns the value of each hexadecimal digit of `text`.
fn hex_digits(text: &str) -> Result<Vec<u8>, RuleError> {
    let digit = |character: char| {
        let fault = || RuleError::malformed(format!("{character:?} is not a hexadecimal digit"));
        character.to_digit(16).map(|digit| digit as u8).ok_or_else(fault)
    };
    text.chars().map(digit).collect()
}

/// Parses `text` as a number within `allowed`. The error calls it `what`.
fn number(text: &str, allowed: RangeInclusive<i32>, what: &str) -> Result<i32, RuleError> {
    text.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
        let (min, max) = allowed.into_inner();
        RuleError::malformed(format!("{what} must be from {min} to {max}, not {text:.20?}"))
    })
}

impl fmt::Display for RangeRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Two states are written as `C0`.
        let states = if self.states == 2 { 0 } else { self.states };
        write!(formatter, "R{},C{states}", self.neighbors.range)?;
        if !self.has_lists {
            write!(formatter, ",M{}", u8::from(self.counts_middle))?;
        }
        for (letter, counts) in [('S', &self.survivals), ('B', &self.births)] {
            let intervals = counts.intervals().iter().map(|[min, max]| match self.has_lists {
                false => format!("{min}..{max}"),
                true if min == max => min.to_string(),
                true => format!("{min}-{max}"),
            });
            write!(formatter, ",{letter}{}", Vec::from_iter(intervals).join(","))?;
        }
        match &self.neighbors.shape {
            // HROT notation leaves out the default neighborhood.
            Shape::Square if self.has_lists => Ok(()),
            Shape::Custom(explicit) => write!(formatter, ",N@{}", explicit.text),
            Shape::Weighted(explicit) => write!(formatter, ",NW{}", explicit.text),
            shape => {
                let named = NAMED_SHAPES.iter().find(|(_, named)| named == shape);
                named.map_or(Ok(()), |(letter, _)| write!(formatter, ",N{letter}"))
            }
        }
    }
}
