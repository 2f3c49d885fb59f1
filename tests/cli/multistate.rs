//! Tests of the commands under rules that can have more than two states: Generations, Larger than
//! Life and rule tables.

use std::fs;

use serde_json::{Value, json};

use crate::{CommandOutput, GLIDER, Shell};

/// A WireWorld wire with one electron: a tail (B), a head (A) and four conductors (C).
const WIRE: &str = "#N Wire\nx = 6, y = 1, rule = WireWorld\nBA4C!\n";
/// A spaceship of Brian's Brain that moves up one cell in each generation.
const BRAIN_SHIP: &str = "x = 2, y = 2, rule = /2/3\n2A$2B!\n";

/// A table under which a lone cell goes from state 1 to state 2, and stays there.
const TABLE: &str = "n_states:3\nneighborhood:oneDimensional\n1,0,0,2\n";

#[test]
fn the_main_commands_take_states_with_no_flag() {
    let shell = Shell::new();
    shell.write("wire.rle", WIRE);
    assert_eq!(shell.json("info wire.rle")["states"], json!({"1": "1", "2": "1", "3": "4"}));
    for file in ["out.rle", "out.mc.gz", "out.json"] {
        assert_eq!(
            shell.json(&format!("run wire.rle -g 2 -o {file} --checkpoint 1s"))["rule"],
            "WireWorld"
        );
        let rle = shell.pipe(fs::read(shell.path(file)).unwrap(), "run - --to 3 -o -").exits(0).out;
        assert_eq!(rle, "#CXRLE Pos=0,0 Gen=3\n#N Wire\nx = 6, y = 1, rule = WireWorld\n3CBAC!\n");
    }
    let turned =
        shell.run("convert wire.rle - --crop 0,0,3,1 --orient rotate-180 --to-origin").exits(0);
    assert!(turned.out.ends_with("CAB!\n"));
    assert!(shell.run("population wire.rle -g 1").exits(0).out.ends_with("0,6\n1,6\n"));
    assert!(
        shell
            .run("draw wire.rle -o - --theme light --counter")
            .exits(0)
            .bytes
            .starts_with(b"\x89PNG")
    );
    assert!(shell.run("animate wire.rle -o - --frames 3").exits(0).bytes.starts_with(b"GIF89a"));
    // On a torus of one row, the conductor next to the head has that head as a neighbor three
    // times, so it stays a conductor.
    assert!(shell.run("run wire.rle --torus -g 1 -o -").exits(0).out.ends_with(":T6,1\nCB4C!\n"));
}

#[test]
fn commands_that_need_two_states_reject_other_rules_and_name_them() {
    let shell = Shell::new();
    for rule in ["WireWorld", "/2/3", "R2,C3,M1,S3..7,B3..4,NM"] {
        shell.write("in.rle", &format!("x = 2, y = 2, rule = {rule}\n2A$2B!\n"));
        for command in ["settle", "objects", "growth", "check"] {
            shell
                .run(&format!("{command} in.rle"))
                .exits(1)
                .stderr_contains(rule)
                .stderr_contains("two-state");
        }
        shell.run("capture in.rle").exits(1).stderr_contains(rule);
        shell
            .run(&format!("census --seed a --soups 1 --rule {rule}"))
            .exits(1)
            .stderr_contains(rule);
    }
    shell
        .run("census --seed a --soups 1 --rule LifeHistory")
        .exits(1)
        .stderr_contains("LifeHistory");
}

#[test]
fn a_format_that_cannot_hold_the_states_is_rejected_before_the_work() {
    let shell = Shell::new();
    shell.write("wire.rle", WIRE);
    shell.write("marked.rle", "x = 2, y = 1, rule = LifeHistory\nAD!\n");
    // If the work had started, it would have timed out with exit status 3 instead.
    for command in [
        "run wire.rle -g 1e30 -o",
        "run marked.rle -g 1e30 -o",
        "tile wire.rle --copies 1e9 --pitch 1001 -o",
        "combine glider@0,0,1e9 marked.rle -o",
        "metafy glider --live wire.rle -o",
        "metafy glider --live glider --dead marked.rle -o",
        "find wire.rle wire.rle --replace wire.rle -o",
        "find glider glider --replace marked.rle -o",
        "objects marked.rle --rest",
    ] {
        let ran = shell.run(&format!("{command} out.cells --timeout 0s"));
        ran.exits(1).stderr_contains("use .rle, .mc or .json");
    }
    shell
        .run("soup --size 1e9 --rule /2/3 -o out.cells")
        .exits(1)
        .stderr_contains("use .rle, .mc or .json");
    assert_eq!(shell.files(), ["marked.rle", "wire.rle"]);
}

#[test]
fn wireworld_patterns_can_be_tiled_and_compared() {
    let shell = Shell::new();
    shell.write("wire.rle", WIRE);
    shell.run("tile wire.rle --copies 1x2 --pitch 9x3 -o tiled.rle").exits_quietly();
    shell.run("combine wire.rle wire.rle@0,3 -o joined.rle").exits_quietly();
    assert!(shell.read("tiled.rle").ends_with("\nBA4C3$BA4C!\n"));
    assert_eq!(shell.json("compare tiled.rle joined.rle")["outcome"], "same");

    shell.write("other.rle", &WIRE.replace("BA", "AB"));
    assert_eq!(shell.json("compare wire.rle other.rle")["outcome"], "different");
}

#[test]
fn the_later_part_gives_a_cell_its_state() {
    let shell = Shell::new();
    shell.write("wire.rle", WIRE);
    for (operation, cells) in [
        ("union", "\nBACBA4C!\n"),
        ("xor", "\nBAC3.3C!\n"),
        ("intersection", "\n3C!\n"),
        ("difference", "\nBAC!\n"),
    ] {
        let ran =
            shell.run(&format!("combine wire.rle wire.rle@3,0 --op {operation}")).exits_quietly();
        assert!(ran.out.ends_with(cells), "{operation}: {}", ran.out);
    }
}

#[test]
fn find_distinguishes_states() {
    let shell = Shell::new();
    shell.write("wire.rle", "x = 9, y = 1, rule = WireWorld\nBA2CAB3C!\n");
    shell.write("needle.rle", "x = 2, y = 1, rule = WireWorld\nBA!\n");
    assert_eq!(shell.json("find wire.rle needle.rle --loose")["count"], "1");

    // The replacement names no rule, and takes the haystack's.
    let replace = "find wire.rle needle.rle --loose --replace - -o -";
    assert!(shell.pipe("x = 2, y = 1\n2C!", replace).exits_quietly().out.ends_with("\n4CAB3C!\n"));
}

#[test]
fn a_generations_ship_is_identified_with_no_apgcode() {
    let shell = Shell::new();
    shell.write("ship.rle", BRAIN_SHIP);
    let report = shell.json("identify ship.rle");
    let keys = ["outcome", "period", "dx", "dy"];
    assert_eq!(keys.map(|key| &report[key]), ["periodic", "1", "0", "-1"]);
    assert_eq!(report.get("apgcode"), Some(&Value::Null));
    assert!(!shell.run("identify ship.rle").exits_quietly().out.contains("apgcode"));
    assert_eq!(shell.json("settle ship.rle --rule /2/3:T8,8")["cycle"], "8");
    assert!(shell.pipe(WIRE, "identify -").exits_quietly().out.contains("becomes a still life"));
}

#[test]
fn a_soup_takes_any_rule() {
    let shell = Shell::new();
    shell.write("patterns/Mine.table", TABLE);
    shell.run("soup --size 8x8 --seed 1 -o life.rle").exits_quietly();
    let cells = shell.json("info life.rle")["population"].clone();
    for rule in ["345/2/4", "R2,C3,M1,S3..7,B3..4,NM", "Mine"] {
        let soup = format!("soup --size 8x8 --seed 1 --rule {rule} --rules patterns -o soup.rle");
        shell.run(&soup).exits_quietly();
        let report = shell.json("info soup.rle --rules patterns");
        assert_eq!((&report["rule"], &report["states"]), (&json!(rule), &json!({"1": cells})));
    }
    assert_eq!(shell.json("info life.rle")["states"], json!({"1": cells}));
}

#[test]
fn every_input_finds_its_rule_file() {
    let shell = Shell::new();
    let cell = "x = 1, y = 1, rule = Mine\nA!";
    shell.write("cell.rle", cell);
    shell.write("patterns/cell.rle", cell);
    shell.write("patterns/Mine.table", TABLE);
    // An `@` after a space is a placeholder for the input file.
    for command in [
        "combine @ @@5,0",
        "compare @ @",
        "find @ @ --replace @ -o -",
        "metafy glider --live @ --dead @",
        "tile @ --copies 2",
        "identify @",
    ] {
        let with_file = |file: &str| command.replace(" @", &format!(" {file}"));
        shell
            .run(&with_file("cell.rle"))
            .exits(1)
            .stderr_contains("Mine.rule")
            .stderr_contains("`--rules DIR`");
        shell.run(&with_file("patterns/cell.rle")).exits_quietly();
        shell.run(&format!("{} --rules patterns", with_file("cell.rle"))).exits_quietly();
        let mut by_variable = shell.command(&with_file("cell.rle"));
        CommandOutput::from(by_variable.env("SPARSELIFE_RULES", "patterns").output().unwrap())
            .exits_quietly();
    }
}

#[test]
fn a_table_in_the_first_input_is_used_for_the_others() {
    let shell = Shell::new();
    shell.write("own.rle", &format!("x = 1, y = 1, rule = Mine\nB!\n@RULE Mine\n@TABLE\n{TABLE}"));
    shell.write("plain.rle", "o!");
    let joined = shell.run("combine own.rle plain.rle@2,0,1 --rule Mine:T9,9").exits_quietly();
    assert!(joined.out.contains("rule = Mine:T9,9\nB.B!\n"), "{}", joined.out);
    shell.write("named.rle", "x = 1, y = 1, rule = Mine\nB!");
    assert_eq!(shell.json("find own.rle named.rle")["count"], "1");
}

#[test]
fn only_the_final_cells_need_to_fit_the_grid_of_a_given_rule() {
    let shell = Shell::new();
    let far = "#CXRLE Pos=100,100\nx = 3, y = 1\n3o!";
    let needs_a_grid = "R2,C3,M1,S3..7,B0..4,NM";
    for rule in ["B36/S23", "LifeHistory", "/2/3", "WireWorld", needs_a_grid] {
        let convert = format!("convert - - --rule {rule}:T8,8");
        shell.pipe(far, &convert).exits(1).stderr_contains("`--center`");
        for edit in ["--center", "--move -101,-100"] {
            let ran = shell.pipe(far, &format!("{convert} {edit}")).exits_quietly();
            let header = format!("#CXRLE Pos=-1,0 Gen=0\nx = 3, y = 1, rule = {rule}:T8,8\n");
            assert!(ran.out.starts_with(&header), "{}", ran.out);
        }
    }
}

#[test]
fn a_mistake_in_the_rule_option_is_not_reported_as_a_line_of_the_file() {
    let shell = Shell::new();
    for rule in ["B39/S23", "b39s23", "Unknown", "WireWorld:T8,x"] {
        let ran =
            shell.pipe(GLIDER, &format!("info - --rule {rule}")).exits(1).stderr_contains(rule);
        assert!(!ran.err.contains("line "), "{}", ran.err);
    }
}

#[test]
fn another_rule_may_have_more_states_or_fewer() {
    let shell = Shell::new();
    assert!(shell.pipe("o!", "run - -g 1 --rule /2/3 -o -").exits(0).out.ends_with("\nB!\n"));
    assert!(
        shell
            .pipe("x = 0, y = 0\nAC!", "run - -g 1 --rule WireWorld -o -")
            .exits(0)
            .out
            .ends_with("\nBA!\n")
    );
    let lost = "x = 1, y = 1, rule = Lost\nA!";
    assert!(
        shell
            .pipe(lost, "convert - - --rule B0/S8 --format plaintext")
            .exits(0)
            .out
            .ends_with("O\n")
    );
    let embedded =
        format!("{lost}\n@RULE Lost\n@TABLE\nn_states:3\nneighborhood:oneDimensional\n1,1,1,2");
    assert!(
        shell.pipe(embedded, "run - -g 1 --rule Lost:T1,1 -o -").exits(0).out.contains("\nB!\n")
    );
    shell.pipe(WIRE, "info - --rule Life").exits(1).stderr_contains("state 3");
    shell.pipe(WIRE, "info - --rule /2/3").exits(1).stderr_contains("state 3");
}

#[test]
fn a_rule_is_found_beside_the_pattern_then_by_the_flag_then_by_the_variable() {
    let shell = Shell::new();
    shell.write("patterns/p.rle", "x = 1, y = 1, rule = Mine\nA!");
    let run = || {
        let mut command = shell.command("run patterns/p.rle -g 1 -o - --rules flag");
        CommandOutput::from(command.env("SPARSELIFE_RULES", "variable").output().unwrap())
    };
    fs::create_dir(shell.path("flag")).unwrap();
    run().exits(1).stderr_contains("Mine.rule, .table or .tree in patterns, flag, variable");
    for (folder, next, letter) in [("variable", 2, 'B'), ("flag", 3, 'C'), ("patterns", 4, 'D')] {
        fs::create_dir_all(shell.path(folder)).unwrap();
        let table = format!("n_states:5\nneighborhood:oneDimensional\n1,0,0,{next}");
        shell.write(&format!("{folder}/Mine.table"), &table);
        assert!(run().exits(0).out.contains(&format!("\n{letter}!\n")));
    }
}

#[test]
fn a_stop_saves_the_generation_reached() {
    let shell = Shell::new();
    let stopped = shell
        .pipe("x = 3, y = 2, rule = 1/1/3\nABA$.A!", "run - -g 1e9 --memory 4M -o out.mc --json")
        .exits(3);
    assert_eq!(stopped.json()["stopped"], "memory");
    for key in ["generation", "population", "bounds"] {
        assert_eq!(shell.json("info out.mc")[key], stopped.json()[key]);
    }
}

#[test]
fn a_table_must_fit_in_the_memory_that_is_given() {
    let shell = Shell::new();
    let states = Vec::from_iter((1..=200).map(|state| state.to_string())).join(",");
    let table = format!(
        "n_states:201\nneighborhood:vonNeumann\nvar a={{{states}}}\nvar b=a\na,a,b,b,0,0\n"
    );
    shell.write("Wide.table", &table);
    shell.write("cell.rle", "x = 1, y = 1, rule = Wide\nA!");
    shell
        .run("run cell.rle -g 1 --memory 4M")
        .exits(1)
        .stderr_contains("rule table")
        .stderr_contains("--memory");
    shell.run("run cell.rle -g 1 --memory 64M").exits(0);
}
