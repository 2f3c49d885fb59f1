//! Reads and writes map files. This module detects the format and enforces the limits, and its
//! submodules handle the individual formats.
//!
//! A map is a rectangle (its *box*) in which each cell is X (a wall) or O (open ground). The parent
//! module explains maps, and what it means to *capture* one. [`Marks`] are the symbols that a file
//! uses for X and O.

mod json;
mod kind;
mod marks;
mod pbm;
#[cfg(feature = "images")]
mod png;
mod rle;
mod text;

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::str::FromStr;

pub use kind::MapFormat;
pub use marks::Marks;
use marks::Symbol;

use super::bitmap::Bitmap;
use super::map::Map;
use crate::base::text::{AfterBlock, Source, decode};
use crate::base::{Error, ErrorKind, Limit, Limits, Point, Result};
use crate::format::io::grid::DETECTION_WINDOW_BYTES;
use crate::format::io::{Warning, WarningKind, buffered, check_length, write_file};

/// The first two bytes of every PNG file.
const PNG_START: &[u8] = b"\x89P";

/// An estimate of zero bytes, which passes any limit. It is used for images, whose actual size is
/// checked separately.
const NO_SIZE_ESTIMATE: FileSize = FileSize { bytes_per_cell: 0, bytes_per_row: 0 };

/// An estimate of the size of a file that lists every cell of a map.
struct FileSize {
    bytes_per_cell: u64,
    /// The bytes that each row takes in addition to its cells.
    bytes_per_row: u64,
}

impl Map {
    /// Reads the file at `path`, in any [`MapFormat`], under the default limits.
    ///
    /// The format is detected from the content, never from the extension. The file may use gzip, a
    /// byte-order mark, any line ending, and a forum's code tags.
    ///
    /// ```
    /// let map = sparselife::capture::Map::open("patterns/courtyards.txt")?;
    /// assert_eq!(map.capture()?.region_count(), 5);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be read, has rows of different lengths, has an unknown mark, has no box,
    /// has a cell outside its box, or exceeds a limit. The error names the file, and gives the line
    /// and column where possible.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::default())
    }

    /// Like [`Map::open`], but uses the given limits.
    ///
    /// # Errors
    /// The same as for [`Map::open`].
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let attempt = || Self::read_with(File::open(&path)?, limits);
        attempt().map_err(|error| error.in_file(path.as_ref()))
    }

    /// Reads `input` to its end, as [`Map::open`] reads a file. `input` does not need to be
    /// buffered.
    ///
    /// # Errors
    /// The same as for [`Map::open`].
    pub fn read(input: impl Read) -> Result<Self> {
        Self::read_with(input, &Limits::default())
    }

    /// Like [`Map::read`], but uses the given limits.
    ///
    /// # Errors
    /// The same as for [`Map::open`].
    pub fn read_with(mut input: impl Read, limits: &Limits) -> Result<Self> {
        read(&mut input, None, limits)
    }

    /// Reads a text grid in which the character `x` stands for X and `o` stands for O.
    /// [`Map::read`] rejects a grid of 0 and 1, because sources disagree on which digit is the
    /// wall.
    ///
    /// The map does not remember the characters, so it is written with X and O. To keep them, use
    /// [`Map::read_marked`].
    ///
    /// ```
    /// use sparselife::Limits;
    /// use sparselife::capture::Map;
    ///
    /// let map = Map::read_with_marks("[[1, 1], [0, 1]]".as_bytes(), '1', '0', &Limits::new())?;
    /// assert_eq!(map, Map::from_rows(["XX", "OX"])?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`Map::open`]. Also if the file is not a grid, the two marks are equal, or a
    /// mark is a comma, a semicolon, a bracket or a blank other than a space.
    pub fn read_with_marks(
        mut input: impl Read,
        x: char,
        o: char,
        limits: &Limits,
    ) -> Result<Self> {
        let marks = Marks::new([x, o].map(Symbol::Character));
        // Fail at once if the characters cannot be used in a text grid.
        marks.for_text()?;
        Ok(read(&mut input, Some(marks), limits)?.with_marks(None))
    }

    /// Reads a text grid or an image in which `marks` stand for X and O. The map remembers the
    /// marks, and so does the result of capturing it. Both are written with these marks in any
    /// format that supports them.
    ///
    /// # Errors
    /// The same as for [`Map::read_with_marks`]. Also if an image has a pixel that is neither mark.
    pub fn read_marked(mut input: impl Read, marks: Marks, limits: &Limits) -> Result<Self> {
        read(&mut input, Some(marks), limits)
    }

    pub(super) fn with_marks(mut self, marks: Option<Marks>) -> Self {
        self.marks = marks;
        self
    }

    /// Saves the map to `path` in the format that its extension names, with gzip if it ends in
    /// `.gz`. The file is replaced whole or not at all.
    ///
    /// Returns a warning for anything that the format cannot store: a grid or an image loses the
    /// position of a box that does not start at (0, 0).
    ///
    /// # Errors
    /// If the extension is unknown or writing fails, or if the map is too large for the format, so
    /// that it could not be read back under the default limits. JSON suits a map of any area.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        self.save_with(&path, MapFormat::from_path(&path)?, &Limits::default())
    }

    /// Like [`Map::save`], but uses the given format and limits.
    ///
    /// # Errors
    /// The same as for [`Map::save`].
    pub fn save_with(
        &self,
        path: impl AsRef<Path>,
        format: MapFormat,
        limits: &Limits,
    ) -> Result<Vec<Warning>> {
        // This fails if the save would replace a pattern file that has parts which cannot be read.
        crate::format::replaceable_document(path.as_ref(), limits)?;
        write_file(path.as_ref(), |output| write(self, output, format, limits))?;
        Ok(loss_warnings(self, format))
    }

    /// Writes the map to `output` and flushes it. `output` does not need to be buffered. If the map
    /// is too large for the format, nothing is written. Returns warnings as [`Map::save`] does.
    ///
    /// # Errors
    /// The same as for [`Map::save`].
    pub fn write(&self, output: impl Write, format: MapFormat) -> Result<Vec<Warning>> {
        self.write_with(output, format, &Limits::default())
    }

    /// Like [`Map::write`], but uses the given limits.
    ///
    /// # Errors
    /// The same as for [`Map::save`].
    pub fn write_with(
        &self,
        output: impl Write,
        format: MapFormat,
        limits: &Limits,
    ) -> Result<Vec<Warning>> {
        buffered(output, |output| write(self, output, format, limits))?;
        Ok(loss_warnings(self, format))
    }
}

/// Reads a map in any format.
fn read(input: &mut dyn Read, marks: Option<Marks>, limits: &Limits) -> Result<Map> {
    let bytes_already_read = 0;
    let mut file = decode(input, limits, bytes_already_read)?;
    let mut start = Vec::new();
    // Read only enough to detect an image. Text is left to the text reader, which gives any error
    // its line and column.
    file.by_ref().take(2).read_to_end(&mut start)?;
    // A PBM image starts with `P1` or `P4`, and its whole header is needed to recognize it.
    if matches!(start[..], [b'P', b'1' | b'4']) {
        file.by_ref().take(DETECTION_WINDOW_BYTES as u64).read_to_end(&mut start)?;
    }
    let mut file = start.chain(file);
    if let Some(header) = pbm::PbmHeader::parse(&start) {
        return pbm::read(&mut file, &header, marks, limits);
    }
    if start == PNG_START {
        #[cfg(feature = "images")]
        return png::read(&mut file, marks, limits);
        #[cfg(not(feature = "images"))]
        return Err(needs_images());
    }
    let characters = marks.as_ref().map(Marks::for_text).transpose()?;
    Ok(read_text(&mut *Source::open(&mut file, limits)?, characters, limits)?.with_marks(marks))
}

#[cfg(not(feature = "images"))]
fn needs_images() -> Error {
    Error::new(ErrorKind::Unsupported, "a PNG image needs the `images` feature of sparselife")
}

/// Reads a map in any format that is not an image.
fn read_text(source: &mut Source<'_>, marks: Option<[char; 2]>, limits: &Limits) -> Result<Map> {
    let map = match MapFormat::detect(source.peek(DETECTION_WINDOW_BYTES)?, marks.is_some()) {
        format @ (MapFormat::Json | MapFormat::Rle) if marks.is_some() => {
            let cause = format!(
                "marks were named, but they have no effect on the {format} format, which has none"
            );
            Err(Error::new(ErrorKind::Invalid, cause))
        }
        MapFormat::Json => source.read_whole(|source| json::read(source, limits)),
        MapFormat::Rle => rle::read(source, limits),
        _ => source.read_whole(|source| text::read(source, marks, limits)),
    }?;
    // A file that was copied from a forum post may have several blocks in code tags.
    if source.after_block() == AfterBlock::AnotherBlock {
        let cause = "the file is ambiguous: a second block of code follows the map; remove one";
        return Err(Error::new(ErrorKind::Parse, cause));
    }
    Ok(map)
}

fn write(map: &Map, output: &mut dyn Write, format: MapFormat, limits: &Limits) -> Result<()> {
    match format {
        MapFormat::Json => json::write(map, output, limits),
        MapFormat::Rle => rle::write(map, output, limits),
        MapFormat::Pbm => {
            let bitmap = bitmap_for_writing(map, "an image", NO_SIZE_ESTIMATE, limits)?;
            check_length(limits, |counter| pbm::write(&bitmap, map.marks, counter))?;
            pbm::write(&bitmap, map.marks, output)
        }
        #[cfg(feature = "images")]
        MapFormat::Png => {
            let file = png::encode(
                &*bitmap_for_writing(map, "an image", NO_SIZE_ESTIMATE, limits)?,
                map.marks,
            )?;
            limits.check(Limit::Bytes, file.len() as u64)?;
            Ok(output.write_all(&file)?)
        }
        #[cfg(not(feature = "images"))]
        MapFormat::Png => Err(needs_images()),
        // The remaining formats are text grids.
        _ => {
            let cell_texts =
                text::cell_texts(map.marks.and_then(|marks| marks.characters()), format);
            let [x_text, o_text] = &cell_texts;
            let longest = x_text.len().max(o_text.len()) as u64;
            // The extra bytes are for commas, brackets and line ends.
            let size = match format {
                MapFormat::Array => FileSize { bytes_per_cell: longest + 1, bytes_per_row: 4 },
                MapFormat::Csv => FileSize { bytes_per_cell: longest + 1, bytes_per_row: 0 },
                _ => FileSize { bytes_per_cell: longest, bytes_per_row: 1 },
            };
            let bitmap = bitmap_for_writing(map, "a text grid", size, limits)?;
            text::write(&bitmap, &cell_texts, format, output)
        }
    }
}

/// Returns `map` as a bitmap, for writing to a file of the estimated size. Fails if a reader with
/// the same limits would reject the file. `format_name` is for the error message.
fn bitmap_for_writing<'a>(
    map: &'a Map,
    format_name: &str,
    FileSize { bytes_per_cell, bytes_per_row }: FileSize,
    limits: &Limits,
) -> Result<Cow<'a, Bitmap>> {
    let cells = map.bounds().area().saturating_u64();
    let rows = map.bounds().height() as u64;
    let bytes =
        cells.saturating_mul(bytes_per_cell).saturating_add(rows.saturating_mul(bytes_per_row));
    // A reader counts each row against the limit on rectangles.
    for (limit, needed) in [(Limit::Cells, cells), (Limit::Rects, rows), (Limit::Bytes, bytes)] {
        limits.check(limit, needed).map_err(|error| suggest_json(format_name, map, error))?;
    }
    map.to_bitmap(limits)
}

/// Returns a warning if `format` cannot store the position of the map's box.
fn loss_warnings(map: &Map, format: MapFormat) -> Vec<Warning> {
    let corner = Point::new(map.bounds().left(), map.bounds().top());
    if matches!(format, MapFormat::Json | MapFormat::Rle) || corner == Point::new(0, 0) {
        return Vec::new();
    }
    vec![Warning::lost(WarningKind::LostPosition, format, &format!("position {corner}"))]
}

impl FromStr for Map {
    type Err = Error;

    /// Reads the text of a file in any [`MapFormat`], under the default limits.
    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes())
    }
}

/// Extends a limit error with the advice to write JSON instead of `format`.
fn suggest_json(format: &str, map: &Map, error: Error) -> Error {
    let (width, height) = (map.bounds().width(), map.bounds().height());
    let cause = format!(
        "a map of {width} by {height} is too large to write as {format}, so use .json: {error}"
    );
    Error::new(error.kind(), cause)
}
