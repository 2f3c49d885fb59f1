//! Tests that the help of every command lists the command's own options first, and then the shared
//! options under headings that are always in the same order.

use crate::Shell;
use crate::usage::commands;

/// The headings that a command's help may have before its examples, in their order.
const HEADINGS: [&str; 7] = [
    "Arguments",
    "Options",
    "Picture options",
    "Input options",
    "Output options",
    "Engine options",
    "Limits",
];

/// The shared options that must have a given heading in every command that has them.
const SHARED_OPTIONS: [(&str, &[&str]); 5] = [
    ("Picture options", &["--zoom", "--counter", "--ignore-ships"]),
    (
        "Input options",
        &["--pick", "--center", "--walls", "--torus", "--read-as", "--rules", "--all-states"],
    ),
    ("Output options", &["--output", "--format", "--json"]),
    ("Engine options", &["--threads"]),
    ("Limits", &["--memory", "--timeout", "--limit"]),
];

/// Returns each heading of `help` that is one of [`HEADINGS`], with the long options under it.
fn sections(help: &str) -> Vec<(&str, Vec<&str>)> {
    let mut sections = Vec::new();
    for line in help.lines() {
        if let Some(heading) = line.strip_suffix(':').filter(|text| HEADINGS.contains(text)) {
            sections.push((heading, Vec::new()));
        } else if let Some(option) = long_option(line) {
            sections.last_mut().expect("every option has a heading").1.push(option);
        }
    }
    sections
}

/// Returns the option that `line` introduces, if any. Clap starts every long option in the same
/// column, after the space for a short option such as `  -o, `.
fn long_option(line: &str) -> Option<&str> {
    let (start, rest) = line.split_at_checked("  -o, ".len())?;
    if start.starts_with("  ") && rest.starts_with("--") { rest.split(' ').next() } else { None }
}

#[test]
fn shared_options_are_under_their_headings_after_the_commands_own() {
    let shell = Shell::new();
    for command in commands(&shell) {
        for flag in ["--help", "-h"] {
            let help = shell.run(&format!("{command} {flag}")).exits(0).out;
            let sections = sections(&help);
            let ranks = sections
                .iter()
                .map(|(heading, _)| HEADINGS.iter().position(|known| known == heading));
            assert!(ranks.is_sorted(), "{help}");

            for (heading, options) in &sections {
                assert!(*heading == "Arguments" || !options.is_empty(), "{help}");
                for (expected, shared) in SHARED_OPTIONS {
                    for option in options.iter().filter(|option| shared.contains(option)) {
                        assert_eq!(*heading, expected, "{command} {option}");
                    }
                }
            }
        }
    }
}

#[test]
fn the_first_options_in_the_help_are_the_commands_own() {
    let shell = Shell::new();
    for (command, own_options) in [
        ("run", "--generations --to --checkpoint --verbose --help"),
        ("identify", "--period --generations --growth --help"),
        ("tile", "--copies --pitch --help"),
        ("view", "--play --theme --no-shading --help"),
        ("edit", "--port --no-open --help"),
    ] {
        for flag in ["--help", "-h"] {
            let help = shell.run(&format!("{command} {flag}")).exits(0).out;
            let sections = sections(&help);
            let (heading, options) = &sections[1];
            assert_eq!((*heading, &*options.join(" ")), ("Options", own_options));
        }
    }
}
