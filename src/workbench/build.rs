//! One pattern from many parts, or from many copies of one.

use super::{Workbench, off_grid};
use crate::base::{Error, ErrorKind, IntoCount, Meter, Point, Result};
use crate::pattern::tree::{BYTES_PER_NODE, BlockWriter};
use crate::pattern::{Pattern, SetOperation};

impl Workbench {
    /// Any number of parts as one, at the first one's generation. A difference is the first less all the others.
    ///
    /// They are joined in pairs, then pairs of pairs, so the time is nearly in step with their total size, and
    /// parts that `parts` makes as it goes are never all held at once.
    /// That order never changes which cells are alive. It can change the state of a cell that three or more parts
    /// share, in a symmetric difference, or in a union under History and Super.
    ///
    /// # Errors
    /// As [`Pattern::union`], or if there are no parts or the budget runs out.
    pub fn combine(
        &self,
        parts: impl IntoIterator<Item = Pattern>,
        operation: SetOperation,
    ) -> Result<Pattern> {
        let bench = self.started();
        let (allowance, mut parts) = (&bench.allowance(), parts.into_iter());
        let first = parts
            .next()
            .ok_or_else(|| Error::new(ErrorKind::Invalid, "there are no parts to combine"))?;
        let among_rest =
            if operation == SetOperation::Difference { SetOperation::Union } else { operation };
        // Like the digits of a binary number: each is twice as many parts as the next, or more.
        let mut joined: Vec<Pattern> = Vec::new();
        for (count, mut part) in (1u64..).zip(parts) {
            first.common_rule(&part)?;
            for earlier in joined.drain(joined.len() - count.trailing_zeros() as usize..).rev() {
                part = earlier.combined(&part, among_rest, allowance)?;
            }
            joined.push(part);
            // After an even count, these are all trees that this call has built.
            if count.is_multiple_of(2) {
                let nodes: u64 = joined.iter().map(|it| it.occupied().node_count()).sum();
                Meter::new(&bench.budget).need_room_for(nodes * BYTES_PER_NODE)?;
            }
        }
        let Some(last) = joined.pop() else { return Ok(first) };
        let rest = joined
            .iter()
            .try_rfold(last, |rest, earlier| earlier.combined(&rest, among_rest, allowance))?;
        first.combined(&rest, operation, allowance)
    }

    /// So many columns and rows of copies, `pitch` apart across and down. The first stays where it is.
    ///
    /// # Errors
    /// If a copy is outside the grid, a limit is passed or the budget runs out.
    pub fn tile(
        &self,
        pattern: &Pattern,
        (columns, rows): (impl IntoCount, impl IntoCount),
        pitch: (u64, u64),
    ) -> Result<Pattern> {
        let allowance = &self.started().allowance();
        let row = off_grid(pattern)?.repeated(&columns.into(), [pitch.0, 0], allowance)?;
        row.repeated(&rows.into(), [0, pitch.1], allowance)?.with_rule(pattern.rule())
    }

    /// Replaces each live cell (x, y) by a copy of `live`, moved by x and y times the `pitch`; and each dead
    /// cell within the bounds by one of `dead`, if that is given. The result has the rule and the generation
    /// of `live`. Overlapping copies of one tile join as in a [union](SetOperation), taken from the lowest state to the
    /// highest. The copies of `dead` are then the second part of a union with those of `live`.
    ///
    /// # Errors
    /// If `pattern` has more cells than the limit, a copy would start beyond `i64`, or as [`tile`](Self::tile)
    /// and [`combine`](Self::combine).
    pub fn metafy(
        &self,
        pattern: &Pattern,
        live: &Pattern,
        dead: Option<&Pattern>,
        pitch: (u64, u64),
    ) -> Result<Pattern> {
        let (bench, plane) = (self.started(), live.rule().without_grid());
        let allowance = &bench.allowance();
        let marks_of = |cells: &mut dyn Iterator<Item = Point>| {
            let mut marks = BlockWriter::new(allowance);
            for cell in cells {
                marks.push_cell(spread(cell, pitch)?)?;
            }
            Pattern::from_tree(marks.finish()?, plane.clone(), live.generation())
        };
        pattern.expandable_population(&self.limits)?;
        let mut rule = live.rule();
        let marks = marks_of(&mut pattern.cells()?)?;
        let mut whole = marks.stamped(&off_grid(live)?, allowance)?;
        if let Some((dead, bounds)) = dead.zip(pattern.bounds()) {
            rule = live.common_rule(dead)?;
            let corner = marks_of(&mut bounds.to_rect()?.points().take(1))?;
            let others = bench.tile(&corner, (bounds.width, bounds.height), pitch)?;
            let others = others.combined(&marks, SetOperation::Difference, allowance)?;
            whole = whole.combined(
                &others.stamped(&off_grid(dead)?, allowance)?,
                SetOperation::Union,
                allowance,
            )?;
        }
        whole.with_rule(rule)
    }
}

fn spread(cell: Point, pitch: (u64, u64)) -> Result<Point> {
    let times = |line: i64, pitch: u64| i64::try_from(i128::from(line) * i128::from(pitch)).ok();
    times(cell.x, pitch.0).zip(times(cell.y, pitch.1)).map(Point::from).ok_or_else(|| {
        Error::new(
            ErrorKind::OutOfRange,
            format!("the copy for the cell {cell} would start beyond i64"),
        )
    })
}
