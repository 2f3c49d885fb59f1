//! What must be true of the tiles between steps, and the tests that drive them through it.

use proptest::prelude::*;

use super::share::Share;
use super::tile::{ALL_BANDS, BANDS, CORE, Tile, VOID};
use super::visit::{Findings, StepInputs, Visits};
use super::{Threads, Tiles};
use crate::base::{AROUND, Budget, Limits, Meter, Point, Rect, ones};
use crate::engine::{Goal, Stepper};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::testing::{patterns, seeded};

impl Tiles {
    /// Names the first thing that is wrong. `odd` is the parity of the present generation.
    fn validate(&self, odd: bool) -> Result<(), &'static str> {
        let require = |holds: bool, otherwise| if holds { Ok(()) } else { Err(otherwise) };
        let atlas = &self.atlas;
        for tiles in atlas.past.iter().chain([&atlas.now]) {
            require(tiles[VOID as usize] == Tile::default(), "the void has cells")?;
            require(tiles.iter().all(|tile| tile.columns() & !CORE == 0), "a margin has cells")?;
        }
        let counted: u64 = atlas.now.iter().map(|tile| u64::from(tile.population())).sum();
        require(counted == atlas.now.population(), "the population is miscounted")?;
        for id in atlas.ids() {
            let (place, around) = (atlas.places[id as usize], atlas.links[id as usize].around);
            let neighbors = (0..AROUND.len()).map(|direction| atlas.find(place.towards(direction)));
            require(neighbors.eq(around), "a link leads to the wrong tile")?;
            let cells = atlas.bounds_of(id);
            require(atlas.now.has_cells(id) == cells.is_some(), "a tile is miscounted")?;
            let Some(cells) = cells else { continue };
            require(atlas.grid.rect().contains_rect(cells), "a cell is off the grid")?;
            let holds_cells =
                |bounds: Option<Rect>| bounds.is_some_and(|it| it.contains_rect(cells));
            require(
                self.escaped.tile_bounds().is_none_or(holds_cells),
                "a ship could be hit unseen",
            )?;
        }
        require(self.sleepers_are_right(odd), "a tile sleeps that would change")
    }

    /// Whether visiting the bands that the next step will pass over gives their oldest cells back.
    fn sleepers_are_right(&self, odd: bool) -> bool {
        if self.sleepless_steps > 0 {
            return true;
        }
        let (atlas, mut waking) = (&self.atlas, self.awake.clone());
        waking.cover(atlas.len());
        for &(id, directions) in &self.unlinked {
            let around = atlas.links[id as usize].around;
            ones(directions.into())
                .for_each(|direction| waking.wake(around[direction as usize], ALL_BANDS));
        }
        // Until an edge is mapped, it is not known who sees across it.
        let is_known = |id: &u32| {
            let is_at_edge = atlas.links[*id as usize].edge != 0;
            !atlas.unmapped_edges.contains(id) && (!is_at_edge || self.edited.is_empty())
        };
        self.edited.iter().chain(&atlas.past[0].edited).for_each(|&id| waking.wake(id, ALL_BANDS));
        let awake = &Vec::from_iter(atlas.ids().filter(is_known).map(|id| (id, ALL_BANDS)));
        let (mut next, mut findings) = (atlas.past[0].to_vec(), Findings::default());
        findings.woken.cover(atlas.len());
        let inputs = &StepInputs::reading(atlas, &self.program, self.stride, odd);
        let mut all = Share::new(awake, &mut next);
        let take = &mut |tiles| all.take_first(tiles);
        self.isa.run(Visits { inputs, take, findings: &mut findings });
        atlas.ids().all(|id| {
            let (new, old) = (&next[id as usize].0, &atlas.past[0][id as usize].0);
            (0..BANDS).all(|band| waking.bands_of(id) >> band & 1 == 1 || new[band] == old[band])
        })
    }
}

/// Advances in calls of some generations, flips a cell after some of them, and validates after
/// every step.
fn drive(start: &Pattern, calls: &[(u64, Option<(i64, i64)>)]) -> Result<Tiles, TestCaseError> {
    drive_with_phases(start, calls, 2)
}

/// The same, with at least so many phases at the start of each call.
fn drive_with_phases(
    start: &Pattern,
    calls: &[(u64, Option<(i64, i64)>)],
    phases: usize,
) -> Result<Tiles, TestCaseError> {
    let budget = Budget::new();
    let meter = &mut Meter::new(&budget);
    let mut tiles = Tiles::load(start, &Limits::new(), &Threads::default(), meter)?;
    let mut odd = start.generation().is_odd();
    for &(mut left, edit) in calls {
        if phases > tiles.atlas.phases() {
            tiles.lengthen_ring(phases);
        }
        while left > 0 {
            let done = tiles.step(&Goal { generations: &left.into(), odd, work: 0 }, meter)?;
            (left, odd) = (left - done.saturating_u64(), odd ^ done.is_odd());
            prop_assert_eq!(tiles.validate(odd), Ok(()));
        }
        if let Some(cell) =
            edit.map(Point::from).filter(|&cell| tiles.atlas.grid.rect().contains(cell))
        {
            tiles.set(cell, 1 - tiles.state(cell), meter)?;
            prop_assert_eq!(tiles.validate(odd), Ok(()));
        }
    }
    Ok(tiles)
}

fn calls(longest: u64) -> impl Strategy<Value = Vec<(u64, Option<(i64, i64)>)>> {
    prop::collection::vec((1..longest, prop::option::of((-60..60i64, -60..60i64))), 1..6)
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn tiles_stay_valid_under_any_rule_on_any_grid(start in patterns(), calls in calls(50)) {
        drive(&start, &calls)?;
    }

    #[test]
    fn tiles_stay_valid_as_ash_sleeps_and_ships_escape(seed: u64, calls in calls(1500)) {
        drive(&Pattern::soup(Rule::LIFE, Rect::new(-16, -16, 32, 32)?, 0.5, seed)?, &calls)?;
    }

    #[test]
    fn a_longer_ring_changes_no_cell(seed: u64, calls in calls(200), half_ring in 2..8usize) {
        let soup = Pattern::soup(Rule::LIFE, Rect::new(-16, -16, 32, 32)?, 0.5, seed)?;
        // Whole strides, or else the ring would be cut back at once.
        let calls = Vec::from_iter(calls.into_iter().map(|(steps, edit)| (4 * steps, edit)));
        let [short, long] = [2, 2 * half_ring].map(|ring| drive_with_phases(&soup, &calls, ring));
        let budget = Budget::new();
        let cells = |tiles: Tiles| tiles.to_tree(None, &Meter::new(&budget));
        prop_assert!(cells(short?)?.occupied() == cells(long?)?.occupied());
    }
}

/// Copies of an oscillator in a square, out of line with the tiles.
fn field_of(oscillator: &str) -> Pattern {
    let oscillator: Pattern = oscillator.parse().unwrap();
    let cells = Vec::from_iter(oscillator.cells().unwrap());
    let corners = Rect::new(0, 0, 8, 8).unwrap().points();
    let copies =
        corners.flat_map(|at| cells.iter().map(move |it| (it.x + 31 * at.x, it.y + 31 * at.y)));
    Pattern::from_cells(Rule::LIFE, copies).unwrap()
}

const PULSAR: &str = "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$\
    o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!";
const PENTADECATHLON: &str = "2bo4bo$2ob4ob2o$2bo4bo!";
const OCTAGON: &str = "3b2o$2bo2bo$bo4bo$o6bo$o6bo$bo4bo$2bo2bo$3b2o!";

#[test]
fn oscillators_of_periods_3_5_and_15_fall_asleep() {
    for oscillator in [PULSAR, OCTAGON, PENTADECATHLON] {
        let (field, budget) = (field_of(oscillator), Budget::new());
        let tiles = drive(&field, &[(6000, None)]).unwrap();
        assert!(tiles.visiting.is_empty(), "{oscillator}");
        assert!(tiles.to_tree(None, &Meter::new(&budget)).unwrap().occupied() == &**field.tree());
    }
}

#[test]
fn a_ring_is_cut_back_when_memory_is_short() {
    let mut tiles = drive(&field_of(PENTADECATHLON), &[(6000, None)]).unwrap();
    assert_eq!(tiles.atlas.phases(), 30);
    let budget = Budget::new().memory(2 * tiles.room_with(0));
    tiles.set(Point::new(9000, 0), 1, &Meter::new(&budget)).unwrap();
    assert_eq!((tiles.atlas.phases(), tiles.validate(false)), (2, Ok(())));
}

#[test]
fn validation_notices_a_tile_that_should_be_awake() {
    let glider = "bo$2bo$3o!".parse().unwrap();
    let mut tiles = drive(&glider, &[(80, None)]).unwrap();
    tiles.unlinked.clear();
    tiles.atlas.ids().for_each(|id| _ = tiles.awake.alarm().take(id));
    assert_eq!(tiles.validate(false), Err("a tile sleeps that would change"));
}
