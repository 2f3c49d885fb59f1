//! How far an analysis may go, and the means that it has.

use super::report::{Cutoff, Undecided};
use crate::base::{
    Allowance, Bounds, Budget, Count, Error, ErrorKind, Limits, Meter, Point, Rect, Result, Work,
    out_of_memory,
};
use crate::pattern::Pattern;
use crate::pattern::tree::{Tree, for_each_run};
use crate::rule::Rule;
use crate::universe::{Universe, UniverseBuilder};

/// An analysis holds each cell that it lists in up to five lists, each with a number beside it.
const BYTES_PER_CELL: u64 = 5 * size_of::<(Point, usize)>() as u64;

/// Lists of cells start within this distance of the origin.
pub(super) const EXTENT: i64 = 1 << 60;

/// The cost of listing one cell.
const LISTING_WORK: Work = 10;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) generations: u64,
    /// Whether the caller has set `generations`.
    pub(crate) are_generations_chosen: bool,
    pub(crate) growth: u64,
    pub(crate) limits: Limits,
    pub(crate) budget: Budget,
    pub(crate) engines: UniverseBuilder,
}

impl Settings {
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

    /// These settings for one call, which has up to two universes at a time and its own tables.
    pub(super) fn started(&self) -> Self {
        Self { budget: self.budget.started().shared_by(3), ..self.clone() }
    }

    pub(crate) fn universe(&self, pattern: &Pattern) -> Result<Universe> {
        let builder = self.engines.clone().limits(self.limits.clone()).budget(self.budget.clone());
        builder.build(pattern)
    }

    pub(crate) fn meter(&self) -> Meter<'_> {
        Meter::new(&self.budget)
    }

    pub(super) fn allowance(&self) -> Allowance {
        self.meter().allowance(&self.limits)
    }

    pub(crate) fn snapshot(&self, universe: &Universe) -> Result<Pattern> {
        universe.snapshot(None, &self.meter())
    }

    /// The pattern of `cells`, which the limits have already bounded.
    pub(crate) fn pattern(
        &self,
        rule: Rule,
        cells: Vec<Point>,
        generation: Count,
    ) -> Result<Pattern> {
        let tree = Tree::from_cells(cells, &self.meter().allowance(&Limits::none()))?;
        Pattern::from_tree(tree, rule, generation)
    }

    /// If `pattern` is far from the origin, a copy of it there and its old bounds.
    pub(crate) fn bring_near(
        &self,
        pattern: &Pattern,
        done: &str,
    ) -> Result<Option<(Pattern, Bounds)>> {
        let Some(bounds) = pattern.bounds().filter(|it| !it.is_within(near_the_origin())) else {
            return Ok(None);
        };
        if bounds.width > EXTENT || bounds.height > EXTENT {
            let cause = format!("a pattern more than 2^60 cells across cannot be {done}");
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        Ok(Some((pattern.moved_to_origin(&self.allowance())?, bounds)))
    }

    /// The population past which `pattern` has grown too much.
    pub(super) fn most_cells(&self, pattern: &Pattern) -> Count {
        pattern.population() + self.growth
    }

    /// The cells of `pattern`, which must lie within `i64`, in reading order.
    pub(crate) fn list(&self, pattern: &Pattern, meter: &mut Meter) -> Result<Vec<Point>> {
        let population = pattern.expandable_population(&self.limits)?;
        meter.need_room_for(population.saturating_mul(BYTES_PER_CELL))?;
        meter.spend(LISTING_WORK)?;
        let mut cells = Vec::new();
        let length = usize::try_from(population).map_err(out_of_memory)?;
        cells.try_reserve_exact(length).map_err(out_of_memory)?;
        for_each_run(pattern.tree(), Rect::ALL, &mut |run| {
            let [x, y] = [run.column, run.row].map(|line| i64::MIN.wrapping_add_unsigned(line));
            (0..run.length as i64).try_for_each(|step| {
                cells.push(Point::new(x + step, y));
                meter.spend(LISTING_WORK)
            })
        })?;
        Ok(cells)
    }
}

/// Where lists of cells may start.
pub(super) fn near_the_origin() -> Rect {
    Rect::from_corners((-EXTENT, -EXTENT), (EXTENT, EXTENT))
}

/// The width and the height of the live cells together, or `u64::MAX` if that is more.
pub(super) fn span(pattern: &Pattern) -> u64 {
    pattern.bounds().map_or(0, |bounds| (bounds.width + bounds.height).saturating_u64())
}

/// Where a run that began with `start` was given up.
pub(super) fn undecided(cutoff: Cutoff, start: &Pattern, universe: &Universe) -> Undecided {
    let generations = universe.generation().checked_sub(&start.generation()).unwrap_or_default();
    Undecided { cutoff, generations, population: universe.population() }
}
