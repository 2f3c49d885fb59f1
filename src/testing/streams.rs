//! Streams of ships, for the tests and benchmarks of StreamLife.

use sparselife::{Orientation, Pattern, SparseBoard};

/// A ship, and how far it goes in four generations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ship(&'static str, (i64, i64));

pub(crate) const SHIPS: [Ship; 2] =
    [Ship("bo$2bo$3o!", (1, 1)), Ship("o2bo$4bo$o3bo$b4o!", (2, 0))];

impl Ship {
    /// Ships that head for the origin, and are each some more generations from it than the one before.
    pub(crate) fn stream(self, gaps: impl IntoIterator<Item = u64>) -> Pattern {
        let Self(rle, (dx, dy)) = self;
        let mut board = SparseBoard::from_pattern(&rle.parse().unwrap()).unwrap();
        let phases: [Vec<_>; 4] = std::array::from_fn(|_| {
            let cells = board.iter().collect();
            board.advance(1u64).unwrap();
            cells
        });
        let (mut cells, mut delay) = (Vec::new(), 0);
        for gap in gaps {
            delay += gap;
            let (periods, phase) = (delay.div_ceil(4) as i64, delay.wrapping_neg() % 4);
            let placed = |cell: &sparselife::Point| (cell.x - periods * dx, cell.y - periods * dy);
            cells.extend(phases[phase as usize].iter().map(placed));
        }
        Pattern::from_cells(sparselife::Rule::LIFE, cells).unwrap()
    }

    /// Two such streams that meet head on, the second moved down by `offset`.
    pub(crate) fn opposing(self, gaps: [&[u64]; 2], offset: i64) -> Pattern {
        let [first, second] = gaps.map(|gaps| self.stream(gaps.iter().copied()));
        let second = second.orient(Orientation::Rotate180).unwrap();
        first.union(&second.translate(0, offset).unwrap()).unwrap()
    }
}

/// So many gaps that do not repeat, each from 100 to 355 generations.
pub(crate) fn uneven_gaps(count: u64, seed: u64) -> Vec<u64> {
    (seed..seed + count)
        .map(|n| 100 + (n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56))
        .collect()
}
