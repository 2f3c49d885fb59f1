//! The ways to draw states.

use super::raster::StateScreen;
use super::{Viewport, shade};
use crate::base::{Budget, Meter, Result, out_of_memory};
use crate::engine::CellsInPlace;
use crate::pattern::Pattern;
use crate::rule::State;
use crate::universe::Universe;

/// The strength of the sparsest pixel, which must stand out from the ground.
const FAINTEST: f32 = 0.3;

/// The same for a live cell of History or Super, which must stand out from the markings around it.
const FAINTEST_OVER_MARKINGS: f32 = 0.6;

impl Viewport {
    /// Fills `pixels`, row by row from the top, with the states of the cells. A pixel over many cells gets the
    /// lowest state of the live ones or, if it has only markings, the lowest of those. The cost follows the
    /// pixels and the distinct nodes under them.
    ///
    /// ```
    /// use sparselife::render::Viewport;
    ///
    /// let (wire, mut screen) = ("x = 5, y = 1, rule = WireWorld\nCB.AC!".parse()?, [9; 3]);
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

    /// As [`Viewport::draw_states`], for the present generation of a universe. It copies cells only where
    /// [`Viewport::draw_universe`] does.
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
                self.draw_universe(universe, pixels, 0, 1)
            }
            Some(CellsInPlace::StateTiles(tiles)) => {
                StateScreen::new(self, &universe.rule(), pixels)?.draw_tiles(tiles)
            }
            Some(CellsInPlace::StateTree(tree, _)) => {
                let screen = StateScreen::new(self, &universe.rule(), pixels)?;
                screen.draw_tree(&tree, &mut Meter::new(&Budget::new()))
            }
            None => {
                self.draw_states(&self.cells_shown(universe, &Meter::new(&Budget::new()))?, pixels)
            }
        }
    }

    /// Sets to `live` the pixels that show a live state. One over both live cells and markings does.
    pub(super) fn draw_live_by_states<P: Copy>(
        &self,
        universe: &Universe,
        pixels: &mut [P],
        live: P,
    ) -> Result<()> {
        let (mut states, rule) = (blank_states(pixels.len())?, universe.rule());
        self.draw_universe_states(universe, &mut states)?;
        for (pixel, state) in pixels.iter_mut().zip(states) {
            if rule.is_alive(state) {
                *pixel = live;
            }
        }
        Ok(())
    }

    /// Fills `pixels` with what `paint` makes of each one's state, as [`Viewport::draw_states`] finds it, and
    /// of its *strength*: how far its color should be from the ground's to that state's, up to 1.
    ///
    /// The strength follows the density as the shades of [`Viewport::draw_shaded`] do, from a least value that
    /// keeps one cell visible. It is 1 at zoom 0 or closer. Under History and Super, the live cells and the
    /// markings each have a scale of their own.
    ///
    /// ```
    /// use sparselife::render::Viewport;
    ///
    /// let (wire, mut screen) = ("x = 5, y = 2, rule = WireWorld\n2C2.B$2C!".parse()?, [(9, false); 3]);
    /// let view = Viewport::new(3, 1).with_zoom(-1);
    /// view.draw_shaded_states(&wire, &mut screen, |state, strength| (state, strength < 1.0))?;
    /// assert_eq!(screen, [(3, false), (0, false), (2, true)]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Viewport::draw_density`].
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

/// [`Viewport::draw_states`] under a budget.
pub(super) fn draw(
    viewport: &Viewport,
    pattern: &Pattern,
    pixels: &mut [State],
    meter: &mut Meter<'_>,
) -> Result<()> {
    if !pattern.has_states() {
        return viewport.draw(pattern, pixels, 0, 1);
    }
    StateScreen::new(viewport, &pattern.rule(), pixels)?.draw_tree(&*pattern.state_tree()?, meter)
}

/// [`Viewport::draw_shaded_states`] under a budget. `pixels` has the viewport's size.
pub(super) fn draw_shaded<P>(
    viewport: &Viewport,
    pattern: &Pattern,
    pixels: &mut [P],
    mut paint: impl FnMut(State, f32) -> P,
    meter: &mut Meter<'_>,
) -> Result<()> {
    meter.need_room_for(pixels.len() as u64 * (size_of::<State>() + size_of::<f32>()) as u64)?;
    let mut states = blank_states(pixels.len())?;
    draw(viewport, pattern, &mut states, meter)?;
    meter.spend(pixels.len() as u64)?;
    for (pixel, &state) in pixels.iter_mut().zip(&states) {
        if state == 0 || viewport.zoom() >= 0 {
            *pixel = paint(state, 1.0);
        }
    }
    if viewport.zoom() >= 0 {
        return Ok(());
    }

    let rule = pattern.rule();
    let faintest_live = if rule.is_marked() { FAINTEST_OVER_MARKINGS } else { FAINTEST };
    let live = (&**pattern.tree(), true, faintest_live);
    let markings =
        (rule.is_marked() && pattern.has_states()).then(|| (pattern.occupied(), false, FAINTEST));
    for (tree, is_alive, faintest) in [live].into_iter().chain(markings) {
        shade::for_each_shade(viewport, shade::Source::Tree(tree), meter, |at, shade| {
            if states[at] != 0 && rule.is_alive(states[at]) == is_alive {
                pixels[at] =
                    paint(states[at], 1.0 - (1.0 - faintest) * (1.0 - shade.unwrap_or(0.0)));
            }
        })?;
    }
    Ok(())
}

fn blank_states(pixels: usize) -> Result<Vec<State>> {
    let mut states = Vec::new();
    states.try_reserve_exact(pixels).map_err(out_of_memory)?;
    states.resize(pixels, 0);
    Ok(states)
}
