//! Tests of runs that go far beyond `i64`, where the quadtree is hundreds or thousands of levels
//! deep.

use proptest::prelude::*;
use sparselife::render::PopulationCurve;
use sparselife::{Budget, Coordinate, Count, Engine, Universe};

use crate::support::*;

#[test]
fn a_very_distant_glider_advances_in_little_memory_and_on_a_small_stack() {
    let generations: Count = "1e600".parse().unwrap();
    // A glider moves one cell in four generations.
    let distance = Coordinate::from("25e598".parse::<Count>().unwrap());
    let check_engine = |engine| {
        let start = life(GLIDER).translate(&distance, &distance).unwrap();
        let mut universe = universe_on(engine, &start);
        universe.advance(&generations).unwrap();
        assert!(universe.memory_usage() < 32 << 20, "{} bytes", universe.memory_usage());
        let expected =
            start.translate(&distance, &distance).unwrap().with_generation(generations.clone());
        assert_eq!(universe.to_pattern().unwrap(), expected);
    };
    std::thread::scope(|scope| {
        let small_stack = std::thread::Builder::new().stack_size(512 << 10);
        let engines = [Engine::HashLife, Engine::StreamLife];
        small_stack.spawn_scoped(scope, move || engines.map(check_engine)).unwrap();
    });
}

#[test]
fn the_cached_results_of_earlier_calls_are_collected() {
    let mut universe = universe_on(Engine::HashLife, &life(GLIDER));
    let step: Count = "1e97".parse().unwrap();
    let mut peak_bytes = 0;
    for _ in 0..600 {
        universe.advance(&step).unwrap();
        peak_bytes = peak_bytes.max(universe.memory_usage());
    }
    assert!(universe.memory_usage() < peak_bytes, "nothing was collected from {peak_bytes} bytes");
    assert_eq!(universe.bounds().unwrap().x, "15e98".parse::<Coordinate>().unwrap());
}

#[test]
fn a_population_curves_samples_count_against_the_cap() {
    let mut universe = Universe::new(life([(0, 0), (0, 1), (1, 0), (1, 1)]));
    universe.set_budget(Budget::new().memory(1 << 20));
    let mut curve = PopulationCurve::new("1e1200".parse::<Count>().unwrap()).samples(10_000);
    assert!(curve.record(&mut universe).is_err());
    // A sample's generation number takes about 500 bytes, so at most about 2,000 fit in the cap.
    assert!((1000..2100).contains(&curve.points().len()), "{}", curve.points().len());
    universe.set_budget(Budget::new());
    curve.record(&mut universe).unwrap();
    assert_eq!(curve.points().len(), 10_001);
}

proptest! {
    #![proptest_config(seeded(48))]

    /// After a long call, HashLife advances the next call in one jump, even if its length is not a
    /// power of two.
    #[test]
    fn a_jump_of_any_length_matches_the_tile_engine(
        rule in "Life|HighLife|tlife|B013/S23:T40,40|Life:P900,900", seed: u64,
        calls in prop::collection::vec(1..700u64, 1..4),
    ) {
        let start = soup(&rule, 12, seed);
        let [mut hashlife, mut tiles] = [Engine::HashLife, Engine::Tiles].map(|engine| universe_on(engine, &start));
        for generations in [256].into_iter().chain(calls.repeat(2)) {
            hashlife.advance(generations)?;
            tiles.advance(generations)?;
            prop_assert_eq!(hashlife.to_pattern()?, tiles.to_pattern()?);
        }
    }
}
