//! What a tile at the edge of a bounded grid sees beyond it.

use super::tile::{Bands, CORE, Directions, MARGIN, Tile, TileId, TilePlace};
use crate::base::{AROUND, Point, Result, ones};
use crate::engine::kernel::Lanes;
use crate::rule::{Grid, Topology};

/// Some cells of consecutive rows of another tile, and where they appear in this tile's window.
#[derive(Clone, Copy)]
struct Ghost {
    source: TileId,
    source_row: u8,
    window_row: u8,
    height: u8,
    /// Rotating a source row left by this much lines it up.
    rotation: u8,
    /// The window's columns.
    columns: u64,
}

impl Ghost {
    /// What ghosts share if they are rows of one.
    fn path(&self) -> (TileId, u8, u8, u64) {
        (self.source, self.source_row.wrapping_sub(self.window_row), self.rotation, self.columns)
    }

    /// The bands of the source that can see changes to this tile, given by strip. Seeing is mutual, so
    /// they are those whose ghosts are near the changes.
    #[inline(always)]
    fn bands_that_see(&self, changes: [Bands; 3]) -> Bands {
        let strip = match self.columns {
            columns if columns < 1 << MARGIN => 0,
            columns if columns << MARGIN == 0 => 2,
            _ => 1,
        };
        // A window has one band above the tile's first.
        let near = u32::from(changes[strip]);
        let near = (near | near << 1 | near << 2) & bands_of(self.window_row, self.height);
        // Unless the rows are in line, each of the window's bands shows parts of two.
        let rows_down = 64 + u32::from(self.source_row) - u32::from(self.window_row);
        let moved = |bands: u32| (u64::from(near) << bands >> (64 / MARGIN)) as u32;
        let seeing = moved(rows_down / MARGIN) | moved(rows_down.div_ceil(MARGIN));
        (seeing & bands_of(self.source_row, self.height)) as Bands
    }
}

/// A bit for each band that has any of so many rows from `first` on.
#[inline(always)]
fn bands_of(first: u8, height: u8) -> u32 {
    let [first, last] = [first, first + height - 1];
    (2 << (u32::from(last) / MARGIN)) - (1 << (u32::from(first) / MARGIN))
}

pub(super) struct Edge {
    /// The window's columns and rows that are inside the grid, a bit each.
    pub(super) columns: u64,
    pub(super) rows: u64,
    /// The neighbors that would be wholly outside the grid, and so are never made.
    pub(super) off_grid: Directions,
    ghosts: Vec<Ghost>,
}

/// The most generations that one visit may take on `grid`.
///
/// A ghost on a torus evolves just as its source does. One that is mirrored or turned need not, so
/// it must be fetched again for each generation.
pub(super) fn longest_stride(grid: &Grid) -> u32 {
    match grid.topology {
        Topology::Plane | Topology::Torus { .. } => MARGIN,
        _ => 1,
    }
}

/// The columns and rows of a tile's window that are inside `grid`, a bit each.
pub(super) fn window_inside(place: TilePlace, grid: &Grid) -> (u64, u64) {
    let (columns, rows) = place.window_within(grid.rect());
    (
        if grid.width == 0 { u64::MAX } else { columns },
        if grid.height == 0 { u64::MAX } else { rows },
    )
}

/// Whether a tile has no cell inside the grid, given the columns and rows of its window that are.
pub(super) fn is_off_grid((columns, rows): (u64, u64)) -> bool {
    columns & CORE == 0 || rows & CORE == 0
}

impl Edge {
    /// `tile_at` finds a tile, or makes it.
    pub(super) fn new(
        place: TilePlace,
        grid: &Grid,
        mut tile_at: impl FnMut(TilePlace) -> Result<TileId>,
    ) -> Result<Self> {
        let (columns, rows) = window_inside(place, grid);
        let off_grid =
            (0..AROUND.len()).filter(|&to| is_off_grid(window_inside(place.towards(to), grid)));
        let off_grid = off_grid.map(|to| 1 << to).sum();
        let mut edge = Self { columns, rows, off_grid, ghosts: Vec::new() };
        if grid.topology == Topology::Plane {
            return Ok(edge);
        }
        let widened = |lines: u64| {
            (0..longest_stride(grid)).fold(lines, |lines, _| lines | lines << 1 | lines >> 1)
        };
        let (left, top) = place.window_corner();
        let mut last_source = None;
        for row in ones(widened(rows)) {
            let inside = if rows >> row & 1 == 1 { columns } else { 0 };
            for column in ones(widened(columns) & !inside) {
                let (Ok(x), Ok(y)) =
                    ((left + i128::from(column)).try_into(), (top + i128::from(row)).try_into())
                else {
                    continue;
                };
                let Some((source_place, bit, source_row)) =
                    grid.resolve(Point::new(x, y)).map(TilePlace::of_cell)
                else {
                    continue;
                };
                let source = match last_source {
                    Some((place, id)) if place == source_place => id,
                    _ => last_source.insert((source_place, tile_at(source_place)?)).1,
                };
                let rotation = (column.wrapping_sub(bit) % 64) as u8;
                edge.add(Ghost {
                    source,
                    source_row: source_row as u8,
                    window_row: row as u8,
                    height: 1,
                    rotation,
                    columns: 1 << column,
                });
            }
        }
        edge.stack_ghosts();
        Ok(edge)
    }

    /// Adds one cell.
    fn add(&mut self, ghost: Ghost) {
        let row =
            |ghost: &Ghost| (ghost.source, ghost.source_row, ghost.window_row, ghost.rotation);
        match self.ghosts.last_mut() {
            Some(last) if row(last) == row(&ghost) => last.columns |= ghost.columns,
            _ => self.ghosts.push(ghost),
        }
    }

    /// Joins the rows that follow one another.
    fn stack_ghosts(&mut self) {
        self.ghosts.sort_unstable_by_key(|ghost| (ghost.path(), ghost.window_row));
        self.ghosts.dedup_by(|row, above| {
            let follows =
                row.path() == above.path() && row.window_row == above.window_row + above.height;
            above.height += u8::from(follows);
            follows
        });
        self.ghosts.shrink_to_fit();
    }

    /// The tiles across the joins, some more than once, and their bands that can see these changes.
    #[inline(always)]
    pub(super) fn watchers(&self, changes: [Bands; 3]) -> impl Iterator<Item = (TileId, Bands)> {
        self.ghosts.iter().map(move |ghost| (ghost.source, ghost.bands_that_see(changes)))
    }

    /// Adds what is seen across the joins to one lane of `rows`, which are the window's from `top` on.
    #[inline(always)]
    pub(super) fn add_ghosts<L: Lanes>(
        &self,
        tiles: &[Tile],
        top: usize,
        rows: &mut [L],
        lane: usize,
    ) {
        for ghost in &self.ghosts {
            let first = usize::from(ghost.window_row);
            let (from, to) =
                (first.max(top), (first + usize::from(ghost.height)).min(top + rows.len()));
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

    pub(super) fn memory(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.ghosts)
    }
}
