//! Tests that the program's reports, errors and advice are accurate, and that they refer to
//! command-line options instead of the library's API.

use crate::{GLIDER, Shell};

#[test]
fn a_count_can_be_typed_as_it_is_printed() {
    let ran = Shell::new().pipe(GLIDER, "run - -g 1.5e6").exits(0);
    assert!(ran.out.contains("1,500,000"), "{}", ran.out);
    assert_eq!(Shell::new().pipe(GLIDER, "run - -g 1,500,000").exits(0).out, ran.out);
}

#[test]
fn a_report_says_when_it_counts_dead_cells() {
    let stderr_contains =
        |options: &str| Shell::new().pipe(GLIDER, options).exits(0).out.contains("background");
    assert!(stderr_contains("info - --rule B0/S8") && stderr_contains("run - -g 1 --rule B0/S2"));
    assert!(stderr_contains("identify - --rule AntiLife"));
    assert!(!stderr_contains("run - -g 2 --rule B0/S2") && !stderr_contains("identify -"));
}

#[test]
fn many_frames_are_made_small_enough_unless_their_size_is_given() {
    let shell = Shell::new();
    let animate = "animate patterns/gosper-gun.rle -o gun.gif --frames 40 --limit pixels=200000";
    shell.run(animate).exits(0);
    shell.run(&format!("{animate} --size 100")).exits(1).stderr_contains("--limit pixels=N");
    shell.run(&format!("{animate} --frame-time 10ms")).exits(0).stderr_contains("browsers");
}

#[test]
fn population_rejects_an_extension_that_is_not_csv_or_png() {
    let shell = Shell::new();
    shell.pipe(GLIDER, "population - -g 4 -o x.svg").exits(2).stderr_contains("x.svg: only .csv");
    assert_eq!(shell.pipe(GLIDER, "population - -g 4 -o x.csv.gz -o x.png -o x").exits(0).err, "");
}

#[test]
fn the_error_for_a_file_that_cannot_be_a_map_names_its_format() {
    let shell = Shell::new();
    shell.pipe(GLIDER, "convert - glider.mc").exits(0);
    assert!(
        !shell.run("capture glider.mc").exits(1).stderr_contains("macrocell").err.contains("RLE")
    );
}

#[test]
fn errors_about_limits_name_the_option_and_not_the_rust_api() {
    let shell = Shell::new();
    let long_comment = format!("#C {}\n{GLIDER}", "a".repeat(2 << 20));
    for ran in [shell.run("soup --size 1e9"), shell.pipe(long_comment, "info - --limit bytes=4M")] {
        assert!(!ran.exits(1).stderr_contains("--limit").err.contains("::"));
    }
}

#[test]
fn a_higher_limit_is_advised_only_where_it_may_help() {
    let shell = Shell::new();
    let advice =
        |ran: crate::CommandOutput| ran.exits(0).out.lines().last().unwrap().trim().to_owned();
    let glider_and_block = "2o5bo$2o6bo$6b3o!";
    assert!(advice(shell.pipe(glider_and_block, "identify - -g 1000")).contains("see `settle`"));
    assert!(advice(shell.run("settle patterns/gosper-gun.rle -g 30000")).contains("gun"));
    assert!(
        advice(shell.run("settle patterns/acorn.rle -g 100")).starts_with("raise `--generations`")
    );
}

#[test]
fn an_unknown_rule_in_a_comment_prevents_a_run_unless_a_rule_is_given() {
    let shell = Shell::new();
    let picture = "! Rule: Foo\nOO\n";
    shell.pipe(picture, "info -").exits(0).stderr_contains("Foo");
    shell.pipe(picture, "run - -g 1").exits(1).stderr_contains("Foo");
    shell.pipe(picture, "run - -g 1 --rule HighLife").exits_quietly();
}
