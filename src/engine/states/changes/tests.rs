//! The compiled forms of a rule, held to the hash map. A short run would never compile, so these do it at once.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::base::{Budget, Limits};
use crate::engine::states::sparse::Sparse;
use crate::pattern::Pattern;
use crate::testing::seeded;

const GRIDS: [&str; 9] =
    ["", "", ":P40,35", ":T64,64", ":T70+9,34", ":K66*,35", ":C36,67", ":S45", ":T0,9"];

/// The text of a table with any neighborhood and symmetry.
fn tables() -> impl Strategy<Value = String> {
    let shapes = vec![
        ("Moore", 8, "none"),
        ("Moore", 8, "rotate4reflect"),
        ("Moore", 8, "permute"),
        ("hexagonal", 6, "rotate3"),
        ("hexagonal", 6, "permute"),
        ("vonNeumann", 4, "none"),
        ("vonNeumann", 4, "rotate4"),
        ("oneDimensional", 2, "reflect"),
    ];
    let lines = vec((0..60u8, vec(0..240u8, 8), 0..60u8), 4..14);
    (select(shapes), select(vec![3, 4, 5, 20]), lines).prop_map(
        |((shape, count, symmetry), states, lines)| {
            let states = if symmetry == "permute" { states.min(4) } else { states };
            let mut text = heading(states, shape, symmetry);
            for (own, inputs, next) in lines {
                let word = |(at, &it): (usize, &u8)| match it {
                    ..60 => format!("{},", it % states),
                    _ => format!("v{at},"),
                };
                let inputs = &inputs[..count];
                if own % states != 0 || inputs.iter().any(|it| *it < 60 && it % states != 0) {
                    let words = String::from_iter(inputs.iter().enumerate().map(word));
                    text += &format!("{},{words}{}\n", own % states, next % states);
                }
            }
            text
        },
    )
}

/// The settings of a table, and the variables `v0` to `v7` for any state.
fn heading(states: u8, shape: &str, symmetry: &str) -> String {
    let all = Vec::from_iter((0..states).map(|state| state.to_string())).join(",");
    let variables = String::from_iter((0..8).map(|at| format!("var v{at}={{{all}}}\n")));
    format!(
        "@RULE T\n@TABLE\nn_states:{states}\nneighborhood:{shape}\nsymmetries:{symmetry}\n{variables}"
    )
}

/// The table of an ant that turns by so many quarters on each of two colors. State `2 + 4 * color + heading` is an
/// ant. Its heading counts clockwise from north or, if it `is_diagonal`, from north-east.
fn ant(turns: [u8; 2], is_diagonal: bool) -> String {
    let mut text = heading(10, "Moore", "none");
    let inputs = |place: u8, state: u8| {
        String::from_iter(
            (0..8).map(|at| if at == place { format!("{state},") } else { format!("v{at},") }),
        )
    };
    for state in 2..10 {
        let heading = (state - 2) % 4;
        text += &format!("{state},{}{}\n", inputs(8, 0), 1 - (state - 2) / 4);
        for (color, turn) in (0..).zip(turns) {
            let next = 2 + 4 * color + (heading + turn) % 4;
            text += &format!(
                "{color},{}{next}\n",
                inputs((2 * heading + 4 + u8::from(is_diagonal)) % 8, state)
            );
        }
    }
    text
}

fn rule_of(table: &str, grid: &str) -> Rule {
    let rule = Rule::from_text(table, &Limits::new()).unwrap();
    rule.with_grid_of(&format!("Life{grid}").parse().unwrap()).unwrap()
}

/// The two engines with the cells of `start` that lie on the grid.
fn load(
    rule: &Rule,
    start: impl Iterator<Item = (Point, State)>,
    meter: &mut Meter<'_>,
) -> (Changes, Sparse) {
    let start = start.filter(|&(cell, _)| rule.grid().rect().contains(cell));
    let cells = Pattern::from_states(rule.clone(), start).unwrap().state_tree().unwrap();
    let mut changes = Changes::load(&cells, rule, meter).unwrap();
    changes.compile_at = Work::MAX;
    (changes, Sparse::load(&cells, rule, meter).unwrap())
}

/// Advances `engine`, and returns its cells.
fn advance(engine: &mut dyn Stepper, generations: u64, meter: &mut Meter<'_>) -> Arc<StateTree> {
    let mut left = Count::from(generations);
    while !left.is_zero() {
        left.0 -=
            engine.step(&Goal { generations: &left, odd: false, work: 3000 }, meter).unwrap().0;
    }
    let CellTree::States(cells) = engine.to_tree(None, meter).unwrap() else { panic!("no states") };
    cells
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn shuffles_match_the_reference(
        table in tables(), grid in select(&GRIDS[..]), states in vec(any::<u8>(), 40 * 12), reorders: bool,
        isa in select(Vec::from_iter(Isa::available())),
    ) {
        let (rule, budget) = (rule_of(&table, grid), Budget::new());
        let meter = &mut Meter::new(&budget);
        let diagram = rule.diagram(&mut 0, 10_000_000);
        let shuffles = diagram.and_then(|mut diagram| {
            diagram.reorder(&mut 0, if reorders { 3_000_000 } else { 0 });
            Shuffles::new(diagram, isa, &mut 0, 0)
        });
        prop_assume!(shuffles.is_some());
        let states = states.into_iter().map(|state| state % rule.states() as u8);
        let (mut changes, mut sparse) = load(&rule, Rect::new(-36, -6, 40, 12)?.points().zip(states), meter);
        changes.shuffles = shuffles;
        for _ in 0..4 {
            changes.squares.iter_mut().for_each(|square| square.is_dense = true);
            prop_assert!(advance(&mut changes, 2, meter) == advance(&mut sparse, 2, meter));
        }
    }

    #[test]
    fn the_list_of_active_cells_matches_the_reference(
        table in prop_oneof![
            3 => ([0..4u8, 0..4u8], any::<bool>()).prop_map(|(turns, is_diagonal)| ant(turns, is_diagonal)),
            1 => tables(),
        ],
        grid in select(&GRIDS[..]),
        rounds in vec((-2..3i64, -2..3i64, any::<u8>(), 1..60u64), 2..5), corner in select(vec![0, 16, -32]),
    ) {
        let (rule, budget) = (rule_of(&table, grid), Budget::new());
        let meter = &mut Meter::new(&budget);
        let (mut changes, mut sparse) = load(&rule, std::iter::empty(), meter);
        let diagram = rule.diagram(&mut 0, 10_000_000);
        prop_assume!(diagram.is_some());
        changes.active_list = diagram.map(|diagram| Box::new(ActiveList::new(&diagram, &mut 0)));
        changes.sweep_at = 5;
        for (x, y, state, generations) in rounds {
            let (cell, state) = (Point::new(corner + x, y), state % rule.states() as u8);
            if rule.grid().rect().contains(cell) {
                changes.set(cell, state, meter)?;
                sparse.set(cell, state, meter)?;
            }
            changes.list_few_now(meter);
            let generations = if table.contains("n_states:10") { generations } else { generations % 6 };
            prop_assert!(advance(&mut changes, generations, meter) == advance(&mut sparse, generations, meter));
        }
    }
}

#[test]
fn an_ant_is_active_only_in_its_own_cell_and_behind_the_one_ahead() {
    let diagram = rule_of(&ant([1, 3], false), "").diagram(&mut 0, Work::MAX).unwrap();
    // The ant of state 2 heads north, so it is the south neighbor of the cell ahead.
    assert_eq!(diagram.active_places(&mut 0)[..3], [0, 0, 1 << 4 | 1 << 7]);
}

#[test]
fn a_long_run_compiles_its_rule_and_lists_its_ant() {
    let (rule, budget) = (rule_of(&ant([1, 3], false), ""), Budget::new());
    let meter = &mut Meter::new(&budget);
    let start = || [(Point::new(0, 0), 2)].into_iter();
    let [(mut compiled, _), (mut plain, _)] = [(); 2].map(|()| load(&rule, start(), meter));
    compiled.compile_at = FIRST_COMPILING;
    assert!(advance(&mut compiled, 200_000, meter) == advance(&mut plain, 200_000, meter));
    assert!(
        compiled.active_list.is_some_and(|list| list.is_current) && plain.active_list.is_none()
    );
}
