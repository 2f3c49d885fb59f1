//! apgcodes: Catagolue's names for objects, which spell out their cells in strips five rows tall.

use super::draft::Draft;
use super::{Document, Format};
use crate::base::text::{Line, Source, from_bytes, is_blank, quoted};
use crate::base::{Allowance, Limit, Limits, Point, Result};
use crate::pattern::tree::{BlockWriter, Tree};
use crate::rule::Rule;

/// What stands around the codes, counts and remarks in a line of a list.
const SEPARATORS: &[u8] = b" \t,;\"'";

/// The length of the quotes, and of any count, before the code in a line of a list.
fn lead(line: &[u8]) -> usize {
    let is_lead = |byte: &&u8| byte.is_ascii_digit() || SEPARATORS.contains(byte);
    let lead = &line[..line.iter().take_while(is_lead).count()];
    lead.iter().rposition(|byte| SEPARATORS.contains(byte)).map_or(0, |last| last + 1)
}

/// The error for a line that has a code in another place.
pub(super) const CODE_FIRST: &str = "a list of apgcodes needs the code first on each line, with only \
    a count or a quote before it, and no brackets";

/// Where a second code starts, if `line` starts with one and has another before any `#` or `//`.
pub(super) fn second_code(line: &[u8]) -> Option<usize> {
    let first = is_code(line).then(|| lead(line))?;
    (first + 1..line.len())
        .take_while(|&at| line[at] != b'#' && !line[at..].starts_with(b"//"))
        .find(|&at| SEPARATORS.contains(&line[at - 1]) && starts_with_code(&line[at..]))
}

/// Whether any word of `line` starts as a code does.
pub(super) fn holds_code(line: &[u8]) -> bool {
    line.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').any(starts_with_code)
}

/// Whether `line` starts as a code does, be it one with cells or not.
pub(super) fn is_code(line: &[u8]) -> bool {
    starts_with_code(&line[lead(line)..])
}

fn starts_with_code(text: &[u8]) -> bool {
    let Some((kind, rest)) = text.split_at_checked(2) else { return false };
    let digits = || rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match &[kind[0], kind[1]].map(|byte| byte.to_ascii_lowercase()) {
        b"xs" | b"xp" | b"xq" | b"yl" => digits() > 0 && rest.get(digits()) == Some(&b'_'),
        b"ov" | b"zz" => rest.starts_with(b"_"),
        _ => false,
    }
}

/// Whether the first code in `line` comes with a rule.
pub(super) fn has_rule(line: &[u8]) -> bool {
    let line = &line[..second_code(line).unwrap_or(line.len())];
    Fields::of(&from_bytes(line)).rules().next().is_some()
}

/// The parts of a line such as `12 xs6_696/b36s23 # a beehive`. All but the code may be missing.
struct Fields<'a> {
    count: &'a str,
    code: &'a str,
    rule: Option<&'a str>,
    remark: &'a str,
}

impl<'a> Fields<'a> {
    fn of(line: &'a str) -> Self {
        let line = line.trim_matches(is_blank);
        let (count, text) = line.split_at(lead(line.as_bytes()));
        let ends_code = |it: char| is_separator(it) || matches!(it, '/' | '#');
        let (code, rest) = text.split_at(text.find(ends_code).unwrap_or(text.len()));
        let ruled = rest.strip_prefix('/').map(|rest| rest.split_at(rule_length(rest)));
        Self { count, code, rule: ruled.map(|it| it.0), remark: ruled.map_or(rest, |it| it.1) }
    }

    /// The rule after the `/`, and any among the words before a `#`.
    fn rules(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let words = self.remark.split('#').next().unwrap_or_default().split(is_separator);
        self.rule.into_iter().chain(words.filter(|word| is_notation(word)))
    }
}

fn is_separator(character: char) -> bool {
    is_blank(character) || u8::try_from(character).is_ok_and(|byte| SEPARATORS.contains(&byte))
}

/// Reads a code and any rule. The rest of its line, and any lines after it, are comments.
pub(super) fn read(source: &mut Source<'_>, mut draft: Draft<'_>) -> Result<Document> {
    let line = source.line()?;
    let fields = Fields::of(&line.raw);
    if !is_code(fields.code.as_bytes()) {
        let cause = match holds_code(line.raw.as_bytes()) {
            true => CODE_FIRST.to_owned(),
            false => format!("expected an apgcode, but found {}", quoted(line.text())),
        };
        return Err(line.error(line.text(), cause));
    }
    let cells = cells_of(fields.code, &line, draft.limits)?;
    fields.rules().try_for_each(|rule| draft.set_rule(rule, line.place_of(rule)))?;
    for remark in [fields.count, fields.remark] {
        let remark = remark.trim_matches(|it| it == '#' || is_separator(it));
        if !remark.is_empty() {
            draft.comment(remark);
        }
    }
    while let Some(line) = source.next_line()? {
        draft.charge(&line)?;
        draft.note(&line)?;
    }
    draft.finish(cells, Format::Apgcode)
}

/// How much of `text` is the rule that it starts with. A comma is part of a bounded grid or a range rule, and
/// otherwise parts the rule from a count.
fn rule_length(text: &str) -> usize {
    let word = text.split(|it| is_blank(it) || matches!(it, ';' | '"' | '\'' | '#')).next();
    let word = word.unwrap_or_default().trim_end_matches(',');
    match word.rsplit_once(',') {
        Some((rule, _)) if !word.contains(':') && word.parse::<Rule>().is_err() => rule.len(),
        _ => word.len(),
    }
}

/// Whether `word` is a rule such as `b36s23`, which a list may have in a column of its own.
pub(super) fn is_notation(word: &str) -> bool {
    matches!(word.as_bytes(), [b'B' | b'b', b'0'..=b'8', ..])
        && word.contains(['S', 's'])
        && word.parse::<Rule>().is_ok()
}

/// The cells that `code`, a part of `line`, spells out.
fn cells_of(code: &str, line: &Line<'_>, limits: &Limits) -> Result<Tree> {
    let (prefix, strips) = code.split_once('_').unwrap_or_default();
    if !prefix.starts_with(['x', 'X']) || strips.is_empty() {
        let cause = "this apgcode holds no cells; only whole xs, xp and xq codes spell theirs out";
        return Err(line.error(code, cause));
    }
    let (mut cells, mut population) = (BlockWriter::new(&Allowance::unmetered(limits)), 0u64);
    let (mut x, mut top, mut is_gap) = (0, 0, false);
    for (offset, character) in strips.char_indices() {
        let digit = character.to_digit(36).map(i64::from).ok_or_else(|| {
            line.error(
                &strips[offset..],
                format!("unexpected character {character:?} in an apgcode"),
            )
        })?;
        match character.to_ascii_lowercase() {
            _ if is_gap => (x, is_gap) = (x + 4 + digit, false),
            'w' => x += 2,
            'x' => x += 3,
            'y' => is_gap = true,
            'z' => (x, top) = (0, top + 5),
            _ => {
                for row in (0..5).filter(|row| digit >> row & 1 == 1) {
                    cells.push_cell(Point::new(x, top + row))?;
                }
                (x, population) = (x + 1, population + u64::from(digit.count_ones()));
            }
        }
    }
    if is_gap {
        return Err(line.error(&code[code.len()..], "the apgcode is cut off after a `y`"));
    }
    limits.check(Limit::Cells, population)?;
    let stated = crate::base::text::after(prefix, "xs");
    if let Some(stated) = stated.filter(|stated| stated.parse() != Ok(population)) {
        let cause = format!(
            "the apgcode says {stated} cells but spells out {population}: it is cut off or damaged"
        );
        return Err(line.error(stated, cause));
    }
    cells.finish()
}
