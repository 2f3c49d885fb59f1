//! The checks that the fuzz targets in `targets/` run. No input may cause a panic, and any input
//! that is accepted must be written and read back equal.
//!
//! Each public function takes the fuzzer's bytes, and returns whether the fuzzer may keep them in
//! its corpus.

#[path = "../formats/round_trip.rs"]
mod round_trip;

use std::fmt::Debug;

use libfuzzer_sys::Corpus;
use round_trip::{assert_reads_back, small_limits};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sparselife::capture::{Map, MapFormat};
use sparselife::migrate::MultistateDocumentV1;
use sparselife::{Count, Document, Engine, ErrorKind, Limit, Pattern, Point, Reading, Rect, Result, Rule, Universe};

/// Checks `bytes` as a pattern file. Rejects input that does not begin with `start`, so that a
/// target spends its time on one format's reader.
pub fn file_starting(start: &[u8], bytes: &[u8]) -> Corpus {
    if !bytes.starts_with(start) {
        return Corpus::Reject;
    }
    check_document(Document::read_with(bytes, &small_limits()))
}

/// Checks `bytes` as a typed board, which `reading` says is a grid or a list of coordinates.
pub fn file_read_as(reading: Reading, bytes: &[u8]) -> Corpus {
    check_document(Document::read_as(bytes, reading, &small_limits()))
}

/// Asserts that an accepted document reads back equal in each format, or that an error has a line
/// number.
fn check_document(read: Result<Document>) -> Corpus {
    match read {
        Ok(document) => _ = assert_reads_back(&document, &small_limits()),
        Err(error) => assert!(error.line().is_some(), "no place in: {error}"),
    }
    Corpus::Keep
}

/// Checks that a rule that is parsed from `bytes` prints as text that parses to the same rule.
pub fn rule(bytes: &[u8]) -> Corpus {
    let Ok(text) = str::from_utf8(bytes) else { return Corpus::Reject };
    if let Ok(rule) = text.parse::<Rule>() {
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }
    Corpus::Keep
}

/// Checks `bytes` as the serialized form of each of the library's main types.
pub fn stored(bytes: &[u8]) -> Corpus {
    stored_as::<Pattern>(bytes);
    stored_as::<Document>(bytes);
    stored_as::<Point>(bytes);
    stored_as::<Rect>(bytes);
    stored_as::<Count>(bytes);
    stored_as::<Rule>(bytes);
    stored_as::<Map>(bytes);
    stored_as::<sparselife::analysis::Census>(bytes);
    if let Ok(old) = postcard::from_bytes::<MultistateDocumentV1>(bytes) {
        assert_reads_back(&old.into(), &small_limits());
    }
    Corpus::Keep
}

/// Deserializes `bytes` as a `T`, from both postcard and JSON. Asserts that any value that results
/// survives a round trip through both.
fn stored_as<T: Serialize + DeserializeOwned + PartialEq + Debug>(bytes: &[u8]) {
    let values = [postcard::from_bytes::<T>(bytes).ok(), serde_json::from_slice(bytes).ok()];
    for value in values.into_iter().flatten() {
        let (binary, json) = (postcard::to_stdvec(&value), serde_json::to_vec(&value));
        assert_eq!(postcard::from_bytes::<T>(&binary.unwrap()).unwrap(), value);
        assert_eq!(serde_json::from_slice::<T>(&json.unwrap()).unwrap(), value);
    }
}

/// Checks `bytes` as a map of X and O for `sparselife::capture`.
pub fn map(bytes: &[u8]) -> Corpus {
    check_map(Map::read_with(bytes, &small_limits()))
}

/// Checks `bytes` as a map in other characters. The first two bytes are the characters for X and O,
/// and the rest is the file.
pub fn marked_map(bytes: &[u8]) -> Corpus {
    let &[x, o, ref file @ ..] = bytes else { return Corpus::Reject };
    check_map(Map::read_with_marks(file, x.into(), o.into(), &small_limits()))
}

/// Asserts that an accepted map reads back from each format, unless it is too large to write.
fn check_map(read: Result<Map>) -> Corpus {
    let limits = small_limits();
    let Ok(map) = read else { return Corpus::Keep };
    for &format in MapFormat::ALL {
        let mut file = Vec::new();
        if let Err(error) = map.write_with(&mut file, format, &limits) {
            assert!(matches!(error.kind(), ErrorKind::Limit(_) | ErrorKind::OutOfRange), "{format}: {error}");
            continue;
        }
        let read = Map::read_with(&file[..], &limits).unwrap();
        // Only JSON and RLE store the map's position, so the other formats are compared by a count
        // of cells.
        assert!(read == map || !matches!(format, MapFormat::Json | MapFormat::Rle), "{format}");
        assert_eq!(read.count(map.background()), map.count(map.background()), "{format}");
    }
    Corpus::Keep
}

/// Checks `bytes` as a rule file. An accepted rule must give the same result on the sparse, tile
/// and HashLife engines.
pub fn rule_file(bytes: &[u8]) -> Corpus {
    let Ok(text) = str::from_utf8(bytes) else { return Corpus::Reject };
    let rule = match Rule::from_text(text, &small_limits().with(Limit::Transitions, 1 << 10)) {
        Ok(rule) => rule,
        Err(error) => {
            assert!(error.line().is_some(), "no place in: {error}");
            return Corpus::Keep;
        }
    };
    // Reuse the first 36 bytes as the states of a 6x6 pattern.
    let cells = (0..).zip(bytes).take(36).map(|(at, &byte)| ((at % 6, at / 6), (u16::from(byte) % rule.states()) as u8));
    let start = Pattern::from_states(rule.clone(), cells).unwrap();
    let [expected, others @ ..] = [Engine::Sparse, Engine::Tiles, Engine::HashLife].map(|engine| {
        let mut universe = Universe::builder().engine(engine).build(&start).unwrap();
        universe.advance(2).unwrap();
        universe.to_pattern().unwrap()
    });
    assert!(others.iter().all(|other| *other == expected));
    assert_reads_back(&Document::new(start), &small_limits());
    Corpus::Keep
}
