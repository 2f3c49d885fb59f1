//! The one reader of grids, for Life and for capture: a row of marks to a line, with or without
//! anything between them, or an array from source code.
//!
//! It knows how grids are laid out. What each mark means is for its [`Cells`] to say.

mod array;
mod lines;
mod marks;
mod opening;
mod slips;
mod write;

pub(crate) use marks::pack;
pub(crate) use opening::{HashLines, MOST_TITLES, Opening, is_drawing, is_gap, is_object, opening};
pub(crate) use slips::{after_label, is_nearly_marks, refuse_error_cell, title_or_row};
pub(crate) use write::{Style, write};

use crate::base::text::{Line, Source, malformed};
use crate::base::{Error, Result};

/// How far ahead the look of a file is judged.
pub(crate) const WINDOW: usize = 64 << 10;

/// The usual marks of a dead cell in a picture.
pub(crate) const DEAD_MARKS: [char; 5] = ['.', '-', '_', '·', '□'];

/// What takes a grid, in reading order.
pub(crate) trait Cells {
    fn could_be_mark(&self, character: char) -> bool;

    /// The bit that `mark` stands for. It is asked once for each, until the answer is `None`, which
    /// is for a blank in quotes that is no cell.
    fn bit_of(&mut self, mark: char) -> Result<Option<bool>>;

    /// Whether `#` is a mark, if that is known.
    fn hash_is_mark(&self) -> Option<bool>;

    /// Takes up to 64 cells, the first in the lowest bit.
    fn push(&mut self, bits: u64, length: u32) -> Result<()>;

    /// Takes what a line has before a mark, or before its end.
    fn skip(&mut self, _gap: Gap, _ends_line: bool) -> Result<()> {
        Ok(())
    }

    /// Ends a row, or a line with no marks.
    fn end_row(&mut self) -> Result<()>;

    /// Takes a comment or a title.
    fn text(&mut self, line: &Line<'_>) -> Result<()>;

    /// Hears of the first of each kind of doubt, and fails with `error` if it cannot be excused.
    fn doubt(&mut self, doubt: Doubt, error: Error) -> Result<()>;
}

/// What lies between marks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Gap {
    /// Commas, semicolons, and the character that a `sep=` line names.
    pub(crate) commas: u64,
    pub(crate) tabs: u64,
    pub(crate) spaces: u64,
    /// Blanks of any kind, which were passed before the first row was found.
    pub(crate) indent: u64,
    pub(crate) has_quotes: bool,
}

/// A sign that counting the marks may not give the cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    EmptyCell,
    Ragged,
    /// Some marks touch, and others have a gap between them.
    UnevenSpacing,
}

/// What a grid was found to be.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layout {
    pub(crate) is_array: bool,
    pub(crate) has_title: bool,
    /// Whether a problem statement's output came after it, and was passed over.
    pub(crate) has_output: bool,
}

/// Reads the rest of `source`.
pub(crate) fn read(source: &mut Source<'_>, cells: &mut impl Cells) -> Result<Layout> {
    Reader {
        source,
        cells,
        marks: marks::Known::default(),
        layout: Layout::default(),
        column: 0,
        width: 0,
        rows: 0,
        doubts: Vec::new(),
    }
    .lines()
}

struct Reader<'r, 's, C> {
    source: &'r mut Source<'s>,
    cells: &'r mut C,
    marks: marks::Known,
    layout: Layout,
    /// The marks of this row so far, and those of the first.
    column: u64,
    width: u64,
    rows: u64,
    doubts: Vec<Doubt>,
}

impl<C: Cells> Reader<'_, '_, C> {
    #[cold]
    fn doubt(&mut self, doubt: Doubt, error: impl FnOnce() -> Error) -> Result<()> {
        if self.doubts.contains(&doubt) {
            return Ok(());
        }
        self.doubts.push(doubt);
        self.cells.doubt(doubt, self.source.place().mark(error()))
    }

    fn end_row(&mut self) -> Result<()> {
        let (length, row) = (std::mem::take(&mut self.column), self.rows + 1);
        let width = if row == 1 { length } else { self.width };
        if length != width {
            self.doubt(Doubt::Ragged, || ragged(row, length, width))?;
        }
        (self.width, self.rows) = (width, row);
        self.cells.end_row()
    }
}

fn is_quote(character: char) -> bool {
    // The last are the curly ones in Windows-1252.
    matches!(character, '"' | '\'' | '‘' | '’' | '“' | '”' | '\u{91}'..='\u{94}')
}

/// The error for row number `row`, counted from 1, which is not as long as the first.
#[cold]
pub(crate) fn ragged(row: u64, length: u64, width: u64) -> Error {
    let plural = if length == 1 { "" } else { "s" };
    malformed(format!("row {row} has {length} mark{plural}, but the first row has {width}"))
}
