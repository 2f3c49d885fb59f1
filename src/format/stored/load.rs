//! Deserializes a pattern or a document from the serde form that the parent module describes.
//!
//! This is written by hand so that the limits are checked while the lists of nodes and comments
//! grow, and not after they have filled the memory.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::nodes::{self, StoredBlock, StoredLeaf, StoredNode};
use crate::base::text::{self, malformed};
use crate::base::{Count, Limit, Limits, Result, UnparsedInteger};
use crate::format::io::{CheckedList, ErrorSlot, VersionCheck, for_each_field};
use crate::format::{Document, Reader};
use crate::pattern::tree::LEAF_LEVEL;
use crate::pattern::{CellTree, Pattern};
use crate::rule::{RuleLookup, RuleString, split_stored};

/// The name and the fields of a serde struct that holds a pattern.
#[derive(Clone, Copy)]
pub(super) struct StructLayout {
    pub(super) name: &'static str,
    /// The newest version that can be read.
    pub(super) newest: u32,
    /// The fields in order, for a serde format that stores no field names. In version 2, which is
    /// for multi-state rules, `blocks` takes the place of `leaves`.
    pub(super) fields: &'static [&'static str],
    /// Every field name that may occur, for a serde format that stores the names, such as JSON.
    pub(super) keys: &'static [&'static str],
}

/// Every field name: `table`, `blocks`, and then the [`FIELDS`]. With the first two, the
/// multi-state form of version 1 (see `migrate`) can be read from any format that has field names.
const KEYS: &[&str] = &[
    "table",
    "blocks",
    "version",
    "rule",
    "generation",
    "leaves",
    "levels",
    "name",
    "author",
    "comments",
    "box",
];
/// The number of names in [`KEYS`] that come before the [`FIELDS`].
const EXTRA_KEY_COUNT: usize = 2;

/// The fields of a document, in order. A pattern has the first [`PATTERN_FIELD_COUNT`].
const FIELDS: &[&str] = {
    let (_, fields) = KEYS.split_at(EXTRA_KEY_COUNT);
    fields
};
const PATTERN_FIELD_COUNT: usize = 5;

pub(super) const DOCUMENT: StructLayout =
    StructLayout { name: "Document", newest: 2, fields: FIELDS, keys: KEYS };
pub(super) const PATTERN: StructLayout = StructLayout {
    name: "Pattern",
    newest: 2,
    fields: first_names(FIELDS, PATTERN_FIELD_COUNT),
    keys: first_names(KEYS, EXTRA_KEY_COUNT + PATTERN_FIELD_COUNT),
};

/// Returns `&names[..count]`, which cannot be written in a constant.
pub(super) const fn first_names(
    names: &'static [&'static str],
    count: usize,
) -> &'static [&'static str] {
    let (first, _) = names.split_at(count);
    first
}

/// A serde seed and visitor that reads a [`Document`] in one [`StructLayout`].
pub(super) struct DocumentLoader<'a> {
    layout: StructLayout,
    reader: &'a Reader,
    limits: &'a Limits,
    /// The number of nodes so far.
    nodes: Cell<u64>,
    /// The highest level of the quadtree so far.
    depth: Cell<u64>,
    /// The size of the name, author and comments so far, in bytes.
    text_size: Cell<u64>,
    /// Keeps this library's own error, which serde's error type would reduce to a string.
    pub(super) failure: ErrorSlot,
}

impl<'a> DocumentLoader<'a> {
    pub(super) fn new(layout: StructLayout, reader: &'a Reader) -> Self {
        Self {
            layout,
            reader,
            limits: &reader.limits,
            nodes: Cell::new(0),
            depth: Cell::new(LEAF_LEVEL.into()),
            text_size: Cell::new(0),
            failure: ErrorSlot::default(),
        }
    }

    /// Adds one to `so_far`, and fails if it then exceeds `limit`.
    fn count(&self, limit: Limit, so_far: &Cell<u64>) -> Result<()> {
        so_far.set(so_far.get() + 1);
        self.limits.check(limit, so_far.get())
    }

    /// Counts `text` against the limit on the total size of comments.
    fn charge(&self, text: &str) -> Result<()> {
        self.text_size.set(self.text_size.get() + text::size_as_lines(text));
        text::check_size(self.text_size.get(), self.limits)
    }

    /// Returns a seed for a list, which reads each element with the seed `item` and then passes it
    /// to `check`. `PhantomData` is serde's seed for an element that needs no state to read.
    fn list<S, F>(&self, item: S, check: F) -> CheckedList<'_, S, F> {
        CheckedList { failure: &self.failure, item, check }
    }
}

/// The fields that have been read.
#[derive(Default)]
struct LoadedFields {
    version: u32,
    rule: Option<String>,
    table: Option<String>,
    generation: Count,
    leaves: Option<Vec<StoredLeaf>>,
    blocks: Option<Vec<StoredBlock>>,
    levels: Option<Vec<Vec<StoredNode>>>,
    document: Document,
}

impl LoadedFields {
    /// Builds the document from the fields.
    fn finish(mut self, reader: &Reader) -> Result<Document> {
        let limits = &reader.limits;
        let cells: CellTree = match (self.leaves, self.blocks, self.levels) {
            (Some(leaves), None, Some(levels)) => {
                nodes::build_tree(leaves.into_iter().map(|StoredLeaf(bits)| bits), levels, limits)?
                    .into()
            }
            (None, Some(blocks), Some(levels)) => {
                nodes::build_state_tree(blocks, levels, limits)?.into()
            }
            _ => {
                return Err(malformed(
                    "no pattern found: a stored pattern has the field `levels`, and either `leaves` or `blocks`",
                ));
            }
        };

        // The stored rule is its name, followed by the lines of any rule table. The multi-state
        // form of version 1 has the table in a field of its own.
        let mut stored_rule = self.rule.unwrap_or_else(|| "Life".to_owned());
        if let Some(table) = self.table {
            stored_rule.extend(["\n", &table]);
        }
        let (name, embedded) = split_stored(&stored_rule, limits)?;
        let pattern = match reader.apply_rule_override(
            &cells,
            RuleString::new(name).ok().as_ref(),
            &embedded,
            |name| reader.lookup(&embedded).rule(name),
            &mut self.document,
        )? {
            Some(pattern) => pattern,
            // The stored text defines the rule completely, so no folder is searched.
            None => {
                let rule = RuleLookup { embedded: &embedded, ..RuleLookup::built_in_only(limits) }
                    .rule(name)?;
                Pattern::from_tree(cells, rule, Count::ZERO)?
            }
        };
        Ok(Document { pattern: pattern.with_generation(self.generation), ..self.document })
    }
}

impl<'de> DeserializeSeed<'de> for &DocumentLoader<'_> {
    type Value = Document;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Document, D::Error> {
        // `#[serde(flatten)]` passes on only the fields that are named here, and it always claims
        // to be human-readable. So every human-readable format is given all the possible names.
        let names =
            if deserializer.is_human_readable() { self.layout.keys } else { self.layout.fields };
        deserializer.deserialize_struct(self.layout.name, names, self)
    }
}

impl<'de> Visitor<'de> for &DocumentLoader<'_> {
    type Value = Document;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a stored pattern")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Document, A::Error> {
        let mut loaded = LoadedFields::default();
        for (index, &name) in self.layout.fields.iter().enumerate() {
            let name = if name == "leaves" && loaded.version >= 2 { "blocks" } else { name };
            let field = FieldSeed { loader: self, name, loaded: &mut loaded };
            values
                .next_element_seed(field)?
                .ok_or_else(|| de::Error::invalid_length(index, &self))?;
        }
        self.failure.to_serde(loaded.finish(self.reader))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Document, A::Error> {
        let mut loaded = LoadedFields::default();
        for_each_field(entries, KEYS, |name, entries| {
            entries.next_value_seed(FieldSeed { loader: self, name, loaded: &mut loaded })
        })?;
        self.failure.to_serde(loaded.finish(self.reader))
    }
}

/// A serde seed that reads the value of the field `name` into `loaded`.
struct FieldSeed<'a> {
    loader: &'a DocumentLoader<'a>,
    name: &'a str,
    loaded: &'a mut LoadedFields,
}

impl<'de> DeserializeSeed<'de> for FieldSeed<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        let Self { loader, name, loaded } = self;
        let count_node = || loader.count(Limit::Nodes, &loader.nodes);
        match name {
            "version" => {
                let version = VersionCheck {
                    what: "pattern",
                    newest: loader.layout.newest,
                    failure: &loader.failure,
                };
                loaded.version = version.deserialize(value)?;
            }
            "rule" => loaded.rule = Some(String::deserialize(value)?),
            "table" => loaded.table = Deserialize::deserialize(value)?,
            "blocks" => {
                let blocks = loader.list(PhantomData, |_: &StoredBlock| count_node());
                loaded.blocks = Some(blocks.deserialize(value)?);
            }
            "generation" => {
                let UnparsedInteger(digits) = UnparsedInteger::deserialize(value)?;
                loaded.generation =
                    loader.failure.to_serde(Count::parse_with(&digits, loader.limits))?;
            }
            "leaves" => {
                let leaves = loader.list(PhantomData, |_: &StoredLeaf| count_node());
                loaded.leaves = Some(leaves.deserialize(value)?);
            }
            "levels" => {
                let nodes = loader.list(PhantomData, |_: &StoredNode| count_node());
                let count_level = |_: &Vec<StoredNode>| loader.count(Limit::Depth, &loader.depth);
                loaded.levels = Some(loader.list(nodes, count_level).deserialize(value)?);
            }
            "name" | "author" => {
                let label = Option::<String>::deserialize(value)?.unwrap_or_default();
                loader.failure.to_serde(loader.charge(&label))?;
                let document = &mut loaded.document;
                let field = if name == "name" { &mut document.name } else { &mut document.author };
                *field = text::clean_label(&label);
            }
            "comments" => {
                let lines = loader.list(PhantomData, |line: &String| loader.charge(line));
                let lines = lines.deserialize(value)?;
                loaded.document = std::mem::take(&mut loaded.document).with_comments(lines);
            }
            // The only other field is `box`.
            _ => loaded.document.declared_box = Deserialize::deserialize(value)?,
        }
        Ok(())
    }
}
