//! HashLife's leaf for two-state rules, which is 32x32 bits, and its base case.
//!
//! The base case takes a node of four leaves, steps its 64x64 cells in the kernel, and returns the
//! 32x32 center as a leaf. The kernel calls those 64x64 cells a *window*. It steps several windows
//! at once, one in each lane of its vectors.
//!
//! History rules, which add states that annotate cells, use these leaves too. A [`Root`], which is
//! a whole universe, has four trees of them: two *layers* of live cells (only the StreamLife engine
//! uses the second), and History's two *markings* for the cells that have changed and the cells
//! that the user has marked. `history.rs` has the table that maps a state to those bits.

use super::id_list::IdList;
use super::leaf::{BlockPosition, Leaf};
use super::query::Interruptible;
use super::store::{InternTable, Key, KeySink, LeafKey, Record, RecordEntry, Root, Store, TreeIds};
use super::view::LiveCellView;
use super::worker::JumpWorker;
use crate::base::{Error, ErrorKind, Meter, Result, Work};
use crate::engine::kernel::{KernelJob, Lanes, Program, WindowStack};
use crate::engine::slab::prefetch;
use crate::pattern::Pattern;
use crate::pattern::states::{StateBlock, block_of_planes, plane};
use crate::pattern::tree::{EMPTY, NodeId, Quadrants, Tree};
use crate::rule::{BOUNDARY, Rule, State};

/// A leaf of 32x32 cells in 16 words. Word `r` holds row `r` in its low half and row `r + 16` in
/// its high half.
pub(crate) type BitLeaf = Record;

/// The level of a [`BitLeaf`]. A square of level `n` is 2^`n` cells a side.
pub(crate) const BIT_LEAF_LEVEL: u32 = 5;

/// The level of a node whose quadrants are [`BitLeaf`]s.
pub(crate) const BASE_LEVEL: u32 = BitLeaf::BASE_LEVEL;

impl LeafKey for BitLeaf {
    const LEVEL: u32 = BIT_LEAF_LEVEL;
}

impl Leaf for BitLeaf {
    type CompiledRule = Program;
    type BaseCaseScratch = ();

    // A piece, the unit in which HashLife reads and writes cells, is one leaf in each of the root's
    // four trees. Under a History rule the second layer stays empty, so a piece takes at most three
    // leaves.
    const BYTES_PER_PIECE: u64 = 3 * InternTable::<Self>::BYTES_PER_ENTRY;

    fn compile(rule: &Rule) -> Result<Program> {
        Ok(Program::compile(
            rule.without_markings().require_two_states("this engine")?.step_tables(),
        ))
    }

    fn base_cases(
        worker: &mut JumpWorker<'_, '_>,
        nodes: &[Quadrants],
        generations: u32,
        odd: bool,
    ) -> Interruptible<IdList> {
        let program = worker.inputs.compiled_rule;
        let isa = worker.inputs.isa;
        worker.add_work(nodes.len() as Work * Work::from(generations) * program.work());
        worker.intern_leaves(nodes.len(), |store, centers| {
            isa.run(TwoStateBaseCases { nodes, store, program, generations, odd, centers });
        })
    }

    fn import(store: &mut Store, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<Root> {
        if pattern.highest_state() <= 1 {
            let tree = pattern.tree();
            return store.import(tree, meter, |store, id| {
                let leaf = leaf_of(tree, id, |block| tree.leaves()[block as usize]);
                Ok([store.leaves.intern(&leaf)?])
            });
        }
        require_supported_state(pattern.highest_state())?;
        let tree = pattern.state_tree()?;
        store.import(tree.shape(), meter, |store, id| {
            let mut leaves = [EMPTY; 4];
            // Tree 1 is the second layer, which stays empty.
            for index in [0, 2, 3] {
                let bits = |block: NodeId| bits_of_trees(&tree.blocks()[block as usize])[index];
                leaves[index] = store.leaves.intern(&leaf_of(tree.shape(), id, bits))?;
            }
            Ok(leaves)
        })
    }

    fn states(store: &Store, leaves: TreeIds, position: BlockPosition) -> StateBlock {
        let [first, second, changed, marked] = blocks(store, leaves, position);
        let alive = first | second;
        // These are the three bits of the state, from the lowest, by the table in `history.rs`.
        let planes = [alive, changed & !(alive ^ marked), marked & !(alive & changed)];
        block_of_planes(planes.into_iter())
    }

    fn occupied(store: &Store, leaves: TreeIds, position: BlockPosition) -> u64 {
        blocks(store, leaves, position).into_iter().fold(0, |cells, bits| cells | bits)
    }

    fn with_block(
        store: &mut Store,
        mut leaves: TreeIds,
        position: BlockPosition,
        cells: u64,
        states: &StateBlock,
    ) -> Result<TreeIds> {
        require_supported_state(states.iter().copied().max().unwrap_or(0))?;
        for (id, bits) in leaves.iter_mut().zip(bits_of_trees(states)) {
            *id = write_block(&mut store.leaves, *id, position, cells, bits)?;
        }
        Ok(leaves)
    }

    fn population(store: &Store, leaf: NodeId, _is_marked: bool) -> u32 {
        Self::from_entry(store.leaf(leaf)).iter().map(|word| word.count_ones()).sum()
    }

    fn live_cells(store: &Store, root: Root) -> Option<LiveCellView<'_>> {
        Some(LiveCellView { store, root })
    }
}

/// Returns whether [`BitLeaf`]s can hold a pattern and all its later generations. They can under a
/// two-state rule. They also can under a History or Super rule (`is_marked`; Super is History with
/// more states) if the pattern has only states 0 to 5. State 6 is a boundary cell, which kills its
/// live neighbors.
#[cfg(feature = "states")]
pub(crate) fn can_hold(pattern: &Pattern) -> bool {
    let rule = pattern.rule();
    rule.is_two_state() || (rule.is_marked() && pattern.highest_state() < BOUNDARY)
}

/// Returns an error for History's boundary state (6) and above, which these leaves cannot hold.
fn require_supported_state(state: State) -> Result<()> {
    if state < BOUNDARY {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Unsupported, format!("this engine cannot hold state {state}")))
}

/// Splits a block of states into a block of bits for each of a root's four trees, by the table in
/// `history.rs`. All live cells go in the first layer.
fn bits_of_trees(states: &StateBlock) -> [u64; 4] {
    let [ones, twos, fours] = [0, 1, 2].map(|bit| plane(states, bit));
    let marked = fours | (twos & ones);
    [ones, 0, twos, marked]
}

/// Returns the 8x8 block at `position` in each of four leaves.
#[inline]
fn blocks(store: &Store, leaves: TreeIds, position: BlockPosition) -> [u64; 4] {
    leaves.map(|id| if id == EMPTY { 0 } else { block(store.leaf(id), position) })
}

const LOW_HALF: u64 = u32::MAX as u64;

/// Returns the first of the eight words that hold the block at `position`, and the shift of the
/// block's byte within each word. A leaf has 4x4 blocks.
fn word_and_shift([column, row]: BlockPosition) -> (usize, usize) {
    // Block rows 0 and 1 are in the low halves of the words, and rows 2 and 3 in the high halves.
    (8 * (row % 2), 8 * column + 32 * (row / 2))
}

/// Returns the 8x8 block at `position` in a leaf, with one byte for each row.
#[inline]
pub(crate) fn block(leaf: &RecordEntry, position: BlockPosition) -> u64 {
    let (first, shift) = word_and_shift(position);
    u64::from_le_bytes(std::array::from_fn(|i| (leaf.word(first + i) >> shift) as u8))
}

/// Flips the cells of the block at `position` whose bits are set in `bits`.
#[inline]
fn toggle_block(leaf: &mut BitLeaf, position: BlockPosition, bits: u64) {
    let (first, shift) = word_and_shift(position);
    for (word, byte) in leaf[first..].iter_mut().zip(bits.to_le_bytes()) {
        *word ^= u64::from(byte) << shift;
    }
}

/// Returns the id of a copy of leaf `id` with the block at `position` edited. Each cell whose bit
/// is set in `cells` gets its value from `bits`.
pub(crate) fn write_block(
    table: &mut InternTable<BitLeaf>,
    id: NodeId,
    position: BlockPosition,
    cells: u64,
    bits: u64,
) -> Result<NodeId> {
    let entry = &table.entries()[id as usize];
    let flips = (block(entry, position) ^ bits) & cells;
    if flips == 0 {
        return Ok(id);
    }
    let mut leaf = BitLeaf::from_entry(entry);
    toggle_block(&mut leaf, position, flips);
    table.intern(&leaf)
}

/// Converts a 32x32 node of a pattern's tree to a leaf. `bits` returns the cells of one of the
/// tree's 8x8 blocks, given its id.
pub(crate) fn leaf_of(tree: &Tree, node: usize, bits: impl Fn(NodeId) -> u64) -> BitLeaf {
    let mut leaf = BitLeaf::default();
    for (outer, quadrant) in tree.nodes(BIT_LEAF_LEVEL)[node].into_iter().enumerate() {
        for (inner, &block) in tree.nodes(BIT_LEAF_LEVEL - 1)[quadrant as usize].iter().enumerate()
        {
            if block != EMPTY {
                // `outer` and `inner` are quadrant indices: bit 0 means east, and bit 1 south.
                let position = [outer % 2 * 2 + inner % 2, outer / 2 * 2 + inner / 2];
                toggle_block(&mut leaf, position, bits(block));
            }
        }
    }
    leaf
}

/// Cuts a 32x32 square out of a node of four leaves. The square's top-left cell is at column `left`
/// and row `top`, which must each be less than 32.
#[inline]
pub(crate) fn cut_out(store: &Store, quadrants: Quadrants, left: usize, top: usize) -> BitLeaf {
    // The bits that come from the western leaf, in both halves of a word, so that two rows are
    // shifted at once.
    let from_west = (LOW_HALF >> left) * (1 + (1 << 32));
    // Element `r` gets rows `r` and `r + 16` of the 64 rows, cut to the 32 columns. The northern
    // leaves fill elements 0 to 15, and the southern leaves 32 to 47.
    let mut row_pairs = [0; 48];
    for (leaf_row, [west, east]) in quadrants.as_chunks().0.iter().enumerate() {
        let (west, east) = (store.leaf(*west), store.leaf(*east));
        for (word, row_pair) in row_pairs[32 * leaf_row..][..16].iter_mut().enumerate() {
            let west_cells = (west.word(word) >> left) & from_west;
            let east_cells = (east.word(word) << (32 - left)) & !from_west;
            *row_pair = west_cells | east_cells;
        }
    }
    // The elements in between pair a lower row of the northern leaves with an upper row of the
    // southern leaves.
    for word in 16..32 {
        row_pairs[word] = (row_pairs[word - 16] >> 32) | (row_pairs[word + 16] << 32);
    }
    // `top` is less than 32, so the `%` only removes the bounds check.
    std::array::from_fn(|word| row_pairs[top % 32 + word])
}

/// Prefetches the leaves of `nodes` into the CPU cache. Each leaf takes two cache lines.
#[inline]
pub(crate) fn prefetch_leaves(store: &Store, nodes: &[Quadrants]) {
    for &id in nodes.as_flattened() {
        let line = std::ptr::from_ref(store.leaf(id)).cast::<[u8; 64]>();
        prefetch(line);
        prefetch(line.wrapping_add(1));
    }
}

/// Loads nodes of four leaves into the windows of `stack`, one node in each. With several `layers`,
/// window `i` gets the union of node `i` of every layer.
#[inline(always)]
pub(crate) fn fill<L: Lanes, const LAYERS: usize>(
    stack: &mut WindowStack<L>,
    store: &Store,
    layers: [&[Quadrants]; LAYERS],
) {
    fill_rows(&mut stack.rows, store.leaves.entries(), layers);
    stack.mark_refilled(layers[0].len());
}

/// Loads nodes of four leaves into `rows`, one node in each lane, as [`fill`] does for a stack. The
/// leaf ids in `layers` are indices into `entries`.
#[inline(always)]
pub(crate) fn fill_rows<L: Lanes, const LAYERS: usize>(
    rows: &mut [L; 64],
    entries: &[RecordEntry],
    layers: [&[Quadrants]; LAYERS],
) {
    // First copy the 16 words of each quadrant's leaf into its lane unchanged.
    let words_by_quadrant = rows.as_chunks_mut::<16>().0;
    let count = layers[0].len().min(L::COUNT);
    for window in 0..count {
        for (quadrant, words) in words_by_quadrant.iter_mut().enumerate() {
            let leaves = layers.map(|nodes| &entries[nodes[window][quadrant] as usize]);
            for (word, lanes) in words.iter_mut().enumerate() {
                lanes.lanes_mut()[window] =
                    leaves.iter().fold(0, |all, leaf| all | leaf.word(word));
            }
        }
    }
    // Then rearrange the half words into rows of 64 cells, for all lanes at once. The low halves of
    // a western and an eastern word make one row, and their high halves make the row 16 below it.
    let low = L::splat(LOW_HALF);
    for leaf_pair in rows.as_chunks_mut::<32>().0 {
        for word in 0..16 {
            let (west, east) = (leaf_pair[word], leaf_pair[word + 16]);
            leaf_pair[word] = west.and(low).or(east.shifted_east(32));
            leaf_pair[word + 16] = west.shifted_west(32).or(east.and_not(low));
        }
    }
}

/// Returns the center of each window (rows and columns 16 to 47), in the word layout of a leaf.
#[inline(always)]
pub(crate) fn centers<L: Lanes>(rows: &[L; 64]) -> [L; 16] {
    let mut words = [L::splat(0); 16];
    let low = L::splat(LOW_HALF);
    for (index, word) in words.iter_mut().enumerate() {
        let low_row = rows[index + 16].shifted_west(16).and(low);
        let high_row = rows[index + 32].shifted_east(16).and_not(low);
        *word = low_row.or(high_row);
    }
    words
}

/// Returns the leaf in one lane of `words`.
#[inline(always)]
pub(crate) fn in_lane<L: Lanes>(words: &[L; 16], lane: usize) -> BitLeaf {
    std::array::from_fn(|word| words[word].lanes()[lane])
}

/// The kernel job that steps nodes of four leaves by at most 16 generations, and outputs the leaf
/// at the center of each.
struct TwoStateBaseCases<'a, 'k> {
    nodes: &'a [Quadrants],
    store: &'a Store,
    program: &'a Program,
    generations: u32,
    /// Whether the starting generation is odd.
    odd: bool,
    centers: &'a mut KeySink<'k, BitLeaf>,
}

impl KernelJob for TwoStateBaseCases<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { nodes, store, program, generations, odd, centers } = self;
        let mut stack = WindowStack::<L>::new();
        prefetch_leaves(store, &nodes[..nodes.len().min(L::COUNT)]);
        for (index, group) in nodes.chunks(L::COUNT).enumerate() {
            let next_group = nodes.chunks(L::COUNT).nth(index + 1).unwrap_or(&[]);
            prefetch_leaves(store, next_group);
            fill(&mut stack, store, [group]);
            stack.advance(program, generations as usize, odd);
            let words = self::centers(&stack.rows);
            for lane in 0..group.len() {
                centers.put(index * L::COUNT + lane, in_lane(&words, lane));
            }
        }
    }
}
