//! Tests that drawing a running `Universe` gives the same pixels as drawing its snapshot, the
//! `Pattern` from `to_pattern`, whichever engine holds the cells.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use sparselife::render::Viewport;
use sparselife::{Coordinate, Count, Engine, Pattern, Rect, Rule, Universe};

use crate::{GLIDER, pattern};

const ENGINES: [Engine; 4] = [Engine::Tiles, Engine::HashLife, Engine::StreamLife, Engine::Auto];

/// A viewport that is placed relative to a live cell, so that it is likely to show something.
#[derive(Debug)]
struct Aim {
    /// The viewport's width and height, in pixels.
    size: (u32, u32),
    zoom: i16,
    /// Selects the target: one of the live cells, or the origin.
    cell: Index,
    /// The column and row of the pixel that is over the target. It may be outside the viewport.
    pixel: (i32, i32),
    /// How many cells into that pixel the target lies, on each axis. A negative number counts from
    /// the pixel's other end.
    inset: (i64, i64),
}

/// Generates 24 viewports, from close up to far zoomed out.
fn aims() -> impl Strategy<Value = Vec<Aim>> {
    let zoom = prop_oneof![4 => -8..3i16, 2 => -16..8i16, 1 => -70..-58i16, 1 => -300..70i16];
    let pixel = || prop_oneof![-2..3, -20..110];
    let inset = || prop_oneof![-3..3i64, -70..70i64, any::<i64>()];
    let aim =
        ((0..100u32, 0..100u32), zoom, any::<Index>(), (pixel(), pixel()), (inset(), inset()));
    vec(aim.prop_map(|(size, zoom, cell, pixel, inset)| Aim { size, zoom, cell, pixel, inset }), 24)
}

/// Asserts that `universe` and its snapshot give the same pixels, plain and shaded, in each of the
/// viewports.
fn assert_drawn_as_its_snapshot(universe: &Universe, aims: &[Aim]) -> Result<(), TestCaseError> {
    let snapshot = universe.to_pattern()?;
    prop_assert_eq!(universe.bounds(), snapshot.bounds());
    let cells = Vec::from_iter(snapshot.cells()?.chain([(0, 0).into()]));
    for &Aim { size: (width, height), zoom, cell, pixel: (column, row), inset: (across, down) } in
        aims
    {
        let cell = cell.get(&cells);
        let start = |cell: i64, inset: i64| {
            let inset = if zoom > -63 { inset % (1 << (-zoom).max(0)) } else { inset };
            Coordinate::from(cell) - inset.into()
        };
        let view = Viewport::new(width, height).with_zoom(zoom);
        let view = view.at(start(cell.x, across), start(cell.y, down)).panned(-column, -row);
        let mut expected = vec![true; (width * height) as usize];
        let mut found = expected.clone();
        view.draw(&snapshot, &mut expected, false, true)?;
        view.draw_universe(universe, &mut found, false, true)?;
        prop_assert!(found == expected, "{:?} on {}", view, universe.engine());

        let shades = Vec::from_iter(0..16u8);
        let mut shaded = vec![99; found.len()];
        view.draw_universe_shaded(universe, &mut shaded, &shades)?;
        prop_assert!(shaded.iter().map(|&shade| shade != 0).eq(found), "{:?}", view);
        // When zoomed out further, a pattern's densities are rounded, so the shades may differ.
        if zoom >= -12 {
            let mut of_snapshot = vec![99; shaded.len()];
            view.draw_shaded(&snapshot, &mut of_snapshot, &shades)?;
            prop_assert_eq!(shaded, of_snapshot, "{:?}", view);
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(crate::seeded::seeded(48))]

    /// The longer runs also cover escaped ships, which the tile engine keeps outside its tiles, and
    /// ships that pass each other in StreamLife's two layers.
    #[test]
    fn soups_are_drawn_as_their_snapshots_are(
        seed: u64,
        x in prop_oneof![-200..200i64, -1i64 << 62..1 << 62],
        y in prop_oneof![-200..200i64, -1i64 << 62..1 << 62],
        generations in prop_oneof![1..9u64, 1..3000u64],
        aims in aims(),
    ) {
        let soup = Pattern::soup(Rule::LIFE, Rect::new(x, y, 130, 70)?, 0.4, seed)?;
        for engine in ENGINES {
            let mut universe = Universe::builder().engine(engine).build(&soup)?;
            universe.advance(generations)?;
            universe.set((x, y), !universe.contains((x, y)))?;
            assert_drawn_as_its_snapshot(&universe, &aims)?;
        }
    }

    #[test]
    fn cells_at_the_ends_of_i64_are_drawn_too(aims in aims()) {
        let ends = [i64::MIN, i64::MIN + 57, -1, i64::MAX - 57, i64::MAX];
        for engine in ENGINES {
            let mut universe = Universe::builder().engine(engine).build(Pattern::default())?;
            for (x, y) in ends.into_iter().flat_map(|x| ends.map(|y| (x, y))) {
                universe.set((x, y), true)?;
            }
            assert_drawn_as_its_snapshot(&universe, &aims)?;
        }
    }
}

#[test]
fn a_glider_is_found_where_its_speed_takes_it() {
    for (engine, power) in [(Engine::Tiles, 40), (Engine::HashLife, 200), (Engine::StreamLife, 200)]
    {
        let mut universe = Universe::builder().engine(engine).build(pattern(GLIDER)).unwrap();
        // A glider moves one cell diagonally in four generations.
        universe.advance(Count::power_of_two(power + 2)).unwrap();
        let view = Viewport::new(3, 3).at(Count::power_of_two(power), Count::power_of_two(power));
        let mut pixels = ['?'; 9];
        view.draw_universe(&universe, &mut pixels, '.', '#').unwrap();
        assert_eq!(String::from_iter(pixels), [".#.", "..#", "###"].concat(), "{engine}");
        view.at(0, 0).draw_universe(&universe, &mut pixels, '.', '#').unwrap();
        assert_eq!(pixels, ['.'; 9], "{engine}");
    }
}
