//! RLE, by way of a pattern.

use std::io::Write;

use super::suggest_json;
use crate::base::text::Source;
use crate::base::{Error, ErrorKind, Limits, Result};
use crate::capture::map::Map;
use crate::format::{Document, Format, Reader};
use crate::rule::Rule;

pub(super) fn read(source: &mut Source<'_>, limits: &Limits) -> Result<Map> {
    Map::from_document(&Reader::new().limits(limits.clone()).read_source(source)?, limits)
}

impl Map {
    /// The map whose X are the live cells of a pattern that was read from RLE or JSON, and whose box is its
    /// [declared box](Document::declared_box). This takes a map from a [`Collection`](crate::Collection).
    ///
    /// # Errors
    /// If it has no such box, or has a cell outside it or above state 1, or passes a limit.
    pub fn from_document(document: &Document, limits: &Limits) -> Result<Self> {
        if document.pattern().has_states() {
            let (rule, cause) = (document.pattern().rule(), "a map has only the two marks X and O");
            let cause = format!("{cause}, and cannot hold the states of this {rule} pattern");
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        // The marks of a picture do not say which of them is the wall.
        let is_boxed = matches!(document.format(), Some(Format::Rle | Format::Json));
        let bounds = document.declared_box().filter(|_| is_boxed).ok_or_else(|| {
        let cause = match document.format() {
            Some(Format::Rle) | None => "the map has no bounding box; RLE needs a header \
                `x = WIDTH, y = HEIGHT`, with sides of at least 1 that end within i64"
                .to_owned(),
            Some(format) => format!(
                "this is a pattern in the {format} format, which declares no bounding box; convert \
                 it to a format that does, such as .rle"
            ),
        };
        Error::new(ErrorKind::Parse, cause)
    })?;
        Self::from_pattern_with(bounds, document.pattern(), limits)
    }
}

pub(super) fn write(map: &Map, output: &mut dyn Write, limits: &Limits) -> Result<()> {
    let document = Document::new(map.to_pattern_with(Rule::LIFE, limits)?);
    match document.with_declared_box(map.bounds()).write_with(output, Format::Rle, limits) {
        Err(error) if matches!(error.kind(), ErrorKind::Limit(_)) => {
            Err(suggest_json("RLE", map, error))
        }
        result => result.map(drop),
    }
}
