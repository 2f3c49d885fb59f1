//! Tests of `capture`, and of the analysis commands `identify`, `settle` and `growth`.

use serde_json::json;

use crate::{GLIDER, Shell};

const MAP: &str = "XXXX\nXOOX\nXXOX\nXOXX\n";

#[test]
fn a_small_map_is_printed_with_its_counts() {
    let ran = Shell::new().pipe(MAP, "capture -").exits(0);
    assert_eq!(ran.out, "XXXX\nXXXX\nXXXX\nXOXX\n\nregions   1\ncaptured  3\nopen      1\n");
}

#[test]
fn diagonal_lets_a_region_out_through_a_corner() {
    let report = Shell::new().pipe(MAP, "capture - --diagonal --json").exits(0).json();
    assert_eq!(report, json!({"regions": "0", "captured": "0", "open": "4"}));
}

#[test]
fn a_captured_map_reads_back_in_every_format() {
    let shell = Shell::new();
    let captured = shell.pipe(MAP, "capture - -o -").exits(0).out;
    assert_eq!(captured, "XXXX\nXXXX\nXXXX\nXOXX\n");
    for file in ["map.txt", "map.json", "map.rle"] {
        shell.pipe(MAP, &format!("capture - -o {file}")).exits(0);
        assert_eq!(shell.json(&format!("capture {file}"))["captured"], "0");
        assert_eq!(shell.run(&format!("capture {file} -o -")).out, captured);
    }
}

#[test]
fn a_vast_map_is_counted_but_not_printed() {
    let map = r#"{"bounds": {"x": 0, "y": 0, "width": 1000000000, "height": 1000000000}, "background": "O"}"#;
    let shell = Shell::new();
    assert!(
        shell
            .pipe(map, "capture -")
            .exits(0)
            .out
            .ends_with("open      1,000,000,000,000,000,000\n")
    );
    shell.pipe(map, "capture - -o map.txt").exits(1).stderr_contains("too large");
    assert!(shell.files().is_empty());
}

#[test]
fn a_glider_is_identified() {
    let report = Shell::new().pipe(GLIDER, "identify - --json").exits(0).json();
    let keys = ["outcome", "name", "apgcode", "period", "dx", "dy", "speed"];
    assert_eq!(
        keys.map(|key| &report[key]),
        ["periodic", "glider", "xq4_153", "4", "1", "1", "c/4 diagonal"]
    );
}

#[test]
fn a_pattern_that_does_not_repeat_has_no_apgcode() {
    let shell = Shell::new();
    for (pattern, outcome) in [("o!", "dies"), ("2o$o!", "becomes"), ("b2o$2o$bo!", "undecided")] {
        let report = shell.pipe(pattern, "identify - -g 100 --json").exits(0).json();
        assert_eq!(
            (&report["outcome"], report.get("apgcode")),
            (&json!(outcome), Some(&json!(null)))
        );
    }
}

#[test]
fn the_r_pentomino_settles_as_published() {
    let shell = Shell::new();
    let census = json!({
        "xs4_33": "8", "xq4_153": "6", "xs6_696": "4", "xp2_7": "4",
        "xs5_253": "1", "xs7_2596": "1", "xs6_356": "1",
    });
    let mut report = shell.json("settle patterns/r-pentomino.rle");
    let objects = report.as_object_mut().unwrap().remove("objects").unwrap();
    assert_eq!(objects.as_array().unwrap().len(), 25);
    assert_eq!(
        report,
        json!({"outcome": "settled", "lifespan": "1103", "population": "116", "census": census})
    );
    assert!(shell.run("settle patterns/r-pentomino.rle").exits(0).out.contains("8  block"));
}

#[test]
fn undecided_exits_0_but_a_timeout_exits_3() {
    let shell = Shell::new();
    assert_eq!(shell.json("settle patterns/gosper-gun.rle -g 1000")["outcome"], "undecided");
    let report = shell.run("settle patterns/gosper-gun.rle --timeout 0s --json").exits(3).json();
    assert_eq!([&report["outcome"], &report["stopped"]], ["undecided", "time"]);
}

#[test]
fn growth_explains_the_gosper_gun_and_the_other_analyses_suggest_growth() {
    let shell = Shell::new();
    let report = shell.json("growth patterns/gosper-gun.rle");
    assert_eq!(
        ["outcome", "period", "dx", "dy"].map(|key| &report[key]),
        ["linear", "30", "0", "0"]
    );
    assert_eq!([&report["emits"], &report["sources"][0]["emits"]], [&json!({"xq4_153": "1"}); 2]);
    for command in ["settle", "identify"] {
        let ran = shell.run(&format!("{command} patterns/gosper-gun.rle --growth 100")).exits(0);
        assert!(ran.out.contains("see `growth`"), "{}", ran.out);
    }
    let report = shell.json("growth patterns/diehard.rle");
    assert_eq!(
        [&report["outcome"], &report["bounded"], &report["period"]],
        [&json!("undecided"), &json!(true), &json!(null)]
    );
}
