//! Draws a *frame*: an image of the cells in one browser tab's view, encoded to be small and quick
//! to decode. `page/frame.js` decodes it, gives it colors and scales it up.
//!
//! A pixel is one cell or, when zoomed out, a square of cells. Each pixel has a 16-bit *code*:
//!
//! - 0 for an empty pixel;
//! - `16 * state + shade` for cells, where the shade, from 0 to 15, rises with their density;
//! - [`FIRST_LAYER_CODE`] plus a layer number for a highlight. A *layer* is a set of cells that is
//!   highlighted in one color.
//!
//! Only the part of the view that overlaps the pattern's bounding box is sent. Its pixels are taken
//! in reading order, in groups of 32. Each group that is not empty is written as two 32-bit words:
//! the index of the group, and a mask of its nonempty pixels. The codes of all nonempty pixels
//! follow, but are omitted if every one is [`ALIVE_CODE`]. All numbers are little-endian.

use serde_json::{Value, json};
use sparselife::render::Viewport;
use sparselife::{Bounds, Coordinate, Limit, Limits, Pattern, Universe};

use super::message::Message;
use crate::failure::{Failure, Result};

/// What a pixel shows; see the module's documentation.
type PixelCode = u16;

/// The number of pixels in a group, which is the number of bits in its mask.
const GROUP_PIXELS: usize = 32;

/// The number of shades, and so of codes, for each state.
const SHADES: PixelCode = 16;
const FULL_SHADE: PixelCode = SHADES - 1;
/// The lowest shade used under a two-state rule. It keeps a lone cell visible when zoomed out.
const FAINTEST_SHADE: PixelCode = 5;
/// The code for state 1 at full shade.
const ALIVE_CODE: PixelCode = SHADES + FULL_SHADE;
/// The code for layer 0, which follows the codes of all 256 states.
const FIRST_LAYER_CODE: PixelCode = SHADES * 256;

/// The number of colors for *captured regions*, the groups of empty cells that live cells or a
/// map's walls enclose. Each color has a layer, numbered from 0. These layers show only in pixels
/// that are otherwise empty.
pub(super) const REGION_COLORS: u16 = 6;

/// The number of the layer for search matches, which is drawn over the cells.
pub(super) const MATCH_LAYER: u16 = REGION_COLORS;

/// The part of the plane that a tab shows, as the page sends it.
#[derive(serde::Deserialize)]
pub(super) struct ViewRequest {
    /// The column of the top left cell, in decimal.
    x: String,
    /// The row of the top left cell, in decimal.
    y: String,
    /// Each pixel covers 2^`level` cells a side.
    level: u16,
    /// The width of the view, in pixels.
    width: u16,
    /// The height of the view, in pixels.
    height: u16,
}

impl ViewRequest {
    /// Checks the view against `limits`, and converts it to a viewport.
    pub(super) fn viewport(&self, limits: &Limits) -> Result<Viewport> {
        let max_pixels = limits.get(Limit::Pixels);
        if u64::from(self.width) * u64::from(self.height) > max_pixels {
            return Err(Failure::failed(format!(
                "the view has more than {max_pixels} pixels; use `--limit pixels=N`"
            )));
        }
        let x = Coordinate::parse_with(&self.x, limits)?;
        let y = Coordinate::parse_with(&self.y, limits)?;
        let zoom = 0i16.saturating_sub_unsigned(self.level);
        Ok(Viewport::new(self.width.into(), self.height.into()).with_zoom(zoom).at(x, y))
    }
}

/// The cells to draw: a snapshot, or the contents of a running engine.
#[derive(Clone, Copy)]
pub(super) enum CellSource<'a> {
    Snapshot(&'a Pattern),
    Running(&'a Universe),
}

/// Draws the frame for `view`, whose zoom must be at most 0 (at most one pixel for each cell).
/// `bounds` is the bounding box of `cells`. Each entry of `layers` is a layer number and a pattern
/// whose live cells are to be highlighted.
pub(super) fn draw(
    view: &Viewport,
    cells: CellSource<'_>,
    bounds: Option<&Bounds>,
    layers: &[(u16, Pattern)],
) -> Result<Message> {
    let part = &bounds.map_or(Viewport::new(0, 0), |bounds| part_over(view, bounds));
    let pixel_count = part.width() as usize * part.height() as usize;
    // The codes are padded with empty pixels to a whole number of groups.
    let mut padded_codes: Vec<PixelCode> = vec![0; pixel_count.next_multiple_of(GROUP_PIXELS)];
    let codes = &mut padded_codes[..pixel_count];
    // Under a two-state rule: the code for an empty pixel, and then those for rising densities.
    let shades = Vec::from_iter([0].into_iter().chain((SHADES + FAINTEST_SHADE)..=ALIVE_CODE));
    match cells {
        _ if pixel_count == 0 => {}
        CellSource::Snapshot(pattern) if pattern.rule().states() == 2 => {
            part.draw_shaded(pattern, codes, &shades)?;
        }
        CellSource::Running(universe) if universe.rule().states() == 2 => {
            part.draw_universe_shaded(universe, codes, &shades)?;
        }
        CellSource::Snapshot(pattern) => draw_states(part, pattern, codes)?,
        CellSource::Running(universe) => {
            // A multi-state image can only be drawn from a pattern, so copy the visible cells, or
            // all cells if the view is beyond the range of `i64`.
            let visible = part.bounds().and_then(|bounds| bounds.to_rect().ok());
            let copy = visible
                .map_or_else(|| universe.to_pattern(), |rect| universe.to_pattern_in(rect))?;
            draw_states(part, &copy, codes)?;
        }
    }
    for (number, layer) in layers {
        let mut is_in_layer = vec![false; pixel_count];
        let (dead, live) = (false, true);
        part.draw(layer, &mut is_in_layer, dead, live)?;
        for (code, is_in_layer) in codes.iter_mut().zip(is_in_layer) {
            // Matches cover the cells, but regions show only in empty pixels.
            if is_in_layer & ((*code == 0) | (*number == MATCH_LAYER)) {
                *code = FIRST_LAYER_CODE + number;
            }
        }
    }
    let (groups, _empty_remainder) = padded_codes.as_chunks();
    let (nonempty_groups, bytes) = encode(groups);
    let header = json!({"view": viewport_json(view), "part": viewport_json(part), "groups": nonempty_groups});
    Ok(Message::with(header, bytes))
}

/// Draws a pattern whose rule has more than two states.
fn draw_states(
    viewport: &Viewport,
    pattern: &Pattern,
    codes: &mut [PixelCode],
) -> sparselife::Result<()> {
    viewport.draw_shaded_states(pattern, codes, |state, strength| match state {
        0 => 0,
        _ => {
            // `strength` is from 0 to 1. Adding 0.5 rounds to the nearest shade.
            let shade = (strength * f32::from(FULL_SHADE) + 0.5) as PixelCode;
            SHADES * PixelCode::from(state) + shade
        }
    })
}

/// Returns the part of `view` whose pixels overlap `bounds`.
fn part_over(view: &Viewport, bounds: &Bounds) -> Viewport {
    // Along one axis, returns the first pixel and the number of pixels that overlap the cells from
    // `first` to `last`. `start_of` gives the first cell of a pixel.
    let span = |view_pixels: u32,
                start_of: &dyn Fn(u32) -> Coordinate,
                first: &Coordinate,
                last: Coordinate| {
        let pixels = Vec::from_iter(0..view_pixels);
        let start = pixels.partition_point(|&pixel| start_of(pixel + 1) <= *first);
        let end = pixels.partition_point(|&pixel| start_of(pixel) <= last);
        (start as u32, (end - start) as u32)
    };
    let x_of = |column| {
        let (x, _) = view.cell_at(column, 0);
        x
    };
    let y_of = |row| {
        let (_, y) = view.cell_at(0, row);
        y
    };
    let (column, width) = span(view.width(), &x_of, &bounds.x, bounds.right());
    let (row, height) = span(view.height(), &y_of, &bounds.y, bounds.bottom());
    let (x, y) = view.cell_at(column, row);
    Viewport::new(width, height).with_zoom(view.zoom()).at(x, y)
}

/// Returns `viewport` as JSON, in the same form as a [`ViewRequest`].
fn viewport_json(viewport: &Viewport) -> Value {
    let (x, y) = viewport.cell_at(0, 0);
    json!({
        "x": x.to_string(),
        "y": y.to_string(),
        "level": viewport.zoom().unsigned_abs(),
        "width": viewport.width(),
        "height": viewport.height(),
    })
}

/// Encodes groups of pixels as the module's documentation describes. Returns the number of nonempty
/// groups, and the bytes.
fn encode(groups: &[[PixelCode; GROUP_PIXELS]]) -> (usize, Vec<u8>) {
    let mut word_pairs = Vec::new();
    let mut is_all_alive = true;
    for (group_index, group) in
        (0u32..).zip(groups).filter(|(_, group)| **group != [0; GROUP_PIXELS])
    {
        // Bit `i` of the mask is set if pixel `i` of the group is not empty.
        let mask = (0..GROUP_PIXELS).fold(0u32, |mask, i| mask | u32::from(group[i] != 0) << i);
        word_pairs.push([group_index, mask]);
        // Unlike `all`, this fold has no early exit, which leaves the compiler free to vectorize
        // it.
        is_all_alive &=
            group.iter().fold(true, |so_far, &code| so_far & ((code == 0) | (code == ALIVE_CODE)));
    }
    let mut bytes =
        Vec::from_iter(word_pairs.as_flattened().iter().flat_map(|word| word.to_le_bytes()));
    if !is_all_alive {
        for &[group_index, mut mask] in &word_pairs {
            while mask != 0 {
                let code = groups[group_index as usize][mask.trailing_zeros() as usize];
                bytes.extend(code.to_le_bytes());
                mask &= mask - 1; // Clears the lowest set bit.
            }
        }
    }
    (word_pairs.len(), bytes)
}
