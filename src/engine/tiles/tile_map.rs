//! Stores the tile engine's tiles: their positions, their cells and the links to their neighbors.
//!
//! The cells are kept in a ring of buffers, one for each of the latest passes. The [parent
//! module](super) explains the ring, passes, windows, margins, and how tiles sleep and wake.

use std::collections::VecDeque;

use bytemuck::{Pod, Zeroable};

use super::buffer::CellBuffer;
use super::edge::{GridEdge, is_off_grid, window_inside};
use super::tile::{NO_TILE, TileId, TilePosition};
use crate::base::{HashMap, OFFSETS_3X3, Point, Rect, Result, out_of_memory, set_bit_indexes};
use crate::engine::slab::Slab;
use crate::rule::Grid;

/// The bit masks that select every column and every row of a window. Clipping a window to a
/// rectangle gives this value if the window lies wholly inside.
const WHOLE_WINDOW: (u64, u64) = (!0, !0);

/// A tile's connections to the tiles that supply its margin.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Links {
    /// The ids of the tile and its neighbors, in the order of [`OFFSETS_3X3`]. A missing neighbor
    /// is [`NO_TILE`].
    pub(super) around: [TileId; 9],
    /// One more than the index of the tile's [`GridEdge`] in [`TileMap::edges`], or 0 if it has
    /// none.
    pub(super) edge: u32,
}

impl Links {
    /// Returns the index of the tile's [`GridEdge`] in [`TileMap::edges`], if it has one.
    #[inline(always)]
    pub(super) fn edge_index(&self) -> Option<usize> {
        self.edge.checked_sub(1).map(|index| index as usize)
    }
}

/// All existing tiles. `positions`, `links` and each buffer are indexed by [`TileId`].
pub(super) struct TileMap {
    pub(super) grid: Grid,
    ids: HashMap<TilePosition, TileId>,
    pub(super) positions: Slab<TilePosition>,
    pub(super) links: Slab<Links>,
    /// The newest buffer. Buffers are boxed so that rotating the ring moves only pointers.
    pub(super) current: Box<CellBuffer>,
    /// The other buffers, oldest first. The ring's length is even, so there is an odd number of
    /// them.
    pub(super) past: VecDeque<Box<CellBuffer>>,
    /// Extra data for the tiles whose windows cross the edge of a bounded grid.
    pub(super) edges: Vec<GridEdge>,
    /// The memory that `edges` uses.
    pub(super) edge_bytes: usize,
    /// The tiles that need a [`GridEdge`] but have none yet. If the grid's edges are joined, as on
    /// a torus, building one creates the tiles on the other side. So it waits until the tile wakes,
    /// or else the whole border of a huge grid would be created at once.
    pub(super) pending_edges: Vec<TileId>,
    /// The tiles whose windows reach outside the range of `i64`.
    pub(super) near_i64_limit: Vec<TileId>,
}

impl TileMap {
    pub(super) fn new(grid: Grid) -> Result<Self> {
        Ok(Self {
            grid,
            ids: HashMap::default(),
            // Each array starts with an entry for `NO_TILE`.
            positions: Slab::zeroed(1)?,
            links: Slab::zeroed(1)?,
            current: CellBuffer::empty(1)?,
            past: [CellBuffer::empty(1)?].into(),
            edges: Vec::new(),
            edge_bytes: 0,
            pending_edges: Vec::new(),
            near_i64_limit: Vec::new(),
        })
    }

    /// Returns the number of ids in use, including [`NO_TILE`].
    pub(super) fn len(&self) -> usize {
        self.links.len()
    }

    pub(super) fn ring_length(&self) -> usize {
        self.past.len() + 1
    }

    /// Rotates the ring `passes` times. Each rotation makes the oldest buffer the current one.
    #[inline]
    pub(super) fn rotate_ring(&mut self, passes: usize) {
        for _ in 0..passes {
            std::mem::swap(&mut self.current, &mut self.past[0]);
            if self.past.len() > 1 {
                self.past.rotate_left(1);
            }
        }
    }

    /// Returns the ids of all tiles, without [`NO_TILE`].
    pub(super) fn ids(&self) -> std::ops::Range<TileId> {
        NO_TILE + 1..self.len() as TileId
    }

    /// Returns the tile at `position`, or [`NO_TILE`] if there is none.
    pub(super) fn find(&self, position: TilePosition) -> TileId {
        self.ids.get(&position).copied().unwrap_or(NO_TILE)
    }

    /// Returns the tile at `position`, creating it if it is missing. Returns [`NO_TILE`] if the
    /// tile would lie wholly outside the grid.
    pub(super) fn find_or_create(&mut self, position: TilePosition) -> Result<TileId> {
        let inside_grid =
            if self.grid.is_bounded() { window_inside(position, &self.grid) } else { WHOLE_WINDOW };
        if is_off_grid(inside_grid) {
            return Ok(NO_TILE);
        }
        if let Some(&id) = self.ids.get(&position) {
            return Ok(id);
        }
        // The new number of ids must fit in a `TileId` too, because it is the end of `ids()`.
        let id = TileId::try_from(self.len() + 1).map_err(out_of_memory)? - 1;
        // Reserve all memory first, so that a failure cannot leave a half-created tile.
        self.ids.try_reserve(1).map_err(out_of_memory)?;
        self.positions.reserve(1)?;
        self.links.reserve(1)?;
        self.past
            .iter_mut()
            .chain([&mut self.current])
            .try_for_each(|buffer| buffer.reserve_tile())?;

        self.ids.insert(position, id);
        let around = std::array::from_fn(|direction| self.find(position.neighbor(direction)));
        self.positions.push(position)?;
        self.links.push(Links { around, edge: 0 })?;
        self.past.iter_mut().chain([&mut self.current]).try_for_each(|buffer| buffer.add_tile())?;
        for (direction, neighbor) in around.into_iter().enumerate() {
            if neighbor != NO_TILE {
                let opposite = OFFSETS_3X3.len() - 1 - direction;
                self.links[neighbor as usize].around[opposite] = id;
            }
        }
        if inside_grid != WHOLE_WINDOW {
            self.pending_edges.push(id);
        }
        if position.window_within(Rect::ALL) != WHOLE_WINDOW {
            self.near_i64_limit.push(id);
        }
        Ok(id)
    }

    /// Builds the [`GridEdge`] of the tile `pending_edges[index]`, and removes that entry by
    /// swapping in the last one. This may create tiles, which may add entries.
    pub(super) fn build_edge(&mut self, index: usize) -> Result<()> {
        let id = self.pending_edges[index] as usize;
        let grid = self.grid;
        let edge =
            GridEdge::new(self.positions[id], &grid, |position| self.find_or_create(position))?;
        self.edge_bytes += edge.memory();
        self.edges.push(edge);
        self.links[id].edge = self.edges.len() as u32;
        self.pending_edges.swap_remove(index);
        Ok(())
    }

    /// Returns the bounding box of a tile's live cells, or `None` if it has none.
    pub(super) fn bounds_of(&self, id: TileId) -> Option<Rect> {
        let tile = &self.current[id as usize];
        let position = self.positions[id as usize];
        let columns = std::num::NonZero::new(tile.columns())?;
        let top = tile.rows().iter().position(|&row| row != 0)?;
        let bottom = tile.rows().iter().rposition(|&row| row != 0)?;
        let (left, right) = (columns.trailing_zeros(), columns.ilog2());
        Some(Rect::from_corners(position.cell(left, top), position.cell(right, bottom)))
    }

    /// Returns a tile's live cells, in reading order.
    pub(super) fn cells_of(&self, id: TileId) -> impl Iterator<Item = Point> {
        let rows = self.current[id as usize].rows().iter().enumerate();
        let position = self.positions[id as usize];
        rows.flat_map(move |(row, &cells)| {
            set_bit_indexes(cells).map(move |bit| position.cell(bit, row))
        })
    }

    /// Returns the bytes in use.
    pub(super) fn memory(&self) -> u64 {
        let buffers: u64 =
            self.past.iter().chain([&self.current]).map(|buffer| buffer.memory()).sum();
        buffers
            + self.positions.bytes()
            + self.links.bytes()
            + (self.ids.allocation_size() + self.edge_bytes) as u64
    }
}
