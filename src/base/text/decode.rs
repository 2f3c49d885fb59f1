//! From the bytes of a file to the bytes of its text.

use std::io::{self, Cursor, Read};

use crate::base::error::{Error, Result};
use crate::base::limits::{Limit, Limits};

pub(super) const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Unpacks gzip, follows and drops a byte-order mark, and enforces [`Limit::Bytes`], of which `spent` are gone.
///
/// Text with no mark passes unchanged, so it need not be valid UTF-8. The errors of the returned reader
/// convert to [`Error`] with their kind intact. Only reading to the end shows that gzip is whole.
pub(super) fn decode<R: Read>(input: R, limits: &Limits, spent: u64) -> Result<impl Read + use<R>> {
    let mut input = Metered { input, bytes: 0, limits: Limits::none() };
    let mut start = Vec::new();
    input.by_ref().take(2).read_to_end(&mut start)?;
    let is_packed = start == GZIP_MAGIC;
    let input = Cursor::new(start.clone()).chain(input);
    #[cfg(feature = "files")]
    {
        let input = super::gzip::unpack(input, is_packed);
        let bytes = Metered { input, bytes: spent, limits: limits.clone() };
        let mut text = encoding_rs_io::DecodeReaderBytesBuilder::new();
        Ok(text.utf8_passthru(true).strip_bom(true).build(bytes))
    }
    #[cfg(not(feature = "files"))]
    match start[..] {
        _ if is_packed => Err(super::needs_files("gzip")),
        [0xfe | 0xff, ..] => Err(super::needs_files(super::NOT_UTF_8)),
        _ => Ok(Metered { input, bytes: spent, limits: limits.clone() }),
    }
}

/// Counts bytes against the limit, retries interrupted reads, and makes every error one of ours.
struct Metered<R> {
    input: R,
    bytes: u64,
    limits: Limits,
}

impl<R: Read> Read for Metered<R> {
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
