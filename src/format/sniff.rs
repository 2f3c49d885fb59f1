//! Tells the formats apart where no line names them.

use super::board::{self, IS_A_MAP};
use super::{Format, Reading, apgcode, coordinates, dblife, rle};
use crate::base::text::malformed;
use crate::base::{Error, Remedy, Result, text};
use crate::format::io::grid::{
    MOST_TITLES, Opening, WINDOW, is_drawing, is_gap, is_object, opening,
};

/// How much of a file tells a picture from runs, and from a map.
const SAMPLE: usize = 1024;

/// Files that are handed to us by mistake, by how they start.
const STRANGERS: [(&[u8], &str); 9] = [
    (b"<", "a web page (HTML) or XML; download the raw file instead"),
    (b"PK\x03\x04", "a zip archive; unpack it first"),
    (b"BZh", "a bzip2 archive; unpack it first"),
    (b"\xfd7zXZ", "an xz archive; unpack it first"),
    (b"\x1f\x8b", "gzip within gzip; unpack it first"),
    (b"\x89PNG", "a PNG image"),
    (b"%PDF", "a PDF document"),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"@RULE", "a rule file; open a pattern that names it as its rule"),
];

/// The format of `bytes`, which follow any blanks and `#` comments. Every grid is plaintext here, and
/// every list of coordinates Life 1.06. `reading` chooses between those two, as does a
/// comment that has been a list's header.
pub(super) fn format_of(
    bytes: &[u8],
    has_header: bool,
    reading: Option<Reading>,
) -> Result<Format> {
    let (window, sample) = (&bytes[..bytes.len().min(WINDOW)], &bytes[..bytes.len().min(SAMPLE)]);
    let line = sample.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let refuse = |cause: &str| Err(malformed(format!("no pattern found: {cause}")));
    if let Some((_, what)) = STRANGERS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return refuse(&format!("this is not a pattern file, but {what}"));
    }
    let is_runs = starts_with_runs(line) && window.iter().any(|byte| b"$!".contains(byte));
    let is_label = line.iter().find(|byte| b"=!".contains(byte)) == Some(&b'=');
    match line {
        [] => refuse("the file has only comments, and no cells"),
        [b'[', b'M' | b'm', b'2', b']', ..] => Ok(Format::Macrocell),
        _ if is_object(window) => Ok(Format::Json),
        // A lone `x` is a header that was cut off.
        _ if rle::is_header(line) || window.trim_ascii() == b"x" => Ok(Format::Rle),
        _ if apgcode::is_code(line) => Ok(Format::Apgcode),
        _ if is_map(sample) => refuse(IS_A_MAP),
        _ if is_picture(sample) => Ok(Format::Plaintext),
        _ if is_runs && line[0] != b'!' && !is_label => Ok(Format::Rle),
        _ => match home_made(window, has_header, reading)? {
            Some(format) => Ok(format),
            None if matches!(line[0], b'!' | b'#') => Ok(Format::Plaintext),
            None if starts_with_runs(line) && !line.iter().any(u8::is_ascii_whitespace) => {
                Ok(Format::Rle)
            }
            None => refuse(&format!(
                "the text {} is in no known format: this seems to be prose, or something else \
                 that is neither a pattern file, a grid nor a list of coordinates",
                text::quoted(&text::from_bytes(line))
            )),
        },
    }
}

/// The format of a grid or a list that may have comments and titles above it, if this is one.
fn home_made(
    window: &[u8],
    mut has_header: bool,
    reading: Option<Reading>,
) -> Result<Option<Format>> {
    let (mut rest, mut titles) = (window, 0);
    while !rest.is_empty() && titles <= MOST_TITLES {
        let end = memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
        let line = text::from_bytes(&rest[..end]);
        let line = line.trim_matches(text::is_blank);
        let kind = opening(rest.trim_ascii_start(), &board::is_mark);
        let is_grid = |it: char| {
            board::is_mark(it)
                || is_gap(it)
                || !it.is_alphabetic()
                || "truefalsTRUEFALS".contains(it)
        };
        match kind {
            _ if line.chars().all(is_gap) => {}
            Opening::Comment if titles > 0 && line.len() > 1 && is_drawing(line) => {
                return Ok(Some(Format::Plaintext));
            }
            Opening::Comment => has_header |= coordinates::is_y_first(line).is_some(),
            Opening::Separator(_) => {}
            _ if coordinates::is_y_first(line).is_some() && reading != Some(Reading::Grid) => {
                return Ok(Some(Format::Life106));
            }
            _ if coordinates::has_more_columns(line) && reading != Some(Reading::Grid) => {
                return Err(malformed(
                    "this header names more columns than x and y; a list of live cells has only \
                     those two, so read the file as a grid if its rows are rows of cells",
                )
                .with_remedy(Remedy::Reading));
            }
            _ if dblife::is_own_line(line) && (window[0] == b'!' || line.ends_with('!')) => {
                return Ok(Some(Format::Dblife));
            }
            _ if coordinates::pair(line).is_some() => {
                return grid_or_list(rest, has_header, reading).map(Some);
            }
            Opening::Title => titles += 1,
            Opening::Row | Opening::Array(_) if reading.is_none() && has_pairs(rest, kind) => {
                return list_of_pairs(rest, kind).map(Some);
            }
            Opening::Row if !line.chars().all(is_grid) || line.contains('$') => return Ok(None),
            Opening::Row if window[0] == b'!' && has_dblife_line(rest) => {
                return Ok(Some(Format::Dblife));
            }
            Opening::Row | Opening::Array(_) => {
                return Ok(Some(if reading == Some(Reading::Coordinates) {
                    Format::Life106
                } else {
                    Format::Plaintext
                }));
            }
        }
        rest = &rest[end..];
    }
    Ok(None)
}

/// What follows the label of an array.
fn unlabelled(bytes: &[u8], kind: Opening) -> &[u8] {
    &bytes.trim_ascii_start()[if let Opening::Array(offset) = kind { offset } else { 0 }..]
}

/// Whether the first thing in brackets is a point, such as `(1, 0)`.
fn has_pairs(bytes: &[u8], kind: Opening) -> bool {
    let first = unlabelled(bytes, kind).split(|&byte| byte == b')').next().unwrap_or_default();
    let opens = first.iter().rposition(|byte| b"[{(".contains(byte));
    opens.is_some_and(|at| first[at] == b'(')
        && coordinates::pair(&text::from_bytes(first)).is_some()
}

fn list_of_pairs(bytes: &[u8], kind: Opening) -> Result<Format> {
    let mut numbers = unlabelled(bytes, kind).split(|byte| !b"-0123456789".contains(byte));
    if numbers.all(|number| matches!(number, b"" | b"0" | b"1")) {
        return Err(grid_or_list_is_ambiguous());
    }
    Ok(Format::Life106)
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    bytes
        .split(|&byte| byte == b'\n')
        .map(|line| text::from_bytes(line.trim_ascii()))
        .filter(|line| !line.is_empty())
}

fn has_dblife_line(bytes: &[u8]) -> bool {
    lines(bytes).any(|line| dblife::is_own_line(&line))
}

/// For lines of which the first is two numbers.
fn grid_or_list(bytes: &[u8], has_header: bool, reading: Option<Reading>) -> Result<Format> {
    let (mut is_list, mut could_be_list) = (has_header, true);
    for line in lines(bytes).filter(|line| !line.starts_with(['#', '!', '/'])) {
        let pair = coordinates::pair(&line);
        let is_bits =
            pair.is_none_or(|pair| pair.iter().all(|number| matches!(*number, "0" | "1")));
        is_list |= !is_bits || (pair.is_some() && line.starts_with('('));
        // CSV of two columns is written in quotes, so that it can be told.
        could_be_list &= pair.is_some() && !line.starts_with('"') && !line.contains("[[");
    }
    match reading {
        Some(Reading::Grid) => Ok(Format::Plaintext),
        Some(Reading::Coordinates) => Ok(Format::Life106),
        None if is_list => Ok(Format::Life106),
        None if !could_be_list => Ok(Format::Plaintext),
        None => Err(grid_or_list_is_ambiguous()),
    }
}

fn grid_or_list_is_ambiguous() -> Error {
    malformed(
        "the file is ambiguous: two columns of 0 and 1 are either a grid or a list of coordinates; \
         choose the reading `grid` or `coordinates`",
    )
    .with_remedy(Remedy::Reading)
}

fn is_in_runs(byte: &u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'b' | b'.' | b'$' | b'!' | b'A'..=b'X' | b'o'..=b'y')
}

fn is_map(bytes: &[u8]) -> bool {
    let is_mark = |byte: &u8| b"XOxo,".contains(byte) || byte.is_ascii_whitespace();
    let has = |marks: &[u8]| bytes.iter().any(|byte| marks.contains(byte));
    bytes.iter().all(is_mark) && has(b"Xx") && has(b"Oo")
}

/// `.o.` could start a picture or a row of runs. What comes after it decides.
fn is_picture(bytes: &[u8]) -> bool {
    let is_cell = |byte: u8| b".Oo*".contains(&byte);
    let is_drawn = |byte: &&u8| is_cell(**byte) || !byte.is_ascii_graphic();
    let (drawn, rest) = bytes.split_at(bytes.iter().take_while(is_drawn).count());
    let only_a_picture_has = |byte: &u8| matches!(byte, b'O' | b'*');
    drawn.first().is_some_and(|&first| is_cell(first))
        && (drawn.iter().any(only_a_picture_has) || !rest.first().is_some_and(is_in_runs))
}

fn starts_with_runs(line: &[u8]) -> bool {
    let body = line.iter().take_while(|&&byte| byte != b'!');
    line.first().is_some_and(is_in_runs)
        && body.filter(|byte| byte.is_ascii_graphic()).take(4).all(is_in_runs)
}
