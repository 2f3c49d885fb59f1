//! Splits a text into its patterns, and reads them one at a time.
//!
//! The format's reader gets a `PatternText`, a stream that ends where its pattern ends. That end
//! is found step by step while the reader consumes the text, so a large pattern is never buffered
//! whole.
//!
//! A pattern's *heading* is the comments above it: `#` lines, and *free text*, which is lines
//! without a `#`. Its *first line* is an RLE header, RLE runs, an apgcode, or the line that names
//! another format. Its *gap* is the comments and rule tables after its cells. The `boundary` module
//! has an example.

use std::cell::RefCell;
use std::io::{self, Read};

use memchr::{memchr_iter, memchr3, memrchr};

use super::boundary::{self, FirstLineKind, GapAfter, PatternStart, peek_line};
use super::free_text::{after_code_tag, count_code_tags};
use super::rules::{self, RuleCache, SharedRules};
use super::{Entry, ReadMode};
use crate::base::text::{self, Line, Source, TextStream, is_blank, quoted};
use crate::base::{Error, Result};
use crate::format::builder::DocumentBuilder;
use crate::format::io::WarningKind;
use crate::format::read::read_pattern;
use crate::format::{Document, Format, Reader, apgcode, directives, rle};
use crate::rule::{FindTable, Rule};

/// While a pattern's cells are scanned, this many bytes at the end of the buffer are held back
/// until more is read, since they may be the start of the next header.
const HELD_BACK_BYTES: usize = 128;

/// The state of splitting one text into patterns.
#[derive(Default)]
pub(super) struct Splitter {
    pub(super) rules: RuleCache,
    /// The number of entries returned so far.
    count: u64,
    scan: PatternScan,
    /// The rule in the last heading that named one. In a list of patterns without RLE headers, it
    /// applies until another heading names a rule.
    list_rule: Option<Line<'static>>,
    /// The rule of the last pattern that had a header. A headerless pattern below it may be meant
    /// to have the same rule.
    header_rule: Option<String>,
    /// Whether the file is neither RLE nor apgcodes, and so holds at most one pattern.
    is_single_pattern_format: bool,
}

/// The state of the search for the end of the current pattern.
#[derive(Default)]
struct PatternScan {
    /// How many of the next bytes in the file are known to belong to the pattern.
    pending_bytes: usize,
    /// What follows those bytes.
    next_section: Section,
    /// Whether the file could not be read further.
    has_failed: bool,
    /// Whether a whole code block of a forum post (`[code]` to `[/code]`) lies among the pattern's
    /// comments.
    has_skipped_code_block: bool,
}

/// A section of the file. Where a variant has a [`FirstLineKind`], it is that of the pattern's
/// first line.
#[derive(Clone, Copy, Default)]
enum Section {
    #[default]
    StartOfFile,
    FirstLine(FirstLineKind),
    Cells(FirstLineKind),
    Gap(GapAfter),
    NextPattern(PatternStart),
    /// The rest of a file that holds one pattern, when that pattern was skipped.
    Rest,
    EndOfFile,
}

impl Splitter {
    /// Resets the state for the next file of a zip. Cached rules are kept where they still apply.
    pub(super) fn restart(&mut self) {
        self.rules.clear_tables();
        *self = Self { rules: std::mem::take(&mut self.rules), ..Self::default() };
    }

    /// Returns whether the file has been found to be neither RLE nor apgcodes.
    pub(super) fn is_single_pattern_format(&self) -> bool {
        self.is_single_pattern_format
    }

    /// Returns the next pattern of `source`, or `None` at its end. If `source` is in a zip,
    /// `find_zip_table` finds the rule tables in the zip's other files.
    pub(super) fn next(
        &mut self,
        source: &mut Source<'_>,
        reader: &Reader,
        find_zip_table: Option<FindTable<'_>>,
        mode: ReadMode,
    ) -> Option<Entry> {
        let entry = self.find_next(source, reader, find_zip_table, mode).transpose()?;
        self.count += 1;
        let entry = entry.unwrap_or_else(|error| Entry::fatal(source.locate(error)));
        if entry.ends_file {
            self.scan = PatternScan { next_section: Section::EndOfFile, ..PatternScan::default() };
        }
        Some(Entry { number: self.count, ..entry })
    }

    /// Does the work of `next`, except for numbering the entry. An error means that the file cannot
    /// be read further.
    fn find_next(
        &mut self,
        source: &mut Source<'_>,
        reader: &Reader,
        find_zip_table: Option<FindTable<'_>>,
        mode: ReadMode,
    ) -> Result<Option<Entry>> {
        // Skip what is left of the previous pattern, which may have been broken or not parsed.
        while self.scan.extend(source, &self.rules)? {
            source.consume(std::mem::take(&mut self.scan.pending_bytes));
        }
        let start = match self.scan.next_section {
            Section::StartOfFile => {
                let is_multi_state = reader.max_states() > 2;
                boundary::find_first_pattern(source, is_multi_state)?
            }
            Section::NextPattern(start) => Some(start),
            Section::Rest => return source.drain().map(|()| None),
            _ => return Ok(None),
        };
        let mut entry = match start {
            Some(start) => self.read_next_pattern(source, start, reader, find_zip_table, mode)?,
            None => self.read_whole_file(source, reader, find_zip_table, mode),
        };
        if let (Section::EndOfFile, Ok(document)) = (self.scan.next_section, &mut entry.document) {
            reader.warn_of_other_blocks(source, document);
        }
        Ok(Some(entry))
    }

    /// Reads all of `source` as one pattern. This is for a file that is neither RLE nor apgcodes.
    fn read_whole_file(
        &mut self,
        source: &mut Source<'_>,
        reader: &Reader,
        find_zip_table: Option<FindTable<'_>>,
        mode: ReadMode,
    ) -> Entry {
        self.is_single_pattern_format = true;
        // If the user picks a pattern of a file that is not in a zip, parse the file even when it
        // would be skipped. If the file is not a pattern at all, the parse error is more helpful
        // than "the file holds only one".
        let is_in_zip = find_zip_table.is_some();
        let mode = if reader.pick.is_some() && !is_in_zip { ReadMode::Parse } else { mode };
        let shared =
            SharedRules { cache: &self.rules, find_table: find_zip_table.unwrap_or(&|_| Ok(None)) };
        let document = match mode {
            ReadMode::Skip => Ok(Document::default()),
            ReadMode::Parse => source.read_whole(|source| {
                let heading_lines = 0;
                read_pattern(source, DocumentBuilder::new(reader, shared), heading_lines, None)
            }),
        };
        self.scan.next_section =
            if mode == ReadMode::Skip { Section::Rest } else { Section::EndOfFile };
        let ends_file = document.is_err();
        Entry { number: Entry::UNNUMBERED, line: 1, name: None, member: None, document, ends_file }
    }

    /// Reads the pattern whose heading comes next in `source`.
    fn read_next_pattern(
        &mut self,
        source: &mut Source<'_>,
        start: PatternStart,
        reader: &Reader,
        find_zip_table: Option<FindTable<'_>>,
        mode: ReadMode,
    ) -> Result<Entry> {
        let heading_position = source.position();
        let limits = &reader.limits;
        let bytes = &source.peek(start.heading_bytes)?[..start.heading_bytes];
        let heading_lines = memchr_iter(b'\n', bytes).count() as u64;
        let heading = Line { raw: text::from_bytes(bytes), start: heading_position };
        let name = heading.lines().find_map(|line| {
            text::clean_label(text::strip_prefix_ignoring_case(line.text(), "#N ")?)
        });
        let code_tags = heading.lines().map(|line| count_code_tags(line.text()));
        // Above the first pattern, one `[code]` tag opens that pattern's own code block, so more
        // tags mean another block. For later patterns, `measure_gap` counts the tags.
        let has_skipped_code_block = self.count == 0 && code_tags.sum::<usize>() > 1;
        let comment_rule = rule_in_comments(&heading, start.kind);
        let free_text_rule = rule_in_free_text(&heading);
        let first_line = peek_line(source, start.heading_bytes)?;
        let is_headerless = matches!(start.kind, FirstLineKind::Runs | FirstLineKind::Apgcode);
        let has_own_rule = start.kind == FirstLineKind::Apgcode && apgcode::has_rule(first_line);
        // The format's reader finds a rule in the first line or in a `#` line by itself. A rule
        // from free text or from an earlier heading must be passed to it.
        let extra_rule = if is_headerless {
            let has_comment_rule = comment_rule.is_some();
            self.list_rule = comment_rule.or(free_text_rule.clone()).or(self.list_rule.take());
            let rule = if has_comment_rule { free_text_rule } else { self.list_rule.clone() };
            rule.filter(|_| !has_own_rule)
        } else {
            let header = text::from_bytes(first_line);
            let own_rule = rle::rule_of_header(after_code_tag(&header));
            let own_rule = own_rule.or(comment_rule.as_ref().map(Line::text));
            let rule = free_text_rule
                .filter(|_| own_rule.is_none() && start.kind == FirstLineKind::Header);
            self.header_rule = own_rule.or(rule.as_ref().map(Line::text)).map(str::to_owned);
            self.list_rule = None;
            rule
        };
        let lacks_rule = is_headerless && self.list_rule.is_none() && !has_own_rule;
        self.scan = PatternScan {
            pending_bytes: start.heading_bytes,
            next_section: Section::FirstLine(start.kind),
            has_failed: false,
            has_skipped_code_block,
        };
        let line = heading_position.line + heading_lines;
        let entry = |document, ends_file| Entry {
            number: Entry::UNNUMBERED,
            line,
            name,
            member: None,
            document,
            ends_file,
        };
        if mode == ReadMode::Skip {
            let ends_file = false;
            return Ok(entry(Ok(Document::default()), ends_file));
        }

        // The file is shared: the reader takes its text from it, and at the end may look further
        // ahead in it for a rule table.
        let file = RefCell::new(source);
        let cache = &self.rules;
        let find_table = |name: &str| match cache.table_in_file(name, &mut file.borrow_mut())? {
            None => find_zip_table.map_or(Ok(None), |find| find(name)),
            found => Ok(found),
        };
        let mut builder =
            DocumentBuilder::new(reader, SharedRules { cache, find_table: &find_table });
        let pattern_text = PatternText { file: &file, scan: &mut self.scan, rules: cache };
        let pattern_text: &mut Source<'_> =
            &mut TextStream::from_decoded(pattern_text, heading_position, limits);
        let mut document = pattern_text.read_whole(|pattern_text| {
            if let Some(rule) = &extra_rule {
                builder.set_rule(rule.text(), rule.start)?;
            }
            match start.kind {
                // Passing 0 heading lines and no format makes `read_pattern` read the comments
                // while it detects the format, as it does for a file of one pattern.
                _ if start.is_ordinary_file => read_pattern(pattern_text, builder, 0, None),
                FirstLineKind::OtherFormat => {
                    read_pattern(pattern_text, builder, heading_lines, None)
                }
                FirstLineKind::Apgcode => {
                    read_pattern(pattern_text, builder, heading_lines, Some(Format::Apgcode))
                }
                _ => read_pattern(pattern_text, builder, heading_lines, Some(Format::Rle)),
            }
        });
        if let Ok(document) = &mut document {
            if self.scan.has_skipped_code_block {
                let message =
                    "a block of code is taken as comments, since it holds no RLE with a header";
                document.warn(WarningKind::Ignored, message);
            }
            if lacks_rule && !reader.overrides_rule() {
                self.warn_of_rule_above(line, document);
            }
        }
        let ends_file = self.scan.has_failed && document.is_err();
        Ok(entry(document, ends_file))
    }

    /// Warns that the rule is ambiguous for the pattern at `line`, which has no header and names no
    /// rule, if the pattern above it is not under Life. The headerless pattern may share the rule
    /// of the one above, or may come from a Life file that was appended.
    fn warn_of_rule_above(&self, line: u64, document: &mut Document) {
        let is_life = |rule: &&str| rule.parse::<Rule>().is_ok_and(|rule| rule == Rule::LIFE);
        if let Some(rule) = self.header_rule.as_deref().filter(|rule| !is_life(rule)) {
            let message = format!(
                "line {line}: the pattern cannot be run until its rule is given, since it has no \
                 header and is either under Life or under {} like the one above; put a `#R` line \
                 above it",
                quoted(rule)
            );
            document.warn(WarningKind::LostRule, message);
        }
    }
}

/// Returns the rule that the `#` lines of `heading` give to a pattern of this `kind`. For an
/// apgcode, any comment may name it; otherwise it must be in a `#R` line.
fn rule_in_comments(heading: &Line<'_>, kind: FirstLineKind) -> Option<Line<'static>> {
    heading.lines().filter(|line| line.text().starts_with('#')).find_map(|line| {
        // `#R` may also give a position, which has neither a `/` nor a letter.
        let is_rule = |text: &str| {
            text.contains(|character: char| character == '/' || character.is_alphabetic())
        };
        let rule = match line.setting() {
            Some(("R" | "r", rule)) if is_rule(rule) => rule,
            _ if kind != FirstLineKind::Apgcode => return None,
            // These tags start a comment. On any other line, all the text after the `#` is tried.
            Some(("" | "C" | "c" | "D" | "d", comment)) => directives::named_rule(comment)?,
            _ => directives::named_rule(line.text().trim_start_matches('#'))?,
        };
        Some(Line { raw: rule.to_owned().into(), start: line.position_of(rule) })
    })
}

/// Returns the rule that a line of `heading` with no `#` names, such as the title `Rule: HighLife`
/// or the `@RULE` line in the results of apgsearch.
fn rule_in_free_text(heading: &Line<'_>) -> Option<Line<'static>> {
    heading.lines().find_map(|line| {
        let text = line.text();
        let rule = match text::strip_prefix_ignoring_case(text, boundary::RULE_TAG) {
            Some(rule) => rule.trim_start_matches(is_blank),
            None if apgcode::is_notation(text) => text,
            None => directives::named_rule(text)?,
        };
        Some(Line { raw: rule.to_owned().into(), start: line.position_of(rule) })
    })
}

impl PatternScan {
    /// Scans ahead until `pending_bytes` is above 0. Returns false if the pattern has no more text.
    fn extend(&mut self, source: &mut Source<'_>, rules: &RuleCache) -> Result<bool> {
        while self.pending_bytes == 0 {
            (self.pending_bytes, self.next_section) = match self.next_section {
                Section::FirstLine(kind) => measure_first_line(source, kind)?,
                Section::Cells(kind) => measure_cells(source, kind)?,
                Section::Gap(after) => {
                    measure_gap(source, after, rules, &mut self.has_skipped_code_block)?
                }
                _ => return Ok(false),
            };
        }
        Ok(true)
    }
}

/// Returns how many of the next bytes belong to the pattern's first line, and what follows them. A
/// second apgcode on the line starts another pattern.
fn measure_first_line(source: &mut Source<'_>, kind: FirstLineKind) -> Result<(usize, Section)> {
    if kind == FirstLineKind::Runs {
        return Ok((0, Section::Cells(kind)));
    }
    let line = peek_line(source, 0)?;
    if kind != FirstLineKind::Apgcode {
        return Ok((line.len(), Section::Cells(kind)));
    }
    let next = PatternStart { kind, heading_bytes: 0, is_ordinary_file: false };
    Ok(match apgcode::second_code(line) {
        Some(second) => (second, Section::NextPattern(next)),
        None if line.is_empty() || line.ends_with(b"\n") => {
            (line.len(), Section::Gap(GapAfter::Apgcode))
        }
        // `peek_line` cut a long line short, so the first line continues.
        None => (line.len(), Section::FirstLine(kind)),
    })
}

/// Returns how many of the next bytes are certainly the pattern's cells, and what follows them.
///
/// Cells end at a `!`. If the `!` is missing, they end at the next pattern's header or heading,
/// which is recognized by its `=` or `#`.
fn measure_cells(source: &mut Source<'_>, kind: FirstLineKind) -> Result<(usize, Section)> {
    let is_at_line_start = source.is_at_line_start();
    let bytes = source.peek(2 * HELD_BACK_BYTES)?;
    let more_cells = Section::Cells(kind);
    let Some(at) = memchr3(b'!', b'#', b'=', bytes) else {
        let is_end = bytes.len() < 2 * HELD_BACK_BYTES;
        return Ok(match is_end {
            true => (bytes.len(), Section::EndOfFile),
            false => (bytes.len() - HELD_BACK_BYTES, more_cells),
        });
    };
    if bytes[at] == b'!' {
        let after = GapAfter::Cells { is_headerless: kind == FirstLineKind::Runs };
        // Only RLE ends at a `!`.
        let next_section =
            if kind == FirstLineKind::OtherFormat { more_cells } else { Section::Gap(after) };
        return Ok((at + 1, next_section));
    }
    // Take the lines before the one with the `#` or `=`, so that the next call sees it from its
    // start.
    if let Some(line_end) = memrchr(b'\n', &bytes[..at]) {
        return Ok((line_end + 1, more_cells));
    }
    let may_be_heading = bytes[at] == b'=' || text::from_bytes(&bytes[..at]).chars().all(is_blank);
    if !is_at_line_start || !may_be_heading {
        return Ok((at + 1, more_cells));
    }
    let gap = boundary::scan_gap(source, 0, GapAfter::UnclosedCells)?;
    Ok(match gap.next {
        Some(next) => (gap.end, Section::NextPattern(next)),
        None => (gap.end.max(at + 1), more_cells),
    })
}

/// Returns how many of the next bytes belong to the gap after the pattern, and what follows them.
/// Caches any rule tables in the gap for later patterns, and sets `has_skipped_code_block` if the
/// gap holds a whole code block.
fn measure_gap(
    source: &mut Source<'_>,
    after: GapAfter,
    rules: &RuleCache,
    has_skipped_code_block: &mut bool,
) -> Result<(usize, Section)> {
    let gap = boundary::scan_gap(source, 0, after)?;
    // Two code tags are expected: one closes this pattern's block, and one opens the next
    // pattern's.
    *has_skipped_code_block |= gap.code_tags > 2;
    let next_section = match gap.next {
        Some(next) => Section::NextPattern(next),
        None if source.peek(gap.end + 1)?.len() == gap.end => Section::EndOfFile,
        // The scan stopped at the limit on comments, so the gap continues.
        None => Section::Gap(after),
    };
    if let Some(tables_start) = gap.tables_start.filter(|_| gap.next.is_some()) {
        let text = rules::copy_text(source, tables_start..gap.end)?;
        rules.cache_tables(text, source.limits());
    }
    Ok((gap.end, next_section))
}

/// A stream of the current pattern's text, which ends where the pattern does.
struct PatternText<'a, 'b, 'c> {
    file: &'a RefCell<&'b mut Source<'c>>,
    scan: &'a mut PatternScan,
    rules: &'a RuleCache,
}

impl PatternText<'_, '_, '_> {
    /// Moves as much of the pattern's text into `buffer` as fits, and returns the number of bytes.
    fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut file = self.file.borrow_mut();
        let mut filled = 0;
        while filled < buffer.len() && self.scan.extend(&mut file, self.rules)? {
            let length = self.scan.pending_bytes.min(buffer.len() - filled);
            buffer[filled..][..length].copy_from_slice(&file.peek(length)?[..length]);
            file.consume(length);
            self.scan.pending_bytes -= length;
            filled += length;
        }
        Ok(filled)
    }
}

impl Read for PatternText<'_, '_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill(buffer).map_err(|error: Error| {
            self.scan.has_failed = true;
            io::Error::other(self.file.borrow_mut().locate(error))
        })
    }
}
