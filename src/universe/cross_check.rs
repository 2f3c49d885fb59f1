//! Holding an engine to the dense board, cell for cell.

use std::fmt;

use super::{Engine, Universe};
use crate::budget::{Budget, Meter, Work};
use crate::count::Count;
use crate::engine::{DenseBoard, SparseBoard};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Point, Rect};
use crate::limits::{Limit, Limits};
use crate::pattern::Pattern;
use crate::rule::{Grid, Rule, Topology};

/// The cost of looking for one cell on the dense board.
const COMPARING_WORK: Work = 5;

/// Runs an engine beside the dense board, and finds the first cell on which they differ.
///
/// The dense board holds only a region. Unless that is the whole of a bounded grid, its edge
/// spoils one more line of cells in each generation, and only the others are compared.
///
/// ```
/// use sparselife::{CrossCheck, Pattern};
///
/// let report = CrossCheck::new(20).run(&Pattern::open("patterns/r-pentomino.rle")?)?;
/// assert_eq!((report.generations, report.mismatch), (20, None));
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// To hold the sparse board to rows of your own, as you step them:
///
/// ```
/// use sparselife::{DenseBoard, Rule, SparseBoard, step_in_place};
///
/// let mut rows = vec![vec![0, 1, 1, 0], vec![1, 1, 0, 0], vec![0, 1, 0, 0], vec![0, 0, 0, 0]];
/// let read = |rows: &[Vec<u8>]| DenseBoard::from_rows(Rule::LIFE, rows)?.to_pattern();
/// let mut board = SparseBoard::from_pattern(&read(&rows)?)?;
/// for generation in 1..=10 {
///     step_in_place(&mut rows)?;
///     board.step()?;
///     assert_eq!(board.to_pattern()?, read(&rows)?.with_generation(generation));
/// }
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct CrossCheck {
    generations: u64,
    region: Option<Rect>,
    engine: Engine,
    limits: Limits,
    budget: Budget,
}

/// What a [`CrossCheck`] compared, and what it found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "a mismatch is in the report, and is not an error"]
pub struct CheckReport {
    /// The cells that the dense board held.
    pub region: Rect,
    /// The generations compared: at least 1, and fewer than asked if the region ran out.
    pub generations: u64,
    /// The cells compared, added up over those generations.
    pub cells: Count,
    /// The first difference, if there was one.
    pub mismatch: Option<Mismatch>,
}

/// The first cell, in reading order, of the first generation in which an engine was wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The generation.
    pub generation: Count,
    /// The cell.
    pub cell: Point,
    /// Whether the dense board has it alive.
    pub expected: bool,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (dense, other) = if self.expected { ("alive", "dead") } else { ("dead", "alive") };
        let Self { generation, cell, .. } = self;
        write!(
            formatter,
            "at generation {generation}, cell {cell} is {other}, but the dense board has it {dense}"
        )
    }
}

impl CrossCheck {
    /// A check of the sparse board over `generations`.
    pub fn new(generations: u64) -> Self {
        Self {
            generations,
            region: None,
            engine: Engine::Sparse,
            limits: Limits::new(),
            budget: Budget::new(),
        }
    }

    /// Sets the cells that the dense board holds. By default they are the whole of a finite grid,
    /// or else the pattern's bounds grown by twice the generations, which loses no cell.
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Checks another engine in place of the sparse board.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Sets the limits, of which [`Limit::Cells`] bounds the region's area.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the time that the whole check may take, and the memory that each of its sides may.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Runs the check, at a cost of the region's area for each generation.
    ///
    /// # Errors
    /// If nothing would be compared, the engine is the dense board itself, the region is too
    /// large, or either side cannot hold the pattern or runs out of budget.
    pub fn run(&self, pattern: &Pattern) -> Result<CheckReport> {
        if self.engine == Engine::Dense {
            return Err(nothing_compared("the dense board would be checked against itself"));
        }
        let budget = self.budget.started();
        let options = Universe::builder().engine(self.engine).limits(self.limits.clone());
        let mut universe = options.budget(budget.clone()).build(pattern)?;
        self.compare(pattern, &budget, |rect| {
            universe.advance(1)?;
            universe.to_pattern_in(rect)
        })
    }

    /// Checks a stepper of your own: `step` must advance the board's cells by one generation.
    ///
    /// # Errors
    /// As for [`run`](Self::run), and whatever `step` returns.
    pub fn run_stepper(
        &self,
        pattern: &Pattern,
        mut step: impl FnMut(&mut SparseBoard) -> Result<()>,
    ) -> Result<CheckReport> {
        let mut board = SparseBoard::load(pattern, &self.limits, &mut Meter::new(&self.budget))?;
        self.compare(pattern, &self.budget, |rect| {
            step(&mut board)?;
            Pattern::from_cells(Rule::LIFE, board.iter().filter(|&cell| rect.contains(cell)))
        })
    }

    /// `next_cells` advances the subject by one generation, and gives its cells in a rectangle.
    fn compare(
        &self,
        pattern: &Pattern,
        budget: &Budget,
        mut next_cells: impl FnMut(Rect) -> Result<Pattern>,
    ) -> Result<CheckReport> {
        let mut meter = Meter::new(budget);
        let region = self.choose_region(pattern)?;
        let mut reference = Reference::new(pattern, region, &self.limits, &mut meter)?;
        let mut report = CheckReport { region, generations: 0, cells: Count::ZERO, mismatch: None };
        while report.generations < self.generations && report.mismatch.is_none() {
            let Some(trusted) = reference.step(&mut meter)? else { break };
            report.mismatch = reference.first_difference(&next_cells(trusted)?, &mut meter)?;
            report.generations += 1;
            report.cells += &trusted.area();
            meter.report(|| (reference.board.generation(), region.area().saturating_u64()));
        }
        match (report.generations, self.generations) {
            (_, 0) => Err(nothing_compared("no generations were asked for")),
            (0, _) => Err(nothing_compared(
                "the region's edge reaches all of it at once; make it at least 3 by 3",
            )),
            _ => Ok(report),
        }
    }

    fn choose_region(&self, pattern: &Pattern) -> Result<Rect> {
        let grid = *pattern.rule().grid();
        let wanted = match self.region {
            Some(region) => region,
            None if grid.is_finite() => grid.rect(),
            None => {
                let cells = pattern
                    .bounds()
                    .map_or(Ok(Point::default().into()), |bounds| bounds.to_rect())?;
                let grown = cells.grown(self.generations.saturating_mul(2));
                // Across a strip, all of it.
                let (across, down) = (
                    if grid.width == 0 { grown } else { Rect::ALL },
                    if grid.height == 0 { grown } else { Rect::ALL },
                );
                Rect::from_corners((across.left(), down.top()), (across.right(), down.bottom()))
            }
        };
        wanted
            .intersection(grid.rect())
            .ok_or_else(|| nothing_compared("the region is outside the rule's grid"))
    }
}

fn nothing_compared(why: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("nothing would be compared: {why}"))
}

/// The dense board over a region, and the part of it that is still exact.
struct Reference {
    board: DenseBoard,
    region: Rect,
    trusted: Rect,
    /// The columns and the rows that each generation spoils at each edge: 0 where the region's
    /// edges are the grid's own.
    spoiled: (i64, i64),
}

impl Reference {
    fn new(
        pattern: &Pattern,
        region: Rect,
        limits: &Limits,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        limits.check(Limit::Cells, region.area().saturating_u64())?;
        let grid = *pattern.rule().grid();
        let spans = (region.width() == grid.width.into(), region.height() == grid.height.into());
        let straight = matches!(
            grid.topology,
            Topology::Plane | Topology::Torus { top_shift: 0, side_shift: 0 }
        );
        let (topology, exact) = if straight || spans == (true, true) {
            (grid.topology, spans)
        } else {
            (Topology::Plane, (false, false))
        };
        let side = |side: u128| u32::try_from(side).unwrap_or(u32::MAX);
        let small = Grid::new(topology, side(region.width()), side(region.height()))?;
        let empty =
            Pattern::empty(pattern.rule().with_grid(small)).with_generation(pattern.generation());
        let mut board = DenseBoard::load(&empty, limits, meter)?;
        for cell in pattern.cells_in(region) {
            board.set(moved(cell, region, small.rect()), true)?;
        }
        Ok(Self { board, region, trusted: region, spoiled: ((!exact.0).into(), (!exact.1).into()) })
    }

    /// Advances, and returns the cells that are still exact, if any are.
    fn step(&mut self, meter: &mut Meter<'_>) -> Result<Option<Rect>> {
        let (rect, (dx, dy)) = (self.trusted, self.spoiled);
        if rect.width() <= 2 * dx as u128 || rect.height() <= 2 * dy as u128 {
            return Ok(None);
        }
        self.trusted = Rect::from_corners(
            (rect.left() + dx, rect.top() + dy),
            (rect.right() - dx, rect.bottom() - dy),
        );
        self.board.step_within(meter).map(|()| Some(self.trusted))
    }

    /// The first trusted cell on which the board and `found` differ.
    fn first_difference(&self, found: &Pattern, meter: &mut Meter<'_>) -> Result<Option<Mismatch>> {
        let small = self.board.rule().grid().rect();
        let (mut first, mut shared) = (None, 0u64);
        for cell in found.cells_in(self.trusted) {
            meter.spend(COMPARING_WORK)?;
            if self.board.contains(moved(cell, self.region, small)) {
                shared += 1;
            } else {
                first = first.into_iter().chain([(cell, false)]).min();
            }
        }
        let expected = || {
            self.board
                .cells()
                .map(|cell| moved(cell, small, self.region))
                .filter(|cell| self.trusted.contains(cell))
        };
        if expected().count() as u64 != shared {
            first = first
                .into_iter()
                .chain(expected().find(|cell| !found.contains(cell)).map(|cell| (cell, true)))
                .min();
        }
        Ok(first.map(|(cell, expected)| Mismatch {
            generation: self.board.generation(),
            cell,
            expected,
        }))
    }
}

/// The cell of `to` that is where `cell` is in `from`.
fn moved(cell: Point, from: Rect, to: Rect) -> Point {
    Point::new(to.left() + (cell.x - from.left()), to.top() + (cell.y - from.top()))
}
