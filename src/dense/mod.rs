//! The dense board: a simple engine for finite grids, which stores a byte for every cell and steps
//! them in place.
//!
//! It serves as an independent reference for the fast engines. `step` has the algorithm, `stepper`
//! lets a universe use the board as its engine, and `cross_check` compares other engines with it.
//!
//! A *wall* is an edge of the grid that is not joined to another edge. *B0* is birth on zero
//! neighbors, which makes empty space come alive.

#[cfg_attr(not(test), deny(clippy::disallowed_methods))]
mod cross_check;
mod step;
mod stepper;

use std::convert::Infallible;
use std::fmt;

pub use cross_check::{CheckReport, CrossCheck, Mismatch};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use step::{ALIVE, DEAD, grid_of, mark_cells, resolve_marks};
pub use step::{step_in_place, step_in_place_with};

use crate::base::{Budget, Count, Error, ErrorKind, Limits, Meter, Point, Rect, Result, Work};
use crate::pattern::Pattern;
use crate::rule::{Rule, Topology, TwoStateTable};

/// The work of stepping one cell.
const CELL_WORK: Work = 3;

/// A finite grid with a byte for every cell, which is stepped in place with O(1) extra memory.
///
/// The board is slow and simple. It shares no stepping code with the other engines, so it can be
/// used to [check](crate::CrossCheck) them. As on every bounded grid, its top-left cell is
/// `(-(width / 2), -(height / 2))`.
///
/// The board stores the actual state of each cell under every rule, as [`step_in_place_with`] does.
/// This matters under B0, where a [`Pattern`] instead stores the cells that [differ from the
/// background](Rule::has_live_background). [`from_pattern`](Self::from_pattern) and
/// [`to_pattern`](Self::to_pattern) convert between the two forms.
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
    /// The rule, whose grid is finite and has the same size as `rows`.
    rule: Rule,
    table: TwoStateTable,
    generation: Count,
    /// The state of empty space in this generation. It is alive only under B0.
    background: u8,
    /// Whether the rule has B0 but the cells beyond the walls stay dead. Otherwise those cells
    /// follow the background.
    keeps_walls_dead: bool,
}

impl DenseBoard {
    /// Creates a board at generation 0 from rows of 0 and 1. If the rule has no grid, the board
    /// gets walls around the rows. The cells beyond a wall are always dead.
    ///
    /// ```
    /// use sparselife::{DenseBoard, Rule};
    ///
    /// // A block is a still life.
    /// let mut board = DenseBoard::from_rows(Rule::LIFE, &[[1, 1], [1, 1]])?;
    /// board.step();
    /// assert!(board.rows().all(|row| row == [1, 1]));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rows are empty, differ in length, do not match the size of the rule's grid, or hold a
    /// value other than 0 or 1. Also if the rule is not a two-state rule.
    pub fn from_rows<Cell, Row>(rule: Rule, rows: &[Row]) -> Result<Self>
    where
        Cell: Copy + PartialEq + From<u8>,
        Row: AsRef<[Cell]>,
    {
        let grid = grid_of(rows, rule.grid())?.ok_or_else(|| {
            Error::new(ErrorKind::Invalid, "a dense board needs at least one cell")
        })?;
        let to_bytes =
            |row: &Row| row.as_ref().iter().map(|&cell| u8::from(cell == ALIVE.into())).collect();
        let two_states = rule.require_two_states("the dense board")?;
        Ok(Self {
            rows: rows.iter().map(to_bytes).collect(),
            table: *two_states.table(),
            generation: Count::ZERO,
            background: rule.has_live_background(0).into(),
            keeps_walls_dead: two_states.has_b0() && grid.topology == Topology::Plane,
            rule: rule.with_grid(grid)?,
        })
    }

    /// Creates a board with a pattern's cells, rule and generation. The board evolves exactly as
    /// the pattern does, so under B0 the cells beyond its walls follow the background.
    ///
    /// ```
    /// use sparselife::{DenseBoard, Pattern, Rule};
    ///
    /// let blinker = Pattern::from_cells(Rule::LIFE.on_torus(8, 8)?, [(-1, 0), (0, 0), (1, 0)])?;
    /// let mut board = DenseBoard::from_pattern(&blinker)?;
    /// board.step();
    /// assert!(board.contains((0, -1)) && board.contains((0, 1)));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rule is not a two-state rule, or its grid is infinite or has more cells than the
    /// default [`Limit::Cells`](crate::Limit::Cells).
    pub fn from_pattern(pattern: &Pattern) -> Result<Self> {
        Self::load(pattern, &Limits::new(), &mut Meter::new(&Budget::new()))
    }

    /// Returns the board's cells, rule and generation as a [`Pattern`].
    ///
    /// ```
    /// use sparselife::{DenseBoard, Rule};
    ///
    /// let block = DenseBoard::from_rows(Rule::LIFE, &[[1, 1], [1, 1]])?.to_pattern()?;
    /// assert!(block.population() == 4);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If memory runs out. Also if the board was made from rows, has walls, and has a rule with B0.
    /// The cells beyond such a board's walls stay dead, but a pattern's follow the background, so
    /// the two would evolve differently.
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

    /// Returns the rule, including its grid.
    pub fn rule(&self) -> Rule {
        self.rule.clone()
    }

    /// Returns the current generation.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// Advances by one generation. The time is proportional to the area of the grid.
    pub fn step(&mut self) {
        let Ok(()) = self.try_step::<Infallible>(|_| Ok(()));
    }

    /// Advances by one generation, and charges the work to `meter`.
    fn step_within(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        self.try_step(|cells| meter.spend(cells as Work * CELL_WORK))
    }

    /// Advances by one generation. Before each chunk of a row, it calls `check_budget` with the
    /// number of cells in the chunk. If that fails, the board is left unchanged.
    fn try_step<E>(
        &mut self,
        mut check_budget: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<(), E> {
        const MAX_CHUNK_CELLS: usize = 1 << 16;
        let grid = self.rule.grid();
        let table = &self.table;
        let wall = if self.keeps_walls_dead { DEAD } else { self.background };
        let width = grid.width as usize;
        let mut chunks = (0..self.rows.len()).flat_map(|y| {
            (0..width).step_by(MAX_CHUNK_CELLS).map(move |x| (y, x..width.min(x + MAX_CHUNK_CELLS)))
        });
        // The first pass marks the cells that change. The second applies the marks, or removes them
        // if the first pass failed.
        let first_pass = chunks.try_for_each(|(y, columns)| {
            check_budget(columns.len())
                .map(|()| mark_cells(&mut self.rows, y, columns, grid, wall, table))
        });
        resolve_marks(&mut self.rows, first_pass.is_ok());
        first_pass?;
        let background_neighborhood = if self.background == ALIVE { 0b111_111_111 } else { 0 };
        self.background = table.next_state(background_neighborhood).into();
        self.generation += 1;
        Ok(())
    }

    /// Returns the rows of 0 and 1, from top to bottom.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> + DoubleEndedIterator {
        self.rows.iter().map(Vec::as_slice)
    }

    /// Returns the live cells, in reading order.
    ///
    /// ```
    /// use sparselife::{DenseBoard, Point, Rule};
    ///
    /// let board = DenseBoard::from_rows(Rule::LIFE, &[[1, 0, 0], [0, 1, 0], [0, 0, 0]])?;
    /// assert!(board.cells().eq([Point::new(-1, -1), Point::new(0, 0)]));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.cells_in_state(ALIVE)
    }

    /// Returns the opposite of the background state. A pattern stores the cells in this state.
    fn foreground(&self) -> u8 {
        ALIVE - self.background
    }

    fn cells_in_state(&self, state: u8) -> impl Iterator<Item = Point> {
        let rect = self.rule.grid().rect();
        (rect.top()..).zip(&self.rows).flat_map(move |(y, row)| {
            memchr::memchr_iter(state, row).map(move |x| Point::new(rect.left() + x as i64, y))
        })
    }

    /// Returns whether `cell` is alive. A cell outside the grid never is.
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        self.is_in_state(cell.into(), ALIVE)
    }

    fn is_in_state(&self, cell: Point, state: u8) -> bool {
        self.index(cell).is_some_and(|(x, y)| self.rows[y][x] == state)
    }

    /// Makes `cell` alive or dead.
    ///
    /// ```
    /// use sparselife::{DenseBoard, Rule};
    ///
    /// let mut board = DenseBoard::from_rows(Rule::LIFE, &[[0; 3]; 3])?;
    /// board.set((1, 1), true)?;
    /// assert!(board.contains((1, 1)));
    /// assert!(board.set((2, 2), true).is_err());
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the cell is outside the grid.
    pub fn set(&mut self, cell: impl Into<Point>, alive: bool) -> Result<()> {
        let cell = cell.into();
        match self.index(cell) {
            Some((x, y)) => self.rows[y][x] = alive.into(),
            // This call always fails. It builds the usual error for a cell outside the grid.
            None => self.rule.grid().require_inside(&Rect::from(cell).into())?,
        }
        Ok(())
    }

    /// Returns the column and row of `cell` in `rows`, or `None` if it is outside the grid.
    fn index(&self, cell: Point) -> Option<(usize, usize)> {
        let rect = self.rule.grid().rect();
        rect.contains(cell)
            .then(|| ((cell.x - rect.left()) as usize, (cell.y - rect.top()) as usize))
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

/// A board is serialized as the [`Pattern`] that it holds.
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
