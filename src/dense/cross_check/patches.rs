//! A plane or a grid as small dense boards, which exist only near its live cells.
//!
//! The plane is cut into squares. A *patch* holds the real states of one square, with a border one
//! cell wide. Only a neighbor of a live cell can be born, so a generation is:
//!
//! 1. Add an empty patch wherever a live cell has a neighbor that is in none.
//! 2. Copy into each border the cells that it stands for, across any joined edge of the grid.
//! 3. Step each patch in place. That spoils only its border.
//! 4. Drop the patches that have no live cell.
//!
//! "Live" means what it does in a pattern: under B0, different from the background.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::{Count, Error, ErrorKind, Limit, Limits, Meter, Point, Rect, Result, Work};
use crate::dense::{CELL_WORK, step_in_place_with};
use crate::pattern::Pattern;
use crate::rule::{Grid, Rule, Topology};

/// The side of a patch's square, and of its rows with their border.
const SIDE: i64 = 32;
const BORDERED: usize = SIDE as usize + 2;

type Rows = [[u8; BORDERED]; BORDERED];

/// The memory of a patch, with its entry in a map that may be half empty.
const PATCH_BYTES: u64 = (size_of::<Rows>() + 2 * size_of::<(Point, Patch)>()) as u64;

/// The cost of one pass over a patch, and of finding the patch that a cell is in.
const PATCH_WORK: Work = size_of::<Rows>() as Work * CELL_WORK;
pub(super) const LOOK_UP_WORK: Work = 30;

struct Patch {
    /// The part of the square that is on the grid. Its first cell is `rows[1][1]`.
    area: Rect,
    rows: Box<Rows>,
}

impl Patch {
    /// The column and the row of a cell of the area.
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

pub(super) struct Patches {
    /// By the top-left cells of their squares.
    patches: BTreeMap<Point, Patch>,
    /// The pattern's rule, on a grid the size of one patch's rows.
    rule: Rule,
    /// The pattern's grid.
    grid: Grid,
    generation: Count,
    /// The state of empty space, and so of every cell that is in no patch or beyond a wall.
    background: u8,
    region: Rect,
    /// How many of the region's cells the patches hold, which is what the limit bounds.
    cells_held: u64,
    limits: Limits,
}

impl Patches {
    /// Holds the cells of `pattern` that are in `region`.
    pub(super) fn new(
        pattern: &Pattern,
        region: Rect,
        limits: &Limits,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let rule = pattern.rule();
        let mut patches = Self {
            patches: BTreeMap::new(),
            rule: rule.with_grid(Grid::new(Topology::Plane, BORDERED as u32, BORDERED as u32)?)?,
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

    /// Advances by one generation, and keeps only the patches that meet `wanted`.
    pub(super) fn step(&mut self, wanted: Rect, meter: &mut Meter<'_>) -> Result<()> {
        for corner in self.squares_in_reach(meter)? {
            self.find_or_add(corner, meter)?;
        }
        for corner in Vec::from_iter(self.patches.keys().copied()) {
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

    /// The corners of the squares that hold a neighbor of a live cell at the edge of a patch.
    fn squares_in_reach(&self, meter: &mut Meter<'_>) -> Result<BTreeSet<Point>> {
        let mut corners = BTreeSet::new();
        for patch in self.patches.values() {
            meter.spend(PATCH_WORK)?;
            for cell in patch.cells_in_state(self.live_state()) {
                let near = Rect::from(cell).grown(1);
                if (near.width(), near.height()) != (3, 3) {
                    let cause =
                        "the dense board cannot follow cells to the end of the range of i64";
                    return Err(Error::new(ErrorKind::OutOfRange, cause));
                }
                if !patch.area.contains_rect(near) {
                    let outside = near.points().filter(|near| !patch.area.contains(near));
                    corners
                        .extend(outside.filter_map(|near| self.grid.resolve(near)).map(corner_of));
                }
            }
        }
        Ok(corners)
    }

    fn find_or_add(&mut self, corner: Point, meter: &mut Meter<'_>) -> Result<&mut Patch> {
        let bytes = self.memory() + PATCH_BYTES;
        Ok(match self.patches.entry(corner) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let last = (corner.x + (SIDE - 1), corner.y + (SIDE - 1));
                let area = Rect::from_corners(corner, last).intersection(self.grid.rect());
                let area = area.expect("a square is added only for a cell of the grid");
                self.cells_held += overlap(area, self.region);
                self.limits.check(Limit::Cells, self.cells_held)?;
                meter.need_room_for(bytes)?;
                meter.spend(PATCH_WORK)?;
                entry
                    .insert(Patch { area, rows: Box::new([[self.background; BORDERED]; BORDERED]) })
            }
        })
    }

    fn fill_border(&mut self, corner: Point) {
        let area = self.patches[&corner].area;
        // The border's columns and rows, counted from the area's first cell.
        let (right, bottom) = (area.width() as i64, area.height() as i64);
        let across = [-1, bottom].into_iter().flat_map(|y| (-1..=right).map(move |x| (x, y)));
        let down = [-1, right].into_iter().flat_map(|x| (0..bottom).map(move |y| (x, y)));
        let border = {
            let mut is_live = self.look_up();
            Vec::from_iter(across.chain(down).map(|(x, y)| {
                let cell = Point::new(area.left(), area.top()).checked_add(x, y);
                (x, y, cell.and_then(|cell| self.grid.resolve(cell)).is_some_and(&mut is_live))
            }))
        };
        let patch = self.patches.get_mut(&corner).expect("the patch was just read");
        for (x, y, is_live) in border {
            patch.rows[(y + 1) as usize][(x + 1) as usize] = self.background ^ u8::from(is_live);
        }
    }

    fn live_state(&self) -> u8 {
        1 - self.background
    }

    /// A function that tells whether a cell is live. It remembers the last square, since one cell
    /// is usually asked for after another beside it.
    pub(super) fn look_up(&self) -> impl FnMut(Point) -> bool {
        let (mut last_corner, mut patch) = (None, None);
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

    /// The live cells, in no useful order.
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

/// The top-left cell of the square that `cell` is in.
fn corner_of(cell: Point) -> Point {
    Point::new(cell.x - cell.x.rem_euclid(SIDE), cell.y - cell.y.rem_euclid(SIDE))
}

/// How many cells of a patch's `area` are in `region`.
fn overlap(area: Rect, region: Rect) -> u64 {
    area.intersection(region).map_or(0, |both| (both.width() * both.height()) as u64)
}
