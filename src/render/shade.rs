//! Turns densities into shades.

use super::{Viewport, raster};
use crate::base::{Error, ErrorKind, Meter, Result, out_of_memory};
use crate::pattern::Pattern;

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
    let &[dead, ref between @ .., live] = shades else {
        let cause = "shading takes at least two shades: one for no cells, and one for some";
        return Err(Error::new(ErrorKind::Invalid, cause));
    };
    if viewport.zoom() >= 0 || between.is_empty() {
        return viewport.draw(pattern, pixels, dead, live);
    }
    meter.need_room_for(pixels.len() as u64 * size_of::<f32>() as u64)?;
    let mut densities = Vec::new();
    densities.try_reserve_exact(pixels.len()).map_err(out_of_memory)?;
    for batch in pixels.chunks(BATCH) {
        meter.spend(batch.len() as u64)?;
        densities.resize(densities.len() + batch.len(), 0.0);
    }
    raster::add_densities(pattern.tree(), viewport, &mut densities, meter)?;

    let (full, steps) = (full_density(&densities, meter)?, between.len() as f32);
    for (pixels, densities) in pixels.chunks_mut(BATCH).zip(densities.chunks(BATCH)) {
        meter.spend(2 * pixels.len() as u64)?;
        for (pixel, &density) in pixels.iter_mut().zip(densities) {
            *pixel = match density {
                0.0 => dead,
                _ => *between.get((density / full * steps + 0.5) as usize).unwrap_or(&live),
            };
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
