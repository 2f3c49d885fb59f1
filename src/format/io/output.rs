//! Writing to any output: through a buffer, or only to count the bytes.

use std::io::{self, BufWriter, Write};

use crate::base::{Limit, Limits, Result};

/// Runs `content` on a buffer in front of `output`, and flushes both.
pub(crate) fn buffered(
    output: impl Write,
    content: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut output = BufWriter::with_capacity(32 << 10, output);
    let result = content(&mut output).and_then(|()| Ok(output.flush()?));
    // Dropping the buffer would write again after a failure.
    drop(output.into_parts());
    result
}

/// Rehearses `content`, and fails as soon as it has written more than [`Limit::Bytes`].
pub(crate) fn check_length(
    limits: &Limits,
    content: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    content(&mut ByteCounter { bytes: 0, limits })
}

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
