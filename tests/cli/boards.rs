//! Tests that the program reads boards and maps in the informal formats that people type and paste.
//! The inputs are in `boards/`, and the expected results are in `boards/expected.json`.

use std::collections::BTreeSet;
use std::fs;

use serde::Deserialize;

use crate::{CommandOutput, Shell};

/// One entry of `expected.json`: an input, and what the program must make of it.
#[derive(Deserialize)]
struct Case {
    /// The name of the input in `boards/`.
    file: String,
    /// Extra options for the command.
    #[serde(default)]
    flags: Vec<String>,
    /// The number of generations to run before `cells` is compared.
    #[serde(default)]
    generations: u64,
    /// The expected live cells, relative to the top-left corner of their bounding box.
    cells: Option<BTreeSet<[i64; 2]>>,
    /// The expected position of that corner, if it matters.
    origin: Option<[i64; 2]>,
    rule: Option<String>,
    /// Whether standard error must be empty.
    #[serde(default)]
    quiet: bool,
    /// Lowercase text that a warning must contain.
    warns: Option<String>,
    /// The expected rows of the map after `capture`.
    map: Option<Vec<String>>,
    /// If present, the input must be rejected with a message that has one of these words.
    refuse: Option<Vec<String>>,
}

impl Case {
    fn all() -> Vec<Self> {
        serde_json::from_str(include_str!("boards/expected.json")).unwrap()
    }

    /// Runs `command` with the case's file on standard input.
    fn run(&self, shell: &Shell, command: &str) -> CommandOutput {
        let file = fs::read(format!("tests/cli/boards/{}", self.file)).unwrap();
        shell.pipe(file, &format!("{command} - {}", self.flags.join(" ")))
    }
}

#[test]
fn boards_give_their_cells_and_rule_and_warn_only_when_it_matters() {
    let shell = Shell::new();
    for case in Case::all() {
        let Some(expected) = &case.cells else { continue };
        let ran = case.run(&shell, &format!("run -g {} --json -o out.rle", case.generations));
        let ran = ran.exits(0);
        let pattern = sparselife::Pattern::open(shell.path("out.rle")).unwrap();
        let bounds = pattern.bounds().unwrap().to_rect().unwrap();
        let [left, top] = [bounds.left(), bounds.top()];
        let cells = pattern.cells().unwrap().map(|cell| [cell.x - left, cell.y - top]);
        assert_eq!(&BTreeSet::from_iter(cells), expected, "{}", case.file);
        assert!(case.origin.is_none_or(|origin| origin == [left, top]), "{}", case.file);
        assert_eq!(ran.json()["rule"].as_str(), case.rule.as_deref(), "{}", case.file);
        assert!(!case.quiet || ran.err.is_empty(), "{}: {}", case.file, ran.err);
        let warns = |words: &String| ran.err.to_lowercase().contains(words);
        assert!(case.warns.as_ref().is_none_or(warns), "{}: {}", case.file, ran.err);
    }
}

#[test]
fn maps_are_captured() {
    let shell = Shell::new();
    for case in Case::all() {
        let Some(expected) = &case.map else { continue };
        let ran = case.run(&shell, "capture -o -").exits(0);
        assert_eq!(&Vec::from_iter(ran.out.lines()), expected, "{}", case.file);
    }
}

#[test]
fn the_error_for_a_rejected_board_names_the_cause() {
    let shell = Shell::new();
    for case in Case::all() {
        let Some(words) = &case.refuse else { continue };
        let message = case.run(&shell, "run -g 1").exits(1).err.to_lowercase();
        assert!(words.iter().any(|word| message.contains(word)), "{}: {message}", case.file);
    }
}

#[test]
fn read_as_chooses_how_to_read_an_ambiguous_file() {
    let shell = Shell::new();
    let text = "0 1\n1 0\n1 1\n";
    shell
        .pipe(text, "info -")
        .exits(1)
        .stderr_contains("--read-as grid")
        .stderr_contains("--read-as coordinates");
    for (reading, population) in [("grid", "4"), ("coordinates", "3")] {
        let ran = shell.pipe(text, &format!("info - --json --read-as {reading}")).exits(0);
        assert_eq!(ran.json()["population"], population);
    }
}

#[test]
fn walls_and_torus_combine_with_a_rule_unless_it_names_another_grid() {
    let shell = Shell::new();
    let board = "0100\n0100\n0100\n";
    for (flags, rule) in
        [("--walls --rule HighLife", "B36/S23:P4,3"), ("--torus --rule Life:T4,3", "B3/S23:T4,3")]
    {
        let ran = shell.pipe(board, &format!("info - --json {flags}")).exits(0);
        assert_eq!((ran.json()["rule"].as_str(), &*ran.err), (Some(rule), ""));
    }
    shell.pipe(board, "info - --walls --rule Life:P9,9").exits(2).stderr_contains("B3/S23:P4,3");
    shell.pipe(board, "info - --walls --torus").exits(2);
    shell.pipe("5 7\n", "info - --walls").exits(1).stderr_contains("no box of its own");
}

#[test]
fn walls_is_suggested_if_the_grid_has_the_size_of_the_file() {
    let shell = Shell::new();
    let board = ".....\n.....\n.....\n.....\n..OOO\n";
    shell.pipe(board, "info - --rule Life:P5,5").exits(1).stderr_contains("--walls");
    shell.pipe(board, "info - --rule Life:P5,5 --center").exits(0).stderr_contains("--walls");
    assert_eq!(shell.pipe(board, "info - --rule Life:P9,9 --center").exits(0).err, "");
}

#[test]
fn a_map_of_digits_is_rejected_until_its_marks_are_named() {
    let shell = Shell::new();
    let map = "111\n101\n111\n";
    shell.pipe(map, "capture -").exits(1).stderr_contains("--marks");
    let captured = |marks| shell.pipe(map, &format!("capture - --json --marks {marks}")).json();
    assert_eq!(captured("1,0")["captured"], "1");
    assert_eq!(captured("0,1")["captured"], "0");
}

#[test]
fn read_as_and_marks_are_rejected_where_they_have_no_effect() {
    let shell = Shell::new();
    let rle = "x = 3, y = 3\n3o$obo$3o!";
    shell.pipe(rle, "info - --read-as grid").exits(2).stderr_contains("no effect");
    shell.pipe(rle, "combine - glider --read-as grid -o -").exits(2).stderr_contains("no effect");
    shell.pipe("0 1\n1 0", "compare - glider --read-as grid").exits(0);
    shell.pipe(rle, "capture - --marks 1,0").exits(1).stderr_contains("no effect");
}

#[test]
fn a_file_whose_script_adds_cells_is_accepted_only_by_info_and_convert() {
    let shell = Shell::new();
    let file = "#C [[ PASTE 2o$2o! 9 9 ]]\n3o!";
    shell.pipe(file, "info -").exits(0).stderr_contains("PASTE");
    assert!(shell.pipe(file, "convert - -").exits(0).out.contains("[[ PASTE 2o$2o! 9 9 ]]"));
    for command in ["run - -g 1", "run - -g 1 --rule HighLife", "identify -", "compare - glider"] {
        shell.pipe(file, command).exits(1).stderr_contains("PASTE");
    }
}

#[test]
fn a_file_with_more_than_its_board_is_not_replaced() {
    let shell = Shell::new();
    for text in [
        "[code]3o![/code] Found on a Tuesday.",
        "[[0,1,0], // the top row\n[1,1,1]]",
        "!Name: Tub\n.O.\nO.O\n.O.\n!Name: Block\nOO\nOO",
    ] {
        fs::write(shell.path("old.txt"), text).unwrap();
        shell.run("convert glider old.txt").exits(1).stderr_contains("not replaced");
        assert_eq!(fs::read_to_string(shell.path("old.txt")).unwrap(), text);
    }
}
