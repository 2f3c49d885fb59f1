//! Lets the patterns of a collection (a file of several patterns) share rules, so that each rule is
//! looked up only once.
//!
//! A *rule table* defines a rule in the format of Golly's `.rule` files. In a file of several RLEs,
//! a table may follow one pattern and be named by others, before or after it. [`RuleCache`] caches
//! the tables and the rules that have been seen. If a pattern names a table that has not been seen,
//! the cache looks ahead in the file for it.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;

use memchr::memmem;

use super::boundary::{self, GapAfter, RULE_TAG};
use crate::base::text::{self, Line, Source, TextPosition};
use crate::base::{Error, Limits, Result};
use crate::format::builder::FileRule;
use crate::rule::{FindTable, Rule, RuleLookup};

/// The most rules that are cached, and the most table texts.
const MAX_CACHED: usize = 64;

/// The most look-aheads for a table in one file, since each may scan megabytes.
const MAX_LOOK_AHEADS: usize = 64;

/// How far ahead to search for a table whose name is also that of a built-in rule. Many files name
/// the rule `Life` and have no table for it, so a long search would usually be wasted.
const SHORT_LOOK_AHEAD_BYTES: usize = 1 << 20;

/// The rules and rule tables that have been seen in a collection.
#[derive(Default)]
pub(super) struct RuleCache {
    /// The result of looking up each rule string, newest first.
    resolved: RefCell<VecDeque<(String, Result<Rule>)>>,
    /// The last rule that a pattern stated, as it was parsed.
    last_stated: RefCell<Option<FileRule>>,
    /// The texts of the tables that follow other patterns of the current file, most recent first.
    tables: RefCell<VecDeque<Line<'static>>>,
    /// The number of look-aheads so far in the current file.
    look_aheads: Cell<usize>,
}

impl RuleCache {
    /// Clears the cached rules. This is needed whenever the places to search for tables change.
    pub(super) fn clear_rules(&self) {
        self.resolved.borrow_mut().clear();
    }

    /// Clears the tables of the current file, before the next file of a zip is read.
    pub(super) fn clear_tables(&self) {
        self.look_aheads.set(0);
        if !self.tables.take().is_empty() {
            self.clear_rules();
        }
    }

    /// Caches the `text` of a pattern's tables for the other patterns. The oldest texts are dropped
    /// to stay within [`MAX_CACHED`] texts and [`text::max_text_bytes`] in total.
    pub(super) fn cache_tables(&self, text: Line<'static>, limits: &Limits) {
        let mut tables = self.tables.borrow_mut();
        if tables.front().is_some_and(|latest| latest.raw == text.raw) {
            return;
        }
        tables.push_front(text);
        let mut total_bytes = 0;
        let fitting = tables.iter().take(MAX_CACHED).take_while(|text| {
            total_bytes += text.raw.len() as u64;
            total_bytes <= text::max_text_bytes(limits)
        });
        let fitting_count = fitting.count();
        tables.truncate(fitting_count);
        self.clear_rules();
    }

    /// Returns the rule whose table is called `name` and follows another pattern of the file: the
    /// nearest before the current position of `source`, or else the first after it.
    pub(super) fn table_in_file(
        &self,
        name: &str,
        source: &mut Source<'_>,
    ) -> Result<Option<Rule>> {
        let limits = source.limits().clone();
        for text in &*self.tables.borrow() {
            if let Some(rule) = table_in_text(text, name, &limits)? {
                return Ok(Some(rule));
            }
        }
        let earlier_look_aheads = self.look_aheads.replace(self.look_aheads.get() + 1);
        if earlier_look_aheads >= MAX_LOOK_AHEADS {
            return Ok(None);
        }
        let max_bytes = match name.parse::<Rule>() {
            Ok(_) => SHORT_LOOK_AHEAD_BYTES,
            Err(_) => usize::try_from(text::max_text_bytes(&limits)).unwrap_or(usize::MAX),
        };
        let mut from = 0;
        while let Some(start) = next_table(source, from, max_bytes)? {
            // A table ends where the next pattern's comments start, so scan it like the gap between
            // two patterns.
            let gap = boundary::scan_gap(source, start, GapAfter::Cells { is_headerless: false })?;
            let text = copy_text(source, start..gap.end)?;
            if let Some(rule) = table_in_text(&text, name, &limits)? {
                self.cache_tables(text, &limits);
                return Ok(Some(rule));
            }
            // Move past this tag, even if the scan stopped at once.
            from = gap.end.max(start + RULE_TAG.len());
        }
        Ok(None)
    }
}

/// Returns the offset of the next `@RULE` that starts a line or follows a `!`, which ends an RLE.
/// The search starts `from` bytes ahead, and reads no further once it has passed `max_bytes`.
fn next_table(source: &mut Source<'_>, mut from: usize, max_bytes: usize) -> Result<Option<usize>> {
    while from < max_bytes {
        // The next search steps back by the length of a tag, so read at least twice that length to
        // make sure that `from` advances.
        let wanted_bytes = from + 2 * RULE_TAG.len();
        let bytes = source.peek(wanted_bytes)?;
        let may_start_table = |at: &usize| {
            let before = bytes[..*at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
            matches!(before, Some(b'\n' | b'!'))
        };
        let found =
            memmem::find_iter(&bytes[from..], RULE_TAG).map(|at| from + at).find(may_start_table);
        let is_end_of_file = bytes.len() < wanted_bytes;
        if found.is_some() || is_end_of_file {
            return Ok(found);
        }
        // Search the last few bytes again, since they may be the start of a tag.
        from = bytes.len() - RULE_TAG.len();
    }
    Ok(None)
}

/// Copies the text at the offsets `range` ahead in `source`, with its line number.
pub(super) fn copy_text(
    source: &mut Source<'_>,
    range: std::ops::Range<usize>,
) -> Result<Line<'static>> {
    let here = source.position();
    let (before, text) = source.peek(range.end)?[..range.end].split_at(range.start);
    let line = here.line + memchr::memchr_iter(b'\n', before).count() as u64;
    Ok(Line {
        raw: text::from_bytes(text).into_owned().into(),
        start: TextPosition { line, column: 1 },
    })
}

/// Returns the rule whose table is called `name`, if `text` has that table.
fn table_in_text(text: &Line<'_>, name: &str, limits: &Limits) -> Result<Option<Rule>> {
    let lines = Vec::from_iter(text.lines().filter(|line| !line.text().is_empty()));
    RuleLookup { embedded: &lines, ..RuleLookup::built_in_only(limits) }.embedded_table(name)
}

/// Gives the reader of one pattern access to the rules of the rest of its collection.
#[derive(Clone, Copy)]
pub(in crate::format) struct SharedRules<'a> {
    pub(super) cache: &'a RuleCache,
    /// Searches the rest of the file, and the rest of its zip archive, for a table.
    pub(super) find_table: FindTable<'a>,
}

impl<'a> SharedRules<'a> {
    /// Returns the cache slot for the last rule that a pattern stated.
    pub(in crate::format) fn last_stated(self) -> RefMut<'a, Option<FileRule>> {
        self.cache.last_stated.borrow_mut()
    }

    /// Returns the rule that `text` spells out or names, searching the places in `lookup` and the
    /// collection.
    pub(in crate::format) fn find(self, lookup: RuleLookup<'_>, text: &str) -> Result<Rule> {
        let lookup = RuleLookup { collection: Some(self.find_table), ..lookup };
        // A pattern's own tables take priority, so `text` may mean a different rule here than in
        // the other patterns. Bypass the cache.
        if !lookup.embedded.is_empty() {
            return lookup.rule(text);
        }
        let copy = |rule: &Result<Rule>| rule.as_ref().cloned().map_err(Error::duplicate);
        if let Some((_, rule)) =
            self.cache.resolved.borrow().iter().find(|(known, _)| known == text)
        {
            return copy(rule);
        }
        let rule = lookup.rule(text);
        let mut resolved = self.cache.resolved.borrow_mut();
        resolved.truncate(MAX_CACHED - 1);
        resolved.push_front((text.to_owned(), copy(&rule)));
        rule
    }
}
