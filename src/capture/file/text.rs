//! Grids of X and O, as people type and paste them.

use std::borrow::Cow;
use std::io::Write;

use super::{MapFormat, suggest_json};
use crate::base::text::{Line, Source, malformed};
use crate::base::{Limit, Limits, Point, Result};
use crate::capture::bitmap::{Bitmap, RowWriter};
use crate::capture::map::{Map, Storage};
use crate::capture::mark::{Mark, stray};
use crate::format::io::grid::{self, Cells, Grid, Style};

/// `marks` are what stands for X and for O, if they do not stand for themselves.
pub(super) fn read(
    source: &mut Source<'_>,
    marks: Option<[char; 2]>,
    limits: &Limits,
) -> Result<Map> {
    let text = source.rest_as_grid()?;
    let is_mark = |it| marks.map_or("XxOo".contains(it), |marks| marks.contains(&it));
    let mut grid = Grid::new(&text, &is_mark, |_| false, limits)?;
    // Two maps that were joined would have other regions, so no comment may stand between rows.
    grid.comments_start_boards = true;
    if let Some(title) = grid.titles.first().filter(|_| grid.sample.is_empty()) {
        return Err(title
            .start
            .mark(malformed("no map found: this is text, and no rows of marks follow it")));
    }
    let mut cells = MapCells { rows: RowWriter::new(limits), marks };
    grid.read_cells(&mut cells, false, true)?;
    Ok(Map::from_bitmap(cells.rows.finish()?, Mark::O))
}

struct MapCells<'a> {
    rows: RowWriter<'a>,
    marks: Option<[char; 2]>,
}

impl Cells for MapCells<'_> {
    const HAS_DEAD_CELLS: bool = false;

    fn bit_of(&mut self, mark: char) -> Result<bool> {
        match self.marks {
            Some([x, o]) if mark == x || mark == o => Ok(mark == o),
            None if "XxOo".contains(mark) => Ok(mark.eq_ignore_ascii_case(&'O')),
            _ if mark == ' ' => Err(malformed("this cell is empty; every cell needs a mark")),
            Some([x, o]) => {
                Err(malformed(format!("stray mark {mark:?}: this map holds only {x:?} and {o:?}")))
            }
            None => Err(stray(mark)),
        }
    }

    #[inline]
    fn push(&mut self, bits: u64, length: u32) -> Result<()> {
        self.rows.push_bits(bits, length)
    }

    fn end_row(&mut self) -> Result<()> {
        self.rows.end_row()
    }

    /// A map keeps no text.
    fn comment(&mut self, _: &Line<'_>) -> Result<()> {
        Ok(())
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
