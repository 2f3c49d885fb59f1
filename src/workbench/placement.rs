//! Where a part goes.

use std::fmt;

use super::{Workbench, off_grid};
use crate::base::{Coordinate, Count, Orientation, Result};
use crate::pattern::Pattern;

/// What is done to a part: it is advanced, then turned about the cell (0, 0), and then moved.
///
/// It prints as `DX,DY,ORIENTATION,PHASE`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Placement {
    phase: i64,
    orientation: Orientation,
    offset: (Coordinate, Coordinate),
}

impl Placement {
    /// It leaves a part as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the generations to advance by. A negative number rewinds a part that is only objects, such as the
    /// gliders of a synthesis.
    #[must_use]
    pub fn advanced(self, phase: i64) -> Self {
        Self { phase, ..self }
    }

    /// Sets the turn or flip.
    #[must_use]
    pub fn oriented(self, orientation: Orientation) -> Self {
        Self { orientation, ..self }
    }

    /// Sets the move, right and down.
    #[must_use]
    pub fn moved(self, dx: impl Into<Coordinate>, dy: impl Into<Coordinate>) -> Self {
        Self { offset: (dx.into(), dy.into()), ..self }
    }

    /// The generations to advance by.
    pub fn phase(&self) -> i64 {
        self.phase
    }

    /// The turn or flip.
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// The move, right and down.
    pub fn offset(&self) -> (Coordinate, Coordinate) {
        self.offset.clone()
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{},{},{}", self.offset.0, self.offset.1, self.orientation, self.phase)
    }
}

impl Workbench {
    /// A part in its place. It keeps its generation, but for the parity that a flashing background needs.
    ///
    /// # Errors
    /// If it ends outside its grid, a limit is passed or the budget runs out; or if it is to be rewound, and
    /// is not objects that could have come to where they are.
    pub fn place(&self, part: &Pattern, placement: &Placement) -> Result<Pattern> {
        let (bench, generations) = (self.started(), placement.phase.unsigned_abs());
        let in_phase = match placement.phase {
            0 => part.clone(),
            1.. => bench.advance(part, generations)?,
            _ => bench.analyzer().rewind(part, generations)?,
        };
        let (allowance, (dx, dy)) = (&bench.allowance(), placement.offset());
        allowance.poll(0)?;
        let placed = off_grid(&in_phase)?
            .oriented(placement.orientation, allowance)?
            .moved(dx, dy, allowance)?;
        let parity = Count::from(u8::from(part.rule().flashes() && generations % 2 == 1));
        placed.with_generation(part.generation() + parity).with_rule(part.rule())
    }
}
