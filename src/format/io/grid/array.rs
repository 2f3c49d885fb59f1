//! Finds the rows of a grid that is written as an array literal of JSON, Python, NumPy, MATLAB,
//! Java, C++ or Rust.
//!
//! ```text
//! [[0, 1, 0], [0, 0, 1]]      Each innermost pair of brackets is a row.
//! [".O.", "..O"]              Each string is a row.
//! [0 1 0; 0 0 1]              Each row ends at a semicolon or a line end.
//! ```
//!
//! "Bracket" here means any of `[]`, `{}` and `()`. This file only finds the text of each row.
//! [`cells`](super::cells) parses it.

use super::cells::mark_of;
use super::lines::is_quote;
use super::{GridItem, second_board_error};
use crate::base::Result;
use crate::base::text::{LineIter, is_blank, malformed, strip_prefix_ignoring_case};

const OPENING: [char; 3] = ['[', '{', '('];
const CLOSING: [char; 3] = [']', '}', ')'];

/// The limit on nested brackets, including the parentheses of calls such as `np.array(…)`.
const MAX_DEPTH: usize = 8;

/// The most brackets in a file's first line that are tested for opening an array.
const MAX_TESTED_BRACKETS: usize = 20;

/// The start and end of each kind of *filler*: text between brackets that does not affect the
/// cells.
const FILLERS: [(&str, &str); 8] = [
    (",", ""),
    ("/*", "*/"),
    ("//", "\n"),
    ("# ", "\n"),
    ("vec!", ""),
    ("dtype", ")"),
    ("\"board\"", ":"),
    ("\"grid\"", ":"),
];

/// Returns `text` without its leading whitespace and [`FILLERS`].
fn skip_filler(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_blank);
        let Some(&(start, end)) = FILLERS.iter().find(|(start, _)| text.starts_with(start)) else {
            return text;
        };
        let rest = &text[start.len()..];
        // The parenthesis after NumPy's `dtype` closes the call, so it must not be skipped.
        let skipped_end_bytes = if end == ")" { 0 } else { end.len() };
        match rest.find(end) {
            Some(at) => text = &rest[at + skipped_end_bytes..],
            // A line comment may end with the file.
            None if end == "\n" => text = &rest[rest.len()..],
            None => return text,
        }
    }
}

/// Returns the byte offset of the bracket that opens an array in the first line of `text`, if one
/// does. A declaration such as `char[][] board =` may come first, but the line may not start with a
/// digit.
pub(super) fn start(text: &str) -> Option<usize> {
    let line =
        text.lines().next().filter(|line| !line.starts_with(|ch: char| ch.is_ascii_digit()))?;
    // Search only after the `=`, because a type may have brackets too, as in
    // `board: [[u8; 3]; 3] =`.
    let declaration = line.split(['=', ',', '"', '\'']).next()?;
    let is_assignment = line[declaration.len()..].starts_with('=');
    let from = if is_assignment { declaration.len() + 1 } else { 0 };
    let brackets = line[from..].match_indices(OPENING).map(|(at, _)| from + at);
    // A bracket opens the array if another bracket or a string follows it. So does a bracket that
    // starts the line, or that comes right after the `=` and is followed by 0 or 1.
    brackets.take(MAX_TESTED_BRACKETS).find(|&at| {
        let inside = skip_filler(&text[at + 1..]);
        let is_first_in_value = line[from..at].chars().all(is_blank);
        inside.starts_with(OPENING)
            || inside.starts_with(is_quote)
            || (is_first_in_value && (!is_assignment || inside.starts_with(['0', '1'])))
    })
}

/// Returns the innermost opening bracket of the first row of the array that `text` starts with.
pub(super) fn first_row_bracket(mut text: &str) -> Option<char> {
    while skip_filler(&text[1..]).starts_with(OPENING) {
        text = skip_filler(&text[1..]);
    }
    text.chars().next()
}

/// Returns whether `text` starts with a JSON object. A brace that opens an array, as in C++, does
/// not count, and neither does an object that wraps a board, as in `{"board": [[…]]}`.
pub(crate) fn is_object(text: &str) -> bool {
    let Some(inside) = text.strip_prefix('{').map(skip_filler) else { return false };
    match inside.strip_prefix('"').and_then(|string| string.split_once('"')) {
        // A string before a comma or the closing brace is a row, and not a key.
        Some((_, after_string)) => !after_string.trim_start().starts_with([',', '}']),
        None => !inside.starts_with(['[', '{', '(', '\'', '“', '‘', '0', '1']),
    }
}

/// Calls `visit` with each row of the array that `lines` starts with, and then with any lines after
/// the array as comments. Stops after about `max_rows` rows.
pub(super) fn walk<'a>(
    mut lines: LineIter<'a>,
    max_rows: usize,
    visit: &mut dyn FnMut(GridItem<'a>) -> Result<()>,
) -> Result<()> {
    let mut rest = lines.rest();
    // The stack of closing brackets that are expected.
    let mut closers = Vec::new();
    let mut rows = 0;
    // The nesting depth of the first row, which all rows must share.
    let mut row_depth = None;
    // Whether the list of rows has been closed. Any further row belongs to a second board.
    let mut has_ended = false;
    while rest.starts_with(OPENING) || !closers.is_empty() {
        let place = lines.skip_to(rest).start;
        let reject = |cause: &str| Err(place.attach_to(malformed(cause)));
        let Some(bracket) = rest.chars().next() else {
            return reject("the array is never closed: the file is cut off (truncated)");
        };
        let after_bracket = &rest[bracket.len_utf8()..];
        rest = skip_filler(after_bracket);
        let kind = OPENING.iter().position(|&opening| opening == bracket);
        let Some(kind) = kind.filter(|_| closers.len() < MAX_DEPTH) else {
            // No bracket can be opened here, so this must be the expected closing bracket.
            if closers.pop() != Some(bracket) {
                return reject(&format!("unexpected character {bracket:?} in the array"));
            }
            // Closing a row's own bracket leaves `row_depth - 1` brackets open. If fewer are open,
            // the list around the rows has closed.
            has_ended |= row_depth > Some(closers.len() + 1);
            // If no outer bracket encloses the rows, only a blank line can separate two boards, so
            // report blank lines.
            let skipped = &after_bracket[..after_bracket.len() - rest.len()];
            let later_lines = skipped.split_inclusive('\n').skip(1);
            for blank in later_lines
                .filter(|line| closers.is_empty() && line.trim_start_matches([' ', '\t']) == "\n")
            {
                visit(GridItem::Blank(lines.skip_to(blank)))?;
            }
            continue;
        };
        closers.push(CLOSING[kind]);
        let next_bracket = rest.find(|ch| OPENING.contains(&ch) || CLOSING.contains(&ch));
        let (inside, next) = rest.split_at(next_bracket.unwrap_or(rest.len()));
        if !next.starts_with(CLOSING) {
            // These are not the innermost brackets, or the file is cut off. In the second case,
            // skip to its end, so that the error is reported there.
            if next.is_empty() {
                rest = next;
            }
            continue;
        }
        rest = next;
        if has_ended || *row_depth.get_or_insert(closers.len()) != closers.len() {
            return Err(place.attach_to(second_board_error("the list of rows has ended")));
        }
        // Whether these brackets are outermost, with no other pair after them.
        let is_alone = closers.len() == 1 && !skip_filler(&rest[1..]).starts_with(OPENING);
        let inner_rows = split_rows(inside, is_alone, &mut lines)?;
        // Brackets that hold several rows must hold the whole board.
        has_ended = inner_rows.is_some();
        match inner_rows {
            Some(_) if rows > 0 => return reject("expected one mark for each cell of this row"),
            Some(inner_rows) => {
                for row in inner_rows.take(max_rows) {
                    visit(GridItem::Row(lines.skip_to(row)))?;
                }
            }
            // A lone flat list such as `[0, 1, 0]` is rejected. Parentheses are exempt, because
            // `(1, 2)` may be the coordinates of one cell.
            None if inside.is_empty() || (is_alone && rows == 0 && bracket != '(') => {
                return reject("this list has no rows of cells, so the board has no bounding box");
            }
            None if rows == max_rows => return Ok(()),
            None => visit(GridItem::Row(lines.skip_to(inside.trim_end().trim_end_matches(','))))?,
        }
        rows += 1;
    }
    // A programming exercise may follow its input with an `Output` section, which is kept as
    // comments. Any other text, or another `Input` section, suggests a second board.
    lines.skip_to(skip_filler(rest.trim_start_matches([';', '.'])));
    for (index, line) in lines.filter(|line| !line.text().is_empty()).enumerate() {
        let starts = |word| strip_prefix_ignoring_case(line.text(), word).is_some();
        if (index == 0 && !starts("output")) || starts("input") {
            return Err(line.start.attach_to(second_board_error("more text follows the array")));
        }
        visit(GridItem::Comment(line))?;
    }
    Ok(())
}

/// Splits the text `inside` an innermost pair of brackets into rows, if it is a list of strings or
/// a MATLAB matrix. Returns `None` if it is a single row.
///
/// `is_alone` means that these are the array's only brackets. Line ends can separate rows only
/// then.
fn split_rows<'a>(
    inside: &'a str,
    is_alone: bool,
    lines: &mut LineIter<'a>,
) -> Result<Option<Box<dyn Iterator<Item = &'a str> + 'a>>> {
    // Splits off the next quoted string, and returns it with the text after it.
    let next_string =
        |text: &'a str| skip_filler(text).strip_prefix(is_quote)?.split_once(is_quote);
    let strings = std::iter::successors(next_string(inside), move |(_, rest)| next_string(rest));
    // If there are no strings, or each is a single cell, then strings are not rows.
    if strings.clone().all(|(string, _)| mark_of(string).is_some()) {
        let has_lines = is_alone && inside.trim_end().contains('\n') && !inside.contains(',');
        let rows = inside.split([';', '\n']).map(str::trim).filter(|row| !row.is_empty());
        return Ok((inside.contains(';') || has_lines).then(|| Box::new(rows) as _));
    }
    let after_last_string = strings.clone().last().map(|(_, rest)| skip_filler(rest));
    match after_last_string {
        None | Some("") => Ok(Some(Box::new(strings.map(|(string, _)| string)))),
        Some(stray) => {
            Err(lines.skip_to(stray).start.attach_to(malformed("expected a row in quotes")))
        }
    }
}
