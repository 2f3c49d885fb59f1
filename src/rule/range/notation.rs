//! Reads and writes the three notations of range rules.
//!
//! | Notation | Example |
//! |---|---|
//! | Larger than Life | `R5,C0,M1,S34..58,B34..45,NM` |
//! | Kellie Evans's | `5,34,45,34,58` |
//! | HROT | `R3,C2,S0,7-12,27,B8,12,20-27,N2` |

use std::fmt;
use std::ops::RangeInclusive;

use super::neighbors::{Listed, Neighbors, Shape};
use super::{Counts, RangeRule};
use crate::rule::Refusal;

const LONGEST_RANGE: i32 = 500;
const LONGEST_GAUSSIAN_RANGE: i32 = 50;

/// The most bytes that a rule may print as. Any grid then fits within the limit on a whole rule string, so
/// whatever is saved can be read again.
const LONGEST_TEXT: usize = 16_000;

/// The character after `N` for each neighborhood that is not spelled out.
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

/// The families of other programs that are written as HROT is, each after the field that marks it.
const OTHER_FAMILIES: [(char, &str); 6] = [
    ('I', "rule of Integer HROT"),
    ('D', "Deficient HROT rule"),
    ('F', "BSFKL rule"),
    ('G', "rule of Extended or Regenerating Generations"),
    ('P', "multi-state cyclic rule"),
    ('W', "one-dimensional rule with a range"),
];

pub(in crate::rule) fn is_notation(text: &str) -> bool {
    let rest = text.strip_prefix(['r', 'R']).unwrap_or(text);
    rest.starts_with(|it: char| it.is_ascii_digit()) && rest.contains(',')
}

impl RangeRule {
    pub(in crate::rule) fn parse(text: &str) -> Result<Self, Refusal> {
        let text = text.to_ascii_uppercase().replace(' ', "");
        let text = match Vec::from_iter(text.split(','))[..] {
            [range, b, most_b, s, most_s] if !range.starts_with('R') => {
                format!("R{range},M1,S{s}-{most_s},B{b}-{most_b}")
            }
            _ => text,
        };
        let [Some(range), states, middle, Some(survivals), Some(births), shape] = fields(&text)?
        else {
            return Err(Refusal::malformed("it should have an R, an S and a B"));
        };
        let states = number(states.unwrap_or("0"), 0..=256, "the number of states")?.max(2) as u16;
        let neighbors = read_neighbors(range, shape.unwrap_or("M"), states)?;
        let mut rule = Self {
            totals: neighbors.totals(),
            neighbors,
            states,
            births: Counts::from_iter([]),
            survivals: Counts::from_iter([]),
            counts_middle: number(middle.unwrap_or("0"), 0..=1, "M")? == 1,
            has_lists: middle.is_none(),
        };
        rule.births = rule.read_counts(births)?;
        rule.survivals = rule.read_counts(survivals)?;
        rule.choose_notation();
        if rule.to_string().len() > LONGEST_TEXT {
            return Err(Refusal::malformed(format!("it is longer than {LONGEST_TEXT} bytes")));
        }
        Ok(rule)
    }

    /// The greatest count that Golly lets a rule name.
    fn greatest_count(&self) -> i32 {
        let middle = if self.neighbors.weighs_middle() { self.neighbors.weight(0, 0) } else { 0 };
        let heaviest = (0..self.states).map(|state| self.stated_weight(state as u8)).max();
        (self.totals[1] + middle.max(0)) * heaviest.unwrap_or(1) + i32::from(self.counts_middle)
    }

    /// Reads a list such as `2,4-6` or `4..6`, which may be empty.
    fn read_counts(&self, list: &str) -> Result<Counts, Refusal> {
        // People often end an interval at the size of the whole square, whatever the neighborhood.
        let greatest = self.greatest_count();
        let allowed = (2 * self.neighbors.range + 1).pow(2).max(greatest);
        let interval = |text: &str| {
            let (least, most) =
                text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
            let least = number(least, 0..=allowed, "a count")?;
            if least > greatest + 1 {
                let cause = format!("its neighborhood gives no count above {greatest}");
                return Err(Refusal::malformed(cause));
            }
            Ok([least, number(most, least..=allowed, "the end of those counts")?])
        };
        list.split_terminator(',').map(interval).collect()
    }

    /// Drops the counts that no cell can have, since Golly refuses them, and settles how the rule prints.
    fn choose_notation(&mut self) {
        // A weighted neighborhood gives the middle its own weight, and `M` then means nothing.
        self.counts_middle &= !matches!(self.neighbors.shape, Shape::Weighted(_));
        self.drop_impossible_counts();
        let has_two_intervals =
            self.births.intervals().len() == 1 && self.survivals.intervals().len() == 1;
        // HROT has no `M`. With B0, Golly 5 inverts the counts of `M1` as if they were those of `M0`.
        if self.counts_middle && (!has_two_intervals || self.has_live_background(true)) {
            self.counts_middle = false;
            self.survivals = self.survivals.map(|count| count - 1);
            return self.choose_notation();
        }
        // Golly 3 has these three neighborhoods, but no lists.
        let is_old = matches!(self.neighbors.shape, Shape::Square | Shape::Diamond | Shape::Circle);
        self.has_lists = !has_two_intervals || (self.has_lists && !is_old);
    }

    fn drop_impossible_counts(&mut self) {
        let greatest = self.greatest_count();
        self.births = self.births.within([0, greatest]);
        self.survivals = self.survivals.within([self.counts_middle.into(), greatest]);
    }
}

/// Returns what follows each of `R`, `C`, `M`, `S`, `B` and `N`. A list of counts goes on to the next letter,
/// and a weighted neighborhood goes on to the end, since its state weights may start with any letter.
fn fields(text: &str) -> Result<[Option<&str>; 6], Refusal> {
    let before_neighbors = text.split(",N").next().unwrap_or_default();
    let has_field = |key: char| before_neighbors.split(',').any(|field| field.starts_with(key));
    if let Some((_, family)) = OTHER_FAMILIES.iter().find(|&&(key, _)| has_field(key)) {
        return Err(Refusal::family(family));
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
                let cause = format!("{field:.20?} does not belong where it stands");
                return Err(Refusal::malformed(cause));
            }
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Ok(fields)
}

/// Reads the range, and what follows `N`.
fn read_neighbors(range: &str, text: &str, states: u16) -> Result<Neighbors, Refusal> {
    let longest = match text {
        "G" => LONGEST_GAUSSIAN_RANGE,
        "L" => LONGEST_RANGE / 2,
        _ => LONGEST_RANGE,
    };
    let range = number(range, 1..=longest, "the range")?;
    let side = 2 * range as usize + 1;
    let named = NAMED_SHAPES.into_iter().find(|(letter, _)| text.chars().eq([*letter]));
    let shape = match (named, text.split_at_checked(1)) {
        (Some((_, shape)), _) => shape,
        (_, Some(("@", ""))) => {
            return Err(Refusal::family("range rule whose weights are in its file's comments"));
        }
        (_, Some(("@", rest))) => Shape::Custom(read_listed(rest, side, |it| read_bits(it, side))?),
        (_, Some(("W", rest))) => {
            Shape::Weighted(read_listed(rest, side, |it| read_weights(it, side, states))?)
        }
        (_, Some(_)) if text.bytes().all(|it| it.is_ascii_alphanumeric()) => {
            let family = format!("range rule on the neighborhood N{text:.20}");
            return Err(Refusal::family(&family));
        }
        _ => return Err(Refusal::malformed(format!("{text:.20?} is no neighborhood"))),
    };
    Ok(Neighbors { range, shape })
}

/// The weights of the cells and those of the states.
type Weights = (Vec<i8>, Vec<u8>);

/// Reads a neighborhood that is spelled out. `read` is given the text without any `H` or `L` at its end.
fn read_listed(
    text: &str,
    side: usize,
    read: impl FnOnce(&str) -> Result<Weights, Refusal>,
) -> Result<Listed, Refusal> {
    // A hexagonal grid changes only how other programs draw the cells.
    let digits = text.strip_suffix(['H', 'L']).unwrap_or(text);
    let suffix = &text[digits.len()..];
    let (weights, state_weights) = read(digits)?;
    let turns_over = suffix == "L" && !weights.chunks(side).eq(weights.chunks(side).rev());
    Ok(Listed { text: digits.to_ascii_lowercase() + suffix, weights, state_weights, turns_over })
}

/// Reads the digits after `N@`: a bit for each cell but the middle, from the highest.
fn read_bits(text: &str, side: usize) -> Result<Weights, Refusal> {
    let (digits, needed) = (hex_digits(text)?, side * side / 4);
    if digits.len() != needed {
        let cause = format!("at its range, N@ takes {needed} digits, not {}", digits.len());
        return Err(Refusal::malformed(cause));
    }
    let bits = digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| (digit >> bit & 1) as i8));
    let mut weights = Vec::from_iter(bits);
    weights.insert(side * side / 2, 1);
    Ok((weights, Vec::new()))
}

/// Reads the digits after `NW`: one or two for each cell and then, after any comma, one for each state.
fn read_weights(text: &str, side: usize, states: u16) -> Result<Weights, Refusal> {
    let (of_cells, of_states) = text.split_once(',').unwrap_or((text, ""));
    let (digits, state_weights) = (hex_digits(of_cells)?, hex_digits(of_states)?);
    if text.contains(',') && state_weights.len() != usize::from(states) {
        let cause = format!("it has {states} states, but {} state weights", state_weights.len());
        return Err(Refusal::malformed(cause));
    }
    // The highest bit is the sign, and the rest are the size.
    let signed = |bits: u8, sign: u8| (bits & !sign) as i8 * if bits & sign == 0 { 1 } else { -1 };
    let cells = side * side;
    let weights = match digits.len() {
        length if length == cells => digits.iter().map(|&digit| signed(digit, 0x8)).collect(),
        length if length == 2 * cells => {
            digits.chunks(2).map(|pair| signed(pair[0] << 4 | pair[1], 0x80)).collect()
        }
        length => {
            return Err(Refusal::malformed(format!(
                "at its range, NW takes {cells} or {} digits, not {length}",
                2 * cells
            )));
        }
    };
    Ok((weights, state_weights))
}

fn hex_digits(text: &str) -> Result<Vec<u8>, Refusal> {
    let digit = |character: char| {
        let fault = || Refusal::malformed(format!("{character:?} is not a hexadecimal digit"));
        character.to_digit(16).map(|digit| digit as u8).ok_or_else(fault)
    };
    text.chars().map(digit).collect()
}

fn number(text: &str, allowed: RangeInclusive<i32>, what: &str) -> Result<i32, Refusal> {
    text.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
        let (least, most) = allowed.into_inner();
        Refusal::malformed(format!("{what} must be from {least} to {most}, not {text:.20?}"))
    })
}

impl fmt::Display for RangeRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states = if self.states == 2 { 0 } else { self.states };
        write!(formatter, "R{},C{states}", self.neighbors.range)?;
        if !self.has_lists {
            write!(formatter, ",M{}", u8::from(self.counts_middle))?;
        }
        for (letter, counts) in [('S', &self.survivals), ('B', &self.births)] {
            let intervals = counts.intervals().iter().map(|[least, most]| match self.has_lists {
                false => format!("{least}..{most}"),
                true if least == most => least.to_string(),
                true => format!("{least}-{most}"),
            });
            write!(formatter, ",{letter}{}", Vec::from_iter(intervals).join(","))?;
        }
        match &self.neighbors.shape {
            Shape::Square if self.has_lists => Ok(()),
            Shape::Custom(listed) => write!(formatter, ",N@{}", listed.text),
            Shape::Weighted(listed) => write!(formatter, ",NW{}", listed.text),
            shape => {
                let named = NAMED_SHAPES.iter().find(|(_, named)| named == shape);
                named.map_or(Ok(()), |(letter, _)| write!(formatter, ",N{letter}"))
            }
        }
    }
}
