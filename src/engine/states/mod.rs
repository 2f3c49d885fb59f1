//! The engines for every rule that is not a two-state rule on the 3x3 neighborhood, and [`load`],
//! which picks one for a pattern. The engines are independent of each other.
//!
//! | Module | Rules | Storage | Method |
//! |---|---|---|---|
//! | `sparse` | All | A hash map of cells to states | Applies the rule as written, as a reference |
//! | `planes` | Generations, History, Super | Tiles of bit planes | Bitwise operations on whole rows |
//! | `patches` | Larger than Life | Tiles with a byte per cell | Running totals of neighbors |
//! | `changes` | Rule tables | Tiles with a byte per cell | Looks up the cells next to a change |
//!
//! Users select any of the last three as [`Engine::Tiles`]. The HashLife engine of two-state rules
//! runs most of these rules too, with the leaf types in `leaves`. Without the `states` feature,
//! only `sparse` is compiled. `docs/terms.md` defines the families of rules in the table.

mod blocks;
#[cfg(feature = "states")]
mod changes;
#[cfg(feature = "states")]
mod leaves;
#[cfg(feature = "states")]
mod neighborhood_cache;
#[cfg(feature = "states")]
mod patches;
#[cfg(feature = "states")]
mod plane_kernel;
#[cfg(feature = "states")]
mod planes;
mod sparse;

pub(crate) use blocks::StateTiles;
#[cfg(feature = "states")]
use changes::ChangeEngine;
#[cfg(feature = "states")]
use leaves::{ByteLeaf, PlaneLeaf};
#[cfg(feature = "states")]
use patches::PatchEngine;
#[cfg(feature = "states")]
use planes::PlaneEngine;
use sparse::SparseEngine;

use super::{Engine, Goal, Stepper, Threads};
#[cfg(feature = "states")]
use super::{HashLifeEngine, JumpMethod, hashlife::bit_leaf};
use crate::base::{Count, Error, ErrorKind, Limit, Limits, Meter, Point, Rect, Result};
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateTree};
use crate::pattern::{Pattern, tree};
use crate::rule::{Family, Rule};

/// The engine that [`Engine::Auto`] uses for a rule that HashLife cannot run.
pub(crate) const WITHOUT_HASHLIFE: Engine =
    if cfg!(feature = "states") { Engine::Tiles } else { Engine::Sparse };

/// Returns the rectangle within which the sparse and tile engines accept cells. These engines use
/// `i64` coordinates, and no run could last long enough to carry a cell from here out of that
/// range.
pub(crate) fn loadable_rect() -> Rect {
    Rect::from_corners((-1 << 62, -1 << 62), (1 << 62, 1 << 62))
}

/// Loads `pattern` into the implementation of `engine` that supports the pattern's rule.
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
    if let Some(stepper) = load_quadtree_engine(engine, pattern, threads, meter)? {
        return Ok(stepper);
    }
    let cells = &*pattern.state_tree()?;
    Ok(match (engine, rule.family()) {
        (Engine::Sparse, _) => {
            limits.check(Limit::Cells, cells.shape().population().saturating_u64())?;
            Box::new(SparseEngine::load(cells, &rule, meter)?)
        }
        #[cfg(feature = "states")]
        (Engine::Tiles, _) if plane_kernel::supports(&rule) => {
            Box::new(PlaneEngine::load(cells, &rule, threads, meter)?)
        }
        #[cfg(feature = "states")]
        (Engine::Tiles, Family::Range(range)) => {
            Box::new(PatchEngine::load(cells, range, rule.grid(), threads, meter)?)
        }
        #[cfg(feature = "states")]
        (Engine::Tiles, _) => Box::new(ChangeEngine::load(cells, &rule, meter)?),
        #[cfg(not(feature = "states"))]
        (Engine::Tiles | Engine::HashLife | Engine::StreamLife, _) => {
            let cause = format!(
                "under the rule {rule}, the {engine} engine needs the `states` feature of sparselife"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        _ => {
            let cause = format!(
                "the {engine} engine cannot run the rule {rule}; auto, sparse and tiles run \
                 every rule, hashlife runs rules whose neighborhood fits in the 3x3 square, and \
                 streamlife runs two-state rules, or History and Super rules with no state above \
                 5"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
    })
}

/// Loads `pattern` into HashLife or StreamLife, with the fastest leaf type that can hold it.
/// Returns `None` if `engine` is neither of those, or cannot run the pattern.
#[cfg(feature = "states")]
fn load_quadtree_engine(
    engine: Engine,
    pattern: &Pattern,
    threads: &Threads,
    meter: &mut Meter<'_>,
) -> Result<Option<Box<dyn Stepper>>> {
    let rule = pattern.rule();
    Ok(Some(match engine {
        Engine::StreamLife if bit_leaf::can_hold(pattern) => {
            Box::new(HashLifeEngine::load(JumpMethod::streamlife(&rule), pattern, threads, meter)?)
        }
        Engine::HashLife if bit_leaf::can_hold(pattern) => {
            Box::new(HashLifeEngine::load(JumpMethod::hashlife(&rule), pattern, threads, meter)?)
        }
        Engine::HashLife if plane_kernel::supports(&rule) => Box::new(
            HashLifeEngine::<PlaneLeaf>::load(JumpMethod::HASHLIFE, pattern, threads, meter)?,
        ),
        Engine::HashLife if has_hashlife(&rule) => Box::new(HashLifeEngine::<ByteLeaf>::load(
            JumpMethod::HASHLIFE,
            pattern,
            threads,
            meter,
        )?),
        _ => return Ok(None),
    }))
}

/// Returns whether HashLife can run `rule`, which must not be a two-state rule on the 3x3
/// neighborhood. HashLife runs those even without the `states` feature.
pub(crate) fn has_hashlife(rule: &Rule) -> bool {
    let needs_more_than_3x3 = matches!(rule.family(), Family::Range(range) if !range.is_local());
    cfg!(feature = "states") && !needs_more_than_3x3
}

/// Estimates the nanoseconds that one generation of one tile takes, if the tile engine for `rule`
/// stores bit planes. Returns `None` if it stores a byte per cell.
pub(crate) fn time_per_tile_of_planes(rule: &Rule) -> Option<f64> {
    #[cfg(feature = "states")]
    if plane_kernel::supports(rule) {
        return Some(PlaneEngine::nanoseconds_per_tile(rule));
    }
    None
}

/// Estimates the bytes that are charged against the memory cap for `tiles` tiles of 64x64 cells.
pub(crate) fn bytes_for_tiles(tiles: u64) -> u64 {
    const BLOCKS_PER_TILE: u64 = 8 * 8;
    tiles.saturating_mul(BLOCKS_PER_TILE * BYTES_PER_STATE_BLOCK)
}

/// Checks that `cells` lie within [`loadable_rect`], and that they fit under the memory cap if each
/// 8x8 block takes `bytes_per_block`.
fn check_loadable(cells: &StateTree, bytes_per_block: u64, meter: &Meter<'_>) -> Result<()> {
    if tree::bounds(cells.shape()).is_some_and(|bounds| !bounds.is_within(loadable_rect())) {
        return Err(out_of_range_error());
    }
    meter.require_memory(cells.shape().expanded_leaf_count().saturating_mul(bytes_per_block))
}

/// Checks that `cell` lies within [`loadable_rect`].
fn check_cell_in_range(cell: Point) -> Result<()> {
    if loadable_rect().contains(cell) { Ok(()) } else { Err(out_of_range_error()) }
}

/// Returns the error for a cell outside [`loadable_rect`].
#[cold]
fn out_of_range_error() -> Error {
    let cause = "a cell lies more than 2^62 from the origin, which only the hashlife and \
                 streamlife engines support, and only under rules of range 1";
    Error::new(ErrorKind::OutOfRange, cause)
}

/// Implements [`Stepper::step`] by calling `step` until the goal's generations are complete or its
/// work is spent. `step` advances by at most the generations that it is given, and returns how many
/// it completed.
fn step_toward(
    goal: &Goal<'_>,
    meter: &mut Meter<'_>,
    mut step: impl FnMut(&Count, &mut Meter<'_>) -> Result<Count>,
) -> Result<Count> {
    let pause_at = meter.spent() + goal.work;
    let mut remaining = goal.generations.clone();
    loop {
        match step(&remaining, meter) {
            Ok(done) => remaining.0 -= done.0,
            Err(error) if remaining == *goal.generations => return Err(error),
            // Some generations were completed, so report those. The next call will hit the error
            // again.
            Err(_) => break,
        }
        if remaining.is_zero() || meter.spent() >= pause_at {
            break;
        }
    }
    Ok(Count(&goal.generations.0 - remaining.0))
}
