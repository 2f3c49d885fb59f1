//! A HashLife leaf of 4x4 cells with a byte for each. It is for the multi-state rules that read
//! only the 3x3 neighborhood, and that the vectorized kernel in `plane_kernel` cannot step.
//!
//! Stepping a cell takes a table lookup, which vector instructions do not speed up. So it pays to
//! cache much smaller nodes than under the kernel's rules. Four leaves make one 8x8 block of a
//! pattern, which is the *piece* in which HashLife reads and writes these cells.

use crate::base::{Meter, Result, Work};
use crate::engine::hashlife::store::{InternTable, Key, LeafKey, Root, Store, TreeIds};
use crate::engine::hashlife::{BlockPosition, IdList, Interruptible, JumpWorker, Leaf};
use crate::engine::states::neighborhood_cache::NeighborhoodCache;
use crate::pattern::Pattern;
use crate::pattern::states::{StateBlock, occupied};
use crate::pattern::tree::{EMPTY, NodeId, Quadrants};
use crate::rule::Rule;

/// Four rows, each with the states of four cells in its bytes.
pub(crate) type ByteLeaf = [u32; 4];

impl LeafKey for ByteLeaf {
    const LEVEL: u32 = 2;
}

/// Returns the 8x8 block of states that four leaves form.
#[inline]
fn block_of(store: &Store<ByteLeaf>, quadrants: Quadrants) -> StateBlock {
    let leaves = quadrants.map(|leaf| ByteLeaf::from_entry(store.leaf(leaf)));
    // Each row of the block is a half from a western leaf and a half from an eastern leaf.
    let halves: [u32; 16] = std::array::from_fn(|half| {
        let (row, column) = (half / 2, half % 2);
        leaves[row / 4 * 2 + column][row % 4]
    });
    bytemuck::must_cast(halves)
}

/// Interns the four leaves of `block` and their parent node, and returns the parent's id.
fn piece_of(store: &mut Store<ByteLeaf>, block: StateBlock) -> Result<NodeId> {
    let halves: [u32; 16] = bytemuck::must_cast(block);
    let mut leaves = [EMPTY; 4];
    for (quadrant, leaf) in leaves.iter_mut().enumerate() {
        let (top, column) = (quadrant / 2 * 4, quadrant % 2);
        let rows = std::array::from_fn(|row| halves[2 * (top + row) + column]);
        *leaf = store.leaves.intern(&rows)?;
    }
    store.intern_node(ByteLeaf::PIECE_LEVEL, leaves)
}

impl Leaf for ByteLeaf {
    type CompiledRule = Rule;
    type BaseCaseScratch = Option<NeighborhoodCache>;

    // A piece is four leaves and their parent node.
    const BYTES_PER_PIECE: u64 = 5 * InternTable::<Self>::BYTES_PER_ENTRY;

    fn compile(rule: &Rule) -> Result<Rule> {
        Ok(rule.clone())
    }

    fn base_cases(
        worker: &mut JumpWorker<'_, '_, Self>,
        nodes: &[Quadrants],
        generations: u32,
        _odd: bool,
    ) -> Interruptible<IdList> {
        let rule = worker.inputs.compiled_rule;
        let cached = worker.leaf_scratch().take();
        let mut cache = cached.unwrap_or_else(|| NeighborhoodCache::new(rule.clone()));
        let mut work = 0;
        let centers = worker.intern_leaves(nodes.len(), |store, centers| {
            for (position, &quadrants) in nodes.iter().enumerate() {
                let rows: [u64; 8] = bytemuck::must_cast(block_of(store, quadrants));
                let mut rows = rows.map(u64::from_le);
                // `generations` is at most 2, which is half the side of a leaf. Only the cells that
                // the final center depends on are stepped.
                if generations == 2 {
                    rows = stepped::<1>(&rows, &mut cache, &mut work);
                }
                if generations >= 1 {
                    rows = stepped::<2>(&rows, &mut cache, &mut work);
                }
                // The center is bytes 2 to 5 of rows 2 to 5.
                let center = std::array::from_fn(|y| ((rows[2 + y] >> 16) as u32).to_le());
                centers.put(position, center);
            }
        });
        worker.add_work(work);
        cache.grow_if_needed()?;
        *worker.leaf_scratch() = Some(cache);
        centers
    }

    fn import(store: &mut Store<Self>, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<Root> {
        let tree = pattern.state_tree()?;
        store.import(tree.shape(), meter, |store, id| Ok([piece_of(store, tree.blocks()[id])?]))
    }

    fn states(store: &Store<Self>, [piece, ..]: TreeIds, _: BlockPosition) -> StateBlock {
        block_of(store, store.quadrants(Self::PIECE_LEVEL, piece))
    }

    fn with_block(
        store: &mut Store<Self>,
        piece: TreeIds,
        position: BlockPosition,
        cells: u64,
        states: &StateBlock,
    ) -> Result<TreeIds> {
        let old = Self::states(store, piece, position);
        let block =
            std::array::from_fn(
                |cell| if (cells >> cell) & 1 == 1 { states[cell] } else { old[cell] },
            );
        // `TreeIds` has room for four trees over the same area, but these leaves hold whole states,
        // so they need only the first.
        Ok([piece_of(store, block)?, EMPTY, EMPTY, EMPTY])
    }

    fn population(store: &Store<Self>, piece: NodeId, _is_marked: bool) -> u32 {
        // The History and Super rules never use this leaf, so every nonzero state is alive.
        occupied(&block_of(store, store.quadrants(Self::PIECE_LEVEL, piece))).count_ones()
    }
}

/// Returns the next generation of an 8x8 block, with a byte for each cell. The outermost `MARGIN`
/// rows and columns on each side are not computed, and are left 0.
#[inline]
fn stepped<const MARGIN: usize>(
    rows: &[u64; 8],
    cache: &mut NeighborhoodCache,
    work: &mut Work,
) -> [u64; 8] {
    let mut next = [0; 8];
    for (y, next) in (MARGIN..8 - MARGIN).zip(&mut next[MARGIN..]) {
        for x in MARGIN..8 - MARGIN {
            // The states of a row from column `x - 1` on, with one in each byte.
            let from_west = |y: usize| (rows[y] >> (8 * (x - 1))) as u32;
            let neighborhood = [from_west(y - 1), from_west(y), from_west(y + 1)];
            *next |= u64::from(cache.next_state(neighborhood, work)) << (8 * x);
        }
    }
    next
}
