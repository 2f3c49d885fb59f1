//! Which engine `auto` chooses. Unit tests go by counted work, so on one thread no load can change that.

use super::{Engine, Universe};
use crate::base::Rect;
use crate::format::built_in;
use crate::pattern::Pattern;

fn shipped(name: &str) -> Pattern {
    built_in(name).unwrap().parse().unwrap()
}

fn soup(rule: &str, side: u64) -> Pattern {
    let corner = -(side as i64 / 2);
    let square = Rect::new(corner, corner, side, side).unwrap();
    Pattern::soup(rule.parse().unwrap(), square, 0.5, 1).unwrap()
}

fn after(engine: Engine, start: &Pattern, generations: u64) -> Universe {
    let mut universe = Universe::builder().engine(engine).threads(1).build(start).unwrap();
    universe.advance(generations).unwrap();
    universe
}

#[test]
fn auto_leaves_tiles_for_hashlife_once_a_soup_is_ash() {
    // Tiles skip ash and lone ships, but not a gun.
    let gun = shipped("gosper-gun").translate(9000, 0).unwrap();
    let start = soup("Life", 200).union(&gun).unwrap();
    let universe = after(Engine::Auto, &start, 1 << 40);
    assert_eq!(universe.history()[0].engine, Engine::Tiles);
    assert_eq!(universe.engine(), Engine::HashLife);
    let expected = after(Engine::HashLife, &start, 1 << 40);
    assert_eq!(universe.to_pattern().unwrap(), expected.to_pattern().unwrap());
}

#[test]
fn auto_returns_to_tiles_when_chaos_breaks_out() {
    // Under this rule a soup never calms down.
    let rule = "B34/S34";
    let corners = Rect::new(20, 20, 40, 40).unwrap().points();
    let blocks = corners.flat_map(|at| Rect::new(16 * at.x, 16 * at.y, 2, 2).unwrap().points());
    let blocks = Pattern::from_cells(rule.parse().unwrap(), blocks).unwrap();
    let mut universe = after(Engine::Auto, &blocks, 1_000_000_000);
    assert_eq!(universe.engine(), Engine::HashLife);
    soup(rule, 600).cells().unwrap().for_each(|cell| universe.set(cell, true).unwrap());
    let (start, mut generations) = (universe.to_pattern().unwrap(), 0);
    while universe.engine() != Engine::Tiles && generations < 5000 {
        universe.advance(100).unwrap();
        generations += 100;
    }
    assert_eq!(universe.engine(), Engine::Tiles);
    let expected = after(Engine::Tiles, &start, generations);
    assert_eq!(universe.to_pattern().unwrap(), expected.to_pattern().unwrap());
}

#[test]
fn auto_finds_hashlife_for_patterns_that_grow() {
    for name in ["gosper-gun", "puffer", "spacefiller", "replicator"] {
        let universe = after(Engine::Auto, &shipped(name), 1 << 29);
        let last = universe.history().last().unwrap();
        assert!(last.engine == Engine::HashLife && last.generation < 200_000, "{name}: {last}");
    }
}

#[test]
fn auto_finds_hashlife_over_many_calls() {
    let mut universe = after(Engine::Auto, &shipped("gosper-gun"), 0);
    (0..2000).for_each(|_| universe.advance(120).unwrap());
    assert_eq!((universe.engine(), universe.population()), (Engine::HashLife, 40_036u32.into()));
}
