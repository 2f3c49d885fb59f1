//! The serde forms of [`Pattern`] and [`Document`], which are also the JSON format.
//!
//! A pattern is `version`, `rule`, `generation`, `leaves` and `levels`. A document is the same
//! fields and then `name`, `author`, `comments` and `box`. The table is the tree itself, which has
//! one form for each set of cells, so equal patterns give equal bytes.
//!
//! Version 1 is written under a two-state rule. Version 2 is written under any other, and has `blocks` of
//! states in place of `leaves`. Both have as many fields, because a binary format must be told that
//! number before the version can be read.

mod load;
pub mod migrate;
mod nodes;

use load::{DOCUMENT, Loader, PATTERN};
use nodes::{Blocks, Leaves, Levels};
use serde::de::DeserializeSeed;
use serde::ser::{self, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::emit::LONGEST_TEXT;
#[cfg(feature = "files")]
use super::io::parse_json;
use super::{Document, Format, Reader};
use crate::base::text::{self, Source};
use crate::base::{Limit, Limits, Result};
use crate::pattern::Pattern;

#[cfg(feature = "files")]
pub(super) fn read_json(source: &mut Source<'_>, reader: &Reader) -> Result<Document> {
    let loader = Loader::new(DOCUMENT, reader);
    let document = parse_json(source, "a pattern", &loader, &loader.failure, &reader.limits)?;
    Ok(Document { format: Some(Format::Json), ..document })
}

#[cfg(not(feature = "files"))]
pub(super) fn read_json(_: &mut Source<'_>, _: &Reader) -> Result<Document> {
    Err(text::needs_files("the json format"))
}

/// Refuses a document that no reader would take under `limits`, whatever the format.
pub(super) fn check_size(document: &Document, limits: &Limits) -> Result<()> {
    let pattern = document.pattern();
    let (tree, rule) = (pattern.occupied(), pattern.rule());
    rule.require_readable()?;
    limits.check(Limit::Depth, tree.root_level().into())?;
    limits.check(Limit::Nodes, tree.node_count())?;
    limits.check(Limit::Digits, pattern.generation().digits())?;

    // Readers also count each line's tag, and the lines that hold the rule and the position.
    let tagged = |text: &str| {
        let lines = 1 + (text.len() / (LONGEST_TEXT - 3)) as u64;
        text.len() as u64 + lines * ("!Author: ".len() as u64 + text::LINE_OVERHEAD)
    };
    let rule_length = rule.to_string().len().saturating_sub(256) as u64;
    let header = 512 + rule_length + u64::from(tree.root_level()) + pattern.generation().digits();
    let texts =
        document.texts().map(String::as_str).chain(rule.stored_text().unwrap_or_default().lines());
    text::check_size(header + texts.map(tagged).sum::<u64>(), limits)
}

/// A value that has passed [`check_size`].
pub(super) enum Stored<'a> {
    Pattern(&'a Pattern),
    Document(&'a Document),
}

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (pattern, form) = match *self {
            Self::Pattern(pattern) => (pattern, PATTERN),
            Self::Document(document) => (document.pattern(), DOCUMENT),
        };
        let mut fields = serializer.serialize_struct(form.name, form.fields.len())?;
        let rule = pattern.rule();
        fields.serialize_field("version", &if rule.is_two_state() { 1u32 } else { 2 })?;
        fields.serialize_field("rule", &rule)?;
        fields.serialize_field("generation", &pattern.generation())?;
        if rule.is_two_state() {
            fields.serialize_field("leaves", &Leaves(pattern.tree()))?;
        } else {
            fields.serialize_field(
                "blocks",
                &Blocks(&*pattern.state_tree().map_err(ser::Error::custom)?),
            )?;
        }
        fields.serialize_field("levels", &Levels(pattern.occupied()))?;
        if let Self::Document(document) = self {
            fields.serialize_field("name", &document.name())?;
            fields.serialize_field("author", &document.author())?;
            fields.serialize_field("comments", document.comments())?;
            fields.serialize_field("box", &document.declared_box())?;
        }
        fields.end()
    }
}

/// A versioned table of the tree's nodes, never a list of cells. Equal patterns give equal bytes.
/// It fails for a pattern that could not be deserialized under the default [`Limits`].
impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        check_size(&Document::new(self), &Limits::default()).map_err(ser::Error::custom)?;
        Stored::Pattern(self).serialize(serializer)
    }
}

/// Obeys the default [`Limits`], looks in no folder, and refuses a newer version by its number.
impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Loader::new(PATTERN, &Reader::new()).deserialize(deserializer).map(Self::from)
    }
}

/// The fields of its [`Pattern`], then the name, author, comments and declared box.
impl Serialize for Document {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        check_size(self, &Limits::default()).map_err(ser::Error::custom)?;
        Stored::Document(self).serialize(serializer)
    }
}

/// Obeys the default [`Limits`], looks in no folder, and refuses a newer version by its number.
impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Loader::new(DOCUMENT, &Reader::new()).deserialize(deserializer)
    }
}
