//! Tests of `sparselife census`: soup searches, and saving, resuming and merging their files.

use std::process::Stdio;

use serde_json::json;

use crate::{CommandOutput, Shell};

/// The start of a search command. The number of soups comes next.
const SEARCH: &str = "census --seed k_abc --soups";

#[test]
fn a_sample_soup_can_be_reproduced_from_its_number() {
    let shell = Shell::new();
    let report = shell.json(&format!("{SEARCH} 1 --from 77 --symmetry D2_x"));
    shell.run("soup --catagolue k_abc77 --symmetry D2_x -o soup.rle").exits(0);
    let ash = shell.json("settle soup.rle");
    assert_eq!([&report["soups"], &report["census"]], [&json!("1"), &ash["census"]]);
    assert_eq!(report["longest"], json!([{"soup": "77", "lifespan": ash["lifespan"]}]));
    assert_eq!([&report["ranges"], &report["undecided"]], [&json!([["77", "78"]]), &json!([])]);
    let code = ash["census"].as_object().unwrap().keys().next().unwrap();
    assert_eq!(report["samples"][code], json!(["77"]));
}

#[test]
fn a_stopped_search_is_saved_and_can_be_resumed() {
    let shell = Shell::new();
    let stopped =
        shell.run(&format!("{SEARCH} 1e15 -o out.json --timeout 100ms --checkpoint 30ms --json"));
    let stopped = stopped.exits(3).stderr_contains("saved to out.json").json();
    assert_eq!(
        [&stopped["stopped"], &stopped["census"]],
        [&json!("time"), &shell.json("census --merge out.json")["census"]]
    );

    // The resumed search must cover every soup that is already done, and some new ones.
    let soups = stopped["soups"].as_str().unwrap().parse::<u64>().unwrap() + 500;
    let ends = stopped["ranges"]
        .as_array()
        .unwrap()
        .iter()
        .map(|range| range[1].as_str().unwrap().parse().unwrap());
    let soups = ends.fold(soups, u64::max);
    shell.run(&format!("{SEARCH} {soups} -o out.json")).exits(0);
    shell.run(&format!("{SEARCH} {soups} -o straight.json --threads 1")).exits(0);
    assert_eq!(shell.read("out.json"), shell.read("straight.json"));
}

#[test]
fn shards_merge_unless_soups_would_be_lost_or_counted_twice() {
    let shell = Shell::new();
    for (file, range) in [("a", "30"), ("b", "20 --from 30"), ("whole", "50")] {
        shell.run(&format!("{SEARCH} {range} -o {file}.json")).exits(0);
    }
    shell
        .run("census --merge a.json whole.json")
        .exits(1)
        .stderr_contains("whole.json: the ranges overlap");
    shell
        .run("census --merge a.json -o b.json")
        .exits(1)
        .stderr_contains("soup 30, which would be lost");
    shell.run("census --merge b.json a.json -o a.json").exits(0);
    assert_eq!(shell.read("a.json"), shell.read("whole.json"));
}

#[test]
fn a_file_that_is_damaged_or_from_another_search_is_not_changed() {
    let shell = Shell::new();
    shell.run(&format!("{SEARCH} 5 -o out.json")).exits(0);
    let whole = shell.read("out.json");
    for (text, options, words) in [
        (&whole[..200], "", "cut off"),
        (&whole.replace("[\"0\",\"5\"]", "[\"0\",\"6\"]"), "", "checksum"),
        ("bo$2bo$3o!", "", "out.json: line 1"),
        (&whole, "--rule HighLife", "rule is B3/S23"),
    ] {
        shell.write("out.json", text);
        shell.run(&format!("{SEARCH} 9 -o out.json {options}")).exits(1).stderr_contains(words);
        assert_eq!((shell.files().len(), &*shell.read("out.json")), (1, text));
    }
}

#[test]
fn searches_of_different_soups_share_a_file() {
    let shell = Shell::new();
    let searches = [0, 300, 600].map(|from| {
        let search = format!("{SEARCH} 300 --from {from} -o out.json --checkpoint 5ms --threads 1");
        shell.command(&search).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    });
    for search in searches {
        CommandOutput::from(search.wait_with_output().unwrap()).exits_quietly();
    }
    assert_eq!(shell.files(), ["out.json"]);
    shell.run(&format!("{SEARCH} 900 -o straight.json")).exits(0);
    assert_eq!(shell.read("out.json"), shell.read("straight.json"));
}

#[test]
fn an_old_hexagonal_file_is_shown_but_not_continued() {
    let shell = Shell::new();
    let old = include_str!("../analysis/frozen/census-v1-hexagonal.json");
    shell.write("old.json", old);
    let report = shell.json("census --merge old.json");
    assert_eq!([&report["soups"], &report["mirrored"]], [&json!("10"), &json!(true)]);

    let search = format!("{SEARCH} 5 --from 10 --rule B2/S34H");
    assert_eq!(shell.json(&format!("{search} -o new.json"))["mirrored"], false);
    shell.run(&format!("{search} -o old.json")).exits(1).stderr_contains("mirror images");
    shell.run("census --merge new.json old.json").exits(1).stderr_contains("mirror images");
    shell.run("census --merge new.json -o old.json").exits(1).stderr_contains("mirror images");
    assert_eq!((shell.files().len(), &*shell.read("old.json")), (2, old));
}

#[test]
fn a_merge_rejects_the_options_of_a_search() {
    let shell = Shell::new();
    for option in ["--threads 1", "--memory 1G", "--timeout 1h", "--symmetry C1", "--from 0"] {
        shell
            .run(&format!("census --merge a.json {option}"))
            .exits(2)
            .stderr_contains("cannot be used with");
    }
}

#[test]
fn a_rule_that_explodes_is_rejected_however_often_the_search_is_saved() {
    let search = format!("{SEARCH} 1e9 --rule B3/S12345 -o out.json --checkpoint 1ms");
    let shell = Shell::new();
    for _ in 0..2 {
        shell.run(&search).exits(1).stderr_contains("32 of the first 32");
    }
}

#[test]
fn the_error_for_a_bad_search_names_the_cause() {
    let shell = Shell::new();
    shell.run(&format!("{SEARCH} 9 --symmetry C3")).exits(2).stderr_contains("D4_+2");
    shell.run(&format!("{SEARCH} 2^63 --from 2^63")).exits(2).stderr_contains("2^64");
    shell.run(&format!("{SEARCH} 1e9 --rule B3/S12345")).exits(1).stderr_contains("explode");
}

#[test]
fn input_patterns_are_numbered_across_files_including_those_left_out() {
    let shell = Shell::new();
    let first = "x = 1, y = 1, rule = WireWorld\nA!\nx = 3, y = 1\n3o!\nx = 1, y = 1\n3?o!\n";
    shell.write("first.rle", first);
    shell.write("second.rle", "x = 2, y = 2, rule = B36/S23\n2o$o!\nx = 2, y = 2\n2o$o!\n");
    let ran = shell.run("census --input first.rle second.rle lwss --json").exits(1);
    let ran = ran
        .stderr_contains("WireWorld")
        .stderr_contains("first.rle: line 6")
        .stderr_contains("second.rle: pattern 1: a pattern under");
    let report = ran.stderr_contains("3 of 6 could not be counted").json();
    assert_eq!(report["samples"], json!({"xp2_7": ["2"], "xs4_33": ["5"], "xq4_6frc": ["6"]}));
    assert_eq!(report["inputs"][1], json!({"file": "second.rle", "first": "4", "last": "5"}));

    assert_eq!(
        shell.json("census --input second.rle --rule Life")["census"],
        json!({"xs4_33": "2"})
    );
    assert_eq!(shell.json("census --input first.rle --pick 2")["samples"], json!({"xp2_7": ["2"]}));
}

#[test]
fn a_census_of_input_patterns_replaces_no_file() {
    let shell = Shell::new();
    let report = shell.json("census --input r-pentomino -o out.json");
    shell.run("census --input acorn -o out.json").exits(1).stderr_contains("give another OUT");
    shell.run(&format!("{SEARCH} 1 -o out.json")).exits(1);
    assert_eq!(shell.json("census --merge out.json")["census"], report["census"]);

    // These three censuses have the same name, "standard input", and each has a pattern 1.
    shell.pipe("xs4_33\n", "census --input - -o block.json").exits(0);
    shell.pipe("xp2_7\n", "census --input - -o blinker.json").exits(0);
    shell.pipe("xp2_7\nxs4_33\n", "census --input - -o both.json").exits(0);
    for other in ["blinker.json", "both.json"] {
        shell
            .run(&format!("census --merge {other} -o block.json"))
            .exits(1)
            .stderr_contains("other patterns");
    }
    shell.run("census --merge both.json -o blinker.json").exits(0);
}

#[test]
fn the_readable_census_groups_objects_with_their_periods_and_speeds() {
    let ran = Shell::new().run("census --input beehive pulsar glider gosper-gun").exits(0);
    let words = Vec::from_iter(ran.out.split_whitespace()).join(" ");
    assert!(words.contains("still lifes 1 beehive (xs6_696) in 1 oscillators 1 pulsar"), "{words}");
    assert!(words.contains("period 3 in 2 spaceships 1 glider (xq4_153), period 4, c/4 diagonal"));
    assert!(words.contains("in 3 growing 1 yl"), "{words}");
}
