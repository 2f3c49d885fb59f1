//! The cells, as half blocks: a character is two pixels, one above the other.

use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use sparselife::render::{Theme, Viewport};
use sparselife::{Pattern, Point, Result};

use super::camera::Camera;
use crate::options::ThemeName;

/// Colors of the terminal's 256: the ground, and then ever more live cells.
const DARK: [u8; 9] = [233, 24, 25, 31, 37, 43, 79, 122, 195];
const LIGHT: [u8; 9] = [231, 116, 110, 74, 68, 31, 25, 24, 17];

/// The shade of the densest pixels.
const FULL: u8 = 8;

const CURSOR: Color = Color::Indexed(202);

#[derive(Clone, Copy)]
pub(super) struct Style {
    /// `None` for the terminal's own two colors.
    pub(super) theme: Option<ThemeName>,
    pub(super) is_shaded: bool,
}

impl Style {
    fn color(self, shade: u8) -> Color {
        match self.theme {
            Some(ThemeName::Dark) => Color::Indexed(DARK[usize::from(shade)]),
            Some(ThemeName::Light) => Color::Indexed(LIGHT[usize::from(shade)]),
            None => Color::Reset,
        }
    }

    /// The color of each pixel, or `None` where it is empty; and the color of the ground.
    fn draw(self, pattern: &Pattern, viewport: &Viewport) -> Result<(Vec<Option<Color>>, Color)> {
        let mut pixels = vec![None; viewport.width() as usize * viewport.height() as usize];
        let rule = pattern.rule();
        if rule.states() == 2 {
            let faintest = if self.is_shaded && self.theme.is_some() { 1 } else { FULL };
            let lit = (faintest..=FULL).map(|shade| Some(self.color(shade)));
            let shades = Vec::from_iter([None].into_iter().chain(lit));
            viewport.draw_shaded(pattern, &mut pixels, &shades)?;
            return Ok((pixels, self.color(0)));
        }
        let colors = self.theme.map(|theme| Theme::from(theme).colors_of(&rule));
        // Finding the terminal's nearest color is slow, so it is done once for each shade that shows.
        let mut found = HashMap::new();
        let mut color = |state: u8, strength: f32| {
            let shade = (strength * f32::from(FULL)).ceil() as u8;
            *found.entry((state, shade)).or_insert_with(|| match &colors {
                Some(colors) => faded(colors[usize::from(state)], colors[0], shade),
                None => Color::Reset,
            })
        };
        let ground = color(0, 1.0);
        let mut paint = |state: u8, strength: f32| (state != 0).then(|| color(state, strength));
        if self.is_shaded && self.theme.is_some() {
            viewport.draw_shaded_states(pattern, &mut pixels, paint)?;
        } else {
            let mut states = vec![0; pixels.len()];
            viewport.draw_states(pattern, &mut states)?;
            pixels = states.into_iter().map(|state| paint(state, 1.0)).collect();
        }
        Ok((pixels, ground))
    }
}

/// The terminal's color for one `shade` of `color`. Its colors are few, so a fuller shade is taken where that
/// one would look like the ground.
fn faded(color: [u8; 3], ground: [u8; 3], shade: u8) -> Color {
    let mix = |shade: u8| {
        let channel = |at: usize| {
            let sum = u16::from(color[at]) * u16::from(shade)
                + u16::from(ground[at]) * u16::from(FULL - shade);
            (sum / u16::from(FULL)) as u8
        };
        nearest([0, 1, 2].map(channel))
    };
    (shade..FULL).map(mix).find(|&it| it != nearest(ground)).unwrap_or_else(|| nearest(color))
}

/// Of the terminal's 256: those of its cube of six levels, and its grays.
fn nearest(wanted: [u8; 3]) -> Color {
    let color = |index: u8| match index {
        ..232 => {
            [36, 6, 1].map(|step| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / step % 6)])
        }
        _ => [8 + 10 * (index - 232); 3],
    };
    let distance = |&index: &u8| -> u32 {
        color(index)
            .into_iter()
            .zip(wanted)
            .map(|(has, wants)| u32::from(has.abs_diff(wants)).pow(2))
            .sum()
    };
    Color::Indexed((16..=255).min_by_key(distance).unwrap_or(0))
}

pub(super) fn paint(
    pattern: &Pattern,
    camera: &Camera,
    cursor: Option<Point>,
    style: Style,
    board: Rect,
    buffer: &mut Buffer,
) -> Result<()> {
    let viewport = camera.viewport();
    let width = usize::from(board.width);
    let (pixels, ground) = style.draw(pattern, viewport)?;
    for place in board.positions() {
        let upper = 2 * usize::from(place.y - board.y) * width + usize::from(place.x - board.x);
        let (block, ink, behind) = match (pixels[upper], pixels[upper + width]) {
            (None, None) => (' ', style.color(FULL), ground),
            (None, Some(lower)) => ('▄', lower, ground),
            (Some(upper), Some(lower)) if upper == lower => ('█', upper, ground),
            (Some(upper), lower) => ('▀', upper, lower.unwrap_or(ground)),
        };
        buffer[place].set_char(block).set_fg(ink).set_bg(behind);
    }
    if let Some([x, y]) = cursor.and_then(|cell| camera.pixel_of(cell)) {
        let (side, color) = (1 << viewport.zoom(), style.theme.map_or(Color::Reset, |_| CURSOR));
        let cell = Rect::new(board.x + x as u16, board.y + (y / 2) as u16, side, side / 2);
        for place in cell.intersection(board).positions() {
            let block = if buffer[place].symbol() == " " { '░' } else { '▓' };
            buffer[place].set_char(block).set_fg(color);
        }
    }
    Ok(())
}
