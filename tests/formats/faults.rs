//! Tests that the caller gets the original I/O error when an input or output stream fails, at
//! whichever byte it fails, and that slow or interrupted reads do no harm.

use std::io::ErrorKind::*;
use std::io::{self, Read, Write};

use sparselife::Document;

use crate::forms::SampleFile;
use crate::{GLIDER, writable_formats, written};

/// A stream on which every read and every flush fails. Writes succeed.
struct FailingStream;

impl Read for FailingStream {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ConnectionReset.into())
    }
}

impl Write for FailingStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Err(StorageFull.into())
    }
}

/// A reader that returns one byte at a time, with an `Interrupted` error before each.
struct InterruptedReader<'a> {
    unread: &'a [u8],
    /// Whether the last read returned the error.
    was_interrupted: bool,
}

impl Read for InterruptedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.was_interrupted = !self.was_interrupted;
        if self.was_interrupted {
            Err(Interrupted.into())
        } else {
            self.unread.by_ref().take(1).read(buffer)
        }
    }
}

/// Returns the bytes of each valid sample file, and of the glider in JSON and in UTF-16.
fn samples() -> impl Iterator<Item = Vec<u8>> {
    let samples = SampleFile::all().into_iter().filter(|sample| sample.refuse.is_none());
    let json = written(&GLIDER.parse().unwrap(), sparselife::Format::Json).into_bytes();
    let utf16 = format!("\u{feff}{GLIDER}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    samples.map(|sample| std::fs::read(sample.path()).unwrap()).chain([json, utf16])
}

#[test]
fn a_failed_read_returns_the_original_io_error() {
    for file in samples() {
        for length in 0..=file.len() {
            let error = Document::read(file[..length].chain(FailingStream)).unwrap_err();
            assert_eq!(error.io_kind(), Some(ConnectionReset), "{error}");
        }
    }
}

#[test]
fn slow_and_interrupted_reads_give_the_same_result() {
    for file in samples() {
        // The long comment pushes the rest of the file beyond the bytes that the reader looks ahead
        // at.
        let padded = [format!("#C {}\r\n", "-".repeat(3000)).as_bytes(), &file].concat();
        for file in [file, padded] {
            let outcome =
                |input: &mut dyn Read| Document::read(input).map_err(|error| error.to_string());
            let mut interrupted = InterruptedReader { unread: &file, was_interrupted: false };
            assert_eq!(outcome(&mut interrupted), outcome(&mut &file[..]));
        }
    }
}

#[test]
fn a_failed_write_returns_the_original_io_error() {
    let gun = Document::open("patterns/gosper-gun.rle").unwrap();
    for format in writable_formats() {
        for capacity in 0..written(&gun, format).len() {
            let error = gun.write(&mut vec![0; capacity][..], format).unwrap_err();
            assert_eq!(error.io_kind(), Some(WriteZero), "{format}: {error}");
        }
    }
}

#[test]
fn a_failed_flush_is_reported() {
    for format in writable_formats() {
        let error = Document::default().write(FailingStream, format).unwrap_err();
        assert_eq!(error.io_kind(), Some(StorageFull));
    }
}
