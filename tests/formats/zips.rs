//! Tests of reading zip archives that hold patterns and their rule files.
//!
//! Some tests compare a one-line summary of the patterns that were read. [`outline`] describes its
//! notation.

use std::fs;
use std::io::{Cursor, Write};

use sparselife::{Document, Entry, ErrorKind, Limit, Limits, Reader};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::collections::{DRIFT, outline};
use crate::{GLIDER, glider, gzip};

/// An RLE file of one cell under the rule Drift, whose rule file is [`DRIFT`].
const DRIFTER: &[u8] = b"x = 1, y = 1, rule = Drift\nB!\n";

/// Returns a zip archive of `files`, each a path and its content, compressed by `method`.
fn zip_with(method: CompressionMethod, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(method);
    for (name, content) in files {
        writer.start_file(*name, options).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Returns a deflated zip archive of `files`, each a path and its content.
fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    zip_with(CompressionMethod::Deflated, files)
}

/// Reads every pattern in the archive `zip`.
fn entries(zip: &[u8]) -> Vec<Entry> {
    Reader::new().read_all(zip).unwrap().collect()
}

#[test]
fn only_the_patterns_of_an_archive_are_its_entries() {
    let archive = zip(&[
        ("life/", b""),
        ("life/README.txt", b"For example:\nx = 1, y = 1\no!\n"),
        ("LICENSE", b"Anyone may use these.\n"),
        ("life/glider.rle", GLIDER.as_bytes()),
        ("__MACOSX/life/._glider.rle", b"\0\x05\x16\x07"),
        ("life/.DS_Store", b"\0\0\0\x01"),
        ("life/notes.txt", b"Nothing but some words.\n"),
        ("life/make.py", b"x = 1, y = 1\n"),
        ("life/logo.png", b"\x89PNG\r\n\x1a\n"),
        ("life/bad.rle", b"x = 1, y = 1\n?!\n"),
        ("two.RLE.gz", &gzip(b"3o!\n2o$2o!\n")),
        ("codes.txt", b"xs6_696\n"),
        ("board", b"OO\nO.\n"),
    ]);
    let all = entries(&archive);
    let members =
        ["life/glider.rle", "life/bad.rle", "two.RLE.gz", "two.RLE.gz", "codes.txt", "board"];
    assert!(all.iter().map(Entry::member).eq(members.map(Some)), "{all:?}");
    assert!(all[1].document().unwrap_err().to_string().starts_with("life/bad.rle: line 2"));
    assert_eq!(outline(all), "Glider=5 line2 3 4 6 3");
    assert_eq!(Reader::new().read_all(&archive[..]).unwrap().count(), 6);
}

#[test]
fn a_broken_board_is_an_error_whatever_its_extension() {
    let archive =
        zip(&[("a.txt", b".O.\n.?O\nOOO\n"), ("notes.txt", b"Notes\n-----\n...\nThe end\n")]);
    assert_eq!(outline(entries(&archive)), "line2");
}

#[test]
fn of_two_files_with_the_same_path_the_last_is_read_with_a_warning() {
    let mut archive = zip(&[("a.rle", b"o!"), ("b.rle", b"2o!")]);
    while let Some(place) = archive.windows(5).position(|bytes| bytes == b"b.rle") {
        archive[place] = b'a';
    }
    let document = Document::read(&archive[..]).unwrap();
    assert_eq!(document.pattern().population(), 2);
    assert!(document.warnings()[0].to_string().contains("only the last"));
}

#[test]
fn a_file_is_picked_with_or_without_its_folder_and_extension() {
    let archive = zip(&[("a/p.rle", b"o!"), ("b/p.rle", b"2o!"), ("b/q.mc.gz", &gzip(b"3o!"))]);
    let picked = |name| Reader::new().pick_named(name).read(&archive[..]);
    for (name, population) in [("a/p.rle", 1), ("b/p", 2), ("q", 3), ("Q.mc.gz", 3)] {
        assert_eq!(picked(name).unwrap().pattern().population(), population);
    }
    assert!(picked("p.rle").unwrap_err().to_string().contains("several"));
    let first = Document::read(&archive[..]).unwrap();
    assert!(first.warnings()[0].to_string().contains("first of 3 patterns"));
}

#[test]
fn a_rule_file_is_found_anywhere_and_the_nearest_wins() {
    let three_states = DRIFT.as_bytes();
    let four_states = DRIFT.replace("n_states:3", "n_states:4");
    // Returns the number of states of each pattern's rule, or `None` for a pattern with an error.
    let states = |files: &[(&str, &[u8])]| {
        let documents = entries(&zip(files)).into_iter().map(|entry| entry.into_document().ok());
        Vec::from_iter(documents.map(|document| Some(document?.pattern().rule().states())))
    };
    let table = &three_states["@RULE Drift\n@TABLE\n".len()..];
    assert_eq!(states(&[("a/p.rle", DRIFTER), ("Rules/Drift.table", table)]), [Some(3)]);
    let files = [
        ("a/deep/p.rle", DRIFTER),
        ("b/p.rle", DRIFTER),
        ("c/p.rle", DRIFTER),
        ("a/Drift.rule", three_states),
        ("b/Drift.rule", four_states.as_bytes()),
    ];
    assert_eq!(states(&files), [Some(3), Some(4), None]);

    let broken = zip(&[("p.rle", DRIFTER), ("Drift.rule", b"@RULE Drift\n@TABLE\nn_states:x\n")]);
    assert!(Document::read(&broken[..]).unwrap_err().to_string().starts_with("Drift.rule: line 2"));
}

#[test]
fn the_limit_on_bytes_holds_for_all_the_files_together() {
    let reader = Reader::new().limits(Limits::new().with(Limit::Bytes, 100_000));
    let padded = format!("o!{}", " ".repeat(40_000));
    let four_copies =
        |content| zip(&["a.rle", "b.rle", "c.rle", "d.rle"].map(|name| (name, content)));
    let error = reader.read_all(&four_copies(padded.as_bytes())[..]).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit(Limit::Bytes));

    // The archive's directory does not give the unpacked size of a gzip file, so the limit is only
    // exceeded while reading.
    let packed = gzip(padded.as_bytes());
    let archive = four_copies(&packed);
    let kinds = reader
        .read_all(&archive[..])
        .unwrap()
        .map(|entry| entry.document().err().map(|error| error.kind()));
    assert_eq!(Vec::from_iter(kinds), [None, None, Some(ErrorKind::Limit(Limit::Bytes))]);
    assert!(reader.read(&archive[..]).is_err());
}

#[test]
fn a_file_is_not_unpacked_past_its_listed_size() {
    let mut archive = zip(&[("a.rle", format!("o!{}", " ".repeat(1 << 20)).as_bytes())]);
    // The uncompressed size is 24 bytes into the file's entry in the central directory.
    let entry = archive.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[entry + 24..][..4].copy_from_slice(&100u32.to_le_bytes());
    assert!(Document::read(&archive[..]).unwrap_err().to_string().contains("longer than"));
}

#[test]
fn a_damaged_file_is_an_error_and_later_files_are_still_read() {
    let files: [(_, &[u8]); 3] = [("a.rle", b"7o!"), ("b.txt", b"OOOO\n"), ("c.rle", b"2o!")];
    let mut archive = zip_with(CompressionMethod::Stored, &files);
    for (old, new) in [(b"7o!", b'8'), (b"OOO", b'?')] {
        let place = archive.windows(3).position(|bytes| bytes == old).unwrap();
        archive[place] = new;
    }
    let all = entries(&archive);
    assert!(all[0].document().unwrap_err().to_string().contains("damaged"));
    assert_eq!(outline(all), "line1 line1 2");
    assert!(Reader::new().pick(3).read(&archive[..]).is_ok());
}

#[test]
fn truncating_an_archive_or_changing_a_byte_never_gives_wrong_cells() {
    let archive = zip(&[("glider.rle", GLIDER.as_bytes())]);
    for place in 0..archive.len() {
        assert!(Document::read(&archive[..place]).is_err());
        let mut changed = archive.clone();
        changed[place] ^= 0x41;
        assert!(
            Document::read(&changed[..])
                .ok()
                .is_none_or(|document| *document.pattern() == glider())
        );
    }
}

#[test]
fn an_archive_with_no_pattern_is_an_error() {
    for archive in [zip(&[]), zip(&[("Drift.rule", DRIFT.as_bytes())])] {
        assert!(Document::read(&archive[..]).unwrap_err().to_string().contains("no pattern"));
    }
}

#[test]
fn an_archive_opens_by_its_path_and_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rle");
    let archive = zip(&[("bad.rle", b"x = 1, y = 1\n?!")]);
    fs::write(&path, &archive).unwrap();
    let error = Reader::new().open_all(&path).unwrap().next().unwrap().into_document().unwrap_err();
    assert_eq!((error.path(), error.line()), (Some(&*path), Some(2)));
    assert!(glider().save(&path).unwrap_err().to_string().contains("zip archive"));
    assert_eq!(fs::read(&path).unwrap(), archive);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
