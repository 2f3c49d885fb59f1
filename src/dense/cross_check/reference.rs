//! The dense side of a cross-check: it steps the dense board, and compares an engine's cells with
//! it.
//!
//! The board is confined to a *region* of the plane, although a cell can be born just outside it.
//! Once a live cell is outside that region, the board's results are reliable only for an area that
//! shrinks in each generation. The cells of that area are the *known* cells, and only they are
//! compared.

use super::Mismatch;
use super::patches::{DensePatches, LOOK_UP_WORK};
use crate::base::{Count, Error, ErrorKind, Limits, Meter, Point, Rect, Result, Work};
use crate::dense::CELL_WORK;
use crate::pattern::Pattern;
use crate::rule::{Grid, Topology};

/// The work of looking up one cell in a pattern.
const PATTERN_WORK: Work = 100;

/// The fixed work of a generation, however few cells it has.
const GENERATION_WORK: Work = 1000;

/// The dense board, together with the part of the plane in which its results are exact.
pub(super) struct ReferenceBoard {
    board: DensePatches,
    grid: Grid,
    region: Rect,
    /// The known cells. This is [`Rect::ALL`] until a live cell is outside the region. After that,
    /// it is the part of the region that nothing outside can have influenced.
    known: Rect,
}

impl ReferenceBoard {
    pub(super) fn new(
        pattern: &Pattern,
        region: Rect,
        limits: &Limits,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let holds_all = pattern.bounds().is_none_or(|bounds| bounds.is_within(region));
        Ok(Self {
            board: DensePatches::new(pattern, region, limits, meter)?,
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
            self.known =
                self.still_known().ok_or_else(|| self.region_too_small("the whole region"))?;
        }
        Ok(())
    }

    /// Returns whether any live cell is outside the region.
    fn has_left_region(&self, meter: &mut Meter<'_>) -> Result<bool> {
        for cell in self.board.cells() {
            meter.spend(CELL_WORK)?;
            if !self.region.contains(cell) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the cells that are still known after one more generation, or `None` if there are
    /// none. The area loses a column or a row at each edge that borders unknown cells.
    fn still_known(&self) -> Option<Rect> {
        // Beyond an edge of a bounded plane there is only a wall of dead cells. Beyond an edge of
        // an unshifted torus lies the other end of the same row or column. So on these grids, an
        // area that spans the whole width or height borders no unknown cells along that axis.
        let is_straight = matches!(
            self.grid.topology,
            Topology::Plane | Topology::Torus { top_shift: 0, side_shift: 0 }
        );
        let known = self.known;
        // The columns and the rows that are lost at each edge, which is 0 or 1 of each.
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

    /// Returns the number of the region's cells that are known.
    pub(super) fn known_area(&self) -> Count {
        self.known.intersection(self.region).map_or(Count::ZERO, |known| known.area())
    }

    /// Returns the first known cell, in reading order, on which the board differs from `found`, the
    /// engine's cells. `stride` is the number of generations that the engine last advanced in one
    /// call. It is only copied into the result.
    ///
    /// # Errors
    /// If only part of the plane is known, and that part is empty both on the board and in `found`.
    /// Such agreement proves nothing, since an engine that had lost all its cells would pass.
    pub(super) fn first_difference(
        &self,
        found: &Pattern,
        stride: u64,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Mismatch>> {
        // The earliest difference so far: a cell, and whether it is alive on the board.
        let mut first = None;
        let mut note_difference = |difference: (Point, bool)| {
            first = Some(first.map_or(difference, |earliest| difference.min(earliest)));
        };
        // The number of cells that are alive both on the board and in `found`.
        let mut shared = 0;
        let mut is_live = self.board.live_cell_test();
        for cell in found.cells_in(self.known) {
            meter.spend(LOOK_UP_WORK)?;
            if is_live(cell) {
                shared += 1;
            } else {
                note_difference((cell, false));
            }
        }
        let expected = || self.board.cells().filter(|cell| self.known.contains(cell));
        let expected_count =
            expected().try_fold(0u64, |count, _| meter.spend(CELL_WORK).map(|()| count + 1))?;
        // If the counts agree, the engine lacks none of the board's cells.
        if expected_count != shared {
            for cell in expected() {
                meter.spend(PATTERN_WORK)?;
                if !found.contains(cell) {
                    note_difference((cell, true));
                }
            }
        }
        if first.is_none() && shared == 0 && self.known != Rect::ALL {
            return Err(self.region_too_small("every part of the region that is not empty"));
        }
        let generation = self.generation();
        Ok(first.map(|(cell, expected)| Mismatch { generation, cell, expected, stride }))
    }

    /// Returns the error for a region that is too small. `influenced` says how much of the region
    /// the cells outside it can have affected.
    fn region_too_small(&self, influenced: &str) -> Error {
        let cause = format!(
            "generation {} cannot be compared: there are live cells outside the region, and by \
             then they may have influenced {influenced}; give a larger region or fewer \
             generations",
            self.generation()
        );
        Error::new(ErrorKind::Invalid, cause)
    }
}
