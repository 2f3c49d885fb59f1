//! The commands, a file each.

mod capture;
mod completions;
mod convert;
mod info;
mod soup;

use clap::Subcommand;

use crate::failure::Result;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Info(info::Info),
    Convert(convert::Convert),
    Capture(capture::Capture),
    Soup(soup::Soup),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn execute(self) -> Result {
        match self {
            Self::Info(command) => command.execute(),
            Self::Convert(command) => command.execute(),
            Self::Capture(command) => command.execute(),
            Self::Soup(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}
