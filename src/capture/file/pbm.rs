//! Reads and writes maps as Netpbm bitmaps (PBM). The `P1` variant has one ASCII digit per cell,
//! and `P4` packs eight cells into a byte. In both, 1 is black.
//!
//! Each cell of a [`Map`] is X (a wall) or O (open ground). A file's [`Marks`] say which color
//! stands for each.

use std::io::{BufRead, BufReader, ErrorKind as IoKind, Read, Write};

use super::marks::{self, BLACK, BLACK_ON_WHITE_COMMENT, Color, Marks, WHITE};
use crate::base::text::malformed;
use crate::base::{Error, ErrorKind, Limit, Limits, Result};
use crate::capture::bitmap::{Bitmap, RowWriter};
use crate::capture::map::Map;
use crate::capture::mark::Mark;

/// The longest line that the format allows, in characters.
const MAX_LINE_LENGTH: usize = 70;

/// The header of a PBM file.
pub(super) struct PbmHeader {
    /// Whether the file is `P4` rather than `P1`.
    is_packed: bool,
    /// The width and the height.
    size: [u64; 2],
    comments: Vec<String>,
    /// The header's length in bytes, up to the last digit of the height.
    length: usize,
}

impl PbmHeader {
    /// Parses the first bytes of a file. Returns `None` if they are not a PBM header.
    pub(super) fn parse(start: &[u8]) -> Option<Self> {
        let [b'P', kind @ (b'1' | b'4'), after @ ..] = start else { return None };
        let mut rest = after;
        let mut size = [0; 2];
        let mut comments = Vec::new();
        for side in &mut size {
            // Whitespace or a comment must come before each number.
            rest.first().filter(|&&byte| byte.is_ascii_whitespace() || byte == b'#')?;
            while let [b'#', comment @ ..] = rest.trim_ascii_start() {
                let end = memchr::memchr2(b'\n', b'\r', comment)?;
                comments.push(String::from_utf8_lossy(&comment[..end]).into_owned());
                rest = &comment[end..];
            }
            let text = rest.trim_ascii_start();
            let digit_count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let (digits, after_digits) = text.split_at(digit_count);
            rest = after_digits;
            *side = str::from_utf8(digits).ok()?.parse().ok()?;
        }
        Some(Self { is_packed: *kind == b'4', size, comments, length: start.len() - rest.len() })
    }
}

/// Returns the color that a digit stands for in PBM: 0 is white, and 1 is black.
fn color_of(digit: u8) -> Option<Color> {
    [WHITE, BLACK].get(usize::from(digit)).copied()
}

/// Returns the colors of X and O, if `marks` are valid for PBM: one black and one white.
fn pbm_colors(marks: Marks) -> Option<[Color; 2]> {
    marks.as_colors(color_of).filter(|colors| colors.contains(&BLACK) && colors.contains(&WHITE))
}

/// Reads a map from `file`, which is positioned at the start of `header`. `given` holds the marks
/// that the caller named, if any.
pub(super) fn read(
    file: &mut dyn Read,
    header: &PbmHeader,
    given: Option<Marks>,
    limits: &Limits,
) -> Result<Map> {
    let marks = marks::image_marks(given, header.comments.iter().map(String::as_str))?;
    let colors = pbm_colors(marks).ok_or_else(|| {
        let cause = format!(
            "{marks} cannot be the marks of a PBM image: its cells are black (1) and white (0)"
        );
        Error::new(ErrorKind::Invalid, cause)
    })?;
    let [width, height] = header.size;
    limits.check(Limit::Cells, width.saturating_mul(height))?;
    let mut cells = PbmCellReader { file: BufReader::new(file), is_packed: header.is_packed };
    // Skip the header, which has already been parsed.
    for _ in 0..header.length {
        cells.byte()?;
    }
    if header.is_packed && !cells.byte()?.is_some_and(|byte| byte.is_ascii_whitespace()) {
        return Err(malformed("the PBM image has no line end between its size and its cells"));
    }
    let mut rows = RowWriter::new(limits);
    // A set bit is black in the file and O in a bitmap, so the bits are inverted if X is black.
    let [x_color, _] = colors;
    let flip = if x_color == BLACK { 0xff } else { 0 };
    // With a width of 0 there is nothing to read, however large the height.
    for row in (1..=height).take_while(|_| width > 0) {
        let mut remaining = width;
        while remaining > 0 {
            let (black_bits, length) = cells.next(remaining)?.ok_or_else(|| {
                malformed(format!("the PBM image ends in row {row} of {height}: it is cut off"))
            })?;
            rows.push_bits(u64::from(black_bits ^ flip) & ((1 << length) - 1), length)?;
            remaining -= u64::from(length);
        }
        rows.end_row()?;
    }
    if cells.next_nonblank()?.is_some() {
        return Err(malformed(format!(
            "the PBM image goes on past its {width} by {height} cells: its size is wrong, or a \
             second image follows"
        )));
    }
    // The map remembers its marks only if the caller named them. `colors` is only for a map that is
    // read from a PNG image.
    let marks = Marks { colors: None, is_packed: header.is_packed, ..marks };
    Ok(Map::from_bitmap(rows.finish()?, Mark::O).with_marks(given.and(Some(marks))))
}

/// Reads the cells of either PBM variant.
struct PbmCellReader<R> {
    file: R,
    is_packed: bool,
}

impl<R: BufRead> PbmCellReader<R> {
    /// Reads up to eight cells of a row that has `remaining` cells to go. Returns their bits, with
    /// the first cell in the lowest bit, and their number. Returns `None` at the end of the file.
    fn next(&mut self, remaining: u64) -> Result<Option<(u8, u32)>> {
        if self.is_packed {
            return Ok(self.byte()?.map(|byte| (byte.reverse_bits(), remaining.min(8) as u32)));
        }
        match self.next_nonblank()? {
            Some(digit @ (b'0' | b'1')) => Ok(Some((digit - b'0', 1))),
            Some(other) => Err(malformed(format!(
                "stray mark {:?}: the cells of a PBM image are 0 and 1",
                char::from(other)
            ))),
            None => Ok(None),
        }
    }

    /// Returns the next byte that is neither whitespace nor part of a comment.
    fn next_nonblank(&mut self) -> Result<Option<u8>> {
        let mut in_comment = false;
        while let Some(byte) = self.byte()? {
            in_comment = byte == b'#' || (in_comment && !matches!(byte, b'\n' | b'\r'));
            if !in_comment && !byte.is_ascii_whitespace() {
                return Ok(Some(byte));
            }
        }
        Ok(None)
    }

    #[inline]
    fn byte(&mut self) -> Result<Option<u8>> {
        let mut byte = [0];
        match self.file.read_exact(&mut byte) {
            Ok(()) => Ok(Some(byte[0])),
            Err(error) if error.kind() == IoKind::UnexpectedEof => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

/// Writes `bitmap` as PBM. If `marks` are valid for PBM, they have their PBM meaning: the mark `1`
/// is written as black, even if it stood for white in the PNG that the map came from. For any other
/// pair of colors, the darker is written as black.
pub(super) fn write(bitmap: &Bitmap, marks: Option<Marks>, output: &mut dyn Write) -> Result<()> {
    // The colors of X and O are the first of these that exists: the marks' black and white in PBM,
    // the colors in the PNG, or any other colors that the marks name. Without any, X is black.
    let colors =
        marks.and_then(|marks| pbm_colors(marks).or(marks.colors).or(marks.as_colors(color_of)));
    let darkness = |[red, green, blue, opacity]: Color| {
        u32::from(opacity) * (3 * 255 - u32::from(red) - u32::from(green) - u32::from(blue))
    };
    let is_o_black = colors.is_some_and(|[x, o]| darkness(o) > darkness(x));
    let bounds = bitmap.bounds();
    let is_packed = marks.is_some_and(|marks| marks.is_packed);
    writeln!(output, "{}", if is_packed { "P4" } else { "P1" })?;
    if colors.is_none() {
        writeln!(output, "# {BLACK_ON_WHITE_COMMENT}")?;
    }
    writeln!(output, "{} {}", bounds.width(), bounds.height())?;
    let mut digits = vec![0; bounds.width() as usize];
    for y in bounds.top()..=bounds.bottom() {
        let is_black = |mark| (mark == Mark::O) == is_o_black;
        bitmap.copy_row(y, &mut digits, |mark| b'0' + u8::from(is_black(mark)));
        for chunk in digits.chunks(if is_packed { 8 } else { MAX_LINE_LENGTH }) {
            if is_packed {
                // The lowest bit of an ASCII digit is its value. The first cell goes in the highest
                // bit.
                let byte = chunk.iter().fold(0, |byte, digit| byte << 1 | digit & 1);
                output.write_all(&[byte << (8 - chunk.len())])?;
            } else {
                output.write_all(chunk)?;
                output.write_all(b"\n")?;
            }
        }
    }
    Ok(())
}
