//! What a board has shown of its layout, and whether that leaves only one way to read it.

use super::marks::Pair;
use crate::base::text::malformed;
use crate::base::{Error, Remedy, Result};
use crate::format::io::grid::{Doubt, Gap, Layout};

/// The kinds of gap that have been met. Spaces beside a comma are only padding.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct GapKinds {
    pub(super) commas: bool,
    tabs: bool,
    spaces: bool,
}

impl GapKinds {
    fn add(&mut self, gap: Gap) {
        self.commas |= gap.commas > 0;
        self.tabs |= gap.commas == 0 && gap.tabs > 0;
        self.spaces |= gap.commas == 0 && gap.spaces > 0;
    }

    fn count(self) -> u8 {
        u8::from(self.commas) + u8::from(self.tabs) + u8::from(self.spaces)
    }
}

#[derive(Default)]
pub(super) struct Seen {
    pub(super) pair: Pair,
    /// The cells that have a mark.
    pub(super) cells: u64,
    pub(super) rows: u64,
    /// The rows that came after a blank line, the first aside.
    pub(super) rows_after_blanks: u64,
    /// What has stood between two marks of a row, and anywhere before a mark.
    between: GapKinds,
    pub(super) anywhere: GapKinds,
    has_quotes: bool,
    /// That of the first row.
    pub(super) indent: Option<u64>,
    has_uneven_indents: bool,
    /// Whether a mark has stood in an even column, and in an odd one.
    pub(super) columns: [bool; 2],
    pub(super) doubts: Vec<(Doubt, Error)>,
}

impl Seen {
    #[inline]
    pub(super) fn note_gap(&mut self, gap: Gap, follows_mark: bool, ends_line: bool) {
        self.has_quotes |= gap.has_quotes;
        if !ends_line || gap.commas > 0 {
            self.anywhere.add(gap);
        }
        if !ends_line && follows_mark {
            self.between.add(gap);
        } else if !ends_line {
            let indent = gap.indent + gap.tabs + gap.spaces;
            self.has_uneven_indents |= *self.indent.get_or_insert(indent) != indent;
        }
    }

    /// Whether its rows may differ in length, and a blank line is a dead row.
    pub(super) fn is_picture(&self) -> bool {
        !self.pair.has_digits() && self.between.count() == 0 && !self.anywhere.commas
    }

    /// For a board with no mark for dead cells: whether its gaps are more than an indent or spacing.
    pub(super) fn places_matter(&self) -> bool {
        let has_spaces = self.between.spaces || self.has_uneven_indents;
        self.anywhere.commas || self.between.tabs || (has_spaces && !self.pair.has_digits())
    }

    /// Fails unless the cells follow from where the marks stand.
    pub(super) fn check_places(&mut self, is_a_grid: bool) -> Result<()> {
        let cause = if self.anywhere.count() > 1 || (self.has_quotes && self.anywhere.spaces) {
            "the gaps are ambiguous: there is no mark for dead cells, and spaces, tabs, commas or \
             quotes are mixed, so a gap is either a dead cell or only spacing; write `.` for a \
             dead cell"
        } else if self.anywhere.commas || self.anywhere.tabs {
            self.require_no(&[Doubt::UnevenSpacing])?;
            if self.between.count() > 0 || self.cells == self.rows {
                return Ok(());
            }
            "the gaps are ambiguous: they are either dead cells or an indent; write `.` for a dead \
             cell"
        } else if self.columns == [true; 2] || is_a_grid {
            return Ok(());
        } else {
            let cause = "the spaces are ambiguous: marks stand only in every second column, so the others \
                         are either dead cells or only spacing; read the file as a grid to take them for \
                         dead cells, or else remove them";
            return Err(malformed(cause).with_remedy(Remedy::Reading));
        };
        Err(malformed(cause))
    }

    /// Fails unless the cells follow from counting the marks.
    pub(super) fn check_counts(&mut self, layout: Layout) -> Result<()> {
        if self.is_picture() && !layout.is_array {
            let is_ragged = self.doubts.iter().any(|(doubt, _)| *doubt == Doubt::Ragged);
            if is_ragged && self.has_uneven_indents && !self.pair.is_plaintext() {
                return Err(malformed(
                    "the indents are ambiguous: they differ, so they are either dead cells or only \
                     spacing; use one mark for every dead cell, and remove any line that is no row",
                ));
            }
            return Ok(());
        }
        self.require_no(&[Doubt::EmptyCell, Doubt::UnevenSpacing])?;
        self.require_no(&[Doubt::Ragged])?;
        if self.rows_after_blanks == 0 || self.rows_after_blanks == self.rows - 1 {
            return Ok(());
        }
        Err(malformed(
            "a blank line among the rows is ambiguous: it is either a dead row or the start of \
             another board; fill it out, or remove it",
        ))
    }

    /// Fails for the first doubt that is of one of these kinds.
    fn require_no(&mut self, kinds: &[Doubt]) -> Result<()> {
        let first = self.doubts.iter().position(|(doubt, _)| kinds.contains(doubt));
        first.map_or(Ok(()), |first| Err(self.doubts.swap_remove(first).1))
    }
}
