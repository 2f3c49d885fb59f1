//! The first stage of reading a text file: it decompresses gzip, converts the encoding, and
//! enforces the limit on bytes.

use std::io::{self, Cursor, Read};

use crate::base::error::{Error, Result};
use crate::base::limits::{Limit, Limits};

/// The first two bytes of a gzip file.
pub(super) const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Returns a reader of the text in `input`. It decompresses gzip, and converts text that has a
/// byte-order mark to UTF-8 without the mark. Text with no mark passes through unchanged, so it may
/// not be valid UTF-8.
///
/// The decompressed bytes count against [`Limit::Bytes`], of which earlier files have already used
/// `spent`. The reader's errors convert back to [`Error`] with their kind intact. Damage to a gzip
/// file may not be detected until it is read to the end.
pub(crate) fn decode<R: Read>(input: R, limits: &Limits, spent: u64) -> Result<impl Read + use<R>> {
    // This inner reader has no limit. It wraps the errors of `input`, so that they are not mistaken
    // for damaged gzip data.
    let mut input = LimitedReader { input, bytes: 0, limits: Limits::none() };
    let mut start = Vec::new();
    input.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut start)?;
    let is_gzip = start == GZIP_MAGIC;
    // Put back the bytes that were inspected.
    let input = Cursor::new(start.clone()).chain(input);
    #[cfg(feature = "files")]
    {
        let input = super::gzip::decompress(input, is_gzip);
        let limited = LimitedReader { input, bytes: spent, limits: limits.clone() };
        let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        Ok(builder.utf8_passthru(true).strip_bom(true).build(limited))
    }
    #[cfg(not(feature = "files"))]
    match start[..] {
        _ if is_gzip => Err(super::needs_files("gzip")),
        // A UTF-16 byte-order mark starts with one of these bytes.
        [0xfe | 0xff, ..] => Err(super::needs_files(super::NOT_UTF_8)),
        _ => Ok(LimitedReader { input, bytes: spent, limits: limits.clone() }),
    }
}

/// A reader that enforces [`Limit::Bytes`], retries interrupted reads, and wraps every error in
/// this crate's [`Error`].
struct LimitedReader<R> {
    input: R,
    /// The bytes counted against the limit so far.
    bytes: u64,
    limits: Limits,
}

impl<R: Read> Read for LimitedReader<R> {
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
