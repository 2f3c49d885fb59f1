//! Builds the palette for a pattern's picture, and chooses each pixel's index in that palette.
//!
//! Under a two-state rule, the color depends on the density of live cells. Under any other rule it
//! depends on the state as well.

use super::theme::{
    BACKGROUND, Color, ColorIndex, FIRST_SHADE, FIRST_STATE, LIVE, SHADE_COUNT, STATE_COLOR_COUNT,
    Theme, base_colors,
};
use crate::base::{Meter, Result};
use crate::pattern::Pattern;
use crate::render::{Viewport, shade, states};
use crate::rule::{Rule, State, interpolate_color};

/// Returns whether cells are drawn in the theme's colors. A rule table has colors of its own, even
/// if it has only two states.
fn uses_theme_colors(rule: &Rule) -> bool {
    rule.is_two_state() && !rule.has_table()
}

/// Returns the palette for pictures of patterns under `rule`.
pub(super) fn palette(rule: &Rule, theme: Theme) -> Vec<Color> {
    if uses_theme_colors(rule) {
        return theme.palette();
    }
    let colors = theme.colors_of(rule);
    let by_state = StatePalette::new(rule);
    let mut palette = Vec::from(base_colors(colors[0]));
    for (state, &color) in colors.iter().enumerate().skip(1) {
        // A state that shares the previous state's palette entries adds none.
        if palette.len() == usize::from(by_state.full[state]) {
            let shade = |steps| interpolate_color([colors[0], color], steps, by_state.shades);
            palette.extend((1..=by_state.shades).rev().map(shade));
        }
    }
    palette
}

/// Fills `pixels`, which must have the viewport's size, with the palette index of each pixel. With
/// `is_shaded`, a pixel that covers several cells (at a zoom below 0) is shaded by their density.
pub(super) fn draw(
    pattern: &Pattern,
    viewport: &Viewport,
    is_shaded: bool,
    pixels: &mut [ColorIndex],
    meter: &mut Meter<'_>,
) -> Result<()> {
    let rule = pattern.rule();
    let is_shaded = is_shaded && viewport.zoom() < 0;
    if !uses_theme_colors(&rule) {
        let by_state = StatePalette::new(&rule);
        if is_shaded {
            let paint = |state, strength| by_state.index_of(state, strength);
            return states::draw_shaded(viewport, pattern, pixels, paint, meter);
        }
        states::draw(viewport, pattern, pixels, meter)?;
        for pixel in pixels {
            *pixel = by_state.full[usize::from(*pixel)];
        }
        Ok(())
    } else if is_shaded {
        let shades =
            Vec::from_iter([BACKGROUND].into_iter().chain(FIRST_SHADE..FIRST_SHADE + SHADE_COUNT));
        shade::draw(viewport, pattern, pixels, &shades, meter)
    } else {
        viewport.draw(pattern, pixels, BACKGROUND, LIVE)
    }
}

/// Divides the palette among the states of a rule. If there are more states than palette entries,
/// some consecutive states share an entry.
struct StatePalette {
    /// The palette index of each state's full color. Its fainter shades follow it in the palette,
    /// in equal steps toward the background color.
    full: [ColorIndex; 256],
    /// The number of palette entries per state, including the full color.
    shades: u16,
}

impl StatePalette {
    fn new(rule: &Rule) -> Self {
        let nonzero_states = rule.states() - 1;
        let shades = (STATE_COLOR_COUNT / nonzero_states).clamp(1, SHADE_COUNT.into());
        let distinct_colors = nonzero_states.min(STATE_COLOR_COUNT);
        let full = std::array::from_fn(|state| {
            // State 0 is the background. States beyond the rule's are treated as its last.
            let Some(index) = (state as u16).min(nonzero_states).checked_sub(1) else {
                return BACKGROUND;
            };
            let color_number = index * distinct_colors / nonzero_states;
            FIRST_STATE + (color_number * shades) as ColorIndex
        });
        Self { full, shades }
    }

    /// Returns the palette index of the faintest shade of `state` that is at least as strong as
    /// `strength`, which runs from 0 (background) to 1 (full color).
    fn index_of(&self, state: State, strength: f32) -> ColorIndex {
        self.full[usize::from(state)] + ((1.0 - strength) * f32::from(self.shades)) as ColorIndex
    }
}
