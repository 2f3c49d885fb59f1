//! From the bytes of a file to the bytes of its text.

use std::io::{self, BufRead, Cursor, Read};

use super::Codec;
use crate::base::error::{Error, Result};
use crate::base::limits::{Limit, Limits};

/// Undoes gzip, UTF-16 and UTF-32, drops a byte-order mark, and enforces [`Limit::Bytes`].
///
/// Other bytes pass unchanged, so they need not be valid UTF-8. The errors of the returned reader
/// convert to [`Error`] with their kind intact. Only reading to the end shows that gzip is whole.
pub(super) fn decode<'a>(input: impl Read + 'a, limits: &Limits) -> Result<Box<dyn Read + 'a>> {
    let mut input = Metered { input: Box::new(input), bytes: 0, limits: limits.clone() };
    let mut start = first_bytes(&mut input)?;
    if start.starts_with(&[0x1f, 0x8b]) {
        let packed = Cursor::new(start).chain(Metered { limits: Limits::none(), ..input });
        input = Metered { input: undo(Codec::Gzip, packed)?, bytes: 0, limits: limits.clone() };
        start = first_bytes(&mut input)?;
    }
    let whole = |mark: usize| {
        let mut start = Cursor::new(start.clone());
        start.consume(mark);
        start.chain(input)
    };
    // With no mark, the zeros around a first ASCII character tell the width and the order.
    match start[..] {
        [0xef, 0xbb, 0xbf, ..] => Ok(Box::new(whole(3))),
        [0xff, 0xfe, 0, 0] => undo(Codec::Utf32Le, whole(4)),
        [0, 0, 0xfe, 0xff] => undo(Codec::Utf32Be, whole(4)),
        [0xff, 0xfe, ..] | [1..0x80, 0, 1..0x80, 0] => undo(Codec::Utf16Le, whole(0)),
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..0x80] => undo(Codec::Utf16Be, whole(0)),
        _ => Ok(Box::new(whole(0))),
    }
}

#[cfg(feature = "files")]
fn undo<'a>(codec: Codec, input: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
    Ok(super::codecs::undo(codec, input))
}

#[cfg(not(feature = "files"))]
fn undo<'a>(codec: Codec, _: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
    Err(super::needs_files(if matches!(codec, Codec::Gzip) { "gzip" } else { super::NOT_UTF_8 }))
}

fn first_bytes(input: &mut impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4);
    input.take(4).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Counts bytes against the limit, retries interrupted reads, and makes every error one of ours.
struct Metered<'a> {
    input: Box<dyn Read + 'a>,
    bytes: u64,
    limits: Limits,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = loop {
            match self.input.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result.map_err(|error| io::Error::other(Error::from(error)))?,
            }
        };
        self.bytes += length as u64;
        self.limits.check(Limit::Bytes, self.bytes).map_err(io::Error::other)?;
        Ok(length)
    }
}
