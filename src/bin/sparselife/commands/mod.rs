//! The program's subcommands. Each has a module with a struct of its options and an `execute`
//! method. The doc comments on that struct and its fields are the text of the command's `--help`.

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

/// A parsed subcommand. `sparselife --help` lists the subcommands in this order.
#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Run(run::RunCommand),
    Info(info::InfoCommand),
    Convert(convert::ConvertCommand),
    Combine(combine::CombineCommand),
    Tile(tile::TileCommand),
    Metafy(metafy::MetafyCommand),
    Find(find::FindCommand),
    Compare(compare::CompareCommand),
    Check(check::CheckCommand),
    Capture(capture::CaptureCommand),
    Describe(describe::DescribeCommand),
    Identify(identify::IdentifyCommand),
    Objects(objects::ObjectsCommand),
    Settle(settle::SettleCommand),
    Growth(growth::GrowthCommand),
    Census(census::CensusCommand),
    Soup(soup::SoupCommand),
    Draw(draw::DrawCommand),
    Animate(animate::AnimateCommand),
    Population(population::PopulationCommand),
    View(view::ViewCommand),
    Edit(edit::EditCommand),
    Completions(completions::CompletionsCommand),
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
