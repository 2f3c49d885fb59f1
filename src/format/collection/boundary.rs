//! Finds where one pattern of a text ends and the next starts. It only looks ahead in the source,
//! and consumes nothing.
//!
//! ```text
//! #N Blinker           heading
//! x = 3, y = 1         first line
//! 3o!                  cells
//! Period 2.            gap, which belongs to the pattern above
//!
//! #N Block             heading of the next pattern
//! x = 2, y = 2
//! ```
//!
//! A pattern's *heading* is the comments above it. Its *first line* is an RLE header, RLE runs with
//! no header, an apgcode, or the line that names another format. A line that is clearly meant as
//! one of those counts even if it is broken, so that it gets an error and is not mistaken for a
//! comment. The *gap* is the comments and rule tables between a pattern's cells and the next
//! heading. *Free text* is a line of prose with no `#`, such as a title.
//!
//! *Runs* are the cells of an RLE, such as `3o`. An *apgcode* is a one-word encoding of a pattern,
//! such as `xq4_153`.
//!
//! Every offset here is in bytes from the source's current position.

use memchr::{memchr, memrchr};

use super::free_text::{after_code_tag, count_code_tags, is_code_tag};
use crate::base::Result;
use crate::base::text::{self, Line, Source, TextPosition, is_blank, strip_prefix_ignoring_case};
use crate::format::io::grid::DETECTION_WINDOW_BYTES;
use crate::format::rle::is_header;
use crate::format::{Format, apgcode, sniff};

/// The tag that starts a rule table.
pub(super) const RULE_TAG: &str = "@RULE";

/// The sections of a rule table that hold no free text. Any other section is a description. RLE in
/// a description is only an example, and is not one of the file's patterns.
const DATA_SECTIONS: [&str; 5] = ["@TABLE", "@TREE", "@COLORS", "@ICONS", "@NAMES"];

/// How the first lines of macrocell, Life 1.05 or 1.06, MCell and plaintext start.
const OTHER_FORMAT_PREFIXES: [&str; 4] = ["[M2]", "#Life 1.0", "#MCell", "!Name:"];

/// The most lines of free text that may come before the first pattern.
const MAX_PREFACE_LINES: usize = 100;

/// What the first line of a pattern is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FirstLineKind {
    /// An RLE header.
    Header,
    /// RLE runs with no header.
    Runs,
    Apgcode,
    /// A line such as `[M2]` or `#Life 1.06` that starts another format.
    OtherFormat,
}

/// How a pattern starts.
#[derive(Clone, Copy)]
pub(super) struct PatternStart {
    pub(super) kind: FirstLineKind,
    /// The length of the pattern's heading.
    pub(super) heading_bytes: usize,
    /// Whether the pattern starts the file with no free text above it, and so is read like a file
    /// of one pattern.
    pub(super) is_ordinary_file: bool,
}

/// What comes before a gap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GapAfter {
    /// The `!` that ends RLE cells. `is_headerless` is true if that pattern has no header.
    Cells { is_headerless: bool },
    /// A line of RLE cells that has no `!`.
    UnclosedCells,
    /// The line of an apgcode.
    Apgcode,
}

/// The text between the cells of a pattern and the heading of the next.
pub(super) struct PatternGap {
    /// The offset where the gap ends.
    pub(super) end: usize,
    /// The offset of the first rule table in the gap.
    pub(super) tables_start: Option<usize>,
    /// The pattern that starts at `end`. It is `None` if the file ends, or the search stopped
    /// before it found one.
    pub(super) next: Option<PatternStart>,
    /// The number of code tags, such as `[code]` and `[/code]`, between the two patterns.
    pub(super) code_tags: usize,
}

/// Returns the line that starts `offset` bytes ahead, with its line end. A line longer than
/// [`DETECTION_WINDOW_BYTES`] bytes is cut short.
pub(in crate::format) fn peek_line<'a>(
    source: &'a mut Source<'_>,
    offset: usize,
) -> Result<&'a [u8]> {
    let mut searched = offset;
    let end = loop {
        let bytes = source.peek(searched + 1)?;
        let bytes = &bytes[..bytes.len().min(offset + DETECTION_WINDOW_BYTES)];
        match memchr(b'\n', &bytes[searched..]) {
            Some(distance) => break searched + distance + 1,
            // The file has ended, or the line is too long.
            None if bytes.len() == searched => break searched,
            None => searched = bytes.len(),
        }
    };
    Ok(&source.peek(end)?[offset..end])
}

/// Returns the total length of the blank lines that start `offset` bytes ahead, as far as they are
/// buffered. Blank lines compress so well that a small file may have millions, so they are not
/// examined one by one.
fn blank_lines_at(source: &mut Source<'_>, offset: usize) -> Result<usize> {
    let bytes = &source.peek(offset + 1)?[offset..];
    let blanks = &bytes[..bytes.len() - bytes.trim_ascii_start().len()];
    Ok(memrchr(b'\n', blanks).map_or(0, |last| last + 1))
}

/// Finds how the first pattern starts. Returns `None` if the file is not RLE or apgcodes, and so
/// holds at most one pattern.
///
/// `is_multi_state` is true if the user gave a rule with more than two states, under which capital
/// letters may be cells.
pub(super) fn find_first_pattern(
    source: &mut Source<'_>,
    mut is_multi_state: bool,
) -> Result<Option<PatternStart>> {
    let mut offset = 0;
    let mut free_lines = 0;
    let at_top_of_file =
        |kind, heading_bytes| Some(PatternStart { kind, heading_bytes, is_ordinary_file: true });
    let in_list_or_text =
        |kind, heading_bytes| Some(PatternStart { kind, heading_bytes, is_ordinary_file: false });
    // A title such as `1.` or `LWSS` consists only of RLE characters. Such a first line counts as
    // runs, unless a header or an apgcode is found below it.
    let mut runs_or_title = None;
    let mut preface = Preface::default();
    while offset as u64 <= text::max_text_bytes(source.limits()) && free_lines <= MAX_PREFACE_LINES
    {
        offset += blank_lines_at(source, offset)?;
        let bytes = peek_line(source, offset)?;
        let length = bytes.len();
        let raw = text::from_bytes(bytes).into_owned();
        let line = raw.trim_matches(is_blank);
        if length == 0 || ["#Life", "#MCell"].iter().any(|tag| names_format(line, tag)) {
            break;
        }
        let line_start = offset;
        offset += length;
        if line.is_empty() || line.starts_with('#') {
            // A `#R` line may name a rule with more than two states, so assume that it does.
            is_multi_state |= strip_prefix_ignoring_case(line, "#R").is_some();
            continue;
        }
        // The first line that is not a comment usually determines the format.
        if free_lines == 0 {
            let indent_bytes = raw.len() - raw.trim_start_matches(is_blank).len();
            // Latin-1 text is longer once decoded, so `indent_bytes` may exceed `length`.
            let text_start = line_start + indent_bytes.min(length);
            let peek_bytes =
                if is_header(line.as_bytes()) { length } else { DETECTION_WINDOW_BYTES };
            let bytes = &source.peek(line_start + peek_bytes)?[text_start..];
            match sniff::format_of(&bytes[..bytes.len().min(DETECTION_WINDOW_BYTES)]) {
                Ok(Format::Rle) if is_header(line.as_bytes()) => {
                    return Ok(at_top_of_file(FirstLineKind::Header, line_start));
                }
                Ok(Format::Rle) => runs_or_title = at_top_of_file(FirstLineKind::Runs, line_start),
                Ok(Format::Apgcode) => {
                    return Ok(in_list_or_text(FirstLineKind::Apgcode, line_start));
                }
                Ok(Format::Plaintext) if line != "!" && is_listed_runs(line) => {
                    return Ok(at_top_of_file(FirstLineKind::Runs, line_start));
                }
                // The line may be a title, so keep searching.
                Ok(Format::Plaintext) => {}
                _ => break,
            }
        }
        // More cells follow, so the first line was runs and not a title.
        if runs_or_title.is_some() && (is_cells(line) || closes_cells(line, is_multi_state)) {
            break;
        }
        // A header or an apgcode below free text starts the first pattern, unless a headerless or
        // broken pattern came before it.
        let found = if is_full_header(after_code_tag(line)) {
            match preface.runs_start {
                Some(runs_start) => Some((FirstLineKind::Runs, runs_start)),
                None => Some((FirstLineKind::Header, line_start)),
            }
        } else if apgcode::is_code(line.as_bytes()) {
            let code_start = preface.broken_code_start.unwrap_or(line_start);
            match preface.runs_start {
                Some(runs_start) if runs_start < code_start => {
                    Some((FirstLineKind::Runs, runs_start))
                }
                _ => Some((FirstLineKind::Apgcode, code_start)),
            }
        } else {
            None
        };
        if let Some((kind, heading_bytes)) = found {
            return Ok(in_list_or_text(kind, heading_bytes));
        }
        if !preface.add_line(line, line_start, offset) {
            break;
        }
        free_lines += 1;
    }
    Ok(runs_or_title)
}

/// What has been seen in the free text above the first RLE header or apgcode. All fields are
/// offsets.
#[derive(Default)]
struct Preface {
    /// The start of the first RLE whose header is missing or broken.
    runs_start: Option<usize>,
    /// The start of the first line that would be a broken entry in a list of apgcodes.
    broken_code_start: Option<usize>,
    /// The start of the most recent lines, if they may be a broken header or the first cells of a
    /// pattern.
    maybe_pattern_start: Option<usize>,
    /// The end of the last line that could be a row of a picture or a grid.
    row_end: Option<usize>,
}

impl Preface {
    /// Records `line`, which lies from `start` to `end`. Returns false if it shows that the file is
    /// a picture, a grid or an array.
    fn add_line(&mut self, line: &str, start: usize, end: usize) -> bool {
        let word = line.split(is_blank).next().unwrap_or_default();
        let is_broken_code =
            word.contains('_') && word.contains(|character: char| character.is_ascii_digit());
        if is_broken_code || (apgcode::holds_code(line.as_bytes()) && !is_remark(line)) {
            self.broken_code_start.get_or_insert(start);
        } else if is_cells(line) && (self.maybe_pattern_start.is_some() || line != "!") {
            // A lone `!` counts here only if it ends earlier cells, since it may be an empty
            // comment.
            self.runs_start.get_or_insert(self.maybe_pattern_start.unwrap_or(start));
        } else if may_be_cells_or_header(line) {
            self.maybe_pattern_start.get_or_insert(start);
        } else if self.runs_start.is_none() && !is_free_text(line) {
            // One line with no word may be a number or a decoration, but two together are rows of
            // cells.
            let is_second_row = self.row_end.replace(end) == Some(start);
            // A `!` starts a plaintext comment, and a bracket starts an array.
            return !is_second_row && !line.starts_with(['!', '[', '{']);
        } else {
            self.maybe_pattern_start = None;
        }
        true
    }
}

/// Returns whether `line` starts with the format name `tag`. A version must follow `#Life`, so that
/// a comment such as `#Lifespan` does not count.
fn names_format(line: &str, tag: &str) -> bool {
    strip_prefix_ignoring_case(line, tag).is_some_and(|rest| {
        tag != "#Life"
            || rest.trim_start().starts_with(|character: char| character.is_ascii_digit())
    })
}

/// Scans the gap that starts `from` bytes ahead, up to the next pattern. It stops early if the gap
/// is longer than [`text::max_text_bytes`]. If the gap follows cells that have no `!`, it also
/// stops at any line that is neither blank nor a comment.
pub(super) fn scan_gap(
    source: &mut Source<'_>,
    from: usize,
    after: GapAfter,
) -> Result<PatternGap> {
    let max_bytes = text::max_text_bytes(source.limits());
    let mut scanner = GapScanner::new(from, after);
    let mut offset = from;
    // This is false while the rest of a line that `peek_line` cut short is skipped.
    let mut is_line_start = true;
    loop {
        let bytes = peek_line(source, offset)?;
        let stopped = PatternGap {
            end: offset,
            tables_start: scanner.tables_start,
            next: None,
            code_tags: scanner.code_tags,
        };
        if bytes.is_empty() || (offset - from) as u64 > max_bytes {
            return Ok(stopped);
        }
        if is_line_start {
            let raw = text::from_bytes(bytes);
            let line = raw.trim_matches(is_blank);
            if let Some(kind) = scanner.pattern_started_by(line) {
                return Ok(scanner.finish(offset, kind));
            }
            if after == GapAfter::UnclosedCells && !line.is_empty() && !line.starts_with('#') {
                return Ok(stopped);
            }
            scanner.add_line(&raw, offset, offset + bytes.len());
        }
        is_line_start = bytes.ends_with(b"\n");
        offset += bytes.len();
        if is_line_start && scanner.follows_blank {
            offset += blank_lines_at(source, offset)?;
        }
    }
}

/// What has been seen in the lines between two patterns. From this, `finish` decides which lines
/// are the gap and which are the next pattern's heading.
struct GapScanner {
    after: GapAfter,
    /// The offset where the gap starts.
    from: usize,
    /// The start of the last paragraph. The next pattern's heading starts here, unless
    /// `first_heading_tag` is earlier.
    paragraph_start: usize,
    /// Whether that paragraph is separated from the previous pattern, usually by a blank line.
    paragraph_is_detached: bool,
    /// Whether the last line was blank.
    follows_blank: bool,
    /// The start of the first line that gives a name, an author or a setting, which only a heading
    /// does.
    first_heading_tag: Option<usize>,
    /// The start of the most recent lines, if they may be a broken header or the first cells of a
    /// pattern.
    maybe_pattern_start: Option<usize>,
    /// Whether the scan is inside a LifeViewer script (`[[ ... ]]`), where runs do not start a
    /// pattern.
    in_script: bool,
    /// The start of the first rule table.
    tables_start: Option<usize>,
    /// Whether the scan is inside the description of a rule table, where nothing starts a pattern.
    in_description: bool,
    /// The number of code tags so far.
    code_tags: usize,
}

impl GapScanner {
    fn new(from: usize, after: GapAfter) -> Self {
        Self {
            after,
            from,
            paragraph_start: from,
            paragraph_is_detached: false,
            follows_blank: false,
            first_heading_tag: None,
            maybe_pattern_start: None,
            in_script: false,
            tables_start: None,
            in_description: false,
            code_tags: 0,
        }
    }

    /// Returns the kind of pattern that `line` starts, if it starts one. It also updates
    /// `in_script`.
    fn pattern_started_by(&mut self, line: &str) -> Option<FirstLineKind> {
        if line.contains(['[', ']']) {
            let [last_open, last_close] = ["[[", "]]"].map(|bracket| line.rfind(bracket));
            // `None` compares as less than any offset, so this is true if the last bracket seen is
            // `[[`.
            self.in_script = last_open > last_close || (self.in_script && last_close.is_none());
        }
        if line.is_empty() || self.in_description {
            return None;
        }
        if is_full_header(after_code_tag(line)) {
            return Some(FirstLineKind::Header);
        }
        if self.after == GapAfter::Apgcode && apgcode::is_code(line.as_bytes()) {
            return Some(FirstLineKind::Apgcode);
        }
        if self.after == GapAfter::UnclosedCells || self.in_script {
            return None;
        }
        let is_in_list =
            self.after == GapAfter::Cells { is_headerless: true } && self.tables_start.is_none();
        if OTHER_FORMAT_PREFIXES
            .iter()
            .any(|prefix| strip_prefix_ignoring_case(line, prefix).is_some())
        {
            Some(FirstLineKind::OtherFormat)
        } else if line.starts_with('#') {
            None
        } else if is_runs(line) || (is_in_list && is_listed_runs(line)) {
            Some(FirstLineKind::Runs)
        } else {
            // In a list of apgcodes, any other line that is not a comment is a broken entry.
            (self.after == GapAfter::Apgcode && !is_remark(line)).then_some(FirstLineKind::Apgcode)
        }
    }

    /// Records a line that starts no pattern. It lies from `start` to `end`.
    fn add_line(&mut self, raw: &str, start: usize, end: usize) {
        let line = raw.trim_matches(is_blank);
        // The first line of a gap after RLE is the rest of the line that has the `!`.
        let is_on_last_cell_line =
            start == self.from && matches!(self.after, GapAfter::Cells { .. });
        if line.is_empty() {
            self.follows_blank |= !is_on_last_cell_line;
            if is_on_last_cell_line {
                self.paragraph_start = end;
            }
            return;
        }
        if std::mem::take(&mut self.follows_blank) {
            self.paragraph_start = start;
            self.paragraph_is_detached = true;
        }
        self.code_tags += count_code_tags(line);
        let line = after_code_tag(line);
        // Among apgcodes, as in the results of apgsearch, `@RULE` only names the rule and
        // starts no table.
        if self.after != GapAfter::Apgcode && strip_prefix_ignoring_case(line, RULE_TAG).is_some() {
            self.tables_start.get_or_insert(start);
        }
        if self.tables_start.is_some() && line.starts_with('@') {
            self.in_description = !DATA_SECTIONS.iter().any(|section| line.starts_with(section));
        }
        let is_comment = line.starts_with('#');
        let may_start_pattern =
            !is_comment && !is_on_last_cell_line && may_be_cells_or_header(line);
        self.maybe_pattern_start =
            may_start_pattern.then(|| self.maybe_pattern_start.unwrap_or(start));
        if self.tables_start.is_some() && !is_comment {
            // This line is part of a rule table, so the next heading can start only after it.
            self.paragraph_start = end;
            self.first_heading_tag = None;
            self.maybe_pattern_start = None;
            self.paragraph_is_detached = false;
        } else if is_comment && has_heading_tag(line) {
            self.first_heading_tag.get_or_insert(start);
        } else if is_on_last_cell_line && raw.starts_with('#') && !line.ends_with("]]") {
            // Two files were concatenated, and the first had no line end after its `!`.
            self.paragraph_is_detached = true;
        } else if !self.paragraph_is_detached {
            // A remark after the `!`, or a LifeViewer script right below it, belongs to the pattern
            // above.
            if is_on_last_cell_line || self.in_script || line.ends_with("]]") {
                self.paragraph_start = end;
            }
        }
    }

    /// Divides the scanned lines between the previous pattern and the next, whose first line is of
    /// this `kind` and is at `start`.
    fn finish(&self, start: usize, kind: FirstLineKind) -> PatternGap {
        // If the next pattern is headerless runs, it includes the lines just above `start` that may
        // be a broken header or more cells.
        let start =
            self.maybe_pattern_start.filter(|_| kind == FirstLineKind::Runs).unwrap_or(start);
        let touches_cells = !self.paragraph_is_detached;
        let end = match self.first_heading_tag {
            // A comment among apgcodes may give the rule of those below it, and never of the one
            // above.
            _ if self.after == GapAfter::Apgcode => self.from,
            // Comments directly below the cells stay with them, if a heading tag or a blank line
            // ends those comments.
            Some(first_heading_tag) if touches_cells => first_heading_tag,
            None if touches_cells && self.follows_blank => start,
            // Otherwise the heading is the last paragraph, or starts at an earlier heading tag.
            first_heading_tag => first_heading_tag.unwrap_or(start).min(self.paragraph_start),
        };
        let end = end.min(start);
        let next = PatternStart { kind, heading_bytes: start - end, is_ordinary_file: false };
        PatternGap {
            end,
            tables_start: self.tables_start,
            next: Some(next),
            code_tags: self.code_tags,
        }
    }
}

/// Returns whether a `#` line gives a name, an author, a rule or a position, or is a `#CXRLE` line.
fn has_heading_tag(line: &str) -> bool {
    let line = Line { raw: line.into(), start: TextPosition::START };
    let (tag, _) = line.setting().unwrap_or_default();
    ["N", "O", "R", "P", "CXRLE"].iter().any(|known| known.eq_ignore_ascii_case(tag))
}

/// Returns whether `line` is an RLE header with both `x =` and `y =`. This excludes a sentence that
/// merely starts with `x = 5`.
pub(super) fn is_full_header(line: &str) -> bool {
    let gives_y = |before: &str| before.trim_end_matches(is_blank).ends_with(['y', 'Y']);
    line.starts_with(['x', 'X'])
        && is_header(line.as_bytes())
        && line.match_indices('=').any(|(at, _)| gives_y(&line[..at]))
}

/// Returns whether `line` is well-formed two-state or multi-state RLE runs that end a row or the
/// pattern.
pub(super) fn is_runs(line: &str) -> bool {
    let runs = line.split('!').next().unwrap_or_default();
    let is_run = |character: char| {
        character.is_ascii_digit() || matches!(character, 'b' | 'o' | '.' | '$' | 'A'..='X')
    };
    // A word in capitals, a year or a price also consists only of such characters.
    let has_cells = runs.contains('o') || (runs.contains('$') && runs.contains(char::is_uppercase));
    runs.chars().all(is_run) && has_cells && line.contains(['$', '!'])
}

/// Returns whether `line` is meant as a whole pattern in a list of headerless RLEs, one to a line.
/// The pattern may be empty or broken.
fn is_listed_runs(line: &str) -> bool {
    let Some((runs, _)) = line.split_once('!') else { return false };
    line == "!" || resembles_runs(runs) || is_row_of_states(runs)
}

/// Returns whether `line` is RLE cells that end a row or the pattern, and not a title that happens
/// to have a `$` or a `!`.
fn is_cells(line: &str) -> bool {
    is_runs(line) || is_listed_runs(line) || (line.contains('$') && resembles_runs(line))
}

/// Returns whether `line` has a `!` after text that may be runs. Under a rule with more than two
/// states (`is_multi_state`), any text counts as runs.
fn closes_cells(line: &str, is_multi_state: bool) -> bool {
    // Besides `o`, some two-state files use `A`, `x` or `y` for a live cell.
    let is_run = |character: char| {
        character.is_ascii_digit() || is_blank(character) || "bo.$Axy".contains(character)
    };
    line.split_once('!').is_some_and(|(runs, _)| {
        // Runs never end in a count, so text such as `2024!` is not runs.
        is_multi_state || (runs.chars().all(is_run) && !runs.ends_with(char::is_numeric))
    })
}

/// Returns whether `text` is multi-state runs such as `2.3A`, and not a word in capitals.
fn is_row_of_states(text: &str) -> bool {
    let state_letters = text.bytes().filter(|byte| matches!(byte, b'A'..=b'X')).count();
    let digits_and_dots = text.bytes().filter(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    state_letters + digits_and_dots == text.len()
        && text.ends_with(char::is_uppercase)
        && (digits_and_dots > 0 || state_letters == 1)
}

/// Returns whether `text` is two-state runs once its blanks are removed, or has no blanks and is at
/// least two-thirds RLE characters.
fn resembles_runs(text: &str) -> bool {
    let count = |is_counted: fn(&char) -> bool| text.chars().filter(is_counted).count();
    let letters = count(|character| matches!(character, 'b' | 'o'));
    let digits_and_row_ends = count(|character| matches!(character, '0'..='9' | '$'));
    let non_blanks = count(|&character| !is_blank(character));
    let blanks = count(|&character| is_blank(character));
    let run_characters = letters + digits_and_row_ends;
    let is_mostly_runs =
        digits_and_row_ends > 0 && blanks == 0 && 3 * run_characters >= 2 * non_blanks;
    letters > 0 && (run_characters == non_blanks || is_mostly_runs)
}

/// Returns whether `line` may be a broken header or a line of cells. If it were mistaken for a
/// comment, the cells after it would be misread.
fn may_be_cells_or_header(line: &str) -> bool {
    (line.contains('=') && line.contains(char::is_alphanumeric)) || resembles_runs(line)
}

/// Returns whether `line` counts as a comment in a list of apgcodes, though it has no `#`.
fn is_remark(line: &str) -> bool {
    line.starts_with(['!', ';', '/'])
        || line.ends_with(':')
        || is_empty_row(line)
        || is_code_tag(line)
        || strip_prefix_ignoring_case(line, RULE_TAG).is_some()
}

/// Returns whether `line` is a CSV row with only empty fields.
fn is_empty_row(line: &str) -> bool {
    line.chars().all(|character| matches!(character, ',' | ';' | '"') || is_blank(character))
}

/// Returns whether `line` cannot be a row of a picture or a grid, because it has a word or is an
/// underline, a code tag or an empty CSV row. A `!` comment and the start of an array do not count.
fn is_free_text(line: &str) -> bool {
    // The letters `o` and `x` may be cells.
    let has_word =
        line.contains(|character: char| character.is_alphabetic() && !"oOxX".contains(character));
    let is_underline = line.len() > 2 && line.bytes().all(|byte| matches!(byte, b'-' | b'='));
    let is_array = line.starts_with(['[', '{']) && !line[1..].starts_with(char::is_alphabetic);
    is_code_tag(line)
        || ((has_word || is_underline || is_empty_row(line)) && !line.starts_with('!') && !is_array)
}
