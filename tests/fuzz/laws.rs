//! What the fuzz targets check: no panic, and whatever is accepted writes and reads back equal.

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

/// Keeps to files that begin with `start`, so that a target spends its time on one reader.
pub fn file_starting(start: &[u8], bytes: &[u8]) -> Corpus {
    if !bytes.starts_with(start) {
        return Corpus::Reject;
    }
    check_document(Document::read_with(bytes, &small_limits()))
}

pub fn file_read_as(reading: Reading, bytes: &[u8]) -> Corpus {
    check_document(Document::read_as(bytes, reading, &small_limits()))
}

fn check_document(read: Result<Document>) -> Corpus {
    match read {
        Ok(document) => _ = assert_reads_back(&document, &small_limits()),
        Err(error) => assert!(error.line().is_some(), "no place in: {error}"),
    }
    Corpus::Keep
}

pub fn rule(bytes: &[u8]) -> Corpus {
    let Ok(text) = str::from_utf8(bytes) else { return Corpus::Reject };
    if let Ok(rule) = text.parse::<Rule>() {
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }
    Corpus::Keep
}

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

fn stored_as<T: Serialize + DeserializeOwned + PartialEq + Debug>(bytes: &[u8]) {
    let values = [postcard::from_bytes::<T>(bytes).ok(), serde_json::from_slice(bytes).ok()];
    for value in values.into_iter().flatten() {
        let (binary, json) = (postcard::to_stdvec(&value), serde_json::to_vec(&value));
        assert_eq!(postcard::from_bytes::<T>(&binary.unwrap()).unwrap(), value);
        assert_eq!(serde_json::from_slice::<T>(&json.unwrap()).unwrap(), value);
    }
}

pub fn map(bytes: &[u8]) -> Corpus {
    check_map(Map::read_with(bytes, &small_limits()))
}

/// The first two bytes are the marks.
pub fn marked_map(bytes: &[u8]) -> Corpus {
    let &[x, o, ref file @ ..] = bytes else { return Corpus::Reject };
    check_map(Map::read_with_marks(file, x.into(), o.into(), &small_limits()))
}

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
        // A grid has no position.
        assert!(read == map || !matches!(format, MapFormat::Json | MapFormat::Rle), "{format}");
        assert_eq!(read.count(map.background()), map.count(map.background()), "{format}");
    }
    Corpus::Keep
}

/// A rule that is accepted must also run alike on every engine.
pub fn rule_file(bytes: &[u8]) -> Corpus {
    let Ok(text) = str::from_utf8(bytes) else { return Corpus::Reject };
    let rule = match Rule::from_text(text, &small_limits().with(Limit::Transitions, 1 << 10)) {
        Ok(rule) => rule,
        Err(error) => {
            assert!(error.line().is_some(), "no place in: {error}");
            return Corpus::Keep;
        }
    };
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
