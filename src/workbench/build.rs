//! The [`Workbench`] methods that build one pattern from many parts, or from many copies of one
//! part.

use super::{Workbench, on_plane};
use crate::base::{Error, ErrorKind, IntoCount, Meter, Point, Result};
use crate::pattern::tree::{BYTES_PER_NODE, BlockWriter};
use crate::pattern::{Pattern, SetOperation};

impl Workbench {
    /// Combines any number of `parts` with `operation`. The result has the first part's generation.
    /// A difference is the first part minus all the others.
    ///
    /// The parts are combined in pairs, then in pairs of pairs, and so on. So the time is nearly
    /// proportional to their total size, and a lazy iterator's parts are never all in memory at
    /// once.
    ///
    /// That order never changes which cells are alive. It can change the state of a cell that three
    /// or more parts share, either in a symmetric difference, or in a union under a
    /// History or Super rule, whose extra states annotate a two-state pattern.
    ///
    /// ```
    /// use sparselife::workbench::Workbench;
    /// use sparselife::{Pattern, SetOperation};
    ///
    /// let parts: [Pattern; 3] = ["o!".parse()?, "bo!".parse()?, "2bo!".parse()?];
    /// assert_eq!(Workbench::new().combine(parts, SetOperation::Union)?, "3o!".parse()?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Pattern::union`], or if there are no parts or the budget runs out.
    pub fn combine(
        &self,
        parts: impl IntoIterator<Item = Pattern>,
        operation: SetOperation,
    ) -> Result<Pattern> {
        let bench = self.started();
        let allowance = &bench.allowance();
        let mut parts = parts.into_iter();
        let first = parts
            .next()
            .ok_or_else(|| Error::new(ErrorKind::Invalid, "there are no parts to combine"))?;
        // A difference subtracts the union of the other parts from the first.
        let rest_operation =
            if operation == SetOperation::Difference { SetOperation::Union } else { operation };
        // The partial results for the parts after the first. The stack works like a binary counter:
        // it has an entry of 2^n parts for each bit n that is set in `count`, the largest first.
        let mut stack: Vec<Pattern> = Vec::new();
        for (count, mut part) in (1u64..).zip(parts) {
            // Fail if the rules differ.
            first.common_rule(&part)?;
            let carries = count.trailing_zeros() as usize;
            for earlier in stack.drain(stack.len() - carries..).rev() {
                part = earlier.combined(&part, rest_operation, allowance)?;
            }
            stack.push(part);
            // After an odd count, the top entry is one of the caller's parts. After an even count,
            // this call built every entry, so all of them count toward its memory.
            if count.is_multiple_of(2) {
                let nodes: u64 = stack.iter().map(|entry| entry.occupied().node_count()).sum();
                Meter::new(&bench.budget).require_memory(nodes * BYTES_PER_NODE)?;
            }
        }
        let Some(last) = stack.pop() else { return Ok(first) };
        let rest = stack
            .iter()
            .try_rfold(last, |rest, earlier| earlier.combined(&rest, rest_operation, allowance))?;
        first.combined(&rest, operation, allowance)
    }

    /// Returns `columns` by `rows` copies of `pattern`. `pitch` is the offset from one copy to the
    /// next, across and down. The first copy stays where `pattern` is.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::workbench::Workbench;
    ///
    /// let block: Pattern = "2o$2o!".parse()?;
    /// let row = Workbench::new().tile(&block, (3u64, 1u64), (4, 4))?;
    /// assert_eq!(row, "2o2b2o2b2o$2o2b2o2b2o!".parse()?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a copy is outside the grid, a limit is exceeded or the budget runs out.
    pub fn tile(
        &self,
        pattern: &Pattern,
        (columns, rows): (impl IntoCount, impl IntoCount),
        pitch: (u64, u64),
    ) -> Result<Pattern> {
        let allowance = &self.started().allowance();
        let (pitch_x, pitch_y) = pitch;
        let row = on_plane(pattern)?.repeated(&columns.into(), [pitch_x, 0], allowance)?;
        row.repeated(&rows.into(), [0, pitch_y], allowance)?.with_rule(pattern.rule())
    }

    /// Replaces each cell of `pattern` with a whole pattern, as when building with metacells (large
    /// patterns that each act as one cell).
    ///
    /// Each live cell (x, y) becomes a copy of `live`, moved by x and y times the `pitch`. Each
    /// dead cell within the bounding box becomes a copy of `dead`, if that is given. The result has
    /// the rule and the generation of `live`.
    ///
    /// Where copies of the same pattern overlap, the states that fall on one cell are sorted from
    /// lowest to highest, and combined in that order as in a [union](SetOperation). Where `live`
    /// and `dead` overlap, the copies of `live` are the union's first pattern and the copies of
    /// `dead` are its second.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::workbench::Workbench;
    ///
    /// let layout: Pattern = "obo!".parse()?;
    /// let block: Pattern = "2o$2o!".parse()?;
    /// let blocks = Workbench::new().metafy(&layout, &block, None, (3, 3))?;
    /// assert_eq!(blocks, "2o4b2o$2o4b2o!".parse()?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `pattern` has more cells than the limit, a copy would start beyond `i64`, or as
    /// [`tile`](Self::tile) and [`combine`](Self::combine).
    pub fn metafy(
        &self,
        pattern: &Pattern,
        live: &Pattern,
        dead: Option<&Pattern>,
        pitch: (u64, u64),
    ) -> Result<Pattern> {
        let bench = self.started();
        let plane_rule = live.rule().without_grid();
        let allowance = &bench.allowance();
        // Builds a pattern with one cell at the offset of each copy.
        let offsets_of = |cells: &mut dyn Iterator<Item = Point>| {
            let mut offsets = BlockWriter::new(allowance);
            for cell in cells {
                offsets.push_cell(copy_offset(cell, pitch)?)?;
            }
            Pattern::from_tree(offsets.finish()?, plane_rule.clone(), live.generation())
        };
        // Fail if there are too many cells to visit one by one.
        pattern.population_within_limit(&self.limits)?;
        let mut rule = live.rule();
        let live_offsets = offsets_of(&mut pattern.cells()?)?;
        // `stamped` puts a copy of its argument at each offset.
        let mut whole = live_offsets.stamped(&on_plane(live)?, allowance)?;
        if let Some((dead, bounds)) = dead.zip(pattern.bounds()) {
            rule = live.common_rule(dead)?;
            // Start from the offset for the bounding box's top-left cell, and repeat it to fill the
            // box.
            let top_left = offsets_of(&mut bounds.to_rect()?.points().take(1))?;
            let all_offsets = bench.tile(&top_left, (bounds.width, bounds.height), pitch)?;
            let dead_offsets =
                all_offsets.combined(&live_offsets, SetOperation::Difference, allowance)?;
            whole = whole.combined(
                &dead_offsets.stamped(&on_plane(dead)?, allowance)?,
                SetOperation::Union,
                allowance,
            )?;
        }
        whole.with_rule(rule)
    }
}

/// Returns the offset of the copy that replaces `cell`: its coordinates times the pitch.
fn copy_offset(cell: Point, (pitch_x, pitch_y): (u64, u64)) -> Result<Point> {
    let scaled = |coordinate: i64, pitch: u64| {
        i64::try_from(i128::from(coordinate) * i128::from(pitch)).ok()
    };
    scaled(cell.x, pitch_x).zip(scaled(cell.y, pitch_y)).map(Point::from).ok_or_else(|| {
        Error::new(
            ErrorKind::OutOfRange,
            format!("the copy for the cell {cell} would start beyond i64"),
        )
    })
}
