//! Tests that no command loses data by overwriting a file, and that none saves a file that would
//! run differently from the original pattern.

use std::fs;

use crate::Shell;

const TWO_PATTERNS: &str = "#N Bar\nx = 3, y = 1\n3o!\n#N Tub\nx = 3, y = 3\nbo$obo$bo!\n";

#[test]
fn no_command_replaces_a_file_of_several_patterns() {
    let shell = Shell::new();
    shell.write("all.rle", TWO_PATTERNS);
    for command in [
        "convert all.rle all.rle --move 1,1",
        "convert - patterns/../all.rle",
        "run all.rle -g 1 -o all.rle",
        "combine all.rle glider@9,9 -o all.rle",
        "tile all.rle --copies 2 -o all.rle",
        "metafy all.rle --live glider -o all.rle",
        "find all.rle xp2_7 --replace glider -o all.rle",
        "objects all.rle --rest all.rle",
        "capture all.rle -o all.rle",
        "soup -o all.rle",
    ] {
        shell
            .pipe(TWO_PATTERNS, command)
            .exits(1)
            .stderr_contains("another pattern follows")
            .stderr_contains("not replaced");
        assert_eq!(shell.read("all.rle"), TWO_PATTERNS, "{command}");
    }
    assert_eq!(shell.files(), ["all.rle"]);
}

#[test]
fn a_pattern_that_is_edited_in_place_keeps_its_text() {
    let shell = Shell::new();
    for command in [
        "convert a.rle a.rle --move 1,1",
        "run a.rle -g 1 -o a.rle",
        "combine glider@9,9 a.rle -o a.rle",
        "tile a.rle --copies 2 -o a.rle",
        "metafy a.rle --live glider -o a.rle",
        "find a.rle xp2_7 --replace glider -o a.rle",
    ] {
        shell.write("a.rle", "#N Bar\n#O Ann\nx = 3, y = 1\n3o!\nIt blinks.\n");
        shell.run(command).exits_quietly();
        assert!(shell.read("a.rle").contains("#N Bar\n#O Ann\n#C It blinks.\n"), "{command}");
    }
}

#[test]
fn a_picture_or_a_curve_does_not_replace_its_input() {
    let shell = Shell::new();
    shell.write("board", "OOO\n");
    shell.write("map", "XXX\nXOX\nXXX\n");
    for command in [
        "draw board -o board",
        "animate board -o ./board",
        "population board -g 1 -o board",
        "capture map --picture map",
    ] {
        shell.run(command).exits(1).stderr_contains("this is the input");
    }
    assert_eq!(shell.read("board") + &shell.read("map"), "OOO\nXXX\nXOX\nXXX\n");
}

#[test]
fn a_map_is_captured_in_place_only_if_it_has_no_other_text() {
    let shell = Shell::new();
    let titled = "Level two, east wing\nXXX\nXOX\nXXX\n";
    shell.write("map.txt", titled);
    shell.run("capture map.txt -o map.txt").exits(1).stderr_contains("not replaced");
    assert_eq!(shell.read("map.txt"), titled);

    shell.write("map.txt", "XXX\nXOX\nXXX\n");
    shell.run("capture map.txt -o map.txt").exits_quietly();
    assert_eq!(shell.read("map.txt"), "XXX\nXXX\nXXX\n");
}

#[test]
fn a_format_that_cannot_hold_the_rule_is_rejected_before_the_run() {
    let shell = Shell::new();
    for file in ["out.csv", "out.array"] {
        // If the run had started, it would have timed out with exit status 3 instead.
        shell
            .run(&format!("run replicator -g 1e30 --timeout 0s -o {file}"))
            .exits(1)
            .stderr_contains("B36/S23");
        shell.run(&format!("convert replicator {file}")).exits(1).stderr_contains("`--format");
    }
    assert!(shell.files().is_empty());
    assert!(shell.run("convert replicator - --format csv").exits(0).out.starts_with("0,0,1,1,1\n"));
}

#[test]
fn a_checkpoint_in_another_folder_resumes_under_its_own_table() {
    let shell = Shell::new();
    // Each cell takes the state of the one on its left.
    let table =
        "n_states:4\nneighborhood:oneDimensional\nvar a={0,1,2,3}\nvar b=a\nvar c=a\na,b,c,b";
    shell.write("patterns/WireWorld.table", table);
    shell.write("patterns/cell.rle", "x = 1, y = 1, rule = WireWorld\nA!");
    for file in ["run.rle", "run.mc", "run.json"] {
        shell
            .run(&format!("run patterns/cell.rle --to 2 -o {file} --checkpoint 1s"))
            .exits_quietly();
    }
    fs::remove_file(shell.path("patterns/WireWorld.table")).unwrap();
    for file in ["run.rle", "run.mc", "run.json"] {
        shell.run(&format!("run {file} --to 4 -o {file} --checkpoint 1s")).exits_quietly();
        assert_eq!(shell.json(&format!("run {file} --to 9"))["bounds"]["x"], "9");
    }
}
