//! Figures from LifeWiki, and from bgolly.

use sparselife::{Count, Engine, Rule, Universe};

use crate::support::*;

#[test]
fn methuselahs_end_with_their_published_populations() {
    for (name, lifespan, population) in
        [("r-pentomino", 1103, 116), ("acorn", 5206, 633), ("diehard", 130, 0)]
    {
        for engine in engines_for(Rule::LIFE) {
            assert_eq!(
                run(engine, &shipped(name), lifespan).population(),
                population,
                "{name} on {engine}"
            );
        }
    }
    for engine in [Engine::Auto, Engine::Tiles, Engine::HashLife, Engine::StreamLife] {
        assert_eq!(run(engine, &shipped("lidka"), 29055).population(), 1625, "{engine}");
    }
}

#[test]
fn the_gosper_gun_has_166_666_713_cells_at_a_billion() {
    for engine in [Engine::Auto, Engine::HashLife, Engine::StreamLife] {
        assert_eq!(run(engine, &shipped("gosper-gun"), 1_000_000_000).population(), 166_666_713);
    }
}

#[test]
fn a_glider_travels_a_quarter_of_any_number_of_generations() {
    let mut universe = Universe::new(life(GLIDER));
    universe.advance(Count::power_of_two(1000)).unwrap();
    let (bounds, distance) = (universe.bounds().unwrap(), Count::power_of_two(998).into());
    assert_eq!((&bounds.x, &bounds.y), (&distance, &distance));
    assert_eq!(
        (universe.population(), universe.generation()),
        (5u32.into(), Count::power_of_two(1000))
    );
    assert!(universe.to_pattern().unwrap().cells().is_err());
}

#[test]
fn a_gun_makes_five_cells_every_thirty_generations_for_ever() {
    let periods = 10u128.pow(30);
    let mut universe = Universe::new(shipped("gosper-gun"));
    universe.advance(Count::from(30 * periods)).unwrap();
    assert_eq!(universe.population(), 36 + 5 * periods);
}
