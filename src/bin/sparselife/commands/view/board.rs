//! The cells, as half blocks: a character is two pixels, one above the other.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use sparselife::render::Theme;
use sparselife::{Pattern, Point, Rule};

use super::camera::Camera;
use crate::options::ThemeName;

/// Colors of the terminal's 256: the ground, and then ever more live cells.
const DARK: [u8; 9] = [233, 24, 25, 31, 37, 43, 79, 122, 195];
const LIGHT: [u8; 9] = [231, 116, 110, 74, 68, 31, 25, 24, 17];

const SHADES: [u8; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const FULL: u8 = SHADES[SHADES.len() - 1];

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

    /// The color of each state of `rule`.
    fn colors_of(self, rule: &Rule) -> Vec<Color> {
        let colors = self.theme.map(|theme| Theme::from(theme).colors_of(rule));
        colors.map_or(vec![Color::Reset], |colors| colors.into_iter().map(nearest).collect())
    }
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
) -> sparselife::Result<()> {
    let viewport = camera.viewport();
    let width = usize::from(board.width);
    let mut pixels = vec![0; 2 * width * usize::from(board.height)];
    let shades: &[u8] = if style.is_shaded && style.theme.is_some() { &SHADES } else { &[0, FULL] };
    // A pixel's color can show either a density or a state, so only two states are shaded.
    let colors = if pattern.rule().states() == 2 {
        viewport.draw_shaded(pattern, &mut pixels, shades)?;
        Vec::from(SHADES.map(|shade| style.color(shade)))
    } else {
        viewport.draw_states(pattern, &mut pixels)?;
        if style.theme.is_none() {
            pixels.iter_mut().for_each(|state| *state = (*state).min(1));
        }
        style.colors_of(&pattern.rule())
    };
    let color = |pixel: u8| colors[usize::from(pixel).min(colors.len() - 1)];
    for place in board.positions() {
        let upper = 2 * usize::from(place.y - board.y) * width + usize::from(place.x - board.x);
        let (block, ink, ground) = match (pixels[upper], pixels[upper + width]) {
            (0, 0) => (' ', FULL, 0),
            (0, lower) => ('▄', lower, 0),
            (upper, lower) if upper == lower => ('█', upper, 0),
            (upper, lower) => ('▀', upper, lower),
        };
        buffer[place].set_char(block).set_fg(color(ink)).set_bg(color(ground));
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
