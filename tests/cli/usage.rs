//! Tests of usage errors, of exit statuses, and of `--limit`.

use crate::{GLIDER, Shell};

/// Returns the names of the commands that `sparselife --help` lists.
pub(crate) fn commands(shell: &Shell) -> Vec<String> {
    let help = shell.run("--help").exits(0).out;
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = listed.filter_map(|line| line.split_whitespace().next());
    names.filter(|&name| name != "help").map(str::to_owned).collect()
}

#[test]
fn the_version_and_completions_print() {
    let shell = Shell::new();
    assert_eq!(
        shell.run("--version").exits(0).out.trim(),
        concat!("sparselife ", env!("CARGO_PKG_VERSION"))
    );
    for name in ["bash", "zsh", "fish"] {
        assert!(
            shell.run(&format!("completions {name}")).exits(0).out.contains("hashlife"),
            "{name}"
        );
    }
}

#[test]
fn bad_usage_exits_2() {
    let mistakes = [
        "",
        "fly",
        "run -",
        "run - -g 1 --to 2",
        "run - -g -1",
        "run - -g 1.5",
        "run - -g 1 --engine warp",
        "run - -g 1 --memory lots",
        "run - -g 1 --timeout soon",
        "run - -g 1 --threads 0",
        "run - -g 1 --checkpoint 1s",
        "run - -g 1 --checkpoint 1s -o -",
        "run - -g 1 --format rle",
        "info - --limit height=3",
        "check - --region 0,0,0,5",
        "convert - - --move 1",
        "convert - - --move one,two",
        "soup --density 2",
    ];
    let shell = Shell::new();
    for mistake in mistakes {
        let ran = shell.pipe(GLIDER, mistake);
        assert_eq!((ran.status, ran.out.as_str()), (Some(2), ""), "{mistake}");
    }
}

#[test]
fn bad_input_exits_1_and_names_the_place() {
    let shell = Shell::new();
    shell.write("bad.rle", "x = 3, y = 1\n2o?o!");
    let ran = shell.run("run bad.rle -g 1").exits(1);
    assert!(ran.err.starts_with("error: bad.rle: line 2, column 3: "), "{}", ran.err);
    assert_eq!(ran.out, "");
    shell.run("info absent.rle").exits(1).stderr_contains("absent.rle");
    shell.pipe("", "info -").exits(1).stderr_contains("standard input");
}

#[test]
fn a_file_cannot_send_escape_codes_to_the_terminal() {
    let ran = Shell::new().run("info \x1b[2J.rle").exits(1);
    assert!(!ran.err.contains('\x1b'), "{:?}", ran.err);
}

#[test]
fn limits_can_be_lowered_and_raised() {
    let shell = Shell::new();
    for command in [
        "info -",
        "run - -g 1",
        "convert - -",
        "check -",
        "identify -",
        "settle -",
        "draw - -o -",
        "capture -",
    ] {
        shell
            .pipe(GLIDER, &format!("{command} --limit bytes=5"))
            .exits(1)
            .stderr_contains("--limit bytes=N");
    }
    shell.pipe("2o$2o!", "run - -g 1e1300").exits(1).stderr_contains("--limit digits=N");
    shell.pipe("2o$2o!", "run - -g 1e1300 --limit digits=2000 --limit depth=none").exits(0);
}
