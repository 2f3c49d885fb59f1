//! The rules that the patterns of a collection share, so that each is found once.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;

use memchr::memmem;

use super::boundary::{self, After, RULE};
use crate::base::text::{self, Line, Place, Source};
use crate::base::{Error, Limits, Result};
use crate::format::draft::FileRule;
use crate::rule::{FindTable, Lookup, Rule};

/// How many rules, and how many texts of tables, are kept.
const MOST_KEPT: usize = 64;

/// How far ahead a table is looked for if its name is that of a built-in rule, as `Life` is in so many files.
const SHORT_LOOK: usize = 1 << 20;

#[derive(Default)]
pub(super) struct KnownRules {
    /// What each text has been found to mean, from the latest.
    found: RefCell<VecDeque<(String, Result<Rule>)>>,
    last_stated: RefCell<Option<FileRule>>,
    /// The texts of the tables that follow other patterns of the present file, from the latest.
    tables: RefCell<VecDeque<Line<'static>>>,
    /// Each look ahead is a pass over megabytes, so a file has only [`MOST_KEPT`] of them.
    looks: Cell<usize>,
}

impl KnownRules {
    /// Forgets what names mean, for patterns that look for their tables in other places.
    pub(super) fn forget_names(&self) {
        self.found.borrow_mut().clear();
    }

    /// Forgets the tables of the present file, for the next file of a zip.
    pub(super) fn forget_tables(&self) {
        self.looks.set(0);
        if !self.tables.take().is_empty() {
            self.forget_names();
        }
    }

    /// Keeps the text of a pattern's tables for the other patterns.
    pub(super) fn keep_tables(&self, text: Line<'static>, limits: &Limits) {
        let mut tables = self.tables.borrow_mut();
        if tables.front().is_some_and(|latest| latest.raw == text.raw) {
            return;
        }
        tables.push_front(text);
        let mut size = 0;
        let fitting = tables.iter().take(MOST_KEPT).take_while(|text| {
            size += text.raw.len() as u64;
            size <= text::allowance(limits)
        });
        let fitting = fitting.count();
        tables.truncate(fitting);
        self.forget_names();
    }

    /// The table called `name` that follows another pattern of the file: the nearest before the present place of
    /// `source`, or else the first after it.
    pub(super) fn table_in_file(
        &self,
        name: &str,
        source: &mut Source<'_>,
    ) -> Result<Option<Rule>> {
        let limits = source.limits().clone();
        for text in &*self.tables.borrow() {
            if let Some(rule) = table_among(text, name, &limits)? {
                return Ok(Some(rule));
            }
        }
        if self.looks.replace(self.looks.get() + 1) >= MOST_KEPT {
            return Ok(None);
        }
        let reach = match name.parse::<Rule>() {
            Ok(_) => SHORT_LOOK,
            Err(_) => usize::try_from(text::allowance(&limits)).unwrap_or(usize::MAX),
        };
        let mut from = 0;
        while let Some(start) = next_table(source, from, reach)? {
            let gap = boundary::gap(source, start, After::Cells { is_headerless: false })?;
            let text = copy(source, start..gap.end)?;
            if let Some(rule) = table_among(&text, name, &limits)? {
                self.keep_tables(text, &limits);
                return Ok(Some(rule));
            }
            from = gap.end.max(start + RULE.len());
        }
        Ok(None)
    }
}

/// The offset of the first line that starts a table, from `from` up to `reach` bytes ahead.
fn next_table(source: &mut Source<'_>, from: usize, reach: usize) -> Result<Option<usize>> {
    let mut from = from;
    while from < reach {
        let bytes = source.peek(from + 2 * RULE.len())?;
        let starts_line = |at: &usize| {
            let before = bytes[..*at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
            matches!(before, Some(b'\n' | b'!'))
        };
        let found = memmem::find_iter(&bytes[from..], RULE).map(|at| from + at).find(starts_line);
        if found.is_some() || bytes.len() < from + 2 * RULE.len() {
            return Ok(found);
        }
        from = bytes.len() - RULE.len();
    }
    Ok(None)
}

/// The coming text in `range`, with its place.
pub(super) fn copy(
    source: &mut Source<'_>,
    range: std::ops::Range<usize>,
) -> Result<Line<'static>> {
    let here = source.place();
    let (before, text) = source.peek(range.end)?[..range.end].split_at(range.start);
    let line = here.line + memchr::memchr_iter(b'\n', before).count() as u64;
    Ok(Line { raw: text::from_bytes(text).into_owned().into(), start: Place { line, column: 1 } })
}

fn table_among(text: &Line<'_>, name: &str, limits: &Limits) -> Result<Option<Rule>> {
    let lines = Vec::from_iter(text.lines().filter(|line| !line.text().is_empty()));
    Lookup { embedded: &lines, ..Lookup::nowhere(limits) }.embedded_table(name)
}

/// What the reader of one pattern has of the rest of its collection.
#[derive(Clone, Copy)]
pub(in crate::format) struct SharedRules<'a> {
    pub(super) known: &'a KnownRules,
    pub(super) find_table: FindTable<'a>,
}

impl<'a> SharedRules<'a> {
    /// The rule that a pattern last stated, as it was parsed.
    pub(in crate::format) fn last_stated(self) -> RefMut<'a, Option<FileRule>> {
        self.known.last_stated.borrow_mut()
    }

    /// The rule that `text` spells out or names, in the places of `lookup` and in the collection.
    pub(in crate::format) fn find(self, lookup: Lookup<'_>, text: &str) -> Result<Rule> {
        let lookup = Lookup { collection: Some(self.find_table), ..lookup };
        if !lookup.embedded.is_empty() {
            return lookup.rule(text);
        }
        let copy = |rule: &Result<Rule>| rule.as_ref().cloned().map_err(Error::duplicate);
        if let Some((_, rule)) = self.known.found.borrow().iter().find(|(known, _)| known == text) {
            return copy(rule);
        }
        let rule = lookup.rule(text);
        let mut found = self.known.found.borrow_mut();
        found.truncate(MOST_KEPT - 1);
        found.push_front((text.to_owned(), copy(&rule)));
        rule
    }
}
