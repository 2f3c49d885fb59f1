//! Estimates how much of the tiles' work is new. The rest is what HashLife would have remembered.

use crate::base::hash_of;

/// The fingerprints remembered: enough to notice a period of a few hundred steps.
const MEMORY: usize = 4096;

/// The most tiles looked at in a step, roughly, and the least spacing between their ids.
const SAMPLES: usize = 16;
const LEAST_SPACING: usize = 8;

const STEPS_PER_LOOK: u64 = 4;

/// The estimate forgets at this rate, for each tile looked at.
const FORGETTING: f32 = 1.0 / 128.0;

pub(super) struct Novelty {
    /// Empty until the first look.
    seen: Vec<u16>,
    steps: u64,
    /// Of the tiles looked at lately, the share whose cells had not been seen before.
    pub(super) share: f32,
}

impl Novelty {
    pub(super) fn new() -> Self {
        Self { seen: Vec::new(), steps: 0, share: 1.0 }
    }

    /// Looks at a few of the tiles just visited: the same few each time, so that it sees them repeat. Each
    /// comes with a number that stays the same from one step to the next, and its rows.
    pub(super) fn observe<'a>(
        &mut self,
        visited: impl ExactSizeIterator<Item = (usize, &'a [u64])>,
    ) {
        self.steps += 1;
        if !self.steps.is_multiple_of(STEPS_PER_LOOK) {
            return;
        }
        self.seen.resize(MEMORY, 0);
        let spacing = (visited.len() / SAMPLES).next_power_of_two().max(LEAST_SPACING);
        for (_, rows) in visited.filter(|&(id, _)| id & (spacing - 1) == 1) {
            let columns = rows.as_chunks::<8>().0.iter().fold([0u64; 8], |sum, words| {
                std::array::from_fn(|lane| sum[lane].rotate_left(11) ^ words[lane])
            });
            let hash = hash_of(&columns);
            let fingerprint = (hash >> 48) as u16;
            let is_new = std::mem::replace(&mut self.seen[hash as usize % MEMORY], fingerprint)
                != fingerprint;
            self.share += (f32::from(u8::from(is_new)) - self.share) * FORGETTING;
        }
    }
}
