//! Draws a *frame*: an image of the cells in one tab's view, encoded to be small and quick to
//! decode. `page/frame.js` decodes it, gives it colors and scales it up.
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

/// The number of shades, and so of codes, for each state.
const SHADES: PixelCode = 16;
const FULL_SHADE: PixelCode = SHADES - 1;
/// The lowest shade used under a two-state rule. It keeps a lone cell visible when zoomed out.
const FAINTEST_SHADE: PixelCode = 5;
/// The code for state 1 at full shade.
const ALIVE_CODE: PixelCode = SHADES + FULL_SHADE;
/// The code for layer 0, which follows the codes of all 256 states.
const FIRST_LAYER_CODE: PixelCode = SHADES * 256;

/// The number of colors for captured regions. Each color has a layer, numbered from 0. These layers
/// show only in pixels that are otherwise empty.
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

/// Draws the frame for `view`, whose zoom must be at most 0. `bounds` is the bounding box of
/// `cells`. Each entry of `layers` is a layer number and a pattern whose live cells are to be
/// highlighted.
pub(super) fn draw(
    view: &Viewport,
    cells: CellSource<'_>,
    bounds: Option<&Bounds>,
    layers: &[(u16, Pattern)],
) -> Result<Message> {
    let viewport = &bounds.map_or(Viewport::new(0, 0), |bounds| part_over(view, bounds));
    let length = viewport.width() as usize * viewport.height() as usize;
    let mut codes: Vec<PixelCode> = vec![0; length.next_multiple_of(32)];
    let shades = Vec::from_iter([0].into_iter().chain(SHADES + FAINTEST_SHADE..=ALIVE_CODE));
    match cells {
        _ if length == 0 => {}
        CellSource::Snapshot(pattern) if pattern.rule().states() == 2 => {
            viewport.draw_shaded(pattern, &mut codes[..length], &shades)?;
        }
        CellSource::Running(universe) if universe.rule().states() == 2 => {
            viewport.draw_universe_shaded(universe, &mut codes[..length], &shades)?;
        }
        CellSource::Snapshot(pattern) => draw_states(viewport, pattern, &mut codes[..length])?,
        CellSource::Running(universe) => {
            let visible = viewport.bounds().and_then(|bounds| bounds.to_rect().ok());
            let copy = visible
                .map_or_else(|| universe.to_pattern(), |rect| universe.to_pattern_in(rect))?;
            draw_states(viewport, &copy, &mut codes[..length])?;
        }
    }
    for (number, layer) in layers {
        let mut has_cell = vec![false; length];
        viewport.draw(layer, &mut has_cell, false, true)?;
        for (code, has_cell) in codes.iter_mut().zip(has_cell) {
            if has_cell & ((*code == 0) | (*number == MATCH_LAYER)) {
                *code = FIRST_LAYER_CODE + number;
            }
        }
    }
    let (groups, bytes) = encode(codes.as_chunks().0);
    let header =
        json!({"view": viewport_json(view), "part": viewport_json(viewport), "groups": groups});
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
            SHADES * PixelCode::from(state) + (strength * f32::from(FULL_SHADE) + 0.5) as PixelCode
        }
    })
}

/// Returns the part of `view` whose pixels overlap `bounds`.
fn part_over(view: &Viewport, bounds: &Bounds) -> Viewport {
    // Along one axis, returns the first pixel and the number of pixels that overlap the cells from
    // `first` to `last`. `start_of` gives the first cell of a pixel.
    let span = |pixels: u32,
                start_of: &dyn Fn(u32) -> Coordinate,
                first: &Coordinate,
                last: Coordinate| {
        let pixels = Vec::from_iter(0..pixels);
        let before = pixels.partition_point(|&pixel| start_of(pixel + 1) <= *first);
        let up_to_end = pixels.partition_point(|&pixel| start_of(pixel) <= last);
        (before as u32, (up_to_end - before) as u32)
    };
    let (column, width) =
        span(view.width(), &|column| view.cell_at(column, 0).0, &bounds.x, bounds.right());
    let (row, height) =
        span(view.height(), &|row| view.cell_at(0, row).1, &bounds.y, bounds.bottom());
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
fn encode(groups: &[[PixelCode; 32]]) -> (usize, Vec<u8>) {
    let mut words = Vec::new();
    let mut is_all_alive = true;
    for (number, group) in (0u32..).zip(groups).filter(|(_, group)| **group != [0; 32]) {
        let bits = (0..32).fold(0u32, |bits, index| bits | u32::from(group[index] != 0) << index);
        words.push([number, bits]);
        is_all_alive &=
            group.iter().fold(true, |all, &code| all & ((code == 0) | (code == ALIVE_CODE)));
    }
    let mut bytes = Vec::from_iter(words.as_flattened().iter().flat_map(|word| word.to_le_bytes()));
    if !is_all_alive {
        for &[number, mut bits] in &words {
            while bits != 0 {
                bytes.extend(groups[number as usize][bits.trailing_zeros() as usize].to_le_bytes());
                bits &= bits - 1;
            }
        }
    }
    (words.len(), bytes)
}
