//! The dense board: a bounded grid, a byte to a cell, stepped in place.

#[cfg_attr(not(test), deny(clippy::disallowed_methods))]
mod cross_check;
mod step;
mod stepper;

use std::convert::Infallible;
use std::fmt;

pub use cross_check::{CheckReport, CrossCheck, Mismatch};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use step::{ALIVE, DEAD, decode, grid_of, mark_cells};
pub use step::{step_in_place, step_in_place_with};

use crate::base::{Budget, Count, Error, ErrorKind, Limits, Meter, Point, Rect, Result, Work};
use crate::pattern::Pattern;
use crate::rule::{Rule, RuleTable, Topology};

/// The cost of stepping one cell.
const CELL_WORK: Work = 3;

/// A bounded grid, stepped in place with O(1) extra memory.
///
/// It is slow and plain, and shares no stepping code with the other engines, so that it can
/// [check](crate::CrossCheck) them. Like every bounded grid its top-left cell
/// is (-(width / 2), -(height / 2)).
///
/// Its rows and cells are real states under every rule, as for [`step_in_place_with`]. Under B0 a
/// [`Pattern`] holds the cells that [differ from the background](Rule::has_live_background), and
/// [`from_pattern`](Self::from_pattern) and [`to_pattern`](Self::to_pattern) convert.
///
/// ```
/// use sparselife::{DenseBoard, Rule};
///
/// let mut board = DenseBoard::from_rows(Rule::LIFE, &[[0, 0, 0], [1, 1, 1], [0, 0, 0]])?;
/// board.step();
/// assert!(board.rows().all(|row| row == [0, 1, 0]));
/// assert!(board.contains((0, -1)));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DenseBoard {
    rows: Vec<Vec<u8>>,
    /// Its grid is finite, and the size of `rows`.
    rule: Rule,
    table: RuleTable,
    generation: Count,
    /// The state of empty space in this generation. It is alive only under B0.
    background: u8,
    /// Whether the rule has B0 and the walls stay dead all the same. Otherwise they are background.
    keeps_walls_dead: bool,
}

impl DenseBoard {
    /// A copy of rows of 0 and 1, at generation 0. If the rule has no grid, they get walls, and
    /// beyond a wall is dead.
    ///
    /// # Errors
    /// If the rows are empty, ragged or not the size of the rule's grid, or hold another value.
    pub fn from_rows<Cell, Row>(rule: Rule, rows: &[Row]) -> Result<Self>
    where
        Cell: Copy + PartialEq + From<u8>,
        Row: AsRef<[Cell]>,
    {
        let grid = grid_of(rows, rule.grid())?.ok_or_else(|| {
            Error::new(ErrorKind::Invalid, "a dense board needs at least one cell")
        })?;
        let bytes =
            |row: &Row| row.as_ref().iter().map(|&cell| u8::from(cell == ALIVE.into())).collect();
        let two_states = rule.require_two_states("the dense board")?;
        Ok(Self {
            rows: rows.iter().map(bytes).collect(),
            table: *two_states.table(),
            generation: Count::ZERO,
            background: rule.has_live_background(0).into(),
            keeps_walls_dead: two_states.has_b0() && grid.topology == Topology::Plane,
            rule: rule.with_grid(grid)?,
        })
    }

    /// A board with a pattern's cells, rule and generation. It steps as the pattern does, so under B0
    /// its walls are in the state of the background.
    ///
    /// # Errors
    /// If the rule's grid is infinite, or larger than the default [`Limit::Cells`](crate::Limit::Cells).
    pub fn from_pattern(pattern: &Pattern) -> Result<Self> {
        Self::load(pattern, &Limits::new(), &mut Meter::new(&Budget::new()))
    }

    /// The board as an immutable value.
    ///
    /// # Errors
    /// If memory runs out. Also if the board was made from rows, has walls and has a rule with B0:
    /// a pattern's walls cannot stay dead, so it would have another future.
    #[allow(clippy::disallowed_methods, reason = "a board by itself has no budget")]
    pub fn to_pattern(&self) -> Result<Pattern> {
        if self.keeps_walls_dead {
            let cause = "these rows have dead walls, but under B0 a pattern's walls are in the \
                         state of its background; give the rule a grid with no walls, such as a torus";
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        let cells = self.cells_in_state(self.foreground());
        Ok(Pattern::from_cells(self.rule(), cells)?.with_generation(self.generation()))
    }

    /// The rule, with its grid.
    pub fn rule(&self) -> Rule {
        self.rule.clone()
    }

    /// The generation that the cells belong to.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// Advances by one generation, at a cost that follows the area.
    pub fn step(&mut self) {
        let Ok(()) = self.step_unless::<Infallible>(|_| Ok(()));
    }

    fn step_within(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        self.step_unless(|cells| meter.spend(cells as Work * CELL_WORK))
    }

    /// Asks `go_on` before each stretch of cells. If that fails, the board is as it was.
    fn step_unless<E>(&mut self, mut go_on: impl FnMut(usize) -> Result<(), E>) -> Result<(), E> {
        const STRETCH: usize = 1 << 16;
        let (grid, rule) = (self.rule.grid(), &self.table);
        let wall = if self.keeps_walls_dead { DEAD } else { self.background };
        let width = grid.width as usize;
        let mut stretches = (0..self.rows.len())
            .flat_map(|y| (0..width).step_by(STRETCH).map(move |x| (y, x..width.min(x + STRETCH))));
        let marked = stretches.try_for_each(|(y, columns)| {
            go_on(columns.len()).map(|()| mark_cells(&mut self.rows, y, columns, grid, wall, rule))
        });
        decode(&mut self.rows, marked.is_ok());
        marked?;
        let empty_space = if self.background == ALIVE { 0b111_111_111 } else { 0 };
        self.background = rule.next_state(empty_space).into();
        self.generation += 1;
        Ok(())
    }

    /// The rows of 0 and 1, from the top.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> + DoubleEndedIterator {
        self.rows.iter().map(Vec::as_slice)
    }

    /// The live cells, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.cells_in_state(ALIVE)
    }

    /// The state of the cells that a pattern holds: those that differ from the background.
    fn foreground(&self) -> u8 {
        ALIVE - self.background
    }

    fn cells_in_state(&self, state: u8) -> impl Iterator<Item = Point> {
        let grid = self.rule.grid().rect();
        (grid.top()..).zip(&self.rows).flat_map(move |(y, row)| {
            memchr::memchr_iter(state, row).map(move |x| Point::new(grid.left() + x as i64, y))
        })
    }

    /// Whether `cell` is alive. Nothing outside the grid is.
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        self.is_in_state(cell.into(), ALIVE)
    }

    fn is_in_state(&self, cell: Point, state: u8) -> bool {
        self.index(cell).is_some_and(|(x, y)| self.rows[y][x] == state)
    }

    /// Makes `cell` alive or dead.
    ///
    /// # Errors
    /// If it is outside the grid.
    pub fn set(&mut self, cell: impl Into<Point>, alive: bool) -> Result<()> {
        let cell = cell.into();
        match self.index(cell) {
            Some((x, y)) => self.rows[y][x] = alive.into(),
            None => self.rule.grid().require_inside(&Rect::from(cell).into())?,
        }
        Ok(())
    }

    fn index(&self, cell: Point) -> Option<(usize, usize)> {
        let grid = self.rule.grid().rect();
        grid.contains(cell)
            .then(|| ((cell.x - grid.left()) as usize, (cell.y - grid.top()) as usize))
    }
}

impl fmt::Debug for DenseBoard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("DenseBoard")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .finish_non_exhaustive()
    }
}

/// A board is stored as the [`Pattern`] that it holds.
impl Serialize for DenseBoard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_pattern().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DenseBoard {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_pattern(&Pattern::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
