//! Reads files that hold several patterns: RLEs one after another, lists of apgcodes (short codes
//! for objects, such as `xs4_33` for the block), and zip archives.
//!
//! Every file is read as a collection, though most hold one pattern. `boundary` finds where each
//! pattern of a text starts, and `splitter` gives the format's reader only that pattern's text. So
//! no reader needs to know about collections, and the next pattern is still found when a reader
//! fails. `archive` does the same for each file of a zip, and `pick` selects one pattern.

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

pub(super) use boundary::peek_line;
pub(super) use pick::Pick;
pub(super) use rules::SharedRules;
use splitter::Splitter;

use super::{Document, Reader};
use crate::base::text::{SendSource, Source};
use crate::base::{Error, Limit, Limits, Result};

/// The length of the signature at the start of a zip archive or an image.
const MAGIC_BYTES: usize = 4;

/// The first bytes of a zip archive that holds files, and those of an empty archive.
const ZIP_MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

/// The patterns of a file, read one at a time. [`Reader::open_all`] and [`Reader::read_all`] make
/// one.
///
/// A file of several RLEs, a list of apgcodes and a zip archive hold any number of patterns. Any
/// other file holds one. Memory use does not grow with the number of patterns, and a broken pattern
/// does not stop the rest from being read. If the file itself cannot be read further, as when it is
/// cut off or exceeds [`Limit::Bytes`], the last entry has that error.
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
    /// The file's path, for error messages.
    path: Option<PathBuf>,
    patterns: EntrySource<'a>,
}

/// Where the entries of a [`Collection`] come from.
enum EntrySource<'a> {
    Text(Box<SendSource<'a>>, Box<Splitter>),
    #[cfg(feature = "files")]
    Zip(Box<archive::Archive>),
    /// The one entry that the user picked, until it is returned.
    Picked(Option<Box<Entry>>),
}

/// One pattern of a [`Collection`], or the reason that it could not be read.
///
/// ```
/// let mut entries = sparselife::Reader::new().read_all("xs4_33\nxq4_153".as_bytes())?;
/// let glider = entries.nth(1).unwrap();
/// assert_eq!(glider.number(), 2);
/// assert_eq!(glider.into_document()?.pattern().population(), 5);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Debug)]
pub struct Entry {
    number: u64,
    /// The line at which the pattern's header or cells start.
    line: u64,
    /// The name in the comments above the pattern, which is known even if the rest is broken.
    name: Option<String>,
    /// The path of the pattern's file within a zip archive.
    member: Option<String>,
    document: Result<Document>,
    /// Whether the error in `document` means that the rest of the file cannot be read.
    ends_file: bool,
}

impl Entry {
    /// The number that an entry has until its splitter or archive gives it one.
    const UNNUMBERED: u64 = 0;

    /// Returns the pattern's position in the collection, counted from 1. Broken patterns count too.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Returns the name that the file gives the pattern, even if the pattern is broken.
    pub fn name(&self) -> Option<&str> {
        self.document.as_ref().ok().and_then(Document::name).or(self.name.as_deref())
    }

    /// Returns the path of the pattern's file within a zip archive, or `None` if the collection is
    /// not a zip.
    pub fn member(&self) -> Option<&str> {
        self.member.as_deref()
    }

    /// Returns the pattern, with its text and warnings.
    ///
    /// # Errors
    /// If the pattern is broken. The error's line is counted from the start of the whole file, or
    /// of the pattern's file in a zip.
    pub fn document(&self) -> Result<&Document, &Error> {
        self.document.as_ref()
    }

    /// Returns the [`document`](Self::document) by value.
    ///
    /// # Errors
    /// If the pattern is broken.
    pub fn into_document(self) -> Result<Document> {
        self.document
    }

    /// Creates the last entry of a file that cannot be read further. The entry is not numbered yet.
    fn fatal(error: Error) -> Self {
        let number = Self::UNNUMBERED;
        let line = error.line().unwrap_or(1);
        Self { number, line, name: None, member: None, document: Err(error), ends_file: true }
    }

    fn map_error(self, change: impl FnOnce(Error) -> Error) -> Self {
        Self { document: self.document.map_err(change), ..self }
    }
}

/// Whether the next pattern is parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ReadMode {
    Parse,
    /// Only find where the pattern is. Its entry has an empty document, unless the file cannot be
    /// read.
    Skip,
}

impl Reader {
    /// Opens the file at `path` for all of its patterns, or for the one that this reader
    /// [picks](Self::pick).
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
    /// If the file cannot be opened or is not text, or the pick fails. Also if it is a zip archive
    /// that is damaged, or whose files together exceed [`Limit::Bytes`]. Any other error is
    /// reported in an [`Entry`].
    pub fn open_all(&self, path: impl AsRef<Path>) -> Result<Collection<'static>> {
        self.open_collection(path.as_ref())?.narrowed_to_pick()
    }

    /// Reads the patterns of `input` like [`open_all`](Self::open_all). `input` need not be
    /// buffered. A zip archive is held in memory, still compressed, since its list of files is at
    /// its end.
    ///
    /// # Errors
    /// As [`open_all`](Self::open_all).
    pub fn read_all<'a>(&self, input: impl Read + Send + 'a) -> Result<Collection<'a>> {
        Collection::from_stream(self.with_rule_parsed()?, Box::new(input))?.narrowed_to_pick()
    }

    /// Opens the file at `path` for all of its patterns, ignoring this reader's pick.
    pub(super) fn open_collection(&self, path: &Path) -> Result<Collection<'static>> {
        let reader = self.with_rule_parsed()?;
        let opened = File::open(path).map_err(Error::from).and_then(|file| match is_zip(path) {
            true => Collection::from_zip(reader, file),
            false => Collection::from_stream(reader, Box::new(file)),
        });
        let collection = opened.map_err(|error| error.in_file(path))?;
        Ok(Collection { path: Some(path.to_owned()), ..collection })
    }
}

impl<'a> Collection<'a> {
    fn from_stream(reader: Reader, input: Box<dyn Read + Send + 'a>) -> Result<Self> {
        match ClassifiedInput::of(input, &reader.limits)? {
            ClassifiedInput::Zip(bytes) => Self::from_zip(reader, Cursor::new(bytes)),
            ClassifiedInput::Text(text) => {
                let bytes_spent = 0;
                let source = SendSource::open_owned(Box::new(text), &reader.limits, bytes_spent)?;
                Ok(Self { reader, path: None, patterns: EntrySource::Text(source, Box::default()) })
            }
        }
    }

    #[cfg(feature = "files")]
    pub(super) fn from_zip(reader: Reader, zip: impl Read + Seek + Send + 'static) -> Result<Self> {
        let archive = archive::Archive::open(Box::new(zip), &reader.limits)?;
        Ok(Self { reader, path: None, patterns: EntrySource::Zip(Box::new(archive)) })
    }

    #[cfg(not(feature = "files"))]
    pub(super) fn from_zip(_: Reader, _: impl Read + Seek) -> Result<Self> {
        Err(crate::base::text::needs_files("a zip archive"))
    }

    /// Returns the pattern that the reader picks, or else the first.
    pub(super) fn into_document(mut self) -> Result<Document> {
        let Self { reader, patterns, .. } = &mut self;
        let document = match patterns {
            // `read_source` calls `pick::choose` too. It also warns if the text is a forum post
            // with several `[code]` blocks, since only the first is read.
            EntrySource::Text(source, _) => reader.read_source(&mut **source),
            _ => pick::choose(reader, &mut |mode| patterns.next(reader, mode))
                .and_then(Entry::into_document),
        };
        document.map_err(|error| self.add_path_to(error))
    }

    /// Reduces the collection to the pattern that the reader picks, if it picks one.
    fn narrowed_to_pick(mut self) -> Result<Self> {
        let Self { reader, patterns, .. } = &mut self;
        if reader.pick.is_some() {
            let entry = pick::choose(reader, &mut |mode| patterns.next(reader, mode));
            let entry = entry.map_err(|error| self.add_path_to(error))?;
            self.patterns = EntrySource::Picked(Some(Box::new(entry)));
        }
        Ok(self)
    }

    /// Returns `error` with the path of this collection's file, if it has one.
    fn add_path_to(&self, error: Error) -> Error {
        match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}

impl EntrySource<'_> {
    fn next(&mut self, reader: &Reader, mode: ReadMode) -> Option<Entry> {
        match self {
            // `None`, because there is no enclosing zip in which to look for rule tables.
            Self::Text(source, splitter) => splitter.next(&mut **source, reader, None, mode),
            #[cfg(feature = "files")]
            Self::Zip(archive) => archive.next(reader, mode),
            Self::Picked(entry) => entry.take().map(|entry| *entry),
        }
    }
}

impl Iterator for Collection<'_> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let entry = self.patterns.next(&self.reader, ReadMode::Parse)?;
        Some(entry.map_error(|error| self.add_path_to(error)))
    }

    /// Skips patterns without parsing them, and returns the next.
    fn nth(&mut self, skipped: usize) -> Option<Entry> {
        for _ in 0..skipped {
            self.patterns.next(&self.reader, ReadMode::Skip)?;
        }
        self.next()
    }

    /// Counts the patterns without parsing them.
    fn count(mut self) -> usize {
        std::iter::from_fn(|| self.patterns.next(&self.reader, ReadMode::Skip)).count()
    }
}

impl FusedIterator for Collection<'_> {}

impl fmt::Debug for Collection<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Collection").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Reads all of `source`, and returns the pattern that `reader` picks, or else the first.
pub(super) fn read_one(reader: &Reader, source: &mut Source<'_>) -> Result<Document> {
    let mut splitter = Splitter::default();
    pick::choose(reader, &mut |mode| splitter.next(source, reader, None, mode))?.document
}

/// An input stream that has been classified as text or as a zip archive by its first bytes.
pub(super) enum ClassifiedInput<R> {
    /// The bytes that were examined, followed by the rest of the stream.
    Text(io::Chain<Cursor<Vec<u8>>, R>),
    /// The whole archive.
    Zip(Vec<u8>),
}

impl<R: Read> ClassifiedInput<R> {
    /// Classifies `input`. A zip archive is read into memory, within [`Limit::Bytes`].
    pub(super) fn of(mut input: R, limits: &Limits) -> Result<Self> {
        let mut bytes = Vec::new();
        input.by_ref().take(MAGIC_BYTES as u64).read_to_end(&mut bytes)?;
        if !ZIP_MAGIC.contains(&&bytes[..]) {
            return Ok(Self::Text(Cursor::new(bytes).chain(input)));
        }
        // If `take` cuts the input short, `bytes` holds the signature plus the whole limit, so the
        // check fails as it should.
        input.take(limits.get(Limit::Bytes)).read_to_end(&mut bytes)?;
        limits.check(Limit::Bytes, bytes.len() as u64)?;
        Ok(Self::Zip(bytes))
    }
}

/// Returns whether `path` is a regular file that starts like a zip archive.
pub(super) fn is_zip(path: &Path) -> bool {
    first_bytes(path).is_some_and(|start| ZIP_MAGIC.contains(&&start[..]))
}

/// Returns the first [`MAGIC_BYTES`] bytes of the file at `path`, or `None` if it is shorter,
/// cannot be read, or is not a regular file.
pub(super) fn first_bytes(path: &Path) -> Option<[u8; MAGIC_BYTES]> {
    let mut start = [0; MAGIC_BYTES];
    let is_read =
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read.then_some(start)
}
