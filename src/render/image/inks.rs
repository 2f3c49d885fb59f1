//! The ink that each pixel of a pattern gets: by its shade under a two-state rule, and by its state and its
//! shade under any other.

use super::theme::{Color, GROUND, Ink, LIVE, SHADE, SHADES, STATE, STATE_INKS, Theme, paper_inks};
use crate::base::{Meter, Result};
use crate::pattern::Pattern;
use crate::render::{Viewport, shade, states};
use crate::rule::{Rule, State, between};

/// A table of two states has colors of its own.
fn has_plain_cells(rule: &Rule) -> bool {
    rule.is_two_state() && !rule.has_table()
}

/// The color of each ink.
pub(super) fn palette(rule: &Rule, theme: Theme) -> Vec<Color> {
    if has_plain_cells(rule) {
        return theme.palette();
    }
    let (colors, inks) = (theme.colors_of(rule), StateInks::new(rule));
    let mut palette = Vec::from(paper_inks(colors[0]));
    for (state, &color) in colors.iter().enumerate().skip(1) {
        if palette.len() == usize::from(inks.full[state]) {
            let shade = |steps| between([colors[0], color], steps, inks.shades);
            palette.extend((1..=inks.shades).rev().map(shade));
        }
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
    let (rule, is_shaded) = (pattern.rule(), is_shaded && viewport.zoom() < 0);
    if !has_plain_cells(&rule) {
        let by_state = StateInks::new(&rule);
        if is_shaded {
            let ink = |state, strength| by_state.ink(state, strength);
            return states::draw_shaded(viewport, pattern, inks, ink, meter);
        }
        states::draw(viewport, pattern, inks, meter)?;
        inks.iter_mut().for_each(|ink| *ink = by_state.full[usize::from(*ink)]);
        Ok(())
    } else if is_shaded {
        let shades = Vec::from_iter([GROUND].into_iter().chain(SHADE..SHADE + SHADES));
        shade::draw(viewport, pattern, inks, &shades, meter)
    } else {
        viewport.draw(pattern, inks, GROUND, LIVE)
    }
}

/// How the inks are shared among the states of a rule. Where there are more states than inks for them, a few
/// that are next to each other share one.
struct StateInks {
    /// The ink of each state's own color. Its fainter shades follow it, in equal steps towards the ground.
    full: [Ink; 256],
    shades: u16,
}

impl StateInks {
    fn new(rule: &Rule) -> Self {
        let others = rule.states() - 1;
        let shades = (STATE_INKS / others).clamp(1, SHADES.into());
        let full = std::array::from_fn(|state| match (state as u16).min(others).checked_sub(1) {
            None => GROUND,
            Some(rank) => STATE + (rank * others.min(STATE_INKS) / others * shades) as Ink,
        });
        Self { full, shades }
    }

    /// The faintest shade that is at least as strong as `strength`.
    fn ink(&self, state: State, strength: f32) -> Ink {
        self.full[usize::from(state)] + ((1.0 - strength) * f32::from(self.shades)) as Ink
    }
}
