//! Tests of finding and replacing. The *needle* is the pattern that is searched for, and the
//! *haystack* is the pattern that is searched. A `Leeway` says how a match may differ from the
//! needle. The property tests compare the results with a brute-force search of plain sets of cells.

use std::time::Duration;

use proptest::prelude::*;
use sparselife::workbench::{Leeway, Workbench};
use sparselife::{Budget, Count, ErrorKind, Limit, Limits, Orientation, Pattern, Rect, StopReason};

use crate::seeded::seeded;
use crate::{CellSet, GLIDER, cell_sets, cells_of, moved, parse, pattern};

/// Returns the top-left corner of the bounding box of `cells`.
fn corner(cells: &CellSet) -> (i64, i64) {
    (cells.iter().map(|cell| cell.0).min().unwrap(), cells.iter().map(|cell| cell.1).min().unwrap())
}

/// Returns each offset at which every cell of `needle` lies on a cell of `haystack`. If `isolated`,
/// the cells that surround the needle must also be dead.
fn match_offsets(haystack: &CellSet, needle: &CellSet, isolated: bool) -> Vec<(i64, i64)> {
    let around = |&(x, y): &(i64, i64)| {
        (-1..=1).flat_map(move |dx| (-1..=1).map(move |dy| (x + dx, y + dy)))
    };
    let border = CellSet::from_iter(
        needle.iter().flat_map(around).filter(|cell| isolated && !needle.contains(cell)),
    );
    let first = needle.first().unwrap();
    let candidates = haystack.iter().map(|cell| (cell.0 - first.0, cell.1 - first.1));
    candidates
        .filter(|&by| {
            moved(needle, by).is_subset(haystack) && moved(&border, by).is_disjoint(haystack)
        })
        .collect()
}

/// Generates a haystack and a needle. The needle is either small or spans many quadtree leaves, and
/// the haystack is noise with some copies of the needle.
fn cases() -> impl Strategy<Value = (CellSet, CellSet)> {
    (
        prop_oneof![cell_sets(1, 4), cell_sets(6, 8), cell_sets(70, 6)],
        cell_sets(40, 600),
        cell_sets(150, 8),
    )
        .prop_map(|(needle, noise, places)| {
            let copies = places.into_iter().flat_map(|by| moved(&needle, by));
            let haystack = noise.into_iter().chain(copies).collect();
            (haystack, needle)
        })
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn the_matches_are_those_of_a_brute_force_search((haystack, needle) in cases(), isolated: bool, turned: bool) {
        let turn = |orientation: Orientation| {
            let cells = CellSet::from_iter(needle.iter().map(|&cell| orientation.apply(cell).unwrap().into()));
            moved(&cells, (-corner(&cells).0, -corner(&cells).1))
        };
        let orientations = &Orientation::ALL[..if turned { 8 } else { 1 }];
        let forms = std::collections::BTreeSet::from_iter(orientations.iter().copied().map(turn));
        let mut expected = Vec::new();
        for form in &forms {
            let offsets = match_offsets(&haystack, form, isolated);
            expected.extend(offsets.into_iter().map(|at| (at, form.clone())));
        }

        let leeway = if turned { Leeway::new().any_orientation() } else { Leeway::new() };
        let leeway = if isolated { leeway } else { leeway.any_surroundings() };
        let matches = Workbench::new().find(&pattern(&haystack), &pattern(&needle), leeway)?;
        let mut found = Vec::from_iter(matches.within(Rect::ALL).map(|hit| (hit.corner.into(), turn(hit.orientation))));
        expected.sort();
        found.sort();
        prop_assert_eq!(matches.count(), expected.len());
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn cells_that_must_be_dead_are_turned_with_the_needle((haystack, needle) in cases(), dead in cell_sets(12, 5), isolated: bool) {
        let mut expected = std::collections::BTreeSet::new();
        for orientation in Orientation::ALL {
            let turn = |cells: &CellSet| CellSet::from_iter(cells.iter().map(|&cell| orientation.apply(cell).unwrap().into()));
            let form = turn(&needle);
            let dead = turn(&(&dead - &needle));
            let is_clear = |&by: &(i64, i64)| moved(&dead, by).is_disjoint(&haystack);
            let places = match_offsets(&haystack, &form, isolated).into_iter().filter(is_clear);
            expected.extend(places.map(|by| (moved(&form, by), moved(&dead, by))));
        }
        let leeway = if isolated { Leeway::new() } else { Leeway::new().any_surroundings() };
        let matches = Workbench::new().find_with_dead(&pattern(&haystack), &pattern(&needle), &pattern(&dead), leeway.any_orientation())?;
        let mut expected = Vec::from_iter(expected.iter().map(|(cells, _)| corner(cells)));
        let mut found = Vec::from_iter(matches.within(Rect::ALL).map(|hit| <(i64, i64)>::from(hit.corner)));
        expected.sort();
        found.sort();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_replacement_keeps_its_offset_from_the_needle((haystack, needle) in cases(), replacement in cell_sets(20, 9)) {
        let offsets = match_offsets(&haystack, &needle, false);
        let copies = |cells: &CellSet| CellSet::from_iter(offsets.iter().flat_map(|&by| moved(cells, by)));
        let workbench = Workbench::new();
        let matches = workbench.find(&pattern(&haystack), &pattern(&needle), Leeway::new().any_surroundings())?;
        prop_assert_eq!(cells_of(&workbench.replace(&matches, &pattern(&replacement))?), &(&haystack - &copies(&needle)) | &copies(&replacement));
    }
}

#[test]
fn the_thirteen_gliders_of_the_acorn_are_found_and_removed() {
    let workbench = Workbench::new();
    // The acorn settles in generation 5206 with 633 cells, including 13 gliders.
    let ash = Pattern::open("patterns/acorn.rle").unwrap().advanced(5206).unwrap();
    let gliders =
        workbench.find(&ash, &parse(GLIDER), Leeway::new().any_orientation().any_phase()).unwrap();
    assert_eq!(gliders.count(), 13);
    let rest = workbench.replace(&gliders, &Pattern::default()).unwrap();
    assert_eq!(rest.population(), 633 - 13 * 5);
    assert!(rest.advanced(2).unwrap().has_same_cells(&rest));
}

/// The haystack has two live cells, and the first has a cell of state `B` where a dead cell is
/// required. `B` is a dying cell under the Generations rule `/2/3`, but only a marking on a dead
/// cell under LifeHistory.
#[test]
fn a_dying_cell_is_not_dead_but_a_marking_is() {
    let count = |rule: &str, haystack: &str, needle: &str| {
        let under_rule = |text: &str| parse(&format!("x = 0, y = 0, rule = {rule}\n{text}"));
        let (haystack, needle) = (under_rule(haystack), under_rule(needle));
        let dead = parse("3bo!");
        let matches = Workbench::new().find_with_dead(&haystack, &needle, &dead, Leeway::new());
        matches.map(|matches| matches.count()).map_err(|error| error.kind())
    };
    assert_eq!(count("/2/3", "A2.B5.A!", "A!"), Ok(1u32.into()));
    assert_eq!(count("LifeHistory", "A2.B5.A!", "A!"), Ok(2u32.into()));
    assert_eq!(count("LifeHistory", "D!", "D!"), Err(ErrorKind::Invalid));
}

#[test]
fn a_huge_number_of_blocks_are_counted_and_replaced() {
    let workbench = Workbench::new();
    let side = Count::power_of_two(80);
    let blocks = workbench.tile(&parse("2o$2o!"), (&side, &side), (7, 5)).unwrap();
    let matches = workbench.find(&blocks, &parse("2o$2o!"), Leeway::new()).unwrap();
    assert_eq!(matches.count(), Count::power_of_two(160));
    assert_eq!(
        workbench.replace(&matches, &parse("3o!")).unwrap(),
        workbench.tile(&parse("3o!"), (&side, &side), (7, 5)).unwrap()
    );
}

#[test]
fn a_search_that_fails_has_the_right_error_kind() {
    let kind = |workbench: Workbench, haystack: &Pattern, needle: &Pattern, leeway| {
        workbench.find(haystack, needle, leeway).unwrap_err().kind()
    };
    let glider = parse(GLIDER);
    let no_leeway = Leeway::new();
    let soup = Pattern::soup(glider.rule(), Rect::new(0, 0, 500, 500).unwrap(), 0.5, 1).unwrap();
    assert_eq!(kind(Workbench::new(), &glider, &Pattern::default(), no_leeway), ErrorKind::Invalid);
    assert_eq!(
        kind(Workbench::new(), &glider, &parse("2o$o!"), no_leeway.any_phase()),
        ErrorKind::Invalid
    );
    assert_eq!(
        kind(
            Workbench::new(),
            &glider.with_rule("Life:T9,9".parse().unwrap()).unwrap(),
            &glider,
            no_leeway
        ),
        ErrorKind::Unsupported
    );
    let tight = Workbench::new().limits(Limits::new().with(Limit::Nodes, 100));
    assert_eq!(kind(tight, &soup, &parse("o!"), no_leeway), ErrorKind::Limit(Limit::Nodes));
    let no_time = Workbench::new().budget(Budget::new().timeout(Duration::ZERO));
    assert_eq!(kind(no_time, &soup, &glider, no_leeway), ErrorKind::Stopped(StopReason::Time));
    let small = Workbench::new().budget(Budget::new().memory(10_000));
    assert_eq!(kind(small, &soup, &parse("o!"), no_leeway), ErrorKind::Stopped(StopReason::Memory));
}

#[test]
fn a_list_of_matches_is_in_reading_order_and_obeys_the_memory_cap() {
    let workbench = Workbench::new().budget(Budget::new().memory(8 << 20));
    let block = parse("2o$2o!");
    let matches_among = |side: u64| {
        let blocks = workbench.tile(&block, (side, side), (7, 5)).unwrap();
        workbench.find(&blocks, &block, Leeway::new()).unwrap()
    };
    let all = workbench.list(&matches_among(30), usize::MAX).unwrap();
    let expected = (0..30).flat_map(|row| (0..30).map(move |column| (7 * column, 5 * row)));
    assert!(all.iter().map(|found| (found.corner.x, found.corner.y)).eq(expected));

    let vast = matches_among(100_000);
    assert_eq!(workbench.list(&vast, 1000).unwrap().len(), 1000);
    for max_matches in [1_000_000, usize::MAX] {
        let stop = workbench.list(&vast, max_matches).unwrap_err();
        assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Memory));
    }
}

#[test]
fn finding_and_replacing_reject_a_grid_with_joined_edges() {
    let workbench = Workbench::new();
    let block = parse("2o$2o!");
    let no_leeway = Leeway::new();
    let matches = workbench.find(&block, &block, no_leeway).unwrap();
    let halves = pattern(&CellSet::from([(-4, 0), (-4, 1), (3, 0), (3, 1)]));
    for grid in ["T8,8", "T8,0", "T8,8+1", "K8*,8", "C8,8", "S8"] {
        let split = halves.with_rule(format!("Life:{grid}").parse().unwrap()).unwrap();
        for result in [
            workbench.find(&split, &block, no_leeway).map(drop),
            workbench.find(&block, &split, no_leeway).map(drop),
            workbench.replace(&matches, &split).map(drop),
        ] {
            assert_eq!(result.unwrap_err().kind(), ErrorKind::Unsupported, "{grid}");
        }
    }
    let walled = block.with_rule("Life:P8,8".parse().unwrap()).unwrap();
    assert_eq!(workbench.find(&walled, &walled, no_leeway).unwrap().count(), 1);
}
