//! Helpers for the deserializers of patterns, `capture::Map`s and censuses: version checks, field
//! names, lists, and a way to pass an error through serde without losing its [`ErrorKind`].

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::{Error, ErrorKind, Result, out_of_memory, text};

/// Carries an [`Error`] out of a deserializer. A serde error holds only a message, so the original
/// is stored here, where the caller can recover it with its kind.
#[derive(Default)]
pub(crate) struct ErrorSlot(Cell<Option<Error>>);

impl ErrorSlot {
    /// Converts an error in `result` to a serde error, and stores the original.
    pub(crate) fn to_serde<T, E: de::Error>(&self, result: Result<T>) -> Result<T, E> {
        result.map_err(|error| {
            let serde_error = E::custom(&error);
            self.0.set(Some(error));
            serde_error
        })
    }

    /// Removes and returns the stored error, if there is one.
    pub(super) fn take(&self) -> Option<Error> {
        self.0.take()
    }
}

/// Deserializes a format version number, and rejects any that is not from 1 to `newest`.
pub(crate) struct VersionCheck<'a> {
    /// The kind of value that is stored, for the error message, such as "map".
    pub(crate) what: &'static str,
    pub(crate) newest: u32,
    pub(crate) failure: &'a ErrorSlot,
}

impl<'de> DeserializeSeed<'de> for VersionCheck<'_> {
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
        failure.to_serde(Err(Error::new(ErrorKind::Unsupported, cause)))
    }
}

/// The most characters of an unknown key that an error message shows.
const MAX_SHOWN_KEY_CHARS: usize = 60;

/// Calls `read_value` for each entry whose key is in `fields`. The callback must read the entry's
/// value. An unknown or repeated key is an error.
pub(crate) fn for_each_field<'de, A: MapAccess<'de>>(
    mut entries: A,
    fields: &'static [&'static str],
    mut read_value: impl FnMut(&'static str, &mut A) -> Result<(), A::Error>,
) -> Result<(), A::Error> {
    let mut seen = Vec::new();
    let mut unknown = None;
    while let Some(key) = entries.next_key::<String>()? {
        let Some(&name) = fields.iter().find(|&&name| name == key) else {
            // Report this key only at the end. It may belong to a newer format, in which case a
            // later version field gives a better error.
            unknown.get_or_insert_with(|| text::one_line(&format!("{key:.MAX_SHOWN_KEY_CHARS$}")));
            entries.next_value::<IgnoredAny>()?;
            continue;
        };
        if seen.contains(&name) {
            return Err(de::Error::duplicate_field(name));
        }
        seen.push(name);
        read_value(name, &mut entries)?;
    }
    unknown.map_or(Ok(()), |key| Err(de::Error::unknown_field(&key, fields)))
}

/// A `u32` that a human-readable format may give either as a number or as a string.
pub(crate) struct SmallNumber(pub(crate) u32);

impl<'de> Deserialize<'de> for SmallNumber {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberVisitor;

        impl Visitor<'_> for NumberVisitor {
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
            deserializer.deserialize_any(NumberVisitor).map(Self)
        } else {
            u32::deserialize(deserializer).map(Self)
        }
    }
}

/// Deserializes a list, checking each item as it is read. Memory is reserved one item at a time,
/// because a length that the input states cannot be trusted.
#[derive(Clone, Copy)]
pub(crate) struct CheckedList<'a, S, F> {
    pub(crate) failure: &'a ErrorSlot,
    /// The seed that deserializes one item.
    pub(crate) item: S,
    /// The function that rejects an invalid item.
    pub(crate) check: F,
}

impl<'de, S, F> DeserializeSeed<'de> for CheckedList<'_, S, F>
where
    S: DeserializeSeed<'de> + Copy,
    F: Fn(&S::Value) -> Result<()>,
{
    type Value = Vec<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, S, F> Visitor<'de> for CheckedList<'_, S, F>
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
            self.failure.to_serde((self.check)(&item))?;
            self.failure.to_serde(items.try_reserve(1).map_err(out_of_memory))?;
            items.push(item);
        }
        Ok(items)
    }
}
