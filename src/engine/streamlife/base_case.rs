//! StreamLife's base case, which merges the two layers of a 64x64 node, steps the cells, and splits
//! the center into layers again.
//!
//! The [parent module](super) explains the *layers*. A *heading* is a ship's displacement in one
//! *period* of four generations (see `heading.rs`).
//!
//! A live cell goes to the second layer if all the cells near it have recently moved by one of that
//! layer's headings. This test does not depend on where the node's edges are, so a ship that
//! straddles two nodes is put in the same layer by both.

use std::ops::Range;

use super::heading::{HEADINGS, Heading, PERIOD};
use crate::engine::hashlife::bit_leaf::{self, BitLeaf};
use crate::engine::hashlife::store::{KeySink, Store};
use crate::engine::kernel::{KernelJob, Lanes, Program, WindowStack, four};
use crate::pattern::tree::Quadrants;

/// The generations of a full base case. A base case of fewer generations puts every cell in the
/// first layer.
const FULL_GENERATIONS: u32 = 16;

/// The rows of a 64x64 node that its center covers.
const CENTER_ROWS: Range<usize> = 16..48;

/// A cell counts as part of a ship if all cells within this distance have moved with it.
const RADIUS: usize = 2;

/// The kernel job that steps pairs of nodes. A pair is the two layers of one 64x64 square, and each
/// node has four leaves. The job outputs the first layer of every center, and then the second layer
/// of every center.
pub(super) struct LayeredBaseCases<'a, 'k> {
    /// The leaves of each pair's first node, and those of its second node.
    pub(super) layers: [&'a [Quadrants]; 2],
    pub(super) store: &'a Store,
    pub(super) program: &'a Program,
    pub(super) generations: u32,
    /// Whether the starting generation is odd.
    pub(super) odd: bool,
    pub(super) centers: &'a mut KeySink<'k, BitLeaf>,
}

impl KernelJob for LayeredBaseCases<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { layers, store, program, generations, odd, centers } = self;
        for nodes in layers {
            bit_leaf::prefetch_leaves(store, nodes);
        }
        let mut stack = WindowStack::<L>::new();
        let pair_count = layers[0].len();
        let mut position = 0;
        let mut ships = [L::splat(0); 64];
        for (first, second) in layers[0].chunks(L::COUNT).zip(layers[1].chunks(L::COUNT)) {
            bit_leaf::fill(&mut stack, store, [first, second]);
            // The cells that the second layer's ships will occupy at the end.
            let mut final_ships = [L::splat(0); 64];
            if generations == FULL_GENERATIONS {
                // Ships are detected in the second-to-last period, and then moved forward by one
                // period. In the last period, too few cells around the center are still valid.
                stack.advance(program, FULL_GENERATIONS as usize - 2 * PERIOD, odd);
                let before = stack.rows;
                stack.advance(program, PERIOD, odd);
                // The macro unrolls the loop, so that each heading's shifts are constants.
                four!(axis => {
                    // The second heading of each axis belongs in the second layer.
                    let heading = HEADINGS[2 * axis + 1];
                    // The rows whose ships will be in the center one period from now.
                    let rows = heading.source_of(CENTER_ROWS.start)..heading.source_of(CENTER_ROWS.end);
                    find_ship_cells(heading, [&before, &stack.rows], rows.clone(), &mut ships);
                    for (final_row, row) in final_ships[CENTER_ROWS.start..].iter_mut().zip(&ships[rows]) {
                        *final_row = final_row.or(heading.move_along(*row));
                    }
                });
                stack.advance(program, PERIOD, odd);
            } else {
                stack.advance(program, generations as usize, odd);
            }
            // Start with all live cells in the first layer, and move those of ships to the second.
            let mut first_layer = bit_leaf::centers(&stack.rows);
            let mut second_layer = bit_leaf::centers(&final_ships);
            for (first_word, second_word) in first_layer.iter_mut().zip(&mut second_layer) {
                *second_word = second_word.and(*first_word);
                *first_word = first_word.xor(*second_word);
            }
            for lane in 0..first.len() {
                centers.put(position, bit_leaf::in_lane(&first_layer, lane));
                centers.put(pair_count + position, bit_leaf::in_lane(&second_layer, lane));
                position += 1;
            }
        }
    }
}

/// Finds the live cells of `after` whose whole surroundings, up to [`RADIUS`], equal those in
/// `before` moved by `heading`. It writes them to the given `rows` of `ships`, and also overwrites
/// a few rows above those.
#[inline(always)]
pub(super) fn find_ship_cells<L: Lanes>(
    heading: Heading,
    [before, after]: [&[L; 64]; 2],
    rows: Range<usize>,
    ships: &mut [L; 64],
) {
    // For each of the last five rows, the cells that are within two columns of a mismatch.
    let mut near = [L::splat(0); 5];
    for row in rows.start - RADIUS..rows.end + RADIUS {
        let mismatch = heading.move_along(before[heading.source_of(row)]).xor(after[row]);
        let two_wide = mismatch.or(mismatch.shifted_east(1));
        let five_wide = two_wide.or(two_wide.shifted_west(2)).or(mismatch.shifted_east(2));
        near = [near[1], near[2], near[3], near[4], five_wide];
        let near_mismatch = near[0].or(near[1]).or(near[2]).or(near[3]).or(near[4]);
        ships[row - RADIUS] = after[row - RADIUS].and_not(near_mismatch);
    }
}
