//! Every family of rules, and the grids that they run on.

mod colors;
mod counts;
mod equivalent;
mod grid;
mod isometry;
mod lookup;
mod marked;
mod notation;
mod range;
mod refusal;
mod suffix;
mod table;
mod two_state;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

#[cfg(feature = "images")]
pub(crate) use colors::between;
pub(crate) use grid::{Grid, Topology};
pub(crate) use isometry::Isometry;
pub(crate) use lookup::{EXTENSIONS, FindTable, Lookup, WrittenRule, split_stored};
pub(crate) use marked::{BOUNDARY, Marking};
pub(crate) use range::RangeRule;
#[cfg(feature = "states")]
pub(crate) use range::Shape;
pub(crate) use refusal::Refusal;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
#[cfg(feature = "states")]
pub(crate) use table::Diagram;
use table::Table;
pub(crate) use table::has_any_table;
pub(crate) use two_state::{CENTER, FULL, Neighborhood, RuleTable, TwoStateRule, bit_at};

use crate::base::{Error, ErrorKind, IntoCount, Limits, Rect, Result, Work};

/// What a cell holds. Empty space is state 0.
pub(crate) type State = u8;

/// The states of a cell and its eight neighbors, in reading order.
pub(crate) type Around = [State; 9];

/// The cell's own place in an [`Around`].
pub(crate) const MIDDLE: usize = 4;

/// A rule of up to 256 states, and the grid that it runs on. It is cheap to clone.
///
/// It parses from any of these spellings, and prints in the canonical one.
///
/// | Family | Examples |
/// |---|---|
/// | Two states: outer-totalistic, B0 included | `B36/S23`, `b36s23`, `23/36` (survivals first) |
/// | Two states: isotropic | `B2-a/S12` |
/// | Two states: von Neumann, hexagonal | `B2/S013V`, `B2/S34H` |
/// | Two states: any table | `MAP` and 86, 22 or 6 characters of base64 |
/// | Two states: one-dimensional, of even number | `W30`, `W110` |
/// | Two states: a common name | `Life`, `HighLife`, `Seeds`, `Day & Night`, `tlife` |
/// | History and Super, on a two-state rule | `LifeHistory`, `B36/S23Super` |
/// | Generations | `345/2/4`, `B2/S345/C4`, `g4b2s345`, `2-a/3ik/5`, `/2/3V`, `BriansBrain` |
/// | Larger than Life, to range 500 | `R5,C0,M1,S34..58,B34..45,NM`, `5,34,45,34,58` |
/// | The same with lists of counts (HROT), on any of its neighborhoods | `R3,C2,S0,7-12,B8,12,N2`, `R1,C3,S3,B3-4,NW331122112,021` |
/// | A rule table | `WireWorld`, or any name that a [`Reader`](crate::Reader) can find |
/// | Any of them on a bounded grid | `Life:P20,10`, `:T20+3,10`, `:K20*,10`, `:C20,10`, `:S20` |
///
/// Larger than Life takes only walls and the plain torus. Parsing looks in no folder. Two-state rules
/// are equal when they do the same on the same grid, however they were written. A table of two states is such a
/// rule. A table prints as its name, which may not parse to it again; serde and pattern files hold its text too.
///
/// A string that is malformed or over 16,384 bytes fails with [`ErrorKind::Parse`]. One of another
/// family, or the name of an unknown table, fails with [`ErrorKind::Unsupported`].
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
    /// Whether the grid's shift was written as negative. It matters only to how the rule prints.
    negative_shift: bool,
    /// The table that it was read from, which gives it its name and its colors. The family is
    /// [`Family::Table`] only if no other does the same.
    table: Option<Arc<Table>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    TwoState(TwoStateRule),
    /// State 1 follows `base`, but a cell that dies passes through every other state, and is in the
    /// way of births until it has. There are at least three states.
    Generations {
        base: TwoStateRule,
        states: u16,
    },
    /// History or Super. The odd states follow `base`. State 6 acts on the `neighbors` that `base` is
    /// written for.
    Marked {
        base: TwoStateRule,
        neighbors: Neighborhood,
        marking: Marking,
    },
    Range(Arc<RangeRule>),
    Table(Arc<Table>),
}

impl Rule {
    /// Conway's Life, `B3/S23`, on an unbounded plane.
    pub const LIFE: Self = Self {
        family: Family::TwoState(TwoStateRule::LIFE),
        grid: Grid::UNBOUNDED,
        negative_shift: false,
        table: None,
    };

    /// The rule that the text of a `.rule` file gives, on the unbounded plane. Patterns under it are
    /// saved with that text.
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
    /// If it is malformed, with the line and column; if it makes cells out of empty space; or if it
    /// passes [`Limit::Transitions`](crate::Limit::Transitions) or [`Limit::Table`](crate::Limit::Table).
    pub fn from_text(text: &str, limits: &Limits) -> Result<Self> {
        Table::from_text(text, limits).map(Self::from_table)
    }

    fn from_table(table: Table) -> Self {
        let table = Arc::new(table);
        let family = equivalent::family_of(&table).unwrap_or_else(|| Family::Table(table.clone()));
        Self { family, table: Some(table), ..Self::LIFE }
    }

    /// The two-state rule of `table`, on the unbounded plane.
    pub(crate) fn from_two_state_table(table: RuleTable) -> Self {
        Self::from_family(Family::TwoState(TwoStateRule::from_any_table(table)))
    }

    fn from_family(family: Family) -> Self {
        Self { family, ..Self::LIFE }
    }

    /// This rule's grid, with another family that came from no table.
    fn with_family(&self, family: Family) -> Self {
        Self { family, table: None, ..*self }
    }

    /// Returns the rule, unless its family cannot run on its grid or cannot have B0.
    fn checked(self) -> Result<Self> {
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
            Some(fault) => Err(Refusal::Unsupported(fault).naming(&self.to_string())),
            None => Ok(self),
        }
    }

    /// The number of states, state 0 included: from 2 to 256.
    pub fn states(&self) -> u16 {
        match &self.family {
            Family::TwoState(_) => 2,
            Family::Generations { states, .. } => *states,
            Family::Marked { marking, .. } => marking.states(),
            Family::Range(range) => range.states,
            Family::Table(table) => table.states(),
        }
    }

    /// The cells of the grid, if it is bounded. A strip's infinite side spans all of `i64`.
    pub fn bounds(&self) -> Option<Rect> {
        self.grid.is_bounded().then(|| self.grid.rect())
    }

    /// Whether the grid has edges all round, unlike the unbounded plane or a strip.
    pub fn is_finite(&self) -> bool {
        self.grid.is_finite()
    }

    /// This rule on the unbounded plane.
    #[must_use]
    pub fn without_grid(&self) -> Self {
        Self { grid: Grid::UNBOUNDED, ..self.clone() }
    }

    /// This rule on a grid with walls, centered on the origin: the suffix `:Pw,h`.
    /// Its top-left cell is (-(`width` / 2), -(`height` / 2)).
    ///
    /// # Errors
    /// If a side is 0, more than 2,000,000,000, or less than twice the range of Larger than Life.
    pub fn with_walls(&self, width: u32, height: u32) -> Result<Self> {
        self.with_grid(Grid::new(Topology::Plane, width, height)?)
    }

    /// This rule on a torus, placed as [`with_walls`](Self::with_walls) is: the suffix `:Tw,h`.
    ///
    /// # Errors
    /// As [`with_walls`](Self::with_walls).
    pub fn on_torus(&self, width: u32, height: u32) -> Result<Self> {
        self.with_grid(Grid::new(Topology::Torus { top_shift: 0, side_shift: 0 }, width, height)?)
    }

    /// This rule on the grid of `other`, or on the unbounded plane if `other` has no grid.
    ///
    /// # Errors
    /// If this rule is Larger than Life, and cannot run on that grid.
    pub fn with_grid_of(&self, other: &Self) -> Result<Self> {
        Self { grid: other.grid, negative_shift: other.negative_shift, ..self.clone() }.checked()
    }

    pub(crate) fn with_grid(&self, grid: Grid) -> Result<Self> {
        Self { grid, ..self.clone() }.checked()
    }

    /// The two-state rule under a History or Super rule, on the same grid. Any other rule is returned as it is.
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

    /// This rule, with room for the markings of `other`: as History or Super, if this is a two-state or
    /// History rule and `other` has more markings. Otherwise it is returned as it is.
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

    /// The History rule on the same grid, if this is a two-state rule without B0.
    pub(crate) fn with_history(&self) -> Option<Self> {
        let Family::TwoState(base) = self.family else { return None };
        let family =
            Family::Marked { base, neighbors: base.neighbors(), marking: Marking::History };
        (!base.has_b0()).then(|| self.with_family(family))
    }

    /// Whether the background is alive in `generation`: always under a two-state rule with B0 and S8, and
    /// in odd generations under one with B0 alone. Under Larger than Life with two states, read the count of a
    /// full neighborhood for 8. The cells that a pattern, a universe or a board then holds and counts are the
    /// dead ones.
    ///
    /// ```
    /// let rule: sparselife::Rule = "B0/S2".parse()?;
    /// assert!(rule.has_live_background(1) && !rule.has_live_background(2));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn has_live_background(&self, generation: impl IntoCount) -> bool {
        match &self.family {
            Family::TwoState(rule) if rule.has_b0() => {
                !rule.flashes() || generation.into().is_odd()
            }
            Family::Range(range) => range.has_live_background(generation.into().is_odd()),
            _ => false,
        }
    }

    /// Whether the background is alive in odd generations only.
    pub(crate) fn flashes(&self) -> bool {
        match &self.family {
            Family::TwoState(rule) => rule.flashes(),
            Family::Range(range) => range.flashes(),
            _ => false,
        }
    }

    /// Whether the stored cells take one step from even generations and another from odd ones.
    pub(crate) fn alternates(&self) -> bool {
        match &self.family {
            Family::TwoState(rule) => rule.flashes() && rule.steps()[0] != rule.steps()[1],
            Family::Range(range) => range.alternates(),
            _ => false,
        }
    }

    /// The farthest that a neighbor is from its cell, along either axis.
    pub(crate) fn reach(&self) -> u64 {
        match &self.family {
            Family::Range(range) => range.neighbors.reach().unsigned_abs().into(),
            _ => 1,
        }
    }

    /// Whether the cells are triangles, which point up and down by turns.
    pub(crate) fn is_triangular(&self) -> bool {
        matches!(&self.family, Family::Range(range) if range.neighbors.turns_over())
    }

    /// Whether any pattern runs alike before and after a move by `dx` and `dy`.
    pub(crate) fn is_unchanged_by_move(&self, dx: i64, dy: i64) -> bool {
        // Where a torus has an odd side, the triangles on both sides of its join point the same way.
        let keeps_side = |step: i64, side: u32| step == 0 || side.is_multiple_of(2);
        let keeps_triangles = (dx ^ dy) & 1 == 0
            && keeps_side(dx, self.grid.width)
            && keeps_side(dy, self.grid.height);
        self.grid.is_unchanged_by_move(dx, dy) && (keeps_triangles || !self.is_triangular())
    }

    pub(crate) fn family(&self) -> &Family {
        &self.family
    }

    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Whether it has two states on the 3x3 neighborhood, and so runs on the two-state engines.
    pub(crate) fn is_two_state(&self) -> bool {
        matches!(self.family, Family::TwoState(_))
    }

    /// Whether it is History or Super.
    pub(crate) fn is_marked(&self) -> bool {
        matches!(self.family, Family::Marked { .. })
    }

    /// Whether a cell in `state` counts as alive.
    pub(crate) fn is_alive(&self, state: State) -> bool {
        if self.is_marked() { state % 2 == 1 } else { state != 0 }
    }

    /// Returns the two-state rule. For another family, the error says that `user` needs one.
    pub(crate) fn require_two_states(&self, user: &str) -> Result<TwoStateRule> {
        let family = match &self.family {
            Family::TwoState(rule) => return Ok(*rule),
            Family::Generations { .. } => "a Generations rule".to_owned(),
            Family::Marked { marking, .. } => {
                let (suffix, base) = (marking.suffix(), self.without_markings());
                format!("a {suffix} rule; the rule {base} would keep only the live cells")
            }
            Family::Range(_) => "a Larger than Life rule".to_owned(),
            Family::Table(_) => "a rule table".to_owned(),
        };
        let cause = format!("{user} needs a two-state rule of range 1, and {self} is {family}");
        Err(Error::new(ErrorKind::Unsupported, cause))
    }

    fn table(&self) -> Option<&Table> {
        self.table.as_deref()
    }

    /// The bytes that its table takes, if it has one.
    pub(crate) fn table_bytes(&self) -> u64 {
        self.table().map_or(0, Table::bytes)
    }

    /// Whether it was read from a table, whatever its family.
    pub(crate) fn has_table(&self) -> bool {
        self.table.is_some()
    }

    /// The same rule in the usual notation, for a file that has no room for a table. A table that no
    /// notation can spell is returned as it is.
    pub(crate) fn spelled_out(&self) -> Self {
        match &self.family {
            Family::Table(_) => self.clone(),
            family => self.with_family(family.clone()),
        }
    }

    /// The text of its table, unless that is built in. Whatever saves the rule must save this too.
    pub(crate) fn stored_text(&self) -> Option<&str> {
        self.table().map(Table::text).filter(|text| !lookup::is_built_in(text))
    }

    /// Fails if a file could not state the rule, as may be so after [`without_grid`](Self::without_grid).
    pub(crate) fn require_readable(&self) -> Result<()> {
        self.clone().checked().map(drop)
    }

    /// Fails under Larger than Life with B0 and more than two states, whose patterns open but cannot be run.
    pub(crate) fn require_runnable(&self) -> Result<()> {
        let Family::Range(range) = &self.family else { return Ok(()) };
        range.check_runnable().map_err(|it| Refusal::Unsupported(it).naming(&self.to_string()))
    }

    /// If not, a cell in state 0 stays so for ever, as under WireWorld.
    pub(crate) fn may_have_births(&self) -> bool {
        !matches!(&self.family, Family::Table(table) if !table.may_have_births())
    }

    /// Which cells of an [`Around`] it may look at.
    pub(crate) fn cells_seen(&self) -> [bool; 9] {
        let neighbors = self.table().map(Table::neighbors);
        std::array::from_fn(|at| at == MIDDLE || neighbors.is_none_or(|it| it.contains(&at)))
    }

    /// The diagram of a rule that only a table can give, unless it is too large or `work` reaches `most_work`
    /// first.
    #[cfg(feature = "states")]
    pub(crate) fn diagram(&self, work: &mut Work, most_work: Work) -> Option<Diagram> {
        let Family::Table(table) = &self.family else { return None };
        Diagram::of(table, work, most_work)
    }

    /// What becomes of a cell, under a rule of range 1. It adds what that cost to `work`.
    pub(crate) fn next_state(&self, around: &Around, work: &mut Work) -> State {
        let state = around[MIDDLE];
        *work += 20;
        match &self.family {
            Family::TwoState(rule) => rule.table().next_state(those(around, |it| it == 1)).into(),
            Family::Generations { base, states } => {
                aged(state, base.table().next_state(those(around, |it| it == 1)), *states)
            }
            Family::Marked { base, neighbors, .. } => {
                let lives = base.table().next_state(those(around, |it| it % 2 == 1));
                Marking::next_state(around, *neighbors, lives)
            }
            Family::Range(range) => range.next_state_among(around),
            Family::Table(table) => table.next_state(around, work),
        }
    }
}

/// The cells whose states `pass`, a bit each.
fn those(around: &Around, pass: impl Fn(State) -> bool) -> Neighborhood {
    around.iter().fold(0, |cells, &state| cells << 1 | Neighborhood::from(pass(state)))
}

/// The next state where cells decay. `lives` is the verdict on a cell of state 0 or 1.
#[inline(always)]
pub(crate) fn aged(state: State, lives: bool, states: u16) -> State {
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
        Lookup::nowhere(&Limits::default()).rule(text)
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

/// A string: the rule as it prints and, from the next line, the text of any table that is not built in.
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
        let (text, limits) = (String::deserialize(deserializer)?, Limits::default());
        let (name, table) = lookup::split_stored(&text, &limits).map_err(de::Error::custom)?;
        Lookup { embedded: &table, ..Lookup::nowhere(&limits) }
            .rule(name)
            .map_err(de::Error::custom)
    }
}
