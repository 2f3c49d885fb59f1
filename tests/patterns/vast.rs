//! Tests of patterns that have too many cells to list, or that lie beyond the range of `i64`.

use sparselife::{Coordinate, Count, ErrorKind, Limit, Limits, Orientation, Pattern, Rect};

use crate::{are_congruent, glider, life};

/// Returns a square lattice of gliders, 10 cells apart, with 2^`doublings` gliders on a side.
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
    assert!(are_congruent(&lattice, &turned).unwrap());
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
fn flipping_the_minimum_i64_does_not_wrap() {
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

/// Returns a quadtree of level `top`, in which each level has at most `width` nodes whose children
/// are chosen at random. It is built as a macrocell file with four different leaves.
fn mosaic(width: usize, top: u32) -> Pattern {
    let mut text =
        "[M2]\n$.**$.**$\n$$$$....**$....**$\n*$...**$...**$\n$$$.**$.**$$$.......*$\n".to_owned();
    // The nodes of the level below have the numbers `first..first + count` in the file.
    let mut first = 1;
    let mut count = 4;
    let mut noise = 1u64;
    for level in 4..=top {
        let nodes = width.min(4 * count).min(1 << (2 * (top - level)).min(20));
        let mut children = Vec::from_iter((first..first + count).cycle().take(4 * nodes));
        children.sort_by_cached_key(|_| {
            noise = noise.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            noise
        });
        for four in children.chunks(4) {
            text += &format!("{level} {} {} {} {}\n", four[0], four[1], four[2], four[3]);
        }
        first += count;
        count = nodes;
    }
    text.parse().unwrap()
}

#[test]
fn moving_a_mosaic_by_one_cell_takes_limited_work() {
    let mosaic = mosaic(60, 30);
    let rect = Rect::new(1000, -70, 90, 130).unwrap();
    // A move's work counts against the limit on nodes. The mosaic itself has about 1,500 nodes.
    let limits = Limits::new().with(Limit::Nodes, 300_000);
    for (dx, dy) in [(1, 0), (0, -1), (1, -1)] {
        let moved = mosaic.translate_with(dx, dy, &limits).unwrap();
        let window = Rect::new(rect.left() + dx, rect.top() + dy, 90, 130).unwrap();
        let expected = life(mosaic.cells_in(rect).map(|cell| (cell.x + dx, cell.y + dy)));
        assert_eq!(moved.crop(window).unwrap(), expected);
        assert_eq!(moved.translate(-dx, -dy).unwrap(), mosaic);
    }
}
