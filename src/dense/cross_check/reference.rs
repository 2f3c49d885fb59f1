//! The dense board's side of a cross-check: which cells it can vouch for, and how they compare.

use super::Mismatch;
use super::patches::{LOOK_UP_WORK, Patches};
use crate::base::{Count, Error, ErrorKind, Limits, Meter, Rect, Result, Work};
use crate::dense::CELL_WORK;
use crate::pattern::Pattern;
use crate::rule::{Grid, Topology};

/// The cost of looking for one cell in a pattern.
const PATTERN_WORK: Work = 100;

/// The cost of a generation, however few cells it has.
const GENERATION_WORK: Work = 1000;

/// The dense board, and the part of the plane for which it is exact.
pub(super) struct Reference {
    board: Patches,
    grid: Grid,
    region: Rect,
    /// The cells whose states are known: [`Rect::ALL`] until a live cell is outside the region, and
    /// then the part of the region that nothing outside it can have influenced.
    known: Rect,
}

impl Reference {
    pub(super) fn new(
        pattern: &Pattern,
        region: Rect,
        limits: &Limits,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let holds_all = pattern.bounds().is_none_or(|cells| cells.is_within(region));
        Ok(Self {
            board: Patches::new(pattern, region, limits, meter)?,
            grid: *pattern.rule().grid(),
            region,
            known: if holds_all { Rect::ALL } else { region },
        })
    }

    /// Advances by one generation.
    ///
    /// # Errors
    /// If no cell would be known in that generation.
    pub(super) fn step(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        meter.spend(GENERATION_WORK)?;
        if self.known == Rect::ALL && self.has_left_region(meter)? {
            self.known = self.region;
        }
        self.board.step(self.known, meter)?;
        if self.known != Rect::ALL {
            self.known = self.still_known().ok_or_else(|| self.region_too_small("all of it"))?;
        }
        Ok(())
    }

    fn has_left_region(&self, meter: &mut Meter<'_>) -> Result<bool> {
        for cell in self.board.cells() {
            meter.spend(CELL_WORK)?;
            if !self.region.contains(cell) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The known cells, less one line at each edge beyond which there are unknown ones.
    fn still_known(&self) -> Option<Rect> {
        // Only these grids' edges lead each row and each column to nothing but itself.
        let is_straight = matches!(
            self.grid.topology,
            Topology::Plane | Topology::Torus { top_shift: 0, side_shift: 0 }
        );
        let known = self.known;
        let [dx, dy] = [(known.width(), self.grid.width), (known.height(), self.grid.height)]
            .map(|(side, grid_side)| i64::from(!is_straight || side != grid_side.into()));
        (known.width() > 2 * dx as u128 && known.height() > 2 * dy as u128).then(|| {
            Rect::from_corners(
                (known.left() + dx, known.top() + dy),
                (known.right() - dx, known.bottom() - dy),
            )
        })
    }

    pub(super) fn generation(&self) -> Count {
        self.board.generation()
    }

    pub(super) fn memory(&self) -> u64 {
        self.board.memory()
    }

    pub(super) fn known(&self) -> Rect {
        self.known
    }

    /// How many of the region's cells are known.
    pub(super) fn known_area(&self) -> Count {
        self.known.intersection(self.region).map_or(Count::ZERO, |known| known.area())
    }

    /// The first known cell on which the board and `found` differ, after a call of `stride`.
    ///
    /// # Errors
    /// If they agree only in that a part of the plane is empty, as it would be for an engine that
    /// had lost all its cells.
    pub(super) fn first_difference(
        &self,
        found: &Pattern,
        stride: u64,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Mismatch>> {
        let (mut first, mut shared) = (None, 0);
        let mut is_live = self.board.look_up();
        for cell in found.cells_in(self.known) {
            meter.spend(LOOK_UP_WORK)?;
            if is_live(cell) {
                shared += 1;
            } else {
                first = first.into_iter().chain([(cell, false)]).min();
            }
        }
        let expected = || self.board.cells().filter(|cell| self.known.contains(cell));
        if expected().try_fold(0u64, |count, _| meter.spend(CELL_WORK).map(|()| count + 1))?
            != shared
        {
            for cell in expected() {
                meter.spend(PATTERN_WORK)?;
                if !found.contains(cell) {
                    first = first.into_iter().chain([(cell, true)]).min();
                }
            }
        }
        if first.is_none() && shared == 0 && self.known != Rect::ALL {
            return Err(self.region_too_small("all of it but empty space"));
        }
        let generation = self.generation();
        Ok(first.map(|(cell, expected)| Mismatch { generation, cell, expected, stride }))
    }

    fn region_too_small(&self, influenced: &str) -> Error {
        let cause = format!(
            "generation {} cannot be compared: there are live cells outside the region, and by \
             then they can have influenced {influenced}; give a larger region or fewer generations",
            self.generation()
        );
        Error::new(ErrorKind::Invalid, cause)
    }
}
