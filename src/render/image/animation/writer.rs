//! Writes a GIF in which each frame holds only what has changed.
//!
//! Each frame is the bounding box of the pixels that differ from the previous frame, and is drawn
//! over that frame. Unchanged pixels inside the box can be made transparent. Where little moves,
//! that creates long runs of one color, which compress well. Where much moves, it breaks runs up.
//! The writer therefore builds both versions and writes the shorter.

use std::io::{self, Write};
use std::ops::Range;

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use crate::base::{Error, Result, out_of_memory};
use crate::render::image::theme::{Color, ColorIndex, TRANSPARENT};

/// The writer's memory per pixel. It holds the previous frame (1 byte), the changed rectangle (1
/// byte), and two compressed versions of that (at worst 1.5 bytes each).
pub(super) const BYTES_PER_PIXEL: u64 = 5;

/// If one version of a frame has more than this many times as many runs as the other, it is assumed
/// to compress worse.
const MAX_RUN_RATIO: usize = 3;

/// Encodes the frames of one GIF.
pub(super) struct GifWriter<W: Write> {
    encoder: Encoder<W>,
    width: u16,
    height: u16,
    /// How long each frame is shown, in hundredths of a second.
    delay: u16,
    /// The pixels of the previous frame. It is empty before the first frame.
    previous: Vec<ColorIndex>,
}

/// A rectangle of pixels.
struct PixelRect {
    columns: Range<usize>,
    rows: Range<usize>,
}

/// How a frame stores the pixels that are the same as in the previous frame.
#[derive(PartialEq)]
enum Unchanged {
    Opaque,
    Transparent,
}

impl<W: Write> GifWriter<W> {
    /// Starts a GIF that loops forever. `delay` is the time per frame, in hundredths of a second.
    pub(super) fn new(
        output: W,
        width: u16,
        height: u16,
        palette: &[Color],
        delay: u16,
    ) -> Result<Self> {
        let mut encoder =
            Encoder::new(output, width, height, palette.as_flattened()).map_err(from_gif)?;
        encoder.set_repeat(Repeat::Infinite).map_err(from_gif)?;
        Ok(Self { encoder, width, height, delay, previous: Vec::new() })
    }

    /// Adds a frame. `indexes` holds the palette index of every pixel, row by row.
    pub(super) fn add_frame(&mut self, indexes: &[ColorIndex]) -> Result<()> {
        let frame = if self.previous.is_empty() {
            let whole = PixelRect { columns: 0..self.width.into(), rows: 0..self.height.into() };
            compressed(self.frame(indexes, &whole, Unchanged::Opaque)?)
        } else {
            // An unchanged frame must still be written for its delay, and GIF needs at least one
            // pixel.
            let area =
                self.changed_area(indexes).unwrap_or(PixelRect { columns: 0..1, rows: 0..1 });
            let opaque = self.frame(indexes, &area, Unchanged::Opaque)?;
            let transparent = self.frame(indexes, &area, Unchanged::Transparent)?;
            shorter(opaque, transparent)
        };
        self.previous.clear();
        self.previous.try_reserve_exact(indexes.len()).map_err(out_of_memory)?;
        self.previous.extend_from_slice(indexes);
        self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(from_gif)
    }

    pub(super) fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner().map_err(from_gif)?.flush()?)
    }

    /// Returns the bounding box of the pixels that differ from the previous frame, if any do.
    fn changed_area(&self, indexes: &[ColorIndex]) -> Option<PixelRect> {
        let width = usize::from(self.width);
        let rows = indexes.chunks(width).zip(self.previous.chunks(width)).enumerate();
        let changes = rows.filter(|(_, (new, old))| new != old).filter_map(|(row, (new, old))| {
            let first = new.iter().zip(old).position(|(new, old)| new != old)?;
            let last = new.iter().zip(old).rposition(|(new, old)| new != old)?;
            Some(PixelRect { columns: first..last + 1, rows: row..row + 1 })
        });
        changes.reduce(|above, below| PixelRect {
            columns: above.columns.start.min(below.columns.start)
                ..above.columns.end.max(below.columns.end),
            rows: above.rows.start..below.rows.end,
        })
    }

    /// Returns an uncompressed frame of the pixels within `area`.
    fn frame(
        &self,
        indexes: &[ColorIndex],
        area: &PixelRect,
        unchanged: Unchanged,
    ) -> Result<Frame<'static>> {
        let has_transparency = unchanged == Unchanged::Transparent;
        let mut pixels = Vec::new();
        pixels.try_reserve_exact(area.columns.len() * area.rows.len()).map_err(out_of_memory)?;
        for row in area.rows.clone() {
            let start = row * usize::from(self.width);
            let span = start + area.columns.start..start + area.columns.end;
            if has_transparency {
                let pairs = indexes[span.clone()].iter().zip(&self.previous[span]);
                pixels.extend(pairs.map(|(&new, &old)| if new == old { TRANSPARENT } else { new }));
            } else {
                pixels.extend_from_slice(&indexes[span]);
            }
        }
        Ok(Frame {
            left: area.columns.start as u16,
            top: area.rows.start as u16,
            width: area.columns.len() as u16,
            height: area.rows.len() as u16,
            delay: self.delay,
            dispose: DisposalMethod::Keep,
            transparent: has_transparency.then_some(TRANSPARENT),
            buffer: pixels.into(),
            ..Frame::default()
        })
    }
}

/// Compresses two versions of a frame, and returns the shorter. Compression takes most of a frame's
/// time, so a version with far more runs than the other is not tried.
fn shorter(first: Frame<'static>, second: Frame<'static>) -> Frame<'static> {
    let [first_runs, second_runs] = [&first, &second].map(|frame| runs(&frame.buffer));
    if first_runs / MAX_RUN_RATIO > second_runs {
        compressed(second)
    } else if second_runs / MAX_RUN_RATIO > first_runs {
        compressed(first)
    } else {
        std::cmp::min_by_key(compressed(first), compressed(second), |frame| frame.buffer.len())
    }
}

/// Returns the number of runs of equal values in `indexes`, which must not be empty.
fn runs(indexes: &[ColorIndex]) -> usize {
    1 + indexes.iter().zip(&indexes[1..]).filter(|(index, next)| index != next).count()
}

fn compressed(mut frame: Frame<'static>) -> Frame<'static> {
    frame.make_lzw_pre_encoded();
    frame
}

fn from_gif(error: EncodingError) -> Error {
    match error {
        EncodingError::Io(error) => error.into(),
        error => io::Error::other(error).into(),
    }
}
