//! Reads and writes a [`Map`] as a text grid of X (walls) and O (open ground): plain rows, CSV, or
//! nested arrays. The grid syntax is shared with pattern files, in `format::io::grid`.

use std::io::Write;

use super::MapFormat;
use crate::base::text::{Line, Source, malformed};
use crate::base::{Limits, Point, Result};
use crate::capture::bitmap::{Bitmap, RowWriter};
use crate::capture::map::Map;
use crate::capture::mark::{Mark, stray_mark_error};
use crate::format::io::grid::{self, CellSink, GridStyle, TextGrid};

/// Reads a text grid. `marks` holds the characters for X and O, if they are not those letters.
pub(super) fn read(
    source: &mut Source<'_>,
    marks: Option<[char; 2]>,
    limits: &Limits,
) -> Result<Map> {
    let text = source.rest_as_grid()?;
    let is_mark = |letter| marks.map_or("XxOo".contains(letter), |marks| marks.contains(&letter));
    // Only the lines that the grid parser itself recognizes are titles.
    let is_extra_title = |_: &str| false;
    let mut grid = TextGrid::new(&text, &is_mark, is_extra_title, limits)?;
    // A comment between rows may separate two maps. Reading those as one map would change their
    // regions, so such a comment is not allowed.
    grid.comments_start_boards = true;
    // `sample` holds the grid's first rows.
    let has_no_rows = grid.sample.is_empty();
    if has_no_rows && let Some(title) = grid.titles.first() {
        let error = malformed("no map found: this is text, and no rows of marks follow it");
        return Err(title.start.attach_to(error));
    }
    let mut cells = MapCells { rows: RowWriter::new(limits), marks };
    // A map has no Life 1.05 blocks, and is known to be a grid, so spaces may be cells.
    let has_blocks = false;
    let is_declared_grid = true;
    grid.read_cells(&mut cells, has_blocks, is_declared_grid)?;
    Ok(Map::from_bitmap(cells.rows.finish()?, Mark::O))
}

/// Receives cells from the grid parser, and stores them in a bitmap.
struct MapCells<'a> {
    rows: RowWriter<'a>,
    marks: Option<[char; 2]>,
}

impl CellSink for MapCells<'_> {
    const HAS_DEAD_CELLS: bool = false;

    /// Returns true for O and false for X, as a bitmap stores them.
    fn bit_of(&mut self, mark: char) -> Result<bool> {
        match self.marks {
            Some([x, o]) if mark == x || mark == o => Ok(mark == o),
            None if "XxOo".contains(mark) => Ok(mark.eq_ignore_ascii_case(&'O')),
            _ if mark == ' ' => Err(malformed("this cell is empty; every cell needs a mark")),
            Some([x, o]) => {
                Err(malformed(format!("stray mark {mark:?}: this map holds only {x:?} and {o:?}")))
            }
            None => Err(stray_mark_error(mark)),
        }
    }

    #[inline]
    fn push(&mut self, bits: u64, length: u32) -> Result<()> {
        self.rows.push_bits(bits, length)
    }

    fn end_row(&mut self) -> Result<()> {
        self.rows.end_row()
    }

    /// Ignores the comment, since a map stores no text.
    fn comment(&mut self, _: &Line<'_>) -> Result<()> {
        Ok(())
    }
}

/// Returns the text to write for an X cell and for an O cell. In an array they are JSON strings,
/// unless both marks are digits. In CSV, only a space is quoted.
pub(super) fn cell_texts(marks: Option<[char; 2]>, format: MapFormat) -> [String; 2] {
    let marks = marks.unwrap_or(['X', 'O']);
    marks.map(|mark| match format {
        MapFormat::Array if !marks.iter().all(char::is_ascii_digit) => {
            serde_json::Value::from(mark.to_string()).to_string()
        }
        MapFormat::Csv if mark == ' ' => format!("\"{mark}\""),
        _ => mark.to_string(),
    })
}

/// Writes `bitmap` as a grid, with the text `x` for each X cell and `o` for each O cell.
pub(super) fn write(
    bitmap: &Bitmap,
    [x, o]: &[String; 2],
    format: MapFormat,
    output: &mut dyn Write,
) -> Result<()> {
    let bounds = bitmap.bounds();
    let style = match format {
        MapFormat::Array => GridStyle::Array,
        MapFormat::Csv => GridStyle::Csv,
        _ => return write_unseparated(bitmap, [x, o], output),
    };
    let mark = |cell: Point| if bitmap.get(cell) == Mark::X { x } else { o };
    grid::write(output, style, bounds.width(), |writer| {
        bounds.points().try_for_each(|cell| writer.repeat(mark(cell), 1))
    })
}

/// Writes one line per row, with no separator between the cells.
fn write_unseparated(bitmap: &Bitmap, marks: [&str; 2], output: &mut dyn Write) -> Result<()> {
    let bounds = bitmap.bounds();
    let marks = marks.map(str::as_bytes);
    for y in bounds.top()..=bounds.bottom() {
        for (word, start) in bitmap.row(y).iter().zip((0..).step_by(64)) {
            let length = (bounds.width() as usize - start).min(64);
            // A set bit is an O, which is the second mark.
            let mark_index = |bit: usize| (word >> bit & 1) as usize;
            // If each mark is one byte, the cells of a whole word are written at once.
            if let [&[x], &[o]] = marks {
                let letters: [u8; 64] = std::array::from_fn(|bit| [x, o][mark_index(bit)]);
                output.write_all(&letters[..length])?;
            } else {
                for bit in 0..length {
                    output.write_all(marks[mark_index(bit)])?;
                }
            }
        }
        output.write_all(b"\n")?;
    }
    Ok(())
}
