//! From the bytes of a file to the bytes of its text.

use std::io::{self, Cursor, Read};

use crate::base::error::{Error, Result};
use crate::base::limits::{Limit, Limits};

pub(super) const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Unpacks gzip, follows and drops a byte-order mark, and enforces [`Limit::Bytes`].
///
/// Text with no mark passes unchanged, so it need not be valid UTF-8. The errors of the returned reader
/// convert to [`Error`] with their kind intact. Only reading to the end shows that gzip is whole.
pub(super) fn decode<'a>(input: impl Read + 'a, limits: &Limits) -> Result<Box<dyn Read + 'a>> {
    let metered = |input, limits| Metered { input, bytes: 0, limits };
    let mut input = metered(Box::new(input), Limits::none());
    let mut start = Vec::new();
    input.by_ref().take(2).read_to_end(&mut start)?;
    let is_packed = start == GZIP_MAGIC;
    let input = Cursor::new(start.clone()).chain(input);
    #[cfg(feature = "files")]
    {
        let bytes: Box<dyn Read> =
            if is_packed { Box::new(super::gzip::unpack(input)) } else { Box::new(input) };
        let mut text = encoding_rs_io::DecodeReaderBytesBuilder::new();
        Ok(Box::new(text.utf8_passthru(true).strip_bom(true).build(metered(bytes, limits.clone()))))
    }
    #[cfg(not(feature = "files"))]
    match start[..] {
        _ if is_packed => Err(super::needs_files("gzip")),
        [0xfe | 0xff, ..] => Err(super::needs_files(super::NOT_UTF_8)),
        _ => Ok(Box::new(metered(Box::new(input), limits.clone()))),
    }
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
