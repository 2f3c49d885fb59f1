//! Checks the engines and their kernel in WebAssembly. The expected results come from LifeWiki's
//! published figures, from Golly, and from `SparseBoard`, the simple reference implementation.

use sparselife::{Coordinate, Count, Engine, Pattern, Rule, Universe};

use crate::*;

/// Rules that cover each way in which the kernel computes a step: Life's own circuit, a polynomial,
/// a polynomial with B0, a rule with a few exceptions, and a rule with so many exceptions that a
/// lookup table is used.
const RULES: [&str; 7] = [
    "B3/S23",
    "B36/S125",
    "B0123478/S01234678",
    "B3/S2-i34q",
    "B2/S34H",
    "B2ce3aiy4ejnqt5ckr6ei7c/S1e2akn3cejq4aikrwz5-ckny6ac7e",
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAQ",
];

checks! {
    fn methuselahs_end_with_their_published_populations() {
        for (text, lifespan, population) in [(R_PENTOMINO, 1103, 116), (ACORN, 5206, 633)] {
            let (start, expected) = (read(text), by_sparse_board(&read(text), lifespan));
            assert_eq!(expected.population(), population);
            for engine in engines_for(Rule::LIFE) {
                assert_eq!(run(engine, &start, lifespan), expected, "{engine}");
            }
        }
    }

    fn the_gosper_gun_has_166_666_713_cells_at_a_billion() {
        for engine in [Engine::Auto, Engine::HashLife, Engine::StreamLife] {
            assert_eq!(run(engine, &read(GOSPER_GUN), 1_000_000_000).population(), 166_666_713);
        }
    }

    fn every_engine_matches_the_sparse_board_on_every_kind_of_rule_and_grid() {
        for rule in RULES {
            for grid in ["", ":T130,100", ":P100,130", ":K100*,100"] {
                let start = soup(&format!("{rule}{grid}"), 100);
                for generations in [1, 7, 50] {
                    let expected = by_sparse_board(&start, generations);
                    for engine in engines_for(start.rule()) {
                        let found = run(engine, &start, generations);
                        assert_eq!(found, expected, "{rule}{grid} on {engine}, {generations}");
                    }
                }
            }
        }
    }

    /// Each case in `golly.txt` has a number of generations, a multistate pattern, and the result
    /// that bgolly, Golly's command-line program, computed.
    fn many_states_end_as_they_do_in_bgolly() {
        for case in include_str!("../multistate/golly.txt").split("=== ").skip(1) {
            let (generations, rest) = case.split_once('\n').unwrap();
            let (start, end) = rest.split_once("---\n").unwrap();
            let start: Pattern = start.parse().unwrap();
            let end: Pattern = format!("x = 0, y = 0, rule = B/S/256\n{end}").parse().unwrap();
            for engine in [Engine::Tiles, Engine::HashLife] {
                // HashLife does not support every case: it rejects grids and long-range rules.
                let built = Universe::builder().engine(engine).build(&start);
                if engine == Engine::HashLife && built.is_err() {
                    continue;
                }
                let mut universe = built.unwrap();
                universe.advance(generations.parse::<u64>().unwrap()).unwrap();
                let ours = universe.to_pattern().unwrap().with_rule(end.rule()).unwrap();
                assert_eq!(ours.with_generation(0).to_origin().unwrap(), end.to_origin().unwrap(), "{case}");
            }
        }
    }

    /// On platforms that have threads, a step this large is divided among them.
    fn a_large_soup_needs_no_threads() {
        let start = soup("Life", 700);
        let expected = by_sparse_board(&start, 64);
        for engine in [Engine::Tiles, Engine::HashLife] {
            for options in [Universe::builder(), Universe::builder().threads(4)] {
                let mut universe = options.engine(engine).build(&start).unwrap();
                universe.advance(64).unwrap();
                assert_eq!(universe.to_pattern().unwrap(), expected, "{engine}");
            }
        }
    }

    fn a_tree_of_4000_levels_fits_the_default_stack() {
        let distance = Coordinate::from(Count::power_of_two(3998));
        let expected = read(GLIDER).translate(&distance, &distance).unwrap();
        for engine in [Engine::Auto, Engine::HashLife, Engine::StreamLife] {
            let mut universe = Universe::builder().engine(engine).build(read(GLIDER)).unwrap();
            universe.advance(Count::power_of_two(4000)).unwrap();
            assert!(universe.to_pattern().unwrap().has_same_cells(&expected), "{engine}");
        }
    }
}
