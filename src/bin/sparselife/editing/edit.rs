//! The changes that a user can make to one generation.

use sparselife::{
    Budget, Coordinate, Count, Limits, Orientation, Pattern, Point, Rect, Result, Rule,
    SetOperation, Universe,
};

/// Makes a universe of a pattern.
pub(super) type Build = Box<dyn Fn(Pattern, Budget) -> Result<Universe> + Send>;

/// The same edit of the same cells always has the same result, so it can be made again after going back.
#[derive(Debug)]
pub(crate) enum Edit {
    /// Gives cells states, in order.
    Draw(Vec<(Point, u8)>),
    Clear(Rect),
    /// Adds cells where they lie. If there are no others, their rule becomes the pattern's.
    Paste(Pattern),
    /// Turns the cells of `area`, and puts them down with the top left of the turned area at `corner`. With an
    /// `overlap`, only its upper cells move.
    Move {
        area: Rect,
        orientation: Orientation,
        corner: Point,
        overlap: Option<Box<Overlap>>,
    },
    /// Replaces the cells of `area` by a soup.
    Fill {
        area: Rect,
        density: f64,
        seed: u64,
    },
    /// Runs the cells of an area by themselves. Those that leave the area are kept.
    Advance(Rect, Count),
    Rule(Rule),
}

/// Cells that were put down over others. If they are moved on at once, the others stay behind.
#[derive(Clone, Debug)]
pub(crate) struct Overlap {
    upper: Pattern,
    lower: Pattern,
}

/// Where an edit put cells down.
pub(super) struct Landing {
    pub(super) area: Rect,
    /// It is `None` if the area had no other cells.
    pub(super) overlap: Option<Box<Overlap>>,
}

impl Edit {
    /// After an error, part of the edit may have been made.
    pub(super) fn apply(
        &self,
        universe: &mut Universe,
        build: &Build,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Option<Landing>> {
        let rule = universe.rule();
        match *self {
            Self::Draw(ref cells) => universe.set_states(cells.iter().copied())?,
            Self::Clear(area) => universe.clear(area)?,
            Self::Rule(ref rule) => {
                *universe = build(universe.to_pattern()?.with_rule(rule.clone())?, budget.clone())?;
            }
            Self::Fill { area, density, seed } => {
                let soup = Pattern::soup_with(rule, area, density, seed, limits)?;
                universe.clear(area)?;
                universe
                    .paste(&soup.with_generation(universe.generation()), SetOperation::Union)?;
            }
            Self::Paste(ref cells) => {
                if cells.rule() != rule && universe.occupied_bounds().is_none() {
                    Self::Rule(cells.rule()).apply(universe, build, limits, budget)?;
                }
                return put_down(universe, cells, rect_around(cells));
            }
            Self::Move { area, orientation, corner, ref overlap } => {
                let cells = match overlap {
                    Some(overlap) => overlap.upper.clone(),
                    None => universe.to_pattern_in(area)?,
                };
                universe.clear(area)?;
                if let Some(overlap) = overlap {
                    universe.paste(&overlap.lower, SetOperation::Union)?;
                }
                let turned = |cells: &Pattern| turned_to(cells, area, orientation, corner, limits);
                let new_area = rect_around(&turned(&corners_of(area)?)?);
                return put_down(universe, &turned(&on_plane(&cells)?)?.with_rule(rule)?, new_area);
            }
            Self::Advance(area, ref generations) => {
                let mut alone = build(universe.to_pattern_in(area)?, budget.clone())?;
                alone.advance(generations)?;
                // Under a flashing background, the cells can join the others only in the same phase.
                if rule.has_live_background(alone.generation())
                    != rule.has_live_background(universe.generation())
                {
                    alone.advance(1)?;
                }
                let cells = alone.to_pattern()?;
                universe.clear(area)?;
                universe.paste(&cells, SetOperation::Union)?;
                return Ok(rect_around(&cells).map(|area| Landing { area, overlap: None }));
            }
        }
        Ok(None)
    }
}

/// Adds `cells`, which lie within `area`, to those of `universe`.
fn put_down(
    universe: &mut Universe,
    cells: &Pattern,
    area: Option<Rect>,
) -> Result<Option<Landing>> {
    let lower = area.map(|area| universe.to_pattern_in(area)).transpose()?;
    let lower = lower.filter(|lower| lower.occupied_bounds().is_some());
    universe.paste(cells, SetOperation::Union)?;
    let overlap = lower.map(|lower| Box::new(Overlap { upper: cells.clone(), lower }));
    Ok(area.map(|area| Landing { area, overlap }))
}

/// Two opposite corners, as cells. They show where an area goes, even if no cell is near its edges.
fn corners_of(area: Rect) -> Result<Pattern> {
    Pattern::from_cells(Rule::LIFE, [(area.left(), area.top()), (area.right(), area.bottom())])
}

fn rect_around(cells: &Pattern) -> Option<Rect> {
    cells.occupied_bounds()?.to_rect().ok()
}

/// The same cells with no bounded grid, so that they can be moved anywhere.
pub(crate) fn on_plane(cells: &Pattern) -> Result<Pattern> {
    cells.with_rule(cells.rule().without_grid())
}

/// Turns `cells` with the `area` that they are in, and moves them so that the area's top left is at `corner`.
fn turned_to(
    cells: &Pattern,
    area: Rect,
    orientation: Orientation,
    corner: Point,
    limits: &Limits,
) -> Result<Pattern> {
    let turned_ends = corners_of(area)?.orient(orientation)?.bounds();
    let (left, top) = turned_ends.map(|bounds| (bounds.x, bounds.y)).unwrap_or_default();
    let dx = Coordinate::from(corner.x) - left;
    let dy = Coordinate::from(corner.y) - top;
    cells.orient_with(orientation, limits)?.translate_with(dx, dy, limits)
}
