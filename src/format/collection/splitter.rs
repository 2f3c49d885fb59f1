//! Gives the patterns of a text one at a time, each to a reader that sees only its own lines.

use std::cell::RefCell;
use std::io::{self, Read};

use memchr::{memchr_iter, memchr3, memrchr};

use super::boundary::{self, After, Kind, Start, line_at};
use super::free_text::{past_tag, tags_in};
use super::rules::{self, KnownRules, SharedRules};
use super::{Entry, Wanted};
use crate::base::text::{self, Line, Source, Text, is_blank, quoted};
use crate::base::{Error, Result};
use crate::format::draft::Draft;
use crate::format::io::WarningKind;
use crate::format::read::read_pattern;
use crate::format::{Document, Format, Reader, apgcode, requests, rle};
use crate::rule::{FindTable, Rule};

/// So many bytes of cells are held back until more come, since they may be the start of a header.
const HEADER_START: usize = 128;

#[derive(Default)]
pub(super) struct Splitter {
    pub(super) rules: KnownRules,
    /// The entries given so far.
    count: u64,
    progress: Progress,
    /// The rule in the last heading that named one. In a list with no headers, it holds until the next does.
    list_rule: Option<Line<'static>>,
    /// The rule of the last pattern that had a header. Those below it that have none may be meant to share it.
    header_rule: Option<String>,
    /// Whether the file is in a format that holds one pattern, or in none.
    is_undivided: bool,
}

/// How much of the present pattern has been found.
#[derive(Default)]
struct Progress {
    /// So many of the coming bytes are known to be its own.
    known: usize,
    /// What follows those.
    then: Part,
    /// Whether the file could not be read further.
    has_failed: bool,
    /// Whether a whole block of code lies among its comments.
    skips_block: bool,
}

#[derive(Clone, Copy, Default)]
enum Part {
    #[default]
    StartOfFile,
    FirstLine(Kind),
    Cells(Kind),
    Gap(After),
    NextPattern(Start),
    /// The rest of a file that holds one pattern.
    Rest,
    EndOfFile,
}

impl Splitter {
    /// Starts on another file of a zip.
    pub(super) fn restart(&mut self) {
        self.rules.forget_tables();
        *self = Self { rules: std::mem::take(&mut self.rules), ..Self::default() };
    }

    /// Whether the file has been found to be neither RLE nor apgcodes.
    pub(super) fn is_undivided(&self) -> bool {
        self.is_undivided
    }

    /// The next pattern of `source`. `beside` finds the tables that are in other files of its zip.
    pub(super) fn next(
        &mut self,
        source: &mut Source<'_>,
        reader: &Reader,
        beside: Option<FindTable<'_>>,
        wanted: Wanted,
    ) -> Option<Entry> {
        let entry = self.find_next(source, reader, beside, wanted).transpose()?;
        self.count += 1;
        let entry = entry.unwrap_or_else(|error| Entry::ending(0, source.locate(error)));
        if entry.ends_file {
            self.progress = Progress { then: Part::EndOfFile, ..Progress::default() };
        }
        Some(Entry { number: self.count, ..entry })
    }

    fn find_next(
        &mut self,
        source: &mut Source<'_>,
        reader: &Reader,
        beside: Option<FindTable<'_>>,
        wanted: Wanted,
    ) -> Result<Option<Entry>> {
        // The last pattern may have been broken or unwanted.
        while self.progress.extend(source, &self.rules)? {
            source.consume(std::mem::take(&mut self.progress.known));
        }
        let start = match self.progress.then {
            Part::StartOfFile => boundary::first_start(source, reader.most_states() > 2)?,
            Part::NextPattern(start) => Some(start),
            Part::Rest => return source.drain().map(|()| None),
            _ => return Ok(None),
        };
        let mut entry = match start {
            Some(start) => self.read_part(source, start, reader, beside, wanted)?,
            None => self.read_undivided(source, reader, beside, wanted),
        };
        if let (Part::EndOfFile, Ok(document)) = (self.progress.then, &mut entry.document) {
            reader.warn_of_other_blocks(source, document);
        }
        Ok(Some(entry))
    }

    fn read_undivided(
        &mut self,
        source: &mut Source<'_>,
        reader: &Reader,
        beside: Option<FindTable<'_>>,
        wanted: Wanted,
    ) -> Entry {
        self.is_undivided = true;
        // If a pick fails, it should say why the file is no pattern, and not that it holds only one.
        let explains_pick = reader.pick.is_some() && beside.is_none();
        let wanted = if explains_pick { Wanted::Document } else { wanted };
        let shared =
            SharedRules { known: &self.rules, find_table: beside.unwrap_or(&|_| Ok(None)) };
        let document = match wanted {
            Wanted::Place => Ok(Document::default()),
            Wanted::Document => source
                .read_whole(|source| read_pattern(source, Draft::new(reader, shared), 0, None)),
        };
        self.progress.then = if wanted == Wanted::Place { Part::Rest } else { Part::EndOfFile };
        let ends_file = document.is_err();
        Entry { number: 0, line: 1, name: None, member: None, document, ends_file }
    }

    fn read_part(
        &mut self,
        source: &mut Source<'_>,
        start: Start,
        reader: &Reader,
        beside: Option<FindTable<'_>>,
        wanted: Wanted,
    ) -> Result<Entry> {
        let (place, limits) = (source.place(), &reader.limits);
        let bytes = &source.peek(start.heading)?[..start.heading];
        let heading_lines = memchr_iter(b'\n', bytes).count() as u64;
        let heading = Line { raw: text::from_bytes(bytes), start: place };
        let name = heading.lines().find_map(|line| text::label(text::after(line.text(), "#N ")?));
        let tags = heading.lines().map(|line| tags_in(line.text()));
        let skips_block = self.count == 0 && tags.sum::<usize>() > 1;
        let (commented, untagged) = (rule_in(&heading, start.kind), untagged_rule_in(&heading));
        let first_line = line_at(source, start.heading)?;
        let is_listed = matches!(start.kind, Kind::Runs | Kind::Code);
        let has_own_rule = start.kind == Kind::Code && apgcode::has_rule(first_line);
        // The reader takes a rule from the first line or from a `#` line by itself, and must be given any other.
        let given = if is_listed {
            let is_commented = commented.is_some();
            self.list_rule = commented.or(untagged.clone()).or(self.list_rule.take());
            if is_commented { untagged } else { self.list_rule.clone() }.filter(|_| !has_own_rule)
        } else {
            let header = text::from_bytes(first_line);
            let own = rle::rule_of_header(past_tag(&header));
            let own = own.or(commented.as_ref().map(Line::text));
            let given = untagged.filter(|_| own.is_none() && start.kind == Kind::Header);
            self.header_rule = own.or(given.as_ref().map(Line::text)).map(str::to_owned);
            self.list_rule = None;
            given
        };
        let lacks_rule = is_listed && self.list_rule.is_none() && !has_own_rule;
        let then = Part::FirstLine(start.kind);
        self.progress = Progress { known: start.heading, then, has_failed: false, skips_block };
        let line = place.line + heading_lines;
        let entry = |document, ends_file| Entry {
            number: 0,
            line,
            name,
            member: None,
            document,
            ends_file,
        };
        if wanted == Wanted::Place {
            return Ok(entry(Ok(Document::default()), false));
        }

        // The reader takes its text from the file, and at the end may look further ahead there for a table.
        let (file, known) = (RefCell::new(source), &self.rules);
        let find_table = |name: &str| match known.table_in_file(name, &mut file.borrow_mut())? {
            None => beside.map_or(Ok(None), |find| find(name)),
            found => Ok(found),
        };
        let mut draft = Draft::new(reader, SharedRules { known, find_table: &find_table });
        let own_text = OwnText { file: &file, progress: &mut self.progress, rules: known };
        let own_text: &mut Source<'_> = &mut Text::part(own_text, place, limits);
        let mut document = own_text.read_whole(|own_text| {
            if let Some(rule) = &given {
                draft.set_rule(rule.text(), rule.start)?;
            }
            match start.kind {
                _ if start.is_ordinary_file => read_pattern(own_text, draft, 0, None),
                Kind::OtherFormat => read_pattern(own_text, draft, heading_lines, None),
                Kind::Code => read_pattern(own_text, draft, heading_lines, Some(Format::Apgcode)),
                _ => read_pattern(own_text, draft, heading_lines, Some(Format::Rle)),
            }
        });
        if let Ok(document) = &mut document {
            if self.progress.skips_block {
                let message =
                    "a block of code is taken as comments, since it holds no RLE with a header";
                document.warn(WarningKind::Ignored, message);
            }
            if lacks_rule && !reader.has_rule() {
                self.warn_of_rule_above(line, document);
            }
        }
        let has_failed = self.progress.has_failed && document.is_err();
        Ok(entry(document, has_failed))
    }

    /// For a pattern that starts at `line` and names no rule. It may be a file of Life that was joined to another.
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

/// The rule that the `#` lines of `heading` give to a pattern of this `kind`.
fn rule_in(heading: &Line<'_>, kind: Kind) -> Option<Line<'static>> {
    heading.lines().filter(|line| line.text().starts_with('#')).find_map(|line| {
        let is_rule = |text: &str| text.contains(|it: char| it == '/' || it.is_alphabetic());
        let rule = match line.setting() {
            Some(("R" | "r", rule)) if is_rule(rule) => rule,
            _ if kind != Kind::Code => return None,
            Some(("" | "C" | "c" | "D" | "d", comment)) => requests::named_rule(comment)?,
            _ => requests::named_rule(line.text().trim_start_matches('#'))?,
        };
        Some(Line { raw: rule.to_owned().into(), start: line.place_of(rule) })
    })
}

/// The rule that the free text of `heading` names, as a title or the `@RULE` line of a haul of apgsearch may.
fn untagged_rule_in(heading: &Line<'_>) -> Option<Line<'static>> {
    heading.lines().find_map(|line| {
        let text = line.text();
        let rule = match text::after(text, boundary::RULE) {
            Some(rule) => rule.trim_start_matches(is_blank),
            None if apgcode::is_notation(text) => text,
            None => requests::named_rule(text)?,
        };
        Some(Line { raw: rule.to_owned().into(), start: line.place_of(rule) })
    })
}

impl Progress {
    /// Makes sure that some more of the present pattern is known. Returns false if there is no more.
    fn extend(&mut self, source: &mut Source<'_>, rules: &KnownRules) -> Result<bool> {
        while self.known == 0 {
            (self.known, self.then) = match self.then {
                Part::FirstLine(kind) => first_line(source, kind)?,
                Part::Cells(kind) => cells(source, kind)?,
                Part::Gap(after) => gap(source, after, rules, &mut self.skips_block)?,
                _ => return Ok(false),
            };
        }
        Ok(true)
    }
}

// Each of these three returns how many of the coming bytes are the present pattern's, and what follows them.

fn first_line(source: &mut Source<'_>, kind: Kind) -> Result<(usize, Part)> {
    if kind == Kind::Runs {
        return Ok((0, Part::Cells(kind)));
    }
    let line = line_at(source, 0)?;
    if kind != Kind::Code {
        return Ok((line.len(), Part::Cells(kind)));
    }
    let next = Start { kind, heading: 0, is_ordinary_file: false };
    Ok(match apgcode::second_code(line) {
        Some(second) => (second, Part::NextPattern(next)),
        None if line.is_empty() || line.ends_with(b"\n") => (line.len(), Part::Gap(After::Code)),
        None => (line.len(), Part::FirstLine(kind)),
    })
}

/// Cells end at a `!`, or where the next header or its heading shows that the `!` is missing.
fn cells(source: &mut Source<'_>, kind: Kind) -> Result<(usize, Part)> {
    let is_at_line_start = source.is_at_line_start();
    let bytes = source.peek(2 * HEADER_START)?;
    let more = Part::Cells(kind);
    let Some(at) = memchr3(b'!', b'#', b'=', bytes) else {
        let is_end = bytes.len() < 2 * HEADER_START;
        return Ok(match is_end {
            true => (bytes.len(), Part::EndOfFile),
            false => (bytes.len() - HEADER_START, more),
        });
    };
    if bytes[at] == b'!' {
        let after = After::Cells { is_headerless: kind == Kind::Runs };
        return Ok((at + 1, if kind == Kind::OtherFormat { more } else { Part::Gap(after) }));
    }
    if let Some(line_end) = memrchr(b'\n', &bytes[..at]) {
        return Ok((line_end + 1, more));
    }
    let may_be_heading = bytes[at] == b'=' || text::from_bytes(&bytes[..at]).chars().all(is_blank);
    if !is_at_line_start || !may_be_heading {
        return Ok((at + 1, more));
    }
    let gap = boundary::gap(source, 0, After::UnclosedCells)?;
    Ok(match gap.next {
        Some(next) => (gap.end, Part::NextPattern(next)),
        None => (gap.end.max(at + 1), more),
    })
}

fn gap(
    source: &mut Source<'_>,
    after: After,
    rules: &KnownRules,
    skips_block: &mut bool,
) -> Result<(usize, Part)> {
    let gap = boundary::gap(source, 0, after)?;
    // One tag closes this pattern's block, and another opens that of the next.
    *skips_block |= gap.tags > 2;
    let then = match gap.next {
        Some(next) => Part::NextPattern(next),
        None if source.peek(gap.end + 1)?.len() == gap.end => Part::EndOfFile,
        None => Part::Gap(after),
    };
    if let Some(tables) = gap.tables.filter(|_| gap.next.is_some()) {
        let text = rules::copy(source, tables..gap.end)?;
        rules.keep_tables(text, source.limits());
    }
    Ok((gap.end, then))
}

/// The text of the present pattern alone.
struct OwnText<'a, 'b, 'c> {
    file: &'a RefCell<&'b mut Source<'c>>,
    progress: &'a mut Progress,
    rules: &'a KnownRules,
}

impl OwnText<'_, '_, '_> {
    fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let (mut file, mut filled) = (self.file.borrow_mut(), 0);
        while filled < buffer.len() && self.progress.extend(&mut file, self.rules)? {
            let length = self.progress.known.min(buffer.len() - filled);
            buffer[filled..][..length].copy_from_slice(&file.peek(length)?[..length]);
            file.consume(length);
            self.progress.known -= length;
            filled += length;
        }
        Ok(filled)
    }
}

impl Read for OwnText<'_, '_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill(buffer).map_err(|error: Error| {
            self.progress.has_failed = true;
            io::Error::other(self.file.borrow_mut().locate(error))
        })
    }
}
