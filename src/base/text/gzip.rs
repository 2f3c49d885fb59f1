//! Decompresses gzip input. A gzip file is a series of *members*, each compressed separately, and
//! may have padding after them.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use super::decode::GZIP_MAGIC;
use super::malformed;
use crate::base::error::Error;

/// The size of the buffer for compressed input.
const BUFFER_BYTES: usize = 32 << 10;

/// The byte with which DOS marks the end of a text file.
const DOS_END_OF_FILE: u8 = 0x1a;

/// Returns a reader of `input` that decompresses it if `is_gzip` is true.
pub(super) fn decompress(input: impl Read, is_gzip: bool) -> impl Read {
    if !is_gzip {
        return MaybeGzip::Plain(input);
    }
    let first_member = GzDecoder::new(BufReader::with_capacity(BUFFER_BYTES, input));
    MaybeGzip::Gzip(Box::new(Gunzip { member: Some(first_member) }))
}

/// A reader that may or may not decompress. Unlike a `Box<dyn Read>`, it is `Send` whenever `R` is.
enum MaybeGzip<R> {
    Plain(R),
    Gzip(Box<Gunzip<BufReader<R>>>),
}

impl<R: Read> Read for MaybeGzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(input) => input.read(buffer),
            Self::Gzip(input) => input.read(buffer),
        }
    }
}

/// Reads all members of a gzip file in turn, and rewords the decompressor's errors for the user.
struct Gunzip<R> {
    /// The member that is being read, or `None` after the last one.
    member: Option<GzDecoder<R>>,
}

impl<R: BufRead> Gunzip<R> {
    /// Reads from the current member, and moves to the next one when it ends.
    fn decompress(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let has_next_member = skip_padding(member.get_mut())?;
            self.member = match self.member.take() {
                Some(finished) if has_next_member => Some(GzDecoder::new(finished.into_inner())),
                _ => None,
            };
        }
        Ok(0)
    }
}

/// Skips the padding that tapes, mail and editors append: zeros, whitespace and DOS end-of-file
/// marks. Returns whether another member follows, and fails if anything else does.
fn skip_padding(input: &mut impl BufRead) -> io::Result<bool> {
    let is_padding = |byte: &u8| matches!(*byte, 0 | DOS_END_OF_FILE) || byte.is_ascii_whitespace();
    loop {
        let bytes = input.fill_buf()?;
        let padding_len = bytes.iter().take_while(|byte| is_padding(byte)).count();
        match (bytes.first(), padding_len) {
            (None, _) => return Ok(false),
            (Some(&first), 0) if first == GZIP_MAGIC[0] => return Ok(true),
            (Some(_), 0) => return Err(io::Error::other("other data follows its end")),
            (Some(_), _) => input.consume(padding_len),
        }
    }
}

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decompress(buffer).map_err(|error| {
            // An error from the underlying input is already one of this crate's, and passes
            // through. Any other comes from the gzip data.
            io::Error::other(error.downcast::<Error>().unwrap_or_else(|error| {
                malformed(match error.kind() {
                    io::ErrorKind::UnexpectedEof => {
                        "the gzip data ends early: the file is cut off or truncated".into()
                    }
                    _ => format!("the gzip data is damaged ({error})"),
                })
            }))
        })
    }
}
