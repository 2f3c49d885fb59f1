//! Tests of `Workbench::envelope`. The *envelope* of a run is the set of cells that are alive in at
//! least one of its generations.

use std::time::Duration;

use proptest::prelude::*;
use sparselife::workbench::Workbench;
use sparselife::{Budget, Engine, ErrorKind, Pattern, Rect, StopReason, Universe};

use crate::seeded::seeded;
use crate::{CellSet, GLIDER, cells_of, parse, pattern};

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn an_envelope_is_the_union_of_every_generation(
        rule in "(Life|B2-a/S12|B2/S34H|B1/S1V|W30|B0/S2|AntiLife|LifeSuper|345/2/4|WireWorld)(|:P12,10|:T10,12|:K12\\*,10)",
        generations in 0..40u64,
        seed: u64,
    ) {
        let soup = Pattern::soup(rule.parse()?, Rect::new(-4, -4, 8, 8)?, 0.4, seed)?.with_generation(seed % 2);
        let mut universe = Universe::builder().engine(Engine::Sparse).build(&soup)?;
        let mut expected = cells_of(&soup);
        for _ in 0..generations {
            universe.advance(1)?;
            expected.extend(cells_of(&universe.to_pattern()?));
        }
        let envelope = Workbench::new().envelope(&soup, generations)?;
        prop_assert_eq!(envelope, pattern(&expected).with_rule(soup.rule())?.with_generation(seed % 2));
    }
}

/// In LifeHistory, `A` is a live cell, `B` and `D` are dead cells with markings, and `F` is a
/// boundary cell, which kills its neighbors.
#[test]
fn markings_are_left_out_of_the_envelope_but_boundary_cells_take_effect() {
    let envelope = |text: &str| {
        let marked = parse(&format!("x = 0, y = 0, rule = LifeHistory\n{text}"));
        cells_of(&Workbench::new().envelope(&marked, 9).unwrap())
    };
    assert_eq!(envelope("A3.BD!"), CellSet::from([(0, 0)]));
    // The boundary kills one end of the blinker, but is not beside the cells that are born.
    assert_eq!(envelope("3AF!"), CellSet::from([(0, 0), (1, 0), (2, 0), (1, -1), (1, 1)]));
}

#[test]
fn a_long_run_takes_long_jumps_and_obeys_the_budget() {
    // Each period of the glider adds the same number of cells to its envelope.
    let cells =
        |periods: u64| Workbench::new().envelope(&parse(GLIDER), 4 * periods).unwrap().population();
    let per_period = cells(11).checked_sub(&cells(10)).unwrap();
    assert_eq!(cells(10 + (1 << 40)), cells(10) + per_period * (1u64 << 40).into());

    let no_time = Workbench::new().budget(Budget::new().timeout(Duration::ZERO));
    let ship = parse("x = 2, y = 2, rule = /2/3\n2A$2B!");
    assert_eq!(
        no_time.envelope(&ship, u64::MAX).unwrap_err().kind(),
        ErrorKind::Stopped(StopReason::Time)
    );
}
