//! Opens an RLE file, runs it for 10^30 generations, and prints its population on the way.
//!
//! Run it with `cargo run --release --example run_far`, or give it a file of your own after `--`.

use std::time::Duration;

use sparselife::{Budget, Count, Pattern, Result, Universe};

const DEFAULT_FILE: &str = "patterns/gosper-gun.rle";

fn main() -> Result<()> {
    let path = std::env::args().nth(1).unwrap_or(DEFAULT_FILE.to_owned());
    run_far(&path)?;
    Ok(())
}

fn run_far(path: &str) -> Result<Universe> {
    // Not every pattern can be run so far. A call that exceeds its budget returns an error.
    let budget = Budget::new().timeout(Duration::from_secs(60)).memory(1 << 30);
    let mut universe = Universe::builder().budget(budget).build(Pattern::open(path)?)?;

    for exponent in (0..=30).step_by(3) {
        // A `Count` is an exact integer of any size.
        let generation = Count::from(10u128.pow(exponent));
        universe.advance_to(generation)?;
        println!("Generation 10^{exponent} has {} live cells.", universe.population());
    }
    Ok(universe)
}

#[test]
fn the_gun_adds_a_glider_in_every_period() -> Result<()> {
    // 10^30 is a whole number of periods of 30 after generation 100, and a glider has five cells.
    let mut reference = sparselife::SparseBoard::from_pattern(&Pattern::open(DEFAULT_FILE)?)?;
    reference.advance(100)?;
    let periods = (10u128.pow(30) - 100) / 30;
    let expected = Count::from(reference.len() as u128 + 5 * periods);
    assert_eq!(run_far(DEFAULT_FILE)?.population(), expected);
    Ok(())
}
