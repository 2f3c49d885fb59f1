//! Netpbm's bitmaps: `P1` has a digit for each cell, and `P4` eight cells to a byte. In both, 1 is black.

use std::io::{BufRead, BufReader, ErrorKind as IoKind, Read, Write};

use super::marks::{self, BLACK, COMMENT, Color, Marks, WHITE};
use crate::base::text::malformed;
use crate::base::{Error, ErrorKind, Limit, Limits, Result};
use crate::capture::bitmap::{Bitmap, RowWriter};
use crate::capture::map::Map;
use crate::capture::mark::Mark;

/// The format allows no longer line of digits.
const LINE_WIDTH: usize = 70;

/// What comes before the cells.
pub(super) struct Header {
    is_packed: bool,
    size: [u64; 2],
    comments: Vec<String>,
    length: usize,
}

impl Header {
    /// The header that `start` opens with, if it does.
    pub(super) fn of(start: &[u8]) -> Option<Self> {
        let [b'P', kind @ (b'1' | b'4'), after @ ..] = start else { return None };
        let (mut rest, mut size, mut comments) = (after, [0; 2], Vec::new());
        for side in &mut size {
            rest.first().filter(|&&byte| byte.is_ascii_whitespace() || byte == b'#')?;
            while let [b'#', comment @ ..] = rest.trim_ascii_start() {
                let end = memchr::memchr2(b'\n', b'\r', comment)?;
                comments.push(String::from_utf8_lossy(&comment[..end]).into_owned());
                rest = &comment[end..];
            }
            let text = rest.trim_ascii_start();
            let digits;
            (digits, rest) =
                text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
            *side = str::from_utf8(digits).ok()?.parse().ok()?;
        }
        Some(Self { is_packed: *kind == b'4', size, comments, length: start.len() - rest.len() })
    }
}

fn color_of(digit: u8) -> Option<Color> {
    [WHITE, BLACK].get(usize::from(digit)).copied()
}

/// What `marks` mean in this format, if they can be its marks.
fn own_colors(marks: Marks) -> Option<[Color; 2]> {
    marks.as_colors(color_of).filter(|it| it.contains(&BLACK) && it.contains(&WHITE))
}

/// Reads `file`, which starts with `header`.
pub(super) fn read(
    file: &mut dyn Read,
    header: &Header,
    given: Option<Marks>,
    limits: &Limits,
) -> Result<Map> {
    let marks = marks::of_image(given, header.comments.iter().map(String::as_str))?;
    let colors = own_colors(marks).ok_or_else(|| {
        let cause = format!(
            "{marks} cannot be the marks of a PBM image: its cells are black (1) and white (0)"
        );
        Error::new(ErrorKind::Invalid, cause)
    })?;
    let [width, height] = header.size;
    limits.check(Limit::Cells, width.saturating_mul(height))?;
    let mut cells = Cells { file: BufReader::new(file), is_packed: header.is_packed };
    (0..header.length).try_for_each(|_| cells.byte().map(drop))?;
    if header.is_packed && !cells.byte()?.is_some_and(|byte| byte.is_ascii_whitespace()) {
        return Err(malformed("the PBM image has no line end between its size and its cells"));
    }
    let (mut rows, flip) = (RowWriter::new(limits), if colors[0] == BLACK { 0xff } else { 0 });
    for row in (1..=height).take_while(|_| width > 0) {
        let mut left = width;
        while left > 0 {
            let (black, length) = cells.next(left)?.ok_or_else(|| {
                malformed(format!("the PBM image ends in row {row} of {height}: it is cut off"))
            })?;
            rows.push_bits(u64::from(black ^ flip) & ((1 << length) - 1), length)?;
            left -= u64::from(length);
        }
        rows.end_row()?;
    }
    if cells.sign()?.is_some() {
        return Err(malformed(format!(
            "the PBM image goes on past its {width} by {height} cells: its size is wrong, or a \
             second image follows"
        )));
    }
    let marks = Marks { colors: None, is_packed: header.is_packed, ..marks };
    Ok(Map::from_bitmap(rows.finish()?, Mark::O).with_marks(given.and(Some(marks))))
}

struct Cells<R> {
    file: R,
    is_packed: bool,
}

impl<R: BufRead> Cells<R> {
    /// The next cells, of which the row has `left`, and how many they are. The first is in the lowest bit.
    fn next(&mut self, left: u64) -> Result<Option<(u8, u32)>> {
        if self.is_packed {
            return Ok(self.byte()?.map(|byte| (byte.reverse_bits(), left.min(8) as u32)));
        }
        match self.sign()? {
            Some(digit @ (b'0' | b'1')) => Ok(Some((digit - b'0', 1))),
            Some(other) => Err(malformed(format!(
                "stray mark {:?}: the cells of a PBM image are 0 and 1",
                char::from(other)
            ))),
            None => Ok(None),
        }
    }

    /// The next byte that is no blank and in no comment.
    fn sign(&mut self) -> Result<Option<u8>> {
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

/// Marks that this format has keep their meaning in it, though 1 is white in a PNG. Of any others, the darker is black.
pub(super) fn write(bitmap: &Bitmap, marks: Option<Marks>, output: &mut dyn Write) -> Result<()> {
    let colors =
        marks.and_then(|marks| own_colors(marks).or(marks.colors).or(marks.as_colors(color_of)));
    let darkness = |[red, green, blue, opacity]: Color| {
        u32::from(opacity) * (765 - u32::from(red) - u32::from(green) - u32::from(blue))
    };
    let is_o_black = colors.is_some_and(|[x, o]| darkness(o) > darkness(x));
    let (bounds, is_packed) = (bitmap.bounds(), marks.is_some_and(|marks| marks.is_packed));
    writeln!(output, "{}", if is_packed { "P4" } else { "P1" })?;
    if colors.is_none() {
        writeln!(output, "# {COMMENT}")?;
    }
    writeln!(output, "{} {}", bounds.width(), bounds.height())?;
    let mut digits = vec![0; bounds.width() as usize];
    for y in bounds.top()..=bounds.bottom() {
        bitmap.copy_row(y, &mut digits, |mark| b'0' + u8::from((mark == Mark::O) == is_o_black));
        for digits in digits.chunks(if is_packed { 8 } else { LINE_WIDTH }) {
            if is_packed {
                let byte = digits.iter().fold(0, |byte, digit| byte << 1 | digit & 1);
                output.write_all(&[byte << (8 - digits.len())])?;
            } else {
                output.write_all(digits)?;
                output.write_all(b"\n")?;
            }
        }
    }
    Ok(())
}
