//! The engines for every rule that is not two-state. None knows another.
//!
//! | Engine | Holds | For |
//! |---|---|---|
//! | `sparse` | A hash map of cells to states | Every rule: it is the reference |
//! | `planes` | Tiles of bit planes | Generations, History and Super |
//! | `patches` | Squares of bytes | Larger than Life, by running totals |
//! | `changes` | Squares of bytes, and the cells that are due | Tables, cell by cell |
//!
//! The last three all answer to the name [`Engine::Tiles`]. HashLife is the same as for two states, with other
//! `leaves`. Without the `states` feature there is only the first.

mod blocks;
#[cfg(feature = "states")]
mod changes;
#[cfg(feature = "states")]
mod leaves;
#[cfg(feature = "states")]
mod patches;
#[cfg(feature = "states")]
mod plane_kernel;
#[cfg(feature = "states")]
mod planes;
mod sparse;
#[cfg(feature = "states")]
mod verdicts;

pub(crate) use blocks::StateTiles;
#[cfg(feature = "states")]
use changes::Changes;
#[cfg(feature = "states")]
use leaves::{ByteLeaf, PlaneLeaf};
#[cfg(feature = "states")]
use patches::Patches;
#[cfg(feature = "states")]
use planes::Planes;
use sparse::Sparse;

use super::{Engine, Goal, Stepper, Threads};
#[cfg(feature = "states")]
use super::{Jumper, Method, hashlife::bit_leaf};
use crate::base::{Count, Error, ErrorKind, Limit, Limits, Meter, Point, Rect, Result};
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateTree};
use crate::pattern::{Pattern, tree};
use crate::rule::{Family, Rule};

/// The engine that `auto` uses where HashLife cannot run.
pub(crate) const WITHOUT_HASHLIFE: Engine =
    if cfg!(feature = "states") { Engine::Tiles } else { Engine::Sparse };

/// The engines that list their cells start within this rectangle. From there, no run that could ever
/// end takes a cell past `i64`.
pub(crate) fn listable() -> Rect {
    Rect::from_corners((-1 << 62, -1 << 62), (1 << 62, 1 << 62))
}

/// Puts the cells of `pattern` into the engine that has the name `engine` and suits its rule.
pub(crate) fn load(
    engine: Engine,
    pattern: &Pattern,
    limits: &Limits,
    threads: &Threads,
    meter: &mut Meter<'_>,
) -> Result<Box<dyn Stepper>> {
    let rule = pattern.rule();
    rule.require_runnable()?;
    #[cfg(feature = "states")]
    if let Some(tree) = load_tree(engine, pattern, threads, meter)? {
        return Ok(tree);
    }
    let cells = &*pattern.state_tree()?;
    Ok(match (engine, rule.family()) {
        (Engine::Sparse, _) => {
            limits.check(Limit::Cells, cells.shape().population().saturating_u64())?;
            Box::new(Sparse::load(cells, &rule, meter)?)
        }
        #[cfg(feature = "states")]
        (Engine::Tiles, _) if plane_kernel::suits(&rule) => {
            Box::new(Planes::load(cells, &rule, threads, meter)?)
        }
        #[cfg(feature = "states")]
        (Engine::Tiles, Family::Range(range)) => {
            Box::new(Patches::load(cells, range, rule.grid(), threads, meter)?)
        }
        #[cfg(feature = "states")]
        (Engine::Tiles, _) => Box::new(Changes::load(cells, &rule, meter)?),
        #[cfg(not(feature = "states"))]
        (Engine::Tiles | Engine::HashLife | Engine::StreamLife, _) => {
            let cause = format!(
                "under the rule {rule}, the {engine} engine needs the `states` feature of sparselife"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        _ => {
            let cause = format!(
                "the {engine} engine cannot run the rule {rule}; auto, sparse and tiles run every \
                 rule, hashlife those that see only the 3x3 square, and streamlife two states, or \
                 History and Super with no state above 5"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
    })
}

/// Loads HashLife or StreamLife with the quickest leaves for the pattern, if `engine` is one and can run it.
#[cfg(feature = "states")]
fn load_tree(
    engine: Engine,
    pattern: &Pattern,
    threads: &Threads,
    meter: &mut Meter<'_>,
) -> Result<Option<Box<dyn Stepper>>> {
    let rule = pattern.rule();
    Ok(Some(match engine {
        Engine::StreamLife if bit_leaf::can_hold(pattern) => {
            Box::new(Jumper::load(Method::streamlife(&rule), pattern, threads, meter)?)
        }
        Engine::HashLife if bit_leaf::can_hold(pattern) => {
            Box::new(Jumper::load(Method::hashlife(&rule), pattern, threads, meter)?)
        }
        Engine::HashLife if plane_kernel::suits(&rule) => {
            Box::new(Jumper::<PlaneLeaf>::load(Method::HASHLIFE, pattern, threads, meter)?)
        }
        Engine::HashLife if has_hashlife(&rule) => {
            Box::new(Jumper::<ByteLeaf>::load(Method::HASHLIFE, pattern, threads, meter)?)
        }
        _ => return Ok(None),
    }))
}

/// Whether HashLife can run `rule`.
pub(crate) fn has_hashlife(rule: &Rule) -> bool {
    cfg!(feature = "states") && !matches!(rule.family(), Family::Range(it) if !it.is_local())
}

/// Roughly the nanoseconds that one generation of one tile takes, if the rule's tiles are bit planes.
/// Otherwise they hold bytes.
pub(crate) fn time_per_tile_of_planes(rule: &Rule) -> Option<f64> {
    #[cfg(feature = "states")]
    if plane_kernel::suits(rule) {
        return Some(Planes::time_per_tile(rule));
    }
    None
}

/// About the bytes that so many tiles of 64x64 cells count for against the memory cap.
pub(crate) fn room_for_tiles(tiles: u64) -> u64 {
    tiles.saturating_mul(64 * BYTES_PER_STATE_BLOCK)
}

/// Fails unless an engine that lists its cells can hold `cells`, in so many bytes for each block.
fn check_listable(cells: &StateTree, bytes_per_block: u64, meter: &Meter<'_>) -> Result<()> {
    if tree::bounds(cells.shape()).is_some_and(|bounds| !bounds.is_within(listable())) {
        return Err(beyond_listable());
    }
    meter.need_room_for(cells.shape().placed_leaves().saturating_mul(bytes_per_block))
}

/// Fails unless an engine that lists its cells can hold `cell`.
fn check_cell_listable(cell: Point) -> Result<()> {
    if listable().contains(cell) { Ok(()) } else { Err(beyond_listable()) }
}

#[cold]
fn beyond_listable() -> Error {
    let cause = "a cell lies more than 2^62 from the origin, where only the tree engines can \
                 follow, and only at range 1";
    Error::new(ErrorKind::OutOfRange, cause)
}

/// Calls `step` until the goal is reached or its work is done, as [`Stepper::step`] must. `step` advances by
/// at most the generations that it is given, and returns how many.
fn step_towards(
    goal: &Goal<'_>,
    meter: &mut Meter<'_>,
    mut step: impl FnMut(&Count, &mut Meter<'_>) -> Result<Count>,
) -> Result<Count> {
    let pause_at = meter.spent() + goal.work;
    let mut rest = goal.generations.clone();
    loop {
        match step(&rest, meter) {
            Ok(generations) => rest.0 -= generations.0,
            Err(error) if rest == *goal.generations => return Err(error),
            // The generations that were made must be reported. The next call meets the error again.
            Err(_) => break,
        }
        if rest.is_zero() || meter.spent() >= pause_at {
            break;
        }
    }
    Ok(Count(&goal.generations.0 - rest.0))
}
