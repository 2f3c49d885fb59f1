//! The share of each pixel's cells that are alive.
//!
//! As in a sweep, one pass from the leaves up tells how each square of a pixel's size is divided
//! among the pixels that it overlaps. Those that show are then added to their pixels.

use std::ops::Add;

use super::cut::{Cut, SideOfCut, leaf_masks, moved, quarter_places};
use super::{Layout, locate};
use crate::base::{Meter, Result, out_of_memory};
use crate::pattern::tree::{LEAF_LEVEL, MIN_ROOT_LEVEL, Quadtree, Tree};
use crate::render::Viewport;

/// The live cells in each part of a square, over the area of the whole square.
type Shares = [f32; 4];

/// The work of finding one square's shares.
const WORK_PER_SQUARE: u64 = 16;

/// The nodes between two looks at the budget.
const BATCH: usize = 1 << 12;

/// Adds to each of `pixels` its density. The viewport's zoom is below 0.
pub(in crate::render) fn add_densities(
    tree: &Tree,
    viewport: &Viewport,
    pixels: &mut [f32],
    meter: &mut Meter<'_>,
) -> Result<()> {
    let Some(layout) = locate(tree, viewport) else { return Ok(()) };
    let lowest = layout.scale.clamp(LEAF_LEVEL, layout.level);
    let source = if lowest == LEAF_LEVEL {
        Source::Leaves(leaf_pixels(&layout))
    } else {
        Source::Nodes(shares_by_node(tree, &layout.cuts, lowest, size_of_val(pixels), meter)?)
    };
    // What a share of a lowest square, or a cell of a leaf, is of a pixel.
    let unit = if lowest == LEAF_LEVEL { 0 } else { lowest as i32 };
    let weight = 4f32.powi(unit + i32::from(viewport.zoom()));
    let [width, height] = layout.size;
    layout.for_each_square(tree, lowest, meter, &mut |(node, [x, y]), _| {
        let mut add = |[dx, dy]: [i64; 2], amount: f32| {
            let (x, y) = (x + dx, y + dy);
            if (0..width).contains(&x) && (0..height).contains(&y) {
                pixels[(y * width + x) as usize] += scaled(amount, weight);
            }
        };
        match &source {
            Source::Leaves(masks) => {
                let bits = tree.bits(node);
                masks.iter().for_each(|&(at, mask)| add(at, (bits & mask).count_ones() as f32));
            }
            Source::Nodes(shares) => (0..)
                .zip(shares[node as usize])
                .for_each(|(part, share)| add([part % 2, part / 2], share)),
        }
        Ok(())
    })
}

/// What the lowest squares give to their pixels.
enum Source {
    /// Each pixel that a leaf overlaps, counted from its first, and the cells under that.
    Leaves(Vec<([i64; 2], u64)>),
    Nodes(Vec<Shares>),
}

/// A product that is zero only if `amount` is, so that no cell is lost in a vast square.
#[inline]
fn scaled(amount: f32, factor: f32) -> f32 {
    if amount > 0.0 { (amount * factor).max(f32::MIN_POSITIVE) } else { 0.0 }
}

/// The pixels that a leaf overlaps, if it is at least as large as one.
fn leaf_pixels(Layout { scale, cuts, .. }: &Layout) -> Vec<([i64; 2], u64)> {
    let [across, down] = cuts.each_ref().map(|cut| cut.inset(*scale));
    let mut pixels: Vec<([i64; 2], u64)> = Vec::new();
    for bit in 0..64 {
        let at = [across + bit % 8, down + bit / 8].map(|cells| i64::from(cells >> scale));
        match pixels.iter_mut().find(|(known, _)| *known == at) {
            Some((_, mask)) => *mask |= 1 << bit,
            None => pixels.push((at, 1 << bit)),
        }
    }
    pixels
}

/// The shares of each node of `top`, a level above the leaves whose squares are no larger than a
/// pixel. The caller holds `held` bytes meanwhile.
fn shares_by_node(
    tree: &Tree,
    cuts: &[Cut; 2],
    top: u32,
    held: usize,
    meter: &mut Meter<'_>,
) -> Result<Vec<Shares>> {
    // Below the top, each node is taken to lie across both cuts. Its other places follow from that.
    let across = [SideOfCut::Across; 2];
    let masks = leaf_masks(cuts, across);
    let of_leaf = |bits: &u64| masks.map(|mask| (bits & mask).count_ones() as f32 / 64.0);
    let mut shares = metered_map(tree.leaves(), of_leaf, held, meter)?;
    for level in MIN_ROOT_LEVEL..=top {
        let places = if level == top { cuts.each_ref().map(Cut::place) } else { across };
        let places = quarter_places(cuts, level, places);
        let of_node = |quarters: &[u32; 4]| {
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|i| moved(shares[quarters[i] as usize], places[i], 0.0, f32::add));
            [0, 1, 2, 3].map(|part| scaled(a[part] + b[part] + c[part] + d[part], 0.25))
        };
        shares = metered_map(tree.nodes(level), of_node, held + size_of_val(&*shares), meter)?;
    }
    Ok(shares)
}

fn metered_map<T>(
    squares: &[T],
    shares_of: impl Fn(&T) -> Shares,
    held: usize,
    meter: &mut Meter<'_>,
) -> Result<Vec<Shares>> {
    meter.need_room_for((held + squares.len() * size_of::<Shares>()) as u64)?;
    let mut shares = Vec::new();
    shares.try_reserve_exact(squares.len()).map_err(out_of_memory)?;
    for batch in squares.chunks(BATCH) {
        meter.spend(WORK_PER_SQUARE * batch.len() as u64)?;
        shares.extend(batch.iter().map(&shares_of));
    }
    Ok(shares)
}
