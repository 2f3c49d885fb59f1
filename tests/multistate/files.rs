//! Tests of reading and writing multistate patterns as RLE, macrocell, MCell and JSON, and through
//! serde.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use sparselife::{
    Count, Document, ErrorKind, Format, Limit, Limits, Pattern, Reader, Rect, Rule, WarningKind,
};

use crate::round_trip::{assert_reads_back, small_limits};
use crate::seeded::seeded;
use crate::{DRIFT, cells, pattern, rule, soup};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_document_round_trips_through_files_and_serde(
        name in select(vec!["/2/256", "WireWorld", "5,34,45,34,58", "LifeSuper", "Life", DRIFT]),
        x in select(vec![-9, 0, 3, i64::MIN, i64::MAX - 40]), y in select(vec![-9, 1, i64::MIN, i64::MAX - 40]),
        width in 1..40u64, height in 1..20u64, seed: u64,
    ) {
        let rule = Rule::from_text(name, &Limits::new()).unwrap_or_else(|_| rule(name));
        let pattern = soup(&rule, Rect::new(x, y, width, height).unwrap(), seed).with_generation(seed);
        let document = Document::new(&pattern).with_name("N").with_author("A").with_comments(["@RULE x", ""]);
        prop_assert!(assert_reads_back(&document, &small_limits()) >= 3);
        prop_assert_eq!(&postcard::from_bytes::<Pattern>(&postcard::to_stdvec(&pattern)?)?, &pattern);
        prop_assert_eq!(rmp_serde::from_slice::<Document>(&rmp_serde::to_vec_named(&document)?)?, document);
    }
}

#[test]
fn states_are_named_as_in_each_formats_specification() {
    let expected =
        BTreeMap::from([((0, 0), 1), ((1, 0), 24), ((3, 0), 25), ((4, 0), 25), ((0, 1), 255)]);
    let rle = pattern("/2/256", "AX.2pA$yO!");
    assert_eq!(cells(&rle), expected);
    assert!(rle.to_rle().unwrap().ends_with("rule = /2/256\nAX.2pA$yO!\n"));
    let mcell = "#MCell 4.20\n#GAME Generations\n#RULE /2/256\n#L AX.2a\n#L A$jO";
    assert_eq!(cells(&mcell.parse().unwrap()), expected);
    let macrocell = "[M2]\n#R /2/256\n1 1 2 0 255\n2 0 0 0 1";
    assert_eq!(
        cells(&macrocell.parse().unwrap()),
        BTreeMap::from([((0, 1), 1), ((1, 1), 2), ((1, 2), 255)])
    );
}

#[test]
fn files_from_an_earlier_release_still_open() {
    let drift = Rule::from_text(DRIFT, &Limits::new()).unwrap();
    let expected =
        Pattern::from_states(drift, [((-3, 2), 29), ((9, -20), 1)]).unwrap().with_generation(7);
    for extension in ["rle", "mc", "json"] {
        let document =
            Reader::new().open(format!("tests/multistate/frozen/drift.{extension}")).unwrap();
        assert_eq!(
            (document.pattern(), document.name()),
            (&expected, Some("Drift")),
            "{extension}"
        );
    }
}

#[test]
fn a_file_gets_life_by_default_and_the_readers_rule_if_it_has_one() {
    assert_eq!(".O\nO.".parse::<Pattern>().unwrap(), pattern("Life", "bo$o!"));
    let reader = Reader::new().rule(rule("WireWorld"));
    assert_eq!(
        reader.read(&b"x = 2, y = 1, rule = Lost\nAC!"[..]).unwrap().pattern(),
        &pattern("WireWorld", "AC!")
    );
}

#[test]
fn a_files_declared_box_can_become_a_torus() {
    let document =
        Reader::new().read(&b"x = 4, y = 3, rule = /2/3\n$.B!"[..]).unwrap().on_torus().unwrap();
    assert_eq!(
        document.pattern(),
        &Pattern::from_states(rule("/2/3:T4,3"), [((-1, 0), 2)]).unwrap()
    );
}

#[test]
fn a_bad_file_is_rejected_with_its_line_and_the_cause() {
    let cases = [
        ("x = 3, y = 1, rule = /2/3\n2AC!", 2, "column 3: a cell has state 3"),
        ("x = 1, y = 1, rule = /2/256\nyP!", 2, "above 255"),
        ("x = 3, y = 2, rule = /2/3\nAB", 2, "cut off"),
        ("x = 3, y = 1, rule = /2/3:P2,2\n3A!", 1, "outside"),
        ("#r /2/3\nx = 1, y = 1, rule = /2/4\nA!", 2, "ambiguous"),
        (
            "x = 1, y = 1, rule = T\nA!\n@RULE T\n@TABLE\nn_states:1\nneighborhood:Moore",
            5,
            "2 to 256",
        ),
        ("[M2]\n#R /2/3\n1 0 0 0 256", 3, "state 256"),
        ("#MCell 4.20\n#GAME Margolus\n#RULE MS\n#L A", 2, "Margolus"),
        (r#"{"version": 3, "cubes": []}"#, 1, "version 3"),
        (r#"{"blocks": ["00"], "levels": [], "rule": "/2/3"}"#, 1, "128 hexadecimal"),
    ];
    for (text, line, words) in cases {
        let error = text.parse::<Pattern>().unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(words), "{text}: {error}");
    }
    let endless = "x = 0, y = 0, rule = /2/3\n999999999999B!".parse::<Pattern>().unwrap_err();
    assert_eq!(endless.kind(), ErrorKind::Limit(Limit::Cells));
}

#[test]
fn a_writer_rejects_what_its_format_cannot_hold_and_warns_of_what_golly_cannot_read() {
    let write = |pattern: &Pattern, format| Document::new(pattern).write(Vec::new(), format);
    let wire = pattern("WireWorld", "ABC!");
    assert_eq!(write(&wire, Format::Plaintext).unwrap_err().kind(), ErrorKind::Unsupported);
    let far = wire.translate(Count::power_of_two(70), 0).unwrap();
    assert_eq!(assert_reads_back(&Document::new(&far), &Limits::new()), 3);
    for (pattern, format) in [
        (wire.translate(1i64 << 40, 0).unwrap(), Format::Rle),
        (pattern("5,34,45,34,58", "o!"), Format::Macrocell),
    ] {
        assert_eq!(write(&pattern, format).unwrap()[0].kind(), WarningKind::Unportable);
    }
}

#[test]
fn mcell_tables_are_recognized_as_wireworld_and_history() {
    let read = |table: &str, rest: &str| {
        format!("#MCell 4.20\n#GAME Rules table\n#RULE {table}\n{rest}").parse::<Pattern>()
    };
    let wireworld = "1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,\n\
                     #RULE 0,3,1,1,3,3,3,3,3,3";
    let wire = pattern("WireWorld", "BA5C!");
    assert_eq!(read(wireworld, "#L BA5C").unwrap(), wire);
    let on_board = |wrap| read(wireworld, &format!("#BOARD 20x10\n#WRAP {wrap}\n#L BA5C")).unwrap();
    assert_eq!(on_board(0), wire.translate(-3, 0).unwrap());
    assert_eq!(on_board(1), on_board(0).with_rule(rule("WireWorld:T20,10")).unwrap());

    let history = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
    assert_eq!(read(history, "#L AB").unwrap(), pattern("LifeHistory", "AB!"));
    let marked = read(&format!("{history},0,8,8,3,3"), "#L ABCEH").unwrap();
    assert_eq!(marked, pattern("LifeHistory", "ABECD!"));

    let other = read(&history.replace("2,2,1,1", "2,2,1,2"), "#L A").unwrap_err();
    assert!(other.kind() == ErrorKind::Unsupported && other.to_string().contains("Rules table"));
}

#[test]
fn an_mcell_state_past_the_rules_last_is_an_aged_live_cell() {
    let read = |lines: &str| format!("#MCell 4.20\n{lines}").parse::<Pattern>();
    assert_eq!(read("#RULE 23/3\n#L AB.2O").unwrap(), pattern("Life", "2ob2o!"));
    assert_eq!(read("#RULE 23/3\n#CCOLORS 99\n#L AbA").unwrap(), pattern("Life", "2o!"));
    assert_eq!(read("#RULE /2/3\n#L ABC").unwrap(), pattern("/2/3", "ABA!"));
    assert_eq!(read("#GOLLY WireWorld\n#L BCD").unwrap(), pattern("WireWorld", "BCA!"));
    for given in ["Life", "LifeHistory", "345/2/4"] {
        let text = "#MCell 4.20\n#RULE 23/3\n#L ABC";
        let document = sparselife::Reader::new().rule_named(given).read(text.as_bytes()).unwrap();
        assert_eq!(*document.pattern(), pattern(given, "3A!"));
    }
    assert!(read("#L AB\n#RULE /2/3").unwrap_err().to_string().contains("must come before"));
}
