//! Tests of backward compatibility. The files in `frozen_file/` are as the first release wrote
//! them. Every later release must open them, so never regenerate them.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sparselife::{Count, Document, ErrorKind, Format, Pattern, Point, Rect, Rule};

use crate::{glider, written};

/// Returns the bytes of the file `name` in `frozen_file/`.
fn frozen_file(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/formats/frozen/{name}")).unwrap()
}

/// Returns a document of `pattern` with the name, author and comment that the frozen files have.
fn with_metadata(pattern: Pattern) -> Document {
    Document::new(pattern)
        .with_name("Glider")
        .with_author("Richard K. Guy")
        .with_comments(["Frozen."])
}

/// Returns the document that the frozen files store, as far as each format can: a glider with a
/// position, a rule on a torus, a generation beyond 64 bits, and a declared box.
fn sample() -> Document {
    let pattern = glider().translate(-2, 7).unwrap().with_rule("B36/S23:T40,30".parse().unwrap());
    let document = with_metadata(pattern.unwrap().with_generation(Count::power_of_two(70)));
    document.with_declared_box(Rect::new(-2, 7, 3, 3).unwrap())
}

#[test]
fn frozen_pattern_files_open_and_are_still_written_byte_for_byte() {
    for (name, expected) in [
        ("glider.rle", sample()),
        ("glider.mc", sample().with_declared_box(None)),
        ("glider.json", sample()),
        ("glider.cells", with_metadata(glider()).with_declared_box(Rect::new(0, 0, 3, 3).unwrap())),
        ("glider.lif", with_metadata(glider().translate(-2, 7).unwrap())),
    ] {
        assert_eq!(Document::read(&frozen_file(name)[..]).unwrap(), expected, "{name}");
        assert_eq!(
            written(&expected, Format::from_path(name).unwrap()).as_bytes(),
            frozen_file(name)
        );
    }
    assert_eq!(Document::read(&frozen_file("glider.rle.gz")[..]).unwrap(), sample());
}

/// Asserts that the frozen files `name.json` and `name.postcard` deserialize to `value`, and that
/// `value` serializes to the same bytes.
fn assert_serde_unchanged<T: Serialize + DeserializeOwned + PartialEq + Debug>(
    name: &str,
    value: T,
) {
    let json = frozen_file(&format!("{name}.json"));
    let binary = frozen_file(&format!("{name}.postcard"));
    assert_eq!(serde_json::from_slice::<T>(&json).unwrap(), value);
    assert_eq!(postcard::from_bytes::<T>(&binary).unwrap(), value);
    assert_eq!(serde_json::to_vec(&value).unwrap(), json.trim_ascii_end(), "{name}");
    assert_eq!(postcard::to_stdvec(&value).unwrap(), binary, "{name}");
}

#[test]
fn frozen_serde_values_load_and_are_still_serialized_byte_for_byte() {
    assert_serde_unchanged("point", Point::new(-3, i64::MAX));
    assert_serde_unchanged("rect", Rect::ALL);
    assert_serde_unchanged("count", Count::power_of_two(70));
    assert_serde_unchanged::<Rule>("rule", sample().pattern().rule());
    assert_serde_unchanged("pattern", Pattern::from(sample()));
    assert_serde_unchanged("glider", sample());
}

#[test]
fn json_may_leave_out_fields_and_quote_numbers() {
    let json = r#"{"leaves": ["0000000000000001"], "levels": [[[0, 0, 0, "1"]]]}"#;
    assert_eq!(serde_json::from_str::<Pattern>(json).unwrap(), crate::life(&[(0, 1)]));
}

#[test]
fn a_newer_format_version_is_rejected_with_its_number() {
    for json in [r#"{"version": 3, "leaves": "new"}"#, r#"{"new": {}, "version": 3}"#] {
        let error = json.parse::<Pattern>().unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("version 3"));
        assert!(
            serde_json::from_str::<Document>(json).unwrap_err().to_string().contains("version 3")
        );
    }
    let mut binary = frozen_file("pattern.postcard");
    // The first byte of the binary form is the version.
    binary[0] = 3;
    assert!(postcard::from_bytes::<Pattern>(&binary).is_err());
}
