//! Deserializes a pattern or a document, checking the limits as its lists grow.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::nodes::{self, StoredBlock, StoredLeaf, StoredNode};
use crate::base::text::{self, malformed};
use crate::base::{Count, Digits, Limit, Limits, Result};
use crate::format::io::{ErrorSlot, List, Version, for_each_field};
use crate::format::{Document, Reader};
use crate::pattern::tree::LEAF_LEVEL;
use crate::pattern::{CellTree, Pattern};
use crate::rule::{Lookup, WrittenRule, split_stored};

/// A serde struct that holds a pattern.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub(super) name: &'static str,
    /// The latest version that is read.
    pub(super) newest: u32,
    /// In the order in which a format without field names has them. From version 2, `leaves` means `blocks`.
    pub(super) fields: &'static [&'static str],
    /// Every name that a field may have in a format with field names.
    pub(super) keys: &'static [&'static str],
}

/// The multi-state form of version 1 has the first two. It needs no migration where fields have names.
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

pub(super) const DOCUMENT: Form =
    Form { name: "Document", newest: 2, fields: KEYS.split_at(2).1, keys: KEYS };
pub(super) const PATTERN: Form = Form {
    name: "Pattern",
    newest: 2,
    fields: DOCUMENT.fields.split_at(5).0,
    keys: KEYS.split_at(7).0,
};

pub(super) struct Loader<'a> {
    form: Form,
    reader: &'a Reader,
    limits: &'a Limits,
    nodes: Cell<u64>,
    depth: Cell<u64>,
    text_size: Cell<u64>,
    pub(super) failure: ErrorSlot,
}

impl<'a> Loader<'a> {
    pub(super) fn new(form: Form, reader: &'a Reader) -> Self {
        Self {
            form,
            reader,
            limits: &reader.limits,
            nodes: Cell::new(0),
            depth: Cell::new(LEAF_LEVEL.into()),
            text_size: Cell::new(0),
            failure: ErrorSlot::default(),
        }
    }

    fn count(&self, limit: Limit, so_far: &Cell<u64>) -> Result<()> {
        so_far.set(so_far.get() + 1);
        self.limits.check(limit, so_far.get())
    }

    fn charge(&self, text: &str) -> Result<()> {
        self.text_size.set(self.text_size.get() + text::size_as_lines(text));
        text::check_size(self.text_size.get(), self.limits)
    }

    fn list<S, F>(&self, item: S, check: F) -> List<'_, S, F> {
        List { failure: &self.failure, item, check }
    }
}

/// The fields that have been read.
#[derive(Default)]
struct Parts {
    version: u32,
    rule: Option<String>,
    table: Option<String>,
    generation: Count,
    leaves: Option<Vec<StoredLeaf>>,
    blocks: Option<Vec<StoredBlock>>,
    levels: Option<Vec<Vec<StoredNode>>>,
    document: Document,
}

impl Parts {
    fn finish(mut self, reader: &Reader) -> Result<Document> {
        let limits = &reader.limits;
        let cells: CellTree = match (self.leaves, self.blocks, self.levels) {
            (Some(leaves), None, Some(levels)) => {
                nodes::join_levels(leaves.into_iter().map(|leaf| leaf.0), levels, limits)?.into()
            }
            (None, Some(blocks), Some(levels)) => {
                nodes::join_blocks(blocks, levels, limits)?.into()
            }
            _ => {
                return Err(malformed(
                    "no pattern found: a stored pattern has the field `levels`, and either `leaves` or `blocks`",
                ));
            }
        };

        let mut stored = self.rule.unwrap_or_else(|| "Life".to_owned());
        if let Some(table) = self.table {
            stored.extend(["\n", &table]);
        }
        let (name, embedded) = split_stored(&stored, limits)?;
        let pattern = match reader.under_given_rule(
            &cells,
            WrittenRule::new(name).ok().as_ref(),
            &embedded,
            |name| reader.lookup(&embedded).rule(name),
            &mut self.document,
        )? {
            Some(pattern) => pattern,
            // The stored text is the whole rule, so no folder is looked in.
            None => {
                let rule = Lookup { embedded: &embedded, ..Lookup::nowhere(limits) }.rule(name)?;
                Pattern::from_tree(cells, rule, Count::ZERO)?
            }
        };
        Ok(Document { pattern: pattern.with_generation(self.generation), ..self.document })
    }
}

impl<'de> DeserializeSeed<'de> for &Loader<'_> {
    type Value = Document;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Document, D::Error> {
        // `#[serde(flatten)]` passes on only the fields that are named here, and counts as a text format.
        let names =
            if deserializer.is_human_readable() { self.form.keys } else { self.form.fields };
        deserializer.deserialize_struct(self.form.name, names, self)
    }
}

impl<'de> Visitor<'de> for &Loader<'_> {
    type Value = Document;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a stored pattern")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Document, A::Error> {
        let mut parts = Parts::default();
        for (index, &name) in self.form.fields.iter().enumerate() {
            let name = if name == "leaves" && parts.version >= 2 { "blocks" } else { name };
            let field = Field { loader: self, name, parts: &mut parts };
            values
                .next_element_seed(field)?
                .ok_or_else(|| de::Error::invalid_length(index, &self))?;
        }
        self.failure.pass(parts.finish(self.reader))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Document, A::Error> {
        let mut parts = Parts::default();
        for_each_field(entries, KEYS, |name, entries| {
            entries.next_value_seed(Field { loader: self, name, parts: &mut parts })
        })?;
        self.failure.pass(parts.finish(self.reader))
    }
}

/// Reads one field into `parts`.
struct Field<'a> {
    loader: &'a Loader<'a>,
    name: &'a str,
    parts: &'a mut Parts,
}

impl<'de> DeserializeSeed<'de> for Field<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        let Self { loader, name, parts } = self;
        let count_node = || loader.count(Limit::Nodes, &loader.nodes);
        match name {
            "version" => {
                let version = Version {
                    what: "pattern",
                    newest: loader.form.newest,
                    failure: &loader.failure,
                };
                parts.version = version.deserialize(value)?;
            }
            "rule" => parts.rule = Some(String::deserialize(value)?),
            "table" => parts.table = Deserialize::deserialize(value)?,
            "blocks" => {
                let blocks = loader.list(PhantomData, |_: &StoredBlock| count_node());
                parts.blocks = Some(blocks.deserialize(value)?);
            }
            "generation" => {
                let Digits(digits) = Digits::deserialize(value)?;
                parts.generation =
                    loader.failure.pass(Count::parse_with(&digits, loader.limits))?;
            }
            "leaves" => {
                let leaves = loader.list(PhantomData, |_: &StoredLeaf| count_node());
                parts.leaves = Some(leaves.deserialize(value)?);
            }
            "levels" => {
                let nodes = loader.list(PhantomData, |_: &StoredNode| count_node());
                let count_level = |_: &Vec<StoredNode>| loader.count(Limit::Depth, &loader.depth);
                parts.levels = Some(loader.list(nodes, count_level).deserialize(value)?);
            }
            "name" | "author" => {
                let label = Option::<String>::deserialize(value)?.unwrap_or_default();
                loader.failure.pass(loader.charge(&label))?;
                let Document { name: title, author, .. } = &mut parts.document;
                *(if name == "name" { title } else { author }) = text::label(&label);
            }
            "comments" => {
                let lines = loader.list(PhantomData, |line: &String| loader.charge(line));
                let lines = lines.deserialize(value)?;
                parts.document = std::mem::take(&mut parts.document).with_comments(lines);
            }
            _ => parts.document.declared_box = Deserialize::deserialize(value)?,
        }
        Ok(())
    }
}
