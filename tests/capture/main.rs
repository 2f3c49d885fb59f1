//! Tests of `sparselife::capture`, through the public API. This file holds the helpers that the
//! test modules share.
//!
//! A *map* is a box in which each cell has the *mark* X or O. *Capturing* a map turns into X every
//! connected region of O that does not reach the edge of the box.

#![cfg(all(feature = "analysis", feature = "states"))]

mod examples;
mod files;
mod masks;
mod properties;
mod scale;
#[path = "../../src/testing/seeded.rs"]
mod seeded;

use sparselife::Rect;

/// Returns the rectangle of this size whose top-left cell is (`x`, `y`).
fn rect(x: i64, y: i64, width: u64, height: u64) -> Rect {
    Rect::new(x, y, width, height).unwrap()
}

/// Returns the four one-cell-thick walls of the square whose top-left cell is (`x`, `y`).
fn ring(x: i64, y: i64, side: u64) -> [Rect; 4] {
    let last = side as i64 - 1;
    [
        rect(x, y, side, 1),
        rect(x, y + last, side, 1),
        rect(x, y, 1, side),
        rect(x + last, y, 1, side),
    ]
}
