//! Tests of `sparselife describe`, which prints a line for each pattern of its inputs.

use serde_json::{Value, json};

use crate::{CommandOutput, Shell};

/// Parses each line of the command's standard output as JSON.
fn json_lines(ran: &CommandOutput) -> Vec<Value> {
    ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_blinker_has_every_key() {
    let shell = Shell::new();
    shell.write("bar.rle", "#N Bar\nx = 3, y = 1\n3o!\n");
    let mut report = shell.json("describe bar.rle");
    // `max_rule` is the largest rule in which a blinker works. It has every transition except those
    // that a blinker needs to be absent: survival with one edge neighbor (S1e), and the births B0,
    // B1 and B2a.
    let greatest = report.as_object_mut().unwrap().remove("max_rule").unwrap();
    assert_eq!(greatest, "B2-a345678/S01c2345678");
    assert_eq!(
        report,
        json!({
            "file": "bar.rle", "index": "1", "name": "Bar", "rule": "B3/S23", "population": "3",
            "kind": "oscillator", "apgcode": "xp2_7", "common_name": "blinker",
            "period": "2", "dx": "0", "dy": "0", "speed": null, "mod": "1", "heat": "4.000000",
            "volatility": "0.800000", "strict_volatility": "0.800000",
            "min_population": "3", "max_population": "3", "symmetry": "D4_+1", "min_rule": "B3i/S2i",
        })
    );
}

#[test]
fn each_kind_has_its_own_keys() {
    let shell = Shell::new();
    shell.write("wire.rle", "x = 6, y = 1, rule = WireWorld\nBA4C!\n");
    let ran = shell.run("describe gosper-gun r-pentomino diehard wire.rle acorn -g 2000 --json");
    let [gun, methuselah, diehard, wire, acorn] = &json_lines(&ran.exits_quietly())[..] else {
        panic!()
    };
    assert_eq!([&gun["kind"], &gun["period"], &gun["dx"]], ["gun", "30", "0"]);
    assert_eq!(gun["emits"], json!({"xq4_153": "1"}));
    assert_eq!([&methuselah["lifespan"], &methuselah["census"]["xq4_153"]], ["1103", "6"]);
    assert_eq!([&diehard["kind"], &diehard["lifespan"]], ["settles", "130"]);
    assert_eq!(diehard["census"], json!({}));
    assert_eq!([&wire["kind"], &wire["becomes"]["kind"]], ["settles", "still life"]);
    assert_eq!([&acorn["kind"], &acorn["generations"]], ["undecided", "2000"]);
}

#[test]
fn a_pattern_that_fails_does_not_stop_the_rest() {
    let shell = Shell::new();
    shell.write(
        "all.rle",
        "x = 3, y = 1\n3o!\nx = 1, y = 1, rule = Life:T9,0\no!\nx = 2, y = 2\n2o$2o!\n",
    );
    let command = "describe all.rle missing.rle glider";
    let found =
        json_lines(&shell.run(&format!("{command} --json")).exits(1).stderr_contains("2 of 5"));
    let outline =
        |line: &Value| (line["index"].as_str().unwrap().to_owned(), line.get("error").is_some());
    let expected = [("1", false), ("2", true), ("3", false), ("1", true), ("1", false)];
    assert!(found.iter().map(outline).eq(expected.map(|(index, fails)| (index.to_owned(), fails))));

    let ran = shell
        .run(command)
        .exits(1)
        .stderr_contains("missing.rle")
        .stderr_contains("all.rle: pattern 2");
    assert_eq!(ran.out.lines().count(), 3);
    assert!(
        ran.out.starts_with("all.rle #1: blinker (xp2_7): oscillator, period 2; mod 1, heat 4.000")
    );
    assert_eq!(shell.json("describe all.rle --pick 3")["apgcode"], "xs4_33");
}

#[test]
fn a_timeout_ends_the_command() {
    let report = Shell::new().run("describe acorn glider --timeout 0s --json").exits(3).json();
    assert_eq!([&report["kind"], &report["stopped"]], ["undecided", "time"]);
}

#[test]
fn identify_gives_up_early_on_a_gun_and_suggests_describe() {
    let shell = Shell::new();
    assert!(shell.run("identify gosper-gun").exits(0).out.contains("`describe`"));
    let generations =
        shell.json("identify gosper-gun")["generations"].as_str().unwrap().parse::<u64>();
    assert!(generations.unwrap() < 2000);
}
