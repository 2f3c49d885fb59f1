//! Shades a zoomed-out view, so that pixels with more live cells look stronger.
//!
//! A pixel's *density* is the fraction of the cells under it that are alive. Its *shade* is that
//! density on a scale from 0 to 1 that is fitted to the view.

use super::{Viewport, raster};
use crate::base::{Error, ErrorKind, Meter, Result, out_of_memory};
use crate::engine::Tiles;
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;

/// The number of pixels processed between two budget checks.
const BATCH_PIXELS: usize = 1 << 16;

/// The work charged for computing one pixel's shade and passing it on.
const SHADE_WORK_PER_PIXEL: u64 = 2;

/// A pixel gets the full shade once its density reaches this multiple of the root mean square of
/// the nonzero densities. The value was chosen by eye, on breeders, metacells and soups.
const FULL_SHADE_RMS_MULTIPLE: f64 = 2.5;

/// Implements [`Viewport::draw_shaded`], charging the work to `meter`. `pixels` must have the
/// viewport's size. `shades` holds the color for a pixel with no live cell, followed by the colors
/// for increasing densities.
pub(super) fn draw<P: Copy>(
    viewport: &Viewport,
    pattern: &Pattern,
    pixels: &mut [P],
    shades: &[P],
    meter: &mut Meter<'_>,
) -> Result<()> {
    // No densities are needed if each pixel covers at most one cell, or there are only two shades.
    if let &[dead, ref between @ .., live] = shades
        && (viewport.zoom() >= 0 || between.is_empty())
    {
        return viewport.draw(pattern, pixels, dead, live);
    }
    draw_from(viewport, ShadedCells::Tree(pattern.tree()), pixels, shades, meter)
}

/// The live cells to shade: a pattern's quadtree, or the tiles of a running engine.
#[derive(Clone, Copy)]
pub(super) enum ShadedCells<'a> {
    Tree(&'a Tree),
    Tiles(&'a Tiles),
}

/// Like [`draw`], but for any `source`. The viewport's zoom must be below 0.
pub(super) fn draw_from<P: Copy>(
    viewport: &Viewport,
    source: ShadedCells<'_>,
    pixels: &mut [P],
    shades: &[P],
    meter: &mut Meter<'_>,
) -> Result<()> {
    let &[dead, ref between @ .., live] = shades else {
        let cause = "shading takes at least two shades: one for no cells, and one for some";
        return Err(Error::new(ErrorKind::Invalid, cause));
    };
    let steps = between.len() as f32;
    for_each_shade(viewport, source, meter, |index, shade| {
        // Round to the nearest color in the sequence of `between` followed by `live`.
        let lit = |shade: f32| *between.get((shade * steps + 0.5) as usize).unwrap_or(&live);
        pixels[index] = shade.map_or(dead, lit);
    })
}

/// Calls `visit` with the index and the shade of each pixel. The shade is `None` if the pixel has
/// no live cell, and otherwise above 0 and at most 1. The viewport's zoom must be below 0.
pub(super) fn for_each_shade(
    viewport: &Viewport,
    source: ShadedCells<'_>,
    meter: &mut Meter<'_>,
    mut visit: impl FnMut(usize, Option<f32>),
) -> Result<()> {
    let length = viewport.width() as usize * viewport.height() as usize;
    meter.require_memory(length as u64 * size_of::<f32>() as u64)?;
    let mut densities = Vec::new();
    densities.try_reserve_exact(length).map_err(out_of_memory)?;
    // Fill with zeros in batches, so that the budget is checked during a large picture.
    while densities.len() < length {
        meter.spend(BATCH_PIXELS as u64)?;
        densities.resize(length.min(densities.len() + BATCH_PIXELS), 0.0);
    }
    match source {
        ShadedCells::Tree(tree) => raster::add_densities(tree, viewport, &mut densities, meter)?,
        // The scale is fitted to the view, so counts give the same shades as densities.
        ShadedCells::Tiles(tiles) => raster::count_tiles(tiles, viewport, &mut densities),
    }

    let full = full_density(&densities, meter)?;
    for (first, densities) in (0..).step_by(BATCH_PIXELS).zip(densities.chunks(BATCH_PIXELS)) {
        meter.spend(SHADE_WORK_PER_PIXEL * densities.len() as u64)?;
        for (index, &density) in (first..).zip(densities) {
            visit(index, (density > 0.0).then(|| (density / full).min(1.0)));
        }
    }
    Ok(())
}

/// Returns the density that gets the full shade: the highest density, or
/// [`FULL_SHADE_RMS_MULTIPLE`] times the root mean square if that is lower.
///
/// No fixed scale suits both a soup and a Life computer that is a thousand times sparser. Using
/// only the highest density would let one dense cluster dim everything else.
fn full_density(densities: &[f32], meter: &mut Meter<'_>) -> Result<f32> {
    let mut lit_pixels = 0u64;
    let mut sum_of_squares = 0.0;
    let mut max_density = 0f64;
    for batch in densities.chunks(BATCH_PIXELS) {
        meter.spend(batch.len() as u64)?;
        for &density in batch.iter().filter(|&&density| density > 0.0) {
            let density = f64::from(density);
            lit_pixels += 1;
            sum_of_squares += density * density;
            max_density = max_density.max(density);
        }
    }
    let root_mean_square = (sum_of_squares / lit_pixels.max(1) as f64).sqrt();
    Ok(max_density.min(FULL_SHADE_RMS_MULTIPLE * root_mean_square) as f32)
}
