//! Tests of the engines against known results. The figures for named patterns come from LifeWiki
//! and from bgolly, Golly's command-line program.

use sparselife::{Count, Engine, Rule, Universe};

use crate::support::*;

#[test]
fn methuselahs_end_with_their_published_populations() {
    for (name, lifespan, population) in
        [("r-pentomino", 1103, 116), ("acorn", 5206, 633), ("diehard", 130, 0)]
    {
        for engine in engines_for(Rule::LIFE) {
            assert_eq!(
                run(engine, &open_pattern(name), lifespan).population(),
                population,
                "{name} on {engine}"
            );
        }
    }
    for engine in [Engine::Auto, Engine::Tiles, Engine::HashLife, Engine::StreamLife] {
        assert_eq!(run(engine, &open_pattern("lidka"), 29055).population(), 1625, "{engine}");
    }
}

#[test]
fn the_gosper_gun_has_166_666_713_cells_at_generation_one_billion() {
    for engine in [Engine::Auto, Engine::HashLife, Engine::StreamLife] {
        assert_eq!(
            run(engine, &open_pattern("gosper-gun"), 1_000_000_000).population(),
            166_666_713
        );
    }
}

#[test]
fn a_glider_travels_a_quarter_of_any_number_of_generations() {
    let mut universe = Universe::new(life(GLIDER));
    universe.advance(Count::power_of_two(1000)).unwrap();
    let bounds = universe.bounds().unwrap();
    let distance = Count::power_of_two(998).into();
    assert_eq!((&bounds.x, &bounds.y), (&distance, &distance));
    assert_eq!(
        (universe.population(), universe.generation()),
        (5u32.into(), Count::power_of_two(1000))
    );
    assert!(universe.to_pattern().unwrap().cells().is_err());
}

#[test]
fn the_gosper_gun_gains_five_cells_every_thirty_generations() {
    let periods = 10u128.pow(30);
    let mut universe = Universe::new(open_pattern("gosper-gun"));
    universe.advance(Count::from(30 * periods)).unwrap();
    assert_eq!(universe.population(), 36 + 5 * periods);
}
