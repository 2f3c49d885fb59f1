//! Text for the user. Nothing here panics when a stream is closed, as `println!` would.

use std::env;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use clap::builder::styling::{AnsiColor, Style};

use crate::failure::{Failure, Result};

/// Writes a result to standard output.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|error| Failure::from(error).of("standard output"))
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn print_aside(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub(crate) fn error(message: impl Display) {
    say("error", AnsiColor::Red, message);
}

pub(crate) fn warn(message: impl Display) {
    say("warning", AnsiColor::Yellow, message);
}

pub(crate) fn note(message: impl Display) {
    say("note", AnsiColor::Cyan, message);
}

fn say(label: &str, color: AnsiColor, message: impl Display) {
    let colored = stderr_is_a_screen() && allows_color();
    let style = if colored { color.on_default().bold() } else { Style::new() };
    print_aside(&format!("{style}{label}:{style:#} {}\n", printable(&message.to_string())));
}

/// Whether standard error is a terminal that can redraw a line.
pub(crate) fn stderr_is_a_screen() -> bool {
    io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub(crate) fn allows_color() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// `text` with its control characters spelled out, so that a file cannot command the terminal.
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
