//! The edits that a user can make to one generation of a pattern, and how each is applied to a
//! `Universe`. The `timeline` module records these edits in order to undo and redo them.

use sparselife::{
    Budget, Coordinate, Count, Limits, Orientation, Pattern, Point, Rect, Result, Rule,
    SetOperation, Universe,
};

/// A function that builds a universe from a pattern, with the user's engine options.
pub(super) type UniverseFactory = Box<dyn Fn(Pattern, Budget) -> Result<Universe> + Send>;

/// One change to the cells or the rule.
///
/// Edits are deterministic: the same edit of the same cells always gives the same result. The
/// timeline relies on that when it replays them.
#[derive(Debug)]
pub(crate) enum PatternEdit {
    /// Sets each cell to the given state, in order.
    Draw(Vec<(Point, u8)>),
    /// Erases all cells in the rectangle.
    Clear(Rect),
    /// Adds the pattern's cells at their own coordinates. If the universe is empty, it also takes
    /// the pattern's rule.
    Paste(Pattern),
    /// Rotates or flips the cells of `area`, and places them so that the transformed area has its
    /// top left at `corner`. If there is an `overlap`, only its `placed` cells move, and its
    /// `existing` cells stay.
    Move { area: Rect, orientation: Orientation, corner: Point, overlap: Option<Box<Overlap>> },
    /// Replaces the cells of `area` with a random soup.
    Fill { area: Rect, density: f64, seed: u64 },
    /// Advances the cells of an area by a number of generations, in isolation from all other cells.
    /// Cells that travel out of the area are kept.
    Advance(Rect, Count),
    /// Changes the rule.
    Rule(Rule),
}

/// The two layers of cells in an area after a paste or a move onto existing cells. If the next edit
/// moves that area again, the existing cells stay behind.
#[derive(Clone, Debug)]
pub(crate) struct Overlap {
    /// The cells that were pasted or moved.
    placed: Pattern,
    /// The cells that were already in the area.
    existing: Pattern,
}

/// Where an edit placed cells.
pub(super) struct PlacedCells {
    pub(super) area: Rect,
    /// The layers in `area`, or `None` if no existing cells were recorded there.
    pub(super) overlap: Option<Box<Overlap>>,
}

impl PatternEdit {
    /// Applies the edit to `universe`. For a paste, a move or an advance, returns where the cells
    /// were placed.
    ///
    /// After an error, the edit may have been partly applied.
    pub(super) fn apply(
        &self,
        universe: &mut Universe,
        build: &UniverseFactory,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Option<PlacedCells>> {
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
                // The soup takes the universe's generation, because under a B0 rule the background
                // (empty space) may alternate between dead and alive, and a paste fails if the two
                // backgrounds differ.
                universe
                    .paste(&soup.with_generation(universe.generation()), SetOperation::Union)?;
            }
            Self::Paste(ref cells) => {
                if cells.rule() != rule && universe.occupied_bounds().is_none() {
                    Self::Rule(cells.rule()).apply(universe, build, limits, budget)?;
                }
                return place_cells(universe, cells, bounding_rect(cells));
            }
            Self::Move { area, orientation, corner, ref overlap } => {
                let cells = match overlap {
                    Some(overlap) => overlap.placed.clone(),
                    None => universe.to_pattern_in(area)?,
                };
                universe.clear(area)?;
                if let Some(overlap) = overlap {
                    universe.paste(&overlap.existing, SetOperation::Union)?;
                }
                let transform =
                    |cells: &Pattern| transform_to(cells, area, orientation, corner, limits);
                let new_area = bounding_rect(&transform(&corners_of(area)?)?);
                let moved_cells = transform(&on_plane(&cells)?)?.with_rule(rule)?;
                return place_cells(universe, &moved_cells, new_area);
            }
            Self::Advance(area, ref generations) => {
                let mut isolated = build(universe.to_pattern_in(area)?, budget.clone())?;
                isolated.advance(generations)?;
                // Under a B0 rule the background may alternate between dead and alive. The advanced
                // cells can only be merged back if their background matches the universe's, which
                // may take one extra generation.
                if rule.has_live_background(isolated.generation())
                    != rule.has_live_background(universe.generation())
                {
                    isolated.advance(1)?;
                }
                let cells = isolated.to_pattern()?;
                universe.clear(area)?;
                universe.paste(&cells, SetOperation::Union)?;
                return Ok(bounding_rect(&cells).map(|area| PlacedCells { area, overlap: None }));
            }
        }
        Ok(None)
    }
}

/// Adds `cells` to `universe`, and records which cells were already in `area`, the rectangle that
/// contains `cells`. If there is no `area`, nothing is recorded and the result is `None`.
fn place_cells(
    universe: &mut Universe,
    cells: &Pattern,
    area: Option<Rect>,
) -> Result<Option<PlacedCells>> {
    let existing = area.map(|area| universe.to_pattern_in(area)).transpose()?;
    let existing = existing.filter(|existing| existing.occupied_bounds().is_some());
    universe.paste(cells, SetOperation::Union)?;
    let overlap = existing.map(|existing| Box::new(Overlap { placed: cells.clone(), existing }));
    Ok(area.map(|area| PlacedCells { area, overlap }))
}

/// Returns a pattern of two cells at opposite corners of `area`. Transforming that pattern shows
/// where the area goes, even if the area has no cells near its edges.
fn corners_of(area: Rect) -> Result<Pattern> {
    Pattern::from_cells(Rule::LIFE, [(area.left(), area.top()), (area.right(), area.bottom())])
}

/// Returns the bounding box of `cells`, or `None` if there are none or the box is beyond the range
/// of `i64`.
fn bounding_rect(cells: &Pattern) -> Option<Rect> {
    cells.occupied_bounds()?.to_rect().ok()
}

/// Returns `cells` on the unbounded plane instead of on their rule's grid, so that they can be
/// moved anywhere.
pub(crate) fn on_plane(cells: &Pattern) -> Result<Pattern> {
    cells.with_rule(cells.rule().without_grid())
}

/// Applies `orientation` to `cells` and to their enclosing `area`, and then translates the cells so
/// that the transformed area has its top left at `corner`.
fn transform_to(
    cells: &Pattern,
    area: Rect,
    orientation: Orientation,
    corner: Point,
    limits: &Limits,
) -> Result<Pattern> {
    let transformed_bounds = corners_of(area)?.orient(orientation)?.bounds();
    // The corners are live cells, so they always have bounds and the default is never used.
    let (left, top) = transformed_bounds.map(|bounds| (bounds.x, bounds.y)).unwrap_or_default();
    let dx = Coordinate::from(corner.x) - left;
    let dy = Coordinate::from(corner.y) - top;
    cells.orient_with(orientation, limits)?.translate_with(dx, dy, limits)
}
