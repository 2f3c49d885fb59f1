//! What the serde forms of patterns and of maps have in common.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::{Error, ErrorKind, Result, out_of_memory, text};

/// Serde's errors hold only a message, so ours waits here with its kind.
#[derive(Default)]
pub(crate) struct ErrorSlot(Cell<Option<Error>>);

impl ErrorSlot {
    pub(crate) fn pass<T, E: de::Error>(&self, result: Result<T>) -> Result<T, E> {
        result.map_err(|error| {
            let theirs = E::custom(&error);
            self.0.set(Some(error));
            theirs
        })
    }

    pub(super) fn take(&self) -> Option<Error> {
        self.0.take()
    }
}

/// Reads the version of a stored `what`, and refuses any that is not from 1 to the `newest`.
pub(crate) struct Version<'a> {
    pub(crate) what: &'static str,
    pub(crate) newest: u32,
    pub(crate) failure: &'a ErrorSlot,
}

impl<'de> DeserializeSeed<'de> for Version<'_> {
    type Value = u32;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<u32, D::Error> {
        let Self { what, newest, failure } = self;
        let SmallNumber(version) = SmallNumber::deserialize(value)?;
        if (1..=newest).contains(&version) {
            return Ok(version);
        }
        let known =
            if newest == 1 { "version 1".to_owned() } else { format!("versions 1 to {newest}") };
        let cause = format!(
            "the {what} is stored in format version {version}, but this release of sparselife \
             reads only {known}"
        );
        failure.pass(Err(Error::new(ErrorKind::Unsupported, cause)))
    }
}

/// Has `take` read the value of each of `fields` that comes. Any other field, or one that comes
/// twice, is an error.
pub(crate) fn for_each_field<'de, A: MapAccess<'de>>(
    mut entries: A,
    fields: &'static [&'static str],
    mut take: impl FnMut(&'static str, &mut A) -> Result<(), A::Error>,
) -> Result<(), A::Error> {
    let (mut seen, mut unknown) = (Vec::new(), None);
    while let Some(key) = entries.next_key::<String>()? {
        let Some(&name) = fields.iter().find(|&&name| name == key) else {
            // A newer version may be the reason, and its number may come later.
            unknown.get_or_insert_with(|| text::one_line(&format!("{key:.60}")));
            entries.next_value::<IgnoredAny>()?;
            continue;
        };
        if seen.contains(&name) {
            return Err(de::Error::duplicate_field(name));
        }
        seen.push(name);
        take(name, &mut entries)?;
    }
    unknown.map_or(Ok(()), |key| Err(de::Error::unknown_field(&key, fields)))
}

/// A `u32` that text formats may also give as a string.
pub(crate) struct SmallNumber(pub(crate) u32);

impl<'de> Deserialize<'de> for SmallNumber {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = u32;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a whole number from 0 to 2^32 - 1")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<u32, E> {
                text.trim().parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
            }

            fn visit_i64<E: de::Error>(self, value: i64) -> Result<u32, E> {
                value.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(value), &self))
            }

            fn visit_u64<E: de::Error>(self, value: u64) -> Result<u32, E> {
                value.try_into().map_err(|_| E::invalid_value(Unexpected::Unsigned(value), &self))
            }
        }

        if deserializer.is_human_readable() {
            deserializer.deserialize_any(Visitor).map(Self)
        } else {
            u32::deserialize(deserializer).map(Self)
        }
    }
}

/// A list whose items are checked as they come. It trusts no length that the input states.
#[derive(Clone, Copy)]
pub(crate) struct List<'a, S, F> {
    pub(crate) failure: &'a ErrorSlot,
    pub(crate) item: S,
    pub(crate) check: F,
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
            self.failure.pass((self.check)(&item))?;
            self.failure.pass(items.try_reserve(1).map_err(out_of_memory))?;
            items.push(item);
        }
        Ok(items)
    }
}
