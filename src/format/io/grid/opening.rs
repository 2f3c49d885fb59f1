//! Telling rows from what stands above them.

use super::marks::spelled_digit;
use super::slips::refuse_error_cell;
use super::{DEAD_MARKS, WINDOW, is_quote};
use crate::base::Result;
use crate::base::text::{self, Source, is_blank, malformed};

/// A line is judged by this much of it.
pub(super) const GLANCE: usize = 4 << 10;

/// Text with more lines than this above its first row is taken for prose.
pub(crate) const MOST_TITLES: u32 = 20;

/// What a line above the first row, or that row, is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    Comment,
    /// A spreadsheet's `sep=` line, with its character.
    Separator(char),
    Title,
    /// An array starts after this many bytes.
    Array(usize),
    /// Marks and gaps, or something too like them to be passed over.
    Row,
}

/// Whether `character` may stand between marks.
pub(crate) fn is_gap(character: char) -> bool {
    is_blank(character) || is_quote(character) || matches!(character, ',' | ';')
}

/// The start of the first line of `bytes`.
pub(super) fn first_line(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let bytes = &bytes[..bytes.len().min(GLANCE)];
    match memchr::memchr(b'\n', bytes) {
        Some(end) => text::from_bytes(&bytes[..end]),
        // The glance may have cut a character in two.
        None => bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).into(),
    }
}

/// Judges the line that `bytes` start with, after its indent. A `#` makes any line a comment here.
pub(crate) fn opening(bytes: &[u8], could_be_mark: &dyn Fn(char) -> bool) -> Opening {
    let line = first_line(bytes);
    if ["#", "!", "//"].iter().any(|start| line.starts_with(start)) {
        return Opening::Comment;
    }
    let setting = crate::base::text::after(line.trim_start_matches(is_quote), "sep=");
    if let Some(separator) = setting.and_then(|rest| rest.chars().next()) {
        return Opening::Separator(separator);
    }
    if let Some(offset) = array_in_object(bytes).or_else(|| array_start(bytes)) {
        return Opening::Array(offset);
    }
    // A row with a slip or two in it must not pass for a title.
    let is_spelled = |word: &&str| spelled_digit(word.as_bytes(), false).is_some();
    let words = line.split(is_gap).filter(|word| !is_spelled(word));
    let (mut marks, mut others) = (Vec::new(), Vec::new());
    for word in words {
        // The small letters of a name such as `Box` are no marks.
        let is_name = word.starts_with(|it: char| it.is_uppercase() && !could_be_mark(it));
        for character in word.chars() {
            let is_mark = could_be_mark(character) && !(is_name && character.is_lowercase());
            if is_mark { &mut marks } else { &mut others }.push(character);
        }
    }
    let letters = others.iter().filter(|other| other.is_alphabetic()).count();
    let drawn = marks.iter().filter(|mark| !DEAD_MARKS.contains(mark) || letters < 4).count();
    if letters >= 2 && letters >= drawn { Opening::Title } else { Opening::Row }
}

/// Where the bracket is that opens an array, if the first line has one. A label before it may have
/// brackets of its own, as in `char[][] board =`.
fn array_start(bytes: &[u8]) -> Option<usize> {
    let bytes = &bytes[..bytes.len().min(GLANCE)];
    let end = memchr::memchr(b'\n', bytes).unwrap_or(bytes.len());
    // A type, as in `board: [[u8; 3]; 3] =`, is no array.
    let label = bytes[..end].split(|byte| b"=,\"'".contains(byte)).next().unwrap_or_default();
    let from = if bytes.get(label.len()) == Some(&b'=') { label.len() } else { 0 };
    (from..end).filter(|&at| b"[{(".contains(&bytes[at])).find(|&at| {
        let inside = skip_filler(&bytes[at + 1..]);
        let is_string = first_line(&inside[..inside.len().min(4)]).starts_with(is_quote)
            || matches!(inside, [0x91..=0x94, ..]);
        match (bytes[at], inside.first()) {
            (b'[', _) if at == 0 => true,
            (b'{', _) if is_string => !is_key(inside),
            (b'{', Some(b'0' | b'1')) => at == 0,
            (b'(', next) => is_string || next == Some(&b'('),
            (_, next) => is_string || next.is_some_and(|next| b"[{(".contains(next)),
        }
    })
}

/// Whether `bytes` start with a brace that opens a JSON object, other than one around a board.
pub(crate) fn is_object(bytes: &[u8]) -> bool {
    bytes.starts_with(b"{") && array_in_object(bytes).is_none() && array_start(bytes) != Some(0)
}

/// Where the array starts, in JSON such as `{"board": [[0, 1]]}`. Other keys may be our own.
fn array_in_object(bytes: &[u8]) -> Option<usize> {
    let bytes = &bytes[..bytes.len().min(GLANCE)];
    let key = bytes.strip_prefix(b"{")?.trim_ascii_start();
    let rest = [&b"\"board\""[..], b"\"grid\""].iter().find_map(|name| key.strip_prefix(*name))?;
    let value = rest.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
    value.starts_with(b"[").then_some(bytes.len() - value.len())
}

/// `bytes`, less the blanks, comments and `vec!` that they start with.
fn skip_filler(mut bytes: &[u8]) -> &[u8] {
    loop {
        bytes = match bytes.trim_ascii_start() {
            [b'v', b'e', b'c', b'!', rest @ ..] | [0xc2, 0xa0, rest @ ..] => rest,
            [b'/', b'*', rest @ ..] => {
                &rest[memchr::memmem::find(rest, b"*/").map_or(rest.len(), |end| end + 2)..]
            }
            [b'/', b'/', rest @ ..] | [b'#', rest @ ..] => {
                &rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..]
            }
            rest => return rest,
        }
    }
}

/// Whether the string that `bytes` start with is the key of a JSON object.
fn is_key(bytes: &[u8]) -> bool {
    let after = bytes.split(|&byte| byte == b'"').nth(2);
    bytes.starts_with(b"\"")
        && after.is_none_or(|after| !matches!(after.trim_ascii_start(), [b',' | b'}', ..]))
}

/// Whether `line` could be a row of a picture whose live cells are `#`.
pub(crate) fn is_drawing(line: &str) -> bool {
    line.chars().all(|it| it == '#' || DEAD_MARKS.contains(&it) || is_gap(it))
}

/// Tells whether lines that start with `#` are comments or rows, while no live cell has shown which.
#[derive(Default)]
pub(crate) struct HashLines {
    /// Whether the present stretch of such lines is known to be comments.
    are_comments: bool,
    follows_comment: bool,
}

impl HashLines {
    /// Whether the next line, which starts with `#`, is a row. It is if all the lines after it could
    /// be too, up to the end of the file or to one that has a `#` and cannot be a comment.
    pub(crate) fn starts_row(&mut self, source: &mut Source<'_>) -> Result<bool> {
        let follows_comment = std::mem::replace(&mut self.follows_comment, true);
        let line = first_line(source.peek(GLANCE)?);
        refuse_error_cell(&line)?;
        if !is_drawing(&line) {
            self.are_comments = false;
            return Ok(false);
        }
        if self.are_comments {
            return Ok(false);
        }
        let window = source.peek(WINDOW)?;
        let window = &window[..window.len().min(WINDOW)];
        let mut lines = window.split(|&byte| byte == b'\n').map(text::from_bytes);
        let [first, second] = [0, 1].map(|index| lines.clone().nth(index).unwrap_or_default());
        // Lines of one `#` each are only empty comments.
        let is_drawn = lines.clone().any(|line| line.trim_matches(is_blank).len() > 1);
        let shows = lines.find_map(|line| match is_drawing(&line) {
            true => (line.contains('#') && !line.trim_start_matches(is_blank).starts_with('#'))
                .then_some(true),
            false => Some(false),
        });
        self.are_comments = !shows.unwrap_or(is_drawn);
        let [first, second] = [&first, &second].map(|line| line.trim_matches(is_blank));
        let is_banner =
            first.bytes().all(|byte| byte == b'#') && first.len() != second.chars().count();
        if !self.are_comments && follows_comment && is_banner {
            return Err(malformed(
                "this line is ambiguous: it is either a comment or a row whose live cells are `#`; \
                 remove it, or fill the row out with `.`",
            ));
        }
        Ok(!self.are_comments)
    }
}
