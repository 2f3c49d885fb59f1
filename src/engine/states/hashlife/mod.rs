//! HashLife on the shared store, with leaves of 4x4 states.
//!
//! A cell is a look-up, which no vector speeds up, so it pays to remember much smaller squares than two-state
//! HashLife does.
//!
//! It knows nothing of a grid's joins and walls, so on a bounded grid it goes on only until a cell is on an edge.

mod cells;
mod jump;

use cells::Cells;
use jump::Jump;

use super::verdicts::Verdicts;
use crate::base::{Bounds, Count, Error, ErrorKind, Meter, Point, Rect, Result, StopReason, Work};
use crate::engine::hashlife::store::{Keep, Root, Store, Table};
use crate::engine::{Goal, Stepper};
use crate::pattern::CellTree;
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateBlock, StateTree, occupied, plane};
use crate::pattern::tree::{self, Block, EMPTY, LEAF_LEVEL, NodeId, Quarters, bytes_per_copy};
use crate::rule::{Grid, Rule, State};

/// Four rows of four states.
type Leaf = [u32; 4];

/// The level of a square of four leaves, which is a block of a pattern's tree.
const BASE: u32 = LEAF_LEVEL;

type Squares = Store<Leaf, BASE>;

/// The level of a square that is about as large as a tile.
const TILE_LEVEL: u32 = 6;

/// The first jump is at most two to this power of generations.
const FIRST_EXPONENT: u32 = 4;

pub(super) struct HashLife {
    store: Squares,
    /// Only its first layer has cells.
    root: Root,
    verdicts: Verdicts,
    grid: Grid,
    /// The jump that was paused, if one was.
    jump: Option<Jump>,
    /// The next jump is at most two to this power.
    longest: u32,
    /// Whether the store has been collected since the last jump.
    is_tidy: bool,
    /// The bytes that are kept free for a snapshot, and those that the store had before this jump.
    reserve: u64,
    bytes_before: u64,
}

/// The most that a snapshot of so many leaves and nodes takes. Any node may be a block.
fn snapshot_bytes((_, nodes): (u64, u64)) -> u64 {
    nodes * BYTES_PER_STATE_BLOCK.max(bytes_per_copy::<NodeId>())
}

/// What so many take in the store.
fn stored_bytes((leaves, nodes): (u64, u64)) -> u64 {
    (leaves + nodes) * Table::<Quarters>::BYTES_PER_ENTRY
}

impl HashLife {
    /// The rule must have range 1, and make no cells out of empty space.
    pub(super) fn load(tree: &StateTree, rule: &Rule, meter: &mut Meter<'_>) -> Result<Self> {
        let counts = (4 * tree.blocks().len() as u64, tree.shape().node_count());
        meter.need_room_for(stored_bytes(counts) + snapshot_bytes(counts))?;
        let mut store = Squares::new()?;
        let tree = Self {
            root: cells::import(&mut store, tree, meter)?,
            verdicts: Verdicts::new(rule.clone()),
            grid: *rule.grid(),
            jump: None,
            longest: FIRST_EXPONENT,
            is_tidy: true,
            reserve: snapshot_bytes(counts),
            bytes_before: 0,
            store,
        };
        tree.exponent_within_edges().map(|_| tree)
    }

    /// Two to this power is the longest jump that the grid's edges allow. It fails if they allow none.
    fn exponent_within_edges(&self) -> Result<u32> {
        let Some(cells) = self.grid.is_bounded().then(|| self.bounds()).flatten() else {
            return Ok(u32::MAX);
        };
        self.grid.clearance(&cells).saturating_u64().checked_ilog2().ok_or_else(|| {
            let cause = "a cell is on the grid's edge, where only the tiles and sparse engines can \
                         follow under this rule, and they cannot hold the pattern";
            Error::new(ErrorKind::OutOfRange, cause)
        })
    }

    /// Works on a jump of two to the `exponent`, and returns whether it is made.
    fn go_on(&mut self, exponent: u32, work: Work, meter: &mut Meter<'_>) -> Result<bool> {
        let mut jump = match self.jump.take() {
            Some(jump) if jump.exponent == exponent => jump,
            _ => {
                // Nothing must be able to leave the middle, which is all that comes back.
                let mut root = self.store.padded(self.root)?;
                while root.level < (self.root.level + 2).max(exponent + 3) {
                    root = self.store.padded(root)?;
                }
                self.bytes_before = self.store.used_bytes();
                Jump::new(root, exponent)
            }
        };
        let (pause_at, mut check_at) = (meter.spent() + work, 0);
        let root = loop {
            if meter.spent() >= check_at {
                check_at = meter.spent() + 100_000;
                meter.need_room_for(
                    self.store.bytes(jump::MOST_GROWTH) + self.verdicts.bytes() + self.reserve,
                )?;
            }
            if let Some(middle) = jump.go_on(&mut self.store, &mut self.verdicts, meter)? {
                break self.store.trimmed(middle)?;
            }
            if meter.spent() >= pause_at {
                self.jump = Some(jump);
                return Ok(false);
            }
        };
        self.keep(root, exponent, meter).map(|()| true)
    }

    /// Makes `root` the present generation, if it and a snapshot of it fit.
    fn keep(&mut self, root: Root, exponent: u32, meter: &Meter<'_>) -> Result<()> {
        let growth = self.store.used_bytes().saturating_sub(self.bytes_before);
        let mut counts = self.store.square_counts();
        if !meter.has_room_for(2 * (self.memory() + snapshot_bytes(counts))) {
            counts = self.store.count_squares_of(root);
            meter.need_room_for(stored_bytes(counts) + snapshot_bytes(counts))?;
        }
        (self.root, self.reserve, self.is_tidy) = (root, snapshot_bytes(counts), false);
        if !meter.has_room_for(self.memory() + self.reserve) {
            self.collect();
        }
        if meter.has_room_for(stored_bytes(counts) + self.reserve + 4 * growth) {
            self.longest = self.longest.max(exponent + 1);
        }
        Ok(())
    }

    /// Gives `error` back, unless another try may do better.
    fn recover(&mut self, error: Error, exponent: u32) -> Result<()> {
        if error.kind() != ErrorKind::Stopped(StopReason::Memory) {
            return Err(error);
        }
        // Unless garbage was to blame, only a shorter jump can help.
        let was_tidy = self.is_tidy;
        self.collect();
        if was_tidy {
            self.longest = exponent.checked_sub(1).ok_or(error)?;
        }
        Ok(())
    }

    fn collect(&mut self) {
        self.root = self.store.collect(self.root, Keep::Nothing, 1);
        (self.reserve, self.is_tidy) = (snapshot_bytes(self.store.square_counts()), true);
    }

    /// The number of cells that `pick` gives for the blocks.
    fn population_of(&self, pick: impl Fn(&StateBlock) -> u64) -> Count {
        let count = |id| pick(&cells::block(&self.store, id)).count_ones().into();
        cells::sum(&self.store, self.root, BASE, count)
    }

    /// The tree, with `bits` for each block.
    fn cells<F>(&self, bits: F) -> Cells<'_, F> {
        Cells { store: &self.store, root: self.root, bits }
    }
}

impl Stepper for HashLife {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        let Goal { generations, work, .. } = *goal;
        meter.spend(100)?;
        if self.root.layers[0] == EMPTY {
            return Ok(generations.clone());
        }
        // The low bits go first, so that what is left is a whole number of long jumps.
        let lowest = generations.0.trailing_zeros().unwrap_or(0);
        let exponent = lowest.min(self.longest.min(self.exponent_within_edges()?).into()) as u32;
        match self.go_on(exponent, work, meter) {
            Ok(true) => Ok(Count::power_of_two(exponent)),
            Ok(false) => Ok(Count::ZERO),
            Err(error) => self.recover(error, exponent).map(|()| Count::ZERO),
        }
    }

    fn state(&self, cell: Point) -> State {
        let Some(leaf) = tree::leaf_at(&self.cells(u64::from), cell) else { return 0 };
        cells::block(&self.store, leaf.node)[Block::of(cell).bits.trailing_zeros() as usize]
    }

    fn population(&self) -> Count {
        self.population_of(occupied)
    }

    fn bounds(&self) -> Option<Bounds> {
        tree::bounds(&self.cells(|id| occupied(&cells::block(&self.store, id))))
    }

    fn odd_population(&self) -> Count {
        self.population_of(|block| plane(block, 0))
    }

    fn odd_bounds(&self) -> Option<Bounds> {
        let odd = self.cells(|id| plane(&cells::block(&self.store, id), 0));
        tree::bounds(&tree::Pruned::new(&odd))
    }

    fn tiles(&self) -> f64 {
        let floor = TILE_LEVEL.min(self.root.level);
        cells::sum(&self.store, self.root, floor, |id| (id != EMPTY).into())
            .to_f64_lossy()
            .min(1e100)
    }

    fn to_tree(&self, _: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        let numbers = tree::copy(&self.cells(u64::from), None, &meter.snapshot_allowance())?;
        StateTree::of_numbers(numbers, |id| cells::block(&self.store, id as NodeId))
            .map(CellTree::from)
    }

    fn memory(&self) -> u64 {
        self.store.bytes(0) + self.verdicts.bytes()
    }

    fn jump_under_way(&self) -> f64 {
        self.jump.as_ref().map_or(0.0, |jump| f64::from(jump.exponent).exp2().min(1e100))
    }
}
