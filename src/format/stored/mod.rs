//! The serde forms of [`Pattern`] and [`Document`], which are also the JSON format.
//!
//! ```json
//! {"version": 1, "rule": "B3/S23", "generation": "0",
//!  "leaves": ["0000000000070402"], "levels": [[[0, 0, 0, 1]]]}
//! ```
//!
//! A pattern has the fields above. A document has the same fields, and then `name`, `author`,
//! `comments` and `box`. `leaves` and `levels` list the nodes of the quadtree, as the `nodes`
//! module describes. Each set of cells has exactly one quadtree, so equal patterns give equal
//! bytes.
//!
//! Version 1 is written under a two-state rule. Version 2 is written under any other, and has
//! `blocks` of states in place of `leaves`. Both versions have the same number of fields, because a
//! binary format needs that number before it can read the version.

mod load;
pub mod migrate;
mod nodes;

use load::{DOCUMENT, DocumentLoader, PATTERN};
use nodes::{BlocksField, LeavesField, LevelsField};
use serde::de::DeserializeSeed;
use serde::ser::{self, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[cfg(feature = "files")]
use super::io::parse_json;
use super::write_helpers::MIN_TEXT_PIECE_BYTES;
use super::{Document, Format, Reader};
use crate::base::text::{self, Source};
use crate::base::{Limit, Limits, Result};
use crate::pattern::Pattern;

/// Reads the rest of `source` as a document in JSON.
#[cfg(feature = "files")]
pub(super) fn read_json(source: &mut Source<'_>, reader: &Reader) -> Result<Document> {
    let loader = DocumentLoader::new(DOCUMENT, reader);
    let document = parse_json(source, "a pattern", &loader, &loader.failure, &reader.limits)?;
    Ok(Document { format: Some(Format::Json), ..document })
}

#[cfg(not(feature = "files"))]
pub(super) fn read_json(_: &mut Source<'_>, _: &Reader) -> Result<Document> {
    Err(text::needs_files("the json format"))
}

/// Fails if every reader would reject `document` under `limits`, whatever the format.
pub(super) fn check_size(document: &Document, limits: &Limits) -> Result<()> {
    /// The bytes allowed for a file's header lines. They cover the first `RULE_BYTES_IN_HEADER`
    /// bytes of the rule.
    const HEADER_BYTES: u64 = 512;
    const RULE_BYTES_IN_HEADER: usize = 256;

    let pattern = document.pattern();
    let tree = pattern.occupied();
    let rule = pattern.rule();
    rule.require_readable()?;
    limits.check(Limit::Depth, tree.root_level().into())?;
    limits.check(Limit::Nodes, tree.node_count())?;
    limits.check(Limit::Digits, pattern.generation().digits())?;

    // Estimate the size of the text as a reader counts it. That includes the lines that hold the
    // rule and the position. A long text is written as several lines, and each line starts with a
    // tag, of which `!Author: ` is the longest.
    let tagged_size = |text: &str| {
        let lines = 1 + (text.len() / MIN_TEXT_PIECE_BYTES) as u64;
        text.len() as u64 + lines * ("!Author: ".len() as u64 + text::LINE_OVERHEAD_BYTES)
    };
    let extra_rule_bytes = rule.to_string().len().saturating_sub(RULE_BYTES_IN_HEADER) as u64;
    // The root's level bounds the digits of the position.
    let number_bytes = u64::from(tree.root_level()) + pattern.generation().digits();
    let header_bytes = HEADER_BYTES + extra_rule_bytes + number_bytes;
    let texts =
        document.texts().map(String::as_str).chain(rule.stored_text().unwrap_or_default().lines());
    text::check_size(header_bytes + texts.map(tagged_size).sum::<u64>(), limits)
}

/// A pattern or a document that has passed [`check_size`], and so can be serialized.
pub(super) enum SerializablePattern<'a> {
    Pattern(&'a Pattern),
    Document(&'a Document),
}

impl Serialize for SerializablePattern<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (pattern, layout) = match *self {
            Self::Pattern(pattern) => (pattern, PATTERN),
            Self::Document(document) => (document.pattern(), DOCUMENT),
        };
        let mut fields = serializer.serialize_struct(layout.name, layout.fields.len())?;
        let rule = pattern.rule();
        let version: u32 = if rule.is_two_state() { 1 } else { 2 };
        fields.serialize_field("version", &version)?;
        fields.serialize_field("rule", &rule)?;
        fields.serialize_field("generation", &pattern.generation())?;
        if rule.is_two_state() {
            fields.serialize_field("leaves", &LeavesField(pattern.tree()))?;
        } else {
            fields.serialize_field(
                "blocks",
                &BlocksField(&*pattern.state_tree().map_err(ser::Error::custom)?),
            )?;
        }
        fields.serialize_field("levels", &LevelsField(pattern.occupied()))?;
        if let Self::Document(document) = self {
            fields.serialize_field("name", &document.name())?;
            fields.serialize_field("author", &document.author())?;
            fields.serialize_field("comments", document.comments())?;
            fields.serialize_field("box", &document.declared_box())?;
        }
        fields.end()
    }
}

/// Writes a versioned table of the quadtree's nodes, never a list of cells. Equal patterns give
/// equal bytes. It fails for a pattern that could not be deserialized under the default [`Limits`].
impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        check_size(&Document::new(self), &Limits::default()).map_err(ser::Error::custom)?;
        SerializablePattern::Pattern(self).serialize(serializer)
    }
}

/// Obeys the default [`Limits`], searches no folder for rule tables, and rejects a newer version of
/// the form.
impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DocumentLoader::new(PATTERN, &Reader::new()).deserialize(deserializer).map(Self::from)
    }
}

/// Writes the fields of the [`Pattern`], and then the name, author, comments and declared box.
impl Serialize for Document {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        check_size(self, &Limits::default()).map_err(ser::Error::custom)?;
        SerializablePattern::Document(self).serialize(serializer)
    }
}

/// Obeys the default [`Limits`], searches no folder for rule tables, and rejects a newer version of
/// the form.
impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DocumentLoader::new(DOCUMENT, &Reader::new()).deserialize(deserializer)
    }
}
