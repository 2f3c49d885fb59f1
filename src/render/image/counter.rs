//! Draws the generation counter. It goes on a strip below the cells, so that it hides none of them.

use embedded_graphics::text::Alignment;

use super::picture::Picture;
use super::surface::{DrawingSurface, LETTER_WIDTH};
use super::theme::{MINOR_LINE, TEXT};
use crate::base::Count;

/// The height of the strip, in pixels.
pub(super) const HEIGHT: u32 = 21;

/// The space to the left and right of the text, in pixels.
const MARGIN: u32 = 6;

/// A generation with more digits than this is written approximately, in scientific notation.
const MAX_DIGITS: usize = 18;

/// Returns a strip width, in pixels, that fits every generation up to `last`.
pub(super) fn width(last: &Count) -> u32 {
    // The widest exact number is wider than any in scientific notation.
    let widest = last.clone().min((10u64.pow(MAX_DIGITS as u32) - 1).into());
    text(&widest).len() as u32 * LETTER_WIDTH as u32 + 2 * MARGIN
}

/// Draws the strip over the last [`HEIGHT`] rows of `picture`.
pub(super) fn draw(generation: &Count, picture: &mut Picture) {
    let top = picture.height() - HEIGHT;
    for row in picture.rows_mut().skip(top as usize) {
        row.fill(MINOR_LINE);
    }
    let middle = (top + HEIGHT / 2).min(1 << 30); // The cap prevents overflow in `i32`.
    let start = (MARGIN as i32, middle as i32);
    DrawingSurface(picture).text(&text(generation), start, Alignment::Left, TEXT);
}

/// Returns the counter's text, such as `gen 1,234`.
fn text(generation: &Count) -> String {
    let mut digits = generation.to_string();
    if digits.len() > MAX_DIGITS {
        return format!("gen ~{}.{}e{}", &digits[..1], &digits[1..7], digits.len() - 1);
    }
    // Insert a comma before each group of three digits, starting from the right.
    for index in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(index, ',');
    }
    format!("gen {digits}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generation_is_exact_or_marked_as_approximate() {
        assert_eq!(text(&0u8.into()), "gen 0");
        assert_eq!(text(&1_234_567u32.into()), "gen 1,234,567");
        assert_eq!(text(&Count::power_of_two(100)), "gen ~1.267650e30");
    }
}
