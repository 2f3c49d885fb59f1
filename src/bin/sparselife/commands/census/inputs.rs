//! `sparselife census --input`: the census of the user's own patterns.

use std::cell::Cell;

use sparselife::analysis::Census;
use sparselife::{Count, Limits, Pattern, Rule};

use super::summary::some_of;
use crate::failure::{Failure, Result};
use crate::options::{InputFile, Listed, PickOption, RuleFolders, all_patterns};
use crate::progress::Bar;
use crate::report::{Report, grouped};

/// The patterns of all the inputs, numbered from 1 as if they were in one file.
pub(super) struct Inputs<'a> {
    files: &'a [InputFile],
    /// Each pattern that is still to come, and the index of its file.
    rest: Box<dyn Iterator<Item = (usize, Listed)> + 'a>,
    /// For each file that has been read, the number before its first pattern, and that of its last.
    numbers: Vec<[u64; 2]>,
    /// The pattern that the census took its rule from, until it is counted.
    first: Option<(u64, Pattern)>,
    patterns: u64,
    left_out: u64,
}

impl<'a> Inputs<'a> {
    /// `rule` is the text of `--rule`, which must be well formed.
    pub(super) fn new(
        files: &'a [InputFile],
        rule: Option<&'a str>,
        pick: &'a PickOption,
        folders: &'a RuleFolders,
    ) -> Self {
        let rest = files.iter().enumerate().flat_map(move |(index, file)| {
            let reader = pick.apply(folders.reader(Some(file), &Limits::default()));
            let patterns = all_patterns(file, reader, rule).into_iter().flatten();
            patterns.map(move |listed| (index, listed))
        });
        let rest = Box::new(rest);
        Self { files, rest, numbers: Vec::new(), first: None, patterns: 0, left_out: 0 }
    }

    /// An empty census under `rule`, or else under that of the first pattern that a census can count.
    pub(super) fn empty_census(&mut self, rule: Option<Rule>) -> Result<Census> {
        let name = match self.files {
            [first, _, _, _, ..] => format!("{first} and {} more", self.files.len() - 1),
            few => Vec::from_iter(few.iter().map(InputFile::to_string)).join(", "),
        };
        if let Some(rule) = rule {
            return Ok(Census::of_patterns(rule, name)?);
        }
        let found = Cell::new(None);
        self.first = self.next(&|message| crate::console::error(message), |pattern| {
            let census = Census::of_patterns(pattern.rule(), &name)?;
            census.check_pattern(pattern)?;
            found.set(Some(census));
            Ok(())
        });
        found.take().ok_or_else(|| Failure::failed("there is no pattern that can be counted"))
    }

    /// The patterns that `census` can count, with their numbers. It says why each of the others is left out.
    pub(super) fn countable(
        &mut self,
        census: Census,
        bar: &Bar,
    ) -> impl Iterator<Item = (u64, Pattern)> {
        std::iter::from_fn(move || {
            let check = |pattern: &Pattern| census.check_pattern(pattern);
            self.first.take().or_else(|| self.next(&|message| bar.error(message), check))
        })
    }

    /// The next pattern that can be read and passes the `check`.
    fn next(
        &mut self,
        complain: &dyn Fn(&Failure),
        check: impl Fn(&Pattern) -> sparselife::Result<()>,
    ) -> Option<(u64, Pattern)> {
        loop {
            let (file, listed) = self.rest.next()?;
            let last = self.numbers.last().map_or(0, |&[_, last]| last);
            self.numbers.resize(file + 1, [last, last]);
            let number = self.numbers[file][0] + listed.number;
            self.numbers[file][1] = number;
            self.patterns += 1;
            match listed.document.as_ref().map(|it| (it.pattern(), check(it.pattern()))) {
                Ok((pattern, Ok(()))) => return Some((number, pattern.clone())),
                Ok((_, Err(error))) => complain(&Failure::from(error).of(&listed)),
                Err(failure) => complain(failure),
            }
            self.left_out += 1;
        }
    }

    /// Says which numbers belong to each file.
    pub(super) fn add_to(&self, report: &mut Report) {
        let files =
            || self.files.iter().zip(&self.numbers).filter(|(_, [before, last])| last > before);
        let key = |(file, &[before, last]): (&InputFile, &[u64; 2])| {
            let mut input = Report::default();
            input.key("file", file.to_string());
            input.key("first", Count::from(before + 1)).key("last", Count::from(last));
            input
        };
        report.nest_all("inputs", files().map(key)).key("left_out", Count::from(self.left_out));
        if self.files.len() > 1 {
            let line = |(file, [before, _]): (&InputFile, &[u64; 2])| {
                format!("{file} from {}", before + 1)
            };
            report.line("files", some_of(Vec::from_iter(files().map(line)).into_iter()));
        }
    }

    /// Fails if a pattern was left out.
    pub(super) fn check_all_were_counted(&self) -> Result {
        if self.left_out == 0 {
            return Ok(());
        }
        let [left_out, patterns] = [self.left_out, self.patterns].map(|it| grouped(&it.into()));
        Err(Failure::failed(format_args!("{left_out} of {patterns} could not be counted")))
    }
}
