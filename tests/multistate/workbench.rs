//! Tests of `Workbench` (combining, tiling, finding, replacing and comparing patterns) under
//! multistate rules. Expected values come from brute force on the plain maps of `model`.
//!
//! In a search, the *needle* is the pattern to find, and the *haystack* is the pattern to search.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sparselife::workbench::{Leeway, Placement, Workbench};
use sparselife::{ErrorKind, Orientation, Pattern, Rect, Rule, SetOperation};

use crate::model::*;
use crate::seeded::seeded;
use crate::{advanced, cells, pattern, rule};

/// Checks that `result` equals `parts` combined from first to last.
///
/// The live cells must match exactly. So must the states, except in a cell that three or more parts
/// share, where some operations depend on which two were combined first.
fn check_combined(
    result: &Pattern,
    parts: &[States],
    operation: SetOperation,
) -> Result<(), TestCaseError> {
    let rule = result.rule();
    let result = cells(result);
    let expected =
        parts.iter().cloned().reduce(|all, part| combined(&rule, &all, &part, operation)).unwrap();
    prop_assert_eq!(live(&rule, &result), live(&rule, &expected));
    let is_order_free = match operation {
        SetOperation::Union => !has_markings(&rule),
        other => other != SetOperation::SymmetricDifference,
    };
    let is_certain =
        |cell, _| is_order_free || parts.iter().filter(|part| part.contains_key(&cell)).count() < 3;
    prop_assert_eq!(filtered(&result, is_certain), filtered(&expected, is_certain));
    Ok(())
}

/// Returns the union of a copy of `stamp` at each of `places`. The states are added from lowest to
/// highest.
fn stamped(rule: &Rule, stamp: &States, places: &[Cell]) -> States {
    let mut whole = States::new();
    for state in BTreeSet::from_iter(stamp.values().copied()) {
        let layer = filtered(stamp, |_, cell_state| cell_state == state);
        let copies = places.iter().flat_map(|&by| moved(&layer, by)).collect();
        whole = combined(rule, &whole, &copies, SetOperation::Union);
    }
    whole
}

/// Returns each offset at which `needle` matches `haystack`. If `isolated`, no other live or
/// boundary cell may touch the needle's live cells.
fn match_offsets(rule: &Rule, haystack: &States, needle: &States, isolated: bool) -> Vec<Cell> {
    let fits_any_live = has_markings(rule) && needle.values().all(|&state| state == 1);
    let is_in_the_way = |state| is_alive(rule, state) || state == BOUNDARY;
    let around =
        |(x, y): Cell| (-1..=1).flat_map(move |dx| (-1..=1).map(move |dy| (x + dx, y + dy)));
    let touched = live(rule, needle).into_keys().flat_map(around);
    let border =
        Vec::from_iter(touched.filter(|&cell| isolated && !is_in_the_way(state(needle, cell))));
    let fits = |&(dx, dy): &Cell| {
        let state_under = |&(x, y): &Cell| state(haystack, (x + dx, y + dy));
        let agrees = |(cell, &own)| {
            if fits_any_live { state_under(cell) % 2 == 1 } else { state_under(cell) == own }
        };
        needle.iter().all(agrees) && !border.iter().map(state_under).any(is_in_the_way)
    };
    let first = needle.keys().next().unwrap();
    haystack.keys().map(|cell| (cell.0 - first.0, cell.1 - first.1)).filter(fits).collect()
}

/// Generates a rule, a haystack and a needle. The haystack is noise plus copies of the needle, some
/// of them with their states changed.
fn searches() -> impl Strategy<Value = (Rule, States, States)> {
    let needles = prop_oneof![state_maps(1, 3), state_maps(5, 5)];
    let places = vec(((-25..25i64, -25..25i64), select(vec![0, 0, 1, 2, 4])), 6);
    (families(), needles, any::<bool>(), state_maps(15, 250), places).prop_map(
        |(rule, needle, is_plain, mut haystack, places)| {
            let needle = fit_states(&if is_plain { Rule::LIFE } else { rule.clone() }, &needle);
            for (by, shift) in places {
                haystack.extend(
                    moved(&needle, by).into_iter().map(|(cell, state)| (cell, state + shift)),
                );
            }
            let haystack = fit_states(&rule, &haystack);
            (rule, haystack, needle)
        },
    )
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn parts_combine_as_they_would_one_by_one(rule in families(), parts in vec(state_maps(4, 70), 1..7)) {
        let parts = Vec::from_iter(parts.iter().map(|part| fit_states(&rule, part)));
        for &operation in SetOperation::ALL {
            let result = Workbench::new().combine(parts.iter().map(|part| build(&rule, part)), operation)?;
            check_combined(&result, &parts, operation)?;
        }
    }

    #[test]
    fn tiled_copies_are_combined_in_reading_order(rule in families(), map in state_maps(4, 20), counts in (1..6u64, 1..4u64), pitch in (1..12u64, 1..12u64)) {
        let map = fit_states(&rule, &map);
        let places = Rect::new(0, 0, counts.0, counts.1)?.points();
        let copies = Vec::from_iter(places.map(|at| moved(&map, (at.x * pitch.0 as i64, at.y * pitch.1 as i64))));
        check_combined(&Workbench::new().tile(&build(&rule, &map), counts, pitch)?, &copies, SetOperation::Union)?;
    }

    #[test]
    fn metafy_copies_a_tile_for_each_live_and_dead_cell(
        (layout_rule, layout) in (families(), state_maps(2, 12)), rule in families(), on in state_maps(3, 12), off in state_maps(3, 12),
        pitch in (1..9i64, 1..9i64),
    ) {
        let layout = fit_states(&layout_rule, &layout);
        let (on, off) = (fit_states(&rule, &on), fit_states(&rule, &off));
        let alive = live(&layout_rule, &layout);
        let places = |is_live: bool| {
            let all = extent(&alive).into_iter().flat_map(|rect| rect.points());
            let chosen = all.filter(|at| alive.contains_key(&(at.x, at.y)) == is_live);
            Vec::from_iter(chosen.map(|at| (at.x * pitch.0, at.y * pitch.1)))
        };
        let live_copies = stamped(&rule, &on, &places(true));
        let dead_copies = stamped(&rule, &off, &places(false));
        let layout = build(&layout_rule, &layout);
        let (on, off) = (build(&rule, &on), build(&rule, &off));
        let metafy = |off| Workbench::new().metafy(&layout, &on, off, (pitch.0 as u64, pitch.1 as u64));
        prop_assert_eq!(metafy(None)?, build(&rule, &live_copies));
        prop_assert_eq!(metafy(Some(&off))?, build(&rule, &combined(&rule, &live_copies, &dead_copies, SetOperation::Union)));
    }

    #[test]
    fn find_gives_the_same_matches_as_brute_force((rule, haystack, needle) in searches(), isolated: bool, any_way: bool) {
        let form = |orientation| at_origin(&turned(&needle, orientation));
        let forms = BTreeSet::from_iter(Orientation::ALL[..if any_way { 8 } else { 1 }].iter().copied().map(form));
        let mut expected = Vec::new();
        for form in forms {
            expected.extend(match_offsets(&rule, &haystack, &form, isolated).into_iter().map(|at| (at, form.clone())));
        }

        let leeway = if any_way { Leeway::new().any_orientation() } else { Leeway::new() };
        let leeway = if isolated { leeway } else { leeway.any_surroundings() };
        let matches = Workbench::new().find(&build(&rule, &haystack), &build(&rule, &needle), leeway)?;
        let mut found = Vec::from_iter(matches.within(Rect::ALL).map(|hit| (hit.corner.into(), form(hit.orientation))));
        expected.sort();
        found.sort();
        prop_assert_eq!(matches.count(), expected.len());
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_replacement_takes_the_place_of_the_live_cells((rule, haystack, needle) in searches(), replacement in state_maps(4, 6), isolated: bool) {
        let places = match_offsets(&rule, &haystack, &needle, isolated);
        let replacement = fit_states(&rule, &replacement);
        let rest = combined(&rule, &haystack, &stamped(&rule, &needle, &places), SetOperation::Difference);
        let expected = combined(&rule, &rest, &stamped(&rule, &replacement, &places), SetOperation::Union);

        let bench = Workbench::new();
        let leeway = if isolated { Leeway::new() } else { Leeway::new().any_surroundings() };
        let matches = bench.find(&build(&rule, &haystack), &build(&rule, &needle), leeway)?;
        prop_assert_eq!(bench.replace(&matches, &build(&rule, &replacement))?, build(&rule, &expected));
    }

    #[test]
    fn compare_agrees_with_trying_all_eight_orientations(
        rule in families(), map in state_maps(1, 4), edit in prop::option::of(state_maps(1, 1)),
        orientation in select(&Orientation::ALL[..]), by in (-20..20i64, -20..20i64),
    ) {
        let first = fit_states(&rule, &map);
        let edited = fit_states(&rule, &map.into_iter().chain(edit.unwrap_or_default()).collect());
        let second = moved(&turned(&edited, orientation), by);
        let is_form = |&way: &Orientation| at_origin(&turned(&first, way)) == at_origin(&second);
        for (leeway, expected) in [
            (Leeway::new(), first == second),
            (Leeway::new().any_position(), is_form(&Orientation::Identity)),
            (Leeway::new().any_orientation(), Orientation::ALL.iter().any(is_form)),
        ] {
            let bench = Workbench::new();
            let (first, second) = (build(&rule, &first), build(&rule, &second));
            let placed = bench.compare(&first, &second, leeway)?.map(|way| bench.place(&first, &way).unwrap());
            prop_assert_eq!(placed, expected.then_some(second));
        }
    }
}

const GLIDER: &str = ".A$2.A$3A!";

/// Returns the options for a match in any orientation and any phase.
fn any_form() -> Leeway {
    Leeway::new().any_orientation().any_phase()
}

/// Returns the number of matches of `needle` in `haystack`.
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
fn ships_are_found_and_replaced_in_every_phase_and_orientation() {
    // The second is a diagonal ship of Brian's Brain, whose period is 4 as well.
    for ship in [pattern("LifeHistory", GLIDER), pattern("/2/3", ".A$BAB$3.A$2.B!")] {
        let bench = Workbench::new();
        let rule = ship.rule();
        let mut fleet = States::new();
        let mut corners = BTreeSet::new();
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
        assert!(matches.within(Rect::ALL).all(|hit| corners.contains(&hit.corner.into())));
        let trails = filtered(&fleet, |_, state| !is_alive(&rule, state));
        assert_eq!(bench.replace(&matches, &Pattern::default()).unwrap(), build(&rule, &trails));
        assert_eq!(bench.replace(&matches, &ship).unwrap(), build(&rule, &fleet));
    }
}

#[test]
fn compare_ignores_markings_only_across_phases_or_against_a_two_state_rule() {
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
fn advancing_a_part_changes_its_states_but_rewinding_leaves_its_markings_in_place() {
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
fn markings_are_never_mistaken_for_the_states_of_another_family() {
    let parse =
        |rule: &str| format!("x = 2, y = 1, rule = {rule}\nAB!").parse::<Pattern>().unwrap();
    let bench = Workbench::new();
    let (marked, dying) = (parse("LifeHistory"), parse("BriansBrain"));
    for (haystack, piece) in [(&marked, &dying), (&dying, &marked)] {
        assert_eq!(
            bench.find(haystack, piece, Leeway::new()).unwrap_err().kind(),
            ErrorKind::Invalid
        );
        let matches = bench.find(haystack, haystack, Leeway::new()).unwrap();
        assert_eq!(bench.replace(&matches, piece).unwrap_err().kind(), ErrorKind::Invalid);
    }
}
