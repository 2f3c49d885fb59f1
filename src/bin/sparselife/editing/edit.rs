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
    /// Turns the cells of `area`, and puts them down with the top left of the turned area at `corner`.
    Move {
        area: Rect,
        orientation: Orientation,
        corner: Point,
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

impl Edit {
    /// Returns a rectangle that holds the cells which were put down, if there is one. After an error, part of the
    /// edit may have been made.
    pub(super) fn apply(
        &self,
        universe: &mut Universe,
        build: &Build,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Option<Rect>> {
        let rule = universe.rule();
        let (area, cells) = match *self {
            Self::Draw(ref cells) => {
                return universe.set_states(cells.iter().copied()).map(|()| None);
            }
            Self::Clear(area) => return universe.clear(area).map(|()| None),
            Self::Rule(ref rule) => {
                *universe = build(universe.to_pattern()?.with_rule(rule.clone())?, budget.clone())?;
                return Ok(None);
            }
            Self::Paste(ref cells) => {
                if cells.rule() != rule && universe.occupied_bounds().is_none() {
                    Self::Rule(cells.rule()).apply(universe, build, limits, budget)?;
                }
                universe.paste(cells, SetOperation::Union)?;
                return Ok(rect_around(cells));
            }
            Self::Move { area, orientation, corner } => {
                let cells = on_plane(&universe.to_pattern_in(area)?)?;
                (area, turned_to(&cells, area, orientation, corner, limits)?.with_rule(rule)?)
            }
            Self::Fill { area, density, seed } => {
                let soup = Pattern::soup_with(rule, area, density, seed, limits)?;
                (area, soup.with_generation(universe.generation()))
            }
            Self::Advance(area, ref generations) => {
                let mut alone = build(universe.to_pattern_in(area)?, budget.clone())?;
                alone.advance(generations)?;
                (area, alone.to_pattern()?)
            }
        };
        universe.clear(area)?;
        universe.paste(&cells, SetOperation::Union)?;
        Ok(rect_around(&cells))
    }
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
    // The area's own corners show where it goes, even if no cell is near its edges.
    let ends = [(area.left(), area.top()), (area.right(), area.bottom())];
    let turned_ends = Pattern::from_cells(Rule::LIFE, ends)?.orient(orientation)?.bounds();
    let (left, top) = turned_ends.map(|bounds| (bounds.x, bounds.y)).unwrap_or_default();
    let dx = Coordinate::from(corner.x) - left;
    let dy = Coordinate::from(corner.y) - top;
    cells.orient_with(orientation, limits)?.translate_with(dx, dy, limits)
}
