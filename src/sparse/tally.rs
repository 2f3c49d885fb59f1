//! What each cell near a live one sees.

use super::room::Room;
use crate::base::{HashMap, Point, Result, Work, out_of_memory};
use crate::rule::Neighborhood;

/// The cells along a patch.
const SIDE: usize = 8;

/// The patches along a square, all of which can be found again without a look-up.
const RECENT: usize = 8;

/// The cost of finding a patch, and of the entries that then need no look-up.
const PATCH_WORK: Work = 150;

/// A cell's x and y, which may be just past the range of `i64`.
pub(super) type WidePoint = (i128, i128);

/// A patch's x and y, counted in patches.
type PatchPlace = (i64, i64);

/// A map from cells to their [`Neighborhood`]s, whose bits both count the neighbors and place
/// them, so that one pass serves every rule.
///
/// It is kept in square patches, so that cells which are near one another share their look-ups.
#[derive(Default)]
pub(super) struct Tally {
    patches: Vec<Patch>,
    index: HashMap<PatchPlace, usize>,
    /// The patches last used, by the low bits of their places.
    recent: [[Option<(PatchPlace, usize)>; RECENT]; RECENT],
}

struct Patch {
    place: PatchPlace,
    rows: [[Neighborhood; SIDE]; SIDE],
}

/// The neighborhoods of a cell and of the eight around it.
pub(super) struct Around<'a> {
    patches: &'a mut [Patch],
    /// The patches of the north-west, north-east, south-west and south-east cells.
    corners: [[usize; 2]; 2],
    /// The north-west cell's column and row in its patch.
    first: (usize, usize),
}

impl Around<'_> {
    /// The neighborhood so far of the cell that is `dx` to the right of the middle and `dy` below it.
    #[inline(always)]
    pub(super) fn at(&mut self, dx: i64, dy: i64) -> &mut Neighborhood {
        let (x, y) = (self.first.0 + (dx + 1) as usize, self.first.1 + (dy + 1) as usize);
        &mut self.patches[self.corners[y / SIDE][x / SIDE]].rows[y % SIDE][x % SIDE]
    }
}

/// The patches of the lines before and after `line`, and where the one before is in its patch.
#[inline]
fn locate(line: i64) -> ([i64; 2], usize) {
    let (patch, within) = (line >> SIDE.ilog2(), line as usize % SIDE);
    (
        [patch - i64::from(within == 0), patch + i64::from(within == SIDE - 1)],
        (within + SIDE - 1) % SIDE,
    )
}

impl Tally {
    #[inline(always)]
    pub(super) fn around(&mut self, cell: Point, room: &mut Room) -> Result<Around<'_>> {
        let (([west, east], column), ([north, south], row)) = (locate(cell.x), locate(cell.y));
        let corners = [
            [self.patch((west, north), room)?, self.patch((east, north), room)?],
            [self.patch((west, south), room)?, self.patch((east, south), room)?],
        ];
        Ok(Around { patches: &mut self.patches, corners, first: (column, row) })
    }

    #[inline(always)]
    fn patch(&mut self, place: PatchPlace, room: &mut Room) -> Result<usize> {
        match *self.recent_at(place) {
            Some((recent, patch)) if recent == place => Ok(patch),
            _ => self.find_or_add(place, room),
        }
    }

    #[inline]
    fn recent_at(&mut self, (x, y): PatchPlace) -> &mut Option<(PatchPlace, usize)> {
        &mut self.recent[y as usize % RECENT][x as usize % RECENT]
    }

    #[inline(never)]
    fn find_or_add(&mut self, place: PatchPlace, room: &mut Room) -> Result<usize> {
        room.spend(PATCH_WORK)?;
        let patch = match self.index.get(&place) {
            Some(&patch) => patch,
            None => self.add(place, room)?,
        };
        *self.recent_at(place) = Some((place, patch));
        Ok(patch)
    }

    fn add(&mut self, place: PatchPlace, room: &mut Room) -> Result<usize> {
        if self.patches.len() == self.patches.capacity() {
            room.double(size_of_val(&*self.patches))?;
            self.patches.try_reserve(1).map_err(out_of_memory)?;
        }
        if self.index.len() == self.index.capacity() {
            room.double(self.index.allocation_size())?;
            self.index.try_reserve(1).map_err(out_of_memory)?;
        }
        self.index.insert(place, self.patches.len());
        self.patches.push(Patch { place, rows: Default::default() });
        Ok(self.patches.len() - 1)
    }

    /// The cells whose neighborhoods `wanted` accepts. It must not accept an empty one.
    pub(super) fn cells_where(
        &self,
        wanted: impl Fn(Neighborhood) -> bool,
    ) -> impl Iterator<Item = WidePoint> {
        self.patches.iter().flat_map(move |Patch { place: (x, y), rows }| {
            // A bit for each cell, which spares a branch that no CPU could predict.
            let mut cells = 0u64;
            for (y, row) in rows.iter().enumerate().filter(|(_, row)| **row != [0; SIDE]) {
                (0..SIDE).for_each(|x| cells |= u64::from(wanted(row[x])) << (SIDE * y + x));
            }
            let line =
                |patch: i64, within: u32| i128::from(patch) * SIDE as i128 + i128::from(within);
            crate::base::ones(cells)
                .map(move |bit| (line(*x, bit % SIDE as u32), line(*y, bit / SIDE as u32)))
        })
    }

    pub(super) fn clear(&mut self) {
        self.patches.clear();
        self.recent = Default::default();
        self.index.clear();
    }

    /// The patches that it has room for.
    pub(super) fn capacity(&self) -> usize {
        self.patches.capacity()
    }

    pub(super) fn memory(&self) -> usize {
        self.patches.capacity() * size_of::<Patch>() + self.index.allocation_size()
    }
}
