//! The workbench under rules of many states, held to brute force on plain maps.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sparselife::workbench::{Leeway, Placement, Workbench};
use sparselife::{ErrorKind, Orientation, Pattern, Rect, Rule, SetOperation};

use crate::model::*;
use crate::seeded::seeded;
use crate::{advanced, cells, pattern, rule};

/// The live cells must be those of `parts` joined from first to last. So must the states, but for a cell
/// that three parts share, where they may depend on which two were joined first.
fn check_joined(
    result: &Pattern,
    parts: &[States],
    operation: SetOperation,
) -> Result<(), TestCaseError> {
    let (rule, result) = (result.rule(), cells(result));
    let expected =
        parts.iter().cloned().reduce(|all, part| combined(&rule, &all, &part, operation)).unwrap();
    prop_assert_eq!(live(&rule, &result), live(&rule, &expected));
    let is_order_free = match operation {
        SetOperation::Union => !is_marked(&rule),
        other => other != SetOperation::SymmetricDifference,
    };
    let is_certain =
        |cell, _| is_order_free || parts.iter().filter(|part| part.contains_key(&cell)).count() < 3;
    prop_assert_eq!(filtered(&result, is_certain), filtered(&expected, is_certain));
    Ok(())
}

/// A copy of `stamp` at each of `places`, joined from the lowest state to the highest.
fn stamped(rule: &Rule, stamp: &States, places: &[Cell]) -> States {
    let mut whole = States::new();
    for state in BTreeSet::from_iter(stamp.values().copied()) {
        let layer = filtered(stamp, |_, it| it == state);
        let copies = places.iter().flat_map(|&by| moved(&layer, by)).collect();
        whole = combined(rule, &whole, &copies, SetOperation::Union);
    }
    whole
}

/// Each move that lays `needle` on `haystack`.
fn moves(rule: &Rule, haystack: &States, needle: &States, isolated: bool) -> Vec<Cell> {
    let fits_any_live = is_marked(rule) && needle.values().all(|&state| state == 1);
    let is_in_the_way = |state| is_alive(rule, state) || state == BOUNDARY;
    let around =
        |(x, y): Cell| (-1..=1).flat_map(move |dx| (-1..=1).map(move |dy| (x + dx, y + dy)));
    let touched = live(rule, needle).into_keys().flat_map(around);
    let border =
        Vec::from_iter(touched.filter(|&cell| isolated && !is_in_the_way(state(needle, cell))));
    let fits = |&(dx, dy): &Cell| {
        let under = |&(x, y): &Cell| state(haystack, (x + dx, y + dy));
        let agrees =
            |(cell, &own)| if fits_any_live { under(cell) % 2 == 1 } else { under(cell) == own };
        needle.iter().all(agrees) && !border.iter().map(under).any(is_in_the_way)
    };
    let first = needle.keys().next().unwrap();
    haystack.keys().map(|cell| (cell.0 - first.0, cell.1 - first.1)).filter(fits).collect()
}

/// A rule, a haystack and a needle. The haystack is noise, with copies of the needle in its own states and in others.
fn searches() -> impl Strategy<Value = (Rule, States, States)> {
    let needles = prop_oneof![maps(1, 3), maps(5, 5)];
    let places = vec(((-25..25i64, -25..25i64), select(vec![0, 0, 1, 2, 4])), 6);
    (families(), needles, any::<bool>(), maps(15, 250), places).prop_map(
        |(rule, needle, is_plain, mut haystack, places)| {
            let needle = under(&if is_plain { Rule::LIFE } else { rule.clone() }, &needle);
            for (by, shift) in places {
                haystack.extend(
                    moved(&needle, by).into_iter().map(|(cell, state)| (cell, state + shift)),
                );
            }
            let haystack = under(&rule, &haystack);
            (rule, haystack, needle)
        },
    )
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn parts_combine_as_they_would_one_by_one(rule in families(), parts in vec(maps(4, 70), 1..7)) {
        let parts = Vec::from_iter(parts.iter().map(|part| under(&rule, part)));
        for &operation in SetOperation::ALL {
            let result = Workbench::new().combine(parts.iter().map(|part| build(&rule, part)), operation)?;
            check_joined(&result, &parts, operation)?;
        }
    }

    #[test]
    fn tiles_join_in_reading_order(rule in families(), map in maps(4, 20), counts in (1..6u64, 1..4u64), pitch in (1..12u64, 1..12u64)) {
        let map = under(&rule, &map);
        let places = Rect::new(0, 0, counts.0, counts.1)?.points();
        let copies = Vec::from_iter(places.map(|at| moved(&map, (at.x * pitch.0 as i64, at.y * pitch.1 as i64))));
        check_joined(&Workbench::new().tile(&build(&rule, &map), counts, pitch)?, &copies, SetOperation::Union)?;
    }

    #[test]
    fn metafy_copies_a_tile_for_each_live_and_dead_cell(
        (layout_rule, layout) in (families(), maps(2, 12)), rule in families(), on in maps(3, 12), off in maps(3, 12),
        pitch in (1..9i64, 1..9i64),
    ) {
        let (layout, on, off) = (under(&layout_rule, &layout), under(&rule, &on), under(&rule, &off));
        let alive = live(&layout_rule, &layout);
        let places = |is_live: bool| {
            let all = extent(&alive).into_iter().flat_map(|rect| rect.points());
            let chosen = all.filter(|at| alive.contains_key(&(at.x, at.y)) == is_live);
            Vec::from_iter(chosen.map(|at| (at.x * pitch.0, at.y * pitch.1)))
        };
        let (live_copies, dead_copies) = (stamped(&rule, &on, &places(true)), stamped(&rule, &off, &places(false)));
        let (layout, on, off) = (build(&layout_rule, &layout), build(&rule, &on), build(&rule, &off));
        let metafy = |off| Workbench::new().metafy(&layout, &on, off, (pitch.0 as u64, pitch.1 as u64));
        prop_assert_eq!(metafy(None)?, build(&rule, &live_copies));
        prop_assert_eq!(metafy(Some(&off))?, build(&rule, &combined(&rule, &live_copies, &dead_copies, SetOperation::Union)));
    }

    #[test]
    fn matches_are_those_of_brute_force((rule, haystack, needle) in searches(), isolated: bool, any_way: bool) {
        let form = |orientation| at_origin(&turned(&needle, orientation));
        let forms = BTreeSet::from_iter(Orientation::ALL[..if any_way { 8 } else { 1 }].iter().copied().map(form));
        let mut expected = Vec::new();
        for form in forms {
            expected.extend(moves(&rule, &haystack, &form, isolated).into_iter().map(|at| (at, form.clone())));
        }

        let leeway = if any_way { Leeway::new().any_orientation() } else { Leeway::new() };
        let leeway = if isolated { leeway } else { leeway.any_surroundings() };
        let matches = Workbench::new().find(&build(&rule, &haystack), &build(&rule, &needle), leeway)?;
        let mut found = Vec::from_iter(matches.within(Rect::ALL).map(|it| (it.corner.into(), form(it.orientation))));
        expected.sort();
        found.sort();
        prop_assert_eq!(matches.count(), expected.len());
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_replacement_takes_the_place_of_the_live_cells((rule, haystack, needle) in searches(), replacement in maps(4, 6), isolated: bool) {
        let (places, replacement) = (moves(&rule, &haystack, &needle, isolated), under(&rule, &replacement));
        let rest = combined(&rule, &haystack, &stamped(&rule, &needle, &places), SetOperation::Difference);
        let expected = combined(&rule, &rest, &stamped(&rule, &replacement, &places), SetOperation::Union);

        let (bench, leeway) = (Workbench::new(), if isolated { Leeway::new() } else { Leeway::new().any_surroundings() });
        let matches = bench.find(&build(&rule, &haystack), &build(&rule, &needle), leeway)?;
        prop_assert_eq!(bench.replace(&matches, &build(&rule, &replacement))?, build(&rule, &expected));
    }

    #[test]
    fn comparing_matches_trying_all_eight(
        rule in families(), map in maps(1, 4), edit in prop::option::of(maps(1, 1)),
        orientation in select(&Orientation::ALL[..]), by in (-20..20i64, -20..20i64),
    ) {
        let first = under(&rule, &map);
        let edited = under(&rule, &map.into_iter().chain(edit.into_iter().flatten()).collect());
        let second = moved(&turned(&edited, orientation), by);
        let is_form = |&way: &Orientation| at_origin(&turned(&first, way)) == at_origin(&second);
        for (leeway, expected) in [
            (Leeway::new(), first == second),
            (Leeway::new().any_position(), is_form(&Orientation::Identity)),
            (Leeway::new().any_orientation(), Orientation::ALL.iter().any(is_form)),
        ] {
            let (bench, first, second) = (Workbench::new(), build(&rule, &first), build(&rule, &second));
            let placed = bench.compare(&first, &second, leeway)?.map(|way| bench.place(&first, &way).unwrap());
            prop_assert_eq!(placed, expected.then_some(second));
        }
    }
}

const GLIDER: &str = ".A$2.A$3A!";

fn any_form() -> Leeway {
    Leeway::new().any_orientation().any_phase()
}

fn count(haystack: &Pattern, needle: &Pattern, leeway: Leeway) -> u64 {
    Workbench::new().find(haystack, needle, leeway).unwrap().count().try_into().unwrap()
}

#[test]
fn a_plain_needle_fits_marked_cells_unless_a_boundary_touches_them() {
    let block = pattern("Life", "2o$2o!");
    for (runs, isolated, loose) in
        [("CEB$2AD!", 1, 1), ("CE.F$2A!", 1, 1), ("CE$2A$2.F!", 0, 1), ("CE$AD!", 0, 0)]
    {
        let haystack = pattern("LifeHistory", runs);
        assert_eq!(count(&haystack, &block, Leeway::new()), isolated, "{runs}");
        assert_eq!(count(&haystack, &block, Leeway::new().any_surroundings()), loose, "{runs}");
    }
    let marked = pattern("LifeHistory", "2CB$2C!");
    assert_eq!(count(&block, &marked, Leeway::new()), 1);
    assert_eq!(count(&pattern("LifeSuper", "2CB$2C!"), &marked, Leeway::new()), 1);
    assert_eq!(count(&pattern("LifeHistory", "2AB$2A!"), &marked, Leeway::new()), 0);
}

#[test]
fn ships_are_found_and_taken_out_in_every_phase_and_orientation() {
    // The second is a diagonal ship of Brian's Brain, whose period is 4 as well.
    for ship in [pattern("LifeHistory", GLIDER), pattern("/2/3", ".A$BAB$3.A$2.B!")] {
        let (bench, rule) = (Workbench::new(), ship.rule());
        let (mut fleet, mut corners) = (States::new(), BTreeSet::new());
        for phase in 0..4 {
            for (column, orientation) in (0..).zip(Orientation::ALL) {
                let form = moved(
                    &turned(&cells(&advanced(&ship, phase)), orientation),
                    (20 * column, 20 * phase as i64),
                );
                let own = extent(&live(&rule, &form)).unwrap();
                corners.insert((own.left(), own.top()));
                fleet.extend(form);
            }
        }
        let matches = bench.find(&build(&rule, &fleet), &ship, any_form()).unwrap();
        assert_eq!(matches.count(), 32, "{rule}");
        assert!(matches.within(Rect::ALL).all(|it| corners.contains(&it.corner.into())));
        let trails = filtered(&fleet, |_, state| !is_alive(&rule, state));
        assert_eq!(bench.replace(&matches, &Pattern::default()).unwrap(), build(&rule, &trails));
        assert_eq!(bench.replace(&matches, &ship).unwrap(), build(&rule, &fleet));
    }
}

#[test]
fn markings_count_in_a_comparison_unless_phases_or_a_two_state_rule_do() {
    let same = |first: &Pattern, second: &Pattern, leeway| {
        Workbench::new().compare(first, second, leeway).map(|way| way.is_some())
    };
    let (plain, marked) = (pattern("LifeHistory", GLIDER), pattern("LifeHistory", "BC$2.A$2AE!"));
    assert!(!same(&plain, &marked, Leeway::new().any_orientation()).unwrap());
    assert!(same(&plain, &advanced(&marked, 7), Leeway::new().any_phase()).unwrap());
    assert!(same(&pattern("Life", GLIDER), &marked, Leeway::new()).unwrap());
    assert!(same(&marked.with_rule(rule("LifeSuper")).unwrap(), &marked, Leeway::new()).unwrap());
    let walled = marked.with_states([((9, 9), BOUNDARY)]).unwrap();
    assert!(same(&plain, &walled, any_form()).unwrap_err().to_string().contains("boundary"));
}

#[test]
fn a_part_is_advanced_with_its_states_and_rewound_beneath_its_markings() {
    let place = |part: &Pattern, phase| {
        let placement = Placement::new().advanced(phase).oriented(Orientation::FlipX).moved(7, -2);
        Workbench::new().place(part, &placement)
    };
    let placed = |part: &Pattern| {
        build(&part.rule(), &moved(&turned(&cells(part), Orientation::FlipX), (7, -2)))
    };
    let wire = pattern("WireWorld", "BA4C!");
    assert_eq!(place(&wire, 3).unwrap(), placed(&pattern("WireWorld", "3CBAC!")));

    // In 16 generations a glider moves 4 cells. It lands on one mark, and leaves another behind.
    let marked = pattern("LifeHistory", ".D3$9.B$5.C$6.A$4.3A!");
    let earlier = pattern("LifeHistory", ".C$2.A$3A$9.B$5.D!");
    assert_eq!(place(&marked, -16).unwrap(), placed(&earlier));

    for (part, words) in [(wire, "rule table"), (pattern("LifeHistory", "2A.F$2A!"), "boundary")] {
        let error = place(&part, -1).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.to_string().contains(words),
            "{error}"
        );
    }
}

#[test]
fn markings_are_never_taken_for_the_states_of_another_family() {
    let parse =
        |rule: &str| format!("x = 2, y = 1, rule = {rule}\nAB!").parse::<Pattern>().unwrap();
    let (bench, marked, dying) = (Workbench::new(), parse("LifeHistory"), parse("BriansBrain"));
    for (haystack, piece) in [(&marked, &dying), (&dying, &marked)] {
        assert_eq!(
            bench.find(haystack, piece, Leeway::new()).unwrap_err().kind(),
            ErrorKind::Invalid
        );
        let matches = bench.find(haystack, haystack, Leeway::new()).unwrap();
        assert_eq!(bench.replace(&matches, piece).unwrap_err().kind(), ErrorKind::Invalid);
    }
}
