//! Undoing gzip, UTF-16 and UTF-32.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;

use super::{Codec, malformed};
use crate::base::error::Error;

/// How a gzip member starts.
const GZIP_FIRST_BYTE: u8 = 0x1f;

/// Returns a reader of what `codec` makes of `input`, in which only UTF-16 still has its byte-order mark.
pub(super) fn undo<'a>(codec: Codec, input: impl Read + 'a) -> Box<dyn Read + 'a> {
    let utf16 =
        |encoding, input| DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(input);
    match codec {
        Codec::Gzip => {
            Box::new(Gunzip(Some(GzDecoder::new(BufReader::with_capacity(32 << 10, input)))))
        }
        Codec::Utf16Le => Box::new(utf16(UTF_16LE, input)),
        Codec::Utf16Be => Box::new(utf16(UTF_16BE, input)),
        Codec::Utf32Le => Box::new(Utf32::new(input, u32::from_le_bytes)),
        Codec::Utf32Be => Box::new(Utf32::new(input, u32::from_be_bytes)),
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
            (Some(&first), 0) if first == GZIP_FIRST_BYTE => return Ok(true),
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

/// UTF-32 as UTF-8, which `encoding_rs` does not offer.
struct Utf32<R> {
    input: BufReader<R>,
    unit: fn([u8; 4]) -> u32,
    decoded: Cursor<String>,
}

impl<R: Read> Utf32<R> {
    fn new(input: R, unit: fn([u8; 4]) -> u32) -> Self {
        Self { input: BufReader::new(input), unit, decoded: Cursor::default() }
    }
}

impl<R: Read> Read for Utf32<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            self.input.by_ref().take(4096).read_to_end(&mut bytes)?;
            let character = |unit: &[u8]| char::from_u32((self.unit)(unit.try_into().ok()?));
            let text =
                bytes.chunks(4).map(|unit| character(unit).unwrap_or(char::REPLACEMENT_CHARACTER));
            self.decoded = Cursor::new(text.collect());
        }
        self.decoded.read(buffer)
    }
}
