//! The [`Jumper`], which owns the store and the root, and advances the cells by one jump at a time.
//!
//! For each jump it asks the [`Pace`] for a length, pads the root, and starts the workers. `memory.rs` decides
//! when to collect garbage, and keeps a result only if a snapshot of it would also fit under the memory cap.

mod memory;

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use memory::{Calls, FIRST_COLLECTION, Reserve, Shortage, Sizes};

use super::bit_leaf::{BASE_LEVEL, BitLeaf};
use super::cells::Totals;
use super::leaf::Leaf;
use super::pace::{Jump, NODE_WORK, Pace, Plan, walk_work};
use super::question::{Attempt, Halt};
use super::recursion;
use super::sharing::Workers;
use super::store::{Keep, RESULT, Root, Store};
use super::trail;
use super::view::{StateView, View};
use super::worker::{JumpInputs, Scratch, Worker};
use crate::base::{Bounds, Count, Meter, Point, Rect, Result, Work};
use crate::engine::kernel::{Isa, Program};
use crate::engine::{CellsInPlace, Goal, Stepper, Threads, threads};
use crate::pattern::states::{NO_STATES, Picked, StateBlock, StateTree, plane};
use crate::pattern::tree::{self, Block, EMPTY, NodeId, Pruned};
use crate::pattern::{CellTree, Pattern};
use crate::rule::{Rule, State};

/// The level of a square that is about as large as a tile.
const TILE_LEVEL: u32 = 6;

/// How the middle of the root after a jump is found, which is all that HashLife and StreamLife differ in. After
/// a short jump, every live cell must be in the first layer.
#[derive(Clone, Copy)]
pub(crate) struct Method<T: Leaf = BitLeaf>(
    pub(crate) fn(&mut Worker<'_, '_, T>, Root, Jump) -> Attempt<Root>,
);

impl<T: Leaf> Method<T> {
    /// HashLife, where the leaves hold the whole state of each cell.
    pub(crate) const HASHLIFE: Self = Self(recursion::advance_root);
}

impl Method {
    /// HashLife on leaves of bits. Under History and Super, it keeps a trail too.
    pub(crate) fn hashlife(rule: &Rule) -> Self {
        if rule.is_marked() { Self(trail::advance_root) } else { Self::HASHLIFE }
    }
}

/// The state of HashLife or StreamLife between jumps.
pub(crate) struct Jumper<T: Leaf = BitLeaf> {
    method: Method<T>,
    store: Store<T>,
    root: Root,
    threads: Threads,
    /// For each thread.
    scratch: Vec<Scratch<T>>,
    /// Whether the jump under way, or else the last one, has cost enough to share.
    is_heavy: bool,
    rule: Rule,
    stepping: T::Stepping,
    /// Whether odd and even generations step differently.
    alternates: bool,
    isa: Isa,
    pace: Pace,
    /// The generations of the jump that was paused, if one was.
    under_way: f64,
    /// The generations that the last step was asked for.
    goal: f64,
    sizes: Sizes,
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

impl<T: Leaf> Jumper<T> {
    pub(crate) fn load(
        method: Method<T>,
        pattern: &Pattern,
        threads: &Threads,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let rule = pattern.rule();
        let sizes = Sizes::new::<T>(&rule);
        meter.need_room_for(sizes.to_load(pattern.occupied()))?;
        let mut store = Store::new()?;
        let mut jumper = Self {
            method,
            root: store.import_pattern(pattern, meter)?,
            looked_at: store.squares_by_level().collect(),
            loaded_squares: store.square_counts().1 as usize,
            pace: Pace::new(store.square_counts().1, T::BASE_LEVEL),
            store,
            threads: threads.clone(),
            scratch: Vec::new(),
            is_heavy: false,
            stepping: T::compile(&rule)?,
            alternates: rule.alternates(),
            rule,
            sizes,
            isa: crate::engine::instruction_set()?,
            under_way: 0.0,
            goal: 0.0,
            reserve: Reserve::default(),
            calls: Calls::default(),
            collect_at: FIRST_COLLECTION,
            marks_use: false,
            shortage: Shortage::NONE,
            populations: Mutex::default(),
        };
        jumper.note_import(pattern.occupied());
        Ok(jumper)
    }

    fn live_cells(&self) -> Option<View<'_>> {
        T::live_cells(&self.store, self.root)
    }

    /// The live cells, if they are all the cells. They are quicker to walk than states are.
    fn two_state_cells(&self) -> Option<View<'_>> {
        self.live_cells().filter(|_| self.root.markings == [EMPTY; 2])
    }

    fn states(&self) -> StateView<'_> {
        self.store.state_view(self.root)
    }

    fn live_population(&self) -> Count {
        self.store.population(self.root, self.rule.is_marked(), &mut self.populations())
    }

    fn populations(&self) -> MutexGuard<'_, Totals> {
        // Every entry is whole, whatever became of the thread that added it.
        self.populations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Leaf> Stepper for Jumper<T> {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        self.advance(goal, meter)
    }

    fn state(&self, cell: Point) -> State {
        let place = Block::of(cell);
        self.store.read(self.root, place)[place.bits.trailing_zeros() as usize]
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) != state {
            self.make_room_for_edit(meter)?;
            let (place, mut states) = (Block::of(cell), NO_STATES);
            states[place.bits.trailing_zeros() as usize] = state;
            self.root = self.store.write(self.root, place, &states)?;
            self.note_edit();
        }
        Ok(())
    }

    fn replace_cells(&mut self, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<()> {
        self.make_room_for_tree(pattern.occupied(), meter)?;
        self.root = self.store.import_pattern(pattern, meter)?;
        self.under_way = 0.0;
        self.note_import(pattern.occupied());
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

    fn odd_population(&self) -> Count {
        self.live_population()
    }

    fn odd_bounds(&self) -> Option<Bounds> {
        match self.live_cells() {
            Some(cells) => tree::bounds(&cells),
            None => {
                let pick = |block: &StateBlock| plane(block, 0);
                tree::bounds(&Pruned::new(&Picked { tree: &self.states(), pick }))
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
            rule: self.rule.clone(),
            stepping: self.stepping.clone(),
            pace: self.pace.clone(),
            reserve: self.reserve.clone(),
            calls: self.calls.clone(),
            looked_at: self.looked_at.clone(),
            populations: Mutex::default(),
            ..*self
        };
        Some(self.store.try_clone().map(|store| Box::new(with(store)) as _))
    }

    fn jumper(&mut self) -> Option<&mut Jumper> {
        (self as &mut dyn Any).downcast_mut()
    }

    fn tiles(&self) -> f64 {
        // Squares of 64 cells a side, each about a third more than a tile.
        1.3 * self.store.occupied_squares(self.root, TILE_LEVEL).min(1e100)
    }
}

/// What a jump has to cost before it is worth waking other threads for. A walk has nothing to share.
fn solo_work(root: Root) -> Work {
    walk_work(root.level).max(1_000_000)
}

/// A thread's lists are not counted, and take a megabyte or two. A cap must be many times that for each.
const CAP_PER_THREAD: u64 = 16 << 20;

/// Making one jump.
impl<T: Leaf> Jumper<T> {
    fn advance(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        if self.root.layers == [EMPTY; 2] {
            return Ok(goal.generations.clone());
        }
        self.goal = goal.generations.to_f64_lossy();
        self.collect_if_due(meter);
        let grid = self.rule.grid();
        // Only the live cells limit a jump near an edge, since a trail never affects its neighbors.
        let bounds = || self.live_cells().map_or_else(|| self.bounds(), |it| tree::bounds(&it));
        let (most, at_edge) = match grid.is_bounded().then(bounds).flatten() {
            Some(cells) => match grid.clearance(&cells) {
                gap if gap.is_zero() => (1u32.into(), Some(cells)),
                gap => (gap.min(goal.generations.clone()), None),
            },
            None => (goal.generations.clone(), None),
        };
        let plan = self.pace.plan(goal.generations, &most, self.alternates.then_some(goal.odd));
        let work_before = meter.spent();
        let pause_at = work_before.saturating_add(self.pace.until_pause(goal.work));
        let outcome = self.jump(&plan, at_edge, pause_at, meter);
        self.pace.spent(meter.spent() - work_before);
        self.reserve.edits = 0;
        self.under_way = 0.0;
        match outcome.and_then(|root| Ok(self.accept(root, &plan, meter)?)) {
            Ok(()) => {
                self.note_goal(plan.generations == *goal.generations);
                self.is_heavy = meter.spent() - work_before >= solo_work(self.root);
                Ok(plan.generations)
            }
            Err(Halt::Failed(error)) => self.recover(error, &plan, meter).map(|()| Count::ZERO),
            Err(_) => {
                if self.pace.has_leap_failed() {
                    self.pace.give_up_leap();
                    self.end_jump();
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
            Some(cells) => self.store.with_ghosts(self.root, cells, self.rule.grid(), meter)?,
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
            root = self.store.without_ghosts(root, self.rule.grid(), meter)?;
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
        let (stepping, isa, marks_use) = (&self.stepping, self.isa, self.marks_use);
        let inputs = JumpInputs { stepping, isa, plan, marks_use, meter: &meter };
        let (method, middle) = (self.method.0, Mutex::new(None));
        let mut numbered: Vec<_> = self.scratch[..threads].iter_mut().enumerate().collect();
        // The first worker starts first, so the others cannot keep it from a thread.
        threads::for_each(&mut numbered, &|(number, scratch)| {
            let mut worker = Worker::new(&inputs, &workers, *number, scratch);
            let outcome = match number {
                0 => worker
                    .lead(root.level, |worker| method(worker, root, plan.jump))
                    .map(|root| *threads::lock_soon(&middle) = Some(root)),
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
pub(crate) struct Recent<'a> {
    pub(crate) squares: Vec<(u32, NodeId)>,
    /// How many times as many squares there are as were loaded.
    pub(crate) growth: usize,
    /// The generations that the caller still wants, divided by the side of the root.
    pub(crate) goal_for_width: f64,
    pub(crate) store: &'a Store,
    pub(crate) program: &'a Program,
    pub(crate) isa: Isa,
}

impl Jumper {
    /// Changes to a method that can go on from the present layers.
    pub(crate) fn go_on_by(&mut self, method: Method) {
        self.collect(Keep::Nothing);
        // Each method has its own use for the notes.
        self.store.forget_answers();
        self.method = method;
        self.pace = Pace::new(self.store.square_counts().1, BASE_LEVEL);
    }

    /// About `count` squares, spread evenly over those made since the last look. There are none until
    /// the store has grown by half, so that looking costs little.
    pub(crate) fn recent(&mut self, count: usize) -> Option<Recent<'_>> {
        let (all, old) = (self.store.square_counts().1 as usize, self.looked_at.iter().sum());
        let new = all.checked_sub(old).filter(|&new| new >= FEW_SQUARES.max(old / 2))?;
        let lens: Vec<usize> = self.store.squares_by_level().collect();
        self.looked_at.resize(lens.len(), 0);
        let new_ids = (BASE_LEVEL..).zip(self.looked_at.iter().zip(&lens));
        let (mut squares, spacing, mut skip) = (Vec::new(), new / count, new / count / 2);
        for (level, (&old, &len)) in new_ids {
            // The squares of a trail are never advanced, and the gaps among the ids are not squares.
            let is_of_live_cells = |&id: &usize| {
                let node = &self.store.nodes(level)[id];
                node.quarters() != [EMPTY; 4]
                    && (!self.rule.is_marked() || node.answers[RESULT].is_known())
            };
            let first_from =
                |start: usize| (start..len.min(start + spacing)).find(is_of_live_cells);
            let ids = (old + skip..len).step_by(spacing).filter_map(first_from);
            squares.extend(ids.map(|id| (level, id as NodeId)));
            skip = (skip + spacing - (len - old) % spacing) % spacing;
        }
        self.looked_at = lens;
        Some(Recent {
            squares,
            growth: all / self.loaded_squares.max(1),
            goal_for_width: self.goal / f64::from(self.root.level).exp2(),
            store: &self.store,
            program: &self.stepping,
            isa: self.isa,
        })
    }
}
