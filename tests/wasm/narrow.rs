//! Checks that positions and sizes are not truncated when they do not fit WebAssembly's 32-bit
//! `usize`.

use sparselife::capture::{Connectivity, Map, MapFormat, Mark};
use sparselife::render::Viewport;
use sparselife::{ErrorKind, Limit, Limits, StopReason};

use crate::*;

/// The smallest positive number that becomes 0 when it is truncated to 32 bits.
const WRAP: i64 = 1 << 32;

/// Returns the default limits, with those on cells and bytes lifted.
fn unlimited() -> Limits {
    [Limit::Cells, Limit::Bytes]
        .into_iter()
        .fold(Limits::new(), |limits, limit| limits.with(limit, u64::MAX))
}

checks! {
    fn soups_that_are_2_to_the_32_apart_stay_apart() {
        let far = soup("Life", 60).translate(WRAP, -WRAP).unwrap();
        let near = soup("Life", 50);
        let expected = by_sparse_board(&soup("Life", 60), 100).translate(WRAP, -WRAP).unwrap();
        let expected = expected.union(&by_sparse_board(&near, 100)).unwrap();
        let start = read(&near.union(&far).unwrap().to_rle().unwrap());
        for engine in engines_for(Rule::LIFE) {
            assert!(run(engine, &start, 100).has_same_cells(&expected), "{engine}");
        }
    }

    fn a_vast_map_is_captured_exactly() {
        let mut map = Map::new(Rect::new(0, 0, 1 << 60, 1 << 60).unwrap(), Mark::O);
        map.fill(Rect::new(WRAP, WRAP, 10_000_000_002, 1_000_002).unwrap(), Mark::X).unwrap();
        map.fill(Rect::new(WRAP + 1, WRAP + 1, 10_000_000_000, 1_000_000).unwrap(), Mark::O).unwrap();
        let capture = map.capture_with(Connectivity::Eight, &Limits::new()).unwrap();
        assert_eq!(capture.captured(), 10u64.pow(16));
    }

    /// The row's bits would fit in memory, but its column numbers do not fit a `usize`.
    fn writing_a_row_of_more_than_2_to_the_32_marks_is_an_error() {
        let mut map = Map::new(Rect::new(0, 0, WRAP as u64 + 64, 1).unwrap(), Mark::X);
        map.set((WRAP + 1, 0), Mark::O).unwrap();
        let error = map.write_with(std::io::sink(), MapFormat::Csv, &unlimited()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Stopped(StopReason::Memory));
    }

    fn a_dense_grid_of_2_to_the_32_cells_is_rejected() {
        let start = soup("Life:T65536,65536", 8);
        let error = Universe::builder().engine(Engine::Dense).limits(unlimited()).build(start).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Stopped(StopReason::Memory));
    }

    fn an_empty_buffer_is_not_mistaken_for_2_to_the_32_pixels() {
        let error = Viewport::new(1 << 16, 1 << 16).draw(&read(GLIDER), &mut [], 0u8, 1).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
    }
}
