//! Finds the rows of an array, as JSON, Python, NumPy, MATLAB, Java, C++ and Rust write one.
//!
//! A row is what the innermost brackets hold. If they hold several rows, those are strings, or end in `;` or a line end.

use super::cells::mark_of;
use super::lines::is_quote;
use super::{Item, second_board};
use crate::base::Result;
use crate::base::text::{Lines, after, is_blank, malformed};

const OPENING: [char; 3] = ['[', '{', '('];
const CLOSING: [char; 3] = [']', '}', ')'];

/// No array has more brackets than this around a row, those of its calls included.
const MOST_DEPTH: usize = 8;

/// How each thing starts and ends that may stand between brackets and says nothing of the cells.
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

fn skip_filler(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_blank);
        let Some(&(start, end)) = FILLERS.iter().find(|it| text.starts_with(it.0)) else {
            return text;
        };
        let rest = &text[start.len()..];
        // The bracket after NumPy's `dtype` closes the call.
        let length = if end == ")" { 0 } else { end.len() };
        match rest.find(end) {
            Some(at) => text = &rest[at + length..],
            None if end == "\n" => text = &rest[rest.len()..],
            None => return text,
        }
    }
}

/// Where an array opens in the first line of `text`, after any label such as `char[][] board =`.
pub(super) fn start(text: &str) -> Option<usize> {
    let line =
        text.lines().next().filter(|line| !line.starts_with(|it: char| it.is_ascii_digit()))?;
    // A type, as in `board: [[u8; 3]; 3] =`, is no array.
    let label = line.split(['=', ',', '"', '\'']).next()?;
    let from = if line[label.len()..].starts_with('=') { label.len() + 1 } else { 0 };
    line[from..].match_indices(OPENING).map(|(at, _)| from + at).take(20).find(|&at| {
        let inside = skip_filler(&text[at + 1..]);
        let stands_alone = line[from..at].chars().all(is_blank);
        inside.starts_with(OPENING)
            || inside.starts_with(is_quote)
            || (stands_alone && (from == 0 || inside.starts_with(['0', '1'])))
    })
}

/// The bracket around the first row of the array that `text` starts with.
pub(super) fn first_row_bracket(mut text: &str) -> Option<char> {
    while skip_filler(&text[1..]).starts_with(OPENING) {
        text = skip_filler(&text[1..]);
    }
    text.chars().next()
}

/// Whether `text` starts with a brace that opens a JSON object, other than one around a board.
pub(crate) fn is_object(text: &str) -> bool {
    let Some(inside) = text.strip_prefix('{').map(skip_filler) else { return false };
    match inside.strip_prefix('"').map(|key| key.split_once('"')) {
        Some(Some((_, rest))) => !rest.trim_start().starts_with([',', '}']),
        _ => !inside.starts_with(['[', '{', '(', '\'', '“', '‘', '0', '1']),
    }
}

/// Gives `take` the rows of the array that `lines` start with, up to about `most_rows`, and any comments after it.
pub(super) fn walk<'a>(
    mut lines: Lines<'a>,
    most_rows: usize,
    take: &mut dyn FnMut(Item<'a>) -> Result<()>,
) -> Result<()> {
    let mut rest = lines.rest();
    // The brackets that will close those that are open.
    let mut awaited = Vec::new();
    let mut rows = 0;
    // The number of brackets around each row, and whether the list of rows has ended.
    let mut row_depth = None;
    let mut has_ended = false;
    while rest.starts_with(OPENING) || !awaited.is_empty() {
        let place = lines.skip_to(rest).start;
        let refuse = |cause: &str| Err(place.mark(malformed(cause)));
        let Some(bracket) = rest.chars().next() else {
            return refuse("the array is never closed: the file is cut off (truncated)");
        };
        let after_bracket = &rest[bracket.len_utf8()..];
        rest = skip_filler(after_bracket);
        let kind = OPENING.iter().position(|&it| it == bracket);
        let Some(kind) = kind.filter(|_| awaited.len() < MOST_DEPTH) else {
            if awaited.pop() != Some(bracket) {
                return refuse(&format!("unexpected character {bracket:?} in the array"));
            }
            has_ended |= row_depth > Some(awaited.len() + 1);
            // Where no bracket is around all the rows, only a blank line would part two boards.
            let passed = after_bracket[..after_bracket.len() - rest.len()].split_inclusive('\n');
            for blank in passed
                .skip(1)
                .filter(|it| awaited.is_empty() && it.trim_start_matches([' ', '\t']) == "\n")
            {
                take(Item::Blank(lines.skip_to(blank)))?;
            }
            continue;
        };
        awaited.push(CLOSING[kind]);
        let end = rest.find(|it| OPENING.contains(&it) || CLOSING.contains(&it));
        let (inside, next) = rest.split_at(end.unwrap_or(rest.len()));
        if !next.starts_with(CLOSING) {
            // These are not the innermost brackets, or the file is cut off.
            rest = if next.is_empty() { next } else { rest };
            continue;
        }
        rest = next;
        if has_ended || *row_depth.get_or_insert(awaited.len()) != awaited.len() {
            return Err(place.mark(second_board("the list of rows has ended")));
        }
        let is_alone = awaited.len() == 1 && !skip_filler(&rest[1..]).starts_with(OPENING);
        let several = several_rows(inside, is_alone, &mut lines)?;
        has_ended = several.is_some();
        match several {
            Some(_) if rows > 0 => return refuse("expected one mark for each cell of this row"),
            Some(several) => {
                several.take(most_rows).try_for_each(|row| take(Item::Row(lines.skip_to(row))))?;
            }
            None if inside.is_empty() || (is_alone && rows == 0 && bracket != '(') => {
                return refuse("this list has no rows of cells, so the board has no bounding box");
            }
            None if rows == most_rows => return Ok(()),
            None => take(Item::Row(lines.skip_to(inside.trim_end().trim_end_matches(','))))?,
        }
        rows += 1;
    }
    // A problem statement gives its output after its input, and that is kept as comments.
    lines.skip_to(skip_filler(rest.trim_start_matches([';', '.'])));
    for (index, line) in lines.filter(|line| !line.text().is_empty()).enumerate() {
        let starts = |word| after(line.text(), word).is_some();
        if (index == 0 && !starts("output")) || starts("input") {
            return Err(line.start.mark(second_board("more follows the array")));
        }
        take(Item::Comment(line))?;
    }
    Ok(())
}

/// The rows `inside` a pair of brackets, if they are strings or those of a MATLAB matrix. Otherwise it is one row.
fn several_rows<'a>(
    inside: &'a str,
    is_alone: bool,
    lines: &mut Lines<'a>,
) -> Result<Option<Box<dyn Iterator<Item = &'a str> + 'a>>> {
    // Each string, with what follows it.
    let next_string =
        |text: &'a str| skip_filler(text).strip_prefix(is_quote)?.split_once(is_quote);
    let strings = std::iter::successors(next_string(inside), move |(_, rest)| next_string(rest));
    if strings.clone().all(|(string, _)| mark_of(string).is_some()) {
        let has_lines = is_alone && inside.trim_end().contains('\n') && !inside.contains(',');
        let rows = inside.split([';', '\n']).map(str::trim).filter(|row| !row.is_empty());
        return Ok((inside.contains(';') || has_lines).then(|| Box::new(rows) as _));
    }
    match strings.clone().last().map(|(_, rest)| skip_filler(rest)) {
        None | Some("") => Ok(Some(Box::new(strings.map(|(string, _)| string)))),
        Some(stray) => Err(lines.skip_to(stray).start.mark(malformed("expected a row in quotes"))),
    }
}
