//! Finding and replacing.

use std::time::Duration;

use proptest::prelude::*;
use sparselife::workbench::{Leeway, Workbench};
use sparselife::{Budget, Count, ErrorKind, Limit, Limits, Orientation, Pattern, Rect, StopReason};

use crate::seeded::seeded;
use crate::{GLIDER, Set, life, moved, pattern, set, sets};

fn corner(cells: &Set) -> (i64, i64) {
    (cells.iter().map(|cell| cell.0).min().unwrap(), cells.iter().map(|cell| cell.1).min().unwrap())
}

/// Each move that lays `needle` on `haystack`.
fn moves(haystack: &Set, needle: &Set, isolated: bool) -> Vec<(i64, i64)> {
    let around = |&(x, y): &(i64, i64)| {
        (-1..=1).flat_map(move |dx| (-1..=1).map(move |dy| (x + dx, y + dy)))
    };
    let border = Set::from_iter(
        needle.iter().flat_map(around).filter(|cell| isolated && !needle.contains(cell)),
    );
    let first = needle.first().unwrap();
    let moves = haystack.iter().map(|cell| (cell.0 - first.0, cell.1 - first.1));
    moves
        .filter(|&by| {
            moved(needle, by).is_subset(haystack) && moved(&border, by).is_disjoint(haystack)
        })
        .collect()
}

/// A needle that is small or spans many leaves, and noise with some copies of it.
fn cases() -> impl Strategy<Value = (Set, Set)> {
    (prop_oneof![sets(1, 4), sets(6, 8), sets(70, 6)], sets(40, 600), sets(150, 8)).prop_map(
        |(needle, noise, places)| {
            (
                noise
                    .into_iter()
                    .chain(places.into_iter().flat_map(|by| moved(&needle, by)))
                    .collect(),
                needle,
            )
        },
    )
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn matches_are_those_of_plain_sets((haystack, needle) in cases(), isolated: bool, turned: bool) {
        let turn = |orientation: Orientation| {
            let cells = Set::from_iter(needle.iter().map(|&cell| orientation.apply(cell).unwrap().into()));
            moved(&cells, (-corner(&cells).0, -corner(&cells).1))
        };
        let forms = std::collections::BTreeSet::from_iter(Orientation::ALL[..if turned { 8 } else { 1 }].iter().copied().map(turn));
        let mut expected = Vec::from_iter(forms.iter().flat_map(|form| moves(&haystack, form, isolated).into_iter().map(|at| (at, form.clone()))));

        let leeway = if turned { Leeway::new().any_orientation() } else { Leeway::new() };
        let leeway = if isolated { leeway } else { leeway.any_surroundings() };
        let matches = Workbench::new().find(&pattern(&haystack), &pattern(&needle), leeway)?;
        let mut found = Vec::from_iter(matches.within(Rect::ALL).map(|it| (it.corner.into(), turn(it.orientation))));
        expected.sort();
        found.sort();
        prop_assert_eq!(matches.count(), expected.len());
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn cells_that_must_be_dead_are_turned_with_the_needle((haystack, needle) in cases(), dead in sets(12, 5), isolated: bool) {
        let mut expected = std::collections::BTreeSet::new();
        for orientation in Orientation::ALL {
            let turn = |cells: &Set| Set::from_iter(cells.iter().map(|&cell| orientation.apply(cell).unwrap().into()));
            let (form, dead) = (turn(&needle), turn(&(&dead - &needle)));
            let is_clear = |&by: &(i64, i64)| moved(&dead, by).is_disjoint(&haystack);
            let places = moves(&haystack, &form, isolated).into_iter().filter(is_clear);
            expected.extend(places.map(|by| (moved(&form, by), moved(&dead, by))));
        }
        let leeway = if isolated { Leeway::new() } else { Leeway::new().any_surroundings() };
        let matches = Workbench::new().find_with_dead(&pattern(&haystack), &pattern(&needle), &pattern(&dead), leeway.any_orientation())?;
        let mut expected = Vec::from_iter(expected.iter().map(|(cells, _)| corner(cells)));
        let mut found = Vec::from_iter(matches.within(Rect::ALL).map(|it| <(i64, i64)>::from(it.corner)));
        expected.sort();
        found.sort();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_replacement_lies_beside_each_match_as_it_lay_beside_the_needle((haystack, needle) in cases(), replacement in sets(20, 9)) {
        let moves = moves(&haystack, &needle, false);
        let copies = |cells: &Set| Set::from_iter(moves.iter().flat_map(|&by| moved(cells, by)));
        let bench = Workbench::new();
        let matches = bench.find(&pattern(&haystack), &pattern(&needle), Leeway::new().any_surroundings())?;
        prop_assert_eq!(set(&bench.replace(&matches, &pattern(&replacement))?), &(&haystack - &copies(&needle)) | &copies(&replacement));
    }
}

#[test]
fn the_acorn_sends_out_thirteen_gliders_which_can_be_taken_away() {
    let (bench, ash) =
        (Workbench::new(), Pattern::open("patterns/acorn.rle").unwrap().advanced(5206).unwrap());
    let gliders =
        bench.find(&ash, &life(GLIDER), Leeway::new().any_orientation().any_phase()).unwrap();
    assert_eq!(gliders.count(), 13);
    let rest = bench.replace(&gliders, &Pattern::default()).unwrap();
    assert_eq!(rest.population(), 633 - 13 * 5);
    assert!(rest.advanced(2).unwrap().has_same_cells(&rest));
}

#[test]
fn a_dying_cell_is_not_dead_but_a_marking_is() {
    let count = |rule: &str, haystack: &str, needle: &str| {
        let under_rule = |text: &str| life(&format!("x = 0, y = 0, rule = {rule}\n{text}"));
        let (haystack, needle, dead) = (under_rule(haystack), under_rule(needle), life("3bo!"));
        let matches = Workbench::new().find_with_dead(&haystack, &needle, &dead, Leeway::new());
        matches.map(|matches| matches.count()).map_err(|error| error.kind())
    };
    assert_eq!(count("/2/3", "A2.B5.A!", "A!"), Ok(1u32.into()));
    assert_eq!(count("LifeHistory", "A2.B5.A!", "A!"), Ok(2u32.into()));
    assert_eq!(count("LifeHistory", "D!", "D!"), Err(ErrorKind::Invalid));
}

#[test]
fn a_vast_number_of_blocks_are_counted_and_replaced() {
    let (bench, side) = (Workbench::new(), Count::power_of_two(80));
    let blocks = bench.tile(&life("2o$2o!"), (&side, &side), (7, 5)).unwrap();
    let matches = bench.find(&blocks, &life("2o$2o!"), Leeway::new()).unwrap();
    assert_eq!(matches.count(), Count::power_of_two(160));
    assert_eq!(
        bench.replace(&matches, &life("3o!")).unwrap(),
        bench.tile(&life("3o!"), (&side, &side), (7, 5)).unwrap()
    );
}

#[test]
fn searches_that_cannot_be_made_say_why() {
    let kind = |bench: Workbench, haystack: &Pattern, needle: &Pattern, leeway| {
        bench.find(haystack, needle, leeway).unwrap_err().kind()
    };
    let (glider, none) = (life(GLIDER), Leeway::new());
    let soup = Pattern::soup(glider.rule(), Rect::new(0, 0, 500, 500).unwrap(), 0.5, 1).unwrap();
    assert_eq!(kind(Workbench::new(), &glider, &Pattern::default(), none), ErrorKind::Invalid);
    assert_eq!(
        kind(Workbench::new(), &glider, &life("2o$o!"), none.any_phase()),
        ErrorKind::Invalid
    );
    assert_eq!(
        kind(
            Workbench::new(),
            &glider.with_rule("Life:T9,9".parse().unwrap()).unwrap(),
            &glider,
            none
        ),
        ErrorKind::Unsupported
    );
    let tight = Workbench::new().limits(Limits::new().with(Limit::Nodes, 100));
    assert_eq!(kind(tight, &soup, &life("o!"), none), ErrorKind::Limit(Limit::Nodes));
    let late = Workbench::new().budget(Budget::new().timeout(Duration::ZERO));
    assert_eq!(kind(late, &soup, &glider, none), ErrorKind::Stopped(StopReason::Time));
    let small = Workbench::new().budget(Budget::new().memory(10_000));
    assert_eq!(kind(small, &soup, &life("o!"), none), ErrorKind::Stopped(StopReason::Memory));
}

#[test]
fn a_list_of_matches_is_in_reading_order_and_within_the_cap() {
    let (bench, block) = (Workbench::new().budget(Budget::new().memory(8 << 20)), life("2o$2o!"));
    let matches_among = |side: u64| {
        let blocks = bench.tile(&block, (side, side), (7, 5)).unwrap();
        bench.find(&blocks, &block, Leeway::new()).unwrap()
    };
    let all = bench.list(&matches_among(30), usize::MAX).unwrap();
    let expected = (0..30).flat_map(|row| (0..30).map(move |column| (7 * column, 5 * row)));
    assert!(all.iter().map(|found| (found.corner.x, found.corner.y)).eq(expected));

    let vast = matches_among(100_000);
    assert_eq!(bench.list(&vast, 1000).unwrap().len(), 1000);
    for most in [1_000_000, usize::MAX] {
        let stop = bench.list(&vast, most).unwrap_err();
        assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Memory));
    }
}

#[test]
fn nothing_that_could_lie_across_joined_edges_is_taken_as_it_lies() {
    let (bench, block, none) = (Workbench::new(), life("2o$2o!"), Leeway::new());
    let matches = bench.find(&block, &block, none).unwrap();
    let halves = pattern(&Set::from([(-4, 0), (-4, 1), (3, 0), (3, 1)]));
    for grid in ["T8,8", "T8,0", "T8,8+1", "K8*,8", "C8,8", "S8"] {
        let split = halves.with_rule(format!("Life:{grid}").parse().unwrap()).unwrap();
        for refusal in [
            bench.find(&split, &block, none).map(drop),
            bench.find(&block, &split, none).map(drop),
            bench.replace(&matches, &split).map(drop),
        ] {
            assert_eq!(refusal.unwrap_err().kind(), ErrorKind::Unsupported, "{grid}");
        }
    }
    let walled = block.with_rule("Life:P8,8".parse().unwrap()).unwrap();
    assert_eq!(bench.find(&walled, &walled, none).unwrap().count(), 1);
}
