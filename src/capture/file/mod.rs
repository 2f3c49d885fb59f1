//! Map files: the ways in and out.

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
use crate::format::io::grid::WINDOW;
use crate::format::io::{Warning, WarningKind, buffered, check_length, write_file};

impl Map {
    /// Reads the file at `path`, in any [`MapFormat`], under the default limits.
    ///
    /// The content decides the format, never the extension. gzip, byte-order marks, any
    /// line ending and a forum's code tags are all undone.
    ///
    /// ```
    /// let map = sparselife::capture::Map::open("patterns/courtyards.txt")?;
    /// assert_eq!(map.capture()?.region_count(), 5);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be read, has ragged rows, a stray mark, no box or a cell outside its
    /// box, or passes a limit. The error names the file, and the line and column where it can.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::default())
    }

    /// As [`Map::open`], under the caller's own limits.
    ///
    /// # Errors
    /// As [`Map::open`].
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let attempt = || Self::read_with(File::open(&path)?, limits);
        attempt().map_err(|error| error.in_file(path.as_ref()))
    }

    /// Reads `input` to its end, as [`Map::open`] reads a file. It needs no buffer.
    ///
    /// # Errors
    /// As [`Map::open`].
    pub fn read(input: impl Read) -> Result<Self> {
        Self::read_with(input, &Limits::default())
    }

    /// As [`Map::read`], under the caller's own limits.
    ///
    /// # Errors
    /// As [`Map::open`].
    pub fn read_with(mut input: impl Read, limits: &Limits) -> Result<Self> {
        read(&mut input, None, limits)
    }

    /// As [`Map::read_with`], for a grid in which `x` stands for X and `o` for O. Without this, a
    /// grid of 0 and 1 is refused, since sources disagree on which is the wall. The map is written in X and O;
    /// [`Map::read_marked`] keeps the marks.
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
    /// As [`Map::open`], if the file is not a grid, or if the marks are the same, or one is a comma, a
    /// semicolon, a bracket or a blank other than a space.
    pub fn read_with_marks(
        mut input: impl Read,
        x: char,
        o: char,
        limits: &Limits,
    ) -> Result<Self> {
        let marks = Marks::new([x, o].map(Symbol::Character));
        marks.for_text()?;
        Ok(read(&mut input, Some(marks), limits)?.with_marks(None))
    }

    /// As [`Map::read_with`], for a grid or an image in these `marks`. The map keeps them, and so does the one that
    /// capturing it gives: they are written in them wherever the format has such marks.
    ///
    /// # Errors
    /// As [`Map::read_with_marks`], or if an image has a pixel that is neither mark.
    pub fn read_marked(mut input: impl Read, marks: Marks, limits: &Limits) -> Result<Self> {
        read(&mut input, Some(marks), limits)
    }

    pub(super) fn with_marks(mut self, marks: Option<Marks>) -> Self {
        self.marks = marks;
        self
    }

    /// Saves to `path` in the format that its extension names, with gzip if it ends in `.gz`. The
    /// file is replaced whole or not at all. Returns a warning for each thing that the format
    /// cannot hold: a grid loses the position of a box that does not start at (0, 0).
    ///
    /// # Errors
    /// If the extension is unknown or writing fails, or if the map is too large for the format, so
    /// that it could not be read back under the default limits. JSON suits a map of any area.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        self.save_with(&path, MapFormat::from_path(&path)?, &Limits::default())
    }

    /// As [`Map::save`], in the given format and under the caller's own limits.
    ///
    /// # Errors
    /// As [`Map::save`].
    pub fn save_with(
        &self,
        path: impl AsRef<Path>,
        format: MapFormat,
        limits: &Limits,
    ) -> Result<Vec<Warning>> {
        crate::format::replaceable_document(path.as_ref(), limits)?;
        write_file(path.as_ref(), |output| write(self, output, format, limits))?;
        Ok(losses(self, format))
    }

    /// Writes to `output`, which needs no buffer, and flushes it. If the map is too large for the
    /// format, nothing is written. Returns warnings as [`Map::save`] does.
    ///
    /// # Errors
    /// As [`Map::save`].
    pub fn write(&self, output: impl Write, format: MapFormat) -> Result<Vec<Warning>> {
        self.write_with(output, format, &Limits::default())
    }

    /// As [`Map::write`], under the caller's own limits.
    ///
    /// # Errors
    /// As [`Map::save`].
    pub fn write_with(
        &self,
        output: impl Write,
        format: MapFormat,
        limits: &Limits,
    ) -> Result<Vec<Warning>> {
        buffered(output, |output| write(self, output, format, limits))?;
        Ok(losses(self, format))
    }
}

fn read(input: &mut dyn Read, marks: Option<Marks>, limits: &Limits) -> Result<Map> {
    let (mut file, mut start) = (decode(input, limits, 0)?, Vec::new());
    // Only an image is looked at here, so that any error in text is given its place.
    file.by_ref().take(2).read_to_end(&mut start)?;
    if matches!(start[..], [b'P', b'1' | b'4']) {
        file.by_ref().take(WINDOW as u64).read_to_end(&mut start)?;
    }
    let mut file = start.chain(file);
    if let Some(header) = pbm::Header::of(&start) {
        return pbm::read(&mut file, &header, marks, limits);
    }
    if start == b"\x89P" {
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

fn read_text(source: &mut Source<'_>, marks: Option<[char; 2]>, limits: &Limits) -> Result<Map> {
    let map = match MapFormat::of_content(source.peek(WINDOW)?, marks.is_some()) {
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
            let bitmap = spelled_out(map, "an image", [0, 0], limits)?;
            check_length(limits, |counter| pbm::write(&bitmap, map.marks, counter))?;
            pbm::write(&bitmap, map.marks, output)
        }
        #[cfg(feature = "images")]
        MapFormat::Png => {
            let file = png::encode(&*spelled_out(map, "an image", [0, 0], limits)?, map.marks)?;
            limits.check(Limit::Bytes, file.len() as u64)?;
            Ok(output.write_all(&file)?)
        }
        #[cfg(not(feature = "images"))]
        MapFormat::Png => Err(needs_images()),
        _ => {
            let cells = text::cells(map.marks.and_then(|marks| marks.characters()), format);
            let longest = cells[0].len().max(cells[1].len()) as u64;
            let bytes = match format {
                MapFormat::Array => [longest + 1, 4],
                MapFormat::Csv => [longest + 1, 0],
                _ => [longest, 1],
            };
            text::write(&*spelled_out(map, "a text grid", bytes, limits)?, &cells, format, output)
        }
    }
}

/// The bits of `map`, for a `format` that takes at least so many bytes for each cell, and so many more for each row.
/// Fails if a reader under the same limits would refuse the file.
fn spelled_out<'a>(
    map: &'a Map,
    format: &str,
    [each_cell, each_row]: [u64; 2],
    limits: &Limits,
) -> Result<Cow<'a, Bitmap>> {
    let (cells, rows) = (map.bounds().area().saturating_u64(), map.bounds().height() as u64);
    let bytes = cells.saturating_mul(each_cell).saturating_add(rows.saturating_mul(each_row));
    let needs = [(Limit::Cells, cells), (Limit::Rects, rows), (Limit::Bytes, bytes)];
    let fits = needs.into_iter().try_for_each(|(limit, needed)| limits.check(limit, needed));
    fits.map_err(|error| suggest_json(format, map, error))?;
    map.to_bitmap(limits)
}

fn losses(map: &Map, format: MapFormat) -> Vec<Warning> {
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

/// Tells someone whose map is too large for `format` what else to do.
fn suggest_json(format: &str, map: &Map, error: Error) -> Error {
    let (width, height) = (map.bounds().width(), map.bounds().height());
    let cause = format!(
        "a map of {width} by {height} is too large to write as {format}, so use .json: {error}"
    );
    Error::new(error.kind(), cause)
}
