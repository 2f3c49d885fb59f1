//! Captures the surrounded regions of a map that is 10^18 cells on each side.
//!
//! Run it with `cargo run --example vast_capture`.

use sparselife::capture::{Map, Mark};
use sparselife::{Rect, Result};

/// The side of the space within each wall.
const INSIDE: u64 = 1_000_000_000;

fn main() -> Result<()> {
    // A map stores rectangles and not cells, so its size costs nothing.
    let side = 10u64.pow(18);
    let mut map = Map::new(Rect::new(0, 0, side, side)?, Mark::O);

    // Draw two square walls of X, and make a gap of one cell in the second.
    let second_left = 5_000_000_000;
    for left in [10, second_left] {
        map.fill(Rect::new(left, 10, INSIDE + 2, INSIDE + 2)?, Mark::X)?;
        map.fill(Rect::new(left + 1, 11, INSIDE, INSIDE)?, Mark::O)?;
    }
    map.set((second_left, 500), Mark::O)?;

    let capture = map.capture()?;
    for region in capture.regions()? {
        println!("Captured {} cells within {}.", region.area(), region.bounds());
    }

    // The inside of the second wall reaches the edge of the map through the gap, so it stays O.
    assert_eq!(capture.captured(), INSIDE * INSIDE);
    assert_eq!(capture.map().get((11, 11)), Some(Mark::X));
    assert_eq!(capture.map().get((second_left + 1, 11)), Some(Mark::O));
    Ok(())
}

#[test]
fn the_example_runs() -> Result<()> {
    main()
}
