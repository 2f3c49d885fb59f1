//! The bands that the next step must visit.

use super::tile::{Bands, TileId};

/// The tiles that share a flag.
const GROUP: usize = size_of::<u128>() / size_of::<Bands>();

/// The flags that are read at once.
const FLAGS: usize = size_of::<u64>();

#[derive(Clone, Default)]
pub(super) struct Awake {
    /// By tile.
    bands: Vec<Bands>,
    /// For each group of tiles, 1 if any may be awake. A flag is set by a plain store, and lets a step
    /// pass quickly over the tiles that sleep.
    flags: Vec<u8>,
}

impl Awake {
    /// Makes room for the ids below `tiles`. No other id may be used.
    pub(super) fn cover(&mut self, tiles: usize) {
        let groups = tiles.div_ceil(GROUP * FLAGS) * FLAGS;
        self.bands.resize(groups * GROUP, 0);
        self.flags.resize(groups, 0);
    }

    #[inline(always)]
    pub(super) fn alarm(&mut self) -> Alarm<'_> {
        let groups = self.bands.as_chunks_mut().0;
        Alarm { flags: &mut self.flags[..groups.len()], groups }
    }

    pub(super) fn wake(&mut self, id: TileId, bands: Bands) {
        self.alarm().wake(id, bands);
    }

    pub(super) fn bands_of(&self, id: TileId) -> Bands {
        self.bands[id as usize]
    }

    /// Moves all of `other`, which covers no more ids, into this.
    pub(super) fn absorb(&mut self, other: &mut Self) {
        other.drain_groups(|group, bands| {
            self.flags[group] = 1;
            let own = &mut self.bands.as_chunks_mut::<GROUP>().0[group];
            own.iter_mut().zip(bands).for_each(|(own, bands)| *own |= bands);
        });
    }

    /// Moves every tile that is awake to `list`, in order, in place of what it held.
    pub(super) fn drain_into(&mut self, list: &mut Vec<(TileId, Bands)>) {
        let mut count = 0;
        self.drain_groups(|group, bands| {
            if list.len() < count + GROUP {
                list.resize(count + GROUP * FLAGS, (0, 0));
            }
            // No branches: which tiles are awake is beyond any predictor.
            let (room, mut kept) = (&mut list[count..count + GROUP], 0);
            for (id, bands) in (group * GROUP..).zip(bands) {
                room[kept % GROUP] = (id as TileId, bands);
                kept += usize::from(bands != 0);
            }
            count += kept;
        });
        list.truncate(count);
    }

    #[inline(always)]
    fn drain_groups(&mut self, mut visit: impl FnMut(usize, [Bands; GROUP])) {
        let groups = self.bands.as_chunks_mut().0;
        for (first, flags) in (0..).step_by(FLAGS).zip(self.flags.as_chunks_mut().0) {
            if *flags != [0; FLAGS] {
                for bit in crate::base::ones(u64::from_le_bytes(std::mem::take(flags))) {
                    let group = first + bit as usize / 8;
                    if groups[group] != [0; GROUP] {
                        visit(group, std::mem::take(&mut groups[group]));
                    }
                }
            }
        }
    }
}

/// The means to wake many bands, in a form that stays in registers.
pub(super) struct Alarm<'a> {
    groups: &'a mut [[Bands; GROUP]],
    flags: &'a mut [u8],
}

impl Alarm<'_> {
    #[inline(always)]
    pub(super) fn wake(&mut self, id: TileId, bands: Bands) {
        self.flags[id as usize / GROUP] = 1;
        self.groups.as_flattened_mut()[id as usize] |= bands;
    }

    /// Puts a tile to sleep, and returns the bands that were awake.
    #[inline(always)]
    pub(super) fn take(&mut self, id: TileId) -> Bands {
        std::mem::take(&mut self.groups.as_flattened_mut()[id as usize])
    }
}
