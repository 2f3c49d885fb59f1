//! The `--pick` option, which chooses one pattern from a file that holds several.

use clap::Args;
use sparselife::{Limits, Reader};

use super::headings;
use super::reading::InputFile;
use crate::failure::{Failure, Result};

/// The value of `--pick`.
#[derive(Clone, Debug)]
enum Pick {
    /// The pattern's position in the file, counted from 1.
    Number(u64),
    Name(String),
}

fn parse_pick(text: &str) -> Result<Pick, &'static str> {
    match text.trim() {
        "" => Err("give a pattern's number or its name"),
        name if !name.bytes().all(|byte| byte.is_ascii_digit()) => Ok(Pick::Name(name.to_owned())),
        digits => match digits.parse() {
            Ok(0) => Err("patterns are counted from 1"),
            number => number.map(Pick::Number).map_err(|_| "no file holds that many patterns"),
        },
    }
}

/// A `--pick` option that is given at most once.
#[derive(Args, Clone, Debug, Default)]
pub(crate) struct PickOption {
    /// If the file holds several patterns, use the one with this number (counted from 1) or name
    #[arg(long, value_name = "N|NAME", value_parser = parse_pick, help_heading = headings::INPUT)]
    pick: Option<Pick>,
}

impl PickOption {
    /// Returns whether reading `file` means choosing one pattern: either `--pick` was given, or
    /// `file` is a regular file with several patterns, of which the first is used.
    pub(crate) fn chooses_from(&self, file: &InputFile, limits: &Limits) -> bool {
        let is_regular_file = !file.may_block();
        self.pick.is_some() || (is_regular_file && file.may_hold_several(limits))
    }

    /// Configures `reader` to read the picked pattern.
    pub(crate) fn apply(&self, reader: Reader) -> Reader {
        match &self.pick {
            None => reader,
            Some(Pick::Number(number)) => reader.pick(*number),
            Some(Pick::Name(name)) => reader.pick_named(name),
        }
    }
}

/// A repeatable `--pick` option, for a command with several inputs and no main one.
#[derive(Args, Debug)]
pub(crate) struct PicksOption {
    /// If an input holds several patterns, use the one with this number (counted from 1) or name.
    /// Repeat the option for each such input, in order
    #[arg(long, value_name = "N|NAME", value_parser = parse_pick, help_heading = headings::INPUT)]
    pick: Vec<Pick>,
}

impl PicksOption {
    /// Returns the pick for each of `files`. If there are fewer picks than files, the picks go in
    /// order to the files that hold several patterns.
    pub(crate) fn assign_to(
        &self,
        files: &[&InputFile],
        limits: &Limits,
    ) -> Result<Vec<PickOption>> {
        let mut picks = self.pick.iter().cloned().peekable();
        let is_one_each = self.pick.len() == files.len();
        let assigned = Vec::from_iter(files.iter().map(|file| PickOption {
            pick: picks.next_if(|_| is_one_each || file.may_hold_several(limits)),
        }));
        if picks.next().is_some() {
            return Err(Failure::usage(
                "`--pick` is given more times than there are inputs that hold several patterns",
            ));
        }
        Ok(assigned)
    }
}
