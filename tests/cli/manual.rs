//! Runs the shell examples of the README, the manual and the help, and checks the manual's links.
//!
//! The Rust examples on those pages are doc tests (see the end of `src/lib.rs`), and the Python
//! examples are run by the Python package's tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sparselife::capture::{Map, Mark};
use sparselife::{Pattern, Reader};

use crate::editor::Editor;
use crate::usage::commands;
use crate::{CommandOutput, PROGRAM, Shell};

/// The way in which the README starts the program, for a reader who has not installed it.
const CARGO_RUN: &str = "cargo run --release --features cli -- ";

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// Returns the path of each page, relative to the repository.
fn pages() -> Vec<PathBuf> {
    let mut pages = vec![PathBuf::from("README.md"), PathBuf::from("CHANGELOG.md")];
    for file in fs::read_dir(repository().join("docs")).unwrap() {
        let path = Path::new("docs").join(file.unwrap().file_name());
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages
}

/// Returns the language and the text of each fenced code block.
fn code_blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Runs `line` in a real shell, with the program under test on the path.
fn run_in_shell(shell: &Shell, line: &str) -> CommandOutput {
    let folder = Path::new(PROGRAM).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    let mut bash = Command::new("bash");
    bash.args(["-o", "pipefail", "-c", line]).env("PATH", path).current_dir(shell.path(""));
    bash.output().unwrap().into()
}

/// Runs a line that uses the program, and checks that it succeeds.
fn run_example(shell: &Shell, line: &str) {
    if let Some(arguments) = line.strip_prefix("sparselife edit") {
        let arguments = format!("edit {} --no-open", arguments.replace("--no-open", ""));
        assert!(Editor::start(shell.command(&arguments)).serves_its_page(), "{line}");
        return;
    }
    let ran = run_in_shell(shell, line);
    // `view` checks its options and reads its input before it looks for a terminal.
    let lacks_only_a_terminal = line.contains("sparselife view") && ran.err.contains("terminal");
    assert!(ran.status == Some(0) || lacks_only_a_terminal, "{line}: {}", ran.err);
}

/// Checks a line that builds, installs or tests the project. A test cannot start those from within
/// the test suite, so it checks that each script, target and feature which the line names exists.
fn check_build_command(line: &str) {
    let manifest = read("Cargo.toml");
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_script = words[0].contains('/') && repository().join(words[0]).is_file();
    assert!(is_script || ["cargo", "pip", "node"].contains(&words[0]), "nothing tests `{line}`");
    for pair in words.windows(2) {
        let exists = match (pair[0], pair[1]) {
            ("--bench" | "--example", name) => manifest.contains(&format!("name = \"{name}\"")),
            ("--features", name) => manifest.contains(&format!("\n{name} = [")),
            ("--test", name) => repository().join("tests").join(name).is_dir(),
            ("node" | "--path", path) => repository().join(path).exists(),
            _ => true,
        };
        assert!(exists, "{line}: there is no {}", pair[1]);
    }
}

/// Runs one line of an `sh` block.
fn run_line(shell: &Shell, line: &str) {
    if let Some(arguments) = line.strip_prefix(CARGO_RUN) {
        run_example(shell, &format!("sparselife {arguments}"));
    } else if line.starts_with("sparselife ") {
        run_example(shell, line);
    } else {
        check_build_command(line);
    }
}

#[test]
fn every_shell_example_works_and_prints_what_is_shown() {
    let mut blocks_run = 0;
    for path in pages() {
        // A page's examples run in order in one folder, since some read the files of earlier ones.
        let shell = Shell::new();
        for (language, block) in code_blocks(&read(&path)) {
            match language {
                "sh" => {
                    for line in block.lines() {
                        run_line(&shell, line);
                    }
                }
                "console" => {
                    let (line, output) =
                        block.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
                    let ran = run_in_shell(&shell, line).exits_quietly();
                    assert_eq!(ran.out.trim_end(), output, "{line}");
                }
                "rust" | "json" | "pycon" | "python" | "text" => continue,
                _ => panic!("{}: nothing tests a block of `{language}`", path.display()),
            }
            blocks_run += 1;
        }
    }
    assert!(blocks_run > 30, "{blocks_run}");
}

#[test]
fn every_command_has_an_example_in_its_help_that_works() {
    let shell = Shell::new();
    let commands = commands(&shell);
    assert!(commands.contains(&"run".into()));
    for command in commands {
        let help = shell.run(&format!("{command} --help")).exits(0).out;
        let lines = help.lines().map(str::trim);
        let examples: Vec<&str> = lines.filter(|line| line.starts_with("sparselife ")).collect();
        assert!(examples.iter().any(|example| example.contains(&command)), "{command}");
        for example in examples {
            run_example(&shell, example);
        }
    }
}

#[test]
fn the_readme_gives_the_population_that_its_command_prints() {
    let readme = read("README.md");
    let arguments = readme.lines().find_map(|line| line.strip_prefix(CARGO_RUN)).unwrap();
    assert!(readme.contains("166,666,713"));
    assert!(Shell::new().run(arguments).exits(0).out.contains("166,666,713"));
}

#[test]
fn the_json_examples_open() {
    let json_on = |path: &str| {
        let page = read(path);
        code_blocks(&page).find(|&(language, _)| language == "json").unwrap().1.to_owned()
    };
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    let pattern = Reader::new().read(json_on("docs/formats.md").as_bytes()).unwrap();
    assert_eq!(pattern.pattern().to_origin().unwrap(), glider);

    let map: Map = json_on("docs/capture.md").parse().unwrap();
    assert_eq!(map.count(Mark::X), 7);
}

#[test]
fn every_page_with_a_rust_example_is_a_doc_test() {
    let library = read("src/lib.rs");
    for path in pages() {
        let has_rust = code_blocks(&read(&path)).any(|(language, _)| language == "rust");
        let is_included = library.contains(&format!("include_str!(\"../{}\")", path.display()));
        assert_eq!(has_rust, is_included, "{}", path.display());
    }
}

/// Returns the fragment that links to each heading of `page`, as GitHub makes it.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_or_a_heading() {
    for path in pages() {
        for after_label in read(&path).split("](").skip(1) {
            let link = after_label.split_once(')').unwrap().0;
            if link.starts_with("https://") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let exists = repository().join(&target).exists()
                && (anchor.is_empty() || anchors(&read(&target)).iter().any(|name| name == anchor));
            assert!(exists, "{}: the link to {link} is broken", path.display());
        }
    }
}
