//! Chooses the rectangles that a generation steps, and lays each out in memory.

use super::patch::{Key, PATCHES, PatchMap, Tiling};
use super::pieces::{moved, pieces};
use super::plan::{OVERHANG, Plan};
use super::strips::STRIP;
use super::sums::OVERRUN;
use crate::base::{HashMap, Meter, Rect, Result, Work, bytes_per_entry, out_of_memory};
use crate::rule::Grid;

/// Less work than this would not repay waking another thread.
pub(super) const LEAST_SHARED_WORK: Work = 100_000;

/// What it costs to step any rectangle at all, as a number of cells.
const FIXED_COST: u128 = 2048;

/// Rectangles are joined up to this width and height, or six times the reach if that is more. Larger ones would
/// leave too few to share among threads.
const LARGEST: [u128; 2] = [512, 256];

/// Boxes around some cells, one in each *zone*: a square that is at least as wide as a patch and as the range.
pub(super) struct Boxes {
    zones: Tiling,
    boxes: HashMap<Key, Rect>,
}

impl Boxes {
    pub(super) fn new(reach: usize) -> Self {
        let zones = Tiling(reach.next_power_of_two().ilog2().max(PATCHES.0));
        Self { zones, boxes: HashMap::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    /// Removes every box, and leaves room for `count` of them. If it fails, the boxes are as they were.
    pub(super) fn clear_for(&mut self, count: usize) -> Result<()> {
        self.reserve(count.saturating_sub(self.boxes.len()))?;
        self.boxes.clear();
        // Every pass over a table takes the time of its capacity.
        if self.boxes.capacity() > 32 * count + 64 {
            self.boxes.shrink_to(2 * count);
        }
        Ok(())
    }

    /// Makes room for so many more boxes.
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        self.boxes.try_reserve(more).map_err(out_of_memory)
    }

    #[inline]
    pub(super) fn add(&mut self, rect: Rect) {
        for (key, part) in self.zones.parts(rect) {
            self.boxes.entry(key).and_modify(|it| *it = it.hull(part)).or_insert(part);
        }
    }
}

/// A rectangle to be stepped, and the layout of a flat copy of the cells that it has in range.
///
/// The rows of the copy follow one another with nothing between them, so each pass over it is one long loop. They
/// are only so long that no cell of the target finds cells of the row before or after in its range.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) target: Rect,
    /// The box around the cells that are in range of the target, as it sees them over any edges.
    pub(super) occupied: Rect,
    /// The distance from one row to the next, which is a whole number of strips.
    pub(super) pitch: usize,
    /// Running totals must start where all sums are 0, which is this many rows above the target.
    pub(super) rows_above: usize,
    /// Where the target's top-left cell is in the copy.
    pub(super) origin: usize,
}

impl Window {
    /// The window of as much of `target` as can change, or `None` if none of it can.
    fn new(target: Rect, patches: &PatchMap, grid: &Grid, plan: &Plan) -> Option<Self> {
        let mut occupied = None;
        for piece in pieces(target.grown(plan.reach as u64), grid) {
            for (key, part) in PATCHES.parts(piece.rect) {
                if let Some(cells) =
                    patches.get(&key).and_then(|it| it.occupied?.intersection(part))
                {
                    let seen = moved(cells, piece.shift.x, piece.shift.y);
                    occupied = Some(occupied.map_or(seen, |others| seen.hull(others)));
                }
            }
        }
        let target = occupied?.grown(plan.spread as u64).intersection(target)?;
        let occupied = occupied?.intersection(target.grown(plan.reach as u64))?;

        let reach = plan.reach as i64;
        let span = (target.right() - occupied.left()).max(occupied.right() - target.left());
        let pitch = ((span + reach + 1) as usize).next_multiple_of(STRIP).max(plan.least_pitch());
        // Sums that start to the left of the target lie at the end of the row before.
        let starts_early = occupied.left() - reach < target.left();
        let mut rows_above = 0;
        if plan.ways_up().any(|it| !it.directions.is_empty()) {
            rows_above =
                (target.top() - occupied.top() + reach) as usize + usize::from(starts_early);
        }
        let margin = plan.reach + OVERHANG;
        let origin = (rows_above + margin) * pitch + margin.next_multiple_of(STRIP);
        Some(Self { target, occupied, pitch, rows_above, origin })
    }

    /// Where the cell (`x`, `y`) is in the copy.
    #[inline]
    pub(super) fn index(&self, x: i64, y: i64) -> usize {
        let offset = (y - self.target.top()) * self.pitch as i64 + (x - self.target.left());
        self.origin.wrapping_add_signed(offset as isize)
    }

    /// The cells in the rows of the target.
    #[inline]
    pub(super) fn cells(&self) -> usize {
        self.target.height() as usize * self.pitch
    }

    /// The work of stepping the target.
    pub(super) fn work(&self, plan: &Plan) -> Work {
        300 + plan.work(self.rows_above * self.pitch + self.cells())
    }

    /// The length of the copy.
    pub(super) fn length(&self, plan: &Plan) -> usize {
        self.origin + self.cells() + plan.reach * (self.pitch + 1) + OVERHANG + OVERRUN
    }
}

/// Finds the windows of each generation. It keeps its lists only so as not to allocate them again.
pub(super) struct Planner {
    reached: Boxes,
    targets: Vec<Rect>,
    pub(super) windows: Vec<Window>,
}

impl Planner {
    pub(super) fn new(reach: usize) -> Self {
        Self { reached: Boxes::new(reach), targets: Vec::new(), windows: Vec::new() }
    }

    /// The most that the lists of boxes take for each zone that has changes, with the eight around it.
    pub(super) const BYTES_PER_ZONE: u64 =
        9 * (bytes_per_entry::<(Key, Rect)>() + (size_of::<Rect>() + size_of::<Window>()) as u64);

    /// Fills the list of windows, so that they cover every cell that has one of the `changed` cells in range.
    pub(super) fn plan(
        &mut self,
        changed: &Boxes,
        patches: &PatchMap,
        grid: &Grid,
        plan: &Plan,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let Self { reached, targets, windows } = self;
        reached.clear_for(changed.boxes.len())?;
        for rect in changed.boxes.values() {
            meter.spend(40)?;
            // A box reaches three zones each way, and on a torus it may do so on both sides of a join.
            reached.reserve(25)?;
            pieces(rect.grown(plan.reach as u64), grid).for_each(|piece| reached.add(piece.rect));
        }
        targets.clear();
        targets.try_reserve(reached.boxes.len()).map_err(out_of_memory)?;
        targets.extend(reached.boxes.values());

        // Each rectangle is stepped with a margin, so it often pays to join them: along rows, and then down columns.
        let zone = |rect: &Rect| reached.zones.key(rect.left(), rect.top());
        meter.sort_by_key(targets, &|rect| (zone(rect)[1], rect.left()))?;
        targets.dedup_by(|later, earlier| join(earlier, *later, plan.reach));
        meter.sort_by_key(targets, &|rect| (zone(rect)[0], rect.top()))?;
        targets.dedup_by(|later, earlier| join(earlier, *later, plan.reach));

        windows.clear();
        windows.try_reserve(targets.len()).map_err(out_of_memory)?;
        for &target in &*targets {
            meter.spend(60)?;
            windows.extend(Window::new(target, patches, grid, plan));
        }
        Ok(())
    }

    /// Halves the largest windows until each of so many `threads` has one, while that shortens the generation.
    pub(super) fn divide(&mut self, threads: usize, patches: &PatchMap, grid: &Grid, plan: &Plan) {
        let windows = &mut self.windows;
        while windows.len() < threads {
            windows.sort_unstable_by_key(|window| window.work(plan));
            let Some(&whole) = windows.last() else { return };
            let longest = |halves: &[Option<Window>; 2]| {
                halves.iter().flatten().map(|half| half.work(plan)).max().unwrap_or(0)
            };
            let ways = halves(whole.target)
                .map(|halves| halves.map(|half| Window::new(half, patches, grid, plan)));
            // Each half needs its own margin, so under a long range it may take nearly as long as the whole.
            let pays = |halves: &_| 5 * longest(halves) <= 4 * whole.work(plan);
            match ways.filter(pays).min_by_key(longest) {
                Some(halves) if whole.work(plan) >= LEAST_SHARED_WORK => {
                    windows.pop();
                    windows.extend(halves.into_iter().flatten());
                }
                _ => return,
            }
        }
    }
}

/// The left and right halves of `rect`, and then its top and bottom halves, if it has them.
fn halves(rect: Rect) -> impl Iterator<Item = [Rect; 2]> {
    let (first, last) = ((rect.left(), rect.top()), (rect.right(), rect.bottom()));
    let x = rect.left() + (rect.width() / 2) as i64;
    let y = rect.top() + (rect.height() / 2) as i64;
    let cuts = [
        (x > first.0).then_some(((x - 1, last.1), (x, first.1))),
        (y > first.1).then_some(((last.0, y - 1), (first.0, y))),
    ];
    let cuts = cuts.into_iter().flatten();
    cuts.map(move |(end, start)| [Rect::from_corners(first, end), Rect::from_corners(start, last)])
}

/// Widens `first` to take in `second` if that is cheaper than to step both, and says whether it did.
#[inline]
fn join(first: &mut Rect, second: Rect, reach: usize) -> bool {
    let (both, margin) = (first.hull(second), 2 * reach as u128);
    let cost = |rect: Rect| FIXED_COST + (rect.width() + margin) * (rect.height() + margin);
    let pays = both.width() <= LARGEST[0].max(3 * margin)
        && both.height() <= LARGEST[1].max(3 * margin)
        && cost(both) <= cost(*first) + cost(second);
    if pays {
        *first = both;
    }
    pays
}
