//! Tests of the StreamLife engine on the patterns that are most likely to expose a mistake in it.
//!
//! A *stream* is a line of spaceships, and a *lane* is the line along which they travel. StreamLife
//! splits the cells into two *layers* by direction of travel, and advances the layers separately
//! where it can prove that they do not touch. So these tests use streams that barely miss, graze or
//! hit something.

use proptest::prelude::*;
use sparselife::{Budget, Count, Engine, Orientation, Pattern, SparseBoard, Universe};

use crate::streams::{SHIPS, uneven_gaps};
use crate::support::*;

/// Generates the gaps between the ships of a stream, in generations.
fn gaps() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(prop_oneof![4 => 30..90u64, 1 => 90..900u64], 1..12)
}

/// Generates the patterns of `pattern` in a random orientation and position.
fn placed(pattern: impl Strategy<Value = Pattern>) -> impl Strategy<Value = Pattern> {
    let orientations = prop::sample::select(Orientation::ALL.to_vec());
    (pattern, orientations, -300..300i64, -300..300i64).prop_map(|(pattern, orientation, x, y)| {
        pattern.orient(orientation).unwrap().translate(x, y).unwrap()
    })
}

/// Generates two opposing streams that miss widely, graze or collide.
fn opposing_streams() -> impl Strategy<Value = Pattern> {
    (0..SHIPS.len(), gaps(), gaps(), -16..20i64)
        .prop_map(|(ship, first, second, offset)| SHIPS[ship].opposing([&first, &second], offset))
}

/// Generates a stream that misses a block, grazes it or hits it.
fn stream_and_block() -> impl Strategy<Value = Pattern> {
    (0..SHIPS.len(), gaps(), -9..12i64).prop_map(|(ship, gaps, y)| {
        SHIPS[ship].stream(gaps).union(&life([(0, y), (1, y), (0, y + 1), (1, y + 1)])).unwrap()
    })
}

/// Generates streams in any positions and directions, which may cross, overtake or run side by
/// side.
fn crossing_streams() -> impl Strategy<Value = Pattern> {
    let stream = (0..SHIPS.len(), gaps()).prop_map(|(ship, gaps)| SHIPS[ship].stream(gaps));
    prop::collection::vec(placed(stream), 2..5)
        .prop_map(|streams| streams.iter().fold(life([]), |all, next| all.union(next).unwrap()))
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn streams_match_the_sparse_board(
        start in placed(prop_oneof![3 => opposing_streams(), 2 => stream_and_block(), 1 => crossing_streams()]),
        // Life's ships also work in HighLife and B38/S238. B013/S23 has other ships, and its
        // background alternates.
        rule in "Life|Life|HighLife|B38/S238|Life:T3000,3000|B013/S23",
        calls in prop::collection::vec(prop_oneof![Just(512), (1..40u64).prop_map(|n| 16 * n), 1..300u64], 1..4),
    ) {
        let start = start.with_rule(rule.parse()?);
        prop_assume!(start.is_ok());
        let start = start?;
        let mut universe = universe_on(Engine::StreamLife, &start);
        let mut board = SparseBoard::from_pattern(&start)?;
        for generations in calls {
            let generations = if rule.starts_with("B0") { generations % 64 } else { generations };
            universe.advance(generations)?;
            board.advance(generations)?;
            prop_assert_eq!(universe.to_pattern()?, board.to_pattern()?);
            prop_assert_eq!(universe.population(), board.len());
        }
    }

    #[test]
    fn streams_leave_the_same_history_trail_as_on_the_tile_engine(
        start in placed(prop_oneof![3 => opposing_streams(), 2 => stream_and_block(), 1 => crossing_streams()]),
        calls in prop::collection::vec(prop_oneof![Just(1024), 1..900u64], 1..3),
    ) {
        let start = start.with_rule("LifeHistory".parse()?)?;
        let (mut streams, mut tiles) = (universe_on(Engine::StreamLife, &start), universe_on(Engine::Tiles, &start));
        for generations in calls {
            streams.advance(generations)?;
            tiles.advance(generations)?;
            prop_assert_eq!(streams.to_pattern()?, tiles.to_pattern()?);
        }
    }

    #[test]
    fn an_edit_finds_a_cell_in_either_layer(first in gaps(), second in gaps(), nth in 0..60usize) {
        let start = SHIPS[0].opposing([&first, &second], 14);
        let mut universe = universe_on(Engine::StreamLife, &start);
        let mut board = SparseBoard::from_pattern(&start)?;
        universe.advance(64)?;
        board.advance(64)?;
        let mut cells: Vec<_> = board.iter().collect();
        cells.sort();
        let cell = cells[nth % cells.len()];
        universe.set(cell, false)?;
        board.remove(cell);
        prop_assert_eq!(universe.population(), board.len());
        universe.advance(64)?;
        board.advance(64)?;
        prop_assert_eq!(universe.to_pattern()?, board.to_pattern()?);
    }
}

#[test]
fn two_ships_pass_or_collide_on_every_lane_and_in_every_phase() {
    for ship in SHIPS {
        let mut passed = 0;
        for (offset, delay) in (-12..16).flat_map(|offset| (0..8).map(move |delay| (offset, delay)))
        {
            let pair = ship.opposing([&[200 + delay % 2], &[200 + delay / 2 * 3]], offset);
            for orientation in [Orientation::Identity, Orientation::Rotate90] {
                let start = pair.orient(orientation).unwrap();
                let expected = run_reference(&start, 256);
                assert_eq!(
                    run(Engine::StreamLife, &start, 256),
                    expected,
                    "{ship:?} {offset} {delay}"
                );
                passed += usize::from(expected.population() == start.population());
            }
        }
        // Both outcomes must be common, or the test would show little.
        assert!((100..400).contains(&passed), "{passed} of 448 pairs passed");
    }
}

#[test]
fn a_collision_is_found_among_more_lanes_than_a_node_can_record() {
    let lanes = (0..40)
        .map(|lane| SHIPS[0].stream([3000]).translate(0, 30 * lane + lane * lane / 9).unwrap());
    let fleet = lanes.fold(life([]), |all, ship| all.union(&ship).unwrap());
    for offset in (0..1350).step_by(37) {
        let start = fleet.union(&SHIPS[0].opposing([&[], &[3000]], offset)).unwrap();
        assert_eq!(
            run(Engine::StreamLife, &start, 4096),
            run(Engine::Tiles, &start, 4096),
            "{offset}"
        );
    }
}

/// Returns two long streams that pass each other closely, at generation 0 and at `generations`,
/// which must be a multiple of 4. The later pattern is made by moving the streams, with no engine.
fn passing_streams(generations: u64) -> [Pattern; 2] {
    let gaps = [uneven_gaps(300, 1), uneven_gaps(300, 1000)];
    let forward = SHIPS[0].opposing([&gaps[0], &[]], 0);
    let back = SHIPS[0].opposing([&[], &gaps[1]], 14);
    [0, generations as i64 / 4].map(|far| {
        let both = forward.translate(far, far).unwrap().union(&back.translate(-far, -far).unwrap());
        both.unwrap().with_generation(4 * far as u64)
    })
}

#[test]
fn passing_streams_take_a_fraction_of_hashlifes_memory() {
    let [start, end] = passing_streams(1 << 16);
    let [streamlife, hashlife] = [Engine::StreamLife, Engine::HashLife].map(|engine| {
        let mut universe = universe_on(engine, &start);
        universe.advance(1 << 16).unwrap();
        assert_eq!(universe.to_pattern().unwrap(), end, "{engine}");
        universe.memory_usage()
    });
    assert!(3 * streamlife < hashlife, "{streamlife} bytes against {hashlife}");
}

#[test]
fn both_layers_survive_garbage_collection() {
    let [start, end] = passing_streams(60 * 1008);
    let run_within = |budget| {
        let options = Universe::builder().engine(Engine::StreamLife).budget(budget);
        let mut universe = options.build(&start).unwrap();
        for _ in 0..60 {
            universe.advance(1008).unwrap();
        }
        assert_eq!(universe.to_pattern().unwrap(), end);
        universe.memory_usage()
    };
    let cap = run_within(Budget::new()) / 2;
    assert!(run_within(Budget::new().memory(cap)) <= cap);
}

#[test]
fn streams_match_hashlife_in_nodes_too_large_to_record_lanes() {
    let start = SHIPS[0].opposing([&[100, 57], &[300, 91]], 14);
    let [streamlife, hashlife] = [Engine::StreamLife, Engine::HashLife].map(|engine| {
        let mut universe = universe_on(engine, &start);
        universe.advance("1e80".parse::<Count>().unwrap()).unwrap();
        universe.to_pattern().unwrap()
    });
    assert_eq!(streamlife, hashlife);
    assert_eq!(streamlife.population(), 20);
}
