//! Finds where one pattern of a text ends and the next starts, by looking ahead.
//!
//! A pattern is a *heading* of comments, a first line, and perhaps more cells, comments and rule tables. The first
//! line is an RLE header, runs with no header, an apgcode, or the line that names another format. A line that is
//! plainly meant as one of those counts even if it is broken, so that it gets an error and is not taken for a comment.

use memchr::{memchr, memrchr};

use super::free_text::{is_tag, past_tag, tags_in};
use crate::base::Result;
use crate::base::text::{self, Line, Place, Source, after, is_blank};
use crate::format::io::grid::WINDOW;
use crate::format::rle::is_header;
use crate::format::{Format, apgcode, sniff};

pub(super) const RULE: &str = "@RULE";

/// The sections of a rule file that hold no free text. In any other, RLE is an example and not a pattern of the file.
const DATA_SECTIONS: [&str; 5] = ["@TABLE", "@TREE", "@COLORS", "@ICONS", "@NAMES"];

/// The most lines of free text above the first pattern.
const LONGEST_PREFACE: usize = 100;

/// What the first line of a pattern is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Header,
    Runs,
    Code,
    OtherFormat,
}

/// How a pattern starts.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub(super) kind: Kind,
    /// The length of its heading in bytes.
    pub(super) heading: usize,
    /// Whether it is the start of the file, and reads as any file of one pattern does.
    pub(super) is_ordinary_file: bool,
}

/// What comes before a gap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum After {
    /// The `!` of RLE.
    Cells { is_headerless: bool },
    /// A line of cells that has no `!`.
    UnclosedCells,
    /// The line of an apgcode.
    Code,
}

/// The text between the cells of a pattern and the heading of the next, by its offsets in the coming bytes.
pub(super) struct Gap {
    pub(super) end: usize,
    /// Where its rule tables start.
    pub(super) tables: Option<usize>,
    /// The pattern at `end`. It is `None` if the search stopped short of any, or the file ends.
    pub(super) next: Option<Start>,
    /// How many times a block of code is opened or closed between the two patterns.
    pub(super) tags: usize,
}

/// The line that starts `offset` bytes ahead, with its line end. Of a very long one it is only the start.
pub(in crate::format) fn line_at<'a>(
    source: &'a mut Source<'_>,
    offset: usize,
) -> Result<&'a [u8]> {
    let mut searched = offset;
    let end = loop {
        let bytes = source.peek(searched + 1)?;
        let bytes = &bytes[..bytes.len().min(offset + WINDOW)];
        match memchr(b'\n', &bytes[searched..]) {
            Some(more) => break searched + more + 1,
            None if bytes.len() == searched => break searched,
            None => searched = bytes.len(),
        }
    };
    Ok(&source.peek(end)?[offset..end])
}

/// The length of the blank lines that start `offset` bytes ahead, as far as they have been read. Padding packs so
/// well that a small file may have millions of them, so they are not taken one by one.
fn blank_lines_at(source: &mut Source<'_>, offset: usize) -> Result<usize> {
    let bytes = &source.peek(offset + 1)?[offset..];
    let blanks = &bytes[..bytes.len() - bytes.trim_ascii_start().len()];
    Ok(memrchr(b'\n', blanks).map_or(0, |last| last + 1))
}

/// How the first pattern starts. It is `None` if the file is in a format that holds one pattern, or in none.
/// `has_states` says whether the reader was given a rule under which capitals may be cells.
pub(super) fn first_start(source: &mut Source<'_>, mut has_states: bool) -> Result<Option<Start>> {
    let (mut offset, mut free_lines) = (0, 0);
    let start = |kind, heading, is_ordinary_file| Some(Start { kind, heading, is_ordinary_file });
    // A title such as `1.` or `LWSS` has only the characters of runs, so it takes a header below it to tell.
    let mut runs_or_title = None;
    let mut preface = Preface::default();
    while offset as u64 <= text::allowance(source.limits()) && free_lines <= LONGEST_PREFACE {
        offset += blank_lines_at(source, offset)?;
        let bytes = line_at(source, offset)?;
        let (length, raw) = (bytes.len(), text::from_bytes(bytes).into_owned());
        let line = raw.trim_matches(is_blank);
        if length == 0 || ["#Life", "#MCell"].iter().any(|tag| names_format(line, tag)) {
            break;
        }
        let heading = offset;
        offset += length;
        if line.is_empty() || line.starts_with('#') {
            has_states |= after(line, "#R").is_some();
            continue;
        }
        if free_lines == 0 {
            let at = heading + (raw.len() - raw.trim_start_matches(is_blank).len()).min(length);
            let wanted = if is_header(line.as_bytes()) { length } else { WINDOW };
            let bytes = &source.peek(heading + wanted)?[at..];
            match sniff::format_of(&bytes[..bytes.len().min(WINDOW)]) {
                Ok(Format::Rle) if is_header(line.as_bytes()) => {
                    return Ok(start(Kind::Header, heading, true));
                }
                Ok(Format::Rle) => runs_or_title = start(Kind::Runs, heading, true),
                Ok(Format::Apgcode) => return Ok(start(Kind::Code, heading, false)),
                Ok(Format::Plaintext) if line != "!" && is_listed_runs(line) => {
                    return Ok(start(Kind::Runs, heading, true));
                }
                Ok(Format::Plaintext) => {}
                _ => break,
            }
        }
        if runs_or_title.is_some() && (is_cells(line) || closes_cells(line, has_states)) {
            break;
        }
        let found = if is_whole_header(past_tag(line)) {
            Some(preface.runs.map_or((Kind::Header, heading), |runs| (Kind::Runs, runs)))
        } else if apgcode::is_code(line.as_bytes()) {
            let code = preface.code.unwrap_or(heading);
            let runs = preface.runs.filter(|&runs| runs < code);
            Some(runs.map_or((Kind::Code, code), |runs| (Kind::Runs, runs)))
        } else {
            None
        };
        if let Some((kind, heading)) = found {
            return Ok(start(kind, heading, false));
        }
        if !preface.take(line, heading, offset) {
            break;
        }
        free_lines += 1;
    }
    Ok(runs_or_title)
}

/// What the lines above the first header or apgcode have shown so far, by their offsets.
#[derive(Default)]
struct Preface {
    /// Where RLE starts whose header is missing or broken.
    runs: Option<usize>,
    /// Where a line starts that would be a broken entry in a list of apgcodes.
    code: Option<usize>,
    /// Where the lines just passed start, if they may be a broken header or the first cells.
    suspect: Option<usize>,
    /// Where the last line that could be a board's row ends.
    row_end: Option<usize>,
}

impl Preface {
    /// Takes the line from `start` to `end`. Returns false if it shows the file to be a board.
    fn take(&mut self, line: &str, start: usize, end: usize) -> bool {
        let word = line.split(is_blank).next().unwrap_or_default();
        let is_broken_code = word.contains('_') && word.contains(|it: char| it.is_ascii_digit());
        if is_broken_code || (apgcode::holds_code(line.as_bytes()) && !is_remark(line)) {
            self.code.get_or_insert(start);
        } else if is_cells(line) && (self.suspect.is_some() || line != "!") {
            self.runs.get_or_insert(self.suspect.unwrap_or(start));
        } else if may_be_cells_or_header(line) {
            self.suspect.get_or_insert(start);
        } else if self.runs.is_none() && !is_free_text(line) {
            // One line with no word may be a number or an ornament, but two together are a board.
            let is_second_row = self.row_end.replace(end) == Some(start);
            return !is_second_row && !line.starts_with(['!', '[', '{']);
        } else {
            self.suspect = None;
        }
        true
    }
}

/// Whether `line` starts with `tag`, and not with a longer word such as `#Lifespan`.
fn names_format(line: &str, tag: &str) -> bool {
    after(line, tag).is_some_and(|rest| {
        tag != "#Life" || rest.trim_start().starts_with(|it: char| it.is_ascii_digit())
    })
}

/// Looks for the next pattern from `from` bytes ahead, within the limit on comments.
pub(super) fn gap(source: &mut Source<'_>, from: usize, after: After) -> Result<Gap> {
    let most = text::allowance(source.limits());
    let mut search = Search::new(from, after);
    let (mut offset, mut is_line_start) = (from, true);
    loop {
        let bytes = line_at(source, offset)?;
        let stopped = Gap { end: offset, tables: search.tables, next: None, tags: search.tags };
        if bytes.is_empty() || (offset - from) as u64 > most {
            return Ok(stopped);
        }
        if is_line_start {
            let raw = text::from_bytes(bytes);
            let line = raw.trim_matches(is_blank);
            if let Some(kind) = search.kind_of(line) {
                return Ok(search.end_at(offset, kind));
            }
            if after == After::UnclosedCells && !line.is_empty() && !line.starts_with('#') {
                return Ok(stopped);
            }
            search.pass(&raw, offset, offset + bytes.len());
        }
        is_line_start = bytes.ends_with(b"\n");
        offset += bytes.len();
        if is_line_start && search.follows_blank {
            offset += blank_lines_at(source, offset)?;
        }
    }
}

/// What the lines of a gap have shown so far.
struct Search {
    after: After,
    from: usize,
    /// Where the last paragraph starts. It is the next pattern's heading, unless a `tagged` line comes before it.
    paragraph: usize,
    /// Whether a blank line parts that paragraph from the cells.
    is_paragraph_apart: bool,
    follows_blank: bool,
    /// The first line that gives a name, an author or a setting, which only a heading does.
    tagged: Option<usize>,
    /// Where the lines just passed start, if they may be a broken header or the first cells.
    suspect: Option<usize>,
    /// A LifeViewer script may hold runs, which are then no other pattern.
    in_script: bool,
    tables: Option<usize>,
    in_description: bool,
    tags: usize,
}

impl Search {
    fn new(from: usize, after: After) -> Self {
        Self {
            after,
            from,
            paragraph: from,
            is_paragraph_apart: false,
            follows_blank: false,
            tagged: None,
            suspect: None,
            in_script: false,
            tables: None,
            in_description: false,
            tags: 0,
        }
    }

    /// The kind of pattern that `line` starts, if it starts one.
    fn kind_of(&mut self, line: &str) -> Option<Kind> {
        if line.contains(['[', ']']) {
            let [opens, closes] = ["[[", "]]"].map(|bracket| line.rfind(bracket));
            self.in_script = opens > closes || (self.in_script && closes.is_none());
        }
        if line.is_empty() || self.in_description {
            return None;
        }
        if is_whole_header(past_tag(line)) {
            return Some(Kind::Header);
        }
        if self.after == After::Code && apgcode::is_code(line.as_bytes()) {
            return Some(Kind::Code);
        }
        if self.after == After::UnclosedCells || self.in_script {
            return None;
        }
        let is_in_list =
            self.after == After::Cells { is_headerless: true } && self.tables.is_none();
        if ["[M2]", "#Life 1.0", "#MCell", "!Name:"].iter().any(|it| after(line, it).is_some()) {
            Some(Kind::OtherFormat)
        } else if line.starts_with('#') {
            None
        } else if is_runs(line) || (is_in_list && is_listed_runs(line)) {
            Some(Kind::Runs)
        } else {
            (self.after == After::Code && !is_remark(line)).then_some(Kind::Code)
        }
    }

    /// Takes a line that starts no pattern. It lies from `start` to `end`.
    fn pass(&mut self, raw: &str, start: usize, end: usize) {
        let line = raw.trim_matches(is_blank);
        let is_beside_cells = start == self.from && matches!(self.after, After::Cells { .. });
        if line.is_empty() {
            self.follows_blank |= !is_beside_cells;
            if is_beside_cells {
                self.paragraph = end;
            }
            return;
        }
        if std::mem::take(&mut self.follows_blank) {
            (self.paragraph, self.is_paragraph_apart) = (start, true);
        }
        self.tags += tags_in(line);
        let line = past_tag(line);
        // Among apgcodes, as in a haul of apgsearch, the tag only names the rule.
        if self.after != After::Code && after(line, RULE).is_some() {
            self.tables.get_or_insert(start);
        }
        if self.tables.is_some() && line.starts_with('@') {
            self.in_description = !DATA_SECTIONS.iter().any(|it| line.starts_with(it));
        }
        let is_comment = line.starts_with('#');
        let is_suspect = !is_comment && !is_beside_cells && may_be_cells_or_header(line);
        self.suspect = is_suspect.then(|| self.suspect.unwrap_or(start));
        if self.tables.is_some() && !is_comment {
            (self.paragraph, self.tagged, self.suspect) = (end, None, None);
            self.is_paragraph_apart = false;
        } else if is_comment && is_tagged(line) {
            self.tagged.get_or_insert(start);
        } else if is_beside_cells && raw.starts_with('#') && !line.ends_with("]]") {
            // Files have been joined, and the first had no line end after its `!`.
            self.is_paragraph_apart = true;
        } else if !self.is_paragraph_apart {
            // A viewer's script usually follows its pattern.
            if is_beside_cells || self.in_script || line.ends_with("]]") {
                self.paragraph = end;
            }
        }
    }

    /// Divides the lines passed between the pattern before and the one that starts at `start`.
    fn end_at(&self, start: usize, kind: Kind) -> Gap {
        let start = self.suspect.filter(|_| kind == Kind::Runs).unwrap_or(start);
        let touches_cells = !self.is_paragraph_apart;
        let end = match self.tagged {
            // A comment among apgcodes may give the rule of those below it, and never of the one above.
            _ if self.after == After::Code => self.from,
            // Comments straight below the cells stay with them, if a name or a blank line ends them.
            Some(tagged) if touches_cells => tagged,
            None if touches_cells && self.follows_blank => start,
            tagged => tagged.unwrap_or(start).min(self.paragraph),
        };
        let end = end.min(start);
        let next = Start { kind, heading: start - end, is_ordinary_file: false };
        Gap { end, tables: self.tables, next: Some(next), tags: self.tags }
    }
}

/// Whether a `#` line gives a name, an author, a rule, a position or a generation.
fn is_tagged(line: &str) -> bool {
    let line = Line { raw: line.into(), start: Place::START };
    let tag = line.setting().unwrap_or_default().0;
    ["N", "O", "R", "P", "CXRLE"].iter().any(|known| known.eq_ignore_ascii_case(tag))
}

/// Whether `line` gives both `x =` and `y =`, as a sentence that starts with `x = 5` does not.
pub(super) fn is_whole_header(line: &str) -> bool {
    let gives_y = |before: &str| before.trim_end_matches(is_blank).ends_with(['y', 'Y']);
    line.starts_with(['x', 'X'])
        && is_header(line.as_bytes())
        && line.match_indices('=').any(|(at, _)| gives_y(&line[..at]))
}

/// Whether `line` is runs with no header.
pub(super) fn is_runs(line: &str) -> bool {
    let runs = line.split('!').next().unwrap_or_default();
    let is_run = |it: char| it.is_ascii_digit() || matches!(it, 'b' | 'o' | '.' | '$' | 'A'..='X');
    // A word in capitals, a year or a price has only such characters too.
    let has_cells = runs.contains('o') || (runs.contains('$') && runs.contains(char::is_uppercase));
    runs.chars().all(is_run) && has_cells && line.contains(['$', '!'])
}

/// Whether `line` is meant as a whole pattern, in a list of runs with no headers. It may be empty or broken.
fn is_listed_runs(line: &str) -> bool {
    let Some((runs, _)) = line.split_once('!') else { return false };
    line == "!" || resembles_runs(runs) || is_row_of_states(runs)
}

/// Whether `line` ends a row or all of the cells, and is no title that happens to have a `$` or a `!`.
fn is_cells(line: &str) -> bool {
    is_runs(line) || is_listed_runs(line) || (line.contains('$') && resembles_runs(line))
}

/// Whether `line` has a `!` after what may be runs, under a rule that `has_states` or under one that has two.
fn closes_cells(line: &str, has_states: bool) -> bool {
    let is_run = |it: char| it.is_ascii_digit() || is_blank(it) || "bo.$Axy".contains(it);
    line.split_once('!').is_some_and(|(runs, _)| {
        has_states || (runs.chars().all(is_run) && !runs.ends_with(char::is_numeric))
    })
}

/// Whether `text` is runs such as `2.3A`, and no word in capitals.
fn is_row_of_states(text: &str) -> bool {
    let states = text.bytes().filter(|byte| matches!(byte, b'A'..=b'X')).count();
    let others = text.bytes().filter(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    states + others == text.len()
        && text.ends_with(char::is_uppercase)
        && (others > 0 || states == 1)
}

/// Whether `text` is runs, but perhaps for blanks or for a few stray characters.
fn resembles_runs(text: &str) -> bool {
    let count = |is_counted: fn(&char) -> bool| text.chars().filter(is_counted).count();
    let (letters, marks) =
        (count(|it| matches!(it, 'b' | 'o')), count(|it| matches!(it, '0'..='9' | '$')));
    let (signs, blanks) = (count(|&it| !is_blank(it)), count(|&it| is_blank(it)));
    let may_have_strays = marks > 0 && blanks == 0 && 3 * (letters + marks) >= 2 * signs;
    letters > 0 && (letters + marks == signs || may_have_strays)
}

/// Whether cells that follow `line` would be misread if it were taken for a comment.
fn may_be_cells_or_header(line: &str) -> bool {
    (line.contains('=') && line.contains(char::is_alphanumeric)) || resembles_runs(line)
}

/// Whether `line` is a comment in a list of apgcodes, though it has no `#`.
fn is_remark(line: &str) -> bool {
    line.starts_with(['!', ';', '/'])
        || line.ends_with(':')
        || is_empty_row(line)
        || is_tag(line)
        || after(line, RULE).is_some()
}

fn is_empty_row(line: &str) -> bool {
    line.chars().all(|it| matches!(it, ',' | ';' | '"') || is_blank(it))
}

/// Whether `line` has a word, or is an underline, a code tag or a table's empty row, and so is no part of a board.
fn is_free_text(line: &str) -> bool {
    let has_word = line.contains(|it: char| it.is_alphabetic() && !"oOxX".contains(it));
    let is_underline = line.len() > 2 && line.bytes().all(|byte| matches!(byte, b'-' | b'='));
    let is_array = line.starts_with(['[', '{']) && !line[1..].starts_with(char::is_alphabetic);
    is_tag(line)
        || ((has_word || is_underline || is_empty_row(line)) && !line.starts_with('!') && !is_array)
}
