//! Unpacks gzip.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use super::decode::GZIP_MAGIC;
use super::malformed;
use crate::base::error::Error;

/// The bytes of `input`, unpacked if it `is_packed`.
pub(super) fn unpack(input: impl Read, is_packed: bool) -> impl Read {
    if !is_packed {
        return Input::Plain(input);
    }
    Input::Packed(Box::new(Gunzip(Some(GzDecoder::new(BufReader::with_capacity(32 << 10, input))))))
}

/// Unlike a `Box<dyn Read>`, this can go to another thread if `R` can.
enum Input<R> {
    Plain(R),
    Packed(Box<Gunzip<BufReader<R>>>),
}

impl<R: Read> Read for Input<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(input) => input.read(buffer),
            Self::Packed(input) => input.read(buffer),
        }
    }
}

/// The members of a gzip file, one after another, with the decompressor's errors in a user's words.
struct Gunzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Gunzip<R> {
    fn unpack(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let is_followed = skip_padding(member.get_mut())?;
            self.0 =
                self.0.take().filter(|_| is_followed).map(|it| GzDecoder::new(it.into_inner()));
        }
        Ok(0)
    }
}

/// Skips the zeros and line ends that tapes, mail and editors add, and says whether a member follows.
fn skip_padding(input: &mut impl BufRead) -> io::Result<bool> {
    let is_padding = |byte: &u8| matches!(byte, 0 | 0x1a) || byte.is_ascii_whitespace();
    loop {
        let bytes = input.fill_buf()?;
        match (bytes.first(), bytes.iter().take_while(|byte| is_padding(byte)).count()) {
            (None, _) => return Ok(false),
            (Some(&first), 0) if first == GZIP_MAGIC[0] => return Ok(true),
            (Some(_), 0) => return Err(io::Error::other("other data follows its end")),
            (Some(_), padding) => input.consume(padding),
        }
    }
}

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.unpack(buffer).map_err(|error| {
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
