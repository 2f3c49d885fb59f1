//! Splits a soup's live cells into clusters, from which `super::ash_prover` proves that the soup
//! has settled.
//!
//! Two cells are *within reach* if they are at most [`INTERACTION_DISTANCE`] (2) cells apart, so
//! that they share a neighbor. A *cluster* is a group of cells that are connected by being within
//! reach. Different clusters cannot affect each other in the next generation.
//!
//! The cells come either as a list or straight from a soup's *board*. A board is stored as vertical
//! *strips* with one word for each row. The *margins* of a strip are copies of its neighbors'
//! nearest columns. See `super::boards`.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::base::{
    INTERACTION_DISTANCE, Meter, Point, Rect, Result, cluster_cells, set_bit_indexes,
};
use crate::census::boards::{OWN_BITS, SoupBoards};

/// The cells of a cluster, as one word for each row, with bit 0 for the leftmost column. A cluster
/// that is more than 64 cells wide or tall has an empty shape.
pub(super) type Shape = [u64];

/// A shorter shape is padded with empty rows to this height. Nearly all shapes then have the same
/// height, so the CPU can predict where each loop over their rows ends.
const MIN_SHAPE_ROWS: usize = 4;

/// [`INTERACTION_DISTANCE`] as a number of rows.
const REACH_ROWS: usize = INTERACTION_DISTANCE as usize;

/// A list of clusters, each stored as a position and a [`Shape`].
#[derive(Default)]
pub(super) struct Clusters {
    /// For each cluster, its top-left corner and the range of `rows` that holds its shape.
    entries: Vec<(Point, Range<usize>)>,
    /// The shapes of all the clusters, end to end.
    rows: Vec<u64>,
    /// Scratch space: the cells of the current strip that are in no cluster yet.
    strip: Vec<u64>,
    /// Scratch space: the cluster that is being extracted from `strip`, from its top row down. It
    /// is all zeros between extractions.
    extracted: Vec<u64>,
}

impl Clusters {
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.rows.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Returns the top-left corner and the shape of a cluster.
    pub(super) fn get(&self, index: usize) -> (Point, &Shape) {
        let (corner, rows) = &self.entries[index];
        (*corner, &self.rows[rows.clone()])
    }

    /// Adds `cells` as a single cluster, whether or not they are connected.
    pub(super) fn add_one(&mut self, cells: &[Point]) {
        let Some(bounds) = Rect::bounding_box_of(cells.iter().copied()) else { return };
        let corner = Point::new(bounds.left(), bounds.top());
        let start = self.rows.len();
        if bounds.width().max(bounds.height()) <= 64 {
            self.rows.resize(start + MIN_SHAPE_ROWS.max(bounds.height() as usize), 0);
            for cell in cells {
                self.rows[start + (cell.y - corner.y) as usize] |= 1 << (cell.x - corner.x);
            }
        }
        self.entries.push((corner, start..self.rows.len()));
    }

    /// Splits `cells`, which must be in reading order, into clusters, and adds those.
    pub(super) fn add_all(&mut self, cells: Vec<Point>, meter: &mut Meter) -> Result<()> {
        for cluster in &cluster_cells(&cells, INTERACTION_DISTANCE, meter)?.groups(cells) {
            self.add_one(cluster);
        }
        Ok(())
    }

    /// Splits the cells of a board into clusters, and adds those. `bounds` must contain all of the
    /// board's cells. This works on whole rows of bits, without listing each cell.
    pub(super) fn add_board(
        &mut self,
        boards: &SoupBoards,
        board: usize,
        bounds: Rect,
        meter: &mut Meter,
    ) -> Result<()> {
        // A cluster that has a cell in a strip's margin continues in the next strip. The cells of
        // such clusters are collected here, and split into clusters at the end.
        let mut straddling = Vec::with_capacity(48);
        boards.for_each_strip(board, bounds, |strip_corner, rows| {
            self.strip.clear();
            self.strip.extend(rows);
            // Pad both buffers, because `take_first_cluster` reads past a cluster's last row.
            self.strip.extend([0; MIN_SHAPE_ROWS + REACH_ROWS]);
            self.extracted.resize(self.strip.len() + REACH_ROWS, 0);
            let mut top = 0;
            while let Some(empty_rows) = self.strip[top..].iter().position(|&row| row != 0) {
                top += empty_rows;
                let (height, columns) =
                    take_first_cluster(&mut self.strip[top..], &mut self.extracted);
                let shape = &mut self.extracted[..height];
                let is_clear_of_margins = columns & !OWN_BITS == 0;
                // Both branches leave `shape`, and so `self.extracted`, all zeros again.
                if is_clear_of_margins {
                    let left = columns.trailing_zeros();
                    let start = self.rows.len();
                    self.rows.extend(shape.iter_mut().map(|row| std::mem::take(row) >> left));
                    let corner =
                        Point::new(strip_corner.x + i64::from(left), strip_corner.y + top as i64);
                    self.entries.push((corner, start..self.rows.len()));
                } else {
                    // The margin's cells are collected from the strip that owns them.
                    for row in &mut *shape {
                        *row &= OWN_BITS;
                    }
                    let corner = Point::new(strip_corner.x, strip_corner.y + top as i64);
                    straddling.extend(cells_of(corner, shape));
                    shape.fill(0);
                }
            }
        });
        if straddling.is_empty() {
            return Ok(());
        }
        meter.sort_by_key(&mut straddling, &|&cell| cell)?;
        self.add_all(straddling, meter)
    }
}

/// Flood-fills the cluster that contains the leftmost cell of `rows[0]`, and moves its cells from
/// `rows` to `cluster`. Returns the cluster's height (at least [`MIN_SHAPE_ROWS`]) and a mask of
/// the columns that it occupies.
///
/// `rows` must end with `MIN_SHAPE_ROWS + REACH_ROWS` empty rows, and `cluster` must be all zeros.
fn take_first_cluster(rows: &mut [u64], cluster: &mut [u64]) -> (usize, u64) {
    // Widens each cell by two columns on each side.
    let within_reach = |cells: u64| {
        let cells = cells | cells << 1 | cells >> 1;
        cells | cells << 1 | cells >> 1
    };
    // Start from the lowest set bit of the first row. The first sweep finds this cell again, and so
    // removes it from `rows` and adds it to `columns`.
    cluster[0] = rows[0] & rows[0].wrapping_neg();
    let mut height = MIN_SHAPE_ROWS;
    let mut columns = 0;
    loop {
        // One sweep down the rows. `gained` has the columns of the cells that it adds, and `above`
        // has the cluster's two rows above row `y`.
        let mut gained = 0;
        let mut above = [0; REACH_ROWS];
        let mut y = 0;
        while y < height + REACH_ROWS {
            let nearby_rows = above[0] | above[1] | cluster[y] | cluster[y + 1] | cluster[y + 2];
            let found = rows[y] & within_reach(nearby_rows);
            rows[y] ^= found;
            cluster[y] |= found;
            gained |= found;
            above = [above[1], cluster[y]];
            y += 1;
            // Extend the height over a row that gained cells, without a branch.
            height = select_unpredictable(found != 0, height.max(y), height);
        }
        columns |= gained;
        // One downward sweep finds the whole of most clusters. If no remaining cell is near the
        // cluster's bounding box, a second sweep is not needed.
        let others = rows[..height + REACH_ROWS].iter().fold(0, |all, row| all | row);
        if gained == 0 || others & within_reach(columns) == 0 {
            return (height, columns);
        }
    }
}

/// Packs a shape into one word, 16 bits for each row. Returns `None` unless the shape has 4 rows
/// and at most 16 columns.
#[inline]
pub(super) fn as_word(shape: &Shape) -> Option<u64> {
    let &[a, b, c, d] = shape else { return None };
    ((a | b | c | d) >> 16 == 0).then_some(a | b << 16 | c << 32 | d << 48)
}

/// Returns the cells of a shape whose top-left corner is at `corner`, in reading order.
pub(super) fn cells_of(corner: Point, shape: &Shape) -> impl Iterator<Item = Point> {
    (corner.y..).zip(shape).flat_map(move |(y, &row)| {
        set_bit_indexes(row).map(move |bit| Point::new(corner.x + i64::from(bit), y))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;
    use crate::{Budget, Pattern, Rule};

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn a_board_and_a_list_of_its_cells_give_the_same_clusters(x in -260..200i64, y in -260..200i64, seed: u64) {
            let patch = Rect::new(x, y, 90, 90)?.intersection(SoupBoards::safe_area()).expect("they meet");
            let cells = Vec::from_iter(BTreeSet::from_iter(Pattern::soup(Rule::LIFE, patch, 0.06, seed)?.cells()?));
            let budget = Budget::new();
            let meter = &mut Meter::new(&budget);
            let mut from_board = Clusters::default();
            let mut from_list = Clusters::default();
            let mut boards = SoupBoards::new(&Rule::LIFE, meter)?;
            let board = 5;
            boards.add_cells(board, &cells);
            from_board.add_board(&boards, board, patch, meter)?;
            from_list.add_all(cells, meter)?;
            let [from_board, from_list] = [&from_board, &from_list]
                .map(|clusters| BTreeSet::from_iter((0..clusters.len()).map(|index| clusters.get(index))));
            prop_assert_eq!(from_board, from_list);
        }
    }
}
