//! Tests of the program that need its internals. The tests that run it from a shell are in
//! `tests/cli/`.

use std::process::{self, Command as Process};

use clap::{CommandFactory, Parser};
use serde_json::{Value, json};

use crate::commands::Command;
use crate::{Cli, exit_status};

#[test]
fn the_options_are_consistent() {
    Cli::command().debug_assert();
}

/// No real engine gives wrong cells, so this test needs a faulty one. The test starts itself again
/// as a child process, which sees the environment variable and runs `check` with an engine that
/// adds a stray cell in generation 3.
#[test]
fn engines_that_disagree_end_the_process_with_status_4() {
    const ARGUMENTS: &str = "SPARSELIFE_TEST_ARGUMENTS";
    if let Ok(arguments) = std::env::var(ARGUMENTS) {
        let Command::Check(check) = Cli::parse_from(arguments.split(' ')).command else {
            panic!("{arguments} is not a `check` command")
        };
        let outcome = check.execute_with(|check, pattern| {
            check.run_stepper(pattern, |board| {
                board.step()?;
                if board.generation() == 3 {
                    board.extend([(-7, 5)]);
                }
                Ok(())
            })
        });
        process::exit(exit_status(outcome).into());
    }
    let output = Process::new(std::env::current_exe().unwrap())
        .args(["--exact", "tests::engines_that_disagree_end_the_process_with_status_4"])
        .env(ARGUMENTS, "sparselife check patterns/glider.rle -g 9 --json")
        .output()
        .unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(4), "{err}");
    assert!(err.contains("error: sparse: at generation 3, cell (-7, 5) is alive"), "{err}");
    // The child's test harness prints a few lines before the report.
    let report: Value = serde_json::from_str(&out[out.find('{').unwrap()..]).unwrap();
    assert_eq!(report["outcome"], "disagree");
    assert_eq!(
        report["mismatch"],
        json!({"generation": "3", "x": "-7", "y": "5", "expected": false, "stride": "1"})
    );
}
