//! The color in which each state of a rule is drawn: from its rule file, or else a default.

use super::{Family, Rule, State};

/// Red, green and blue.
pub(super) type Color = [u8; 3];

/// The default color of state 0.
const BACKGROUND: Color = [0x12, 0x17, 0x20];
/// The default color of state 1.
const LIVE: Color = [0x7f, 0xe7, 0xc4];

/// The colors of the first and the last *dying* state. In the rule families Generations and Larger
/// than Life (`Family::Range`), those are the states that a live cell passes through on its way to
/// state 0. The colors of the other dying states form a gradient between these two.
const DYING: [Color; 2] = [[0xf2, 0xc9, 0x4c], [0x7a, 0x2b, 0x4a]];

/// The colors of states 2 to 6 in the rule families History and Super (`Family::Marked`). The
/// [`marked`](super::marked) module lists the meanings of those states.
const MARKINGS: [Color; 5] = [
    [0x23, 0x3a, 0x78],
    [0xff, 0xff, 0xff],
    [0xe0, 0x4a, 0x4a],
    [0xf2, 0xc9, 0x4c],
    [0x78, 0x80, 0x8c],
];

impl Rule {
    /// Returns the red, green and blue of `state`.
    ///
    /// The color comes from the `@COLORS` section of the rule file, if that gives one. Otherwise it
    /// is a default that suits a dark background, and may change from one release to the next.
    ///
    /// ```
    /// use sparselife::{Limits, Rule};
    ///
    /// let text = "@RULE Red\n@TABLE\nn_states:3\nneighborhood:Moore\n@COLORS\n2 255 0 0";
    /// assert_eq!(Rule::from_text(text, &Limits::new())?.color(2), [255, 0, 0]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn color(&self, state: u8) -> [u8; 3] {
        let given = self.table().and_then(|table| table.color(state));
        given.unwrap_or_else(|| match (&self.family, state) {
            (_, 0) => BACKGROUND,
            (_, 1) => LIVE,
            (Family::Generations { .. } | Family::Range(_), _) => {
                // The dying states run from 2 to `states - 1`, which are steps 0 to `states - 3`.
                let last_step = self.states().saturating_sub(3);
                interpolate_color(DYING, u16::from(state) - 2, last_step)
            }
            (Family::Marked { .. }, 2..=6) => MARKINGS[usize::from(state) - 2],
            (Family::Marked { .. }, _) if state.is_multiple_of(2) => {
                // Even states are dead. Each is half as bright as the live state below it.
                hue(state - 1).map(|channel| channel / 2)
            }
            _ => hue(state),
        })
    }
}

/// Interpolates linearly between two colors: `step` 0 gives `from`, and `step == steps` gives `to`.
pub(crate) fn interpolate_color([from, to]: [Color; 2], step: u16, steps: u16) -> Color {
    let step = i32::from(step.min(steps));
    let steps = i32::from(steps.max(1));
    [0, 1, 2].map(|channel| {
        let (from, to) = (i32::from(from[channel]), i32::from(to[channel]));
        (from + (to - from) * step / steps) as u8
    })
}

/// Returns a bright color for `state`. Consecutive states are a golden angle apart on the color
/// wheel, which keeps their hues distinct.
fn hue(state: State) -> Color {
    const GOLDEN_ANGLE_TURNS: f32 = 0.381_966;
    const FIRST_HUE_TURNS: f32 = 0.05;
    const MEAN: f32 = 165.0;
    const AMPLITUDE: f32 = 85.0;
    let turns = f32::from(state) * GOLDEN_ANGLE_TURNS + FIRST_HUE_TURNS;
    // Red, green and blue are cosine waves, a third of a turn apart.
    [0.0, 1.0, 2.0].map(|channel: f32| {
        (MEAN + AMPLITUDE * ((turns - channel / 3.0) * std::f32::consts::TAU).cos()) as u8
    })
}
