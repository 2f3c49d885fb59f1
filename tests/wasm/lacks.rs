//! Checks how the library copes with what bare WebAssembly lacks: it has no clock, no file system,
//! and at most 4 GiB of memory. Needing any of these must give an error, never a trap.

use std::time::Duration;

use sparselife::analysis::{Analyzer, Census, Search};
use sparselife::capture::Map;
use sparselife::render::{Animation, Canvas, PopulationCurve};
use sparselife::workbench::{Leeway, Workbench};
use sparselife::{Budget, CancelToken, CrossCheck, ErrorKind, Result, StopReason};

use crate::*;

/// Returns a budget with a timeout, which needs a clock.
fn timed() -> Budget {
    Budget::new().timeout(Duration::from_secs(3600))
}

/// Asserts that `outcome` is the error that reports the missing clock.
#[track_caller]
fn assert_lacks_clock<T>(outcome: Result<T>) {
    let error = outcome.map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("no clock"), "{error}");
}

/// Reserves all of the address space except `bytes`, without touching any of it.
fn leave_only(bytes: usize) {
    use std::arch::wasm32::{memory_grow, memory_size};

    let (max_pages, page_bytes) = (1 << 16, 1 << 16);
    assert_ne!(memory_grow::<0>(max_pages - memory_size::<0>() - bytes / page_bytes), usize::MAX);
}

/// Advances an exploding pattern on `engine` until memory runs out. Asserts that the run stops with
/// an error, and that its cells match another engine's at the generation that it reached.
fn run_out_of_memory(engine: Engine) {
    leave_only(512 << 20);
    // Hold back most of the memory, and release it later for the run on the other engine.
    let held_back = std::hint::black_box(Vec::<u8>::with_capacity(464 << 20));
    let start = soup("B2/S", 16);
    let mut universe = Universe::builder().engine(engine).build(&start).unwrap();
    let stop = universe.advance(1_000_000).unwrap_err();
    assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Memory));
    let (reached, cells_at_stop) =
        (universe.generation().try_into().unwrap(), universe.to_pattern().unwrap());
    drop((universe, held_back));
    assert!(reached > 100, "it stopped at {reached}");
    let other = if engine == Engine::Tiles { Engine::HashLife } else { Engine::Tiles };
    assert_eq!(cells_at_stop, run(other, &start, reached));
}

checks! {
    fn a_timeout_is_rejected_by_every_engine_and_changes_nothing() {
        let start = soup("Life:T30,30", 30);
        for engine in engines_for(start.rule()) {
            let options = Universe::builder().engine(engine);
            assert_lacks_clock(options.clone().budget(timed()).build(&start).and_then(|mut universe| universe.advance(9)));
            let mut universe = options.build(&start).unwrap();
            universe.set_budget(timed());
            assert_lacks_clock(universe.advance(9));
            assert_eq!(universe.to_pattern().unwrap(), start);
            universe.set_budget(Budget::new());
            universe.advance(9).unwrap();
            assert_eq!(universe.to_pattern().unwrap(), by_sparse_board(&start, 9));
        }
    }

    fn a_timeout_is_rejected_by_analysis_drawing_and_search() {
        let (gun, analyzer) = (read(GOSPER_GUN), Analyzer::new().budget(timed()));
        assert_lacks_clock(analyzer.identify(&gun));
        assert_lacks_clock(analyzer.confirm_period(&gun, 30));
        assert_lacks_clock(analyzer.settle(&gun));
        assert_lacks_clock(analyzer.objects(&gun));
        assert_lacks_clock(analyzer.explain_growth(&gun));
        assert_lacks_clock(analyzer.components(&gun, 1));
        let mut census = Census::new(Rule::LIFE, "C1".parse().unwrap(), "k_wasm").unwrap();
        assert_lacks_clock(Search::new().budget(timed()).run(&mut census, 0..4));
        assert_lacks_clock(CrossCheck::new(4).budget(timed()).run(&gun));
        assert_lacks_clock(Canvas::new().budget(timed()).draw_pattern(&gun));
        assert_lacks_clock(Animation::new(4).budget(timed()).write_gif(&gun, Vec::new()));
        let bench = Workbench::new().budget(timed());
        assert_lacks_clock(bench.find(&gun, &read(GLIDER), Leeway::new()));
        let mut universe = Universe::new(&gun);
        universe.set_budget(timed());
        assert_lacks_clock(PopulationCurve::new(100).record(&mut universe));
    }

    /// A host that has its own clock can enforce a timeout in this way.
    fn the_progress_callback_can_cancel_an_endless_run() {
        let start = soup("B34/S34:T40,40", 40);
        for engine in engines_for(start.rule()) {
            let token = CancelToken::new();
            let budget = Budget::new().cancel_on(token.clone()).on_progress(move |_| token.cancel());
            let mut universe = Universe::builder().engine(engine).budget(budget).build(&start).unwrap();
            let stop = universe.advance(u64::MAX).unwrap_err();
            assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled), "{engine}");
            let reached = universe.generation().try_into().unwrap();
            assert_eq!(universe.to_pattern().unwrap(), by_sparse_board(&start, reached), "{engine}");
        }
    }

    fn opening_or_saving_a_file_is_an_error() {
        let census = Census::new(Rule::LIFE, "C1".parse().unwrap(), "k_wasm").unwrap();
        for outcome in [
            Pattern::open("glider.rle").map(drop),
            read(GLIDER).save("glider.rle").map(drop),
            sparselife::check_writable("glider.rle"),
            Map::open("map.txt").map(drop),
            Map::from_rows(["XO"]).unwrap().save("map.txt").map(drop),
            Census::open("census.json").map(drop),
            census.save("census.json"),
            Canvas::new().draw_pattern(&read(GLIDER)).unwrap().save_png("glider.png"),
            Animation::new(4).save_gif(&read(GLIDER), "glider.gif"),
        ] {
            assert_eq!(outcome.unwrap_err().io_kind(), Some(std::io::ErrorKind::Unsupported));
        }
    }

    fn the_sparse_board_stops_intact_when_memory_runs_out() {
        run_out_of_memory(Engine::Sparse);
    }

    fn tiles_stop_intact_when_memory_runs_out() {
        run_out_of_memory(Engine::Tiles);
    }

    fn hashlife_stops_intact_when_memory_runs_out() {
        run_out_of_memory(Engine::HashLife);
    }
}
