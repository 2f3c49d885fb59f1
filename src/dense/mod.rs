//! The dense board: a bounded grid, a byte to a cell, stepped in place.

#[cfg_attr(not(test), deny(clippy::disallowed_methods))]
mod cross_check;
mod step;
mod stepper;

use std::convert::Infallible;
use std::fmt;

pub use cross_check::{CheckReport, CrossCheck, Mismatch};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use step::{ALIVE, decode, grid_of, mark_cells};
pub use step::{step_in_place, step_in_place_with};

use crate::base::{Budget, Count, Error, ErrorKind, Limits, Meter, Point, Rect, Result, Work};
use crate::pattern::Pattern;
use crate::rule::{Rule, RuleTable};

/// The cost of stepping one cell.
const CELL_WORK: Work = 3;

/// A bounded grid, stepped in place with O(1) extra memory.
///
/// It is slow and plain, and shares no stepping code with the other engines, so that it can
/// [check](crate::CrossCheck) them. Like every bounded grid its top-left cell
/// is (-(width / 2), -(height / 2)).
///
/// Under a rule with B0, a live cell or a 1 here is one that *differs from the background*, as in a
/// [`Pattern`]. To step rows of real states, use [`step_in_place_with`].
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
    /// The rule's tables, for a step from an even generation and from an odd one.
    steps: [RuleTable; 2],
    generation: Count,
}

impl DenseBoard {
    /// A copy of rows of 0 and 1, at generation 0. If the rule has no grid, they get walls.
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
        Ok(Self {
            rows: rows.iter().map(bytes).collect(),
            steps: rule.require_two_states("the dense board")?.steps(),
            rule: rule.with_grid(grid)?,
            generation: Count::ZERO,
        })
    }

    /// A board with a pattern's cells, rule and generation.
    ///
    /// # Errors
    /// If the rule's grid is infinite, or larger than the default [`Limit::Cells`](crate::Limit::Cells).
    pub fn from_pattern(pattern: &Pattern) -> Result<Self> {
        Self::load(pattern, &Limits::new(), &mut Meter::new(&Budget::new()))
    }

    /// The board as an immutable value.
    ///
    /// # Errors
    /// If memory runs out.
    #[allow(clippy::disallowed_methods, reason = "a board by itself has no budget")]
    pub fn to_pattern(&self) -> Result<Pattern> {
        Ok(Pattern::from_cells(self.rule(), self.cells())?.with_generation(self.generation()))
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

    pub(crate) fn step_within(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        self.step_unless(|cells| meter.spend(cells as Work * CELL_WORK))
    }

    /// Asks `go_on` before each stretch of cells. If that fails, the board is as it was.
    fn step_unless<E>(&mut self, mut go_on: impl FnMut(usize) -> Result<(), E>) -> Result<(), E> {
        const STRETCH: usize = 1 << 16;
        let (grid, rule) = (self.rule.grid(), self.steps[usize::from(self.generation.is_odd())]);
        let width = grid.width as usize;
        let mut stretches = (0..self.rows.len())
            .flat_map(|y| (0..width).step_by(STRETCH).map(move |x| (y, x..width.min(x + STRETCH))));
        let marked = stretches.try_for_each(|(y, columns)| {
            go_on(columns.len()).map(|()| mark_cells(&mut self.rows, y, columns, grid, &rule))
        });
        decode(&mut self.rows, marked.is_ok());
        marked.map(|()| self.generation += 1)
    }

    /// The rows of 0 and 1, from the top.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> + DoubleEndedIterator {
        self.rows.iter().map(Vec::as_slice)
    }

    /// The live cells, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        let grid = self.rule.grid().rect();
        (grid.top()..).zip(&self.rows).flat_map(move |(y, row)| {
            memchr::memchr_iter(ALIVE, row).map(move |x| Point::new(grid.left() + x as i64, y))
        })
    }

    /// Whether `cell` is alive. Nothing outside the grid is.
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        self.index(cell.into()).is_some_and(|(x, y)| self.rows[y][x] == ALIVE)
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
