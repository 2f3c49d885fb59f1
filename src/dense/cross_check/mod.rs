//! Holding an engine to the dense board, cell for cell.

mod patches;
mod reference;
mod report;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use reference::Reference;
pub use report::{CheckReport, Mismatch};

use crate::base::{Budget, Count, Error, ErrorKind, Limits, Meter, Point, Rect, Result};
use crate::engine::{Engine, Stepper};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::sparse::SparseBoard;

/// Mixed strides are these, again and again: whole jumps and whole visits to tiles, and odd
/// lengths that leave the next to start from an awkward generation.
const STRIDES: [u64; 8] = [16, 7, 40, 3, 128, 21, 300, 1024];

/// What is checked. It advances by some generations, and gives its cells in a rectangle.
pub(crate) type Subject<'a> = Box<dyn FnMut(u64, Rect, &Meter<'_>) -> Result<Pattern> + 'a>;

/// Runs an engine beside the dense board, and finds the first cell on which they differ.
///
/// Every generation that is asked for is compared, or the check fails. By default the whole plane is
/// compared, and the dense board steps only the parts of it that are near live cells. A smaller
/// [`region`](Self::region) checks a part of a pattern that is too large for that.
///
/// It takes two-state rules, and the live cells of History and Super.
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
    mixed_strides: bool,
    limits: Limits,
    budget: Budget,
}

impl CrossCheck {
    /// A check of the sparse board over `generations`.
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

    /// Sets the cells that the dense board may hold. By default they are the whole of a finite grid,
    /// or else the pattern's bounds grown by twice the generations, which loses no cell.
    ///
    /// While the region holds every live cell, the whole plane is compared. From then on, only the
    /// cells that nothing outside it can have influenced are, which is one line fewer at each edge in
    /// each generation. The check fails if no live cell is left among those.
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Checks another engine in place of the sparse board.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Whether [`run`](Self::run) also checks a second copy of the engine, which advances up to 1,024
    /// generations in a call. Single steps never make a tree jump, or tiles take a whole stride,
    /// so by default it does.
    ///
    /// A mismatch is narrowed down to the shortest call, from the same start, that goes wrong.
    pub fn mixed_strides(self, mixed_strides: bool) -> Self {
        Self { mixed_strides, ..self }
    }

    /// Sets the limits, of which [`Limit::Cells`](crate::Limit::Cells) bounds the area that is stepped.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the time that the whole check may take, and the memory that each of its sides may.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Checks the subjects that `start` makes for the chosen engine.
    pub(crate) fn run_engine(
        &self,
        pattern: &Pattern,
        start: impl Fn(&Pattern, Engine, &Limits, &Budget) -> Result<Subject<'static>>,
    ) -> Result<CheckReport> {
        if self.engine == Engine::Dense {
            return Err(nothing_compared("the dense board would be checked against itself"));
        }
        let (pattern, budget) = (&live_cells(pattern)?, self.budget.started());
        self.compare(pattern, &budget, self.mixed_strides, &mut || {
            start(pattern, self.engine, &self.limits, &budget)
        })
    }

    /// Checks a stepper of your own: `step` must advance the board's cells by one generation.
    ///
    /// # Errors
    /// As for [`run`](Self::run), and whatever `step` returns.
    pub fn run_stepper(
        &self,
        pattern: &Pattern,
        step: impl FnMut(&mut SparseBoard) -> Result<()>,
    ) -> Result<CheckReport> {
        let pattern = &live_cells(pattern)?;
        let (budget, step) = (self.budget.started(), &RefCell::new(step));
        self.compare(pattern, &budget, false, &mut || {
            let mut board = SparseBoard::load(pattern, &self.limits, &mut Meter::new(&budget))?;
            Ok(Box::new(move |generations, rect, meter| {
                (0..generations).try_for_each(|_| step.borrow_mut()(&mut board))?;
                Pattern::from_tree(board.to_tree(Some(rect), meter)?, Rule::LIFE, Count::ZERO)
            }))
        })
    }

    /// Holds a subject that takes single steps to the dense board and, if `mixed`, one that strides.
    fn compare<'a>(
        &self,
        pattern: &Pattern,
        budget: &Budget,
        mixed: bool,
        new_subject: &mut dyn FnMut() -> Result<Subject<'a>>,
    ) -> Result<CheckReport> {
        if self.generations == 0 {
            return Err(nothing_compared("no generations were asked for"));
        }
        let meter = &mut Meter::new(budget);
        let (mut stepping, mut striding) =
            (new_subject()?, mixed.then(&mut *new_subject).transpose()?);
        let region = self.choose_region(pattern)?;
        let mut reference = Reference::new(pattern, region, &self.limits, meter)?;
        let mut report = CheckReport { region, generations: 0, cells: Count::ZERO, mismatch: None };
        // The strides that were right, and the generations of the next so far.
        let (mut strides, mut stride) = (0, 0);
        while report.generations < self.generations && report.mismatch.is_none() {
            reference.step(meter)?;
            (report.generations, stride) = (report.generations + 1, stride + 1);
            report.cells += &reference.known_area();
            report.mismatch = judge(&mut stepping, 1, &reference, meter)?;
            let is_last = report.generations == self.generations;
            let is_due = report.mismatch.is_none() && (is_last || stride == nth_stride(strides));
            if let Some(subject) = striding.as_mut().filter(|_| is_due) {
                if let Some(late) = judge(subject, stride, &reference, meter)? {
                    drop((stepping, striding, reference));
                    let mut reference = Reference::new(pattern, region, &self.limits, meter)?;
                    let early = narrow(new_subject, strides, stride, &mut reference, meter)?;
                    report.mismatch = early.or(Some(late));
                    break;
                }
                (strides, stride) = (strides + 1, 0);
            }
            meter.report(|| (reference.generation(), reference.memory()));
        }
        Ok(report)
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

/// The dense board has two states, so of a History or Super pattern only the live cells are checked.
fn live_cells(pattern: &Pattern) -> Result<Pattern> {
    let live = pattern.live_part("checked")?;
    live.rule().require_two_states("the cross-check")?;
    Ok(live)
}

fn nth_stride(index: usize) -> u64 {
    STRIDES[index % STRIDES.len()]
}

/// Advances `subject` by `stride`, to where `reference` is, and compares the two.
fn judge(
    subject: &mut Subject<'_>,
    stride: u64,
    reference: &Reference,
    meter: &mut Meter<'_>,
) -> Result<Option<Mismatch>> {
    reference.first_difference(&subject(stride, reference.known(), meter)?, stride, meter)
}

/// The mismatch of the shortest call that goes wrong in place of `stride`, which came after so many
/// `strides`. A fault may depend on the calls before, so each try makes them all again.
fn narrow<'a>(
    new_subject: &mut dyn FnMut() -> Result<Subject<'a>>,
    strides: usize,
    stride: u64,
    reference: &mut Reference,
    meter: &mut Meter<'_>,
) -> Result<Option<Mismatch>> {
    let earlier = || (0..strides).map(nth_stride);
    (0..earlier().sum::<u64>()).try_for_each(|_| reference.step(meter))?;
    for shorter in 1..stride {
        reference.step(meter)?;
        let mut subject = new_subject()?;
        earlier()
            .try_for_each(|stride| subject(stride, Point::default().into(), meter).map(drop))?;
        if let Some(mismatch) = judge(&mut subject, shorter, reference, meter)? {
            return Ok(Some(mismatch));
        }
    }
    Ok(None)
}

fn nothing_compared(why: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("nothing would be compared: {why}"))
}
