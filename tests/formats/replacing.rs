//! Tests that saving loses no data. A save must not overwrite a file that holds more than the
//! library reads from it, such as a second pattern, and must not write a file that would reopen
//! under another rule.

use std::fs;

use sparselife::capture::Map;
use sparselife::{Document, ErrorKind, Format, Pattern, WarningKind, check_writable};
use tempfile::tempdir;

use crate::glider;

/// A macrocell file with three frames of a glider, at generations 0, 4 and 8. bgolly 3.3, Golly's
/// command-line program, saves it with `--timeline -m 8 -i 4`.
const TIMELINE: &str = "[M2] (golly 3.3)\n#R B3/S23\n#G 8\n#FRAMES 3 0 2^2\n\
    $$$$$$$.*$\n..*$***$\n4 0 1 0 2\n#FRAME 0 3\n..*$...*$.***$\n4 0 0 0 4\n#FRAME 1 5\n\
    $...*$....*$..***$\n4 0 0 0 6\n#FRAME 2 7\n";

#[test]
fn a_file_with_content_that_reading_skips_is_not_overwritten() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.rle");
    fs::write(folder.path().join("Mine.table"), "n_states:3\nneighborhood:oneDimensional").unwrap();
    let long_tail = format!("o!\n{}", "a".repeat(17 << 20));
    for text in [
        "#N Bar\nx = 3, y = 1\n3o!\n\n#N Tub\nx = 3, y = 3\nbo$obo$bo!\n",
        "x = 1, y = 1, rule = Mine\nB!\nx = 1, y = 1, rule = Mine\nA!\n",
        "3o!\n#C A block.\n2o$2o!\n",
        "3o! 2o$2o!",
        "3o!\nx = 1, y = 1, rule = Later\nA!\n@RULE Later\n@TABLE\nn_states:3\n",
        "3o!\n[M2] (golly 3.3)\n*$\n4 1 0 0 0\n",
        "[code]3o![/code] and [code]2o$2o![/code]",
        "x = 1, y = 1, rule = B3/S23\no!\n@RULE Other\n@TABLE\nn_states:3\n",
        "x = 1, y = 1, rule = WireWorld\nA!\n@RULE WireWorld\n@COLORS\n1 9 9 9\n",
        "x = 1, y = 1, color = 7\no!",
        "#C An aside.\n{\"leaves\": [], \"levels\": []}",
        TIMELINE,
        &long_tail,
    ] {
        fs::write(&path, text).unwrap();
        let document = Document::open(&path).unwrap();
        let errors = [
            document.save(&path).unwrap_err(),
            glider().save(&path).unwrap_err(),
            Map::from_rows(["XO"]).unwrap().save(&path).unwrap_err(),
            check_writable(&path).unwrap_err(),
        ];
        for error in errors {
            assert_eq!((error.kind(), error.path()), (ErrorKind::Invalid, Some(&*path)), "{error}");
        }
        assert!(fs::read_to_string(&path).unwrap() == text, "{text:.80}");
    }
}

#[test]
fn a_file_with_at_most_one_pattern_is_overwritten() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.rle");
    for text in [
        "",
        "Some prose.",
        "#N Bar!\nx = 3, y = 1, rule = Lost\n3o\n#C Wow!\n!\nThanks, BOB!",
        "3o$",
    ] {
        fs::write(&path, text).unwrap();
        glider().save(&path).unwrap();
        assert_eq!(Pattern::open(&path).unwrap().population(), 5);
    }
}

#[test]
fn text_after_the_cells_is_kept_as_comments() {
    let text = "#N Bar\n3o! period = 2\n#C Found in 1970.\n\n#R is not a rule here\nIt costs $5!\n";
    let document: Document = text.parse().unwrap();
    assert_eq!(
        document.comments(),
        ["period = 2", "Found in 1970.", "#R is not a rule here", "It costs $5!"]
    );
    assert_eq!(document.warnings(), []);

    let first: Document =
        "3o!\n#C Mine.\n#N Tub\n#C The tub's.\nx = 3, y = 3\nbo$obo$bo!".parse().unwrap();
    assert_eq!((first.name(), first.comments()), (None, &["Mine.".to_owned()][..]));
    assert!(first.warnings()[0].to_string().contains("line 5: another pattern"));
}

#[test]
fn a_file_is_not_overwritten_in_a_format_that_would_lose_part_of_it() {
    let folder = tempdir().unwrap();
    for (name, text, lost) in [
        ("a.csv", "# Drawn on Monday.\n0,1,0\n1,1,1\n", "comments"),
        ("a.csv", "4,5\n5,5\n6,5\n", "a position"),
        ("a.csv", "#CXRLE Pos=4,5\nx = 3, y = 1\n3o!", "a position"),
        ("a.array", "#CXRLE Gen=7\nx = 3, y = 1\n3o!", "a generation"),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        let error = Document::open(&path).unwrap().save(&path).unwrap_err();
        assert!(error.to_string().contains(lost), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    let moved = Document::new("#P 4 5\n3o!".parse::<Pattern>().unwrap().with_generation(7))
        .with_name("Bar");
    for name in ["b.csv", "b.cells", "b.lif", "b.array"] {
        for _ in 0..2 {
            moved.save(folder.path().join(name)).unwrap();
        }
    }
}

#[test]
fn a_file_that_would_open_under_another_rule_is_not_saved() {
    let folder = tempdir().unwrap();
    let document: Document = "x = 3, y = 1, rule = B36/S23\n3o!".parse().unwrap();
    for (name, format) in [("a.csv", Format::Csv), ("a.array", Format::Array)] {
        let path = folder.path().join(name);
        assert_eq!(document.save(&path).unwrap_err().kind(), ErrorKind::Unsupported);
        assert!(!path.exists());
        assert_eq!(document.write(Vec::new(), format).unwrap()[0].kind(), WarningKind::LostRule);
    }
}

#[test]
fn a_timeline_gives_the_frame_of_its_generation() {
    // A glider moves one cell down and right in four generations.
    for (generation, corner) in [(0, 0), (4, 1), (8, 2)] {
        let frame: Pattern = TIMELINE.replace("#G 8", &format!("#G {generation}")).parse().unwrap();
        let expected = "bo$2bo$3o!".parse::<Pattern>().unwrap().translate(corner, corner).unwrap();
        assert_eq!(frame, expected.with_generation(generation));
    }
    assert!(TIMELINE.replace("4 0 0 0 6\n", "").parse::<Pattern>().is_err());
}

#[test]
fn an_rle_with_a_cxrle_line_that_ends_within_its_last_row_is_rejected() {
    // Programs write `#CXRLE` lines, so a short last row with no `!` means that the file was cut
    // off.
    assert!("#CXRLE Pos=0,0\nx = 3, y = 2\n3o$o\n".parse::<Pattern>().is_err());
    assert!("#CXRLE Pos=0,0\nx = 3, y = 2\no$3o\n".parse::<Pattern>().is_ok());
}
