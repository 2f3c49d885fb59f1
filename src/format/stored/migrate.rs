//! Opens the binary serde forms that release 1.1.0 wrote for patterns of more than two states.
//!
//! Those forms and the two-state ones all have `version: 1`, and a binary format such as postcard
//! or bincode stores no field names, so a reader cannot tell which form it has. Read such data
//! once as a type of this module, convert it, and save it again. JSON needs none of this: it opens
//! as a [`Pattern`] or a [`Document`].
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

use super::load::{DocumentLoader, StructLayout, first_names};
use crate::format::{Document, Reader};
use crate::pattern::Pattern;

/// The fields of the old document, in order.
const FIELDS: &[&str] =
    &["version", "blocks", "levels", "rule", "table", "generation", "name", "author", "comments"];

/// The fields of the old pattern, which end with `generation`.
const PATTERN_FIELDS: &[&str] = first_names(FIELDS, 6);

const PATTERN: StructLayout = StructLayout {
    name: "MultistatePattern",
    newest: 1,
    fields: PATTERN_FIELDS,
    keys: PATTERN_FIELDS,
};
const DOCUMENT: StructLayout =
    StructLayout { name: "MultistateDocument", newest: 1, fields: FIELDS, keys: FIELDS };

/// The serialized form of a `multistate::Pattern` of release 1.1.0. It converts to a [`Pattern`].
///
/// ```
/// use sparselife::{Pattern, migrate::MultistateV1};
///
/// // The old fields: version, blocks, levels, rule, table and generation.
/// let block = format!("0102{}", "00".repeat(62)); // One cell in state 1, and one in state 2.
/// let old = (1u32, vec![block], vec![vec![[0u32, 0, 0, 1]]], "WireWorld", None::<String>, "0");
/// let bytes = postcard::to_allocvec(&old)?;
///
/// let pattern = Pattern::from(postcard::from_bytes::<MultistateV1>(&bytes)?);
/// assert_eq!(pattern.population(), 2);
/// # Ok::<(), postcard::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MultistateV1(Pattern);

/// The serialized form of a `multistate::Document` of release 1.1.0. It converts to a [`Document`].
///
/// ```
/// use sparselife::{Document, migrate::MultistateDocumentV1};
///
/// // The old fields: those of `MultistateV1`, and then name, author and comments.
/// let block = format!("0102{}", "00".repeat(62));
/// let cells = (1u32, vec![block], vec![vec![[0u32, 0, 0, 1]]], "WireWorld", None::<String>, "0");
/// let text = (Some("Electron"), None::<String>, Vec::<String>::new());
/// let bytes = postcard::to_allocvec(&(cells, text))?;
///
/// let document = Document::from(postcard::from_bytes::<MultistateDocumentV1>(&bytes)?);
/// assert_eq!(document.name(), Some("Electron"));
/// # Ok::<(), postcard::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MultistateDocumentV1(Document);

impl<'de> Deserialize<'de> for MultistateV1 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DocumentLoader::new(PATTERN, &Reader::new())
            .deserialize(deserializer)
            .map(|document| Self(document.into()))
    }
}

impl<'de> Deserialize<'de> for MultistateDocumentV1 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DocumentLoader::new(DOCUMENT, &Reader::new()).deserialize(deserializer).map(Self)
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
