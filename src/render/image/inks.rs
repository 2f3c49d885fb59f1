//! The ink that each pixel of a pattern gets: by its shade under a two-state rule, and by its state under
//! any other.

use super::theme::{Color, GROUND, Ink, LIVE, SHADE, SHADES, STATE, STATE_INKS, Theme, paper_inks};
use crate::base::{Meter, Result};
use crate::pattern::Pattern;
use crate::render::{Viewport, shade, states};
use crate::rule::Rule;

/// A table of two states has colors of its own.
fn has_plain_cells(rule: &Rule) -> bool {
    rule.is_two_state() && !rule.has_table()
}

/// The color of each ink.
pub(super) fn palette(rule: &Rule, theme: Theme) -> Vec<Color> {
    if has_plain_cells(rule) {
        return theme.palette();
    }
    let colors = theme.colors_of(rule);
    let mut palette = Vec::from(paper_inks(colors[0]));
    for (state, &color) in colors.iter().enumerate().skip(1) {
        palette.resize(usize::from(ink_of(state as u8, rule.states())) + 1, color);
    }
    palette
}

/// Fills `inks`, which have the viewport's size.
pub(super) fn draw(
    pattern: &Pattern,
    viewport: &Viewport,
    is_shaded: bool,
    inks: &mut [Ink],
    meter: &mut Meter<'_>,
) -> Result<()> {
    let rule = pattern.rule();
    if !has_plain_cells(&rule) {
        states::draw(viewport, pattern, inks, meter)?;
        let by_state: [Ink; 256] = std::array::from_fn(|state| ink_of(state as u8, rule.states()));
        inks.iter_mut().for_each(|ink| *ink = by_state[usize::from(*ink)]);
        Ok(())
    } else if is_shaded && viewport.zoom() < 0 {
        let shades = Vec::from_iter([GROUND].into_iter().chain(SHADE..SHADE + SHADES));
        shade::draw(viewport, pattern, inks, &shades, meter)
    } else {
        viewport.draw(pattern, inks, GROUND, LIVE)
    }
}

/// Where there are more states than inks for them, a few that are next to each other share one.
fn ink_of(state: u8, states: u16) -> Ink {
    let (others, state) = (states - 1, u16::from(state).min(states - 1));
    state
        .checked_sub(1)
        .map_or(GROUND, |rank| STATE + (rank * others.min(STATE_INKS) / others) as Ink)
}
