//! `--pick`, which chooses one pattern of a collection.

use clap::Args;
use sparselife::{Limits, Reader};

use super::reading::InputFile;
use crate::failure::{Failure, Result};

#[derive(Clone, Debug)]
enum Pick {
    Number(u64),
    Name(String),
}

fn pick(text: &str) -> Result<Pick, &'static str> {
    match text.trim() {
        "" => Err("give a pattern's number or its name"),
        name if !name.bytes().all(|byte| byte.is_ascii_digit()) => Ok(Pick::Name(name.to_owned())),
        digits => match digits.parse() {
            Ok(0) => Err("patterns are counted from 1"),
            number => number.map(Pick::Number).map_err(|_| "no file holds so many patterns"),
        },
    }
}

#[derive(Args, Clone, Debug, Default)]
pub(crate) struct PickOption {
    /// Of a file that holds several patterns, take the one with this number, from 1, or this name
    #[arg(long, value_name = "N|NAME", value_parser = pick)]
    pick: Option<Pick>,
}

impl PickOption {
    /// Whether one pattern is to be chosen from `file`, by this option or as the first of several.
    pub(crate) fn chooses_from(&self, file: &InputFile, limits: &Limits) -> bool {
        self.pick.is_some() || (!file.may_block() && file.may_hold_several(limits))
    }

    pub(crate) fn apply(&self, reader: Reader) -> Reader {
        match &self.pick {
            None => reader,
            Some(Pick::Number(number)) => reader.pick(*number),
            Some(Pick::Name(name)) => reader.pick_named(name),
        }
    }
}

/// For a command whose inputs are all of one standing.
#[derive(Args, Debug)]
pub(crate) struct PicksOption {
    /// Of an input that holds several patterns, take the one with this number, from 1, or this name; give it once for each such input, in order
    #[arg(long, value_name = "N|NAME", value_parser = pick)]
    pick: Vec<Pick>,
}

impl PicksOption {
    /// The pick of each of `files`. If there are fewer picks than files, they go to those that hold several patterns.
    pub(crate) fn share_among(
        &self,
        files: &[&InputFile],
        limits: &Limits,
    ) -> Result<Vec<PickOption>> {
        let mut picks = self.pick.iter().cloned().peekable();
        let is_one_each = self.pick.len() == files.len();
        let shares = Vec::from_iter(files.iter().map(|file| PickOption {
            pick: picks.next_if(|_| is_one_each || file.may_hold_several(limits)),
        }));
        if picks.next().is_some() {
            return Err(Failure::usage(
                "`--pick` is given more times than there are inputs that hold several patterns",
            ));
        }
        Ok(shares)
    }
}
