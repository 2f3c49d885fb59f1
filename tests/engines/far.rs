//! Runs far beyond `i64`, whose trees are thousands of levels deep.

use proptest::prelude::*;
use sparselife::render::PopulationCurve;
use sparselife::{Budget, Coordinate, Count, Engine, Universe};

use crate::support::*;

#[test]
fn a_glider_goes_on_from_far_along_in_little_memory_and_on_a_small_stack() {
    let leg: Count = "1e600".parse().unwrap();
    let quarter = Coordinate::from("25e598".parse::<Count>().unwrap());
    let run = |engine| {
        let start = life(GLIDER).translate(&quarter, &quarter).unwrap();
        let mut universe = on(engine, &start);
        universe.advance(&leg).unwrap();
        assert!(universe.memory_usage() < 32 << 20, "{} bytes", universe.memory_usage());
        let expected = start.translate(&quarter, &quarter).unwrap().with_generation(leg.clone());
        assert_eq!(universe.to_pattern().unwrap(), expected);
    };
    std::thread::scope(|scope| {
        let small = std::thread::Builder::new().stack_size(512 << 10);
        small.spawn_scoped(scope, || [Engine::HashLife, Engine::StreamLife].map(run)).unwrap();
    });
}

#[test]
fn the_results_of_earlier_calls_do_not_pile_up() {
    let mut universe = on(Engine::HashLife, &life(GLIDER));
    let (step, mut most) = ("1e97".parse::<Count>().unwrap(), 0);
    for _ in 0..600 {
        universe.advance(&step).unwrap();
        most = most.max(universe.memory_usage());
    }
    assert!(universe.memory_usage() < most, "nothing was collected from {most} bytes");
    assert_eq!(universe.bounds().unwrap().x, "15e98".parse::<Coordinate>().unwrap());
}

#[test]
fn a_curves_samples_count_against_the_cap() {
    let mut universe = Universe::new(life([(0, 0), (0, 1), (1, 0), (1, 1)]));
    universe.set_budget(Budget::new().memory(1 << 20));
    let mut curve = PopulationCurve::new("1e1200".parse::<Count>().unwrap()).samples(10_000);
    assert!(curve.record(&mut universe).is_err());
    // Each generation has some 500 bytes of digits.
    assert!((1000..2100).contains(&curve.points().len()), "{}", curve.points().len());
    universe.set_budget(Budget::new());
    curve.record(&mut universe).unwrap();
    assert_eq!(curve.points().len(), 10_001);
}

proptest! {
    #![proptest_config(seeded(48))]

    /// After a long call, HashLife takes all the bits of the next in one jump.
    #[test]
    fn a_jump_of_any_length_gives_the_cells_of_tiles(
        rule in "Life|HighLife|tlife|B013/S23:T40,40|Life:P900,900", seed: u64,
        calls in prop::collection::vec(1..700u64, 1..4),
    ) {
        let start = soup(&rule, 12, seed);
        let [mut hashlife, mut tiles] = [Engine::HashLife, Engine::Tiles].map(|engine| on(engine, &start));
        for generations in [256].into_iter().chain(calls.repeat(2)) {
            hashlife.advance(generations)?;
            tiles.advance(generations)?;
            prop_assert_eq!(hashlife.to_pattern()?, tiles.to_pattern()?);
        }
    }
}
