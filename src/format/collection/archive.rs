//! Reads the patterns in a zip archive, file by file, and finds the rule files that they name.
//!
//! A *member* is one file of the archive. Its name determines whether it holds patterns, holds a
//! rule table, or is skipped. The patterns of each member come from a [`Splitter`].

use std::cell::Cell;

use super::members::{ArchiveBytes, Member, Members};
use super::splitter::Splitter;
use super::{Entry, ReadMode};
use crate::base::text::{SendSource, Source, from_bytes, is_blank, malformed, quoted};
use crate::base::{Error, ErrorKind, HashMap, Limit, Limits, Result};
use crate::format::io::grid::{DETECTION_WINDOW_BYTES, is_comment};
use crate::format::io::{Warning, WarningKind};
use crate::format::{Reader, board};
use crate::rule::{EXTENSIONS, Rule, RuleLookup};

/// The extensions of files that must hold patterns. It is an error if such a file holds none.
const PATTERN_EXTENSIONS: [&str; 8] = ["rle", "mc", "cells", "lif", "life", "mcl", "l", "zip"];

/// The extensions of scripts and documents, which are skipped although they may quote a pattern.
const DOCUMENT_EXTENSIONS: [&str; 12] =
    ["lua", "py", "pl", "js", "sh", "htm", "html", "md", "rst", "pdf", "colors", "icons"];

/// Files whose names start with one of these are notes about a collection, and are skipped.
const NOTE_PREFIXES: [&str; 9] = [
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

/// What a member holds, judging by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MemberRole {
    Patterns,
    /// Only the file's content can show whether it holds patterns.
    Unknown,
    /// A rule file, with the index of its extension in [`EXTENSIONS`].
    Table(usize),
    /// A file that is skipped.
    Other,
}

/// A zip archive whose patterns are being read in order.
pub(super) struct Archive {
    members: Members,
    tables: RuleFiles,
    /// The index of the next file to open.
    next_index: usize,
    /// The file that is being read.
    open: Option<OpenMember>,
    /// The folder of the last file that was opened.
    folder: String,
    splitter: Splitter,
    /// The number of entries returned so far.
    count: u64,
    /// The number of bytes unpacked from the files that are finished. If those are gzipped, this is
    /// more than the sizes that the archive lists.
    bytes_read: u64,
}

/// The member that is being read.
struct OpenMember {
    path: String,
    role: MemberRole,
    source: Box<SendSource<'static>>,
    /// Whether a pattern has been requested from this file yet.
    is_started: bool,
}

impl Archive {
    pub(super) fn open(storage: Box<dyn ArchiveBytes>, limits: &Limits) -> Result<Self> {
        let members = Members::open(storage, limits)?;
        Ok(Self {
            tables: RuleFiles::of(&members),
            members,
            next_index: 0,
            open: None,
            folder: String::new(),
            splitter: Splitter::default(),
            count: 0,
            bytes_read: 0,
        })
    }

    /// Returns the next pattern of the archive. An archive with no patterns gives one entry with an
    /// error.
    pub(super) fn next(&mut self, reader: &Reader, mode: ReadMode) -> Option<Entry> {
        let entry = self.next_in_any_file(reader, mode).or_else(|| {
            let no_pattern =
                || malformed("no pattern found: the zip archive holds no pattern file");
            (self.count == 0).then(|| Entry::fatal(no_pattern()))
        })?;
        // The limit on bytes covers the whole archive, so stop once it is exceeded.
        if entry.ends_file && is_too_large(&entry) {
            self.open = None;
            self.next_index = self.members.len();
        }
        self.count += 1;
        Some(Entry { number: self.count, ..entry })
    }

    /// Returns the next pattern, and opens further files until one has a pattern or fails to open.
    fn next_in_any_file(&mut self, reader: &Reader, mode: ReadMode) -> Option<Entry> {
        loop {
            if let Some(entry) = self.next_in_open_file(reader, mode) {
                return Some(entry);
            }
            if let Some(mut file) = self.open.take() {
                let source: &mut Source<'_> = &mut *file.source;
                self.bytes_read += source.length();
            }
            let index = self.next_index;
            if index >= self.members.len() {
                return None;
            }
            self.next_index += 1;
            if let Some(failure) = self.open_file(index, &reader.limits) {
                return Some(failure);
            }
        }
    }

    /// Opens the member at `index` if it may hold patterns. Returns an entry with the error if
    /// opening fails, and otherwise `None`.
    fn open_file(&mut self, index: usize, limits: &Limits) -> Option<Entry> {
        // An index that is a folder or a link has no member, and is skipped.
        let path = self.members.get(index)?.path.clone();
        let role = role_of(&path);
        if !matches!(role, MemberRole::Patterns | MemberRole::Unknown) {
            return None;
        }
        let opened = self.members.text(index, limits, self.bytes_read).and_then(|mut text| {
            let source: &mut Source<'_> = &mut *text;
            let is_board = role == MemberRole::Unknown
                && resembles_board(source.peek(DETECTION_WINDOW_BYTES)?);
            Ok((text, if is_board { MemberRole::Patterns } else { role }))
        });
        match opened {
            Ok((source, role)) => {
                self.splitter.restart();
                // A rule's name may refer to a different rule file in another folder.
                let folder = folder_of(&path);
                if folder != self.folder {
                    folder.clone_into(&mut self.folder);
                    self.splitter.rules.clear_rules();
                }
                self.open = Some(OpenMember { path, role, source, is_started: false });
                None
            }
            Err(error)
                if role == MemberRole::Unknown && self.is_not_pattern_file(index, &error) =>
            {
                None
            }
            Err(error) => Some(in_member(Entry::fatal(error), &path)),
        }
    }

    /// Returns the next pattern of the open file. Returns `None` if no file is open, it has no more
    /// patterns, or it turns out not to be a pattern file.
    fn next_in_open_file(&mut self, reader: &Reader, mode: ReadMode) -> Option<Entry> {
        let file = self.open.as_mut()?;
        let index = self.next_index - 1;
        let is_first = !std::mem::replace(&mut file.is_started, true);
        let may_not_be_pattern = is_first && file.role == MemberRole::Unknown;
        // A file of unknown role must be parsed, whatever `mode` asks for, to find out whether it
        // holds a pattern.
        let mode = if may_not_be_pattern { ReadMode::Parse } else { mode };
        let find = |name: &str| self.tables.find(name, &self.folder, &self.members, &reader.limits);
        let entry = self.splitter.next(&mut *file.source, reader, Some(&find), mode)?;
        let mut entry = in_member(entry, &file.path);
        if is_first
            && let Ok(document) = &mut entry.document
            && self.members.get(index).is_some_and(|member| member.hides_another)
        {
            let path = quoted(&file.path);
            let message = format!("several files are called {path}, and only the last is read");
            document.warnings.push(Warning::new(WarningKind::Ignored, message));
        }
        // Only a file that is neither RLE nor apgcodes (a "single-pattern format") may be skipped.
        // A file that was recognized as one of those two is meant as a pattern.
        let is_skipped = may_not_be_pattern
            && self.splitter.is_single_pattern_format()
            && entry.document().is_err_and(|error| self.is_not_pattern_file(index, error));
        (!is_skipped).then_some(entry)
    }

    /// Returns whether `error` shows that the member at `index` is simply not a pattern file,
    /// rather than one that is damaged or needs an option.
    fn is_not_pattern_file(&self, index: usize, error: &Error) -> bool {
        error.kind() == ErrorKind::Parse
            && error.remedy().is_none()
            && self.members.is_intact(index)
    }
}

/// Returns whether most lines in `start`, the first bytes of a file, consist mostly of characters
/// that stand for cells, such as `.` and `O`. Such a file is meant as a pattern, so a failure to
/// read it must be reported.
fn resembles_board(start: &[u8]) -> bool {
    let text = from_bytes(&start[..start.len().min(DETECTION_WINDOW_BYTES)]);
    let mut lines = 0;
    let mut rows = 0;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line)) {
        let characters = || {
            line.chars().filter(|&character| !is_blank(character) && !",;[]\"".contains(character))
        };
        let is_underline = characters().all(|character| matches!(character, '-' | '_' | '*'));
        let marks = characters().filter(|&character| board::is_mark(character)).count();
        let is_row = 2 * marks > characters().count();
        lines += 1;
        rows += usize::from(is_row && !is_underline);
    }
    2 * rows > lines
}

/// Returns `entry`, marked as coming from the member at `path`.
fn in_member(entry: Entry, path: &str) -> Entry {
    Entry { member: Some(path.to_owned()), ..entry.map_error(|error| error.in_member(path)) }
}

fn is_too_large(entry: &Entry) -> bool {
    entry.document().is_err_and(|error| error.kind() == ErrorKind::Limit(Limit::Bytes))
}

/// Returns the part of `path` before its last `/`, which is empty at the top of the archive.
fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Splits the name of the file at `path` into its stem and its extension. A final `.gz` is part of
/// neither.
fn stem_and_extension(path: &str) -> (&str, &str) {
    let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
    match name.rsplit_once('.') {
        Some((inner, extension)) if extension.eq_ignore_ascii_case("gz") => {
            inner.rsplit_once('.').unwrap_or((inner, ""))
        }
        parts => parts.unwrap_or((name, "")),
    }
}

/// Classifies a member by its `path`.
fn role_of(path: &str) -> MemberRole {
    // The test of the length keeps the folders `.` and `..` from counting as hidden.
    let is_hidden = |part: &str| part == "__MACOSX" || (part.starts_with('.') && part.len() > 2);
    let lowercase = path.to_ascii_lowercase();
    let (stem, extension) = stem_and_extension(&lowercase);
    if path.split('/').any(is_hidden) {
        MemberRole::Other
    } else if let Some(index) = EXTENSIONS.iter().position(|(known, _)| *known == extension) {
        MemberRole::Table(index)
    } else if PATTERN_EXTENSIONS.contains(&extension) {
        MemberRole::Patterns
    } else if DOCUMENT_EXTENSIONS.contains(&extension)
        || NOTE_PREFIXES.iter().any(|start| stem.trim_start_matches('_').starts_with(start))
    {
        MemberRole::Other
    } else {
        MemberRole::Unknown
    }
}

/// The rule files of an archive.
struct RuleFiles {
    /// Maps a rule's name in lowercase to its files. Each is the member's index, and the index of
    /// its extension in [`EXTENSIONS`].
    by_name: HashMap<String, Vec<(usize, usize)>>,
    /// The number of bytes read from rule files. A file is read again for each folder, and every
    /// read counts against the limit.
    bytes_read: Cell<u64>,
}

/// A rule file that has the name of the rule being searched for.
struct RuleFileCandidate<'a> {
    rank: RuleFileRank,
    index: usize,
    member: &'a Member,
}

/// The order in which rule files are tried, lowest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RuleFileRank {
    /// How many levels above the pattern's folder the file's folder is, or `usize::MAX` if it is
    /// elsewhere.
    distance: usize,
    differs_in_case: bool,
    /// The index of the file's extension in [`EXTENSIONS`].
    extension: usize,
}

impl RuleFiles {
    /// Lists the rule files among `members`.
    fn of(members: &Members) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for (index, member) in
            (0..members.len()).filter_map(|index| Some((index, members.get(index)?)))
        {
            if let MemberRole::Table(extension) = role_of(&member.path) {
                let (stem, _) = stem_and_extension(&member.path);
                by_name.entry(stem.to_ascii_lowercase()).or_default().push((index, extension));
            }
        }
        Self { by_name, bytes_read: Cell::new(0) }
    }

    /// Returns the rule called `name` for a pattern in `folder`. Its file is the one in that
    /// folder, or else in the nearest folder above, or else anywhere. Fails if equally good files
    /// differ.
    fn find(
        &self,
        name: &str,
        folder: &str,
        members: &Members,
        limits: &Limits,
    ) -> Result<Option<Rule>> {
        let files = self.by_name.get(&name.to_ascii_lowercase()).map_or(&[][..], Vec::as_slice);
        let mut candidates = Vec::from_iter(files.iter().filter_map(|&(index, extension)| {
            let member = members.get(index)?;
            let distance = levels_above(folder_of(&member.path), folder).unwrap_or(usize::MAX);
            let (stem, _) = stem_and_extension(&member.path);
            let differs_in_case = stem != name;
            Some(RuleFileCandidate {
                rank: RuleFileRank { distance, differs_in_case, extension },
                index,
                member,
            })
        }));
        candidates.sort_by_key(|candidate| candidate.rank);
        for tied in candidates.chunk_by(|one, other| one.rank == other.rank) {
            let RuleFileCandidate { rank, index, member } = tied[0];
            if let Some(other) = tied.iter().find(|other| other.member.checksum != member.checksum)
            {
                let [one, other] = [member, other.member].map(|member| quoted(&member.path));
                return Err(malformed(format!(
                    "the zip archive is ambiguous: the rule is either {one} or {other}; put the one \
                     that is meant beside the pattern"
                )));
            }
            let rule = members.text(index, limits, self.bytes_read.get()).and_then(|mut text| {
                let source: &mut Source<'_> = &mut *text;
                let (_, default_section) = EXTENSIONS[rank.extension];
                let rule =
                    RuleLookup::built_in_only(limits).read_table(source, name, default_section);
                self.bytes_read.set(self.bytes_read.get() + source.length());
                rule
            });
            // A file with only colors or icons gives `None`, and the next file is tried.
            if let Some(rule) =
                rule.map_err(|error| error.in_member(&member.path).with_final_position())?
            {
                return Ok(Some(rule));
            }
        }
        Ok(None)
    }
}

/// Returns how many levels the folder `outer` is above `folder`, which is 0 if they are the same.
/// Returns `None` if `folder` is not within `outer`.
fn levels_above(outer: &str, folder: &str) -> Option<usize> {
    let rest = folder.strip_prefix(outer)?;
    let is_within = outer.is_empty() || rest.is_empty() || rest.starts_with('/');
    is_within.then(|| rest.split('/').filter(|part| !part.is_empty()).count())
}
