//! The public functions that read one pattern, and the code that detects a pattern's format and
//! calls that format's reader.
//!
//! Every read goes through the `collection` module, which splits a file into patterns and calls
//! [`read_pattern`] for each one that is needed.
//!
//! A *code block* is the part of a forum post between `[code]` and `[/code]`, or between Markdown
//! fences. A *board* is a pattern that is written out row by row: a picture, a grid or an array.

use std::io::{Cursor, Read};
use std::path::Path;
use std::str::FromStr;

use super::builder::DocumentBuilder;
use super::collection::free_text::after_code_tag;
use super::collection::{self, ClassifiedInput, Collection, peek_line};
use super::rle::{self, RleHeader};
use super::{
    Document, Format, Reader, Reading, apgcode, board, directives, life106, macrocell, mcell,
    sniff, stored,
};
use crate::base::text::{
    AfterBlock, Line, Source, from_bytes, malformed, needs_files, strip_prefix_ignoring_case,
};
use crate::base::{Error, ErrorKind, Limits, Result};
use crate::format::io::WarningKind;
use crate::format::io::grid::{DETECTION_WINDOW_BYTES, is_comment, is_error_cell, starts_row};
use crate::pattern::Pattern;

/// How many `#` lines at the top of a file are tested for being rows of a picture drawn in `#`.
/// Each test looks ahead in the file, so testing a great many would take too long, and no real
/// picture has this many comments above it.
const MAX_HASH_ROW_CHECKS: u32 = 1000;

impl Reader {
    /// Reads the file at `path`, as [`Document::open`] does, but with this reader's options.
    ///
    /// # Errors
    /// As [`Document::open`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Document> {
        self.open_collection(path.as_ref())?.into_document()
    }

    /// Reads a pattern from `input`, in one pass to its end. `input` need not be buffered. A zip
    /// archive is held in memory while it is read.
    ///
    /// # Errors
    /// As [`Document::open`].
    pub fn read(&self, input: impl Read) -> Result<Document> {
        let reader = self.with_rule_parsed()?;
        match ClassifiedInput::of(input, &self.limits)? {
            ClassifiedInput::Text(mut text) => {
                reader.read_source(&mut *Source::open(&mut text, &self.limits)?)
            }
            ClassifiedInput::Zip(bytes) => {
                Collection::from_zip(reader, Cursor::new(bytes))?.into_document()
            }
        }
    }

    /// Reads all of `source`, and returns the pattern that this reader picks, or else the first.
    pub(crate) fn read_source(&self, source: &mut Source<'_>) -> Result<Document> {
        let mut document = collection::read_one(self, source)?;
        self.warn_of_other_blocks(source, &mut document);
        Ok(document)
    }

    /// Adds a warning to `document` if `source` has unread content after its first code block.
    /// `source` must have been read to its end.
    pub(super) fn warn_of_other_blocks(&self, source: &Source<'_>, document: &mut Document) {
        match source.after_block() {
            AfterBlock::AnotherBlock => {
                document.warn(WarningKind::Ignored, "only the first block of code is read")
            }
            // The rest of a forum post matters only to a save that would replace it. A reader that
            // skips cells is checking the file for such a save.
            AfterBlock::Text if self.skips_cells => {
                document.warn(WarningKind::Ignored, "text follows the block of code")
            }
            _ => {}
        }
    }
}

impl Document {
    /// Reads the file at `path`, in any [`Format`] and under any [`Rule`](crate::Rule), within the
    /// default limits. A rule table may be in the file, beside it, or built in; a [`Reader`] can
    /// look elsewhere.
    ///
    /// The content decides the format, never the extension. The file may be gzipped, have a
    /// byte-order mark or any kind of line ending, and be wrapped in a forum's code tags. Time and
    /// memory are proportional to the size of the file and to the cells that it lists; a macrocell
    /// tree is never expanded. If the file is a [`Collection`], this returns the first pattern,
    /// with a warning that says how many there are.
    ///
    /// ```
    /// let gun = sparselife::Document::open("patterns/gosper-gun.rle")?;
    /// assert_eq!(gun.format(), Some(sparselife::Format::Rle));
    /// assert_eq!(gun.pattern().population(), 36);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file or its rule's file cannot be read, is malformed, cut off or ambiguous, or
    /// exceeds a limit. The error names the file, the line and the column.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::default())
    }

    /// Reads the file at `path` like [`open`](Self::open), but under the given limits.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let mut reader = Reader::new().limits(limits.clone());
        if let Some(folder) = path.as_ref().parent() {
            reader = reader.folder(folder);
        }
        reader.open(path)
    }

    /// Reads `input` to its end, as [`open`](Self::open) reads a file, but searches no folder for
    /// rule tables. `input` need not be buffered.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn read(input: impl Read) -> Result<Self> {
        Self::read_with(input, &Limits::default())
    }

    /// Reads `input` like [`read`](Self::read), but under the given limits.
    ///
    /// ```
    /// use sparselife::{Document, ErrorKind, Limit, Limits};
    ///
    /// let limits = Limits::new().with(Limit::Cells, 1000);
    /// let error = Document::read_with("5000o!".as_bytes(), &limits).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Limit(Limit::Cells));
    /// ```
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn read_with(input: impl Read, limits: &Limits) -> Result<Self> {
        Reader::new().limits(limits.clone()).read(input)
    }

    /// Reads `input` like [`read_with`](Self::read_with). If it could be either a grid or a list of
    /// coordinates, `reading` chooses which. `reading` has no effect on formats such as RLE.
    ///
    /// ```
    /// use sparselife::{Document, Limits, Reading};
    ///
    /// let text = "0 1\n1 0\n1 1";
    /// assert!(text.parse::<Document>().is_err());
    /// let cells = |reading| Document::read_as(text.as_bytes(), reading, &Limits::new());
    /// assert_eq!(cells(Reading::Grid)?.pattern().population(), 4);
    /// assert_eq!(cells(Reading::Coordinates)?.pattern().population(), 3);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn read_as(input: impl Read, reading: Reading, limits: &Limits) -> Result<Self> {
        Reader::new().reading(reading).limits(limits.clone()).read(input)
    }
}

impl FromStr for Document {
    type Err = Error;

    /// Reads the text of a file in any [`Format`], under the default limits.
    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes())
    }
}

impl Pattern {
    /// Reads the pattern in a file of any [`Format`], under the default limits.
    ///
    /// [`Document::open`] has the details, and also returns the name, the comments and any
    /// warnings.
    ///
    /// ```
    /// let gun = sparselife::Pattern::open("patterns/gosper-gun.rle")?;
    /// assert_eq!(gun.population(), 36);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Document::open`] and [`Document::check_runnable`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Document::open(&path).and_then(|document| {
            into_runnable_pattern(document).map_err(|error| error.in_file(path.as_ref()))
        })
    }

    /// Parses `text` as [`FromStr`] does, but under the given limits.
    ///
    /// # Errors
    /// As [`Document::read_with`].
    pub fn parse_with(text: &str, limits: &Limits) -> Result<Self> {
        Document::read_with(text.as_bytes(), limits).and_then(into_runnable_pattern)
    }
}

impl FromStr for Pattern {
    type Err = Error;

    /// Reads the text of a file in any [`Format`], such as `bo$2bo$3o!`, under the default limits.
    /// Warnings, such as for a missing `!`, are dropped: a [`Document`] keeps them.
    fn from_str(text: &str) -> Result<Self> {
        text.parse().and_then(into_runnable_pattern)
    }
}

/// Returns the document's pattern, or an error if [`Document::check_runnable`] fails.
fn into_runnable_pattern(document: Document) -> Result<Pattern> {
    document.check_runnable().map(|()| document.into())
}

/// Reads one pattern, which is all of `source`.
///
/// The first `heading_lines` lines are comments, even those without a `#`. `format` is given if the
/// caller has already determined it, and is otherwise detected from the content.
pub(super) fn read_pattern(
    source: &mut Source<'_>,
    mut builder: DocumentBuilder<'_>,
    heading_lines: u64,
    format: Option<Format>,
) -> Result<Document> {
    let mut header = RleHeader::default();
    let heading_end = source.position().line + heading_lines;
    while heading_lines > 0
        && source.skip_blanks()?.is_some()
        && source.position().line < heading_end
    {
        let line = source.line()?;
        let comment = after_code_tag(line.text());
        if comment.starts_with('#') {
            let start = line.position_of(comment);
            header.read_comment(&Line { raw: comment.into(), start }, &mut builder)?;
        } else {
            builder.charge_text(&line)?;
            let starts_line = true;
            builder.add_free_text(&line, starts_line);
        }
    }
    if format == Some(Format::Rle) {
        skip_text_before_header(source, &mut builder)?;
    }
    let format = match format {
        Some(format) => format,
        None => find_format(source, &mut header, &mut builder)?,
    };
    read_in_format(format, source, header, builder)
}

/// If the next line has an RLE header after an opening code tag, as in `Look: [code]x = 3, y = 3`,
/// consumes the text before the header as free text.
fn skip_text_before_header(
    source: &mut Source<'_>,
    builder: &mut DocumentBuilder<'_>,
) -> Result<()> {
    let start = source.position();
    // The 0 selects the line that starts at the current position.
    let bytes = peek_line(source, 0)?;
    let line = from_bytes(bytes);
    let header = after_code_tag(&line);
    if header.len() < line.len() && !header.starts_with('#') {
        // Latin-1 text is longer once decoded, so measure the header's offset from the end of the
        // line.
        let length = bytes.len().saturating_sub(header.len());
        let starts_line = true;
        builder.add_free_text(&Line { raw: from_bytes(&bytes[..length]), start }, starts_line);
        source.consume(length);
    }
    Ok(())
}

/// Determines the format of `source`. The `#` lines at the top are consumed, and stored in `header`
/// and `builder`.
fn find_format(
    source: &mut Source<'_>,
    header: &mut RleHeader,
    builder: &mut DocumentBuilder<'_>,
) -> Result<Format> {
    if let (_, None) = source.peek_past_blanks()? {
        return Err(malformed("no pattern found: the file is empty"));
    }
    if let Some(format) = format_from_hash_lines(source, header, builder)? {
        return Ok(format);
    }
    let (blank_bytes, _) = source.peek_past_blanks()?;
    let bytes = &source.peek(blank_bytes + DETECTION_WINDOW_BYTES)?[blank_bytes..];
    sniff::format_of(&bytes[..bytes.len().min(DETECTION_WINDOW_BYTES)])
}

/// Calls the reader for `format` on the rest of `source`. `header` and `builder` hold what the
/// comments above it have stated.
fn read_in_format(
    format: Format,
    source: &mut Source<'_>,
    header: RleHeader,
    mut builder: DocumentBuilder<'_>,
) -> Result<Document> {
    // A `#` line before the cells may give a position, but only to a plaintext board or to RLE. The
    // RLE reader takes it from `header` itself.
    let board_position = header.position(&builder).filter(|_| format == Format::Plaintext).cloned();
    if board_position.is_none() {
        reject_conflicting_settings(format, &header, &builder)?;
    }
    // The blanks before a board may be dead cells.
    if !matches!(format, Format::Plaintext | Format::Life105) {
        source.skip_blanks()?;
    }
    match format {
        Format::Rle => rle::read(source, header, builder),
        Format::Macrocell => macrocell::read(source, builder),
        _ if !cfg!(feature = "files") => Err(needs_files(format_args!("the {format} format"))),
        Format::Life106 => life106::read(source, builder),
        Format::MCell => mcell::read(source, builder),
        Format::Apgcode => apgcode::read(source, builder),
        Format::Json => {
            let mut document = stored::read_json(source, builder.reader)?;
            directives::warn_of_script(&mut document);
            if builder.document.texts().next().is_some() {
                document.warn(WarningKind::Ignored, "the comments before the JSON are ignored");
            }
            Ok(document)
        }
        // A picture under a `#P` line is Life 1.05, even without the line that names that format.
        _ if board_position.is_some() => {
            builder.position = board_position;
            board::read(source, builder, Format::Life105)
        }
        _ => board::read(source, builder, format),
    }
}

/// Consumes the `#` lines at the top of `source` until one reveals the format. Returns that format,
/// or `None` if no `#` line does.
fn format_from_hash_lines(
    source: &mut Source<'_>,
    header: &mut RleHeader,
    builder: &mut DocumentBuilder<'_>,
) -> Result<Option<Format>> {
    let mut row_checks_left = MAX_HASH_ROW_CHECKS;
    while let (blank_bytes, Some('#')) = source.peek_past_blanks()? {
        let bytes = &source.peek(blank_bytes + DETECTION_WINDOW_BYTES)?[blank_bytes..];
        let bytes = &bytes[..bytes.len().min(DETECTION_WINDOW_BYTES)];
        let line = from_bytes(&bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())]);
        // A CSV file may start with a spreadsheet error such as `#N/A`, and a picture may start
        // with a row whose live cells are `#`.
        if is_error_cell(&line) {
            return Ok(Some(Format::Plaintext));
        }
        if !is_comment(line.trim_end()) && row_checks_left > 0 {
            row_checks_left -= 1;
            if starts_row(&String::from_utf8_lossy(bytes), &board::is_mark) {
                return Ok(Some(Format::Plaintext));
            }
        }
        source.consume(blank_bytes);
        if source.starts_with("#MCell")? {
            return Ok(Some(Format::MCell));
        }
        let line = source.line()?;
        match strip_prefix_ignoring_case(line.text(), "#Life").map(str::trim_start) {
            Some(version) if version.starts_with("1.05") => return Ok(Some(Format::Life105)),
            Some(version) if version.starts_with("1.06") => return Ok(Some(Format::Life106)),
            Some(version) if version.contains('.') && version.parse::<f32>().is_ok() => {
                let cause = format!("Life {version} is not supported; versions 1.05 and 1.06 are");
                return Err(line
                    .position_of(version)
                    .attach_to(Error::new(ErrorKind::Unsupported, cause)));
            }
            _ => header.read_comment(&line, builder)?,
        }
    }
    Ok(None)
}

/// Fails if the `#` lines at the top gave a position, rule or generation that the data in `format`
/// also determines.
fn reject_conflicting_settings(
    format: Format,
    header: &RleHeader,
    builder: &DocumentBuilder<'_>,
) -> Result<()> {
    let what = match format {
        Format::Rle => return Ok(()),
        _ if header.position(builder).is_some() => "position",
        Format::Json if builder.has_rule() => "rule",
        Format::Json if builder.has_generation() => "generation",
        _ => return Ok(()),
    };
    Err(malformed(format!(
        "the file is ambiguous: a `#` line gives a {what} before the {format} data, which has its \
         own; remove that line"
    )))
}
