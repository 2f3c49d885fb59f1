//! JSON: the sparse form, or an array of rows.

use std::fmt;
use std::io::{self, BufReader, Read, Write};

use serde::Deserializer;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess};

use super::BUFFER;
use super::stored::{Loader, Stored};
use crate::capture::bitmap::RowWriter;
use crate::capture::map::Map;
use crate::capture::mark::Mark;
use crate::error::{Error, Result};
use crate::limits::{Limit, Limits};

pub(super) fn read(input: impl Read, limits: &Limits) -> Result<Map> {
    let loader = Loader::new(limits);
    let input = BufReader::with_capacity(BUFFER, Watched { input, loader: &loader });
    let mut parser = serde_json::Deserializer::from_reader(input);
    let map = parser.deserialize_any(EitherForm(&loader));
    map.and_then(|map| parser.end().map(|()| map)).map_err(|error| {
        if error.is_io() {
            return io::Error::from(error).into();
        }
        let (line, column, text) = (error.line(), error.column(), error.to_string());
        let cause = text.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&text);
        let prefix = if error.is_data() { "" } else { "malformed JSON: " };
        Error::new(loader.failure.get(), format!("{prefix}{cause:.300}"))
            .at(line.max(1) as u64, column.max(1) as u64)
    })
}

pub(super) fn write(map: &Map, mut output: impl Write, limits: &Limits) -> Result<()> {
    let stored = Stored::new(map, limits)?;
    let write = |mut output: &mut dyn Write| {
        serde_json::to_writer(&mut output, &stored)?;
        writeln!(output)
    };
    // No rectangle takes 128 bytes, so only a very long list needs a rehearsal.
    if 128 * (stored.len() + 2) > limits.get(Limit::Bytes) {
        let mut length = Length(0);
        write(&mut length)?;
        limits.check(Limit::Bytes, length.0)?;
    }
    Ok(write(&mut output)?)
}

/// Counts bytes in place of writing them.
struct Length(u64);

impl Write for Length {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Bounds what the parser holds before it shows us, which at worst is a whole map in one string.
struct Watched<'a, R> {
    input: R,
    loader: &'a Loader<'a>,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Loader { held, limits, .. } = self.loader;
        let beyond_a_buffer = held.get().saturating_sub(BUFFER as u64);
        limits.check(Limit::Cells, beyond_a_buffer).map_err(io::Error::other)?;
        self.input.read(buffer).inspect(|&length| held.set(held.get() + length as u64))
    }
}

struct EitherForm<'a>(&'a Loader<'a>);

impl<'de> de::Visitor<'de> for EitherForm<'_> {
    type Value = Map;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a map, or an array of rows")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Map, A::Error> {
        self.0.visit_map(fields)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<Map, A::Error> {
        let (loader, mut writer) = (self.0, RowWriter::new(self.0.limits));
        while rows.next_element_seed(Marks { loader, writer: &mut writer, row: true })?.is_some() {
            writer.end_row().map_err(|error| loader.fail(error))?;
        }
        Ok(Map::from_bitmap(writer.finish().map_err(|error| loader.fail(error))?, Mark::O))
    }
}

/// A row, which is a string or an array, or else one mark of an array.
struct Marks<'a, 'b> {
    loader: &'a Loader<'b>,
    writer: &'a mut RowWriter<'b>,
    row: bool,
}

impl<'de> DeserializeSeed<'de> for Marks<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Marks<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.row { "a row of X and O" } else { "\"X\" or \"O\"" })
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.loader.held.set(0);
        let mut letters = text.chars().filter(|&letter| letter != ' ');
        if !self.row && letters.clone().count() != 1 {
            return Err(E::invalid_value(de::Unexpected::Str(text), &self));
        }
        let pushed = letters.try_for_each(|letter| self.writer.push(letter.try_into()?));
        pushed.map_err(|error| self.loader.fail(error))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut marks: A) -> Result<(), A::Error> {
        if !self.row {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        let Self { loader, writer, .. } = self;
        while marks.next_element_seed(Marks { loader, writer, row: false })?.is_some() {}
        Ok(())
    }
}
