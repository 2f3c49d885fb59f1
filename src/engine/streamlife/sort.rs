//! The base case: the layers are merged and stepped, and the cells are sorted into layers again.
//!
//! A cell goes to the second layer if all near it have lately moved by a heading that belongs there.
//! That depends on no square's place, so a ship that lies across two is sorted alike by both.

use super::heading::{HEADINGS, Heading, PERIOD};
use crate::engine::jumps::leaf::{self, Leaf};
use crate::engine::store::Store;
use crate::kernel::{Job, Lanes, Program, Stack, Words};
use crate::tree::{EMPTY, Quarters};

/// The generations of a whole base case. Shorter ones leave every cell in the first layer.
const WHOLE: u32 = 16;

/// How far around a cell the others must have moved with it.
const RADIUS: usize = 2;

/// For each pair of squares of four leaves, the two layers of its middle some generations on.
pub(super) struct SortedMiddles<'a> {
    pub(super) layers: [&'a [Quarters]; 2],
    pub(super) store: &'a Store<Leaf>,
    pub(super) program: &'a Program,
    pub(super) generations: u32,
    pub(super) odd: bool,
    pub(super) middles: &'a mut Vec<Leaf>,
}

impl Job for SortedMiddles<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { layers, store, program, generations, odd, middles } = self;
        layers.into_iter().for_each(|squares| leaf::prefetch_leaves(store, squares));
        let mut stack = Stack::new();
        for (first, second) in
            layers[0].chunks(Stack::WINDOWS).zip(layers[1].chunks(Stack::WINDOWS))
        {
            leaf::fill(&mut stack, store, first);
            for (window, &quarters) in
                second.iter().enumerate().filter(|(_, it)| **it != [EMPTY; 4])
            {
                leaf::for_each_row(store, quarters, |row, cells| {
                    stack.rows[row].0[window] |= cells
                });
            }
            let mut marks = [Words::default(); 64];
            if generations == WHOLE {
                // The last period cannot be used: too little around the middle is sound by then.
                stack.advance::<L>(program, WHOLE as usize - 2 * PERIOD, odd);
                let before = stack.rows;
                stack.advance::<L>(program, PERIOD, odd);
                for heading in HEADINGS.into_iter().skip(1).step_by(2) {
                    mark::<L>(&mut marks, heading, &before, &stack.rows);
                }
                stack.advance::<L>(program, PERIOD, odd);
            } else {
                stack.advance::<L>(program, generations as usize, odd);
            }
            for at in 0..first.len() {
                middles.push(leaf::middle(|row| stack.rows[row].0[at] & !marks[row].0[at]));
                middles.push(leaf::middle(|row| stack.rows[row].0[at] & marks[row].0[at]));
            }
        }
    }
}

/// Marks where, a period after `after`, the cells will be that have come from `before` by `heading`.
#[inline(always)]
fn mark<L: Lanes>(
    marks: &mut [Words; 64],
    heading: Heading,
    before: &[Words; 64],
    after: &[Words; 64],
) {
    let mut near_misfit = [L::splat(0); 64];
    for row in heading.source_of(16) - RADIUS..heading.source_of(48) + RADIUS {
        let misfit =
            heading.move_along(L::load(&before[heading.source_of(row)])).xor(L::load(&after[row]));
        near_misfit[row] = misfit;
        for cells in 1..=RADIUS as u32 {
            near_misfit[row] = near_misfit[row].or(misfit.east(cells)).or(misfit.west(cells));
        }
    }
    for (row, marks) in marks.iter_mut().enumerate().take(48).skip(16) {
        let source = heading.source_of(row);
        let mut steady = L::load(&after[source]);
        for &misfit in &near_misfit[source - RADIUS..=source + RADIUS] {
            steady = steady.and_not(misfit);
        }
        *marks = L::load(marks).or(heading.move_along(steady)).store();
    }
}
