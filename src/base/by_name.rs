//! Hand-written equivalents of `#[derive(Deserialize)]` for simple structs, and for enums without
//! data.
//!
//! With all its Cargo features off, the library has only three such types, and compiling
//! `serde_derive` for them would lengthen that build by a twelfth.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The names of a struct's fields or of an enum's variants, in declaration order.
type Names = &'static [&'static str];

/// Reads a struct whose fields all have the same type, and returns their values in the order of
/// `fields`. An unknown field is an error.
pub(crate) fn deserialize_fields<'de, D: Deserializer<'de>, T: Deserialize<'de>, const N: usize>(
    deserializer: D,
    name: &'static str,
    fields: &'static [&'static str; N],
) -> Result<[T; N], D::Error> {
    let values = deserializer.deserialize_struct(
        name,
        fields,
        StructVisitor { name, fields, value: PhantomData },
    )?;
    <[T; N]>::try_from(values).map_err(|values| de::Error::invalid_length(values.len(), &name))
}

/// Reads an enum whose variants have no data, and returns the index in `variants` of the one that
/// was read. Names are matched without regard to case.
pub(crate) fn deserialize_variant<'de, D: Deserializer<'de>>(
    deserializer: D,
    name: &'static str,
    variants: Names,
) -> Result<usize, D::Error> {
    deserializer.deserialize_enum(name, variants, NameVisitor::Variant(variants))
}

/// Reads a struct, from either a sequence or a map, into a list of its fields' values.
struct StructVisitor<T> {
    name: &'static str,
    fields: Names,
    value: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for StructVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "struct {}", self.name)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Vec<T>, A::Error> {
        let read_field =
            |index| values.next_element()?.ok_or_else(|| de::Error::invalid_length(index, &self));
        (0..self.fields.len()).map(read_field).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Vec<T>, A::Error> {
        let mut values = Vec::from_iter(self.fields.iter().map(|_| None));
        while let Some(index) = entries.next_key_seed(NameVisitor::Field(self.fields))? {
            // `replace` returns the earlier value, if the field had one.
            if values[index].replace(entries.next_value()?).is_some() {
                return Err(de::Error::duplicate_field(self.fields[index]));
            }
        }
        let named = values.into_iter().zip(self.fields);
        named.map(|(value, field)| value.ok_or_else(|| de::Error::missing_field(field))).collect()
    }
}

/// Reads the name of a field or a variant, and returns its index among the given names. It also
/// accepts the index itself, which compact formats write.
#[derive(Clone, Copy)]
enum NameVisitor {
    Field(Names),
    Variant(Names),
}

impl<'de> DeserializeSeed<'de> for NameVisitor {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de> Visitor<'de> for NameVisitor {
    type Value = usize;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Field(names) | Self::Variant(names)) = self;
        write!(formatter, "one of {}", names.join(", "))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<usize, E> {
        let (Self::Field(names) | Self::Variant(names)) = self;
        let index = usize::try_from(number).ok().filter(|&index| index < names.len());
        index.ok_or_else(|| E::invalid_value(de::Unexpected::Unsigned(number), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<usize, E> {
        match self {
            Self::Field(names) => names
                .iter()
                .position(|&name| name == text)
                .ok_or_else(|| E::unknown_field(text, names)),
            Self::Variant(names) => (names.iter().position(|name| name.eq_ignore_ascii_case(text)))
                .ok_or_else(|| E::unknown_variant(text, names)),
        }
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<usize, E> {
        self.visit_str(&String::from_utf8_lossy(bytes))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<usize, A::Error> {
        let (index, variant) = access.variant_seed(self)?;
        variant.unit_variant().map(|()| index)
    }
}
