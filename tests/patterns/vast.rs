//! Patterns too large or too far away to list.

use sparselife::{Coordinate, Count, ErrorKind, Limit, Limits, Orientation, Pattern, Rect};

use crate::{glider, life};

/// Gliders every 10 cells, 2^`doublings` to a side.
fn lattice(doublings: u32) -> Pattern {
    (0..doublings).fold(glider(), |lattice, doubling| {
        let side = 10i64 << doubling;
        let row = lattice.union(&lattice.translate(side, 0).unwrap()).unwrap();
        row.union(&row.translate(0, side).unwrap()).unwrap()
    })
}

#[test]
fn operations_never_expand_a_quadrillion_cells() {
    let lattice = lattice(24);
    assert_eq!(lattice.population(), 5u64 << 48);

    let next = lattice.translate(10, 0).unwrap();
    assert_eq!(lattice.symmetric_difference(&next).unwrap().population(), 10u64 << 24);
    assert_eq!(lattice.difference(&next).unwrap().population(), 5u64 << 24);
    assert_eq!(lattice.intersection(&next).unwrap().population(), (5u64 << 48) - (5 << 24));

    let rect = Rect::new(70, 130, 10_000_000, 30_000_000).unwrap();
    assert_eq!(lattice.population_in(rect), 15_000_000_000_000u64);
    assert_eq!(lattice.crop(rect).unwrap().population(), 15_000_000_000_000u64);

    let turned = next.orient(Orientation::Rotate270).unwrap();
    assert!(lattice.is_congruent_to(&turned).unwrap());
}

#[test]
fn a_pattern_goes_far_beyond_i64_and_comes_back() {
    let distance = Coordinate::from(Count::power_of_two(4000)) + 12345.into();
    let far = glider().translate(&distance, -distance.clone()).unwrap();
    let bounds = far.bounds().unwrap();
    assert_eq!((&bounds.x, &bounds.y), (&distance, &-distance.clone()));
    assert_eq!(far.population_in(Rect::ALL), 0);
    assert_eq!(far.to_origin().unwrap(), glider());

    let both = far.union(&glider()).unwrap();
    let flipped = both.orient(Orientation::FlipX).unwrap();
    assert_eq!(flipped.bounds().unwrap().x, -distance - 2.into());
    assert_eq!(both.crop(Rect::ALL).unwrap(), glider());
    assert_eq!(both.difference(&far).unwrap(), glider());
}

#[test]
fn flipping_the_least_i64_does_not_wrap() {
    let flipped = life([(i64::MIN, i64::MIN)]).orient(Orientation::Rotate180).unwrap();
    let bounds = flipped.bounds().unwrap();
    assert_eq!((bounds.x, bounds.y), ((1u64 << 63).into(), (1u64 << 63).into()));
}

#[test]
fn a_population_can_fill_all_of_i64() {
    let full = (0..65).fold(life([(i64::MIN, i64::MIN)]), |square, doubling| {
        let row = square.union(&square.translate(1u128 << doubling, 0).unwrap()).unwrap();
        row.union(&row.translate(0, 1u128 << doubling).unwrap()).unwrap()
    });
    assert_eq!(full.population(), Count::power_of_two(130));
    assert_eq!(full.population_in(Rect::ALL), Count::power_of_two(128));
}

#[test]
fn a_pattern_of_any_width_is_centered_or_moved_to_the_origin() {
    let wide = glider().union(&glider().translate(Count::power_of_two(200), 1).unwrap()).unwrap();
    let half = Coordinate::from(Count::power_of_two(199)) + 1.into();
    let centered = wide.centered().unwrap();
    assert_eq!(centered, wide.translate(-half, -2).unwrap());
    assert_eq!(centered.to_origin().unwrap(), wide);
    assert_eq!(Pattern::default().centered().unwrap(), Pattern::default());
    let shallow = Limits::new().with(Limit::Depth, 100);
    for moved in [wide.centered_with(&shallow), centered.to_origin_with(&shallow)] {
        assert_eq!(moved.unwrap_err().kind(), ErrorKind::Limit(Limit::Depth));
    }
}
