//! End-to-end tests that run the `sparselife` program as a shell would, and check its output, its
//! exit status and the files that it leaves. This file has the helpers that all of them use.

#![cfg(feature = "cli")]

mod boards;
mod capture_and_analysis;
mod census;
mod collections;
mod convert;
mod describe;
mod editor;
mod help;
mod ineffective_options;
#[cfg(unix)]
mod manual;
mod markings;
mod messages;
mod multistate;
mod pictures;
mod replacing;
mod run;
#[cfg(unix)]
mod safety;
#[cfg(target_os = "linux")]
mod terminal;
mod usage;
mod workbench;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::Value;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_sparselife");

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!\n";

/// A temporary folder in which to run the program. It starts with a copy of `patterns/`.
struct Shell(TempDir);

impl Shell {
    fn new() -> Self {
        let shell = Self(TempDir::new().unwrap());
        fs::create_dir(shell.path("patterns")).unwrap();
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("patterns")).unwrap() {
            let file = file.unwrap();
            fs::copy(file.path(), shell.path("patterns").join(file.file_name())).unwrap();
        }
        shell
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Returns the sorted names of the files that the test and its commands have created.
    fn files(&self) -> Vec<String> {
        let names = fs::read_dir(&self.0).unwrap().map(|file| file.unwrap().file_name());
        let mut names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
        names.retain(|name| name != "patterns");
        names.sort();
        names
    }

    /// Prepares to run the program in the folder. `arguments` is split at whitespace, with no
    /// quoting.
    fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(PROGRAM);
        command.current_dir(&self.0).args(arguments.split_whitespace());
        #[cfg(unix)]
        #[allow(unsafe_code)]
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe {
            // The tests may have been started as a background job or under `nohup`. The program
            // would then inherit ignored signals, so their default actions are restored.
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            });
        }
        command
    }

    /// Runs the program with empty standard input, and waits for it to exit.
    fn run(&self, arguments: &str) -> CommandOutput {
        self.pipe("", arguments)
    }

    /// Runs the program with `input` on its standard input, and waits for it to exit.
    fn pipe(&self, input: impl Into<Vec<u8>>, arguments: &str) -> CommandOutput {
        assert_cmd::Command::from(self.command(arguments))
            .write_stdin(input)
            .output()
            .unwrap()
            .into()
    }

    /// Runs a command with `--json`, asserts that it succeeds, and returns its report.
    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).exits(0).json()
    }
}

/// The exit status and output of a finished command. Its assertions can be chained.
#[derive(Debug)]
struct CommandOutput {
    /// The exit status, or `None` if a signal killed the process.
    status: Option<i32>,
    /// Standard output, unchanged.
    bytes: Vec<u8>,
    /// Standard output as text.
    out: String,
    /// Standard error as text.
    err: String,
}

impl From<Output> for CommandOutput {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [out, err] =
            [&stdout, &stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Self { status: status.code(), bytes: stdout, out, err }
    }
}

impl CommandOutput {
    /// Asserts that the command exited with `status`.
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.err);
        self
    }

    /// Asserts that standard error contains `words`.
    #[track_caller]
    fn stderr_contains(self, words: &str) -> Self {
        assert!(self.err.contains(words), "{words:?} is not in {:?}", self.err);
        self
    }

    /// Asserts that the command succeeded and printed nothing to standard error.
    #[track_caller]
    fn exits_quietly(self) -> Self {
        assert_eq!((self.status, &*self.err), (Some(0), ""));
        self
    }

    /// Parses standard output as JSON.
    fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap()
    }
}
