//! Draws live cells directly from a running engine's *tiles*, the squares in which it stores them,
//! without building a quadtree.
//!
//! Throughout, a pixel is 2^`scale` cells wide, and an *inset* is the number of cells between the
//! start of a pixel and the first cell of a tile or 8x8 block within it. Each row of a tile is one
//! `u64`, so a tile is treated here as 64 cells wide, including its empty margins. The tile engine
//! keeps *escaped* ships, which have left the rest of the pattern, outside its tiles, so their
//! cells are drawn separately.

use num_bigint::BigInt;

use super::screen::Screen;
use crate::base::{Coordinate, Rect, Result, set_bit_indexes};
use crate::engine::Tiles;
use crate::engine::states::StateTiles;
use crate::pattern::states::{occupied, plane};
use crate::pattern::tree::Block;
use crate::render::Viewport;

/// Every tile lies within 2^`TILE_RANGE_BITS` cells of the origin.
const TILE_RANGE_BITS: u32 = 64;

/// A pixel of this scale is wider than the whole range of tile coordinates, so at most one pixel
/// edge passes through that range.
const MAX_SCALE: u32 = TILE_RANGE_BITS + 2;

/// Lights every pixel that covers a live cell. The viewport's zoom must be at most 0, which means
/// that a pixel is at least one cell wide.
pub(in crate::render) fn scan_tiles<P: Copy>(
    tiles: &Tiles,
    viewport: &Viewport,
    mut screen: Screen<'_, P>,
) {
    let Some(([across, down], visible)) = axes(viewport) else { return };
    tiles.for_each_tile_near(visible, |(left, top), rows, _| {
        let column = across.pixel(left);
        let row = down.pixel(top);
        if column == across.pixel(left + 63) && row == down.pixel(top + rows.len() as i128 - 1) {
            // When zoomed far out, most tiles lie under a single pixel, so their rows need not be
            // read. Every tile that is visited has a live cell and overlaps the view.
            screen.light(column as usize, row as usize);
        } else {
            // Only the mask of columns is needed, since `draw_rows` finds the visible rows itself.
            let (columns, _) = visible.line_masks((left, top));
            draw_rows(rows, (left, top), columns, [&across, &down], &mut screen);
        }
    });
    for cell in tiles.escaped_cells().filter(|&cell| visible.contains(cell)) {
        screen.light(across.pixel(cell.x.into()) as usize, down.pixel(cell.y.into()) as usize);
    }
}

/// Adds to each of `pixels` the number of live cells under it. The viewport's zoom must be at most
/// 0.
pub(in crate::render) fn count_tiles(tiles: &Tiles, viewport: &Viewport, pixels: &mut [f32]) {
    let Some(([across, down], visible)) = axes(viewport) else { return };
    let width = viewport.width() as usize;
    let mut add =
        |column: usize, row: usize, cells: u32| pixels[row * width + column] += cells as f32;
    tiles.for_each_tile_near(visible, |(left, top), rows, population| {
        let (first_column, inset, scale) = across.within_word(left);
        let (first_row, rows_inset, _) = down.within_word(top);
        // If the whole tile lies under one pixel, its rows need not be read.
        if (inset + 63) >> scale == 0 && (rows_inset + rows.len() - 1) >> scale == 0 {
            return add(first_column, first_row, population);
        }
        let (shown_columns, shown_rows) = visible.line_masks((left, top));
        for (index, &cells) in
            rows.iter().enumerate().filter(|(index, _)| shown_rows >> index & 1 == 1)
        {
            let row = first_row.wrapping_add((rows_inset + index) >> scale);
            for bit in set_bit_indexes(cells & shown_columns) {
                add(first_column.wrapping_add((inset + bit as usize) >> scale), row, 1);
            }
        }
    });
    for cell in tiles.escaped_cells().filter(|&cell| visible.contains(cell)) {
        add(across.pixel(cell.x.into()) as usize, down.pixel(cell.y.into()) as usize, 1);
    }
}

/// Lights every pixel that covers a live cell of a multistate engine. Under a History or Super rule
/// (`is_marked`), the odd states are alive. Otherwise every state except 0 is.
pub(in crate::render) fn scan_state_tiles<P: Copy>(
    tiles: &dyn StateTiles,
    is_marked: bool,
    viewport: &Viewport,
    mut screen: Screen<'_, P>,
) -> Result<()> {
    let Some(([across, down], visible)) = axes(viewport) else { return Ok(()) };
    tiles.for_each_block_near(visible, &mut |position, states| {
        // Plane 0 holds the lowest bit of each state.
        let bits = if is_marked { plane(states, 0) } else { occupied(states) };
        let block = Block { x: position.x, y: position.y, bits }.clipped(visible);
        if block.bits != 0 {
            let rows = block.bits.to_le_bytes().map(u64::from);
            let all_columns = u64::MAX;
            draw_rows(&rows, block.corner(), all_columns, [&across, &down], &mut screen);
        }
        Ok(())
    })
}

/// Returns a viewport's x and y axes, and the rectangle of visible cells within `i64`. Returns
/// `None` if there are no such cells.
pub(super) fn axes(viewport: &Viewport) -> Option<([PixelAxis; 2], Rect)> {
    let (x, y) = viewport.cell_at(0, 0);
    let scale = viewport.zoom().unsigned_abs().into();
    let across = PixelAxis::new(&x, scale, viewport.width())?;
    let down = PixelAxis::new(&y, scale, viewport.height())?;
    let visible = Rect::from_corners((across.first, down.first), (across.last, down.last));
    Some(([across, down], visible))
}

/// Lights the pixels for the live cells in `rows`, where bit 0 of the first row is the cell
/// (`left`, `top`). Only the bits in the mask `columns` are drawn, and those must be visible.
fn draw_rows<P: Copy>(
    rows: &[u64],
    (left, top): (i128, i128),
    columns: u64,
    [across, down]: [&PixelAxis; 2],
    screen: &mut Screen<'_, P>,
) {
    let (first_column, inset, scale) = across.within_word(left);
    let (first_row, rows_inset, _) = down.within_word(top);
    // The visible rows are `start..end`.
    let start = (i128::from(down.first) - top).max(0) as usize;
    let end = (i128::from(down.last) - top + 1).min(rows.len() as i128) as usize;
    // The union of the rows that share a row of pixels.
    let mut cells = 0;
    for (index, row) in rows.iter().enumerate().take(end).skip(start) {
        cells |= row & columns;
        let pixel_row = (rows_inset + index) >> scale;
        if index + 1 < end && pixel_row == (rows_inset + index + 1) >> scale {
            continue;
        }
        while cells != 0 {
            let column = (inset + cells.trailing_zeros() as usize) >> scale;
            screen.light(first_column.wrapping_add(column), first_row.wrapping_add(pixel_row));
            // Skip the other cells under this pixel.
            let first_bit_of_next_pixel = ((column + 1) << scale) - inset;
            cells &= u64::MAX.unbounded_shl(first_bit_of_next_pixel as u32);
        }
    }
}

/// Maps cell coordinates to pixels along one axis of a viewport, for the range that tiles can hold.
pub(super) struct PixelAxis {
    /// The cell at which pixel 0 starts. If the scale was reduced to [`MAX_SCALE`], this is where
    /// it would start with those narrower pixels.
    origin: i128,
    scale: u32,
    /// The first and last visible cells within `i64`.
    first: i64,
    last: i64,
}

impl PixelAxis {
    /// Creates the axis for a row of `pixels` pixels that begins at the cell `start`. Returns
    /// `None` if no cell within `i64` is visible.
    fn new(Coordinate(start): &Coordinate, scale: u32, pixels: u32) -> Option<Self> {
        // So that coordinates fit in `i128`, a scale above `MAX_SCALE` is reduced to it. The one
        // pixel edge that may pass through the tiles stays in place.
        let reach = BigInt::from(1) << TILE_RANGE_BITS;
        // The first pixel that starts after the cell `-reach`, and the cell at which it starts. If
        // that cell is far beyond the tiles, a nearer one serves as well.
        let next_pixel: BigInt = ((-&reach - start) >> scale) + 1;
        let edge = (start + (&next_pixel << scale)).min(2 * reach);
        let scale = scale.min(MAX_SCALE);
        let origin = i128::try_from(edge - (next_pixel << scale)).ok()?;

        let end = origin.checked_add(i128::from(pixels) << scale)?;
        let first = i64::try_from(origin.max(i64::MIN.into())).ok()?;
        let last = i64::try_from(end.checked_sub(1)?.min(i64::MAX.into())).ok()?;
        (first <= last).then_some(Self { origin, scale, first, last })
    }

    /// Returns the index of the pixel that covers `cell`. It may be outside the viewport.
    #[inline]
    fn pixel(&self, cell: i128) -> i128 {
        (cell - self.origin) >> self.scale
    }

    /// Returns `(pixel, inset, scale)`, such that the cell `start + n` is under the pixel
    /// `pixel + ((inset + n) >> scale)` for any `n` below 64. That sum needs wrapping arithmetic,
    /// because `start` may be before the viewport.
    #[inline]
    pub(super) fn within_word(&self, start: i128) -> (usize, usize, u32) {
        let pixel = self.pixel(start);
        // At most one pixel edge crosses 64 cells once a pixel is that wide, so a wider pixel is
        // treated as 64 cells wide, with the same next edge.
        let scale = self.scale.min(u64::BITS.ilog2());
        let to_next_pixel = self.origin + ((pixel + 1) << self.scale) - start;
        let inset = ((1 << scale) - to_next_pixel).max(0);
        (pixel as usize, inset as usize, scale)
    }
}
