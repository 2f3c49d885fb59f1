//! Writes RLE.

use std::io::Write;

use crate::base::Result;
use crate::format::Document;
use crate::format::emit::{push_decimal, write_text};
use crate::format::frame::Frame;
use crate::rule::State;

const LINE_WIDTH: usize = 70;

pub(in crate::format) fn write(
    document: &Document,
    (rule, table): (&str, Option<&str>),
    frame: Option<&Frame>,
    output: &mut dyn Write,
) -> Result<()> {
    let (pattern, origin) = (document.pattern(), frame.map(Frame::origin).unwrap_or_default());
    let (width, height) = frame.map_or((0, 0), |frame| (frame.width(), frame.height()));
    // Golly obeys this line only at the very top.
    writeln!(output, "#CXRLE Pos={},{} Gen={}", origin.x, origin.y, pattern.generation())?;
    write_text(document, ["#N ", "#O ", "#C "], output)?;
    writeln!(output, "x = {width}, y = {height}, rule = {rule}")?;

    let [dead, live] = if pattern.rule().states() == 2 { *b"bo" } else { *b".A" };

    let mut lines = Lines::new(output);
    if let Some(frame) = frame {
        let (mut column, mut row, mut widest) = (0u128, 0, 0);
        let mut states = Vec::new();
        frame.for_each_run(&mut |run| {
            if run.row > row {
                lines.push(run.row - row, b'$')?;
                (column, row) = (0, run.row);
            }
            lines.push(run.column - column as u64, dead)?;
            column = u128::from(run.column) + u128::from(run.length);
            widest = column.max(widest);
            if !pattern.has_states() {
                return lines.push(run.length, live);
            }
            frame.copy_states(run, &mut states)?;
            states
                .chunk_by(State::eq)
                .try_for_each(|alike| lines.push_state(alike.len() as u64, alike[0]))
        })?;
        // A declared box can be larger than its cells. Dead cells then show that it is meant.
        let rows_left = (height - 1) as u64 - row;
        lines.push(rows_left, b'$')?;
        if widest < width {
            let cells_left = width - if rows_left == 0 { column } else { 0 };
            // A row as wide as `i64` has one cell more than a count can hold.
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

/// Wraps lines between runs.
struct Lines<'a> {
    output: &'a mut dyn Write,
    line: Vec<u8>,
}

impl<'a> Lines<'a> {
    fn new(output: &'a mut dyn Write) -> Self {
        Self { output, line: Vec::with_capacity(2 * LINE_WIDTH) }
    }

    #[inline]
    fn push(&mut self, count: u64, letter: u8) -> Result<()> {
        let start = self.line.len();
        match count {
            0 => return Ok(()),
            // Whether a soup's next run has a count cannot be predicted, so do not branch on it.
            1..=9 => {
                let first = if count == 1 { letter } else { b'0' + count as u8 };
                self.line.extend_from_slice(&[first, letter]);
                self.line.truncate(start + 1 + usize::from(count > 1));
            }
            _ => {
                push_decimal(&mut self.line, count);
                self.line.push(letter);
            }
        }
        if self.line.len() > LINE_WIDTH { self.end_line(start) } else { Ok(()) }
    }

    /// A run of a state above 0. States are `A` to `X`, and then `pA` to `yO`.
    fn push_state(&mut self, count: u64, state: State) -> Result<()> {
        let (high, low) = ((state - 1) / 24, (state - 1) % 24);
        if high == 0 {
            return self.push(count, b'A' + low);
        }
        let start = self.line.len();
        if count > 1 {
            push_decimal(&mut self.line, count);
        }
        self.line.extend([b'o' + high, b'A' + low]);
        if self.line.len() > LINE_WIDTH { self.end_line(start) } else { Ok(()) }
    }

    fn finish(mut self) -> Result<()> {
        self.push(1, b'!')?;
        self.end_line(self.line.len())
    }

    fn end_line(&mut self, length: usize) -> Result<()> {
        self.line.insert(length, b'\n');
        self.output.write_all(&self.line[..=length])?;
        self.line.drain(..=length);
        Ok(())
    }
}
