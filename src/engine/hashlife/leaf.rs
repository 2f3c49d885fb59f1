//! The leaf of 32x32 cells, and the base case of the recursion.

use super::store::{Key, Keys, Record, RecordEntry, Store};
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

/// The 32x32 cells of four leaves whose corner is at `left` and `top`, each less than 32.
#[inline]
pub(in crate::engine) fn cut_out(
    store: &Store<Leaf>,
    quarters: Quarters,
    left: usize,
    top: usize,
) -> Leaf {
    // Both halves of a word are shifted at once.
    let from_west = (LOW_HALF >> left) * (1 + (1 << 32));
    let mut rows = [0; 48];
    for (half, [west, east]) in quarters.as_chunks().0.iter().enumerate() {
        let (west, east) = (store.leaf(*west), store.leaf(*east));
        for (word, rows) in rows[32 * half..][..16].iter_mut().enumerate() {
            *rows =
                west.word(word) >> left & from_west | east.word(word) << (32 - left) & !from_west;
        }
    }
    // Each word holds rows 16 apart, so these pair the lower rows of the north with the upper ones of the south.
    for word in 16..32 {
        rows[word] = rows[word - 16] >> 32 | rows[word + 16] << 32;
    }
    std::array::from_fn(|word| rows[top % 32 + word])
}

/// Asks for the leaves of these squares to be brought into the cache.
#[inline]
pub(in crate::engine) fn prefetch_leaves(store: &Store<Leaf>, squares: &[Quarters]) {
    for &id in squares.as_flattened() {
        let line = std::ptr::from_ref(store.leaf(id)).cast::<[u8; 64]>();
        [line, line.wrapping_add(1)].into_iter().for_each(prefetch);
    }
}

/// Fills a stack's first windows, each with the cells of one square of four leaves from every layer.
#[inline(always)]
pub(in crate::engine) fn fill<L: Lanes, const LAYERS: usize>(
    stack: &mut Stack<L>,
    store: &Store<Leaf>,
    layers: [&[Quarters]; LAYERS],
) {
    // The words go into their lanes as they are, and are then sorted into rows for all lanes at once.
    let (leaves, count) = (stack.rows.as_chunks_mut::<16>().0, layers[0].len().min(L::COUNT));
    for window in 0..count {
        for (quarter, words) in leaves.iter_mut().enumerate() {
            let layers = layers.map(|squares| store.leaf(squares[window][quarter]));
            for (word, lanes) in words.iter_mut().enumerate() {
                lanes.lanes_mut()[window] =
                    layers.iter().fold(0, |all, leaf| all | leaf.word(word));
            }
        }
    }
    let low = L::splat(LOW_HALF);
    for half in stack.rows.as_chunks_mut::<32>().0 {
        for word in 0..16 {
            let (west, east) = (half[word], half[word + 16]);
            half[word] = west.and(low).or(east.east(32));
            half[word + 16] = west.west(32).or(east.and_not(low));
        }
    }
    stack.renew(count);
}

/// Rows and columns 16 to 47 of each window, as the words of leaves.
#[inline(always)]
pub(in crate::engine) fn middles<L: Lanes>(rows: &[L; 64]) -> [L; 16] {
    let (mut words, low) = ([L::splat(0); 16], L::splat(LOW_HALF));
    for (index, word) in words.iter_mut().enumerate() {
        *word = rows[index + 16].west(16).and(low).or(rows[index + 32].east(16).and_not(low));
    }
    words
}

/// The leaf in one lane of `words`.
#[inline(always)]
pub(in crate::engine) fn in_lane<L: Lanes>(words: &[L; 16], lane: usize) -> Leaf {
    std::array::from_fn(|word| words[word].lanes()[lane])
}

/// The middles of squares of four leaves, some generations on: at most 16.
pub(super) struct BaseCases<'a, 'k> {
    pub(super) squares: &'a [Quarters],
    pub(super) store: &'a Store<Leaf>,
    pub(super) program: &'a Program,
    pub(super) generations: u32,
    pub(super) odd: bool,
    pub(super) middles: &'a mut Keys<'k, Leaf>,
}

impl Job for BaseCases<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { squares, store, program, generations, odd, middles } = self;
        let mut stack = Stack::<L>::new();
        prefetch_leaves(store, &squares[..squares.len().min(L::COUNT)]);
        for (index, group) in squares.chunks(L::COUNT).enumerate() {
            prefetch_leaves(store, squares.chunks(L::COUNT).nth(index + 1).unwrap_or(&[]));
            fill(&mut stack, store, [group]);
            stack.advance(program, generations as usize, odd);
            let words = self::middles(&stack.rows);
            for lane in 0..group.len() {
                middles.put(index * L::COUNT + lane, in_lane(&words, lane));
            }
        }
    }
}
