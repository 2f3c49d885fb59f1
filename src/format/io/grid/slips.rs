//! Rows with a slip in them, which must not be passed over as titles or comments.

use super::marks::spelled_digit;
use super::{Cells, Reader, is_gap};
use crate::base::text::malformed;
use crate::base::{Error, Result};

/// Fails for a row that looks like a comment, because its first cell is a spreadsheet's error.
pub(crate) fn refuse_error_cell(line: &str) -> Result<()> {
    const ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"];
    match line.split_once([',', ';', '\t']) {
        Some((cell, rest)) if ERRORS.contains(&cell) && !rest.contains(char::is_lowercase) => {
            Err(malformed(format!("this cell holds the spreadsheet error {cell}")))
        }
        _ => Ok(()),
    }
}

/// The error for a line that was taken for a title, and is shaped like the rows after it.
pub(crate) fn title_or_row() -> Error {
    malformed(
        "this line is ambiguous: it is either a title or a row with a mistake in it; put `#` \
         before a title",
    )
}

/// Whether `line` is marks but for one or two characters, which are a third of it at most.
pub(crate) fn is_nearly_marks(line: &str, is_mark: impl Fn(char) -> bool) -> bool {
    let characters = || line.chars().filter(|&it| !is_gap(it));
    let others = characters().filter(|&it| !is_mark(it)).count();
    (1..=2).contains(&others) && 3 * others <= characters().count()
}

/// What follows the label in a line such as `Input: 0 1 0`.
pub(crate) fn after_label(line: &str) -> Option<&str> {
    line.rsplit_once([':', '=']).map(|(_, rest)| rest)
}

impl<C: Cells> Reader<'_, '_, C> {
    /// Whether `title`, or what follows its label, has as many characters or fields as a row has
    /// cells, and enough of them are marks. Call it once the rows have shown their marks.
    pub(super) fn could_be_first_row(&self, title: &str) -> bool {
        let is_known = |cell: &str| {
            cell.parse().is_ok_and(|mark| self.marks.has(mark))
                || spelled_digit(cell.as_bytes(), false).is_some()
        };
        let is_miscased = |cell: &str| {
            let cases = |mark: char| [mark.to_ascii_lowercase(), mark.to_ascii_uppercase()];
            cell.parse()
                .map(cases)
                .is_ok_and(|it| it.iter().any(|&it| self.cells.could_be_mark(it)))
        };
        let is_like_a_row = |cells: &mut dyn Iterator<Item = &str>| {
            let cells = cells.map(|cell| cell.trim_matches(is_gap)).filter(|cell| !cell.is_empty());
            let [all, known, miscased] = cells.fold([0; 3], |[all, known, miscased], cell| {
                [
                    all + 1,
                    known + u64::from(is_known(cell)),
                    miscased + u64::from(is_miscased(cell)),
                ]
            });
            all == self.width && (3 * known >= all || miscased == all)
        };
        [title].into_iter().chain(after_label(title)).any(|text| {
            is_like_a_row(&mut text.matches(|_| true))
                || is_like_a_row(&mut text.split(is_gap))
                || is_like_a_row(&mut text.split([',', ';', '\t']))
        })
    }
}
