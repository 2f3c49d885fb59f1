//! Readers and writers that fail, at each byte in turn.

use std::io::ErrorKind::*;
use std::io::{self, Read, Write};

use sparselife::Document;

use crate::forms::Form;
use crate::{GLIDER, writable_formats, written};

/// Fails to read, and to flush.
struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ConnectionReset.into())
    }
}

impl Write for Broken {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Err(StorageFull.into())
    }
}

/// Gives one byte at a time, and is interrupted before each.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(Interrupted.into()) } else { self.0.by_ref().take(1).read(buffer) }
    }
}

fn samples() -> impl Iterator<Item = Vec<u8>> {
    let forms = Form::all().into_iter().filter(|form| form.refuse.is_none());
    let json = written(&GLIDER.parse().unwrap(), sparselife::Format::Json).into_bytes();
    let utf16 = format!("\u{feff}{GLIDER}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    forms.map(|form| std::fs::read(form.path()).unwrap()).chain([json, utf16])
}

#[test]
fn a_failed_read_is_reported_as_itself() {
    for file in samples() {
        for length in 0..=file.len() {
            let error = Document::read(file[..length].chain(Broken)).unwrap_err();
            assert_eq!(error.io_kind(), Some(ConnectionReset), "{error}");
        }
    }
}

#[test]
fn slow_and_interrupted_reads_change_nothing() {
    for file in samples() {
        // The long comment takes the rest past all that a reader looks ahead at.
        let padded = [format!("#C {}\r\n", "-".repeat(3000)).as_bytes(), &file].concat();
        for file in [file, padded] {
            let outcome = |input: &mut dyn Read| Document::read(input).map_err(|it| it.to_string());
            assert_eq!(outcome(&mut Trickle(&file, false)), outcome(&mut &file[..]));
        }
    }
}

#[test]
fn a_failed_write_is_reported_as_itself() {
    let gun = Document::open("patterns/gosper-gun.rle").unwrap();
    for format in writable_formats() {
        for room in 0..written(&gun, format).len() {
            let error = gun.write(&mut vec![0; room][..], format).unwrap_err();
            assert_eq!(error.io_kind(), Some(WriteZero), "{format}: {error}");
        }
    }
}

#[test]
fn a_failed_flush_is_reported() {
    for format in writable_formats() {
        let error = Document::default().write(Broken, format).unwrap_err();
        assert_eq!(error.io_kind(), Some(StorageFull));
    }
}
