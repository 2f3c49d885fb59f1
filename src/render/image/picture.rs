//! Pixels in a fixed palette, and their PNG file.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use super::theme::{Color, GROUND, Ink};
use crate::base::{Budget, Error, Limit, Limits, Meter, Result, out_of_memory};

/// The pixels that are compressed between two looks at the budget.
const BATCH: usize = 1 << 16;

/// A finished picture, as a [`Canvas`](super::Canvas) draws it.
#[derive(Clone)]
#[must_use]
pub struct Picture {
    width: u32,
    height: u32,
    palette: Vec<Color>,
    pub(super) inks: Vec<Ink>,
    /// That of its canvas.
    budget: Budget,
}

impl Picture {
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
        let mut inks = Vec::new();
        inks.try_reserve_exact(pixels).map_err(out_of_memory)?;
        inks.resize(pixels, GROUND);
        Ok(Self { width, height, palette, inks, budget })
    }

    pub(super) fn rows_mut(&mut self) -> impl Iterator<Item = &mut [Ink]> {
        self.inks.chunks_mut(self.width as usize)
    }

    /// The number of pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The red, green and blue of each pixel, row by row from the top. The colors may change from
    /// one release to the next.
    pub fn pixels(&self) -> impl ExactSizeIterator<Item = [u8; 3]> {
        self.inks.iter().map(|&ink| self.palette[usize::from(ink)])
    }

    /// Writes a PNG.
    ///
    /// # Errors
    /// If `output` fails, or the [budget](super::Canvas::budget) of the canvas that drew it runs out.
    pub fn write_png(&self, mut output: impl Write) -> Result<()> {
        let mut meter = Meter::new(&self.budget);
        // The encoder does not pass on the kind of a failure to write, so it writes to memory.
        meter.need_room_for(2 * self.inks.len() as u64)?;
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(self.palette.as_flattened());
        let mut writer = encoder.write_header().map_err(from_png)?;
        let mut rows = writer.stream_writer_with_size(BATCH).map_err(from_png)?;
        for batch in self.inks.chunks(BATCH) {
            meter.spend(4 * batch.len() as u64)?;
            rows.write_all(batch)?;
        }
        rows.finish().map_err(from_png)?;
        writer.finish().map_err(from_png)?;
        Ok(output.write_all(&file).and_then(|()| output.flush())?)
    }

    /// Saves a PNG. The file is replaced whole or not at all.
    ///
    /// # Errors
    /// As [`write_png`](Self::write_png).
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::format::io::write_file(path.as_ref(), |output| self.write_png(output))
    }
}

fn from_png(error: png::EncodingError) -> Error {
    io::Error::other(error).into()
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        (self.width, &self.palette, &self.inks) == (other.width, &other.palette, &other.inks)
    }
}

impl Eq for Picture {}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Picture({} by {})", self.width, self.height)
    }
}
