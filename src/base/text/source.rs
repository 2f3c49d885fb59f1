//! Defines [`Source`], the buffered stream of text that every file reader parses.
//!
//! It converts CR and CRLF line ends to LF, and tracks the line and column for error messages. It
//! also handles text pasted from a forum or a chat: if the input starts with a *code tag* such as
//! `[code]`, the reader sees only what lies between that tag and its closing tag.
//!
//! A *blank* is whitespace or an invisible mark, as [`text::is_blank`] defines it.

use std::io::{self, BufReader, Read};

use memchr::{memchr, memchr_iter, memrchr};

use super::decode::decode;
use super::line::{Line, TextPosition};
use crate::base::error::{Error, ErrorKind, Result, out_of_memory};
use crate::base::limits::{Limit, Limits};
use crate::base::text;
use crate::base::text::malformed;

/// The buffer's starting size, which is small because most patterns are.
const INITIAL_BUFFER_BYTES: usize = 2 << 10;
/// The size up to which the buffer doubles while reads keep filling it. It grows further only to
/// hold a long line or a long lookahead.
const TARGET_BUFFER_BYTES: usize = 64 << 10;

/// The bytes that are held back until more input arrives, so that a CRLF or a closing tag is never
/// seen only in part.
const LOOKAHEAD_BYTES: usize = 8;

/// The most bytes that one character takes in UTF-8.
const MAX_CHAR_BYTES: usize = 4;

/// The opening and closing tags that forums and chats put around a block of code. `[code` lacks its
/// `]` because a language may follow, as in `[code=rle]`.
const CODE_TAGS: [(&str, &str); 2] = [("[code", "[/code]"), ("```", "```")];

/// The caption that gets copied along with a block of code from a forum page.
const FORUM_CAPTION: &str = "code: select all";

/// What follows the closing code tag in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AfterBlock {
    /// No visible ASCII character follows, or the closing tag has not been reached.
    Nothing,
    /// Text without another opening tag.
    Text,
    /// Another opening code tag.
    AnotherBlock,
}

/// The stream of text that every file reader parses.
pub(crate) type Source<'a> = TextStream<dyn Read + 'a>;

/// A [`Source`] that can be sent to another thread.
pub(crate) type SendSource<'a> = TextStream<dyn Read + Send + 'a>;

/// A buffered stream of text from `R`. Most methods are defined on [`Source`], and a reference to
/// any `TextStream` coerces to a reference to a `Source`.
pub(crate) struct TextStream<R: ?Sized> {
    limits: Limits,
    /// How many bytes have been taken from `input`.
    length: u64,
    /// The bytes `next..ready` are available to the parser. The bytes `ready..filled` are held
    /// back, and their line ends have not been converted yet.
    buffer: Vec<u8>,
    next: usize,
    ready: usize,
    filled: usize,
    /// Whether the input has ended, or the closing code tag has been found.
    ended: bool,
    /// The tag that ends the text, if the input started with a code tag.
    closing_tag: Option<&'static str>,
    /// What follows the closing tag, once that has been reached.
    after_block: AfterBlock,
    /// The position of the byte at index `counted` in the buffer. `counted` catches up with `next`
    /// only when the position is needed.
    position: TextPosition,
    counted: usize,
    /// Whether the line that contains `counted` has no visible ASCII character before that index.
    is_in_indent: bool,
    /// Whether the input has contained CR CR LF.
    has_mixed_line_ends: bool,
    input: R,
}

impl<R: Read> TextStream<R> {
    /// Wraps text that is already decoded, such as one pattern of a collection. `position` is where
    /// that text starts in its file.
    pub(crate) fn from_decoded(input: R, position: TextPosition, limits: &Limits) -> Self {
        Self {
            limits: limits.clone(),
            length: 0,
            buffer: vec![0; INITIAL_BUFFER_BYTES],
            next: 0,
            ready: 0,
            filled: 0,
            ended: false,
            closing_tag: None,
            after_block: AfterBlock::Nothing,
            position,
            counted: 0,
            is_in_indent: true,
            has_mixed_line_ends: false,
            input,
        }
    }
}

/// Decodes `input`, rejects binary data, and skips an opening code tag if there is one. Earlier
/// files have already used `spent` bytes of [`Limit::Bytes`].
fn open<R: Read>(
    input: R,
    limits: &Limits,
    spent: u64,
) -> Result<Box<TextStream<impl Read + use<R>>>> {
    let input = decode(input, limits, spent).map_err(|error| locate(error, TextPosition::START))?;
    let mut text = Box::new(TextStream::from_decoded(input, TextPosition::START, limits));
    let source: &mut Source<'_> = &mut *text;
    let opened = source.require_text().and_then(|()| source.skip_code_tag());
    opened.map_err(|error| locate(error, source.position()))?;
    Ok(text)
}

impl<'a> SendSource<'a> {
    /// Opens `input` like [`Source::open`], but takes ownership of it. Earlier files have already
    /// used `spent` bytes of [`Limit::Bytes`].
    pub(crate) fn open_owned(
        input: Box<dyn Read + Send + 'a>,
        limits: &Limits,
        spent: u64,
    ) -> Result<Box<Self>> {
        Ok(open(input, limits, spent)?)
    }
}

impl<'a> Source<'a> {
    /// Opens `input` as text, and skips its opening code tag if it has one.
    pub(crate) fn open(input: &'a mut dyn Read, limits: &Limits) -> Result<Box<Self>> {
        Ok(open(input, limits, 0)?)
    }

    /// Runs `read`, and then discards the rest of the input. An error without a position gets the
    /// current one.
    pub(crate) fn read_whole<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = read(self).and_then(|value| self.drain().map(|()| value));
        result.map_err(|error| self.locate(error))
    }

    /// Adds the current position to `error`, unless it already has one or is an I/O error.
    pub(crate) fn locate(&mut self, error: Error) -> Error {
        locate(error, self.position())
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Returns how many bytes of decoded text have been taken from the input so far.
    pub(crate) fn length(&self) -> u64 {
        self.length
    }

    /// Returns what follows the closing code tag. This is known only once that tag has been read.
    pub(crate) fn after_block(&self) -> AfterBlock {
        self.after_block
    }

    /// Returns the next bytes without consuming them. There are at least `min_len`, unless the
    /// input ends first.
    #[inline]
    pub(crate) fn peek(&mut self, min_len: usize) -> Result<&[u8]> {
        while self.ready - self.next < min_len && !self.ended {
            self.fill()?;
        }
        Ok(&self.buffer[self.next..self.ready])
    }

    /// Moves past `bytes` bytes, which [`Self::peek`] must have returned.
    #[inline]
    pub(crate) fn consume(&mut self, bytes: usize) {
        self.next += bytes;
    }

    /// Returns whether the remaining text starts with `prefix`, ignoring ASCII case.
    pub(crate) fn starts_with(&mut self, prefix: &str) -> Result<bool> {
        Ok(starts_with(self.peek(prefix.len())?, prefix))
    }

    /// Returns the next character and its length in bytes, without consuming it.
    #[inline]
    pub(crate) fn peek_char(&mut self) -> Result<Option<(char, usize)>> {
        Ok(first_char(self.peek(MAX_CHAR_BYTES)?))
    }

    /// Returns the length in bytes of the blanks and line ends that come next, and the character
    /// after them. Nothing is consumed.
    pub(crate) fn peek_past_blanks(&mut self) -> Result<(usize, Option<char>)> {
        let mut offset = 0;
        loop {
            let bytes = &self.peek(offset + MAX_CHAR_BYTES)?[offset..];
            // Pass over ASCII whitespace in bulk, and over other blanks one at a time.
            let ascii_blanks = bytes.len() - bytes.trim_ascii_start().len();
            offset += match (ascii_blanks, first_char(bytes)) {
                (0, Some((character, length))) if text::is_blank(character) => length,
                (0, next) => return Ok((offset, next.map(|(character, _)| character))),
                _ => ascii_blanks,
            };
            text::check_size(offset as u64, &self.limits)?;
        }
    }

    /// Skips blanks and line ends, and returns the character after them.
    #[inline]
    pub(crate) fn skip_blanks(&mut self) -> Result<Option<char>> {
        loop {
            let bytes = self.peek(1)?;
            if let Some(&byte) = bytes.first().filter(|byte| byte.is_ascii_graphic()) {
                return Ok(Some(byte.into()));
            }
            // Skip ASCII whitespace in bulk, and other blanks one at a time.
            self.next += bytes.len() - bytes.trim_ascii_start().len();
            match self.peek_char()? {
                Some((blank, length)) if text::is_blank(blank) => self.next += length,
                other => return Ok(other.map(|(character, _)| character)),
            }
        }
    }

    /// Returns whether the input has contained CR CR LF. A program that converted the line ends
    /// twice leaves that sequence, so a blank line in such a file may be unintended.
    pub(crate) fn has_mixed_line_ends(&self) -> bool {
        self.has_mixed_line_ends
    }

    /// Rejects a file that has a zero in its first two bytes, with a more helpful message than
    /// "unexpected character".
    fn require_text(&mut self) -> Result<()> {
        match self.peek(2)? {
            [0, ..] | [_, 0, ..] => Err(malformed(
                "this is binary data, or text in an encoding that is not read; save it as UTF-8",
            )),
            _ => Ok(()),
        }
    }

    /// Consumes `prefix` and any blanks before it, if it comes next. Returns whether it did.
    fn skip_prefix(&mut self, prefix: &str) -> Result<bool> {
        let (blanks, _) = self.peek_past_blanks()?;
        let is_next = starts_with(&self.peek(blanks + prefix.len())?[blanks..], prefix);
        if is_next {
            self.consume(blanks + prefix.len());
        }
        Ok(is_next)
    }

    /// Skips an opening code tag, if one comes next. The input then ends at its closing tag.
    fn skip_code_tag(&mut self) -> Result<()> {
        self.skip_prefix(FORUM_CAPTION)?;
        for (opening, closing) in CODE_TAGS {
            if self.skip_prefix(opening)? {
                // The tag may name a language, as in `[code=rle]`. Skip that name only if the tag
                // or the line ends after it, since it could otherwise be the start of the pattern.
                const MAX_NAME_BYTES: usize = 16;
                // Any length that covers the name and the byte after it would do.
                let rest = self.peek(2 * MAX_NAME_BYTES)?;
                let is_name_byte = |byte: &&u8| byte.is_ascii_alphabetic() || **byte == b'=';
                let name_len = rest.iter().take(MAX_NAME_BYTES).take_while(is_name_byte).count();
                let length = match rest.get(name_len) {
                    Some(b']' | b'\n') => name_len + 1,
                    _ => 0,
                };
                self.consume(length);
                self.closing_tag = Some(closing);
                return self.end_at_closing_tag(self.next);
            }
        }
        Ok(())
    }

    /// Consumes and returns the rest of the current line. At the end of the input, the result is
    /// empty.
    #[inline]
    pub(crate) fn line(&mut self) -> Result<Line<'_>> {
        let mut searched = 0;
        let (length, newline_len) = loop {
            let bytes = &self.buffer[self.next..self.ready];
            match memchr(b'\n', &bytes[searched..]) {
                Some(more) => break (searched + more, 1),
                None if self.ended => break (bytes.len(), 0),
                None => searched = bytes.len(),
            }
            text::check_size(searched as u64, &self.limits)?;
            self.fill()?;
        };
        let start = self.position();
        let start_index = self.next;
        self.next += length + newline_len;
        if newline_len == 1 {
            self.position = TextPosition { line: start.line + 1, column: 1 };
            self.counted = self.next;
            self.is_in_indent = true;
        }
        let bytes = &self.buffer[start_index..start_index + length];
        // Encodings other than UTF-8 can be decoded only with the `files` feature.
        #[cfg(not(feature = "files"))]
        if str::from_utf8(bytes).is_err() {
            return Err(start.attach_to(text::needs_files(text::NOT_UTF_8)));
        }
        Ok(Line { raw: text::from_bytes(bytes), start })
    }

    /// Consumes and returns the next non-blank line, without its indent. Returns `None` at the end
    /// of the input.
    #[inline]
    pub(crate) fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        self.skip_blanks()?.map(|_| self.line()).transpose()
    }

    /// Consumes and returns all remaining non-blank lines. Their total size must fit the limit for
    /// a single line.
    pub(crate) fn remaining_lines(&mut self) -> Result<Vec<Line<'static>>> {
        let limits = &self.limits.clone();
        let mut lines = Vec::new();
        let mut size = 0;
        while let Some(Line { raw, start }) = self.next_line()? {
            size += raw.len() as u64 + text::LINE_OVERHEAD_BYTES;
            text::check_size(size, limits)?;
            lines.push(Line { raw: raw.into_owned().into(), start });
        }
        Ok(lines)
    }

    /// Consumes and returns all remaining text, for a grid of cells whose rows may be longer than
    /// the limit for a line.
    ///
    /// Once the text is larger than that limit, the characters most often used for cells count
    /// against [`Limit::Cells`]. A huge grid is thus rejected before all of it is in memory.
    pub(crate) fn rest_as_grid(&mut self) -> Result<Line<'static>> {
        let limits = &self.limits.clone();
        let start = self.position();
        let mut text = Vec::new();
        let mut cell_count = 0;
        while let bytes @ [_, ..] = self.peek(1)? {
            if text.len() as u64 > text::max_text_bytes(limits) {
                let is_cell = |byte: &&u8| matches!(byte, b'.' | b'*' | b'O' | b'X' | b'0' | b'1');
                cell_count += bytes.iter().filter(is_cell).count() as u64;
                limits.check(Limit::Cells, cell_count)?;
            }
            text.try_reserve(bytes.len()).map_err(out_of_memory)?;
            text.extend_from_slice(bytes);
            self.next = self.ready;
        }
        let text = String::from_utf8(text)
            .unwrap_or_else(|error| text::from_bytes(error.as_bytes()).into());
        Ok(Line { raw: text.into(), start })
    }

    /// Reads and discards the rest of the input. A gzip stream is not known to be intact until it
    /// has been read to the end.
    pub(crate) fn drain(&mut self) -> Result<()> {
        if !self.ended {
            self.length += io::copy(&mut self.input, &mut io::sink())?;
        }
        self.ended = true;
        Ok(())
    }

    /// Returns the line and column of the next byte.
    #[inline]
    pub(crate) fn position(&mut self) -> TextPosition {
        if self.counted < self.next {
            self.update_position();
        }
        self.position
    }

    /// Returns whether only indentation precedes the next byte on its line.
    pub(crate) fn is_at_line_start(&mut self) -> bool {
        // This brings `is_in_indent` up to date.
        self.position();
        self.is_in_indent
    }

    /// Returns the error for an unexpected next character or end of file. `what` names the thing
    /// that was being read.
    #[cold]
    pub(crate) fn unexpected(&mut self, what: &str) -> Error {
        match self.peek_char() {
            Ok(Some((found, _))) => malformed(format!("unexpected character {found:?} in {what}")),
            Ok(None) => malformed(format!("unexpected end of the file in {what}")),
            Err(error) => error,
        }
    }

    /// Advances the recorded line and column over the bytes that were consumed since the last call.
    fn update_position(&mut self) {
        let mut passed = &self.buffer[self.counted..self.next];
        if let Some(last) = memrchr(b'\n', passed) {
            let lines = memchr_iter(b'\n', passed).count() as u64;
            self.position = TextPosition { line: self.position.line + lines, column: 1 };
            passed = &passed[last + 1..];
            self.is_in_indent = true;
        }
        // Columns count characters, so UTF-8 continuation bytes are left out.
        let is_continuation = |byte: &&u8| **byte & 0xc0 == 0x80;
        let continuations =
            if passed.is_ascii() { 0 } else { passed.iter().filter(is_continuation).count() };
        self.position.column += (passed.len() - continuations) as u64;
        self.is_in_indent = self.is_in_indent && !passed.iter().any(u8::is_ascii_graphic);
        self.counted = self.next;
    }

    /// Discards the consumed bytes, grows the buffer if needed, and reads more input into it.
    fn fill(&mut self) -> Result<()> {
        self.update_position();
        // The buffer counts as nearly full if at most 1 KiB of it is free.
        let was_nearly_full = self.filled + INITIAL_BUFFER_BYTES / 2 >= self.buffer.len();
        if self.next > 0 {
            self.buffer.copy_within(self.next..self.filled, 0);
            self.ready -= self.next;
            self.filled -= self.next;
            self.next = 0;
            self.counted = 0;
        }
        let size = self.buffer.len();
        if self.filled > size / 2 || (was_nearly_full && size < TARGET_BUFFER_BYTES) {
            self.buffer.try_reserve_exact(size).map_err(out_of_memory)?;
            self.buffer.resize(2 * size, 0);
        }
        let length = self.input.read(&mut self.buffer[self.filled..])?;
        self.filled += length;
        self.ended = length == 0;
        self.length += length as u64;
        let start_of_new_text = self.ready;
        self.unify_line_ends();
        self.end_at_closing_tag(start_of_new_text)
    }

    /// Converts CR and CRLF to LF in `ready..filled`, and makes those bytes available. Unless the
    /// input has ended, the last [`LOOKAHEAD_BYTES`] bytes stay held back.
    fn unify_line_ends(&mut self) {
        let bytes = &mut self.buffer[..self.filled];
        let end =
            if self.ended { bytes.len() } else { bytes.len().saturating_sub(LOOKAHEAD_BYTES) };
        // The text shrinks in place: bytes are read at `from`, and written at `to`.
        let (mut from, mut to) = (self.ready, self.ready);
        while from < end {
            let len_before_cr = memchr(b'\r', &bytes[from..end]).unwrap_or(end - from);
            if from != to {
                bytes.copy_within(from..from + len_before_cr, to);
            }
            from += len_before_cr;
            to += len_before_cr;
            // Replace each CR, together with an LF that follows it, by one LF.
            while from < end && bytes[from] == b'\r' {
                self.has_mixed_line_ends |= bytes[from + 1..].starts_with(b"\r\n");
                from += 1 + usize::from(bytes.get(from + 1) == Some(&b'\n'));
                bytes[to] = b'\n';
                to += 1;
            }
        }
        // Close the gap before the bytes that are held back.
        bytes.copy_within(from.., to);
        self.ready = to;
        self.filled -= from - to;
    }

    /// Searches for the closing code tag from buffer index `from` on. If it is there, ends the text
    /// at the tag, and records what follows it.
    fn end_at_closing_tag(&mut self, from: usize) -> Result<()> {
        let Some(tag) = self.closing_tag else { return Ok(()) };
        let found = memchr_iter(tag.as_bytes()[0], &self.buffer[from..self.ready])
            .find(|offset| starts_with(&self.buffer[from + offset..self.filled], tag));
        let Some(offset) = found else { return Ok(()) };
        self.ready = from + offset;
        let after_tag = &self.buffer[self.ready + tag.len()..self.filled];
        // A limit of 0 avoids reading an input that has ended. Otherwise the limit serves only as a
        // counter: it drops by one for each byte that is read.
        let max_len = if self.ended { 0 } else { u64::MAX };
        let mut unread = (&mut self.input).take(max_len);
        self.after_block = classify_trailing_text(after_tag.chain(&mut unread))?;
        self.length += max_len - unread.limit();
        self.drain()
    }
}

/// Returns the first character of `bytes` and its length in bytes. A byte that is not valid UTF-8
/// is read as Latin-1.
#[inline]
fn first_char(bytes: &[u8]) -> Option<(char, usize)> {
    let first = *bytes.first()?;
    if first.is_ascii() {
        return Some((first.into(), 1));
    }
    // In UTF-8, the leading ones of the first byte give the character's length.
    let length = first.leading_ones() as usize;
    let decoded = bytes.get(..length).and_then(|bytes| std::str::from_utf8(bytes).ok());
    let character = decoded.and_then(|text| text.chars().next());
    Some(character.map_or((first.into(), 1), |character| (character, length)))
}

/// Adds `position` to `error`, unless it is an I/O error, which no line of the input caused.
fn locate(error: Error, position: TextPosition) -> Error {
    if error.kind() == ErrorKind::Io { error } else { position.attach_to(error) }
}

/// Classifies the text after a closing code tag. It stops reading at the first opening tag.
fn classify_trailing_text(input: impl Read) -> Result<AfterBlock> {
    let mut found = AfterBlock::Nothing;
    // The last five bytes, which is enough for the longest opening tag.
    let mut recent = [0; 5];
    for byte in BufReader::new(input).bytes() {
        let byte = byte?.to_ascii_lowercase();
        recent = [recent[1], recent[2], recent[3], recent[4], byte];
        if CODE_TAGS.iter().any(|(opening, _)| recent.ends_with(opening.as_bytes())) {
            return Ok(AfterBlock::AnotherBlock);
        }
        if byte.is_ascii_graphic() {
            found = AfterBlock::Text;
        }
    }
    Ok(found)
}

/// Returns whether `bytes` starts with `prefix`, ignoring ASCII case.
fn starts_with(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}
