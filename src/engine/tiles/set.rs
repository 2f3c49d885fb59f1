//! A set of tiles, a bit each.

use super::tile::TileId;

#[derive(Clone, Default)]
pub(super) struct TileSet(Vec<u64>);

impl TileSet {
    /// Makes room for the ids below `tiles`. No other id may be used.
    pub(super) fn cover(&mut self, tiles: usize) {
        self.0.resize(tiles.div_ceil(64), 0);
    }

    #[inline(always)]
    pub(super) fn insert_if(&mut self, id: TileId, wanted: bool) {
        self.0[id as usize / 64] |= u64::from(wanted) << (id % 64);
    }

    pub(super) fn insert(&mut self, id: TileId) {
        self.insert_if(id, true);
    }

    pub(super) fn remove(&mut self, id: TileId) {
        self.0[id as usize / 64] &= !(1 << (id % 64));
    }

    pub(super) fn contains(&self, id: TileId) -> bool {
        self.0[id as usize / 64] >> (id % 64) & 1 == 1
    }

    /// Moves every member of `other`, which covers no more ids, into this set.
    pub(super) fn absorb(&mut self, other: &mut Self) {
        self.0
            .iter_mut()
            .zip(&mut other.0)
            .for_each(|(word, other)| *word |= std::mem::take(other));
    }

    /// Moves every member to the end of `list`, in order.
    pub(super) fn drain_into(&mut self, list: &mut Vec<TileId>) {
        for (first, word) in (0..).step_by(64).zip(&mut self.0) {
            while *word != 0 {
                list.push(first + word.trailing_zeros());
                *word &= *word - 1;
            }
        }
    }
}
