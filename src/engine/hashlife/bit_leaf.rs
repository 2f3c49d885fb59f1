//! The leaf of 32x32 bits, and its base case. History's markings are such leaves too, as `trail.rs` describes.

use super::leaf::{Leaf, Spot};
use super::list::List;
use super::question::Attempt;
use super::store::{Key, Keys, Record, RecordEntry, Root, Store, StoredLeaf, Table, Trees};
use super::view::View;
use super::worker::Worker;
use crate::base::{Error, ErrorKind, Meter, Result, Work};
use crate::engine::kernel::{Job, Lanes, Program, Stack};
use crate::engine::slab::prefetch;
use crate::pattern::Pattern;
use crate::pattern::states::{StateBlock, block_of_planes, plane};
use crate::pattern::tree::{EMPTY, NodeId, Quarters, Tree};
use crate::rule::{BOUNDARY, Rule, State};

/// Word `r` holds row `r` in its low half and row `r + 16` in its high half.
pub(crate) type BitLeaf = Record;

pub(crate) const LEAF_LEVEL: u32 = 5;
pub(crate) const BASE_LEVEL: u32 = BitLeaf::BASE_LEVEL;

impl StoredLeaf for BitLeaf {
    const LEVEL: u32 = LEAF_LEVEL;
}

impl Leaf for BitLeaf {
    type Stepping = Program;
    type Scratch = ();

    const BYTES_PER_PIECE: u64 = 3 * Table::<Self>::BYTES_PER_ENTRY;

    fn compile(rule: &Rule) -> Result<Program> {
        Ok(Program::compile(rule.without_markings().require_two_states("this engine")?.steps()))
    }

    fn base_cases(
        worker: &mut Worker<'_, '_>,
        squares: &[Quarters],
        generations: u32,
        odd: bool,
    ) -> Attempt<List> {
        let (program, isa) = (worker.inputs.stepping, worker.inputs.isa);
        worker.count(squares.len() as Work * Work::from(generations) * program.work());
        worker.intern_leaves(squares.len(), |store, middles| {
            isa.run(BaseCases { squares, store, program, generations, odd, middles });
        })
    }

    fn import(store: &mut Store, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<Root> {
        if pattern.highest_state() <= 1 {
            let tree = pattern.tree();
            return store.import(tree, meter, |store, id| {
                Ok([store
                    .leaves
                    .intern(&leaf_of(tree, id, |block| tree.leaves()[block as usize]))?])
            });
        }
        require_held(pattern.highest_state())?;
        let tree = pattern.state_tree()?;
        store.import(tree.shape(), meter, |store, id| {
            let mut leaves = [EMPTY; 4];
            for index in [0, 2, 3] {
                let bits = |block: NodeId| bits_of_trees(&tree.blocks()[block as usize])[index];
                leaves[index] = store.leaves.intern(&leaf_of(tree.shape(), id, bits))?;
            }
            Ok(leaves)
        })
    }

    fn states(store: &Store, leaves: Trees, spot: Spot) -> StateBlock {
        let [first, second, trail, marked] = blocks(store, leaves, spot);
        let alive = first | second;
        // These are the three bits of the state, by the table in `trail.rs`.
        block_of_planes([alive, trail & !(alive ^ marked), marked & !(alive & trail)].into_iter())
    }

    fn occupied(store: &Store, leaves: Trees, spot: Spot) -> u64 {
        blocks(store, leaves, spot).into_iter().fold(0, |cells, bits| cells | bits)
    }

    fn with_block(
        store: &mut Store,
        mut leaves: Trees,
        spot: Spot,
        cells: u64,
        states: &StateBlock,
    ) -> Result<Trees> {
        require_held(states.iter().copied().max().unwrap_or(0))?;
        for (id, bits) in leaves.iter_mut().zip(bits_of_trees(states)) {
            *id = write_block(&mut store.leaves, *id, spot, cells, bits)?;
        }
        Ok(leaves)
    }

    fn population(store: &Store, leaf: NodeId, _: bool) -> u32 {
        Self::of(store.leaf(leaf)).iter().map(|word| word.count_ones()).sum()
    }

    fn live_cells(store: &Store, root: Root) -> Option<View<'_>> {
        Some(View { store, root })
    }
}

/// Whether leaves of bits can hold a pattern and all that becomes of it.
#[cfg(feature = "states")]
pub(crate) fn can_hold(pattern: &Pattern) -> bool {
    let rule = pattern.rule();
    rule.is_two_state() || (rule.is_marked() && pattern.highest_state() < BOUNDARY)
}

fn require_held(state: State) -> Result<()> {
    if state < BOUNDARY {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Unsupported, format!("this engine cannot hold state {state}")))
}

/// The cells that each of a root's trees has for these states, by the table in `trail.rs`. All the live ones go in
/// the first layer.
fn bits_of_trees(states: &StateBlock) -> [u64; 4] {
    let [ones, twos, fours] = [0, 1, 2].map(|bit| plane(states, bit));
    [ones, 0, twos, fours | (twos & ones)]
}

#[inline]
fn blocks(store: &Store, leaves: Trees, spot: Spot) -> [u64; 4] {
    leaves.map(|id| if id == EMPTY { 0 } else { block(store.leaf(id), spot) })
}

const LOW_HALF: u64 = u32::MAX as u64;

/// The first word and the shift that find a block's rows. Blocks count from 0 to 3 on each axis.
fn place_of_block([column, row]: Spot) -> (usize, usize) {
    (8 * (row % 2), 8 * column + 32 * (row / 2))
}

#[inline]
pub(crate) fn block(leaf: &RecordEntry, spot: Spot) -> u64 {
    let (first, shift) = place_of_block(spot);
    u64::from_le_bytes(std::array::from_fn(|i| (leaf.word(first + i) >> shift) as u8))
}

#[inline]
fn toggle_block(leaf: &mut BitLeaf, spot: Spot, bits: u64) {
    let (first, shift) = place_of_block(spot);
    for (word, byte) in leaf[first..].iter_mut().zip(bits.to_le_bytes()) {
        *word ^= u64::from(byte) << shift;
    }
}

/// Returns the id of the leaf that is like leaf `id`, but has `bits` in the `cells` of one block.
pub(crate) fn write_block(
    table: &mut Table<BitLeaf>,
    id: NodeId,
    spot: Spot,
    cells: u64,
    bits: u64,
) -> Result<NodeId> {
    let entry = &table.entries()[id as usize];
    let flips = (block(entry, spot) ^ bits) & cells;
    if flips == 0 {
        return Ok(id);
    }
    let mut leaf = BitLeaf::of(entry);
    toggle_block(&mut leaf, spot, flips);
    table.intern(&leaf)
}

/// The leaf for a pattern's node of that size, given the `bits` of each of the pattern's blocks.
pub(crate) fn leaf_of(tree: &Tree, node: usize, bits: impl Fn(NodeId) -> u64) -> BitLeaf {
    let mut leaf = BitLeaf::default();
    for (outer, quarter) in tree.nodes(LEAF_LEVEL)[node].into_iter().enumerate() {
        for (inner, &block) in tree.nodes(LEAF_LEVEL - 1)[quarter as usize].iter().enumerate() {
            if block != EMPTY {
                let spot = [outer % 2 * 2 + inner % 2, outer / 2 * 2 + inner / 2];
                toggle_block(&mut leaf, spot, bits(block));
            }
        }
    }
    leaf
}

/// The 32x32 cells of four leaves whose corner is at `left` and `top`, each less than 32.
#[inline]
pub(crate) fn cut_out(store: &Store, quarters: Quarters, left: usize, top: usize) -> BitLeaf {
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
pub(crate) fn prefetch_leaves(store: &Store, squares: &[Quarters]) {
    for &id in squares.as_flattened() {
        let line = std::ptr::from_ref(store.leaf(id)).cast::<[u8; 64]>();
        [line, line.wrapping_add(1)].into_iter().for_each(prefetch);
    }
}

/// Fills a stack's first windows, each with the cells of one square of four leaves from every layer.
#[inline(always)]
pub(crate) fn fill<L: Lanes, const LAYERS: usize>(
    stack: &mut Stack<L>,
    store: &Store,
    layers: [&[Quarters]; LAYERS],
) {
    fill_rows(&mut stack.rows, store.leaves.entries(), layers);
    stack.renew(layers[0].len());
}

/// The same for the rows of any windows. The ids are those of `entries`.
#[inline(always)]
pub(crate) fn fill_rows<L: Lanes, const LAYERS: usize>(
    rows: &mut [L; 64],
    entries: &[RecordEntry],
    layers: [&[Quarters]; LAYERS],
) {
    // The words go into their lanes as they are, and are then sorted into rows for all lanes at once.
    let (leaves, count) = (rows.as_chunks_mut::<16>().0, layers[0].len().min(L::COUNT));
    for window in 0..count {
        for (quarter, words) in leaves.iter_mut().enumerate() {
            let layers = layers.map(|squares| &entries[squares[window][quarter] as usize]);
            for (word, lanes) in words.iter_mut().enumerate() {
                lanes.lanes_mut()[window] =
                    layers.iter().fold(0, |all, leaf| all | leaf.word(word));
            }
        }
    }
    let low = L::splat(LOW_HALF);
    for half in rows.as_chunks_mut::<32>().0 {
        for word in 0..16 {
            let (west, east) = (half[word], half[word + 16]);
            half[word] = west.and(low).or(east.east(32));
            half[word + 16] = west.west(32).or(east.and_not(low));
        }
    }
}

/// Rows and columns 16 to 47 of each window, as the words of leaves.
#[inline(always)]
pub(crate) fn middles<L: Lanes>(rows: &[L; 64]) -> [L; 16] {
    let (mut words, low) = ([L::splat(0); 16], L::splat(LOW_HALF));
    for (index, word) in words.iter_mut().enumerate() {
        *word = rows[index + 16].west(16).and(low).or(rows[index + 32].east(16).and_not(low));
    }
    words
}

/// The leaf in one lane of `words`.
#[inline(always)]
pub(crate) fn in_lane<L: Lanes>(words: &[L; 16], lane: usize) -> BitLeaf {
    std::array::from_fn(|word| words[word].lanes()[lane])
}

/// The middles of squares of four leaves, some generations on: at most 16.
struct BaseCases<'a, 'k> {
    squares: &'a [Quarters],
    store: &'a Store,
    program: &'a Program,
    generations: u32,
    odd: bool,
    middles: &'a mut Keys<'k, BitLeaf>,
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
