//! Classifies *free text*: the lines around a pattern that do not start with `#`, such as titles
//! and remarks.
//!
//! Free text often comes from a forum post, where *code tags* surround the pattern. A code tag is
//! `[code]`, `[/code]` or a Markdown fence of three backticks.
//!
//! ```text
//! I found this today: [code]x = 3, y = 1
//! 3o!
//! [/code]
//! ```

use super::boundary::{is_full_header, is_runs};
use crate::base::text::{Line, is_blank, strip_prefix_ignoring_case};
use crate::format::apgcode;

const FENCE: &str = "```";

/// Returns whether `line` is a code tag and nothing else, apart from the name of a language.
pub(in crate::format) fn is_code_tag(line: &str) -> bool {
    let rest_of_tag = strip_prefix_ignoring_case(line, "[code")
        .or(strip_prefix_ignoring_case(line, "[/code"))
        .or(strip_prefix_ignoring_case(line, FENCE));
    let is_in_tag = |character: char| character.is_ascii_alphabetic() || "=]".contains(character);
    rest_of_tag.is_some_and(|rest| rest.chars().all(is_in_tag))
}

/// Returns the number of code tags in `line`, opening or closing. A `#` comment has none.
pub(in crate::format) fn count_code_tags(line: &str) -> usize {
    if line.starts_with('#') {
        return 0;
    }
    let is_tag = |after_bracket: &&str| {
        ["code]", "code=", "/code]"]
            .iter()
            .any(|tag| strip_prefix_ignoring_case(after_bracket, tag).is_some())
    };
    line.split('[').skip(1).filter(is_tag).count() + line.matches(FENCE).count()
}

/// Returns the RLE header or `#` comment that follows an opening code tag within `line`, or else
/// all of `line`.
pub(in crate::format) fn after_code_tag(line: &str) -> &str {
    if line.starts_with('#') {
        return line;
    }
    let after_last_tag = line.rmatch_indices(['[', '`']).find_map(|(at, _)| {
        let tail = &line[at..];
        strip_prefix_ignoring_case(tail, "[code]").or(strip_prefix_ignoring_case(tail, FENCE))
    });
    after_last_tag
        .map(|rest| rest.trim_start_matches(is_blank))
        .filter(|rest| rest.starts_with('#') || is_full_header(rest))
        .unwrap_or(line)
}

/// Returns a warning if `line`, which is kept as a comment, could have been meant as a pattern.
///
/// `starts_line` is false if other text comes before `line` on the same line. An apgcode there is
/// assumed to be a mere mention, and gets no warning.
pub(in crate::format) fn possible_pattern_warning(
    line: &Line<'_>,
    starts_line: bool,
) -> Option<String> {
    let text = line.text();
    let number = line.start.line;
    // A name such as `Bob!` and a price such as `US$5` also consist only of RLE characters. So a
    // word with a capital letter counts as cells only if it clearly has rows.
    let is_cells = |word: &str| {
        let has_rows = word.contains('$') && word.contains(['o', '!']);
        is_runs(word) && (has_rows || !word.contains(char::is_uppercase))
    };
    let mut words =
        text.split(|character: char| is_blank(character) || ":,;()[]\"'`".contains(character));
    let (what, advice) = if text.starts_with('#') {
        return None;
    } else if starts_line && apgcode::is_code(text.as_bytes()) {
        ("an apgcode beside RLE is", "move it to a list of apgcodes")
    } else if words.any(is_cells) {
        ("RLE runs among other text are", "put them on a line of their own")
    } else {
        return None;
    };
    Some(format!("line {number}: {what} taken as a comment; to read that pattern, {advice}"))
}
