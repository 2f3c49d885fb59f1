//! The `sparselife` program. It uses only the library's public API.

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

/// Exact, fast Life on huge and unbounded grids, and region capture on sparse maps
#[derive(Debug, Parser)]
#[command(
    name = "sparselife",
    version,
    max_term_width = 100,
    mut_subcommands = options::headings::put_in_order,
    after_help = "\
Example:
  sparselife run patterns/gosper-gun.rle -g 1e9

Counts are typed as 1000000, 1,000,000, 1.5e6, 10^6 or 2^20. The file `-` is standard input or output.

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

/// Tells the user of a failure.
fn exit_status(outcome: failure::Result) -> u8 {
    outcome.map_or_else(Failure::report, |()| 0)
}
