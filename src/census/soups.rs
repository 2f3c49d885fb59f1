//! Supplies the cells of each *soup* (starting pattern) of a census search, by the soup's number.
//! In a *seeded* search the cells are generated from the census's seed. Otherwise they come from a
//! pattern that the caller gave.

use super::SoupSpec;
use super::classifier::MAX_POPULATION;
use crate::analysis::settings::AnalysisSettings;
use crate::base::{Count, Point, Rect, Result};
use crate::pattern::Pattern;

/// A given pattern that is wider or taller than this is not run, and its outcome is recorded as
/// undecided. That keeps every position well within `i64`.
const MAX_PATTERN_SIDE: u64 = 1 << 40;

/// Looks up or generates the soup for each number.
pub(super) struct SoupSource<'a> {
    pub(super) spec: &'a SoupSpec,
    /// The caller's patterns with their numbers, sorted by number. It is empty in a seeded search.
    pub(super) given: &'a [(u64, Pattern)],
}

/// The cells that a worker starts a soup from.
#[derive(Default)]
pub(super) struct InitialCells {
    /// The live cells, centered on the origin. If the rule steps differently in even and odd
    /// generations (as some B0 rules do), they are from an even generation.
    pub(super) cells: Vec<Point>,
    /// The generations (0 or 1) that the soup was advanced to reach an even one.
    pub(super) generations: u64,
    /// How far the cells of a given pattern extend from their center. It is 0 for a seeded soup,
    /// which is too small for this to matter.
    pub(super) radius: u64,
}

impl SoupSource<'_> {
    /// Returns the caller's pattern with this number, or `None` in a seeded search.
    fn given(&self, soup: u64) -> Option<&Pattern> {
        let index = self.given.binary_search_by_key(&soup, |&(number, _)| number).ok()?;
        let (_, pattern) = &self.given[index];
        Some(pattern)
    }

    /// Returns a soup as a pattern. A given pattern that is far from the origin is moved to the
    /// origin.
    pub(super) fn pattern(&self, soup: u64, settings: &AnalysisSettings) -> Result<Pattern> {
        let Some(pattern) = self.given(soup) else {
            let cells = self.spec.centered_cells(soup);
            return settings.pattern(self.spec.rule.clone(), cells, Count::ZERO);
        };
        // "counted" goes into an error message, as in "cannot be counted".
        let moved = settings.moved_near_origin(pattern, "counted")?;
        Ok(moved.map_or_else(|| pattern.clone(), |(moved_pattern, _old_bounds)| moved_pattern))
    }

    /// Returns the rows of a soup if it is a 16x16 square made from the seed, with no symmetry.
    /// Rows are much faster to make and to put on a board than a list of cells.
    pub(super) fn square_rows(&self, soup: u64) -> Option<[u16; 16]> {
        let spec = self.spec;
        if !self.given.is_empty() {
            return None;
        }
        spec.symmetry.square_rows(&spec.id(soup), spec.order)
    }

    /// Returns the cells to start a soup from, or `None` if it is too large to run.
    pub(super) fn initial_cells(
        &self,
        soup: u64,
        settings: &AnalysisSettings,
    ) -> Result<Option<InitialCells>> {
        let Some(pattern) = self.given(soup) else {
            let cells = self.spec.centered_cells(soup);
            return Ok(Some(InitialCells { cells, generations: 0, radius: 0 }));
        };
        let is_too_wide = pattern.bounds().is_some_and(|bounds| {
            bounds.width > MAX_PATTERN_SIDE || bounds.height > MAX_PATTERN_SIDE
        });
        if is_too_wide || pattern.population() > MAX_POPULATION {
            return Ok(None);
        }
        let mut pattern = self.pattern(soup, settings)?;
        let generations =
            u64::from(pattern.rule().depends_on_parity() && pattern.generation().is_odd());
        if generations > 0 {
            let mut universe = settings.universe(&pattern)?;
            universe.advance(generations)?;
            pattern = settings.snapshot(&universe)?;
        }
        let mut cells = settings.list_cells(&pattern, &mut settings.meter())?;
        let Some(bounds) = Rect::bounding_box_of(cells.iter().copied()) else {
            return Ok(Some(InitialCells { cells, generations, radius: 0 }));
        };
        let middle_x = bounds.left().midpoint(bounds.right());
        let middle_y = bounds.top().midpoint(bounds.bottom());
        for cell in &mut cells {
            *cell = Point::new(cell.x - middle_x, cell.y - middle_y);
        }
        let radius = (bounds.width().max(bounds.height()) / 2) as u64;
        Ok(Some(InitialCells { cells, generations, radius }))
    }
}
