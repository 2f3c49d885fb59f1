//! Draws a pattern for the page, in a form that is small and quick to read. `page/frame.js` reads it.
//!
//! A pixel is one cell or, zoomed out, a square of cells. The page enlarges it and gives it its color. Each pixel has
//! an *ink*: 0 for none, 16 times a state plus a shade from 0 to 15, or [`FIRST_LAYER`] plus the number of a layer.
//!
//! Only the part of the view that is over the pattern is sent. Its pixels are taken in reading order, in groups of 32.
//! For each group that has any ink there are two 32-bit words: the number of the group, and a bit for each pixel with
//! ink. The inks follow, in 16 bits each, unless every one is [`ALIVE`]. All have their lowest byte first.

use serde_json::{Value, json};
use sparselife::render::Viewport;
use sparselife::{Bounds, Coordinate, Limit, Limits, Pattern, Universe};

use super::message::Message;
use crate::failure::{Failure, Result};

type Ink = u16;

const FULL_SHADE: Ink = 15;
/// A lone cell must still show.
const FAINTEST_SHADE: Ink = 5;
const ALIVE: Ink = 16 + FULL_SHADE;
const FIRST_LAYER: Ink = 16 * 256;

/// The number of colors for regions. Each has a layer, and these first layers lie under the cells.
pub(super) const REGION_COLORS: u16 = 6;

/// The number of the layer that shows matches, which covers the cells.
pub(super) const MATCH_LAYER: u16 = REGION_COLORS;

/// The part of the plane that a tab shows.
#[derive(serde::Deserialize)]
pub(super) struct View {
    /// The cell at the top left.
    x: String,
    y: String,
    /// A pixel is 2 to this power cells wide.
    level: u16,
    width: u16,
    height: u16,
}

impl View {
    pub(super) fn viewport(&self, limits: &Limits) -> Result<Viewport> {
        let most = limits.get(Limit::Pixels);
        if u64::from(self.width) * u64::from(self.height) > most {
            return Err(Failure::failed(format!(
                "the view has more than {most} pixels; use `--limit pixels=N`"
            )));
        }
        let x = Coordinate::parse_with(&self.x, limits)?;
        let y = Coordinate::parse_with(&self.y, limits)?;
        let zoom = 0i16.saturating_sub_unsigned(self.level);
        Ok(Viewport::new(self.width.into(), self.height.into()).with_zoom(zoom).at(x, y))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Cells<'a> {
    Snapshot(&'a Pattern),
    Running(&'a Universe),
}

/// Draws the part of `view` that is over the `bounds` of the `cells`, and then the live cells of each of the numbered
/// `layers`. The view's zoom is at most 0.
pub(super) fn draw(
    view: &Viewport,
    cells: Cells<'_>,
    bounds: Option<&Bounds>,
    layers: &[(u16, Pattern)],
) -> Result<Message> {
    let viewport = &bounds.map_or(Viewport::new(0, 0), |bounds| part_over(view, bounds));
    let length = viewport.width() as usize * viewport.height() as usize;
    let mut inks: Vec<Ink> = vec![0; length.next_multiple_of(32)];
    let shades = Vec::from_iter([0].into_iter().chain(16 + FAINTEST_SHADE..=ALIVE));
    match cells {
        _ if length == 0 => {}
        Cells::Snapshot(pattern) if pattern.rule().states() == 2 => {
            viewport.draw_shaded(pattern, &mut inks[..length], &shades)?;
        }
        Cells::Running(universe) if universe.rule().states() == 2 => {
            viewport.draw_universe_shaded(universe, &mut inks[..length], &shades)?;
        }
        Cells::Snapshot(pattern) => draw_states(viewport, pattern, &mut inks[..length])?,
        Cells::Running(universe) => {
            let shown = viewport.bounds().and_then(|bounds| bounds.to_rect().ok());
            let copy =
                shown.map_or_else(|| universe.to_pattern(), |rect| universe.to_pattern_in(rect))?;
            draw_states(viewport, &copy, &mut inks[..length])?;
        }
    }
    for (number, layer) in layers {
        let mut has_cell = vec![false; length];
        viewport.draw(layer, &mut has_cell, false, true)?;
        for (ink, has_cell) in inks.iter_mut().zip(has_cell) {
            if has_cell & ((*ink == 0) | (*number == MATCH_LAYER)) {
                *ink = FIRST_LAYER + number;
            }
        }
    }
    let (groups, bytes) = encode(inks.as_chunks().0);
    let header = json!({"view": header_of(view), "part": header_of(viewport), "groups": groups});
    Ok(Message::with(header, bytes))
}

fn draw_states(viewport: &Viewport, pattern: &Pattern, inks: &mut [Ink]) -> sparselife::Result<()> {
    viewport.draw_shaded_states(pattern, inks, |state, strength| match state {
        0 => 0,
        _ => 16 * Ink::from(state) + (strength * f32::from(FULL_SHADE) + 0.5) as Ink,
    })
}

/// The pixels of `view` that lie over `bounds`.
fn part_over(view: &Viewport, bounds: &Bounds) -> Viewport {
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

/// It is the form that a [`View`] is read from.
fn header_of(viewport: &Viewport) -> Value {
    let (x, y) = viewport.cell_at(0, 0);
    json!({
        "x": x.to_string(),
        "y": y.to_string(),
        "level": viewport.zoom().unsigned_abs(),
        "width": viewport.width(),
        "height": viewport.height(),
    })
}

/// Returns the number of groups that have ink, and the bytes.
fn encode(groups: &[[Ink; 32]]) -> (usize, Vec<u8>) {
    let mut words = Vec::new();
    let mut is_plain = true;
    for (number, group) in (0u32..).zip(groups).filter(|(_, group)| **group != [0; 32]) {
        let bits = (0..32).fold(0u32, |bits, index| bits | u32::from(group[index] != 0) << index);
        words.push([number, bits]);
        is_plain &= group.iter().fold(true, |all, &ink| all & ((ink == 0) | (ink == ALIVE)));
    }
    let mut bytes = Vec::from_iter(words.as_flattened().iter().flat_map(|word| word.to_le_bytes()));
    if !is_plain {
        for &[number, mut bits] in &words {
            while bits != 0 {
                bytes.extend(groups[number as usize][bits.trailing_zeros() as usize].to_le_bytes());
                bits &= bits - 1;
            }
        }
    }
    (words.len(), bytes)
}
