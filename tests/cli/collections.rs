//! Tests of how inputs are chosen: `--pick` for files of several patterns, and names and apgcodes
//! in place of files. Also tests `capture --marks`.

use crate::Shell;

const THREE_PATTERNS: &str = "#N Bar\nx = 3, y = 1\n3o!\n#N Tub\nx = 3, y = 3\nbo$obo$bo!\n\
    #N Mover\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n";

/// Returns a shell whose folder has `all.rle`, a file of three patterns.
fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("all.rle", THREE_PATTERNS);
    shell
}

#[test]
fn a_command_takes_the_first_pattern_and_says_how_many_there_are() {
    let ran = shell()
        .run("info all.rle --json")
        .exits(0)
        .stderr_contains("first of 3 patterns")
        .stderr_contains("--pick");
    assert_eq!(ran.json()["name"], "Bar");
}

#[test]
fn a_pattern_is_picked_by_its_number_or_its_name() {
    let shell = shell();
    assert_eq!(
        shell.run("run all.rle --pick 3 -g 4 --json").exits_quietly().json()["rule"],
        "B36/S23"
    );
    assert_eq!(
        shell.pipe(THREE_PATTERNS, "info - --pick tub --json").exits_quietly().json()["population"],
        "4"
    );
    assert_eq!(shell.json("identify all.rle --pick Tub")["apgcode"], "xs4_252");
    assert_eq!(shell.json("capture all.rle --pick Tub")["captured"], "1");
    shell.run("capture all.rle").exits(0).stderr_contains("first of 3 patterns");
    shell.pipe("", "info - --pick 2").exits(1).stderr_contains("empty");
    shell
        .run("info all.rle --pick 4")
        .exits(1)
        .stderr_contains("all.rle")
        .stderr_contains("1 to 3");
    shell.run("info all.rle --pick Boat").exits(1).stderr_contains("\"Bar\", \"Tub\", \"Mover\"");
    shell.run("info all.rle --pick 0").exits(2).stderr_contains("from 1");
}

#[test]
fn several_picks_go_to_the_inputs_that_hold_several_patterns() {
    let shell = shell();
    for inputs in
        ["all.rle tub --pick 2", "tub all.rle --pick 2", "all.rle all.rle --pick 2 --pick Tub"]
    {
        assert_eq!(shell.json(&format!("compare {inputs} --any-position"))["outcome"], "same");
    }
    shell
        .run("combine all.rle block@9,9 all.rle@20,0 --pick 1 --pick 2 -o sum.rle")
        .exits_quietly();
    assert_eq!(shell.json("info sum.rle")["population"], "11");
    shell.run("compare tub block --pick 2").exits(2).stderr_contains("--pick");
}

#[test]
fn a_collection_is_not_replaced_by_the_pattern_that_is_picked_from_it() {
    let shell = shell();
    for text in [THREE_PATTERNS, "xs4_33\nxp2_7\n", "x = 1, y = 1\n?!\nx = 1, y = 1\no!\n"] {
        shell.write("all.rle", text);
        for command in ["convert all.rle all.rle --pick 2", "run all.rle --pick 2 -g 1 -o all.rle"]
        {
            shell.run(command).exits(1).stderr_contains("not replaced");
            assert_eq!(shell.read("all.rle"), text);
        }
    }
}

#[test]
fn a_name_or_an_apgcode_with_its_rule_is_an_input_unless_a_file_has_that_name() {
    let shell = Shell::new();
    assert_eq!(shell.json("identify beehive")["apgcode"], "xs6_696");
    assert_eq!(shell.json("identify half-bakery")["name"], "half-bakery");
    for code in ["xs6_696/b36s23", "xs6_696/B36/S23", "xs6_696/HighLife"] {
        assert_eq!(shell.json(&format!("info {code}"))["rule"], "B36/S23");
    }
    shell.run("info xs6_696/b9").exits(1).stderr_contains("b9");
    shell.write("beehive", "o!");
    assert_eq!(shell.json("info beehive")["population"], "1");
}

#[test]
fn the_built_in_switch_engines_have_their_known_periods_and_output() {
    let shell = Shell::new();
    for (kind, period, emitted) in
        [("block-laying", "288", "8  block"), ("glider-producing", "384", "1  glider")]
    {
        let ran = shell.run(&format!("growth {kind}-switch-engine")).exits(0);
        assert!(ran.out.contains(period) && ran.out.contains(emitted), "{}", ran.out);
    }
}

#[test]
fn capture_keeps_the_marks_that_it_is_given_and_lists_the_regions() {
    let shell = Shell::new();
    let map = "P1\n5 3\n11111\n10011\n11110\n";
    shell.write("map.pbm", map);
    shell.run("capture map.pbm").exits(1).stderr_contains("--marks");
    let report = shell.json("capture map.pbm --marks 1,0 -o filled.pbm --regions");
    assert_eq!(shell.read("filled.pbm"), map.replace("00", "11"));
    let bounds = serde_json::json!({"x": "1", "y": "1", "width": "2", "height": "1"});
    assert_eq!(report["list"], serde_json::json!([{"area": "2", "bounds": bounds}]));

    shell.run("capture map.pbm --marks black,white -o filled.png").exits_quietly();
    assert_eq!(shell.json("capture filled.png --marks black,white")["open"], "1");
    let ran = shell.pipe("###\n#.#\n##.\n", "capture - --marks #,. -o -").exits_quietly();
    assert_eq!(ran.out, "###\n###\n##.\n");
}

#[test]
fn capture_says_that_a_stream_holds_several_maps() {
    let shell = Shell::new();
    let map = "x = 3, y = 3\n3o$obo$3o!\n";
    shell.pipe(map.repeat(2), "capture -").exits(0).stderr_contains("first of 2 patterns");
    shell.pipe(map, "capture -").exits_quietly();
}
