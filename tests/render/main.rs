//! Tests of `sparselife::render`, through the public API: viewports, population curves, pictures
//! and animations. This file holds the helpers that the test modules share.

#![cfg(all(feature = "analysis", feature = "states"))]

#[cfg(feature = "images")]
mod animations;
mod curve;
#[cfg(feature = "images")]
mod framing;
#[cfg(feature = "images")]
mod images;
mod large_views;
#[cfg(feature = "images")]
mod playback;
#[path = "../../src/testing/seeded.rs"]
mod seeded;
mod shading;
mod universes;
mod viewport;

use sparselife::Pattern;

/// Parses `rle` as a pattern.
fn pattern(rle: &str) -> Pattern {
    rle.parse().unwrap()
}

/// The glider, which moves one cell right and one down in four generations.
const GLIDER: &str = "bo$2bo$3o!";
