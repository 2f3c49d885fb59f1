//! Tests of escaped ships in the tile engine. The engine stops stepping a ship that is leaving the
//! pattern, and computes its position instead. It must resume stepping the ship if anything can
//! reach it. Expected cells come from HashLife.

use proptest::prelude::*;
use sparselife::{Count, Engine, ErrorKind, Orientation, Pattern, Rect};

use crate::support::*;

/// Generates gliders, faster ships, pulsars and R-pentominoes that are near enough to chase, graze
/// and hit one another.
fn traffic() -> impl Strategy<Value = Pattern> {
    let name = prop::sample::select(
        &["glider", "glider", "glider", "glider", "lwss", "lwss", "pulsar", "r-pentomino"][..],
    );
    // A part lies `along` steps from the origin in the direction (`dx`, `dy`), and then `aside`
    // cells to the right.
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
                let part = run_reference(&open_pattern(name), phase)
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
        let [mut tiles, mut hashlife] = [Engine::Tiles, Engine::HashLife].map(|engine| universe_on(engine, &start));
        for (generations, stride) in legs {
            // Advance in one call, or in many calls of `stride` generations.
            let call = if stride == 0 || stride > 8 { generations } else { stride };
            for _ in 0..generations / call {
                tiles.advance(call).unwrap();
            }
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
    fn soups_that_emit_ships_match_hashlife_under_several_rules(rule in "Life|HighLife|tlife|B3/S238|B0123478/S01234678", seed: u64) {
        let start = soup(&rule, 48, seed);
        prop_assert_eq!(run(Engine::Tiles, &start, 6000), run(Engine::HashLife, &start, 6000));
    }

    #[test]
    fn an_escaped_ship_collides_with_cells_that_are_set_in_its_path(ahead in 0..60i64, aside in -3..4i64) {
        let [mut tiles, mut hashlife] = [Engine::Tiles, Engine::HashLife].map(|engine| universe_on(engine, &life(GLIDER)));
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
fn the_tile_engine_advances_escaped_gliders_any_distance_at_once() {
    let start = open_pattern("r-pentomino");
    assert_eq!(
        run(Engine::Tiles, &start, 10u64.pow(18) + 3),
        run(Engine::HashLife, &start, 10u64.pow(18) + 3)
    );
}

#[test]
fn an_escaped_glider_still_stops_tiles_at_the_end_of_i64() {
    let mut universe = universe_on(Engine::Tiles, &life(GLIDER));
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
