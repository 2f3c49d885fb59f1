//! Files that hold several patterns: RLEs one after another, lists of apgcodes, and zip archives.
//!
//! Every file is read as a collection, though most hold one pattern. `boundary` finds where each pattern of a text
//! starts, and `splitter` hands the format's reader that pattern's text alone. So no reader knows of collections,
//! and wherever one gives up, the next pattern is still found. `archive` does that for each file of a zip.

#[cfg(feature = "files")]
mod archive;
mod boundary;
pub(super) mod free_text;
#[cfg(feature = "files")]
mod members;
mod pick;
mod rules;
mod splitter;

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::iter::FusedIterator;
use std::path::{Path, PathBuf};

pub(super) use boundary::line_at;
pub(super) use pick::Pick;
pub(super) use rules::SharedRules;
use splitter::Splitter;

use super::{Document, Reader};
use crate::base::text::{SendSource, Source};
use crate::base::{Error, Limit, Limits, Result};

/// How a zip archive starts, and how an empty one does.
const ZIP_MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

/// The patterns of a file, read one at a time. [`Reader::open_all`] and [`Reader::read_all`] make one.
///
/// A file of several RLEs, a list of apgcodes and a zip archive hold any number of patterns. Any other file
/// holds one. Memory does not grow with their number, and a pattern that is broken does not stop the rest. If the file
/// itself cannot be read further, as when it is cut off or passes [`Limit::Bytes`], the last entry has that error.
///
/// ```
/// let text = "#N Bar\nx = 3, y = 1\n3o!\n#N Broken\nx = 1, y = 1\n?!\n#N Block\nx = 2, y = 2\n2o$2o!";
/// let entries = Vec::from_iter(sparselife::Reader::new().read_all(text.as_bytes())?);
///
/// assert_eq!(entries[1].name(), Some("Broken"));
/// assert_eq!(entries[1].document().unwrap_err().line(), Some(6));
/// assert_eq!(entries[2].number(), 3);
/// assert_eq!(entries[2].document().unwrap().pattern().population(), 4);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[must_use]
pub struct Collection<'a> {
    reader: Reader,
    path: Option<PathBuf>,
    patterns: Patterns<'a>,
}

enum Patterns<'a> {
    Text(Box<SendSource<'a>>, Box<Splitter>),
    #[cfg(feature = "files")]
    Zip(Box<archive::Archive>),
    Picked(Option<Box<Entry>>),
}

/// One pattern of a [`Collection`], or the reason that it could not be read.
#[derive(Debug)]
pub struct Entry {
    number: u64,
    /// The line at which its header or its cells start.
    line: u64,
    /// The name in its heading, which is known even if the rest is broken.
    name: Option<String>,
    member: Option<String>,
    document: Result<Document>,
    /// Whether its error is that of its file, which cannot be read further.
    ends_file: bool,
}

impl Entry {
    /// Its place in the collection, counted from 1. Broken patterns count too.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The name that its text gives it.
    pub fn name(&self) -> Option<&str> {
        self.document.as_ref().ok().and_then(Document::name).or(self.name.as_deref())
    }

    /// The path of its file within a zip archive.
    pub fn member(&self) -> Option<&str> {
        self.member.as_deref()
    }

    /// The pattern, with its text and warnings.
    ///
    /// # Errors
    /// If it is broken. The error's line is counted from the start of the whole file, or of its file in a zip.
    pub fn document(&self) -> Result<&Document, &Error> {
        self.document.as_ref()
    }

    /// As [`document`](Self::document), by value.
    ///
    /// # Errors
    /// If it is broken.
    pub fn into_document(self) -> Result<Document> {
        self.document
    }

    /// The last entry of a file that cannot be read further.
    fn ending(number: u64, error: Error) -> Self {
        let line = error.line().unwrap_or(1);
        Self { number, line, name: None, member: None, document: Err(error), ends_file: true }
    }

    fn map_error(self, change: impl FnOnce(Error) -> Error) -> Self {
        Self { document: self.document.map_err(change), ..self }
    }
}

/// What is wanted of the next pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Document,
    /// Only that it is there. Its entry has an empty document, unless the file cannot be read.
    Place,
}

impl Reader {
    /// Opens the file at `path` for all of its patterns, or for the one that this reader [picks](Self::pick).
    ///
    /// ```no_run
    /// for entry in sparselife::Reader::new().open_all("oscillators.zip")? {
    ///     match entry.document() {
    ///         Ok(document) => println!("{:?}: {}", entry.name(), document.pattern().population()),
    ///         Err(error) => eprintln!("{error}"),
    ///     }
    /// }
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be opened or is not text, or the pick fails. Also if it is a zip archive that is damaged,
    /// or whose files together pass [`Limit::Bytes`]. Any other error is that of an [`Entry`].
    pub fn open_all(&self, path: impl AsRef<Path>) -> Result<Collection<'static>> {
        self.open_collection(path.as_ref())?.narrowed_to_pick()
    }

    /// As [`open_all`](Self::open_all), for any `input`. It needs no buffer. A zip archive is held in memory as it is,
    /// since its list of files is at its end.
    ///
    /// # Errors
    /// As [`open_all`](Self::open_all).
    pub fn read_all<'a>(&self, input: impl Read + Send + 'a) -> Result<Collection<'a>> {
        Collection::of_stream(self.prepared()?, Box::new(input))?.narrowed_to_pick()
    }

    /// All the patterns at `path`, whatever the pick.
    pub(super) fn open_collection(&self, path: &Path) -> Result<Collection<'static>> {
        let reader = self.prepared()?;
        let opened = File::open(path).map_err(Error::from).and_then(|file| match is_zip(path) {
            true => Collection::of_zip(reader, file),
            false => Collection::of_stream(reader, Box::new(file)),
        });
        let collection = opened.map_err(|error| error.in_file(path))?;
        Ok(Collection { path: Some(path.to_owned()), ..collection })
    }
}

impl<'a> Collection<'a> {
    fn of_stream(reader: Reader, input: Box<dyn Read + Send + 'a>) -> Result<Self> {
        match Input::of(input, &reader.limits)? {
            Input::Zip(bytes) => Self::of_zip(reader, Cursor::new(bytes)),
            Input::Text(text) => {
                let source = SendSource::open_owned(Box::new(text), &reader.limits, 0)?;
                Ok(Self { reader, path: None, patterns: Patterns::Text(source, Box::default()) })
            }
        }
    }

    #[cfg(feature = "files")]
    pub(super) fn of_zip(reader: Reader, zip: impl Read + Seek + Send + 'static) -> Result<Self> {
        let archive = archive::Archive::open(Box::new(zip), &reader.limits)?;
        Ok(Self { reader, path: None, patterns: Patterns::Zip(Box::new(archive)) })
    }

    #[cfg(not(feature = "files"))]
    pub(super) fn of_zip(_: Reader, _: impl Read + Seek) -> Result<Self> {
        Err(crate::base::text::needs_files("a zip archive"))
    }

    /// The pattern that the reader picks, or else the first.
    pub(super) fn into_document(mut self) -> Result<Document> {
        let Self { reader, patterns, .. } = &mut self;
        let document = match patterns {
            Patterns::Text(source, _) => reader.read_source(&mut **source),
            _ => pick::choose(reader, &mut |wanted| patterns.next(reader, wanted))
                .and_then(Entry::into_document),
        };
        document.map_err(|error| self.named(error))
    }

    fn narrowed_to_pick(mut self) -> Result<Self> {
        let Self { reader, patterns, .. } = &mut self;
        if reader.pick.is_some() {
            let entry = pick::choose(reader, &mut |wanted| patterns.next(reader, wanted));
            let entry = entry.map_err(|error| self.named(error))?;
            self.patterns = Patterns::Picked(Some(Box::new(entry)));
        }
        Ok(self)
    }

    fn named(&self, error: Error) -> Error {
        self.path.iter().fold(error, |error, path| error.in_file(path))
    }
}

impl Patterns<'_> {
    fn next(&mut self, reader: &Reader, wanted: Wanted) -> Option<Entry> {
        match self {
            Self::Text(source, splitter) => splitter.next(&mut **source, reader, None, wanted),
            #[cfg(feature = "files")]
            Self::Zip(archive) => archive.next(reader, wanted),
            Self::Picked(entry) => entry.take().map(|entry| *entry),
        }
    }
}

impl Iterator for Collection<'_> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let entry = self.patterns.next(&self.reader, Wanted::Document)?;
        Some(entry.map_error(|error| self.named(error)))
    }

    /// The patterns that are passed over are not parsed.
    fn nth(&mut self, passed: usize) -> Option<Entry> {
        (0..passed).try_for_each(|_| self.patterns.next(&self.reader, Wanted::Place).map(drop))?;
        self.next()
    }

    /// The patterns are not parsed.
    fn count(mut self) -> usize {
        std::iter::from_fn(|| self.patterns.next(&self.reader, Wanted::Place)).count()
    }
}

impl FusedIterator for Collection<'_> {}

impl fmt::Debug for Collection<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Collection").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Reads all of `source` for the pattern that `reader` picks, or else for the first.
pub(super) fn read_one(reader: &Reader, source: &mut Source<'_>) -> Result<Document> {
    let mut splitter = Splitter::default();
    pick::choose(reader, &mut |wanted| splitter.next(source, reader, None, wanted))?.document
}

/// A stream, told apart by its first bytes.
pub(super) enum Input<R> {
    Text(io::Chain<Cursor<Vec<u8>>, R>),
    Zip(Vec<u8>),
}

impl<R: Read> Input<R> {
    pub(super) fn of(mut input: R, limits: &Limits) -> Result<Self> {
        let mut bytes = Vec::new();
        input.by_ref().take(4).read_to_end(&mut bytes)?;
        if !ZIP_MAGIC.contains(&&bytes[..]) {
            return Ok(Self::Text(Cursor::new(bytes).chain(input)));
        }
        input.take(limits.get(Limit::Bytes)).read_to_end(&mut bytes)?;
        limits.check(Limit::Bytes, bytes.len() as u64)?;
        Ok(Self::Zip(bytes))
    }
}

/// Whether `path` is a regular file that starts as a zip archive does.
pub(super) fn is_zip(path: &Path) -> bool {
    first_bytes(path).is_some_and(|start| ZIP_MAGIC.contains(&&start[..]))
}

/// The bytes that tell a file's kind, if `path` is a regular file that has so many.
pub(super) fn first_bytes(path: &Path) -> Option<[u8; 4]> {
    let mut start = [0; 4];
    let is_read =
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read.then_some(start)
}
