//! Defines [`Picture`], an image with one palette index per pixel, and writes it as a PNG.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use super::theme::{BACKGROUND, Color, ColorIndex};
use crate::base::{Budget, Error, Limit, Limits, Meter, Result, out_of_memory};

/// The number of pixels compressed between two budget checks.
const BATCH_PIXELS: usize = 1 << 16;

/// The work charged for compressing one pixel.
const PNG_WORK_PER_PIXEL: u64 = 4;

/// A finished picture, drawn by a [`Canvas`](super::Canvas).
///
/// ```
/// use sparselife::render::Canvas;
///
/// let picture = Canvas::new().size(64, 48).draw_pattern(&"bo$2bo$3o!".parse()?)?;
/// assert_eq!((picture.width(), picture.height()), (64, 48));
/// assert_eq!(picture.pixels().len(), 64 * 48);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Picture {
    width: u32,
    height: u32,
    palette: Vec<Color>,
    /// The palette index of each pixel, row by row from the top.
    pub(super) indexes: Vec<ColorIndex>,
    /// The budget of the canvas that drew the picture. It also applies to writing the PNG.
    budget: Budget,
}

impl Picture {
    /// Creates a picture that is filled with the background color.
    pub(super) fn blank(
        width: u32,
        height: u32,
        palette: Vec<Color>,
        limits: &Limits,
        budget: Budget,
    ) -> Result<Self> {
        let pixels = u64::from(width) * u64::from(height);
        limits.check(Limit::Pixels, pixels)?;
        let pixels = usize::try_from(pixels).map_err(out_of_memory)?;
        let mut indexes = Vec::new();
        indexes.try_reserve_exact(pixels).map_err(out_of_memory)?;
        indexes.resize(pixels, BACKGROUND);
        Ok(Self { width, height, palette, indexes, budget })
    }

    pub(super) fn rows_mut(&mut self) -> impl Iterator<Item = &mut [ColorIndex]> {
        self.indexes.chunks_mut(self.width as usize)
    }

    /// Returns the width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Returns the height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Returns the red, green and blue of each pixel, row by row from the top. The colors may
    /// change between releases.
    pub fn pixels(&self) -> impl ExactSizeIterator<Item = [u8; 3]> {
        self.indexes.iter().map(|&index| self.palette[usize::from(index)])
    }

    /// Writes a PNG.
    ///
    /// # Errors
    /// If `output` fails, or the [budget](super::Canvas::budget) of the canvas that drew it runs
    /// out.
    pub fn write_png(&self, mut output: impl Write) -> Result<()> {
        let mut meter = Meter::new(&self.budget);
        // Encode into memory first, because the encoder would lose the kind of an I/O error. The
        // encoded file takes about one byte per pixel at worst, and the picture itself takes
        // another.
        meter.require_memory(2 * self.indexes.len() as u64)?;
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(self.palette.as_flattened());
        let mut writer = encoder.write_header().map_err(from_png)?;
        let mut rows = writer.stream_writer_with_size(BATCH_PIXELS).map_err(from_png)?;
        for batch in self.indexes.chunks(BATCH_PIXELS) {
            meter.spend(PNG_WORK_PER_PIXEL * batch.len() as u64)?;
            rows.write_all(batch)?;
        }
        rows.finish().map_err(from_png)?;
        writer.finish().map_err(from_png)?;
        Ok(output.write_all(&file).and_then(|()| output.flush())?)
    }

    /// Saves a PNG. The file is replaced whole or not at all.
    ///
    /// # Errors
    /// The same as for [`write_png`](Self::write_png).
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::format::io::write_file(path.as_ref(), |output| self.write_png(output))
    }
}

fn from_png(error: png::EncodingError) -> Error {
    io::Error::other(error).into()
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        // The width and the number of pixels determine the height.
        (self.width, &self.palette, &self.indexes) == (other.width, &other.palette, &other.indexes)
    }
}

impl Eq for Picture {}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Picture({} by {})", self.width, self.height)
    }
}
