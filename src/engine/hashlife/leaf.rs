//! What HashLife needs to know about a kind of leaf.
//!
//! | Leaf | Holds | For |
//! |---|---|---|
//! | [`BitLeaf`](super::bit_leaf::BitLeaf) | 32x32 bits | Two states, and History without a boundary |
//! | `PlaneLeaf` | 32x32 bits for each bit of the state | Generations, Super and any History |
//! | `ByteLeaf` | 4x4 bytes | Every other rule of range 1 |

use super::list::List;
use super::question::Attempt;
use super::store::{Root, Store, StoredLeaf, Trees};
use super::view::View;
use super::worker::Worker;
use crate::base::{Meter, Result};
use crate::pattern::Pattern;
use crate::pattern::states::{StateBlock, occupied};
use crate::pattern::tree::{self, NodeId, Quarters};
use crate::rule::Rule;

/// The column and the row of a block of 8x8 cells within a piece.
pub(crate) type Spot = [usize; 2];

/// A kind of leaf: how it is stepped, and how cells go into it and come out.
///
/// Cells are read and written in *pieces*. A piece is the smallest square that is made of whole blocks of a
/// pattern, so it is a leaf unless leaves are smaller than a block.
pub(crate) trait Leaf: StoredLeaf {
    /// The rule, in the form that steps these leaves.
    type Stepping: Clone + Send + Sync;

    /// What each worker keeps from one base case to the next.
    type Scratch: Default + Send + Sync;

    const PIECE_LEVEL: u32 =
        if Self::LEVEL > tree::LEAF_LEVEL { Self::LEVEL } else { tree::LEAF_LEVEL };

    /// The most that a piece of a pattern with states takes in the store.
    const BYTES_PER_PIECE: u64;

    /// Fails if these leaves do not suit the rule.
    fn compile(rule: &Rule) -> Result<Self::Stepping>;

    /// Returns the leaf at the middle of each square of four leaves, some generations on. They are at most half
    /// the side of a leaf, and `odd` says whether the first is odd.
    fn base_cases(
        worker: &mut Worker<'_, '_, Self>,
        squares: &[Quarters],
        generations: u32,
        odd: bool,
    ) -> Attempt<List>;

    /// Puts a pattern's cells in the store. Its tree must be higher than the base level.
    fn import(store: &mut Store<Self>, pattern: &Pattern, meter: &mut Meter<'_>) -> Result<Root>;

    /// The states of one block of a piece.
    fn states(store: &Store<Self>, piece: Trees, spot: Spot) -> StateBlock;

    /// The cells of that block that are not in state 0.
    fn occupied(store: &Store<Self>, piece: Trees, spot: Spot) -> u64 {
        occupied(&Self::states(store, piece, spot))
    }

    /// Returns the piece in which the `cells` of one block have the `states` that are given for them.
    fn with_block(
        store: &mut Store<Self>,
        piece: Trees,
        spot: Spot,
        cells: u64,
        states: &StateBlock,
    ) -> Result<Trees>;

    /// The number of live cells in a piece of one layer. They are those in odd states if the rule `is_marked`.
    fn population(store: &Store<Self>, piece: NodeId, is_marked: bool) -> u32;

    /// The live cells, if the layers hold nothing else.
    fn live_cells(_: &Store<Self>, _: Root) -> Option<View<'_>> {
        None
    }
}
