//! The color themes, and the layout of a picture's palette.
//!
//! Each pixel of a picture is an index into a palette. The constants here name those indexes, and a
//! [`Theme`] gives each one a color.

use crate::rule::Rule;

/// An index into a palette.
pub(super) type ColorIndex = u8;

pub(super) const BACKGROUND: ColorIndex = 0;
/// Minor grid lines, and the strip behind the generation counter.
pub(super) const MINOR_LINE: ColorIndex = 1;
/// Major grid lines, and the grid of a plot.
pub(super) const MAJOR_LINE: ColorIndex = 2;
/// Live cells, and the curve of a plot.
pub(super) const LIVE: ColorIndex = 3;
/// The area below the curve of a plot.
pub(super) const UNDER_CURVE: ColorIndex = 4;
/// In a GIF, a pixel that is unchanged from the previous frame. It reuses an index that only plots
/// need, so it is available even when states fill the palette.
pub(super) const TRANSPARENT: ColorIndex = UNDER_CURVE;
pub(super) const TEXT: ColorIndex = 5;
/// A wall (an X cell) of a [capture map](crate::capture).
pub(super) const WALL: ColorIndex = 6;
/// Open ground (an O cell) of a map that is left uncaptured.
pub(super) const OPEN: ColorIndex = 7;
/// A pixel that covers both open ground and a wall.
pub(super) const OPEN_BY_WALL: ColorIndex = 8;
/// The first of [`HUE_COUNT`] colors for captured regions. A darker version of each follows, for
/// pixels that also cover a wall.
pub(super) const FIRST_REGION: ColorIndex = 9;
pub(super) const HUE_COUNT: ColorIndex = 6;
/// The first of [`SHADE_COUNT`] colors for increasing densities of live cells. The last has the
/// same color as [`LIVE`].
pub(super) const FIRST_SHADE: ColorIndex = FIRST_REGION + 2 * HUE_COUNT;
pub(super) const SHADE_COUNT: ColorIndex = 16;

/// In a multistate picture, the [`STATE_COLOR_COUNT`] entries from this index on hold the states'
/// colors, instead of the map colors and density shades.
pub(super) const FIRST_STATE: ColorIndex = WALL;
pub(super) const STATE_COLOR_COUNT: u16 = 256 - FIRST_STATE as u16;

/// Red, green and blue.
pub(super) type Color = [u8; 3];

/// The dark theme's colors for the indexes before [`FIRST_REGION`], followed by its faintest
/// density shade, which must stand out from the background.
const DARK: [Color; FIRST_REGION as usize + 1] = [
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

/// The light theme's colors, in the same order as [`DARK`].
const LIGHT: [Color; FIRST_REGION as usize + 1] = [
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

/// The colors of captured regions, followed by their darker versions.
const REGION_COLORS: [Color; 2 * HUE_COUNT as usize] = [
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

/// A color scheme for pictures.
///
/// ```
/// use sparselife::Rule;
/// use sparselife::render::Theme;
///
/// let dead_color = Theme::Light.colors_of(&Rule::LIFE)[0];
/// assert_eq!(dead_color, [255, 255, 255]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theme {
    /// Bright cells on a dark background.
    #[default]
    Dark,
    /// Dark cells on white, as for print.
    Light,
}

impl Theme {
    /// Returns the palette for two-state patterns, maps and plots.
    pub(super) fn palette(self) -> Vec<Color> {
        let [colors @ .., faintest] = match self {
            Self::Dark => DARK,
            Self::Light => LIGHT,
        };
        let live = colors[usize::from(LIVE)];
        let last = u16::from(SHADE_COUNT - 1);
        let shades = (0..=last).map(|step| {
            let mix = |from: u8, to: u8| u16::from(from) * (last - step) + u16::from(to) * step;
            [0, 1, 2].map(|channel| (mix(faintest[channel], live[channel]) / last) as u8)
        });
        colors.into_iter().chain(REGION_COLORS).chain(shades).collect()
    }

    /// Returns the red, green and blue of each state of `rule`, starting from state 0.
    ///
    /// The dark theme uses the rule's [own colors](Rule::color). So does the light theme if state 0
    /// is already pale. Otherwise it makes state 0 white, and darkens the colors that would be hard
    /// to see on white.
    pub fn colors_of(self, rule: &Rule) -> Vec<[u8; 3]> {
        let mut colors = Vec::from_iter((0..rule.states()).map(|state| rule.color(state as u8)));
        if self == Self::Light && !is_pale(colors[0]) {
            for color in colors.iter_mut().filter(|color| is_pale(**color)) {
                // Darken to 60%.
                *color = color.map(|channel| channel / 5 * 3);
            }
            colors[0] = LIGHT[usize::from(BACKGROUND)];
        }
        colors
    }
}

/// Returns whether a color is brighter than about two thirds of white.
fn is_pale(color: Color) -> bool {
    color.iter().map(|&channel| u16::from(channel)).sum::<u16>() > 500
}

/// Returns the colors for the indexes before [`FIRST_STATE`] in a multistate picture: the given
/// background, and grid lines and text that contrast with it.
pub(super) fn base_colors(background: Color) -> [Color; FIRST_STATE as usize] {
    let theme_colors = if is_pale(background) { LIGHT } else { DARK };
    let text = theme_colors[usize::from(TEXT)];
    let mut colors = [text; FIRST_STATE as usize];
    // A line's color is some sixteenths of the way from the background to the text.
    for (index, sixteenths) in [(BACKGROUND, 0), (MINOR_LINE, 1), (MAJOR_LINE, 2)] {
        let mix =
            |from: u8, to: u8| u16::from(from) * (16 - sixteenths) + u16::from(to) * sixteenths;
        colors[usize::from(index)] =
            [0, 1, 2].map(|channel| (mix(background[channel], text[channel]) / 16) as u8);
    }
    colors
}
