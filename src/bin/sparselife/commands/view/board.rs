//! Draws the *board*, the part of the terminal that shows the cells. Half-block characters give
//! each character two pixels, one above the other.

use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use sparselife::render::{Theme, Viewport};
use sparselife::{Pattern, Point, Result};

use super::camera::Camera;
use crate::options::ThemeName;

/// The dark theme's colors, as indexes into the terminal's 256-color palette. Entry 0 is the
/// background, and the others are the shades for increasing densities of live cells.
const DARK_SHADES: [u8; 9] = [233, 24, 25, 31, 37, 43, 79, 122, 195];

/// The light theme's colors, in the same order as [`DARK_SHADES`].
const LIGHT_SHADES: [u8; 9] = [231, 116, 110, 74, 68, 31, 25, 24, 17];

/// The shade of the densest pixels.
const FULL_SHADE: u8 = 8;

const CURSOR_COLOR: Color = Color::Indexed(202);

/// How the board is colored.
#[derive(Clone, Copy)]
pub(super) struct BoardStyle {
    /// The color theme, or `None` to use only the terminal's default foreground and background.
    pub(super) theme: Option<ThemeName>,
    /// Whether a pixel that covers many cells is shaded by their density.
    pub(super) is_shaded: bool,
}

impl BoardStyle {
    /// Returns the color for a `shade` from 0 to [`FULL_SHADE`] under a two-state rule.
    fn color(self, shade: u8) -> Color {
        match self.theme {
            Some(ThemeName::Dark) => Color::Indexed(DARK_SHADES[usize::from(shade)]),
            Some(ThemeName::Light) => Color::Indexed(LIGHT_SHADES[usize::from(shade)]),
            None => Color::Reset,
        }
    }

    /// Renders `pattern`, and returns the pixels' colors and the background color. The pixels are
    /// in reading order, and an empty one is `None`.
    fn draw(self, pattern: &Pattern, viewport: &Viewport) -> Result<(Vec<Option<Color>>, Color)> {
        let mut pixels = vec![None; viewport.width() as usize * viewport.height() as usize];
        let rule = pattern.rule();
        if rule.states() == 2 {
            let faintest = if self.is_shaded && self.theme.is_some() { 1 } else { FULL_SHADE };
            // The first entry is for empty pixels, and the others are for increasing densities.
            let lit_shades = (faintest..=FULL_SHADE).map(|shade| Some(self.color(shade)));
            let shades = Vec::from_iter([None].into_iter().chain(lit_shades));
            viewport.draw_shaded(pattern, &mut pixels, &shades)?;
            return Ok((pixels, self.color(0)));
        }
        let state_colors = self.theme.map(|theme| Theme::from(theme).colors_of(&rule));
        // Finding the nearest terminal color is slow, so cache it for each state and shade.
        let mut color_cache = HashMap::new();
        // `strength` is the shade as a fraction from 0 to 1.
        let mut color_of = |state: u8, strength: f32| {
            let shade = (strength * f32::from(FULL_SHADE)).ceil() as u8;
            *color_cache.entry((state, shade)).or_insert_with(|| match &state_colors {
                Some(colors) => faded(colors[usize::from(state)], colors[0], shade),
                None => Color::Reset,
            })
        };
        let background = color_of(0, 1.0);
        let mut pixel_for =
            |state: u8, strength: f32| (state != 0).then(|| color_of(state, strength));
        if self.is_shaded && self.theme.is_some() {
            viewport.draw_shaded_states(pattern, &mut pixels, pixel_for)?;
        } else {
            let mut states = vec![0; pixels.len()];
            viewport.draw_states(pattern, &mut states)?;
            pixels = states.into_iter().map(|state| pixel_for(state, 1.0)).collect();
        }
        Ok((pixels, background))
    }
}

/// Blends `color` into `background` according to `shade`, and returns the nearest terminal color.
/// The palette is coarse, so if the result equals the background, a stronger shade is used.
fn faded(color: [u8; 3], background: [u8; 3], shade: u8) -> Color {
    let mix = |shade: u8| {
        let mix_channel = |channel: usize| {
            let weighted_sum = u16::from(color[channel]) * u16::from(shade)
                + u16::from(background[channel]) * u16::from(FULL_SHADE - shade);
            (weighted_sum / u16::from(FULL_SHADE)) as u8
        };
        nearest_terminal_color([0, 1, 2].map(mix_channel))
    };
    (shade..FULL_SHADE)
        .map(mix)
        .find(|&mixed| mixed != nearest_terminal_color(background))
        .unwrap_or_else(|| nearest_terminal_color(color))
}

/// Returns the color in the terminal's 256-color palette that is nearest to the RGB value `wanted`.
/// Only the 6x6x6 color cube (indexes 16 to 231) and the grays (232 to 255) are considered.
fn nearest_terminal_color(wanted: [u8; 3]) -> Color {
    const FIRST_CUBE_INDEX: u8 = 16;
    const FIRST_GRAY_INDEX: u8 = 232;
    const CUBE_INTENSITIES: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let rgb_of = |index: u8| match index {
        // A position in the cube is a number in base 6, whose digits are red, green and blue.
        ..FIRST_GRAY_INDEX => [36, 6, 1].map(|place_value| {
            let digit = (index - FIRST_CUBE_INDEX) / place_value % 6;
            CUBE_INTENSITIES[usize::from(digit)]
        }),
        // The grays have the intensities 8, 18, 28 and so on.
        _ => [8 + 10 * (index - FIRST_GRAY_INDEX); 3],
    };
    let squared_distance = |&index: &u8| -> u32 {
        rgb_of(index)
            .into_iter()
            .zip(wanted)
            .map(|(channel, target)| u32::from(channel.abs_diff(target)).pow(2))
            .sum()
    };
    // The range is not empty, so the fallback of 0 is never used.
    Color::Indexed((FIRST_CUBE_INDEX..=255).min_by_key(squared_distance).unwrap_or(0))
}

/// Draws the cells that `camera` sees, and the editing cursor, into the `board` area of `buffer`.
pub(super) fn paint(
    pattern: &Pattern,
    camera: &Camera,
    cursor: Option<Point>,
    style: BoardStyle,
    board: Rect,
    buffer: &mut Buffer,
) -> Result<()> {
    let viewport = camera.viewport();
    let width = usize::from(board.width);
    let (pixels, background) = style.draw(pattern, viewport)?;
    for position in board.positions() {
        let (column, row) = (usize::from(position.x - board.x), usize::from(position.y - board.y));
        let upper_index = 2 * row * width + column;
        let (upper, lower) = (pixels[upper_index], pixels[upper_index + width]);
        let (glyph, foreground, char_background) = match (upper, lower) {
            (None, None) => (' ', style.color(FULL_SHADE), background),
            (None, Some(lower)) => ('▄', lower, background),
            (Some(upper), Some(lower)) if upper == lower => ('█', upper, background),
            (Some(upper), lower) => ('▀', upper, lower.unwrap_or(background)),
        };
        buffer[position].set_char(glyph).set_fg(foreground).set_bg(char_background);
    }
    if let Some([x, y]) = cursor.and_then(|cell| camera.pixel_of(cell)) {
        let side = 1 << viewport.zoom();
        let color = style.theme.map_or(Color::Reset, |_| CURSOR_COLOR);
        // The characters that the cursor's cell covers. Each is two pixels high.
        let cursor_area = Rect::new(board.x + x as u16, board.y + (y / 2) as u16, side, side / 2);
        for position in cursor_area.intersection(board).positions() {
            let glyph = if buffer[position].symbol() == " " { '░' } else { '▓' };
            buffer[position].set_char(glyph).set_fg(color);
        }
    }
    Ok(())
}
