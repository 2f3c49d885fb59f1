//! Earlier generations that are kept to step back from, in bounded memory.

use std::io::{self, Write};

use sparselife::{Count, Document, Format, Limits, Pattern};

const MOST_KEPT: usize = 64;

pub(super) struct Checkpoints {
    /// In order of generation, each with its size.
    kept: Vec<(Pattern, u64)>,
    /// The most bytes that they may take together.
    room: u64,
}

impl Checkpoints {
    pub(super) fn new(room: u64) -> Self {
        Self { kept: Vec::new(), room }
    }

    /// Keeps `pattern` if it fits at all, and thins out the others to make room.
    pub(super) fn keep(&mut self, pattern: &Pattern) {
        let Some(bytes) = size(pattern, self.room) else { return };
        while self.kept.len() >= MOST_KEPT || self.bytes() + bytes > self.room {
            // Every other one goes, so the oldest are the furthest apart.
            self.kept = self.kept.drain(..).skip(1).step_by(2).collect();
        }
        self.kept.insert(self.count_up_to(&pattern.generation()), (pattern.clone(), bytes));
    }

    /// The last that is no later than `generation`.
    pub(super) fn latest(&self, generation: &Count) -> Option<&Pattern> {
        self.kept[..self.count_up_to(generation)].last().map(|(pattern, _)| pattern)
    }

    pub(super) fn forget_after(&mut self, generation: &Count) {
        self.kept.truncate(self.count_up_to(generation));
    }

    pub(super) fn clear(&mut self) {
        self.kept.clear();
    }

    fn count_up_to(&self, generation: &Count) -> usize {
        self.kept.partition_point(|(pattern, _)| pattern.generation() <= *generation)
    }

    fn bytes(&self) -> u64 {
        self.kept.iter().map(|(_, bytes)| bytes).sum()
    }
}

/// A little more than the memory that `pattern` takes, unless that is over `most`. Its macrocell
/// file has a line for each of its nodes.
fn size(pattern: &Pattern, most: u64) -> Option<u64> {
    let mut scale = Scale { bytes: 0, most };
    Document::new(pattern.clone())
        .write_with(&mut scale, Format::Macrocell, &Limits::none())
        .ok()?;
    Some(scale.bytes)
}

/// Weighs lines, and fails once they are too heavy.
struct Scale {
    bytes: u64,
    most: u64,
}

impl Write for Scale {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        const BYTES_PER_NODE: u64 = 32;
        self.bytes += BYTES_PER_NODE * text.iter().filter(|&&byte| byte == b'\n').count() as u64;
        if self.bytes > self.most { Err(io::ErrorKind::OutOfMemory.into()) } else { Ok(text.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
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
                checkpoints.keep(&pattern);
                assert!(checkpoints.kept.len() <= most);
                assert_eq!(checkpoints.latest(&generation.into()), (room > 0).then_some(&pattern));
            }
        }
    }
}
