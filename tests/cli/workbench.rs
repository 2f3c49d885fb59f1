//! Tests of the commands that build, search and compare patterns: `combine`, `tile`, `metafy`,
//! `find`, `compare` and `objects`.

use serde_json::json;

use crate::Shell;

#[test]
fn parts_are_placed_found_listed_and_compared() {
    let shell = Shell::new();
    shell.run("combine xs4_33@-5,7 glider@20,30,rotate-180 glider@40,0,4 -o all.rle").exits(0);
    assert_eq!(
        shell.json("find all.rle glider --any-orientation"),
        json!({"count": "2", "matches": [
            {"x": "41", "y": "1", "orientation": "identity", "phase": "0"},
            {"x": "18", "y": "28", "orientation": "rotate-180", "phase": "0"},
        ]})
    );
    let report = shell.json("objects all.rle");
    let keys = ["apgcode", "x", "y", "dx", "dy"];
    assert_eq!(keys.map(|key| &report["objects"][2][key]), ["xq4_153", "18", "28", "-1", "-1"]);
    assert_eq!(report["rest"], json!({"population": "0", "bounds": null}));

    shell.write("nothing.rle", "x = 0, y = 0\n!");
    shell.run("find all.rle glider --any-orientation --replace nothing.rle -o block.rle").exits(0);
    assert_eq!(shell.json("compare xs4_33 block.rle")["outcome"], "different");
    let same = shell.json("compare xs4_33 block.rle --any-position");
    assert_eq!(["outcome", "dx", "dy"].map(|key| &same[key]), ["same", "-5", "7"]);
}

#[test]
fn a_part_is_advanced_on_the_grid_that_the_flag_gives() {
    let shell = Shell::new();
    // On a 3x3 torus, every cell is in or next to the whole row, so all nine cells become alive.
    shell.write("row.rle", "#CXRLE Pos=-1,0\nx = 3, y = 1\n3o!");
    shell.run("combine row.rle@0,0,1 --rule Life:T3,3 -o full.rle").exits(0);
    assert_eq!(shell.json("info full.rle")["population"], "9");
}

#[test]
fn tiling_is_metafying_a_full_rectangle() {
    let shell = Shell::new();
    shell.run("tile glider --copies 3x2 --pitch 5 -o tiled.rle").exits(0);
    shell.pipe("3o$3o!", "metafy - --live glider --pitch 5 -o meta.rle").exits(0);
    assert_eq!(shell.json("compare tiled.rle meta.rle")["outcome"], "same");
    shell.run("convert tiled.rle cut.rle --clear 0,0,5,10 --generation 7").exits(0);
    let report = shell.json("info cut.rle");
    assert_eq!([&report["population"], &report["generation"]], ["20", "7"]);
}

#[test]
fn every_file_in_patterns_is_built_in_but_a_real_file_takes_priority() {
    let shell = Shell::new();
    for file in std::fs::read_dir(shell.path("patterns")).unwrap().map(|file| file.unwrap().path())
    {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert_eq!(sparselife::built_in(name).unwrap(), std::fs::read_to_string(&file).unwrap());
    }
    assert_eq!(shell.json("info glider")["population"], "5");
    shell.write("glider", "3o!");
    assert_eq!(shell.json("info glider")["population"], "3");
    shell.run("info gosper").exits(1).stderr_contains("gosper-gun");
    shell.run("info acorn.rle").exits(1).stderr_contains("acorn.rle");
}

#[test]
fn the_errors_for_bad_parts_and_needles_name_the_cause() {
    let shell = Shell::new();
    shell
        .run("combine glider replicator")
        .exits(1)
        .stderr_contains("replicator: patterns under different rules");
    shell.run("combine glider replicator@9,9 --rule HighLife").exits(0);
    shell.run("combine glider@1").exits(2).stderr_contains("two to four");
    shell.run("combine glider@1,2,sideways").exits(2).stderr_contains("rotate-90");
    shell.pipe("x = 0, y = 0\n!", "find glider -").exits(1).stderr_contains("no cells");
    shell
        .run("tile gosper-gun --copies 1e9 --pitch 1001 --limit nodes=1e4")
        .exits(1)
        .stderr_contains("nodes");
    shell.run("tile gosper-gun --copies 1e9 --pitch 1001 --timeout 0s").exits(3);
}

#[test]
fn a_stated_period_is_confirmed_and_a_finite_grid_has_a_cycle() {
    let shell = Shell::new();
    assert_eq!(shell.json("identify lwss --period 2^20")["period"], "4");
    let wrong = shell.json("identify lwss --period 6");
    assert_eq!([&wrong["outcome"], &wrong["cutoff"]], ["undecided", "period"]);
    let report = shell.json("settle glider --rule Life:T10,15");
    assert_eq!([&report["lifespan"], &report["cycle"]], ["0", "120"]);
}

#[test]
fn a_long_list_of_matches_is_printed_whole_or_rejected_by_the_cap() {
    let shell = Shell::new();
    shell.run("tile xs4_33 --copies 100x50 --pitch 8 -o few.mc").exits(0);
    let matches = shell.json("find few.mc xs4_33")["matches"].take();
    assert_eq!(matches.as_array().unwrap().len(), 5000);
    assert_eq!([&matches[4999]["x"], &matches[4999]["y"]], ["792", "392"]);
    let lines = shell.run("find few.mc xs4_33 --list 4999").exits_quietly().out;
    assert_eq!(lines.lines().count(), 5001);
    assert!(lines.ends_with(" and 1 more; see `--list`\n"));

    shell.run("tile xs4_33 --copies 100000x100000 --pitch 8 -o vast.mc").exits(0);
    let replace = "find vast.mc xs4_33 --replace xs4_252 -o out.mc --memory 32M";
    shell.run(&format!("{replace} --list 1e9")).exits(3).stderr_contains("memory");
    assert_eq!(shell.files(), ["few.mc", "vast.mc"]);
}

#[test]
fn a_needle_that_lies_across_joined_edges_is_rejected() {
    let shell = Shell::new();
    for rule in ["Life", "345/2/4"] {
        shell.write("block.rle", &format!("x = 2, y = 2, rule = {rule}\n2o$2o!"));
        shell.write("split.rle", &format!("x = 8, y = 2, rule = {rule}:T8,8\no6bo$o6bo!"));
        shell.write("walled.rle", &format!("x = 2, y = 2, rule = {rule}:P2,2\n2o$2o!"));
        for inputs in [
            "split.rle block.rle",
            "block.rle split.rle",
            "block.rle block.rle --replace split.rle -o -",
        ] {
            shell.run(&format!("find {inputs}")).exits(1).stderr_contains("joined edges");
        }
        assert_eq!(shell.json("find block.rle walled.rle")["count"], "1");
    }
}

#[test]
fn find_can_require_cells_to_be_dead() {
    let shell = Shell::new();
    shell.write("blocks.rle", "2ob2o5b2o$2ob2o5b2o!");
    shell.write("block.rle", "2o$2o!");
    shell.write("right.rle", "3bo!");
    let report = shell.json("find blocks.rle block.rle --dead right.rle");
    assert_eq!([&report["count"], &report["matches"][0]["x"]], ["2", "3"]);
}

#[test]
fn an_option_that_can_have_no_effect_is_rejected() {
    let shell = Shell::new();
    for command in [
        "combine glider --op xor",
        "find glider glider --all-states",
        "find glider glider --replace glider -o - --list 5",
        "identify glider --all-states",
    ] {
        shell.run(command).exits(2).stderr_contains("has no effect");
    }
}

#[test]
fn an_error_in_a_part_that_is_read_late_names_the_part_and_nothing_is_saved() {
    let shell = Shell::new();
    shell.run("tile xs4_33 --copies 1000 --pitch 8 -o large.mc").exits(0);
    for (part, words) in [
        ("missing.rle", "missing.rle"),
        ("replicator", "replicator: patterns under different rules"),
        ("acorn@0,0,-1", "acorn: the pattern cannot be rewound"),
    ] {
        shell
            .run(&format!("combine large.mc glider {part} glider -o out.mc"))
            .exits(1)
            .stderr_contains(words);
    }
    assert_eq!(shell.files(), ["large.mc"]);
}

/// This order keeps the memory from growing with the number of parts. Each command here has two bad
/// parts, and the one that is reported shows the order in which the work was done.
#[test]
fn a_part_is_joined_before_the_next_is_placed_and_a_large_one_before_the_next_is_read() {
    let shell = Shell::new();
    shell.run("tile xs4_33 --copies 1000 --pitch 8 -o large.mc").exits(0);
    for parts in ["glider replicator acorn@0,0,-1", "large.mc replicator missing.rle"] {
        shell
            .run(&format!("combine {parts}"))
            .exits(1)
            .stderr_contains("replicator: patterns under");
    }
}
