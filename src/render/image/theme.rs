//! The inks that pictures are drawn in, and their colors.

use crate::rule::Rule;

/// An index into a palette.
pub(super) type Ink = u8;

pub(super) const GROUND: Ink = 0;
pub(super) const FINE_LINE: Ink = 1;
pub(super) const BOLD_LINE: Ink = 2;
pub(super) const LIVE: Ink = 3;
pub(super) const UNDER_CURVE: Ink = 4;
/// In a GIF, a pixel that is as it was in the frame before. Only plots need the ink that it borrows, so even a
/// palette that is full of states has room for it.
pub(super) const TRANSPARENT: Ink = UNDER_CURVE;
pub(super) const TEXT: Ink = 5;
pub(super) const WALL: Ink = 6;
pub(super) const OPEN: Ink = 7;
pub(super) const OPEN_BY_WALL: Ink = 8;
/// The first of [`HUES`] colors for regions. As many follow for the same regions by a wall.
pub(super) const REGION: Ink = 9;
pub(super) const HUES: Ink = 6;
/// The first of [`SHADES`] colors for pixels with ever more live cells. The last is that of [`LIVE`].
pub(super) const SHADE: Ink = REGION + 2 * HUES;
pub(super) const SHADES: Ink = 16;

/// A picture of states has none of the inks from here on, but so many for its states.
pub(super) const STATE: Ink = WALL;
pub(super) const STATE_INKS: u16 = 256 - STATE as u16;

pub(super) type Color = [u8; 3];

/// The inks before [`REGION`], and then the first shade, which must stand out from the ground.
const DARK: [Color; REGION as usize + 1] = [
    [0x12, 0x17, 0x20],
    [0x1b, 0x22, 0x2e],
    [0x2a, 0x34, 0x45],
    [0x7f, 0xe7, 0xc4],
    [0x19, 0x32, 0x35],
    [0xc9, 0xd3, 0xe0],
    [0x33, 0x3e, 0x52],
    [0xee, 0xf1, 0xf5],
    [0x90, 0x98, 0xa6],
    [0x33, 0x55, 0x8c],
];

const LIGHT: [Color; REGION as usize + 1] = [
    [0xff, 0xff, 0xff],
    [0xec, 0xef, 0xf3],
    [0xd0, 0xd6, 0xdf],
    [0x0b, 0x2f, 0x4f],
    [0xdc, 0xea, 0xf5],
    [0x2b, 0x33, 0x40],
    [0x33, 0x3e, 0x52],
    [0xe4, 0xe8, 0xee],
    [0x90, 0x98, 0xa6],
    [0x7c, 0xbd, 0xd0],
];

const REGIONS: [Color; 2 * HUES as usize] = [
    [0xf2, 0x8e, 0x5c],
    [0x4f, 0xc3, 0xa1],
    [0x62, 0xa8, 0xf0],
    [0xf2, 0xc9, 0x4c],
    [0xc0, 0x8c, 0xe8],
    [0xee, 0x6f, 0x8e],
    [0xb8, 0x5e, 0x34],
    [0x2f, 0x8f, 0x76],
    [0x3d, 0x76, 0xbc],
    [0xb5, 0x91, 0x2c],
    [0x8c, 0x5f, 0xb8],
    [0xb8, 0x47, 0x66],
];

/// The colors of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theme {
    /// Bright cells on a dark ground.
    #[default]
    Dark,
    /// Dark cells on white, as for print.
    Light,
}

impl Theme {
    /// The color of each ink.
    pub(super) fn palette(self) -> Vec<Color> {
        let [inks @ .., faintest] = match self {
            Self::Dark => DARK,
            Self::Light => LIGHT,
        };
        let (live, last) = (inks[usize::from(LIVE)], u16::from(SHADES - 1));
        let shades = (0..=last).map(|step| {
            let mix = |from: u8, to: u8| u16::from(from) * (last - step) + u16::from(to) * step;
            [0, 1, 2].map(|channel| (mix(faintest[channel], live[channel]) / last) as u8)
        });
        inks.into_iter().chain(REGIONS).chain(shades).collect()
    }

    /// The red, green and blue of each state of `rule`, from state 0. The dark theme has the rule's
    /// [own](Rule::color). The light one has a pale ground, and darkens what would be lost on it.
    pub fn colors_of(self, rule: &Rule) -> Vec<[u8; 3]> {
        let mut colors = Vec::from_iter((0..rule.states()).map(|state| rule.color(state as u8)));
        if self == Self::Light && !is_pale(colors[0]) {
            colors
                .iter_mut()
                .filter(|it| is_pale(**it))
                .for_each(|it| *it = it.map(|it| it / 5 * 3));
            colors[0] = LIGHT[usize::from(GROUND)];
        }
        colors
    }
}

fn is_pale(color: Color) -> bool {
    color.iter().map(|&it| u16::from(it)).sum::<u16>() > 500
}

/// The inks before [`STATE`], on any ground.
pub(super) fn paper_inks(ground: Color) -> [Color; STATE as usize] {
    let text = if is_pale(ground) { LIGHT } else { DARK }[usize::from(TEXT)];
    let mut inks = [text; STATE as usize];
    for (ink, sixteenths) in [(GROUND, 0), (FINE_LINE, 1), (BOLD_LINE, 2)] {
        let mix =
            |from: u8, to: u8| u16::from(from) * (16 - sixteenths) + u16::from(to) * sixteenths;
        inks[usize::from(ink)] =
            [0, 1, 2].map(|channel| (mix(ground[channel], text[channel]) / 16) as u8);
    }
    inks
}
