//! Tests of Golly's rule files (`.rule`, `.table` and `.tree`): where they are searched for, how
//! they are parsed, and the errors for bad ones.

use std::fs;

use sparselife::{ErrorKind, Limit, Limits, Pattern, Reader, Rule};
use tempfile::TempDir;

use crate::advanced;

/// Returns a table under which a lone cell of state 1 changes to state `next`.
fn table(next: u8) -> String {
    format!("n_states:9\nneighborhood:vonNeumann\nsymmetries:none\n10000{next} # no commas\n")
}

/// Reads the pattern in the text `file`, and returns the state at the origin one generation later.
/// That state shows which table was used.
fn next_state(reader: &Reader, file: &str) -> u8 {
    advanced(reader.read(file.as_bytes()).unwrap().pattern(), 1).state((0, 0))
}

#[test]
fn a_rule_is_looked_up_in_the_file_then_in_each_folder_then_among_the_built_ins() {
    let (first, second) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let reader = Reader::new().folder(first.path()).folder(second.path());
    let file = "x = 1, y = 1, rule = WireWorld\nA!\n";
    assert_eq!(next_state(&reader, file), 2);
    let tree = "num_states=4\nnum_neighbors=4\nnum_nodes=5\n1 0 3 0 0\n2 0 0 0 0\n3 1 1 1 1\n4 2 2 2 2\n5 3 3 3 3";
    fs::write(second.path().join("WireWorld.tree"), tree).unwrap();
    assert_eq!(next_state(&reader, file), 3);
    fs::write(first.path().join("WireWorld.table"), table(4)).unwrap();
    assert_eq!(next_state(&reader, file), 4);
    let rule = |next| format!("@RULE WireWorld\nProse.\n@TABLE\n{}@ICONS\nXPM\n", table(next));
    fs::write(first.path().join("WireWorld.rule"), rule(5)).unwrap();
    assert_eq!(next_state(&reader, file), 5);
    assert_eq!(next_state(&reader, &format!("{file}Words.\n@RULE Other\n{}", rule(6))), 6);
}

#[test]
fn only_the_given_folders_are_searched_and_a_name_cannot_escape_them() {
    let top = TempDir::new().unwrap();
    let inner = top.path().join("inner");
    fs::create_dir(&inner).unwrap();
    fs::write(top.path().join("Secret.table"), table(2)).unwrap();
    fs::write(top.path().join("p.rle"), "x = 1, y = 1, rule = Secret\nA!").unwrap();
    let unasked = Reader::new().open(top.path().join("p.rle")).unwrap_err();
    assert_eq!(unasked.kind(), ErrorKind::Unsupported);
    assert!(Reader::new().folder(top.path()).open(top.path().join("p.rle")).is_ok());

    let reader = Reader::new().folder(&inner);
    let whole_path = top.path().join("Secret").display().to_string();
    for name in ["../Secret", "..\\Secret", "./../Secret", &whole_path] {
        assert!(reader.find_rule(name).is_err(), "{name}");
    }
    let missing = reader.find_rule("Secret").unwrap_err().to_string();
    assert!(
        missing.contains("Secret.rule") && missing.contains(inner.to_str().unwrap()),
        "{missing}"
    );
}

#[test]
fn the_error_for_a_malformed_table_has_its_line_and_column() {
    let start = "@RULE T\n@TABLE\nn_states:3\nneighborhood:oneDimensional\n";
    let tree = "@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=2\n";
    let cases = [
        (format!("{start}1,0,3,1"), 5, 5, "from 0 to 2"),
        (format!("{start}1,0,a,1"), 5, 5, "no variable \"a\""),
        (format!("{start}1,{{0,1}},2"), 5, 3, "by `var`"),
        (format!("{start}1,0,1"), 5, 1, "4 entries"),
        (format!("{start}1,0,1,1,2"), 5, 9, "4 entries"),
        (format!("{start}var a={{1,2}}\n1,0,0,a"), 6, 7, "not among the inputs"),
        (format!("{start}var a={{}}"), 5, 5, "no states"),
        (format!("{start}symmetries: rotate4"), 5, 13, "none, reflect, permute"),
        (format!("{start}n_states:4"), 5, 10, "ambiguous"),
        (format!("{start}0,0,0,1"), 2, 1, "empty space"),
        ("@RULE T\n@TABLE\nn_states:257\nneighborhood:Moore".into(), 3, 10, "2 to 256"),
        ("@RULE T\n@TABLE\nn_states:2\nneighborhood:Margolus".into(), 4, 14, "vonNeumann"),
        ("@RULE T\n@TABLE\n1,0,0,1".into(), 2, 1, "n_states"),
        ("@RULE T\n@COLORS".into(), 2, 1, "no @TABLE"),
        ("@RULE B3S23\n@TABLE".into(), 1, 7, "cannot be the name"),
        (format!("{tree}1 0 2"), 6, 5, "from 0 to 1"),
        (format!("{tree}1 0 1\n2 0 1"), 7, 5, "not an earlier node"),
        (format!("{tree}1 0 1\n3 0 0"), 7, 3, "of depth 2"),
        (format!("{tree}1 0 1"), 2, 1, "num_nodes is 2"),
        (format!("{tree}1 0 1\n2 0 0"), 2, 1, "depth 5"),
    ];
    for (text, line, column, words) in cases {
        let error = Rule::from_text(&text, &Limits::new()).unwrap_err();
        assert_eq!((error.line(), error.column()), (Some(line), Some(column)), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn an_error_in_a_rule_file_names_that_file() {
    let folder = TempDir::new().unwrap();
    let rule = folder.path().join("T.table");
    let pattern = folder.path().join("p.rle");
    fs::write(&rule, table(9)).unwrap();
    fs::write(&pattern, "x = 1, y = 1, rule = T\nA!").unwrap();
    let error = Reader::new().folder(folder.path()).open(pattern).unwrap_err();
    assert_eq!((error.path(), error.line(), error.column()), (Some(&*rule), Some(4), Some(6)));
}

#[test]
fn bound_variables_expand_only_up_to_the_limit() {
    let states = Vec::from_iter((1..=255).map(|state| state.to_string())).join(",");
    let start = format!(
        "@RULE T\n@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:permute\nvar a={{{states}}}\nvar b=a\nvar c=a\nvar d=a\nvar e=a\n"
    );
    let error =
        Rule::from_text(&format!("{start}a,a,b,b,c,c,d,d,e,e"), &Limits::new()).unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::Limit(Limit::Transitions), Some(11)));
    let small = format!("{start}a,0,0,0,0,b,c,d,e,a");
    assert!(Rule::from_text(&small, &Limits::new().with(Limit::Transitions, 255)).is_ok());
    assert!(Rule::from_text(&small, &Limits::new().with(Limit::Transitions, 254)).is_err());
}

#[test]
fn colors_are_given_one_by_one_or_as_a_gradient() {
    let text =
        format!("@RULE T\n@TABLE\n{}@COLORS\n0 0 0 70 140 210\n0 9 8 7 ground\n3 1 2 3", table(1));
    let rule = Rule::from_text(&text, &Limits::new()).unwrap();
    assert_eq!(
        [0, 1, 2, 3, 8].map(|state| rule.color(state)),
        [[9, 8, 7], [0; 3], [10, 20, 30], [1, 2, 3], [70, 140, 210]]
    );
}

#[test]
fn a_table_may_be_as_loosely_written_as_golly_allows() {
    let file = "x = 1, y = 1, rule = A&B[2]\nA!\n@RULE A&B[2] # Mine.\n@TABLE\nN_states:3 states\n\
                Neighborhood:onedimensional\nVar a={0,2}\n1,a,0,2;";
    assert_eq!(next_state(&Reader::new(), file), 2);
}

#[test]
fn an_embedded_rule_that_is_not_the_patterns_is_warned_of() {
    let file = format!(
        "#@ A note.\nx = 1, y = 1, rule = WireWorld\nA!\n@RULE Other\n@TABLE\n{}",
        table(3)
    );
    let document = Reader::new().read(file.as_bytes()).unwrap();
    assert!(document.warnings()[0].to_string().contains("line 4: \"@RULE Other\" is ignored"));
    assert_eq!(document.comments(), ["@ A note."]);

    let document = Reader::new().rule_named("Other:T9").read(file.as_bytes()).unwrap();
    let rule = document.pattern().rule();
    assert_eq!((&*rule.to_string(), rule.states()), ("Other:T9,9", 9));
    assert_eq!(document.warnings(), []);
}

#[test]
fn lines_after_a_second_rule_header_are_not_saved_with_the_table() {
    let text = "@RULE T\n@TABLE\nn_states:3\nneighborhood:oneDimensional\n@RULE U\n1,0,0,2\n";
    let rule = Rule::from_text(text, &Limits::default()).unwrap();
    let saved = Pattern::from_states(rule, [((0, 0), 1)]).unwrap().to_rle().unwrap();
    assert_eq!(next_state(&Reader::new(), &saved), 1);
}
