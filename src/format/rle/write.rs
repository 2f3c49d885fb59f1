//! Writes RLE, in the syntax that the parent module describes.

use std::io::Write;

use crate::base::Result;
use crate::format::Document;
use crate::format::cell_box::CellBox;
use crate::format::write_helpers::{push_decimal, write_text};
use crate::rule::State;

/// The most characters in a line of the body.
const MAX_LINE_CHARS: usize = 70;

/// Writes `document` as RLE. `rule` is the rule string, and `table` is the text of a rule table to
/// embed after the cells. `cell_box` is the box to write, and may be `None` for an empty pattern.
pub(in crate::format) fn write(
    document: &Document,
    (rule, table): (&str, Option<&str>),
    cell_box: Option<&CellBox>,
    output: &mut dyn Write,
) -> Result<()> {
    let pattern = document.pattern();
    let origin = cell_box.map(CellBox::origin).unwrap_or_default();
    let (width, height) = cell_box.map_or((0, 0), |cell_box| (cell_box.width(), cell_box.height()));
    // Golly obeys a `#CXRLE` line only at the very top of the file.
    writeln!(output, "#CXRLE Pos={},{} Gen={}", origin.x, origin.y, pattern.generation())?;
    write_text(document, ["#N ", "#O ", "#C "], output)?;
    writeln!(output, "x = {width}, y = {height}, rule = {rule}")?;

    let [dead, live] = if pattern.rule().states() == 2 { *b"bo" } else { *b".A" };

    let mut lines = LineWrapper::new(output);
    if let Some(cell_box) = cell_box {
        // The position of the next cell to write, and the length of the longest row so far.
        let (mut column, mut row) = (0u128, 0);
        let mut widest = 0;
        let mut states = Vec::new();
        cell_box.for_each_run(&mut |run| {
            if run.row > row {
                lines.push(run.row - row, b'$')?;
                (column, row) = (0, run.row);
            }
            lines.push(run.column - column as u64, dead)?;
            column = u128::from(run.column) + u128::from(run.length);
            widest = column.max(widest);
            if !pattern.has_states_above_one() {
                return lines.push(run.length, live);
            }
            cell_box.copy_states(run, &mut states)?;
            states
                .chunk_by(State::eq)
                .try_for_each(|same_state| lines.push_state(same_state.len() as u64, same_state[0]))
        })?;
        // A box that the document declares can be larger than its live cells. Write dead cells up
        // to its edges, to show that the size is intended.
        let rows_left = (height - 1) as u64 - row;
        lines.push(rows_left, b'$')?;
        if widest < width {
            let cells_left = width - if rows_left == 0 { column } else { 0 };
            // A row that spans all of `i64` has one cell more than a count can hold, so it takes
            // two runs.
            let count = u64::try_from(cells_left).unwrap_or(u64::MAX);
            lines.push(count, dead)?;
            lines.push((cells_left - u128::from(count)) as u64, dead)?;
        }
    }
    lines.finish()?;
    if let Some(table) = table {
        write!(output, "\n{table}")?;
    }
    Ok(())
}

/// Writes runs, and starts a new line before a run that would not fit.
struct LineWrapper<'a> {
    output: &'a mut dyn Write,
    /// The current line, which has not been written yet.
    line: Vec<u8>,
}

impl<'a> LineWrapper<'a> {
    fn new(output: &'a mut dyn Write) -> Self {
        Self { output, line: Vec::with_capacity(2 * MAX_LINE_CHARS) }
    }

    /// Adds a run of `count` times `letter`, or nothing if `count` is 0.
    #[inline]
    fn push(&mut self, count: u64, letter: u8) -> Result<()> {
        let start = self.line.len();
        match count {
            0 => return Ok(()),
            // In a random pattern, the CPU cannot predict whether `count` is 1, so these counts
            // share one path.
            1..=9 => {
                // Append two bytes, and drop the second if the run has no count.
                let first = if count == 1 { letter } else { b'0' + count as u8 };
                self.line.extend_from_slice(&[first, letter]);
                self.line.truncate(start + 1 + usize::from(count > 1));
            }
            _ => {
                push_decimal(&mut self.line, count);
                self.line.push(letter);
            }
        }
        if self.line.len() > MAX_LINE_CHARS { self.end_line(start) } else { Ok(()) }
    }

    /// Adds a run of a state above 0. States 1 to 24 are `A` to `X`, and the rest are `pA` to `yO`.
    fn push_state(&mut self, count: u64, state: State) -> Result<()> {
        let (prefix_rank, letter_index) = ((state - 1) / 24, (state - 1) % 24);
        if prefix_rank == 0 {
            return self.push(count, b'A' + letter_index);
        }
        let start = self.line.len();
        if count > 1 {
            push_decimal(&mut self.line, count);
        }
        self.line.extend([b'p' + (prefix_rank - 1), b'A' + letter_index]);
        if self.line.len() > MAX_LINE_CHARS { self.end_line(start) } else { Ok(()) }
    }

    fn finish(mut self) -> Result<()> {
        self.push(1, b'!')?;
        self.end_line(self.line.len())
    }

    /// Writes the first `length` bytes of `line` and a newline. The rest starts the next line.
    fn end_line(&mut self, length: usize) -> Result<()> {
        self.line.insert(length, b'\n');
        self.output.write_all(&self.line[..=length])?;
        self.line.drain(..=length);
        Ok(())
    }
}
