//! Property tests that compare a `Map` with a plain grid of the letters X and O. The maps are
//! random, sparse or dense, and lie near the origin or at the ends of `i64`.
//!
//! The expected result of a capture comes from `capture_in_place_with`, which flood-fills the plain
//! grid.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

use proptest::collection::vec;
use proptest::prelude::*;
use sparselife::capture::{Connectivity, Map, Mark, capture_in_place_with};
use sparselife::{Limits, Pattern, Point, Rect, Rule};

use crate::rect;

/// A map, and a plain grid of letters that holds the same marks.
#[derive(Clone, Debug)]
struct MapAndGrid {
    map: Map,
    grid: Vec<Vec<u8>>,
}

impl MapAndGrid {
    /// Pairs `map`, which must hold only its background mark, with a grid of that mark.
    fn new(map: Map) -> Self {
        let row = vec![char::from(map.background()) as u8; map.bounds().width() as usize];
        Self { grid: vec![row; map.bounds().height() as usize], map }
    }

    /// Returns the grid's letter for `cell`, which is given in the map's coordinates.
    fn letter(&mut self, cell: Point) -> &mut u8 {
        let bounds = self.map.bounds();
        &mut self.grid[(cell.y - bounds.top()) as usize][(cell.x - bounds.left()) as usize]
    }

    /// Fills `area` with `mark` in both the map and the grid.
    fn fill(&mut self, area: Rect, mark: Mark) {
        self.map.fill(area, mark).unwrap();
        for cell in area.points() {
            *self.letter(cell) = char::from(mark) as u8;
        }
    }

    /// Returns the cells that have `letter` in the grid, in the map's coordinates.
    fn cells(&mut self, letter: u8) -> BTreeSet<Point> {
        self.map.bounds().points().filter(|&cell| *self.letter(cell) == letter).collect()
    }
}

fn marks() -> impl Strategy<Value = Mark> {
    prop_oneof![Just(Mark::X), Just(Mark::O)]
}

fn connectivities() -> impl Strategy<Value = Connectivity> {
    prop_oneof![Just(Connectivity::Four), Just(Connectivity::Eight)]
}

/// Generates boxes of up to `max_width` by 24 cells. On each axis, a box either starts at -5 or
/// touches an end of `i64`.
fn boxes(max_width: u64) -> impl Strategy<Value = Rect> {
    let axis = |max_side: u64| {
        (1..=max_side, 0..3usize)
            .prop_map(|(side, at)| ([i64::MIN, -5, i64::MAX - (side as i64 - 1)][at], side))
    };
    (axis(max_width), axis(24)).prop_map(|((x, width), (y, height))| rect(x, y, width, height))
}

/// Generates maps that are drawn as overlapping walls, blocks and single cells, some of which are
/// erased again.
fn drawn_maps() -> impl Strategy<Value = MapAndGrid> {
    let side = || prop_oneof![3 => Just(0u64), 1 => 0..4u64, 2 => 0..16u64];
    let stroke = (0..99u64, 0..99u64, side(), side(), prop::bool::weighted(0.15));
    (boxes(24), marks(), vec(stroke, 0..90)).prop_map(|(bounds, background, strokes)| {
        let mut pair = MapAndGrid::new(Map::new(bounds, background));
        let (width, height) = (bounds.width() as u64, bounds.height() as u64);
        let at = |x: u64, y: u64| {
            (bounds.left() + x.min(width - 1) as i64, bounds.top() + y.min(height - 1) as i64)
        };
        for (x, y, across, down, erases) in strokes {
            let (x, y) = (x % width, y % height);
            let area = Rect::from_corners(at(x, y), at(x + across, y + down));
            pair.fill(area, if erases { background } else { !background });
        }
        pair
    })
}

/// Generates maps of random noise, up to 200 cells wide. A map with many cells is stored as a
/// bitmap, so these maps test that representation.
fn noisy_maps() -> impl Strategy<Value = MapAndGrid> {
    let width = prop_oneof![Just(64u64), Just(128), Just(200)];
    (width.prop_flat_map(boxes), marks(), 0.1..0.9, any::<u64>()).prop_perturb(
        |(bounds, background, density, _), mut rng| {
            let mut pair = MapAndGrid::new(Map::new(bounds, background));
            let threshold = (density * f64::from(u32::MAX)) as u32;
            let cells: Vec<_> = bounds.points().filter(|_| rng.next_u32() < threshold).collect();
            for &cell in &cells {
                *pair.letter(cell) = char::from(!background) as u8;
            }
            pair.map.try_extend(cells).unwrap();
            pair
        },
    )
}

/// Generates both drawn and noisy maps.
fn maps() -> impl Strategy<Value = MapAndGrid> {
    prop_oneof![3 => drawn_maps(), 1 => noisy_maps()]
}

/// Returns the connected components of `cells`, each sorted, in the order of their first cells.
fn components(mut cells: BTreeSet<Point>, connectivity: Connectivity) -> Vec<Vec<Point>> {
    let steps = rect(-1, -1, 3, 3).points();
    let steps: Vec<_> =
        steps.filter(|step| connectivity == Connectivity::Eight || step.x * step.y == 0).collect();
    let mut components = Vec::new();
    while let Some(first) = cells.pop_first() {
        // Search breadth first. The neighbors of the first `done` cells have been added.
        let mut component = vec![first];
        let mut done = 0;
        while let Some(&cell) = component.get(done) {
            let around = steps.iter().filter_map(|step| cell.checked_add(step.x, step.y));
            component.extend(around.filter(|neighbor| cells.remove(neighbor)));
            done += 1;
        }
        components.push(sorted(component));
    }
    components
}

/// Returns `cells` as a sorted list.
fn sorted(cells: impl IntoIterator<Item = Point>) -> Vec<Point> {
    let mut cells: Vec<_> = cells.into_iter().collect();
    cells.sort();
    cells
}

proptest! {
    #![proptest_config(crate::seeded::seeded(600))]

    #[test]
    fn capture_agrees_with_a_flood_fill_of_the_grid(mut pair in maps(), connectivity in connectivities()) {
        let before = pair.cells(b'O');
        let dense = Map::from_rows(&pair.grid).unwrap();
        let flipped = capture_in_place_with(&mut pair.grid, connectivity).unwrap();
        let open = pair.cells(b'O');
        let expected = components(&before - &open, connectivity);
        let capture = |map: &Map| map.capture_with(connectivity, &Limits::new()).unwrap();
        let (generated, dense) = (capture(&pair.map), capture(&dense));
        for result in [&generated, &dense] {
            prop_assert_eq!(result.captured(), flipped);
            prop_assert_eq!(result.open(), open.len());
            prop_assert_eq!(result.region_count(), expected.len() as u64);
            let again = capture(result.map());
            prop_assert_eq!((again.region_count(), again.map()), (0, result.map()));
        }
        prop_assert_eq!(dense.map(), &Map::from_rows(&pair.grid).unwrap());
        prop_assert_eq!(sorted(generated.map().cells(Mark::O).unwrap()), sorted(open));
        let regions = generated.regions().unwrap();
        prop_assert_eq!(regions.iter().map(|region| sorted(region.cells())).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_map_reads_back_what_was_drawn(mut pair in maps()) {
        for mark in [Mark::X, Mark::O] {
            let cells = pair.cells(char::from(mark) as u8);
            prop_assert!(cells.iter().all(|cell| pair.map.get(cell) == Some(mark)));
            prop_assert_eq!(pair.map.count(mark), cells.len());
            prop_assert_eq!(sorted(pair.map.cells(mark).unwrap()), sorted(cells));
        }
    }

    #[test]
    fn equality_ignores_how_a_map_was_described(mut pair in maps(), background in marks()) {
        let bounds = pair.map.bounds();
        let mut other = Map::new(bounds, background);
        other.try_extend(pair.cells(char::from(!background) as u8)).unwrap();
        let hasher = RandomState::new();
        prop_assert_eq!(&other, &pair.map);
        prop_assert_eq!(hasher.hash_one(&other), hasher.hash_one(&pair.map));
        prop_assert_eq!(other.rects(Mark::X).unwrap(), pair.map.rects(Mark::X).unwrap());
        // Moving one X keeps the count of each mark, so equality must compare more than counts.
        if let (Some(x), Some(o)) = (pair.cells(b'X').last(), pair.cells(b'O').first()) {
            other.set(x, Mark::O).unwrap();
            other.set(o, Mark::X).unwrap();
            prop_assert_ne!(&other, &pair.map);
        }
    }

    #[test]
    fn patterns_and_maps_hold_the_same_cells(mut pair in maps()) {
        let pattern = Pattern::from_cells(Rule::LIFE, pair.cells(b'X')).unwrap();
        prop_assert_eq!(&pair.map.to_pattern(Rule::LIFE).unwrap(), &pattern);
        prop_assert_eq!(Map::from_pattern(pair.map.bounds(), &pattern).unwrap(), pair.map);
    }

    #[test]
    fn every_format_reads_back_equal(pair in maps()) {
        use sparselife::capture::MapFormat;
        let map = pair.map;
        let bytes = postcard::to_allocvec(&map).unwrap();
        prop_assert_eq!(&postcard::from_bytes::<Map>(&bytes).unwrap(), &map);
        for &format in MapFormat::ALL {
            let mut file = Vec::new();
            map.write(&mut file, format).unwrap();
            let is_grid = !matches!(format, MapFormat::Json | MapFormat::Rle);
            // A grid format loses the position, so the map comes back at the origin.
            let moved = is_grid.then(|| Map::from_rows(&pair.grid).unwrap());
            prop_assert_eq!(&Map::read(&file[..]).unwrap(), moved.as_ref().unwrap_or(&map));
        }
    }
}
