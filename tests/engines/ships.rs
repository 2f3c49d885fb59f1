//! Tiles stop stepping a ship that is leaving, and must take it back if anything can reach it.

use proptest::prelude::*;
use sparselife::{Count, Engine, ErrorKind, Orientation, Pattern, Rect};

use crate::support::*;

/// Gliders, faster ships and methuselahs, near enough to chase, graze and hit one another.
fn traffic() -> impl Strategy<Value = Pattern> {
    let name = prop::sample::select(
        &["glider", "glider", "glider", "glider", "lwss", "lwss", "pulsar", "r-pentomino"][..],
    );
    let part = (
        name,
        prop::sample::select(&Orientation::ALL[..]),
        0..4u64,
        -1..2i64,
        -1..2i64,
        -400..400i64,
        -9..9i64,
    );
    prop::collection::vec(part, 1..9).prop_map(|parts| {
        parts.into_iter().fold(
            Pattern::default(),
            |all, (name, orientation, phase, dx, dy, along, aside)| {
                let part = by_sparse_board(&shipped(name), phase)
                    .with_generation(0)
                    .orient(orientation)
                    .unwrap();
                all.union(&part.translate(dx * along + aside, dy * along).unwrap()).unwrap()
            },
        )
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn traffic_runs_on_tiles_as_on_hashlife(start in traffic(), legs in prop::collection::vec((1..3000u64, 0..12u64), 1..5)) {
        let [mut tiles, mut hashlife] = [Engine::Tiles, Engine::HashLife].map(|engine| on(engine, &start));
        for (generations, stride) in legs {
            // In one call, or in many short ones.
            let call = if stride == 0 || stride > 8 { generations } else { stride };
            (0..generations / call).for_each(|_| tiles.advance(call).unwrap());
            hashlife.advance_to(tiles.generation()).unwrap();
            let expected = hashlife.to_pattern().unwrap();
            prop_assert_eq!((tiles.population(), tiles.bounds()), (expected.population(), expected.bounds()));
            prop_assert!(expected.cells().unwrap().all(|cell| tiles.contains(cell)));
            prop_assert_eq!(tiles.to_pattern().unwrap(), expected);
        }
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn soups_throw_ships_under_other_rules_too(rule in "Life|HighLife|tlife|B3/S238|B0123478/S01234678", seed: u64) {
        let start = soup(&rule, 48, seed);
        prop_assert_eq!(run(Engine::Tiles, &start, 6000), run(Engine::HashLife, &start, 6000));
    }

    #[test]
    fn a_ship_meets_cells_that_are_set_in_its_way(ahead in 0..60i64, aside in -3..4i64) {
        let [mut tiles, mut hashlife] = [Engine::Tiles, Engine::HashLife].map(|engine| on(engine, &life(GLIDER)));
        for universe in [&mut tiles, &mut hashlife] {
            universe.advance(40_000).unwrap();
            for cell in Rect::new(10_000 + ahead + aside, 10_000 + ahead, 2, 2).unwrap().points() {
                universe.set(cell, !universe.contains(cell)).unwrap();
            }
            universe.advance(800).unwrap();
        }
        prop_assert_eq!(tiles.to_pattern().unwrap(), hashlife.to_pattern().unwrap());
    }
}

#[test]
fn escaped_gliders_cost_tiles_nothing() {
    let start = shipped("r-pentomino");
    assert_eq!(
        run(Engine::Tiles, &start, 10u64.pow(18) + 3),
        run(Engine::HashLife, &start, 10u64.pow(18) + 3)
    );
}

#[test]
fn an_escaped_glider_still_stops_tiles_at_the_end_of_i64() {
    let mut universe = on(Engine::Tiles, &life(GLIDER));
    assert_eq!(
        universe.advance(Count::power_of_two(100)).unwrap_err().kind(),
        ErrorKind::OutOfRange
    );
    let bounds = universe.bounds().unwrap().to_rect().unwrap();
    assert_eq!(
        (universe.population(), bounds.right().max(bounds.bottom())),
        (5u32.into(), i64::MAX)
    );
}
