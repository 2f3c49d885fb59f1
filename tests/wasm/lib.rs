//! Tests of the library in bare WebAssembly (`wasm32-unknown-unknown`). Each test is an exported
//! function, called a *check*, that `run.mjs` calls under Node.js. `.ci/platforms wasm` builds this
//! crate and runs that script.
//!
//! This file holds the `checks!` macro and the helpers that the checks share.

use sparselife::{Engine, Pattern, Rect, Rule, SparseBoard, Universe};

/// Exports each function as a check, which passes unless it panics.
macro_rules! checks {
    ($($(#[$about:meta])* fn $name:ident() $body:block)*) => {$(
        $(#[$about])*
        // SAFETY: a check's name is a whole sentence, so it cannot collide with another symbol.
        #[unsafe(no_mangle)]
        extern "C" fn $name() {
            crate::report_panics();
            $body
        }
    )*};
}

mod engines;
mod jobs;
mod lacks;
mod narrow;

// SAFETY: `run.mjs` provides this function, which only reads the `length` bytes at `start`.
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn note_panic(start: *const u8, length: usize);
}

/// Installs a hook that sends each panic's message to `run.mjs`. Without it, a panic is a trap with
/// no message.
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        note_panic(text.as_ptr(), text.len());
    }));
}

const ACORN: &str = include_str!("../../patterns/acorn.rle");
const GOSPER_GUN: &str = include_str!("../../patterns/gosper-gun.rle");
const R_PENTOMINO: &str = include_str!("../../patterns/r-pentomino.rle");
/// The glider, which moves one cell right and one down in four generations.
const GLIDER: &str = "bo$2bo$3o!";

/// Parses `text` as a pattern.
fn read(text: &str) -> Pattern {
    text.parse().unwrap()
}

/// Returns a square of random cells, about half of them alive, centered on the origin.
fn soup(rule: &str, side: u64) -> Pattern {
    let corner = -(side as i64 / 2);
    let square = Rect::new(corner, corner, side, side).unwrap();
    Pattern::soup(rule.parse().unwrap(), square, 0.5, 1).unwrap()
}

/// Returns the engines that can run the two-state `rule`. The dense engine needs a finite grid.
fn engines_for(rule: Rule) -> impl Iterator<Item = Engine> {
    Engine::ALL.iter().copied().filter(move |&engine| engine != Engine::Dense || rule.is_finite())
}

/// Returns `start` advanced by `generations` on `engine`.
fn run(engine: Engine, start: &Pattern, generations: u64) -> Pattern {
    let mut universe = Universe::builder().engine(engine).build(start).unwrap();
    universe.advance(generations).unwrap();
    universe.to_pattern().unwrap()
}

/// Returns `start` advanced by `generations` on `SparseBoard`, the simple reference implementation
/// that gives the expected results.
fn by_sparse_board(start: &Pattern, generations: u64) -> Pattern {
    let mut board = SparseBoard::from_pattern(start).unwrap();
    board.advance(generations).unwrap();
    board.to_pattern().unwrap()
}
