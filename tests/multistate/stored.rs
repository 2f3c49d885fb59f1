//! Tests of the serde forms of rules, patterns and documents. The files in `frozen/` stand for data
//! that users have stored. They must always open, so never rewrite them.
//!
//! Release 1.1.0 wrote the files in `frozen/version-1/`. Each `patterns` or `documents` file is a
//! list of the [`samples`], and each `two-state` file is a pattern and a document of that release's
//! two-state types.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sparselife::migrate::{MultistateDocumentV1, MultistateV1};
use sparselife::{Count, Document, Limits, Pattern, Reader, Rect, Rule};

use crate::{BOSCO, DRIFT, advanced, pattern, rule};

/// A serde data format. `NamedMessagePack` stores field names, and `MessagePack` does not.
#[derive(Clone, Copy, Debug)]
enum Encoding {
    Json,
    Postcard,
    MessagePack,
    NamedMessagePack,
}

impl Encoding {
    const ALL: [Self; 4] = [Self::Json, Self::Postcard, Self::MessagePack, Self::NamedMessagePack];

    fn encode(self, value: &impl Serialize) -> Vec<u8> {
        match self {
            Self::Json => serde_json::to_vec(value).unwrap(),
            Self::Postcard => postcard::to_stdvec(value).unwrap(),
            Self::MessagePack => rmp_serde::to_vec(value).unwrap(),
            Self::NamedMessagePack => rmp_serde::to_vec_named(value).unwrap(),
        }
    }

    fn decode<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, String> {
        match self {
            Self::Json => serde_json::from_slice(bytes).map_err(|error| error.to_string()),
            Self::Postcard => postcard::from_bytes(bytes).map_err(|error| error.to_string()),
            _ => rmp_serde::from_slice(bytes).map_err(|error| error.to_string()),
        }
    }

    /// Reads the file in `frozen/` that has this encoding and the base name `name`.
    fn frozen(self, name: &str) -> Vec<u8> {
        let ending = match self {
            Self::Json => ".json",
            Self::Postcard => ".postcard",
            Self::MessagePack => ".msgpack",
            Self::NamedMessagePack => "-named.msgpack",
        };
        std::fs::read(format!("tests/multistate/frozen/{name}{ending}")).unwrap()
    }

    /// Asserts that encoding and then decoding `value` gives it back.
    #[track_caller]
    fn assert_round_trips<T: Serialize + DeserializeOwned + PartialEq + Debug>(self, value: &T) {
        assert_eq!(self.decode::<T>(&self.encode(value)).as_ref(), Ok(value), "{self:?}");
    }

    /// Asserts that the frozen file `name` decodes to `value`, and that `value` encodes to the same
    /// bytes.
    #[track_caller]
    fn assert_frozen<T: Serialize + DeserializeOwned + PartialEq + Debug>(
        self,
        name: &str,
        value: &T,
    ) {
        assert_eq!(self.decode::<T>(&self.frozen(name)).as_ref(), Ok(value), "{self:?}");
        assert!(
            self.encode(value) == self.frozen(name),
            "{name} is written differently in {self:?}"
        );
    }
}

/// Returns sample rules: a table from text, a table from a folder, a built-in table, and every
/// other family.
fn rules() -> Vec<Rule> {
    let folder = tempfile::tempdir().unwrap();
    let table = "n_states:9\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,4\n";
    std::fs::write(folder.path().join("Lone.table"), table).unwrap();
    let named = [
        "Lone",
        "Lone:T40,50",
        "WireWorld",
        "LifeHistory",
        "B36/S23Super:K40*,50",
        "345/2/4",
        "/2/256:P40,50",
        "R5,C3,M1,S34..58,B34..45,NM:T40,50",
        "R1,C0,M0,S2..3,B3..3,NM",
        "B36/S23",
        "Life:S50",
    ];
    let mut rules = vec![Rule::from_text(DRIFT, &Limits::new()).unwrap()];
    rules.extend(named.map(|text| Reader::new().folder(folder.path()).find_rule(text).unwrap()));
    rules
}

/// Returns a pattern of two cells under `rule`, one of them in the rule's last state, at a
/// generation beyond `u64`.
fn sample(rule: Rule) -> Pattern {
    let cells = [((-3, 2), (rule.states() - 1) as u8), ((9, -20), 1)];
    Pattern::from_states(rule, cells).unwrap().with_generation(Count::power_of_two(70))
}

/// Returns the patterns that the frozen files hold.
fn samples() -> Vec<Pattern> {
    let bare =
        [Pattern::empty(rule("WireWorld")), Pattern::default(), pattern("LifeHistory", "A!")];
    rules().into_iter().map(sample).chain(bare).collect()
}

/// Returns `pattern` as a document with a name, an author and comments.
fn with_metadata(pattern: &Pattern) -> Document {
    Document::new(pattern)
        .with_name("Sample")
        .with_author("A. Writer")
        .with_comments(["Frozen.", "", "@RULE x"])
}

/// Returns the documents that the frozen files hold.
fn documents() -> Vec<Document> {
    samples().iter().map(with_metadata).collect()
}

#[test]
fn the_multistate_forms_of_version_1_migrate_from_every_encoding() {
    for encoding in Encoding::ALL {
        let old: Vec<MultistateV1> =
            encoding.decode(&encoding.frozen("version-1/patterns")).unwrap();
        assert_eq!(Vec::from_iter(old.into_iter().map(Pattern::from)), samples(), "{encoding:?}");
        let old: Vec<MultistateDocumentV1> =
            encoding.decode(&encoding.frozen("version-1/documents")).unwrap();
        assert_eq!(
            Vec::from_iter(old.into_iter().map(Document::from)),
            documents(),
            "{encoding:?}"
        );
    }
}

#[test]
fn version_1_opens_without_migration_only_in_encodings_with_field_names() {
    for encoding in Encoding::ALL {
        let has_names = matches!(encoding, Encoding::Json | Encoding::NamedMessagePack);
        let patterns = encoding.decode(&encoding.frozen("version-1/patterns"));
        assert_eq!(patterns.ok(), has_names.then(samples), "{encoding:?}");
        let opened = encoding.decode(&encoding.frozen("version-1/documents"));
        assert_eq!(opened.ok(), has_names.then(documents), "{encoding:?}");
    }
    let files: Vec<serde_json::Value> =
        Encoding::Json.decode(&Encoding::Json.frozen("version-1/documents")).unwrap();
    let opened = files.iter().map(|file| file.to_string().parse::<Document>().unwrap());
    assert_eq!(Vec::from_iter(opened), documents());
}

#[test]
fn a_stored_table_runs_and_is_saved_with_its_pattern() {
    let old: Vec<MultistateV1> =
        postcard::from_bytes(&Encoding::Postcard.frozen("version-1/patterns")).unwrap();
    for (old, next) in old.into_iter().zip([29, 4, 4]) {
        let saved: Pattern = Pattern::from(old).to_rle().unwrap().parse().unwrap();
        assert_eq!(advanced(&saved, 1).state((9, -20)), next);
    }
}

#[test]
fn two_state_rules_are_still_written_as_version_1_byte_for_byte() {
    let pattern = sample(rule("B36/S23:T40,50"));
    for encoding in Encoding::ALL {
        encoding.assert_frozen("version-1/two-state", &(pattern.clone(), with_metadata(&pattern)));
    }
}

#[test]
fn every_other_rule_is_written_as_version_2() {
    for pattern in samples() {
        let stored = serde_json::to_value(&pattern).unwrap();
        assert_eq!(
            stored["version"],
            if pattern.rule().states() > 2 { 2 } else { 1 },
            "{pattern:?}"
        );
    }
    assert_eq!(serde_json::to_value(pattern(BOSCO, "o!")).unwrap()["version"], 2);
    let boxed = with_metadata(&pattern("WireWorld", "ABC!"))
        .with_declared_box(Rect::new(-1, 0, 5, 2).unwrap());
    for encoding in Encoding::ALL {
        encoding.assert_frozen("version-2/samples", &(samples(), boxed.clone()));
    }
}

#[test]
fn rules_patterns_and_documents_read_back_from_every_encoding() {
    for encoding in Encoding::ALL {
        encoding.assert_round_trips(&rules());
        encoding.assert_round_trips(&samples());
        encoding.assert_round_trips(&documents());
    }
    assert_eq!(serde_json::to_value(rule("WireWorld:T9")).unwrap(), "WireWorld:T9,9");
    assert_eq!(serde_json::to_value(&rules()[0]).unwrap(), format!("Drift\n{DRIFT}"));
}

/// A caller's struct that has a pattern or a document flattened into it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Flattened<T> {
    id: u8,
    #[serde(flatten)]
    inner: T,
}

#[test]
fn patterns_and_documents_can_be_flattened_into_a_callers_struct() {
    for encoding in [Encoding::Json, Encoding::MessagePack, Encoding::NamedMessagePack] {
        for pattern in samples() {
            encoding.assert_round_trips(&Flattened { id: 7, inner: with_metadata(&pattern) });
            encoding.assert_round_trips(&Flattened { id: 7, inner: pattern });
        }
    }
    let mut old: Vec<serde_json::Value> =
        Encoding::Json.decode(&Encoding::Json.frozen("version-1/patterns")).unwrap();
    old[0]["id"] = 7.into();
    let opened: Flattened<Pattern> = serde_json::from_value(old.remove(0)).unwrap();
    assert_eq!(opened.inner, samples()[0]);
}
