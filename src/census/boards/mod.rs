//! Fixed-size boards on which a census worker runs several soups (small random patterns) at once,
//! one soup to a board.
//!
//! A soup ends too soon to repay the cost of loading a general engine. One soup also has too few
//! active cells to keep the loops of the vectorized kernel long. So the soups of seven boards are
//! advanced together.
//!
//! # Layout
//!
//! A board is 504x504 cells, with the origin at its center. It is cut into nine tall *strips*, each
//! 56 cells wide. A *band* is four rows of a strip.
//!
//! A row of a strip is one `u64`. The middle 56 bits are the strip's own cells. The four bits at
//! each end are a *margin*: a copy of the nearest cells of the next strip on that side.
//!
//! ```text
//!        bits 0-3            bits 4-59             bits 60-63
//!     +-------------+-------------------------+-------------+
//!     | west margin |  the strip's own cells  | east margin |
//!     +-------------+-------------------------+-------------+
//! ```
//!
//! The strips of all the boards lie end to end in one array of rows (the kernel's [`Column`]), so
//! the neighbors of a band are at fixed offsets from it.
//!
//! # Advancing
//!
//! Thanks to its margins, a strip can advance four generations without reading any other strip.
//! That is one *pass*, after which the margins are refreshed. A *round* is six passes, or 24
//! generations: the amount by which [`SoupBoards::advance`] advances every board.
//!
//! A pass steps only the *awake* bands: those that changed in the previous pass, or are next to a
//! change. The other bands are *asleep*. Empty space, still lifes, and oscillators of period 2 or 4
//! are the same after every pass, so they cost nothing.

mod band_set;
mod outline;
mod step;
#[cfg(test)]
mod tests;

use std::ops::Range;

use band_set::BandSet;
pub(crate) use outline::Outline;
use outline::{OutlineJob, StripSummary};
use step::{EASTWARD, PassJob, PassLists, WESTWARD, copy_edge};

use crate::base::{Meter, Point, Rect, Result, Work, set_bit_indexes};
use crate::engine::instruction_set;
use crate::engine::kernel::{Column, Isa, Program};
use crate::engine::slab::Slab;
use crate::rule::Rule;

/// The number of copied bits at each end of a row.
const MARGIN: usize = 4;

/// The generations in a pass. Each generation invalidates one more bit at each end of a row, so a
/// pass uses up exactly the margin.
const PASS_GENERATIONS: usize = MARGIN;

/// The rows in a band. A change spreads by at most one band in a pass.
const BAND_ROWS: usize = PASS_GENERATIONS;

/// The width of a strip in cells, without its margins.
const STRIP_WIDTH: usize = 64 - 2 * MARGIN;
const STRIPS_PER_BOARD: usize = 9;

/// The bits of a row that hold the strip's own cells, rather than its margins.
pub(super) const OWN_BITS: u64 = (u64::MAX >> (2 * MARGIN)) << MARGIN;

/// One bit for each band of a strip, with bit 0 for the top band. The first and the last band
/// always stay empty.
type BandMask = u128;

/// The offset in bands from the start of one strip to the start of the next. It is not a power of
/// two, so that strips do not compete for the same sets of the CPU's cache.
const STRIP_PITCH: usize = BandMask::BITS as usize + 2;

const TOTAL_STRIPS: usize = SoupBoards::COUNT * STRIPS_PER_BOARD;

/// The index of the row buffer that holds the current cells.
const CURRENT: usize = 0;

/// The boards of one worker. Methods identify a board by its index, below [`COUNT`](Self::COUNT).
pub(crate) struct SoupBoards {
    /// The rule, compiled for the kernel.
    program: Program,
    /// The instruction set that the kernel uses.
    isa: Isa,
    /// The row buffers. The slab has one element, so `buffers[0]` is the array of them. Buffer
    /// [`CURRENT`] holds the current cells, and the others hold the intermediate generations of the
    /// last pass.
    buffers: Slab<[Column; PASS_GENERATIONS]>,
    /// The bands whose own cells or margins changed in the last pass, or were edited since.
    changed: BandSet,
    /// The bands that have changed since their strip's summary was last updated.
    stale: BandSet,
    /// For each strip, its population and extent as of the last call to [`outline`](Self::outline).
    summaries: Vec<StripSummary>,
    /// For each strip, the bands that may have had a live cell (if only in a margin) as of the last
    /// call to [`outline`](Self::outline). Every live cell is in one of these bands or in a `stale`
    /// one.
    used: Vec<BandMask>,
    /// Scratch space for a pass. This slab also has one element.
    lists: Slab<PassLists>,
}

impl SoupBoards {
    /// The number of boards. With seven, one `u64` has a bit for each strip, and the awake bands
    /// roughly fill the L1 cache.
    pub(crate) const COUNT: usize = 7;

    /// The generations in a round, which is a whole number of passes.
    pub(crate) const ROUND_GENERATIONS: u64 = 24;

    /// The coordinates of a board run from `-HALF_SIDE` to `HALF_SIDE - 1` on both axes.
    pub(crate) const HALF_SIDE: i64 = (STRIPS_PER_BOARD * STRIP_WIDTH / 2) as i64;

    /// The greatest x or y that a live cell may have at the start of a round. The least is
    /// `-SAFE_RADIUS - 1`, because a board has one more negative coordinate than positive ones.
    ///
    /// The last cell of a board is at `HALF_SIDE - 1`, and a pattern spreads by at most one cell
    /// per generation. The outermost [`MARGIN`] columns must stay empty throughout the round,
    /// because they would be copied to a margin of the adjacent board.
    pub(crate) const SAFE_RADIUS: i64 =
        Self::HALF_SIDE - MARGIN as i64 - Self::ROUND_GENERATIONS as i64 - 1;

    /// Creates empty boards for a two-state rule. Fails if they do not fit in the memory cap.
    pub(crate) fn new(rule: &Rule, meter: &Meter<'_>) -> Result<Self> {
        let bytes = size_of::<[Column; PASS_GENERATIONS]>() + size_of::<PassLists>();
        meter.require_memory(bytes as u64)?;
        Ok(Self {
            program: Program::compile(rule.require_two_states("a census")?.step_tables()),
            isa: instruction_set()?,
            buffers: Slab::zeroed(1)?,
            changed: BandSet::EMPTY,
            stale: BandSet::EMPTY,
            summaries: vec![StripSummary::default(); TOTAL_STRIPS],
            used: vec![0; TOTAL_STRIPS],
            lists: Slab::zeroed(1)?,
        })
    }

    /// Returns the square that must contain all of a board's live cells at the start of a round.
    pub(crate) fn safe_area() -> Rect {
        Rect::from_corners(
            (-Self::SAFE_RADIUS - 1, -Self::SAFE_RADIUS - 1),
            (Self::SAFE_RADIUS, Self::SAFE_RADIUS),
        )
    }

    /// Makes `cells` alive. They must be in the [safe area](Self::safe_area).
    pub(crate) fn add_cells(&mut self, board: usize, cells: &[Point]) {
        self.set(board, cells, true);
    }

    /// Makes `cells` dead.
    pub(crate) fn remove_cells(&mut self, board: usize, cells: &[Point]) {
        self.set(board, cells, false);
    }

    fn set(&mut self, board: usize, cells: &[Point], alive: bool) {
        let Some(bounds) = Rect::bounding_box_of(cells.iter().copied()) else { return };
        let rows = &mut self.buffers[0][CURRENT];
        for &Point { x, y } in cells {
            let (strip, bit) = strip_and_bit(board, x);
            // `block_start(0)` is the y coordinate of the strip's top row.
            let row_in_strip = (y - block_start(0)) as usize;
            let row = &mut rows[strip * STRIP_PITCH * BAND_ROWS + row_in_strip];
            *row = *row & !(1 << bit) | u64::from(alive) << bit;
        }
        let bands = bands_of(bounds);
        let strips = strips_under(board, bounds.grown(MARGIN as u64));
        for strip in strips.clone() {
            self.changed.add(strip, bands);
            self.stale.add(strip, bands);
        }
        // Refresh the margins on both sides of each boundary between those strips.
        for strip in strips.skip(1) {
            for band in span(bands) {
                let west_band = copy_edge(rows, strip * STRIP_PITCH + band, WESTWARD);
                copy_edge(rows, west_band, EASTWARD);
            }
        }
    }

    /// Puts a 16x16 square in the center of an empty board. The square lies within one strip and
    /// away from its edges, so no margin needs a copy.
    pub(crate) fn set_center_square(&mut self, board: usize, rows: [u16; 16]) {
        let (strip, bit) = strip_and_bit(board, -8);
        let bands = bands_of(Rect::from_corners((-8, -8), (7, 7)));
        for (row, cells) in self.buffers[0][CURRENT][rows_of(strip, bands)].iter_mut().zip(rows) {
            *row = u64::from(cells) << bit;
        }
        self.changed.add(strip, bands);
        self.stale.add(strip, bands);
    }

    /// Kills every cell of a board, so that it can take a new soup.
    pub(crate) fn clear(&mut self, board: usize) {
        for strip in strips_of(board) {
            let used = std::mem::take(&mut self.used[strip]) | self.stale.take(strip);
            if used != 0 {
                // The intermediate generations of a pass may also have cells in the adjacent bands.
                // `rows_of` fills in everything between the first band and the last, so the two
                // shifts extend the range by one band at each end.
                let rows = rows_of(strip, used >> 1 | used << 1);
                for buffer in &mut self.buffers[0] {
                    buffer[rows.clone()].fill(0);
                }
                self.changed.take(strip);
                self.summaries[strip] = StripSummary::default();
            }
        }
    }

    /// Advances every board by one round, and charges the work to `meter`. The boards must be at an
    /// even generation, because a rule with B0 (birth with no live neighbors) may step differently
    /// in odd ones.
    pub(crate) fn advance(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        let Self { program, isa, buffers, changed, stale, lists, .. } = self;
        let passes = Self::ROUND_GENERATIONS as usize / PASS_GENERATIONS;
        let buffers = &mut buffers[0];
        let stepped_bands =
            isa.run(PassJob { passes, program, buffers, changed, stale, lists: &mut lists[0] });
        // A pass over two bands costs about `program.work()`, the kernel's cost for one generation
        // of 64x64 cells. The same amount is added for each board, as overhead.
        meter.spend((stepped_bands / 2 + Self::COUNT) as Work * program.work())
    }

    /// Returns whether no cell of a board changed in the last pass, which proves that the board
    /// repeats every four generations.
    pub(crate) fn is_asleep(&self, board: usize) -> bool {
        !self.changed.has_any_in(strips_of(board))
    }

    /// Returns whether a cell within `rect` may have changed in the last pass.
    pub(crate) fn has_changed_within(&self, board: usize, rect: Rect) -> bool {
        strips_under(board, rect).any(|strip| self.changed.of(strip) & bands_of(rect) != 0)
    }

    /// Returns the population and the approximate extent of a board's cells. Only the parts that
    /// changed since the last call are counted again.
    pub(crate) fn outline(&mut self, board: usize) -> Outline {
        let strips = strips_of(board);
        let (all_bands, _) = self.buffers[0][CURRENT].as_chunks();
        self.isa.run(OutlineJob {
            bands: &all_bands[strips.start * STRIP_PITCH..],
            first_strip: strips.start,
            stale: &mut self.stale,
            used: &mut self.used[strips.clone()],
            summaries: &mut self.summaries[strips],
        })
    }

    /// Calls `visit` for each strip that may have a live cell within `rect`.
    ///
    /// `visit` receives the position of bit 0 of the first row, and the strip's rows from one band
    /// above those cells to one band below them. The bits of a row outside [`OWN_BITS`] are copies
    /// from other strips.
    pub(crate) fn for_each_strip(
        &self,
        board: usize,
        rect: Rect,
        mut visit: impl FnMut(Point, &[u64]),
    ) {
        for strip in strips_under(board, rect) {
            let bands = (self.summaries[strip].bands | self.stale.of(strip)) & bands_of(rect);
            if bands != 0 {
                // Extend the range by one band at each end. `span` and `rows_of` use only the first
                // and the last band.
                let bands = bands >> 1 | bands << 1;
                let from_west_edge = (strip - strips_of(board).start) * STRIP_WIDTH;
                let left = from_west_edge as i64 - Self::HALF_SIDE - MARGIN as i64;
                let corner = Point::new(left, block_start(span(bands).start));
                visit(corner, &self.buffers[0][CURRENT][rows_of(strip, bands)]);
            }
        }
    }

    /// Returns the live cells of a board that are within `rect`, in no particular order.
    pub(crate) fn cells(&self, board: usize, rect: Rect) -> Vec<Point> {
        let mut cells = Vec::with_capacity(16);
        self.for_each_strip(board, rect, |corner, rows| {
            // Only the mask of the columns is used, so the y coordinate is arbitrary.
            let (rect_columns, _) = rect.line_masks((corner.x.into(), 0));
            let columns = rect_columns & OWN_BITS;
            for (y, &row) in (corner.y..).zip(rows) {
                if row & columns != 0 && (rect.top()..=rect.bottom()).contains(&y) {
                    cells.extend(
                        set_bit_indexes(row & columns)
                            .map(|bit| Point::new(corner.x + i64::from(bit), y)),
                    );
                }
            }
        });
        cells
    }
}

/// Returns the range of a row buffer that covers a strip from the first of `bands` to the last.
fn rows_of(strip: usize, bands: BandMask) -> Range<usize> {
    let Range { start, end } = span(bands);
    (strip * STRIP_PITCH + start) * BAND_ROWS..(strip * STRIP_PITCH + end) * BAND_ROWS
}

/// Returns the indexes of all the strips of a board.
fn strips_of(board: usize) -> Range<usize> {
    let first = board * STRIPS_PER_BOARD;
    first..first + STRIPS_PER_BOARD
}

/// Returns the indexes of the strips of a board that `rect` overlaps.
fn strips_under(board: usize, rect: Rect) -> Range<usize> {
    let [first, last] = [rect.left(), rect.right()].map(|x| {
        let x = x.clamp(-SoupBoards::HALF_SIDE, SoupBoards::HALF_SIDE - 1);
        let (strip, _) = strip_and_bit(board, x);
        strip
    });
    first..last + 1
}

/// Returns the index of the strip that owns column `x` of a board, and the bit for that column in
/// the strip's rows.
fn strip_and_bit(board: usize, x: i64) -> (usize, usize) {
    let from_west_edge = (x + SoupBoards::HALF_SIDE) as usize;
    (strips_of(board).start + from_west_edge / STRIP_WIDTH, from_west_edge % STRIP_WIDTH + MARGIN)
}

/// Returns the index within a strip of the band that contains row `y`. Row 0 is halfway down the
/// strip.
fn band_of(y: i64) -> usize {
    (y.div_euclid(BAND_ROWS as i64) + i64::from(BandMask::BITS / 2)) as usize
}

/// Returns the y coordinate of the first row of the band with this index.
///
/// An [`Outline`] divides a board into *blocks* of 4x4 cells, and numbers their columns in the same
/// way as the bands. So this also gives the x coordinate at which a column of blocks starts.
fn block_start(index: usize) -> i64 {
    (index as i64 - i64::from(BandMask::BITS / 2)) * BAND_ROWS as i64
}

/// Returns the bands that the rows of `rect` overlap.
fn bands_of(rect: Rect) -> BandMask {
    // The subtraction sets every bit from the band of the top row to the band of the bottom row.
    (2 << band_of(rect.bottom())) - (1 << band_of(rect.top()))
}

/// Returns the range of indexes from the first of `bands` to the last, which is empty if there are
/// none.
#[inline(always)]
fn span(bands: BandMask) -> Range<usize> {
    let end = (BandMask::BITS - bands.leading_zeros()) as usize;
    end.min(bands.trailing_zeros() as usize)..end
}
