//! Tests of a user's own rule tables. A table that has the name of a built-in rule overrides that
//! rule, and a table is saved with each pattern that uses it.

use std::fs;

use sparselife::analysis::{Census, Symmetry};
use sparselife::{Document, Engine, ErrorKind, Format, Limits, Pattern, Reader, Rule, Universe};
use tempfile::TempDir;

use crate::model::States;
use crate::{advanced, cells, pattern, rule};

/// A section of a rule file that gives colors but no transitions.
const COLORS_ONLY: &str = "@COLORS\n1 200 100 0\n";

/// Returns a rule file under which each cell takes the state of its left neighbor, so that every
/// pattern moves right.
fn rightward_table(name: &str, states: u8) -> String {
    let all = Vec::from_iter((0..states).map(|state| state.to_string())).join(",");
    format!(
        "@RULE {name}\n@TABLE\nn_states:{states}\nneighborhood:oneDimensional\n\
         var a={{{all}}}\nvar b=a\nvar c=a\na,b,c,b\n"
    )
}

/// Returns a rule file that defines Conway's Life as a table.
fn life_table(name: &str) -> String {
    let variables: String =
        "abcdefgh".chars().map(|letter| format!("var {letter}={{0,1}}\n")).collect();
    format!(
        "@RULE {name}\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:permute\n{variables}\
         a,1,1,1,0,0,0,0,0,1\n1,1,1,0,0,0,0,0,0,1\n1,a,b,c,d,e,f,g,h,0\n"
    )
}

/// Creates a temporary folder that holds one file.
fn folder_with(name: &str, text: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    folder
}

/// Asserts that a single cell at the origin moves right by one cell a generation, which shows that
/// its rule is the `rightward_table` table.
#[track_caller]
fn assert_moves_right(one_cell: &Pattern) {
    assert_eq!(cells(&advanced(one_cell, 3)), States::from([((3, 0), 1)]), "{}", one_cell.rule());
}

#[test]
fn a_table_overrides_every_kind_of_built_in_name() {
    let names = ["Move", "Life", "2x2", "Day & Night", "WireWorld", "BriansBrain"];
    for name in names.into_iter().chain(["LifeHistory", "HighLifeSuper", "AntiLifeHistory"]) {
        for states in [2, 7] {
            let file = format!("x = 1, y = 1, rule = {name}\nA!\n");
            let table = rightward_table(name, states);
            assert_moves_right(&format!("{file}{table}").parse().unwrap());

            let folder = folder_with(&format!("{name}.rule"), &table);
            let reader = Reader::new().folder(folder.path());
            assert_moves_right(reader.read(file.as_bytes()).unwrap().pattern());
            let found = reader.find_rule(name).unwrap();
            assert_eq!((&*found.to_string(), found.states()), (name, states.into()));
            assert_moves_right(reader.rule_named(name).read(&b"o!"[..]).unwrap().pattern());
        }
    }
}

#[test]
fn a_built_in_name_finds_its_table_in_upper_or_lower_case() {
    assert_moves_right(&pattern("move", &format!("o!\n{}", rightward_table("Move", 2))));
    let folder = folder_with("WireWorld.rule", &rightward_table("WireWorld", 4));
    let file = "x = 1, y = 1, rule = Wireworld\nA!";
    assert_moves_right(
        Reader::new().folder(folder.path()).read(file.as_bytes()).unwrap().pattern(),
    );
}

#[test]
fn a_table_under_a_common_name_may_have_more_states_than_that_rule() {
    let start = pattern("Coral", &format!("B!\n{}", rightward_table("Coral", 3)));
    assert_eq!(cells(&advanced(&start, 1)), States::from([((1, 0), 2)]));
    assert!("x = 1, y = 1, rule = Coral\nB!".parse::<Pattern>().is_err());
}

#[test]
fn a_table_of_two_states_runs_on_the_two_state_engines() {
    let glider = pattern("Mine", &format!("bo$2bo$3o!\n{}", life_table("Mine")));
    assert_eq!((glider.rule(), &*glider.rule().to_string()), (Rule::LIFE, "Mine"));
    for engine in [Engine::StreamLife, Engine::HashLife, Engine::Tiles] {
        let mut universe = Universe::builder().engine(engine).build(&glider).unwrap();
        universe.advance(400).unwrap();
        let end = universe.to_pattern().unwrap();
        assert!(end.has_same_cells(&glider.translate(100, 100).unwrap()), "{engine}");
        assert!(end.to_rle().unwrap().contains("@RULE Mine"), "{engine}");
    }
}

#[test]
fn a_census_spells_out_a_two_state_table_because_it_cannot_store_one() {
    let table = Rule::from_text(&life_table("Move"), &Limits::new()).unwrap();
    let census = Census::new(table, Symmetry::default(), "a").unwrap();
    assert_eq!(census.rule().to_string(), "B3/S23");

    let table = Rule::from_text(&rightward_table("Move", 2), &Limits::new()).unwrap();
    let spelled = Census::new(table, Symmetry::default(), "a").unwrap().rule().to_string();
    assert_moves_right(&pattern(&spelled, "o!"));
}

#[test]
fn a_folders_table_that_equals_the_built_in_rule_gives_the_built_in_rule() {
    let folder = folder_with("Life.rule", &life_table("Life"));
    assert_eq!(
        Reader::new().folder(folder.path()).find_rule("Life").unwrap().to_string(),
        "B3/S23"
    );
}

#[test]
fn a_name_that_only_resembles_a_built_in_one_is_not_known() {
    for name in ["WireWorld++", "WireWorld-", "_WireWorld", "Wi-reWorld", "BriansBrain!", "Move+"] {
        assert_eq!(name.parse::<Rule>().unwrap_err().kind(), ErrorKind::Unsupported, "{name}");
    }
    assert_eq!(rule("wire-world"), rule("WireWorld"));
    assert_eq!(rule("Brian's Brain"), rule("/2/3"));
}

#[test]
fn a_rule_file_with_only_colors_is_skipped_but_a_damaged_one_is_an_error() {
    let colors = folder_with("Move.rule", &format!("@RULE Move\n{COLORS_ONLY}@ICONS\ncircles\n"));
    let reader = Reader::new().folder(colors.path());
    assert_eq!(reader.find_rule("Move").unwrap(), rule("B368/S245"));
    assert_eq!(
        pattern("Move", &format!("o!\n@RULE Move\n{COLORS_ONLY}")).rule(),
        rule("B368/S245")
    );

    let table = folder_with("Move.rule", &rightward_table("Move", 2));
    let file = format!("x = 1, y = 1, rule = Move\no!\n@RULE Move\n{COLORS_ONLY}");
    assert_moves_right(reader.folder(table.path()).read(file.as_bytes()).unwrap().pattern());

    for text in [
        "@RULE Move\n".to_owned(),
        rightward_table("Move", 2).replace("@TABLE", "@TABEL") + COLORS_ONLY,
    ] {
        let damaged = folder_with("Move.rule", &text);
        let error = Reader::new().folder(damaged.path()).find_rule("Move").unwrap_err();
        assert!(error.to_string().contains("no @TABLE"), "{error}");
    }
}

#[test]
fn a_table_that_contradicts_the_header_is_rejected() {
    for (header, name) in [("x = 1, y = 1", "Mine"), ("x = 1, y = 1, rule = B3S23", "B3S23")] {
        let error =
            format!("{header}\no!\n{}", rightward_table(name, 2)).parse::<Pattern>().unwrap_err();
        assert!(error.to_string().contains("ambiguous"), "{error}");
    }
    assert_eq!(
        pattern("B3S23", &format!("o!\n{}", life_table("B3S23"))).rule().to_string(),
        "B3/S23"
    );
}

#[test]
fn a_slash_inside_a_map_rule_does_not_start_a_state_count() {
    for (text, states) in [("MAPA/c128Super", 26), ("MAPA/c128History", 7), ("MAPA/c128/3", 3)] {
        assert_eq!(rule(text).states(), states, "{text}");
    }
    // The expected cells come from Golly 5.
    let end = advanced(&pattern("MAPA/c128Super", "A!"), 1);
    assert!(end.to_rle().unwrap().ends_with("Super\nBA!\n"));
}

#[test]
fn a_block_or_triangular_neighborhood_is_named_in_the_error() {
    for neighborhood in ["Margolus", "square4_cyclic", "triangularMoore"] {
        let text =
            format!("@RULE T\n@TABLE\nn_states:2\nneighborhood:{neighborhood}\n0,1,0,0 : 0,0,1,0");
        let error = Rule::from_text(&text, &Limits::new()).unwrap_err();
        assert_eq!((error.kind(), error.line()), (ErrorKind::Unsupported, Some(4)));
        assert!(error.to_string().contains(neighborhood), "{error}");
    }
    let blocks = "0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15";
    for text in [format!("MS,D{blocks}"), format!("M{}", blocks.replace(';', ","))] {
        assert!(text.parse::<Rule>().unwrap_err().to_string().contains("Margolus"), "{text}");
    }
}

#[test]
fn a_saved_pattern_holds_a_table_that_came_from_a_folder() {
    for (name, states) in [("WireWorld", 4), ("Move", 2), ("LifeHistory", 7), ("Mine", 3)] {
        let folder = folder_with(&format!("{name}.rule"), &rightward_table(name, states));
        let rule = Reader::new().folder(folder.path()).find_rule(name).unwrap();
        let start = Pattern::from_cells(rule, [(0, 0)]).unwrap();

        // The pattern is saved in a folder that has a different table of the same name.
        let elsewhere = folder_with(&format!("{name}.rule"), &life_table(name));
        for file in ["a.rle", "a.mc", "a.json", "a.rle.gz"].map(|file| elsewhere.path().join(file))
        {
            assert_eq!(start.save(&file).unwrap(), []);
            assert_moves_right(&Pattern::open(&file).unwrap());
            assert_moves_right(Reader::new().open(&file).unwrap().pattern());
        }
        assert_moves_right(&postcard::from_bytes(&postcard::to_stdvec(&start).unwrap()).unwrap());
        assert_moves_right(&start.to_rle().unwrap().parse().unwrap());
    }
}

#[test]
fn a_built_in_rule_saved_beside_a_table_of_its_name_stays_built_in() {
    for name in ["WireWorld", "LifeHistory", "LifeSuper", "Move", "BriansBrain"] {
        let start = pattern(&format!("{name}:T8,8"), "3A!");
        let folder = folder_with(&format!("{name}.rule"), &rightward_table(name, 3));
        for file in ["a.rle", "a.mc", "a.json"].map(|file| folder.path().join(file)) {
            start.save(&file).unwrap();
            assert_eq!(Pattern::open(&file).unwrap(), start, "{}", file.display());
        }
    }
}

#[test]
fn macrocell_under_a_table_of_two_states_has_the_layout_that_golly_reads() {
    let mut file = Vec::new();
    let start = pattern("Mine", &format!("o!\n{}", rightward_table("Mine", 2)));
    Document::new(start).write(&mut file, Format::Macrocell).unwrap();
    // A line that starts with 1 is a node of level 1, which only the multistate layout has.
    assert!(String::from_utf8(file).unwrap().contains("\n1 "));
}
