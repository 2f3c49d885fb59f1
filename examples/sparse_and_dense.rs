//! Runs the R-pentomino on the sparse board and on the dense board, and compares the two.
//!
//! Run it with `cargo run --example sparse_and_dense`.

use sparselife::{CrossCheck, Point, Result, SparseBoard, step_in_place};

/// The dense board has walls, so it must be large enough that no cell reaches them.
const SIDE: usize = 100;
const GENERATIONS: u64 = 100;

fn main() -> Result<()> {
    let r_pentomino = [(51, 50), (52, 50), (50, 51), (51, 51), (51, 52)];

    // The sparse board is a hash set of the live cells, and has no edges.
    let mut sparse = SparseBoard::from(r_pentomino);
    let start = sparse.to_pattern()?;

    // The dense board is your own rows of 0 and 1, which are stepped in place.
    let mut dense = [[0u8; SIDE]; SIDE];
    for (x, y) in r_pentomino {
        dense[y as usize][x as usize] = 1;
    }

    for generation in 1..=GENERATIONS {
        sparse.step()?;
        step_in_place(&mut dense)?;
        for (y, row) in (0..).zip(&dense) {
            for (x, &state) in (0..).zip(row) {
                let cell = Point::new(x, y);
                assert_eq!(sparse.contains(cell), state == 1, "{cell} in generation {generation}");
            }
        }
    }
    println!("Both boards have the same {} cells in generation {GENERATIONS}.", sparse.len());

    // `CrossCheck` makes the same comparison for any engine, and chooses the region itself.
    let report = CrossCheck::new(GENERATIONS).run(&start)?;
    assert_eq!(report.mismatch, None);
    Ok(())
}

#[test]
fn the_example_runs() -> Result<()> {
    main()
}
