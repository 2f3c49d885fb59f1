//! Tests of reading collections: files that hold several patterns, either as RLEs one after another
//! or as a list of apgcodes. An apgcode, such as `xs4_33` for the block, is a short name that
//! encodes an object's cells.
//!
//! Most tests compare a one-line summary of the patterns that were read. [`outline`] describes its
//! notation.

use std::fs;
use std::io::{self, Read};

use proptest::prelude::*;
use sparselife::{
    Document, Entry, ErrorKind, Limit, Limits, Pattern, Reader, Remedy, WarningKind, built_in,
    check_writable,
};

use crate::{glider, gzip};

/// A collection of three named RLEs, with 3, 4 and 5 live cells.
const THREE_RLES: &str = "#N Bar\nx = 3, y = 1, rule = B3/S23\n3o!\n\n\
    #N Tub\n#C Four cells.\nx = 3, y = 3\nbo$obo$bo!\n\
    #N Mover\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n";

/// A rule file with a table of three states, in which a cell of state 2 moves right.
pub(crate) const DRIFT: &str = "@RULE Drift\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0,2,0,2\n2,0,0,0\n";

/// Reads every pattern of `file`.
fn entries(file: impl AsRef<[u8]>) -> Vec<Entry> {
    Reader::new().read_all(file.as_ref()).unwrap().collect()
}

/// Summarizes `entries` in one word each, and asserts that they are numbered from 1.
///
/// A word gives the pattern's population, after its name if it has one, and before its rule if that
/// is not Life. So `Mover=5:B36/S23` is a pattern named Mover, with 5 cells, under B36/S23. `line6`
/// is a pattern with an error on line 6.
pub(crate) fn outline(entries: impl IntoIterator<Item = Entry>) -> String {
    let words = (1..).zip(entries).map(|(number, entry)| {
        assert_eq!(entry.number(), number);
        let name = entry.name().map_or(String::new(), |name| format!("{name}="));
        match entry.document().map(Document::pattern) {
            Ok(pattern) if pattern.rule() == sparselife::Rule::LIFE => {
                format!("{name}{}", pattern.population())
            }
            Ok(pattern) => format!("{name}{}:{}", pattern.population(), pattern.rule()),
            Err(error) => format!("{name}line{}", error.line().unwrap_or(0)),
        }
    });
    Vec::from_iter(words).join(" ")
}

/// Asserts, for each pair, that the text is read as the given [`outline`], and that counting its
/// patterns agrees.
#[track_caller]
fn assert_outlines(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(outline(entries(text)), *expected, "{text:?}");
        let count = Reader::new().read_all(text.as_bytes()).unwrap().count();
        assert_eq!(count, expected.split(' ').count(), "{text:?}");
    }
}

/// A reader that returns one byte at a time, as a slow pipe may.
struct OneByteReader<'a>(&'a [u8]);

impl Read for OneByteReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

#[test]
fn rles_are_read_however_the_file_was_saved() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for file in [
        THREE_RLES.into(),
        THREE_RLES.replace('\n', "\r\n").into(),
        THREE_RLES.replace('\n', "\r").into(),
        THREE_RLES.replace('\n', "\n\n").into(),
        THREE_RLES.replace('\n', " \n\t").into(),
        // Files that lack a final newline, joined by `cat`.
        THREE_RLES.replace("!\n\n", "!").replace("!\n", "!").into(),
        THREE_RLES.replace("#N", "\u{feff}#N").into(),
        format!("[code]\n{THREE_RLES}[/code]").into(),
        utf16(&format!("\u{feff}{THREE_RLES}")),
        gzip(THREE_RLES.as_bytes()),
    ] {
        let expected = "Bar=3 Tub=4 Mover=5:B36/S23";
        assert_eq!(outline(entries(&file)), expected, "{}", String::from_utf8_lossy(&file));
        assert_eq!(outline(Reader::new().read_all(OneByteReader(&file)).unwrap()), expected);
    }
}

#[test]
fn every_pattern_of_a_long_file_is_found() {
    let pattern =
        |length: usize| format!("#N {length}\nx = {length}, y = 1\n{}\n", "o".repeat(length));
    for end in ["!", ""] {
        let text = String::from_iter((1..700).map(|length| pattern(length) + end));
        let expected = Vec::from_iter((1..700).map(|length| format!("{length}={length}")));
        assert_eq!(outline(entries(text)), expected.join(" "));
    }
}

/// Valid and broken fragments of files, from which the next test builds random texts.
const FRAGMENTS: [&str; 24] = [
    "1.",
    "[code]",
    "[/code]",
    "```",
    "\n",
    "\n\n",
    " ",
    "x = 1, y = 1\n",
    "x = 1",
    "o!",
    "2o$",
    "!",
    "#N A\n",
    "#C é",
    "#R 23/36\n",
    "[[",
    "]]",
    "xs4_33",
    "/b36s23",
    "@RULE Drift\n",
    DRIFT,
    ", rule = Drift\n",
    "[M2]\n",
    "Some words",
];

proptest! {
    #![proptest_config(crate::seeded::seeded(256))]

    #[test]
    fn any_text_gives_the_same_patterns_when_streamed_counted_or_picked(fragments in prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 0..30)) {
        let text = fragments.concat();
        let all = entries(&text);
        let expected = outline(entries(&text));
        prop_assert_eq!(outline(Reader::new().read_all(OneByteReader(text.as_bytes())).unwrap()), expected);
        prop_assert_eq!(Reader::new().read_all(text.as_bytes()).unwrap().count(), all.len());
        for entry in all {
            let picked = Reader::new().pick(entry.number()).read(text.as_bytes());
            prop_assert_eq!(picked.ok(), entry.into_document().ok());
        }
    }
}

#[test]
fn rles_need_no_headers() {
    assert_outlines(&[
        ("3o!\n2o$2o!\nbo$2bo$3o!", "3 4 5"),
        ("3o! 2o$2o! o!", "3 4 1"),
        ("3o! a blinker\n2o$\n2o! a block\n", "3 4"),
        ("o!\n!\nb!\n2o $2o!\n", "1 0 0 4"),
        ("#R WireWorld\nA$B!\n2.3C!\nA!\nWOW!", "2:WireWorld 3:WireWorld 1:WireWorld"),
        ("3o!\n3o2b3o\n$o!\n", "3 7"),
        ("#R B36/S23\n3o!\n2o!\n#R B3/S23\no!\no!", "3:B36/S23 2:B36/S23 1 1"),
    ]);
}

#[test]
fn a_broken_pattern_reports_its_line_and_later_patterns_are_still_read() {
    assert_outlines(&[
        ("x = 1, y = 1\no!\n#N Bad\nx = 1, y = 2\no$\n?!\nx = 2, y = 1\n2o!", "1 Bad=line6 2"),
        ("x = 1, y = 1, rule = B9\no!\nx = 2, y = 1\n2o!", "line1 2"),
        ("x = 1, y = 1, rule = Lost\no!\nx = 1, y = 1, rule = Lost\no!\no!", "line1 line3 1"),
        ("x = 3, y = 1\n3o\nx = 2, y = 1\n2o!", "3 2"),
        ("x = 3, y = 3\n3o$\n#N Next\nx = 2, y = 1\n2o!", "line3 Next=2"),
        ("x = 1, y = 1\no!\nx: 1, y = 1, rule = Seeds\no!\nx = 2, y = 1\n2o!", "1 line3 2"),
        ("y = 1, x = 1\no!\nx = 2, y = 1\n2o!", "line1 2"),
        ("3o!\n3?o!\n2o!", "3 line2 2"),
        ("3?o!\n2o!", "line1 2"),
        ("xs4_33\nxs5_33\n12 5\nyl144_1_16_af\nxp2_7", "4 line2 line3 line4 3"),
        ("s4_33\nxp2_7", "line1 3"),
    ]);
}

#[test]
fn a_comment_belongs_to_the_pattern_next_to_it() {
    let bar = "x = 3, y = 1\n3o!";
    let tub = "x = 3, y = 3\nbo$obo$bo!";
    for (text, first, second) in [
        (format!("#C a\n{bar}\n#C b\n{tub}"), "a", "b"),
        (format!("{bar}\n#C a\n\n{tub}\n#C b"), "a", "b"),
        (format!("{bar} a\n{tub} b"), "a", "b"),
        (format!("{bar}\n#C a\n\n#C b\n#N Tub\n{tub}"), "a", "b"),
        (format!("The first\n{bar}\n\nThe second\n\n{tub}"), "The first", "The second"),
        (format!("{bar}\n#C [[ ZOOM 4 ]]\n#C b\n{tub}"), "[[ ZOOM 4 ]]", "b"),
    ] {
        let documents = entries(&text).into_iter().map(|entry| entry.into_document().unwrap());
        assert_eq!(
            Vec::from_iter(documents.map(|document| document.comments().concat())),
            [first, second]
        );
    }
}

#[test]
fn an_rle_followed_by_prose_or_a_file_of_another_format_is_one_pattern() {
    assert_outlines(&[
        ("3o!\nThanks, BOB!\nIt costs $5!\nBob 1970!\nxp2_7\nx = 5 is the only way.", "3"),
        ("3o!\n[[ PASTE\n2o$2o!\n]]", "3"),
        ("!Name: Block\nOO\nOO\n", "Block=4"),
        ("#Life 1.06\n0 0\n1 1\n", "2"),
        ("[M2]\n**$\n4 1 0 0 0\n", "2"),
        ("", "line1"),
    ]);
}

#[test]
fn apgcodes_may_have_rules_counts_and_remarks() {
    assert_outlines(&[
        ("xs4_33\nxp2_7\n\nxq4_6frc\n", "4 3 12"),
        (
            "xs6_696/b36s23\nxs6_696/B36/S23 12\nxs6_696/b36s23,12\nxs6_696",
            "6:B36/S23 6:B36/S23 6:B36/S23 6",
        ),
        ("\"apgcode\",\"occurrences\"\n\"xs4_33\",\"31\"\n\"xp2_7\",\"29\"\n", "4 3"),
        ("sep=,\nA census,\n,\napgcode,count\nxs4_33,31\n,\nxp2_7,29\n", "4 3"),
        ("     31 xs4_33\n     29 xp2_7\n", "4 3"),
        (
            "# Found today.\nxs4_33 # a block\n// More.\nShips:\nxq4_153 glider, c/4\n# The end.",
            "4 5",
        ),
        ("xs4_33, xp2_7 xq4_153", "4 3 5"),
        ("xs4_33\n# Rule: HighLife\n\n# Blinkers\nxp2_7", "4 3:B36/S23"),
        ("xs4_33\tb36s23\nxp2_7", "4:B36/S23 3"),
        ("# Rule: HighLife\nxs4_33\nxp2_7\nxp2_7/b3s23\nxp2_7", "4:B36/S23 3:B36/S23 3 3:B36/S23"),
    ]);
}

/// Returns the warnings of every readable pattern in `text`, one to a line.
fn warnings(text: &str) -> String {
    let documents = entries(text).into_iter().filter_map(|entry| entry.into_document().ok());
    let warnings = documents.flat_map(|document| document.warnings().to_vec());
    warnings.map(|warning| format!("{warning}\n")).collect()
}

#[test]
fn a_title_above_the_first_header_is_a_comment() {
    let titles =
        ["1.", "1", "...", "LWSS", "Bob", "B", "o", "2024", "P30 GUN!", "1970!", "***", "1 2"];
    for title in titles.into_iter().chain(["Glider, p = 4", "[Ships]", "my_gun2", "Rule: Life"]) {
        let text = format!("{title}\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
        assert_outlines(&[(&text, "5"), (&text.repeat(2), "5 5")]);
        let document: Document = text.parse().unwrap();
        assert_eq!((document.comments().concat(), document.warnings()), (title.into(), &[][..]));
    }
}

#[test]
fn cells_above_the_first_header_or_apgcode_are_not_mistaken_for_a_title() {
    assert_outlines(&[
        ("o!\nx = 2, y = 1\n2o!", "1 2"),
        ("3x!\nx = 2, y = 1\n2o!", "3 2"),
        ("3o\n$o\n!\nx = 2, y = 1\n2o!", "4 2"),
        ("#R WireWorld\nAB!\nx = 2, y = 1\n2o!", "2:WireWorld 2"),
        (".O.\n..O\nOOO\nx = 2, y = 1\n2o!", "5 2"),
        ("Some rows\n3o!\n4o!\nx = 2, y = 1\n2o!", "3 4 2"),
        ("The row\n5o!\nxp2_7\nx = 2, y = 1\n2o!", "5 2"),
        ("block xs4_33\nxp2_7", "line1 3"),
        ("apgcode,share\n-,%\nxs4_33,31", "4"),
    ]);
}

#[test]
fn every_apgcode_before_a_comment_is_a_pattern() {
    assert_outlines(&[
        ("xs4_33 block, xp2_7 blinker\n", "4 3"),
        ("xs4_33 block, xp2_7 blinker b36s23", "4 3:B36/S23"),
        ("xs4_33 # not xp2_7\nxs4_33 // not xp2_7", "4 4"),
    ]);
}

#[test]
fn a_pattern_that_is_read_as_a_comment_causes_a_warning() {
    for (text, expected, words) in [
        ("x = 3, y = 1\n3o!\nxs4_33\nxq4_153\n", "3", "line 3: an apgcode"),
        ("3o!\n\nxs4_33\nx = 1, y = 1\no!", "3 1", "line 3: an apgcode"),
        ("bo$2bo$3o!\n2: 3o!\n2o$2o!\n", "5 4", "line 2: RLE runs"),
        ("3o!, 2o$2o!", "3", "line 1: RLE runs"),
        ("Here:\n```\nx = 1, y = 1\no!\n```\n```\nOO\nOO\n```", "1", "block of code"),
        ("[code]o![/code]\n[code]2o![/code]", "1", "block of code"),
    ] {
        assert_outlines(&[(text, expected)]);
        assert!(warnings(text).contains(words), "{text:?}: {}", warnings(text));
    }
    for remark in [" xp2_7", "\nThis is xp2_7.", "\n#C xp2_7", "\nThanks Bob!", "\n[[ RLE a 2o! ]]"]
    {
        let text = format!("x = 3, y = 1\n3o!{remark}");
        assert_outlines(&[(&text, "3")]);
        assert_eq!(warnings(&text), "");
    }
}

#[test]
fn a_rule_named_above_the_patterns_applies_to_them() {
    // A haul is the census report that apgsearch writes.
    let haul = |rule| format!("@VERSION v5\n@RULE {rule}\n\n@CENSUS TABLE\nxq4_153 12\nxp2_7 3\n");
    assert_outlines(&[
        (&haul("b36s23"), "5:B36/S23 3:B36/S23"),
        (&(haul("b36s23") + &haul("b3s23")), "5:B36/S23 3:B36/S23 line7 line10 5 3"),
        (&haul("lost"), "line2 line2"),
        ("b36s23\nxp2_7", "3:B36/S23"),
        ("Rule: HighLife\nx = 3, y = 1\n3o!", "3:B36/S23"),
    ]);
}

/// An RLE with no header is ambiguous after one whose rule is not Life: it may share that rule or
/// not.
#[test]
fn a_headerless_rle_after_another_rule_cannot_run_until_its_rule_is_given() {
    let second = |reader: Reader, rule: &str, between: &str| {
        let text = format!("x = 3, y = 1, rule = {rule}\n3o!\n{between}2o$2o!\n");
        reader.pick(2).read(text.as_bytes()).unwrap().check_runnable()
    };
    assert!(second(Reader::new(), "B36/S23", "").unwrap_err().to_string().contains("B36/S23"));
    assert!(second(Reader::new(), "B36/S23", "#R B3/S23\n").is_ok());
    assert!(second(Reader::new(), "b3/s23", "").is_ok());
    assert!(second(Reader::new().rule_named("Seeds"), "B36/S23", "").is_ok());
}

#[test]
fn the_code_blocks_of_a_forum_post_are_read() {
    for (open, close) in [("[code]\n", "\n[/code]"), ("[code]", "[/code]"), ("```rle\n", "\n```")] {
        let bar = format!("Here:\n{open}x = 3, y = 1\n3o!{close}\n");
        let text = format!("{bar}And:\n{open}#N Dot\nx = 1, y = 1\no!{close}\nBye.");
        assert_outlines(&[(&bar, "3"), (&text, "3 Dot=1")]);
        assert_eq!(warnings(&text), "");
    }
    assert_outlines(&[(
        "Here: [code]x = 1, y = 1\no![/code] or [code]x = 2, y = 1\n2o![/code]",
        "1 2",
    )]);
}

#[test]
fn misplaced_apgcodes_and_code_blocks_get_a_specific_error() {
    for (text, words) in [
        ("[\"xs4_33\", \"xp2_7\"]", "the code first"),
        ("block xs4_33", "the code first"),
        ("name,apgcode\nblock,xs4_33\n", "the code first"),
        ("block xs4_33\nxp2_7", "the code first"),
        ("Here:\n[code]\n.O\nOO\n[/code]", "block of code"),
        ("Here:\n```\n3o!\n```", "block of code"),
    ] {
        let error = text.parse::<Document>().unwrap_err();
        assert!(error.to_string().contains(words), "{text:?}: {error}");
    }
}

#[test]
fn a_rule_table_applies_to_every_pattern_in_its_file() {
    let pattern = "x = 1, y = 1, rule = Drift\nB!\n";
    let example = DRIFT.replace("@TABLE", "Try this:\nx = 1, y = 1\no!\n@TABLE");
    assert_outlines(&[
        (&format!("{pattern}{DRIFT}#N Next\n{pattern}"), "1:Drift Next=1:Drift"),
        (&format!("{pattern}{pattern}{DRIFT}"), "1:Drift 1:Drift"),
        (&format!("{pattern}{DRIFT}\n{pattern}{DRIFT}"), "1:Drift 1:Drift"),
        (&format!("{pattern}{example}"), "1:Drift"),
    ]);
    let text = format!("{pattern}{DRIFT}{pattern}");
    assert_eq!(Reader::new().pick(2).read(text.as_bytes()).unwrap().pattern().rule().states(), 3);
}

#[test]
fn a_rule_file_is_read_once_for_a_whole_collection() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Drift.rule");
    let text = "x = 1, y = 1, rule = Drift\nB!\n".repeat(2);
    fs::write(&path, DRIFT).unwrap();
    let mut all = Reader::new().folder(folder.path()).read_all(text.as_bytes()).unwrap();
    assert!(all.next().unwrap().document().is_ok());
    fs::remove_file(path).unwrap();
    assert!(all.next().unwrap().document().is_ok());
}

#[test]
fn an_endless_collection_is_read_lazily_and_stops_at_the_byte_limit() {
    struct Endless;
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            b"x = 3, y = 1\n3o!\n".as_slice().read(buffer)
        }
    }
    let mut all = Reader::new().limits(Limits::none()).read_all(Endless).unwrap();
    let later = std::thread::spawn(move || all.nth(9_999)).join().unwrap().unwrap();
    assert_eq!((later.number(), later.document().is_ok()), (10_000, true));

    let reader = Reader::new().limits(Limits::new().with(Limit::Bytes, 100_000));
    let last = reader.read_all(Endless).unwrap().last().unwrap();
    assert_eq!(last.document().unwrap_err().kind(), ErrorKind::Limit(Limit::Bytes));
}

#[test]
fn a_file_that_is_cut_off_ends_in_an_error_and_cannot_be_picked_from() {
    let file = gzip(THREE_RLES.repeat(500).as_bytes());
    let cut = &file[..file.len() - 4];
    assert!(entries(cut).last().unwrap().document().unwrap_err().to_string().contains("cut off"));
    for reader in [Reader::new(), Reader::new().pick(2), Reader::new().pick_named("Nothing")] {
        assert!(reader.read(cut).unwrap_err().to_string().contains("cut off"));
    }
}

#[test]
fn reading_one_pattern_gives_the_first_and_a_warning_with_the_count() {
    for text in [THREE_RLES, "xp2_7\nxs4_33\nbroken"] {
        let first: Document = text.parse().unwrap();
        let [warning] = first.warnings() else { panic!("{first:?}") };
        assert_eq!(first.pattern().population(), 3);
        assert_eq!((warning.kind(), warning.remedy()), (WarningKind::Ignored, Some(Remedy::Pick)));
        assert!(warning.to_string().contains("first of 3 patterns"), "{warning}");
    }
}

#[test]
fn a_pattern_is_picked_by_its_number_or_its_name() {
    let text = format!(
        "#N Bad\nx = 1, y = 1\n?!\n{THREE_RLES}#N tub\n#R Life\no!\n#N Twin\no!\n#N Twin\no!"
    );
    let read = |reader: Reader| reader.read(text.as_bytes());
    for (reader, population) in [
        (Reader::new().pick(2), 3u64),
        (Reader::new().pick_named("mover"), 5),
        (Reader::new().pick_named("Tub"), 4),
        (Reader::new().pick_named("tub"), 1),
    ] {
        let document = read(reader).unwrap();
        assert_eq!(
            (document.pattern().population(), document.warnings()),
            (population.into(), &[][..])
        );
    }
    for (reader, words) in [
        (Reader::new().pick(0), "holds 1 to 7"),
        (Reader::new().pick(8), "holds 1 to 7"),
        (Reader::new().pick_named("Bad"), "line 3"),
        (Reader::new().pick_named("Twin"), "from 6, 7"),
        (Reader::new().pick_named("Boat"), "\"Bar\", \"Tub\""),
    ] {
        let error = read(reader).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    let picked = Reader::new().pick_named("Tub").read_all(text.as_bytes()).unwrap();
    assert!(picked.map(|entry| entry.number()).eq([3]));
}

#[test]
fn saving_one_pattern_never_overwrites_a_collection() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.rle");
    for text in
        ["xs4_33\nxp2_7\n", "x = 1, y = 1\n?!\nx = 1, y = 1\no!", "Title\nx = 1, y = 1\no!\no!"]
    {
        fs::write(&path, text).unwrap();
        assert_eq!(glider().save(&path).unwrap_err().kind(), ErrorKind::Invalid, "{text}");
        assert!(check_writable(&path).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn the_common_name_of_an_object_gives_its_built_in_pattern() {
    for (typed, name, population) in [
        ("beehive", "beehive", 6u64),
        ("Long-Boat", "long boat", 7),
        ("eater1", "eater 1", 7),
        ("big_s", "big S", 14),
        ("lightweight spaceship", "lightweight spaceship", 12),
    ] {
        let document: Document = built_in(typed).unwrap().parse().unwrap();
        assert_eq!(
            (document.name(), document.pattern().population()),
            (Some(name), population.into())
        );
    }
    let beehive: Pattern = built_in("beehive").unwrap().parse().unwrap();
    assert_eq!(beehive, "bo$obo$obo$bo!".parse().unwrap());
}
