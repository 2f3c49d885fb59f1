//! Divides the tiles of one [pass](super) among threads, with work stealing. A pass advances only
//! the *awake* tiles, and within them only the awake *bands* (groups of four rows).
//!
//! The awake tiles are sorted by id, and the output buffer is indexed by id. So both can be split
//! at the same tile, which gives each thread its own slice to write to.

use std::sync::Mutex;

use super::tile::{Bands, TileCells, TileId};
use crate::engine::threads::lock_with_backoff;

/// Some awake tiles, and the slice of the output buffer that holds them.
#[derive(Default)]
pub(super) struct TileChunk<'a> {
    /// The tiles in order of id, each with its awake bands.
    pub(super) awake: &'a [(TileId, Bands)],
    /// The slice of the output buffer that the pass overwrites with these tiles' new cells.
    pub(super) next: &'a mut [TileCells],
    /// The id of the tile in `next[0]`.
    pub(super) first_id: usize,
}

impl<'a> TileChunk<'a> {
    /// Returns a chunk of all the `awake` tiles, with the whole output buffer.
    pub(super) fn new(awake: &'a [(TileId, Bands)], buffer: &'a mut [TileCells]) -> Self {
        Self { awake, next: buffer, first_id: 0 }
    }

    /// Splits off up to `tiles` tiles from the front. Returns `None` instead of an empty chunk.
    #[inline]
    pub(super) fn take_first(&mut self, tiles: usize) -> Option<Self> {
        let rest = self.take_from(tiles);
        Some(std::mem::replace(self, rest)).filter(|first| !first.awake.is_empty())
    }

    /// Splits off up to `tiles` tiles from the back. Returns `None` instead of an empty chunk.
    fn take_last(&mut self, tiles: usize) -> Option<Self> {
        Some(self.take_from(self.awake.len().saturating_sub(tiles)))
            .filter(|last| !last.awake.is_empty())
    }

    /// Splits off the tiles from `awake[index]` on. The result is empty if there are none.
    #[inline]
    fn take_from(&mut self, index: usize) -> Self {
        let Some(&(id, _)) = self.awake.get(index) else { return Self::default() };
        let (front_awake, back_awake) = self.awake.split_at(index);
        let (front_next, back_next) =
            std::mem::take(&mut self.next).split_at_mut(id as usize - self.first_id);
        self.awake = front_awake;
        self.next = front_next;
        Self { awake: back_awake, next: back_next, first_id: id as usize }
    }
}

/// A queue of tiles for each thread. A thread takes tiles from the front of its own queue, where
/// its cache is warm. Then it steals from the back of the others, so that all threads finish
/// together.
pub(super) struct TileQueues<'a>(Vec<AlignedQueue<'a>>);

/// One thread's queue, aligned so that it shares no cache line with another.
#[repr(align(128))]
struct AlignedQueue<'a>(Mutex<TileChunk<'a>>);

impl<'a> TileQueues<'a> {
    /// Divides `all` evenly among `threads` queues.
    pub(super) fn new(mut all: TileChunk<'a>, threads: usize) -> Self {
        let tiles_per_thread = all.awake.len().div_ceil(threads);
        let queue =
            |_| AlignedQueue(Mutex::new(all.take_first(tiles_per_thread).unwrap_or_default()));
        Self((0..threads).map(queue).collect())
    }

    /// Takes up to `tiles` tiles from the queue of `thread`. If that is empty, steals up to half as
    /// many from another queue. Returns `None` when no tiles are left.
    pub(super) fn take(&self, thread: usize, tiles: usize) -> Option<TileChunk<'a>> {
        let Self(queues) = self;
        let queue = |index: usize| lock_with_backoff(&queues[index % queues.len()].0);
        let own = queue(thread).take_first(tiles);
        own.or_else(|| {
            (1..queues.len()).find_map(|offset| queue(thread + offset).take_last(tiles / 2))
        })
    }
}
