//! Reads and writes a [`Map`] of X (walls) and O (open ground) as RLE, by converting to and from a
//! Life pattern. Live cells are X, and the RLE header gives the map's *box*, the rectangle that it
//! covers.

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
    /// Creates a map from a pattern that was read from RLE or JSON. The live cells become X, and
    /// the document's [declared box](Document::declared_box) becomes the map's box. Use this to get
    /// a map out of a [`Collection`](crate::Collection).
    ///
    /// # Errors
    /// If the document was not read from RLE or JSON, declares no box, has a cell outside the box
    /// or in a state above 1, or exceeds a limit.
    pub fn from_document(document: &Document, limits: &Limits) -> Result<Self> {
        if document.pattern().has_states_above_one() {
            let rule = document.pattern().rule();
            let cause = "a map has only the two marks X and O";
            let cause = format!("{cause}, and cannot hold the states of this {rule} pattern");
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        // Other formats, such as a grid of characters, may declare a box too, but they do not say
        // which cells are the walls. They get the same error as a document with no box.
        let is_rle_or_json = matches!(document.format(), Some(Format::Rle | Format::Json));
        let Some(bounds) = document.declared_box().filter(|_| is_rle_or_json) else {
            return Err(missing_box_error(document.format()));
        };
        Self::from_pattern_with(bounds, document.pattern(), limits)
    }
}

/// Returns the error for a document in `format` that declares no box that a map can use.
fn missing_box_error(format: Option<Format>) -> Error {
    let cause = match format {
        Some(Format::Rle) | None => {
            "the map has no bounding box; RLE needs a header `x = WIDTH, y = HEIGHT`, with sides \
             of at least 1 and a box that lies within the range of i64"
                .to_owned()
        }
        Some(format) => format!(
            "this is a pattern in the {format} format, which declares no bounding box; convert \
             it to a format that does, such as .rle"
        ),
    };
    Error::new(ErrorKind::Parse, cause)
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
