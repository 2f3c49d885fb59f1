//! Earlier generations that are kept to step back from, in bounded memory.

use sparselife::{Count, Pattern};

const MOST_KEPT: usize = 64;

/// A place on a timeline. Places compare by generation, and then by the number of edits.
#[derive(PartialEq, PartialOrd)]
pub(super) struct Place {
    pub(super) generation: Count,
    /// How many edits have been made by then, in this generation and in earlier ones.
    pub(super) edits: usize,
}

pub(super) struct Checkpoints {
    /// In order of place, each with the number of edits that it has.
    kept: Vec<(Pattern, usize)>,
    /// The most bytes that they may take together.
    room: u64,
}

impl Checkpoints {
    pub(super) fn new(room: u64) -> Self {
        Self { kept: Vec::new(), room }
    }

    /// Keeps `pattern`, which has so many `edits`, if it fits at all. The others are thinned out to make room.
    pub(super) fn keep(&mut self, pattern: &Pattern, edits: usize) {
        let Some(spare) = self.room.checked_sub(pattern.memory_usage()) else { return };
        while self.kept.len() >= MOST_KEPT || self.bytes() > spare {
            // Every other one goes, so the oldest are the furthest apart.
            self.kept = self.kept.drain(..).skip(1).step_by(2).collect();
        }
        let index = self.count_up_to(&Place { generation: pattern.generation(), edits });
        self.kept.insert(index, (pattern.clone(), edits));
    }

    /// The last that is no later than `place`, and the number of edits that it has.
    pub(super) fn latest(&self, place: &Place) -> Option<(&Pattern, usize)> {
        self.kept[..self.count_up_to(place)].last().map(|(pattern, edits)| (pattern, *edits))
    }

    pub(super) fn forget_after(&mut self, place: &Place) {
        self.kept.truncate(self.count_up_to(place));
    }

    pub(super) fn clear(&mut self) {
        self.kept.clear();
    }

    fn count_up_to(&self, place: &Place) -> usize {
        self.kept.partition_point(|(pattern, edits)| {
            Place { generation: pattern.generation(), edits: *edits } <= *place
        })
    }

    fn bytes(&self) -> u64 {
        self.kept.iter().map(|(pattern, _)| pattern.memory_usage()).sum()
    }
}

#[cfg(test)]
mod tests {
    use sparselife::{Rect, Rule};

    use super::*;

    #[test]
    fn what_is_kept_fits_the_room_and_has_the_newest() {
        // Each soup has 64 different leaves of 8 bytes.
        let soup = |seed| Pattern::soup(Rule::LIFE, Rect::new(0, 1, 64, 64).unwrap(), 0.5, seed);
        for (room, most) in [(0, 0), (10_000, 10_000 / 512), (u64::MAX, MOST_KEPT)] {
            let mut checkpoints = Checkpoints::new(room);
            for generation in 0..200u64 {
                let pattern = soup(generation).unwrap().with_generation(generation);
                checkpoints.keep(&pattern, 0);
                assert!(checkpoints.kept.len() <= most);
                assert_eq!(
                    checkpoints.latest(&Place { generation: generation.into(), edits: 0 }),
                    (room > 0).then_some((&pattern, 0))
                );
            }
        }
    }
}
