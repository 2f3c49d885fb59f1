//! Region capture: worked examples, files, and the sweep held to the flood.

#![cfg(all(feature = "analysis", feature = "states"))]

mod examples;
mod files;
mod masks;
mod properties;
mod scale;
#[path = "../../src/testing/seeded.rs"]
mod seeded;

use sparselife::Rect;

fn rect(x: i64, y: i64, width: u64, height: u64) -> Rect {
    Rect::new(x, y, width, height).unwrap()
}

/// The four walls around the inside of a square.
fn ring(x: i64, y: i64, side: u64) -> [Rect; 4] {
    let last = side as i64 - 1;
    [
        rect(x, y, side, 1),
        rect(x, y + last, side, 1),
        rect(x, y, 1, side),
        rect(x + last, y, 1, side),
    ]
}
