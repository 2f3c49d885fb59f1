//! The [`Leaf`] trait, which holds everything in HashLife that depends on the kind of rule.
//!
//! A leaf is the smallest square of HashLife's quadtree, and stores the cells themselves. There are
//! three kinds:
//!
//! | Leaf | Holds | Rules |
//! |---|---|---|
//! | [`BitLeaf`](super::bit_leaf::BitLeaf) | 32x32 bits | Two states, and History and Super in states 0 to 5 |
//! | `PlaneLeaf` | 32x32 bits for each bit of the state | Generations, and History and Super in any state |
//! | `ByteLeaf` | 4x4 bytes | Every other rule of range 1 |
//!
//! *Generations* rules add states through which a dying cell passes. *History* and *Super* rules
//! add states that annotate the cells of a two-state rule.

use super::id_list::IdList;
use super::query::Interruptible;
use super::store::{LeafKey, Root, Store, TreeIds};
use super::view::LiveCellView;
use super::worker::JumpWorker;
use crate::base::{Meter, Result};
use crate::pattern::Pattern;
use crate::pattern::states::{StateBlock, occupied};
use crate::pattern::tree::{self, NodeId, Quadrants};
use crate::rule::Rule;

/// The column and the row of an 8x8 block within a piece (see [`Leaf`]), counted in blocks.
pub(crate) type BlockPosition = [usize; 2];

/// A kind of leaf: how to step it, and how to read and write its cells.
///
/// A `Pattern` stores its cells in 8x8 blocks, so cells are read and written one *piece* at a time.
/// A piece is the smallest square of the quadtree that consists of whole blocks. It is a leaf,
/// unless leaves are smaller than a block.
///
/// A [`Root`] is four quadtrees that cover the same area. So most methods take a piece as
/// [`TreeIds`], which holds its id in each of those trees.
pub(crate) trait Leaf: LeafKey {
    /// The rule, in the form that steps these leaves.
    type CompiledRule: Clone + Send + Sync;

    /// The state that each worker keeps from one call of [`base_cases`](Self::base_cases) to the
    /// next.
    type BaseCaseScratch: Default + Send + Sync;

    /// The level of a piece.
    const PIECE_LEVEL: u32 =
        if Self::LEVEL > tree::LEAF_LEVEL { Self::LEVEL } else { tree::LEAF_LEVEL };

    /// The most bytes that one piece of a multi-state pattern takes in the store.
    const BYTES_PER_PIECE: u64;

    /// Prepares `rule` for stepping, or returns an error if this kind of leaf cannot run it.
    fn compile(rule: &Rule) -> Result<Self::CompiledRule>;

    /// Steps each of `nodes`, given as four leaves, by `generations`, and returns the leaves at
    /// their centers. `generations` is at most half the side of a leaf. `odd` says whether the
    /// starting generation is odd.
    fn base_cases(
        worker: &mut JumpWorker<'_, '_, Self>,
        nodes: &[Quadrants],
        generations: u32,
        odd: bool,
    ) -> Interruptible<IdList>;

    /// Adds a pattern's cells to the store, and returns their root. The root of the pattern's tree
    /// must be above the base level, which is the level of a node of four leaves.
    fn import(store: &mut Store<Self>, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<Root>;

    /// Returns the states of one block of a piece.
    fn states(store: &Store<Self>, piece: TreeIds, position: BlockPosition) -> StateBlock;

    /// Returns a bit for each cell of one block of a piece, set if the cell is not in state 0.
    fn occupied(store: &Store<Self>, piece: TreeIds, position: BlockPosition) -> u64 {
        occupied(&Self::states(store, piece, position))
    }

    /// Returns a copy of `piece` with the block at `position` edited. Each cell whose bit is set in
    /// `cells` gets its state from `states`.
    fn with_block(
        store: &mut Store<Self>,
        piece: TreeIds,
        position: BlockPosition,
        cells: u64,
        states: &StateBlock,
    ) -> Result<TreeIds>;

    /// Returns the number of live cells in one tree's piece. `is_marked` says that the rule is
    /// History or Super, under which the live cells are those in odd states.
    fn population(store: &Store<Self>, piece: NodeId, is_marked: bool) -> u32;

    /// Returns a two-state view of the root's live cells, or `None` if this kind of leaf does not
    /// store them apart from the other states.
    fn live_cells(_: &Store<Self>, _: Root) -> Option<LiveCellView<'_>> {
        None
    }
}
