//! Turns densities into shades.

use super::{Viewport, raster};
use crate::base::{Error, ErrorKind, Meter, Result, out_of_memory};
use crate::engine::Tiles;
use crate::pattern::Pattern;
use crate::pattern::tree::Tree;

/// The pixels between two looks at the budget.
const BATCH: usize = 1 << 16;

/// A pixel is at full shade from so many times the root mean square of the densities that are not 0.
/// It was chosen by eye, on breeders, metacells and soups.
const HEADROOM: f64 = 2.5;

/// [`Viewport::draw_shaded`] under a budget. `pixels` has the viewport's size.
pub(super) fn draw<P: Copy>(
    viewport: &Viewport,
    pattern: &Pattern,
    pixels: &mut [P],
    shades: &[P],
    meter: &mut Meter<'_>,
) -> Result<()> {
    if let &[dead, ref between @ .., live] = shades
        && (viewport.zoom() >= 0 || between.is_empty())
    {
        return viewport.draw(pattern, pixels, dead, live);
    }
    draw_from(viewport, Source::Tree(pattern.tree()), pixels, shades, meter)
}

/// The cells that are shaded.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Tree(&'a Tree),
    Tiles(&'a Tiles),
}

/// As [`draw`], for a viewport whose zoom is below 0.
pub(super) fn draw_from<P: Copy>(
    viewport: &Viewport,
    source: Source<'_>,
    pixels: &mut [P],
    shades: &[P],
    meter: &mut Meter<'_>,
) -> Result<()> {
    let &[dead, ref between @ .., live] = shades else {
        let cause = "shading takes at least two shades: one for no cells, and one for some";
        return Err(Error::new(ErrorKind::Invalid, cause));
    };
    let steps = between.len() as f32;
    for_each_shade(viewport, source, meter, |at, shade| {
        let lit = |shade: f32| *between.get((shade * steps + 0.5) as usize).unwrap_or(&live);
        pixels[at] = shade.map_or(dead, lit);
    })
}

/// Calls `visit` with the index of each pixel and, if it has a cell of `source`, its shade: from above 0 to 1.
/// The viewport's zoom is below 0.
pub(super) fn for_each_shade(
    viewport: &Viewport,
    source: Source<'_>,
    meter: &mut Meter<'_>,
    mut visit: impl FnMut(usize, Option<f32>),
) -> Result<()> {
    let length = viewport.width() as usize * viewport.height() as usize;
    meter.need_room_for(length as u64 * size_of::<f32>() as u64)?;
    let mut densities = Vec::new();
    densities.try_reserve_exact(length).map_err(out_of_memory)?;
    while densities.len() < length {
        meter.spend(BATCH as u64)?;
        densities.resize(length.min(densities.len() + BATCH), 0.0);
    }
    match source {
        Source::Tree(tree) => raster::add_densities(tree, viewport, &mut densities, meter)?,
        // The scale is fitted to the view, so counts give the same shades as densities.
        Source::Tiles(tiles) => raster::count_tiles(tiles, viewport, &mut densities),
    }

    let full = full_density(&densities, meter)?;
    for (first, densities) in (0..).step_by(BATCH).zip(densities.chunks(BATCH)) {
        meter.spend(2 * densities.len() as u64)?;
        for (at, &density) in (first..).zip(densities) {
            visit(at, (density > 0.0).then(|| (density / full).min(1.0)));
        }
    }
    Ok(())
}

/// The density that gets the last shade: the greatest, or [`HEADROOM`] if that is less. No fixed
/// scale suits both a soup and a computer a thousand times as sparse, and the greatest alone would
/// let one knot of cells dim all the rest.
fn full_density(densities: &[f32], meter: &mut Meter<'_>) -> Result<f32> {
    let (mut lit, mut squares, mut most) = (0u64, 0.0, 0f64);
    for batch in densities.chunks(BATCH) {
        meter.spend(batch.len() as u64)?;
        for density in batch.iter().filter(|&&density| density > 0.0).map(|&it| f64::from(it)) {
            (lit, squares, most) = (lit + 1, squares + density * density, most.max(density));
        }
    }
    Ok(most.min(HEADROOM * (squares / lit.max(1) as f64).sqrt()) as f32)
}
