//! Computes each pixel's density, which is the fraction of its cells that are alive.
//!
//! A pixel-sized square of the quadtree overlaps up to four pixels, which divide it into four
//! *parts* (see the parent module). One pass from the leaves up computes how each node's live cells
//! are divided among its parts. Each visible square then adds those amounts to its pixels.

use std::ops::Add;

use super::pixel_edge::{EdgeSide, PixelEdge, leaf_masks, parts_at_sides, quadrant_sides};
use super::{TreeLayout, locate};
use crate::base::{Meter, Result, out_of_memory};
use crate::pattern::tree::{LEAF_LEVEL, MIN_ROOT_LEVEL, Quadtree, Tree};
use crate::render::Viewport;

/// For each part of a square, the number of live cells in that part divided by the area of the
/// whole square.
type PartDensities = [f32; 4];

/// The work charged for computing the [`PartDensities`] of one node.
const WORK_PER_SQUARE: u64 = 16;

/// The number of nodes processed between two budget checks.
const BATCH_NODES: usize = 1 << 12;

/// Adds each pixel's density to its element of `pixels`. The viewport's zoom must be below 0, so
/// that a pixel covers several cells.
pub(in crate::render) fn add_densities(
    tree: &Tree,
    viewport: &Viewport,
    pixels: &mut [f32],
    meter: &mut Meter<'_>,
) -> Result<()> {
    let Some(layout) = locate(tree, viewport) else { return Ok(()) };
    // The level of the smallest squares to visit (a square of level n is 2^n cells wide). They are
    // the size of a pixel, as far as the tree's levels allow.
    let lowest = layout.scale.clamp(LEAF_LEVEL, layout.level);
    let contributions = if lowest == LEAF_LEVEL {
        Contributions::Leaves(leaf_pixels(&layout))
    } else {
        Contributions::Nodes(densities_by_node(
            tree,
            &layout.edges,
            lowest,
            size_of_val(pixels),
            meter,
        )?)
    };
    // A leaf contributes a count of cells, and a larger square a fraction of its own area. `weight`
    // converts either into a fraction of a pixel's area.
    let unit_level = if lowest == LEAF_LEVEL { 0 } else { lowest as i32 };
    let weight = 4f32.powi(unit_level + i32::from(viewport.zoom()));
    let [width, height] = layout.size;
    layout.for_each_square(tree, lowest, meter, &mut |(node, [x, y]), _| {
        let mut add = |[dx, dy]: [i64; 2], amount: f32| {
            let (x, y) = (x + dx, y + dy);
            if (0..width).contains(&x) && (0..height).contains(&y) {
                pixels[(y * width + x) as usize] += scaled(amount, weight);
            }
        };
        match &contributions {
            Contributions::Leaves(masks) => {
                let bits = tree.bits(node);
                for &(pixel, mask) in masks {
                    add(pixel, (bits & mask).count_ones() as f32);
                }
            }
            Contributions::Nodes(densities) => {
                for (part, density) in (0..).zip(densities[node as usize]) {
                    add([part % 2, part / 2], density);
                }
            }
        }
        Ok(())
    })
}

/// A precomputed table of how the smallest squares that are visited contribute to their pixels.
enum Contributions {
    /// Used when those squares are leaves: the result of [`leaf_pixels`].
    Leaves(Vec<([i64; 2], u64)>),
    /// Used when those squares are larger: the densities of each node, indexed by node id.
    Nodes(Vec<PartDensities>),
}

/// Returns `amount * factor`, but never rounds a positive amount down to zero. That keeps a lone
/// cell visible in a huge square.
#[inline]
fn scaled(amount: f32, factor: f32) -> f32 {
    if amount > 0.0 { (amount * factor).max(f32::MIN_POSITIVE) } else { 0.0 }
}

/// Returns each pixel that a leaf overlaps, relative to the leaf's first pixel, with a mask of the
/// leaf's cells under it. The leaf must be at least as large as a pixel.
fn leaf_pixels(TreeLayout { scale, edges, .. }: &TreeLayout) -> Vec<([i64; 2], u64)> {
    let [across, down] = edges.each_ref().map(|edge| edge.inset(*scale));
    let mut pixels: Vec<([i64; 2], u64)> = Vec::new();
    for bit in 0..64 {
        let pixel = [across + bit % 8, down + bit / 8].map(|cells| i64::from(cells >> scale));
        match pixels.iter_mut().find(|(known, _)| *known == pixel) {
            Some((_, mask)) => *mask |= 1 << bit,
            None => pixels.push((pixel, 1 << bit)),
        }
    }
    pixels
}

/// Returns the [`PartDensities`] of each node of level `top`, which must be above the leaves and no
/// larger than a pixel. `held_bytes` is the number of bytes that the caller is already using.
fn densities_by_node(
    tree: &Tree,
    edges: &[PixelEdge; 2],
    top: u32,
    held_bytes: usize,
    meter: &mut Meter<'_>,
) -> Result<Vec<PartDensities>> {
    // Below the top level, compute each node as if both pixel edges, vertical and horizontal,
    // crossed it. `parts_at_sides` derives the result for any other position from that.
    let across = [EdgeSide::Across; 2];
    let masks = leaf_masks(edges, across);
    let of_leaf = |bits: &u64| masks.map(|mask| (bits & mask).count_ones() as f32 / 64.0);
    let mut densities = metered_map(tree.leaves(), of_leaf, held_bytes, meter)?;
    // `MIN_ROOT_LEVEL` is the first level above the leaves.
    for level in MIN_ROOT_LEVEL..=top {
        let sides = if level == top { edges.each_ref().map(PixelEdge::side) } else { across };
        let sides = quadrant_sides(edges, level, sides);
        let of_node = |quadrants: &[u32; 4]| {
            let [nw, ne, sw, se] = [0, 1, 2, 3]
                .map(|i| parts_at_sides(densities[quadrants[i] as usize], sides[i], 0.0, f32::add));
            // A quadrant has a quarter of the node's area.
            [0, 1, 2, 3].map(|part| scaled(nw[part] + ne[part] + sw[part] + se[part], 0.25))
        };
        densities =
            metered_map(tree.nodes(level), of_node, held_bytes + size_of_val(&*densities), meter)?;
    }
    Ok(densities)
}

/// Maps `squares` to their densities, charging the work and memory to `meter`. `held_bytes` is the
/// number of bytes already in use.
fn metered_map<T>(
    squares: &[T],
    densities_of: impl Fn(&T) -> PartDensities,
    held_bytes: usize,
    meter: &mut Meter<'_>,
) -> Result<Vec<PartDensities>> {
    meter.require_memory((held_bytes + squares.len() * size_of::<PartDensities>()) as u64)?;
    let mut densities = Vec::new();
    densities.try_reserve_exact(squares.len()).map_err(out_of_memory)?;
    for batch in squares.chunks(BATCH_NODES) {
        meter.spend(WORK_PER_SQUARE * batch.len() as u64)?;
        densities.extend(batch.iter().map(&densities_of));
    }
    Ok(densities)
}
