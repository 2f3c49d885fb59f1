//! The colors of states.

use super::{Family, Rule, State};

pub(super) type Color = [u8; 3];

const GROUND: Color = [0x12, 0x17, 0x20];
const LIVE: Color = [0x7f, 0xe7, 0xc4];

/// A dying cell goes from the one to the other.
const DYING: [Color; 2] = [[0xf2, 0xc9, 0x4c], [0x7a, 0x2b, 0x4a]];

/// States 2 to 6 of History and Super.
const MARKINGS: [Color; 5] = [
    [0x23, 0x3a, 0x78],
    [0xff, 0xff, 0xff],
    [0xe0, 0x4a, 0x4a],
    [0xf2, 0xc9, 0x4c],
    [0x78, 0x80, 0x8c],
];

impl Rule {
    /// The red, green and blue of a state: as the rule file's `@COLORS` has it, or else one of our own
    /// for a dark ground, which may change from one release to the next.
    pub fn color(&self, state: u8) -> [u8; 3] {
        let given = self.table().and_then(|table| table.color(state));
        given.unwrap_or_else(|| match (&self.family, state) {
            (_, 0) => GROUND,
            (_, 1) => LIVE,
            (Family::Generations { .. } | Family::Range(_), _) => {
                between(DYING, u16::from(state) - 2, self.states().saturating_sub(3))
            }
            (Family::Marked { .. }, 2..=6) => MARKINGS[usize::from(state) - 2],
            (Family::Marked { .. }, _) if state.is_multiple_of(2) => {
                hue(state - 1).map(|it| it / 2)
            }
            _ => hue(state),
        })
    }
}

/// The color `step` of `steps` on the way from one to the other.
pub(crate) fn between([from, to]: [Color; 2], step: u16, steps: u16) -> Color {
    let (steps, step) = (i32::from(steps.max(1)), i32::from(step.min(steps)));
    [0, 1, 2].map(|channel| {
        let (from, to) = (i32::from(from[channel]), i32::from(to[channel]));
        (from + (to - from) * step / steps) as u8
    })
}

/// A bright color, a golden angle round the wheel from that of the state before.
fn hue(state: State) -> Color {
    let turn = f32::from(state) * 0.381_966 + 0.05;
    [0.0, 1.0, 2.0].map(|third: f32| {
        (165.0 + 85.0 * ((turn - third / 3.0) * std::f32::consts::TAU).cos()) as u8
    })
}
