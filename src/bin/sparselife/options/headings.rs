//! The headings under which `--help` lists the options that commands share.
//!
//! A command's own options have no heading, so clap lists them first, under "Options". A shared
//! option names one of these headings in its `#[arg(help_heading = …)]`.

use clap::Command;

pub(crate) const PICTURE: &str = "Picture options";
pub(crate) const INPUT: &str = "Input options";
pub(crate) const OUTPUT: &str = "Output options";
pub(crate) const ENGINE: &str = "Engine options";
pub(crate) const LIMITS: &str = "Limits";

/// The order of the headings in the help of every command.
const ORDER: [&str; 5] = [PICTURE, INPUT, OUTPUT, ENGINE, LIMITS];

/// Reorders the options of `command` so that its help shows the headings in [`ORDER`].
///
/// Clap places each heading by the first option that has it. The order of a struct's fields cannot
/// control that, because some commands adjust a shared option with `mut_arg`, which moves it to the
/// end.
pub(crate) fn put_in_order(mut command: Command) -> Command {
    for heading in ORDER {
        let options = command.get_arguments().filter(|arg| arg.get_help_heading() == Some(heading));
        let ids = Vec::from_iter(options.map(|option| option.get_id().clone()));
        for id in ids {
            // This changes nothing but the option's position.
            command = command.mut_arg(id, |option| option);
        }
    }
    command
}
