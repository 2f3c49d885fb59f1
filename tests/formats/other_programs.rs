//! Tests of exchanging files with other programs, such as Golly. A file that this library writes
//! must either suit them or come with a warning, and the library must accept the quirks of their
//! files.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sparselife::capture::Map;
use sparselife::{Document, Format, Pattern, Point, Rect, WarningKind};

use crate::{GLIDER, glider, gzip, life, written};

#[test]
fn long_text_is_cut_into_lines_that_golly_can_read_and_joined_again() {
    let texts = [
        "ode to bob, ".repeat(2000) + "end",
        "é".repeat(9001),
        format!("a{}\\", " ".repeat(12_000)),
    ];
    let comments = texts.iter().cloned().chain(["\\".repeat(4000), "+ not joined".into()]);
    let document =
        Document::new(glider()).with_name(&texts[0]).with_author(&texts[1]).with_comments(comments);
    for format in [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life106] {
        let file = written(&document, format);
        assert!(file.lines().all(|line| line.len() < 5000), "{format}");
        assert_eq!(file.parse::<Document>().unwrap().with_declared_box(None), document, "{format}");
    }
    let art: Document = "!  /\\\n!+--+\nOO\n".parse().unwrap();
    assert_eq!(art.comments(), [" /\\", "+--+"]);
}

#[test]
fn writing_a_file_that_another_program_would_misread_gives_a_warning() {
    let warns = |document: Document, format| {
        let warnings = document.write(std::io::sink(), format).unwrap();
        warnings.iter().any(|warning| warning.kind() == WarningKind::Unportable)
    };
    let (min, max) = (i64::from(i32::MIN), i64::from(i32::MAX));
    for (cells, format, expected) in [
        (&[(max, min)][..], Format::Rle, false),
        (&[(max + 1, 0)], Format::Rle, true),
        (&[(0, min - 1)], Format::Life106, true),
        (&[(min, 0), (max, 0)], Format::Rle, true),
        (&[(max + 1, 0)], Format::Macrocell, false),
        // Golly splits a plaintext row of 20,000 cells or more.
        (&[(0, 0), (19_998, 0)], Format::Plaintext, false),
        (&[(0, 0), (19_999, 0)], Format::Plaintext, true),
    ] {
        assert_eq!(warns(life(cells).into(), format), expected, "{cells:?} as {format}");
    }
    let named = |name| Document::new(glider()).with_name(name);
    assert!(warns(named("p46 gun"), Format::Life106) && !warns(named("gun"), Format::Life106));
    let under = |rule: &str| Document::new(glider().with_rule(rule.parse().unwrap()).unwrap());
    assert!(warns(under("B0/S2"), Format::Macrocell) && !warns(under("B0/S8"), Format::Macrocell));
}

#[test]
fn padding_may_follow_gzip_but_other_data_may_not() {
    let (first, second) = GLIDER.as_bytes().split_at(30);
    let read = |tail: &[u8]| {
        Document::read(&*[gzip(first), vec![0; 3], gzip(second), tail.to_vec()].concat())
    };
    for tail in [&[0; 70_000][..], b"\n", b"\r\n\x1a"] {
        assert_eq!(read(tail).unwrap().pattern(), &glider());
    }
    for tail in [&b"\n3o!"[..], b"\x1f", b"\0\x1f\x8b\x08"] {
        assert!(read(tail).unwrap_err().to_string().contains("gzip"), "{tail:?}");
    }
}

#[test]
fn a_very_long_row_is_written_as_rle_and_reads_back_equal() {
    let cells = (0..200_000).filter(|x| x % 7 != 3).flat_map(|x| [(x - 99, x % 3), (x, 70)]);
    let pattern = life(&Vec::from_iter(cells));
    assert_eq!(written(&pattern.clone().into(), Format::Rle).parse::<Pattern>().unwrap(), pattern);
}

/// Inside a flattened struct or an internally tagged enum, serde reports a binary format such as
/// MessagePack as human-readable. The values were still written in their binary form.
#[test]
fn binary_values_deserialize_inside_flattened_structs_and_tagged_enums() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Plain<T> {
        value: T,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Flat<T> {
        #[serde(flatten)]
        inner: T,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged<T> {
        Only { value: T },
    }
    fn assert_round_trips<T: Debug + PartialEq + Serialize + DeserializeOwned>(value: T) {
        for bytes in [rmp_serde::to_vec(&value), rmp_serde::to_vec_named(&value)] {
            assert_eq!(rmp_serde::from_slice::<T>(&bytes.unwrap()).unwrap(), value);
        }
    }
    let document = Document::new(glider()).with_name("Glider").with_declared_box(Rect::ALL);
    let map = Map::from_rows(["XXO", "OOO", "XOO"]).unwrap();
    let all = (glider(), Point::new(i64::MIN, -1), Rect::ALL, document.clone(), map.clone());
    assert_round_trips(Flat { inner: Plain { value: all.clone() } });
    assert_round_trips(Tagged::Only { value: all });
    assert_round_trips((Flat { inner: document }, Flat { inner: Rect::ALL }, Flat { inner: map }));
}
