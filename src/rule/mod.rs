//! [`Rule`]: how cells change, and the grid that they are on. This module parses, prints and
//! evaluates rules of every family. The engines compile their own faster forms from it.
//!
//! A rule string is a name or a notation, optionally followed by a colon and a grid, as in
//! `B36/S23:T20,10`. [`lookup`] splits the string and searches for a rule file of that name,
//! [`notation`] parses the part before the colon, and [`suffix`] parses the part after it.
//!
//! | [`Family`] | Module |
//! |---|---|
//! | Two states on the 3x3 neighborhood | [`two_state`] |
//! | Generations | This one, on top of [`two_state`] |
//! | History and Super | [`marked`] |
//! | Larger than Life, and HROT (its extension with lists of counts) | [`range`] |
//! | Golly's rule tables and trees | [`table`] |
//!
//! Generations rules add states through which a dying cell decays. History and Super rules add
//! states, called *markings*, that annotate a two-state pattern, for example with where it has
//! been.
//!
//! A rule has *B0* if a dead cell with no live neighbors is born. Empty space, the *background*, is
//! then alive in some or all generations. Patterns and engines hold only the *stored cells*, which
//! are those that differ from the background.

mod colors;
mod counts;
mod equivalent;
mod error;
mod grid;
mod isometry;
mod lookup;
mod marked;
mod notation;
mod range;
mod suffix;
mod table;
mod two_state;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

#[cfg(feature = "images")]
pub(crate) use colors::interpolate_color;
pub(crate) use error::RuleError;
pub(crate) use grid::{Grid, Topology};
pub(crate) use isometry::Isometry;
pub(crate) use lookup::{EXTENSIONS, FindTable, RuleLookup, RuleString, split_stored};
pub(crate) use marked::{BOUNDARY, Marking};
pub(crate) use range::RangeRule;
#[cfg(feature = "states")]
pub(crate) use range::Shape;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
#[cfg(feature = "states")]
pub(crate) use table::Diagram;
use table::GollyTable;
pub(crate) use table::has_any_table;
pub(crate) use two_state::{ALL_ALIVE, CENTER, Neighborhood, TwoStateRule, TwoStateTable, bit_at};

use crate::base::{Error, ErrorKind, IntoCount, Limits, Rect, Result, Work};

/// The state of a cell. Empty space is state 0.
pub(crate) type State = u8;

/// The states of a cell and its eight neighbors, row by row from the top left.
pub(crate) type StateNeighborhood = [State; 9];

/// The index of the center cell in a [`StateNeighborhood`].
pub(crate) const CENTER_INDEX: usize = 4;

/// The work charged for computing one cell's next state. A rule table adds its own cost of
/// matching.
const NEXT_STATE_WORK: Work = 20;

/// A rule of up to 256 states, and the grid that it runs on. It is cheap to clone.
///
/// A rule parses from any of these notations, and prints in a canonical form.
///
/// | Family | Examples |
/// |---|---|
/// | Two states: outer-totalistic, B0 included | `B36/S23`, `b36s23`, `23/36` (survivals first) |
/// | Two states: isotropic | `B2-a/S12` |
/// | Two states: von Neumann, hexagonal | `B2/S013V`, `B2/S34H` |
/// | Two states: any table | `MAP` and 86, 22 or 6 characters of base64 |
/// | Two states: one-dimensional, with an even rule number | `W30`, `W110` |
/// | Two states: a common name | `Life`, `HighLife`, `Seeds`, `Day & Night`, `tlife` |
/// | History and Super, on a two-state rule | `LifeHistory`, `B36/S23Super` |
/// | Generations | `345/2/4`, `B2/S345/C4`, `g4b2s345`, `2-a/3ik/5`, `/2/3V`, `BriansBrain` |
/// | Larger than Life, to range 500 | `R5,C0,M1,S34..58,B34..45,NM`, `5,34,45,34,58` |
/// | Larger than Life with lists of counts (HROT), on any of its neighborhoods | `R3,C2,S0,7-12,B8,12,N2`, `R1,C3,S3,B3-4,NW331122112,021` |
/// | A rule table | `WireWorld`, or any name that a [`Reader`](crate::Reader) can find |
/// | Any of them on a bounded grid | `Life:P20,10`, `:T20+3,10`, `:K20*,10`, `:C20,10`, `:S20` |
///
/// Larger than Life supports only two bounded grids: a rectangle with walls, and an unshifted
/// torus. Parsing a string does not search any folder for rule files; use a
/// [`Reader`](crate::Reader) for that.
///
/// Two-state rules are equal when they behave the same on the same grid, however they were written.
/// That includes rule tables of two states. A table prints as its name, which may not be enough to
/// parse it again, so serde and pattern files also store its text.
///
/// A string that is malformed or over 16,384 bytes fails with [`ErrorKind::Parse`]. A rule of a
/// family that is not listed here, or the name of an unknown table, fails with
/// [`ErrorKind::Unsupported`].
///
/// ```
/// use sparselife::Rule;
///
/// assert_eq!("23/3".parse::<Rule>()?, Rule::LIFE);
/// let star_wars: Rule = "B2/S345/C4:t100".parse()?;
/// assert_eq!(star_wars.to_string(), "345/2/4:T100,100");
/// assert_eq!(star_wars.states(), 4);
/// assert!(star_wars.is_finite());
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone)]
pub struct Rule {
    family: Family,
    grid: Grid,
    /// Whether the shift of the grid's joined edges was written as a negative number, as in
    /// `:T20-3,10`. This affects only printing.
    negative_shift: bool,
    /// The rule file that the rule was read from, which supplies its name and colors. This can be
    /// set even if `family` is not [`Family::Table`], because a file that behaves like a two-state
    /// rule or like LifeHistory runs as that faster family.
    table: Option<Arc<GollyTable>>,
}

/// How cells change under a [`Rule`], apart from its grid.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    /// Two states on the 3x3 neighborhood.
    TwoState(TwoStateRule),
    /// State 1 is born and survives as under `base`. A cell that dies passes through each higher
    /// state before it returns to 0, and cannot be born until then. There are at least three
    /// states.
    Generations { base: TwoStateRule, states: u16 },
    /// History or Super. Cells in odd states are alive, and are born and survive as under `base`.
    /// `neighbors` is the neighborhood that `base` was written for. A cell's next state depends on
    /// the markings of all those neighbors: for example, a boundary cell (state 6) among them kills
    /// it.
    Marked { base: TwoStateRule, neighbors: Neighborhood, marking: Marking },
    /// Larger than Life or HROT.
    Range(Arc<RangeRule>),
    /// A Golly rule table or tree.
    Table(Arc<GollyTable>),
}

impl Rule {
    /// Conway's Life, `B3/S23`, on an unbounded plane.
    pub const LIFE: Self = Self {
        family: Family::TwoState(TwoStateRule::LIFE),
        grid: Grid::UNBOUNDED,
        negative_shift: false,
        table: None,
    };

    /// Compiles the text of a Golly `.rule` file into a rule on the unbounded plane. Patterns that
    /// use the rule are saved with that text.
    ///
    /// ```
    /// use sparselife::{Limits, Rule};
    ///
    /// let text = "@RULE Drift\n@TABLE\nn_states:3\nneighborhood:oneDimensional\n\
    ///             var a={0,1,2}\nvar b=a\nvar c=a\na,b,c,b";
    /// assert_eq!(Rule::from_text(text, &Limits::new())?.to_string(), "Drift");
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails if the text is malformed (the error has the line and column), if the rule creates
    /// cells in empty space, or if it exceeds [`Limit::Transitions`](crate::Limit::Transitions) or
    /// [`Limit::Table`](crate::Limit::Table).
    pub fn from_text(text: &str, limits: &Limits) -> Result<Self> {
        GollyTable::from_text(text, limits).map(Self::from_table)
    }

    /// Returns the rule of a compiled rule file, in a faster family if one behaves the same.
    fn from_table(table: GollyTable) -> Self {
        let table = Arc::new(table);
        let family = equivalent::family_of(&table).unwrap_or_else(|| Family::Table(table.clone()));
        Self { family, table: Some(table), ..Self::LIFE }
    }

    /// Returns the two-state rule that `table` defines, on the unbounded plane.
    pub(crate) fn from_two_state_table(table: TwoStateTable) -> Self {
        Self::from_family(Family::TwoState(TwoStateRule::from_any_table(table)))
    }

    fn from_family(family: Family) -> Self {
        Self { family, ..Self::LIFE }
    }

    /// Returns a rule of `family` on this rule's grid, with no rule file attached.
    fn with_family(&self, family: Family) -> Self {
        Self { family, table: None, ..*self }
    }

    /// Returns the rule unchanged, or an error if its family does not support its grid or its B0.
    fn validated(self) -> Result<Self> {
        let fault = match &self.family {
            Family::Range(range) => range.check_grid(&self.grid).err(),
            Family::Marked { base, .. } if base.has_b0() => Some(format!(
                "has B0, which only a two-state rule can have; the rule {} would keep only the live cells",
                self.without_markings()
            )),
            Family::Generations { base, .. } if base.has_b0() => {
                Some("has B0, which only a two-state rule can have".to_owned())
            }
            _ => None,
        };
        match fault {
            Some(fault) => Err(RuleError::Unsupported(fault).into_error(&self.to_string())),
            None => Ok(self),
        }
    }

    /// Returns the number of states, including state 0. It is from 2 to 256.
    pub fn states(&self) -> u16 {
        match &self.family {
            Family::TwoState(_) => 2,
            Family::Generations { states, .. } => *states,
            Family::Marked { marking, .. } => marking.states(),
            Family::Range(range) => range.states,
            Family::Table(table) => table.states(),
        }
    }

    /// Returns the rectangle of the grid's cells, or `None` on the unbounded plane. If the grid is
    /// a strip, which is infinite along one axis, the rectangle spans all of `i64` along that axis.
    ///
    /// ```
    /// use sparselife::{Rect, Rule};
    ///
    /// let torus: Rule = "Life:T20,10".parse()?;
    /// assert_eq!(torus.bounds(), Some(Rect::from_corners((-10, -5), (9, 4))));
    /// assert_eq!(Rule::LIFE.bounds(), None);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn bounds(&self) -> Option<Rect> {
        self.grid.is_bounded().then(|| self.grid.rect())
    }

    /// Returns whether the grid is finite in both directions, unlike the unbounded plane or a
    /// strip.
    pub fn is_finite(&self) -> bool {
        self.grid.is_finite()
    }

    /// Returns this rule on the unbounded plane.
    #[must_use]
    pub fn without_grid(&self) -> Self {
        Self { grid: Grid::UNBOUNDED, ..self.clone() }
    }

    /// Returns this rule on a grid with walls, which the suffix `:Pw,h` also gives. The grid is
    /// centered on the origin: its top-left cell is (-(`width` / 2), -(`height` / 2)).
    ///
    /// ```
    /// let rule = sparselife::Rule::LIFE.with_walls(20, 10)?;
    /// assert_eq!(rule.to_string(), "B3/S23:P20,10");
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails if a side is 0, is more than 2,000,000,000, or is less than twice the range of a
    /// Larger than Life rule.
    pub fn with_walls(&self, width: u32, height: u32) -> Result<Self> {
        self.with_grid(Grid::new(Topology::Plane, width, height)?)
    }

    /// Returns this rule on a torus, which the suffix `:Tw,h` also gives. The grid is centered on
    /// the origin, as in [`with_walls`](Self::with_walls).
    ///
    /// ```
    /// let rule = sparselife::Rule::LIFE.on_torus(20, 10)?;
    /// assert_eq!(rule.to_string(), "B3/S23:T20,10");
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails for the same sizes as [`with_walls`](Self::with_walls).
    pub fn on_torus(&self, width: u32, height: u32) -> Result<Self> {
        self.with_grid(Grid::new(Topology::Torus { top_shift: 0, side_shift: 0 }, width, height)?)
    }

    /// Returns this rule on the grid of `other`, or on the unbounded plane if `other` has no grid.
    ///
    /// ```
    /// use sparselife::Rule;
    ///
    /// let other: Rule = "HighLife:T20,10".parse()?;
    /// assert_eq!(Rule::LIFE.with_grid_of(&other)?.to_string(), "B3/S23:T20,10");
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails if this rule is Larger than Life and cannot run on that grid.
    pub fn with_grid_of(&self, other: &Self) -> Result<Self> {
        Self { grid: other.grid, negative_shift: other.negative_shift, ..self.clone() }.validated()
    }

    /// Returns this rule on `grid`, or an error if its family cannot run there.
    pub(crate) fn with_grid(&self, grid: Grid) -> Result<Self> {
        Self { grid, ..self.clone() }.validated()
    }

    /// Returns the two-state rule that a History or Super rule is based on, on the same grid. Any
    /// other rule is returned unchanged.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// let marked: Pattern = "x = 4, y = 1, rule = LifeHistory\nABCD!".parse()?;
    /// let plain = marked.with_rule(marked.rule().without_markings())?;
    /// assert_eq!(plain, "obo!".parse()?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    #[must_use]
    pub fn without_markings(&self) -> Self {
        match self.family {
            Family::Marked { base, .. } => self.with_family(Family::TwoState(base)),
            _ => self.clone(),
        }
    }

    /// Returns this rule, extended so that it can hold the markings (states above 1) of `other`.
    ///
    /// If `other` is History or Super, and this rule is History or a two-state rule without B0, the
    /// result is this rule with the suffix (History or Super) of `other`. Otherwise this rule is
    /// returned unchanged.
    pub(crate) fn with_markings_of(&self, other: &Self) -> Self {
        let (base, neighbors) = match self.family {
            Family::TwoState(base) if !base.has_b0() => (base, base.neighbors()),
            Family::Marked { base, neighbors, marking: Marking::History } => (base, neighbors),
            _ => return self.clone(),
        };
        match other.family {
            Family::Marked { marking, .. } => {
                self.with_family(Family::Marked { base, neighbors, marking })
            }
            _ => self.clone(),
        }
    }

    /// Returns the History version of this rule on the same grid, if this is a two-state rule
    /// without B0.
    pub(crate) fn with_history(&self) -> Option<Self> {
        let Family::TwoState(base) = self.family else { return None };
        let family =
            Family::Marked { base, neighbors: base.neighbors(), marking: Marking::History };
        (!base.has_b0()).then(|| self.with_family(family))
    }

    /// Returns whether the background (empty space) is alive in `generation`.
    ///
    /// Under a two-state rule with B0 and S8, the background is always alive. With B0 but not S8,
    /// it is alive in odd generations. The same holds for Larger than Life with two states, with
    /// the count of a full neighborhood in place of 8. While the background is alive, the cells
    /// that a pattern, a universe or a board holds and counts are the dead ones.
    ///
    /// ```
    /// let rule: sparselife::Rule = "B0/S2".parse()?;
    /// assert!(rule.has_live_background(1) && !rule.has_live_background(2));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn has_live_background(&self, generation: impl IntoCount) -> bool {
        match &self.family {
            Family::TwoState(rule) if rule.has_b0() => {
                !rule.has_alternating_background() || generation.into().is_odd()
            }
            Family::Range(range) => range.has_live_background(generation.into().is_odd()),
            _ => false,
        }
    }

    /// Returns whether the background is alive in odd generations and dead in even ones.
    pub(crate) fn has_alternating_background(&self) -> bool {
        match &self.family {
            Family::TwoState(rule) => rule.has_alternating_background(),
            Family::Range(range) => range.has_alternating_background(),
            _ => false,
        }
    }

    /// Returns whether the stored cells follow one rule in even generations and another in odd
    /// ones. This can happen only if the background [alternates](Self::has_alternating_background).
    pub(crate) fn depends_on_parity(&self) -> bool {
        match &self.family {
            Family::TwoState(rule) if rule.has_alternating_background() => {
                let [even_step, odd_step] = rule.step_tables();
                even_step != odd_step
            }
            Family::Range(range) => range.depends_on_parity(),
            _ => false,
        }
    }

    /// Returns the greatest distance from a cell to one of its neighbors, along either axis.
    pub(crate) fn reach(&self) -> u64 {
        match &self.family {
            Family::Range(range) => range.neighbors.reach().unsigned_abs().into(),
            _ => 1,
        }
    }

    /// Returns whether the cells are triangles, which alternately point up and down.
    pub(crate) fn is_triangular(&self) -> bool {
        matches!(&self.family, Family::Range(range) if range.neighbors.alternates_orientation())
    }

    /// Returns whether every pattern evolves in the same way after it is moved by (`dx`, `dy`).
    pub(crate) fn is_unchanged_by_move(&self, dx: i64, dy: i64) -> bool {
        // A move to a cell of the other color on a chessboard swaps the up and down triangles.
        let keeps_direction = (dx ^ dy) & 1 == 0;
        // If a torus has a side of odd length, the two triangles that meet where it wraps around
        // (the join) point the same way. A move along that side would shift this irregularity
        // relative to the pattern.
        let keeps_join = |distance: i64, side: u32| distance == 0 || side.is_multiple_of(2);
        let keeps_triangles =
            keeps_direction && keeps_join(dx, self.grid.width) && keeps_join(dy, self.grid.height);
        self.grid.is_unchanged_by_move(dx, dy) && (keeps_triangles || !self.is_triangular())
    }

    pub(crate) fn family(&self) -> &Family {
        &self.family
    }

    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Returns whether the rule has two states on the 3x3 neighborhood, and so runs on the
    /// two-state engines.
    pub(crate) fn is_two_state(&self) -> bool {
        matches!(self.family, Family::TwoState(_))
    }

    /// Returns whether the rule is History or Super.
    pub(crate) fn is_marked(&self) -> bool {
        matches!(self.family, Family::Marked { .. })
    }

    /// Returns whether a cell in `state` counts as alive. Under History and Super, the odd states
    /// do. Under other rules, every state but 0 does, including the decaying states of Generations.
    pub(crate) fn is_alive(&self, state: State) -> bool {
        if self.is_marked() { state % 2 == 1 } else { state != 0 }
    }

    /// Returns the two-state rule, or an error if the rule is of another family. `operation` names
    /// what needs two states, for the message, such as "a census".
    pub(crate) fn require_two_states(&self, operation: &str) -> Result<TwoStateRule> {
        let family = match &self.family {
            Family::TwoState(rule) => return Ok(*rule),
            Family::Generations { .. } => "a Generations rule".to_owned(),
            Family::Marked { marking, .. } => {
                let suffix = marking.suffix();
                let base = self.without_markings();
                format!("a {suffix} rule; the rule {base} would keep only the live cells")
            }
            Family::Range(_) => "a Larger than Life rule".to_owned(),
            Family::Table(_) => "a rule table".to_owned(),
        };
        let cause =
            format!("{operation} needs a two-state rule of range 1, and {self} is {family}");
        Err(Error::new(ErrorKind::Unsupported, cause))
    }

    fn table(&self) -> Option<&GollyTable> {
        self.table.as_deref()
    }

    /// Returns the memory that the rule's table takes, or 0 if it has none.
    pub(crate) fn table_bytes(&self) -> u64 {
        self.table().map_or(0, GollyTable::bytes)
    }

    /// Returns whether the rule was read from a rule file, even if it runs as another family.
    pub(crate) fn has_table(&self) -> bool {
        self.table.is_some()
    }

    /// Returns the same rule without its rule file, so that it prints in a notation. This is for
    /// formats that cannot store a table. A table that no notation can express is returned
    /// unchanged.
    pub(crate) fn in_notation(&self) -> Self {
        match &self.family {
            Family::Table(_) => self.clone(),
            family => self.with_family(family.clone()),
        }
    }

    /// Returns the text of the rule's table, unless it has none or the table is built in. Any code
    /// that saves the rule must also save this text.
    pub(crate) fn stored_text(&self) -> Option<&str> {
        self.table().map(GollyTable::text).filter(|text| !lookup::is_built_in(text))
    }

    /// Fails if a file with this rule could not be read back. That can happen after
    /// [`without_grid`](Self::without_grid), which does not validate its result: Larger than Life
    /// with B0 and more than two states is accepted only on a finite grid.
    pub(crate) fn require_readable(&self) -> Result<()> {
        self.clone().validated().map(drop)
    }

    /// Fails for Larger than Life with B0 and more than two states. Patterns with such a rule can
    /// be opened if their grid is finite, but never run.
    pub(crate) fn require_runnable(&self) -> Result<()> {
        let Family::Range(range) = &self.family else { return Ok(()) };
        range
            .check_runnable()
            .map_err(|reason| RuleError::Unsupported(reason).into_error(&self.to_string()))
    }

    /// Returns `false` only if a cell in state 0 stays in state 0 forever, as under WireWorld.
    pub(crate) fn may_have_births(&self) -> bool {
        match &self.family {
            Family::Table(table) => table.may_have_births(),
            _ => true,
        }
    }

    /// Returns, for each cell of a [`StateNeighborhood`], whether the rule may read it.
    pub(crate) fn cells_read(&self) -> [bool; 9] {
        let neighbors = self.table().map(GollyTable::neighbors);
        std::array::from_fn(|index| {
            index == CENTER_INDEX || neighbors.is_none_or(|read| read.contains(&index))
        })
    }

    /// Builds the decision diagram of a [`Family::Table`] rule, and adds the cost to `work`.
    /// Returns `None` for any other family, if the diagram would be too large, or if `work` exceeds
    /// `max_work` first.
    #[cfg(feature = "states")]
    pub(crate) fn diagram(&self, work: &mut Work, max_work: Work) -> Option<Diagram> {
        let Family::Table(table) = &self.family else { return None };
        Diagram::of(table, work, max_work)
    }

    /// Returns the next state of the center cell, and adds the cost to `work`. The rule must have
    /// range 1 and, if it is a [`Family::Range`], must also be [local](RangeRule::is_local).
    pub(crate) fn next_state(&self, around: &StateNeighborhood, work: &mut Work) -> State {
        let state = around[CENTER_INDEX];
        *work += NEXT_STATE_WORK;
        match &self.family {
            Family::TwoState(rule) => {
                rule.table().next_state(live_bits(around, |cell| cell == 1)).into()
            }
            Family::Generations { base, states } => next_state_with_decay(
                state,
                base.table().next_state(live_bits(around, |cell| cell == 1)),
                *states,
            ),
            Family::Marked { base, neighbors, .. } => {
                let lives = base.table().next_state(live_bits(around, |cell| cell % 2 == 1));
                // One function serves History and Super, which agree on the states that they share.
                Marking::next_state(around, *neighbors, lives)
            }
            Family::Range(range) => range.next_state_3x3(around),
            Family::Table(table) => table.next_state(around, work),
        }
    }
}

/// Converts `around` to one bit for each cell, which is set if the cell's state `is_alive`.
fn live_bits(around: &StateNeighborhood, is_alive: impl Fn(State) -> bool) -> Neighborhood {
    around.iter().fold(0, |cells, &state| cells << 1 | Neighborhood::from(is_alive(state)))
}

/// Returns the next state of a cell under a rule whose dying cells decay through the higher states,
/// as in Generations.
///
/// `lives` is whether the cell is born or survives, and matters only in states 0 and 1. `states` is
/// the rule's number of states.
#[inline(always)]
pub(crate) fn next_state_with_decay(state: State, lives: bool, states: u16) -> State {
    let last = (states - 1) as State;
    let older = if state == 0 || state == last { 0 } else { state.wrapping_add(1) };
    if lives && state <= 1 { 1 } else { older }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.family == other.family && self.grid == other.grid
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.family, self.grid).hash(hasher);
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        RuleLookup::built_in_only(&Limits::default()).rule(text)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.table().map(|table| table.name().to_owned());
        let mut text = name.unwrap_or_else(|| notation::spelling(&self.family));
        suffix::write(&self.grid, self.negative_shift, &mut text)?;
        formatter.pad(&text)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Serializes as one string. Its first line is the rule as it prints. The text of the rule's table
/// follows, if it has one that is not built in.
impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.stored_text() {
            Some(table) => serializer.collect_str(&format_args!("{self}\n{table}")),
            None => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let limits = Limits::default();
        let (name, table) = lookup::split_stored(&text, &limits).map_err(de::Error::custom)?;
        RuleLookup { embedded: &table, ..RuleLookup::built_in_only(&limits) }
            .rule(name)
            .map_err(de::Error::custom)
    }
}
