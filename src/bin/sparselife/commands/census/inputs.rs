//! Reads and numbers the patterns for `census --input`, which counts what the user's own patterns
//! settle into, instead of random soups.

use std::cell::Cell;

use sparselife::analysis::Census;
use sparselife::{Count, Limits, Pattern, Rule};

use super::summary::shortened_list;
use crate::failure::{Failure, Result};
use crate::options::{InputFile, InputPattern, PickOption, RuleFolders, all_patterns};
use crate::progress::ProgressDisplay;
use crate::report::{Report, with_commas};

/// The patterns of all the input files, numbered from 1 as if they were in one file.
pub(super) struct CensusInputs<'a> {
    files: &'a [InputFile],
    /// The patterns that have not been read yet, each with the index of its file in `files`.
    unread: Box<dyn Iterator<Item = (usize, InputPattern)> + 'a>,
    /// For each file that has been reached so far, the numbers that its patterns were given.
    numbers: Vec<NumberRange>,
    /// The number and cells of the pattern that was read early to determine the census's rule. It
    /// waits here to be counted.
    first: Option<(u64, Pattern)>,
    /// The number of patterns read so far, including those that were left out.
    patterns_read: u64,
    /// The number of patterns that could not be read or counted.
    left_out: u64,
}

/// The numbers `offset + 1..=last`, which belong to the patterns of one file.
#[derive(Clone, Copy)]
struct NumberRange {
    offset: u64,
    last: u64,
}

impl<'a> CensusInputs<'a> {
    /// Prepares to read `files` lazily. `rule` is the value of `--rule`, which the caller must
    /// already have validated. If `--pick` was given, only the pattern that it selects in each file
    /// is read, and that pattern's position in its file still determines its number.
    pub(super) fn new(
        files: &'a [InputFile],
        rule: Option<&'a str>,
        pick: &'a PickOption,
        folders: &'a RuleFolders,
    ) -> Self {
        let unread = files.iter().enumerate().flat_map(move |(index, file)| {
            let reader = pick.apply(folders.reader(Some(file), &Limits::default()));
            // This fails only for a malformed rule, which the caller has ruled out.
            let patterns =
                all_patterns(file, reader, rule).unwrap_or_else(|_| Box::new(std::iter::empty()));
            patterns.map(move |entry| (index, entry))
        });
        let unread = Box::new(unread);
        Self { files, unread, numbers: Vec::new(), first: None, patterns_read: 0, left_out: 0 }
    }

    /// Creates an empty census that is named after the files. It uses `rule` if that is given, and
    /// otherwise the rule of the first pattern that a census can count.
    pub(super) fn empty_census(&mut self, rule: Option<Rule>) -> Result<Census> {
        let name = match self.files {
            // Four or more files are too many to list.
            [first, _, _, _, ..] => format!("{first} and {} more", self.files.len() - 1),
            few => Vec::from_iter(few.iter().map(InputFile::to_string)).join(", "),
        };
        if let Some(rule) = rule {
            return Ok(Census::of_patterns(rule, name)?);
        }
        // Checking a pattern needs a census for its rule, so the census of the first pattern that
        // passes is kept. It is in a `std::cell::Cell` because `next` takes an `Fn`.
        let accepted_census = Cell::new(None);
        let check = |pattern: &Pattern| {
            let census = Census::of_patterns(pattern.rule(), &name)?;
            census.check_pattern(pattern)?;
            accepted_census.set(Some(census));
            Ok(())
        };
        self.first = self.next(&|message| crate::console::error(message), check);
        accepted_census
            .take()
            .ok_or_else(|| Failure::failed("there is no pattern that can be counted"))
    }

    /// Returns the patterns that `census` can count, with their numbers. Prints an error for each
    /// pattern that is left out.
    pub(super) fn countable(
        &mut self,
        census: Census,
        bar: &ProgressDisplay,
    ) -> impl Iterator<Item = (u64, Pattern)> {
        std::iter::from_fn(move || {
            let check = |pattern: &Pattern| census.check_pattern(pattern);
            self.first.take().or_else(|| self.next(&|message| bar.error(message), check))
        })
    }

    /// Returns the next pattern that can be read and passes `check`, with its number. Calls
    /// `print_error` for each pattern that it skips.
    fn next(
        &mut self,
        print_error: &dyn Fn(&Failure),
        check: impl Fn(&Pattern) -> sparselife::Result<()>,
    ) -> Option<(u64, Pattern)> {
        loop {
            let (file_index, entry) = self.unread.next()?;
            // On reaching a new file, add an empty range for it after the previous file's range.
            let last = self.numbers.last().map_or(0, |range| range.last);
            self.numbers.resize(file_index + 1, NumberRange { offset: last, last });
            let number = self.numbers[file_index].offset + entry.number;
            self.numbers[file_index].last = number;
            self.patterns_read += 1;
            match &entry.document {
                Ok(document) => match check(document.pattern()) {
                    Ok(()) => return Some((number, document.pattern().clone())),
                    Err(error) => print_error(&Failure::from(error).prefixed_with(&entry)),
                },
                Err(failure) => print_error(failure),
            }
            self.left_out += 1;
        }
    }

    /// Adds to `report` which numbers belong to each file, and how many patterns were left out.
    pub(super) fn add_to(&self, report: &mut Report) {
        let nonempty_files =
            || self.files.iter().zip(&self.numbers).filter(|(_, range)| range.last > range.offset);
        let to_report = |(file, range): (&InputFile, &NumberRange)| {
            let mut input = Report::default();
            input
                .json("file", file.to_string())
                .json("first", Count::from(range.offset + 1))
                .json("last", Count::from(range.last));
            input
        };
        report
            .json_array("inputs", nonempty_files().map(to_report))
            .json("left_out", Count::from(self.left_out));
        if self.files.len() > 1 {
            let lines = Vec::from_iter(
                nonempty_files().map(|(file, range)| format!("{file} from {}", range.offset + 1)),
            );
            report.text("files", shortened_list(lines.into_iter()));
        }
    }

    /// Returns an error if any pattern was left out.
    pub(super) fn check_all_were_counted(&self) -> Result {
        if self.left_out == 0 {
            return Ok(());
        }
        let [left_out, patterns] =
            [self.left_out, self.patterns_read].map(|count| with_commas(&count.into()));
        Err(Failure::failed(format_args!("{left_out} of {patterns} could not be counted")))
    }
}
