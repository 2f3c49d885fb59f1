//! A leaf of 4x4 states, for any rule of range 1.
//!
//! Stepping a cell is a look-up, which no vector speeds up, so it pays to remember much smaller squares than
//! under the rules that have a kernel.

use crate::base::{Meter, Result, Work};
use crate::engine::hashlife::store::{Key, Root, Store, StoredLeaf, Table, Trees};
use crate::engine::hashlife::{Attempt, Leaf, List, Spot, Worker};
use crate::engine::states::verdicts::Verdicts;
use crate::pattern::Pattern;
use crate::pattern::states::{StateBlock, occupied, plane};
use crate::pattern::tree::{EMPTY, NodeId, Quarters};
use crate::rule::Rule;

/// Four rows of four states.
pub(crate) type ByteLeaf = [u32; 4];

impl StoredLeaf for ByteLeaf {
    const LEVEL: u32 = 2;
}

/// The states of four leaves.
#[inline]
fn block_of(store: &Store<ByteLeaf>, quarters: Quarters) -> StateBlock {
    let leaves = quarters.map(|leaf| ByteLeaf::of(store.leaf(leaf)));
    let halves: [u32; 16] = std::array::from_fn(|at| leaves[at / 8 * 2 + at % 2][at / 2 % 4]);
    bytemuck::must_cast(halves)
}

/// The piece that has the states of `block`.
fn piece_of(store: &mut Store<ByteLeaf>, block: StateBlock) -> Result<NodeId> {
    let (halves, mut leaves): ([u32; 16], _) = (bytemuck::must_cast(block), [EMPTY; 4]);
    for (at, leaf) in leaves.iter_mut().enumerate() {
        let rows = std::array::from_fn(|row| halves[at / 2 * 8 + 2 * row + at % 2]);
        *leaf = store.leaves.intern(&rows)?;
    }
    store.join(ByteLeaf::PIECE_LEVEL, leaves)
}

impl Leaf for ByteLeaf {
    type Stepping = Rule;
    type Scratch = Option<Verdicts>;

    const BYTES_PER_PIECE: u64 = 5 * Table::<Self>::BYTES_PER_ENTRY;

    fn compile(rule: &Rule) -> Result<Rule> {
        Ok(rule.clone())
    }

    fn base_cases(
        worker: &mut Worker<'_, '_, Self>,
        squares: &[Quarters],
        generations: u32,
        _: bool,
    ) -> Attempt<List> {
        let rule = worker.inputs.stepping;
        let verdicts = worker.leaf_scratch().take();
        let (mut verdicts, mut work) = (verdicts.unwrap_or_else(|| Verdicts::new(rule.clone())), 0);
        let middles = worker.intern_leaves(squares.len(), |store, middles| {
            for (position, &quarters) in squares.iter().enumerate() {
                let rows: [u64; 8] = bytemuck::must_cast(block_of(store, quarters));
                let mut rows = rows.map(u64::from_le);
                // Only the cells that the middle will come to depend on are stepped.
                if generations == 2 {
                    rows = stepped::<1>(&rows, &mut verdicts, &mut work);
                }
                if generations >= 1 {
                    rows = stepped::<2>(&rows, &mut verdicts, &mut work);
                }
                middles
                    .put(position, std::array::from_fn(|y| ((rows[2 + y] >> 16) as u32).to_le()));
            }
        });
        worker.count(work);
        verdicts.review()?;
        *worker.leaf_scratch() = Some(verdicts);
        middles
    }

    fn import(store: &mut Store<Self>, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<Root> {
        let tree = pattern.state_tree()?;
        store.import(tree.shape(), meter, |store, id| Ok([piece_of(store, tree.blocks()[id])?]))
    }

    fn states(store: &Store<Self>, [piece, ..]: Trees, _: Spot) -> StateBlock {
        block_of(store, store.quarters(Self::PIECE_LEVEL, piece))
    }

    fn with_block(
        store: &mut Store<Self>,
        piece: Trees,
        spot: Spot,
        cells: u64,
        states: &StateBlock,
    ) -> Result<Trees> {
        let old = Self::states(store, piece, spot);
        let block =
            std::array::from_fn(|at| if cells >> at & 1 == 1 { states[at] } else { old[at] });
        Ok([piece_of(store, block)?, EMPTY, EMPTY, EMPTY])
    }

    fn population(store: &Store<Self>, piece: NodeId, is_marked: bool) -> u32 {
        let block = block_of(store, store.quarters(Self::PIECE_LEVEL, piece));
        if is_marked { plane(&block, 0) } else { occupied(&block) }.count_ones()
    }
}

/// The next states of all but the `MARGIN` lines along each side.
#[inline]
fn stepped<const MARGIN: usize>(
    rows: &[u64; 8],
    verdicts: &mut Verdicts,
    work: &mut Work,
) -> [u64; 8] {
    let mut next = [0; 8];
    for (y, next) in (MARGIN..8 - MARGIN).zip(&mut next[MARGIN..]) {
        for x in MARGIN..8 - MARGIN {
            let word = |y: usize| (rows[y] >> (8 * (x - 1))) as u32;
            let around = [word(y - 1), word(y), word(y + 1)];
            *next |= u64::from(verdicts.next_state(around, work)) << (8 * x);
        }
    }
    next
}
