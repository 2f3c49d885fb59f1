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

/// If `line` ends by naming the two columns, as in `x,y` or `(row, col)`, whether y comes first.
fn is_y_first(line: &str) -> Option<bool> {
    let is_y = |name: &str| {
        name.to_ascii_lowercase().split(['_', '.']).find_map(|word| match word {
            "x" | "c" | "j" | "col" | "cols" | "column" | "columns" => Some(false),
            "y" | "r" | "i" | "row" | "rows" => Some(true),
            _ => None,
        })
    };
    let mut names =
        line.rsplit(|it| is_gap(it) || "#!/:|()[]".contains(it)).filter(|it| !it.is_empty());
    let last = is_y(names.next()?)?;
    is_y(names.next()?).filter(|&first| first != last)
}

/// Whether `line` is a header that starts or ends with the names of x and y.
pub(super) fn is_header(line: &str) -> bool {
    is_y_first(line).is_some()
        || line
            .match_indices([',', ';', '\t'])
            .nth(1)
            .is_some_and(|(end, _)| is_y_first(&line[..end]).is_some())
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
    let above = comments.last().map_or("", String::as_str);
    let pair = |row: &Line<'_>| {
        two_fields(&row.raw, grid.separator).and_then(|[x, y]| Some([number(x)?, number(y)?]))
    };
    let is_bits =
        |row: &Line<'_>| pair(row).is_none_or(|pair| pair.iter().all(|it| [0.0, 1.0].contains(it)));
    if let Some(reading) = draft.reader.reading {
        return Ok(reading == Reading::Coordinates);
    }
    if grid.titles.last().is_some_and(|title| is_header(title.text())) {
        return Ok(true);
    }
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

/// Whether the text `above` the rows has two columns too, and they are not x and y. Two words of a comment are only prose.
fn other_header(grid: &Grid<'_>, above: &str) -> bool {
    let separator = grid.separator.or(above.contains('\t').then_some('\t'));
    let is_prose = grid.titles.is_empty() && (separator.is_none() || above.contains(' '));
    grid.bracket.is_none()
        && !is_prose
        && two_fields(above, separator).is_some()
        && is_y_first(above).is_none()
}

pub(super) fn read(grid: &Grid<'_>, mut draft: Draft<'_>) -> Result<Document> {
    let comments = &mut draft.document.comments;
    let above = comments.last().cloned().unwrap_or_default();
    let y_first = is_y_first(&above);
    let is_chosen = draft.reader.reading.is_some() || comments.iter().any(|it| is_format_name(it));
    comments.retain(|it| {
        !is_format_name(it) && (*it != above || grid.titles.is_empty() || y_first.is_none())
    });
    check_titles(grid, &above, is_chosen)?;

    let mut cells = BlockWriter::new(&Allowance::unmetered(draft.limits));
    let mut count = 0;
    let mut first = None;
    let mut last = None;
    // In the pairs after the first: the least number, and the greatest of each column.
    let mut least = i64::MAX;
    let mut greatest = [i64::MIN; 2];
    let blank_line = if is_chosen { BlankLine::Nothing } else { BlankLine::Spacing };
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
        && !is_chosen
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
fn check_titles(grid: &Grid<'_>, above: &str, is_chosen: bool) -> Result<()> {
    for title in &grid.titles {
        let text = title.text();
        let values = fields(text.rsplit([':', '=']).next().unwrap_or(text), grid.separator).take(2);
        let needed = if grid.separator.is_some() && text.contains([',', ';']) { 1 } else { 2 };
        if values.filter(|it| it.parse::<f64>().is_ok()).count() >= needed {
            return Err(title_or_row(title));
        }
        if is_header(text) && fields(&grid.sample[0].raw, grid.separator).count() > 2 {
            let cause = "this header names more columns than x and y, but a list of live cells has \
                         only those two";
            return Err(title.error(text, cause));
        }
    }
    if other_header(grid, above) && !is_chosen {
        let cause = format!(
            "the header {} does not name x and y, so the columns under it may be anything",
            quoted(above)
        );
        return Err(grid.head.last().unwrap_or(&grid.sample[0]).start.mark(two_readings(&cause)));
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
