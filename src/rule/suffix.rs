//! Parses and prints the suffix of a rule string that gives a bounded grid, in Golly's notation.
//!
//! | Suffix | Grid |
//! |---|---|
//! | `:P20,10` | A plane with walls, 20 cells wide and 10 high |
//! | `:T20,10` | A torus |
//! | `:T20+3,10` | A torus whose top and bottom edges are joined with a shift of 3 cells |
//! | `:T0,10` | A strip: a side of 0 is infinite |
//! | `:K8*,6`, `:K8*+1,6` | A Klein bottle. The `*` marks the edges that are joined in reverse |
//! | `:C20,10` | A cross-surface: both pairs of opposite edges are joined in reverse |
//! | `:S30` | A sphere: adjacent edges are joined |
//!
//! A single number gives both the width and the height.

use std::fmt::{self, Write};

use super::grid::MAX_SIDE;
use super::{Grid, RuleError, Topology};

/// A width or a height as it is written, such as `8*+1`.
#[derive(Clone, Copy)]
struct SideSpec {
    length: u32,
    /// Whether a `*` follows the length.
    starred: bool,
    /// The signed number at the end, or 0 if there is none.
    shift: i64,
}

impl SideSpec {
    fn parse(text: &str) -> Result<Self, RuleError> {
        let (before_shift, shift_text) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let digits = before_shift.strip_suffix('*').unwrap_or(before_shift);
        let starred = digits.len() < before_shift.len();
        let length = digits.parse().ok().filter(|&side| side <= MAX_SIDE).ok_or_else(|| {
            RuleError::malformed(format!("a grid's side is a number from 0 to {MAX_SIDE}"))
        })?;
        let shift = if shift_text.is_empty() { Ok(0) } else { shift_text.parse() };
        let shift = shift.map_err(|_| RuleError::malformed("a grid's shift is a whole number"))?;
        Ok(Self { length, starred, shift })
    }

    /// Returns the shift reduced modulo the length, so that it is not negative. An infinite side
    /// gives 0.
    fn reduced_shift(self) -> u32 {
        self.shift.checked_rem_euclid(self.length.into()).unwrap_or(0) as u32
    }
}

/// Parses the text after the colon. Returns the grid, and whether its shift was written as a
/// negative number.
pub(super) fn parse(text: &str) -> Result<(Grid, bool), RuleError> {
    let text = text.to_ascii_uppercase().replace(' ', "");
    let require =
        |holds, cause: &str| if holds { Ok(()) } else { Err(RuleError::malformed(cause)) };
    require(
        text.starts_with(['P', 'T', 'K', 'C', 'S']),
        "the colon must be followed by a grid that starts with P, T, K, C or S, such as T20,10",
    )?;
    let (letter, sides) = text.split_at(1);
    let (width, height) = match sides.split_once(',') {
        Some((width, height)) => (SideSpec::parse(width)?, SideSpec::parse(height)?),
        // A single side is both the width and the height. Its `*` and shift go on the width.
        None => SideSpec::parse(sides)
            .map(|side| (side, SideSpec { starred: false, shift: 0, ..side }))?,
    };
    let finite = width.length != 0 && height.length != 0;
    let shifted = width.shift != 0 || height.shift != 0;
    require(finite || "PT".contains(letter), "only a plane or a torus can have a side of 0")?;
    require(finite || !shifted, "a grid with an infinite side cannot have a shift")?;
    require(!shifted || "TK".contains(letter), "only a torus or a Klein bottle has a shift")?;
    require(letter == "K" || !(width.starred || height.starred), "only a Klein bottle has a `*`")?;
    let topology = match letter {
        "T" if width.length != 0 || height.length != 0 => {
            let (top_shift, side_shift) = (width.reduced_shift(), height.reduced_shift());
            require(top_shift == 0 || side_shift == 0, "only one side of a torus can be shifted")?;
            Topology::Torus { top_shift, side_shift }
        }
        "K" => {
            require(!(width.starred && height.starred), "a Klein bottle has a `*` on one side")?;
            // With no `*` at all, the left and right edges are the reversed pair.
            let (reversed, other) = if width.starred { (width, height) } else { (height, width) };
            require(other.reduced_shift() == 0, "a Klein bottle's shift goes on its `*` side")?;
            // Any nonzero shift counts as a shift by one, and a shift along an odd side is dropped.
            let shifted = reversed.reduced_shift() != 0 && reversed.length.is_multiple_of(2);
            Topology::Klein { top_reversed: width.starred, shifted }
        }
        "C" => Topology::CrossSurface,
        "S" => {
            require(width.length == height.length, "a sphere is square, so it takes one number")?;
            Topology::Sphere
        }
        // `P`, or `T0,0`, which is the unbounded plane.
        _ => Topology::Plane,
    };
    let grid = Grid { topology, width: width.length, height: height.length };
    Ok((grid, width.shift < 0 || height.shift < 0))
}

/// Appends the suffix for `grid`, including its colon, to `out`. The unbounded plane has no suffix.
/// With `negative_shift`, a torus's shift is written as the equivalent negative number.
pub(crate) fn write(grid: &Grid, negative_shift: bool, out: &mut String) -> fmt::Result {
    let Grid { topology, width, height } = *grid;
    let shift_text = |shift: u32, side: u32| match shift {
        0 => String::new(),
        _ if negative_shift => format!("-{}", side - shift),
        _ => format!("+{shift}"),
    };
    match topology {
        _ if !grid.is_bounded() => Ok(()),
        Topology::Plane => write!(out, ":P{width},{height}"),
        Topology::Torus { top_shift, side_shift } => {
            write!(
                out,
                ":T{width}{},{height}{}",
                shift_text(top_shift, width),
                shift_text(side_shift, height)
            )
        }
        Topology::Klein { top_reversed, shifted } => {
            let marks = if shifted { "*+1" } else { "*" };
            let (top, side) = if top_reversed { (marks, "") } else { ("", marks) };
            write!(out, ":K{width}{top},{height}{side}")
        }
        Topology::CrossSurface => write!(out, ":C{width},{height}"),
        Topology::Sphere => write!(out, ":S{width}"),
    }
}
