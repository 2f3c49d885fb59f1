//! Reading and writing JSON, with our own places and limits.

use std::io::{self, BufReader, Read, Write};

use serde::Serialize;
use serde::de::DeserializeSeed;

use crate::base::text::{Place, Source, malformed};
use crate::base::{Error, Limits, Result, text};
use crate::format::io::ErrorSlot;

/// Reads the rest of `source` as `what`, with a `seed` that leaves its own errors in `failure`.
pub(crate) fn parse_json<'de, S: DeserializeSeed<'de>>(
    source: &mut Source<'_>,
    what: &str,
    seed: S,
    failure: &ErrorSlot,
    limits: &Limits,
) -> Result<S::Value> {
    let start = source.place();
    let input = Guard { source, limits, depth: 0, string: None, is_escaped: false };
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(input));
    seed.deserialize(&mut json).and_then(|value| json.end().map(|()| value)).map_err(|error| {
        if error.is_io() {
            return io::Error::from(error).into();
        }
        let (line, column) = (error.line().max(1) as u64, error.column().max(1) as u64);
        let indent = if line == 1 { start.column - 1 } else { 0 };
        let place = Place { line: start.line + line - 1, column: indent + column };
        place.mark(failure.take().unwrap_or_else(|| explain(&error, what)))
    })
}

fn explain(error: &serde_json::Error, what: &str) -> Error {
    if error.is_eof() {
        return malformed("the JSON ends early: the file is cut off (truncated)");
    }
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    if error.is_data() {
        malformed(format!("this JSON is not {what}: {cause:.400}"))
    } else {
        malformed(format!("malformed JSON: {cause:.400}"))
    }
}

/// Writes `value` on one line.
pub(crate) fn write_json(value: &impl Serialize, output: &mut dyn Write) -> Result<()> {
    serde_json::to_writer(&mut *output, value).map_err(io::Error::from)?;
    Ok(output.write_all(b"\n")?)
}

/// Bounds what the JSON parser holds before it shows us: one string, and the open brackets.
struct Guard<'a, 'b> {
    source: &'a mut Source<'b>,
    limits: &'a Limits,
    depth: u64,
    /// The length so far of the string that is open.
    string: Option<u64>,
    is_escaped: bool,
}

impl Read for Guard<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.peek(1).map_err(io::Error::other)?.read(buffer)?;
        self.source.consume(length);
        for &byte in &buffer[..length] {
            match (self.string, byte) {
                (Some(_), b'"') if !self.is_escaped => self.string = None,
                (Some(so_far), _) => {
                    // An escaped character counts once, as it does in the other formats.
                    self.is_escaped = byte == b'\\' && !self.is_escaped;
                    self.string = Some(so_far + u64::from(!self.is_escaped));
                }
                (None, b'"') => self.string = Some(0),
                (None, b'[' | b'{') => self.depth += 1,
                (None, b']' | b'}') => self.depth = self.depth.saturating_sub(1),
                (None, _) => {}
            }
        }
        let held = self.depth.max(self.string.unwrap_or(0));
        text::check_size(held, self.limits).map_err(io::Error::other)?;
        Ok(length)
    }
}
