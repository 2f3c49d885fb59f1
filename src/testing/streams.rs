//! Builds streams of spaceships, for the tests and benchmarks of the StreamLife engine.

use sparselife::{Orientation, Pattern, SparseBoard};

/// A spaceship of period 4 in Life.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StreamShip {
    rle: &'static str,
    /// How far the ship moves in one period.
    displacement: (i64, i64),
}

/// The glider and the lightweight spaceship.
pub(crate) const SHIPS: [StreamShip; 2] = [
    StreamShip { rle: "bo$2bo$3o!", displacement: (1, 1) },
    StreamShip { rle: "o2bo$4bo$o3bo$b4o!", displacement: (2, 0) },
];

impl StreamShip {
    /// Returns a line of these ships heading for the origin, with one ship for each of `gaps`. Each
    /// gap is the number of generations by which its ship arrives after the previous one, or after
    /// generation 0 for the first.
    pub(crate) fn stream(self, gaps: impl IntoIterator<Item = u64>) -> Pattern {
        let Self { rle, displacement: (dx, dy) } = self;
        let mut board = SparseBoard::from_pattern(&rle.parse().unwrap()).unwrap();
        let phases: [Vec<_>; 4] = std::array::from_fn(|_| {
            let cells = board.iter().collect();
            board.advance(1u64).unwrap();
            cells
        });
        let mut cells = Vec::new();
        let mut delay = 0;
        for gap in gaps {
            delay += gap;
            // Delay the ship: move it back by whole periods, and then forward by the `phase`
            // generations that this overshoots.
            let periods = delay.div_ceil(4) as i64;
            let phase = delay.wrapping_neg() % 4;
            let placed = |cell: &sparselife::Point| (cell.x - periods * dx, cell.y - periods * dy);
            cells.extend(phases[phase as usize].iter().map(placed));
        }
        Pattern::from_cells(sparselife::Rule::LIFE, cells).unwrap()
    }

    /// Returns two [streams](Self::stream) that meet head on. The second is rotated by 180 degrees,
    /// and moved down by `offset` cells.
    pub(crate) fn opposing(self, gaps: [&[u64]; 2], offset: i64) -> Pattern {
        let [first, second] = gaps.map(|gaps| self.stream(gaps.iter().copied()));
        let second = second.orient(Orientation::Rotate180).unwrap();
        first.union(&second.translate(0, offset).unwrap()).unwrap()
    }
}

/// Returns `count` pseudorandom gaps of 100 to 355 generations, for a stream that is not periodic.
pub(crate) fn uneven_gaps(count: u64, seed: u64) -> Vec<u64> {
    // The top byte of a multiplicative hash.
    let random_byte = |n: u64| n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
    (seed..seed + count).map(|n| 100 + random_byte(n)).collect()
}
