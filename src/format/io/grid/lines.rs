//! Tells a comment or a title from a row.

use fxhash::FxHashSet;

use super::cells::mark_of;
use super::{DEAD_MARKS, Grid, WINDOW};
use crate::base::text::{Line, after, is_blank, quoted};
use crate::base::{Error, Result};

pub(super) fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '‘' | '’' | '“' | '”')
}

/// Whether `character` may stand between marks.
pub(crate) fn is_gap(character: char) -> bool {
    is_blank(character) || is_quote(character) || matches!(character, ',' | ';')
}

fn is_in_drawing(character: char) -> bool {
    character == '#' || DEAD_MARKS.contains(&character) || is_gap(character)
}

/// The runs of letters in `line` that are words. Such a run is capitalized, like `Box`, or else at least half of it
/// is letters that are not marks, and those are not all the same.
fn words(line: &str, is_mark: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    line.split(|it: char| !it.is_alphabetic()).filter(move |run| {
        let others = || run.chars().filter(|&it| !is_mark(it));
        let is_value = run.eq_ignore_ascii_case("true") || run.eq_ignore_ascii_case("false");
        let rest = run.strip_prefix(|it: char| it.is_uppercase() && !is_mark(it));
        let is_capitalized =
            rest.is_some_and(|it| it.len() > 1 && it.chars().all(char::is_lowercase));
        let is_varied = others().min() != others().max();
        !is_value && (is_capitalized || (is_varied && 2 * others().count() >= run.chars().count()))
    })
}

/// Whether `line` starts as a comment does, and could not be a row of a picture drawn in `#`. Such a row
/// need only be mostly `#` and dead marks, so that one with a mistake in it is not passed over.
pub(crate) fn is_comment(line: &str) -> bool {
    let Some(rest) = line.strip_prefix('#') else {
        return line.starts_with('!') || line.starts_with("//");
    };
    let signs = || line.chars().filter(|&it| !is_gap(it));
    let is_mostly_drawn = || 2 * signs().filter(|&it| is_in_drawing(it)).count() > signs().count();
    match rest.split_once(is_blank) {
        None => {
            !line.ends_with('#')
                && !is_mostly_drawn()
                && !rest.chars().all(|it| "OoXx*01.".contains(it))
        }
        Some(("C" | "c" | "D" | "P", _)) => true,
        Some(("", word)) if word.len() > 1 && !word.contains([' ', '\t', '#']) => true,
        _ => words(line, |_| false).next().is_some() || !is_mostly_drawn(),
    }
}

/// Whether `comment` gives the name of a pattern.
pub(crate) fn is_name(comment: &str) -> bool {
    comment.starts_with("#N ")
        || after(comment.trim_start_matches(['!', '#', '/', ' ']), "Name:").is_some()
}

/// Whether `line` is a row that looks like a comment because its first cell is a spreadsheet's error.
pub(crate) fn is_error_cell(line: &str) -> bool {
    const ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"];
    let halves = line.split_once([',', ';', '\t']);
    halves.is_some_and(|(cell, rest)| ERRORS.contains(&cell) && !rest.contains(char::is_lowercase))
}

/// The lines near the start of `text` that are not blank.
fn first_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let end = (0..=WINDOW.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    text[..end].lines().map(|line| line.trim_matches(is_blank)).filter(|line| !line.is_empty())
}

/// Whether the first line of `text`, such as `#####`, is the first row rather than a decoration of the comments.
pub(crate) fn starts_row(text: &str, is_mark: &dyn Fn(char) -> bool) -> bool {
    let lines = first_lines(text);
    let first = lines.clone().next().unwrap_or_default();
    let is_as_wide = |row: &str| row.chars().count() == first.chars().count();
    let fits =
        |line: &&str| line.starts_with('#') || is_comment(line) || line.chars().all(is_in_drawing);
    let (comments, rows): (Vec<_>, Vec<_>) =
        lines.clone().take_while(fits).partition(|it| is_comment(it));
    let is_banner =
        first.chars().all(|it| it == '#') && !rows.get(1).is_some_and(|it| is_as_wide(it));
    if is_banner && lines.clone().nth(1).is_some_and(is_comment) {
        return false;
    }
    match lines.clone().find(|line| !fits(line)) {
        _ if rows.iter().any(|row| row.contains('#') && !row.starts_with('#')) => true,
        None => rows.iter().filter(|row| row.len() > 1).count() > comments.len(),
        // A line that is shaped like the rows of a board in other marks is read as one, and so is refused.
        Some(row) => {
            row.chars().all(|it| is_mark(it) || is_gap(it))
                && (is_as_wide(row) || first.contains('.'))
        }
    }
}

/// Whether `line` is the names that programs give to columns: `V1,V2,V3` or `A,B,C`.
pub(super) fn names_columns(line: &str, is_mark: &dyn Fn(char) -> bool) -> bool {
    let names = || line.split(is_gap).filter(|it| !it.is_empty());
    let is_numbered = |name: &str| {
        let number = name.strip_prefix(|it: char| it.is_alphabetic() && !is_mark(it));
        number.is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let is_lettered = |(name, letter): (&str, u8)| name.as_bytes().eq_ignore_ascii_case(&[letter]);
    names().all(is_numbered) || (names().count() > 1 && names().zip(b'a'..=b'z').all(is_lettered))
}

/// Whether `line`, which starts `rest`, has a word in it, names columns, or decorates the text above it.
pub(super) fn is_title(line: &Line<'_>, rest: &str, grid: &Grid<'_>) -> Result<bool> {
    let text = line.text();
    let sign = text.chars().next().unwrap_or_default();
    if sign == '#' && !starts_row(rest, grid.is_mark) {
        return Ok(true);
    }
    let is_repeated =
        "=~-_*#".contains(sign) && text.len() > 2 && text.chars().all(|it| it == sign);
    let Some(title) = grid.titles.last().filter(|_| is_repeated) else {
        return Ok(names_columns(text, grid.is_mark)
            || (sign != '#' && words(text, grid.is_mark).next().is_some()));
    };
    let mut rows = first_lines(rest).skip(1).filter(|it| !is_comment(it)).peekable();
    let is_longest = rows.peek().is_some()
        && text.len() > 3
        && rows.clone().all(|row| row.chars().count() < text.len());
    if rows.peek().is_some()
        && (!rows.any(|row| row.contains(sign)) || (is_longest && DEAD_MARKS.contains(&sign)))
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

/// Splits `line` at each `separator`. A space as the separator stands for any blank.
pub(super) fn split_at_separator(line: &str, separator: char) -> impl Iterator<Item = &str> {
    line.split(move |it| it == separator || (separator == ' ' && is_blank(it)))
}

/// The cells that `line` would have as a row.
fn cells_of(line: &str, separator: char) -> Vec<&str> {
    let cells = split_at_separator(line, separator);
    cells.map(|it| it.trim_matches(is_gap)).filter(|it| !it.is_empty()).collect()
}

/// Whether `line` has one character for each of a row's `width` cells, on a board that has these `marks`.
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

/// Fails if `title` could be a row of `width` cells, or holds one, on a board that has these `marks`.
pub(super) fn check_title(
    title: &Line<'_>,
    width: u64,
    separator: Option<char>,
    marks: &[char],
) -> Result<()> {
    let text = title.text();
    let is_row = match separator {
        // The names of columns are longer than marks, and differ.
        Some(separator) => {
            let cells = cells_of(text, separator);
            let values = cells.iter().filter(|cell| mark_of(cell).is_some()).count();
            let repeats = FxHashSet::from_iter(&cells).len() < cells.len();
            cells.len() as u64 == width
                && (2 * values > cells.len() || repeats || (values > 0 && separator != ' '))
        }
        // Words such as `Glider` and `Level 1` are no row at any length.
        None => {
            let letters = text.to_lowercase();
            let letters = letters.chars().filter(|it| it.is_alphabetic() && !marks.contains(it));
            let is_capitalized = text.starts_with(char::is_uppercase)
                && text.chars().skip(1).take(2).all(char::is_lowercase);
            let is_word = is_capitalized && FxHashSet::from_iter(letters).len() > 2;
            is_shaped_like_row(text, width, separator, marks) && !is_word
        }
    };
    // As in `Input: 0 1 0`, or a row with a remark after it.
    let rest = words(text, |it| marks.contains(&it))
        .take(100)
        .fold(text.to_owned(), |rest, word| rest.replacen(word, "?", 1));
    let holds_row = rest
        .split(|it| if is_gap(it) { separator.is_none() } else { !marks.contains(&it) })
        .any(|part| {
            let count = part.chars().filter(|&it| !is_gap(it)).count() as u64;
            let mut live = part.chars().filter(|it| !is_gap(*it) && !DEAD_MARKS.contains(it));
            count > 1 && live.any(|it| count >= width || !it.is_ascii_digit())
        });
    if is_row || holds_row { Err(title_or_row(title)) } else { Ok(()) }
}

pub(crate) fn title_or_row(title: &Line<'_>) -> Error {
    let cause = format!(
        "{} is ambiguous: it is either a title or a row with a mistake in it; put `# ` before a \
         title or a header",
        quoted(title.text())
    );
    title.error(title.text(), cause)
}
