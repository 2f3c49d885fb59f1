//! Finds every way in which two gliders can collide, and counts the collisions by what they leave.
//!
//! Run it with `cargo run --release --example collisions`. Its output is in `collisions.txt`.

use std::collections::{BTreeMap, HashSet};

use sparselife::analysis::settle_all;
use sparselife::{Orientation, Pattern, Result};

/// The two gliders start about this many cells apart.
const DISTANCE: i64 = 16;

fn main() -> Result<()> {
    print!("{}", report()?);
    Ok(())
}

/// Returns the distinct collisions. Two are the same if one is the other moved, turned or flipped.
fn collisions() -> Result<Vec<Pattern>> {
    let glider: Pattern = "bo$2bo$3o!".parse()?;
    let mut seen = HashSet::new();
    let mut collisions = Vec::new();
    // The first glider flies south-east. The second comes from the side, or head on.
    for (orientation, y) in [(Orientation::FlipX, 0), (Orientation::Rotate180, DISTANCE)] {
        for phase in 0..4 {
            let other = glider.advanced(phase)?.orient(orientation)?;
            // The gliders close in by two columns in each period, so two columns are all that
            // differ.
            for dx in 0..2 {
                for dy in -12..=12 {
                    let other = other.translate(DISTANCE + dx, y + dy)?;
                    if let Some(pair) = just_before_they_meet(glider.clone(), other)?
                        && seen.insert(pair.shape_key()?)
                    {
                        collisions.push(pair);
                    }
                }
            }
        }
    }
    Ok(collisions)
}

/// Both gliders in the last generation before one disturbs the other, or `None` if they miss.
fn just_before_they_meet(mut first: Pattern, mut second: Pattern) -> Result<Option<Pattern>> {
    for _ in 0..4 * DISTANCE {
        let pair = first.union(&second)?;
        first = first.advanced(1)?;
        second = second.advanced(1)?;
        if !pair.advanced(1)?.has_same_cells(&first.union(&second)?) {
            return Ok(Some(pair));
        }
    }
    Ok(None)
}

/// Returns a line for each outcome, with the number of collisions that have it.
fn report() -> Result<String> {
    let mut outcomes: BTreeMap<String, u32> = BTreeMap::new();
    for outcome in settle_all(collisions()?) {
        let ash = outcome?.into_ash().expect("every collision of two gliders settles");
        let objects = ash.census().map(|(object, count)| {
            format!("{count} {}", object.name().unwrap_or(object.apgcode()))
        });
        let objects = Vec::from_iter(objects).join(", ");
        let outcome = if objects.is_empty() { "nothing".to_owned() } else { objects };
        *outcomes.entry(outcome).or_default() += 1;
    }
    Ok(outcomes.iter().map(|(outcome, count)| format!("{count:2}  {outcome}\n")).collect())
}

#[test]
fn the_collisions_are_those_that_lifewiki_counts() -> Result<()> {
    assert_eq!(collisions()?.len(), 71);
    let report = report()?;
    assert!(report.contains("28  nothing\n"));
    assert!(report.lines().eq(include_str!("collisions.txt").lines()));
    Ok(())
}
