//! Checkpoints: copies of the pattern at earlier points of a timeline (the history of its
//! generations and edits). Going back restarts from the nearest checkpoint instead of from the
//! beginning. Their number and their memory are both limited.

use sparselife::{Count, Pattern};

const MAX_CHECKPOINTS: usize = 64;

/// A position on a timeline. Positions are ordered by generation, and then by the number of edits.
#[derive(PartialEq, PartialOrd)]
pub(super) struct TimelinePosition {
    pub(super) generation: Count,
    /// The total number of edits made up to this position, in this generation and in earlier ones.
    pub(super) edit_count: usize,
}

/// The checkpoints of one timeline.
pub(super) struct CheckpointCache {
    /// The checkpoints in order of position. Each is a pattern and the number of edits that it
    /// includes.
    entries: Vec<(Pattern, usize)>,
    /// The most memory that the checkpoints may use together.
    max_bytes: u64,
}

impl CheckpointCache {
    pub(super) fn new(max_bytes: u64) -> Self {
        Self { entries: Vec::new(), max_bytes }
    }

    /// Stores `pattern`, which includes the timeline's first `edit_count` edits, and discards other
    /// checkpoints as needed to stay within the limits. Does nothing if `pattern` alone exceeds the
    /// memory limit.
    pub(super) fn keep(&mut self, pattern: &Pattern, edit_count: usize) {
        let Some(bytes_for_others) = self.max_bytes.checked_sub(pattern.memory_usage()) else {
            return;
        };
        while self.entries.len() >= MAX_CHECKPOINTS || self.bytes() > bytes_for_others {
            // Discard every second checkpoint. Older stretches of the timeline are thinned more
            // often, so their checkpoints end up furthest apart.
            self.entries = self.entries.drain(..).skip(1).step_by(2).collect();
        }
        let index =
            self.count_up_to(&TimelinePosition { generation: pattern.generation(), edit_count });
        self.entries.insert(index, (pattern.clone(), edit_count));
    }

    /// Returns the last checkpoint at or before `position`, and the number of edits that it
    /// includes.
    pub(super) fn latest(&self, position: &TimelinePosition) -> Option<(&Pattern, usize)> {
        self.entries[..self.count_up_to(position)]
            .last()
            .map(|(pattern, edit_count)| (pattern, *edit_count))
    }

    pub(super) fn forget_after(&mut self, position: &TimelinePosition) {
        self.entries.truncate(self.count_up_to(position));
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
    }

    /// Returns the number of checkpoints at or before `position`.
    fn count_up_to(&self, position: &TimelinePosition) -> usize {
        self.entries.partition_point(|(pattern, edit_count)| {
            TimelinePosition { generation: pattern.generation(), edit_count: *edit_count }
                <= *position
        })
    }

    fn bytes(&self) -> u64 {
        self.entries.iter().map(|(pattern, _)| pattern.memory_usage()).sum()
    }
}

#[cfg(test)]
mod tests {
    use sparselife::{Rect, Rule};

    use super::*;

    #[test]
    fn checkpoints_stay_within_their_limits_and_include_the_newest() {
        // Quadtree leaves are 8x8 cells, and their rows start at y = 1. So each soup fills 64
        // different leaves of 8 bytes, and takes at least 512 bytes.
        let soup = |seed| Pattern::soup(Rule::LIFE, Rect::new(0, 1, 64, 64).unwrap(), 0.5, seed);
        for (max_bytes, max_count) in [(0, 0), (10_000, 10_000 / 512), (u64::MAX, MAX_CHECKPOINTS)]
        {
            let mut checkpoints = CheckpointCache::new(max_bytes);
            for generation in 0..200u64 {
                let pattern = soup(generation).unwrap().with_generation(generation);
                checkpoints.keep(&pattern, 0);
                assert!(checkpoints.entries.len() <= max_count);
                assert_eq!(
                    checkpoints
                        .latest(&TimelinePosition { generation: generation.into(), edit_count: 0 }),
                    (max_bytes > 0).then_some((&pattern, 0))
                );
            }
        }
    }
}
