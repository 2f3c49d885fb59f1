//! The patterns and the rule files of a zip archive.

use std::cell::Cell;

use super::members::{Members, Storage};
use super::splitter::Splitter;
use super::{Entry, Wanted};
use crate::base::text::{SendSource, Source, from_bytes, is_blank, malformed, quoted};
use crate::base::{Error, ErrorKind, HashMap, Limit, Limits, Result};
use crate::format::io::grid::{WINDOW, is_comment};
use crate::format::io::{Warning, WarningKind};
use crate::format::{Reader, board};
use crate::rule::{EXTENSIONS, Lookup, Rule};

/// A file with one of these extensions is meant as patterns, so it is an error if it holds none.
const PATTERNS: [&str; 8] = ["rle", "mc", "cells", "lif", "life", "mcl", "l", "zip"];

/// Scripts and pages may quote a pattern, but are none.
const DOCUMENTS: [&str; 12] =
    ["lua", "py", "pl", "js", "sh", "htm", "html", "md", "rst", "pdf", "colors", "icons"];

/// How the names of the notes that come with a collection start.
const NOTES: [&str; 9] = [
    "readme",
    "read me",
    "read_me",
    "license",
    "licence",
    "copying",
    "changelog",
    "authors",
    "credits",
];

/// What the name of a file says of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Patterns,
    /// Its content decides whether it holds patterns.
    Unknown,
    /// A rule file, with the place of its extension in [`EXTENSIONS`].
    Table(usize),
    Other,
}

pub(super) struct Archive {
    members: Members,
    tables: Tables,
    /// The index of the next file to open.
    next: usize,
    open: Option<OpenFile>,
    /// The folder of the last file that was opened.
    folder: String,
    splitter: Splitter,
    /// The entries given so far.
    count: u64,
    /// The bytes unpacked from the files that are closed. With gzip in them, they are more than the archive lists.
    spent: u64,
}

struct OpenFile {
    path: String,
    role: Role,
    source: Box<SendSource<'static>>,
    is_started: bool,
}

impl Archive {
    pub(super) fn open(storage: Box<dyn Storage>, limits: &Limits) -> Result<Self> {
        let members = Members::open(storage, limits)?;
        Ok(Self {
            tables: Tables::of(&members),
            members,
            next: 0,
            open: None,
            folder: String::new(),
            splitter: Splitter::default(),
            count: 0,
            spent: 0,
        })
    }

    pub(super) fn next(&mut self, reader: &Reader, wanted: Wanted) -> Option<Entry> {
        let entry = self.next_in_any_file(reader, wanted).or_else(|| {
            let none = || malformed("no pattern found: the zip archive holds no pattern file");
            (self.count == 0).then(|| Entry::ending(0, none()))
        })?;
        if entry.ends_file && is_too_large(&entry) {
            (self.open, self.next) = (None, self.members.len());
        }
        self.count += 1;
        Some(Entry { number: self.count, ..entry })
    }

    fn next_in_any_file(&mut self, reader: &Reader, wanted: Wanted) -> Option<Entry> {
        loop {
            if let Some(entry) = self.next_in_open_file(reader, wanted) {
                return Some(entry);
            }
            if let Some(mut file) = self.open.take() {
                let source: &mut Source<'_> = &mut *file.source;
                self.spent += source.length();
            }
            let index = Some(self.next).filter(|&index| index < self.members.len())?;
            self.next += 1;
            if let Some(failure) = self.open_file(index, &reader.limits) {
                return Some(failure);
            }
        }
    }

    /// Opens a file if it may hold patterns. Returns the entry for it if that fails.
    fn open_file(&mut self, index: usize, limits: &Limits) -> Option<Entry> {
        let path = self.members.get(index)?.path.clone();
        let role = Some(role(&path)).filter(|it| matches!(it, Role::Patterns | Role::Unknown))?;
        let opened = self.members.text(index, limits, self.spent).and_then(|mut text| {
            let source: &mut Source<'_> = &mut *text;
            let is_board = role == Role::Unknown && resembles_board(source.peek(WINDOW)?);
            Ok((text, if is_board { Role::Patterns } else { role }))
        });
        match opened {
            Ok((source, role)) => {
                self.splitter.restart();
                if folder_and_name(&path).0 != self.folder {
                    folder_and_name(&path).0.clone_into(&mut self.folder);
                    self.splitter.rules.forget_names();
                }
                self.open = Some(OpenFile { path, role, source, is_started: false });
                None
            }
            Err(error) if role == Role::Unknown && self.is_no_pattern(index, &error) => None,
            Err(error) => Some(in_member(Entry::ending(0, error), &path)),
        }
    }

    fn next_in_open_file(&mut self, reader: &Reader, wanted: Wanted) -> Option<Entry> {
        let file = self.open.as_mut()?;
        let is_first = !std::mem::replace(&mut file.is_started, true);
        let is_doubtful = is_first && file.role == Role::Unknown;
        let wanted = if is_doubtful { Wanted::Document } else { wanted };
        let find = |name: &str| self.tables.find(name, &self.folder, &self.members, &reader.limits);
        let entry = self.splitter.next(&mut *file.source, reader, Some(&find), wanted)?;
        let mut entry = in_member(entry, &file.path);
        if let (true, Ok(document)) = (is_first, &mut entry.document)
            && self.members.get(self.next - 1).is_some_and(|member| member.hides_another)
        {
            let path = quoted(&file.path);
            let message = format!("several files are called {path}, and only the last is read");
            document.warnings.push(Warning::new(WarningKind::Ignored, message));
        }
        let is_passed_over = is_doubtful
            && self.splitter.is_undivided()
            && entry.document().is_err_and(|error| self.is_no_pattern(self.next - 1, error));
        (!is_passed_over).then_some(entry)
    }

    /// Whether `error` shows that a file holds something else, and not that it is damaged or needs an option.
    fn is_no_pattern(&self, index: usize, error: &Error) -> bool {
        error.kind() == ErrorKind::Parse && error.remedy().is_none() && self.members.is_sound(index)
    }
}

/// Whether most lines of `start` are mostly the marks of cells, so that failing to read it is worth an error.
fn resembles_board(start: &[u8]) -> bool {
    let text = from_bytes(&start[..start.len().min(WINDOW)]);
    let (mut lines, mut rows) = (0, 0);
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line)) {
        let signs = || line.chars().filter(|&it| !is_blank(it) && !",;[]\"".contains(it));
        let is_underline = signs().all(|it| matches!(it, '-' | '_' | '*'));
        let is_row = 2 * signs().filter(|&it| board::is_mark(it)).count() > signs().count();
        lines += 1;
        rows += usize::from(is_row && !is_underline);
    }
    2 * rows > lines
}

fn in_member(entry: Entry, path: &str) -> Entry {
    Entry { member: Some(path.to_owned()), ..entry.map_error(|error| error.in_member(path)) }
}

fn is_too_large(entry: &Entry) -> bool {
    entry.document().is_err_and(|error| error.kind() == ErrorKind::Limit(Limit::Bytes))
}

fn folder_and_name(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The name of the file at `path`, and its extension. A last `.gz` is part of neither.
fn stem_and_extension(path: &str) -> (&str, &str) {
    let name = folder_and_name(path).1;
    match name.rsplit_once('.') {
        Some((inner, extension)) if extension.eq_ignore_ascii_case("gz") => {
            inner.rsplit_once('.').unwrap_or((inner, ""))
        }
        parts => parts.unwrap_or((name, "")),
    }
}

fn role(path: &str) -> Role {
    let is_hidden = |part: &str| part == "__MACOSX" || (part.starts_with('.') && part.len() > 2);
    let lowercase = path.to_ascii_lowercase();
    let (stem, extension) = stem_and_extension(&lowercase);
    if path.split('/').any(is_hidden) {
        Role::Other
    } else if let Some(place) = EXTENSIONS.iter().position(|(known, _)| *known == extension) {
        Role::Table(place)
    } else if PATTERNS.contains(&extension) {
        Role::Patterns
    } else if DOCUMENTS.contains(&extension)
        || NOTES.iter().any(|start| stem.trim_start_matches('_').starts_with(start))
    {
        Role::Other
    } else {
        Role::Unknown
    }
}

/// The rule files of an archive.
struct Tables {
    /// The index of each file, and the place of its extension in [`EXTENSIONS`], by the rule's name in lowercase.
    by_name: HashMap<String, Vec<(usize, usize)>>,
    /// The bytes read from them. A file is read again for each folder, and that too is held to the limit.
    spent: Cell<u64>,
}

impl Tables {
    fn of(members: &Members) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for (index, member) in (0..members.len()).filter_map(|it| Some((it, members.get(it)?))) {
            if let Role::Table(extension) = role(&member.path) {
                let name = stem_and_extension(&member.path).0.to_ascii_lowercase();
                by_name.entry(name).or_default().push((index, extension));
            }
        }
        Self { by_name, spent: Cell::new(0) }
    }

    /// The table called `name` for a pattern in `folder`: the one in that folder or the nearest above it, or else any.
    fn find(
        &self,
        name: &str,
        folder: &str,
        members: &Members,
        limits: &Limits,
    ) -> Result<Option<Rule>> {
        let files = self.by_name.get(&name.to_ascii_lowercase()).into_iter().flatten();
        let mut files = Vec::from_iter(files.filter_map(|&(index, extension)| {
            let member = members.get(index)?;
            let distance = levels_above(folder_and_name(&member.path).0, folder);
            let differs_in_case = stem_and_extension(&member.path).0 != name;
            Some(((distance.unwrap_or(usize::MAX), differs_in_case, extension), index, member))
        }));
        files.sort_by_key(|(rank, ..)| *rank);
        for rivals in files.chunk_by(|one, other| one.0 == other.0) {
            let ((.., extension), index, member) = &rivals[0];
            if let Some((.., other)) = rivals.iter().find(|it| it.2.checksum != member.checksum) {
                let [one, other] = [member, other].map(|member| quoted(&member.path));
                return Err(malformed(format!(
                    "the zip archive is ambiguous: the rule is either {one} or {other}; put the one \
                     that is meant beside the pattern"
                )));
            }
            let rule = members.text(*index, limits, self.spent.get()).and_then(|mut text| {
                let source: &mut Source<'_> = &mut *text;
                let rule =
                    Lookup::nowhere(limits).read_table(source, name, EXTENSIONS[*extension].1);
                self.spent.set(self.spent.get() + source.length());
                rule
            });
            if let Some(rule) = rule.map_err(|it| it.in_member(&member.path).with_final_place())? {
                return Ok(Some(rule));
            }
        }
        Ok(None)
    }
}

/// How many levels `outer` is above `folder`, if it is that folder or holds it.
fn levels_above(outer: &str, folder: &str) -> Option<usize> {
    let rest = folder.strip_prefix(outer)?;
    let is_within = outer.is_empty() || rest.is_empty() || rest.starts_with('/');
    is_within.then(|| rest.split('/').filter(|part| !part.is_empty()).count())
}
