//! Map files: the ways in and out.

mod json;
mod kind;
mod rle;
mod stored;
mod text;

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::str::FromStr;

use super::map::Map;
use crate::error::{Error, Result};
use crate::format::{decode, write_file};
use crate::limits::Limits;
pub use kind::MapFormat;

/// The size of a file's buffer, and how far ahead its format is looked for.
const BUFFER: usize = 64 << 10;

impl Map {
    /// Reads the file at `path`, in any [`MapFormat`], under the default limits.
    ///
    /// The content decides the format, never the extension. gzip, byte-order marks, UTF-16 and any
    /// line ending are all undone.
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
    pub fn read_with(input: impl Read, limits: &Limits) -> Result<Self> {
        read(&mut decode(input, limits)?, limits)
    }

    /// Saves to `path` in the format that its extension names, with gzip if it ends in `.gz`. The
    /// file is replaced whole or not at all.
    ///
    /// # Errors
    /// If the extension is unknown or writing fails, or if the map is too large for the format, so
    /// that it could not be read back under the default limits. JSON suits a map of any area.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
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
    ) -> Result<()> {
        write_file(path.as_ref(), |output| self.write_with(output, format, limits))
    }

    /// Writes to `output`, which needs no buffer, and flushes it. If the map is too large for the
    /// format, nothing is written.
    ///
    /// # Errors
    /// As [`Map::save`].
    pub fn write(&self, output: impl Write, format: MapFormat) -> Result<()> {
        self.write_with(output, format, &Limits::default())
    }

    /// As [`Map::write`], under the caller's own limits.
    ///
    /// # Errors
    /// As [`Map::save`].
    pub fn write_with(&self, output: impl Write, format: MapFormat, limits: &Limits) -> Result<()> {
        let mut output = BufWriter::with_capacity(BUFFER, output);
        let written = match format {
            MapFormat::Text => text::write(self, &mut output, limits),
            MapFormat::Json => json::write(self, &mut output, limits),
            MapFormat::Rle => rle::write(self, &mut output, limits),
        };
        let result = written.and_then(|()| Ok(output.flush()?));
        // Dropping the buffer would write again after a failure.
        drop(output.into_parts());
        result
    }
}

fn read(input: &mut dyn Read, limits: &Limits) -> Result<Map> {
    let mut start = Vec::new();
    input.take(BUFFER as u64).read_to_end(&mut start)?;
    let input = BufReader::with_capacity(BUFFER, start.chain(input));
    match MapFormat::of_content(&start) {
        MapFormat::Text => text::read(input, limits),
        MapFormat::Json => json::read(input, limits),
        MapFormat::Rle => rle::read(input, limits),
    }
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
