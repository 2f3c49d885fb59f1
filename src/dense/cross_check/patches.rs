//! The reference cells that a cross-check compares an engine with. They cover a plane or a grid,
//! and are stored as small dense boards that exist only near live cells.
//!
//! The plane is cut into squares. A *patch* holds the states of one square, with a border one cell
//! wide. Only a neighbor of a live cell can be born, so a generation has these steps:
//!
//! 1. Add an empty patch wherever a live cell has a neighbor that is not in any patch.
//! 2. Fill each patch's border from the neighboring patches, following any joined edges of the
//!    grid.
//! 3. Step each patch in place. Only the border gets wrong results, and step 2 refills it.
//! 4. Remove the patches that have no live cell.
//!
//! As in a pattern, a *live* cell here is one that differs from the *background*, the state of
//! empty space. That state can be 1 under a rule with B0 (birth with no live neighbors). A patch
//! stores actual states, so a live cell is then stored as 0.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::{Count, Error, ErrorKind, Limit, Limits, Meter, Point, Rect, Result, Work};
use crate::dense::{CELL_WORK, step_in_place_with};
use crate::pattern::Pattern;
use crate::rule::{Grid, Rule, Topology};

/// The width and height of a patch's square in cells.
const SIDE: i64 = 32;

/// The width and height of a patch, including its border.
const SIDE_WITH_BORDER: usize = SIDE as usize + 2;

type PatchRows = [[u8; SIDE_WITH_BORDER]; SIDE_WITH_BORDER];

/// The memory that a patch takes, including its entry in a map that may be half empty.
const PATCH_BYTES: u64 = (size_of::<PatchRows>() + 2 * size_of::<(Point, DensePatch)>()) as u64;

/// The work of one pass over a patch.
const PATCH_WORK: Work = size_of::<PatchRows>() as Work * CELL_WORK;

/// The work of finding the patch that holds a cell.
pub(super) const LOOK_UP_WORK: Work = 30;

/// The states of one square and its border.
struct DensePatch {
    /// The part of the square that is on the grid. Its top-left cell is `rows[1][1]`.
    area: Rect,
    rows: Box<PatchRows>,
}

impl DensePatch {
    /// Returns the column and row in `rows` of `cell`, which must be in `area`.
    fn index(&self, cell: Point) -> [usize; 2] {
        [cell.x - self.area.left(), cell.y - self.area.top()].map(|offset| (offset + 1) as usize)
    }

    fn state(&self, cell: Point) -> u8 {
        let [x, y] = self.index(cell);
        self.rows[y][x]
    }

    fn set(&mut self, cell: Point, state: u8) {
        let [x, y] = self.index(cell);
        self.rows[y][x] = state;
    }

    fn cells_in_state(&self, state: u8) -> impl Iterator<Item = Point> {
        let area = self.area;
        (area.top()..=area.bottom()).zip(&self.rows[1..]).flat_map(move |(y, row)| {
            memchr::memchr_iter(state, &row[1..=area.width() as usize])
                .map(move |x| Point::new(area.left() + x as i64, y))
        })
    }
}

/// A whole pattern, stored as patches.
pub(super) struct DensePatches {
    /// The patches, keyed by the top-left cells of their squares.
    patches: BTreeMap<Point, DensePatch>,
    /// The pattern's rule, on a grid the size of one patch's rows.
    rule: Rule,
    /// The pattern's grid.
    grid: Grid,
    generation: Count,
    /// The state of empty space, and so of every cell that is outside all patches, or beyond a grid
    /// edge that is not joined.
    background: u8,
    /// The region that the check covers. Only its cells are loaded, but the pattern may then grow
    /// beyond it.
    region: Rect,
    /// The number of cells of `region` that the patches cover. [`Limit::Cells`] bounds this number.
    cells_held: u64,
    limits: Limits,
}

impl DensePatches {
    /// Loads the cells of `pattern` that are in `region`.
    pub(super) fn new(
        pattern: &Pattern,
        region: Rect,
        limits: &Limits,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let rule = pattern.rule();
        let mut patches = Self {
            patches: BTreeMap::new(),
            rule: rule.with_grid(Grid::new(
                Topology::Plane,
                SIDE_WITH_BORDER as u32,
                SIDE_WITH_BORDER as u32,
            )?)?,
            grid: *rule.grid(),
            generation: pattern.generation(),
            background: rule.has_live_background(pattern.generation()).into(),
            region,
            cells_held: 0,
            limits: limits.clone(),
        };
        let live = patches.live_state();
        for cell in pattern.cells_in(region) {
            meter.spend(LOOK_UP_WORK)?;
            patches.find_or_add(corner_of(cell), meter)?.set(cell, live);
        }
        Ok(patches)
    }

    /// Advances by one generation, and keeps only the patches that overlap `wanted`.
    pub(super) fn step(&mut self, wanted: Rect, meter: &mut Meter<'_>) -> Result<()> {
        for corner in self.squares_with_possible_births(meter)? {
            self.find_or_add(corner, meter)?;
        }
        for corner in Vec::from_iter(self.patches.keys().copied()) {
            // Each cell along the four sides takes one look-up.
            meter.spend(4 * SIDE as Work * LOOK_UP_WORK)?;
            self.fill_border(corner);
        }
        for patch in self.patches.values_mut() {
            meter.spend(PATCH_WORK)?;
            step_in_place_with(&mut *patch.rows, self.rule.clone())?;
        }
        self.generation += 1;
        self.background = self.rule.has_live_background(self.generation.clone()).into();

        let live = self.live_state();
        self.patches.retain(|_, patch| {
            patch.area.intersection(wanted).is_some() && patch.cells_in_state(live).next().is_some()
        });
        self.cells_held = self.patches.values().map(|patch| overlap(patch.area, self.region)).sum();
        Ok(())
    }

    /// Finds each neighbor of a live cell that lies outside that cell's patch, and returns the
    /// top-left cells of the squares that hold those neighbors. A cell may be born in any of them.
    fn squares_with_possible_births(&self, meter: &mut Meter<'_>) -> Result<BTreeSet<Point>> {
        let mut corners = BTreeSet::new();
        for patch in self.patches.values() {
            meter.spend(PATCH_WORK)?;
            for cell in patch.cells_in_state(self.live_state()) {
                let neighborhood = Rect::from(cell).grown(1);
                // `grown` stops at the limits of `i64`.
                if (neighborhood.width(), neighborhood.height()) != (3, 3) {
                    let cause = "the dense board cannot simulate cells so near the end of the \
                                 range of i64";
                    return Err(Error::new(ErrorKind::OutOfRange, cause));
                }
                if !patch.area.contains_rect(neighborhood) {
                    let outside =
                        neighborhood.points().filter(|neighbor| !patch.area.contains(neighbor));
                    corners.extend(
                        outside.filter_map(|neighbor| self.grid.resolve(neighbor)).map(corner_of),
                    );
                }
            }
        }
        Ok(corners)
    }

    /// Returns the patch whose square starts at `corner`, after adding an empty one if there is
    /// none.
    fn find_or_add(&mut self, corner: Point, meter: &mut Meter<'_>) -> Result<&mut DensePatch> {
        let bytes = self.memory() + PATCH_BYTES;
        Ok(match self.patches.entry(corner) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let last = (corner.x + (SIDE - 1), corner.y + (SIDE - 1));
                let area = Rect::from_corners(corner, last).intersection(self.grid.rect());
                let area = area.expect("a square is added only for a cell of the grid");
                self.cells_held += overlap(area, self.region);
                self.limits.check(Limit::Cells, self.cells_held)?;
                meter.require_memory(bytes)?;
                meter.spend(PATCH_WORK)?;
                entry.insert(DensePatch {
                    area,
                    rows: Box::new([[self.background; SIDE_WITH_BORDER]; SIDE_WITH_BORDER]),
                })
            }
        })
    }

    /// Copies the surrounding cells into the border of the patch whose square starts at `corner`.
    fn fill_border(&mut self, corner: Point) {
        let area = self.patches[&corner].area;
        // The border's right column and bottom row, counted from the area's top-left cell.
        let (right, bottom) = (area.width() as i64, area.height() as i64);
        let top_and_bottom =
            [-1, bottom].into_iter().flat_map(|y| (-1..=right).map(move |x| (x, y)));
        let sides = [-1, right].into_iter().flat_map(|x| (0..bottom).map(move |y| (x, y)));
        let border = {
            let mut is_live = self.live_cell_test();
            Vec::from_iter(top_and_bottom.chain(sides).map(|(x, y)| {
                let cell = Point::new(area.left(), area.top()).checked_add(x, y);
                (x, y, cell.and_then(|cell| self.grid.resolve(cell)).is_some_and(&mut is_live))
            }))
        };
        let patch = self.patches.get_mut(&corner).expect("the patch was just read");
        for (x, y, is_live) in border {
            patch.rows[(y + 1) as usize][(x + 1) as usize] = self.background ^ u8::from(is_live);
        }
    }

    /// Returns the stored state of a live cell, which is the opposite of the background.
    fn live_state(&self) -> u8 {
        1 - self.background
    }

    /// Returns a function that tests whether a cell is live. The function caches the last patch
    /// that it found, since consecutive queries are usually for adjacent cells.
    pub(super) fn live_cell_test(&self) -> impl FnMut(Point) -> bool {
        let mut last_corner = None;
        let mut patch = None;
        move |cell| {
            let corner = corner_of(cell);
            if last_corner.replace(corner) != Some(corner) {
                patch = self.patches.get(&corner);
            }
            patch.is_some_and(|patch| {
                patch.area.contains(cell) && patch.state(cell) != self.background
            })
        }
    }

    /// Returns the live cells, in no particular order.
    pub(super) fn cells(&self) -> impl Iterator<Item = Point> {
        self.patches.values().flat_map(|patch| patch.cells_in_state(self.live_state()))
    }

    pub(super) fn generation(&self) -> Count {
        self.generation.clone()
    }

    pub(super) fn memory(&self) -> u64 {
        self.patches.len() as u64 * PATCH_BYTES
    }
}

/// Returns the top-left cell of the square that holds `cell`.
fn corner_of(cell: Point) -> Point {
    Point::new(cell.x - cell.x.rem_euclid(SIDE), cell.y - cell.y.rem_euclid(SIDE))
}

/// Returns the number of cells of a patch's `area` that are in `region`.
fn overlap(area: Rect, region: Rect) -> u64 {
    area.intersection(region).map_or(0, |both| (both.width() * both.height()) as u64)
}
