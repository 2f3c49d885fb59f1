//! Lists of coordinates that name no format: `x y`, `x,y` or `(x, y)`, perhaps under a header.

use super::board::is_mark;
use super::draft::Draft;
use super::plaintext::take_comment;
use super::{Document, Format};
use crate::base::text::{Source, malformed};
use crate::base::{Allowance, Limit, Point, Result, text};
use crate::format::io::grid::{
    Opening, after_label, is_gap, opening, refuse_error_cell, title_or_row,
};
use crate::pattern::tree::BlockWriter;

/// The words or numbers of `text`.
fn fields(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|it| is_gap(it) || "[]{}()".contains(it)).filter(|field| !field.is_empty())
}

/// The fields of `text`, if it has two.
fn two_fields(text: &str) -> Option<[&str; 2]> {
    let mut fields = fields(text);
    let two = [fields.next()?, fields.next()?];
    fields.next().is_none().then_some(two)
}

/// The numbers of `line`, if it is a pair of them.
pub(super) fn pair(line: &str) -> Option<[&str; 2]> {
    let is_number = |field: &&str| {
        let digits = field.strip_prefix(['+', '-']).unwrap_or(field);
        // `01` is more likely two cells.
        (digits == "0" || digits.starts_with(|first| ('1'..='9').contains(&first)))
            && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    two_fields(line).filter(|pair| pair.iter().all(is_number))
}

/// Whether `name`, such as `row` or `y_pos`, is that of y. `None` if it is not that of x either.
fn is_y(name: &str) -> Option<bool> {
    name.to_ascii_lowercase().split(['_', '.', ':']).find_map(|word| match word {
        "x" | "c" | "j" | "col" | "cols" | "column" | "columns" => Some(false),
        "y" | "r" | "i" | "row" | "rows" => Some(true),
        _ => None,
    })
}

fn is_y_before_x(first: &str, second: &str) -> Option<bool> {
    is_y(first).filter(|&first| is_y(second) == Some(!first))
}

/// If `line` ends by naming the two columns, whether y comes first.
pub(super) fn is_y_first(line: &str) -> Option<bool> {
    let mut fields = fields(line.trim_start_matches(['#', '!', '/']).trim_end_matches(':'));
    let last = fields.next_back()?;
    is_y_before_x(fields.next_back()?, last)
}

/// Whether `line` is a header that names x, y and more.
pub(super) fn has_more_columns(line: &str) -> bool {
    let mut fields = line.split([',', ';', '\t']).map(|field| field.trim_matches(is_gap));
    let names = fields.next().zip(fields.next()).and_then(|(x, y)| is_y_before_x(x, y));
    names.is_some() && fields.any(|field| !field.is_empty())
}

/// Whether `comment` says that a list of coordinates follows.
pub(super) fn is_heading(comment: &str) -> bool {
    is_y_first(comment).is_some() || is_format_name(comment)
}

/// As in `# Life 1.06`, with its blank.
fn is_format_name(comment: &str) -> bool {
    comment.trim().eq_ignore_ascii_case("Life 1.06")
}

/// Whether `line` has a pair, or a number beside something that should have been one.
fn is_like_a_pair(line: &str) -> bool {
    // `NaN` and `inf` parse too.
    let is_number = |field: &str| field.trim_matches(is_gap).parse::<f64>().is_ok();
    let halves = line.split_once([',', ';', '\t']);
    halves.is_some_and(|(x, y)| is_number(x) || is_number(y))
        || fields(line).take(2).filter(|field| is_number(field)).count() == 2
        || after_label(line).and_then(pair).is_some()
}

fn is_row(line: &str) -> bool {
    line.chars().filter(|&it| is_mark(it)).count() > 2
        && line.chars().all(|it| is_mark(it) || is_gap(it))
}

pub(super) fn read(source: &mut Source<'_>, mut draft: Draft<'_>) -> Result<Document> {
    let mut cells = BlockWriter::new(&Allowance::unmetered(draft.limits));
    let mut y_first = draft.document.comments.last().and_then(|comment| is_y_first(comment));
    draft.document.comments.retain(|comment| !is_format_name(comment));
    let (mut listed, mut has_header, mut has_title) = (0, false, false);
    while let Some(line) = source.next_line()? {
        let mut rest = line.text();
        let names_columns = if listed == 0 { is_y_first(rest) } else { None };
        y_first = names_columns.or(y_first);
        let kind =
            if pair(rest).is_some() { Opening::Row } else { opening(rest.as_bytes(), &is_mark) };
        match kind {
            Opening::Comment => {
                refuse_error_cell(rest).map_err(|error| line.start.mark(error))?;
                take_comment(&line, &mut draft, Format::Life106)?;
                if line.setting().is_some_and(|(tag, _)| tag == "P") {
                    return Err(
                        line.error(rest, "`#P` is ambiguous in a list of coordinates; remove it")
                    );
                }
                continue;
            }
            Opening::Row if listed == 1 && two_fields(rest).is_none() && is_row(rest) => {
                let cause = "this is a row of a grid, but the line above it is a pair of numbers; \
                             if those are the grid's size, remove them";
                return Err(line.error(rest, cause));
            }
            _ if listed > 0 => {}
            _ if names_columns.is_some() => {
                has_header = true;
                continue;
            }
            Opening::Title if has_header || is_like_a_pair(rest) => {
                return Err(line.start.mark(title_or_row()));
            }
            Opening::Separator(_) => continue,
            Opening::Title => {
                has_title = true;
                take_comment(&line, &mut draft, Format::Life106)?;
                continue;
            }
            Opening::Array(offset) => rest = &rest[offset..],
            Opening::Row => {}
        }
        // A line may hold several cells, if each is in brackets.
        for part in rest.split([')', ']', '}']).filter(|part| fields(part).next().is_some()) {
            let mut pair = two_fields(part).ok_or_else(|| {
                line.error(
                    part,
                    format!("expected a pair of two coordinates, but found {}", text::quoted(part)),
                )
            })?;
            pair.rotate_left(usize::from(y_first == Some(true)));
            listed += 1;
            draft.limits.check(Limit::Cells, listed)?;
            cells.push_cell(Point::new(
                line.small_coordinate(pair[0])?,
                line.small_coordinate(pair[1])?,
            ))?;
        }
    }
    if listed == 0 {
        return Err(malformed("no pattern found: the file has no coordinates"));
    }
    if listed == 1 && has_title && !has_header {
        return Err(malformed("no pattern found: this is text, with one pair of numbers after it"));
    }
    draft.finish(cells.finish()?, Format::Life106)
}
