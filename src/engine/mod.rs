//! The engines, behind one small trait. StreamLife and the leaves for more states are built on HashLife, and
//! no other engine knows another.

pub(crate) mod hashlife;
pub(crate) mod kernel;
mod kind;
mod novelty;
#[cfg(feature = "threads")]
mod pool;
pub(crate) mod recurrence;
pub(crate) mod slab;
mod small_board;
pub(crate) mod states;
mod streamlife;
mod threads;
mod tiles;

pub(crate) use hashlife::{Jumper, Method, StateView, View};
pub use kind::Engine;
pub(crate) use small_board::SmallRun;
pub(crate) use streamlife::has_passing_streams;
pub(crate) use threads::{Threads, for_each, lock_soon};
pub(crate) use tiles::Tiles;

use crate::base::{Bounds, Count, Error, ErrorKind, Meter, Point, Rect, Result, Work};
use crate::engine::kernel::Isa;
use crate::pattern::{CellTree, Pattern};
use crate::rule::State;

/// The most that one [`Stepper::step`] may do.
pub(crate) struct Goal<'a> {
    /// At least 1.
    pub(crate) generations: &'a Count,
    /// Whether the present generation is odd, which rules with B0 must know.
    pub(crate) odd: bool,
    /// Return at a good chance after this much.
    pub(crate) work: Work,
}

/// An engine's cells, to be read without a copy.
pub(crate) enum CellsInPlace<'a> {
    Tiles(&'a Tiles),
    Tree(View<'a>),
    StateTiles(&'a dyn states::StateTiles),
    /// The states of a tree, and its live cells if it has those apart.
    StateTree(StateView<'a>, Option<View<'a>>),
}

/// Cells that can be advanced.
pub(crate) trait Stepper: Send + Sync {
    /// Works towards `goal`, and returns the generations completed. That is 0 if it paused within
    /// a long jump, which the next call takes up again.
    ///
    /// # Errors
    /// If the budget is spent, or the cells cannot be held. They are then as they were.
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count>;

    fn state(&self, cell: Point) -> State;

    /// Edits a cell in place. The cell must be inside the grid, and the rule must have the state.
    ///
    /// # Errors
    /// If the cell cannot be held. The cells are then as they were.
    fn set(&mut self, _cell: Point, _state: State, _meter: &Meter<'_>) -> Result<()> {
        Err(Error::new(ErrorKind::Unsupported, "this engine cannot edit its cells in place"))
    }

    /// Takes other cells under the same rule, if the engine knows more than its cells and can keep that. On
    /// failure the old cells stay.
    fn replace_cells(&mut self, _: &Pattern, _: &mut Meter<'_>) -> Result<()> {
        Err(Error::new(ErrorKind::Unsupported, "this engine must be loaded again for other cells"))
    }

    /// The number of cells that are not in state 0.
    fn population(&self) -> Count;

    /// The smallest rectangle around the cells that are not in state 0.
    fn bounds(&self) -> Option<Bounds>;

    /// The number of cells in odd states, which are the live ones under History and Super. The default
    /// is for an engine that runs neither.
    fn odd_population(&self) -> Count {
        self.population()
    }

    /// The smallest rectangle around the cells in odd states, with a default likewise.
    fn odd_bounds(&self) -> Option<Bounds> {
        self.bounds()
    }

    /// A snapshot of every cell, or of those within a rectangle. A tree of states may hold more than that.
    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree>;

    /// The cells where they are, for the engines that can be drawn from directly.
    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        None
    }

    /// The bytes allocated.
    fn memory(&self) -> u64;

    /// The generations of the jump that the last step paused in, if it did.
    fn jump_under_way(&self) -> f64 {
        0.0
    }

    /// The engine as a tree with leaves of bits, if it is one.
    fn jumper(&mut self) -> Option<&mut Jumper> {
        None
    }

    /// A copy, if the engine knows more than its cells.
    fn try_clone(&self) -> Option<Result<Box<dyn Stepper>>> {
        None
    }

    /// How many tiles are awake.
    fn awake_tiles(&self) -> f64 {
        0.0
    }

    /// About what share of those have cells that they have not had before.
    fn novelty(&self) -> f64 {
        1.0
    }

    /// Whether the engine will soon compile its rule, after which it may be much quicker.
    fn will_compile(&self) -> bool {
        false
    }

    /// About how many tiles the cells fill, for the engines among which `auto` chooses.
    fn tiles(&self) -> f64 {
        0.0
    }
}

pub(crate) fn instruction_set() -> Result<Isa> {
    Isa::chosen().map_err(|cause| Error::new(ErrorKind::Invalid, cause))
}

/// The error of an engine whose next generation has a cell that it cannot hold.
#[cold]
pub(crate) fn beyond_i64() -> Error {
    let cause = "a cell would pass the range of i64, where only the hashlife, streamlife and auto engines can follow";
    Error::new(ErrorKind::OutOfRange, cause)
}
