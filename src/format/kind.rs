//! The public enums [`Format`], with each format's name and file extensions, and [`Reading`].

use std::fmt;
#[cfg(feature = "files")]
use std::path::Path;
use std::str::FromStr;

use crate::base::{Error, ErrorKind, Result, find_named};
#[cfg(feature = "files")]
use crate::format::io::{is_stream, wants_gzip};

/// A format of pattern files. It prints and parses as its name on the command line.
///
/// A file's format is detected from its content when it is read. Any format may be wrapped in gzip.
///
/// ```
/// use sparselife::Format;
///
/// assert_eq!(Format::from_path("later.mc.gz")?, Format::Macrocell);
/// assert_eq!("rle".parse::<Format>()?, Format::Rle);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Runs of cells, row by row: `.rle`. The usual format.
    Rle,
    /// A tree in which equal squares are stored once: `.mc`. It holds any pattern.
    Macrocell,
    /// A picture of `.` and `O`: `.cells` or `.txt`. Comments hold the rule, the position and the
    /// generation. Pictures with other marks, and grids of 0 and 1, are read as this too.
    Plaintext,
    /// Pictures of `.` and `*`, each with its own position. Read only.
    Life105,
    /// A list of coordinates: `.lif` or `.life`. Lists that lack the `#Life 1.06` line are read as
    /// this too.
    Life106,
    /// The files of Mirek's Cellebration. Read only.
    MCell,
    /// Catagolue's name for an object, such as `xq4_153`. Read only.
    Apgcode,
    /// The serde form of a [`Document`](crate::Document): `.json`. It holds any pattern.
    Json,
    /// Rows of 0 and 1 with commas between them: `.csv`. It holds nothing but cells: the rule's
    /// whole grid if that is finite, and otherwise a box around the live cells.
    Csv,
    /// An array of rows of 0 and 1: `.array`. It holds the same cells as [`Csv`](Self::Csv). It is
    /// written as JSON, and can also be read in the syntax of Python, Java and C++.
    Array,
    /// David Bell's variant of plaintext, in which a count repeats a cell, so `3O` means `OOO`.
    /// Read only.
    Dblife,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Rle,
        Self::Macrocell,
        Self::Plaintext,
        Self::Life105,
        Self::Life106,
        Self::MCell,
        Self::Apgcode,
        Self::Json,
        Self::Csv,
        Self::Array,
        Self::Dblife,
    ];

    /// Returns the format's name, and the file extensions that it is saved under. A read-only
    /// format has no extensions.
    const fn name_and_extensions(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Rle => ("rle", &["rle"]),
            Self::Macrocell => ("macrocell", &["mc"]),
            Self::Plaintext => ("plaintext", &["cells", "txt"]),
            Self::Life105 => ("life105", &[]),
            Self::Life106 => ("life106", &["lif", "life"]),
            Self::MCell => ("mcell", &[]),
            Self::Apgcode => ("apgcode", &[]),
            Self::Json => ("json", &["json"]),
            Self::Csv => ("csv", &["csv"]),
            Self::Array => ("array", &["array"]),
            Self::Dblife => ("dblife", &[]),
        }
    }

    /// Returns the file extensions that the format is saved under.
    const fn extensions(self) -> &'static [&'static str] {
        let (_, extensions) = self.name_and_extensions();
        extensions
    }

    /// Returns whether patterns can be written in this format, as well as read.
    pub const fn is_writable(self) -> bool {
        !self.extensions().is_empty()
    }

    /// Returns the format to write to `path`, by its extension. A final `.gz` is ignored.
    ///
    /// A device or a pipe with no extension, such as `/dev/stdout`, gets RLE.
    ///
    /// # Errors
    /// If the extension is not that of a writable format. The message lists the valid extensions.
    #[cfg(feature = "files")]
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let without_gz = if wants_gzip(path) { path.with_extension("") } else { path.into() };
        let found = match without_gz.extension() {
            Some(extension) => Self::from_extension(&extension.to_string_lossy()),
            None => is_stream(path).then_some(Self::Rle),
        };
        found.ok_or_else(|| {
            let known: Vec<&str> =
                Self::ALL.iter().flat_map(|format| format.extensions()).copied().collect();
            let cause = format!(
                "the extension names no format that can be written; use one of .{}, with or \
                 without .gz",
                known.join(", .")
            );
            Error::new(ErrorKind::Invalid, cause).in_file(path)
        })
    }

    fn from_extension(extension: &str) -> Option<Self> {
        let matches = |known: &&str| known.eq_ignore_ascii_case(extension);
        Self::ALL.iter().copied().find(|format| format.extensions().iter().any(matches))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, _) = self.name_and_extensions();
        formatter.pad(name)
    }
}

impl FromStr for Format {
    type Err = Error;

    /// Parses a name such as `macrocell`, or an extension such as `mc`.
    fn from_str(name: &str) -> Result<Self> {
        Self::from_extension(name).map_or_else(|| find_named("format", Self::ALL, name), Ok)
    }
}

/// How to interpret a file that could be either a grid of cells or a list of coordinates. It prints
/// and parses as its name on the command line.
///
/// ```
/// use sparselife::{Reader, Reading};
///
/// let text = "0 1\n1 0\n1 1".as_bytes();
/// let as_grid = Reader::new().reading(Reading::Grid).read(text)?;
/// assert_eq!(as_grid.pattern().population(), 4); // One cell for each 1.
/// let as_list = Reader::new().reading(Reading::Coordinates).read(text)?;
/// assert_eq!(as_list.pattern().population(), 3); // One cell for each line.
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reading {
    /// The file is a picture or a table, with one character or number for each cell. If a picture
    /// has no mark for dead cells, such as `.`, its spaces are taken as dead cells.
    Grid,
    /// Each pair of numbers is the x and y of a live cell.
    Coordinates,
}

impl Reading {
    /// Every reading.
    pub const ALL: &[Self] = &[Self::Grid, Self::Coordinates];
}

impl fmt::Display for Reading {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Grid => "grid",
            Self::Coordinates => "coordinates",
        })
    }
}

impl FromStr for Reading {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("reading", Self::ALL, name)
    }
}
