//! Tests of rules with a range above 1, in Larger than Life or HROT (higher-range outer-totalistic)
//! notation: their neighborhoods, B0 rules, and triangular cells.
//!
//! Expected values come from bgolly, Golly's command-line program, where a test says so.

use sparselife::analysis::{Analyzer, Identity};
use sparselife::{Count, Document, Engine, ErrorKind, Format, Pattern, Rect, Universe};

use crate::{BOSCO, BUG, advanced, cells, pattern, rule, soup};

/// Loads `start` into a new universe that uses `engine`.
fn universe_on(engine: Engine, start: &Pattern) -> Universe {
    Universe::builder().engine(engine).build(start).unwrap()
}

#[test]
fn every_neighborhood_matches_bgolly_5() {
    let cases = Vec::from_iter(include_str!("ranges.txt").lines().skip(2));
    assert_eq!(cases.len(), 23);
    for case in cases {
        // The fields are the rule, the soup, the generations, and the final population, width and
        // height.
        let fields = Vec::from_iter(case.split(' '));
        let numbers = Vec::from_iter(fields[2..].iter().map(|field| field.parse::<u64>().unwrap()));
        let text = format!("#CXRLE Pos=-4,-4\nx = 8, y = 8, rule = {}\n{}", fields[0], fields[1]);
        let end = advanced(&text.parse().unwrap(), numbers[0]);
        let bounds = end.bounds().unwrap();
        let found = [end.population(), bounds.width, bounds.height];
        assert_eq!(found, [1, 2, 3].map(|at| Count::from(numbers[at])), "{case}");
        assert_eq!(end.to_rle().unwrap().parse::<Pattern>().unwrap(), end, "{case}");
    }
}

/// The expected cells come from bgolly 3.3, which stores each cell's real state. The background is
/// alive at generation 3, so they are the complement of the library's cells.
#[test]
fn b0_stores_the_cells_that_differ_from_the_background() {
    let on_torus = |runs: &str| -> Pattern {
        format!("x = 8, y = 6, rule = R2,C0,M0,S2..5,B0..3,NN:T8,6\n{runs}").parse().unwrap()
    };
    let end = advanced(&on_torus("3bob2o$3bob2o$2bo3bo$bo3bobo$ob3o$2bob2obo!"), 3);
    let real = on_torus("2o3bobo$2obo2b2o$2o4b2o$2o2b2obo$2ob2o2bo$3o2bo!");
    assert!(end.rule().has_live_background(3) && !end.rule().has_live_background(4));
    let mut grid = end.rule().bounds().unwrap().points();
    assert!(grid.all(|cell| end.contains(cell) != real.contains(cell)));
}

#[test]
fn b0_with_a_background_that_stays_alive_runs_as_its_complement() {
    // Bosco's rule with life and death exchanged: a count of n becomes 120 - n.
    let inverse = pattern("R5,C2,S0-74,87-120,B0-62,88-120", BUG);
    assert!(inverse.rule().has_live_background(0) && inverse.rule().has_live_background(1));
    assert_eq!(cells(&advanced(&inverse, 5)), cells(&advanced(&pattern(BOSCO, BUG), 5)));
}

#[test]
fn a_step_that_changes_nothing_does_not_make_a_still_life_under_b0() {
    // A lone cell is left alone by steps from even generations, and dies in those from odd ones.
    let start = pattern("R2,C2,S,B0-23", "o!");
    assert_eq!(cells(&advanced(&start, 1)), cells(&start));
    assert!(advanced(&start, 2).is_empty());
    assert!(advanced(&start.with_generation(1), 1).is_empty());
    let identity = Analyzer::new().identify(&start).unwrap();
    assert!(matches!(identity, Identity::Dies { generations, .. } if generations == 2));
}

/// Release 1.1.0 saved such files, so they must still open.
#[test]
fn b0_with_many_states_opens_on_a_grid_but_cannot_be_run() {
    let start = pattern("R2,C3,M1,S0..7,B0..4,NM:T8,8", "AB!");
    assert_eq!(start.population(), 2);
    assert_eq!(start.to_rle().unwrap().parse::<Pattern>().unwrap(), start);
    let error = start.advanced(1).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("B0"));
}

/// A rule on triangular cells. A cell is born if the cell to its north is alive, or, for an
/// upside-down triangle, the cell to its south.
const TRIANGLES: &str = "R1,C2,S,B1,N@40L";

#[test]
fn triangles_alternate_from_the_origin_or_from_the_corner_of_a_grid() {
    let next = |text: &str, cell: (i64, i64)| {
        let start = Pattern::from_states(rule(text), [(cell, 1)]).unwrap();
        Vec::from_iter(cells(&advanced(&start, 1)).into_keys())
    };
    assert_eq!(next(TRIANGLES, (0, 1)), [(0, 2)]);
    assert_eq!(next(TRIANGLES, (0, 0)), [(0, -1)]);
    assert_eq!(next(&format!("{TRIANGLES}:P8,8"), (0, 0)), [(0, -1)]);
    assert_eq!(next(&format!("{TRIANGLES}:P8,6"), (0, 0)), [(0, 1)]);
}

#[test]
fn a_move_onto_the_other_kind_of_triangle_does_not_complete_a_period() {
    let start = pattern(TRIANGLES, "o!");
    let Identity::Periodic(object) = Analyzer::new().identify(&start).unwrap() else {
        panic!("the cell goes back and forth");
    };
    assert_eq!((object.period(), object.displacement()), (2, (0, 0)));
    let error = Universe::builder().engine(Engine::HashLife).build(&start).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[test]
fn every_format_that_holds_a_position_keeps_the_triangles() {
    let start = soup(&rule("R2,C3,S5-9,B7-9,NL"), Rect::new(3, -8, 9, 9).unwrap(), 1);
    for format in [Format::Rle, Format::Macrocell, Format::Json] {
        let mut bytes = Vec::new();
        Document::new(&start).write(&mut bytes, format).unwrap();
        assert_eq!(String::from_utf8(bytes).unwrap().parse::<Pattern>().unwrap(), start);
    }
}

#[test]
fn auto_skips_the_flight_of_a_spaceship_on_the_unbounded_plane() {
    let bug = pattern(BOSCO, BUG);
    let periods = 10i64.pow(15);
    let end = bug.advanced(6 * periods.unsigned_abs()).unwrap();
    assert!(end.has_same_cells(&bug.translate(-5 * periods, 0).unwrap()));
}

#[test]
fn a_spaceship_reaches_each_of_its_phases_beyond_i64() {
    let bug = pattern(BOSCO, BUG);
    let periods = 10u128.pow(30);
    for phase in 0..6 {
        let end = bug.advanced(sparselife::Count::from(6 * periods + u128::from(phase))).unwrap();
        let moved_back = end.translate(sparselife::Count::from(5 * periods), 0).unwrap();
        assert!(moved_back.has_same_cells(&crate::advanced(&bug, phase)));
    }
}

#[test]
fn a_grid_side_of_zero_becomes_twice_the_range_as_in_bgolly() {
    let name = "R2,C0,M0,S2..2,B3..3,NM";
    for (written, meant) in [("T0,10", "T4,10"), ("P0,0", "P4,4"), ("T0,0", "T4,4")] {
        assert_eq!(rule(&format!("{name}:{written}")).to_string(), format!("{name}:{meant}"));
    }
}

#[test]
fn life_in_hrot_notation_can_have_markings() {
    assert_eq!(rule("R1,C2,S2-3,B3History"), rule("LifeHistory"));
}

#[test]
fn edits_between_steps_match_the_reference() {
    for text in [BOSCO, "R2,C4,S2-3,7,B3,12:T70,66", "R2,C2,S2,11,B0,2-4,10"] {
        let start = soup(&rule(text), Rect::new(-6, -6, 12, 12).unwrap(), 2);
        let [reference, tiles] = [Engine::Sparse, Engine::Tiles].map(|engine| {
            let mut universe = universe_on(engine, &start);
            for round in 0..4i64 {
                universe.advance(1).unwrap();
                let block = Rect::new(8 * round - 33, -2, 7, 7).unwrap();
                for cell in block.points() {
                    universe.set_states([(cell, u8::from(round != 2))]).unwrap();
                }
            }
            universe.advance(1).unwrap();
            let part = universe.to_pattern_in(Rect::new(-20, -3, 25, 9).unwrap()).unwrap();
            (universe.population(), universe.bounds(), universe.to_pattern().unwrap(), part)
        });
        assert_eq!(tiles, reference, "{text}");
    }
}
