//! Map files: the ways in and out.

mod json;
mod kind;
mod rle;
mod text;

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::str::FromStr;

pub use kind::MapFormat;

use super::map::Map;
use crate::base::text::{AfterBlock, Source, is_blank};
use crate::base::{Error, ErrorKind, Limits, Point, Result};
use crate::format::io::grid::WINDOW;
use crate::format::io::{Warning, WarningKind, buffered, write_file};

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
        read(&mut Source::open(&mut input, limits)?, None, limits)
    }

    /// As [`Map::read_with`], for a grid in which `x` stands for X and `o` for O. Without this, a
    /// grid of 0 and 1 is refused, since sources disagree on which is the wall.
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
        let is_taken = |mark: char| ",;[]{}()".contains(mark) || (is_blank(mark) && mark != ' ');
        if x == o || is_taken(x) || is_taken(o) {
            let cause = format!(
                "{x:?} and {o:?} cannot be a map's marks: they must differ, and neither may be a \
                 comma, a semicolon, a bracket, a tab or a line end"
            );
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        read(&mut Source::open(&mut input, limits)?, Some([x, o]), limits)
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

fn read(source: &mut Source<'_>, marks: Option<[char; 2]>, limits: &Limits) -> Result<Map> {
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
        _ => text::write(map, output, format, limits),
    }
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
