//! The [`Jumper`], which owns the store and the root, and advances the cells by one jump at a time.
//!
//! For each jump it asks the [`Pace`] for a length, pads the root, and starts the workers. It keeps the
//! result only if a snapshot of it would also fit under the memory cap, and decides when to collect
//! garbage.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::cells::{Part, Totals, View};
use super::leaf::Leaf;
use super::pace::{Jump, NODE_WORK, Pace, Plan, walk_work};
use super::question::{Attempt, Halt};
use super::sharing::Workers;
use super::store::{BASE_LEVEL, Keep, LEAF_LEVEL, Layers, Root, Store, Table};
use super::worker::{JumpInputs, Scratch, Worker};
use crate::base::{Bounds, Count, Error, ErrorKind, Meter, Point, Rect, Result, StopReason, Work};
use crate::engine::kernel::{Isa, Program};
use crate::engine::{CellsInPlace, Goal, Stepper, Threads, threads};
use crate::pattern::tree::{
    self, BYTES_PER_NODE, Block, EMPTY, NodeId, Quarters, Tree, bytes_per_copy, bytes_per_square,
};
use crate::pattern::{CellTree, Pattern};
use crate::rule::{Grid, State};

/// How an engine finds the middle of the root after a jump, which is all that HashLife and StreamLife
/// differ in. After a short jump, every cell must be in the first layer.
#[derive(Clone, Copy)]
pub(crate) struct Method(
    pub(in crate::engine) fn(&mut Worker<'_, '_>, Root, Jump) -> Attempt<Layers>,
);

/// The state of HashLife or StreamLife between jumps.
pub(crate) struct Jumper {
    method: Method,
    store: Store<Leaf>,
    root: Root,
    threads: Threads,
    /// For each thread.
    scratch: Vec<Scratch>,
    /// Whether the jump under way, or else the last one, has cost enough to share.
    is_heavy: bool,
    grid: Grid,
    program: Program,
    isa: Isa,
    pace: Pace,
    /// The generations of the jump that was paused, if one was.
    under_way: f64,
    /// The generations that the last step was asked for.
    goal: f64,
    reserve: Reserve,
    calls: Calls,
    /// The size of the store at which it is collected, however much memory is free.
    collect_at: u64,
    /// Whether the store has ever been half way to a collection.
    marks_use: bool,
    shortage: Shortage,
    /// The squares of each level that are not recent.
    looked_at: Vec<usize>,
    loaded_squares: usize,
    /// So that counting after a short jump visits only the squares that changed.
    populations: Mutex<Totals>,
}

impl Jumper {
    pub(crate) fn load(
        method: Method,
        pattern: &Pattern,
        threads: &Threads,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        meter.need_room_for(room_to_load(pattern.tree()))?;
        let mut store = Store::new()?;
        Ok(Self {
            method,
            root: store.import(pattern.tree(), meter)?,
            looked_at: store.squares_by_level().collect(),
            loaded_squares: store.square_counts().1 as usize,
            pace: Pace::new(store.square_counts().1),
            store,
            threads: threads.clone(),
            scratch: Vec::new(),
            is_heavy: false,
            grid: *pattern.rule().grid(),
            program: Program::compile(pattern.rule().require_two_states("this engine")?.steps()),
            isa: crate::engine::instruction_set()?,
            under_way: 0.0,
            goal: 0.0,
            reserve: Reserve::default(),
            calls: Calls::default(),
            collect_at: FIRST_COLLECTION,
            marks_use: false,
            shortage: Shortage::NONE,
            populations: Mutex::default(),
        })
    }

    /// Takes other cells under the same rule, and keeps what it knows. On failure the old ones stay.
    pub(crate) fn replace_cells(&mut self, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<()> {
        self.make_room_for_tree(pattern.tree(), meter)?;
        (self.root, self.under_way) = (self.store.import(pattern.tree(), meter)?, 0.0);
        Ok(())
    }

    /// Changes to a method that can go on from the present layers.
    pub(crate) fn go_on_by(&mut self, method: Method) {
        self.collect(Keep::Nothing);
        self.method = method;
        self.pace = Pace::new(self.store.square_counts().1);
    }

    fn cells(&self) -> View<'_> {
        View { store: &self.store, root: self.root }
    }

    fn populations(&self) -> MutexGuard<'_, Totals> {
        // Every entry is whole, whatever became of the thread that added it.
        self.populations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Stepper for Jumper {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        self.advance(goal, meter)
    }

    fn state(&self, cell: Point) -> State {
        tree::contains(&self.cells(), cell).into()
    }

    fn set(&mut self, cell: Point, alive: bool, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) != State::from(alive) {
            self.make_room_for_edit(meter)?;
            let second = Root { layers: [self.root.layers[1], EMPTY], ..self.root };
            let in_second = tree::contains(&View { store: &self.store, root: second }, cell);
            self.root = self.store.toggle(self.root, in_second.into(), Block::of(cell))?;
        }
        Ok(())
    }

    fn population(&self) -> Count {
        self.store.population(self.root, &mut self.populations())
    }

    fn bounds(&self) -> Option<Bounds> {
        tree::bounds(&self.cells())
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        tree::copy(&self.cells(), within, &meter.snapshot_allowance()).map(CellTree::from)
    }

    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        Some(CellsInPlace::Tree(self.cells()))
    }

    fn memory(&self) -> u64 {
        self.store.bytes(0) + self.populations().allocation_size() as u64
    }

    fn jump_under_way(&self) -> f64 {
        self.under_way
    }

    fn try_clone(&self) -> Option<Result<Box<dyn Stepper>>> {
        let with = |store| Self {
            store,
            threads: self.threads.clone(),
            scratch: Vec::new(),
            program: self.program.clone(),
            pace: self.pace.clone(),
            reserve: self.reserve.clone(),
            calls: self.calls.clone(),
            looked_at: self.looked_at.clone(),
            populations: Mutex::default(),
            ..*self
        };
        Some(self.store.try_clone().map(|store| Box::new(with(store)) as _))
    }

    fn jumper(&mut self) -> Option<&mut Self> {
        Some(self)
    }

    fn tiles(&self) -> f64 {
        // Squares of 64 cells a side, each about a third more than a tile.
        1.3 * self.store.occupied_squares(self.root, BASE_LEVEL)
    }
}

/// What a jump has to cost before it is worth waking other threads for. A walk has nothing to share.
fn solo_work(root: Root) -> Work {
    walk_work(root.level).max(1_000_000)
}

/// A thread's lists are not counted, and take a megabyte or two. A cap must be many times that for each.
const CAP_PER_THREAD: u64 = 16 << 20;

/// Making one jump.
impl Jumper {
    fn advance(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        if self.root.layers == [EMPTY; 2] {
            return Ok(goal.generations.clone());
        }
        self.goal = goal.generations.to_f64_lossy();
        self.collect_if_due(meter);
        let (most, at_edge) = match self.grid.is_bounded().then(|| self.bounds()).flatten() {
            Some(cells) => match self.grid.clearance(&cells) {
                gap if gap.is_zero() => (1u32.into(), Some(cells)),
                gap => (gap.min(goal.generations.clone()), None),
            },
            None => (goal.generations.clone(), None),
        };
        let plan =
            self.pace.plan(goal.generations, &most, self.program.alternates().then_some(goal.odd));
        let work_before = meter.spent();
        let pause_at = work_before.saturating_add(self.pace.until_pause(goal.work));
        let outcome = self.jump(&plan, at_edge, pause_at, meter);
        self.pace.spent(meter.spent() - work_before);
        self.reserve.edits = 0;
        self.under_way = 0.0;
        match outcome.and_then(|root| Ok(self.keep(root, &plan, meter)?)) {
            Ok(()) => {
                self.note_goal(plan.generations == *goal.generations);
                self.is_heavy = meter.spent() - work_before >= solo_work(self.root);
                Ok(plan.generations)
            }
            Err(Halt::Failed(error)) => self.recover(error, &plan, meter).map(|()| Count::ZERO),
            Err(_) => {
                if self.pace.has_leap_failed() {
                    self.pace.give_up_leap();
                    self.note_litter();
                } else {
                    self.under_way = plan.generations.to_f64_lossy();
                }
                Ok(Count::ZERO)
            }
        }
    }

    /// The root after a jump. `at_edge` is the bounds of the cells, if they touch the grid's edge.
    fn jump(
        &mut self,
        plan: &Plan,
        at_edge: Option<Bounds>,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> Attempt<Root> {
        meter.spend(4 * NODE_WORK)?;
        let mut root = match &at_edge {
            Some(cells) => self.store.with_ghosts(self.root, cells, &self.grid, meter)?,
            None => self.root,
        };
        // The result is the middle half, and light must not leave it: so the cells start in the
        // middle quarter of a square twice as large as the jump needs.
        let level = (root.level + 2).max(plan.level() + 1);
        while root.level < level {
            root = self.store.padded(root)?;
        }
        root = self.find_middle(root, plan, pause_at, meter)?;
        if at_edge.is_some() {
            root = self.store.without_ghosts(root, &self.grid, meter)?;
        }
        Ok(self.store.trimmed(root)?)
    }

    /// On one thread, until the jump proves heavy.
    fn find_middle(
        &mut self,
        root: Root,
        plan: &Plan,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> Attempt<Root> {
        if !self.is_heavy {
            let heavy_at = meter.spent().saturating_add(solo_work(root));
            match self.run_workers(1, root, plan, pause_at.min(heavy_at), meter) {
                Err(Halt::Paused) if meter.spent() >= heavy_at => self.is_heavy = true,
                outcome => return outcome,
            }
        }
        self.threads.clone().run(|threads| self.run_workers(threads, root, plan, pause_at, meter))
    }

    fn run_workers(
        &mut self,
        mut threads: usize,
        root: Root,
        plan: &Plan,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> Attempt<Root> {
        while threads > 2 && !meter.has_room_for(threads as u64 * CAP_PER_THREAD) {
            threads /= 2;
        }
        self.scratch.resize_with(self.scratch.len().max(threads), Scratch::default);
        self.scratch.iter_mut().for_each(|scratch| scratch.truncate_asked(0));
        let (workers, meter) =
            (Workers::new(&mut self.store, threads), (Mutex::new(meter), pause_at));
        let (program, isa, marks_use) = (&self.program, self.isa, self.marks_use);
        let inputs = JumpInputs { program, isa, plan, marks_use, meter: &meter };
        let (method, middle) = (self.method.0, Mutex::new(None));
        let mut numbered: Vec<_> = self.scratch[..threads].iter_mut().enumerate().collect();
        // The first worker starts first, so the others cannot keep it from a thread.
        threads::for_each(&mut numbered, &|(number, scratch)| {
            let mut worker = Worker::new(inputs, &workers, *number, scratch);
            let outcome = match number {
                0 => worker.lead(root.level, |worker| method(worker, root, plan.jump)).map(
                    |layers| {
                        *threads::lock_soon(&middle) = Some(Root { level: root.level - 1, layers });
                    },
                ),
                _ => worker.help(),
            };
            workers.end(outcome.err());
            threads::lock_soon(&meter.0).count(worker.unreported);
        });
        let middle = *threads::lock_soon(&middle);
        middle.ok_or_else(|| workers.first_halt().unwrap_or(Halt::Paused))
    }
}

/// Edits leave old squares behind. Past this many, they are collected if they outnumber the rest.
const EDITS_WORTH_COLLECTING: u64 = 1 << 16;

/// What is known of the store's contents. Counting the live squares costs a pass over them, so
/// between counts every new square is taken to be live.
#[derive(Clone, Default)]
struct Reserve {
    /// For the squares that were garbage at the last count, what need not be kept.
    garbage: u64,
    /// For the squares of the root that have cells of both layers, what must be kept besides.
    overlaps: u64,
    /// Whether it holds more than the root and the work of the jump under way.
    is_littered: bool,
    /// Cells set since the last jump or collection, and the nodes that that collection kept.
    edits: u64,
    kept: u64,
}

/// The store is first collected at this size. A smaller one is not worth the results that would be lost.
const FIRST_COLLECTION: u64 = 512 << 20;

/// A smaller store is collected on one thread.
const LEAST_SHARED_COLLECTION: u64 = 16 << 20;

/// How the jump under way has fared against the memory cap.
#[derive(Clone, Copy)]
struct Shortage {
    /// The number of collections that the cap has forced.
    collections: u32,
    /// What the next of them may keep.
    keep: Keep,
}

impl Shortage {
    const NONE: Self = Self { collections: 0, keep: Keep::UsedAndYoung };

    /// After a jump with more collections than this, the next is no longer.
    const FEW: u32 = 2;

    /// After so many, a jump may be losing its work as fast as it does it, and is given up for a shorter one.
    const MOST: u32 = 16;
}

/// A caller who advances again and again leaves results that may never be wanted again. They are
/// dropped once they are so many calls' worth, and at least so many bytes.
const CALLS_WORTH_COLLECTING: u64 = 32;
const BYTES_WORTH_COLLECTING: u64 = 32 << 20;

/// What is known of the calls so far.
#[derive(Clone, Default)]
struct Calls {
    /// Whether the last jump ended one.
    is_between: bool,
    /// The store's size when the present one began.
    bytes_before: u64,
    /// The most that one has added to the store, since stale results were last dropped.
    largest: u64,
    /// The size that the store must pass before they are dropped again.
    next_drop: u64,
}

/// The most that a snapshot of so many leaves and nodes takes.
fn snapshot_bytes((leaves, nodes): (u64, u64)) -> u64 {
    leaves * bytes_per_square(LEAF_LEVEL) + (leaves + nodes) * bytes_per_copy::<Part>()
}

/// About the bytes that taking in `tree` needs, and then a snapshot of the same cells.
fn room_to_load(tree: &Tree) -> u64 {
    let squares =
        |level| if level <= tree.root_level() { tree.nodes(level).len() as u64 } else { 0 };
    let nodes: u64 = (BASE_LEVEL..=tree.root_level()).map(squares).sum();
    squares(LEAF_LEVEL) * Table::<Leaf>::BYTES_PER_ENTRY
        + nodes * Table::<Quarters>::BYTES_PER_ENTRY
        + tree.node_count() * BYTES_PER_NODE
}

/// Keeping the store under the memory cap: when to collect, and the room that is kept for a snapshot.
impl Jumper {
    /// Notes that the jump under way is over, and has left garbage.
    fn note_litter(&mut self) {
        self.reserve.is_littered = true;
        self.shortage = Shortage::NONE;
    }

    /// Makes `root`, the result of a jump, the present generation if it and a snapshot of it fit.
    fn keep(&mut self, root: Root, plan: &Plan, meter: &Meter<'_>) -> Result<()> {
        let overlaps = self.room_for_overlaps(root, meter)?;
        let overlaps_before = std::mem::replace(&mut self.reserve.overlaps, overlaps);
        let fits_now = self.has_room_for_snapshot(root, meter);
        if !fits_now {
            // Once collected, the squares take less than half of what their snapshot might.
            let fits_later = meter.need_room_for(self.snapshot_bound() * 3 / 2);
            fits_later.inspect_err(|_| self.reserve.overlaps = overlaps_before)?;
        }
        self.root = root;
        self.pace.finished(plan, root.level, self.shortage.collections <= Shortage::FEW);
        self.note_litter();
        if !fits_now {
            self.collect(Keep::UsedAndYoung);
            if !self.has_room_for_snapshot(self.root, meter) {
                self.collect(Keep::Nothing);
            }
        }
        Ok(())
    }

    /// A snapshot merges the layers, and so has a square for each distinct pair that overlaps.
    fn room_for_overlaps(&self, root: Root, meter: &Meter<'_>) -> Result<u64> {
        let overlaps = |layers: &Layers| !layers.contains(&EMPTY);
        let (mut pairs, mut nodes) = (Vec::from_iter(Some(root.layers).filter(overlaps)), 0);
        for level in (BASE_LEVEL..=root.level).rev() {
            if pairs.is_empty() {
                break;
            }
            nodes += pairs.len() as u64;
            meter.need_room_for(snapshot_bytes((0, nodes)))?;
            let quarters = pairs.iter().flat_map(|&pair| self.store.layered_quarters(level, pair));
            pairs = quarters.filter(overlaps).collect();
            pairs.sort_unstable();
            pairs.dedup();
        }
        Ok(snapshot_bytes((pairs.len() as u64, nodes)))
    }

    /// Makes room after a jump has failed, and gives `error` back unless another try may do better.
    fn recover(&mut self, error: Error, plan: &Plan, meter: &Meter<'_>) -> Result<()> {
        let was_memory = error.kind() == ErrorKind::Stopped(StopReason::Memory);
        if was_memory && self.collect_within_jump() {
            return Ok(());
        }
        // Unless garbage was to blame, only a shorter jump can help.
        let can_retry = was_memory && (self.reserve.is_littered || self.pace.overflowed(plan));
        if was_memory || !self.has_room_for_snapshot(self.root, meter) {
            self.collect(Keep::Nothing);
            self.shortage = Shortage::NONE;
        }
        if can_retry { Ok(()) } else { Err(error) }
    }

    /// Collects without losing the work of the jump under way, and returns whether that is still worth trying.
    /// Each time that it frees too little, the next collection keeps less.
    fn collect_within_jump(&mut self) -> bool {
        let Shortage { collections, keep } = self.shortage;
        if keep == Keep::Nothing || collections == Shortage::MOST {
            return false;
        }
        let before = self.store.used_bytes();
        self.collect(keep);
        let keep = match keep {
            _ if self.store.used_bytes() <= before / 3 * 2 => Keep::UsedAndYoung,
            Keep::UsedAndYoung => Keep::Used,
            _ => Keep::Nothing,
        };
        self.shortage = Shortage { collections: collections + 1, keep };
        true
    }

    /// Collects if the store has grown large. The next time waits for a store that is a quarter larger, so
    /// a pattern that needs many results at once gets room for them in the end, at a few times the cost.
    fn collect_if_due(&mut self, meter: &Meter<'_>) {
        self.drop_stale_results();
        let bytes = self.store.used_bytes();
        self.marks_use |= 2 * bytes >= self.collect_at || !meter.has_room_for(2 * bytes);
        if bytes >= self.collect_at {
            self.collect(Keep::UsedAndYoung);
            self.collect_at = (self.collect_at / 4 * 5).max(2 * self.store.used_bytes());
        }
    }

    /// Notes whether the jump just made has reached the caller's goal.
    fn note_goal(&mut self, is_reached: bool) {
        self.calls.is_between = is_reached;
    }

    /// Collects between two calls, if many have passed. Each time waits for a larger store, so a
    /// pattern that is slow to learn is learned in the end, at a few times the cost.
    fn drop_stale_results(&mut self) {
        if !std::mem::take(&mut self.calls.is_between) {
            return;
        }
        let (bytes, calls) = (self.store.used_bytes(), &mut self.calls);
        let last = bytes.saturating_sub(calls.bytes_before);
        calls.largest = calls.largest.max(last);
        let worth = (CALLS_WORTH_COLLECTING * calls.largest).max(BYTES_WORTH_COLLECTING);
        if bytes > worth.max(calls.next_drop) {
            let was_learning = last < calls.largest / 4;
            calls.next_drop = bytes + if was_learning { bytes } else { bytes / 8 };
            calls.largest = 0;
            self.collect(Keep::UsedAndYoung);
        }
        self.calls.bytes_before = self.store.used_bytes();
    }

    fn make_room_for_edit(&mut self, meter: &Meter<'_>) -> Result<()> {
        let is_due = self.reserve.edits > EDITS_WORTH_COLLECTING.max(self.reserve.kept);
        if is_due || !self.has_room_for_snapshot(self.root, meter) {
            self.collect(Keep::Nothing);
            // With an eighth to spare, so that the next edit need not collect again.
            meter.need_room_for((self.memory() + self.snapshot_bound()) / 8 * 9)?;
        }
        (self.reserve.is_littered, self.reserve.edits) = (true, self.reserve.edits + 1);
        Ok(())
    }

    /// For a tree that is to replace the cells. Squares that were garbage may be part of it.
    fn make_room_for_tree(&mut self, tree: &Tree, meter: &Meter<'_>) -> Result<()> {
        let needed = |this: &Self| this.memory() + room_to_load(tree);
        if !meter.has_room_for(needed(self) + snapshot_bytes(self.store.square_counts())) {
            self.collect(Keep::Nothing);
        }
        (self.reserve.garbage, self.reserve.is_littered) = (0, true);
        meter.need_room_for(needed(self))
    }

    fn has_room_for_snapshot(&mut self, root: Root, meter: &Meter<'_>) -> bool {
        let fits = |this: &Self| meter.has_room_for(this.memory() + this.snapshot_bound());
        fits(self) || {
            self.reserve.garbage = snapshot_bytes(self.store.square_counts())
                - snapshot_bytes(self.store.count_squares_of(root));
            fits(self)
        }
    }

    fn snapshot_bound(&self) -> u64 {
        snapshot_bytes(self.store.square_counts()) - self.reserve.garbage + self.reserve.overlaps
    }

    /// Unless it is to keep nothing, it keeps the work of the jump under way.
    fn collect(&mut self, keep: Keep) {
        *self.populations() = Default::default();
        self.marks_use |= keep != Keep::Nothing;
        for scratch in std::mem::take(&mut self.scratch) {
            scratch.mark_needed_answers(&self.store);
        }
        let (store, root) = (&mut self.store, self.root);
        self.root = match store.used_bytes() {
            ..LEAST_SHARED_COLLECTION => store.collect(root, keep, 1),
            _ => self.threads.run(|threads| store.collect(root, keep, threads)),
        };
        self.looked_at = self.store.squares_by_level().collect();
        self.reserve = Reserve {
            garbage: 0,
            is_littered: self.reserve.is_littered && keep != Keep::Nothing,
            edits: 0,
            kept: self.store.square_counts().1,
            ..self.reserve
        };
    }
}

/// The fewest new squares that are worth a look.
const FEW_SQUARES: usize = 1 << 13;

/// Some new squares, by level and id, and the means to step them.
pub(in crate::engine) struct Recent<'a> {
    pub(in crate::engine) squares: Vec<(u32, NodeId)>,
    /// How many times as many squares there are as were loaded.
    pub(in crate::engine) growth: usize,
    /// The generations that the caller still wants, divided by the side of the root.
    pub(in crate::engine) goal_for_width: f64,
    pub(in crate::engine) store: &'a Store<Leaf>,
    pub(in crate::engine) program: &'a Program,
    pub(in crate::engine) isa: Isa,
}

impl Jumper {
    /// About `count` squares, spread evenly over those made since the last look. There are none until
    /// the store has grown by half, so that looking costs little.
    pub(in crate::engine) fn recent(&mut self, count: usize) -> Option<Recent<'_>> {
        let (all, old) = (self.store.square_counts().1 as usize, self.looked_at.iter().sum());
        let new = all.checked_sub(old).filter(|&new| new >= FEW_SQUARES.max(old / 2))?;
        let lens: Vec<usize> = self.store.squares_by_level().collect();
        self.looked_at.resize(lens.len(), 0);
        let new_ids = (BASE_LEVEL..).zip(self.looked_at.iter().zip(&lens));
        let (mut squares, spacing, mut skip) = (Vec::new(), new / count, new / count / 2);
        for (level, (&old, &len)) in new_ids {
            squares.extend((old + skip..len).step_by(spacing).map(|id| (level, id as NodeId)));
            skip = (skip + spacing - (len - old) % spacing) % spacing;
        }
        self.looked_at = lens;
        Some(Recent {
            squares,
            growth: all / self.loaded_squares.max(1),
            goal_for_width: self.goal / f64::from(self.root.level).exp2(),
            store: &self.store,
            program: &self.program,
            isa: self.isa,
        })
    }
}
