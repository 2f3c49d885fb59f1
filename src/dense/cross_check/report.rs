//! The result of a cross-check, which compares an engine with the *dense board*: a simple reference
//! engine that stores every cell of a finite region.

use std::fmt;

use crate::base::{Count, Point, Rect};

/// What a [`CrossCheck`](super::CrossCheck) compared, and what it found.
///
/// ```
/// use sparselife::{CrossCheck, Pattern};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let report = CrossCheck::new(4).run(&glider)?;
/// assert_eq!(report.generations, 4);
/// assert!(report.mismatch.is_none());
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "a mismatch is in the report, and is not an error"]
pub struct CheckReport {
    /// The region that the dense board covered.
    pub region: Rect,
    /// The number of generations compared. This is the number requested, unless a mismatch ended
    /// the check early.
    pub generations: u64,
    /// The number of cells of the region that were compared, summed over those generations.
    pub cells: Count,
    /// The first difference, if there was one.
    pub mismatch: Option<Mismatch>,
}

/// The first cell, in reading order, of the first generation in which an engine was wrong.
///
/// ```
/// use sparselife::{CrossCheck, Pattern, Point, Rule};
///
/// // A stepper that does nothing misses the birth above the middle of a blinker.
/// let blinker = Pattern::from_cells(Rule::LIFE, [(0, 0), (1, 0), (2, 0)])?;
/// let report = CrossCheck::new(4).run_stepper(&blinker, |_| Ok(()))?;
/// let mismatch = report.mismatch.expect("the stepper is wrong");
/// assert!(mismatch.generation == 1);
/// assert_eq!((mismatch.cell, mismatch.expected), (Point::new(1, -1), true));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The generation in which the engine and the dense board differ.
    pub generation: Count,
    /// The cell on which they differ.
    pub cell: Point,
    /// Whether the cell is alive on the dense board.
    pub expected: bool,
    /// The number of generations that the engine advanced in the call that went wrong. It is 1,
    /// unless the mismatch appeared only with a longer [stride](super::CrossCheck::mixed_strides).
    pub stride: u64,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (dense, other) = if self.expected { ("alive", "dead") } else { ("dead", "alive") };
        let Self { generation, cell, stride, .. } = self;
        write!(
            formatter,
            "at generation {generation}, cell {cell} is {other}, but the dense board has it {dense}"
        )?;
        if *stride > 1 { write!(formatter, ", after a stride of {stride}") } else { Ok(()) }
    }
}
