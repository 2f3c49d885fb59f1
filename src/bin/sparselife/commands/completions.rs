//! `sparselife completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::failure::Result;
use crate::{Cli, console};

/// Print a script that completes commands and options in a shell
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife completions bash > sparselife.bash")]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(crate) fn execute(self) -> Result {
        // The generator panics if a write fails, so it never writes to a stream.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "sparselife", &mut script);
        console::print(script)
    }
}
