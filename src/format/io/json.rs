//! Reads and writes JSON. Reading adds two things to `serde_json`: it enforces the user's
//! [`Limits`], and its errors give the line and column in the whole file.

use std::io::{self, BufReader, Read, Write};

use serde::Serialize;
use serde::de::DeserializeSeed;

use crate::base::text::{Source, TextPosition, malformed};
use crate::base::{Error, Limits, Result, text};
use crate::format::io::ErrorSlot;

/// The most characters of the parser's message that are shown, since it may quote the input.
const MAX_CAUSE_CHARS: usize = 400;

/// Parses the rest of `source` as one JSON value, using `seed`.
///
/// `what` names the expected value in error messages. If `seed` stores an error in `failure`, that
/// error is returned in place of serde's.
pub(crate) fn parse_json<'de, S: DeserializeSeed<'de>>(
    source: &mut Source<'_>,
    what: &str,
    seed: S,
    failure: &ErrorSlot,
    limits: &Limits,
) -> Result<S::Value> {
    let start = source.position();
    let input =
        SizeLimitedReader { source, limits, depth: 0, string_length: None, is_escaped: false };
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(input));
    seed.deserialize(&mut json).and_then(|value| json.end().map(|()| value)).map_err(|error| {
        if error.is_io() {
            return io::Error::from(error).into();
        }
        // `serde_json` may report 0 for a line or a column, but ours count from 1.
        let (line, column) = (error.line().max(1) as u64, error.column().max(1) as u64);
        // The parser's positions are relative to `start`, which may be in the middle of a line.
        let columns_before_start = if line == 1 { start.column - 1 } else { 0 };
        let place =
            TextPosition { line: start.line + line - 1, column: columns_before_start + column };
        place.attach_to(failure.take().unwrap_or_else(|| convert_error(&error, what)))
    })
}

/// Converts a `serde_json` error to an [`Error`], removing the position from its message.
fn convert_error(error: &serde_json::Error, what: &str) -> Error {
    if error.is_eof() {
        return malformed("the JSON ends early: the file is cut off (truncated)");
    }
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    if error.is_data() {
        malformed(format!("this JSON is not {what}: {cause:.MAX_CAUSE_CHARS$}"))
    } else {
        malformed(format!("malformed JSON: {cause:.MAX_CAUSE_CHARS$}"))
    }
}

/// Writes `value` as one line of JSON.
pub(crate) fn write_json(value: &impl Serialize, output: &mut dyn Write) -> Result<()> {
    serde_json::to_writer(&mut *output, value).map_err(io::Error::from)?;
    Ok(output.write_all(b"\n")?)
}

/// A reader that limits the memory of the JSON parser.
///
/// The parser buffers a whole string, and keeps track of every open bracket, before a seed can
/// check either. This reader fails once a string's length or the nesting depth exceeds the limits.
struct SizeLimitedReader<'a, 'b> {
    source: &'a mut Source<'b>,
    limits: &'a Limits,
    /// The number of open brackets and braces.
    depth: u64,
    /// The length so far of the current string, or `None` outside a string.
    string_length: Option<u64>,
    /// Whether the previous byte was a backslash that starts an escape.
    is_escaped: bool,
}

impl Read for SizeLimitedReader<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // `peek(1)` returns at least one byte unless the input has ended, and may return many.
        let length = self.source.peek(1).map_err(io::Error::other)?.read(buffer)?;
        self.source.consume(length);
        for &byte in &buffer[..length] {
            match (self.string_length, byte) {
                (Some(_), b'"') if !self.is_escaped => self.string_length = None,
                (Some(so_far), _) => {
                    // The backslash of an escape is not counted, so that `\"` counts as one byte,
                    // as a quotation mark does in the other file formats.
                    self.is_escaped = byte == b'\\' && !self.is_escaped;
                    self.string_length = Some(so_far + u64::from(!self.is_escaped));
                }
                (None, b'"') => self.string_length = Some(0),
                (None, b'[' | b'{') => self.depth += 1,
                (None, b']' | b'}') => self.depth = self.depth.saturating_sub(1),
                (None, _) => {}
            }
        }
        // Each open bracket counts as one byte of the parser's memory.
        let parser_bytes = self.depth.max(self.string_length.unwrap_or(0));
        text::check_size(parser_bytes, self.limits).map_err(io::Error::other)?;
        Ok(length)
    }
}
