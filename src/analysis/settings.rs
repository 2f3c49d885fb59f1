//! The limits of an analysis, and helpers that build universes, patterns and lists of cells within
//! them. To *list* a pattern is to turn it into a list of cells with `i64` coordinates.
//!
//! An [`Analyzer`](super::Analyzer) is a public wrapper around these settings. The census uses them
//! directly.

use super::report::{Cutoff, Undecided};
use crate::base::{
    Allowance, Bounds, Budget, Count, Error, ErrorKind, Limits, Meter, Point, Rect, Result, Work,
    out_of_memory,
};
use crate::pattern::Pattern;
use crate::pattern::tree::{Tree, for_each_run};
use crate::rule::Rule;
use crate::universe::{Universe, UniverseBuilder};

/// The memory for each listed cell. An analysis may hold a cell in five lists at once, each of
/// which pairs it with an index.
const BYTES_PER_CELL: u64 = 5 * size_of::<(Point, usize)>() as u64;

/// The farthest from the origin that a cell may be when it is first listed. That leaves ships space
/// to travel within `i64`.
pub(super) const MAX_EXTENT: i64 = 1 << 60;

/// The cost of listing one cell.
const LISTING_WORK: Work = 10;

/// The limits, the budget and the engine options of an analysis.
#[derive(Clone, Debug)]
pub(crate) struct AnalysisSettings {
    /// The generation limit.
    pub(crate) generations: u64,
    /// Whether the user has set `generations`. If not, `describe` applies lower limits of its own.
    pub(crate) are_generations_chosen: bool,
    /// The most cells that a pattern may gain over its starting population.
    pub(crate) growth: u64,
    pub(crate) limits: Limits,
    pub(crate) budget: Budget,
    /// The options for each universe that the analysis runs, such as the number of threads.
    pub(crate) engines: UniverseBuilder,
}

impl AnalysisSettings {
    pub(crate) fn new() -> Self {
        Self {
            generations: 1_000_000,
            are_generations_chosen: false,
            growth: 1_000_000,
            limits: Limits::new(),
            budget: Budget::new(),
            engines: Universe::builder(),
        }
    }

    /// Returns the settings for one analysis. This starts the budget's clock, and splits its memory
    /// cap into three equal shares: one for each of the two universes that an analysis may hold at
    /// once, and one for its own tables.
    pub(super) fn started(&self) -> Self {
        Self { budget: self.budget.started().shared_by(3), ..self.clone() }
    }

    /// Builds a universe that starts from `pattern`.
    pub(crate) fn universe(&self, pattern: &Pattern) -> Result<Universe> {
        let builder = self.engines.clone().limits(self.limits.clone()).budget(self.budget.clone());
        builder.build(pattern)
    }

    pub(crate) fn meter(&self) -> Meter<'_> {
        Meter::new(&self.budget)
    }

    /// Returns the limits that apply to building one tree.
    pub(super) fn allowance(&self) -> Allowance {
        self.meter().allowance(&self.limits)
    }

    /// Returns the current generation of `universe` as a pattern.
    pub(crate) fn snapshot(&self, universe: &Universe) -> Result<Pattern> {
        universe.snapshot(None, &self.meter())
    }

    /// Builds a pattern from `cells`. The size limits are not applied, because the list of cells is
    /// already within them.
    pub(crate) fn pattern(
        &self,
        rule: Rule,
        cells: Vec<Point>,
        generation: Count,
    ) -> Result<Pattern> {
        let tree = Tree::from_cells(cells, &self.meter().allowance(&Limits::none()))?;
        Pattern::from_tree(tree, rule, generation)
    }

    /// Moves a pattern to the origin if it is too far away to be listed. Returns the moved copy and
    /// the original bounding box, or `None` if no move is needed.
    ///
    /// Fails if the pattern is too wide or tall. `action` names the analysis in the error message,
    /// as in "cannot be settled".
    pub(crate) fn moved_near_origin(
        &self,
        pattern: &Pattern,
        action: &str,
    ) -> Result<Option<(Pattern, Bounds)>> {
        let Some(bounds) = pattern.bounds().filter(|bounds| !bounds.is_within(listable_area()))
        else {
            return Ok(None);
        };
        if bounds.width > MAX_EXTENT || bounds.height > MAX_EXTENT {
            let cause = format!("a pattern more than 2^60 cells across cannot be {action}");
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        Ok(Some((pattern.moved_to_origin(&self.allowance())?, bounds)))
    }

    /// Returns the highest population that a run from `pattern` may reach within the growth limit.
    pub(super) fn max_population(&self, pattern: &Pattern) -> Count {
        pattern.population() + self.growth
    }

    /// Returns the cells of `pattern` in reading order. They must lie within `i64`.
    pub(crate) fn list_cells(&self, pattern: &Pattern, meter: &mut Meter) -> Result<Vec<Point>> {
        let population = pattern.population_within_limit(&self.limits)?;
        meter.require_memory(population.saturating_mul(BYTES_PER_CELL))?;
        meter.spend(LISTING_WORK)?;
        let mut cells = Vec::new();
        let length = usize::try_from(population).map_err(out_of_memory)?;
        cells.try_reserve_exact(length).map_err(out_of_memory)?;
        for_each_run(pattern.tree(), Rect::ALL, &mut |run| {
            // A run's position is counted from the corner of `Rect::ALL`, which is at `i64::MIN`.
            let [x, y] = [run.column, run.row].map(|offset| i64::MIN.wrapping_add_unsigned(offset));
            for dx in 0..run.length as i64 {
                cells.push(Point::new(x + dx, y));
                meter.spend(LISTING_WORK)?;
            }
            Ok(())
        })?;
        Ok(cells)
    }
}

/// Returns the area that a pattern must lie in to be listed and stepped without being moved.
pub(super) fn listable_area() -> Rect {
    Rect::from_corners((-MAX_EXTENT, -MAX_EXTENT), (MAX_EXTENT, MAX_EXTENT))
}

/// Returns the width plus the height of the bounding box, saturating at `u64::MAX`.
pub(super) fn width_plus_height(pattern: &Pattern) -> u64 {
    pattern.bounds().map_or(0, |bounds| (bounds.width + bounds.height).saturating_u64())
}

/// Builds the report for a run from `start` that gave up at the current generation of `universe`.
pub(super) fn undecided(cutoff: Cutoff, start: &Pattern, universe: &Universe) -> Undecided {
    // The universe began at `start`, so the subtraction cannot fail.
    let generations = universe.generation().checked_sub(&start.generation()).unwrap_or_default();
    Undecided { cutoff, generations, population: universe.population() }
}
