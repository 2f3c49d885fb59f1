//! Decoded text as a stream: every line ends in LF, code tags are gone, and places are known.

use std::io::{self, BufReader, Read};

use memchr::{memchr, memchr_iter, memrchr};

use super::decode::decode;
use super::line::{Line, Place};
use crate::base::error::{Error, ErrorKind, Result, out_of_memory};
use crate::base::limits::{Limit, Limits};
use crate::base::text;
use crate::base::text::malformed;

const FIRST_BUFFER: usize = 2 << 10;
const USUAL_BUFFER: usize = 64 << 10;

/// Bytes held back until more arrive, so that no line end or closing tag is seen in part.
const LOOKAHEAD: usize = 8;

/// How forums and chats open and close a block of code.
const CODE_TAGS: [(&str, &str); 2] = [("[code", "[/code]"), ("```", "```")];

/// What comes along when a block of code is copied from a forum page.
const FORUM_CAPTION: &str = "code: select all";

/// What a file has after the tag that closes its block of code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AfterBlock {
    Nothing,
    Text,
    AnotherBlock,
}

/// What every reader takes its text from.
pub(crate) type Source<'a> = Text<dyn Read + 'a>;

/// A [`Source`] that can go to another thread.
pub(crate) type SendSource<'a> = Text<dyn Read + Send + 'a>;

/// A reference to any of these converts to one to a [`Source`], which has the methods.
pub(crate) struct Text<R: ?Sized> {
    limits: Limits,
    /// The bytes that have been taken from `input`.
    length: u64,
    /// `next..ready` is for the reader, and `ready..filled` is held back.
    buffer: Vec<u8>,
    next: usize,
    ready: usize,
    filled: usize,
    ended: bool,
    closing_tag: Option<&'static str>,
    /// What follows the closing tag, once that has been reached.
    after_block: AfterBlock,
    /// The place of the byte at `counted`. It catches up with `next` only when it is needed.
    place: Place,
    counted: usize,
    only_indent_so_far: bool,
    has_mixed_line_ends: bool,
    input: R,
}

impl<R: Read> Text<R> {
    /// Text that is decoded already, and starts at `place` in its file.
    pub(crate) fn part(input: R, place: Place, limits: &Limits) -> Self {
        Self {
            limits: limits.clone(),
            length: 0,
            buffer: vec![0; FIRST_BUFFER],
            next: 0,
            ready: 0,
            filled: 0,
            ended: false,
            closing_tag: None,
            after_block: AfterBlock::Nothing,
            place,
            counted: 0,
            only_indent_so_far: true,
            has_mixed_line_ends: false,
            input,
        }
    }
}

/// The text of `input`, from just after its opening code tag if it has one.
fn open<R: Read>(input: R, limits: &Limits, spent: u64) -> Result<Box<Text<impl Read + use<R>>>> {
    let input = decode(input, limits, spent).map_err(|error| locate(error, Place::START))?;
    let mut text = Box::new(Text::part(input, Place::START, limits));
    let source: &mut Source<'_> = &mut *text;
    let opened = source.require_text().and_then(|()| source.skip_code_tag());
    opened.map_err(|error| locate(error, source.place()))?;
    Ok(text)
}

impl<'a> SendSource<'a> {
    /// As [`Source::open`], where other files have `spent` some of the limit on bytes.
    pub(crate) fn open_owned(
        input: Box<dyn Read + Send + 'a>,
        limits: &Limits,
        spent: u64,
    ) -> Result<Box<Self>> {
        Ok(open(input, limits, spent)?)
    }
}

impl<'a> Source<'a> {
    /// The text of `input`, from just after its opening code tag if it has one.
    pub(crate) fn open(input: &'a mut dyn Read, limits: &Limits) -> Result<Box<Self>> {
        Ok(open(input, limits, 0)?)
    }

    /// Runs `read`, and then goes to the end of the input. An error with no place gets the present one.
    pub(crate) fn read_whole<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = read(self).and_then(|value| self.drain().map(|()| value));
        result.map_err(|error| self.locate(error))
    }

    /// Gives the present place to an error that has none.
    pub(crate) fn locate(&mut self, error: Error) -> Error {
        locate(error, self.place())
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The bytes of text that have been unpacked so far.
    pub(crate) fn length(&self) -> u64 {
        self.length
    }

    pub(crate) fn after_block(&self) -> AfterBlock {
        self.after_block
    }

    /// The coming bytes: at least `least` of them, unless the input ends first.
    #[inline]
    pub(crate) fn peek(&mut self, least: usize) -> Result<&[u8]> {
        while self.ready - self.next < least && !self.ended {
            self.fill()?;
        }
        Ok(&self.buffer[self.next..self.ready])
    }

    #[inline]
    pub(crate) fn consume(&mut self, bytes: usize) {
        self.next += bytes;
    }

    pub(crate) fn starts_with(&mut self, prefix: &str) -> Result<bool> {
        Ok(starts_with(self.peek(prefix.len())?, prefix))
    }

    /// The next character, and its length in bytes.
    #[inline]
    pub(crate) fn peek_char(&mut self) -> Result<Option<(char, usize)>> {
        Ok(first_char(self.peek(4)?))
    }

    /// Returns how many of the coming bytes are blanks or line ends, and the character after them, without
    /// taking any.
    pub(crate) fn peek_past_blanks(&mut self) -> Result<(usize, Option<char>)> {
        let mut offset = 0;
        loop {
            let bytes = &self.peek(offset + 4)?[offset..];
            offset += match (bytes.len() - bytes.trim_ascii_start().len(), first_char(bytes)) {
                (0, Some((character, length))) if text::is_blank(character) => length,
                (0, next) => return Ok((offset, next.map(|(character, _)| character))),
                (blanks, _) => blanks,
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
            self.next += bytes.len() - bytes.trim_ascii_start().len();
            match self.peek_char()? {
                Some((blank, length)) if text::is_blank(blank) => self.next += length,
                other => return Ok(other.map(|(character, _)| character)),
            }
        }
    }

    /// Whether a line has ended in a lone CR just before one that ends in CRLF. A blank line may then be
    /// only the work of a program that converted the line ends twice.
    pub(crate) fn has_mixed_line_ends(&self) -> bool {
        self.has_mixed_line_ends
    }

    /// Refuses a file that starts with a zero byte, since the error for that byte would not help.
    fn require_text(&mut self) -> Result<()> {
        match self.peek(2)? {
            [0, ..] | [_, 0, ..] => Err(malformed(
                "this is binary data, or text in an encoding that is not read; save it as UTF-8",
            )),
            _ => Ok(()),
        }
    }

    /// Takes `prefix` and any blanks before it, if it comes next.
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
                // The tag may name a language, as in `[code=rle]`.
                let rest = self.peek(32)?;
                let word =
                    rest.iter().take(16).take_while(|b| b.is_ascii_alphabetic() || **b == b'=');
                let word = word.count();
                let length = match rest.get(word) {
                    Some(b']' | b'\n') => word + 1,
                    _ => 0,
                };
                self.consume(length);
                self.closing_tag = Some(closing);
                return self.end_at_closing_tag(self.next);
            }
        }
        Ok(())
    }

    /// The rest of the present line, which is empty at the end of the input.
    #[inline]
    pub(crate) fn line(&mut self) -> Result<Line<'_>> {
        let mut searched = 0;
        let (length, line_end) = loop {
            let bytes = &self.buffer[self.next..self.ready];
            match memchr(b'\n', &bytes[searched..]) {
                Some(more) => break (searched + more, 1),
                None if self.ended => break (bytes.len(), 0),
                None => searched = bytes.len(),
            }
            text::check_size(searched as u64, &self.limits)?;
            self.fill()?;
        };
        let (start, first) = (self.place(), self.next);
        self.next += length + line_end;
        if line_end == 1 {
            self.place = Place { line: start.line + 1, column: 1 };
            (self.counted, self.only_indent_so_far) = (self.next, true);
        }
        let bytes = &self.buffer[first..first + length];
        #[cfg(not(feature = "files"))]
        if str::from_utf8(bytes).is_err() {
            return Err(start.mark(text::needs_files(text::NOT_UTF_8)));
        }
        Ok(Line { raw: text::from_bytes(bytes), start })
    }

    /// The next line that is not blank.
    #[inline]
    pub(crate) fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        self.skip_blanks()?.map(|_| self.line()).transpose()
    }

    /// The lines that are left and not blank. Together they count as one line does.
    pub(crate) fn remaining_lines(&mut self) -> Result<Vec<Line<'static>>> {
        let (limits, mut lines, mut size) = (&self.limits.clone(), Vec::new(), 0);
        while let Some(Line { raw, start }) = self.next_line()? {
            size += raw.len() as u64 + text::LINE_OVERHEAD;
            text::check_size(size, limits)?;
            lines.push(Line { raw: raw.into_owned().into(), start });
        }
        Ok(lines)
    }

    /// The rest of the text, whose rows are not held to the limit on a line. To refuse a vast grid before
    /// all of it is in memory, its commonest marks count against the limit on cells.
    pub(crate) fn rest_as_grid(&mut self) -> Result<Line<'static>> {
        let (limits, start) = (&self.limits.clone(), self.place());
        let (mut text, mut marks) = (Vec::new(), 0);
        while let bytes @ [_, ..] = self.peek(1)? {
            if text.len() as u64 > text::allowance(limits) {
                marks += bytes
                    .iter()
                    .filter(|it| matches!(it, b'.' | b'*' | b'O' | b'X' | b'0' | b'1'))
                    .count() as u64;
                limits.check(Limit::Cells, marks)?;
            }
            text.try_reserve(bytes.len()).map_err(out_of_memory)?;
            text.extend_from_slice(bytes);
            self.next = self.ready;
        }
        let text =
            String::from_utf8(text).unwrap_or_else(|it| text::from_bytes(it.as_bytes()).into());
        Ok(Line { raw: text.into(), start })
    }

    /// Reads to the end, which is what shows a gzip stream to be whole.
    pub(crate) fn drain(&mut self) -> Result<()> {
        if !self.ended {
            self.length += io::copy(&mut self.input, &mut io::sink())?;
        }
        self.ended = true;
        Ok(())
    }

    #[inline]
    pub(crate) fn place(&mut self) -> Place {
        if self.counted < self.next {
            self.count();
        }
        self.place
    }

    pub(crate) fn is_at_line_start(&mut self) -> bool {
        self.place();
        self.only_indent_so_far
    }

    /// The error for the next character, which has no meaning in `what`.
    #[cold]
    pub(crate) fn unexpected(&mut self, what: &str) -> Error {
        match self.peek_char() {
            Ok(Some((found, _))) => malformed(format!("unexpected character {found:?} in {what}")),
            Ok(None) => malformed(format!("unexpected end of the file in {what}")),
            Err(error) => error,
        }
    }

    fn count(&mut self) {
        let mut passed = &self.buffer[self.counted..self.next];
        if let Some(last) = memrchr(b'\n', passed) {
            let lines = memchr_iter(b'\n', passed).count() as u64;
            self.place = Place { line: self.place.line + lines, column: 1 };
            (passed, self.only_indent_so_far) = (&passed[last + 1..], true);
        }
        let continues = |byte: &&u8| **byte & 0xc0 == 0x80;
        let continuations =
            if passed.is_ascii() { 0 } else { passed.iter().filter(continues).count() };
        self.place.column += (passed.len() - continuations) as u64;
        self.only_indent_so_far =
            self.only_indent_so_far && !passed.iter().any(u8::is_ascii_graphic);
        self.counted = self.next;
    }

    fn fill(&mut self) -> Result<()> {
        self.count();
        let was_full = self.filled + FIRST_BUFFER / 2 >= self.buffer.len();
        if self.next > 0 {
            self.buffer.copy_within(self.next..self.filled, 0);
            (self.ready, self.filled) = (self.ready - self.next, self.filled - self.next);
            (self.next, self.counted) = (0, 0);
        }
        let size = self.buffer.len();
        if self.filled > size / 2 || (was_full && size < USUAL_BUFFER) {
            self.buffer.try_reserve_exact(size).map_err(out_of_memory)?;
            self.buffer.resize(2 * size, 0);
        }
        let length = self.input.read(&mut self.buffer[self.filled..])?;
        (self.filled, self.ended) = (self.filled + length, length == 0);
        self.length += length as u64;
        let fresh = self.ready;
        self.unify_line_ends();
        self.end_at_closing_tag(fresh)
    }

    /// Makes the bytes that were held back ready, with LF for CR and CRLF.
    fn unify_line_ends(&mut self) {
        let bytes = &mut self.buffer[..self.filled];
        let end = if self.ended { bytes.len() } else { bytes.len().saturating_sub(LOOKAHEAD) };
        let (mut from, mut to) = (self.ready, self.ready);
        while from < end {
            let plain = memchr(b'\r', &bytes[from..end]).unwrap_or(end - from);
            if from != to {
                bytes.copy_within(from..from + plain, to);
            }
            (from, to) = (from + plain, to + plain);
            while from < end && bytes[from] == b'\r' {
                self.has_mixed_line_ends |= bytes[from + 1..].starts_with(b"\r\n");
                from += 1 + usize::from(bytes.get(from + 1) == Some(&b'\n'));
                bytes[to] = b'\n';
                to += 1;
            }
        }
        bytes.copy_within(from.., to);
        (self.ready, self.filled) = (to, self.filled - (from - to));
    }

    fn end_at_closing_tag(&mut self, from: usize) -> Result<()> {
        let Some(tag) = self.closing_tag else { return Ok(()) };
        let found = memchr_iter(tag.as_bytes()[0], &self.buffer[from..self.ready])
            .find(|offset| starts_with(&self.buffer[from + offset..self.filled], tag));
        found.map_or(Ok(()), |offset| {
            self.ready = from + offset;
            let held = &self.buffer[self.ready + tag.len()..self.filled];
            let most = if self.ended { 0 } else { u64::MAX };
            let mut unread = (&mut self.input).take(most);
            self.after_block = skim(held.chain(&mut unread))?;
            self.length += most - unread.limit();
            self.drain()
        })
    }
}

/// The first character of `bytes` and its length. A byte that is not UTF-8 stands for itself, as in Latin-1.
#[inline]
fn first_char(bytes: &[u8]) -> Option<(char, usize)> {
    let first = *bytes.first()?;
    if first.is_ascii() {
        return Some((first.into(), 1));
    }
    let length = first.leading_ones() as usize;
    let decoded = bytes.get(..length).and_then(|bytes| std::str::from_utf8(bytes).ok());
    let character = decoded.and_then(|text| text.chars().next());
    Some(character.map_or((first.into(), 1), |character| (character, length)))
}

/// A failure of the system is no fault of any line.
fn locate(error: Error, place: Place) -> Error {
    if error.kind() == ErrorKind::Io { error } else { place.mark(error) }
}

/// Reads up to the first opening code tag, and says what was there.
fn skim(input: impl Read) -> Result<AfterBlock> {
    let mut found = AfterBlock::Nothing;
    let mut recent = [0; 5];
    for byte in BufReader::new(input).bytes() {
        recent = [recent[1], recent[2], recent[3], recent[4], byte?.to_ascii_lowercase()];
        if CODE_TAGS.iter().any(|(opening, _)| recent.ends_with(opening.as_bytes())) {
            return Ok(AfterBlock::AnotherBlock);
        }
        if recent[4].is_ascii_graphic() {
            found = AfterBlock::Text;
        }
    }
    Ok(found)
}

fn starts_with(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}
