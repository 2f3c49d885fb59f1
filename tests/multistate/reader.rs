//! Tests of how `Reader` determines a file's rule: from the file, from the caller, or from a rule
//! table in the file or in a folder.

use std::fs;
use std::io::{self, Read};

use sparselife::{Document, ErrorKind, Format, Pattern, Reader, Remedy};

use crate::model::{FAMILIES, States};
use crate::{DRIFT, advanced, cells, pattern, rule};

/// A reader that returns one byte at a time and cannot seek, like a slow pipe.
struct Pipe<'a>(&'a [u8]);

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

/// Returns the bytes of `pattern` as a file in `format`.
fn written(pattern: &Pattern, format: Format) -> Vec<u8> {
    let mut file = Vec::new();
    Document::new(pattern).write(&mut file, format).unwrap();
    file
}

#[test]
fn every_family_can_be_read_from_a_stream_that_cannot_seek() {
    let drift = pattern("Drift", &format!("A!\n{DRIFT}")).rule();
    for rule in FAMILIES.map(rule).into_iter().chain([drift]) {
        let cells = [((-1, 2), 1), ((30, 9), (rule.states() - 1) as u8)];
        let expected = Pattern::from_states(rule, cells).unwrap().with_generation(7);
        for format in [Format::Rle, Format::Macrocell, Format::Json] {
            let read = Reader::new().read(Pipe(&written(&expected, format))).unwrap();
            assert_eq!((read.pattern(), read.format()), (&expected, Some(format)));
        }
    }
}

#[test]
fn the_readers_rule_acts_like_with_rule_in_every_format() {
    let marked = pattern("LifeHistory", "ABC$DEF!");
    for format in [Format::Rle, Format::Macrocell, Format::Json] {
        let file = written(&marked, format);
        for reader in [|text| Reader::new().rule(rule(text)), |text| Reader::new().rule_named(text)]
        {
            let read = |text: &'static str| reader(text).read(&file[..]).map(Pattern::from);
            assert_eq!(read("B36/S23").unwrap(), pattern("B36/S23", "obo$bo!"), "{format}");
            assert_eq!(read("/2/7").unwrap(), pattern("/2/7", "ABC$DEF!"), "{format}");
            assert!(read("WireWorld").unwrap_err().to_string().contains("state"), "{format}");
        }
    }
    let wire = written(&pattern("WireWorld", "ABC!"), Format::Rle);
    assert!(Reader::new().rule(rule("Life")).read(&wire[..]).is_err());
}

#[test]
fn a_named_rule_may_be_a_table_in_the_file() {
    let drift = pattern("Drift", &format!("A!\n{DRIFT}"));
    let files =
        [Format::Rle, Format::Macrocell, Format::Json].map(|format| written(&drift, format));
    let unnamed = format!("x = 1, y = 1, rule = Lost\nA!\n{DRIFT}").into_bytes();
    for file in files.into_iter().chain([unnamed]) {
        let read = Reader::new().rule_named("Drift:T9").read(Pipe(&file)).unwrap();
        assert_eq!(read.pattern().rule(), drift.rule().on_torus(9, 9).unwrap());
        assert_eq!(cells(&advanced(read.pattern(), 1)), States::from([((0, 0), 29)]));
        let missing = Reader::new().rule_named("Other").read(&file[..]).unwrap_err();
        assert_eq!(missing.remedy(), Some(Remedy::RuleFolder), "{missing}");
    }
}

#[test]
fn opening_a_path_finds_a_table_beside_it_and_a_reader_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cell.rle");
    fs::write(&path, "x = 1, y = 1, rule = Drift\nA!").unwrap();
    fs::write(folder.path().join("Drift.rule"), DRIFT).unwrap();
    assert_eq!(advanced(Document::open(&path).unwrap().pattern(), 1).state((0, 0)), 29);
    assert_eq!(Pattern::open(&path).unwrap().rule().states(), 30);
    for unfound in [Reader::new().open(&path), Document::read(fs::File::open(&path).unwrap())] {
        let error = unfound.unwrap_err();
        assert_eq!(
            (error.kind(), error.remedy()),
            (ErrorKind::Unsupported, Some(Remedy::RuleFolder))
        );
    }
}

#[test]
fn an_mcell_board_supplies_the_grid_that_a_multistate_b0_rule_needs() {
    let rule = "#MCell 4.20\n#GAME Larger than Life\n#RULE R2,C3,M0,S2..3,B0..1,NM\n";
    let (board, cells) = ("#BOARD 8x8\n#WRAP 1\n", "#L 3A\n");
    for text in [[rule, board, cells].concat(), [rule, cells, board].concat()] {
        let pattern: Pattern = text.parse().unwrap();
        assert_eq!(pattern.rule().to_string(), "R2,C3,M0,S2..3,B0..1,NM:T8,8");
        assert_eq!(pattern.population(), 3);
    }
}

#[test]
fn dropping_a_boundary_is_warned_of_and_only_a_two_state_rule_drops_markings() {
    let read = |cells: &str, name: &str| {
        let text = format!("x = 3, y = 1, rule = LifeHistory\n{cells}!");
        Reader::new().rule_named(name).read(text.as_bytes())
    };
    assert_eq!(read("ABC", "Life").unwrap().warnings(), []);
    let document = read("ABF", "Life").unwrap();
    assert!(document.warnings()[0].to_string().contains("boundary"));
    assert_eq!(read("ABC", "R2,C0,M1,S4..9,B3..4,NM").unwrap_err().kind(), ErrorKind::OutOfRange);
}
