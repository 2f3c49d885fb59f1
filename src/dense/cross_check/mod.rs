//! Checks an engine by running it beside the dense board (a plain array of cells that serves as the
//! reference), and comparing their cells after each generation.
//!
//! A *stride* is the number of generations that an engine is asked to advance in one call. One copy
//! of the engine takes strides of 1. A second copy takes longer strides, which use different code
//! in the fast engines. `reference` runs the dense side and compares the cells, and `patches`
//! stores that side's cells.

mod patches;
mod reference;
mod report;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use reference::ReferenceBoard;
pub use report::{CheckReport, Mismatch};

use crate::base::{Budget, Count, Error, ErrorKind, Limits, Meter, Point, Rect, Result};
use crate::engine::{Engine, Stepper};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::sparse::SparseBoard;

/// The repeating sequence of strides for the second copy of the engine. Some are exact HashLife
/// jumps or exact multiples of the tiles' step. Others are odd, so that the next stride starts from
/// an unaligned generation.
const STRIDES: [u64; 8] = [16, 7, 40, 3, 128, 21, 300, 1024];

/// The engine being checked, as a function. It advances by the given number of generations, and
/// returns its cells within the given rectangle.
pub(crate) type EngineUnderTest<'a> = Box<dyn FnMut(u64, Rect, &Meter<'_>) -> Result<Pattern> + 'a>;

/// Runs an engine beside the dense board, and finds the first cell on which they differ.
///
/// Either every requested generation is compared, or the check returns an error. By default the
/// whole plane is compared, although the dense board steps only the parts near live cells. For a
/// pattern that is too large for that, set a smaller [`region`](Self::region).
///
/// The check supports two-state rules. Under a History or Super rule, which adds states that
/// annotate a two-state pattern, it compares only which cells are alive.
///
/// ```
/// use sparselife::{CrossCheck, Pattern};
///
/// let report = CrossCheck::new(20).run(&Pattern::open("patterns/r-pentomino.rle")?)?;
/// assert_eq!((report.generations, report.mismatch), (20, None));
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// You can also make a comparison yourself. This one checks the sparse board against rows that are
/// stepped in place:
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
    mixed_strides: bool,
    limits: Limits,
    budget: Budget,
}

impl CrossCheck {
    /// Creates a check of the sparse board over `generations` generations.
    pub fn new(generations: u64) -> Self {
        Self {
            generations,
            region: None,
            engine: Engine::Sparse,
            mixed_strides: true,
            limits: Limits::new(),
            budget: Budget::new(),
        }
    }

    /// Sets the region that the dense board covers. The default is the whole of a finite grid. On
    /// any other grid it is the pattern's bounding box grown by twice the number of generations,
    /// which no cell can leave.
    ///
    /// As long as every live cell is inside the region, the whole plane is compared. After that,
    /// the check compares only the cells that nothing outside the region can have influenced. That
    /// area shrinks by one cell at each edge in each generation, and the check returns an error if
    /// no live cell is left in it.
    ///
    /// ```
    /// use sparselife::{CrossCheck, Pattern, Rect, Rule};
    ///
    /// let blinker = Pattern::from_cells(Rule::LIFE, [(0, 0), (1, 0), (2, 0)])?;
    /// let report = CrossCheck::new(3).region(Rect::new(-5, -5, 10, 10)?).run(&blinker)?;
    /// assert!(report.cells == 3 * 10 * 10);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Sets the engine to check. The default is the sparse board.
    ///
    /// ```
    /// use sparselife::{CrossCheck, Engine, Pattern};
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let report = CrossCheck::new(30).engine(Engine::HashLife).run(&glider)?;
    /// assert_eq!(report.mismatch, None);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Sets whether [`run`](Self::run) also checks a second copy of the engine, which advances by
    /// *strides* of up to 1,024 generations per call. This is on by default, because single steps
    /// never exercise HashLife's jumps or the tiles' steps of several generations.
    ///
    /// If a long stride goes wrong, the report gives the shortest stride from the same generation
    /// that also goes wrong.
    ///
    /// ```
    /// use sparselife::{CrossCheck, Pattern};
    ///
    /// // Check single steps only.
    /// let report = CrossCheck::new(8).mixed_strides(false).run(&"bo$2bo$3o!".parse::<Pattern>()?)?;
    /// assert_eq!((report.generations, report.mismatch), (8, None));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn mixed_strides(self, mixed_strides: bool) -> Self {
        Self { mixed_strides, ..self }
    }

    /// Sets the limits. [`Limit::Cells`](crate::Limit::Cells) bounds the area that the dense board
    /// steps.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the budget. Its time applies to the whole check, and its memory cap applies separately
    /// to the engine and to the dense board.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Runs the check on the chosen engine. `start` loads a pattern into a new copy of that engine.
    pub(crate) fn run_engine(
        &self,
        pattern: &Pattern,
        start: impl Fn(&Pattern, Engine, &Limits, &Budget) -> Result<EngineUnderTest<'static>>,
    ) -> Result<CheckReport> {
        if self.engine == Engine::Dense {
            return Err(nothing_compared("the dense board would be checked against itself"));
        }
        let pattern = &live_cells(pattern)?;
        let budget = self.budget.started();
        self.compare(pattern, &budget, self.mixed_strides, &mut || {
            start(pattern, self.engine, &self.limits, &budget)
        })
    }

    /// Checks a stepping function of your own. `step` must advance the board's cells by one
    /// generation.
    ///
    /// ```
    /// use sparselife::{CrossCheck, Pattern};
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let report = CrossCheck::new(8).run_stepper(&glider, |board| board.step())?;
    /// assert_eq!(report.mismatch, None);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `step` returns an error, or in any case in which [`run`](Self::run) does.
    pub fn run_stepper(
        &self,
        pattern: &Pattern,
        step: impl FnMut(&mut SparseBoard) -> Result<()>,
    ) -> Result<CheckReport> {
        let pattern = &live_cells(pattern)?;
        let budget = self.budget.started();
        let step = &RefCell::new(step);
        let mixed_strides = false;
        self.compare(pattern, &budget, mixed_strides, &mut || {
            let mut board = SparseBoard::load(pattern, &self.limits, &mut Meter::new(&budget))?;
            Ok(Box::new(move |generations, rect, meter| {
                (0..generations).try_for_each(|_| step.borrow_mut()(&mut board))?;
                // Only the cells are compared, so any rule and generation will do.
                Pattern::from_tree(board.to_tree(Some(rect), meter)?, Rule::LIFE, Count::ZERO)
            }))
        })
    }

    /// Compares the dense board with an engine that takes single steps and, if `mixed_strides` is
    /// set, with a second one that takes longer strides. `new_engine` creates an engine at the
    /// first generation.
    fn compare<'a>(
        &self,
        pattern: &Pattern,
        budget: &Budget,
        mixed_strides: bool,
        new_engine: &mut dyn FnMut() -> Result<EngineUnderTest<'a>>,
    ) -> Result<CheckReport> {
        if self.generations == 0 {
            return Err(nothing_compared("no generations were asked for"));
        }
        let meter = &mut Meter::new(budget);
        let mut single_step_engine = new_engine()?;
        let mut long_stride_engine = if mixed_strides { Some(new_engine()?) } else { None };
        let region = self.choose_region(pattern)?;
        let mut reference = ReferenceBoard::new(pattern, region, &self.limits, meter)?;
        let mut report = CheckReport { region, generations: 0, cells: Count::ZERO, mismatch: None };
        let mut strides_done = 0;
        // The number of generations by which `long_stride_engine` is behind the dense board.
        let mut stride = 0;
        while report.generations < self.generations && report.mismatch.is_none() {
            reference.step(meter)?;
            report.generations += 1;
            stride += 1;
            // The *known* cells are those that nothing outside the region can have influenced.
            report.cells += &reference.known_area();
            report.mismatch = advance_and_compare(&mut single_step_engine, 1, &reference, meter)?;
            let is_last = report.generations == self.generations;
            let is_due =
                report.mismatch.is_none() && (is_last || stride == nth_stride(strides_done));
            if let Some(engine) = long_stride_engine.as_mut().filter(|_| is_due) {
                if let Some(long_failure) = advance_and_compare(engine, stride, &reference, meter)?
                {
                    // Free the memory of this run, and start again to narrow down the failure.
                    drop((single_step_engine, long_stride_engine, reference));
                    let mut reference = ReferenceBoard::new(pattern, region, &self.limits, meter)?;
                    let shorter_failure = find_shortest_failure(
                        new_engine,
                        strides_done,
                        stride,
                        &mut reference,
                        meter,
                    )?;
                    report.mismatch = shorter_failure.or(Some(long_failure));
                    break;
                }
                strides_done += 1;
                stride = 0;
            }
            meter.report_progress(|| (reference.generation(), reference.memory()));
        }
        Ok(report)
    }

    /// Returns the region that was set, or else the default one, clipped to the grid.
    fn choose_region(&self, pattern: &Pattern) -> Result<Rect> {
        let grid = *pattern.rule().grid();
        let wanted = match self.region {
            Some(region) => region,
            None if grid.is_finite() => grid.rect(),
            None => {
                // An empty pattern is treated as one cell at the origin.
                let bounding_box = pattern
                    .bounds()
                    .map_or(Ok(Point::default().into()), |bounds| bounds.to_rect())?;
                let grown = bounding_box.grown(self.generations.saturating_mul(2));
                // A side of 0 means that the grid is unbounded along that axis. Along a bounded
                // axis, take the grid's whole extent.
                let across = if grid.width == 0 { grown } else { Rect::ALL };
                let down = if grid.height == 0 { grown } else { Rect::ALL };
                Rect::from_corners((across.left(), down.top()), (across.right(), down.bottom()))
            }
        };
        wanted
            .intersection(grid.rect())
            .ok_or_else(|| nothing_compared("the region is outside the rule's grid"))
    }
}

/// Returns the part of `pattern` to check. The dense board has two states, so for a History or
/// Super pattern that is just the live cells.
fn live_cells(pattern: &Pattern) -> Result<Pattern> {
    let live = pattern.without_markings("checked")?;
    live.rule().require_two_states("the cross-check")?;
    Ok(live)
}

fn nth_stride(index: usize) -> u64 {
    STRIDES[index % STRIDES.len()]
}

/// Advances `engine` by `stride` generations, which must bring it to the generation of `reference`,
/// and returns their first difference.
fn advance_and_compare(
    engine: &mut EngineUnderTest<'_>,
    stride: u64,
    reference: &ReferenceBoard,
    meter: &mut Meter<'_>,
) -> Result<Option<Mismatch>> {
    reference.first_difference(&engine(stride, reference.known(), meter)?, stride, meter)
}

/// Retries a failed call of `stride` generations with each shorter stride, and returns the mismatch
/// of the shortest that also goes wrong. `reference` must be at the first generation.
///
/// The failed call came after `earlier_calls` correct ones. A fault may depend on those calls, so
/// each attempt repeats them on a new engine.
fn find_shortest_failure<'a>(
    new_engine: &mut dyn FnMut() -> Result<EngineUnderTest<'a>>,
    earlier_calls: usize,
    stride: u64,
    reference: &mut ReferenceBoard,
    meter: &mut Meter<'_>,
) -> Result<Option<Mismatch>> {
    let earlier_strides = || (0..earlier_calls).map(nth_stride);
    for _ in 0..earlier_strides().sum::<u64>() {
        reference.step(meter)?;
    }
    for shorter in 1..stride {
        reference.step(meter)?;
        let mut engine = new_engine()?;
        for earlier_stride in earlier_strides() {
            // The cells are not needed, so ask for the smallest rectangle.
            drop(engine(earlier_stride, Point::default().into(), meter)?);
        }
        if let Some(mismatch) = advance_and_compare(&mut engine, shorter, reference, meter)? {
            return Ok(Some(mismatch));
        }
    }
    Ok(None)
}

fn nothing_compared(why: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("nothing would be compared: {why}"))
}
