//! Tests of drawing states into a frame of pixels with `Viewport`. A pattern's frame must match one
//! that is drawn cell by cell here, and a universe's frame must match that of its snapshot.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sparselife::render::Viewport;
use sparselife::{Count, Engine, Pattern, Rect, Universe};

use crate::seeded::seeded;
use crate::{pattern, rule, soup, universes};

/// Returns the state that each pixel of `view` should show, row by row. The top-left pixel starts
/// at the cell (`left`, `top`).
fn expected_states(pattern: &Pattern, view: &Viewport, (left, top): (i128, i128)) -> Vec<u8> {
    let has_markings = pattern.rule() != pattern.rule().without_markings();
    // A pixel shows the state of lowest rank: live cells before dead markings, and state 0 last.
    let rank = |state: u8| (state == 0, has_markings && state.is_multiple_of(2), state);
    let pixels_over = |cell: i128, pixels: u32| {
        let (first, count) = match view.zoom() {
            zoom @ 0.. => (cell << zoom, 1 << zoom),
            zoom => (cell >> -zoom, 1),
        };
        (first..first + count)
            .filter(move |at| (0..pixels.into()).contains(at))
            .map(|at| at as usize)
    };
    let mut pixels = vec![0; (view.width() * view.height()) as usize];
    for (cell, state) in pattern.states_in(Rect::ALL) {
        for y in pixels_over(i128::from(cell.y) - top, view.height()) {
            for x in pixels_over(i128::from(cell.x) - left, view.width()) {
                let pixel = &mut pixels[y * view.width() as usize + x];
                *pixel = std::cmp::min_by_key(*pixel, state, |&state| rank(state));
            }
        }
    }
    pixels
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_engine_draws_the_states_that_its_cells_have(
        name in select(vec![
            "345/2/4", "/2/200", "LifeHistory", "LifeSuper", "WireWorld", "WireWorld:T80,70",
            "R2,C3,M1,S3..7,B3..4,NM", "Life",
        ]),
        far in prop_oneof![Just(0), -1i64 << 60..1 << 60], seed: u64, has_boundary: bool, generations in 0..6u64,
        views in vec((
            (0..50u32, 0..50u32), prop_oneof![6 => -8..3i16, 1 => -80..0i16],
            (-3..20i128, -3..20i128), (-45..45i128, -45..45i128),
        ), 10),
    ) {
        let rule = rule(name);
        let far = if rule.is_finite() { 0 } else { far };
        let start = soup(&rule, Rect::new(far - 40, -far - 20, 70, 40)?, seed);
        // Without boundary cells (state 6) or higher states, HashLife uses another type of leaf.
        let kept = start.states_in(Rect::ALL).filter(|&(_, state)| has_boundary || state < 6);
        let start = Pattern::from_states(rule.clone(), kept)?;
        let mut universes = universes(&start);
        for universe in &mut universes {
            universe.advance(generations)?;
        }
        let snapshot = universes[0].to_pattern()?;
        for ((width, height), zoom, (column, row), (x, y)) in views {
            // The pixel at `column` and `row` starts at a cell near the soup.
            let start = |cell: i128, pixel: i128| cell - (pixel << (-zoom).max(0));
            let corner = (start(i128::from(far) + x, column), start(y - i128::from(far), row));
            let view = Viewport::new(width, height).with_zoom(zoom).at(corner.0, corner.1);
            let expected = expected_states(&snapshot, &view, corner);
            let mut states = vec![9; expected.len()];
            let mut live = vec![true; expected.len()];
            view.draw_states(&snapshot, &mut states)?;
            prop_assert!(states == expected, "{:?}", view);
            view.draw_shaded_states(&snapshot, &mut states, |state, _| state)?;
            prop_assert!(states == expected, "{:?}", view);

            let mut expected_live = live.clone();
            view.draw(&snapshot, &mut expected_live, false, true)?;
            let part = Rect::new(far + x as i64, y as i64 - far, u64::from(width) + 1, u64::from(height) + 1)?;
            for universe in &universes {
                view.draw_universe_states(universe, &mut states)?;
                prop_assert!(states == expected, "{:?} on {}", view, universe.engine());
                view.draw_universe(universe, &mut live, false, true)?;
                prop_assert!(live == expected_live, "{:?} on {}", view, universe.engine());
                prop_assert_eq!(universe.to_pattern_in(part)?, snapshot.crop(part)?);
            }
        }
    }
}

#[test]
fn a_vast_trail_is_drawn_from_its_few_distinct_nodes() {
    let glider = pattern("LifeHistory", ".A$2.A$3A!");
    let mut universe = Universe::builder().engine(Engine::HashLife).build(glider).unwrap();
    universe.advance(Count::power_of_two(302)).unwrap();
    // The glider has moved 2^300 cells diagonally, which is two pixels at this zoom.
    let view = Viewport::new(3, 3).with_zoom(-299).at(-9, -9);
    let mut pixels = [9; 9];
    view.draw_universe_states(&universe, &mut pixels).unwrap();
    assert_eq!([pixels[0], pixels[2], pixels[4], pixels[6], pixels[8]], [2, 0, 2, 0, 1]);
}

#[test]
fn a_lone_live_cell_is_shaded_more_strongly_than_a_lone_marking() {
    // The four pixels hold only trail cells, a single trail cell, only live cells, and a single
    // live cell among trail cells.
    let cells = pattern("LifeHistory", "4BB3.4A3BC$4B4.4A4B$4B4.4A4B$4B4.4A4B!");
    let mut pixels = [(0, 0.0); 4];
    let view = Viewport::new(4, 1).with_zoom(-2);
    view.draw_shaded_states(&cells, &mut pixels, |state, strength| (state, strength)).unwrap();
    let [trail, lone_marking, all_alive, lone_live] = pixels;
    assert_eq!((trail, lone_marking.0, all_alive, lone_live.0), ((2, 1.0), 2, (1, 1.0), 3));
    assert!(
        0.25 < lone_marking.1 && lone_marking.1 < 0.5 && 0.5 < lone_live.1 && lone_live.1 < 1.0,
        "{pixels:?}"
    );
}
