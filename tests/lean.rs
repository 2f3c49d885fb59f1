//! Tests of a build without the `files` and `states` features. Whatever such a build supports must
//! work as in a full build. Anything else must fail with an error that names the missing feature.

#![cfg(not(any(feature = "files", feature = "states")))]

use sparselife::capture::{Map, Mark};
use sparselife::{
    CrossCheck, Document, Engine, Error, ErrorKind, Format, Pattern, Rect, SparseBoard, StopReason,
    Universe,
};

const GLIDER: &str = "bo$2bo$3o!";

/// Asserts that `error` says that the operation needs the Cargo feature `feature`.
fn assert_needs(feature: &str, error: Error) {
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    assert!(error.to_string().contains(&format!("`{feature}` feature")), "{error}");
}

#[test]
fn stepping_cross_checking_and_capture_need_no_feature() {
    let mut board: SparseBoard = GLIDER.parse().unwrap();
    board.advance(4).unwrap();
    assert!(board.contains((3, 3)));
    assert_eq!(CrossCheck::new(20).run(&board.to_pattern().unwrap()).unwrap().mismatch, None);

    let mut map = Map::new(Rect::new(0, 0, 3, 3).unwrap(), Mark::X);
    map.fill(Rect::new(1, 1, 1, 1).unwrap(), Mark::O).unwrap();
    assert_eq!(map.capture().unwrap().captured(), 1);
}

#[test]
fn the_gosper_gun_reaches_generation_one_billion() {
    let gun = Pattern::open("patterns/gosper-gun.rle").unwrap();
    assert_eq!(gun.advanced(1_000_000_000).unwrap().population(), 166_666_713);
}

#[test]
fn multistate_rules_run_only_on_the_sparse_engine() {
    let wire: Pattern = "x = 6, y = 1, rule = WireWorld\nBA4C!".parse().unwrap();
    let mut universe = Universe::new(&wire);
    universe.advance(3).unwrap();
    assert_eq!((universe.state((4, 0)), universe.engine()), (1, Engine::Sparse));
    for engine in [Engine::Tiles, Engine::HashLife] {
        assert_needs("states", Universe::builder().engine(engine).build(&wire).unwrap_err());
    }
}

#[test]
fn rle_macrocell_and_serde_keep_every_state() {
    let marked: Document = "#N Marks\nx = 6, y = 1, rule = LifeHistory\nABCDEF!".parse().unwrap();
    for format in [Format::Rle, Format::Macrocell] {
        let mut text = Vec::new();
        marked.write(&mut text, format).unwrap();
        let read = Document::read(&text[..]).unwrap();
        assert_eq!((read.pattern(), read.name()), (marked.pattern(), Some("Marks")));
    }
    let bytes = postcard::to_stdvec(&marked).unwrap();
    assert_eq!(postcard::from_bytes::<Document>(&bytes).unwrap(), marked);
}

#[test]
fn other_file_formats_are_rejected_and_never_misread() {
    // Plaintext, Life 1.06, JSON rows, an apgcode, gzip, UTF-16, and RLE with a Latin-1 comment.
    let files: [&[u8]; 7] = [
        b"!Name: Glider\n.O\n..O\nOOO\n",
        b"#Life 1.06\n0 0\n",
        b"[[0,1,0],[0,0,1],[1,1,1]]",
        b"xq4_153",
        b"\x1f\x8b\x08\x00",
        b"\xff\xfeo\x00!\x00",
        b"#C caf\xe9\no!",
    ];
    for file in files {
        assert_needs("files", Document::read(file).unwrap_err());
    }
    let glider: Document = GLIDER.parse().unwrap();
    for format in [Format::Json, Format::Plaintext] {
        assert_needs("files", glider.write(Vec::new(), format).unwrap_err());
    }
}

#[test]
fn maps_and_stop_reasons_are_stored_as_in_a_full_build() {
    let text = r#"{"version":1,"bounds":{"x":-1,"y":0,"width":5,"height":2},"background":"O","cells":[[1,0]],"rects":[]}"#;
    let map: Map = serde_json::from_str(&text.replace('O', "o")).unwrap();
    assert_eq!(serde_json::to_string(&map).unwrap(), text);
    assert_eq!(postcard::from_bytes::<Map>(&postcard::to_stdvec(&map).unwrap()).unwrap(), map);
    for (bad, cause) in [
        (r#"{"x":0,"y":0,"width":1}"#, "missing field `height`"),
        (r#"{"x":0,"x":0}"#, "duplicate field `x`"),
        (r#"{"left":0}"#, "unknown field `left`"),
        ("[0,0,1]", "invalid length 3"),
    ] {
        assert!(
            serde_json::from_str::<Rect>(bad).unwrap_err().to_string().contains(cause),
            "{bad}"
        );
    }

    assert_eq!(serde_json::to_string(&StopReason::Cancelled).unwrap(), r#""cancelled""#);
    assert_eq!(serde_json::from_str::<StopReason>(r#""time""#).unwrap(), StopReason::Time);
    assert_eq!(postcard::to_stdvec(&StopReason::Cancelled).unwrap(), [2]);
    assert!(postcard::from_bytes::<StopReason>(&[3]).is_err());
}
