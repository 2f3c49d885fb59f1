//! The commands, a file each.

mod animate;
mod capture;
mod census;
mod check;
mod combine;
mod compare;
mod completions;
mod convert;
mod describe;
mod draw;
mod edit;
mod find;
mod growth;
mod identify;
mod info;
mod metafy;
mod objects;
mod population;
mod run;
mod settle;
mod soup;
mod tile;
mod view;

use clap::Subcommand;

use crate::failure::Result;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Run(run::Run),
    Info(info::Info),
    Convert(convert::Convert),
    Combine(combine::Combine),
    Tile(tile::Tile),
    Metafy(metafy::Metafy),
    Find(find::Find),
    Compare(compare::Compare),
    Check(check::Check),
    Capture(capture::Capture),
    Describe(describe::Describe),
    Identify(identify::Identify),
    Objects(objects::Objects),
    Settle(settle::Settle),
    Growth(growth::Growth),
    Census(census::Census),
    Soup(soup::Soup),
    Draw(draw::Draw),
    Animate(animate::Animate),
    Population(population::Population),
    View(view::View),
    Edit(edit::Edit),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn execute(self) -> Result {
        match self {
            Self::Run(command) => command.execute(),
            Self::Info(command) => command.execute(),
            Self::Convert(command) => command.execute(),
            Self::Combine(command) => command.execute(),
            Self::Tile(command) => command.execute(),
            Self::Metafy(command) => command.execute(),
            Self::Find(command) => command.execute(),
            Self::Compare(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::Capture(command) => command.execute(),
            Self::Describe(command) => command.execute(),
            Self::Identify(command) => command.execute(),
            Self::Objects(command) => command.execute(),
            Self::Settle(command) => command.execute(),
            Self::Growth(command) => command.execute(),
            Self::Census(command) => command.execute(),
            Self::Soup(command) => command.execute(),
            Self::Draw(command) => command.execute(),
            Self::Animate(command) => command.execute(),
            Self::Population(command) => command.execute(),
            Self::View(command) => command.execute(),
            Self::Edit(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}
