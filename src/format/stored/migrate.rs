//! Opens the binary serde forms that release 1.1.0 wrote for patterns of more than two states.
//!
//! Those forms and the two-state ones all say `version: 1`, and a binary format such as postcard or bincode
//! stores no field names, so it cannot tell them apart. Read such data once as a type of this module, convert
//! it, and save it again. JSON needs none of this: it opens as a [`Pattern`] or a [`Document`].
//!
//! ```
//! use sparselife::Pattern;
//! use sparselife::migrate::MultistateV1;
//!
//! fn open_old(bytes: &[u8]) -> postcard::Result<Pattern> {
//!     postcard::from_bytes::<MultistateV1>(bytes).map(Pattern::from)
//! }
//! ```

use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer};

use super::load::{Form, Loader};
use crate::format::{Document, Reader};
use crate::pattern::Pattern;

const FIELDS: &[&str] =
    &["version", "blocks", "levels", "rule", "table", "generation", "name", "author", "comments"];

const PATTERN: Form = Form {
    name: "MultistatePattern",
    newest: 1,
    fields: FIELDS.split_at(6).0,
    keys: FIELDS.split_at(6).0,
};
const DOCUMENT: Form = Form { name: "MultistateDocument", newest: 1, fields: FIELDS, keys: FIELDS };

/// What a `multistate::Pattern` of release 1.1.0 was serialized as. It converts to a [`Pattern`].
#[derive(Clone, Debug)]
pub struct MultistateV1(Pattern);

/// What a `multistate::Document` of release 1.1.0 was serialized as. It converts to a [`Document`].
#[derive(Clone, Debug)]
pub struct MultistateDocumentV1(Document);

impl<'de> Deserialize<'de> for MultistateV1 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Loader::new(PATTERN, &Reader::new()).deserialize(deserializer).map(|it| Self(it.into()))
    }
}

impl<'de> Deserialize<'de> for MultistateDocumentV1 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Loader::new(DOCUMENT, &Reader::new()).deserialize(deserializer).map(Self)
    }
}

impl From<MultistateV1> for Pattern {
    fn from(old: MultistateV1) -> Self {
        old.0
    }
}

impl From<MultistateDocumentV1> for Document {
    fn from(old: MultistateDocumentV1) -> Self {
        old.0
    }
}
