//! The engines that advance a pattern, and [`Stepper`], the trait through which a `Universe` drives
//! them.
//!
//! | Module | Contents |
//! |---|---|
//! | `tiles` | The tile engine for two-state rules, which skips areas that are empty or that repeat |
//! | `hashlife` | HashLife, which caches the futures of quadtree nodes |
//! | `streamlife` | A variant of HashLife for long streams of spaceships |
//! | `states` | The engines for all rules that are not two-state rules |
//! | `small_board` | A shortcut for small patterns that avoids loading an engine |
//! | `kernel` | The vectorized step that the engines share |
//! | `kind` | [`Engine`], the public name of each engine |
//! | `novelty` | An estimate of how much of a tile engine's work repeats |
//! | `recurrence` | Recognizing a spaceship or an oscillator |
//! | `slab`, `threads`, `pool` | Bulk memory and threads |
//!
//! A *tile* is a small square of cells. A tile engine cuts the plane into tiles.
//!
//! StreamLife is built on HashLife, and `states` supplies the kinds of leaf with which HashLife
//! runs rules of more than two states. No other engine depends on another.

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

pub(crate) use hashlife::{HashLifeEngine, JumpMethod, LiveCellView, StateView};
pub use kind::Engine;
pub(crate) use small_board::SmallRun;
pub(crate) use streamlife::has_passing_streams;
pub(crate) use threads::{Threads, for_each, lock_with_backoff};
pub(crate) use tiles::Tiles;

use crate::base::{Bounds, Count, Error, ErrorKind, Meter, Point, Rect, Result, Work};
use crate::engine::kernel::Isa;
use crate::pattern::{CellTree, Pattern};
use crate::rule::State;

/// The limits on one call of [`Stepper::step`].
pub(crate) struct Goal<'a> {
    /// The most generations to advance. It is at least 1.
    pub(crate) generations: &'a Count,
    /// Whether the current generation is odd. Rules with B0 (birth with no live neighbors) may step
    /// differently from odd and even generations.
    pub(crate) odd: bool,
    /// The work after which the engine should return at its next opportunity.
    pub(crate) work: Work,
}

/// A borrowed view of an engine's own storage, so that its cells can be read without a copy.
pub(crate) enum CellsInPlace<'a> {
    /// The tiles of a two-state rule.
    Tiles(&'a Tiles),
    /// The quadtree of a two-state rule.
    Tree(LiveCellView<'a>),
    /// The tiles of any other rule.
    StateTiles(&'a dyn states::StateTiles),
    /// A quadtree of states, and a quadtree of the live cells if the engine keeps those separately.
    StateTree(StateView<'a>, Option<LiveCellView<'a>>),
}

/// An engine that holds a pattern and can advance it.
pub(crate) trait Stepper: Send + Sync {
    /// Advances toward `goal`, and returns the generations completed. The result is 0 if the engine
    /// paused within a *jump*, in which HashLife advances many generations at once. The next call
    /// resumes the jump.
    ///
    /// # Errors
    /// Fails if the budget runs out, or the engine cannot hold the new cells. The cells are then
    /// unchanged.
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count>;

    /// Returns the state of one cell.
    fn state(&self, cell: Point) -> State;

    /// Edits a cell in place. The cell must be inside the grid, and the rule must have the state.
    ///
    /// # Errors
    /// Fails if the engine cannot hold the cell, or does not support edits. The cells are then
    /// unchanged.
    fn set(&mut self, _cell: Point, _state: State, _meter: &Meter<'_>) -> Result<()> {
        Err(Error::new(ErrorKind::Unsupported, "this engine cannot edit its cells in place"))
    }

    /// Replaces the cells with those of a pattern under the same rule, and keeps the engine's
    /// cached results. Engines without such a cache return an error. On failure the old cells
    /// remain.
    fn replace_cells(&mut self, _: &Pattern, _: &mut Meter<'_>) -> Result<()> {
        Err(Error::new(
            ErrorKind::Unsupported,
            "this engine cannot replace its cells without being rebuilt",
        ))
    }

    /// Returns the number of cells that are not in state 0.
    fn population(&self) -> Count;

    /// Returns the bounding box of the cells that are not in state 0, or `None` if there are none.
    fn bounds(&self) -> Option<Bounds>;

    /// Returns the number of cells in odd states, which are the live cells under History and Super
    /// rules (see `rule::marked`). The default suits an engine that runs neither kind of rule.
    fn odd_state_population(&self) -> Count {
        self.population()
    }

    /// Returns the bounding box of the cells in odd states. The default suits an engine that runs
    /// neither History nor Super rules.
    fn odd_state_bounds(&self) -> Option<Bounds> {
        self.bounds()
    }

    /// Returns a snapshot of all cells, or of those `within` a rectangle. If the result is a
    /// [`CellTree::States`], it may also include cells outside the rectangle.
    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree>;

    /// Returns a view of the engine's own storage, if a renderer can read it directly.
    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        None
    }

    /// Returns the bytes that the engine has allocated.
    fn memory(&self) -> u64;

    /// Returns the length, in generations, of the jump in which the last call of
    /// [`step`](Self::step) paused, or 0 if it did not pause.
    fn jump_under_way(&self) -> f64 {
        0.0
    }

    /// Returns the engine as a [`HashLifeEngine`], if it is a quadtree engine whose leaves are
    /// bits.
    fn as_hashlife(&mut self) -> Option<&mut HashLifeEngine> {
        None
    }

    /// Returns a copy of the engine, if it has cached results that are worth keeping. `None` means
    /// that loading its cells into a new engine is as good.
    fn try_clone(&self) -> Option<Result<Box<dyn Stepper>>> {
        None
    }

    /// Returns the number of tiles that are awake, which means that the engine cannot skip them.
    fn awake_tiles(&self) -> f64 {
        0.0
    }

    /// Estimates the fraction of awake tiles whose cells have not been seen recently. HashLife
    /// could have cached the rest.
    fn novelty(&self) -> f64 {
        1.0
    }

    /// Returns whether the engine will soon compile its rule into a form that may step much faster.
    fn will_compile(&self) -> bool {
        false
    }

    /// Estimates how many tiles the cells occupy. Only the engines that [`Engine::Auto`] chooses
    /// among implement it.
    fn tiles(&self) -> f64 {
        0.0
    }
}

/// Returns the vector instruction set for the kernel, or an error if the environment variable
/// `SPARSELIFE_KERNEL` has an unknown value.
pub(crate) fn instruction_set() -> Result<Isa> {
    Isa::chosen().map_err(|cause| Error::new(ErrorKind::Invalid, cause))
}

/// Returns the error for a next generation that has a cell outside the range of `i64`.
#[cold]
pub(crate) fn beyond_i64() -> Error {
    let cause = "a cell would leave the range of i64; only the hashlife, streamlife and auto \
                 engines support cells beyond it";
    Error::new(ErrorKind::OutOfRange, cause)
}
