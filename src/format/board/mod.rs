//! Boards as people draw, type and paste them: what the marks of a grid mean for Life.
//!
//! A board that has a mark for dead cells is read by counting its marks. One that has none is read by
//! where its marks stand, so that each space, or each empty cell of a spreadsheet, is a dead cell.
//! Which it is may not be known until the end, so until then both readings are kept.

mod marks;
mod seen;

pub(super) use marks::{IS_A_MAP, is_mark};
use seen::Seen;

use super::draft::Draft;
use super::plaintext::take_comment;
use super::rows::{Origin, RowCollector};
use super::{Document, Format};
use crate::base::text::{Line, Margin, Place, Source, malformed};
use crate::base::{Error, Limit, Rect, Result};
use crate::format::io::WarningKind;
use crate::format::io::grid::{self, Cells, Doubt, Gap, Layout};

/// Reads plaintext, Life 1.05 or any other grid, with the first row at `origin`. If the caller says
/// that it `is_a_grid`, a space is always a cell.
pub(super) fn read(
    source: &mut Source<'_>,
    draft: Draft<'_>,
    origin: &Origin,
    format: Format,
    is_a_grid: bool,
) -> Result<Document> {
    let corner = (i64::try_from(&origin.x)?, i64::try_from(&origin.y)?);
    let collector = || {
        let mut rows = RowCollector::new(&Origin::default(), draft.limits);
        rows.restart_at(corner.0, corner.1).map(|()| Candidate { rows, blank_rows: 0, span: None })
    };
    let (by_count, by_place) = (collector()?, Some(collector()?));
    let mut board = Board {
        draft,
        format,
        by_count,
        by_place,
        seen: Seen::default(),
        column: 0,
        margins: [source.margin(), Margin::default()],
    };
    let layout = grid::read(source, &mut board)?;
    board.finish(layout, is_a_grid)
}

/// The cells, under one way of reading them.
struct Candidate<'a> {
    rows: RowCollector<'a>,
    /// The lines with no cells since the last with some.
    blank_rows: u64,
    /// The first and the last row that had any.
    span: Option<(u128, u128)>,
}

impl Candidate<'_> {
    /// Call it before adding to a row. Blank lines above it are dead rows, if they `count`.
    #[inline]
    fn begin(&mut self, count: bool) -> Result<()> {
        if self.rows.column() == 0 {
            let blank_rows = std::mem::take(&mut self.blank_rows);
            self.rows.go_down(if count { blank_rows } else { 0 })?;
            let row = self.rows.row();
            self.span = Some((self.span.map_or(row, |(first, _)| first), row));
        }
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.blank_rows += u64::from(self.rows.column() == 0);
        self.rows.go_down((self.rows.column() > 0).into())
    }

    /// The box that was drawn, if the first line was at (0, 0).
    fn drawn_box(&self) -> Option<Rect> {
        let (first, last) = self.span?;
        let [width, height] = [self.rows.width(), last - first + 1].map(u64::try_from);
        Rect::new(0, first.try_into().ok()?, width.ok()?, height.ok()?).ok()
    }
}

struct Board<'a> {
    draft: Draft<'a>,
    format: Format,
    by_count: Candidate<'a>,
    /// `None` once there is a mark for dead cells.
    by_place: Option<Candidate<'a>>,
    seen: Seen,
    /// The marks of this row so far.
    column: u64,
    /// Above the first mark, and below the last.
    margins: [Margin; 2],
}

impl Cells for Board<'_> {
    fn could_be_mark(&self, character: char) -> bool {
        is_mark(character)
    }

    fn bit_of(&mut self, mark: char) -> Result<Option<bool>> {
        let is_live = self.seen.pair.admit(mark)?;
        self.by_place.take_if(|_| !is_live);
        Ok(Some(is_live))
    }

    fn hash_is_mark(&self) -> Option<bool> {
        let is_ruled_out = self.format == Format::Life105 || self.seen.pair.has_digits();
        self.seen.pair.live.map(|live| live == '#').or(is_ruled_out.then_some(false))
    }

    #[inline]
    fn push(&mut self, bits: u64, length: u32) -> Result<()> {
        self.seen.cells += u64::from(length);
        self.draft.limits.check(Limit::Cells, self.seen.cells)?;
        let blanks_are_rows = self.format != Format::Life105;
        if self.column == 0 {
            self.seen.rows_after_blanks +=
                u64::from(self.seen.rows > 0 && self.by_count.blank_rows > 0);
            self.seen.rows += 1;
            self.margins[1] = Margin::default();
            self.by_count.begin(blanks_are_rows && self.seen.is_picture())?;
        }
        self.column += u64::from(length);
        if let Some(by_place) = &mut self.by_place {
            by_place.begin(blanks_are_rows)?;
            self.seen.columns[(by_place.rows.column() % 2) as usize] = true;
            self.seen.columns = self.seen.columns.map(|is_used| is_used || length > 1);
            by_place.rows.push(bits, length)?;
        }
        self.by_count.rows.push(bits, length)
    }

    #[inline]
    fn skip(&mut self, gap: Gap, ends_line: bool) -> Result<()> {
        self.seen.note_gap(gap, self.column > 0, ends_line);
        let Some(by_place) = &mut self.by_place else { return Ok(()) };
        if ends_line && self.column == 0 && gap.commas == 0 {
            let margin = &mut self.margins[usize::from(self.seen.rows > 0)];
            *margin = margin.and_line(gap.spaces);
        }
        // A separator stands between two cells, but a space is one.
        let cells = match if gap.commas > 0 { gap.commas } else { gap.tabs } {
            0 => gap.spaces,
            separators => separators + u64::from(ends_line) - u64::from(self.column > 0),
        };
        if cells + gap.indent > 0 && (self.column > 0 || !ends_line || gap.commas > 0) {
            by_place.begin(self.format != Format::Life105)?;
            by_place.rows.push_run(false, cells + gap.indent)?;
        }
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.column = 0;
        self.candidates().try_for_each(Candidate::end_row)
    }

    fn text(&mut self, line: &Line<'_>) -> Result<()> {
        if self.format == Format::Plaintext && self.seen.rows > 0 && line.is_row_of_hashes() {
            return Err(ambiguous_hashes(line.start));
        }
        let Some(("P" | "p", pair)) = line.setting() else {
            return take_comment(line, &mut self.draft, self.format);
        };
        let [x, y] = if pair.is_empty() { ["0"; 2] } else { line.pair(pair)? };
        let (x, y) = (line.small_coordinate(x)?, line.small_coordinate(y)?);
        self.draft.position = Some(Origin { x: x.into(), y: y.into() });
        self.candidates().try_for_each(|reading| {
            reading.blank_rows = 0;
            reading.rows.restart_at(x, y)
        })
    }

    fn doubt(&mut self, doubt: Doubt, error: Error) -> Result<()> {
        self.seen.doubts.push((doubt, error));
        Ok(())
    }
}

impl<'a> Board<'a> {
    fn candidates(&mut self) -> impl Iterator<Item = &mut Candidate<'a>> {
        self.by_place.iter_mut().chain([&mut self.by_count])
    }

    fn finish(self, layout: Layout, is_a_grid: bool) -> Result<Document> {
        let Self { mut draft, format, by_count, by_place, mut seen, margins, .. } = self;
        if seen.rows == 0 {
            return Err(malformed("no pattern found: the file has only comments, and no cells"));
        }
        let by_place = by_place.filter(|_| !layout.is_array);
        // With no mark for dead cells, spaces around the marks are part of the board.
        let spaced = by_place.as_ref().filter(|_| seen.places_matter() || seen.is_picture());
        let shift = if seen.places_matter() { 0 } else { seen.indent.unwrap_or(0) };
        let spaced_box = spaced.and_then(|it| with_margins(it.drawn_box()?, margins, shift));
        let reading = match by_place.filter(|_| seen.places_matter()) {
            Some(by_place) => seen.check_places(is_a_grid).map(|()| by_place)?,
            None => seen.check_counts(layout).map(|()| by_count)?,
        };
        let drawn_box = reading.drawn_box();
        let is_slight =
            seen.pair.live.is_none() || drawn_box.is_none_or(|it| it.width().min(it.height()) < 2);
        if layout.has_title && !layout.is_array && is_slight {
            return Err(malformed(
                "no pattern found: this is text, with too few marks after it to be a board",
            ));
        }
        let cells = reading.rows.finish()?;
        // Elsewhere such a line is a banner, unless nothing else could be the live cells.
        let hashes = if seen.pair.live == Some('#') {
            draft.drawing
        } else {
            draft.row_of_hashes.filter(|_| cells.occupied().is_empty())
        };
        hashes.map_or(Ok(()), |place| Err(ambiguous_hashes(place)))?;
        if layout.has_output {
            draft.warn(WarningKind::Ignored, "only the input is read, and not the output after it");
        }
        let is_placed = format == Format::Life105 || draft.position.is_some();
        draft.document.declared_box = spaced_box.or(drawn_box).filter(|_| !is_placed);
        let format = match format {
            _ if layout.is_array => Format::Array,
            Format::Plaintext if seen.anywhere.commas => Format::Csv,
            format => format,
        };
        draft.finish(cells, format)
    }
}

/// `drawn` with the rows of its `margins`, and moved `shift` columns left.
fn with_margins(drawn: Rect, margins: [Margin; 2], shift: u64) -> Option<Rect> {
    let [width, height] = [drawn.width(), drawn.height()].map(|side| side as u64);
    let [above, below] = margins.map(|margin| margin.rows(width));
    let corner =
        (drawn.left().checked_sub_unsigned(shift)?, drawn.top().checked_sub_unsigned(above)?);
    Rect::new(corner.0, corner.1, width, height + above + below).ok()
}

fn ambiguous_hashes(place: Place) -> Error {
    place.mark(malformed(
        "this line is ambiguous: it is either a comment or a row whose live cells are `#`; write \
         `O` for a live cell, or `!` before a comment",
    ))
}
