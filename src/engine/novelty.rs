//! Estimates *novelty*: how often a tile engine advances a tile whose contents it has not seen
//! recently, as a fraction of all the tiles that it advances. A *tile* is a small square of cells.
//! In one *pass*, the engine advances every tile that it cannot skip.
//!
//! HashLife would have cached the results for the tiles that repeat, so the `auto` engine uses the
//! novelty to decide whether to try HashLife. The estimate comes from hashing a sample of the tiles
//! into a small table of fingerprints.

use crate::base::hash_of;

/// The number of fingerprints in the table. It is enough to detect a period of a few hundred
/// passes.
const FINGERPRINTS: usize = 4096;

/// The approximate upper limit on the tiles in one sample.
const TILES_PER_SAMPLE: usize = 16;

/// The least spacing between the ids of sampled tiles.
const MIN_ID_SPACING: usize = 8;

/// Only one call of [`NoveltyEstimator::observe`] in this many takes a sample.
const PASSES_PER_SAMPLE: u64 = 4;

/// The weight of each sampled tile in the moving average.
const SAMPLE_WEIGHT: f32 = 1.0 / 128.0;

/// A running estimate of novelty.
pub(super) struct NoveltyEstimator {
    /// The table of fingerprints, indexed by hash. It is empty until the first sample.
    seen: Vec<u16>,
    /// The number of calls of [`observe`](Self::observe) so far.
    passes: u64,
    /// The fraction of recently sampled tiles whose cells were not in the table, as a moving
    /// average.
    pub(super) fraction: f32,
}

impl NoveltyEstimator {
    pub(super) fn new() -> Self {
        Self { seen: Vec::new(), passes: 0, fraction: 1.0 }
    }

    /// Updates the estimate after a pass over the tiles. `visited` has the id and the rows of each
    /// tile that the pass advanced.
    ///
    /// Tiles are sampled by id, so that the same tiles are sampled each time and can be seen to
    /// repeat. A tile's id must therefore stay the same from one pass to the next.
    pub(super) fn observe<'a>(
        &mut self,
        visited: impl ExactSizeIterator<Item = (usize, &'a [u64])>,
    ) {
        self.passes += 1;
        if !self.passes.is_multiple_of(PASSES_PER_SAMPLE) {
            return;
        }
        self.seen.resize(FINGERPRINTS, 0);
        let spacing = (visited.len() / TILES_PER_SAMPLE).next_power_of_two().max(MIN_ID_SPACING);
        // Sample the tiles whose id is 1 modulo `spacing`, which is a power of two. The remainder
        // is 1 and not 0 because the two-state engine's first real tile has id 1.
        for (_, rows) in visited.filter(|&(id, _)| id & (spacing - 1) == 1) {
            // Fold the rows into eight words, so that there is less to hash.
            let folded = rows.as_chunks::<8>().0.iter().fold([0u64; 8], |sum, words| {
                std::array::from_fn(|i| sum[i].rotate_left(11) ^ words[i])
            });
            let hash = hash_of(&folded);
            // The hash's low bits choose a slot of the table, and its top 16 bits are stored there.
            let fingerprint = (hash >> 48) as u16;
            let slot = &mut self.seen[hash as usize % FINGERPRINTS];
            let is_new = std::mem::replace(slot, fingerprint) != fingerprint;
            self.fraction += (f32::from(u8::from(is_new)) - self.fraction) * SAMPLE_WEIGHT;
        }
    }
}
