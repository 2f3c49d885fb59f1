//! Writes a GIF in which each frame holds only what has changed.
//!
//! A frame is the rectangle around the pixels that differ from the frame before, and is laid over that one. The
//! pixels within it that have not changed can be transparent. That makes long runs of one ink where little
//! moves, but breaks the runs up where much does, so the shorter of the two forms is written.

use std::io::{self, Write};
use std::ops::Range;

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use crate::base::{Error, Result, out_of_memory};
use crate::render::image::theme::{Color, Ink, TRANSPARENT};

/// A writer holds the frame before, the changed rectangle, and its two compressed forms, each of which takes a
/// byte and a half for each pixel at worst.
pub(super) const BYTES_PER_PIXEL: u64 = 5;

/// A form of a frame that has this many times the runs of the other is taken to be the longer.
const HOPELESS_RUNS: usize = 3;

pub(super) struct GifWriter<W: Write> {
    encoder: Encoder<W>,
    width: u16,
    height: u16,
    /// In hundredths of a second.
    delay: u16,
    /// What the frames so far leave on the screen. It is empty before the first.
    shown: Vec<Ink>,
}

/// A rectangle of pixels.
struct Area {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl<W: Write> GifWriter<W> {
    /// Starts a GIF that repeats for ever.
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
        Ok(Self { encoder, width, height, delay, shown: Vec::new() })
    }

    /// Adds a frame that shows `inks`, which are all of the pixels, row by row.
    pub(super) fn add_frame(&mut self, inks: &[Ink]) -> Result<()> {
        let frame = if self.shown.is_empty() {
            let whole = Area { columns: 0..self.width.into(), rows: 0..self.height.into() };
            compressed(self.frame(inks, &whole, false)?)
        } else {
            // A frame in which nothing changes still takes its time, and cannot be empty.
            let area = self.changed_area(inks).unwrap_or(Area { columns: 0..1, rows: 0..1 });
            shorter(self.frame(inks, &area, false)?, self.frame(inks, &area, true)?)
        };
        self.shown.clear();
        self.shown.try_reserve_exact(inks.len()).map_err(out_of_memory)?;
        self.shown.extend_from_slice(inks);
        self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(from_gif)
    }

    pub(super) fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner().map_err(from_gif)?.flush()?)
    }

    /// The smallest rectangle around the pixels in which `inks` differ from those that show.
    fn changed_area(&self, inks: &[Ink]) -> Option<Area> {
        let width = usize::from(self.width);
        let rows = inks.chunks(width).zip(self.shown.chunks(width)).enumerate();
        let changes = rows.filter(|(_, (new, old))| new != old).filter_map(|(row, (new, old))| {
            let first = new.iter().zip(old).position(|(new, old)| new != old)?;
            let last = new.iter().zip(old).rposition(|(new, old)| new != old)?;
            Some(Area { columns: first..last + 1, rows: row..row + 1 })
        });
        changes.reduce(|above, below| Area {
            columns: above.columns.start.min(below.columns.start)
                ..above.columns.end.max(below.columns.end),
            rows: above.rows.start..below.rows.end,
        })
    }

    /// The frame that has the `inks` within `area`, not yet compressed.
    fn frame(&self, inks: &[Ink], area: &Area, has_transparency: bool) -> Result<Frame<'static>> {
        let mut pixels = Vec::new();
        pixels.try_reserve_exact(area.columns.len() * area.rows.len()).map_err(out_of_memory)?;
        for row in area.rows.clone() {
            let start = row * usize::from(self.width);
            let span = start + area.columns.start..start + area.columns.end;
            if has_transparency {
                let pairs = inks[span.clone()].iter().zip(&self.shown[span]);
                pixels.extend(pairs.map(|(&new, &old)| if new == old { TRANSPARENT } else { new }));
            } else {
                pixels.extend_from_slice(&inks[span]);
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

/// Compresses two forms of one frame, and returns the shorter. Compressing takes most of a frame's time, so a form
/// with far more runs of ink than the other is not tried.
fn shorter(first: Frame<'static>, second: Frame<'static>) -> Frame<'static> {
    let [first_runs, second_runs] = [&first, &second].map(|frame| runs(&frame.buffer));
    if first_runs / HOPELESS_RUNS > second_runs {
        compressed(second)
    } else if second_runs / HOPELESS_RUNS > first_runs {
        compressed(first)
    } else {
        std::cmp::min_by_key(compressed(first), compressed(second), |frame| frame.buffer.len())
    }
}

/// The number of runs of one ink in `inks`, which are not empty.
fn runs(inks: &[Ink]) -> usize {
    1 + inks.iter().zip(&inks[1..]).filter(|(ink, next)| ink != next).count()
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
