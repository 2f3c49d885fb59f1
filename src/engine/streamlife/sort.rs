//! The base case: the layers are merged and stepped, and the cells are sorted into layers again.
//!
//! A cell goes to the second layer if all near it have lately moved by a heading that belongs there.
//! That depends on no square's place, so a ship that lies across two is sorted alike by both.

use std::ops::Range;

use super::heading::{HEADINGS, Heading, PERIOD};
use crate::engine::hashlife::bit_leaf::{self, BitLeaf};
use crate::engine::hashlife::store::{Keys, Store};
use crate::engine::kernel::{Job, Lanes, Program, Stack, four};
use crate::pattern::tree::Quarters;

/// The generations of a whole base case. Shorter ones leave every cell in the first layer.
const WHOLE: u32 = 16;

/// How far around a cell the others must have moved with it.
const RADIUS: usize = 2;

/// For each pair of squares of four leaves, its middle some generations on: as a list of pairs.
pub(super) struct SortedMiddles<'a, 'k> {
    pub(super) layers: [&'a [Quarters]; 2],
    pub(super) store: &'a Store,
    pub(super) program: &'a Program,
    pub(super) generations: u32,
    pub(super) odd: bool,
    pub(super) middles: &'a mut Keys<'k, BitLeaf>,
}

impl Job for SortedMiddles<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { layers, store, program, generations, odd, middles } = self;
        layers.into_iter().for_each(|squares| bit_leaf::prefetch_leaves(store, squares));
        let (mut stack, pairs, mut done) = (Stack::<L>::new(), layers[0].len(), 0);
        let mut ships = [L::splat(0); 64];
        for (first, second) in layers[0].chunks(L::COUNT).zip(layers[1].chunks(L::COUNT)) {
            bit_leaf::fill(&mut stack, store, [first, second]);
            let mut marks = [L::splat(0); 64];
            if generations == WHOLE {
                // The last period cannot be used: too little around the middle is sound by then.
                stack.advance(program, WHOLE as usize - 2 * PERIOD, odd);
                let before = stack.rows;
                stack.advance(program, PERIOD, odd);
                // Written out, so that each heading's shifts are constants.
                four!(axis => {
                    let heading = HEADINGS[2 * axis + 1];
                    let rows = heading.source_of(16)..heading.source_of(48);
                    steady(heading, [&before, &stack.rows], rows.clone(), &mut ships);
                    for (marks, ships) in marks[16..].iter_mut().zip(&ships[rows]) {
                        *marks = marks.or(heading.move_along(*ships));
                    }
                });
                stack.advance(program, PERIOD, odd);
            } else {
                stack.advance(program, generations as usize, odd);
            }
            let (mut others, mut ships) =
                (bit_leaf::middles(&stack.rows), bit_leaf::middles(&marks));
            for (others, ships) in others.iter_mut().zip(&mut ships) {
                *ships = ships.and(*others);
                *others = others.xor(*ships);
            }
            for lane in 0..first.len() {
                middles.put(done, bit_leaf::in_lane(&others, lane));
                middles.put(pairs + done, bit_leaf::in_lane(&ships, lane));
                done += 1;
            }
        }
    }
}

/// For each of `rows`, the cells of `after` that have come from `before` by `heading` with all near them.
#[inline(always)]
pub(super) fn steady<L: Lanes>(
    heading: Heading,
    [before, after]: [&[L; 64]; 2],
    rows: Range<usize>,
    steady: &mut [L; 64],
) {
    // Row by row, the cells that are beside a misfit: for the five rows around the next to be judged.
    let mut near = [L::splat(0); 5];
    for row in rows.start - RADIUS..rows.end + RADIUS {
        let misfit = heading.move_along(before[heading.source_of(row)]).xor(after[row]);
        let pair = misfit.or(misfit.east(1));
        near = [near[1], near[2], near[3], near[4], pair.or(pair.west(2)).or(misfit.east(2))];
        let spoiled = near[0].or(near[1]).or(near[2]).or(near[3]).or(near[4]);
        steady[row - RADIUS] = after[row - RADIUS].and_not(spoiled);
    }
}
