//! [`Placement`], which describes how to advance, orient and move a *part* (a pattern that goes
//! into a larger one), and the method that applies it.

use std::fmt;

use super::{Workbench, check_budget, on_plane};
use crate::base::{Coordinate, Count, Orientation, Result};
use crate::pattern::Pattern;

/// A transformation of a part. The part is advanced, then rotated or flipped about the cell (0, 0),
/// and then moved. [`Workbench::place`] applies it.
///
/// It prints as `DX,DY,ORIENTATION,PHASE`.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::workbench::{Placement, Workbench};
///
/// // A glider travels one cell right and one down in 4 generations. Moving it back undoes that.
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let placement = Placement::new().advanced(4).moved(-1, -1);
/// assert_eq!(Workbench::new().place(&glider, &placement)?, glider);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Placement {
    phase: i64,
    orientation: Orientation,
    offset: (Coordinate, Coordinate),
}

impl Placement {
    /// Creates a placement that leaves a part unchanged.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the generations to advance by. A negative number rewinds the part, which must then
    /// consist only of still lifes, oscillators and ships, such as the gliders of a synthesis.
    #[must_use]
    pub fn advanced(self, phase: i64) -> Self {
        Self { phase, ..self }
    }

    /// Sets the rotation or flip.
    #[must_use]
    pub fn oriented(self, orientation: Orientation) -> Self {
        Self { orientation, ..self }
    }

    /// Sets the distance to move, right and down.
    #[must_use]
    pub fn moved(self, dx: impl Into<Coordinate>, dy: impl Into<Coordinate>) -> Self {
        Self { offset: (dx.into(), dy.into()), ..self }
    }

    /// Returns the generations to advance by.
    pub fn phase(&self) -> i64 {
        self.phase
    }

    /// Returns the rotation or flip.
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// Returns the distance to move, right and down.
    pub fn offset(&self) -> (Coordinate, Coordinate) {
        self.offset.clone()
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { phase, orientation, offset: (dx, dy) } = self;
        write!(formatter, "{dx},{dy},{orientation},{phase}")
    }
}

impl Workbench {
    /// Returns `part` transformed by `placement`. See [`Placement`] for an example.
    ///
    /// The result keeps the part's generation number. The exception is a rule whose background is
    /// alive in odd generations only (B0 without S8). There, advancing or rewinding by an odd
    /// number adds 1 to the generation number, so that the background matches the cells.
    ///
    /// # Errors
    /// If the result is outside its grid, a limit is exceeded or the budget runs out. Also if the
    /// part is to be rewound, and does not consist of objects that could have reached their
    /// positions without interacting.
    pub fn place(&self, part: &Pattern, placement: &Placement) -> Result<Pattern> {
        let bench = self.started();
        let generations = placement.phase.unsigned_abs();
        let in_phase = match placement.phase {
            0 => part.clone(),
            1.. => bench.advance(part, generations)?,
            _ => bench.analyzer().rewind(part, generations)?,
        };
        let allowance = &bench.allowance();
        let (dx, dy) = placement.offset();
        check_budget(allowance)?;
        let placed = on_plane(&in_phase)?
            .oriented(placement.orientation, allowance)?
            .moved(dx, dy, allowance)?;
        let flips_background = part.rule().has_alternating_background() && generations % 2 == 1;
        let generation = part.generation() + Count::from(u8::from(flips_background));
        placed.with_generation(generation).with_rule(part.rule())
    }
}
