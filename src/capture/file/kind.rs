//! The file formats for maps (rectangles of cells that are each X or O), and how to choose one from
//! a name, an extension or a file's content.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::base::text::from_bytes;
use crate::base::{Error, ErrorKind, Result, find_named};
use crate::format::io::grid::is_object;
use crate::format::io::is_stream;
use crate::format::is_header;

/// A format of map files. It prints and parses as its name on the command line.
///
/// Reading detects the format from the content. Any format may be compressed with gzip.
///
/// ```
/// use sparselife::capture::{Map, MapFormat};
///
/// let format = MapFormat::from_path("level.csv")?;
/// assert_eq!(format, MapFormat::Csv);
///
/// let mut csv = Vec::new();
/// Map::from_rows(["XO", "OX"])?.write(&mut csv, format)?;
/// assert_eq!(csv, b"X,O\nO,X\n");
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MapFormat {
    /// One line of X and O for each row: `.txt`. When read, the letters may be in upper or lower
    /// case, and may be separated by blanks, commas or semicolons. The format stores no position,
    /// so the map starts at (0, 0).
    Text,
    /// The serde form of a [`Map`](crate::capture::Map): `.json`. It suits a map of any size.
    Json,
    /// A Life pattern whose live cells are the X and whose header gives the map's rectangle:
    /// `.rle`.
    Rle,
    /// Rows of X and O with commas between them: `.csv`. It holds no position.
    Csv,
    /// An array of rows, each an array of `"X"` and `"O"`: `.array`. It holds no position. It is
    /// written as JSON. Reading also accepts Python, Java and C++ syntax, and rows that are
    /// strings.
    Array,
    /// A black-and-white Netpbm image: `.pbm`. It holds no position. Reading one needs
    /// [`Marks`](crate::capture::Marks) to say which color is X, unless this library wrote the
    /// image for a map that had no `Marks`.
    Pbm,
    /// A PNG image of two colors: `.png`. Like [`Pbm`](Self::Pbm), it holds no position and needs
    /// `Marks` to be read. It also needs the `images` feature.
    Png,
}

impl MapFormat {
    /// Every format that this build reads and writes.
    pub const ALL: &[Self] = &[
        Self::Text,
        Self::Json,
        Self::Rle,
        Self::Csv,
        Self::Array,
        Self::Pbm,
        #[cfg(feature = "images")]
        Self::Png,
    ];

    /// Returns the format's name and its file extension.
    const fn name_and_extension(self) -> (&'static str, &'static str) {
        match self {
            Self::Text => ("text", "txt"),
            Self::Json => ("json", "json"),
            Self::Rle => ("rle", "rle"),
            Self::Csv => ("csv", "csv"),
            Self::Array => ("array", "array"),
            Self::Pbm => ("pbm", "pbm"),
            Self::Png => ("png", "png"),
        }
    }

    fn extension(self) -> &'static str {
        let (_, extension) = self.name_and_extension();
        extension
    }

    /// Returns the format for writing to `path`, chosen by its extension. A final `.gz` is ignored.
    ///
    /// A device or a pipe with no extension, such as `/dev/stdout`, gets text.
    ///
    /// # Errors
    /// If the extension is not that of a map format. The message lists the valid extensions.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let found = match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.') {
            Some((_, extension)) => Self::from_extension(extension),
            None => is_stream(path).then_some(Self::Text),
        };
        found.ok_or_else(|| {
            let known =
                Vec::from_iter(Self::ALL.iter().map(|format| format.extension())).join(", .");
            let cause = format!("the extension names no format of maps; use one of .{known}");
            Error::new(ErrorKind::Invalid, cause).in_file(path)
        })
    }

    fn from_extension(extension: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.extension().eq_ignore_ascii_case(extension))
    }

    /// Detects the format of a text file from its first bytes.
    ///
    /// Returns `Text` for every format that lists the cells row by row, and also for unrecognized
    /// content, because the text reader gives the clearest errors. Returns `Rle` for RLE, and also
    /// for the pattern formats Macrocell, Life 1.0x and MCell, which the same reader handles. If
    /// the caller named its own characters for X and O (`has_marks`), a line that looks like RLE
    /// runs is taken as a row of cells, because those characters may be the ones that RLE uses.
    pub(super) fn detect(start: &[u8], has_marks: bool) -> Self {
        let mut lines = start
            .split(|byte| *byte == b'\n')
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty());
        let is_rle_byte = |byte: &u8| byte.is_ascii_digit() || b"bo$! ".contains(byte);
        // A line of only digits or `o` could be a row of cells, so RLE must show more than that.
        let is_rle_runs = |line: &[u8]| {
            !has_marks
                && line.iter().all(is_rle_byte)
                && line.iter().any(|byte| b"b$".contains(byte) || line.ends_with(b"o!"))
        };
        let first_line = lines.clone().next().unwrap_or_default();
        let names_pattern_format =
            [&b"[M2"[..], b"#Life 1.0", b"#MCell"].iter().any(|name| first_line.starts_with(name));
        let starts_with_pattern_comment =
            matches!(first_line, [b'#', b'C' | b'c' | b'N' | b'L', ..]);
        let first_non_comment = lines.find(|line| line[0] != b'#');
        match first_non_comment {
            _ if is_object(from_bytes(start).trim_start()) => Self::Json,
            _ if names_pattern_format => Self::Rle,
            Some(line) if is_header(line) || is_rle_runs(line) => Self::Rle,
            // The comments of a pattern file, followed by nothing or by a JSON object. These too go
            // to the reader of pattern files.
            None | Some([b'{', b'"', ..]) if starts_with_pattern_comment => Self::Rle,
            _ => Self::Text,
        }
    }
}

impl fmt::Display for MapFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, _) = self.name_and_extension();
        formatter.pad(name)
    }
}

impl FromStr for MapFormat {
    type Err = Error;

    /// Parses a format's name or its extension.
    fn from_str(name: &str) -> Result<Self> {
        Self::from_extension(name).map_or_else(|| find_named("map format", Self::ALL, name), Ok)
    }
}
