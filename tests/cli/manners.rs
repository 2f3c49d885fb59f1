//! Tests of the help and its examples, of usage errors, of exit statuses, and of `--limit`.

use crate::editor::Editor;
use crate::{GLIDER, Shell};

/// Returns the names of the commands that `sparselife --help` lists.
pub(crate) fn commands(shell: &Shell) -> Vec<String> {
    let help = shell.run("--help").exits(0).out;
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = listed.filter_map(|line| line.split_whitespace().next());
    names.filter(|&name| name != "help").map(str::to_owned).collect()
}

/// Runs an example command line and asserts that it succeeds. The line may have pipes, and a final
/// `> file`, which is ignored.
fn run_example(shell: &Shell, example: &str) {
    if let Some(arguments) = example.strip_prefix("sparselife edit") {
        let arguments = format!("edit {} --no-open", arguments.replace("--no-open", ""));
        return assert!(Editor::start(shell.command(&arguments)).serves_its_page(), "{example}");
    }
    let pipeline = example.split(" > ").next().unwrap();
    let mut piped = Vec::new();
    for stage in pipeline.split(" | ") {
        let ran = shell.pipe(piped, stage.trim().strip_prefix("sparselife ").unwrap());
        let needs_terminal = stage.contains("sparselife view") && ran.err.contains("terminal");
        assert!(ran.status == Some(0) || needs_terminal, "{example}: {}", ran.err);
        piped = ran.bytes;
    }
}

/// Returns the lines of `text` that are `sparselife` commands.
fn examples(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| line.starts_with("sparselife "))
}

#[test]
fn every_command_has_an_example_that_works() {
    let shell = Shell::new();
    let commands = commands(&shell);
    assert!(commands.contains(&"run".into()));
    for command in commands {
        let help = shell.run(&format!("{command} --help")).exits(0).out;
        assert!(examples(&help).any(|line| line.contains(&command)), "{command}");
        for example in examples(&help) {
            run_example(&shell, example);
        }
    }
}

#[test]
fn the_examples_in_the_manual_work() {
    let shell = Shell::new();
    let manual = concat!(
        include_str!("../../docs/command-line.md"),
        include_str!("../../docs/editor.md"),
        include_str!("../../docs/looking.md"),
        include_str!("../../docs/workbench.md")
    );
    assert!(examples(manual).count() > 10);
    for example in examples(manual) {
        run_example(&shell, example);
    }
}

#[test]
fn the_commands_in_the_readme_work() {
    let shell = Shell::new();
    let readme = include_str!("../../README.md");
    let through_cargo = "cargo run --release --features cli -- ";
    let main_job = readme.lines().find_map(|line| line.strip_prefix(through_cargo)).unwrap();
    assert!(shell.run(main_job).exits(0).out.contains("166,666,713"));
    assert!(examples(readme).count() > 0);
    for example in examples(readme) {
        run_example(&shell, example);
    }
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
    shell.run("info absent.rle").exits(1).says("absent.rle");
    shell.pipe("", "info -").exits(1).says("standard input");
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
        shell.pipe(GLIDER, &format!("{command} --limit bytes=5")).exits(1).says("--limit bytes=N");
    }
    shell.pipe("2o$2o!", "run - -g 1e1300").exits(1).says("--limit digits=N");
    shell.pipe("2o$2o!", "run - -g 1e1300 --limit digits=2000 --limit depth=none").exits(0);
}
