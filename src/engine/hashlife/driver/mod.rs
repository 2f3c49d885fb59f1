//! The driver of HashLife and StreamLife. The [`HashLifeEngine`] owns the store of nodes and the
//! root, and implements [`Stepper`] by making one jump at a time.
//!
//! For each jump it asks the [`JumpPlanner`] for a length, pads the root with empty space, and
//! starts the workers that compute the root's center. A jump may be paused, in which case the next
//! step resumes it from the cached values. `memory.rs` decides when to collect garbage, and accepts
//! the outcome of a jump only if a snapshot of it would also fit under the memory cap.
//!
//! A [`Root`] is four quadtrees that cover the same area. Two are *layers* of live cells: HashLife
//! uses only the first, and StreamLife uses both. The other two are *markings*, which hold the
//! extra states of the *marked* rules, History and Super. Under those rules, the live cells are the
//! cells in odd states.

mod memory;

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use memory::{Accounting, ByteCosts, CallHistory, FIRST_COLLECTION_BYTES, MemoryPressure};

use super::bit_leaf::{BASE_LEVEL, BitLeaf};
use super::cells::NodeTotals;
use super::history;
use super::leaf::Leaf;
use super::planner::{Jump, JumpPlan, JumpPlanner, NODE_WORK, walk_work};
use super::query::{Interruptible, Interruption};
use super::recursion;
use super::sharing::WorkerGroup;
use super::store::{Keep, RESULT_SLOT, Root, Store};
use super::view::{LiveCellView, StateView};
use super::worker::{JumpInputs, JumpWorker, PausingMeter, WorkerScratch};
use crate::base::{Bounds, Count, Meter, Point, Rect, Result, Work};
use crate::engine::kernel::{Isa, Program};
use crate::engine::{CellsInPlace, Goal, Stepper, Threads, threads};
use crate::pattern::states::{NO_STATES, PickedCells, StateBlock, StateTree, plane};
use crate::pattern::tree::{self, Block, EMPTY, NodeId, Pruned};
use crate::pattern::{CellTree, Pattern};
use crate::rule::{Rule, State};

/// The level of a node that is about as large as a tile of the tile engine.
const TILE_LEVEL: u32 = 6;

/// The area of a node of [`TILE_LEVEL`] (64x64 cells), measured in tiles (56x56 cells).
const TILES_PER_NODE: f64 = 1.3;

/// A limit that keeps an estimate finite when the number of nodes is too large for an `f64`.
const MAX_COUNTED_NODES: f64 = 1e100;

/// The function that computes the center of the root after a jump. It is the only difference
/// between HashLife and StreamLife. After a [`Jump::Short`], it must leave every live cell in the
/// first layer.
#[derive(Clone, Copy)]
pub(crate) struct JumpMethod<T: Leaf = BitLeaf>(
    pub(crate) fn(&mut JumpWorker<'_, '_, T>, Root, Jump) -> Interruptible<Root>,
);

impl<T: Leaf> JumpMethod<T> {
    /// Plain HashLife, for leaves that hold the whole state of each cell.
    pub(crate) const HASHLIFE: Self = Self(recursion::advance_root);
}

impl JumpMethod {
    /// Returns HashLife for two-state leaves. Under History and Super rules, it also tracks the
    /// cells that change.
    pub(crate) fn hashlife(rule: &Rule) -> Self {
        if rule.is_marked() { Self(history::advance_root) } else { Self::HASHLIFE }
    }
}

/// The HashLife or StreamLife engine, with all the state that it keeps between jumps.
pub(crate) struct HashLifeEngine<T: Leaf = BitLeaf> {
    method: JumpMethod<T>,
    store: Store<T>,
    /// The cells of the current generation.
    root: Root,
    threads: Threads,
    /// The buffers of each worker.
    scratch: Vec<WorkerScratch<T>>,
    /// Whether the jump in progress, or else the last one, has cost enough to run on several
    /// threads.
    is_parallel: bool,
    rule: Rule,
    compiled_rule: T::CompiledRule,
    /// Whether odd and even generations step differently.
    alternates: bool,
    /// The instruction set for the kernel.
    isa: Isa,
    planner: JumpPlanner,
    /// The length of the jump that is paused, or 0 if none is.
    paused_generations: f64,
    /// The generations that the last step was asked for.
    goal_generations: f64,
    costs: ByteCosts,
    accounting: Accounting,
    calls: CallHistory,
    /// The size of the store at which garbage is collected, even if plenty of memory is free.
    collect_at_bytes: u64,
    /// Whether workers mark the cached values that they use. It becomes true once the store is half
    /// way to a collection, and then stays true.
    tracks_usage: bool,
    pressure: MemoryPressure,
    /// The number of nodes on each level at the last sample or collection. Nodes with higher ids
    /// are new to [`sample_new_nodes`](HashLifeEngine::sample_new_nodes).
    sampled_counts: Vec<usize>,
    /// The number of nodes when the pattern was loaded.
    loaded_nodes: usize,
    /// The cached populations of nodes, so that counting after a short jump visits only new nodes.
    populations: Mutex<NodeTotals>,
}

impl<T: Leaf> HashLifeEngine<T> {
    /// Creates an engine that holds the cells of `pattern`.
    pub(crate) fn load(
        method: JumpMethod<T>,
        pattern: &Pattern,
        threads: &Threads,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let rule = pattern.rule();
        let costs = ByteCosts::new::<T>(&rule);
        meter.require_memory(costs.load_bytes(pattern.occupied()))?;
        let mut store = Store::new()?;
        let mut engine = Self {
            method,
            root: store.import_pattern(pattern, meter)?,
            sampled_counts: store.node_counts_by_level().collect(),
            loaded_nodes: store.node_count() as usize,
            planner: JumpPlanner::new(store.node_count(), T::BASE_LEVEL),
            store,
            threads: threads.clone(),
            scratch: Vec::new(),
            is_parallel: false,
            compiled_rule: T::compile(&rule)?,
            alternates: rule.depends_on_parity(),
            rule,
            costs,
            isa: crate::engine::instruction_set()?,
            paused_generations: 0.0,
            goal_generations: 0.0,
            accounting: Accounting::default(),
            calls: CallHistory::default(),
            collect_at_bytes: FIRST_COLLECTION_BYTES,
            tracks_usage: false,
            pressure: MemoryPressure::NONE,
            populations: Mutex::default(),
        };
        engine.record_import(pattern.occupied());
        Ok(engine)
    }

    /// Returns a view of the live cells, if the leaves are two-state leaves.
    fn live_cells(&self) -> Option<LiveCellView<'_>> {
        T::live_cells(&self.store, self.root)
    }

    /// Returns a view of the live cells, if every other cell is in state 0. This view is quicker to
    /// walk than [`states`](Self::states).
    fn two_state_cells(&self) -> Option<LiveCellView<'_>> {
        self.live_cells().filter(|_| self.root.markings == [EMPTY; 2])
    }

    fn states(&self) -> StateView<'_> {
        self.store.state_view(self.root)
    }

    /// Returns the number of cells in odd states under a marked rule, and the number of cells that
    /// are not in state 0 under any other rule.
    fn live_population(&self) -> Count {
        self.store.population(self.root, self.rule.is_marked(), &mut self.populations())
    }

    fn populations(&self) -> MutexGuard<'_, NodeTotals> {
        // A poisoned lock is harmless, because a panic cannot leave an entry half written.
        self.populations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Leaf> Stepper for HashLifeEngine<T> {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        self.advance(goal, meter)
    }

    fn state(&self, cell: Point) -> State {
        // The block has a single bit set, at the position of `cell`.
        let block = Block::of(cell);
        let index_in_block = block.bits.trailing_zeros() as usize;
        self.store.read(self.root, block)[index_in_block]
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) != state {
            self.free_memory_for_edit(meter)?;
            let block = Block::of(cell);
            let mut states = NO_STATES;
            let index_in_block = block.bits.trailing_zeros() as usize;
            states[index_in_block] = state;
            self.root = self.store.write(self.root, block, &states)?;
            self.record_edit();
        }
        Ok(())
    }

    fn replace_cells(&mut self, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<()> {
        self.free_memory_for_tree(pattern.occupied(), meter)?;
        self.root = self.store.import_pattern(pattern, meter)?;
        self.paused_generations = 0.0;
        self.record_import(pattern.occupied());
        Ok(())
    }

    fn population(&self) -> Count {
        match self.rule.is_marked() {
            true => tree::population(&self.states()),
            false => self.live_population(),
        }
    }

    fn bounds(&self) -> Option<Bounds> {
        match self.two_state_cells() {
            Some(cells) => tree::bounds(&cells),
            None => tree::bounds(&self.states()),
        }
    }

    fn odd_state_population(&self) -> Count {
        self.live_population()
    }

    fn odd_state_bounds(&self) -> Option<Bounds> {
        match self.live_cells() {
            Some(cells) => tree::bounds(&cells),
            None => {
                // The cells in odd states are those whose state has bit 0 set.
                let pick = |block: &StateBlock| plane(block, 0);
                tree::bounds(&Pruned::new(&PickedCells { tree: &self.states(), pick }))
            }
        }
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        let allowance = meter.snapshot_allowance();
        match self.two_state_cells() {
            Some(cells) => tree::copy(&cells, within, &allowance).map(CellTree::from),
            None => StateTree::copy(&self.states(), within, &allowance).map(CellTree::from),
        }
    }

    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        Some(match self.two_state_cells() {
            Some(cells) => CellsInPlace::Tree(cells),
            None => CellsInPlace::StateTree(self.states(), self.live_cells()),
        })
    }

    fn memory(&self) -> u64 {
        self.store.bytes() + self.populations().allocation_size() as u64
    }

    fn jump_under_way(&self) -> f64 {
        self.paused_generations
    }

    fn try_clone(&self) -> Option<Result<Box<dyn Stepper>>> {
        let with_store = |store| Self {
            store,
            threads: self.threads.clone(),
            scratch: Vec::new(),
            rule: self.rule.clone(),
            compiled_rule: self.compiled_rule.clone(),
            planner: self.planner.clone(),
            accounting: self.accounting.clone(),
            calls: self.calls.clone(),
            sampled_counts: self.sampled_counts.clone(),
            populations: Mutex::default(),
            ..*self
        };
        Some(self.store.try_clone().map(|store| Box::new(with_store(store)) as _))
    }

    fn as_hashlife(&mut self) -> Option<&mut HashLifeEngine> {
        (self as &mut dyn Any).downcast_mut()
    }

    fn tiles(&self) -> f64 {
        TILES_PER_NODE * self.store.count_occupied(self.root, TILE_LEVEL).min(MAX_COUNTED_NODES)
    }
}

/// Returns the work that a jump must cost before it is worth waking other threads. A jump that only
/// walks down the tree has no work to share.
fn min_parallel_work(root: Root) -> Work {
    const MIN_WORK: Work = 1_000_000;
    walk_work(root.level).max(MIN_WORK)
}

/// The bytes that the memory cap must allow for each thread. A worker's buffers take a megabyte or
/// two and are not counted against the cap, so the cap must be many times that.
const MIN_CAP_BYTES_PER_THREAD: u64 = 16 << 20;

/// The fixed cost of starting or resuming a jump.
const JUMP_START_WORK: Work = 4 * NODE_WORK;

/// Methods that make one jump.
impl<T: Leaf> HashLifeEngine<T> {
    /// Makes or resumes one jump toward `goal`, and returns the generations completed. It returns 0
    /// if the jump was paused or must be retried.
    fn advance(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        if self.root.layers == [EMPTY; 2] {
            // With no live cells, nothing ever changes.
            return Ok(goal.generations.clone());
        }
        self.goal_generations = goal.generations.to_f64_lossy();
        self.collect_if_due(meter);
        let grid = self.rule.grid();
        // Only live cells limit a jump near an edge, since markings never affect their neighbors.
        let live_bounds =
            || self.live_cells().map_or_else(|| self.bounds(), |cells| tree::bounds(&cells));
        let bounds_in_grid = if grid.is_bounded() { live_bounds() } else { None };
        // A jump must end before a cell can cross the grid's edge. Cells that already touch the
        // edge advance by one generation.
        let (max_generations, bounds_if_at_edge) = match bounds_in_grid {
            Some(bounds) => match grid.clearance(&bounds) {
                gap if gap.is_zero() => (1u32.into(), Some(bounds)),
                gap => (gap.min(goal.generations.clone()), None),
            },
            None => (goal.generations.clone(), None),
        };
        let odd = self.alternates.then_some(goal.odd);
        let plan = self.planner.plan(goal.generations, &max_generations, odd);
        let work_before = meter.spent();
        let pause_at = work_before.saturating_add(self.planner.work_until_pause(goal.work));
        let outcome = self.jump(&plan, bounds_if_at_edge, pause_at, meter);
        self.planner.add_work(meter.spent() - work_before);
        // Restart the count of the cells that were set since the last jump.
        self.accounting.edits = 0;
        self.paused_generations = 0.0;
        match outcome.and_then(|root| Ok(self.accept(root, &plan, meter)?)) {
            Ok(()) => {
                self.record_goal_reached(plan.generations == *goal.generations);
                self.is_parallel = meter.spent() - work_before >= min_parallel_work(self.root);
                Ok(plan.generations)
            }
            Err(Interruption::Failed(error)) => {
                self.recover(error, &plan, meter).map(|()| Count::ZERO)
            }
            // `TooDeep` is listed only for completeness, since the worker handles it itself.
            Err(Interruption::Paused | Interruption::TooDeep) => {
                // The next step resumes the jump, unless it is the planner's trial (a first, very
                // long jump) and has cost too much.
                if self.planner.has_trial_failed() {
                    self.planner.abandon_trial();
                    self.end_jump();
                } else {
                    self.paused_generations = plan.generations.to_f64_lossy();
                }
                Ok(Count::ZERO)
            }
        }
    }

    /// Returns the root after the planned jump. `bounds_if_at_edge` is the bounding box of the live
    /// cells if they touch the grid's edge. The jump pauses when the meter reaches `pause_at`.
    fn jump(
        &mut self,
        plan: &JumpPlan,
        bounds_if_at_edge: Option<Bounds>,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> Interruptible<Root> {
        meter.spend(JUMP_START_WORK)?;
        // On a grid such as a torus, temporary copies of the live cells (*ghosts*) let them act
        // across the edges that are glued together (see `bounded.rs`).
        let mut root = match &bounds_if_at_edge {
            Some(bounds) => self.store.with_ghosts(self.root, bounds, self.rule.grid(), meter)?,
            None => self.root,
        };
        // The jump returns only the root's center, and no cell may escape from that. So pad the
        // root until the cells are within the central quarter of its side, and it is twice as large
        // as the jump needs.
        let level = (root.level + 2).max(plan.level() + 1);
        while root.level < level {
            root = self.store.padded(root)?;
        }
        root = self.compute_root_center(root, plan, pause_at, meter)?;
        if bounds_if_at_edge.is_some() {
            root = self.store.without_ghosts(root, self.rule.grid(), meter)?;
        }
        Ok(self.store.trimmed(root)?)
    }

    /// Returns the center of `root` after the jump. It runs on one thread until the jump has cost
    /// enough to be worth several.
    fn compute_root_center(
        &mut self,
        root: Root,
        plan: &JumpPlan,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> Interruptible<Root> {
        if !self.is_parallel {
            let parallel_at = meter.spent().saturating_add(min_parallel_work(root));
            match self.run_workers(1, root, plan, pause_at.min(parallel_at), meter) {
                Err(Interruption::Paused) if meter.spent() >= parallel_at => {
                    self.is_parallel = true;
                }
                outcome => return outcome,
            }
        }
        self.threads.clone().run(|threads| self.run_workers(threads, root, plan, pause_at, meter))
    }

    /// Runs up to `threads` workers until they have computed the center of `root` or are
    /// interrupted.
    fn run_workers(
        &mut self,
        mut threads: usize,
        root: Root,
        plan: &JumpPlan,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> Interruptible<Root> {
        // Use fewer threads under a small memory cap. One or two are always allowed.
        while threads > 2 && !meter.has_memory_for(threads as u64 * MIN_CAP_BYTES_PER_THREAD) {
            threads /= 2;
        }
        self.scratch.resize_with(self.scratch.len().max(threads), WorkerScratch::default);
        for scratch in &mut self.scratch {
            scratch.truncate_pending(0);
        }
        let workers = WorkerGroup::new(&mut self.store, threads);
        let shared_meter = PausingMeter { meter: Mutex::new(meter), pause_at };
        let inputs = JumpInputs {
            compiled_rule: &self.compiled_rule,
            isa: self.isa,
            plan,
            tracks_usage: self.tracks_usage,
            meter: &shared_meter,
        };
        let JumpMethod(advance_root) = self.method;
        let center = Mutex::new(None);
        let mut scratch_by_worker: Vec<_> =
            self.scratch[..threads].iter_mut().enumerate().collect();
        // Worker 0 runs the jump, and the others wait for its tasks. It starts first, so they
        // cannot occupy every thread before it has one.
        threads::for_each(&mut scratch_by_worker, &|(worker_id, scratch)| {
            let mut worker = JumpWorker::new(&inputs, &workers, *worker_id, scratch);
            let outcome = match worker_id {
                0 => worker
                    .run_main_job(root.level, |worker| advance_root(worker, root, plan.jump))
                    .map(|root| *threads::lock_with_backoff(&center) = Some(root)),
                _ => worker.run_offered_tasks(),
            };
            workers.end(outcome.err());
            threads::lock_with_backoff(&shared_meter.meter).record_spent(worker.unreported_work);
        });
        let center = *threads::lock_with_backoff(&center);
        // Worker 0 has either stored the center or recorded an interruption, so the default of
        // `Paused` is only a safeguard.
        center.ok_or_else(|| workers.first_interruption().unwrap_or(Interruption::Paused))
    }
}

/// The fewest new nodes that are worth sampling.
const MIN_NEW_NODES_TO_SAMPLE: usize = 1 << 13;

/// A sample of the nodes that HashLife created recently, with everything needed to step them.
/// StreamLife examines it to predict whether the engine should switch to StreamLife.
pub(crate) struct NodeSample<'a> {
    /// The level and the id of each sampled node.
    pub(crate) nodes: Vec<(u32, NodeId)>,
    /// The number of nodes in the store, divided by the number when the pattern was loaded.
    pub(crate) growth: usize,
    /// The generations that the caller still wants, divided by the side of the root.
    pub(crate) goal_per_width: f64,
    pub(crate) store: &'a Store,
    pub(crate) program: &'a Program,
    pub(crate) isa: Isa,
}

impl HashLifeEngine {
    /// Switches to another method, which must be able to continue from the current layers.
    pub(crate) fn switch_method(&mut self, method: JumpMethod) {
        self.collect(Keep::Nothing);
        // Each method gives the auxiliary cache slots its own meaning.
        self.store.clear_node_caches();
        self.method = method;
        self.planner = JumpPlanner::new(self.store.node_count(), BASE_LEVEL);
    }

    /// Returns about `count` nodes, spread evenly over those created since the last sample or
    /// collection. To keep sampling cheap, it returns `None` until there are at least
    /// [`MIN_NEW_NODES_TO_SAMPLE`] new nodes and the store has grown by half.
    pub(crate) fn sample_new_nodes(&mut self, count: usize) -> Option<NodeSample<'_>> {
        let total = self.store.node_count() as usize;
        let old_total: usize = self.sampled_counts.iter().sum();
        // A collection resets `sampled_counts`, so the total should never be below the old one.
        let new_total = total.checked_sub(old_total)?;
        if new_total < MIN_NEW_NODES_TO_SAMPLE.max(old_total / 2) {
            return None;
        }
        let current_counts: Vec<usize> = self.store.node_counts_by_level().collect();
        self.sampled_counts.resize(current_counts.len(), 0);
        let new_ids_by_level =
            self.sampled_counts.iter().zip(&current_counts).map(|(&old, &current)| old..current);
        // The new nodes of all levels are treated as one sequence, which is cut into intervals of
        // `spacing` nodes. The first suitable node of each interval is sampled.
        let spacing = new_total / count;
        // The number of new nodes on the current level that come before its first interval.
        let mut offset = spacing / 2;
        let mut nodes = Vec::new();
        for (level, new_ids) in (BASE_LEVEL..).zip(new_ids_by_level) {
            // Ids that are reserved but unused have empty quadrants, and are not suitable. Nor are
            // the nodes of markings, which are never advanced and so have no cached result.
            let is_suitable = |&id: &usize| {
                let node = &self.store.nodes(level)[id];
                node.quadrants() != [EMPTY; 4]
                    && (!self.rule.is_marked() || node.cache[RESULT_SLOT].is_known())
            };
            for start in (new_ids.start + offset..new_ids.end).step_by(spacing) {
                let mut interval = start..new_ids.end.min(start + spacing);
                if let Some(id) = interval.find(is_suitable) {
                    nodes.push((level, id as NodeId));
                }
            }
            // Keep the spacing even across the boundary to the next level.
            offset = (offset + spacing - new_ids.len() % spacing) % spacing;
        }
        self.sampled_counts = current_counts;
        Some(NodeSample {
            nodes,
            growth: total / self.loaded_nodes.max(1),
            goal_per_width: self.goal_generations / f64::from(self.root.level).exp2(),
            store: &self.store,
            program: &self.compiled_rule,
            isa: self.isa,
        })
    }
}
