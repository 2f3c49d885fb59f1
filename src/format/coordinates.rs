//! Lists of coordinates that name no format: `x y`, `x,y` or `(x, y)`, perhaps under a header.

use super::board::{is_mark, prose};
use super::draft::Draft;
use super::plaintext::take_comment;
use super::{Document, Format, Reading};
use crate::base::text::{Line, is_blank, malformed, quoted};
use crate::base::{Allowance, Error, Limit, Point, Remedy, Result};
use crate::format::io::grid::{BlankLine, Grid, Item, is_gap, title_or_row};
use crate::pattern::tree::BlockWriter;

/// The fields of `text`, which are parted by `separator` or else by blanks.
fn fields(text: &str, separator: Option<char>) -> impl Iterator<Item = &str> {
    let parts = text
        .trim_matches(is_gap)
        .split(move |it| separator.map_or(is_blank(it), |other| it == other));
    parts.map(|it| it.trim_matches(is_gap)).filter(move |it| separator.is_some() || !it.is_empty())
}

fn two_fields(text: &str, separator: Option<char>) -> Option<[&str; 2]> {
    let mut fields = fields(text, separator);
    Some([fields.next()?, fields.next()?]).filter(|_| fields.next().is_none())
}

/// The number in `field`. One such as `01` is more likely two cells.
fn number(field: &str) -> Option<f64> {
    field.parse().ok().filter(|_| !matches!(field.as_bytes(), [b'0', b'0'..=b'9', ..]))
}

/// If `line` names the two columns, as in `x,y` or `cells as (row, col)`, whether y comes first.
pub(super) fn is_y_first(line: &str) -> Option<bool> {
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
    let words = line.split(|it| is_gap(it) || "#!/:|()[]".contains(it)).filter(|it| !it.is_empty());
    // A name may be part of a word, as in `y_pos`.
    let has = |word: &str, name: &str| word.split(['_', '.']).any(|part| part == name);
    words.clone().zip(words.skip(1)).find_map(|(first, second)| {
        let is_either = |&[x, y]: &[&str; 2]| {
            has(first, x) && has(second, y) || has(first, y) && has(second, x)
        };
        NAMES.iter().find(|names| is_either(names)).map(|[_, y]| has(first, y))
    })
}

/// The line above the rows that may be their header. It is the last title, unless there is none or only the
/// last comment names x and y.
fn header<'a>(grid: &'a Grid<'_>, draft: &'a Draft<'_>) -> &'a str {
    let comment = draft.document.comments.last().map_or("", String::as_str);
    let title = grid.titles.last().map(Line::text);
    title
        .filter(|title| is_y_first(title).is_some() || is_y_first(comment).is_none())
        .unwrap_or(comment)
}

/// As in `# Life 1.06`, with its blank.
fn is_format_name(comment: &str) -> bool {
    comment.trim().eq_ignore_ascii_case("Life 1.06")
}

fn two_readings(cause: &str) -> Error {
    malformed(format!("the file is ambiguous: {cause}")).with_remedy(Remedy::Reading)
}

/// Whether the rows of `grid` are coordinates rather than cells. `draft` has taken the comments and titles above them.
pub(super) fn is_list(grid: &Grid<'_>, draft: &Draft<'_>) -> Result<bool> {
    let (comments, first) = (&draft.document.comments, &grid.sample[0]);
    let above = header(grid, draft);
    let pair = |row: &Line<'_>| {
        two_fields(&row.raw, grid.separator).and_then(|[x, y]| Some([number(x)?, number(y)?]))
    };
    let is_bits =
        |row: &Line<'_>| pair(row).is_none_or(|pair| pair.iter().all(|it| [0.0, 1.0].contains(it)));
    if let Some(reading) = draft.reader.reading {
        return Ok(reading == Reading::Coordinates);
    }
    if grid.titles.last().is_some_and(|title| is_y_first(title.text()).is_some()) {
        return Ok(true);
    }
    // A size line, such as `7 4`, above the rows of a grid.
    let sides = Vec::from_iter(first.raw.split(is_gap).filter(|it| !it.is_empty()));
    let is_marks = |row: &Line<'_>| row.raw.chars().all(|it| is_mark(it) || is_gap(it));
    if sides.len() == 2
        && sides.iter().all(|side| number(side).is_some_and(|side| side > 1.0))
        && grid.sample.get(1).is_some_and(|row| pair(row).is_none() && is_marks(row))
    {
        let cause = "this pair of numbers stands above the rows of a grid; if it is the grid's \
                     size, remove it";
        return Err(first.error(first.text(), cause));
    }
    // In an array, only round brackets hold a point; square ones and braces hold a row.
    if pair(first).is_none() || grid.bracket.is_some_and(|it| it != '(') {
        return Ok(false);
    }
    let is_announced = is_y_first(above).is_some() || comments.iter().any(|it| is_format_name(it));
    // A header of other names, or the quotes in which we write a CSV of two columns, shows 0 and 1 to be cells.
    let is_a_grid = first.raw.starts_with('"')
        || other_header(grid, above)
        || grid.sample.iter().any(|row| pair(row).is_none());
    if is_announced || !grid.sample.iter().all(is_bits) {
        Ok(true)
    } else if is_a_grid {
        Ok(false)
    } else {
        Err(first.start.mark(two_readings(
            "two columns of 0 and 1 are either a grid or a list of coordinates; choose the \
             reading `grid` or `coordinates`",
        )))
    }
}

/// Whether the text `above` the rows is laid out in columns too, and they are not x and y. Words with only
/// blanks between them are prose, except for a title of two.
fn other_header(grid: &Grid<'_>, above: &str) -> bool {
    let above = above.trim_matches(is_gap);
    let words = above.split(is_gap).filter(|word| !word.is_empty()).count();
    let is_parted = above.contains([',', ';', '\t']);
    let has_columns = match grid.titles.is_empty() {
        true => words == 2 && is_parted && grid.separator.is_some(),
        false => {
            is_parted
                || above.contains("  ")
                || above.matches('(').count() > 1
                || (words == 2 && grid.separator.is_none())
        }
    };
    has_columns && is_y_first(above).is_none()
}

pub(super) fn read(grid: &Grid<'_>, mut draft: Draft<'_>) -> Result<Document> {
    let above = header(grid, &draft).to_owned();
    let comments = &mut draft.document.comments;
    let y_first = is_y_first(&above);
    // The user or a `# Life 1.06` line has said that every pair is a cell.
    let is_declared_list =
        draft.reader.reading.is_some() || comments.iter().any(|it| is_format_name(it));
    comments.retain(|it| {
        !is_format_name(it) && (*it != above || grid.titles.is_empty() || y_first.is_none())
    });
    check_titles(grid, &above, is_declared_list)?;

    let mut cells = BlockWriter::new(&Allowance::unmetered(draft.limits));
    let mut count = 0;
    let mut first = None;
    let mut last = None;
    // In the pairs after the first: the least number, and the greatest of each column.
    let mut least = i64::MAX;
    let mut greatest = [i64::MIN; 2];
    let blank_line = if is_declared_list { BlankLine::Nothing } else { BlankLine::Spacing };
    grid.for_each_row(
        blank_line,
        |_| false,
        |item| {
            let row = match item {
                Item::Comment(line) => return take_comment(&line, &mut draft, Format::Life106),
                Item::Row(row) | Item::Blank(row) => row,
            };
            let [x, y] = two_fields(&row.raw, grid.separator).ok_or_else(|| {
                let cause =
                    "expected a pair of two coordinates with the file's one separator, but found";
                row.error(row.text(), format!("{cause} {}", quoted(row.text())))
            })?;
            let pair =
                [whole_number(&row, x, grid.separator)?, whole_number(&row, y, grid.separator)?];
            if last.replace((pair, row.start)).is_some() {
                least = least.min(pair[0]).min(pair[1]);
                greatest = [greatest[0].max(pair[0]), greatest[1].max(pair[1])];
            }
            first.get_or_insert(pair);
            count += 1;
            draft.limits.check(Limit::Cells, count)?;
            let [x, y] = if y_first == Some(true) { [pair[1], pair[0]] } else { pair };
            cells.push_cell(Point::new(x, y))
        },
    )?;

    if let Some(title) = grid.titles.first().filter(|_| count == 1 && y_first.is_none()) {
        return Err(prose(title));
    }
    if let (Some([a, b]), Some((last, place))) = (first, last)
        && count > 1
        && !is_declared_list
        && grid.bracket.is_none()
    {
        let advice = "remove it, or read the file as coordinates to take every pair as a cell";
        if last == [-1, -1] {
            return Err(place.mark(two_readings(&format!(
                "the last pair, -1 -1, is either a cell or marks the end; {advice}"
            ))));
        }
        // Cells may be counted from 0 or from 1, and a size may come either way round or with the number of cells.
        let holds = |size: [i64; 2]| {
            least >= 0 && (0..2).all(|it| greatest[it] - i64::from(least > 0) < size[it])
        };
        if y_first.is_none()
            && (holds([a, b]) || holds([b, a]) || (holds([a, a]) && b == count as i64 - 1))
        {
            return Err(grid.sample[0].start.mark(two_readings(&format!(
                "the first pair is either a cell or the board's size; {advice}"
            ))));
        }
    }
    draft.finish(cells.finish()?, Format::Life106)
}

/// Fails if a title could be a pair with a mistake in it, or is a header of other columns than x and y.
fn check_titles(grid: &Grid<'_>, above: &str, is_declared_list: bool) -> Result<()> {
    for title in &grid.titles {
        let text = title.text();
        let values = fields(text.rsplit([':', '=']).next().unwrap_or(text), grid.separator).take(2);
        let needed = if grid.separator.is_some() && text.contains([',', ';']) { 1 } else { 2 };
        if values.filter(|it| it.parse::<f64>().is_ok()).count() >= needed {
            return Err(title_or_row(title));
        }
        if is_y_first(text).is_some() && fields(&grid.sample[0].raw, grid.separator).count() > 2 {
            let cause = "this header names more columns than x and y, but a list of live cells has \
                         only those two";
            return Err(title.error(text, cause));
        }
    }
    if other_header(grid, above) && !is_declared_list {
        let cause = format!(
            "the header {} does not name x and y, so the columns under it may be anything",
            quoted(above)
        );
        return Err(grid.titles.last().unwrap_or(&grid.sample[0]).start.mark(two_readings(&cause)));
    }
    Ok(())
}

/// Reads a coordinate, which NumPy may have written as `4.0e+00`.
fn whole_number(row: &Line<'_>, field: &str, separator: Option<char>) -> Result<i64> {
    /// From this size on, a float may have been rounded.
    const EXACT: f64 = (1u64 << 53) as f64;
    row.small_coordinate(field).or_else(|error| {
        // Where semicolons part the fields, a point groups thousands.
        let float = number(field)
            .filter(|it| separator != Some(';') && it.fract() == 0.0 && it.abs() < EXACT);
        float.map(|it| it as i64).ok_or(error)
    })
}
