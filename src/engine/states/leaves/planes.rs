//! A HashLife leaf of 32x32 cells stored as bit planes, for the multi-state rules that the
//! vectorized [`PlaneKernel`] can step.
//!
//! Plane `i` holds bit `i` of every cell's state. Each plane has the layout of a two-state leaf,
//! and is interned separately, as a *record* of HashLife's store. So an empty plane takes no
//! memory, and a plane that does not change, such as that of the cells marked under a History rule,
//! is stored once whatever moves over it.
//!
//! A leaf holds whole states, so these leaves use only the first of the four trees in [`TreeIds`].

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::base::{Meter, Result, Work, fold_multiply};
use crate::engine::hashlife::store::{
    InternTable, Key, KeySink, LeafKey, Record, Root, Store, TreeIds,
};
use crate::engine::hashlife::{BlockPosition, IdList, Interruptible, JumpWorker, Leaf, bit_leaf};
use crate::engine::kernel::{KernelJob, Lanes, MAX_LANES};
use crate::engine::states::plane_kernel::{MAX_PLANES, PlaneKernel};
use crate::pattern::Pattern;
use crate::pattern::states::{StateBlock, block_of_planes, plane};
use crate::pattern::tree::{EMPTY, NodeId, Quadrants};
use crate::rule::Rule;

/// The record id of each plane, starting with the plane for the lowest bit of the state.
pub(crate) type PlaneLeaf = [NodeId; MAX_PLANES];

/// A [`PlaneLeaf`] with two ids in each word.
type Words = [u64; MAX_PLANES / 2];

impl Key for PlaneLeaf {
    type Entry = [AtomicU64; MAX_PLANES / 2];

    #[inline]
    fn hash(&self) -> u32 {
        let [a, b, c, d]: Words = bytemuck::must_cast(*self);
        let lower = fold_multiply(a ^ 0x9e37_79b9_7f4a_7c15, b ^ 0xc2b2_ae3d_27d4_eb4f);
        fold_multiply(lower ^ c, d ^ 0x9e37_79b9_7f4a_7c15) as u32
    }

    #[inline]
    fn is_default(&self) -> bool {
        self.iter().fold(0, |all, id| all | id) == EMPTY
    }

    #[inline]
    fn from_entry(entry: &Self::Entry) -> Self {
        bytemuck::must_cast::<Words, _>(std::array::from_fn(|index| entry[index].load(Relaxed)))
    }

    #[inline]
    fn matches(&self, entry: &Self::Entry) -> bool {
        *self == Self::from_entry(entry)
    }

    #[inline]
    fn write(&self, entry: &Self::Entry) {
        let words: Words = bytemuck::must_cast(*self);
        for (word, value) in entry.iter().zip(words) {
            word.store(value, Relaxed);
        }
    }
}

impl LeafKey for PlaneLeaf {
    const LEVEL: u32 = bit_leaf::BIT_LEAF_LEVEL;

    fn records(&mut self) -> &mut [NodeId] {
        self
    }
}

/// Returns each plane of one 8x8 block of a leaf, starting with the lowest.
#[inline]
fn planes_of(
    store: &Store<PlaneLeaf>,
    leaf: NodeId,
    position: BlockPosition,
) -> impl Iterator<Item = u64> {
    PlaneLeaf::from_entry(store.leaf(leaf)).into_iter().map(move |id| match id {
        EMPTY => 0,
        _ => bit_leaf::block(&store.records.entries()[id as usize], position),
    })
}

impl Leaf for PlaneLeaf {
    type CompiledRule = PlaneKernel;
    type BaseCaseScratch = ();

    // A piece, the unit in which HashLife reads and writes cells, is one leaf here. It has at most
    // one record for each plane.
    const BYTES_PER_PIECE: u64 = InternTable::<Self>::BYTES_PER_ENTRY
        + MAX_PLANES as u64 * InternTable::<Record>::BYTES_PER_ENTRY;

    fn compile(rule: &Rule) -> Result<PlaneKernel> {
        Ok(PlaneKernel::compile(rule))
    }

    fn base_cases(
        worker: &mut JumpWorker<'_, '_, Self>,
        nodes: &[Quadrants],
        generations: u32,
        _odd: bool,
    ) -> Interruptible<IdList> {
        let kernel = worker.inputs.compiled_rule;
        let isa = worker.inputs.isa;
        let planes = kernel.planes();
        let generations = generations as usize;
        let records = worker.intern_records(planes * nodes.len(), |store, centers| {
            isa.run(PlaneBaseCases { nodes, store, kernel, generations, centers });
        })?;
        worker.add_work(nodes.len() as Work * kernel.work(generations));
        let centers = worker.intern_leaves(nodes.len(), |_, centers| {
            // The planes that the rule does not use are empty.
            for (position, ids) in records.chunks_exact(planes).enumerate() {
                centers.put(position, std::array::from_fn(|bit| *ids.get(bit).unwrap_or(&EMPTY)));
            }
        });
        worker.recycle(records);
        centers
    }

    fn import(store: &mut Store<Self>, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<Root> {
        let tree = pattern.state_tree()?;
        let planes = u8::BITS - tree.highest_state().leading_zeros();
        store.import(tree.shape(), meter, |store, id| {
            let mut leaf = PlaneLeaf::default();
            for (bit, record) in (0..planes).zip(&mut leaf) {
                let bits = |block: NodeId| plane(&tree.blocks()[block as usize], bit);
                *record = store.records.intern(&bit_leaf::leaf_of(tree.shape(), id, bits))?;
            }
            Ok([store.leaves.intern(&leaf)?])
        })
    }

    fn states(store: &Store<Self>, [leaf, ..]: TreeIds, position: BlockPosition) -> StateBlock {
        block_of_planes(planes_of(store, leaf, position))
    }

    fn occupied(store: &Store<Self>, [leaf, ..]: TreeIds, position: BlockPosition) -> u64 {
        planes_of(store, leaf, position).fold(0, |cells, plane| cells | plane)
    }

    fn with_block(
        store: &mut Store<Self>,
        [leaf, ..]: TreeIds,
        position: BlockPosition,
        cells: u64,
        states: &StateBlock,
    ) -> Result<TreeIds> {
        let mut leaf = Self::from_entry(store.leaf(leaf));
        for (bit, id) in (0..).zip(&mut leaf) {
            *id = bit_leaf::write_block(
                &mut store.records,
                *id,
                position,
                cells,
                plane(states, bit),
            )?;
        }
        Ok([store.leaves.intern(&leaf)?, EMPTY, EMPTY, EMPTY])
    }

    fn population(store: &Store<Self>, leaf: NodeId, is_marked: bool) -> u32 {
        let ids = Self::from_entry(store.leaf(leaf));
        let mut cells = Record::default();
        // Under History and Super, the live cells are the odd states, which are the lowest plane.
        let live_planes = if is_marked { 1 } else { MAX_PLANES };
        for &id in ids[..live_planes].iter().filter(|&&id| id != EMPTY) {
            let plane = &store.records.entries()[id as usize];
            cells = std::array::from_fn(|index| cells[index] | plane.word(index));
        }
        cells.iter().map(|word| word.count_ones()).sum()
    }
}

/// The kernel job that steps nodes of four leaves. It outputs all the planes of the first node's
/// center, then those of the second, and so on.
struct PlaneBaseCases<'a, 'k> {
    nodes: &'a [Quadrants],
    store: &'a Store<PlaneLeaf>,
    kernel: &'a PlaneKernel,
    generations: usize,
    centers: &'a mut KeySink<'k, Record>,
}

impl KernelJob for PlaneBaseCases<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { nodes, store, kernel, generations, centers } = self;
        let planes = kernel.planes();
        // A window is the 64x64 cells of a node. Each plane has 64 rows, with one node in each
        // vector lane.
        let mut windows = [[L::splat(0); 64]; MAX_PLANES];
        let windows = &mut windows[..planes];
        for (start, group) in (0..).step_by(L::COUNT).zip(nodes.chunks(L::COUNT)) {
            // The record ids by plane, lane and quadrant.
            let mut records = [[[EMPTY; 4]; MAX_LANES]; MAX_PLANES];
            for (lane, quadrants) in group.iter().enumerate() {
                for (quadrant, &leaf) in quadrants.iter().enumerate() {
                    let ids = PlaneLeaf::from_entry(store.leaf(leaf));
                    for (plane_records, id) in records.iter_mut().zip(ids) {
                        plane_records[lane][quadrant] = id;
                    }
                }
            }
            // A lane with no node is filled with empty cells. Stale cells there would slow the
            // kernel, which skips the work for states that no lane has.
            for (window, plane_records) in windows.iter_mut().zip(&records) {
                match *plane_records == [[EMPTY; 4]; MAX_LANES] {
                    true => window.fill(L::splat(0)),
                    false => bit_leaf::fill_rows(window, store.records.entries(), [plane_records]),
                }
            }
            kernel.advance(windows, generations);
            for (bit, window) in windows.iter().enumerate() {
                let words = bit_leaf::centers(window);
                for lane in 0..group.len() {
                    centers.put((start + lane) * planes + bit, bit_leaf::in_lane(&words, lane));
                }
            }
        }
    }
}
