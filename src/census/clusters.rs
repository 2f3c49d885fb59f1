//! A soup's cells, divided into clusters: those within reach of each other are in one.

use std::ops::Range;

use crate::base::{Meter, Point, REACH, Rect, Result, connect, ones};
use crate::census::pens::Pens;

/// A cluster's rows, with bit 0 for its leftmost column. One that is too large has none.
pub(super) type Shape = [u64];

/// A cell's place on the canvas is so much further right and down.
const OFFSET: i64 = Pens::HALF_SIDE + 36;
const SIDE: usize = 2 * OFFSET as usize;

/// A row of the canvas. Any byte but the last seven starts a word.
type Row = [u8; SIDE / 8];

pub(super) struct Clusters {
    /// The top-left corner of each, and where its shape is in `rows`.
    places: Vec<(Point, Range<usize>)>,
    rows: Vec<u64>,
    /// Cells that are in no cluster yet, and the words that they were drawn with.
    canvas: Vec<Row>,
    strokes: Vec<(usize, usize)>,
    /// By row of the canvas, the cluster that is being taken from it.
    flooded: Vec<u64>,
}

impl Clusters {
    pub(super) fn new() -> Self {
        let (places, rows, strokes) = Default::default();
        Self { places, rows, canvas: vec![[0; SIDE / 8]; SIDE], strokes, flooded: vec![0; SIDE] }
    }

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
            self.rows.resize(start + bounds.height() as usize, 0);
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

    /// The same, for the cells of a pen, a word at a time.
    pub(super) fn add_pen(&mut self, pens: &Pens, pen: usize, bounds: Rect) {
        pens.for_each_row(pen, bounds, |left, y, cells| {
            let (x, y) = ((left + OFFSET) as usize, (y + OFFSET) as usize);
            flip(&mut self.canvas[y], x / 8, cells << (x % 8));
            self.strokes.push((x / 8, y));
        });
        while let Some((byte, y)) = self.strokes.pop() {
            while let Some(bit) = ones(word(&self.canvas[y], byte)).next() {
                self.flood(8 * byte + bit as usize, y);
            }
        }
    }

    /// Moves the cluster that has a cell from the canvas to the list.
    fn flood(&mut self, x: usize, y: usize) {
        const NEAR: usize = REACH as usize;
        let (byte, mut top, mut bottom) = (x.saturating_sub(28) / 8, y, y);
        let (mut columns, mut is_growing) = (1 << (x - 8 * byte), true);
        self.flooded[y] = columns;
        flip(&mut self.canvas[y], byte, columns);
        while std::mem::take(&mut is_growing) {
            let mut y = top - NEAR;
            while y <= bottom + NEAR {
                let near = self.flooded[y - NEAR..=y + NEAR].iter().fold(0, |all, row| all | row);
                let near = near | near << 1 | near >> 1;
                let found = word(&self.canvas[y], byte) & (near | near << 1 | near >> 1);
                if found != 0 {
                    flip(&mut self.canvas[y], byte, found);
                    self.flooded[y] |= found;
                    (columns, top, bottom, is_growing) =
                        (columns | found, top.min(y), bottom.max(y), true);
                }
                y += 1;
            }
        }
        let (left, start) = (columns.trailing_zeros(), self.rows.len());
        self.rows
            .extend(self.flooded[top..=bottom].iter_mut().map(|row| std::mem::take(row) >> left));
        // So near the end of the word, it may go on past it.
        if left.min(columns.leading_zeros()) < NEAR as u32 {
            self.rows.truncate(start);
        }
        let corner = Point::new(8 * byte as i64 + i64::from(left) - OFFSET, top as i64 - OFFSET);
        self.places.push((corner, start..self.rows.len()));
    }
}

/// In reading order.
pub(super) fn cells_of(corner: Point, shape: &Shape) -> impl Iterator<Item = Point> {
    (corner.y..).zip(shape).flat_map(move |(y, &row)| {
        ones(row).map(move |bit| Point::new(corner.x + i64::from(bit), y))
    })
}

fn word(row: &Row, byte: usize) -> u64 {
    row[byte..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
}

fn flip(row: &mut Row, byte: usize, cells: u64) {
    let flipped = word(row, byte) ^ cells;
    row[byte..byte + 8].copy_from_slice(&flipped.to_le_bytes());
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
            let (meter, mut flooded, mut listed) = (&mut Meter::new(&budget), Clusters::new(), Clusters::new());
            let mut pens = Pens::new(&Rule::LIFE, meter)?;
            pens.set(5, &cells, true);
            flooded.add_pen(&pens, 5, patch);
            listed.add_all(cells, meter)?;
            let [flooded, listed] = [&flooded, &listed].map(|it| BTreeSet::from_iter((0..it.len()).map(|index| it.get(index))));
            let is_wide = |(_, shape): &(Point, &Shape)| shape.iter().any(|row| row >> 26 != 0);
            prop_assert!(flooded == listed || listed.iter().any(is_wide));
        }
    }
}
