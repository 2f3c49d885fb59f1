//! Checks the invariants that the tile engine must keep between passes, and tests that it keeps
//! them.
//!
//! The [parent module](super) explains passes, margins, bands, sleeping and the ring of buffers.

use proptest::prelude::*;

use super::chunk::TileChunk;
use super::tile::{ALL_BANDS, BANDS, NO_TILE, TILE_COLUMNS, TileCells};
use super::visit::{PassInputs, VisitOutput, VisitTiles};
use super::{Threads, Tiles};
use crate::base::{Budget, Limits, Meter, OFFSETS_3X3, Point, Rect, set_bit_indexes};
use crate::engine::{Goal, Stepper};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::testing::{patterns, seeded};

impl Tiles {
    /// Returns a description of the first broken invariant, if any. `odd` is whether the current
    /// generation is odd.
    fn validate(&self, odd: bool) -> Result<(), &'static str> {
        let require = |holds: bool, otherwise| if holds { Ok(()) } else { Err(otherwise) };
        let tile_map = &self.tile_map;
        for buffer in tile_map.past.iter().chain([&tile_map.current]) {
            require(
                buffer[NO_TILE as usize] == TileCells::default(),
                "the placeholder tile has cells",
            )?;
            require(
                buffer.iter().all(|tile| tile.columns() & !TILE_COLUMNS == 0),
                "a margin has cells",
            )?;
        }
        let counted: u64 = tile_map.current.iter().map(|tile| u64::from(tile.population())).sum();
        require(counted == tile_map.current.population(), "the population is miscounted")?;
        for id in tile_map.ids() {
            let position = tile_map.positions[id as usize];
            let around = tile_map.links[id as usize].around;
            let neighbors =
                (0..OFFSETS_3X3.len()).map(|direction| tile_map.find(position.neighbor(direction)));
            require(neighbors.eq(around), "a link leads to the wrong tile")?;
            let live_box = tile_map.bounds_of(id);
            require(tile_map.current.has_cells(id) == live_box.is_some(), "a tile is miscounted")?;
            let Some(live_box) = live_box else { continue };
            require(tile_map.grid.rect().contains_rect(live_box), "a cell is off the grid")?;
            // While there are escaped ships, the engine keeps *tile bounds*: a box around the cells
            // that remain in the tiles. The outer `Option` is `None` if there are no such ships,
            // and the inner one if the tiles are empty.
            let holds_cells =
                |bounds: Option<Rect>| bounds.is_some_and(|bounds| bounds.contains_rect(live_box));
            require(
                self.escaped.tile_bounds().is_none_or(holds_cells),
                "a cell is outside the tile bounds",
            )?;
        }
        require(self.sleeping_bands_are_correct(odd), "a tile sleeps that would change")
    }

    /// Returns whether every band that the next pass will skip is safe to skip: visiting it would
    /// give the cells that the oldest buffer already holds.
    fn sleeping_bands_are_correct(&self, odd: bool) -> bool {
        // A full pass visits every band, so it skips nothing.
        if self.full_passes_left > 0 {
            return true;
        }
        let tile_map = &self.tile_map;
        // Find the bands that the next pass will visit. `past[0]` is the oldest buffer.
        let mut waking = self.awake.clone();
        waking.resize_for(tile_map.len());
        for &(id, directions) in &self.neighbor_requests {
            let around = tile_map.links[id as usize].around;
            for direction in set_bit_indexes(directions.into()) {
                waking.wake(around[direction as usize], ALL_BANDS);
            }
        }
        for &id in self.edited.iter().chain(&tile_map.past[0].edited) {
            waking.wake(id, ALL_BANDS);
        }
        // Leave out the tiles at a bounded grid's edge that cannot be checked yet: those whose
        // `GridEdge` is not built, and all of them while there are edits, which have not yet woken
        // the tiles across the edge (on a torus, those at the opposite side).
        let can_be_checked = |id: &u32| {
            let is_at_edge = tile_map.links[*id as usize].edge_index().is_some();
            !tile_map.pending_edges.contains(id) && (!is_at_edge || self.edited.is_empty())
        };
        // Visit every band of the other tiles, into a copy of the oldest buffer.
        let to_visit =
            &Vec::from_iter(tile_map.ids().filter(can_be_checked).map(|id| (id, ALL_BANDS)));
        let mut next = tile_map.past[0].to_vec();
        let mut output = VisitOutput::default();
        output.woken.resize_for(tile_map.len());
        let inputs = &PassInputs::read_only(tile_map, &self.program, self.stride, odd);
        let mut all_tiles = TileChunk::new(to_visit, &mut next);
        let next_chunk = &mut |count| all_tiles.take_first(count);
        self.isa.run(VisitTiles { inputs, next_chunk, output: &mut output });
        tile_map.ids().all(|id| {
            let TileCells(new) = &next[id as usize];
            let TileCells(old) = &tile_map.past[0][id as usize];
            let will_wake = |band: usize| waking.bands_of(id) >> band & 1 == 1;
            (0..BANDS).all(|band| will_wake(band) || new[band] == old[band])
        })
    }
}

/// One *call* to the engine: the generations to advance by, and a cell to flip afterward, if any.
type AdvanceAndEdit = (u64, Option<(i64, i64)>);

/// Loads `start`, makes each of `calls`, and validates the engine after every pass and every edit.
fn run_and_validate(start: &Pattern, calls: &[AdvanceAndEdit]) -> Result<Tiles, TestCaseError> {
    run_with_ring_length(start, calls, 2)
}

/// Works like [`run_and_validate`], but lengthens the ring to `ring_length` buffers before each
/// call. The shortest ring has 2.
fn run_with_ring_length(
    start: &Pattern,
    calls: &[AdvanceAndEdit],
    ring_length: usize,
) -> Result<Tiles, TestCaseError> {
    let budget = Budget::new();
    let meter = &mut Meter::new(&budget);
    let mut tiles = Tiles::load(start, &Limits::new(), &Threads::default(), meter)?;
    let mut odd = start.generation().is_odd();
    for &(mut remaining, edit) in calls {
        if ring_length > tiles.tile_map.ring_length() {
            tiles.lengthen_ring(ring_length);
        }
        while remaining > 0 {
            // A work limit of 0 makes the engine return after each pass.
            let done = tiles.step(&Goal { generations: &remaining.into(), odd, work: 0 }, meter)?;
            remaining -= done.saturating_u64();
            odd ^= done.is_odd();
            prop_assert_eq!(tiles.validate(odd), Ok(()));
        }
        if let Some(cell) =
            edit.map(Point::from).filter(|&cell| tiles.tile_map.grid.rect().contains(cell))
        {
            tiles.set(cell, 1 - tiles.state(cell), meter)?;
            prop_assert_eq!(tiles.validate(odd), Ok(()));
        }
    }
    Ok(tiles)
}

/// Generates one to five calls, each of fewer than `longest` generations.
fn calls(longest: u64) -> impl Strategy<Value = Vec<AdvanceAndEdit>> {
    prop::collection::vec((1..longest, prop::option::of((-60..60i64, -60..60i64))), 1..6)
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn tiles_stay_valid_under_any_rule_on_any_grid(start in patterns(), calls in calls(50)) {
        run_and_validate(&start, &calls)?;
    }

    #[test]
    fn tiles_stay_valid_as_ash_sleeps_and_ships_escape(seed: u64, calls in calls(1500)) {
        run_and_validate(&Pattern::soup(Rule::LIFE, Rect::new(-16, -16, 32, 32)?, 0.5, seed)?, &calls)?;
    }

    #[test]
    fn a_longer_ring_changes_no_cell(seed: u64, calls in calls(200), half_ring in 2..8usize) {
        let soup = Pattern::soup(Rule::LIFE, Rect::new(-16, -16, 32, 32)?, 0.5, seed)?;
        // Advance by whole passes of 4 generations, because a pass of another length would shorten
        // the ring at once.
        let calls = Vec::from_iter(calls.into_iter().map(|(passes, edit)| (4 * passes, edit)));
        let [short, long] = [2, 2 * half_ring].map(|ring| run_with_ring_length(&soup, &calls, ring));
        let budget = Budget::new();
        let cells = |tiles: Tiles| tiles.to_tree(None, &Meter::new(&budget));
        prop_assert!(cells(short?)?.occupied() == cells(long?)?.occupied());
    }
}

/// Returns 8x8 copies of an oscillator, spaced so that they do not line up with the tiles.
fn field_of(oscillator: &str) -> Pattern {
    let oscillator: Pattern = oscillator.parse().unwrap();
    let cells = Vec::from_iter(oscillator.cells().unwrap());
    let slots = Rect::new(0, 0, 8, 8).unwrap().points();
    let copies = slots.flat_map(|slot| {
        cells.iter().map(move |cell| (cell.x + 31 * slot.x, cell.y + 31 * slot.y))
    });
    Pattern::from_cells(Rule::LIFE, copies).unwrap()
}

const PULSAR: &str = "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$\
    o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!";
const PENTADECATHLON: &str = "2bo4bo$2ob4ob2o$2bo4bo!";
const OCTAGON: &str = "3b2o$2bo2bo$bo4bo$o6bo$o6bo$bo4bo$2bo2bo$3b2o!";

#[test]
fn oscillators_of_periods_3_5_and_15_fall_asleep() {
    for oscillator in [PULSAR, OCTAGON, PENTADECATHLON] {
        let field = field_of(oscillator);
        let budget = Budget::new();
        let tiles = run_and_validate(&field, &[(6000, None)]).unwrap();
        assert!(tiles.visiting.is_empty(), "{oscillator}");
        assert!(tiles.to_tree(None, &Meter::new(&budget)).unwrap().occupied() == &**field.tree());
    }
}

#[test]
fn a_ring_is_cut_back_when_memory_is_short() {
    let mut tiles = run_and_validate(&field_of(PENTADECATHLON), &[(6000, None)]).unwrap();
    // The period is 15 passes, and a ring's length must be even.
    assert_eq!(tiles.tile_map.ring_length(), 30);
    // This cap has room for the shortest ring, but not for a long one. Setting a distant cell adds
    // a tile, which makes the engine check its memory.
    let budget = Budget::new().memory(2 * tiles.memory_with_new_tiles(0));
    tiles.set(Point::new(9000, 0), 1, &Meter::new(&budget)).unwrap();
    assert_eq!((tiles.tile_map.ring_length(), tiles.validate(false)), (2, Ok(())));
}

#[test]
fn validation_notices_a_tile_that_should_be_awake() {
    let glider = "bo$2bo$3o!".parse().unwrap();
    let mut tiles = run_and_validate(&glider, &[(80, None)]).unwrap();
    // Put every tile to sleep, although the glider is still moving.
    tiles.neighbor_requests.clear();
    for id in tiles.tile_map.ids() {
        tiles.awake.waker().take(id);
    }
    assert_eq!(tiles.validate(false), Err("a tile sleeps that would change"));
}
