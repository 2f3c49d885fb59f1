//! The sparse set of tiles: where each is, what it holds, and who its neighbors are.

use std::collections::VecDeque;

use bytemuck::{Pod, Zeroable};

use super::edge::{Edge, is_off_grid, window_inside};
use super::phase::Phase;
use super::tile::{TileId, TilePlace, VOID};
use crate::base::{AROUND, HashMap, Point, Rect, Result, ones, out_of_memory};
use crate::engine::slab::Slab;
use crate::rule::Grid;

/// What a visit needs to know of a tile besides its cells.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Links {
    /// By direction, the tile itself included.
    pub(super) around: [TileId; 9],
    /// One more than its index in `edges`, or 0 if it has none.
    pub(super) edge: u32,
}

pub(super) struct Atlas {
    pub(super) grid: Grid,
    ids: HashMap<TilePlace, TileId>,
    pub(super) places: Slab<TilePlace>,
    pub(super) links: Slab<Links>,
    /// Every tile's cells now, and at an odd number of steps before, oldest first. Each step moves
    /// the phases along, which boxes make cheap.
    pub(super) now: Box<Phase>,
    pub(super) past: VecDeque<Box<Phase>>,
    pub(super) edges: Vec<Edge>,
    pub(super) edge_bytes: usize,
    /// Edge tiles whose [`Edge`] is put off until they wake, or a vast grid would be ringed at once.
    pub(super) unmapped_edges: Vec<TileId>,
    /// Tiles whose window passes the range of `i64`.
    pub(super) at_rim: Vec<TileId>,
}

impl Atlas {
    pub(super) fn new(grid: Grid) -> Result<Self> {
        Ok(Self {
            grid,
            ids: HashMap::default(),
            // Each begins with the void.
            places: Slab::zeroed(1)?,
            links: Slab::zeroed(1)?,
            now: Phase::empty(1)?,
            past: [Phase::empty(1)?].into(),
            edges: Vec::new(),
            edge_bytes: 0,
            unmapped_edges: Vec::new(),
            at_rim: Vec::new(),
        })
    }

    /// One more than the last id.
    pub(super) fn len(&self) -> usize {
        self.links.len()
    }

    pub(super) fn phases(&self) -> usize {
        self.past.len() + 1
    }

    /// Makes the oldest phase the present one, so many times over.
    #[inline]
    pub(super) fn turn(&mut self, steps: usize) {
        for _ in 0..steps {
            std::mem::swap(&mut self.now, &mut self.past[0]);
            if self.past.len() > 1 {
                self.past.rotate_left(1);
            }
        }
    }

    pub(super) fn ids(&self) -> std::ops::Range<TileId> {
        VOID + 1..self.len() as TileId
    }

    pub(super) fn find(&self, place: TilePlace) -> TileId {
        self.ids.get(&place).copied().unwrap_or(VOID)
    }

    /// The tile at `place`, made if need be; or the void, if that is wholly outside the grid.
    pub(super) fn find_or_make(&mut self, place: TilePlace) -> Result<TileId> {
        let (columns, rows) =
            if self.grid.is_bounded() { window_inside(place, &self.grid) } else { (!0, !0) };
        if is_off_grid((columns, rows)) {
            return Ok(VOID);
        }
        if let Some(&id) = self.ids.get(&place) {
            return Ok(id);
        }
        // Reserve first, so that a failure leaves no half of a tile.
        let id = TileId::try_from(self.len() + 1).map_err(out_of_memory)? - 1;
        self.ids.try_reserve(1).map_err(out_of_memory)?;
        self.places.reserve(1)?;
        self.links.reserve(1)?;
        self.past.iter_mut().chain([&mut self.now]).try_for_each(|phase| phase.reserve_tile())?;

        self.ids.insert(place, id);
        let around = std::array::from_fn(|direction| self.find(place.towards(direction)));
        self.places.push(place)?;
        self.links.push(Links { around, edge: 0 })?;
        self.past.iter_mut().chain([&mut self.now]).try_for_each(|phase| phase.add_tile())?;
        for (direction, neighbor) in
            around.into_iter().enumerate().filter(|&(_, neighbor)| neighbor != VOID)
        {
            self.links[neighbor as usize].around[AROUND.len() - 1 - direction] = id;
        }
        if (columns, rows) != (!0, !0) {
            self.unmapped_edges.push(id);
        }
        if place.window_within(Rect::ALL) != (!0, !0) {
            self.at_rim.push(id);
        }
        Ok(id)
    }

    /// Works out what `unmapped_edges[index]` sees across the joins, and takes it off that list.
    pub(super) fn map_edge(&mut self, index: usize) -> Result<()> {
        let (id, grid) = (self.unmapped_edges[index] as usize, self.grid);
        let edge = Edge::new(self.places[id], &grid, |place| self.find_or_make(place))?;
        self.edge_bytes += edge.memory();
        self.edges.push(edge);
        self.links[id].edge = self.edges.len() as u32;
        self.unmapped_edges.swap_remove(index);
        Ok(())
    }

    /// The smallest rectangle around a tile's cells.
    pub(super) fn bounds_of(&self, id: TileId) -> Option<Rect> {
        let (tile, place) = (&self.now[id as usize], self.places[id as usize]);
        let columns = std::num::NonZero::new(tile.columns())?;
        let first = tile.rows().iter().position(|&row| row != 0)?;
        let last = tile.rows().iter().rposition(|&row| row != 0)?;
        Some(Rect::from_corners(
            place.cell(columns.trailing_zeros(), first),
            place.cell(columns.ilog2(), last),
        ))
    }

    pub(super) fn cells_of(&self, id: TileId) -> impl Iterator<Item = Point> {
        let (rows, place) =
            (self.now[id as usize].rows().iter().enumerate(), self.places[id as usize]);
        rows.flat_map(move |(row, &cells)| ones(cells).map(move |bit| place.cell(bit, row)))
    }

    pub(super) fn memory(&self) -> u64 {
        let phases: u64 = self.past.iter().chain([&self.now]).map(|phase| phase.memory()).sum();
        phases
            + self.places.bytes()
            + self.links.bytes()
            + (self.ids.allocation_size() + self.edge_bytes) as u64
    }
}
