//! A soup's cells, divided into clusters: those within reach of each other are in one.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::base::{Meter, Point, REACH, Rect, Result, connect, ones};
use crate::census::pens::{CORE, Pens};

/// A cluster's rows, with bit 0 for its leftmost column. One that is too large has none.
pub(super) type Shape = [u64];

/// A shorter shape is made up to so many rows with empty ones. Nearly all then have the same number, so the CPU
/// can predict where each loop over them ends.
const FEWEST_ROWS: usize = 4;

const NEAR: usize = REACH as usize;

#[derive(Default)]
pub(super) struct Clusters {
    /// The top-left corner of each, and where its shape is in `rows`.
    places: Vec<(Point, Range<usize>)>,
    rows: Vec<u64>,
    /// The cells of a pen's strip that are in no cluster yet.
    strip: Vec<u64>,
    /// The cluster that is being taken from that strip, from its top row down. It is all zeros in between.
    taken: Vec<u64>,
}

impl Clusters {
    pub(super) fn clear(&mut self) {
        self.places.clear();
        self.rows.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    pub(super) fn get(&self, index: usize) -> (Point, &Shape) {
        let (corner, rows) = &self.places[index];
        (*corner, &self.rows[rows.clone()])
    }

    /// Adds some cells as one cluster.
    pub(super) fn add_one(&mut self, cells: &[Point]) {
        let Some(bounds) = Rect::around(cells.iter().copied()) else { return };
        let (corner, start) = (Point::new(bounds.left(), bounds.top()), self.rows.len());
        if bounds.width().max(bounds.height()) <= 64 {
            self.rows.resize(start + FEWEST_ROWS.max(bounds.height() as usize), 0);
            cells.iter().for_each(|cell| {
                self.rows[start + (cell.y - corner.y) as usize] |= 1 << (cell.x - corner.x)
            });
        }
        self.places.push((corner, start..self.rows.len()));
    }

    /// Adds the clusters of `cells`, which are in reading order.
    pub(super) fn add_all(&mut self, cells: Vec<Point>, meter: &mut Meter) -> Result<()> {
        connect(&cells, REACH, meter)?.groups(cells).iter().for_each(|cells| self.add_one(cells));
        Ok(())
    }

    /// The same, for the cells of a pen, a row at a time.
    pub(super) fn add_pen(
        &mut self,
        pens: &Pens,
        pen: usize,
        bounds: Rect,
        meter: &mut Meter,
    ) -> Result<()> {
        // The cells of the clusters that are in more than one strip.
        let mut divided = Vec::with_capacity(48);
        pens.for_each_strip(pen, bounds, |corner, rows| {
            self.strip.clear();
            self.strip.extend(rows);
            self.strip.extend([0; FEWEST_ROWS + NEAR]);
            self.taken.resize(self.strip.len() + NEAR, 0);
            let mut top = 0;
            while let Some(empty_rows) = self.strip[top..].iter().position(|&row| row != 0) {
                top += empty_rows;
                let (height, columns) = take_first_cluster(&mut self.strip[top..], &mut self.taken);
                let shape = &mut self.taken[..height];
                if columns & !CORE == 0 {
                    let left = columns.trailing_zeros();
                    let start = self.rows.len();
                    self.rows.extend(shape.iter_mut().map(|row| std::mem::take(row) >> left));
                    let corner = Point::new(corner.x + i64::from(left), corner.y + top as i64);
                    self.places.push((corner, start..self.rows.len()));
                } else {
                    for row in &mut *shape {
                        *row &= CORE;
                    }
                    divided.extend(cells_of(Point::new(corner.x, corner.y + top as i64), shape));
                    shape.fill(0);
                }
            }
        });
        if divided.is_empty() {
            return Ok(());
        }
        meter.sort_by_key(&mut divided, &|&cell| cell)?;
        self.add_all(divided, meter)
    }
}

/// Moves from `rows` to `cluster` the first cell of the first row, and all that are in its cluster. Returns the
/// cluster's height, and a bit for each of its columns. `rows` must end with [`NEAR`] empty ones, beyond
/// the [`FEWEST_ROWS`].
fn take_first_cluster(rows: &mut [u64], cluster: &mut [u64]) -> (usize, u64) {
    let within_reach = |cells: u64| {
        let cells = cells | cells << 1 | cells >> 1;
        cells | cells << 1 | cells >> 1
    };
    cluster[0] = rows[0] & rows[0].wrapping_neg();
    let mut height = FEWEST_ROWS;
    let mut columns = 0;
    loop {
        let mut gained = 0;
        let mut above = [0; NEAR];
        let mut y = 0;
        while y < height + NEAR {
            let near = above[0] | above[1] | cluster[y] | cluster[y + 1] | cluster[y + 2];
            let found = rows[y] & within_reach(near);
            rows[y] ^= found;
            cluster[y] |= found;
            gained |= found;
            above = [above[1], cluster[y]];
            y += 1;
            height = select_unpredictable(found != 0, height.max(y), height);
        }
        columns |= gained;
        // One pass down finds all of most clusters, and then nothing is left near their box.
        let others = rows[..height + NEAR].iter().fold(0, |all, row| all | row);
        if gained == 0 || others & within_reach(columns) == 0 {
            return (height, columns);
        }
    }
}

/// The cells of a shape of at most 4 rows and 16 columns.
#[inline]
pub(super) fn as_word(shape: &Shape) -> Option<u64> {
    let &[a, b, c, d] = shape else { return None };
    ((a | b | c | d) >> 16 == 0).then_some(a | b << 16 | c << 32 | d << 48)
}

/// In reading order.
pub(super) fn cells_of(corner: Point, shape: &Shape) -> impl Iterator<Item = Point> {
    (corner.y..).zip(shape).flat_map(move |(y, &row)| {
        ones(row).map(move |bit| Point::new(corner.x + i64::from(bit), y))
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
        fn a_pen_has_the_clusters_of_its_list(x in -260..200i64, y in -260..200i64, seed: u64) {
            let patch = Rect::new(x, y, 90, 90)?.intersection(Pens::room()).expect("they meet");
            let cells = Vec::from_iter(BTreeSet::from_iter(Pattern::soup(Rule::LIFE, patch, 0.06, seed)?.cells()?));
            let budget = Budget::new();
            let (meter, mut flooded, mut listed) = (&mut Meter::new(&budget), Clusters::default(), Clusters::default());
            let mut pens = Pens::new(&Rule::LIFE, meter)?;
            pens.set(5, &cells, true);
            flooded.add_pen(&pens, 5, patch, meter)?;
            listed.add_all(cells, meter)?;
            let [flooded, listed] = [&flooded, &listed].map(|it| BTreeSet::from_iter((0..it.len()).map(|index| it.get(index))));
            prop_assert_eq!(flooded, listed);
        }
    }
}
