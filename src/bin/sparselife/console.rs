//! Prints results to standard output and messages to standard error. Unlike `println!`, these
//! functions do not panic when a stream is closed.

use std::env;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use clap::builder::styling::{AnsiColor, Style};

use crate::failure::{Failure, Result};

/// Writes a result to standard output.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|error| Failure::from(error).prefixed_with("standard output"))
}

/// Writes to standard error. A failure is ignored, because there is nowhere left to report it.
pub(crate) fn print_to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub(crate) fn error(message: impl Display) {
    print_labeled("error", AnsiColor::Red, message);
}

pub(crate) fn warn(message: impl Display) {
    print_labeled("warning", AnsiColor::Yellow, message);
}

pub(crate) fn note(message: impl Display) {
    print_labeled("note", AnsiColor::Cyan, message);
}

/// Prints the line `label: message` to standard error. On a terminal, the label is in `color`.
fn print_labeled(label: &str, color: AnsiColor, message: impl Display) {
    let colored = stderr_can_redraw() && allows_color();
    let style = if colored { color.on_default().bold() } else { Style::new() };
    // `{style}` starts the style, and `{style:#}` ends it.
    print_to_stderr(&format!("{style}{label}:{style:#} {}\n", printable(&message.to_string())));
}

/// Returns whether standard error is a terminal that can redraw a line.
pub(crate) fn stderr_can_redraw() -> bool {
    io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Returns false if the user has turned color off with the `NO_COLOR` environment variable.
pub(crate) fn allows_color() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Returns `text` with its control characters escaped, except tabs, so that text from a file cannot
/// send commands to the terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\t' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
