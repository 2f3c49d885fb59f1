//! Heuristics that classify a line of a text grid as a comment, a title or a row.
//!
//! The same characters can serve several purposes: `#` starts a comment but also draws live cells,
//! and `-----` may underline a title or be a row of dead cells. To avoid losing cells silently, a
//! doubtful line is read as a row or rejected as ambiguous.
//!
//! A *mark* is the character of one cell, a *title* is a line of plain text above the rows, and a
//! *picture* is a grid that is drawn with one character per cell. The [parent module](super) has
//! examples.

use fxhash::FxHashSet;

use super::cells::mark_of;
use super::{DEAD_MARKS, DETECTION_WINDOW_BYTES, TextGrid};
use crate::base::text::{Line, is_blank, quoted, strip_prefix_ignoring_case};
use crate::base::{Error, Result};

/// The most words of a title that [`check_title`] replaces with `?`. Each replacement copies the
/// title.
const MAX_HIDDEN_WORDS: usize = 100;

pub(super) fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '‘' | '’' | '“' | '”')
}

/// Returns whether `character` is a *gap*, which may appear between marks: whitespace, a quote, a
/// comma or a semicolon.
pub(crate) fn is_gap(character: char) -> bool {
    is_blank(character) || is_quote(character) || matches!(character, ',' | ';')
}

/// Returns whether `character` can appear in a picture whose live cells are `#`.
fn is_in_hash_picture(character: char) -> bool {
    character == '#' || DEAD_MARKS.contains(&character) || is_gap(character)
}

/// Returns the runs of letters in `line` that look like words rather than marks.
///
/// A run is a word if it is capitalized, like `Box`: a capital that is not a mark, followed by at
/// least two bytes of small letters. It is also a word if at least half of its letters are not
/// marks, and those letters are not all the same. `true` and `false` are never words.
fn words(line: &str, is_mark: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    line.split(|ch: char| !ch.is_alphabetic()).filter(move |run| {
        let non_marks = || run.chars().filter(|&ch| !is_mark(ch));
        let is_value = run.eq_ignore_ascii_case("true") || run.eq_ignore_ascii_case("false");
        let after_capital = run.strip_prefix(|ch: char| ch.is_uppercase() && !is_mark(ch));
        let is_capitalized = after_capital
            .is_some_and(|rest| rest.len() > 1 && rest.chars().all(char::is_lowercase));
        let is_varied = non_marks().min() != non_marks().max();
        !is_value
            && (is_capitalized || (is_varied && 2 * non_marks().count() >= run.chars().count()))
    })
}

/// Returns whether `line` is a comment: it starts with `!`, `//` or `#`, and is not a row of a
/// picture drawn with `#`.
///
/// A line need only be mostly `#` and dead marks to count as a row, so that a row with a typo is
/// not skipped as a comment.
pub(crate) fn is_comment(line: &str) -> bool {
    let Some(rest) = line.strip_prefix('#') else {
        return line.starts_with('!') || line.starts_with("//");
    };
    let non_gaps = || line.chars().filter(|&ch| !is_gap(ch));
    let is_mostly_drawn =
        || 2 * non_gaps().filter(|&ch| is_in_hash_picture(ch)).count() > non_gaps().count();
    match rest.split_once(is_blank) {
        // A line with no whitespace, such as `#Glider`, is a comment unless it looks like a row: it
        // ends with `#`, is mostly `#` and dead marks, or has only common marks after the `#`.
        None => {
            !line.ends_with('#')
                && !is_mostly_drawn()
                && !rest.chars().all(|ch| "OoXx*01.".contains(ch))
        }
        // `#C`, `#c`, `#D` and `#P` are common comment tags.
        Some(("C" | "c" | "D" | "P", _)) => true,
        // The line is `#`, whitespace and a single word.
        Some(("", word)) if word.len() > 1 && !word.contains([' ', '\t', '#']) => true,
        // Any other line is a comment if it does not look like a row, or has a word. No letter
        // counts as a mark here.
        _ => words(line, |_| false).next().is_some() || !is_mostly_drawn(),
    }
}

/// Returns whether `comment` gives the name of a pattern, as `#N Glider` and `!Name: Glider` do.
pub(crate) fn is_name(comment: &str) -> bool {
    comment.starts_with("#N ")
        || strip_prefix_ignoring_case(comment.trim_start_matches(['!', '#', '/', ' ']), "Name:")
            .is_some()
}

/// Returns whether `line` is a row that only looks like a comment, because its first cell is a
/// spreadsheet error such as `#N/A`.
pub(crate) fn is_error_cell(line: &str) -> bool {
    const ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"];
    line.split_once([',', ';', '\t'])
        .is_some_and(|(cell, rest)| ERRORS.contains(&cell) && !rest.contains(char::is_lowercase))
}

/// Returns the nonblank lines in the first [`DETECTION_WINDOW_BYTES`] bytes of `text`, trimmed.
fn first_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    // Cut the text between two characters. Offset 0 is such a place, so the search cannot fail.
    let end = (0..=DETECTION_WINDOW_BYTES.min(text.len()))
        .rfind(|&end| text.is_char_boundary(end))
        .unwrap_or(0);
    text[..end].lines().map(|line| line.trim_matches(is_blank)).filter(|line| !line.is_empty())
}

/// Returns whether the first line of `text`, such as `#####`, is the first row of a board rather
/// than a banner around comments.
pub(crate) fn starts_row(text: &str, is_mark: &dyn Fn(char) -> bool) -> bool {
    let lines = first_lines(text);
    let first = lines.clone().next().unwrap_or_default();
    let is_as_wide = |row: &str| row.chars().count() == first.chars().count();
    // Examine the leading lines that could be comments or rows drawn with `#`.
    let is_comment_or_hash_row = |line: &&str| {
        line.starts_with('#') || is_comment(line) || line.chars().all(is_in_hash_picture)
    };
    let (comments, rows): (Vec<_>, Vec<_>) =
        lines.clone().take_while(is_comment_or_hash_row).partition(|line| is_comment(line));
    // A first line of only `#` is a banner if a comment comes right after it. But if the next row
    // is just as wide, the later tests decide. That row is `rows[1]`, because the first line is
    // `rows[0]`.
    let is_banner =
        first.chars().all(|ch| ch == '#') && !rows.get(1).is_some_and(|row| is_as_wide(row));
    if is_banner && lines.clone().nth(1).is_some_and(is_comment) {
        return false;
    }
    match lines.clone().find(|line| !is_comment_or_hash_row(line)) {
        // A `#` in a row that starts with a dead cell shows that the board is drawn with `#`.
        _ if rows.iter().any(|row| row.contains('#') && !row.starts_with('#')) => true,
        // No other kind of line follows, so the majority decides.
        None => rows.iter().filter(|row| row.len() > 1).count() > comments.len(),
        // A board in other marks follows. If the first line resembles its rows, treat that line as
        // a row too, so that the file is rejected instead of losing a row.
        Some(row) => {
            row.chars().all(|ch| is_mark(ch) || is_gap(ch))
                && (is_as_wide(row) || first.contains('.'))
        }
    }
}

/// Returns whether `line` consists of the default column names that programs write: `V1,V2,V3` or
/// `A,B,C`.
pub(super) fn names_columns(line: &str, is_mark: &dyn Fn(char) -> bool) -> bool {
    let names = || line.split(is_gap).filter(|name| !name.is_empty());
    let is_numbered = |name: &str| {
        let number = name.strip_prefix(|ch: char| ch.is_alphabetic() && !is_mark(ch));
        number.is_some_and(|digits| digits.parse::<u32>().is_ok())
    };
    let is_lettered = |(name, letter): (&str, u8)| name.as_bytes().eq_ignore_ascii_case(&[letter]);
    names().all(is_numbered) || (names().count() > 1 && names().zip(b'a'..=b'z').all(is_lettered))
}

/// Returns whether `line` is a title: it contains a word, names columns, is a banner of `#`, or
/// underlines an earlier title. Fails if it could be either an underline or a row.
///
/// `rest` is the text from `line` to the end of the file.
pub(super) fn is_title(line: &Line<'_>, rest: &str, grid: &TextGrid<'_>) -> Result<bool> {
    let text = line.text();
    let first_char = text.chars().next().unwrap_or_default();
    if first_char == '#' && !starts_row(rest, grid.is_mark) {
        return Ok(true);
    }
    let is_repeated =
        "=~-_*#".contains(first_char) && text.len() > 2 && text.chars().all(|ch| ch == first_char);
    let Some(title) = grid.titles.last().filter(|_| is_repeated) else {
        return Ok(names_columns(text, grid.is_mark)
            || (first_char != '#' && words(text, grid.is_mark).next().is_some()));
    };
    // The line repeats one character, below a title. It is an underline if the later rows never use
    // that character, or if the character is a dead mark and the line is longer than every row.
    let mut rows = first_lines(rest).skip(1).filter(|later| !is_comment(later)).peekable();
    let is_longest = rows.peek().is_some()
        && text.len() > 3
        && rows.clone().all(|row| row.chars().count() < text.len());
    if rows.peek().is_some()
        && (!rows.any(|row| row.contains(first_char))
            || (is_longest && DEAD_MARKS.contains(&first_char)))
    {
        return Ok(true);
    }
    if is_longest || text.len() == title.text().chars().count() {
        let cause = "this line is ambiguous: it is either a row or an underline; put `# ` before \
                     the title, and remove any underline";
        return Err(line.error(text, cause));
    }
    Ok(false)
}

/// Splits `line` at each `separator`. If that is a space, splits at any whitespace character.
pub(super) fn split_at_separator(line: &str, separator: char) -> impl Iterator<Item = &str> {
    line.split(move |ch| ch == separator || (separator == ' ' && is_blank(ch)))
}

/// Returns the nonempty cells that `line` would have if it were a row.
fn cells_of(line: &str, separator: char) -> Vec<&str> {
    let cells = split_at_separator(line, separator);
    cells.map(|cell| cell.trim_matches(is_gap)).filter(|cell| !cell.is_empty()).collect()
}

/// Returns whether `line` could be read as exactly `width` cells, on a board that uses `separator`
/// and `marks`.
pub(super) fn is_shaped_like_row(
    line: &str,
    width: u64,
    separator: Option<char>,
    marks: &[char],
) -> bool {
    match separator {
        Some(separator) => {
            let cells = cells_of(line, separator);
            cells.len() as u64 == width && cells.iter().all(|cell| mark_of(cell).is_some())
        }
        None => {
            line.chars().count() as u64 == width
                && (marks.contains(&' ') || !line.contains(is_blank))
        }
    }
}

/// Fails if `title` could be a row of `width` cells or contains one, on a board that uses
/// `separator` and `marks`.
pub(super) fn check_title(
    title: &Line<'_>,
    width: u64,
    separator: Option<char>,
    marks: &[char],
) -> Result<()> {
    let text = title.text();
    let is_row = match separator {
        // Real column names are longer than one mark, and are all different.
        Some(separator) => {
            let cells = cells_of(text, separator);
            let single_marks = cells.iter().filter(|cell| mark_of(cell).is_some()).count();
            let has_repeats = FxHashSet::from_iter(&cells).len() < cells.len();
            cells.len() as u64 == width
                && (2 * single_marks > cells.len()
                    || has_repeats
                    || (single_marks > 0 && separator != ' '))
        }
        // A title such as `Glider` or `Level 1` is not a row, even if it has the same length as
        // one.
        None => {
            let lowercase = text.to_lowercase();
            let letters = lowercase.chars().filter(|ch| ch.is_alphabetic() && !marks.contains(ch));
            // The test for a word is stricter here than in `words`: it starts with a capital and
            // two small letters, and has at least three different letters that are not marks.
            let is_capitalized = text.starts_with(char::is_uppercase)
                && text.chars().skip(1).take(2).all(char::is_lowercase);
            let is_word = is_capitalized && FxHashSet::from_iter(letters).len() > 2;
            is_shaped_like_row(text, width, separator, marks) && !is_word
        }
    };
    // Look for a row beside the words, as in `Input: 0 1 0` or a row with a remark after it.
    // Replace each word with `?`, and then search for a run of two or more marks that are not all
    // dead. Digits count only if the run is as wide as a row, since a title may contain a number.
    let without_words = words(text, |ch| marks.contains(&ch))
        .take(MAX_HIDDEN_WORDS)
        .fold(text.to_owned(), |rest, word| rest.replacen(word, "?", 1));
    let ends_run = |ch| if is_gap(ch) { separator.is_none() } else { !marks.contains(&ch) };
    let holds_row = without_words.split(ends_run).any(|run| {
        let mark_count = run.chars().filter(|&ch| !is_gap(ch)).count() as u64;
        let mut not_dead = run.chars().filter(|ch| !is_gap(*ch) && !DEAD_MARKS.contains(ch));
        mark_count > 1 && not_dead.any(|ch| mark_count >= width || !ch.is_ascii_digit())
    });
    if is_row || holds_row { Err(ambiguous_title_error(title)) } else { Ok(()) }
}

/// Returns the error for a line that could be either a title or a row with a typo.
pub(crate) fn ambiguous_title_error(title: &Line<'_>) -> Error {
    let cause = format!(
        "{} is ambiguous: it is either a title or a row with a mistake in it; put `# ` before a \
         title or a header",
        quoted(title.text())
    );
    title.error(title.text(), cause)
}
