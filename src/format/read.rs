//! The ways in, and the choice of a reader.

use std::io::{Cursor, Read};
use std::path::Path;
use std::str::FromStr;

use super::collection::free_text::past_tag;
use super::collection::{self, Collection, Input, line_at};
use super::draft::Draft;
use super::rle::{self, Header};
use super::{
    Document, Format, Reader, Reading, apgcode, board, life106, macrocell, mcell, requests, sniff,
    stored,
};
use crate::base::text::{AfterBlock, Line, Source, after, from_bytes, malformed, needs_files};
use crate::base::{Error, ErrorKind, Limits, Result};
use crate::format::io::WarningKind;
use crate::format::io::grid::{WINDOW, is_comment, is_error_cell, starts_row};
use crate::pattern::Pattern;

impl Reader {
    /// Reads the file at `path`, as [`Document::open`] does, but with this reader's options.
    ///
    /// # Errors
    /// As [`Document::open`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Document> {
        self.open_collection(path.as_ref())?.into_document()
    }

    /// Reads `input` to its end, once. It needs no buffer. A zip archive is held in memory meanwhile.
    ///
    /// # Errors
    /// As [`Document::open`].
    pub fn read(&self, input: impl Read) -> Result<Document> {
        let reader = self.prepared()?;
        match Input::of(input, &self.limits)? {
            Input::Text(mut text) => {
                reader.read_source(&mut *Source::open(&mut text, &self.limits)?)
            }
            Input::Zip(bytes) => Collection::of_zip(reader, Cursor::new(bytes))?.into_document(),
        }
    }

    pub(crate) fn read_source(&self, source: &mut Source<'_>) -> Result<Document> {
        let mut document = collection::read_one(self, source)?;
        self.warn_of_other_blocks(source, &mut document);
        Ok(document)
    }

    /// For a `source` that has been read to its end.
    pub(super) fn warn_of_other_blocks(&self, source: &Source<'_>, document: &mut Document) {
        match source.after_block() {
            AfterBlock::AnotherBlock => {
                document.warn(WarningKind::Ignored, "only the first block of code is read")
            }
            // The rest of a forum post matters only to a save that would replace it.
            AfterBlock::Text if self.skips_cells => {
                document.warn(WarningKind::Ignored, "text follows the block of code")
            }
            _ => {}
        }
    }
}

impl Document {
    /// Reads the file at `path`, in any [`Format`] and under any [`Rule`](crate::Rule), within the default
    /// limits. A rule table may be in the file, beside it, or built in; a [`Reader`] can look elsewhere.
    ///
    /// The content decides the format, never the extension. gzip, byte-order marks, any
    /// line ending and a forum's code tags are all undone. Time and memory follow the size of the
    /// file and the cells that it spells out; a macrocell tree is never expanded. Of a [`Collection`],
    /// this gives the first pattern, with a warning that says how many there are.
    ///
    /// # Errors
    /// If the file or its rule's file cannot be read, is malformed, cut off or ambiguous, or passes a
    /// limit. The error names the file, the line and the column.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::default())
    }

    /// As [`open`](Self::open), under the caller's own limits.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let reader = Reader::new().limits(limits.clone());
        path.as_ref().parent().into_iter().fold(reader, Reader::folder).open(path)
    }

    /// Reads `input` to its end, as [`open`](Self::open) reads a file, but looks in no folder. It needs
    /// no buffer.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn read(input: impl Read) -> Result<Self> {
        Self::read_with(input, &Limits::default())
    }

    /// As [`read`](Self::read), under the caller's own limits.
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

    /// As [`read_with`](Self::read_with), for a file that could be read in two ways. A file in a
    /// format such as RLE is read as that, whatever `reading` is.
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
    /// [`Document::open`] says more, and also gives the name, the comments and any warnings.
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
        Document::open(&path)
            .and_then(|it| runnable(it).map_err(|error| error.in_file(path.as_ref())))
    }

    /// Parses as [`FromStr`] does, under the caller's own limits.
    ///
    /// # Errors
    /// As [`Document::read_with`].
    pub fn parse_with(text: &str, limits: &Limits) -> Result<Self> {
        Document::read_with(text.as_bytes(), limits).and_then(runnable)
    }
}

impl FromStr for Pattern {
    type Err = Error;

    /// Reads the text of a file in any [`Format`], such as `bo$2bo$3o!`, under the default limits.
    /// Warnings, such as for a missing `!`, are dropped: a [`Document`] keeps them.
    fn from_str(text: &str) -> Result<Self> {
        text.parse().and_then(runnable)
    }
}

fn runnable(document: Document) -> Result<Pattern> {
    document.check_runnable().map(|()| document.into())
}

/// Reads one pattern, which is all of `source`. Its first `heading` lines are comments even where they have no `#`.
/// The content decides the format, unless the pattern's place in a collection has.
pub(super) fn read_pattern(
    source: &mut Source<'_>,
    mut draft: Draft<'_>,
    heading: u64,
    format: Option<Format>,
) -> Result<Document> {
    let mut header = Header::default();
    let end = source.place().line + heading;
    while heading > 0 && source.skip_blanks()?.is_some() && source.place().line < end {
        let line = source.line()?;
        let comment = past_tag(line.text());
        if comment.starts_with('#') {
            let start = line.place_of(comment);
            header.take_comment(&Line { raw: comment.into(), start }, &mut draft)?;
        } else {
            draft.charge(&line)?;
            draft.free_text(&line, true);
        }
    }
    if format == Some(Format::Rle) {
        skip_tag(source, &mut draft)?;
    }
    let format = match format {
        Some(format) => format,
        None => find_format(source, &mut header, &mut draft)?,
    };
    read_as(format, source, header, draft)
}

/// Takes the text up to a header that shares its line with an opening code tag.
fn skip_tag(source: &mut Source<'_>, draft: &mut Draft<'_>) -> Result<()> {
    let start = source.place();
    let bytes = line_at(source, 0)?;
    let line = from_bytes(bytes);
    let header = past_tag(&line);
    if header.len() < line.len() && !header.starts_with('#') {
        // Text in Latin-1 is shorter in the file than it is here, so the header's length gives its offset.
        let length = bytes.len().saturating_sub(header.len());
        draft.free_text(&Line { raw: from_bytes(&bytes[..length]), start }, true);
        source.consume(length);
    }
    Ok(())
}

fn find_format(
    source: &mut Source<'_>,
    header: &mut Header,
    draft: &mut Draft<'_>,
) -> Result<Format> {
    if source.peek_past_blanks()?.1.is_none() {
        return Err(malformed("no pattern found: the file is empty"));
    }
    if let Some(format) = named_format(source, header, draft)? {
        return Ok(format);
    }
    let start = source.peek_past_blanks()?.0;
    let bytes = &source.peek(start + WINDOW)?[start..];
    sniff::format_of(&bytes[..bytes.len().min(WINDOW)])
}

fn read_as(
    format: Format,
    source: &mut Source<'_>,
    header: Header,
    mut draft: Draft<'_>,
) -> Result<Document> {
    let position = header.position(&draft).filter(|_| format == Format::Plaintext).cloned();
    if position.is_none() {
        refuse_stray_settings(format, &header, &draft)?;
    }
    // The blanks before a typed board may be dead cells.
    if !matches!(format, Format::Plaintext | Format::Life105) {
        source.skip_blanks()?;
    }
    match format {
        Format::Rle => rle::read(source, header, draft),
        Format::Macrocell => macrocell::read(source, draft),
        _ if !cfg!(feature = "files") => Err(needs_files(format_args!("the {format} format"))),
        Format::Life106 => life106::read(source, draft),
        Format::MCell => mcell::read(source, draft),
        Format::Apgcode => apgcode::read(source, draft),
        Format::Json => {
            let mut document = stored::read_json(source, draft.reader)?;
            requests::warn_of_script(&mut document);
            if draft.document.texts().next().is_some() {
                document.warn(WarningKind::Ignored, "the comments before the JSON are ignored");
            }
            Ok(document)
        }
        _ if position.is_some() => {
            draft.position = position;
            board::read(source, draft, Format::Life105)
        }
        _ => board::read(source, draft, format),
    }
}

/// Takes the first `#` lines, up to one that names the format if there is one.
fn named_format(
    source: &mut Source<'_>,
    header: &mut Header,
    draft: &mut Draft<'_>,
) -> Result<Option<Format>> {
    // Looking ahead from each of a great many banners would take too long, and no picture has so many above it.
    let mut looks_left = 1000;
    while let (blanks, Some('#')) = source.peek_past_blanks()? {
        let bytes = &source.peek(blanks + WINDOW)?[blanks..];
        let bytes = &bytes[..bytes.len().min(WINDOW)];
        let line = from_bytes(&bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())]);
        if is_error_cell(&line) {
            return Ok(Some(Format::Plaintext));
        }
        if !is_comment(line.trim_end()) && looks_left > 0 {
            looks_left -= 1;
            if starts_row(&String::from_utf8_lossy(bytes), &board::is_mark) {
                return Ok(Some(Format::Plaintext));
            }
        }
        source.consume(blanks);
        if source.starts_with("#MCell")? {
            return Ok(Some(Format::MCell));
        }
        let line = source.line()?;
        match after(line.text(), "#Life").map(str::trim_start) {
            Some(version) if version.starts_with("1.05") => return Ok(Some(Format::Life105)),
            Some(version) if version.starts_with("1.06") => return Ok(Some(Format::Life106)),
            Some(version) if version.contains('.') && version.parse::<f32>().is_ok() => {
                let cause = format!("Life {version} is not supported; versions 1.05 and 1.06 are");
                return Err(line.place_of(version).mark(Error::new(ErrorKind::Unsupported, cause)));
            }
            _ => header.take_comment(&line, draft)?,
        }
    }
    Ok(None)
}

/// Refuses what the first `#` lines have set, where the format that follows has its own say.
fn refuse_stray_settings(format: Format, header: &Header, draft: &Draft<'_>) -> Result<()> {
    let what = match format {
        Format::Rle => return Ok(()),
        _ if header.position(draft).is_some() => "position",
        Format::Json if draft.has_rule() => "rule",
        Format::Json if draft.has_generation() => "generation",
        _ => return Ok(()),
    };
    Err(malformed(format!(
        "the file is ambiguous: a `#` line gives a {what} before the {format} data, which has its \
         own; remove that line"
    )))
}
