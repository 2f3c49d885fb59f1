//! Chooses the rectangles that the Larger than Life engine steps in a generation, and lays out a
//! buffer for each.
//!
//! The *reach* of a rule is the greatest distance from a cell to a neighbor, along either axis.
//! Only the cells within reach of a recent change can change. The planner covers those cells with
//! *target* rectangles. A *window* is a target together with the cells within reach of it, which
//! are needed to step it.

use super::patch::{PATCHES, PatchMap, Tiling, TilingKey};
use super::pieces::{moved, pieces};
use super::plan::{OVERHANG, SumPlan};
use super::strips::STRIP;
use super::sums::OVERRUN_BYTES;
use crate::base::{HashMap, Meter, Rect, Result, Work, bytes_per_entry, out_of_memory};
use crate::rule::Grid;

/// The least work that justifies waking another thread.
pub(super) const MIN_PARALLEL_WORK: Work = 100_000;

/// The fixed cost of stepping a rectangle, as an equivalent number of cells.
const FIXED_COST_IN_CELLS: u128 = 2048;

/// Rectangles are merged up to this width and height, or up to six times the reach if that is more.
/// Larger rectangles would leave too few to share among threads.
const MAX_MERGED_WIDTH: u128 = 512;
const MAX_MERGED_HEIGHT: u128 = 256;

/// The fixed work of stepping a window, in addition to the work for its cells.
const WORK_PER_WINDOW: Work = 300;

/// The work of growing one box of changes by the reach.
const PLANNING_WORK_PER_BOX: Work = 40;

/// The work of laying out the window for one target.
const PLANNING_WORK_PER_TARGET: Work = 60;

/// Covers a set of cells with bounding boxes, at most one in each *zone*. The zones are equal
/// squares, at least as wide as the rule's reach and as a patch (the engine's unit of storage, 64
/// cells wide).
pub(super) struct ZoneBoxes {
    zones: Tiling,
    boxes: HashMap<TilingKey, Rect>,
}

impl ZoneBoxes {
    pub(super) fn new(reach: usize) -> Self {
        let zones = Tiling { log_side: reach.next_power_of_two().ilog2().max(PATCHES.log_side) };
        Self { zones, boxes: HashMap::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    /// Removes every box, and reserves space for `count` boxes. If this fails, the boxes are
    /// unchanged.
    pub(super) fn clear_for(&mut self, count: usize) -> Result<()> {
        self.reserve(count.saturating_sub(self.boxes.len()))?;
        self.boxes.clear();
        // Iterating over a hash map takes time in proportion to its capacity, so shrink an
        // oversized one.
        if self.boxes.capacity() > 32 * count + 64 {
            self.boxes.shrink_to(2 * count);
        }
        Ok(())
    }

    /// Reserves space for `more` additional boxes.
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        self.boxes.try_reserve(more).map_err(out_of_memory)
    }

    /// Extends the boxes to cover `rect`.
    #[inline]
    pub(super) fn add(&mut self, rect: Rect) {
        for (key, part) in self.zones.parts(rect) {
            self.boxes.entry(key).and_modify(|old| *old = old.hull(part)).or_insert(part);
        }
    }
}

/// A rectangle to step, and the layout of a flat buffer for the cells within reach of it.
///
/// The buffer's rows follow one another with no gaps, so each pass over it is one long loop. A
/// neighborhood may run off the end of its row into the adjacent one. The rows are just long enough
/// that it finds only empty cells there.
#[derive(Clone, Copy)]
pub(super) struct StepWindow {
    /// The cells whose next states are computed.
    pub(super) target: Rect,
    /// The bounding box of the nonzero cells within reach of the target. On a torus, it may extend
    /// beyond the grid's edges to include wrapped cells.
    pub(super) occupied: Rect,
    /// The distance from one row to the next in the buffer, which is a multiple of [`STRIP`].
    pub(super) pitch: usize,
    /// The number of rows above the target at which the [running totals](super::plan) start. They
    /// must start where all sums are 0.
    pub(super) rows_above: usize,
    /// The index of the target's top-left cell in the buffer.
    pub(super) origin: usize,
}

impl StepWindow {
    /// Returns the window for the part of `target` that is close enough to a nonzero cell to
    /// change, or `None` if there is no such part.
    fn new(target: Rect, patches: &PatchMap, grid: &Grid, plan: &SumPlan) -> Option<Self> {
        let mut occupied = None;
        for piece in pieces(target.grown(plan.reach as u64), grid) {
            for (key, part) in PATCHES.parts(piece.rect) {
                if let Some(cells) =
                    patches.get(&key).and_then(|patch| patch.occupied?.intersection(part))
                {
                    let unwrapped = moved(cells, piece.shift.x, piece.shift.y);
                    occupied = Some(occupied.map_or(unwrapped, |others| unwrapped.hull(others)));
                }
            }
        }
        // Trim the target to where a cell can be born, which is at most `birth_margin` outside the
        // box of nonzero cells. Then trim that box to the cells within reach of the trimmed target.
        let target = occupied?.grown(plan.birth_margin as u64).intersection(target)?;
        let occupied = occupied?.intersection(target.grown(plan.reach as u64))?;

        let reach = plan.reach as i64;
        // The greatest horizontal distance between a target cell and a nonzero cell.
        let span = (target.right() - occupied.left()).max(occupied.right() - target.left());
        let pitch = ((span + reach + 1) as usize).next_multiple_of(STRIP).max(plan.min_pitch());
        // Nonzero sums to the left of the target are stored at the end of the previous row, so the
        // running totals must then start one row earlier.
        let starts_early = occupied.left() - reach < target.left();
        let mut rows_above = 0;
        let has_running_totals = plan.formulas().any(|formula| !formula.directions.is_empty());
        if has_running_totals {
            rows_above =
                (target.top() - occupied.top() + reach) as usize + usize::from(starts_early);
        }
        // The first sum reads cells up to `margin` above it and to its left.
        let margin = plan.reach + OVERHANG;
        let origin = (rows_above + margin) * pitch + margin.next_multiple_of(STRIP);
        Some(Self { target, occupied, pitch, rows_above, origin })
    }

    /// Returns the index of the cell (`x`, `y`) in the buffer.
    #[inline]
    pub(super) fn index(&self, x: i64, y: i64) -> usize {
        let offset = (y - self.target.top()) * self.pitch as i64 + (x - self.target.left());
        self.origin.wrapping_add_signed(offset as isize)
    }

    /// Returns the number of cells in the buffer's rows that hold the target.
    #[inline]
    pub(super) fn cells(&self) -> usize {
        self.target.height() as usize * self.pitch
    }

    /// Estimates the work of stepping the target.
    pub(super) fn work(&self, plan: &SumPlan) -> Work {
        WORK_PER_WINDOW + plan.work(self.rows_above * self.pitch + self.cells())
    }

    /// Returns the length of the whole buffer, including the cells after the target that the last
    /// sums read.
    pub(super) fn length(&self, plan: &SumPlan) -> usize {
        self.origin + self.cells() + plan.reach * (self.pitch + 1) + OVERHANG + OVERRUN_BYTES
    }
}

/// Chooses the windows of each generation. Its lists are kept between generations only to reuse
/// their memory.
pub(super) struct WindowPlanner {
    /// Boxes around the cells within reach of a change.
    reached: ZoneBoxes,
    /// The same boxes, after nearby ones have been merged.
    targets: Vec<Rect>,
    pub(super) windows: Vec<StepWindow>,
}

impl WindowPlanner {
    pub(super) fn new(reach: usize) -> Self {
        Self { reached: ZoneBoxes::new(reach), targets: Vec::new(), windows: Vec::new() }
    }

    /// The most bytes that the planner's lists take for a zone that has changes, together with the
    /// eight zones around it.
    pub(super) const BYTES_PER_ZONE: u64 = 9
        * (bytes_per_entry::<(TilingKey, Rect)>()
            + (size_of::<Rect>() + size_of::<StepWindow>()) as u64);

    /// Fills `windows` so that their targets cover every cell that the `changed` cells may cause to
    /// change.
    pub(super) fn plan(
        &mut self,
        changed: &ZoneBoxes,
        patches: &PatchMap,
        grid: &Grid,
        plan: &SumPlan,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let Self { reached, targets, windows } = self;
        reached.clear_for(changed.boxes.len())?;
        for rect in changed.boxes.values() {
            meter.spend(PLANNING_WORK_PER_BOX)?;
            // A grown box spans up to three zones along each axis. Reserve for five, because on a
            // torus it may span more once it is split where the grid's edges are joined.
            reached.reserve(5 * 5)?;
            for piece in pieces(rect.grown(plan.reach as u64), grid) {
                reached.add(piece.rect);
            }
        }
        targets.clear();
        targets.try_reserve(reached.boxes.len()).map_err(out_of_memory)?;
        targets.extend(reached.boxes.values());

        // Each rectangle needs its own margin, so merging nearby ones often saves work. Merge along
        // the rows first, and then down the columns. `dedup_by` removes each rectangle that was
        // merged into the one before.
        let zone = |rect: &Rect| reached.zones.key(rect.left(), rect.top());
        meter.sort_by_key(targets, &|rect| {
            let [_, zone_row] = zone(rect);
            (zone_row, rect.left())
        })?;
        targets.dedup_by(|later, earlier| try_merge(earlier, *later, plan.reach));
        meter.sort_by_key(targets, &|rect| {
            let [zone_column, _] = zone(rect);
            (zone_column, rect.top())
        })?;
        targets.dedup_by(|later, earlier| try_merge(earlier, *later, plan.reach));

        windows.clear();
        windows.try_reserve(targets.len()).map_err(out_of_memory)?;
        for &target in &*targets {
            meter.spend(PLANNING_WORK_PER_TARGET)?;
            if let Some(window) = StepWindow::new(target, patches, grid, plan) {
                windows.push(window);
            }
        }
        Ok(())
    }

    /// Splits the largest window in half, repeatedly, until there is a window for each of `threads`
    /// threads or splitting no longer saves time.
    pub(super) fn divide(
        &mut self,
        threads: usize,
        patches: &PatchMap,
        grid: &Grid,
        plan: &SumPlan,
    ) {
        let windows = &mut self.windows;
        while windows.len() < threads {
            windows.sort_unstable_by_key(|window| window.work(plan));
            let Some(&whole) = windows.last() else { return };
            // A half is `None` if none of its cells can change, and then it takes no work.
            let work_of_slower = |halves: &[Option<StepWindow>; 2]| {
                halves.iter().flatten().map(|half| half.work(plan)).max().unwrap_or(0)
            };
            let splits = ways_to_halve(whole.target)
                .map(|halves| halves.map(|half| StepWindow::new(half, patches, grid, plan)));
            // Each half needs its own margin, so with a long reach it may take nearly as long as
            // the whole. Split only if the slower half saves at least a fifth of the time.
            let is_worthwhile = |halves: &_| 5 * work_of_slower(halves) <= 4 * whole.work(plan);
            match splits.filter(is_worthwhile).min_by_key(work_of_slower) {
                Some(halves) if whole.work(plan) >= MIN_PARALLEL_WORK => {
                    windows.pop();
                    windows.extend(halves.into_iter().flatten());
                }
                _ => return,
            }
        }
    }
}

/// Returns the ways to cut `rect` in two: into left and right halves, and into top and bottom
/// halves. A side of one cell is not cut.
fn ways_to_halve(rect: Rect) -> impl Iterator<Item = [Rect; 2]> {
    let (left, right) = (rect.left(), rect.right());
    let (top, bottom) = (rect.top(), rect.bottom());
    let x = left + (rect.width() / 2) as i64;
    let y = top + (rect.height() / 2) as i64;
    // Each cut is the last cell of the first half, and the first cell of the second.
    let cuts = [
        (x > left).then_some(((x - 1, bottom), (x, top))),
        (y > top).then_some(((right, y - 1), (left, y))),
    ];
    let cuts = cuts.into_iter().flatten();
    cuts.map(move |(end, start)| {
        [Rect::from_corners((left, top), end), Rect::from_corners(start, (right, bottom))]
    })
}

/// Grows `first` to include `second`, if the result is not too large and costs no more to step than
/// the two separately. Returns whether it did.
#[inline]
fn try_merge(first: &mut Rect, second: Rect, reach: usize) -> bool {
    let both = first.hull(second);
    let both_margins = 2 * reach as u128;
    let cost = |rect: Rect| {
        FIXED_COST_IN_CELLS + (rect.width() + both_margins) * (rect.height() + both_margins)
    };
    let is_worthwhile = both.width() <= MAX_MERGED_WIDTH.max(3 * both_margins)
        && both.height() <= MAX_MERGED_HEIGHT.max(3 * both_margins)
        && cost(both) <= cost(*first) + cost(second);
    if is_worthwhile {
        *first = both;
    }
    is_worthwhile
}
