//! Larger than Life: births and survivals by the count of state 1 within a range.

use std::fmt;
use std::ops::RangeInclusive;

use super::aged;
use crate::rule::{Grid, Refusal, State, Topology};

const LONGEST_RANGE: u32 = 500;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Square,
    Diamond,
    /// The cells less than the range and a half away.
    Circle,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RangeRule {
    pub(crate) range: u32,
    pub(crate) states: u16,
    pub(crate) shape: Shape,
    pub(crate) births: RangeInclusive<u32>,
    survivals: RangeInclusive<u32>,
    counts_middle: bool,
}

impl RangeRule {
    pub(super) fn is_notation(text: &str) -> bool {
        let rest = text.strip_prefix(['r', 'R']).unwrap_or(text);
        rest.starts_with(|it: char| it.is_ascii_digit()) && rest.contains(',')
    }

    /// Reads `R5,C0,M1,S34..58,B34..45,NM`, `R5,C2,S33-57,B34-45` or `5,34,45,34,58`.
    pub(super) fn parse(text: &str) -> Result<Self, Refusal> {
        let text = text.to_ascii_lowercase().replace(' ', "");
        let text = match Vec::from_iter(text.split(','))[..] {
            [range, b, most_b, s, most_s] if !range.starts_with('r') => {
                format!("r{range},m1,s{s}-{most_s},b{b}-{most_b}")
            }
            _ => text,
        };
        let mut fields = [None; 6];
        for field in text.split(',') {
            match "rcmsbn".chars().position(|key| field.starts_with(key)) {
                Some(index) if fields[index].is_none() => fields[index] = Some(&field[1..]),
                None if field.starts_with(|it: char| it.is_ascii_digit()) => {
                    return Err(Refusal::family("Larger than Life rule with lists of counts"));
                }
                _ => {
                    let cause = format!("{field:?} does not belong where it stands");
                    return Err(Refusal::malformed(cause));
                }
            }
        }
        let [Some(range), states, middle, Some(survivals), Some(births), shape] = fields else {
            return Err(Refusal::malformed("it should have an R, an S and a B"));
        };
        let range = number(range, 1..=LONGEST_RANGE, "the range")?;
        let counts = |text: &str| {
            let (least, most) =
                text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
            let cells = (2 * range + 1).pow(2);
            let least = number(least, 0..=cells, "a count")?;
            Ok(least..=number(most, least..=cells, "the end of those counts")?)
        };
        let rule = Self {
            range,
            states: number(states.unwrap_or("0"), 0..=256, "the number of states")?.max(2) as u16,
            counts_middle: number(middle.unwrap_or("0"), 0..=1, "M")? == 1,
            survivals: counts(survivals)?,
            births: counts(births)?,
            shape: match shape.unwrap_or("m") {
                "m" => Shape::Square,
                "n" => Shape::Diamond,
                "c" => Shape::Circle,
                _ => {
                    let family = "Larger than Life rule on a neighborhood other than NM, NN and NC";
                    return Err(Refusal::family(family));
                }
            },
        };
        rule.within_neighborhood()
    }

    /// Cuts off the counts that no cell can have, since Golly refuses them.
    fn within_neighborhood(mut self) -> Result<Self, Refusal> {
        let rows = (1..=self.range).map(|dy| 2 * (2 * self.half_width(dy) + 1));
        let most = rows.sum::<u32>() + 2 * self.range + u32::from(self.counts_middle);
        for counts in [&mut self.births, &mut self.survivals] {
            *counts = *counts.start()..=most.min(*counts.end());
            if RangeInclusive::is_empty(counts) {
                return Err(Refusal::malformed(format!(
                    "its neighborhood has only {most} cells to count"
                )));
            }
        }
        Ok(self)
    }

    /// The grid that Golly takes `grid` to mean: no side is less than twice the range.
    pub(super) fn enlarged(&self, grid: Grid) -> Grid {
        let [width, height] = [grid.width, grid.height].map(|side| side.max(2 * self.range));
        if grid.is_finite() { Grid { width, height, ..grid } } else { grid }
    }

    /// Says what is wrong with running on `grid`, in words that follow the rule's name.
    pub(super) fn check_grid(&self, grid: &Grid) -> Result<(), String> {
        let is_plain = matches!(
            grid.topology,
            Topology::Plane | Topology::Torus { top_shift: 0, side_shift: 0 }
        );
        if !is_plain || grid.is_bounded() != grid.is_finite() {
            Err("is Larger than Life, whose only grids are finite, with walls or as a plain torus"
                .into())
        } else if self.enlarged(*grid) != *grid {
            Err(format!("needs a grid of at least {} cells a side", 2 * self.range))
        } else if self.births.contains(&0) && !grid.is_finite() {
            Err("has B0, which would fill the unbounded plane; give it a grid".into())
        } else {
            Ok(())
        }
    }

    /// How far the neighborhood reaches to each side, `dy` rows from its middle.
    pub(crate) fn half_width(&self, dy: u32) -> u32 {
        match self.shape {
            Shape::Square => self.range,
            Shape::Diamond => self.range - dy,
            Shape::Circle => (self.range * (self.range + 1) - dy * dy).isqrt(),
        }
    }

    /// Whether a cell so far away is counted. The middle always is.
    pub(crate) fn sees(&self, dx: i32, dy: i32) -> bool {
        dy.unsigned_abs() <= self.range && dx.unsigned_abs() <= self.half_width(dy.unsigned_abs())
    }

    /// The counts, the middle included, under which a live cell stays so.
    pub(crate) fn survivals(&self) -> RangeInclusive<u32> {
        let own = u32::from(!self.counts_middle);
        self.survivals.start() + own..=self.survivals.end() + own
    }

    /// `count` includes the middle.
    pub(crate) fn next_state(&self, state: State, count: u32) -> State {
        let counts = if state == 0 { self.births.clone() } else { self.survivals() };
        aged(state, counts.contains(&count), self.states)
    }
}

fn number(text: &str, allowed: RangeInclusive<u32>, what: &str) -> Result<u32, Refusal> {
    text.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
        let (least, most) = allowed.into_inner();
        Refusal::malformed(format!("{what} must be from {least} to {most}, not {text:.20?}"))
    })
}

impl fmt::Display for RangeRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states = if self.states == 2 { 0 } else { self.states };
        let [survivals, births] =
            [&self.survivals, &self.births].map(|it| format!("{}..{}", it.start(), it.end()));
        let shape = match self.shape {
            Shape::Square => 'M',
            Shape::Diamond => 'N',
            Shape::Circle => 'C',
        };
        let (range, middle) = (self.range, u8::from(self.counts_middle));
        write!(formatter, "R{range},C{states},M{middle},S{survivals},B{births},N{shape}")
    }
}
