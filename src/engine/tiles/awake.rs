//! The set of *awake* bands, which the tile engine must recompute in its next pass over the
//! pattern. The [parent module](super) explains tiles and passes.
//!
//! A band is four rows of a tile. The set stores a bit mask of bands for each tile. It also stores
//! a flag for each *group* of 64 consecutive tile ids, so that a pass can quickly skip the groups
//! in which every tile is asleep.

use super::tile::{Bands, TileId};
use crate::base::set_bit_indexes;

/// The number of tiles in a group, chosen so that a word has one bit for each.
const GROUP_TILES: usize = u64::BITS as usize;

/// The number of one-byte flags that are read together as a word.
const FLAGS_PER_WORD: usize = size_of::<u64>();

/// The awake bands of every tile.
#[derive(Clone, Default)]
pub(super) struct AwakeBands {
    /// Each tile's awake bands, indexed by group and then by tile.
    bands: Vec<[Bands; GROUP_TILES]>,
    /// For each group, 1 if any of its tiles may be awake, or else 0. A flag is a whole byte so
    /// that setting it is a plain store.
    flags: Vec<[u8; FLAGS_PER_WORD]>,
}

impl AwakeBands {
    /// Resizes the set to hold the ids below `tiles`. No other id may be used.
    #[inline]
    pub(super) fn resize_for(&mut self, tiles: usize) {
        let groups = tiles.div_ceil(GROUP_TILES);
        if groups != self.bands.len() {
            self.bands.resize(groups, [0; GROUP_TILES]);
            self.flags.resize(groups.div_ceil(FLAGS_PER_WORD), [0; FLAGS_PER_WORD]);
        }
    }

    /// Returns a handle for waking many bands in a hot loop.
    #[inline(always)]
    pub(super) fn waker(&mut self) -> BandWaker<'_> {
        let flags = &mut self.flags.as_flattened_mut()[..self.bands.len()];
        BandWaker { flags, groups: &mut self.bands }
    }

    pub(super) fn wake(&mut self, id: TileId, bands: Bands) {
        self.waker().wake(id, bands);
    }

    pub(super) fn bands_of(&self, id: TileId) -> Bands {
        self.bands.as_flattened()[id as usize]
    }

    /// Moves all awake bands from `other` into this set. `other` must not be sized for more ids
    /// than this set is.
    pub(super) fn absorb(&mut self, other: &mut Self) {
        other.drain_groups(|group, bands| {
            self.flags.as_flattened_mut()[group] = 1;
            for (own, bands) in self.bands[group].iter_mut().zip(bands) {
                *own |= bands;
            }
        });
    }

    /// Replaces the contents of `list` with the awake tiles and their bands, in order of id, and
    /// empties this set. Also sets each awake tile's bit in `uncounted`, the set of tiles whose
    /// populations must be counted again.
    pub(super) fn drain_into(&mut self, list: &mut Vec<(TileId, Bands)>, uncounted: &mut [u64]) {
        list.clear();
        self.drain_groups(|group, bands| {
            // Use a bit mask and not a branch for each tile, because the CPU cannot predict which
            // tiles are awake.
            let mut awake = bits_of_nonzero(bands);
            uncounted[group] |= awake;
            list.extend((0..awake.count_ones()).map(|_| {
                // Take the lowest set bit. The `%` changes nothing, but avoids a bounds check.
                let tile = awake.trailing_zeros() as usize % GROUP_TILES;
                awake &= awake - 1;
                ((group * GROUP_TILES + tile) as TileId, bands[tile])
            }));
        });
    }

    /// Calls `visit` with the index and the bands of each flagged group, and then clears the group.
    #[inline(always)]
    fn drain_groups(&mut self, mut visit: impl FnMut(usize, &[Bands; GROUP_TILES])) {
        for (first_group, flags) in (0..).step_by(FLAGS_PER_WORD).zip(&mut self.flags) {
            if *flags != [0; FLAGS_PER_WORD] {
                // A flag is 0 or 1, so each flagged group sets one bit, in its own byte of the
                // word.
                for bit in set_bit_indexes(u64::from_le_bytes(std::mem::take(flags))) {
                    let group = first_group + bit as usize / 8;
                    visit(group, &self.bands[group]);
                    self.bands[group] = [0; GROUP_TILES];
                }
            }
        }
    }
}

/// Returns a word with a bit set for each of a group's tiles that has an awake band.
#[inline(always)]
fn bits_of_nonzero(bands: &[Bands; GROUP_TILES]) -> u64 {
    // Multiplying a word by this gathers the low bit of each of its bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    // Make a byte of 0 or 1 for each tile, and then pack each eight of those into one byte.
    let words: [[u8; 8]; 8] = bytemuck::must_cast(bands.map(|bands| u8::from(bands != 0)));
    u64::from_le_bytes(
        words.map(|word| (u64::from_le_bytes(word).wrapping_mul(GATHER) >> 56) as u8),
    )
}

/// A mutable view of [`AwakeBands`] as two slices, which the compiler can keep in registers.
pub(super) struct BandWaker<'a> {
    groups: &'a mut [[Bands; GROUP_TILES]],
    flags: &'a mut [u8],
}

impl BandWaker<'_> {
    #[inline(always)]
    pub(super) fn wake(&mut self, id: TileId, bands: Bands) {
        self.flag(id);
        self.wake_without_flag(id, bands);
    }

    /// Wakes bands of a tile without flagging its group. The caller must make sure that the group
    /// is flagged.
    #[inline(always)]
    pub(super) fn wake_without_flag(&mut self, id: TileId, bands: Bands) {
        self.groups.as_flattened_mut()[id as usize] |= bands;
    }

    /// Flags the group of a tile, to record that the tile may be awake.
    #[inline(always)]
    pub(super) fn flag(&mut self, id: TileId) {
        self.flags[id as usize / GROUP_TILES] = 1;
    }

    #[inline(always)]
    pub(super) fn flag_all(&mut self) {
        self.flags.fill(1);
    }

    /// Puts a tile to sleep, and returns the bands that were awake.
    #[inline(always)]
    pub(super) fn take(&mut self, id: TileId) -> Bands {
        std::mem::take(&mut self.groups.as_flattened_mut()[id as usize])
    }
}
