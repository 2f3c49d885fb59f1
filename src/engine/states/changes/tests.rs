//! Tests the two compiled fast paths, byte shuffles and the list of active cells, against a
//! reference: [`SparseEngine`], which keeps its cells in a hash map. A short run would never
//! compile its rule, so most of these tests set up the fast path directly.
//!
//! Both paths are built from the rule's decision diagram. The first evaluates it for a whole row at
//! once, with the CPU's byte shuffle instruction. The second visits only the cells near *active*
//! ones, whose states can cause a change in themselves or in a neighbor.
//!
//! Each `&mut 0` argument is a counter of work, which the tests ignore.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::base::{Budget, Limits};
use crate::engine::states::sparse::SparseEngine;
use crate::pattern::Pattern;
use crate::testing::seeded;

/// Rule suffixes for the unbounded plane (twice as likely as the others) and for each kind of grid.
const GRIDS: [&str; 9] =
    ["", "", ":P40,35", ":T64,64", ":T70+9,34", ":K66*,35", ":C36,67", ":S45", ":T0,9"];

/// Generates the text of a random rule table, with one of several neighborhoods and symmetries.
fn tables() -> impl Strategy<Value = String> {
    // Each neighborhood's name, its number of neighbors, and a symmetry.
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
    // Each transition has the cell's own state, up to eight inputs for its neighbors, and the next
    // state. States are later reduced modulo the number of states, which always divides 60.
    let lines = vec((0..60u8, vec(0..240u8, 8), 0..60u8), 4..14);
    (select(shapes), select(vec![3, 4, 5, 20]), lines).prop_map(
        |((shape, neighbor_count, symmetry), states, lines)| {
            // Under `permute`, a decision diagram is costly to build if there are many states.
            let states = if symmetry == "permute" { states.min(4) } else { states };
            let mut text = table_header(states, shape, symmetry);
            for (own, inputs, next) in lines {
                // An input below 60 stands for one state, and any other for a variable that matches
                // every state.
                let word = |(at, &input): (usize, &u8)| match input {
                    ..60 => format!("{},", input % states),
                    _ => format!("v{at},"),
                };
                let inputs = &inputs[..neighbor_count];
                // Skip a transition that would match empty space.
                if own % states != 0
                    || inputs.iter().any(|input| *input < 60 && input % states != 0)
                {
                    let words = String::from_iter(inputs.iter().enumerate().map(word));
                    text += &format!("{},{words}{}\n", own % states, next % states);
                }
            }
            text
        },
    )
}

/// Returns the start of a table: its settings, and variables `v0` to `v7` that match any state.
fn table_header(states: u8, shape: &str, symmetry: &str) -> String {
    let all = Vec::from_iter((0..states).map(|state| state.to_string())).join(",");
    let variables = String::from_iter((0..8).map(|at| format!("var v{at}={{{all}}}\n")));
    format!(
        "@RULE T\n@TABLE\nn_states:{states}\nneighborhood:{shape}\nsymmetries:{symmetry}\n{variables}"
    )
}

/// Returns the table of an ant that makes `turns[color]` clockwise quarter turns on each of two
/// colors.
///
/// States 0 and 1 are the colors, and state `2 + 4 * color + heading` is the ant. Headings count
/// clockwise from north or, if `is_diagonal` is set, from northeast.
fn ant(turns: [u8; 2], is_diagonal: bool) -> String {
    let mut text = table_header(10, "Moore", "none");
    // The eight neighbors of a transition: `state` at `position`, counted clockwise from north, and
    // any state elsewhere.
    let inputs = |position: u8, state: u8| {
        String::from_iter(
            (0..8).map(|at| if at == position { format!("{state},") } else { format!("v{at},") }),
        )
    };
    for state in 2..10 {
        let (color_under_ant, heading) = ((state - 2) / 4, (state - 2) % 4);
        // The ant leaves its cell, and flips the color. There is no position 8, so any neighbors
        // match.
        text += &format!("{state},{}{}\n", inputs(8, 0), 1 - color_under_ant);
        // The cell ahead has the ant as its neighbor on the side opposite the heading.
        let ant_position = (2 * heading + 4 + u8::from(is_diagonal)) % 8;
        for (color, turn) in (0..).zip(turns) {
            let next = 2 + 4 * color + (heading + turn) % 4;
            text += &format!("{color},{}{next}\n", inputs(ant_position, state));
        }
    }
    text
}

/// Parses `table`, and puts it on the grid with the suffix `grid`.
fn rule_of(table: &str, grid: &str) -> Rule {
    let rule = Rule::from_text(table, &Limits::new()).unwrap();
    rule.with_grid_of(&format!("Life{grid}").parse().unwrap()).unwrap()
}

/// Loads the cells of `start` that lie on the grid into the engine under test, with compiling
/// turned off, and into the reference engine.
fn load(
    rule: &Rule,
    start: impl Iterator<Item = (Point, State)>,
    meter: &mut Meter<'_>,
) -> (ChangeEngine, SparseEngine) {
    let start = start.filter(|&(cell, _)| rule.grid().rect().contains(cell));
    let cells = Pattern::from_states(rule.clone(), start).unwrap().state_tree().unwrap();
    let mut changes = ChangeEngine::load(&cells, rule, meter).unwrap();
    changes.compile_at = Work::MAX;
    (changes, SparseEngine::load(&cells, rule, meter).unwrap())
}

/// Advances `engine`, and returns its cells.
fn advance(engine: &mut dyn Stepper, generations: u64, meter: &mut Meter<'_>) -> Arc<StateTree> {
    let mut remaining = Count::from(generations);
    while !remaining.is_zero() {
        // A step may return early once it has done `work` units of work. `odd` is the parity of the
        // generation, which rule tables ignore.
        let goal = Goal { generations: &remaining, odd: false, work: 3000 };
        let done = engine.step(&goal, meter).unwrap();
        remaining.0 -= done.0;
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
        let rule = rule_of(&table, grid);
        let budget = Budget::new();
        let meter = &mut Meter::new(&budget);
        let diagram = rule.diagram(&mut 0, 10_000_000);
        let shuffles = diagram.and_then(|mut diagram| {
            diagram.reorder(&mut 0, if reorders { 3_000_000 } else { 0 });
            // The last argument allows no work for further reordering.
            ShuffleKernel::new(diagram, isa, &mut 0, 0)
        });
        prop_assume!(shuffles.is_some());
        let states = states.into_iter().map(|state| state % rule.states() as u8);
        let (mut changes, mut sparse) = load(&rule, Rect::new(-36, -6, 40, 12)?.points().zip(states), meter);
        changes.shuffles = shuffles;
        for _ in 0..4 {
            for square in &mut changes.squares {
                square.prefers_shuffles = true;
            }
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
        let rule = rule_of(&table, grid);
        let budget = Budget::new();
        let meter = &mut Meter::new(&budget);
        let (mut changes, mut sparse) = load(&rule, std::iter::empty(), meter);
        let diagram = rule.diagram(&mut 0, 10_000_000);
        prop_assume!(diagram.is_some());
        changes.active_list = diagram.map(|diagram| Box::new(ActiveList::new(&diagram, &mut 0)));
        // The engine stores cells in squares. Make it remove the blank ones once it has five
        // squares, so that these small patterns test the removal too.
        changes.remove_blanks_at = 5;
        // Each round sets a cell near (`corner`, 0), and then runs. Four squares meet there if
        // `corner` is 0 or -32, and two if it is 16.
        for (x, y, state, generations) in rounds {
            let cell = Point::new(corner + x, y);
            let state = state % rule.states() as u8;
            if rule.grid().rect().contains(cell) {
                changes.set(cell, state, meter)?;
                sparse.set(cell, state, meter)?;
            }
            changes.force_list(meter);
            // Only the ants, which have 10 states, stay small enough for long runs.
            let generations = if table.contains("n_states:10") { generations } else { generations % 6 };
            prop_assert!(advance(&mut changes, generations, meter) == advance(&mut sparse, generations, meter));
        }
    }
}

#[test]
fn an_ant_is_active_only_in_its_own_cell_and_behind_the_one_ahead() {
    let diagram = rule_of(&ant([1, 3], false), "").diagram(&mut 0, Work::MAX).unwrap();
    // Each state has a bit for each position of the 3x3 neighborhood, in reading order, at which it
    // is active. States 0 and 1 have none. The ant of state 2 heads north, so it is active at the
    // center (position 4), and as the south neighbor (position 7) of the cell ahead.
    assert_eq!(diagram.active_positions(&mut 0)[..3], [0, 0, 1 << 4 | 1 << 7]);
}

#[test]
fn a_long_run_compiles_its_rule_and_lists_its_ant() {
    let rule = rule_of(&ant([1, 3], false), "");
    let budget = Budget::new();
    let meter = &mut Meter::new(&budget);
    let start = || [(Point::new(0, 0), 2)].into_iter();
    let (mut compiled, _) = load(&rule, start(), meter);
    let (mut plain, _) = load(&rule, start(), meter);
    compiled.compile_at = FIRST_COMPILE_WORK;
    assert!(advance(&mut compiled, 200_000, meter) == advance(&mut plain, 200_000, meter));
    assert!(
        compiled.active_list.is_some_and(|list| list.is_current) && plain.active_list.is_none()
    );
}
