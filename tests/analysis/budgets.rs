//! Tests that analysis obeys its budget, and stays within modest time and memory on patterns with
//! thousands of objects.

use std::time::Duration;

use sparselife::analysis::Analyzer;
use sparselife::{Budget, ErrorKind, Limit, Limits, Pattern, Rect, Rule, StopReason};

use crate::{BLOCK, GLIDER, LWSS, after, life, union_at};

#[test]
fn moving_a_far_pattern_to_the_origin_obeys_the_budget() {
    let soup = Pattern::soup(Rule::LIFE, Rect::new((1 << 61) + 3, 5, 1200, 1200).unwrap(), 0.5, 1)
        .unwrap();
    // If the move ignored the budget, it would fail with this limit's error instead.
    let analyzer = Analyzer::new().limits(Limits::new().with(Limit::Nodes, 20_000));
    for (budget, reason) in [
        (Budget::new().memory(1 << 20), StopReason::Memory),
        (Budget::new().timeout(Duration::ZERO), StopReason::Time),
    ] {
        let error = analyzer.clone().budget(budget).settle(&soup).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Stopped(reason));
    }
}

#[test]
fn thousands_of_objects_in_a_column_or_beside_ships_are_all_counted() {
    // 3,000 copies of an object, starting at (`x`, `y`) and spaced by (`dx`, `dy`).
    let copies = |text: &str, (x, y): (i64, i64), (dx, dy): (i64, i64)| {
        let cells = Vec::from_iter(life(text).cells().unwrap());
        (0..3000).flat_map(move |n| {
            cells.clone().into_iter().map(move |cell| (x + n * dx + cell.x, y + n * dy + cell.y))
        })
    };
    let column = copies(BLOCK, (-50, 0), (0, -5));
    let row = copies(BLOCK, (0, 0), (40, 0)).chain(copies(GLIDER, (20, 0), (40, 0)));
    let pattern = Pattern::from_cells(Rule::LIFE, column.chain(row)).unwrap();
    let ash = Analyzer::new().settle(&pattern).unwrap().into_ash().unwrap();
    assert_eq!(
        (ash.lifespan(), ash.count("xs4_33"), ash.count("xq4_153")),
        (0u32.into(), 6000, 3000)
    );
}

/// Returns two rows of lightweight spaceships that approach each other. Each ship comes close to
/// every ship of the other row, and passes it unharmed.
fn passing_ships(ships_in_a_row: i64) -> Pattern {
    let ship = Vec::from_iter(life(LWSS).cells().unwrap());
    let cells = (0..ships_in_a_row).flat_map(|index| {
        let x = 100 + 20 * index;
        ship.iter().flat_map(move |cell| [(x + cell.x, cell.y), (-x - cell.x, 6 + cell.y)])
    });
    Pattern::from_cells(Rule::LIFE, cells).unwrap()
}

#[test]
fn ships_that_approach_each_other_are_listed_in_little_memory() {
    // A list of their million encounters would take several times the cap.
    let analyzer = Analyzer::new().budget(Budget::new().memory(16 << 20));
    let inventory = analyzer.objects(&passing_ships(1000)).unwrap();
    assert_eq!((inventory.objects().len(), inventory.rest().population()), (2000, 0u32.into()));
}

#[test]
fn a_collision_is_found_before_during_or_after_thousands_of_encounters() {
    let ships = passing_ships(80);
    for distance in [10, 300, 450, 700, 2000] {
        let crash = union_at(&life(GLIDER), &life(BLOCK), distance, distance + 1);
        let mut ash = crash.clone();
        // The expected lifespan is the first generation that equals the next one.
        let lifespan = (0..10_000u64).find(|_| {
            let next = after(&ash, 1);
            std::mem::replace(&mut ash, next) == ash
        });
        let found = Analyzer::new().settle(&union_at(&ships, &crash, 0, 100)).unwrap();
        let found = found.into_ash().unwrap();
        assert_eq!((found.lifespan(), found.count("xq4_6frc")), (lifespan.unwrap().into(), 160));
    }
}
