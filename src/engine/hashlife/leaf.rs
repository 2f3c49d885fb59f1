//! The leaf of 32x32 cells, and the base case of the recursion.

use super::store::{Key, Record, RecordEntry, Store};
use crate::engine::kernel::{Job, Lanes, Program, Stack};
use crate::engine::slab::prefetch;
use crate::pattern::tree::Quarters;

/// Word `r` holds row `r` in its low half and row `r + 16` in its high half.
pub(in crate::engine) type Leaf = Record;

const LOW_HALF: u64 = u32::MAX as u64;

/// The first word and the shift that find a block's rows. Blocks count from 0 to 3 on each axis.
fn place_of_block(column: usize, row: usize) -> (usize, usize) {
    (8 * (row % 2), 8 * column + 32 * (row / 2))
}

#[inline]
pub(super) fn block(leaf: &RecordEntry, column: usize, row: usize) -> u64 {
    let (first, shift) = place_of_block(column, row);
    u64::from_le_bytes(std::array::from_fn(|i| (leaf.word(first + i) >> shift) as u8))
}

#[inline]
pub(super) fn toggle_block(leaf: &mut Leaf, column: usize, row: usize, bits: u64) {
    let (first, shift) = place_of_block(column, row);
    for (word, byte) in leaf[first..].iter_mut().zip(bits.to_le_bytes()) {
        *word ^= u64::from(byte) << shift;
    }
}

pub(super) fn population(leaf: &RecordEntry) -> u32 {
    Leaf::of(leaf).iter().map(|word| word.count_ones()).sum()
}

/// Calls `put` with the number and the cells of each of the 64 rows of four leaves.
#[inline(always)]
pub(in crate::engine) fn for_each_row(
    store: &Store<Leaf>,
    quarters: Quarters,
    mut put: impl FnMut(usize, u64),
) {
    for half in 0..2 {
        let (west, east) = (store.leaf(quarters[2 * half]), store.leaf(quarters[2 * half + 1]));
        for word in 0..16 {
            let (west, east) = (west.word(word), east.word(word));
            put(32 * half + word, west & LOW_HALF | east << 32);
            put(32 * half + word + 16, west >> 32 | east & !LOW_HALF);
        }
    }
}

/// Rows and columns 16 to 47 of a window.
#[inline(always)]
pub(in crate::engine) fn middle(row: impl Fn(usize) -> u64) -> Leaf {
    std::array::from_fn(|word| row(word + 16) >> 16 & LOW_HALF | row(word + 32) << 16 & !LOW_HALF)
}

/// Asks for the leaves of these squares to be brought into the cache.
#[inline]
pub(in crate::engine) fn prefetch_leaves(store: &Store<Leaf>, squares: &[Quarters]) {
    for &id in squares.as_flattened() {
        let line = std::ptr::from_ref(store.leaf(id)).cast::<[u8; 64]>();
        [line, line.wrapping_add(1)].into_iter().for_each(prefetch);
    }
}

/// Fills a stack's first windows with these squares.
#[inline(always)]
pub(in crate::engine) fn fill<L: Lanes>(
    stack: &mut Stack<L>,
    store: &Store<Leaf>,
    squares: &[Quarters],
) {
    for (window, &quarters) in (0..L::COUNT).zip(squares) {
        for_each_row(store, quarters, |row, cells| stack.rows[row].lanes_mut()[window] = cells);
    }
    stack.renew(squares.len());
}

/// The middles of squares of four leaves, some generations on: at most 16.
pub(super) struct BaseCases<'a> {
    pub(super) squares: &'a [Quarters],
    pub(super) store: &'a Store<Leaf>,
    pub(super) program: &'a Program,
    pub(super) generations: u32,
    pub(super) odd: bool,
    pub(super) middles: &'a mut Vec<Leaf>,
}

impl Job for BaseCases<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { squares, store, program, generations, odd, middles } = self;
        let mut stack = Stack::<L>::new();
        for (index, group) in squares.chunks(L::COUNT).enumerate() {
            prefetch_leaves(store, squares.chunks(L::COUNT).nth(index + 1).unwrap_or(&[]));
            fill(&mut stack, store, group);
            stack.advance(program, generations as usize, odd);
            middles.extend((0..group.len()).map(|at| middle(|row| stack.rows[row].lanes()[at])));
        }
    }
}
