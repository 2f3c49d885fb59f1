//! Detects when a file would be valid but Golly or LifeViewer would misread it, so that the writer
//! can warn of that.

use super::cell_box::CellBox;
use super::rows::Origin;
use super::{Document, Format};
use crate::base::Coordinate;
use crate::rule::{Family, Rule};

/// The largest grid, in cells, that Golly 5 supports under Larger than Life.
const GOLLY_MAX_GRID_CELLS: u64 = 1_000_000_000;

/// The longest plaintext row, in cells, that Golly reads without splitting it.
const GOLLY_MAX_ROW_CELLS: u128 = 19_999;

/// Returns a message that says how another program would misread `document` in `format`, if one
/// would. `cell_box` is the rectangle of cells that the file covers. It is `None` for macrocell and
/// JSON, and may be `None` for an empty pattern.
pub(super) fn misread_warning(
    document: &Document,
    format: Format,
    cell_box: Option<&CellBox>,
) -> Option<&'static str> {
    let has_digits = |text: &String| text.contains(|character: char| character.is_ascii_digit());
    let misplaced = cell_box.and_then(|cell_box| {
        misplacement_warning(cell_box.origin(), cell_box.width(), cell_box.height())
    });
    let rule = document.pattern().rule();
    // The range rules are Larger than Life and its generalization, HROT.
    let is_range_rule = matches!(rule.family(), Family::Range(_));
    let is_too_large =
        is_range_rule && rule.bounds().is_some_and(|grid| grid.area() > GOLLY_MAX_GRID_CELLS);
    let has_rule_or_generation = rule != Rule::LIFE || !document.pattern().generation().is_zero();
    match format {
        Format::Rle | Format::Macrocell if is_too_large => {
            Some("Golly cannot hold a grid as large as this under Larger than Life")
        }
        Format::Macrocell if is_range_rule => {
            Some("Golly cannot open macrocell under Larger than Life; it can open RLE")
        }
        Format::Rle | Format::Life106 if misplaced.is_some() => misplaced,
        Format::Life106 if document.texts().any(has_digits) || has_rule_or_generation => Some(
            "LifeViewer would mistake the numbers in the comments, the rule or the generation \
             for cells",
        ),
        Format::Plaintext if rule != Rule::LIFE => {
            Some("Golly takes no rule from this format, and would run these cells under Life")
        }
        Format::Plaintext
            if cell_box.is_some_and(|cell_box| cell_box.width() > GOLLY_MAX_ROW_CELLS) =>
        {
            Some("Golly would split rows as long as these; RLE has no such limit")
        }
        Format::Macrocell if rule.has_alternating_background() => {
            Some("Golly cannot open macrocell under a rule with B0 and without S8; it can open RLE")
        }
        _ => None,
    }
}

/// Returns a message if Golly would misplace the cells of this box, because its position or size
/// needs more than 32 bits.
fn misplacement_warning(origin: Origin, width: u128, height: u128) -> Option<&'static str> {
    let exceeds_32_bits =
        [(origin.x, width), (origin.y, height)].into_iter().any(|(first, side)| {
            first < i32::MIN
                || first + Coordinate::from(side - 1) > i32::MAX
                || side > i32::MAX as u128
        });
    exceeds_32_bits.then_some(
        "Golly keeps this format's positions and counts in 32 bits, and would misplace these \
         cells; macrocell has no such limit",
    )
}
