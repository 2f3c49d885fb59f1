//! Files that are right, but that other programs cannot read.

use super::frame::Frame;
use super::rows::Origin;
use super::{Document, Format};
use crate::base::Coordinate;
use crate::rule::{Family, Rule};

/// The largest grid that Golly 5 holds under Larger than Life.
const MOST_RANGE_CELLS: u64 = 1_000_000_000;

/// Golly starts a new line after this many bytes.
const LONGEST_ROW: u128 = 19_999;

/// How another program would misread `document` in `format`, if one would.
pub(super) fn misreading(
    document: &Document,
    format: Format,
    frame: Option<&Frame>,
) -> Option<&'static str> {
    let has_digits = |text: &String| text.contains(|character: char| character.is_ascii_digit());
    let misplaced = frame.and_then(|it| misplacing(it.origin(), it.width(), it.height()));
    let rule = document.pattern().rule();
    let is_range_rule = matches!(rule.family(), Family::Range(_));
    let is_too_large =
        is_range_rule && rule.bounds().is_some_and(|grid| grid.area() > MOST_RANGE_CELLS);
    let has_settings = rule != Rule::LIFE || !document.pattern().generation().is_zero();
    match format {
        Format::Rle | Format::Macrocell if is_too_large => {
            Some("Golly cannot hold a grid as large as this under Larger than Life")
        }
        Format::Macrocell if is_range_rule => {
            Some("Golly cannot open macrocell under Larger than Life; it can open RLE")
        }
        Format::Rle | Format::Life106 if misplaced.is_some() => misplaced,
        Format::Life106 if document.texts().any(has_digits) || has_settings => Some(
            "LifeViewer would take the numbers in the comments, the rule or the generation for cells",
        ),
        Format::Plaintext if rule != Rule::LIFE => {
            Some("Golly takes no rule from this format, and would run these cells under Life")
        }
        Format::Plaintext if frame.is_some_and(|frame| frame.width() > LONGEST_ROW) => {
            Some("Golly would split rows as long as these; RLE has no such limit")
        }
        Format::Macrocell if rule.flashes() => {
            Some("Golly cannot open macrocell under a rule with B0 and without S8; it can open RLE")
        }
        _ => None,
    }
}

/// The same, of a box that is spelled out cell by cell.
fn misplacing(origin: Origin, width: u128, height: u128) -> Option<&'static str> {
    let passes_32_bits =
        [(origin.x, width), (origin.y, height)].into_iter().any(|(first, side)| {
            first < i32::MIN
                || first + Coordinate::from(side - 1) > i32::MAX
                || side > i32::MAX as u128
        });
    passes_32_bits.then_some(
        "Golly keeps this format's positions and counts in 32 bits, and would misplace these \
         cells; macrocell has no such limit",
    )
}
