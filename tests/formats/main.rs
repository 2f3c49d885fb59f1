//! Tests of reading and writing pattern files, through the public API. This file holds the helpers
//! that the test modules share.

#![cfg(all(feature = "analysis", feature = "states"))]

mod boards;
mod classics;
mod collections;
mod dialects;
mod errors;
mod faults;
mod forms;
mod frozen;
mod limits;
mod other_programs;
mod output;
mod properties;
mod refusals;
mod replacing;
mod round_trip;
#[path = "../../src/testing/seeded.rs"]
mod seeded;
mod writing;
mod zips;

use std::io::Write;

use sparselife::{Document, Format, Pattern, Rule};

/// An RLE file of the glider, with a name and a comment. Its cells are those of [`glider`].
const GLIDER: &str = "#N Glider\n#C Heads south-east.\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n";

/// Returns the pattern with these live cells, under Life.
fn life(cells: &[(i64, i64)]) -> Pattern {
    Pattern::from_cells(Rule::LIFE, cells.iter().copied()).unwrap()
}

/// Returns a glider that heads south-east, with the top-left corner of its bounding box at (0, 0).
fn glider() -> Pattern {
    life(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
}

/// Returns the formats that the library can write as well as read.
fn writable_formats() -> impl Iterator<Item = Format> {
    Format::ALL.iter().copied().filter(|format| format.is_writable())
}

/// Returns the text of `document` when it is written in `format`.
fn written(document: &Document, format: Format) -> String {
    let mut file = Vec::new();
    document.write(&mut file, format).unwrap();
    String::from_utf8(file).unwrap()
}

/// Compresses `bytes` with gzip.
fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Returns a macrocell file of a square that is 2^`level` cells a side, in which every cell is
/// alive.
fn full_square(level: u32) -> String {
    let nodes = (4..=level).map(|k| format!("{k} {0} {0} {0} {0}\n", k - 3));
    format!("[M2]\n{}\n{}", "********$".repeat(8), nodes.collect::<String>())
}
