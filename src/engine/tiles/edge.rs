//! Handles the tiles at the edge of a bounded grid.
//!
//! A tile is advanced in a *window* of 64x64 cells, which is the tile and a margin. The [parent
//! module](super) explains that, and defines *band*, *visit* and *stride*. At the edge of the grid,
//! part of the window is outside the grid, and must be cleared after advancing.
//!
//! Where the grid's edges are joined, as on a torus, that part must first be filled with *ghost
//! cells*: copies of the cells on the other side of the join. A [`GridEdge`] records where they
//! come from.

use super::tile::{Bands, Directions, MARGIN, TILE_COLUMNS, TileCells, TileId, TilePosition};
use crate::base::{OFFSETS_3X3, Point, Result, set_bit_indexes};
use crate::engine::kernel::Lanes;
use crate::rule::{Grid, Topology};

/// A *ghost*: a group of ghost cells that are copied from consecutive rows of one tile into another
/// tile's window.
#[derive(Clone, Copy)]
struct GhostCells {
    /// The tile that the cells are copied from.
    source: TileId,
    /// The first row to copy, as a row of the source tile.
    source_row: u8,
    /// The row of the window that `source_row` is copied to.
    window_row: u8,
    /// The number of rows.
    height: u8,
    /// Rotating a source row left by this many bits aligns it with the window.
    rotation: u8,
    /// A bit mask of the window's columns that receive cells.
    columns: u64,
}

impl GhostCells {
    /// Returns a key that is equal for ghosts that differ only in which rows they cover. Such
    /// ghosts can be merged if their rows are consecutive.
    fn merge_key(&self) -> (TileId, u8, u8, u64) {
        (self.source, self.source_row.wrapping_sub(self.window_row), self.rotation, self.columns)
    }

    /// Returns the source tile's bands that can be affected by changes to the window's own tile.
    /// `changes` has the changed bands of that tile's west columns, of all its columns and of its
    /// east columns.
    ///
    /// Influence across a join goes both ways, so the affected bands are those whose ghost cells
    /// lie near the changes.
    #[inline(always)]
    fn affected_source_bands(&self, changes: [Bands; 3]) -> Bands {
        // Choose the entry of `changes`. Ghost cells that lie wholly in the west margin (0) or the
        // east margin (2) are near only that side's columns.
        let strip = match self.columns {
            columns if columns < 1 << MARGIN => 0,
            columns if columns << MARGIN == 0 => 2,
            _ => 1,
        };
        // Find the window's bands that are changed or next to a changed one. The tile's band `b` is
        // the window's band `b + 1`, so those are `b`, `b + 1` and `b + 2`.
        let changed = u32::from(changes[strip]);
        let near = (changed | changed << 1 | changed << 2)
            & bands_overlapping(self.window_row, self.height);
        // Convert the window's bands to the source's. Unless the row offset is a multiple of four,
        // each of the window's bands overlaps two of the source's. The offset is kept positive by
        // adding 64 rows, which the right shift takes off again.
        let rows_down = 64 + u32::from(self.source_row) - u32::from(self.window_row);
        let moved = |bands_down: u32| (u64::from(near) << bands_down >> (64 / MARGIN)) as u32;
        let affected = moved(rows_down / MARGIN) | moved(rows_down.div_ceil(MARGIN));
        (affected & bands_overlapping(self.source_row, self.height)) as Bands
    }
}

/// Returns a bit mask of the bands that overlap the `height` rows from row `first` on.
#[inline(always)]
fn bands_overlapping(first: u8, height: u8) -> u32 {
    let last = first + height - 1;
    // A band is `MARGIN` rows tall. The difference has ones from the first band to the last.
    (2 << (u32::from(last) / MARGIN)) - (1 << (u32::from(first) / MARGIN))
}

/// The extra data needed to advance a tile whose window crosses the edge of the grid.
pub(super) struct GridEdge {
    /// A bit mask of the window's columns that are inside the grid.
    pub(super) columns: u64,
    /// A bit mask of the window's rows that are inside the grid.
    pub(super) rows: u64,
    /// The neighbors that would lie wholly outside the grid, and so are never created.
    pub(super) off_grid: Directions,
    ghosts: Vec<GhostCells>,
}

/// Returns the most generations that one visit may advance on `grid`.
///
/// On a torus, ghost cells evolve exactly as their sources do. Ghost cells that are mirrored or
/// rotated may not, so on other joined grids they must be copied again for each generation.
pub(super) fn max_stride(grid: &Grid) -> u32 {
    match grid.topology {
        Topology::Plane | Topology::Torus { .. } => MARGIN,
        _ => 1,
    }
}

/// Returns bit masks of the columns and of the rows of a tile's window that are inside `grid`.
pub(super) fn window_inside(position: TilePosition, grid: &Grid) -> (u64, u64) {
    let (columns, rows) = position.window_within(grid.rect());
    // A width or height of 0 means that the grid is infinite along that axis.
    (
        if grid.width == 0 { u64::MAX } else { columns },
        if grid.height == 0 { u64::MAX } else { rows },
    )
}

/// Returns whether a tile has no cell inside the grid, given the masks from [`window_inside`].
pub(super) fn is_off_grid((columns, rows): (u64, u64)) -> bool {
    // The margin is the same on all sides, so the mask of the tile's columns also fits its rows.
    columns & TILE_COLUMNS == 0 || rows & TILE_COLUMNS == 0
}

impl GridEdge {
    /// Builds the edge data for the tile at `position`. `tile_at` returns the id of the tile at a
    /// position, creating that tile if necessary.
    pub(super) fn new(
        position: TilePosition,
        grid: &Grid,
        mut tile_at: impl FnMut(TilePosition) -> Result<TileId>,
    ) -> Result<Self> {
        let (columns, rows) = window_inside(position, grid);
        let off_grid = (0..OFFSETS_3X3.len())
            .filter(|&direction| is_off_grid(window_inside(position.neighbor(direction), grid)))
            .map(|direction| 1 << direction)
            .sum();
        let mut edge = Self { columns, rows, off_grid, ghosts: Vec::new() };
        // A bounded plane has only walls, and so no ghost cells.
        if grid.topology == Topology::Plane {
            return Ok(edge);
        }
        // Only the cells within one stride of the grid can affect it, so only those need ghosts.
        let widened = |lines: u64| {
            (0..max_stride(grid)).fold(lines, |lines, _| lines | lines << 1 | lines >> 1)
        };
        let (left, top) = position.window_corner();
        // The latest source tile's position and id, which saves most calls of `tile_at`.
        let mut last_source = None;
        for row in set_bit_indexes(widened(rows)) {
            let inside = if rows >> row & 1 == 1 { columns } else { 0 };
            for column in set_bit_indexes(widened(columns) & !inside) {
                // Skip a cell that is beyond `i64`, or that stands for no cell of the grid.
                let (Ok(x), Ok(y)) =
                    ((left + i128::from(column)).try_into(), (top + i128::from(row)).try_into())
                else {
                    continue;
                };
                let Some((source_position, bit, source_row)) =
                    grid.resolve(Point::new(x, y)).map(TilePosition::of_cell)
                else {
                    continue;
                };
                let source = match last_source {
                    Some((position, id)) if position == source_position => id,
                    _ => {
                        let id = tile_at(source_position)?;
                        last_source = Some((source_position, id));
                        id
                    }
                };
                let rotation = (column.wrapping_sub(bit) % 64) as u8;
                edge.add(GhostCells {
                    source,
                    source_row: source_row as u8,
                    window_row: row as u8,
                    height: 1,
                    rotation,
                    columns: 1 << column,
                });
            }
        }
        edge.merge_rows();
        Ok(edge)
    }

    /// Adds a ghost of one cell, merging it into the previous ghost if both copy the same row in
    /// the same way.
    fn add(&mut self, ghost: GhostCells) {
        let row_key =
            |ghost: &GhostCells| (ghost.source, ghost.source_row, ghost.window_row, ghost.rotation);
        match self.ghosts.last_mut() {
            Some(last) if row_key(last) == row_key(&ghost) => last.columns |= ghost.columns,
            _ => self.ghosts.push(ghost),
        }
    }

    /// Merges ghosts of one row each into taller ghosts, where their rows are consecutive.
    fn merge_rows(&mut self) {
        self.ghosts.sort_unstable_by_key(|ghost| (ghost.merge_key(), ghost.window_row));
        self.ghosts.dedup_by(|row, above| {
            let follows = row.merge_key() == above.merge_key()
                && row.window_row == above.window_row + above.height;
            above.height += u8::from(follows);
            follows
        });
        self.ghosts.shrink_to_fit();
    }

    /// Returns the tiles across the joins, each with its bands that `changes` to this tile can
    /// affect. A tile may appear more than once. `changes` has the changed bands of each of the
    /// [`strips`](super::tile::strips).
    #[inline(always)]
    pub(super) fn affected_across_joins(
        &self,
        changes: [Bands; 3],
    ) -> impl Iterator<Item = (TileId, Bands)> {
        self.ghosts.iter().map(move |ghost| (ghost.source, ghost.affected_source_bands(changes)))
    }

    /// Copies the ghost cells from `tiles` into one vector lane of `rows`. `rows` may be only part
    /// of the tile's window, and starts at the window's row `top`.
    #[inline(always)]
    pub(super) fn add_ghosts<L: Lanes>(
        &self,
        tiles: &[TileCells],
        top: usize,
        rows: &mut [L],
        lane: usize,
    ) {
        for ghost in &self.ghosts {
            // `from..to` are the rows of the window that both the ghost and `rows` cover.
            let first = usize::from(ghost.window_row);
            let from = first.max(top);
            let to = (first + usize::from(ghost.height)).min(top + rows.len());
            if from < to {
                let source = tiles[ghost.source as usize].rows();
                let source = &source[usize::from(ghost.source_row) + from - first..];
                for (row, cells) in rows[from - top..to - top].iter_mut().zip(source) {
                    row.lanes_mut()[lane] |=
                        cells.rotate_left(ghost.rotation.into()) & ghost.columns;
                }
            }
        }
    }

    /// Returns the bytes in use.
    pub(super) fn memory(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.ghosts)
    }
}
