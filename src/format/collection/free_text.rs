//! The lines around a pattern that have no `#`: titles, remarks, and the tags of a forum's blocks of code.

use super::boundary::{is_runs, is_whole_header};
use crate::base::text::{Line, after, is_blank};
use crate::format::apgcode;

const FENCE: &str = "```";

/// Whether `line` is only a tag that opens or closes a block of code.
pub(in crate::format) fn is_tag(line: &str) -> bool {
    let language = after(line, "[code").or(after(line, "[/code")).or(after(line, FENCE));
    language.is_some_and(|it| it.chars().all(|it| it.is_ascii_alphabetic() || "=]".contains(it)))
}

/// How many times `line` opens or closes a block of code.
pub(in crate::format) fn tags_in(line: &str) -> usize {
    if line.starts_with('#') {
        return 0;
    }
    let is_code =
        |rest: &&str| ["code]", "code=", "/code]"].iter().any(|it| after(rest, it).is_some());
    line.split('[').skip(1).filter(is_code).count() + line.matches(FENCE).count()
}

/// The header or `#` line that follows an opening tag within `line`, or else all of `line`.
pub(in crate::format) fn past_tag(line: &str) -> &str {
    if line.starts_with('#') {
        return line;
    }
    let rest = line.rmatch_indices(['[', '`']).find_map(|(at, _)| {
        let rest = &line[at..];
        after(rest, "[code]").or(after(rest, FENCE))
    });
    let rest = rest.map(|rest| rest.trim_start_matches(is_blank));
    rest.filter(|rest| rest.starts_with('#') || is_whole_header(rest)).unwrap_or(line)
}

/// The warning for a line that is kept as a comment, if it could as well be meant as a pattern.
/// An apgcode after other text is only mentioned, so it counts only where it `starts_line`.
pub(in crate::format) fn doubt(line: &Line<'_>, starts_line: bool) -> Option<String> {
    let (text, number) = (line.text(), line.start.line);
    // A name such as `Bob!` and a price such as `US$5` have only the characters of runs too.
    let is_cells = |word: &str| {
        let has_rows = word.contains('$') && word.contains(['o', '!']);
        is_runs(word) && (has_rows || !word.contains(char::is_uppercase))
    };
    let mut words = text.split(|it: char| is_blank(it) || ":,;()[]\"'`".contains(it));
    let (what, remedy) = if text.starts_with('#') {
        return None;
    } else if starts_line && apgcode::is_code(text.as_bytes()) {
        ("an apgcode beside RLE is", "move it to a list of apgcodes")
    } else if words.any(is_cells) {
        ("runs among other text are", "put them on a line of their own")
    } else {
        return None;
    };
    Some(format!("line {number}: {what} taken as a comment; to read that pattern, {remedy}"))
}
