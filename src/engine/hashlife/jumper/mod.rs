//! The [`Jumper`], which owns the store and the root, and advances the cells by one jump at a time.
//!
//! For each jump it asks the [`Pace`] for a length, pads the root, and starts the workers. `memory.rs` decides
//! when to collect garbage, and keeps a result only if a snapshot of it would also fit under the memory cap.

mod memory;

use std::sync::{Mutex, MutexGuard, PoisonError};

use memory::{Calls, FIRST_COLLECTION, Reserve, Shortage, room_to_load};

use super::cells::{Totals, View};
use super::leaf::Leaf;
use super::pace::{Jump, NODE_WORK, Pace, Plan, walk_work};
use super::question::{Attempt, Halt};
use super::sharing::Workers;
use super::store::{BASE_LEVEL, Keep, Layers, Root, Store};
use super::worker::{JumpInputs, Scratch, Worker};
use crate::base::{Bounds, Count, Meter, Point, Rect, Result, Work};
use crate::engine::kernel::{Isa, Program};
use crate::engine::{CellsInPlace, Goal, Stepper, Threads, threads};
use crate::pattern::tree::{self, Block, EMPTY, NodeId};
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

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) != state {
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
            let ids = (old + skip..len).step_by(spacing).map(|id| id as NodeId);
            let is_no_gap = |&id: &NodeId| self.store.quarters(level, id) != [EMPTY; 4];
            squares.extend(ids.filter(is_no_gap).map(|id| (level, id)));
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
