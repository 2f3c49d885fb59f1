//! The generation, written on a strip under the cells so that it hides none.

use embedded_graphics::text::Alignment;

use super::paper::{LETTER_WIDTH, Paper};
use super::picture::Picture;
use super::theme::{FINE_LINE, TEXT};
use crate::base::Count;

pub(super) const HEIGHT: u32 = 21;

const MARGIN: u32 = 6;

/// A number with more digits is written roughly.
const MOST_DIGITS: usize = 18;

/// The width that any generation up to `last` fits in.
pub(super) fn width(last: &Count) -> u32 {
    let widest = last.clone().min((10u64.pow(MOST_DIGITS as u32) - 1).into());
    text(&widest).len() as u32 * LETTER_WIDTH as u32 + 2 * MARGIN
}

/// Draws over the last [`HEIGHT`] rows of `picture`.
pub(super) fn draw(generation: &Count, picture: &mut Picture) {
    let top = picture.height() - HEIGHT;
    picture.rows_mut().skip(top as usize).for_each(|row| row.fill(FINE_LINE));
    let at = (MARGIN as i32, (top + HEIGHT / 2).min(1 << 30) as i32);
    Paper(picture).text(&text(generation), at, Alignment::Left, TEXT);
}

fn text(generation: &Count) -> String {
    let mut digits = generation.to_string();
    if digits.len() > MOST_DIGITS {
        return format!("gen ~{}.{}e{}", &digits[..1], &digits[1..7], digits.len() - 1);
    }
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    format!("gen {digits}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generation_is_exact_or_marked_as_rough() {
        assert_eq!(text(&0u8.into()), "gen 0");
        assert_eq!(text(&1_234_567u32.into()), "gen 1,234,567");
        assert_eq!(text(&Count::power_of_two(100)), "gen ~1.267650e30");
    }
}
