//! Tests of `sparselife run`, `sparselife info` and `sparselife check`.

use serde_json::json;

use crate::{GLIDER, Shell};

#[test]
fn the_report_has_exact_numbers_as_strings() {
    let report = Shell::new().pipe(GLIDER, "run - -g 2^70 --engine hashlife --json").exits(0);
    let generation = (1u128 << 70).to_string();
    // A glider moves one cell in four generations.
    let far = (1u128 << 68).to_string();
    let expected = json!({
        "generation": generation,
        "population": "5",
        "rule": "B3/S23",
        "bounds": {"x": far, "y": far, "width": "3", "height": "3"},
        "engine": "hashlife",
    });
    assert_eq!((report.json(), report.err.as_str()), (expected, ""));
}

#[test]
fn the_report_is_readable_by_default() {
    let report = Shell::new().run("run patterns/gosper-gun.rle -g 1e9").exits(0).out;
    assert!(report.starts_with("generation  1,000,000,000\npopulation  166,666,713\n"), "{report}");
}

#[test]
fn every_notation_for_a_count_is_accepted() {
    let shell = Shell::new();
    for count in ["1000000", "1_000_000", "1e6", "10^6"] {
        assert_eq!(
            shell.json(&format!("run patterns/glider.rle -g {count}"))["generation"],
            "1000000"
        );
    }
}

#[test]
fn an_empty_result_has_no_bounds() {
    let report = Shell::new().json("run patterns/diehard.rle -g 130");
    assert_eq!((&report["population"], &report["bounds"]), (&json!("0"), &json!(null)));
}

#[test]
fn a_named_engine_is_used_or_else_the_run_fails() {
    let shell = Shell::new();
    for engine in ["sparse", "tiles", "hashlife"] {
        let report = shell
            .json(&format!("run patterns/r-pentomino.rle -g 1103 --threads 2 --engine {engine}"));
        assert_eq!((&report["population"], &report["engine"]), (&json!("116"), &json!(engine)));
    }
    shell.run("run patterns/glider.rle -g 1 --engine dense").exits(1).stderr_contains("bounded");
    assert_eq!(
        shell.json("run patterns/glider.rle -g 1 --engine dense --rule Life:T9,9")["engine"],
        "dense"
    );
}

#[test]
fn verbose_says_which_engine_ran() {
    Shell::new()
        .run("run patterns/glider.rle -g 4 --engine tiles -v")
        .exits(0)
        .stderr_contains("tiles from generation 0");
}

#[test]
fn the_generations_option_is_relative_and_the_to_option_is_absolute() {
    let shell = Shell::new();
    shell.run("run patterns/acorn.rle -g 5000 -o later.mc.gz").exits(0);
    assert_eq!(shell.json("run later.mc.gz -g 206"), shell.json("run later.mc.gz --to 5206"));
    assert_eq!(shell.json("run later.mc.gz --to 5206")["population"], "633");
    shell.run("run later.mc.gz --to 4999 -o back.rle").exits(1).stderr_contains("5000");
    assert_eq!(shell.files(), ["later.mc.gz"]);
}

#[test]
fn a_pattern_on_standard_output_is_not_mixed_with_the_report() {
    let shell = Shell::new();
    let ran = shell.pipe(GLIDER, "run - -g 4 -o -").exits(0);
    assert_eq!(ran.out, "#CXRLE Pos=1,1 Gen=4\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    assert_eq!(ran.err, "");
    let with_json = shell
        .pipe(GLIDER, "run - -g 4 -o - --json")
        .exits(0)
        .stderr_contains(r#""population":"5""#);
    assert_eq!(with_json.out, ran.out);
}

#[test]
fn metadata_survives_a_run_and_shows_in_info() {
    let shell = Shell::new();
    shell
        .pipe(format!("#N Ant\n#O Anon\n#C one\n#C two\n{GLIDER}"), "run - -g 9 -o out.rle")
        .exits(0);
    let report = shell.json("info out.rle");
    assert_eq!(
        [&report["name"], &report["author"], &report["comments"], &report["engine"]],
        [&json!("Ant"), &json!("Anon"), &json!(["one", "two"]), &json!(null)]
    );
    let text = shell.run("info out.rle").exits(0).out;
    assert!(text.starts_with("name        Ant\nauthor      Anon\n"), "{text}");
    assert!(text.ends_with("comments    one\n            two\n"), "{text}");
}

#[test]
fn a_rule_can_be_replaced_and_the_pattern_centered_on_its_grid() {
    let shell = Shell::new();
    shell.pipe("10o!", "info - --rule HighLife:T12,12").exits(1).stderr_contains("--center");
    let report =
        shell.pipe("10o!", "info - --rule HighLife:T12,12 --center --json").exits(0).json();
    assert_eq!((&report["rule"], &report["bounds"]["x"]), (&json!("B36/S23:T12,12"), &json!("-5")));
    shell.pipe(GLIDER, "run - -g 1 --rule B9/S23").exits(1).stderr_contains("B9/S23");
}

#[test]
fn check_says_how_much_it_compared() {
    let shell = Shell::new();
    let report = shell.json("check patterns/glider.rle -g 7 --rule Life:T10,10 --engine tiles");
    assert_eq!(
        [&report["outcome"], &report["generations"], &report["cells"]],
        ["agree", "7", "700"]
    );
    let report = shell.json("check patterns/glider.rle -g 3 --region -10,-20,30,40");
    assert_eq!(report["region"], json!({"x": "-10", "y": "-20", "width": "30", "height": "40"}));
    shell.run("check patterns/glider.rle -g 0").exits(1).stderr_contains("compared");
}

#[test]
fn check_compares_every_generation_or_says_why_not() {
    let shell = Shell::new();
    // A glider moves by (100, 100) in 400 generations.
    let report = shell.json("check patterns/glider.rle -g 400 --region -3,-3,110,110");
    assert_eq!([&report["outcome"], &report["generations"]], ["agree", "400"]);
    let ran = shell.run("check patterns/glider.rle -g 400 --region -3,-3,50,50");
    assert_eq!(ran.exits(1).stderr_contains("larger region").out, "");
}
