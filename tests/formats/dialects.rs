//! Tests that the reader accepts the variations in how files are saved: text encodings, line
//! endings, forum markup, and each format's alternative spellings.

use sparselife::{Coordinate, Count, Document, Format, Pattern, Rect, WarningKind};

use crate::forms::SampleFile;
use crate::{GLIDER, glider, gzip, life};

/// Encodes `text` as UTF-16, in the byte order of `to_bytes`.
fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// Encodes `text` as UTF-32, in the byte order of `to_bytes`.
fn utf32(text: &str, to_bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    text.chars().map(u32::from).flat_map(to_bytes).collect()
}

#[test]
fn every_sample_reads_the_same_in_any_encoding_line_ending_and_wrapper() {
    for sample in SampleFile::all().iter().filter(|sample| sample.refuse.is_none()) {
        let Ok(text) = std::fs::read_to_string(sample.path()) else { continue };
        let text = text.replace("\r\n", "\n").replace(['\u{feff}'], "");
        let text = text.replace("[code]", "").replace("[/code]", "");
        let marked = format!("\u{feff}{text}");
        let expected = Document::open(sample.path()).unwrap();
        let variants: [(&str, Vec<u8>); 15] = [
            ("CR", text.replace('\n', "\r").into()),
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("no last line end", text.trim_end().into()),
            ("indent", format!("\t {}", text.replace('\n', "\n\t ")).into()),
            ("no-break spaces", text.replace('\n', "\u{a0} \n").into()),
            ("blank lines around", format!("\n \n{text}\n\n").into()),
            ("DOS end mark", format!("{text}\u{1a}").into()),
            ("code tags", format!("[CODE]{}[/CODE] Enjoy!", text.trim_end()).into()),
            ("code fence", format!("```life\n{text}\n```\n").into()),
            ("forum caption", format!("Code: Select all\n\n{text}").into()),
            ("UTF-8 mark", marked.clone().into()),
            ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
            ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
            ("gzip of UTF-16", gzip(&utf16(&marked, u16::to_le_bytes))),
            ("gzip in parts", text.as_bytes().chunks(7).flat_map(gzip).collect()),
        ];
        for (variant, bytes) in variants {
            let read = Document::read(&bytes[..]).map_err(|error| error.to_string());
            assert_eq!(read.as_ref(), Ok(&expected), "{} with {variant}", sample.file);
        }
    }
}

#[test]
fn utf32_and_utf16_without_a_byte_order_mark_are_rejected_with_advice() {
    for text in [GLIDER, "#N Glider\nbo$2bo$3o!", ".O\n..O\nOOO"] {
        let marked = format!("\u{feff}{text}");
        for bytes in [
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            utf32(&marked, u32::to_le_bytes),
            utf32(&marked, u32::to_be_bytes),
        ] {
            let error = Document::read(&bytes[..]).unwrap_err();
            assert!(error.to_string().contains("save it as UTF-8"), "{text}: {error}");
        }
    }
}

#[test]
fn line_ends_that_were_converted_twice_add_no_dead_rows() {
    let read = |text: &str| text.replace('\n', "\r\r\n").parse::<Pattern>();
    for text in ["x = 3, y = 3\nbo$\n2bo$3o!", "0 1 0\n0 0 1\n1 1 1\n", "1 0\n2 1\n0 2\n1 2\n2 2"] {
        assert_eq!(read(text).unwrap(), glider(), "{text}");
    }
    for text in ["OO\nOO", "! a\n2O\n2O\n"] {
        assert!(read(text).unwrap_err().to_string().contains("line endings"), "{text}");
    }
}

#[test]
fn each_unusual_spelling_of_a_glider_gives_its_cells_and_format() {
    for (text, format) in [
        ("X=3 Y=3 Rule=b3/s23,\nbo$2bo$3o!", Format::Rle),
        ("x\u{a0}=\u{a0}3,\u{a0}y = 3\nbo$\u{a0}2bo$3o!", Format::Rle),
        ("#r 23/3\nx = 3, y = 3, rule = B3/S23\nbo$2 bo$3\no!", Format::Rle),
        ("x = 3, y = 3\nbo$\n  #C between rows!\n2bo$3o$!", Format::Rle),
        (".o$..o$ooo!", Format::Rle),
        (".o\n..o\nooo", Format::Plaintext),
        ("!\n.*.\n..*\n!aside\n***\n", Format::Plaintext),
        ("#C a picture\n.O\n..O\nOOO", Format::Plaintext),
        ("#######\n.O\n..O\nOOO", Format::Plaintext),
        ("#P 0 0\n.*\n..*\n#P 0 2\n***", Format::Life105),
        (
            "#life 1.05\n#P 1 0\n*\n\n.*\n#P -70 2\n......................................................................***",
            Format::Life105,
        ),
        ("#C saved\n#Life 1.06\n+1 0\n 2\t1\n0,2\n1, 2\n2  2", Format::Life106),
        ("#MCell 4.20\n#RULE 23\n#RULE /3\n#L .A$2\n#L .A$3A", Format::MCell),
        ("xq4_456", Format::Apgcode),
        ("[M2]\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2", Format::Macrocell),
    ] {
        let document: Document = text.parse().unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!((document.pattern(), document.format()), (&glider(), Some(format)), "{text}");
    }
    let marked: Pattern =
        "#MCell 4.20\n#GAME Special\n#GOLLY LifeHistory\n#L BC$2.A$3A".parse().unwrap();
    assert_eq!(marked, "x = 3, y = 3, rule = LifeHistory\nBC$2.A$3A!".parse().unwrap());
}

#[test]
fn an_apgcode_may_have_runs_of_empty_columns_and_several_strips() {
    // `w` is 2 empty columns, `x` is 3 and `ya` is 14. Each `z` starts the next strip of 5 rows.
    let cells = [(0, 0), (3, 0), (7, 0), (22, 4), (0, 10)];
    assert_eq!("xp2_1w1x1yagzz1".parse::<Pattern>().unwrap(), life(&cells));
}

/// The expected positions are those at which Golly places the cells.
#[test]
fn small_macrocell_roots_and_mcell_boards_are_placed_as_in_golly() {
    assert_eq!("[M2]\n*$".parse::<Pattern>().unwrap(), life(&[(-4, -3)]));
    assert_eq!("[M2]\n1 1 0 0 1".parse::<Pattern>().unwrap(), life(&[(-1, 0), (0, 1)]));
    let board: Pattern = "#MCell 4.20\n#BOARD 20x10\n#L 2$4.AA$3.AA$4.A".parse().unwrap();
    assert_eq!(board.bounds(), Some(Rect::new(2, 1, 3, 3).unwrap().into()));
    assert_eq!(board.rule().to_string(), "B3/S23:P20,10");
}

#[test]
fn a_cxrle_position_applies_wherever_its_line_is() {
    let moved = glider().translate(-9, 4).unwrap().with_generation(7);
    for text in [
        "#CXRLE Gen = 7 Pos = -9, 4\nbo$2bo$3o!",
        "#N Late\nx = 3, y = 3\n#CXRLE Pos=-9,4 Gen=7\nbo$2bo$3o!",
        "x = 3, y = 3\nbo$\n#CXRLE Pos=-9,4\n#CXRLE Gen=7\n2bo$3o!",
        "#CXRLE Pos=-9,4 Gen=7\n#R 100 100\nbo$2bo$3o!",
    ] {
        assert_eq!(text.parse::<Pattern>().unwrap(), moved, "{text}");
    }
}

#[test]
fn a_setting_needs_no_space_after_its_tag() {
    for (tight, usual) in [
        (
            "#Life 1.05\n#R23/36\n#P-10 -10\n**\n**\n#P10 10\n***",
            "#Life 1.05\n#R 23/36\n#P -10 -10\n**\n**\n#P 10 10\n***",
        ),
        ("#Life 1.06\n#RHighLife\n0 0", "#Life 1.06\n#R 23/36\n0 0"),
        ("#r23/36\n#R-3,4\no!", "#r 23/36\n#R -3 4\no!"),
        ("#Rule B36/S23\n#CXRLEPos=1,2\no!", "#r 23/36\n#P 1 2\no!"),
        ("#Rule: b36s23\no!", "#r 23/36\no!"),
        ("[M2]\n#RB36/S23\n#G100\n*$", "[M2]\n#R B36/S23\n#G 100\n*$"),
        (
            "#MCell 4\n#RULE23/36\n#BOARD8x8\n#LA$\n#L.A",
            "#MCell 4\n#RULE 23/36\n#BOARD 8x8\n#L A$.A",
        ),
    ] {
        assert_eq!(tight.parse::<Document>().unwrap(), usual.parse().unwrap(), "{tight}");
    }
}

#[test]
fn prose_that_starts_like_a_setting_is_a_comment() {
    let prose =
        ["Rule found by chance", "Rules", "Rule 30", "Pattern", "P30 gun", "Ref:a/1", "Gun"];
    for (start, cells) in [("", "o!"), ("#Life 1.05\n", "*"), ("[M2]\n", "*$")] {
        let plain: Document = format!("{start}{cells}").parse().unwrap();
        for line in prose {
            let document: Document = format!("{start}#{line}\n{cells}").parse().unwrap();
            assert_eq!(document, plain.clone().with_comments([line]));
        }
    }
}

#[test]
fn positions_and_generations_may_exceed_i64() {
    let far = Count::power_of_two(200);
    let pattern: Pattern = format!("#CXRLE Pos={far},-{far} Gen={far}\no!").parse().unwrap();
    let bounds = pattern.bounds().unwrap();
    let distance = Coordinate::from(far.clone());
    assert_eq!((bounds.x, bounds.y, pattern.generation()), (distance.clone(), -distance, far));
    let straddling: Pattern = format!("#CXRLE Pos={},0\n3o!", i64::MAX).parse().unwrap();
    assert_eq!(straddling.bounds().unwrap().right(), i128::from(i64::MAX) + 2);
}

#[test]
fn the_name_author_comments_and_declared_box_are_kept() {
    let document: Document = GLIDER.parse().unwrap();
    assert_eq!(document.name(), Some("Glider"));
    assert_eq!(document.comments(), ["Heads south-east."]);
    let document = Document::read(&b"#OJos\xe9\n#C   art\n#P 2 3\nx = 9, y = 8\no!"[..]).unwrap();
    assert_eq!((document.author(), &*document.comments()[0]), (Some("Jos\u{e9}"), "  art"));
    assert_eq!(document.declared_box(), Rect::new(2, 3, 9, 8).ok());
}

#[test]
fn harmless_flaws_cause_warnings_and_not_errors() {
    for (text, kinds) in [
        (GLIDER, &[][..]),
        ("x = 0, y = 0\nbo$2bo$3o!", &[]),
        ("x = 2, y = 3\nbo$2bo$3o!", &[WarningKind::WrongSize]),
        ("x = 3, y = 9\nbo$2bo$3o!", &[][..]),
        ("x = 9, y = 2\nbo$2bo$3o!", &[WarningKind::WrongSize]),
        ("x = 3, y = 3\nbo$2bo$3o", &[WarningKind::MissingEnd]),
        ("x = 3, y = 3\n3o$o$o\n", &[WarningKind::MissingEnd]),
        ("bo$2bo$3o! period = 4", &[]),
        ("bo$2bo$3o!\n2o$2o!", &[WarningKind::Ignored]),
        ("bo$2bo$3o", &[WarningKind::MissingEnd]),
        ("x = 0, y = 0\nbo$2bo$3o", &[WarningKind::MissingEnd]),
        ("bob$2bo$2ob\n", &[WarningKind::MissingEnd]),
        ("x = 3, y = 3\nbob$2bo$2ob", &[WarningKind::MissingEnd]),
        ("[code]o![/code] Enjoy!", &[]),
        ("[code]o![/code] and [CODE]2o![/CODE]", &[WarningKind::Ignored]),
        (&format!("```\nO\n```{}```\nOO\n```", " ".repeat(9000)), &[WarningKind::Ignored]),
        ("#C aside\n{\"leaves\": [], \"levels\": []}", &[WarningKind::Ignored]),
        ("[M2] (golly 3.3)\n#R B3/S23\n", &[WarningKind::MissingEnd]),
        ("#CXRLE A=1 B=2\nbo$2bo$3o! more", &[WarningKind::Ignored]),
        ("x = 1, y = 1, rule = B36/S23History:T8,8\nC!", &[]),
        ("[M2]\n#FRAMES 2 0 2^0\n*$\n4 1 0 0 0\n#FRAME 0 2\n4 0 1 0 0", &[WarningKind::Ignored]),
    ] {
        let document: Document = text.parse().unwrap();
        assert_eq!(
            document.warnings().iter().map(|warning| warning.kind()).collect::<Vec<_>>(),
            kinds,
            "{text}"
        );
    }
}

#[test]
fn a_blank_line_in_a_table_does_not_make_it_another_rule() {
    let table =
        "#@ @RULE A\n#@ @TABLE\n#@ n_states:3\n#@ neighborhood:oneDimensional\n#@ 1,0,0,2\n";
    let read = |table: &str| format!("[M2]\n#R A\n{table}1 0 0 0 1").parse::<Pattern>().unwrap();
    assert_eq!(read(&table.replace("\n#@ n_", "\n#@ \n#@ n_")), read(table));
}
