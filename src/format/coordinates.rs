//! Reads lists of coordinates that lack the `#Life 1.06` line, and distinguishes them from grids of
//! 0 and 1. Here are three such lists, side by side:
//!
//! ```text
//! 1 0        row,col        [(1, 0), (2, 1)]
//! 2 1        0,1
//!            1,2
//! ```
//!
//! The text arrives from the `board` module as a [`TextGrid`], already split into comments, titles
//! and rows. Its `sample` is the first few rows. A *title* is a line of words above the rows that
//! has no comment sign. The *header* is the title or comment that names the columns, like `row,col`
//! above. A *gap* is a blank, a quote, a comma or a semicolon. A *mark* is a character that stands
//! for a cell.

use super::board::{is_mark, prose_error};
use super::builder::DocumentBuilder;
use super::plaintext::read_comment;
use super::{Document, Format, Reading};
use crate::base::text::{Line, is_blank, malformed, quoted};
use crate::base::{Allowance, Error, Limit, Point, Remedy, Result};
use crate::format::io::grid::{BlankLine, GridItem, TextGrid, ambiguous_title_error, is_gap};
use crate::pattern::tree::BlockWriter;

/// Splits `text` into fields at `separator`, or at blanks if there is no separator.
fn fields(text: &str, separator: Option<char>) -> impl Iterator<Item = &str> {
    let parts = text.trim_matches(is_gap).split(move |character| {
        separator.map_or(is_blank(character), |separator| character == separator)
    });
    parts
        .map(|field| field.trim_matches(is_gap))
        .filter(move |field| separator.is_some() || !field.is_empty())
}

/// Returns the fields of `text` if there are exactly two.
fn two_fields(text: &str, separator: Option<char>) -> Option<[&str; 2]> {
    let mut fields = fields(text, separator);
    let pair = [fields.next()?, fields.next()?];
    fields.next().is_none().then_some(pair)
}

/// Parses `field` as a number. A field with a leading zero, such as `01`, is rejected because it is
/// more likely two cells.
fn number(field: &str) -> Option<f64> {
    field.parse().ok().filter(|_| !matches!(field.as_bytes(), [b'0', b'0'..=b'9', ..]))
}

/// Returns whether y is the first column, or `None` if `line` does not name the two columns. `x,y`
/// gives `Some(false)`, and `cells as (row, col)` gives `Some(true)`.
pub(super) fn is_y_first(line: &str) -> Option<bool> {
    /// The names that a header may use for x and for y.
    const NAMES: [[&str; 2]; 7] = [
        ["x", "y"],
        ["c", "r"],
        ["j", "i"],
        ["col", "row"],
        ["cols", "rows"],
        ["column", "row"],
        ["columns", "rows"],
    ];
    let line = line.to_ascii_lowercase();
    let words = line
        .split(|part| is_gap(part) || "#!/:|()[]".contains(part))
        .filter(|part| !part.is_empty());
    // A name may be part of a word, as in `y_pos`.
    let has_name = |word: &str, name: &str| word.split(['_', '.']).any(|part| part == name);
    // Search each two adjacent words for the two names, in either order.
    words.clone().zip(words.skip(1)).find_map(|(first, second)| {
        let is_named = |&[x, y]: &[&str; 2]| {
            has_name(first, x) && has_name(second, y) || has_name(first, y) && has_name(second, x)
        };
        NAMES.iter().find(|names| is_named(names)).map(|[_, y]| has_name(first, y))
    })
}

/// Returns the line that may be the header of the rows. That is the last title, or the last comment
/// if there is no title or if only the comment names x and y.
fn find_header<'a>(grid: &'a TextGrid<'_>, builder: &'a DocumentBuilder<'_>) -> &'a str {
    let comment = builder.document.comments.last().map_or("", String::as_str);
    let title = grid.titles.last().map(Line::text);
    title
        .filter(|title| is_y_first(title).is_some() || is_y_first(comment).is_none())
        .unwrap_or(comment)
}

/// Returns whether `comment` comes from `# Life 1.06`, which is the format's first line with an
/// extra blank.
fn is_format_name(comment: &str) -> bool {
    comment.trim().eq_ignore_ascii_case("Life 1.06")
}

/// Returns the error for a file that is ambiguous until the user chooses a [`Reading`].
fn ambiguity_error(cause: &str) -> Error {
    malformed(format!("the file is ambiguous: {cause}")).with_remedy(Remedy::Reading)
}

/// Returns whether the rows of `grid` are coordinates rather than cells, or an error if they could
/// be either. `builder` must already hold the comments and titles above the rows.
pub(super) fn is_list(grid: &TextGrid<'_>, builder: &DocumentBuilder<'_>) -> Result<bool> {
    let comments = &builder.document.comments;
    let first = &grid.sample[0];
    let header = find_header(grid, builder);
    let pair = |row: &Line<'_>| {
        two_fields(&row.raw, grid.separator).and_then(|[x, y]| Some([number(x)?, number(y)?]))
    };
    let could_be_cells = |row: &Line<'_>| {
        pair(row).is_none_or(|pair| pair.iter().all(|value| [0.0, 1.0].contains(value)))
    };
    if let Some(reading) = builder.reader.reading {
        return Ok(reading == Reading::Coordinates);
    }
    if grid.titles.last().is_some_and(|title| is_y_first(title.text()).is_some()) {
        return Ok(true);
    }
    // Reject a size line, such as `7 4`, above the rows of a grid.
    let first_fields = Vec::from_iter(first.raw.split(is_gap).filter(|field| !field.is_empty()));
    let is_marks =
        |row: &Line<'_>| row.raw.chars().all(|character| is_mark(character) || is_gap(character));
    if first_fields.len() == 2
        && first_fields.iter().all(|side| number(side).is_some_and(|side| side > 1.0))
        && grid.sample.get(1).is_some_and(|row| pair(row).is_none() && is_marks(row))
    {
        let cause = "this pair of numbers stands above the rows of a grid; if it is the grid's \
                     size, remove it";
        return Err(first.error(first.text(), cause));
    }
    // If the text is an array literal, round brackets hold a point, as in `[(1, 0), (2, 1)]`, but
    // square brackets and braces hold a row of cells, as in `[[1, 0], [0, 1]]`.
    if pair(first).is_none() || grid.bracket.is_some_and(|bracket| bracket != '(') {
        return Ok(false);
    }
    let is_labeled_as_list =
        is_y_first(header).is_some() || comments.iter().any(|comment| is_format_name(comment));
    // Without such a label, the numbers 0 and 1 are a grid's cells in three cases: they are quoted
    // (which is how this library writes a CSV of two columns), the header names columns other than
    // x and y, or some row is not a pair.
    let is_clearly_grid = first.raw.starts_with('"')
        || is_other_header(grid, header)
        || grid.sample.iter().any(|row| pair(row).is_none());
    if is_labeled_as_list || !grid.sample.iter().all(could_be_cells) {
        Ok(true)
    } else if is_clearly_grid {
        Ok(false)
    } else {
        Err(first.start.attach_to(ambiguity_error(
            "two columns of 0 and 1 are either a grid or a list of coordinates; choose the \
             reading `grid` or `coordinates`",
        )))
    }
}

/// Returns whether `header` names columns that are not x and y, rather than being prose.
///
/// A comment names columns only if it is two words with a separator, and the rows have a separator
/// too. A title names columns if it has a separator, two blanks in a row, or units, or if it is two
/// words above rows that are split at blanks.
fn is_other_header(grid: &TextGrid<'_>, header: &str) -> bool {
    let header = header.trim_matches(is_gap);
    let words = header.split(is_gap).filter(|word| !word.is_empty()).count();
    let has_separator = header.contains([',', ';', '\t']);
    let is_comment = grid.titles.is_empty();
    let has_columns = match is_comment {
        true => words == 2 && has_separator && grid.separator.is_some(),
        false => {
            has_separator
                || header.contains("  ")
                // Each column may have a unit, as in `time (s) size (m)`.
                || header.matches('(').count() > 1
                || (words == 2 && grid.separator.is_none())
        }
    };
    has_columns && is_y_first(header).is_none()
}

/// Reads the rows of `grid` as the coordinates of live cells.
pub(super) fn read(grid: &TextGrid<'_>, mut builder: DocumentBuilder<'_>) -> Result<Document> {
    let header = find_header(grid, &builder).to_owned();
    let comments = &mut builder.document.comments;
    let y_first = is_y_first(&header);
    // Whether the user or a `# Life 1.06` line has said that every pair is a live cell's position.
    let is_declared_list =
        builder.reader.reading.is_some() || comments.iter().any(|comment| is_format_name(comment));
    // The format's name is not kept as a comment, and neither is a title that names x and y.
    comments.retain(|comment| {
        let is_xy_title = *comment == header && !grid.titles.is_empty() && y_first.is_some();
        !is_format_name(comment) && !is_xy_title
    });
    check_titles(grid, &header, is_declared_list)?;

    let mut cells = BlockWriter::new(&Allowance::unmetered(builder.limits));
    let mut count = 0;
    let mut first_pair = None;
    // The last pair so far, and its position in the file.
    let mut last_pair = None;
    // The smallest number, and the largest of each column, in the pairs after the first. They show
    // whether the first pair could be the board's size.
    let mut min_value = i64::MAX;
    let mut max_by_column = [i64::MIN; 2];
    // A declared list may have blank lines anywhere. Any other list must have equally many between
    // all its rows, because an extra one could start a second board.
    let blank_line = if is_declared_list { BlankLine::Nothing } else { BlankLine::Spacing };
    let is_row_of_blank_cells = |_: &str| false;
    grid.for_each_row(blank_line, is_row_of_blank_cells, |item| {
        let row = match item {
            GridItem::Comment(line) => {
                return read_comment(&line, &mut builder, Format::Life106);
            }
            GridItem::Row(row) | GridItem::Blank(row) => row,
        };
        let [left, right] = two_fields(&row.raw, grid.separator).ok_or_else(|| {
            let cause =
                "expected a pair of two coordinates with the file's one separator, but found";
            row.error(row.text(), format!("{cause} {}", quoted(row.text())))
        })?;
        let pair =
            [whole_number(&row, left, grid.separator)?, whole_number(&row, right, grid.separator)?];
        last_pair = Some((pair, row.start));
        if first_pair.is_some() {
            min_value = min_value.min(pair[0]).min(pair[1]);
            max_by_column = [max_by_column[0].max(pair[0]), max_by_column[1].max(pair[1])];
        }
        first_pair.get_or_insert(pair);
        count += 1;
        builder.limits.check(Limit::Cells, count)?;
        let [x, y] = if y_first == Some(true) { [pair[1], pair[0]] } else { pair };
        cells.push_cell(Point::new(x, y))
    })?;

    // One pair under a title that does not name x and y is more likely prose than a pattern.
    if let Some(title) = grid.titles.first().filter(|_| count == 1 && y_first.is_none()) {
        return Err(prose_error(title));
    }
    if let (Some([a, b]), Some((last, place))) = (first_pair, last_pair)
        && count > 1
        && !is_declared_list
        && grid.bracket.is_none()
    {
        let advice = "remove it, or read the file as coordinates to take every pair as a cell";
        if last == [-1, -1] {
            return Err(place.attach_to(ambiguity_error(&format!(
                "the last pair, -1 -1, is either a cell or an end marker; {advice}"
            ))));
        }
        // Cells may be counted from 0 or from 1. A size may be the width and height in either
        // order, or the side of a square followed by the number of cells.
        let lowest_index = i64::from(min_value > 0);
        let fits_in = |size: [i64; 2]| {
            min_value >= 0 && (0..2).all(|axis| max_by_column[axis] - lowest_index < size[axis])
        };
        let later_pairs = count as i64 - 1;
        if y_first.is_none()
            && (fits_in([a, b]) || fits_in([b, a]) || (fits_in([a, a]) && b == later_pairs))
        {
            return Err(grid.sample[0].start.attach_to(ambiguity_error(&format!(
                "the first pair is either a cell or the board's size; {advice}"
            ))));
        }
    }
    builder.finish(cells.finish()?, Format::Life106)
}

/// Fails if a title could be a mistyped pair, or is a header of other columns than x and y.
fn check_titles(grid: &TextGrid<'_>, header: &str, is_declared_list: bool) -> Result<()> {
    for title in &grid.titles {
        let text = title.text();
        // A pair may follow a label, as in `Start: 3 4`. If the title has a separator, one number
        // is enough to suggest a pair.
        let after_label = text.rsplit([':', '=']).next().unwrap_or(text);
        let values = fields(after_label, grid.separator).take(2);
        let min_numbers = if grid.separator.is_some() && text.contains([',', ';']) { 1 } else { 2 };
        if values.filter(|value| value.parse::<f64>().is_ok()).count() >= min_numbers {
            return Err(ambiguous_title_error(title));
        }
        if is_y_first(text).is_some() && fields(&grid.sample[0].raw, grid.separator).count() > 2 {
            let cause = "this header names more columns than x and y, but a list of live cells has \
                         only those two";
            return Err(title.error(text, cause));
        }
    }
    if is_other_header(grid, header) && !is_declared_list {
        let cause = format!(
            "the header {} does not name x and y, so the meaning of its columns is unknown",
            quoted(header)
        );
        let line = grid.titles.last().unwrap_or(&grid.sample[0]);
        return Err(line.start.attach_to(ambiguity_error(&cause)));
    }
    Ok(())
}

/// Reads a coordinate, which NumPy may have written as `4.0e+00`.
fn whole_number(row: &Line<'_>, field: &str, separator: Option<char>) -> Result<i64> {
    /// A float of this size or more may have been rounded.
    const FIRST_INEXACT: f64 = (1u64 << 53) as f64;
    row.parse_i64(field).or_else(|error| {
        // Locales that separate fields with semicolons use a point to group thousands, so there
        // `1.000` is not 1.
        let float = number(field).filter(|value| {
            separator != Some(';') && value.fract() == 0.0 && value.abs() < FIRST_INEXACT
        });
        float.map(|value| value as i64).ok_or(error)
    })
}
