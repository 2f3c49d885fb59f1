//! `sparselife completions`: prints a shell completion script that clap generates from the
//! program's options.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::failure::Result;
use crate::{Cli, console};

/// Print a script that adds tab completion for sparselife to a shell
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife completions bash > sparselife.bash")]
pub(crate) struct CompletionsCommand {
    /// The shell to write the script for
    shell: Shell,
}

impl CompletionsCommand {
    pub(crate) fn execute(self) -> Result {
        // The generator panics if a write fails, so it writes to memory instead of to a stream.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "sparselife", &mut script);
        console::print(script)
    }
}
