//! Draws lines and text on a [`Picture`], using the `embedded_graphics` crate.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_9X15;
use embedded_graphics::pixelcolor::Gray8;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Line, PrimitiveStyle};
use embedded_graphics::text::{Alignment, Baseline, Text, TextStyleBuilder};

use super::picture::Picture;
use super::theme::ColorIndex;

/// The width of every character, in pixels.
pub(super) const LETTER_WIDTH: i32 = FONT_9X15.character_size.width as i32;

/// Adapts a picture to `embedded_graphics`. The gray levels that pass through that crate are really
/// palette indexes.
pub(super) struct DrawingSurface<'a>(pub(super) &'a mut Picture);

impl DrawingSurface<'_> {
    /// Draws a line that is `width` pixels thick.
    pub(super) fn line(
        &mut self,
        from: impl Into<Point>,
        to: impl Into<Point>,
        color: ColorIndex,
        width: u32,
    ) {
        let style = PrimitiveStyle::with_stroke(Gray8::new(color), width);
        let Ok(()) = Line::new(from.into(), to.into()).into_styled(style).draw(self);
    }

    /// Draws `text`, centered vertically on the point `at` and aligned horizontally to it.
    pub(super) fn text(
        &mut self,
        text: &str,
        at: (i32, i32),
        alignment: Alignment,
        color: ColorIndex,
    ) {
        let letters = MonoTextStyle::new(&FONT_9X15, Gray8::new(color));
        let layout = TextStyleBuilder::new().alignment(alignment).baseline(Baseline::Middle);
        let Ok(_) = Text::with_text_style(text, at.into(), letters, layout.build()).draw(self);
    }
}

impl OriginDimensions for DrawingSurface<'_> {
    fn size(&self) -> Size {
        Size::new(self.0.width(), self.0.height())
    }
}

impl DrawTarget for DrawingSurface<'_> {
    type Color = Gray8;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Gray8>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let area = self.bounding_box();
        let Self(picture) = self;
        let width = picture.width() as usize;
        for Pixel(at, gray) in pixels.into_iter().filter(|Pixel(at, _)| area.contains(*at)) {
            picture.indexes[at.y as usize * width + at.x as usize] = gray.luma();
        }
        Ok(())
    }
}
