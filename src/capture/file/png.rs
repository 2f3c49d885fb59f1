//! Reads and writes maps as PNG images with two colors.
//!
//! A [`Map`] is a rectangle of cells that are each X (a wall) or O (open ground). Each cell is one
//! pixel. The [`Marks`] say which two colors stand for X and O. A mark that is a digit stands for
//! that level of gray.

use std::io::{self, Cursor, Read, Write};

use png::{BitDepth, ColorType, Decoder, DecodingError, Encoder, Reader, Transformations};

use super::marks::{
    self, BLACK, BLACK_ON_WHITE_COMMENT, Color, Marks, Symbol, TRANSPARENT, WHITE, gray,
};
use crate::base::text::malformed;
use crate::base::{Error, ErrorKind, Limit, Limits, Remedy, Result, out_of_memory};
use crate::capture::bitmap::{Bitmap, RowWriter};
use crate::capture::map::Map;
use crate::capture::mark::Mark;

/// The largest width or height that PNG allows, in pixels.
const MAX_SIDE_PIXELS: u128 = i32::MAX as u128;

/// Returns the color that a digit stands for in PNG: that level of gray.
fn color_of(digit: u8) -> Option<Color> {
    Some(gray(digit))
}

/// Reads a map from a PNG file. `given` holds the marks that the caller named, if any.
pub(super) fn read(file: &mut dyn Read, given: Option<Marks>, limits: &Limits) -> Result<Map> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let mut image = open(&bytes, limits)?;
    let comments = image.info().uncompressed_latin1_text.iter().map(|chunk| chunk.text.as_str());
    let marks = marks::image_marks(given, comments)?;
    let mut classifier = PixelClassifier::new(marks, image.output_color_type())?;
    let mut rows = RowWriter::new(limits);
    let mut is_x = Vec::new();
    let mut y = 0;
    for_each_row(&mut image, &mut |pixels| {
        classifier.classify_row(pixels, y, &mut is_x)?;
        y += 1;
        rows.push_row(&is_x, |is_x| is_x)
    })?;
    // The map's background is O. It remembers its marks only if the caller named them.
    let marks = Marks { colors: Some(classifier.colors), ..marks };
    Ok(Map::from_bitmap(rows.finish()?, Mark::O).with_marks(given.and(Some(marks))))
}

/// Decodes everything before the pixels. Fails if the image exceeds a limit or is animated.
fn open<'a>(bytes: &'a [u8], limits: &Limits) -> Result<Reader<Cursor<&'a [u8]>>> {
    let decoder_limits =
        png::Limits { bytes: limits.get(Limit::Bytes).try_into().unwrap_or(usize::MAX) };
    let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), decoder_limits);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_iccp_chunk(true);
    let convert_error = |error| convert_error(error, limits);
    let header = decoder.read_header_info().map_err(convert_error)?;
    let pixels = u64::from(header.width) * u64::from(header.height);
    limits.check(Limit::Cells, pixels)?;
    let image = decoder.read_info().map_err(convert_error)?;
    // An interlaced image is decoded whole, and not row by row.
    if image.info().interlaced {
        let size = image.output_buffer_size().map_or(u64::MAX, |size| size as u64);
        limits.check(Limit::Bytes, size)?;
    }
    if image.info().animation_control.is_some() {
        return Err(malformed("the PNG image is an animation, and a map is one picture"));
    }
    Ok(image)
}

/// Calls `visit` with the bytes of each row of pixels, from the top.
fn for_each_row(
    image: &mut Reader<Cursor<&[u8]>>,
    visit: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    if image.info().interlaced {
        // No row of an interlaced image is complete until the last pass, so decode all of it first.
        let size = image.output_buffer_size().unwrap_or(usize::MAX);
        let mut pixels = Vec::new();
        pixels.try_reserve_exact(size).map_err(out_of_memory)?;
        pixels.resize(size, 0);
        let frame = image.next_frame(&mut pixels).map_err(damaged_error)?;
        pixels.chunks(frame.line_size).try_for_each(visit)?;
    } else {
        while let Some(row) = image.next_row().map_err(damaged_error)? {
            visit(row.data())?;
        }
    }
    image.finish().map_err(damaged_error)
}

/// Converts a decoder error. The decoder's own memory limit is reported as [`Limit::Bytes`].
fn convert_error(error: DecodingError, limits: &Limits) -> Error {
    let is_too_large = matches!(error, DecodingError::LimitsExceeded);
    // Checking an impossible size produces the usual error for this limit.
    let limit_error = limits.check(Limit::Bytes, u64::MAX).err().filter(|_| is_too_large);
    limit_error.unwrap_or_else(|| damaged_error(error))
}

fn damaged_error(error: DecodingError) -> Error {
    malformed(format!("the PNG image is damaged or cut off ({error})"))
}

/// Determines whether each pixel is an X or an O. Its arrays hold the entry for X first.
struct PixelClassifier {
    marks: Marks,
    colors: [Color; 2],
    /// Whether a pixel of each color has been seen.
    is_seen: [bool; 2],
    /// The raw samples of the latest pixel of each color. Most pixels repeat them, and so need no
    /// conversion to a color.
    latest_samples: [Option<u64>; 2],
    /// The number of samples per pixel.
    channels: usize,
    /// The number of bytes per sample: 1 or 2.
    sample_size: usize,
}

impl PixelClassifier {
    fn new(marks: Marks, (color_type, depth): (ColorType, BitDepth)) -> Result<Self> {
        let colors = marks.as_colors(color_of).ok_or_else(|| {
            let cause = format!(
                "{marks} cannot be the marks of a PNG image: name two colors, such as black,white \
                 or 255,0 or '#ff0000,transparent'"
            );
            Error::new(ErrorKind::Invalid, cause)
        })?;
        let channels = color_type.samples();
        let sample_size = if depth == BitDepth::Sixteen { 2 } else { 1 };
        Ok(Self {
            marks,
            colors,
            is_seen: [false; 2],
            latest_samples: [None; 2],
            channels,
            sample_size,
        })
    }

    /// Replaces `is_x` with whether each pixel of row `y` is X.
    fn classify_row(&mut self, pixels: &[u8], y: u64, is_x: &mut Vec<bool>) -> Result<()> {
        is_x.clear();
        for pixel in pixels.chunks_exact(self.channels * self.sample_size) {
            // All the bytes of the pixel, packed into one word.
            let samples =
                Some(pixel.iter().fold(0, |samples, &byte| samples << 8 | u64::from(byte)));
            if !self.latest_samples.contains(&samples) {
                let color = self.color(pixel);
                let column = is_x.len();
                let index = color
                    .and_then(|color| self.index_of(color))
                    .ok_or_else(|| self.stray_mark_error(color, column, y))?;
                self.latest_samples[index] = samples;
            }
            let [x_samples, _] = &self.latest_samples;
            is_x.push(*x_samples == samples);
        }
        Ok(())
    }

    /// Returns the 8-bit color of a pixel, or `None` if it has a 16-bit sample with no exact 8-bit
    /// equivalent. A 16-bit sample below 256 is not scaled, because images that label each pixel
    /// with a small integer store it that way.
    fn color(&self, pixel: &[u8]) -> Option<Color> {
        let mut samples = [0; 4];
        for (sample, bytes) in samples.iter_mut().zip(pixel.chunks(self.sample_size)) {
            *sample = match *bytes {
                // An 8-bit value scaled to 16 bits has two equal bytes.
                [high, low] if high != 0 && high != low => return None,
                _ => *bytes.last()?,
            };
        }
        let color = match (self.channels, samples) {
            (1, [level, ..]) => gray(level),
            (2, [level, opacity, ..]) => [level, level, level, opacity],
            (3, [red, green, blue, _]) => [red, green, blue, 255],
            _ => samples,
        };
        let [.., opacity] = color;
        Some(if opacity == 0 { TRANSPARENT } else { color })
    }

    /// Returns 0 if `color` is the color of X, 1 if it is the color of O, and otherwise `None`.
    fn index_of(&mut self, color: Color) -> Option<usize> {
        // A mask of 0 and 1 is often saved with 1 as white. So when the marks are 0 and 1, white
        // replaces gray level 1, unless that level has already been seen.
        if let Some(index_of_one) = self.colors.iter().position(|&known| known == gray(1))
            && color == WHITE
            && self.colors[1 - index_of_one] == BLACK
            && !self.is_seen[index_of_one]
        {
            self.colors[index_of_one] = WHITE;
        }
        let index = self.colors.iter().position(|&known| known == color)?;
        self.is_seen[index] = true;
        Some(index)
    }

    /// Returns the error for a pixel that matches neither mark.
    #[cold]
    fn stray_mark_error(&self, color: Option<Color>, x: usize, y: u64) -> Error {
        let found =
            color.map_or("a color of 16 bits".into(), |color| Symbol::Color(color).to_string());
        let cause = format!(
            "the pixel at ({x}, {y}) is {found}, which is neither of the marks {}; a map has exactly \
             two colors",
            self.marks
        );
        malformed(cause).with_remedy(Remedy::Marks)
    }
}

/// Returns `bitmap` as the bytes of a PNG file. If both colors are grays, the image is grayscale,
/// so that other programs read the same numbers back. Otherwise it uses a palette.
pub(super) fn encode(bitmap: &Bitmap, marks: Option<Marks>) -> Result<Vec<u8>> {
    let bounds = bitmap.bounds();
    if bounds.width().max(bounds.height()) > MAX_SIDE_PIXELS {
        let cause = format!("a PNG image can have no side of more than {MAX_SIDE_PIXELS} pixels");
        return Err(Error::new(ErrorKind::OutOfRange, cause));
    }
    // Gray level 1 would look black, so the mark 1 is written as white.
    let visible_color_of = |digit| if digit == 1 { Some(WHITE) } else { color_of(digit) };
    let given = marks.and_then(|marks| marks.colors.or(marks.as_colors(visible_color_of)));
    let colors = given.unwrap_or([BLACK, WHITE]);
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, bounds.width() as u32, bounds.height() as u32);
    // The byte to write for X and for O: a level of gray, or else an index into the palette.
    let mut samples = colors.map(|[red, ..]| red);
    let is_grayscale = colors == samples.map(gray);
    if !is_grayscale {
        samples = [0, 1];
        encoder.set_color(ColorType::Indexed);
        encoder.set_palette(colors.map(|[red, green, blue, _]| [red, green, blue]).concat());
        let opacities = colors.map(|[.., opacity]| opacity);
        if opacities.iter().any(|&opacity| opacity < 255) {
            encoder.set_trns(opacities.to_vec());
        }
    }
    if given.is_none() {
        encoder
            .add_text_chunk("Comment".into(), BLACK_ON_WHITE_COMMENT.into())
            .map_err(io::Error::other)?;
    }
    let mut writer = encoder.write_header().map_err(io::Error::other)?;
    let mut rows = writer.stream_writer().map_err(io::Error::other)?;
    let mut row = vec![0; bounds.width() as usize];
    for y in bounds.top()..=bounds.bottom() {
        bitmap.copy_row(y, &mut row, |mark| samples[usize::from(mark == Mark::O)]);
        rows.write_all(&row)?;
    }
    rows.finish().map_err(io::Error::other)?;
    writer.finish().map_err(io::Error::other)?;
    Ok(file)
}
