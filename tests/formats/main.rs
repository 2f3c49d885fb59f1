//! Pattern files, through the public API.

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

const GLIDER: &str = "#N Glider\n#C Heads south-east.\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n";

fn life(cells: &[(i64, i64)]) -> Pattern {
    Pattern::from_cells(Rule::LIFE, cells.iter().copied()).unwrap()
}

fn glider() -> Pattern {
    life(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
}

fn writable_formats() -> impl Iterator<Item = Format> {
    Format::ALL.iter().copied().filter(|format| format.is_writable())
}

fn written(document: &Document, format: Format) -> String {
    let mut file = Vec::new();
    document.write(&mut file, format).unwrap();
    String::from_utf8(file).unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A macrocell file of a square of side 2^`level`, in which every cell is alive.
fn full_square(level: u32) -> String {
    let nodes = (4..=level).map(|k| format!("{k} {0} {0} {0} {0}\n", k - 3));
    format!("[M2]\n{}\n{}", "********$".repeat(8), nodes.collect::<String>())
}
