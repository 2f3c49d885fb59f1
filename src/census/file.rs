//! The serialized form of a census, which is also its JSON file format. A *census* counts the
//! objects that *soups* (numbered starting patterns, usually random) leave behind.
//!
//! The form has three fields: `version`, `census` and `checksum`. A corrupted count would look as
//! plausible as a correct one, so `checksum` holds the first 8 bytes of a SHA-256 hash of `census`,
//! written as JSON with no spaces. From version 2 on, the version number is hashed in front of it.
//!
//! The version says where the soups come from:
//!
//! 1. From a seed, whose hash fills each row of a soup from left to right.
//! 2. From a seed, whose hash fills each row of a soup from right to left.
//! 3. From the user's own patterns.
//!
//! The two directions give soups that are mirror images, and under most rules those leave the same
//! objects. Such rules use version 1, so release 1 of this crate can still read their files. A rule
//! that may treat left and right differently uses version 2, whose soups match those of the search
//! program apgsearch. Release 1 rejects versions 2 and 3, which it would misread.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::path::Path;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::symmetry::BitOrder;
use super::{Census, CensusEntry};
use crate::base::text::{Source, malformed};
use crate::base::{Count, Error, Limits, Result};
use crate::format::io::{ErrorSlot, VersionCheck, for_each_field, parse_json, write_json};

const NEWEST_VERSION: u32 = 3;

/// The versions of a seeded census, by the direction in which bits fill a row.
const LEFT_TO_RIGHT_VERSION: u32 = 1;
const RIGHT_TO_LEFT_VERSION: u32 = 2;

/// The version of a census of the user's own patterns.
const PATTERNS_VERSION: u32 = 3;

const FIELDS: &[&str] = &["version", "census", "checksum"];

impl Census {
    /// Reads a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If the file cannot be read, is not a census, has a newer version, or has been damaged or
    /// edited.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let limits = Limits::new();
        let loader = CensusLoader::default();
        let attempt = || {
            Source::open(&mut File::open(&path)?, &limits)?.read_whole(|source| {
                parse_json(source, "a census", &loader, &loader.failure, &limits)
            })
        };
        attempt().map_err(|error: Error| error.in_file(path.as_ref()))
    }
}

/// The `census` field of the serialized form.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    /// The rule is kept as text, so that the checksum does not depend on how a release spells it.
    rule: String,
    symmetry: String,
    /// The seed or, in a census of the user's own patterns, the census's name.
    seed: String,
    /// The soups that have been run: for each range, its first number and the number after its
    /// last.
    ranges: Vec<[Count; 2]>,
    /// The entry for each kind of object, by apgcode (a code such as `xs4_33`, for the block).
    objects: BTreeMap<String, StoredEntry>,
    /// The numbers of the soups that could not be proved to settle or to grow linearly.
    undecided: Vec<Count>,
    /// The longest-lived soups, as pairs of soup number and lifespan.
    longest: Vec<[Count; 2]>,
}

/// The serialized form of a [`CensusEntry`], without the apgcode that is its key.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredEntry {
    name: Option<String>,
    count: Count,
    samples: Vec<Count>,
}

impl Contents {
    fn of(census: &Census) -> Self {
        let stored = |CensusEntry { apgcode, name, count, samples }: CensusEntry| {
            let samples = samples.into_iter().map(Count::from).collect();
            (apgcode, StoredEntry { name, count: count.into(), samples })
        };
        Self {
            rule: census.rule().to_string(),
            symmetry: census.symmetry().to_string(),
            seed: census.seed().into(),
            ranges: census.ranges().map(|range| [range.start.into(), range.end.into()]).collect(),
            objects: census.entries.values().cloned().map(stored).collect(),
            undecided: census.undecided().map(Count::from).collect(),
            longest: census
                .longest()
                .map(|(soup, lifespan)| [soup.into(), lifespan.into()])
                .collect(),
        }
    }

    /// Returns the checksum of these contents, as 16 hexadecimal digits.
    fn checksum(&self, version: u32) -> Result<String> {
        // The version changes what the contents mean, so any version after 1 is hashed with them.
        let mut hashed = match version {
            LEFT_TO_RIGHT_VERSION => Vec::new(),
            _ => version.to_string().into_bytes(),
        };
        write_json(self, &mut hashed)?;
        // The newline that `write_json` adds is not hashed.
        let hash = Sha256::digest(hashed.trim_ascii_end());
        Ok(hash[..8].iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// Builds the census, after checking the checksum and that every soup named in the contents is
    /// in one of the ranges.
    fn into_census(self, version: u32, checksum: &str) -> Result<Census> {
        if self.checksum(version)? != checksum {
            return Err(malformed(
                "the census does not match its checksum: it has been damaged or edited",
            ));
        }
        let mut census = match version {
            PATTERNS_VERSION => Census::of_patterns(self.rule.parse()?, self.seed)?,
            _ => Census::new(self.rule.parse()?, self.symmetry.parse()?, self.seed)?,
        };
        // The constructor chose the bit order from the rule, but the soups in a version 1 file were
        // filled from left to right, as release 1 did under every rule. Restore that order, unless
        // the file records no soups.
        if version == LEFT_TO_RIGHT_VERSION && !self.ranges.is_empty() {
            census.spec.order = BitOrder::LeftToRight;
        }
        // The ranges are added first and the entries afterward, so that each sample can be checked
        // against the ranges.
        let ranges =
            self.ranges.iter().map(|[start, end]| Ok(u64::try_from(start)?..u64::try_from(end)?));
        census.add(ranges.collect::<Result<Vec<_>>>()?.into_iter(), [].iter())?;
        let done = census.done.clone();
        let checked_soup = |number: &Count| match u64::try_from(number)? {
            soup if done.contains(soup) => Ok(soup),
            soup => Err(malformed(format!(
                "the census names soup {soup}, which is in none of its ranges"
            ))),
        };
        let entries =
            self.objects.into_iter().map(|(apgcode, StoredEntry { name, count, samples })| {
                let samples = samples.iter().map(checked_soup).collect::<Result<_>>()?;
                Ok(CensusEntry { apgcode, name, count: u64::try_from(&count)?, samples })
            });
        census.add([].into_iter(), entries.collect::<Result<Vec<_>>>()?.iter())?;
        census.undecided = self.undecided.iter().map(checked_soup).collect::<Result<_>>()?;
        for [number, lifespan] in &self.longest {
            census.longest.add(checked_soup(number)?, u64::try_from(lifespan)?);
        }
        Ok(census)
    }
}

/// Writes a version, the contents, and a checksum of them. Equal censuses give equal bytes.
impl Serialize for Census {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let version: u32 = match self.spec.order {
            _ if !self.is_seeded() => PATTERNS_VERSION,
            BitOrder::LeftToRight => LEFT_TO_RIGHT_VERSION,
            BitOrder::RightToLeft => RIGHT_TO_LEFT_VERSION,
        };
        let contents = Contents::of(self);
        let checksum = contents.checksum(version).map_err(ser::Error::custom)?;
        let mut fields = serializer.serialize_struct("Census", FIELDS.len())?;
        fields.serialize_field("version", &version)?;
        fields.serialize_field("census", &contents)?;
        fields.serialize_field("checksum", &checksum)?;
        fields.end()
    }
}

/// Rejects a census that does not match its checksum, or whose version is too new.
impl<'de> Deserialize<'de> for Census {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        (&CensusLoader::default()).deserialize(deserializer)
    }
}

/// The serde visitor for a census.
#[derive(Default)]
struct CensusLoader {
    /// Keeps this crate's own error, which serde would reduce to a message.
    failure: ErrorSlot,
}

impl CensusLoader {
    /// Returns a deserializer for the `version` field, which rejects versions that are too new.
    fn version(&self) -> VersionCheck<'_> {
        VersionCheck { what: "census", newest: NEWEST_VERSION, failure: &self.failure }
    }

    /// Builds the census from the version, the contents and the checksum, or reports the first of
    /// those that is missing.
    fn finish<E: de::Error>(
        &self,
        fields: (Option<u32>, Option<Contents>, Option<String>),
    ) -> Result<Census, E> {
        match fields {
            (None, ..) => Err(E::missing_field("version")),
            (_, None, _) => Err(E::missing_field("census")),
            (.., None) => Err(E::missing_field("checksum")),
            (Some(version), Some(contents), Some(checksum)) => {
                self.failure.to_serde(contents.into_census(version, &checksum))
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for &CensusLoader {
    type Value = Census;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Census, D::Error> {
        deserializer.deserialize_struct("Census", FIELDS, self)
    }
}

impl<'de> Visitor<'de> for &CensusLoader {
    type Value = Census;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a census")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Census, A::Error> {
        self.finish((
            fields.next_element_seed(self.version())?,
            fields.next_element()?,
            fields.next_element()?,
        ))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Census, A::Error> {
        let mut version = None;
        let mut contents = None;
        let mut checksum = None;
        for_each_field(entries, FIELDS, |name, entries| {
            match name {
                "version" => version = Some(entries.next_value_seed(self.version())?),
                "census" => contents = Some(entries.next_value()?),
                _ => checksum = Some(entries.next_value()?),
            }
            Ok(())
        })?;
        self.finish((version, contents, checksum))
    }
}
