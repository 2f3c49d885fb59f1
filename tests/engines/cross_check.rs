//! Tests of `CrossCheck`, which compares a *stepper* (an engine, or a function that steps a
//! `SparseBoard`) with a simple dense implementation, generation by generation.
//!
//! A correct stepper must pass. For a faulty one, the report must name the first wrong cell.

use proptest::prelude::*;
use sparselife::{
    Budget, Count, CrossCheck, Engine, Error, ErrorKind, Limit, Limits, Point, Rect, Result,
    SparseBoard, StopReason,
};

use crate::support::*;

/// Returns a stepper that is correct, except that it applies `fault` on reaching `generation`.
fn with_fault_at(
    generation: Count,
    fault: impl Fn(&mut SparseBoard),
) -> impl FnMut(&mut SparseBoard) -> Result<()> {
    move |board| {
        board.step()?;
        if board.generation() == generation {
            fault(board);
        }
        Ok(())
    }
}

/// Returns whether `error` says that the region to compare is too small.
fn is_too_small(error: &Error) -> bool {
    error.kind() == ErrorKind::Invalid && error.to_string().contains("give a larger region")
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_engine_passes_on_any_region(start in patterns(), region in prop::option::of((-30..-1i64, -30..-1i64))) {
        let mut check = CrossCheck::new(6);
        if let Some(corner) = region {
            check = check.region(Rect::from_corners(corner, (20, 20)));
        }
        for engine in [Engine::Sparse, Engine::Tiles, Engine::HashLife] {
            match check.clone().engine(engine).run(&start) {
                Ok(report) => prop_assert_eq!((report.generations, report.mismatch), (6, None)),
                Err(error) => prop_assert!(region.is_some() && is_too_small(&error), "{}", error),
            }
        }
    }

    #[test]
    fn a_stepper_that_loses_its_cells_never_passes(
        start in patterns(),
        region in prop::option::of((-30..-1i64, -30..-1i64)),
        generation in 1..=12u64,
    ) {
        prop_assume!(run_reference(&start, generation).population() > 0);
        let mut check = CrossCheck::new(12);
        if let Some(corner) = region {
            check = check.region(Rect::from_corners(corner, (20, 20)));
        }
        let last = start.generation() + generation;
        match check.run_stepper(&start, with_fault_at(last.clone(), SparseBoard::clear)) {
            Ok(report) => prop_assert_eq!(report.mismatch.map(|found| found.generation), Some(last)),
            Err(error) => prop_assert!(region.is_some() && is_too_small(&error), "{}", error),
        }
    }
}

#[test]
fn a_wrong_stepper_is_caught_at_its_first_wrong_cell() {
    // At generation 4 the glider has its first shape, moved by (1, 1). So (3, 2) should be alive,
    // and (-5, 7) dead. The wrong cell (0, 9) comes after both in reading order.
    for (cell, expected) in [(Point::new(3, 2), true), (Point::new(-5, 7), false)] {
        let report = CrossCheck::new(10).run_stepper(&life(GLIDER), |board| {
            board.step()?;
            if board.generation() == 4 {
                board.insert((0, 9));
                assert!(if expected { board.remove(cell) } else { board.insert(cell) });
            }
            Ok(())
        });
        let mismatch = report.unwrap().mismatch.unwrap();
        assert_eq!(
            (mismatch.generation, mismatch.cell, mismatch.expected),
            (4u32.into(), cell, expected)
        );
    }
}

#[test]
fn a_cell_far_outside_a_region_that_holds_everything_is_caught() {
    let with_a_stray_cell = |check: CrossCheck| {
        let report = check.run_stepper(&life(GLIDER), |board| {
            board.step().map(|()| _ = board.insert((1000, 1000)))
        });
        report.unwrap().mismatch.map(|found| (found.generation, found.cell, found.expected))
    };
    let caught = Some((1u32.into(), Point::new(1000, 1000), false));
    assert_eq!(with_a_stray_cell(CrossCheck::new(10)), caught);
    assert_eq!(
        with_a_stray_cell(CrossCheck::new(10).region(Rect::new(0, 0, 3, 3).unwrap())),
        caught
    );
}

#[test]
fn a_fault_in_any_generation_is_caught_while_the_region_holds_every_cell() {
    // A glider moves by (1, 1) in four generations, so this region just holds it for 80.
    let check = CrossCheck::new(80).region(Rect::new(0, 0, 23, 23).unwrap());
    let report = check.run(&life(GLIDER)).unwrap();
    assert_eq!((report.generations, report.mismatch), (80, None));
    assert_eq!(report.cells, 80 * 23 * 23);

    let faults: [fn(&mut SparseBoard); 4] = [
        SparseBoard::clear,
        |board| _ = board.remove(board.iter().max().unwrap()),
        |board| _ = board.insert((22, 0)),
        |board| _ = board.insert((-50, 9)),
    ];
    for (generation, fault) in (1..=80u32).flat_map(|at| faults.map(|fault| (at, fault))) {
        let report = check.run_stepper(&life(GLIDER), with_fault_at(generation.into(), fault));
        assert_eq!(report.unwrap().mismatch.unwrap().generation, Count::from(generation));
    }
}

#[test]
fn a_region_that_cannot_show_every_generation_is_an_error() {
    let region = Rect::new(-3, -3, 30, 30).unwrap();
    // The glider leaves the region at about generation 100. The middle of the region can be
    // computed for 14 more generations, but it has no live cells to compare.
    for generations in [105, 400] {
        let error = CrossCheck::new(generations).region(region).run(&life(GLIDER)).unwrap_err();
        assert!(is_too_small(&error), "{error}");
    }
}

#[test]
fn only_the_cells_near_live_ones_are_stepped() {
    let check = CrossCheck::new(1000).limits(Limits::new().with(Limit::Cells, 20_000));
    let agrees = |cells: Vec<(i64, i64)>, rule: &str| {
        let report = check.run(&life(cells).with_rule(rule.parse().unwrap()).unwrap()).unwrap();
        assert_eq!((report.generations, report.mismatch), (1000, None), "{rule}");
    };
    let glider_at = |x, y| GLIDER.map(|(dx, dy)| (x + dx, y + dy));
    // On a finite grid, this glider crosses the corner.
    for rule in ["Life", "Life:T9000,9000", "Life:K9000*,9000", "Life:P0,9000"] {
        agrees(glider_at(4400, 4400).into(), rule);
    }
    agrees([glider_at(0, 0), glider_at(-1 << 40, 1 << 50)].concat(), "Life");
}

#[test]
fn the_first_lost_cell_in_reading_order_is_named() {
    // Two blocks, of which the one on the right is higher.
    let start = life([(0, 9), (1, 9), (0, 10), (1, 10), (90, 2), (91, 2), (90, 3), (91, 3)]);
    let stepper = with_fault_at(60u32.into(), SparseBoard::clear);
    let mismatch = CrossCheck::new(400).run_stepper(&start, stepper).unwrap().mismatch.unwrap();
    assert_eq!((mismatch.generation, mismatch.cell), (60u32.into(), Point::new(90, 2)));
}

#[test]
fn the_dense_reference_obeys_the_cell_limit_and_the_memory_cap() {
    let start = soup("Life", 200, 1);
    let limited = CrossCheck::new(1).limits(Limits::new().with(Limit::Cells, 30_000));
    assert_eq!(limited.run(&start).unwrap_err().kind(), ErrorKind::Limit(Limit::Cells));

    // Each of these cells takes a few bytes on the sparse board, but a whole square of cells in the
    // dense reference.
    let scattered = life((0..2000).map(|index| (100 * index, 0)));
    let capped = CrossCheck::new(1).budget(Budget::new().memory(2 << 20));
    assert_eq!(capped.run(&scattered).unwrap_err().kind(), ErrorKind::Stopped(StopReason::Memory));
}

#[test]
fn a_glider_is_followed_over_every_kind_of_edge() {
    for grid in
        ["P12,14", "T12,17", "T12+5,17", "T0,9", "T9,0", "K12*,17", "K12,16*+1", "C12,17", "S13"]
    {
        let glider = life(GLIDER).with_rule(format!("Life:{grid}").parse().unwrap()).unwrap();
        let report = CrossCheck::new(300).run(&glider).unwrap();
        assert_eq!((report.generations, report.mismatch), (300, None), "{grid}");
    }
}

#[test]
fn hashlife_jumps_and_long_tile_strides_match_the_dense_board() {
    for (engine, rule) in [(Engine::HashLife, "Life"), (Engine::Tiles, "B013/S23:T70,70")] {
        let check = CrossCheck::new(70).engine(engine);
        assert_eq!(check.run(&soup(rule, 30, 1)).unwrap().mismatch, None);
    }
}

#[test]
fn only_cells_that_the_outside_of_the_region_cannot_affect_are_compared() {
    // A block in the middle of the region, and a cell outside it.
    let start = life([(3, 3), (4, 3), (3, 4), (4, 4), (50, 50)]);
    let check = |generations| {
        CrossCheck::new(generations).region(Rect::new(0, 0, 7, 8).unwrap()).run(&start)
    };
    let report = check(3).unwrap();
    assert_eq!((report.generations, report.mismatch), (3, None));
    // In each generation, the part of the 7x8 region that can be compared loses a cell on each
    // side.
    assert_eq!(report.cells, 5 * 6 + 3 * 4 + 2);
    assert!(check(4).unwrap_err().to_string().starts_with("generation 4 cannot be compared"));

    let report = CrossCheck::new(100).run(&soup("Life:T9,9", 9, 1)).unwrap();
    assert_eq!((report.generations, report.cells), (100, 8100u32.into()));
}

#[test]
fn comparing_nothing_is_an_error() {
    let glider = life(GLIDER).with_rule("Life:T20,20".parse().unwrap()).unwrap();
    for check in [
        CrossCheck::new(0),
        CrossCheck::new(5).region(Rect::new(0, 0, 2, 9).unwrap()),
        CrossCheck::new(5).region(Rect::new(50, 50, 9, 9).unwrap()),
        CrossCheck::new(5).engine(Engine::Dense),
    ] {
        assert_eq!(check.run(&glider).unwrap_err().kind(), ErrorKind::Invalid);
    }
}
