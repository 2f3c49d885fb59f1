//! Tests of reading and writing map files: the notations that are accepted, the errors for broken
//! files, the limits, and compatibility with the files of earlier releases.
//!
//! A map is a box in which each cell has the *mark* X or O. It is the input of
//! `sparselife::capture`.

use std::io::{self, Read};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sparselife::capture::{Map, MapFormat, Mark};
use sparselife::{ErrorKind, Limit, Limits, Point, WarningKind};

use crate::rect;

/// Different ways to write the map that [`yard`] returns. Some tests pick one by its index: 0 to 6
/// are text and CSV, 7 and 8 are arrays, 9 and 10 are sparse JSON, and 11 and 12 are RLE.
const SPELLINGS: [&str; 13] = [
    "XXXO\nXOXO\nXXXX",
    "\u{feff}\n\nxxxo\n \nxoxo\n\nxxxx\n\n",
    "X X X O\r\nX O X O\r\nX X X X\r\n",
    "XXXO\r\r\nXOXO\r\r\nXXXX\r\r\n",
    "X\tX\tX\tO\rX\tO\tX\tO\rX\u{a0}X\tX\tX",
    "X, X, X, O,\nX, O, X, O,\nX, X, X, X,\n,,,,\n",
    ";\"X\";\"X\";\"X\";\"O\"\n;X;O;X;O\n;X;X;X;X\n",
    r#"[["X","X","X","O"],["X","O","X","O"],["x","x","x","x"]]"#,
    r#" ["XXXO", "XOXO", "XXXX"] "#,
    r#"{"cells": [[1, "1"], [3, 0], [3, 1], [3, 1]], "background": "x",
        "bounds": {"x": "0", "y": 0, "width": "4", "height": 3}}"#,
    r#"{"bounds": {"x": 0, "y": 0, "width": 4, "height": 3}, "background": "X", "rects": null,
        "cells": [[1, 1], [3, 0], [3, 1]]}"#,
    "x = 4, y = 3\n3o$obo$4o!",
    "#N Yard\n#C XOX\nx=4,y=3,rule=B36/S23\r\n3ob$\r\nobob$4o!\r\n",
];

/// Returns the small map that most of these tests read and write.
fn yard() -> Map {
    Map::from_rows(["XXXO", "XOXO", "XXXX"]).unwrap()
}

/// Returns the bytes of `map` when it is written in `format`.
fn written(map: &Map, format: MapFormat) -> Vec<u8> {
    let mut file = Vec::new();
    map.write(&mut file, format).unwrap();
    file
}

#[test]
fn every_spelling_gives_the_same_map() {
    for text in SPELLINGS {
        assert_eq!(text.parse::<Map>().unwrap(), yard(), "{text:?}");
    }
    let utf16: Vec<u8> = SPELLINGS[1].encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Map::read(&utf16[..]).unwrap(), yard());
}

#[test]
fn a_map_may_be_in_a_code_block_and_have_a_version() {
    let versioned = SPELLINGS[9].replacen('{', r#"{"version": "1", "#, 1);
    for text in SPELLINGS.into_iter().chain([&*versioned]) {
        for wrapped in [format!("```text\n{text}\n```\n"), format!("[code]{text}[/code] Enjoy!")] {
            assert_eq!(wrapped.parse::<Map>().unwrap(), yard(), "{wrapped:?}");
        }
    }
}

#[test]
fn every_format_but_json_and_rle_warns_that_it_loses_the_position() {
    let map = Map::new(rect(0, -7, 2, 2), Mark::X);
    let folder = tempfile::tempdir().unwrap();
    for &format in MapFormat::ALL {
        let losses = map.write(io::sink(), format).unwrap();
        let kinds: Vec<_> = losses.iter().map(|loss| loss.kind()).collect();
        let expected = (!matches!(format, MapFormat::Json | MapFormat::Rle))
            .then_some(WarningKind::LostPosition);
        assert_eq!(kinds, expected.as_slice());
        assert_eq!(
            map.save_with(folder.path().join("map"), format, &Limits::new()).unwrap(),
            losses
        );
        assert_eq!(yard().write(io::sink(), format).unwrap(), []);
    }
}

#[test]
fn a_map_may_have_a_label_a_title_or_marks_of_its_own() {
    for text in [
        "Room X\n# X is a wall\nXXXO\nXOXO\nXXXX",
        "vector<string> b = {\"XXXO\", \"XOXO\", \"XXXX\"};",
        "Input: board = [[X,X,X,O],[X,O,X,O],[X,X,X,X]]\nOutput: [[X]]",
        "{\"board\": [\"XXXO\", \"XOXO\", \"XXXX\"]}",
    ] {
        assert_eq!(text.parse::<Map>().unwrap(), yard(), "{text}");
    }
    let read = |text: &str, x, o| Map::read_with_marks(text.as_bytes(), x, o, &Limits::new());
    for (text, x, o) in [
        ("[[0,0,0,1],[0,1,0,1],[0,0,0,0]]", '0', '1'),
        ("###.\n#.#.\n####", '#', '.'),
        ("### \n# # \n####", '#', ' '),
        ("OOOX\nOXOX\nOOOO", 'O', 'X'),
    ] {
        assert_eq!(read(text, x, o).unwrap(), yard(), "{text}");
    }
    assert_eq!(read(SPELLINGS[11], '1', '0').unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(read("XO", 'X', 'X').unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(read("#S##\n#..#\n####", '#', '.').unwrap_err().line(), Some(1));
    assert_eq!(read("#######\n#     #\n# S E #\n#######", '#', ' ').unwrap_err().line(), Some(3));
    assert_eq!(read("wlw\nWWW", 'W', 'L').unwrap_err().line(), Some(1));
    assert_eq!(read("10 1\n1 1 1", '1', '0').unwrap_err().kind(), ErrorKind::Parse);
}

#[test]
fn long_rows_may_mix_capitals_and_small_letters() {
    let rows: Vec<String> = (0..400usize)
        .map(|y| (0..333).map(|x| if (x * x + 3 * y) % 7 < 3 { 'X' } else { 'o' }).collect())
        .collect();
    let typed = rows.iter().enumerate().map(|(y, row)| {
        let (left, right) = row.split_at(y % 333);
        format!("{left}{}\r\n", right.to_uppercase())
    });
    let map: Map = typed.collect::<String>().parse().unwrap();
    let text = String::from_utf8(written(&map, MapFormat::Text)).unwrap();
    assert_eq!(text, rows.join("\n").to_uppercase() + "\n");
}

#[test]
fn broken_files_are_rejected_with_their_line_column_and_cause() {
    // Returns the sparse JSON of a 4x4 map, with `rest` as its other fields.
    let sparse = |rest: &str| {
        format!(r#"{{"bounds": {{"x": 0, "y": 0, "width": 4, "height": 4}},{}{rest}}}"#, '\n')
    };
    let far_stray = "X".repeat(200) + "\n" + &"O".repeat(150) + "?";
    for (text, message) in [
        ("XXX\nXO\nXXX\n", "line 2, column 3: row 2 has 2 marks, but the first row has 3"),
        ("\nX X X\nX ? X\n", "line 3, column 3: stray mark '?'"),
        (&far_stray, "line 2, column 151: stray mark '?'"),
        ("0XX\nXXX", "line 1, column 1: stray mark '0': a map holds only X and O; did you mean"),
        ("XX\nX\u{41e}", "U+041E"),
        ("###\n#O#\n###", "stray mark '#': a map holds only X and O, unless other marks are named"),
        ("XXAB\nXOXO\nXXXX", "line 1, column 1: \"XXAB\" is ambiguous"),
        ("WWWW\nXOOX\nXXXX", "line 1, column 1: stray mark 'W'"),
        ("WGGW\nXOOX\nXXXX", "line 1, column 1: \"WGGW\" is ambiguous"),
        ("W,G,W\nX,O,X", "line 1, column 1: stray mark 'W'"),
        ("East wing\n~~~~\nXOOX\nXXXX", "line 2, column 1: \"~~~~\" is ambiguous"),
        ("####\nXOOX\nXXXX", "line 1, column 1: stray mark '#'"),
        ("XXXX\nXOOX\n####", "line 3, column 1: stray mark '#'"),
        ("XXX\nXOX\n\nXXX\nXOX", "line 3, column 1: this blank line is ambiguous"),
        ("# One\nXXX\nXOX\n# Two\nXXX\nXOX", "line 4, column 1: this comment separates the rows"),
        ("XXXX\n!XOX\nXXXX", "line 2, column 1: \"!XOX\" is ambiguous"),
        ("////\nXOOX\nXXXX", "line 1, column 1: \"////\" is ambiguous"),
        ("XXXX\n#OOX\nXXXX", "line 2, column 1: stray mark '#'"),
        ("X X X\n# O X\nX X X", "line 2, column 1: \"# O X\" is ambiguous"),
        ("Wgwg\nXOOX\nXXXX", "line 1, column 1: \"Wgwg\" is ambiguous"),
        ("water,grass,water\nX,O,X", "line 1, column 1: \"water,grass,water\" is ambiguous"),
        ("XXX\nXOX\n# the second\nXXX", "line 3, column 1: this comment separates the rows"),
        ("XXX XXX\nXOX XOX", "line 1, column 1: expected one mark for each cell"),
        ("Dear all,\nhere is no map.", "line 1, column 1: no map found"),
        ("X,,O\nX,O,", "line 1, column 3: this cell is empty"),
        ("X,O,\n,X,O", "line 2, column 2: the indents are ambiguous"),
        ("X,O\n,\nO,X", "line 2, column 1: this row has only empty cells"),
        (" \n", "no bounding box"),
        ("```\nXO\n```\n```\nOX\n```", "a second block"),
        ("```\nXO\nX?\n```", "line 3, column 2: stray mark '?'"),
        ("[]", "no bounding box"),
        ("3o$obo$3o!", "no bounding box"),
        ("x = 2, y = 2\n3o!", "outside the box"),
        ("[\"XX\",\n\"X\"]", "row 2 has 1 mark,"),
        (r#"[["X", 0]]"#, "the letter O for the digit 0"),
        (r#"[["X","O"],["XO"]]"#, "line 1, column 12: expected one mark for each cell"),
        (r#"{"background": "O", "cells": [[1, 1]]}"#, "no bounding box"),
        (&sparse(r#""cells": []"#), "no `background`"),
        (&sparse(r#""background": "O", "cells": [[4, 1]]"#), "the cell (4, 1) is outside the box"),
        (&sparse(r#""background": "O", "cell": [[1, 1]]"#), "unknown field `cell`"),
        (&sparse(r#""cells": [], "cells": []"#), "duplicate field `cells`"),
        (&sparse(r#""layers": 3, "version": 2"#), "format version 2"),
        (&"[".repeat(100_000), "unexpected character '['"),
    ] {
        let error = text.parse::<Map>().unwrap_err().to_string();
        assert!(error.contains(message), "{text:.80}: {error}");
    }
}

#[test]
fn each_limit_is_exact_and_is_named_by_the_error_kind() {
    // Each case has the text, a limit, and the lowest value of that limit at which the text is
    // read.
    for (text, limit, needed) in [
        (SPELLINGS[0], Limit::Cells, 12),
        (SPELLINGS[7], Limit::Cells, 12),
        (SPELLINGS[9], Limit::Rects, 4),
        (SPELLINGS[0], Limit::Bytes, 14),
        (SPELLINGS[8], Limit::Bytes, 26),
    ] {
        let read = |max| Map::read_with(text.as_bytes(), &Limits::new().with(limit, max));
        assert_eq!(read(needed).unwrap(), yard());
        assert_eq!(read(needed - 1).unwrap_err().kind(), ErrorKind::Limit(limit));
    }
}

#[test]
fn nothing_is_written_if_the_file_would_exceed_the_byte_limit() {
    for &format in MapFormat::ALL {
        let length = written(&yard(), format).len() as u64;
        let mut file = Vec::new();
        let limits = |max| Limits::new().with(Limit::Bytes, max);
        let error = yard().write_with(&mut file, format, &limits(length - 1)).unwrap_err();
        assert_eq!((error.kind(), file.len()), (ErrorKind::Limit(Limit::Bytes), 0));
        yard().write_with(&mut file, format, &limits(length)).unwrap();
    }
}

#[test]
fn endless_input_is_stopped_by_a_limit() {
    let limits = Limits::new().with(Limit::Cells, 1000).with(Limit::Bytes, 1 << 21);
    for (start, byte, limit) in [
        ("", b'X', Limit::Cells),
        ("[\"", b'X', Limit::Cells),
        ("{\"notes\": ", b'[', Limit::Bytes),
    ] {
        let error = Map::read_with(start.as_bytes().chain(io::repeat(byte)), &limits).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit(limit), "{start}");
    }
}

#[test]
fn a_huge_map_can_be_saved_only_as_json() {
    let map = Map::open("patterns/vast-walls.json").unwrap().capture().unwrap().into_map();
    let folder = tempfile::tempdir().unwrap();
    for name in ["out.txt", "out.rle"] {
        let error = map.save(folder.path().join(name)).unwrap_err().to_string();
        assert!(["too large", "limit", ".json"].iter().all(|word| error.contains(word)), "{error}");
    }
    assert_eq!(map.save(folder.path().join("out.gif")).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    map.save(folder.path().join("out.JSON.gz")).unwrap();
    assert_eq!(Map::open(folder.path().join("out.JSON.gz")).unwrap(), map);
}

/// The files in `frozen/` are as version 1 of each format wrote them. Never regenerate them.
#[test]
fn files_of_version_1_are_read_and_still_written() {
    let mut map = Map::new(rect(-1, 2, 4, 3), Mark::X);
    map.try_extend([(0, 3), (2, 2), (2, 3)].map(Point::from)).unwrap();
    let frozen = |name: &str| std::fs::read(format!("tests/capture/frozen/v1.{name}")).unwrap();
    for (name, expected) in [("txt", &yard()), ("json", &map), ("rle", &map)] {
        assert_eq!(&Map::read(&frozen(name)[..]).unwrap(), expected);
        assert_eq!(written(&map, name.parse().unwrap()), frozen(name));
    }
    let mut bytes = frozen("postcard");
    assert_eq!(postcard::from_bytes::<Map>(&bytes).unwrap(), map);
    assert_eq!(postcard::to_allocvec(&map).unwrap(), bytes);
    // The first byte of the binary form is the version.
    bytes[0] = 2;
    assert!(postcard::from_bytes::<Map>(&bytes).is_err());
}

#[test]
fn a_failure_at_any_byte_is_an_io_error() {
    struct FailingReader;
    impl Read for FailingReader {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    for &format in MapFormat::ALL {
        let file = written(&yard(), format);
        for length in 0..file.len() {
            assert_eq!(
                Map::read(file[..length].chain(FailingReader)).unwrap_err().kind(),
                ErrorKind::Io
            );
            let error = yard().write(&mut vec![0; length][..], format).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Io);
        }
    }
}

#[test]
fn a_damaged_file_is_rejected_or_reads_back_equal() {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut pick = |choices: usize| rng.next_u32() as usize % choices;
    let mut accepted = 0;
    for text in SPELLINGS.iter().cycle().take(6000) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..=pick(3) {
            let at = pick(bytes.len());
            let byte = b"XOxob019-$!,[]{}\"\n\r \xc3\xff"[pick(22)];
            bytes.splice(at..at + pick(2), std::iter::repeat_n(byte, pick(3)));
        }
        if let Ok(map) = Map::read(&bytes[..]) {
            let capture = map.capture().unwrap();
            assert_eq!(capture.captured() + capture.open(), map.count(Mark::O));
            assert_eq!(Map::read(&written(&map, MapFormat::Json)[..]).unwrap(), map);
            accepted += 1;
        }
    }
    assert!(accepted > 100, "{accepted}");
}
