//! What a cross-check found.

use std::fmt;

use crate::base::{Count, Point, Rect};

/// What a [`CrossCheck`](super::CrossCheck) compared, and what it found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "a mismatch is in the report, and is not an error"]
pub struct CheckReport {
    /// The cells that the dense board was allowed to hold.
    pub region: Rect,
    /// The generations compared: all that were asked for, unless a mismatch ended the check.
    pub generations: u64,
    /// The cells of the region that were compared, added up over those generations.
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
    /// The generations of the call that went wrong: 1, unless only a longer
    /// [stride](super::CrossCheck::mixed_strides) did.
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
