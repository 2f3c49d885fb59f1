//! Deserializes a pattern or a document, checking the limits as its lists grow.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::table::{self, Leaf, Node, Number};
use super::{FIELDS, PATTERN_FIELDS, VERSION};
use crate::count::{Count, Digits};
use crate::error::{Error, ErrorKind, Result, out_of_memory};
use crate::format::{Document, malformed, text};
use crate::limits::{Limit, Limits};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::tree::LEAF_LEVEL;

pub(in crate::format) struct Loader<'a> {
    limits: &'a Limits,
    name: &'static str,
    fields: &'static [&'static str],
    nodes: Cell<u64>,
    depth: Cell<u64>,
    text_size: Cell<u64>,
    /// Serde's errors hold only a message, so ours waits here with its kind.
    failure: Cell<Option<Error>>,
}

impl<'a> Loader<'a> {
    pub(in crate::format) fn of_document(limits: &'a Limits) -> Self {
        Self {
            limits,
            name: "Document",
            fields: &FIELDS,
            nodes: Cell::new(0),
            depth: Cell::new(LEAF_LEVEL.into()),
            text_size: Cell::new(0),
            failure: Cell::new(None),
        }
    }

    pub(super) fn of_pattern(limits: &'a Limits) -> Self {
        Self { name: "Pattern", fields: &FIELDS[..PATTERN_FIELDS], ..Self::of_document(limits) }
    }

    pub(in crate::format) fn take_failure(&self) -> Option<Error> {
        self.failure.take()
    }

    fn pass<T, E: de::Error>(&self, result: Result<T>) -> Result<T, E> {
        result.map_err(|error| {
            let theirs = E::custom(&error);
            self.failure.set(Some(error));
            theirs
        })
    }

    fn count(&self, limit: Limit, so_far: &Cell<u64>) -> Result<()> {
        so_far.set(so_far.get() + 1);
        self.limits.check(limit, so_far.get())
    }

    /// Counts text by the lines that it will become.
    fn charge(&self, text: &str) -> Result<()> {
        let lines = text.split(['\n', '\r']).count() as u64;
        self.text_size.set(self.text_size.get() + text.len() as u64 + lines * text::LINE_OVERHEAD);
        text::check_size(self.text_size.get(), self.limits)
    }

    fn list<S, F>(&self, item: S, check: F) -> List<'_, S, F> {
        List { loader: self, item, check }
    }
}

/// The fields that have been read.
#[derive(Default)]
struct Parts {
    rule: Rule,
    generation: Count,
    leaves: Option<Vec<Leaf>>,
    levels: Option<Vec<Vec<Node>>>,
    document: Document,
}

impl Parts {
    fn finish(self, limits: &Limits) -> Result<Document> {
        let (leaves, levels) = self.leaves.zip(self.levels).ok_or_else(|| {
            malformed("no pattern found: a stored pattern has the fields `leaves` and `levels`")
        })?;
        let tree = table::build(leaves, levels, limits)?;
        Ok(Document {
            pattern: Pattern::from_tree(tree, self.rule, self.generation)?,
            ..self.document
        })
    }
}

impl<'de> DeserializeSeed<'de> for &Loader<'_> {
    type Value = Document;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Document, D::Error> {
        deserializer.deserialize_struct(self.name, self.fields, self)
    }
}

impl<'de> Visitor<'de> for &Loader<'_> {
    type Value = Document;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a stored pattern")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Document, A::Error> {
        let mut parts = Parts::default();
        for (index, name) in self.fields.iter().enumerate() {
            let field = Field { loader: self, name, parts: &mut parts };
            values
                .next_element_seed(field)?
                .ok_or_else(|| de::Error::invalid_length(index, &self))?;
        }
        self.pass(parts.finish(self.limits))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Document, A::Error> {
        let (mut parts, mut seen, mut unknown) = (Parts::default(), [false; FIELDS.len()], None);
        while let Some(key) = entries.next_key::<String>()? {
            let Some(index) = FIELDS.iter().position(|&name| name == key) else {
                // A newer version may be the reason, and its number may come later.
                unknown.get_or_insert(key);
                entries.next_value::<IgnoredAny>()?;
                continue;
            };
            if std::mem::replace(&mut seen[index], true) {
                return Err(de::Error::duplicate_field(FIELDS[index]));
            }
            entries.next_value_seed(Field {
                loader: self,
                name: FIELDS[index],
                parts: &mut parts,
            })?;
        }
        match unknown {
            Some(key) => Err(de::Error::unknown_field(&text::one_line(&key), self.fields)),
            None => self.pass(parts.finish(self.limits)),
        }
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
            "version" => loader.pass(check_version(Number::deserialize(value)?.0))?,
            "rule" => parts.rule = Rule::deserialize(value)?,
            "generation" => {
                let Digits(digits) = Digits::deserialize(value)?;
                parts.generation = loader.pass(Count::parse_with(&digits, loader.limits))?;
            }
            "leaves" => {
                let leaves = loader.list(PhantomData, |_: &Leaf| count_node());
                parts.leaves = Some(leaves.deserialize(value)?);
            }
            "levels" => {
                let nodes = loader.list(PhantomData, |_: &Node| count_node());
                let count_level = |_: &Vec<Node>| loader.count(Limit::Depth, &loader.depth);
                parts.levels = Some(loader.list(nodes, count_level).deserialize(value)?);
            }
            "name" | "author" => {
                let label = Option::<String>::deserialize(value)?.unwrap_or_default();
                loader.pass(loader.charge(&label))?;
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

fn check_version(version: u32) -> Result<()> {
    if version == VERSION {
        return Ok(());
    }
    let cause = format!(
        "the pattern is stored in format version {version}, but this release of sparselife reads \
         only version {VERSION}"
    );
    Err(Error::new(ErrorKind::Unsupported, cause))
}

/// A list whose items are checked as they come. It trusts no length that the input states.
#[derive(Clone, Copy)]
struct List<'a, S, F> {
    loader: &'a Loader<'a>,
    item: S,
    check: F,
}

impl<'de, S, F> DeserializeSeed<'de> for List<'_, S, F>
where
    S: DeserializeSeed<'de> + Copy,
    F: Fn(&S::Value) -> Result<()>,
{
    type Value = Vec<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, S, F> Visitor<'de> for List<'_, S, F>
where
    S: DeserializeSeed<'de> + Copy,
    F: Fn(&S::Value) -> Result<()>,
{
    type Value = Vec<S::Value>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = values.next_element_seed(self.item)? {
            self.loader.pass((self.check)(&item))?;
            self.loader.pass(items.try_reserve(1).map_err(out_of_memory))?;
            items.push(item);
        }
        Ok(items)
    }
}
