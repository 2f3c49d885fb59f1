//! A leaf of 32x32 states as bit planes, for the rules that the vector kernel steps.
//!
//! Each plane is laid out as a two-state leaf, and is a record of its own in the store. So an empty plane takes
//! no room, and markings that do not change are stored once, whatever moves over them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::base::{Meter, Result, Work, fold_multiply};
use crate::engine::hashlife::store::{Key, Keys, Record, Root, Store, StoredLeaf, Table, Trees};
use crate::engine::hashlife::{Attempt, Leaf, List, Spot, Worker, bit_leaf};
use crate::engine::kernel::{Job, Lanes, MOST_LANES};
use crate::engine::states::plane_kernel::{MOST_PLANES, PlaneKernel};
use crate::pattern::Pattern;
use crate::pattern::states::{StateBlock, block_of_planes, plane};
use crate::pattern::tree::{EMPTY, NodeId, Quarters};
use crate::rule::Rule;

/// The id of the record of each plane, from the lowest bit of the state.
pub(crate) type PlaneLeaf = [NodeId; MOST_PLANES];

type Words = [u64; MOST_PLANES / 2];

impl Key for PlaneLeaf {
    type Entry = [AtomicU64; MOST_PLANES / 2];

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
    fn of(entry: &Self::Entry) -> Self {
        bytemuck::must_cast::<Words, _>(std::array::from_fn(|index| entry[index].load(Relaxed)))
    }

    #[inline]
    fn is_in(&self, entry: &Self::Entry) -> bool {
        *self == Self::of(entry)
    }

    #[inline]
    fn write(&self, entry: &Self::Entry) {
        let words: Words = bytemuck::must_cast(*self);
        entry.iter().zip(words).for_each(|(word, value)| word.store(value, Relaxed));
    }
}

impl StoredLeaf for PlaneLeaf {
    const LEVEL: u32 = bit_leaf::LEAF_LEVEL;

    fn records(&mut self) -> &mut [NodeId] {
        self
    }
}

/// Each plane of one block of a leaf, from the lowest.
#[inline]
fn planes_of(store: &Store<PlaneLeaf>, leaf: NodeId, spot: Spot) -> impl Iterator<Item = u64> {
    PlaneLeaf::of(store.leaf(leaf)).into_iter().map(move |id| match id {
        EMPTY => 0,
        _ => bit_leaf::block(&store.records.entries()[id as usize], spot),
    })
}

impl Leaf for PlaneLeaf {
    type Stepping = PlaneKernel;
    type Scratch = ();

    const BYTES_PER_PIECE: u64 =
        Table::<Self>::BYTES_PER_ENTRY + MOST_PLANES as u64 * Table::<Record>::BYTES_PER_ENTRY;

    fn compile(rule: &Rule) -> Result<PlaneKernel> {
        Ok(PlaneKernel::compile(rule))
    }

    fn base_cases(
        worker: &mut Worker<'_, '_, Self>,
        squares: &[Quarters],
        generations: u32,
        _: bool,
    ) -> Attempt<List> {
        let (kernel, isa) = (worker.inputs.stepping, worker.inputs.isa);
        let (planes, generations) = (kernel.planes(), generations as usize);
        let records = worker.intern_records(planes * squares.len(), |store, middles| {
            isa.run(BaseCases { squares, store, kernel, generations, middles });
        })?;
        worker.count(squares.len() as Work * kernel.work(generations));
        let middles = worker.intern_leaves(squares.len(), |_, middles| {
            for (position, ids) in records.chunks_exact(planes).enumerate() {
                middles.put(position, std::array::from_fn(|bit| *ids.get(bit).unwrap_or(&EMPTY)));
            }
        });
        worker.recycle(records);
        middles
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

    fn states(store: &Store<Self>, [leaf, ..]: Trees, spot: Spot) -> StateBlock {
        block_of_planes(planes_of(store, leaf, spot))
    }

    fn occupied(store: &Store<Self>, [leaf, ..]: Trees, spot: Spot) -> u64 {
        planes_of(store, leaf, spot).fold(0, |cells, plane| cells | plane)
    }

    fn with_block(
        store: &mut Store<Self>,
        [leaf, ..]: Trees,
        spot: Spot,
        cells: u64,
        states: &StateBlock,
    ) -> Result<Trees> {
        let mut leaf = Self::of(store.leaf(leaf));
        for (bit, id) in (0..).zip(&mut leaf) {
            *id = bit_leaf::write_block(&mut store.records, *id, spot, cells, plane(states, bit))?;
        }
        Ok([store.leaves.intern(&leaf)?, EMPTY, EMPTY, EMPTY])
    }

    fn population(store: &Store<Self>, leaf: NodeId, is_marked: bool) -> u32 {
        let (ids, mut cells) = (Self::of(store.leaf(leaf)), Record::default());
        for &id in ids[..if is_marked { 1 } else { MOST_PLANES }].iter().filter(|&&id| id != EMPTY)
        {
            let plane = &store.records.entries()[id as usize];
            cells = std::array::from_fn(|index| cells[index] | plane.word(index));
        }
        cells.iter().map(|word| word.count_ones()).sum()
    }
}

/// Finds the planes of the middle of each square, and lists them square by square.
struct BaseCases<'a, 'k> {
    squares: &'a [Quarters],
    store: &'a Store<PlaneLeaf>,
    kernel: &'a PlaneKernel,
    generations: usize,
    middles: &'a mut Keys<'k, Record>,
}

impl Job for BaseCases<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { squares, store, kernel, generations, middles } = self;
        let (planes, mut windows) = (kernel.planes(), [[L::splat(0); 64]; MOST_PLANES]);
        let windows = &mut windows[..planes];
        for (start, group) in (0..).step_by(L::COUNT).zip(squares.chunks(L::COUNT)) {
            let mut records = [[[EMPTY; 4]; MOST_LANES]; MOST_PLANES];
            for (lane, quarters) in group.iter().enumerate() {
                for (quarter, &leaf) in quarters.iter().enumerate() {
                    for (records, id) in records.iter_mut().zip(PlaneLeaf::of(store.leaf(leaf))) {
                        records[lane][quarter] = id;
                    }
                }
            }
            // The unused lanes are emptied too, since the kernel does less where no lane has a state.
            for (window, records) in windows.iter_mut().zip(&records) {
                match *records == [[EMPTY; 4]; MOST_LANES] {
                    true => window.fill(L::splat(0)),
                    false => bit_leaf::fill_rows(window, store.records.entries(), [records]),
                }
            }
            kernel.advance(windows, generations);
            for (bit, window) in windows.iter().enumerate() {
                let words = bit_leaf::middles(window);
                for lane in 0..group.len() {
                    middles.put((start + lane) * planes + bit, bit_leaf::in_lane(&words, lane));
                }
            }
        }
    }
}
