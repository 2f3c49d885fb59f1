//! Tests of History and Super rules, whose extra states are markings on an ordinary two-state
//! pattern. Odd states are alive. State 6 is a boundary, which kills the cells next to it.
//!
//! Every command must keep the markings, and must count only the live cells by default.

use serde_json::{Value, json};

use crate::{GLIDER, Shell};

/// A glider in states 1, 3 and 5, with two cells in state 2 and three in state 4 to its right.
const MARKED: &str = "#N Marked glider\nx = 8, y = 3, rule = LifeHistory\n.A3.3D$2.C2.2B$AEA!\n";

/// A block, and a boundary far from it.
const WALLED: &str = "x = 12, y = 3, rule = LifeHistory\n2A9.F$2A9.F$11.F!\n";

/// Returns the number of cells in each state of [`MARKED`].
fn marked_states() -> Value {
    json!({"1": "3", "2": "2", "3": "1", "4": "3", "5": "1"})
}

/// Returns a shell whose folder has `marked.rle` and `walled.rle`.
fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("marked.rle", MARKED);
    shell.write("walled.rle", WALLED);
    shell
}

impl Shell {
    /// Runs a command with `--json`, asserts that it succeeds with no warning, and returns its
    /// report.
    #[track_caller]
    fn quiet_json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).exits_quietly().json()
    }

    /// Returns the number of cells in each state of `file`.
    #[track_caller]
    fn states(&self, file: &str) -> Value {
        self.quiet_json(&format!("info {file}"))["states"].clone()
    }
}

#[test]
fn a_history_file_keeps_its_rule_and_counts_its_live_cells() {
    let report = shell().quiet_json("info marked.rle");
    assert_eq!([&report["population"], &report["rule"]], ["5", "LifeHistory"]);
    assert_eq!(report["bounds"]["width"], "3");
    assert_eq!(report["states"], marked_states());
}

#[test]
fn all_states_counts_as_golly_does() {
    let shell = shell();
    for command in ["info marked.rle", "run marked.rle -g 0"] {
        let report = shell.quiet_json(&format!("{command} --all-states"));
        assert_eq!([&report["population"], &report["rule"]], ["10", "LifeHistory"]);
        assert_eq!(report["bounds"]["width"], "8");
    }
    for (flag, population, rest) in [("", "5", "0"), ("--all-states", "10", "7")] {
        let curve = shell.run(&format!("population marked.rle -g 1 {flag}")).exits_quietly().out;
        assert!(curve.contains(&format!("\n0,{population}\n")), "{curve}");
        let settled = shell.quiet_json(&format!("settle marked.rle {flag}"));
        assert_eq!(settled["population"], population);
        // Removing the glider leaves the marks of its two marked cells, besides the other five.
        let objects = shell.quiet_json(&format!("objects marked.rle {flag}"));
        assert_eq!(objects["rest"]["population"], rest);
    }
}

#[test]
fn all_states_changes_no_file_and_any_rule_accepts_it() {
    let shell = shell();
    for command in ["run marked.rle -g 9 -o -", "convert marked.rle -"] {
        let with_flag = shell.run(&format!("{command} --all-states")).exits_quietly();
        assert_eq!(with_flag.out, shell.run(command).exits_quietly().out);
    }
    let plain = shell.pipe(GLIDER, "run - -g 0 -o - --all-states --format plaintext");
    assert!(plain.exits_quietly().out.ends_with("OOO\n"));
}

#[test]
fn a_run_keeps_the_markings_and_leaves_a_trail() {
    let ran = Shell::new().pipe("x = 3, y = 1, rule = LifeHistory\nACE!\n", "run - -g 1 -o -");
    assert!(ran.exits_quietly().out.ends_with("LifeHistory\n.A$BCD$.A!\n"));
}

#[test]
fn converting_keeps_the_markings() {
    let shell = shell();
    shell.run("convert marked.rle marked.rle --move 1,1").exits_quietly();
    assert_eq!(shell.quiet_json("info marked.rle")["name"], "Marked glider");
    assert_eq!(shell.states("marked.rle"), marked_states());
}

#[test]
fn every_command_that_saves_keeps_the_markings_in_every_format_that_has_states() {
    let shell = shell();
    shell.write("cell.rle", "o!");
    for rule in ["LifeHistory", "LifeSuper"] {
        shell.write("in.rle", &MARKED.replace("LifeHistory", rule));
        for command in [
            "run in.rle -g 0 -o",
            "run in.rle -g 0 --checkpoint 1s -o",
            "convert in.rle --orient rotate-90 --center",
            "convert in.rle --torus",
            "combine in.rle@4,4,flip-x -o",
            "tile in.rle --copies 1 -o",
            "metafy cell.rle --live in.rle -o",
            "find in.rle xs4_33 --replace xs4_252 -o",
        ] {
            for file in ["out.rle", "out.mc", "out.json"] {
                shell.run(&format!("{command} {file}")).exits_quietly();
                let report = shell.quiet_json(&format!("info {file}"));
                assert!(report["rule"].as_str().unwrap().starts_with(rule), "{command} {file}");
                assert_eq!(report["states"], marked_states(), "{command} {file}");
            }
        }
    }
}

#[test]
fn resuming_keeps_the_markings() {
    let shell = Shell::new();
    shell.run("run glider --rule LifeHistory --to 8 -o resumed.rle").exits_quietly();
    shell.run("run resumed.rle --to 16 -o resumed.rle --checkpoint 1ms").exits_quietly();
    shell.run("run glider --rule LifeHistory --to 16 -o whole.rle").exits_quietly();
    assert_eq!(shell.read("resumed.rle"), shell.read("whole.rle"));
    let report = shell.quiet_json("info resumed.rle");
    assert_eq!([&report["population"], &report["rule"]], ["5", "LifeHistory"]);
    assert!(report["states"].get("2").is_some());
}

#[test]
fn a_rescued_result_keeps_the_markings() {
    let shell = shell();
    // The glider's trail soon exceeds the `cells` limit, which applies to writing RLE.
    shell
        .run("run marked.rle -g 400 -o out.rle --limit cells=50")
        .exits(1)
        .stderr_contains("out.mc");
    shell.run("run marked.rle -g 400 -o whole.mc").exits_quietly();
    assert_eq!(shell.read("out.mc"), shell.read("whole.mc"));
    assert!(shell.states("out.mc").get("4").is_some());
}

#[test]
fn converting_to_a_two_state_rule_keeps_only_the_live_cells() {
    let shell = shell();
    let ran = shell.run("convert marked.rle - --rule Life").exits_quietly();
    assert!(ran.out.ends_with("B3/S23\nbo$2bo$3o!\n"), "{}", ran.out);
    let ran = shell
        .run("convert walled.rle - --rule Life")
        .exits(0)
        .stderr_contains("drops the boundary");
    assert!(ran.out.ends_with("B3/S23\n2o$2o!\n"), "{}", ran.out);
    shell.run("convert marked.rle out.cells").exits(1).stderr_contains("the rule B3/S23");
    shell.run("convert marked.rle out.cells --rule Life").exits_quietly();
}

#[test]
fn a_file_with_a_boundary_can_be_read() {
    let report = shell().quiet_json("info walled.rle");
    assert_eq!([&report["population"], &report["states"]["6"]], ["4", "3"]);
}

#[test]
fn a_boundary_is_never_ignored() {
    let shell = Shell::new();
    let doomed = "x = 3, y = 2, rule = LifeHistory\n2AF$2A!\n";
    for command in ["settle", "identify", "objects", "growth", "check"] {
        shell.pipe(doomed, &format!("{command} -")).exits(1).stderr_contains("boundary");
    }
    assert_eq!(shell.pipe(doomed, "run - -g 2 --json").exits_quietly().json()["population"], "0");
}

#[test]
fn the_analyses_use_only_the_live_cells() {
    let shell = shell();
    assert_eq!(shell.quiet_json("identify marked.rle")["apgcode"], "xq4_153");
    assert_eq!(shell.quiet_json("settle marked.rle")["census"], json!({"xq4_153": "1"}));
    assert_eq!(shell.quiet_json("check marked.rle")["outcome"], "agree");
    assert_eq!(shell.quiet_json("objects marked.rle --rest rest.rle")["count"], "1");
    assert_eq!(shell.states("rest.rle"), json!({"2": "2", "4": "5"}));
}

#[test]
fn find_takes_a_plain_needle_and_a_replacement_leaves_the_markings() {
    let shell = shell();
    assert_eq!(shell.quiet_json("find walled.rle xs4_33")["count"], "1");
    shell.run("find walled.rle xs4_33 --replace xs4_252 -o out.rle").exits_quietly();
    assert_eq!(shell.states("out.rle"), json!({"1": "4", "6": "3"}));
}

#[test]
fn a_two_state_part_can_be_combined_with_a_marked_one() {
    let shell = shell();
    for parts in ["marked.rle xs4_33@20,0", "xs4_33@20,0 marked.rle"] {
        shell.run(&format!("combine {parts} -o out.rle")).exits_quietly();
        let report = shell.quiet_json("info out.rle");
        assert_eq!([&report["population"], &report["rule"]], ["9", "LifeHistory"]);
        assert_eq!(report["states"], json!({"1": "7", "2": "2", "3": "1", "4": "3", "5": "1"}));
    }
}

#[test]
fn markings_are_compared_only_if_both_rules_have_them() {
    let shell = shell();
    shell.write("plain.rle", GLIDER);
    shell.write("other.rle", &MARKED.replace("3D", "2D"));
    assert_eq!(shell.quiet_json("compare marked.rle plain.rle")["outcome"], "same");
    assert_eq!(shell.quiet_json("compare marked.rle other.rle")["outcome"], "different");
    assert_eq!(shell.quiet_json("compare marked.rle other.rle --any-phase")["outcome"], "same");
}

#[test]
fn the_default_pitch_includes_the_markings() {
    let shell = shell();
    // A macrocell file declares no size, so the pitch comes from the cells.
    shell.run("convert marked.rle marked.mc").exits_quietly();
    let tiled = shell.run("tile marked.mc --copies 2x1").exits_quietly().out;
    assert!(tiled.ends_with("\n.A3.3D.A3.3D$2.C2.2B3.C2.2B$AEA5.AEA!\n"), "{tiled}");
}
