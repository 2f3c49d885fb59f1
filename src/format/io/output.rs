//! Runs a function that writes a file's content, either into a buffered output or as a dry run that
//! only counts the bytes.

use std::io::{self, BufWriter, Write};

use crate::base::{Limit, Limits, Result};

const BUFFER_BYTES: usize = 32 << 10;

/// Calls `content` with a buffered writer for `output`, and flushes it if `content` succeeds.
pub(crate) fn buffered(
    output: impl Write,
    content: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut output = BufWriter::with_capacity(BUFFER_BYTES, output);
    let result = content(&mut output).and_then(|()| Ok(output.flush()?));
    // Discard what is still buffered. Dropping the `BufWriter` would try to write it, even after a
    // failure.
    drop(output.into_parts());
    result
}

/// Calls `content` with a writer that discards its output, and fails as soon as the length exceeds
/// [`Limit::Bytes`].
pub(crate) fn check_length(
    limits: &Limits,
    content: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    content(&mut ByteCounter { bytes: 0, limits })
}

/// A writer that only counts bytes, and fails beyond [`Limit::Bytes`].
struct ByteCounter<'a> {
    bytes: u64,
    limits: &'a Limits,
}

impl Write for ByteCounter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes += bytes.len() as u64;
        self.limits.check(Limit::Bytes, self.bytes).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
