//! The [`Viewport`] methods that draw each cell's state, for rules with more than two states.
//!
//! Under the History and Super rules, the odd states are alive. In this file, a *marking* is a dead
//! cell whose state is not 0, such as the trail that a pattern leaves. A pixel's *strength* is how
//! far its color is from the background color (0) toward its state's color (1).

use super::raster::StateScreen;
use super::{Viewport, shade};
use crate::base::{Budget, Meter, Result, out_of_memory};
use crate::engine::CellsInPlace;
use crate::pattern::Pattern;
use crate::rule::State;
use crate::universe::Universe;

/// The strength of the sparsest pixel, which must still stand out from the background color.
const MIN_STRENGTH: f32 = 0.3;

/// The strength of the sparsest live pixel under History or Super, which must stand out from the
/// markings around it.
const MIN_STRENGTH_OVER_MARKINGS: f32 = 0.6;

impl Viewport {
    /// Fills `pixels`, row by row from the top, with the states of the cells.
    ///
    /// A pixel that covers many cells gets the lowest state among its live cells. If it has only
    /// markings (the nonzero dead states of History and Super), it gets the lowest of those. The
    /// cost depends on the number of pixels and of distinct quadtree nodes under them.
    ///
    /// ```
    /// use sparselife::render::Viewport;
    ///
    /// let wire = "x = 5, y = 1, rule = WireWorld\nCB.AC!".parse()?;
    /// let mut screen = [9; 3];
    /// Viewport::new(3, 1).with_zoom(-1).draw_states(&wire, &mut screen)?;
    /// assert_eq!(screen, [2, 1, 3]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `pixels` is not as long as the width times the height, or memory runs out.
    pub fn draw_states(&self, pattern: &Pattern, pixels: &mut [u8]) -> Result<()> {
        draw(self, pattern, pixels, &mut Meter::new(&Budget::new()))
    }

    /// Like [`Viewport::draw_states`], for the current generation of a universe. It copies cells
    /// only in the cases where [`Viewport::draw_universe`] does.
    ///
    /// ```
    /// use sparselife::render::Viewport;
    /// use sparselife::{Pattern, Universe};
    ///
    /// let mut universe = Universe::new("x = 4, y = 1, rule = WireWorld\nBA2C!".parse::<Pattern>()?);
    /// universe.advance(1)?;
    /// let mut screen = [9; 5];
    /// Viewport::new(5, 1).draw_universe_states(&universe, &mut screen)?;
    /// assert_eq!(screen, [3, 2, 1, 3, 0]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `pixels` is not as long as the width times the height, or memory runs out.
    pub fn draw_universe_states(&self, universe: &Universe, pixels: &mut [u8]) -> Result<()> {
        match universe.cells_in_place() {
            Some(CellsInPlace::Tiles(_) | CellsInPlace::Tree(_)) => {
                // These engines have only two states, which are 0 (dead) and 1 (alive).
                self.draw_universe(universe, pixels, 0, 1)
            }
            Some(CellsInPlace::StateTiles(tiles)) => {
                StateScreen::new(self, &universe.rule(), pixels)?.draw_tiles(tiles)
            }
            Some(CellsInPlace::StateTree(tree, _)) => {
                let screen = StateScreen::new(self, &universe.rule(), pixels)?;
                screen.draw_tree(&tree, &mut Meter::new(&Budget::new()))
            }
            // The cells cannot be read in place, so the visible ones are copied.
            None => self
                .draw_states(&self.visible_cells(universe, &Meter::new(&Budget::new()))?, pixels),
        }
    }

    /// Sets to `live` every pixel that covers a live cell, by first drawing the states. Other
    /// pixels are left unchanged.
    pub(super) fn draw_live_by_states<P: Copy>(
        &self,
        universe: &Universe,
        pixels: &mut [P],
        live: P,
    ) -> Result<()> {
        let mut states = blank_states(pixels.len())?;
        let rule = universe.rule();
        self.draw_universe_states(universe, &mut states)?;
        for (pixel, state) in pixels.iter_mut().zip(states) {
            if rule.is_alive(state) {
                *pixel = live;
            }
        }
        Ok(())
    }

    /// Sets each pixel to `paint(state, strength)`. The state is the one that
    /// [`Viewport::draw_states`] gives. The *strength* says how far the pixel's color should be
    /// from the background color (0) toward that state's color (1).
    ///
    /// The strength grows with the density, as the shades of [`Viewport::draw_shaded`] do, but has
    /// a minimum that keeps a single cell visible. It is 1 at zoom 0 or closer. Under History and
    /// Super, the live cells and the markings are scaled separately.
    ///
    /// ```
    /// use sparselife::render::Viewport;
    ///
    /// let wire = "x = 5, y = 2, rule = WireWorld\n2C2.B$2C!".parse()?;
    /// let mut screen = [(9, false); 3];
    /// let view = Viewport::new(3, 1).with_zoom(-1);
    /// view.draw_shaded_states(&wire, &mut screen, |state, strength| (state, strength < 1.0))?;
    /// assert_eq!(screen, [(3, false), (0, false), (2, true)]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`Viewport::draw_density`].
    pub fn draw_shaded_states<P>(
        &self,
        pattern: &Pattern,
        pixels: &mut [P],
        paint: impl FnMut(u8, f32) -> P,
    ) -> Result<()> {
        self.check_length(pixels)?;
        draw_shaded(self, pattern, pixels, paint, &mut Meter::new(&Budget::new()))
    }
}

/// Implements [`Viewport::draw_states`], charging the work to `meter`.
pub(super) fn draw(
    viewport: &Viewport,
    pattern: &Pattern,
    pixels: &mut [State],
    meter: &mut Meter<'_>,
) -> Result<()> {
    if !pattern.has_states_above_one() {
        return viewport.draw(pattern, pixels, 0, 1);
    }
    StateScreen::new(viewport, &pattern.rule(), pixels)?.draw_tree(&*pattern.state_tree()?, meter)
}

/// Implements [`Viewport::draw_shaded_states`], charging the work to `meter`. `pixels` must have
/// the viewport's size.
pub(super) fn draw_shaded<P>(
    viewport: &Viewport,
    pattern: &Pattern,
    pixels: &mut [P],
    mut paint: impl FnMut(State, f32) -> P,
    meter: &mut Meter<'_>,
) -> Result<()> {
    // Each pixel needs a state and a density.
    meter.require_memory(pixels.len() as u64 * (size_of::<State>() + size_of::<f32>()) as u64)?;
    let mut states = blank_states(pixels.len())?;
    draw(viewport, pattern, &mut states, meter)?;
    meter.spend(pixels.len() as u64)?;
    // Paint the pixels that need no shading.
    for (pixel, &state) in pixels.iter_mut().zip(&states) {
        if state == 0 || viewport.zoom() >= 0 {
            *pixel = paint(state, 1.0);
        }
    }
    if viewport.zoom() >= 0 {
        return Ok(());
    }

    let rule = pattern.rule();
    let min_live_strength =
        if rule.is_marked() { MIN_STRENGTH_OVER_MARKINGS } else { MIN_STRENGTH };
    // Paints the pixels that show a live state (if `is_alive`) or a marking (if not), by the
    // density of `tree`.
    let mut paint_by_density = |tree, is_alive: bool, min_strength: f32| {
        shade::for_each_shade(viewport, shade::ShadedCells::Tree(tree), meter, |index, shade| {
            if states[index] != 0 && rule.is_alive(states[index]) == is_alive {
                // Shade 0 gives `min_strength`, and shade 1 gives 1. `None` means an empty pixel.
                let strength = 1.0 - (1.0 - min_strength) * (1.0 - shade.unwrap_or(0.0));
                pixels[index] = paint(states[index], strength);
            }
        })
    };
    let live_cells = &**pattern.tree();
    paint_by_density(live_cells, true, min_live_strength)?;
    if rule.is_marked() && pattern.has_states_above_one() {
        // A pixel that shows a marking has no live cell, so all its occupied cells are markings.
        paint_by_density(pattern.occupied(), false, MIN_STRENGTH)?;
    }
    Ok(())
}

/// Allocates a buffer of `pixels` states, all 0.
fn blank_states(pixels: usize) -> Result<Vec<State>> {
    let mut states = Vec::new();
    states.try_reserve_exact(pixels).map_err(out_of_memory)?;
    states.resize(pixels, 0);
    Ok(states)
}
