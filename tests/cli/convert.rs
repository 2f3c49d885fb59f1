//! Tests of `sparselife convert` and `sparselife soup`.

use crate::{GLIDER, Shell};

#[test]
fn the_extension_or_the_option_names_the_format() {
    let shell = Shell::new();
    for (target, start) in
        [("a.mc", "[M2]"), ("a.rle", "#CXRLE"), ("a.lif", "#Life 1.06"), ("a.json", "{")]
    {
        shell.pipe(GLIDER, &format!("convert - {target}")).exits(0);
        assert!(shell.read(target).starts_with(start), "{target}");
        assert_eq!(shell.json(&format!("info {target}")), shell.json("info a.mc"));
    }
    assert!(shell.pipe(GLIDER, "convert - - --format mc").exits(0).out.starts_with("[M2]"));
    shell.pipe(GLIDER, "convert - a.docx").exits(2).stderr_contains("--format");
    shell.pipe(GLIDER, "convert - - --format mcell").exits(2).stderr_contains("not written");
}

#[test]
fn warnings_about_the_input_and_the_output_go_to_standard_error() {
    let odd = "x = 1, y = 1, rule = B36/S23\n3o!";
    let ran = Shell::new().pipe(odd, "convert - - --format csv").exits(0);
    assert_eq!(ran.out, "1,1,1\n");
    ran.stderr_contains("warning: standard input: ")
        .stderr_contains("warning: standard output: ")
        .stderr_contains("B36/S23");
}

#[test]
fn edits_apply_in_the_order_crop_orient_move() {
    let edits = "--move -10,-1e3 --orient rotate-90 --crop -5,-5,7,8";
    let ran = Shell::new().pipe(GLIDER, &format!("convert - - --format life106 {edits}")).exits(0);
    assert_eq!(ran.out, "#Life 1.06\n-12 -1000\n-12 -999\n-10 -999\n");
}

#[test]
fn a_pattern_can_be_moved_beyond_i64_and_back() {
    let shell = Shell::new();
    shell.pipe(GLIDER, "convert - far.mc --move 2^100,-2^90").exits(0);
    assert_eq!(shell.json("info far.mc")["bounds"]["x"], (1u128 << 100).to_string());
    assert_eq!(
        shell.run("convert far.mc - --to-origin").exits(0).out,
        shell.pipe(GLIDER, "convert - -").out
    );
}

#[test]
fn only_the_final_cells_must_fit_the_grid() {
    let shell = Shell::new();
    let corner = "#CXRLE Pos=-2,-2\nx = 1, y = 1, rule = B3/S23:T4,4\no!";
    shell.pipe(corner, "convert - - --orient flip-x").exits(1).stderr_contains("outside");
    assert!(
        shell
            .pipe(corner, "convert - - --orient flip-x --move -1,0")
            .exits(0)
            .out
            .contains("Pos=1,-2")
    );
}

#[test]
fn a_soup_records_the_command_that_reproduces_it() {
    let shell = Shell::new();
    let soup = shell.run("soup --size 20x7 --density 30%").exits(0).out;
    let recipe = soup.lines().find_map(|line| line.strip_prefix("#C sparselife ")).unwrap();
    assert_eq!(shell.run(recipe).exits(0).out, soup);
    assert_ne!(shell.run("soup --size 20x7 --density 30%").out, soup);
}

#[test]
fn a_soup_fills_a_bounded_grid_of_its_size() {
    let shell = Shell::new();
    shell.run("soup --size 9x4 --density 1 --rule Life:T9,4 -o full.rle").exits(0);
    assert_eq!(shell.json("info full.rle")["population"], "36");
    shell.run("soup --size 1e9").exits(1).stderr_contains("--limit cells=N");
}

#[test]
fn a_board_keeps_its_declared_size_until_it_is_edited() {
    let shell = Shell::new();
    let board = "0,0,0,0\n0,1,1,0\n0,0,0,0\n";
    let rle = shell.pipe(board, "convert - -").exits_quietly().out;
    assert_eq!(shell.pipe(rle, "convert - - --format csv").exits_quietly().out, board);
    assert_eq!(
        shell.pipe(board, "convert - - --format csv --rule Life").exits_quietly().out,
        board
    );
    for edit in ["--move 1,1", "--rule HighLife"] {
        let edited = shell.pipe(board, &format!("convert - - {edit}")).exits_quietly().out;
        assert!(edited.contains("x = 2, y = 1") && edited.ends_with("\n2o!\n"), "{edited}");
    }
}
