//! Tests of the accessors, edits and set operations of a multistate `Pattern`. Expected values come
//! from the plain map of cells in `model`.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use proptest::prelude::*;
use proptest::sample::select;
use sparselife::render::Viewport;
use sparselife::{Cells, ErrorKind, Limits, Orientation, Pattern, Rect, Rule, SetOperation};

use crate::model::*;
use crate::seeded::seeded;
use crate::{cells, pattern, rule, soup, universes};

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn edits_match_a_map(x in -40..40i64, y in -40..40i64, dx in -99..99i64, dy in -99..99i64, seed: u64) {
        let start = soup(&rule("/2/200"), Rect::new(x, y, 21, 19).unwrap(), seed);
        let (map, part) = (cells(&start), Rect::new(x + 3, y - 2, 9, 12).unwrap());
        let moved = |to: &dyn Fn((i64, i64)) -> Option<(i64, i64)>| {
            BTreeMap::from_iter(map.iter().filter_map(|(&cell, &state)| Some((to(cell)?, state))))
        };
        prop_assert_eq!(cells(&start.translate(dx, dy)?), moved(&|(x, y)| Some((x + dx, y + dy))));
        prop_assert_eq!(cells(&start.orient(Orientation::Rotate90)?), moved(&|(x, y)| Some((-y, x))));
        prop_assert_eq!(cells(&start.crop(part)?), moved(&|cell| part.contains(cell).then_some(cell)));
        prop_assert_eq!(start.with_states(part.points().map(|cell| (cell, 0)))?, start.cleared(part)?);
        prop_assert_eq!(start.with_states([((x, y), 9), ((x, y), 130)])?.state((x, y)), 130);
        prop_assert_eq!(start.state((x + dx, y + dy)), map.get(&(x + dx, y + dy)).copied().unwrap_or(0));
        let mut counts = BTreeMap::<u8, u64>::new();
        for &state in map.values() {
            *counts.entry(state).or_default() += 1;
        }
        prop_assert_eq!(start.populations(), Vec::from_iter(counts.into_iter().map(|(state, count)| (state, count.into()))));
    }

    #[test]
    fn a_pixel_shows_the_lowest_state_under_it(x in -60..30i64, y in -60..30i64, zoom in -8..3i16, seed: u64) {
        let start = soup(&rule("/2/200"), Rect::new(-20, -20, 50, 45).unwrap(), seed);
        let start = start.with_states(start.select(|state| state == 1)?.cells()?.map(|cell| (cell, 0)))?;
        let viewport = Viewport::new(13, 9).with_zoom(zoom).at(x, y);
        let mut pixels = [7; 13 * 9];
        viewport.draw_states(&start, &mut pixels)?;
        for (at, pixel) in (0..).zip(pixels) {
            let corner = viewport.point_at(at % 13, at / 13)?;
            let side = 1 << (-zoom).max(0);
            let covered = start.states_in(Rect::new(corner.x, corner.y, side, side)?);
            prop_assert_eq!(pixel, covered.map(|(_, state)| state).min().unwrap_or(0));
        }
    }
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn the_two_state_accessors_report_only_live_cells(rule in families(), map in state_maps(20, 40), rect in rects()) {
        let map = fit_states(&rule, &map);
        let pattern = build(&rule, &map);
        let live = live(&rule, &map);
        let listed = |cells: Cells| States::from_iter(cells.map(|cell| (cell.into(), 1)));
        prop_assert_eq!(cells(&pattern), map.clone());
        prop_assert_eq!(listed(pattern.cells()?), live.clone());
        prop_assert_eq!(pattern.population(), live.len());
        prop_assert_eq!(pattern.is_empty(), live.is_empty());
        prop_assert_eq!(pattern.bounds(), bounds(&live));
        prop_assert_eq!(pattern.occupied_bounds(), bounds(&map));
        let inside = filtered(&live, |cell, _| rect.contains(cell));
        prop_assert_eq!(pattern.population_in(rect), inside.len());
        prop_assert_eq!(listed(pattern.cells_in(rect)), inside);
        for cell in map.keys().copied().chain(rect.points().map(Into::into)) {
            prop_assert_eq!(pattern.state(cell), state(&map, cell));
            prop_assert_eq!(pattern.contains(cell), live.contains_key(&cell));
        }
    }

    /// Whole patterns are compared, which checks their record of live cells as well as their
    /// states.
    #[test]
    fn translating_orienting_and_cropping_keep_the_states(
        rule in families(), map in state_maps(20, 40), edits in state_maps(20, 30), rect in rects(),
        orientation in select(&Orientation::ALL[..]), by in (-99..99i64, select(vec![-1, 8, 1 << 40])),
    ) {
        let map = fit_states(&rule, &map);
        let pattern = build(&rule, &map);
        let expected = |map: States| build(&rule, &map);
        prop_assert_eq!(pattern.translate(by.0, by.1)?, expected(moved(&map, by)));
        prop_assert_eq!(pattern.orient(orientation)?, expected(turned(&map, orientation)));
        prop_assert_eq!(pattern.to_origin()?, expected(at_origin(&map)));
        let size = extent(&map).unwrap();
        let half = (-(size.width() as i64 / 2), -(size.height() as i64 / 2));
        prop_assert_eq!(pattern.centered()?, expected(moved(&at_origin(&map), half)));
        prop_assert_eq!(pattern.crop(rect)?, expected(filtered(&map, |cell, _| rect.contains(cell))));
        prop_assert_eq!(pattern.cleared(rect)?, expected(filtered(&map, |cell, _| !rect.contains(cell))));

        let edits = States::from_iter(edits.into_iter().map(|(cell, state)| (cell, state % rule.states() as u8)));
        let edited = States::from_iter(map.into_iter().chain(edits.clone()));
        prop_assert_eq!(pattern.with_states(edits)?, expected(filtered(&edited, |_, state| state != 0)));
    }

    #[test]
    fn equal_cells_give_equal_patterns_and_bytes(rule in families(), map in state_maps(20, 40), is_plain: bool) {
        let map = fit_states(&if is_plain { Rule::LIFE } else { rule.clone() }, &map);
        let direct = build(&rule, &map);
        let last = (rule.states() - 1) as u8;
        let far = Rect::new(1 << 50, -900, 1, 1)?;
        let with_stray = direct.with_states(far.points().map(|cell| (cell, last)))?;
        let halves = [true, false].map(|left| build(&rule, &filtered(&map, |cell, _| (cell.0 < 3) == left)));
        let others = [
            Pattern::from_states(rule.clone(), map.clone().into_iter().rev().chain([((99, 99), 0)]))?,
            Pattern::empty(rule.clone()).with_states(map.clone())?,
            with_stray.cleared(far)?,
            with_stray.crop(direct.occupied_bounds().unwrap())?,
            with_stray.with_states(far.points().map(|cell| (cell, 0)))?,
            halves[1].union(&halves[0])?,
            direct.translate(-5, 1i64 << 40)?.translate(5, -1i64 << 40)?,
            direct.orient(Orientation::Rotate90)?.orient(Orientation::Rotate270)?,
            direct.with_rule("/2/256".parse()?)?.with_rule(rule.clone())?,
            direct.to_rle()?.parse()?,
        ];
        let snapshots = universes(&direct).into_iter().map(|universe| universe.to_pattern().unwrap());
        let hasher = RandomState::new();
        for other in others.into_iter().chain(snapshots) {
            prop_assert_eq!(&other, &direct);
            prop_assert!(other.has_same_cells(&direct));
            prop_assert_eq!(hasher.hash_one(&other), hasher.hash_one(&direct));
            prop_assert_eq!(postcard::to_stdvec(&other)?, postcard::to_stdvec(&direct)?);
        }
        prop_assert_eq!(Pattern::from_cells(rule, map.keys())? == direct, map.values().all(|&state| state == 1));
    }

    #[test]
    fn changing_the_rule_keeps_the_states_or_is_an_error(from in families(), to in families(), map in state_maps(9, 4)) {
        let map = fit_states(&from, &map);
        let changed = build(&from, &map).with_generation(5).with_rule(to.clone());
        // Only a two-state rule of range 1 drops markings. A two-state Larger than Life rule does
        // not.
        let kept = if has_markings(&from) && to.counts().is_some() { live(&from, &map) } else { map };
        if kept.values().all(|&state| u16::from(state) < to.states()) {
            prop_assert_eq!(changed?, build(&to, &kept).with_generation(5));
        } else {
            prop_assert_eq!(changed.unwrap_err().kind(), ErrorKind::OutOfRange);
        }
    }

    #[test]
    fn set_operations_choose_states_as_documented(rule in families(), first in state_maps(5, 90), second in state_maps(9, 200)) {
        let (first, second) = (fit_states(&rule, &first), fit_states(&rule, &second));
        for &operation in SetOperation::ALL {
            let result = build(&rule, &first).combine_with(&build(&rule, &second), operation, &Limits::new())?;
            prop_assert_eq!(result, build(&rule, &combined(&rule, &first, &second, operation)), "{}", operation);
        }
    }
}

/// Generates a small rectangle near the origin.
fn rects() -> impl Strategy<Value = Rect> {
    (-20..9i64, -20..9i64, 1..25u64, 1..25u64)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height).unwrap())
}

#[test]
fn every_pair_of_states_combines_across_life_history_and_super() {
    let rules = ["Life", "LifeHistory", "LifeSuper"].map(rule);
    for (first, second) in
        rules.iter().flat_map(|first| rules.iter().map(move |second| (first, second)))
    {
        // The cell (x, y) has state x in the first pattern, and state y in the second.
        let pairs = Rect::new(0, 0, first.states().into(), second.states().into()).unwrap();
        let columns = States::from_iter(pairs.points().map(|cell| (cell.into(), cell.x as u8)));
        let rows = States::from_iter(pairs.points().map(|cell| (cell.into(), cell.y as u8)));
        let wider = if first.states() > second.states() { first } else { second };
        for &operation in SetOperation::ALL {
            let result = build(first, &columns).combine_with(
                &build(second, &rows),
                operation,
                &Limits::new(),
            );
            let expected = build(wider, &combined(wider, &columns, &rows, operation));
            assert_eq!(result.unwrap(), expected, "{first} {operation} {second}");
        }
    }
}

#[test]
fn patterns_of_incompatible_rules_cannot_be_combined() {
    for (first, second) in [
        ("LifeHistory", "B36/S23"),
        ("LifeHistory", "B36/S23Super"),
        ("LifeHistory:T9,9", "Life"),
        ("23/3/3", "Life"),
        ("23/3/7", "LifeHistory"),
        ("WireWorld", "/2/4"),
    ] {
        let (first, second) = (pattern(first, "A!"), pattern(second, "A!"));
        for error in [first.union(&second).unwrap_err(), second.union(&first).unwrap_err()] {
            assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
        }
    }
}

#[test]
fn markings_without_live_cells_are_empty_but_still_compared() {
    let markings = pattern("LifeHistory", "BDF!");
    assert!(markings.is_empty() && markings.bounds().is_none());
    assert!(!markings.has_same_cells(&Pattern::empty(markings.rule())));
    assert!(!markings.has_same_cells(&pattern("LifeHistory", "BFD!")));
    assert_eq!(
        markings.with_rule(rule("LifeHistory:P2,2")).unwrap_err().kind(),
        ErrorKind::OutOfRange
    );
}
