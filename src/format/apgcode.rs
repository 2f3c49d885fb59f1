//! Reads apgcodes, which are Catagolue's names for objects, and the lines of a list of them.
//!
//! ```text
//! xq4_153
//! 12 xs6_696/b36s23 # a count, a code, a rule and a remark
//! ```
//!
//! A code starts with a prefix: `xs` for a still life, followed by its population, or `xp` for an
//! oscillator or `xq` for a spaceship, followed by its period. After the `_` come the cells, in
//! strips five rows tall. Each character from `0` to `v` is one column of a strip, as a base-32
//! digit with the top cell in its lowest bit. `w` stands for two empty columns, and `x` for three.
//! `y` followed by a base-36 digit n stands for 4 + n of them. `z` starts the next strip.
//!
//! Codes that start with `yl`, `ov` or `zz` are recognized, but encode no cells.

use super::builder::DocumentBuilder;
use super::{Document, Format};
use crate::base::text::{Line, Source, from_bytes, is_blank, quoted};
use crate::base::{Allowance, Limit, Limits, Point, Result};
use crate::pattern::tree::{BlockWriter, Tree};
use crate::rule::Rule;

/// The height of a strip, in cells.
const STRIP_ROWS: i64 = 5;

/// The bytes that separate the codes, counts and remarks in a line of a list.
const SEPARATORS: &[u8] = b" \t,;\"'";

/// Returns the offset where the code in `line` would start, after any count, quotes and blanks.
fn code_offset(line: &[u8]) -> usize {
    let may_precede_code = |byte: &&u8| byte.is_ascii_digit() || SEPARATORS.contains(byte);
    let before_code = &line[..line.iter().take_while(may_precede_code).count()];
    // Digits are a count only if a separator follows them.
    before_code.iter().rposition(|byte| SEPARATORS.contains(byte)).map_or(0, |last| last + 1)
}

/// The error message for a line that has a code somewhere other than at its start.
pub(super) const CODE_NOT_FIRST_MESSAGE: &str = "a list of apgcodes needs the code first on each line, with only \
    a count or a quote before it, and no brackets";

/// Returns the offset of a second code, if `line` starts with one code and has another before any
/// `#` or `//`.
pub(super) fn second_code(line: &[u8]) -> Option<usize> {
    let first_code = is_code(line).then(|| code_offset(line))?;
    (first_code + 1..line.len())
        .take_while(|&at| line[at] != b'#' && !line[at..].starts_with(b"//"))
        .find(|&at| SEPARATORS.contains(&line[at - 1]) && starts_with_code(&line[at..]))
}

/// Returns whether any word of `line` starts like an apgcode.
pub(super) fn holds_code(line: &[u8]) -> bool {
    line.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').any(starts_with_code)
}

/// Returns whether `line` starts like an apgcode, after any count or quotes. The code need not be
/// one that encodes cells.
pub(super) fn is_code(line: &[u8]) -> bool {
    starts_with_code(&line[code_offset(line)..])
}

/// Returns whether `text` starts with an apgcode's prefix, such as `xs4_` or `ov_`.
fn starts_with_code(text: &[u8]) -> bool {
    let Some((kind, rest)) = text.split_at_checked(2) else { return false };
    let digit_count = || rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match &[kind[0], kind[1]].map(|byte| byte.to_ascii_lowercase()) {
        b"xs" | b"xp" | b"xq" | b"yl" => {
            digit_count() > 0 && rest.get(digit_count()) == Some(&b'_')
        }
        b"ov" | b"zz" => rest.starts_with(b"_"),
        _ => false,
    }
}

/// Returns whether the first code in `line` comes with a rule.
pub(super) fn has_rule(line: &[u8]) -> bool {
    let line = &line[..second_code(line).unwrap_or(line.len())];
    ListEntry::parse(&from_bytes(line)).rules().next().is_some()
}

/// The parts of a line such as `12 xs6_696/b36s23 # a beehive`. All but the code may be missing.
struct ListEntry<'a> {
    count: &'a str,
    code: &'a str,
    /// The rule that follows the code after a `/`.
    rule: Option<&'a str>,
    /// The rest of the line.
    remark: &'a str,
}

impl<'a> ListEntry<'a> {
    fn parse(line: &'a str) -> Self {
        let line = line.trim_matches(is_blank);
        let (count, text) = line.split_at(code_offset(line.as_bytes()));
        let ends_code = |character: char| is_separator(character) || matches!(character, '/' | '#');
        let (code, rest) = text.split_at(text.find(ends_code).unwrap_or(text.len()));
        let (rule, remark) = match rest.strip_prefix('/') {
            Some(rest) => {
                let (rule, remark) = rest.split_at(rule_length(rest));
                (Some(rule), remark)
            }
            None => (None, rest),
        };
        Self { count, code, rule, remark }
    }

    /// Returns the rule after the `/`, and any rule among the remark's words before a `#`.
    fn rules(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let words = self.remark.split('#').next().unwrap_or_default().split(is_separator);
        self.rule.into_iter().chain(words.filter(|word| is_notation(word)))
    }
}

fn is_separator(character: char) -> bool {
    is_blank(character) || u8::try_from(character).is_ok_and(|byte| SEPARATORS.contains(&byte))
}

/// Reads a code and any rule. The rest of its line, and any lines after it, are comments.
pub(super) fn read(source: &mut Source<'_>, mut builder: DocumentBuilder<'_>) -> Result<Document> {
    let line = source.line()?;
    let fields = ListEntry::parse(&line.raw);
    if !is_code(fields.code.as_bytes()) {
        let cause = match holds_code(line.raw.as_bytes()) {
            true => CODE_NOT_FIRST_MESSAGE.to_owned(),
            false => format!("expected an apgcode, but found {}", quoted(line.text())),
        };
        return Err(line.error(line.text(), cause));
    }
    let cells = cells_of(fields.code, &line, builder.limits)?;
    for rule in fields.rules() {
        builder.set_rule(rule, line.position_of(rule))?;
    }
    for remark in [fields.count, fields.remark] {
        let remark = remark.trim_matches(|character| character == '#' || is_separator(character));
        if !remark.is_empty() {
            builder.add_comment(remark);
        }
    }
    while let Some(line) = source.next_line()? {
        builder.charge_text(&line)?;
        builder.add_hash_line(&line)?;
    }
    builder.finish(cells, Format::Apgcode)
}

/// Returns the length of the rule at the start of `text`. A comma is part of the rule in a bounded
/// grid or a Larger than Life rule, and otherwise separates the rule from a count.
fn rule_length(text: &str) -> usize {
    let word = text
        .split(|character| is_blank(character) || matches!(character, ';' | '"' | '\'' | '#'))
        .next();
    let word = word.unwrap_or_default().trim_end_matches(',');
    // For example, `b36s23,12` ends at its comma, but `b3s23:T10,10` does not.
    match word.rsplit_once(',') {
        Some((rule, _)) if !word.contains(':') && word.parse::<Rule>().is_err() => rule.len(),
        _ => word.len(),
    }
}

/// Returns whether `word` is a rule such as `b36s23`, which a list may have in a column of its own.
pub(super) fn is_notation(word: &str) -> bool {
    matches!(word.as_bytes(), [b'B' | b'b', b'0'..=b'8', ..])
        && word.contains(['S', 's'])
        && word.parse::<Rule>().is_ok()
}

/// Decodes the cells of `code`, which is a slice of `line`.
fn cells_of(code: &str, line: &Line<'_>, limits: &Limits) -> Result<Tree> {
    // The caller has checked the prefix, so there is always a `_`.
    let (prefix, strips) = code.split_once('_').unwrap_or_default();
    if !prefix.starts_with(['x', 'X']) || strips.is_empty() {
        let cause =
            "this apgcode holds no cells; only complete xs, xp and xq codes encode their cells";
        return Err(line.error(code, cause));
    }
    let mut cells = BlockWriter::new(&Allowance::unmetered(limits));
    let mut population = 0u64;
    // The top cell of the next column.
    let (mut x, mut top) = (0, 0);
    let mut follows_y = false;
    for (offset, character) in strips.char_indices() {
        // Every valid character is a base-36 digit, including `w` to `z`.
        let digit = character.to_digit(36).map(i64::from).ok_or_else(|| {
            line.error(
                &strips[offset..],
                format!("unexpected character {character:?} in an apgcode"),
            )
        })?;
        match character.to_ascii_lowercase() {
            _ if follows_y => {
                x += 4 + digit;
                follows_y = false;
            }
            'w' => x += 2,
            'x' => x += 3,
            'y' => follows_y = true,
            'z' => (x, top) = (0, top + STRIP_ROWS),
            _ => {
                for row in (0..STRIP_ROWS).filter(|row| digit >> row & 1 == 1) {
                    cells.push_cell(Point::new(x, top + row))?;
                }
                x += 1;
                population += u64::from(digit.count_ones());
            }
        }
    }
    if follows_y {
        // The empty slice places the error just after the code.
        return Err(line.error(&code[code.len()..], "the apgcode is cut off after a `y`"));
    }
    limits.check(Limit::Cells, population)?;
    // The prefix of a still life states its population, which must match the cells.
    let stated = crate::base::text::strip_prefix_ignoring_case(prefix, "xs");
    if let Some(stated) = stated.filter(|stated| stated.parse() != Ok(population)) {
        let cause = format!(
            "the apgcode says {stated} cells but spells out {population}: it is cut off or damaged"
        );
        return Err(line.error(stated, cause));
    }
    cells.finish()
}
