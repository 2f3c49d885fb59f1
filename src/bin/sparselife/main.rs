//! The entry point of the `sparselife` program, which uses only the library's public API.
//!
//! Clap parses the arguments into a [`Command`], which then executes itself. The commands are in
//! `commands`, and the options that they share are in `options`. A command prints its result
//! through `report`, or returns a [`Failure`], which sets the exit status.

mod checkpoint;
mod commands;
mod console;
mod editing;
mod failure;
mod options;
mod progress;
mod report;
mod rescue;
mod signals;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use clap::Parser;
use commands::Command;
use failure::Failure;

/// Run and analyze Life patterns exactly on huge or unbounded grids, and capture regions of maps
#[derive(Debug, Parser)]
#[command(
    name = "sparselife",
    version,
    max_term_width = 100,
    mut_subcommands = options::headings::put_in_order,
    after_help = "\
Example:
  sparselife run patterns/gosper-gun.rle -g 1e9

A number can be written as 1000000, 1,000,000, 1.5e6, 10^6 or 2^20.
The file name - means standard input or standard output.

Exit status: 0 done, 1 bad input or failed I/O, 2 bad usage, 3 stopped early, 4 engines disagree."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let Cli { command } = Cli::parse();
    exit_status(signals::survive_file_size_limit().and_then(|()| command.execute())).into()
}

/// Returns the exit status for a command's `outcome`, after printing its failure if it has one.
fn exit_status(outcome: failure::Result) -> u8 {
    outcome.map_or_else(Failure::report, |()| 0)
}
