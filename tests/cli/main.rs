//! The `sparselife` program, as a shell sees it.

#![cfg(feature = "cli")]

mod boards;
mod census;
mod collections;
mod convert;
mod describe;
mod editor;
mod idle_options;
mod manners;
mod markings;
mod messages;
mod multistate;
mod pictures;
mod questions;
mod replacing;
mod run;
#[cfg(unix)]
mod safety;
#[cfg(target_os = "linux")]
mod terminal;
mod workbench;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::Value;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_sparselife");

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!\n";

/// A folder to run commands in, which starts with a copy of `patterns/`.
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

    /// The names of the files that the test and its commands have made, in order.
    fn files(&self) -> Vec<String> {
        let names = fs::read_dir(&self.0).unwrap().map(|file| file.unwrap().file_name());
        let mut names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
        names.retain(|name| name != "patterns");
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(PROGRAM);
        command.current_dir(&self.0).args(arguments.split_whitespace());
        #[cfg(unix)]
        #[allow(unsafe_code)]
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe {
            // The tests themselves may be a background job, which ignores Ctrl-C, or under `nohup`.
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            });
        }
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.pipe("", arguments)
    }

    fn pipe(&self, input: impl Into<Vec<u8>>, arguments: &str) -> Ran {
        assert_cmd::Command::from(self.command(arguments))
            .write_stdin(input)
            .output()
            .unwrap()
            .into()
    }

    /// The report of a command that must succeed.
    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).exits(0).json()
    }
}

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    bytes: Vec<u8>,
    out: String,
    err: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [out, err] =
            [&stdout, &stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Self { status: status.code(), bytes: stdout, out, err }
    }
}

impl Ran {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.err);
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(self.err.contains(words), "{words:?} is not in {:?}", self.err);
        self
    }

    /// Succeeds with no warning.
    #[track_caller]
    fn exits_quietly(self) -> Self {
        assert_eq!((self.status, &*self.err), (Some(0), ""));
        self
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap()
    }
}
