//! Files as the first release wrote them. They must always open, so never rewrite them.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sparselife::{Count, Document, ErrorKind, Format, Pattern, Point, Rect, Rule};

use crate::{glider, written};

fn frozen(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/formats/frozen/{name}")).unwrap()
}

fn described(pattern: Pattern) -> Document {
    Document::new(pattern)
        .with_name("Glider")
        .with_author("Richard K. Guy")
        .with_comments(["Frozen."])
}

fn sample() -> Document {
    let pattern = glider().translate(-2, 7).unwrap().with_rule("B36/S23:T40,30".parse().unwrap());
    let document = described(pattern.unwrap().with_generation(Count::power_of_two(70)));
    document.with_declared_box(Rect::new(-2, 7, 3, 3).unwrap())
}

#[test]
fn pattern_files_open_and_are_still_written_the_same() {
    for (name, expected) in [
        ("glider.rle", sample()),
        ("glider.mc", sample().with_declared_box(None)),
        ("glider.json", sample()),
        ("glider.cells", described(glider()).with_declared_box(Rect::new(0, 0, 3, 3).unwrap())),
        ("glider.lif", described(glider().translate(-2, 7).unwrap())),
    ] {
        assert_eq!(Document::read(&frozen(name)[..]).unwrap(), expected, "{name}");
        assert_eq!(written(&expected, Format::from_path(name).unwrap()).as_bytes(), frozen(name));
    }
    assert_eq!(Document::read(&frozen("glider.rle.gz")[..]).unwrap(), sample());
}

fn assert_stored<T: Serialize + DeserializeOwned + PartialEq + Debug>(name: &str, value: T) {
    let (json, binary) = (frozen(&format!("{name}.json")), frozen(&format!("{name}.postcard")));
    assert_eq!(serde_json::from_slice::<T>(&json).unwrap(), value);
    assert_eq!(postcard::from_bytes::<T>(&binary).unwrap(), value);
    assert_eq!(serde_json::to_vec(&value).unwrap(), json.trim_ascii_end(), "{name}");
    assert_eq!(postcard::to_stdvec(&value).unwrap(), binary, "{name}");
}

#[test]
fn serde_forms_load_and_are_still_stored_the_same() {
    assert_stored("point", Point::new(-3, i64::MAX));
    assert_stored("rect", Rect::ALL);
    assert_stored("count", Count::power_of_two(70));
    assert_stored::<Rule>("rule", sample().pattern().rule());
    assert_stored("pattern", Pattern::from(sample()));
    assert_stored("glider", sample());
}

#[test]
fn text_may_leave_out_fields_and_quote_numbers() {
    let json = r#"{"leaves": ["0000000000000001"], "levels": [[[0, 0, 0, "1"]]]}"#;
    assert_eq!(serde_json::from_str::<Pattern>(json).unwrap(), crate::life(&[(0, 1)]));
}

#[test]
fn a_newer_version_is_refused_by_its_number() {
    for json in [r#"{"version": 3, "leaves": "new"}"#, r#"{"new": {}, "version": 3}"#] {
        let error = json.parse::<Pattern>().unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("version 3"));
        assert!(
            serde_json::from_str::<Document>(json).unwrap_err().to_string().contains("version 3")
        );
    }
    let mut binary = frozen("pattern.postcard");
    binary[0] = 3;
    assert!(postcard::from_bytes::<Pattern>(&binary).is_err());
}
