//! The bands that the next step must visit.

use super::tile::{Bands, TileId};
use crate::base::ones;

/// The tiles that share a flag: as many as a word has bits.
const GROUP: usize = u64::BITS as usize;

/// The flags that are read at once.
const FLAGS: usize = size_of::<u64>();

#[derive(Clone, Default)]
pub(super) struct Awake {
    /// By tile.
    bands: Vec<[Bands; GROUP]>,
    /// For each group of tiles, 1 if any may be awake. A flag is set by a plain store, and lets a step
    /// pass quickly over the tiles that sleep.
    flags: Vec<[u8; FLAGS]>,
}

impl Awake {
    /// Makes room for the ids below `tiles`. No other id may be used.
    #[inline]
    pub(super) fn cover(&mut self, tiles: usize) {
        let groups = tiles.div_ceil(GROUP);
        if groups != self.bands.len() {
            self.bands.resize(groups, [0; GROUP]);
            self.flags.resize(groups.div_ceil(FLAGS), [0; FLAGS]);
        }
    }

    #[inline(always)]
    pub(super) fn alarm(&mut self) -> Alarm<'_> {
        let flags = &mut self.flags.as_flattened_mut()[..self.bands.len()];
        Alarm { flags, groups: &mut self.bands }
    }

    pub(super) fn wake(&mut self, id: TileId, bands: Bands) {
        self.alarm().wake(id, bands);
    }

    pub(super) fn bands_of(&self, id: TileId) -> Bands {
        self.bands.as_flattened()[id as usize]
    }

    /// Moves all of `other`, which covers no more ids, into this.
    pub(super) fn absorb(&mut self, other: &mut Self) {
        other.drain_groups(|group, bands| {
            self.flags.as_flattened_mut()[group] = 1;
            self.bands[group].iter_mut().zip(bands).for_each(|(own, bands)| *own |= bands);
        });
    }

    /// Moves every tile that is awake to `list`, in order, in place of what it held. Each also sets its bit
    /// in `marks`.
    pub(super) fn drain_into(&mut self, list: &mut Vec<(TileId, Bands)>, marks: &mut [u64]) {
        list.clear();
        self.drain_groups(|group, bands| {
            // One branch for the group: which tiles are awake is beyond any predictor.
            let mut awake = bits_of_nonzero(bands);
            marks[group] |= awake;
            list.extend((0..awake.count_ones()).map(|_| {
                let tile = awake.trailing_zeros() as usize % GROUP;
                awake &= awake - 1;
                ((group * GROUP + tile) as TileId, bands[tile])
            }));
        });
    }

    #[inline(always)]
    fn drain_groups(&mut self, mut visit: impl FnMut(usize, &[Bands; GROUP])) {
        for (first, flags) in (0..).step_by(FLAGS).zip(&mut self.flags) {
            if *flags != [0; FLAGS] {
                for bit in ones(u64::from_le_bytes(std::mem::take(flags))) {
                    let group = first + bit as usize / 8;
                    visit(group, &self.bands[group]);
                    self.bands[group] = [0; GROUP];
                }
            }
        }
    }
}

/// A bit for each of a group's tiles that has a band awake.
#[inline(always)]
fn bits_of_nonzero(bands: &[Bands; GROUP]) -> u64 {
    // The product gathers the low bit of each byte in its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let words: [[u8; 8]; 8] = bytemuck::must_cast(bands.map(|bands| u8::from(bands != 0)));
    u64::from_le_bytes(
        words.map(|word| (u64::from_le_bytes(word).wrapping_mul(GATHER) >> 56) as u8),
    )
}

/// The means to wake many bands, in a form that stays in registers.
pub(super) struct Alarm<'a> {
    groups: &'a mut [[Bands; GROUP]],
    flags: &'a mut [u8],
}

impl Alarm<'_> {
    #[inline(always)]
    pub(super) fn wake(&mut self, id: TileId, bands: Bands) {
        self.flag(id);
        self.wake_flagged(id, bands);
    }

    /// Wakes bands of a tile, which the caller must also flag.
    #[inline(always)]
    pub(super) fn wake_flagged(&mut self, id: TileId, bands: Bands) {
        self.groups.as_flattened_mut()[id as usize] |= bands;
    }

    /// Notes that a tile may be awake.
    #[inline(always)]
    pub(super) fn flag(&mut self, id: TileId) {
        self.flags[id as usize / GROUP] = 1;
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
