//! Viewports, population curves and pictures.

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

fn pattern(rle: &str) -> Pattern {
    rle.parse().unwrap()
}

const GLIDER: &str = "bo$2bo$3o!";
