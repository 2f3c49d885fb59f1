//! apgcodes: Catagolue's names for objects, which spell out their cells in strips five rows tall.

use super::draft::Draft;
use super::{Document, Format};
use crate::base::text::Source;
use crate::base::{Allowance, Limit, Point, Result};
use crate::pattern::tree::BlockWriter;

/// Whether `line` starts as a code does, be it one with cells or not.
pub(super) fn is_code(line: &[u8]) -> bool {
    let Some((kind, rest)) = line.split_at_checked(2) else { return false };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_known = match &kind.to_ascii_lowercase()[..] {
        b"xs" | b"xp" | b"xq" | b"yl" => digits > 0,
        b"ov" | b"zz" => digits == 0,
        _ => false,
    };
    is_known && rest.get(digits) == Some(&b'_')
}

pub(super) fn read(source: &mut Source<'_>, draft: Draft<'_>) -> Result<Document> {
    let line = source.line()?;
    let code = line.text();
    let (prefix, strips) = code.split_once('_').unwrap_or_default();
    if !prefix.starts_with(['x', 'X']) || strips.is_empty() {
        let cause = "this apgcode holds no cells; only whole xs, xp and xq codes spell theirs out";
        return Err(line.error(code, cause));
    }
    let (mut cells, mut population) = (BlockWriter::new(&Allowance::unmetered(draft.limits)), 0u64);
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
    draft.limits.check(Limit::Cells, population)?;
    let stated = crate::base::text::after(prefix, "xs");
    if let Some(stated) = stated.filter(|stated| stated.parse() != Ok(population)) {
        let cause = format!(
            "the apgcode says {stated} cells but spells out {population}: it is cut off or damaged"
        );
        return Err(line.error(stated, cause));
    }
    if source.skip_blanks()?.is_some() {
        return Err(source.unexpected("a file that should hold one apgcode and no more"));
    }
    draft.finish(cells.finish()?, Format::Apgcode)
}
