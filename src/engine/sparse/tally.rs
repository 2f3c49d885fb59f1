//! What each cell near a live one sees.

use bytemuck::{Pod, Zeroable};

use crate::budget::Meter;
use crate::engine::ones;
use crate::engine::slab::Slab;
use crate::error::{Result, out_of_memory};
use crate::geometry::Point;
use crate::hash::HashMap;
use crate::rule::Neighborhood;

/// The cells along a patch, and the patches along a group.
const SIDE: usize = 8;
const GROUP: usize = 4;

/// The most patches that one cell and its images across a grid's joins can add.
const HEADROOM: usize = 32;

/// A map from cells to their [`Neighborhood`]s, whose bits both count the neighbors and place
/// them, so that one pass serves every rule.
///
/// It is kept in square patches, so that the nine cells around one take a look-up or two.
pub(super) struct Tally {
    /// The first is a blank, so that 0 can stand for none.
    patches: Slab<Patch>,
    /// The patches of each square group, which keeps this table small enough to stay in the cache.
    index: HashMap<(i64, i64), [[u32; GROUP]; GROUP]>,
    /// The patch last used, and its place.
    recent: usize,
    recent_place: Option<[i64; 2]>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Patch {
    /// Counted in patches.
    place: [i64; 2],
    rows: [[Neighborhood; SIDE]; SIDE],
}

impl Default for Tally {
    fn default() -> Self {
        Self { patches: Slab::new(), index: HashMap::default(), recent: 0, recent_place: None }
    }
}

/// Which span of `side` holds `position`, and where within it.
#[inline]
fn split(position: i64, side: usize) -> (i64, usize) {
    (position >> side.ilog2(), position as usize % side)
}

impl Tally {
    /// Notes that `cell` sees a live cell at `place` in its neighborhood.
    #[inline]
    pub(super) fn add(&mut self, cell: Point, place: Neighborhood) -> Result<()> {
        let ((x, column), (y, row)) = (split(cell.x, SIDE), split(cell.y, SIDE));
        if self.recent_place != Some([x, y]) {
            self.turn_to([x, y])?;
        }
        self.patches[self.recent].rows[row][column] |= place;
        Ok(())
    }

    #[inline]
    fn turn_to(&mut self, place: [i64; 2]) -> Result<()> {
        let [(x, column), (y, row)] = place.map(|position| split(position, GROUP));
        let patch = &mut self.index.entry((x, y)).or_default()[row][column];
        if *patch == 0 {
            let id = u32::try_from(self.patches.len()).map_err(out_of_memory)?;
            self.patches.push(Patch { place, ..Patch::zeroed() })?;
            *patch = id;
        }
        (self.recent, self.recent_place) = (*patch as usize, Some(place));
        Ok(())
    }

    /// The cells whose neighborhoods `wanted` accepts. It must not accept an empty one.
    pub(super) fn cells_where(
        &self,
        wanted: impl Fn(Neighborhood) -> bool,
    ) -> impl Iterator<Item = Point> {
        self.patches.iter().flat_map(move |Patch { place: [x, y], rows }| {
            let mut cells = 0;
            for (index, row) in rows.iter().enumerate().filter(|(_, row)| **row != [0; SIDE]) {
                (0..SIDE).for_each(|column| {
                    cells |= u64::from(wanted(row[column])) << (SIDE * index + column)
                });
            }
            let side = SIDE as i64;
            ones(cells)
                .map(i64::from)
                .map(move |bit| Point::new(x * side + bit % side, y * side + bit / side))
        })
    }

    /// Empties it, and gives back what a much larger generation left, since emptying a table costs
    /// its capacity.
    pub(super) fn clear(&mut self, population: usize) -> Result<()> {
        let most = 8 * population + 2 * HEADROOM;
        if self.patches.len() > most {
            self.patches.truncate(0);
        }
        self.patches.clear();
        self.index.clear();
        self.index.shrink_to(most);
        self.recent_place = None;
        self.patches.push(Patch::zeroed())
    }

    /// Checks the cap now and then, and grows the index before it would grow by itself, which could
    /// not fail. `held` is the bytes that the rest of the board has.
    #[inline]
    pub(super) fn make_room(&mut self, held: usize, meter: &Meter<'_>) -> Result<()> {
        let is_full = self.index.capacity() - self.index.len() < HEADROOM;
        if is_full || self.patches.len() % 4096 < HEADROOM {
            let growth = if is_full { 2 * self.index.allocation_size() } else { 0 };
            meter.need_room_for((held + self.memory() + growth) as u64)?;
            self.index.try_reserve(HEADROOM).map_err(out_of_memory)?;
        }
        Ok(())
    }

    pub(super) fn memory(&self) -> usize {
        self.patches.bytes() as usize + self.index.allocation_size()
    }
}
