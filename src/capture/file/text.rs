//! Grids of X and O, as people type and paste them.

use std::borrow::Cow;
use std::io::Write;

use super::{MapFormat, suggest_json};
use crate::base::text::{Line, Source, malformed};
use crate::base::{Error, Limit, Limits, Point, Result};
use crate::capture::bitmap::{Bitmap, RowWriter};
use crate::capture::map::{Map, Storage};
use crate::capture::mark::{Mark, stray};
use crate::format::io::grid::{self, Cells, Doubt, Style, is_gap, is_nearly_marks};

/// `marks` are what stands for X and for O, if they do not stand for themselves.
pub(super) fn read(
    source: &mut Source<'_>,
    marks: Option<[char; 2]>,
    limits: &Limits,
) -> Result<Map> {
    let mut cells = MapCells { rows: RowWriter::new(limits), marks, first_title: None };
    grid::read(source, &mut cells)?;
    let bitmap = cells.rows.finish().map_err(|no_marks| cells.first_title.unwrap_or(no_marks))?;
    Ok(Map::from_bitmap(bitmap, Mark::O))
}

struct MapCells<'a> {
    rows: RowWriter<'a>,
    marks: Option<[char; 2]>,
    /// The error for a file that turns out to be nothing but text.
    first_title: Option<Error>,
}

impl MapCells<'_> {
    fn mark(&self, character: char) -> Option<Mark> {
        match self.marks {
            Some([x, o]) => {
                [(x, Mark::X), (o, Mark::O)].iter().find(|it| it.0 == character).map(|it| it.1)
            }
            None => {
                matches!(character, 'X' | 'x' | 'O' | 'o').then(|| character.try_into().ok())?
            }
        }
    }

    fn stray(&self, character: char) -> Error {
        self.marks.map_or_else(
            || stray(character),
            |[x, o]| {
                malformed(format!("stray mark {character:?}: this map holds only {x:?} and {o:?}"))
            },
        )
    }
}

impl Cells for MapCells<'_> {
    fn could_be_mark(&self, character: char) -> bool {
        self.mark(character).is_some()
    }

    fn bit_of(&mut self, character: char) -> Result<Option<bool>> {
        match self.mark(character) {
            None if character != ' ' => Err(self.stray(character)),
            mark => Ok(mark.map(|mark| mark == Mark::O)),
        }
    }

    fn hash_is_mark(&self) -> Option<bool> {
        // With no marks named, a picture in `#` is read as rows, to be refused at its first.
        self.marks.map(|marks| marks.contains(&'#')).or((!self.rows.is_empty()).then_some(false))
    }

    #[inline]
    fn push(&mut self, bits: u64, length: u32) -> Result<()> {
        self.rows.push_bits(bits, length)
    }

    fn end_row(&mut self) -> Result<()> {
        if self.rows.column() > 0 { self.rows.end_row() } else { Ok(()) }
    }

    fn text(&mut self, line: &Line<'_>) -> Result<()> {
        let text = line.text();
        let others = || text.chars().filter(|&it| !self.could_be_mark(it) && !is_gap(it));
        // Such a line may be a row with a slip in it, or with walls of `#`.
        let has_marks = text.chars().any(|it| self.could_be_mark(it) && it != '#');
        let is_like_a_row =
            (has_marks && !text.contains(is_gap) && !others().any(char::is_alphanumeric))
                || (text.starts_with('#')
                    && self.could_be_mark('#')
                    && is_nearly_marks(text, |it| self.could_be_mark(it)));
        if let Some(other) = others().next().filter(|_| is_like_a_row) {
            return Err(line.start.mark(self.stray(other)));
        }
        if self.first_title.is_none() && !text.starts_with(['#', '!', '/']) {
            self.first_title = Some(match others().next().filter(|_| !text.contains(' ')) {
                Some(other) => line.start.mark(self.stray(other)),
                None => {
                    line.error(text, "no map found: this is text, and no rows of marks follow it")
                }
            });
        }
        Ok(())
    }

    fn doubt(&mut self, doubt: Doubt, error: Error) -> Result<()> {
        // Letters mean the same however they are spaced, but digits that touch are a number.
        let has_digits = self.marks.is_some_and(|marks| marks.iter().any(char::is_ascii_digit));
        if doubt == Doubt::UnevenSpacing && !has_digits { Ok(()) } else { Err(error) }
    }
}

pub(super) fn write(
    map: &Map,
    output: &mut dyn Write,
    format: MapFormat,
    limits: &Limits,
) -> Result<()> {
    let bounds = map.bounds();
    let (cells, rows) = (bounds.area().saturating_u64(), bounds.height() as u64);
    // The bytes of each cell, and the further ones of each row.
    let (each_cell, each_row) = match format {
        MapFormat::Array => (4, 4),
        MapFormat::Csv => (2, 0),
        _ => (1, 1),
    };
    let bytes = cells.saturating_mul(each_cell).saturating_add(rows.saturating_mul(each_row));
    let needs = [(Limit::Cells, cells), (Limit::Rects, rows), (Limit::Bytes, bytes)];
    let fits = needs.into_iter().try_for_each(|(limit, needed)| limits.check(limit, needed));
    fits.map_err(|error| suggest_json("a text grid", map, error))?;
    let bitmap = match &map.store {
        Storage::Bitmap(bitmap) => Cow::Borrowed(bitmap),
        Storage::Rects(_) => {
            let (mut bitmap, mark) = (Bitmap::new(bounds, map.background())?, !map.background());
            map.rects_with(mark, limits)?.into_iter().for_each(|rect| bitmap.fill(rect, mark));
            Cow::Owned(bitmap)
        }
    };
    let (style, [x, o]) = match format {
        MapFormat::Array => (Style::Array, ["\"X\"", "\"O\""]),
        MapFormat::Csv => (Style::Csv, ["X", "O"]),
        _ => return write_tight(&bitmap, output),
    };
    let mark = |cell: Point| if bitmap.get(cell) == Mark::X { x } else { o };
    grid::write(output, style, bounds.width(), |writer| {
        bounds.points().try_for_each(|cell| writer.repeat(mark(cell), 1))
    })
}

fn write_tight(bitmap: &Bitmap, output: &mut dyn Write) -> Result<()> {
    let bounds = bitmap.bounds();
    for y in bounds.top()..=bounds.bottom() {
        for (word, start) in bitmap.row(y).iter().zip((0..).step_by(64)) {
            let letters: [u8; 64] = std::array::from_fn(|bit| b"XO"[(word >> bit & 1) as usize]);
            output.write_all(&letters[..(bounds.width() as usize - start).min(64)])?;
        }
        output.write_all(b"\n")?;
    }
    Ok(())
}
